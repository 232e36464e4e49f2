"""Hubs, shafts, bottles and balls: where the hull is square and the view along it draws a circle, it is round."""

import numpy as np
from numpy import ndarray

from rendscope.multiview.carving.evidence import PIXELS, PLANE_AXES, Evidence
from rendscope.multiview.carving.field import CELLS, SURE
from rendscope.multiview.morphology import grown

# The hull's own square touches the circle along the axes, so only the diagonals show anything.
_ARC = np.cos(np.radians(np.linspace([22, 68], [68, 22], 12)))
_SQUARE = np.array([[1, 0.7], [1, 0.85], [1, 1], [0.85, 1], [0.7, 1]])
_CORNERS = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
# In pixels of the grid: how far a section may be from square, and move from one layer to the next.
_OUT_OF_SQUARE, _SMOOTH = 2.5, 4
_LEAST_RADIUS = 6


def rounded(cells: ndarray, evidence: Evidence, inks: ndarray) -> ndarray:
    """`inks` (3, PIXELS, PIXELS) has the lines along each axis, hidden ones too."""
    cells = cells.copy()
    for axis in np.flatnonzero(evidence.seen).tolist():
        middles, radii, is_square = _sections(evidence, axis)
        # A taper or a bulge has no circle of its own, but runs on smoothly from one that has.
        steps = abs(np.diff(np.column_stack([middles, radii]), axis=0))
        smooth = (steps[:, :2].max(1) < _OUT_OF_SQUARE) & (steps[:, 2:].max(1) < _SMOOTH)
        stretch = np.cumsum(np.append(False, ~(smooth & is_square[1:] & is_square[:-1])))
        drawn = is_square & _are_drawn(middles, radii, grown(inks[axis], 1))
        circles = _circles(middles, radii, np.isin(stretch, stretch[drawn]))
        # A layer of cells is cut only as its widest part is.
        widest = radii.prod(1).reshape(CELLS, -1).argmax(1) + np.arange(0, PIXELS, PIXELS // CELLS)
        places = np.moveaxis(np.indices((CELLS, CELLS)) + 0.5, 0, -1) * (PIXELS / CELLS)
        for layer, n in zip(np.moveaxis(cells, axis, 0), circles[widest]):
            if n >= 0:
                depth = (1 - np.linalg.norm((places - middles[n]) / radii[n], axis=2)) * radii[n].mean() + 0.5
                np.minimum(layer, depth.clip(-4, SURE), out=layer)
    return cells


def _circles(middles: ndarray, radii: ndarray, is_round: ndarray) -> ndarray:
    """For each layer, the one whose circle it keeps within, or -1. A circle goes on past a flat or a keyway."""
    circles, sides = np.where(is_round, np.arange(PIXELS), -1), np.hstack([radii - middles, radii + middles])
    for way in (1, -1):
        for n in range(1, PIXELS - 1)[::way]:
            if circles[n] < 0 <= (before := circles[n - way]):
                change = sides[n] - sides[before]
                if change.max() <= 1 and (change >= -1).sum() >= 3:
                    circles[n] = before
    return circles


def _sections(evidence: Evidence, axis: int) -> tuple[ndarray, ndarray, ndarray]:
    """Of each layer along an axis: its middle and half sides (PIXELS, 2), and whether it is one square."""
    across = PLANE_AXES[axis]
    # The view along one of the other axes shows how far the layer reaches along the remaining one.
    rows = np.array(
        [
            evidence.outlines[seen].T if axis > shown else evidence.outlines[seen]
            for shown, seen in (across, across[::-1])
        ]
    )
    low, high = rows.argmax(2).T, PIXELS - rows[..., ::-1].argmax(2).T
    middles, radii, pixel = (low + high) / 2, rows.sum(2).T / 2, evidence.extents[list(across)]
    whole = (2 * radii == high - low).all(1)
    for n in np.flatnonzero(~evidence.seen[list(across[::-1])]):
        radii[:, n] = np.minimum(radii[:, n], radii[:, 1 - n] * pixel[1 - n] / pixel[n])
    square = abs(radii * pixel @ [1, -1]) < _OUT_OF_SQUARE / 2 * pixel.max()
    return middles, radii, whole & square & (radii.min(1) > 1)


def _are_drawn(middles: ndarray, radii: ndarray, ink: ndarray) -> ndarray:
    """Whether each circle is inked, by dashes at least, with paper beside it and no square drawn round it."""

    def inked(shape: ndarray, by: float) -> ndarray:
        """(PIXELS, 4): the share in each corner."""
        places = middles[:, None, None] + (radii[:, None, None] + by) * shape * _CORNERS[:, None]
        return ink[*np.moveaxis(places.astype(int).clip(0, PIXELS - 1), -1, 0)].mean(2)

    on, beside = inked(_ARC, -0.5), np.minimum(inked(_ARC, -5).mean(1), inked(_ARC, 4).mean(1))
    is_circle = (on.min(1) > 0.55) & (on.mean(1) > 0.75) & (beside < 0.3)
    return is_circle & (inked(_SQUARE, -0.5).min(1) < 1) & (radii.min(1) >= _LEAST_RADIUS)
