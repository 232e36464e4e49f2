"""Candidate extrusions: the views' regions and circles, between the levels that the other views draw."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy import ndarray

from rendscope.exact import costs
from rendscope.exact.arrangement import Loops
from rendscope.exact.evidence import Evidence, Projection
from rendscope.exact.model import Candidate
from rendscope.exact.views import Role
from rendscope.geometry import sweeps
from rendscope.geometry.sweeps import RADIUS, other_axes

_MOST_LEVELS = 14  # for one profile
_MOST_SLABS = 40  # along one axis
_NARROW = 0.015  # the width of a band, as a share of the longest side
_WALL = 0.6  # the share of an extrusion's length along which another view must draw its side


class _Side:
    """What a view from the side draws along an axis: x is along the axis, and y is the profiles' `column`."""

    def __init__(self, projection: Projection, axis: int) -> None:
        self.column = 1 - other_axes(axis).index(projection.axis)
        self.tolerance, self.shows_hidden = projection.drawn.tolerance, projection.shows_hidden
        edges = projection.along(axis)
        straight = edges[:, RADIUS] == 0
        floors, walls = (
            edges[straight & (abs(edges[:, c] - edges[:, c + 2]) < self.tolerance / 4)] for c in (0, 1)
        )
        self.floors = np.column_stack([floors[:, 0], np.sort(floors[:, [1, 3]])])
        self.walls = np.column_stack([walls[:, 1], np.sort(walls[:, [0, 2]])])
        # A node where lines only cross is no corner.
        nodes = projection.drawn.nodes.ravel()
        self.corners = edges[:, :4].reshape(-1, 2)[np.bincount(nodes)[nodes] != 4]
        circles = projection.circles
        self.circles = circles if other_axes(projection.axis)[0] == axis else circles[:, [1, 0, 2]]

    def votes(self, extents: ndarray) -> tuple[ndarray, ndarray]:
        """Levels at which a profile may end, and how well the view bears out each. `extents` is (loops, 2)."""
        low, high = extents[0]
        overlap = (np.minimum(self.floors[:, 2], high) - np.maximum(self.floors[:, 1], low)) / (high - low)
        corners = self.corners[(abs(self.corners[:, 1:] - extents.ravel()) < self.tolerance).any(1), 0]
        x, y, radius = self.circles.T[:3]
        centres = x[(y - radius < low + self.tolerance) & (y + radius > high - self.tolerance)]
        levels = np.hstack([self.floors[overlap > 0.02, 0], corners, centres])
        return levels, np.hstack([overlap[overlap > 0.02], np.full(len(corners) + len(centres), 0.15)])

    def walled(self, at: ndarray, levels: ndarray) -> ndarray:
        """(A, N) how much line is drawn along each y of `at`, up to each level."""
        ys, starts, ends = self.walls.T
        near = abs(at[:, None] - ys) < self.tolerance
        used = near.any(0)
        return near[:, used] @ (levels.clip(starts[used, None], ends[used, None]) - starts[used, None])


