"""The numbers on a sheet, each with the lengths that it may be the measure of."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from rendscope.multiview.sheets.arrows import Arrows
from rendscope.multiview.sheets.lettering import Label
from rendscope.multiview.sheets.strokes import Strokes

NUMBER = r"(\d+(?:[.,]\d+)?|[.,]\d+)"
# A count, and one or two signs, may stand before the number. Many fonts have a letter's code for the diameter sign.
_DIMENSION = re.compile(
    rf"\(?\s*(?:\d+\s*[x×X-]\s*(?=[^\d\s]|\d+[.,]))?([^\d\s.,+±-]{{0,2}})\s*{NUMBER}(?![\d.,]*\s*[°:/])"
)


class Number(NamedTuple):
    value: float
    rounding: float  # half of its last digit
    sign: str  # what stands before it, such as R
    label: Label


class Measure(NamedTuple):
    number: int  # into the sheet's numbers
    length: float  # on the page
    ends: tuple[complex, complex]
    weight: float  # how surely the two belong together


class Leader(NamedTuple):
    """An arrow that points at a circle or an arc."""

    tip: complex
    radius: float
    tail: ndarray  # the points near which its note may stand


def as_float(digits: str) -> float:
    return float(digits.replace(",", "."))


def numbers_in(labels: Sequence[Label]) -> list[Number]:
    found = [(match, label) for label in labels if (match := _DIMENSION.match(label.text.strip()))]
    return [
        Number(as_float(match[2]), 0.5 * 10.0 ** -len(re.sub(r"^\d*[.,]?", "", match[2])), match[1], label)
        for match, label in found
        if as_float(match[2]) > 0
    ]


def spans(strokes: Strokes, arrows: Arrows) -> list[tuple[int, int]]:
    """The pairs of arrows that point opposite ways on one line, with no such arrow between them."""
    seen = (arrows.tip - arrows.tip[:, None]) * arrows.way[:, None].conj()
    opposed = (abs(arrows.way + arrows.way[:, None]) < 0.05) & (
        abs(seen.imag) < 2 * strokes.tolerance + 0.002 * abs(seen)
    )
    pairs = set()
    for side in (1, -1):
        apart = np.where(opposed & (side * seen.real > strokes.tolerance), abs(seen), np.inf)
        pairs |= {
            (min(a, int(row.argmin())), max(a, int(row.argmin())))
            for a, row in enumerate(apart)
            if row.min() < np.inf
        }
    return sorted(pairs)


def leaders(strokes: Strokes, arrows: Arrows, is_edge: ndarray) -> Iterator[Leader]:
    centres, radii = strokes.circles
    arrow, chord = strokes.near(arrows.tip, 2 * strokes.tolerance)
    end, holder = strokes.supports
    for n, arc in sorted(set(zip(arrow.tolist(), strokes.owner[chord].tolist()))):
        if not (is_edge[arc] and radii[arc]):
            continue
        if abs(((arrows.tip[n] - centres[arc]) * arrows.way[n].conj()).imag) < 0.2 * radii[arc]:
            line = np.array([arrows.shaft[n]])
            for _ in range(2):  # to its shoulder
                onward = np.append(holder[np.isin(end // 2, line)], end[np.isin(holder, line)] // 2)
                line = np.union1d(
                    line, onward[(strokes.pen[onward] == strokes.pen[line[0]]) & strokes.straight[onward]]
                )
            ends = strokes.ends[line]
            yield Leader(complex(arrows.tip[n]), float(radii[arc]), np.append(ends, ends.mean(1)))


def measures(
    strokes: Strokes, arrows: Arrows, pointers: Sequence[Leader], numbers: Sequence[Number]
) -> Iterator[Measure]:
    if not numbers:
        return
    centres = np.array([number.label.centre for number in numbers])
    baselines = np.array([number.label.baseline for number in numbers])
    halves, heights = np.array([number.label.half_length for number in numbers]), abs(baselines)
    for a, b in spans(strokes, arrows):
        start, end = arrows.tip[[a, b]]
        length, way = abs(end - start), (end - start) / abs(end - start)
        seen, slant = (centres - (start + end) / 2) * way.conj(), baselines / heights * way.conj()
        beyond = abs(seen.real) - length / 2 - halves * abs(slant.real)
        aside = abs(seen.imag) - halves * abs(slant.imag)
        for n in np.flatnonzero(
            (aside < 2.5 * heights) & (beyond < 3 * arrows.length[a] + 5 * heights)
        ).tolist():
            yield Measure(n, length, (start, end), 1 if beyond[n] < 0 else 0.8)
    for leader in pointers:
        for n in np.flatnonzero(abs(centres[:, None] - leader.tail).min(1) < halves + 4 * heights).tolist():
            factor = 1 if numbers[n].sign.upper().endswith("R") else 2
            if "M" not in numbers[n].sign:  # a thread's circle may be drawn at any of three sizes
                yield Measure(n, factor * leader.radius, (leader.tip, leader.tip), 0.8)
