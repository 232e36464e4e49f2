"""Projects a solid back on to the views with rays.

A pair of rays straddles every drawn line, at short steps, and the two must meet different surfaces. All other
neighbouring rays have nothing drawn between them, and must meet the same ones.
"""

from dataclasses import dataclass

import numpy as np
import shapely
from numpy import ndarray
from scipy.spatial import Delaunay

from rendscope.exact import costs
from rendscope.exact.blends import blend_lines
from rendscope.exact.evidence import Evidence, Projection
from rendscope.exact.rays import BLANK, HATCHED, HIDDEN, OUTLINE, PAPER, UNHATCHED, Rays
from rendscope.exact.views import Role
from rendscope.geometry import sweeps
from rendscope.geometry.sweeps import END, START, other_axes
from rendscope.ragged import offsets, spread

_ASIDE = 1.6  # tolerances between a line and the rays that straddle it
_GRID = 36  # the most rows or columns of rays between the lines


@dataclass(frozen=True)
class Probes:
    rays: Rays
    ray_view: ndarray  # (R,)
    marks: (
        ndarray  # (L, 7) the piece of a drawn line that each link stands for, or the edge that it would find
    )
    neighbours: list[ndarray]  # for each view, (N, 2) all pairs of neighbouring rays


def probes_of(evidence: Evidence) -> Probes:
    parts = [_view_probes(evidence, projection) for projection in evidence.projections]
    points, links, weights, marks, neighbours = zip(*parts, strict=True)
    firsts = offsets(np.array([len(some) for some in points]))
    ray_view = spread(np.diff(firsts))[0]
    origins = np.empty((firsts[-1], 3))
    for number, projection in enumerate(evidence.projections):
        rows = slice(firsts[number], firsts[number + 1])
        origins[rows, other_axes(projection.axis)] = points[number]
        origins[rows, projection.axis] = projection.side
    rays = Rays(
        origins,
        np.array([projection.axis for projection in evidence.projections])[ray_view],
        np.vstack(
            [some + np.array([first, first, 0]) for some, first in zip(links, firsts, strict=False)]
        ).astype(np.int32),
        np.vstack(weights),
        float(evidence.tolerance),
    )
    pairs = [some + first for some, first in zip(neighbours, firsts, strict=False)]
    return Probes(rays, ray_view, np.vstack(marks), pairs)


def _view_probes(evidence: Evidence, projection: Projection) -> tuple[ndarray, ...]:
    drawn, step, aside = projection.drawn, evidence.size / costs.STEPS, _ASIDE * evidence.tolerance
    lengths = sweeps.lengths(drawn.edges)
    counts = np.maximum(np.ceil(lengths / step), np.ceil(abs(sweeps.turns(drawn.edges)) / 0.8)).astype(int)
    rows, place = spread(counts)
    edges, role = drawn.edges[rows], drawn.roles[rows]
    # Off the middle, where a symmetric part has its edges.
    on = sweeps.points_on(edges, (place + 0.47) / counts[rows])
    across = sweeps.offsets_from(edges, on)[1] * aside
    inward = _inward(projection, on, across)
    across *= np.where(inward < 0, -1, 1)[:, None]
    points = np.vstack([on + across, on - across, _grid(evidence, projection)])

    line_links = np.column_stack(
        [np.arange(len(on)), len(on) + np.arange(len(on)), np.where(role, HIDDEN, OUTLINE)]
    )
    weight = (costs.steps(lengths, evidence.size) / counts)[rows]
    weight *= np.where(drawn.bounding(), 1, costs.LOOSE)[rows]
    if not evidence.shows_hidden:
        weight *= np.where(blend_lines(evidence, projection), costs.BLEND, 1)[rows]
    line_weights = np.column_stack([weight, weight * costs.BOSS * (inward != 0)])
    pieces = edges.copy()
    pieces[:, START], pieces[:, END] = (
        sweeps.points_on(edges, (place + end) / counts[rows]) for end in (0, 1)
    )
    link, edge = drawn.tree.query(shapely.points(on), "dwithin", aside + evidence.tolerance)
    covered = np.isin(np.arange(len(on)), link[drawn.roles[edge] == Role.OUTLINE])
    asked = ((role == Role.OUTLINE) | ((role == Role.HIDDEN) & ~covered)) & ~projection.thread_ends[rows]

    pairs, between = _neighbours(points)
    link, edge = drawn.tree.query(shapely.linestrings(points[pairs]), "dwithin", 0.9 * evidence.tolerance)
    blank, bare = np.ones((2, len(pairs)), bool)
    blank[link[drawn.roles[edge] != Role.HIDDEN]] = bare[link] = False
    weight = sweeps.chords(between) / step * costs.UNDRAWN
    blank_weights = np.column_stack([weight, weight * bare * _hidden_weight(evidence, projection)])
    blank_links = np.column_stack([pairs, np.full(len(pairs), BLANK)])

    links, weights = [line_links[asked], blank_links[blank]], [line_weights[asked], blank_weights[blank]]
    marks = [pieces[asked], between[blank]]
    for kind, regions in zip((HATCHED, UNHATCHED), projection.hatching, strict=True):
        for region in regions:
            shape = projection.shape_of(region)
            inside = np.flatnonzero(shapely.contains_xy(shape, *points.T))
            links.append(np.column_stack([inside, inside, np.full(len(inside), kind)]))
            weights.append(
                np.full((len(inside), 2), costs.HATCHING * shape.length / step / max(len(inside), 1))
            )
            marks.append(np.zeros((len(inside), 7)))
    if projection.silhouette is not None and projection.is_closed and not projection.view.section:
        shape = projection.shape_of((projection.silhouette,))
        shapely.prepare(shape)
        outside = np.flatnonzero(~shapely.dwithin(shape, shapely.points(points), evidence.tolerance))
        links.append(np.column_stack([outside, outside, np.full(len(outside), PAPER)]))
        weights.append(np.full((len(outside), 2), costs.OUTSIDE))
        marks.append(np.zeros((len(outside), 7)))
    return points, np.vstack(links), np.vstack(weights), np.vstack(marks), pairs