def extrusions(evidence: Evidence, axis: int) -> Iterator[Candidate]:
    sides = [_Side(projection, axis) for projection in evidence.beside(axis)]
    (low, high), (before, after) = evidence.box[:, axis], evidence.room[:, axis]

    @cache
    def spans(packed: bytes) -> tuple[ndarray, ndarray]:
        """The choices of a cut, and of an addition."""
        extents = np.frombuffer(packed).reshape(-1, 2, 2)
        found, votes = map(
            np.hstack, zip(*(side.votes(extents[..., side.column]) for side in sides), strict=True)
        )
        inside = (found > low + evidence.tolerance) & (found < high - evidence.tolerance)
        _, first, which = np.unique((found[inside] / evidence.tolerance).round(), True, True)
        best = np.argsort(-np.bincount(which, votes[inside]), kind="stable")[:_MOST_LEVELS]
        levels = np.hstack([low, np.sort(found[inside][first[best]]), high])
        start, end = np.triu_indices(len(levels), 1)
        drawn = np.vstack([side.walled(extents[..., side.column].ravel(), levels) for side in sides])
        walled = (drawn[:, end] - drawn[:, start]).max(0) > _WALL * (levels[end] - levels[start])
        floors = (start > 0).astype(int) + (end < len(levels) - 1)
        added = np.column_stack([levels[start], levels[end], np.full(len(start), costs.SWEEP)])
        levels[[0, -1]] = before, after
        cut = np.column_stack([levels[start], levels[end], costs.SWEEP + costs.FLOOR * floors])
        order = np.argsort(floors, kind="stable")
        return cut[order][(walled | (floors < 2))[order]], added[walled | (floors == 0)]

    around = sweeps.rectangle(*evidence.room[:, other_axes(axis)])
    seen = set()
    for loops, whole in _profiles(evidence, axis, sides):
        edges = np.vstack(loops)
        key = np.unique((sweeps.points_on(edges, 0.5) / evidence.tolerance).round(), axis=0).tobytes()
        cuts, additions = spans(np.array([sweeps.bounds(loop) for loop in loops[:4]]).tobytes())
        if key not in seen:
            yield Candidate(axis, loops, True, cuts if whole else with_hollowing(evidence, axis, loops, cuts))
            yield Candidate(axis, loops, False, additions)
        if whole and (key, whole) not in seen:
            yield Candidate(axis, (around, *loops), True, cuts)
        seen |= {key, (key, whole)}


def with_hollowing(evidence: Evidence, axis: int, loops: Loops, spans: ndarray) -> ndarray:
    """The spans of a cut of a region, with what it costs to believe in that cut where no hidden lines are drawn."""
    if evidence.shows_hidden:
        return spans
    edges, area, sides = np.vstack(loops), sum(map(sweeps.area, loops)), np.ptp(evidence.box, axis=0)
    depths = np.ptp(spans[:, :2].clip(*evidence.box[:, axis]), axis=1)
    shares = np.where(
        depths < sides[axis], np.interp(depths / sides[axis], [0, 1], [costs.SHALLOW, 1]), costs.THROUGH
    )
    prices = costs.HOLLOWING * area * sides[axis] / sides.prod() * shares
    inside = (abs(sweeps.bounds(edges) - evidence.box[:, other_axes(axis)]) > evidence.tolerance).all()
    if inside and 2 * area / sweeps.lengths(edges).sum() < _NARROW * evidence.size:
        prices += costs.BAND * costs.steps(sweeps.lengths(edges), evidence.size).sum()
    return spans + np.outer(prices, [0, 0, 1])


def _profiles(evidence: Evidence, axis: int, sides: list[_Side]) -> Iterator[tuple[Loops, bool]]:
    """Each with whether it may be a whole cross-section of the object."""
    circles = evidence.circles(axis)
    for before, (x, y, radius) in zip(np.roll(circles, 1, 0), circles, strict=True):
        loop = sweeps.circle(np.array([x, y]), radius)
        yield (loop,), True
        if (before[:2] == (x, y)).all() and before[2] < radius:
            yield (loop, sweeps.backwards(sweeps.circle(before[:2], before[2]))[::-1]), False
    for projection in evidence.facing(axis):
        drawn, found = projection.drawn, [projection.visible]
        choices = [drawn.roles != Role.HIDDEN, drawn.roles != Role.THIN, drawn.roles == Role.HIDDEN]
        choices += _slabs(evidence, projection, sides)
        distinct = {chosen.tobytes(): chosen for chosen in choices if chosen.any()}
        distinct.pop((drawn.roles == Role.OUTLINE).tobytes(), None)
        found += [drawn.regions(chosen) for chosen in distinct.values()]
        for regions, outer in found:
            yield from (((loop,), True) for loop in outer)
            for region in regions:
                yield region, False
                if len(region) > 1:
                    yield region[:1], False


