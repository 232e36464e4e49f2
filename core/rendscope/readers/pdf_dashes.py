"""Dashed lines that were plotted a dash at a time, as AutoCAD does, made whole again."""

from dataclasses import replace

import numpy as np
from numpy import ndarray

from rendscope.geometry.curves import Curves, Kind
from rendscope.geometry.drawing import Ink
from rendscope.geometry.plane import as_complex, turn
from rendscope.ragged import sum_by

# In points. Wider gaps are more likely openings in a wall.
_ROUNDING, _LEAST_GAP, _WIDEST_GAP = 0.2, 0.05, 12
_LEAST_GAPS, _MOST_TURN = 3, np.radians(25)


def with_dashes_joined(ink: Ink) -> Ink:
    """Dashes follow each other in the order of painting, in one pen, with equal gaps and in a repeating pattern."""
    if len(ink) <= _LEAST_GAPS:
        return ink
    start, end = as_complex(ink.curves.control[:, ::3]).T
    step, gap = end - start, start[1:] - end[:-1]
    alike = (
        (np.diff([ink.layer, ink.colour, ink.weight]) == 0).all(0) & (ink.area[1:] < 0) & (ink.area[:-1] < 0)
    )
    opens = np.flatnonzero(
        np.append(True, ~alike | (gap != 0))
    )  # a dash may bend, and so have several curves
    lengths = sum_by(np.searchsorted(opens, np.arange(len(ink)), "right") - 1, abs(step), len(opens))
    before = opens[1:] - 1
    gaps = abs(gap[before])
    bends = np.maximum(abs(turn(step[before], gap[before])), abs(turn(gap[before], step[before + 1])))
    # A line that a CAD system has cut at its crossings has gaps too, but only of rounding.
    bridged = alike[before] & (gaps > _LEAST_GAP) & (gaps < _WIDEST_GAP) & (bends < _MOST_TURN)
    bridged &= ~ink.dashed[before]
    # Each run of gaps that are bridged, and as wide as each other.
    goes_on = bridged[1:] & bridged[:-1] & _is_near(gaps[1:], gaps[:-1])
    first, last = np.flatnonzero(np.diff(goes_on, prepend=False, append=False)).reshape(-1, 2).T
    parts, done = [], 0
    for a, b in zip(*(each[last - first + 1 >= _LEAST_GAPS].tolist() for each in (first, last))):
        inner, rows = (
            lengths[a + 1 : b + 1],
            np.arange(opens[a], opens[b + 2] if b + 2 < len(opens) else len(ink)),
        )
        period = next((n for n in (1, 2, 3) if n < len(inner) and _is_near(inner[n:], inner[:-n]).all()), 0)
        # The dots of a stippled hatch also lie in rows, but far apart.
        if (
            period
            and gaps[a] < 2 * inner.max()
            and rows[0] >= done
            and lengths[[a, b + 1]].max() < 2 * inner.max()
        ):
            parts += [ink[np.arange(done, rows[0])], _whole(ink[rows], is_chain=period > 1)]
            done = rows[-1] + 1
    return Ink.join([*parts, ink[np.arange(done, len(ink))]])


def _is_near(these: ndarray, those: ndarray) -> ndarray:
    return abs(these - those) <= np.minimum(_ROUNDING + 0.03 * those, 0.3 * those)


def _whole(dashes: Ink, is_chain: bool) -> Ink:
    """One line if they are straight, and else the dashes with a line across each gap."""
    ends = dashes.curves.control[:, ::3]
    spokes = as_complex(ends - ends[0, 0])
    if (dashes.curves.kind == Kind.LINE).all() and abs(
        (spokes * spokes[-1, 1].conj()).imag
    ).max() < _ROUNDING * abs(spokes[-1, 1]):
        rows, curves = np.zeros(1, int), Curves.lines(ends[:1, 0], ends[-1:, 1])
    else:
        gaps = np.flatnonzero((ends[1:, 0] != ends[:-1, 1]).any(1))
        rows = np.concatenate([np.arange(len(dashes)), gaps])
        order = np.argsort(rows, kind="stable")
        rows, curves = (
            rows[order],
            Curves.join([dashes.curves, Curves.lines(ends[gaps, 1], ends[gaps + 1, 0])])[order],
        )
    weight = dashes.weight[rows] * (0 if is_chain else 0.5)
    return replace(dashes[rows], curves=curves, weight=weight, dashed=np.ones(len(rows), bool))
