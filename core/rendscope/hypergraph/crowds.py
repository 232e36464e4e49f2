"""Crowds: curves that lie on each other, or a hair apart, by the dozen.

The arrangement would merge them, but only after trying every pair. So one curve stands in for each bundle of them.
"""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from rendscope.geometry.curves import Curves, Kind
from rendscope.geometry.plane import as_complex, as_points, unit
from rendscope.hypergraph.tolerances import CROWD, LONGEST, REACH, TOUCH
from rendscope.ragged import offsets, rows_by, take_rows

# Stand-ins that are side by side are then near enough for the arrangement to merge them in turn.
_BUNDLE = 0.4 * TOUCH
_SAMPLES = np.array([0, 0.5, 1, 0.25, 0.75])


@dataclass(frozen=True)
class Thinned:
    given: Curves
    curves: Curves
    stand_in: ndarray  # (given,) into `curves`

    def cover(self, cover: csr_array, ends: ndarray) -> csr_array:
        """How much of each given curve lies on each edge, from the same for `curves` and the edges' ends (E, 2)."""
        if self.curves is self.given:
            return cover
        own, members = cover.tocoo(), np.bincount(self.stand_in)
        entry, place = take_rows(offsets(members), own.col)
        edge, curve = own.row[entry], np.argsort(self.stand_in, kind="stable")[place]
        length = own.data[entry]
        # A line may be shorter than its stand-in, and lie on only some of its edges.
        part = (members[own.col[entry]] > 1) & (self.given.kind[curve] == Kind.LINE)
        start, end = as_complex(self.given.control[:, ::3])[curve[part]].T
        along = ((ends[edge[part]] - start[:, None]) / unit(end - start)[:, None]).real
        length[part] = np.minimum(length[part], np.ptp(along.clip(0, abs(end - start)[:, None]), axis=1))
        kept = length > 1e-6 * own.data[entry]
        return csr_array((length[kept], (edge[kept], curve[kept])), shape=(len(ends), len(self.given)))


def thinned(curves: Curves) -> Thinned:
    """For curves that all have some length. Without a crowd, they stay as they are."""
    leader = np.arange(len(curves))
    if len(curves) < CROWD:
        return Thinned(curves, curves, leader)
    lengths = curves.lengths()
    size = np.minimum(lengths, LONGEST * np.median(lengths))
    is_line, control = curves.kind == Kind.LINE, curves.control.copy()
    lines, others = np.flatnonzero(is_line), np.flatnonzero(~is_line)

    ends = as_complex(curves.control[:, ::3])
    for crowd in _crowds(_line_cells(ends[lines], size[lines])):
        rows = lines[crowd[np.argsort(-lengths[lines[crowd]], kind="stable")]]
        while len(rows):
            first, way = rows[0], unit(ends[rows[0], 1] - ends[rows[0], 0])
            local = (ends[rows] - ends[first, 0]) / way
            bundle = (abs(local.imag).max(1) <= _BUNDLE * size[rows]) & (local.real.max(1) >= 0)
            bundle &= local.real.min(1) <= lengths[first]
            bundle[0] = True
            tips = ends[first, 0] + way * np.array([[local.real[bundle].min()], [local.real[bundle].max()]])
            control[first] = Curves.lines(*as_points(tips)).control[0]
            leader[rows[bundle]], rows = first, rows[~bundle]

    points = as_complex(np.stack([curves.at(others, np.full(len(others), t)) for t in _SAMPLES], 1))
    for crowd in _crowds(_curve_cells(points[:, :3], size[others])):
        while len(crowd):
            bundle = abs(points[crowd] - points[crowd[0]]).max(1) <= _BUNDLE * size[others[crowd]]
            leader[others[crowd[bundle]]], crowd = others[crowd[0]], crowd[~bundle]

    kept, stand_in = np.unique(leader, return_inverse=True)
    if len(kept) == len(curves):
        return Thinned(curves, curves, stand_in)
    return Thinned(curves, Curves(curves.kind, control, curves.angles)[kept], stand_in)


def _octave(lengths: ndarray) -> ndarray:
    return 2 ** np.rint(np.log2(lengths))


def _line_cells(ends: ndarray, size: ndarray) -> ndarray:
    """(N, 4): lines share a cell if they are about as long, and run within reach of each other all the way."""
    step = ends[:, 1] - ends[:, 0]
    length = _octave(abs(step))
    width = REACH * _octave(np.minimum(length, size.max(initial=0)))
    # Each axis, along which most lines run, is in the middle of a heading.
    headings = 2 * np.ceil(np.pi / 2 * length / width)
    heading = np.rint(np.angle(step) / np.pi * headings) % headings
    middle = ends.mean(1) * np.exp(-1j * np.pi * heading / headings)
    return np.column_stack(
        [np.log2(length), heading, np.rint(middle.real / length), np.rint(middle.imag / width)]
    )


def _curve_cells(points: ndarray, size: ndarray) -> ndarray:
    scaled = points / (REACH * _octave(size))[:, None]
    return np.rint(np.column_stack([np.log2(size), scaled.real, scaled.imag]))


def _crowds(cells: ndarray) -> list[ndarray]:
    """The rows of each cell that holds a crowd."""
    order = np.lexsort(cells.T)
    cell = np.zeros(len(cells), int)
    cell[order[1:]] = np.cumsum((np.diff(cells[order], axis=0) != 0).any(1))
    return rows_by(np.where(np.bincount(cell)[cell] >= CROWD, cell, -1))