def _slabs(evidence: Evidence, projection: Projection, sides: list[_Side]) -> list[ndarray]:
    """For each slab between two levels, the edges that can be part of its cross-section.

    An edge that another view sees end on is drawn there as a line, visible or hidden, all along the slab.
    """
    sides = [side for side in sides if side.shows_hidden]
    if not sides:
        return []
    drawn, tolerance = projection.drawn, evidence.tolerance
    levels = np.unique(np.hstack([side.walls[:, 1:].ravel() for side in sides]))
    thickest = np.argsort(-np.diff(levels))[:_MOST_SLABS]
    middles = ((levels[1:] + levels[:-1]) / 2)[thickest[np.diff(levels)[thickest] > 2 * tolerance]]
    edges, radius = drawn.edges, abs(drawn.edges[:, RADIUS])
    possible = np.repeat((drawn.roles != Role.THIN)[:, None], len(middles), 1)
    for side in sides:
        ends = edges[:, [side.column, side.column + 2]]
        extreme = abs(abs(ends - edges[:, 4 + side.column, None]) - radius[:, None]) < tolerance / 8
        end_on = np.where(radius, extreme.any(1), np.ptp(ends, axis=1) < tolerance / 4)
        at = np.where(extreme[:, 0], ends[:, 0], ends[:, 1])[end_on]
        possible[end_on] &= side.walled(at, middles + tolerance) > side.walled(at, middles)
    return list(possible.T)


def blanks(evidence: Evidence) -> list[Candidate]:
    """Each silhouette through the whole object, and last the box."""
    found = [(one.axis, one.silhouette) for one in evidence.projections if one.silhouette is not None]
    return [
        Candidate(axis, (loop,), False, np.array([[*evidence.box[:, axis], costs.SWEEP]]))
        for axis, loop in [*found, (2, sweeps.rectangle(*evidence.box[:, :2]))]
    ]


def notches(evidence: Evidence, axis: int) -> Iterator[Candidate]:
    """What lies between the silhouette along an axis and the box around it, piece by piece."""
    loops = [
        one.silhouette for one in evidence.facing(axis) if one.silhouette is not None and not one.view.section
    ]
    if not loops:
        return
    loop = max(loops, key=sweeps.area)
    box, room = sweeps.bounds(loop), evidence.room[:, other_axes(axis)]
    # The box's sides, anticlockwise from the bottom: which coordinate each holds, and at which end.
    columns, ends = np.array([1, 0, 1, 0]), np.array([0, 1, 1, 0])
    touches = abs(loop[:, columns] - box[ends, columns]) < evidence.tolerance / 2
    stops, corners = np.flatnonzero(touches.any(1)), sweeps.rectangle(*room)[:, 2:4]
    through = np.array([[*evidence.room[:, axis], costs.SWEEP]])
    for first, last in zip(stops, np.roll(stops, -1), strict=True):
        run = np.roll(loop, -first, 0)[: (last - first) % len(loop)]
        shared = touches[first] & touches[last]
        if not len(run) or (len(run) == 1 and shared.any() and run[0, RADIUS] == 0):
            continue
        leaves, arrives = min(
            ((a, b) for a in np.flatnonzero(touches[first]) for b in np.flatnonzero(touches[last])),
            key=lambda pair: (pair[1] - pair[0]) % 4,
        )
        out, back = run[-1, 2:4].copy(), run[0, :2].copy()
        out[columns[arrives]] = room[ends[arrives], columns[arrives]]
        back[columns[leaves]] = room[ends[leaves], columns[leaves]]
        passed = [corners[(arrives - step) % 4] for step in range(1, (arrives - leaves) % 4 + 1)]
        way = np.array([run[-1, 2:4], out, *passed, back, run[0, :2]])
        yield Candidate(axis, (np.vstack([run, sweeps.lines(way[:-1], way[1:])]),), True, through)
