"""Fragment generation on a part (3.4): Poisson disks on its surfaces, and equal steps along its curves."""

from dataclasses import dataclass

import numba
import numpy as np
from numpy import ndarray
from scipy.spatial import KDTree

from rendscope.geometry.part import LINE
from rendscope.geometry.space import norm, unit
from rendscope.hypergraph.fragments import LatentCloud
from rendscope.hypergraph.solid.delaunay import locate
from rendscope.hypergraph.solid.graph import SolidGraph, points_on
from rendscope.hypergraph.solid.surfaces import Surfaces
from rendscope.hypergraph.spatial import nearest
from rendscope.ragged import offsets, spread

# What the network sees of one body. The smallest surface still gets two, or nothing would know of it.
PER_SURFACE, LEAST_PER_BODY, LEAST_PER_SURFACE = 12, 300, 2
_CANDIDATES = 4
# Of the side of a square with a fragment's share of the area; darts thrown at random fill up at about this.
_DISK = 0.62
# M(i) of Eq. 5: this many from all fragments, then from every 5th and every 25th on the surfaces.
NEIGHBOURS = ((1, 6), (5, 4), (25, 4))


@dataclass(frozen=True)
class SolidFragments(LatentCloud):
    """Those on surfaces come first, sorted by surface; those on curves follow."""

    normals: ndarray  # (P, 3); on a curve, between those of its two sides
    surface: ndarray  # (Q,) of the fragments on surfaces
    uv: ndarray  # (Q, 2) in parameter space


def rasterize_solid(graph: SolidGraph, density: float = 1) -> SolidFragments:
    """A `density` above 1 is the same cloud of features at a finer grain, for people to look at."""
    surfaces, edges, members = graph.surfaces, graph.edges, graph.hyperedges
    per_body = density * np.maximum(LEAST_PER_BODY, PER_SURFACE * np.bincount(surfaces.body))
    each = (np.bincount(surfaces.body, surfaces.area) / per_body)[surfaces.body]
    surface, points, file_uv = _disks(
        surfaces, np.maximum(LEAST_PER_SURFACE, np.rint(surfaces.area / each)).astype(int)
    )
    uv = graph.charts.flatten(surface, points, file_uv)
    corners, weights = locate(
        uv @ [1, 1j],
        surface,
        members.coordinates @ [1, 1j],
        graph.member_starts,
        graph.triangles,
        graph.charts.period,
    )

    sides = graph.sides
    counts = np.ceil(edges.length / np.sqrt(each[sides.max(1)]) / 2).clip(1, 5 * density**0.5).astype(int)
    edge, place = spread(counts)
    t = (place + 0.5) / counts[edge]
    share = graph.span[edge, 0] + t * (graph.span[edge, 1] - graph.span[edge, 0])
    along = points_on(graph.meetings, surfaces, edges.stroke[edge], share)[0]
    sides = np.where(sides < 0, sides[:, ::-1], sides)[edge]
    every = np.vstack([points, along])
    normals = surfaces.normals(np.r_[surface, sides.T.ravel()], np.vstack([every, along]))
    normals[len(points) : len(every)] += normals[len(every) :]

    # Bodies of an assembly touch, but what one is made like says nothing of the next.
    apart, node_body = 4 * surfaces.size.max(), np.zeros(len(graph.nodes))
    node_body[members.node] = surfaces.body[members.surface]
    placed = np.column_stack([every, apart * surfaces.body[np.r_[surface, sides[:, 0]]]])
    queries, neighbours = np.column_stack([graph.nodes, apart * node_body]), []
    for stride, count in NEIGHBOURS:
        level = np.arange(0, len(every) if stride == 1 else len(points), stride)
        neighbours.append(level[nearest(placed[level], queries, count)[1]])
    return SolidFragments(
        every,
        np.vstack([members.node[corners], edges.nodes[edge][:, [0, 1, 1]]]),
        np.vstack([weights, np.column_stack([1 - t, t, 0 * t])]).astype(np.float32),
        np.hstack(neighbours),
        unit(normals[: len(every)]),
        surface,
        uv,
    )


def _disks(surfaces: Surfaces, wanted: ndarray) -> tuple[ndarray, ndarray, ndarray]:
    """Darts at the mesh, which covers just the trimmed face, less those that land too near an earlier one."""
    part, rng = surfaces.part, np.random.default_rng(0)
    order = np.argsort(surfaces.of_triangle, kind="stable")
    starts = offsets(np.bincount(surfaces.of_triangle))
    running = np.r_[0, np.cumsum(part.triangle_areas[order] / surfaces.area[surfaces.of_triangle[order]])]
    surface = spread(_CANDIDATES * wanted)[0]
    row = np.searchsorted(running, running[starts[surface]] + rng.random(len(surface))) - 1
    triangles = part.triangles[order[row.clip(starts[surface], starts[surface + 1] - 1)]]
    weights = _off_the_chords(surfaces, triangles, rng.dirichlet(np.ones(3), len(surface)))
    points = np.einsum("pk,pkd->pd", weights, part.vertices[triangles])
    scaled = (points - surfaces.centre[surface]) / (_DISK * np.sqrt(surfaces.area / wanted))[surface, None]
    pairs = KDTree(np.column_stack([scaled, 2.0 * surface])).query_pairs(1, output_type="ndarray")
    kept = np.flatnonzero(_first_come(pairs[np.argsort(pairs[:, 0])], len(surface)))
    kept = kept[spread(np.bincount(surface[kept]))[1] < wanted[surface[kept]]]
    uv = np.einsum("pk,pkd->pd", weights[kept], part.uv[triangles[kept]])
    return surface[kept], surfaces.shapes[surface[kept]].touch(points[kept])[0], uv


def _off_the_chords(surfaces: Surfaces, triangles: ndarray, weights: ndarray) -> ndarray:
    """A triangle's side cuts across the rim of a hole, so darts keep as far from it as the rim can bulge."""
    part, borders = surfaces.part, surfaces.part.borders
    border = spread(np.diff(borders.starts))[0]
    curved = np.flatnonzero((border[1:] == border[:-1]) & (borders.kind[border[1:]] != LINE))
    chords = borders.vertices[curved] * len(part.vertices) + borders.vertices[curved + 1]
    start, end = triangles[:, [1, 2, 0]], triangles[:, [2, 0, 1]]
    sides = part.vertices[end] - part.vertices[start]
    doubled_area = norm(np.cross(sides[:, 0], sides[:, 1]))[:, None] + 1e-300
    margin = np.minimum(0.06 * norm(sides) ** 2 / doubled_area, 0.33) * np.isin(
        start * len(part.vertices) + end, chords
    )
    return margin + weights * (1 - margin.sum(1, keepdims=True))


@numba.njit(cache=True, nogil=True)
def _first_come(pairs: ndarray, count: int) -> ndarray:
    kept = np.ones(count, np.bool_)
    for row in range(len(pairs)):
        if kept[pairs[row, 0]]:
            kept[pairs[row, 1]] = False
    return kept
