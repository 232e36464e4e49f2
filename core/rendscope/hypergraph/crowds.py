"""Crowds: curves that lie on each other, or a hair apart, by the dozen.

The arrangement would merge them, but only after trying every pair. So one curve stands in for each bundle of them.
"""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from rendscope.geometry.curves import Curves, Kind
from rendscope.geometry.plane import as_complex, as_points, unit
from rendscope.hypergraph.conics import Conics
from rendscope.hypergraph.tolerances import CROWD, LONGEST, REACH, TOUCH
from rendscope.ragged import offsets, rows_by, take_rows

# Stand-ins that are side by side are then near enough for the arrangement to merge them in turn.
_BUNDLE = 0.4 * TOUCH
_SAMPLES = np.array([0, 0.5, 1, 0.25, 0.75])
# More lines than this through one point are a blot. Their stand-ins get so few headings that their ends stay
# out of each other's reach.
_SPOKES, _HEADINGS = 8 * CROWD, 4 * int(np.pi / (9 * REACH))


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
        # A line or an arc may be shorter than its stand-in, and lie on only some of its edges.
        shared, kind = members[own.col[entry]] > 1, self.curves.kind[own.col[entry]]
        part = shared & (kind == Kind.LINE)
        start, end = as_complex(self.given.control[:, ::3])[curve[part]].T
        along = ((ends[edge[part]] - start[:, None]) / unit(end - start)[:, None]).real
        length[part] = np.minimum(length[part], np.ptp(along.clip(0, abs(end - start)[:, None]), axis=1))
        part = shared & self.curves.conic[own.col[entry]]
        length[part] = np.minimum(length[part], Conics.of(self.given)[curve[part]].between(ends[edge[part]]))
        kept = length > 1e-6 * own.data[entry]
        return csr_array((length[kept], (edge[kept], curve[kept])), shape=(len(ends), len(self.given)))


def thinned(curves: Curves) -> Thinned:
    """For curves that all have some length. Without a crowd, they stay as they are."""
    leader = np.arange(len(curves))
    if len(curves) < CROWD:
        return Thinned(curves, curves, leader)
    lengths = curves.lengths()
    # The sweep of a nearly straight arc can have been rounded to nothing.
    size = lengths.clip(1e-12, LONGEST * np.median(lengths))
    is_line = curves.kind == Kind.LINE
    few = Curves(curves.kind.copy(), curves.control.copy(), curves.angles.copy())
    lines, others = np.flatnonzero(is_line), np.flatnonzero(~is_line)
    _bundle_lines(few, leader, lines, lengths, size)
    _bundle_spokes(few, leader, lines[leader[lines] == lines], size)

    points = as_complex(np.stack([curves.at(others, np.full(len(others), t)) for t in _SAMPLES], 1))
    conics = Conics.of(curves[others])
    is_arc = conics.distance(points) <= _BUNDLE / 2 * size[others]
    _bundle_arcs(few, leader, others[is_arc], conics[is_arc], points[is_arc], size)
    _bundle_doubles(leader, others[~is_arc], points[~is_arc], size)

    kept, stand_in = np.unique(leader[leader], return_inverse=True)
    return Thinned(curves, curves if len(kept) == len(curves) else few[kept], stand_in)


def _bundle_lines(few: Curves, leader: ndarray, lines: ndarray, lengths: ndarray, size: ndarray) -> None:
    """Each of these steps gives the members of a bundle one `leader`, and makes that their stand-in in `few`."""
    ends = as_complex(few.control[:, ::3]).copy()
    for crowd in _crowds(_line_cells(ends[lines], size[lines])):
        rows = lines[crowd[np.argsort(-lengths[lines[crowd]], kind="stable")]]
        while len(rows):
            first, way = rows[0], unit(ends[rows[0], 1] - ends[rows[0], 0])
            local = (ends[rows] - ends[first, 0]) / way
            bundle = (abs(local.imag).max(1) <= _BUNDLE * size[rows]) & (local.real.max(1) >= 0)
            bundle &= local.real.min(1) <= lengths[first]
            bundle[0] = True
            few.control[first] = _line_over(ends[rows[bundle]], ends[first, 0], way)
            leader[rows[bundle]], rows = first, rows[~bundle]


