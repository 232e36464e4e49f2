"""Candidate revolutions: lines that a side view draws alike on both sides of a circle's axis."""

from collections.abc import Iterator

import numpy as np
import shapely
from numpy import ndarray

from rendscope.exact import costs
from rendscope.exact.evidence import Evidence, Projection
from rendscope.exact.model import Candidate
from rendscope.exact.snapping import nearest
from rendscope.exact.views import Role
from rendscope.geometry import sweeps
from rendscope.geometry.sweeps import END, RADIUS, START, other_axes

_MOST_CHAINS = 40  # about one axis in one view
_MOST_OF = 0.7
_MIRROR = np.array([1, -1, 1, -1, 1, -1, -1])


def revolutions(evidence: Evidence, axis: int) -> Iterator[Candidate]:
    circles = evidence.circles(axis)
    for centre in np.unique(circles[:, :2], axis=0):
        radii = circles[(circles[:, :2] == centre).all(1), 2]
        beyond = float(np.hypot(*abs(evidence.room[:, other_axes(axis)] - centre).max(0)))
        seen = set()
        for projection in evidence.beside(axis):
            meridians = _meridians(projection, axis, centre, radii)
            for chain in _chains(meridians, evidence.tolerance):
                if (key := (chain[:, :4] / evidence.tolerance).round().tobytes()) in seen:
                    continue
                seen.add(key)
                low, high = sweeps.bounds(chain)[:, 1]
                wider = radii[radii > high + evidence.tolerance][:1]
                closings = [(0, True), (0, False), (beyond, True), *((radius, True) for radius in wider)]
                if (
                    len(chain) <= 2
                    and high - low > evidence.tolerance
                    and (np.diff(chain[:, [1, 3]]) >= 0).mean() in (0, 1)
                ):
                    closings += [(high, True), (high, False), (low, True), (low, False)]
                for radius, cut in closings:
                    yield revolved(axis, centre, chain, radius, cut)


def turned_blanks(evidence: Evidence) -> Iterator[Candidate]:
    """The outermost outline about the centre of each axis's largest circle, if it runs most of the object's length."""
    for axis in range(3):
        circles = evidence.circles(axis)
        if (
            len(circles)
            and 2 * circles[:, 2].max() > _MOST_OF * np.ptp(evidence.box[:, other_axes(axis)], axis=0).min()
        ):
            centre = circles[circles[:, 2].argmax(), :2]
            radii = circles[(circles[:, :2] == centre).all(1), 2]
            for projection in evidence.beside(axis):
                for chain in _envelope(_meridians(projection, axis, centre, radii), 1, evidence.tolerance):
                    if chain[-1, 2] - chain[0, 0] > _MOST_OF * np.ptp(evidence.box[:, axis]):
                        yield revolved(axis, centre, chain, 0, False)


def revolved(
    axis: int, centre: ndarray, chain: ndarray, radius: float, cut: bool, price: float = costs.SWEEP
) -> Candidate:
    """What lies between a chain of edges, which runs up the axis, and a radius."""
    way = np.array([chain[-1, END], (chain[-1, 2], radius), (chain[0, 0], radius), chain[0, START]])
    loop = np.vstack([chain, sweeps.lines(way[:-1], way[1:])])
    spans = np.array([[chain[0, 0], chain[-1, 2], price]])
    return Candidate(axis, (loop[sweeps.chords(loop) > 0],), cut, spans, (centre[0], centre[1]))


