"""Cutting curves to a region without losing their type."""

import numpy as np
import shapely
from numpy import ndarray

from rendscope.geometry.curves import Curves
from rendscope.ragged import spread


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
