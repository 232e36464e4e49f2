"""The connected pieces of a boolean picture, held as runs of pixels.

A page is nearly all paper. Labelling and measuring every pixel, as OpenCV does, takes ten times as long.
"""

from functools import cached_property

import numpy as np
from numpy import ndarray

from rendscope.multiview.compiling import compiled


def runs_of(mask: ndarray) -> ndarray:
    """(R, 3): the row, start and end of each run of set pixels along the rows, in reading order."""
    height, width = mask.shape
    padded = np.zeros(height * (width + 1) + 1, bool)
    padded[1:].reshape(height, width + 1)[:, :-1] = mask
    row, column = np.divmod(np.flatnonzero(padded[1:] != padded[:-1]), width + 1)
    return np.column_stack([row[::2], column[::2], column[1::2]])


class Pieces:
    """Numbered from 0 in reading order. Pixels that meet at a corner are joined."""

    def __init__(self, mask: ndarray, shortest: int = 1) -> None:
        """Runs along a row that are shorter than `shortest` are left out."""
        runs = runs_of(mask)
        self._shape, self.runs = (
            mask.shape,
            runs[runs[:, 2] - runs[:, 1] >= shortest] if shortest > 1 else runs,
        )
        # Each run's piece; and each piece's box (N, 4), with the far sides excluded, and its area.
        self.of_run, self.boxes, self.areas = _joined(self.runs)
        self.sizes = self.boxes[:, 2:] - self.boxes[:, :2]
        self.longest = np.maximum(*self.sizes.T)

    def __len__(self) -> int:
        return len(self.boxes)

    @cached_property
    def labels(self) -> ndarray:
        """A picture of the pieces' numbers plus 1."""
        return _painted(self.runs, self.of_run + 1, np.zeros(self._shape, np.int32))

    def only(self, keep: ndarray) -> ndarray:
        """A picture of the pieces for which `keep` (N,) is true."""
        return _painted(self.runs, keep[self.of_run], np.zeros(self._shape, bool))

    def cut_out(self, numbers: int | ndarray, box: tuple[int, ...] | None = None) -> ndarray:
        """A picture of these pieces alone, within a box that holds them. One piece has its own."""
        x0, y0, x1, y1 = self.boxes[numbers] if box is None else box
        rows, keep = slice(*self.runs[:, 0].searchsorted([y0, y1])), np.zeros(len(self), bool)
        keep[numbers] = True
        return _painted(
            self.runs[rows] - [y0, x0, x0], keep[self.of_run[rows]], np.zeros((y1 - y0, x1 - x0), bool)
        )

    def overlaps(self, mask: ndarray) -> ndarray:
        """(N,) how many pixels of another picture each piece holds."""
        return _counted(self.runs, self.of_run, mask, np.zeros(len(self), np.int64))


@compiled
def _joined(runs: ndarray) -> tuple[ndarray, ndarray, ndarray]:
    """Union-find, in which a run's parent is never a later run."""
    parent, above = np.arange(len(runs)), 0
    for n in range(len(runs)):
        y, start, end = runs[n, 0], runs[n, 1], runs[n, 2]
        while runs[above, 0] < y - 1 or (runs[above, 0] == y - 1 and runs[above, 2] < start):
            above += 1
        other = above
        while runs[other, 0] == y - 1 and runs[other, 1] <= end:
            a, b = n, other
            while parent[a] != parent[b]:
                if parent[a] < parent[b]:
                    a, b = b, a
                later, parent[a] = parent[a], parent[b]
                a = later
            other += 1
    piece, count = np.empty(len(runs), np.int64), 0
    boxes, areas = np.empty((len(runs), 4), np.int64), np.zeros(len(runs), np.int64)
    for n in range(len(runs)):
        y, start, end = runs[n, 0], runs[n, 1], runs[n, 2]
        if parent[n] == n:
            boxes[count, 0], boxes[count, 1], boxes[count, 2] = start, y, end
            piece[n], count = count, count + 1
        k = piece[n] = piece[parent[n]]
        boxes[k, 0], boxes[k, 2], boxes[k, 3] = min(boxes[k, 0], start), max(boxes[k, 2], end), y + 1
        areas[k] += end - start
    return piece, boxes[:count], areas[:count]


@compiled
def _painted(runs: ndarray, values: ndarray, picture: ndarray) -> ndarray:
    for n in range(len(runs)):
        if values[n]:
            picture[runs[n, 0], runs[n, 1] : runs[n, 2]] = values[n]
    return picture


@compiled
def _counted(runs: ndarray, piece: ndarray, mask: ndarray, counts: ndarray) -> ndarray:
    for n in range(len(runs)):
        counts[piece[n]] += mask[runs[n, 0], runs[n, 1] : runs[n, 2]].sum()
    return counts
