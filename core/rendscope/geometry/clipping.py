"""Cutting curves to a region without losing their type."""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy import ndarray

from rendscope.geometry.curves import Curves
from rendscope.geometry.plane import as_complex, turn
from rendscope.ragged import spread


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
    chords = np.bincount(owner, minlength=len(curves))
    lines = shapely.linestrings(segments)
    crossing = np.flatnonzero(shapely.intersects(region, lines) & ~shapely.covers(region, lines))
    points, hit = shapely.get_coordinates(
        shapely.intersection(lines[crossing], region.boundary), return_index=True
    )
    hit = crossing[hit]
    along = shapely.line_locate_point(lines[hit], shapely.points(points), normalized=True)

    every = np.arange(len(curves))
    row = np.concatenate([every, every, owner[hit]])
    cuts = (spread(chords)[1][hit] + along) / chords[owner[hit]]
    t = np.concatenate([np.zeros(len(curves)), np.ones(len(curves)), cuts])
    order = np.lexsort((t, row))
    row, t = row[order], t[order]
    piece = np.flatnonzero((np.diff(row) == 0) & (np.diff(t) > 1e-7))
    middle = curves.at(row[piece], (t[piece] + t[piece + 1]) / 2)
    piece = piece[shapely.intersects_xy(region, *middle.T)]
    return curves.trimmed(row[piece], t[piece], t[piece + 1]), row[piece]
