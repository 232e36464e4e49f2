"""A sheet's curves, joined into the strokes that a drafter would have drawn without lifting the pen.

Points are complex numbers with y up, in the file's own unit.
"""

from __future__ import annotations

from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from numpy import ndarray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rendscope.geometry.drawing import Drawing, Ink
from rendscope.geometry.plane import as_complex, as_points, similarity, turn, unit
from rendscope.ragged import max_by, min_by, rows_by, sum_by, take_rows

# How far apart two strokes that touch may be, as a share of the sheet's longer side: 0.25 pt on A4.
_TOUCH = 3e-4
# A stroke goes on round a bend of up to this, unless a line this many times as long as its neighbour meets it there.
_BEND, _LINE_TO_CHORD = np.radians(32), 4
_STEP = np.radians(4)


class StrokeRole(IntEnum):
    """The first five are the object's own, and have the numbers of `exact.views.Role`."""

    OUTLINE = 0
    HIDDEN = 1
    CENTRE = 2
    HATCH = 3
    THIN = 4
    DIMENSION = 5
    FRAME = 6
    OTHER = 7  # lettering, symbols, and whatever else belongs to no figure


class Gaps(NamedTuple):
    """Bridges from free ends to other strokes."""

    end: ndarray  # (G,) into `Strokes.ends.ravel()`
    holder: ndarray  # (G,) the stroke that it reaches
    point: ndarray  # (G,) and where


NO_GAPS = Gaps(np.zeros(0, int), np.zeros(0, int), np.zeros(0, complex))


