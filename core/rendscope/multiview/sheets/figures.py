"""The closed figures that some of a sheet's strokes make."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy import ndarray
from scipy.spatial import KDTree

from rendscope.geometry.curves import enclosing
from rendscope.geometry.plane import as_points, unit
from rendscope.multiview.morphology import filled, grown
from rendscope.multiview.sheets.lettering import Label
from rendscope.multiview.sheets.strokes import Strokes, linked

_PIXELS = 400  # along the longer side of a figure's silhouette
# The smallest figure, as a share of the sheet's longer side, and how many of the largest are looked at.
_SMALLEST, _MOST = 0.006, 40
_WIDEST_GAP = 0.02  # in an outline, as a share of the sheet's longer side


@dataclass(frozen=True, eq=False)
class SheetFigure:
    rows: ndarray  # the strokes that close it, and the loops within
    box: ndarray  # (4,) its lowest corner, then its highest
    chords: ndarray  # (S, 2) of those strokes

    @property
    def size(self) -> ndarray:
        return self.box[2:] - self.box[:2]

    @property
    def centre(self) -> complex:
        return complex(*(self.box[:2] + self.box[2:]) / 2)

    def _pixels(self, points: ndarray) -> ndarray:
        return (as_points(points) - self.box[:2]) * (_PIXELS / self.size.max()) + 3

    @cached_property
    def silhouette(self) -> ndarray:
        """Indexed by y and x, each rising, with a margin."""
        picture = np.zeros((self._pixels(np.array(complex(*self.box[2:]))) + 5).astype(int)[::-1], np.uint8)
        cv2.polylines(picture, list(self._pixels(self.chords).round().astype(np.int32)), False, 1)
        return filled(grown(picture.view(bool), 1.5))

    def covers(self, points: ndarray) -> ndarray:
        x, y = np.moveaxis(
            self._pixels(points).round().clip(0, np.subtract(self.silhouette.shape[::-1], 1)), -1, 0
        )
        return self.silhouette[y.astype(int), x.astype(int)]


def mended(strokes: Strokes, chosen: ndarray) -> tuple[ndarray, ndarray]:
    """With the strokes of other pens that join two free ends, and (G, 2) the pairs of ends that are still just apart.

    A tangent edge may run along an outline, and a dimension's number may blank a stretch of one.
    """
    for _ in range(2):
        free = np.flatnonzero((chosen[:, None] & ~strokes.held_ends(chosen)).ravel())
        tips = KDTree(as_points(strokes.ends.ravel()[free]))
        meets = tips.query(as_points(strokes.ends), distance_upper_bound=strokes.tolerance)[0] < np.inf
        joins = ~chosen & ~strokes.aside & meets.all(1) & (strokes.length > strokes.tolerance)
        if not joins.any():
            break
        chosen = chosen | joins
    gaps, nearest = (
        each[:, 1] for each in tips.query(tips.data, 2, distance_upper_bound=_WIDEST_GAP * strokes.size)
    )
    near = np.flatnonzero(gaps < np.inf)
    near = near[(nearest[nearest[near]] == near) & (near < nearest[near])]
    pairs = np.column_stack([free[near], free[nearest[near]]])
    # The ends of two strokes that only stand side by side, such as two extension lines, are no gap.
    way = unit(np.diff(strokes.ends.ravel()[pairs], axis=1) * [1, -1])
    faces = ((strokes.outward[pairs] * way.conj()).real > 0.7).all(1) | (gaps[near] < 5 * strokes.tolerance)
    return chosen, pairs[faces & (pairs[:, 0] // 2 != pairs[:, 1] // 2)]


def find_figures(strokes: Strokes, pen: ndarray, labels: Sequence[Label], mend: bool) -> list[SheetFigure]:
    """Those that the strokes of `pen` close, from the largest down. Tables are left out."""
    chosen, gaps = mended(strokes, pen) if mend else (pen, np.zeros((0, 2), int))
    chosen = strokes.without_loose(chosen, gaps, 2 if mend else len(strokes))
    end, holder = np.hstack([strokes.supports, [gaps[:, 0], gaps[:, 1] // 2]])
    kept = chosen[end // 2] & chosen[holder]
    groups = [rows for rows in linked(end[kept] // 2, holder[kept], len(strokes)) if chosen[rows[0]]]
    boxes = np.array([enclosing(strokes.boxes[rows]) for rows in groups]).reshape(-1, 4)
    sides = boxes[:, 2:] - boxes[:, :2]
    middles = np.array([strokes.points(rows[0])[:2].mean() for rows in groups])
    free = sides.min(1) > strokes.tolerance
    figures: list[SheetFigure] = []
    for n in np.argsort(-sides.sum(1), kind="stable"):
        if not free[n] or sides[n].max() < _SMALLEST * strokes.size or len(figures) == _MOST:
            continue
        figure, free[n] = _figure(strokes, groups[n], gaps), False
        inner = free & figure.covers(middles)
        free &= ~inner
        if inner.any():
            figure = _figure(
                strokes, np.concatenate([groups[n], *(groups[k] for k in np.flatnonzero(inner))]), gaps
            )
        if not _is_table(strokes, figure, groups[n], labels):
            figures.append(figure)
    return figures


def _figure(strokes: Strokes, rows: ndarray, gaps: ndarray) -> SheetFigure:
    bridges = strokes.ends.ravel()[gaps[np.isin(gaps // 2, rows).all(1)]]
    return SheetFigure(rows, enclosing(strokes.boxes[rows]), np.vstack([strokes.chords(rows), bridges]))


def _is_table(strokes: Strokes, figure: SheetFigure, rules: ndarray, labels: Sequence[Label]) -> bool:
    """Ruled cells that are about as high as the writing in them. A boxed note or a datum's letter is one too."""
    within = [
        label
        for label in labels
        if (abs(as_points(np.array(label.centre - figure.centre))) < figure.size / 2).all()
    ]
    written = sum(2 * label.half_length * abs(label.baseline) for label in within)
    return bool(strokes.level[rules].mean() > 0.9 and written > 0.04 * figure.size.prod())
