"""Telling how far a drawing has moved since some of its curves were noted."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy import ndarray
from scipy.spatial import KDTree

from rendscope.geometry.curves import Curves

_LANDMARKS = 96
_SAME_PLACE = 1e-3  # of the usual size of the curves that are looked for
_MOST_SHIFTS = 2000
# A drawing has moved if one shift explains this much of the landmarks whose shapes it still has, and of them all.
_OF_PRESENT, _OF_ALL = 0.6, 0.1


def marks_of(curves: Curves) -> ndarray:
    """(N, 6): each curve's bounds and middle. Ids will not do, as programs renumber them when they save."""
    return np.hstack([curves.boxes(), curves.at(np.arange(len(curves)), np.full(len(curves), 0.5))])


def landmarks_of(curves: Curves, lengths: ndarray) -> ndarray:
    """The marks of some curves from all through the file, which are the likelier to be taken the longer they are."""
    reach = np.sqrt(lengths).cumsum()
    steps = (np.arange(_LANDMARKS) + 0.5) / _LANDMARKS * reach[-1:].sum()
    return marks_of(curves[np.unique(np.searchsorted(reach, steps))[: len(curves)]])


def _sizes(marks: ndarray) -> ndarray:
    return (marks[:, 2:4] - marks[:, :2]).max(1)


def _shapes(marks: ndarray) -> ndarray:
    """(N, 4): what a shift leaves of the marks."""
    return marks[:, 2:] - np.tile(marks[:, :2], 2)


class Places:
    """A drawing's curves, to be looked up by their marks."""

    def __init__(self, curves: Curves) -> None:
        self._marks = marks_of(curves)
        self._tree = KDTree(self._marks)

    @cached_property
    def _by_shape(self) -> KDTree:
        return KDTree(_shapes(self._marks), balanced_tree=False)

    def near(self, marks: ndarray, size: float) -> list[list[int]]:
        """For each of the marks of a thing of this size, the curves that lie there."""
        return list(self._tree.query_ball_point(marks, _SAME_PLACE * size, p=np.inf))

    def _fits(self, marks: ndarray, shifts: ndarray, reach: float) -> ndarray:
        """(shifts, marks)."""
        moved = marks + np.tile(shifts, 3)[:, None]
        return np.isfinite(self._tree.query(moved, p=np.inf, distance_upper_bound=reach)[0])

    def shifts_for(self, marks: ndarray) -> list[ndarray]:
        """Each shift (2,) that explains the marks better than none does, and nearly as well as any; best first."""
        reach = _SAME_PLACE * float(np.median(_sizes(marks))) + 1e-300
        if self._fits(marks, np.zeros((1, 2)), reach).all():
            return []
        twins = self._by_shape.query_ball_point(_shapes(marks), reach, p=np.inf, return_length=True)
        # A long curve of a rare shape tells most, as a symbol that repeats fits under many shifts.
        weight = np.sqrt(_sizes(marks)) * (twins > 0) / twins.clip(1)
        tried = np.zeros((1, 2))
        for row in np.argsort(-weight)[: np.count_nonzero(weight)]:
            alike = self._by_shape.query_ball_point(_shapes(marks[[row]])[0], reach, p=np.inf)
            tried = np.vstack([tried, self._marks[alike, :2] - marks[row, :2]])[:_MOST_SHIFTS]
            if len(tried) == _MOST_SHIFTS:
                break
        fits = self._fits(marks, tried, reach)
        score, least = fits @ weight, max(min(3, len(marks)), _OF_ALL * len(marks))
        good = (score > 1.001 * score[0]) & (score >= max(_OF_PRESENT * weight.sum(), 0.999 * score.max()))
        shifts: list[ndarray] = []
        for shift in tried[good & (fits.sum(1) >= least)]:
            if all(abs(shift - other).max() > 2 * reach for other in shifts):
                shifts.append(shift)
        return shifts
