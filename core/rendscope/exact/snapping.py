"""Makes what the views draw at nearly one place lie at exactly one place, within a view and between views."""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy import ndarray
from scipy.spatial import KDTree

from rendscope.exact.fitting import Stroke, fit_circle, strokes_of, undashed
from rendscope.exact.views import Role, View
from rendscope.geometry import sweeps
from rendscope.geometry.curves import Curves
from rendscope.geometry.sweeps import CENTRE, END, RADIUS, START, other_axes
from rendscope.ragged import spread

DRAWN = (Role.OUTLINE, Role.HIDDEN, Role.THIN)  # where two overlap, the first counts
_ROUGHEST = 3.5  # tolerances by which ends that are meant to meet may miss
_DASH_GAP = 60  # tolerances between two dashes of one line
_MOST_SHIFT = 6  # tolerances by which a view may lie off the others


def axis_of(view: View) -> int:
    return int(abs(view.frame[2]).argmax())


def to_profile(view: View) -> ndarray:
    """The affine map (2, 3) from a view's coordinates to those of a profile along its axis."""
    return np.column_stack([view.frame[:2, other_axes(axis_of(view))].T, np.zeros(2)])


def roughness(views: Sequence[View], tolerance: float) -> float:
    """How far the ends of outlines miss each other, if many do. Some writers round arcs far more than lines."""
    gaps = []
    for view in views:
        if len(curves := view.curves[view.roles == Role.OUTLINE]) > 1:
            points, starts = curves.flatten()
            ends = points[np.append(starts[:-1], starts[1:] - 1)]
            gaps.append(
                KDTree(ends).query(ends, 2)[0][:, 1][np.tile(curves.lengths() > _MOST_SHIFT * tolerance, 2)]
            )
    found = np.hstack([[], *gaps])
    missed = found[(found > tolerance / 2) & (found < _ROUGHEST * tolerance)]
    return 1.2 * float(np.quantile(missed, 0.9)) if len(missed) > 0.05 * len(found) else 0


def snapped(views: Sequence[View], tolerance: float) -> list[tuple[ndarray, ndarray]]:
    """For each view its edges and their roles, in the coordinates of a profile along its axis."""
    strokes, roles = [], []
    for view in views:
        curves = view.curves.transformed(to_profile(view))
        found = [strokes_of(_of_role(curves, view.roles, role, tolerance), tolerance) for role in DRAWN]
        strokes.append([stroke for some in found for stroke in some])
        roles.append(np.repeat(DRAWN, [len(some) for some in found]))
    axes = [axis_of(view) for view in views]
    marks: list[list[ndarray]] = [[], [], []]
    for axis, drawn in zip(axes, strokes, strict=True):
        _register(drawn, [marks[other] for other in other_axes(axis)], tolerance)
    levels = [_levels(np.vstack([np.zeros((0, 2)), *some]), tolerance) for some in marks]
    for axis in set(axes):
        along = [stroke for own, some in zip(axes, strokes, strict=True) if own == axis for stroke in some]
        _share_circles(along, [levels[other] for other in other_axes(axis)], tolerance)
    results = []
    for axis, drawn, role in zip(axes, strokes, roles, strict=True):
        pieces = [
            _edges(stroke, one == Role.HIDDEN, tolerance) for stroke, one in zip(drawn, role, strict=True)
        ]
        edges = np.vstack([np.zeros((0, 7)), *pieces])
        for column, other in enumerate(other_axes(axis)):
            ends = [column, column + 2]
            edges[:, ends] = nearest(edges[:, ends], levels[other], tolerance)
        kept = sweeps.chords(edges) > 0
        results.append((edges[kept], role.repeat([len(piece) for piece in pieces])[kept]))
    return results


