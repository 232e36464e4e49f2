"""The parts of a sheet that the grid stream goes over. Empty ground costs nothing."""

from typing import NamedTuple

import numpy as np
import shapely
from numpy import ndarray

from rendscope.geometry.plane import as_points
from rendscope.hypergraph.layout import Layout, squares_of
from rendscope.ragged import offsets, rows_by, take_rows
from rendscope.rendnet import unet

PIXEL = 0.05  # metres
# In pixels. Training sees one window about the layout's origin; a sheet goes through in tiles with a margin.
WINDOW, _LARGEST, _SMALLEST, _MARGIN = 192, 640, 160, 48


class Tile(NamedTuple):
    corner: ndarray  # (2,) in pixels
    size: ndarray  # (2,)
    places: ndarray  # the rows of `places_of` that are read from it, sorted
    segments: ndarray  # the rows of `Layout.segments` that may cross it


def places_of(layout: Layout) -> ndarray:
    """(N + E, 2) the nodes, then the middles of the edges, in pixels."""
    return as_points(np.concatenate([layout.nodes, layout.middles]) / PIXEL)


def window_of(layout: Layout) -> Tile:
    places, segments = np.arange(len(layout.nodes) + len(layout.middles)), np.arange(len(layout.segments))
    return Tile(np.full(2, -WINDOW // 2), np.full(2, WINDOW), places, segments)


def tiles_of(layout: Layout, most_pixels: float = np.inf) -> list[Tile]:
    """Those with the most drawn in them first, as many as `most_pixels` allows."""
    points = places_of(layout)
    parts = [
        part for rows in rows_by(squares_of(points, _LARGEST)) for part in _cheapest(points, rows, _LARGEST)
    ]
    drawn = np.r_[np.zeros(len(layout.nodes)), layout.weight]
    parts.sort(key=lambda part: -drawn[part[2]].sum())
    parts = parts[: np.searchsorted(np.cumsum([size.prod() for _, size, _ in parts]), most_pixels)]
    if not parts:
        return []
    tree = shapely.STRtree(shapely.box(*layout.boxes.T / PIXEL))
    starts = offsets(np.bincount(layout.segment_edge))
    return [
        Tile(low, size, rows, take_rows(starts, np.sort(tree.query(shapely.box(*low, *low + size))))[1])
        for low, size, rows in parts
    ]


def _cheapest(points: ndarray, rows: ndarray, side: int) -> list[tuple[ndarray, ndarray, ndarray]]:
    """The corner, size and rows of one tile for the points of a square, or of its quarters' if they are smaller."""
    # Corners lie on the coarsest cells, so that a stroke meets the same cells in whichever tile it lies.
    low = np.floor((points[rows].min(0) - _MARGIN) / unet.COARSEST) * unet.COARSEST
    high = np.ceil((points[rows].max(0) + _MARGIN) / unet.COARSEST) * unet.COARSEST
    whole = [(low, (high - low).astype(int), rows)]
    if side <= _SMALLEST:
        return whole
    quarter = np.floor((points[rows] + _LARGEST / 2) / (side / 2)).astype(np.int64) % 2 @ [1, 2]
    parts = [part for some in rows_by(quarter) for part in _cheapest(points, rows[some], side // 2)]
    return min(whole, parts, key=lambda tiles: sum(size.prod() for _, size, _ in tiles))
