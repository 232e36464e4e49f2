"""Signs that figures are the views of one object, and do not fit by chance."""

from __future__ import annotations

import cv2
import numpy as np
from numpy import ndarray

from rendscope.multiview import clues
from rendscope.multiview.figures import Figure
from rendscope.multiview.fitting import Solution
from rendscope.multiview.morphology import as_bytes, box_of, grown, window

# Views that fit by chance are further than this many pixels in a hundred from the hull that they make.
_CLOSE_FIT = 0.6
# Two figures are the same if their sides and their lines differ by less than these shares, on a grid this fine.
_SAME_SIDES, _SAME_LINES, _GRID = 0.02, 0.01, 96
# A view along an axis has this share of its ink in level lines. A perspective has next to none.
_LEVEL_INK = 0.15
# Views that are all smaller than this share of their page are the holes of a figure that was taken for a frame.
_SMALLEST = 0.06


def _axes(solution: Solution) -> int:
    return 0 if solution.problem else len({pose.axis for pose in solution.poses.values()})


def fits_closely(solution: Solution) -> bool:
    sizes = [solution.figures[n].size.max() for n in solution.poses]
    return _axes(solution) == 3 and max(np.divide(solution.errors, sizes)) < _CLOSE_FIT / 100


def is_surely_sheet(solution: Solution) -> bool:
    drafted = any(solution.figures[n].drafted for n in solution.poses)
    return fits_closely(solution) or (drafted and solution.source != clues.AGREEMENT)


def is_sheet(solution: Solution) -> bool:
    views = [solution.figures[n] for n in solution.poses]
    if solution.problem or all(view.size.max() < _SMALLEST * max(view.page.ink.shape) for view in views):
        return False
    in_line = solution.source != clues.AGREEMENT and any(map(_is_level, views))
    return in_line or is_surely_sheet(solution)


def _is_level(figure: Figure) -> bool:
    rule = np.ones((1, max(2, figure.size[0] // 10)), np.uint8)
    return (
        cv2.morphologyEx(as_bytes(figure.lines), cv2.MORPH_OPEN, rule).sum() > _LEVEL_INK * figure.lines.sum()
    )


class Thumbnail:
    """A figure's lines, whatever its size and its line width."""

    def __init__(self, figure: Figure) -> None:
        lines = figure.lines[window(box_of(figure.silhouette))].astype(np.float32)
        self._aspect = float(np.log(np.divide(*figure.size)))
        self._lines: ndarray = cv2.resize(lines, (_GRID, _GRID), interpolation=cv2.INTER_AREA) > 0

    def matches(self, other: Thumbnail) -> bool:
        """Whichever way it is turned or mirrored."""
        for lines, aspect in ((self._lines, self._aspect), (self._lines.T, -self._aspect)):
            if abs(aspect - other._aspect) < _SAME_SIDES:
                for mine in map(
                    np.ascontiguousarray, (lines, lines[::-1], lines[:, ::-1], lines[::-1, ::-1])
                ):
                    apart = (mine & ~grown(other._lines, 1.5)) | (other._lines & ~grown(mine, 1.5))
                    if apart.sum() <= _SAME_LINES * mine.sum():
                        return True
        return False
