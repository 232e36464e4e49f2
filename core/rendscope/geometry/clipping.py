"""Cutting curves to a region without losing their type."""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy import ndarray

from rendscope.geometry.curves import FLAT_STEP, Curves
from rendscope.geometry.plane import as_complex, turn
from rendscope.ragged import spread


def rings_of(curves: Curves, opens: ndarray, step: float = FLAT_STEP) -> list[ndarray]:
    """The points (P, 2) along each run of curves that follow each other. `opens` are the first curves of the runs."""
    if not len(curves):
        return []
    points, starts = curves.flatten(step)
    # Evaluating a curve at its end can miss that by a rounding, which would leave a crack.
    points[starts[1:] - 1] = curves.control[:, 3]
    kept = np.ones(len(points), bool)
    kept[starts[:-1]] = False
    kept[starts[opens]] = True
    return np.split(points[kept], np.cumsum(kept)[starts[opens[1:]]] - 1)


def enclosed(rings: Sequence[ndarray], even_odd: bool) -> shapely.Geometry:
    """What rings of points (P, 2) wind round: an odd number of times, or else at all."""
    rings = [np.vstack([ring, ring[:1]]) for ring in rings if len(ring) > 2]
    if not rings:
        return shapely.Polygon()
    if len(rings) == 1 and (simple := shapely.Polygon(rings[0])).is_valid:
        return simple
    lines = shapely.union_all([shapely.LineString(ring) for ring in rings])
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(lines)))
    points = shapely.get_coordinates(shapely.point_on_surface(faces))
    winding = np.zeros(len(faces), int)
    for ring in rings:
        for face in np.flatnonzero(((points >= ring.min(0)) & (points <= ring.max(0))).all(1)):
            spokes = as_complex(ring - points[face])
            winding[face] += round(turn(spokes[:-1], spokes[1:]).sum() / (2 * np.pi))
    inside = faces[winding % 2 == 1 if even_odd else winding != 0]
    return shapely.union_all(inside) if len(inside) else shapely.Polygon()


def clip(curves: Curves, region: shapely.Geometry) -> tuple[Curves, ndarray]:
    """The parts of plane curves inside `region`, and the row that each part came from."""
    if region.is_empty or not len(curves):
        return curves[:0], np.zeros(0, int)
    # A stroke that runs along the region's border is visible.
    region = region.buffer(region.length * 1e-9, join_style="mitre")
    shapely.prepare(region)
    segments, owner = curves.segments()
    lines = shapely.linestrings(segments)
    crossing = np.flatnonzero(shapely.intersects(region, lines) & ~shapely.covers(region, lines))
    points, hit = shapely.get_coordinates(
        shapely.intersection(lines[crossing], region.boundary), return_index=True
    )
    row, start, end = _pieces(lines, owner, crossing[hit], points)
    inside = shapely.intersects_xy(region, *curves.at(row, (start + end) / 2).T)
    return curves.trimmed(row[inside], start[inside], end[inside]), row[inside]


def uncovered(
    curves: Curves, order: ndarray, masks: ndarray, mask_order: ndarray, slack: ndarray
) -> tuple[Curves, ndarray]:
    """The parts of plane curves that no mask of a higher order lies on, and the row that each part came from.

    A part stays if it is within its curve's `slack` of the mask's border.
    """
    every = np.arange(len(curves))
    if not len(masks) or not len(curves):
        return curves, every
    # Of masks that are the same, only the last matters.
    last = dict(zip(shapely.to_wkb(masks[np.argsort(mask_order)]), np.argsort(mask_order)))
    masks, mask_order = masks[list(last.values())], mask_order[list(last.values())]
    segments, owner = curves.segments()
    lines, borders = shapely.linestrings(segments), shapely.boundary(masks)
    shapely.prepare([masks, borders])
    mask, line = shapely.STRtree(lines).query(borders, "intersects")
    later = mask_order[mask] > order[owner[line]]
    mask, line = mask[later], line[later]
    points, hit = shapely.get_coordinates(shapely.intersection(lines[line], borders[mask]), return_index=True)
    row, start, end = _pieces(lines, owner, line[hit], points)

    middles = shapely.points(curves.at(row, (start + end) / 2))
    mask, piece = shapely.STRtree(middles).query(masks, "contains")
    later = mask_order[mask] > order[row[piece]]
    mask, piece = mask[later], piece[later]
    kept = np.ones(len(row), bool)
    kept[piece[~shapely.dwithin(borders[mask], middles[piece], slack[row[piece]])]] = False
    # The end of a hidden stroke that only reaches under the border is no stroke along it.
    short = (end - start) * curves.lengths()[row] < 2 * slack[row]
    kept[piece[short[piece] & np.isin(row[piece], row[~kept])]] = False
    goes_on = kept[1:] & kept[:-1] & (np.diff(row) == 0)
    first, last = kept & ~np.append(False, goes_on), kept & ~np.append(goes_on, False)
    return curves.trimmed(row[first], start[first], end[last]), row[first]


def _pieces(
    lines: ndarray, owner: ndarray, hit: ndarray, points: ndarray
) -> tuple[ndarray, ndarray, ndarray]:
    """Curves, whose chords are `lines`, cut at points on the chords `hit`: each piece's curve and its parameters."""
    chords = np.bincount(owner)
    along = shapely.line_locate_point(lines[hit], shapely.points(points), normalized=True)
    every = np.arange(len(chords))
    row = np.concatenate([every, every, owner[hit]])
    cuts = (spread(chords)[1][hit] + along) / chords[owner[hit]]
    t = np.concatenate([np.zeros(len(chords)), np.ones(len(chords)), cuts])
    order = np.lexsort((t, row))
    row, t = row[order], t[order]
    piece = np.flatnonzero((np.diff(row) == 0) & (np.diff(t) > 1e-7))
    return row[piece], t[piece], t[piece + 1]
