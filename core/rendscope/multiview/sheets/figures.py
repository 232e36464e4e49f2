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
from rendscope.geometry.measuring import feet
from rendscope.geometry.plane import as_points, unit
from rendscope.multiview.morphology import filled, grown
from rendscope.multiview.sheets.lettering import Label
from rendscope.multiview.sheets.strokes import NO_GAPS, Gaps, Strokes, linked
from rendscope.ragged import best_by

_PIXELS = 400  # along the longer side of a figure's silhouette
# The smallest figure, as a share of the sheet's longer side, and how many of the largest are looked at.
_SMALLEST, _MOST = 0.006, 40
_NEAR_MISS = 4  # times the gap at which strokes touch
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

    def sides_covered(self, start: ndarray, end: ndarray) -> ndarray:
        """For each chord, on how many of its sides the figure is."""
        aside = np.array([[1j], [-1j]]) * unit(end - start) * self.size.max() * 4 / _PIXELS
        return self.covers((start + end) / 2 + aside).sum(0)

    @cached_property
    def closedness(self) -> float:
        """The share of its lines that border its area. Where an outline has a gap, they enclose nothing."""
        start, end = self.chords.T
        return float(np.average(self.sides_covered(start, end) > 0, weights=abs(end - start) + 1e-30))


def _mended(strokes: Strokes, chosen: ndarray, spare: ndarray) -> ndarray:
    """With the chains of spare strokes that join two free ends, as tangent edges that run along an outline do."""
    tips = strokes.ends[chosen[:, None] & ~strokes.held_ends(chosen)]
    apart, tip = KDTree(as_points(tips)).query(
        as_points(strokes.ends), distance_upper_bound=strokes.tolerance
    )
    spare = spare & ~chosen & strokes.held_ends(chosen | spare).all(1)
    ends = np.flatnonzero(spare.repeat(2))
    a, b = (
        ends[
            KDTree(as_points(strokes.ends.ravel()[ends]))
            .query_pairs(strokes.tolerance, output_type="ndarray")
            .T
        ]
        // 2
    )
    chosen = chosen.copy()
    for rows in linked(a, b, len(strokes), spare):
        chosen[rows] = len(set(tip[rows][apart[rows] < np.inf])) > 1
    return chosen


def _gaps(strokes: Strokes, chosen: ndarray) -> Gaps:
    """From each free end to a stroke that it just misses, or to a free end that it faces across a blanked stretch."""
    free = np.flatnonzero((chosen[:, None] & ~strokes.held_ends(chosen)).ravel())
    tips = strokes.ends.ravel()[free]
    end, chord = strokes.near(tips, _NEAR_MISS * strokes.tolerance)
    end, chord = (
        each[chosen[strokes.owner[chord]] & (strokes.owner[chord] != free[end] // 2)] for each in (end, chord)
    )
    reach = feet(strokes.start[chord] - tips[end], strokes.end[chord] - tips[end])
    a, b = KDTree(as_points(tips)).query_pairs(_WIDEST_GAP * strokes.size, output_type="ndarray").T
    a, b = np.append(a, b), np.append(b, a)
    way = unit(tips[b] - tips[a]).conj()
    faces = np.minimum((strokes.outward[free[a]] * way).real, -(strokes.outward[free[b]] * way).real) > 0.9
    end, holder = np.append(end, a[faces]), np.append(strokes.owner[chord], free[b[faces]] // 2)
    reach = np.append(reach, (tips[b] - tips[a])[faces])
    nearest = best_by(end, -abs(reach) * np.where((reach * strokes.outward[free[end]].conj()).real > 0, 1, 3))
    return Gaps(free[end[nearest]], holder[nearest], (tips[end] + reach)[nearest])


def find_figures(
    strokes: Strokes, pen: ndarray, labels: Sequence[Label], spare: ndarray | None
) -> list[SheetFigure]:
    """Those that the strokes of `pen` close, from the largest down. Tables are left out.

    With `spare` strokes, gaps in their outlines are mended. Without, all that hangs on a free end is dropped.
    """
    mend = spare is not None
    chosen = pen if spare is None else _mended(strokes, pen, spare)
    gaps = _gaps(strokes, chosen) if mend else NO_GAPS
    chosen = strokes.without_loose(chosen, gaps, 2 if mend else len(strokes))
    end, holder = np.hstack([strokes.supports, [gaps.end, gaps.holder]])
    kept = chosen[end // 2] & chosen[holder]
    groups = linked(end[kept] // 2, holder[kept], len(strokes), chosen)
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


def figure_of(strokes: Strokes, rows: ndarray) -> SheetFigure:
    """The figure that these strokes close, with the gaps in its outline mended."""
    return _figure(strokes, rows, _gaps(strokes, np.isin(np.arange(len(strokes)), rows)))


def _figure(strokes: Strokes, rows: ndarray, gaps: Gaps) -> SheetFigure:
    bridges = np.column_stack([strokes.ends.ravel()[gaps.end], gaps.point])[
        np.isin([gaps.end // 2, gaps.holder], rows).all(0)
    ]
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