def _hidden_weight(evidence: Evidence, projection: Projection) -> float:
    if projection.shows_hidden:
        return costs.UNDRAWN_HIDDEN
    return costs.PERHAPS_HIDDEN if evidence.shows_hidden and not projection.view.section else 0


def _inward(projection: Projection, on: ndarray, across: ndarray) -> ndarray:
    """For points on the loop round an island, 1 or -1: whether `across` points into it. Elsewhere 0."""
    inward = np.zeros(len(on))
    islands = [projection.shape_of((loop,)) for region in projection.visible[0] for loop in region[1:]]
    if islands:
        tree = shapely.STRtree(islands)
        for sign in (1, -1):
            inward += sign * np.bincount(
                tree.query(shapely.points(on + sign * across), "within")[0], minlength=len(on)
            )
    return np.sign(inward)


def _grid(evidence: Evidence, projection: Projection) -> ndarray:
    """Points between the levels at which any view has a corner, since only there can an edge be."""
    lines = []
    for axis in other_axes(projection.axis):
        low, high = evidence.box[:, axis]
        corners = np.unique(
            np.hstack([other.along(axis)[:, [0, 2]].ravel() for other in evidence.beside(axis)])
        )
        gaps = np.diff(corners)
        counts = np.ceil(gaps / (high - low) * _GRID / 3).astype(int) * (
            gaps > 2 * _ASIDE * evidence.tolerance
        )
        rows, place = spread(counts)
        middles = corners[rows] + gaps[rows] * (place + 0.5) / counts[rows]
        if len(middles) > _GRID:
            middles = middles[
                np.unique(((middles - low) / (high - low) * _GRID).astype(int), return_index=True)[1]
            ]
        lines.append(np.hstack([middles, evidence.box[:, axis] + evidence.size * np.array([-0.02, 0.02])]))
    points = np.stack(np.meshgrid(*lines), -1).reshape(-1, 2)
    # A little noise spares the triangulation its ties.
    return points + np.random.default_rng(0).uniform(-0.1, 0.1, points.shape) * evidence.tolerance


def _neighbours(points: ndarray) -> tuple[ndarray, ndarray]:
    """Delaunay's pairs, and for each the line that would part its two points."""
    mesh = Delaunay(points)
    triangle, corner = np.nonzero(mesh.neighbors > np.arange(len(mesh.simplices))[:, None])
    pairs = mesh.simplices[triangle[:, None], (corner[:, None] + [1, 2]) % 3]
    middles = points[mesh.simplices].mean(1)
    return pairs, sweeps.lines(middles[triangle], middles[mesh.neighbors[triangle, corner]])