def _meridians(projection: Projection, axis: int, centre: ndarray, radii: ndarray) -> ndarray:
    """The edges that may be the outline of a surface about this axis, with y from the axis and x rising."""
    drawn, tolerance = projection.drawn, projection.drawn.tolerance
    middle = centre[1 - other_axes(axis).index(projection.axis)]
    edges = projection.along(axis) - middle * np.array([0, 1, 0, 1, 0, 1, 0])
    ys = edges[:, [1, 3]]
    usable = (abs(edges[:, 0] - edges[:, 2]) > tolerance / 2) & (drawn.roles != Role.THIN)
    usable &= (ys.min(1) > -tolerance) != (ys.max(1) < tolerance)
    if not projection.view.section:
        usable &= abs(ys).max(1) < radii.max() * 1.16 + tolerance  # a hexagon's corners lie this far out
    rows = np.flatnonzero(usable)
    mirrored = sweeps.points_on(edges[rows], 0.5) * [1, -1] + [0, middle]
    mirrored = mirrored if other_axes(projection.axis)[0] == axis else mirrored[:, ::-1]
    matched = np.isin(
        np.arange(len(rows)), drawn.tree.query(shapely.points(mirrored), "dwithin", 1.5 * tolerance)[0]
    )
    known = np.append(0, radii)
    on_circles = (abs(nearest(abs(ys[rows]), known, np.inf) - abs(ys[rows])) < tolerance).all(1)
    below = ys[rows].sum(1) < 0
    rows = rows[np.where(matched, ~below, on_circles)]
    edges = np.where((ys[rows].sum(1) < 0)[:, None], edges[rows] * _MIRROR, edges[rows])
    edges = np.where((edges[:, 0] > edges[:, 2])[:, None], sweeps.backwards(edges), edges)
    edges[:, [1, 3]] = nearest(edges[:, [1, 3]], known, 1.2 * tolerance)
    merged: list[ndarray] = []
    ending: dict[tuple[float, float], list[ndarray]] = {}
    for edge in edges[np.argsort(edges[:, 0], kind="stable")]:
        before = next(
            (one for one in ending.get((edge[0], edge[1]), []) if _in_line(one, edge, tolerance)), None
        )
        if before is None:
            merged.append(before := edge)
        before[END] = edge[END]
        ending.setdefault((edge[2], edge[3]), []).append(before)
    return np.reshape(merged, (-1, 7))


def _in_line(a: ndarray, b: ndarray, tolerance: float) -> bool:
    if a[RADIUS] or b[RADIUS]:
        return bool((a[4:] == b[4:]).all() and (a[3] - a[1]) * (b[3] - b[1]) > 0)
    (x, y), (u, v) = b[END] - a[START], b[START] - a[START]
    return bool(abs(x * v - y * u) < tolerance / 2 * np.hypot(x, y))


def _chains(edges: ndarray, tolerance: float) -> Iterator[ndarray]:
    """Each edge alone, the runs of edges that follow on from each other, and the outermost and innermost of all."""
    if not len(edges):
        return
    yield from edges[:, None]
    follows = (abs(edges[:, None, END] - edges[:, START]) < tolerance).all(2) & (
        edges[:, None, 0] < edges[:, 0]
    )
    paths, count = [[first] for first in np.flatnonzero(~follows.any(0))], 0
    while paths and count < _MOST_CHAINS:
        path = paths.pop()
        onward = np.flatnonzero(follows[path[-1]])
        paths += [[*path, edge] for edge in onward]
        if len(path) > 1 and not len(onward):
            count += 1
            yield _linked(edges[path], tolerance)
    for sign in (1, -1):
        yield from _envelope(edges, sign, tolerance)


def _envelope(edges: ndarray, sign: int, tolerance: float) -> Iterator[ndarray]:
    """The unbroken runs of the outermost edges, or with a sign of -1 of the innermost. A line may be taken in part."""
    taken: list[ndarray] = []
    for edge in edges[np.argsort(-sign * (edges[:, 1] + edges[:, 3]), kind="stable")]:
        free = [(edge[0], edge[2])]
        for other in taken:
            parts = [
                part
                for low, high in free
                for part in ((low, min(high, other[0])), (max(low, other[2]), high))
            ]
            free = [(low, high) for low, high in parts if high - low > tolerance / 2]
        for low, high in free:
            if edge[1] == edge[3] or high - low > edge[2] - edge[0] - 2 * tolerance:
                taken.append(np.array([low, edge[1], high, *edge[3:]]))
    if taken:
        chain = np.array(sorted(taken, key=lambda edge: edge[0]))
        for run in np.split(chain, 1 + np.flatnonzero(chain[1:, 0] > chain[:-1, 2] + 2 * tolerance)):
            yield _linked(run, tolerance)


def _linked(edges: ndarray, tolerance: float) -> ndarray:
    """Edges that follow each other along the axis, with a shoulder wherever the radius jumps."""
    chain = [edges[0]]
    for edge in edges[1:].copy():
        edge[0] = chain[-1][2]
        if abs(edge[1] - chain[-1][3]) < tolerance:
            edge[1] = chain[-1][3]
        else:
            chain.append(sweeps.lines(chain[-1][None, END], edge[None, START])[0])
        chain.append(edge)
    return np.array(chain)