def _line_over(ends: ndarray, origin: complex, way: complex | ndarray) -> ndarray:
    along = ((ends - origin) / way).real
    return Curves.lines(*as_points(origin + way * np.array([[along.min()], [along.max()]]))).control[0]


def _bundle_spokes(few: Curves, leader: ndarray, lines: ndarray, size: ndarray) -> None:
    """Lines that run from or through one point all meet there, however far apart their other ends are."""
    if len(lines) <= _SPOKES:
        return
    ends = as_complex(few.control[lines, ::3])
    start, step, slack = ends[:, 0], ends[:, 1] - ends[:, 0], TOUCH * size[lines]
    is_free = np.ones(len(lines), bool)
    for hub in _hubs(start, step, slack):
        spokes = np.flatnonzero(is_free & _passes(hub, start, step, slack))
        if len(spokes) <= _SPOKES:
            continue
        is_free[spokes] = False
        heading = np.rint(np.angle(step[spokes]) / np.pi * _HEADINGS).astype(int) % _HEADINGS
        for bundle in _sharing(heading, 2):
            rows, way = lines[spokes[bundle]], np.exp(1j * np.pi * heading[bundle[0]] / _HEADINGS)
            few.control[rows[0]], leader[rows] = _line_over(ends[spokes[bundle]], hub, way), rows[0]


def _hubs(start: ndarray, step: ndarray, slack: ndarray) -> list[complex]:
    """Each line is tried with one other. A point where a crowd of those pairs meet has many more pairs."""
    other = np.random.default_rng(0).permutation(len(start))
    with np.errstate(all="ignore"):
        place = start + step * ((start[other] - start) / step[other]).imag / (step / step[other]).imag
        place = place[
            _passes(place, start, step, slack) & _passes(place, start[other], step[other], slack[other])
        ]
    cells = np.rint(as_points(place) / np.median(slack))
    return [complex(*np.median(as_points(place[crowd]), axis=0)) for crowd in _crowds(cells)]


def _passes(place: complex | ndarray, start: ndarray, step: ndarray, slack: ndarray) -> ndarray:
    return abs(start + step * ((place - start) / step).real.clip(0, 1) - place) <= slack


def _bundle_arcs(
    few: Curves, leader: ndarray, arcs: ndarray, conics: Conics, points: ndarray, size: ndarray
) -> None:
    """Arcs on one circle or ellipse, whatever their spans."""
    slack = _BUNDLE * np.minimum(size[arcs], 2 * conics.radius)
    shapes = np.column_stack([as_points(conics.centre), as_points(conics.stretch), conics.radius])
    cells = np.column_stack([np.log2(conics.radius), shapes / (2 * REACH * _octave(conics.radius))[:, None]])
    for crowd in _crowds(np.rint(cells)):
        if conics[crowd].depth() < CROWD:  # dashes lie on one circle too
            continue
        rows = crowd[np.argsort(-conics.sweep[crowd], kind="stable")]
        while len(rows):
            bundle = conics[rows[:1]].distance(points[rows]) <= slack[rows]
            bundle[0] = True
            for run, first, last in conics[rows[bundle]].runs():
                members = arcs[rows[bundle][run]]
                if len(members) > 1:
                    whole, row = conics.arc(rows[0], first, last), members[0]
                    few.kind[row], few.control[row], few.angles[row] = (
                        whole.kind[0],
                        whole.control[0],
                        whole.angles[0],
                    )
                    leader[members] = row
            rows = rows[~bundle]


def _bundle_doubles(leader: ndarray, others: ndarray, points: ndarray, size: ndarray) -> None:
    for crowd in _crowds(_curve_cells(points[:, :3], size[others])):
        while len(crowd):
            bundle = abs(points[crowd] - points[crowd[0]]).max(1) <= _BUNDLE * size[others[crowd]]
            leader[others[crowd[bundle]]], crowd = others[crowd[0]], crowd[~bundle]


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
    return _sharing(cell, CROWD)


def _sharing(label: ndarray, least: int) -> list[ndarray]:
    """The rows of each label that so many have."""
    is_common = np.bincount(label)[label] >= least
    return rows_by(np.where(is_common, label, -1)) if is_common.any() else []