def _of_role(curves: Curves, roles: ndarray, role: Role, tolerance: float) -> Curves:
    chosen = curves[roles == role]
    if role != Role.HIDDEN or len(chosen) < 2:
        return chosen
    drawn = Curves.join([chosen, curves[np.isin(roles, [Role.OUTLINE, Role.THIN])]])
    points, starts = drawn.flatten()
    # A dash may be several curves, one after another.
    dash = np.append(
        0, np.cumsum(np.hypot(*(points[starts[1:-1]] - points[starts[1:-1] - 1]).T) > tolerance / 8)
    )
    tree = shapely.STRtree(shapely.linestrings(points, indices=spread(np.diff(starts))[0]))
    ends = chosen.at(np.arange(len(chosen)).repeat(2), np.tile([0.0, 1.0], len(chosen)))
    end, other = tree.query(shapely.points(ends), "dwithin", tolerance)
    loose = ~np.isin(np.arange(len(ends)), end[dash[end // 2] != dash[other]])
    return undashed(chosen, loose.reshape(-1, 2), _DASH_GAP * tolerance)


def nearest(values: ndarray, levels: ndarray, reach: float) -> ndarray:
    """Each value moved to the nearest of the sorted levels, if that is within reach."""
    if not len(levels):
        return values
    found = levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, values)]
    return np.where(abs(found - values) <= reach, found, values)


def _marks(strokes: list[Stroke], column: int, tolerance: float) -> ndarray:
    """(N, 2) the coordinates at which lines along the other axis and centres lie, and the length that says so."""
    marks = []
    for stroke in strokes:
        first, last = stroke.points[0], stroke.points[-1]
        if stroke.circle is not None:
            if _sweep(stroke) > 0.9 * np.pi:
                marks.append((stroke.circle[column], stroke.circle[2]))
        elif abs(last[column] - first[column]) < min(tolerance, 0.1 * (run := abs(last - first)[1 - column])):
            marks.append(((first[column] + last[column]) / 2, run))
    return np.reshape(marks, (-1, 2))


def _register(strokes: list[Stroke], known: list[list[ndarray]], tolerance: float) -> None:
    """Shifts a view so that its ends meet those of the views before it, and adds its marks to theirs."""
    if not strokes:
        return
    points = np.vstack([stroke.points for stroke in strokes])
    shift = np.zeros(2)
    for column, marks in enumerate(known):
        ends = np.array([points[:, column].min(), points[:, column].max()])
        if marks:
            gaps = marks[0][:, 0] - ends
            if abs(gaps).max() < _MOST_SHIFT * tolerance and np.ptp(gaps) < tolerance < abs(gaps.sum()):
                shift[column] = gaps.mean()
        marks.append(np.column_stack([ends + shift[column], np.zeros(2)]))
        marks.append(_marks(strokes, column, tolerance) + np.array([shift[column], 0]))
    for stroke in strokes:
        stroke.points = stroke.points + shift
        if stroke.circle is not None:
            stroke.circle[:2] += shift


def _levels(marks: ndarray, tolerance: float) -> ndarray:
    """One coordinate for each cluster of marks: that of its longest."""
    marks = marks[np.argsort(-marks[:, 1], kind="stable")]
    values, levels = marks[marks[:, 1] > 0, 0], []
    while len(values):
        levels.append(values[0])
        values = values[abs(values - values[0]) > tolerance]
    return np.sort(levels)


def _angles(stroke: Stroke) -> ndarray:
    assert stroke.circle is not None
    angles = np.arctan2(*(stroke.points - stroke.circle[:2]).T[::-1])
    steps = (np.diff(angles) + np.pi) % (2 * np.pi) - np.pi
    return angles[0] + np.array([0, steps.sum()])


def _sweep(stroke: Stroke) -> float:
    return float(np.ptp(_angles(stroke)))


def _share_circles(strokes: list[Stroke], levels: list[ndarray], tolerance: float) -> None:
    """Gives arcs of one circle the same circle, and circles about one point the same centre."""
    circles = np.zeros((0, 3))
    members: list[list[Stroke]] = []
    for stroke in sorted(
        (stroke for stroke in strokes if stroke.circle is not None), key=_sweep, reverse=True
    ):
        assert stroke.circle is not None
        some = stroke.points[:: max(1, len(stroke.points) // 6), None] - circles[:, :2]
        gaps = abs(np.hypot(some[..., 0], some[..., 1]) - circles[:, 2]).max(0)
        gaps[abs(circles[:, 2] - stroke.circle[2]) > 0.3 * stroke.circle[2]] = np.inf
        if len(gaps) and gaps.min() < 1.2 * tolerance:
            members[gaps.argmin()].append(stroke)
        else:
            circles = np.vstack([circles, stroke.circle])
            members.append([stroke])
    for number, (circle, arcs) in enumerate(zip(circles, members, strict=True)):
        points = np.vstack([arc.points for arc in arcs])
        if len(points) > len(arcs[0].points) > 2:
            circle[:] = fit_circle(points)
        _settle(circle, points, circles[:number], levels, tolerance)
        for arc in arcs:
            arc.circle = circle


def _settle(
    circle: ndarray, points: ndarray, before: ndarray, levels: list[ndarray], tolerance: float
) -> None:
    """Moves a circle on to an earlier centre, and makes it touch the levels that it nearly touches."""
    fixed = np.zeros(2, bool)
    if len(before):
        centre = before[np.hypot(*(before[:, :2] - circle[:2]).T).argmin(), :2]
        radii = np.hypot(*(points - centre).T)
        if np.ptp(radii) < 1.5 * tolerance and np.hypot(*(centre - circle[:2])) < 3 * tolerance:
            circle[:], fixed[:] = (*centre, radii.mean()), True
    touched = []
    for column, known in enumerate(levels):
        ends = circle[column] + circle[2] * np.array([-1, 1])
        near = nearest(ends, known, np.inf)
        reached = abs(ends - [points[:, column].min(), points[:, column].max()]) < tolerance + circle[2] / 500
        touched.append(
            [(side, near[side]) for side in (0, 1) if reached[side] and abs(near - ends)[side] < tolerance]
        )
        if not fixed[column]:
            both = len(touched[-1]) == 2
            circle[column] = near.mean() if both else nearest(circle[column], known, tolerance)
            fixed[column] = both
    for column in np.flatnonzero(fixed).tolist():
        if touched[column]:
            circle[2] = abs(touched[column][0][1] - circle[column])
    for column in np.flatnonzero(~fixed).tolist():
        for side, level in touched[column]:
            circle[column] = level + circle[2] * (1 - 2 * side)


def _edges(stroke: Stroke, dashed: bool, tolerance: float) -> ndarray:
    """A line's one edge, or an arc's edge in each quadrant."""
    if stroke.circle is None:
        return sweeps.lines(stroke.points[:1], stroke.points[-1:])
    angles, radius = _angles(stroke), stroke.circle[2]
    first, last = np.sort(angles)
    if (2 * np.pi - last + first) * radius < (min(_DASH_GAP * tolerance, radius) if dashed else tolerance):
        return sweeps.circle(stroke.circle[:2], radius)
    quarters = np.arange(-8, 9) * np.pi / 2
    inside = quarters[((quarters - first) * radius > tolerance) & ((last - quarters) * radius > tolerance)]
    stops = np.array([first, *inside, last])
    corners = stroke.circle[:2] + radius * np.column_stack([np.cos(stops), np.sin(stops)]).round(15)
    edges = np.zeros((len(stops) - 1, 7))
    edges[:, START], edges[:, END] = corners[:-1], corners[1:]
    edges[:, CENTRE], edges[:, RADIUS] = stroke.circle[:2], radius
    return edges