class Strokes:
    """Arrays have a row for each stroke, but for `start`, `end` and `owner`, which have one for each chord."""

    def __init__(self, drawing: Drawing, touch: float | None = None) -> None:
        """`touch` is how far apart two strokes that touch may be, if that is more than a CAD system leaves."""
        ink = Ink.join([drawing.ink, drawing.annotation])
        self.curves = ink.curves.transformed(similarity(mirror=drawing.y_down))
        chords, curve = self.curves.segments(_STEP)
        self.start, self.end = as_complex(chords).T
        self.bounds = np.concatenate([chords.min((0, 1)), chords.max((0, 1))])
        self.size = float(max(self.bounds[2:] - self.bounds[:2]))
        self.tolerance = touch or _TOUCH * self.size

        aside = np.arange(len(ink)) >= len(drawing.ink)
        looks = np.column_stack([_significant(ink.weight), ink.colour, ink.layer, ink.dashed, aside])
        pen = np.unique(looks, axis=0, return_inverse=True)[1]
        step, first = self.end - self.start, np.flatnonzero(np.diff(curve)) + 1
        before, after = step[first - 1], step[first]
        bend, ratio = abs(turn(before, after)), abs(np.log((abs(after) + 1e-30) / (abs(before) + 1e-30)))
        is_line = ink.curves.kind == 0
        goes_on = (
            (np.diff(pen) == 0)
            & (abs(self.start[first] - self.end[first - 1]) < self.tolerance / 20)
            & (bend < _BEND)
            & (is_line[1:] == is_line[:-1])
            & (~is_line[1:] | (bend < 1e-3) | (ratio < np.log(_LINE_TO_CHORD)))
        )
        self.of_curve = np.cumsum(np.append(False, ~goes_on))
        self.owner = self.of_curve[curve]
        lead = np.flatnonzero(np.append(True, ~goes_on))
        self.pen, self.aside, self.filled = pen[lead], aside[lead], ink.area[lead] >= 0
        self.area = ink.area[lead]
        self.dashed, self.colour, self.layer = ink.dashed[lead], ink.colour[lead], ink.layer[lead]
        self.chain = self.dashed & (ink.weight[lead] == 0)
        self.width = _significant(ink.weight[lead] * (1 + self.dashed))
        self.first = np.searchsorted(self.owner, np.arange(len(lead) + 1))  # each stroke's chords
        self.ends = np.column_stack([self.start[self.first[:-1]], self.end[self.first[1:] - 1]])
        # For each of `ends.ravel()`, the direction in which its stroke runs out.
        self.outward = unit(np.column_stack([-step[self.first[:-1]], step[self.first[1:] - 1]]).ravel())
        self.length = sum_by(self.owner, abs(step), len(lead))
        span = self.ends[:, 1] - self.ends[:, 0]
        self.direction = unit(span)
        off_line = abs(((self.end - self.ends[self.owner, 0]) * self.direction[self.owner].conj()).imag)
        self.straight = (max_by(self.owner, off_line, len(lead)) < self.tolerance / 3) & (
            abs(span) > 0.99 * self.length
        )
        boxes = self.curves.boxes()
        self.boxes = np.column_stack(
            [(min_by if n < 2 else max_by)(self.of_curve, boxes[:, n], len(lead)) for n in range(4)]
        )

    def __len__(self) -> int:
        return len(self.length)

    def chords(self, chosen: ndarray) -> ndarray:
        """(S, 2) the ends of the chords of some strokes, given as rows or as a mask."""
        rows = take_rows(self.first, np.arange(len(self))[chosen])[1]
        return np.column_stack([self.start[rows], self.end[rows]])

    def points(self, stroke: int) -> ndarray:
        return np.append(self.start[self.first[stroke] : self.first[stroke + 1]], self.ends[stroke, 1])

    @cached_property
    def level(self) -> ndarray:
        """Whether each is straight, and runs along the page's width or height."""
        return self.straight & (np.min(self.boxes[:, 2:] - self.boxes[:, :2], axis=1) < self.tolerance / 2)

    @cached_property
    def circles(self) -> tuple[ndarray, ndarray]:
        """Each one's centre and radius. The radius is 0 unless it is a circle's arc of a fair sweep."""
        count, owner = len(self), self.owner
        mean = sum_by(owner, self.end, count) / np.diff(self.first)
        z = self.end - mean[owner]
        zz, norm, cubic = (sum_by(owner, each, count) for each in (z * z, abs(z) ** 2, z * abs(z) ** 2))
        with np.errstate(all="ignore"):
            centre = mean + np.nan_to_num((norm * cubic - zz * cubic.conj()) / (norm**2 - abs(zz) ** 2))
            reach = abs(self.start - centre[owner])
            radius = sum_by(owner, reach, count) / np.diff(self.first)
            error = max_by(owner, abs(reach - radius[owner]), count)
        is_arc = (np.diff(self.first) > 3) & (error < self.tolerance / 3 + 0.01 * radius)
        return centre, np.where(is_arc & (self.length > 0.7 * radius), radius, 0)

    @cached_property
    def _tree(self) -> shapely.STRtree:
        return shapely.STRtree(shapely.linestrings(as_points(np.column_stack([self.start, self.end]))))

    def near(self, points: ndarray, reach: float | ndarray) -> tuple[ndarray, ndarray]:
        """Each pair of a point and a chord that are within reach of each other."""
        point, chord = self._tree.query(shapely.points(as_points(points)), "dwithin", reach)
        return point, chord

    @cached_property
    def supports(self) -> tuple[ndarray, ndarray]:
        """Each pair of an end, as an index into `ends.ravel()`, and a stroke that it rests on.

        A stroke that only doubles the last stretch of another gives it no support.
        """
        tips, step, outward = self.ends.ravel(), self.end - self.start, self.outward
        end, chord = self.near(tips, self.tolerance)
        seen = (np.array([self.start[chord], self.end[chord]]) - tips[end]) * outward[end].conj()
        across = abs((unit(step[chord]) * outward[end].conj()).imag) > 0.03
        holds = (across | (seen.real.max(0) > self.tolerance / 10)) & (self.owner[chord] != end // 2)
        pairs = np.unique(end[holds] * len(self) + self.owner[chord[holds]])
        return pairs // len(self), pairs % len(self)

    def held_ends(self, by: ndarray) -> ndarray:
        """(N, 2) whether each end rests on one of the strokes for which `by` is true, or on its own other end."""
        end, holder = self.supports
        held = np.bincount(end[by[holder]], minlength=2 * len(self)).reshape(-1, 2) > 0
        is_loop = (abs(self.ends[:, 1] - self.ends[:, 0]) < self.tolerance) & (
            self.length > 3 * self.tolerance
        )
        return held | is_loop[:, None]

    def without_loose(self, chosen: ndarray, gaps: Gaps, rounds: int) -> ndarray:
        """An object's edges end on one another. What a drafter adds has a free end, or hangs on what has."""
        for _ in range(rounds):
            held = self.held_ends(chosen)
            held.ravel()[gaps.end[chosen[gaps.holder]]] = True
            if not (loose := chosen & ~held.all(1)).any():
                break
            chosen = chosen & ~loose
        return chosen


def linked(a: ndarray, b: ndarray, count: int, among: ndarray | bool = True) -> list[ndarray]:
    """The groups into which links between `a` and `b` join this many things, or those of them that are `among`."""
    links = coo_array((np.ones(len(a)), (a, b)), (count, count))
    groups = np.where(among, connected_components(links, directed=False)[1], -1)
    rows = np.flatnonzero(groups >= 0)
    return (
        [rows[each] for each in rows_by(np.unique(groups[rows], return_inverse=True)[1])] if len(rows) else []
    )


def _significant(widths: ndarray) -> ndarray:
    """Rounded to steps of 3%, as a transform may have scaled some strokes of one pen a little."""
    return np.where(widths > 0, np.exp(np.round(np.log(np.maximum(widths, 1e-30)) / 0.03) * 0.03), 0)
