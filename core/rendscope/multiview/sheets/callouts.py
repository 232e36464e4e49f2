"""The notes on holes, such as "4x M3, 6 deep"."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from rendscope.exact.views import Callout
from rendscope.multiview.sheets.dimensions import NUMBER, Leader, as_float
from rendscope.multiview.sheets.lettering import Label
from rendscope.multiview.sheets.scale import INCH

_COUNT = re.compile(r"^\s*\d+\s*[x×X]\s*(?=\D|\d+[.,])|^\s*\d+\s*[x×X]\s+|^\d+-(?=[MØ⌀φΦ∅])")
_THREAD = re.compile(
    rf"M\s?{NUMBER}(?:\s*[x×X]\s*(?:0[.,]\d+|[1-3](?:[.,]\d+)?(?!\d)))?(?:\s*-\s*\d[A-Ha-h])?"
)
_THROUGH = re.compile(r"thr(u|ough)|durch|贯穿|通孔|通|débouchant|passante", re.IGNORECASE)
# Tolerances, fits, angles and the pitches of inch threads are numbers that are no depth.
_NO_LENGTH = re.compile(
    rf"[±+]\s*{NUMBER}|(?<=\s)-\s*{NUMBER}|[A-Hh]\d+\b|[x×X]?\s*{NUMBER}\s*°|\d+-\d+\s*UN\w*(\s*-\s*\d[AB])?|\d+\s*(plc|place|hole)",
    re.IGNORECASE,
)
# A thread's circle is drawn at its nominal size, or as small as its drill.
_DRILL, _SAME = 0.72, 0.03
# In diameters. A smaller number is a tolerance whose sign is drawn, and a larger one is no size at all.
_SHALLOWEST, _WIDEST_COUNTERBORE = 0.2, 4


def callouts(
    pointers: Sequence[Leader], labels: Sequence[Label], mm_per_unit: float
) -> Iterator[tuple[complex, Callout]]:
    """Each with the point on the page that its arrow touches.

    The signs for depth and for a counterbore are often strokes, so a number's place tells what it is.
    """
    for leader in pointers:
        if not (lines := _note(leader, labels)):
            continue
        drawn, rows = 2 * leader.radius * mm_per_unit, []
        for line in lines:
            line = _COUNT.sub("", line)
            thread = _THREAD.search(line)
            rest = _NO_LENGTH.sub(" ", line[thread.end() :] if thread else line)
            numbers = [as_float(each) for each in ([thread[1]] if thread else []) + re.findall(NUMBER, rest)]
            if numbers and not line.lstrip().startswith("R"):
                rows.append(
                    (numbers, bool(thread), bool(_THROUGH.search(line)), re.search(rf"{NUMBER}\s*°", line))
                )
        units = [
            unit
            for unit in (1, INCH)
            for numbers, thread, *_ in rows
            for size in numbers[:1] + numbers[1:2] * (len(numbers) > 2 or rows[0][2])
            if (_DRILL if thread else 1 - _SAME) < drawn / (size * unit + 1e-9) < 1 + _SAME
        ]
        if not units:
            continue
        (diameter, *rest_of_row), thread_, through, _ = rows[0]
        unit, depth = units[0], np.inf if through else rest_of_row.pop(0) * units[0] if rest_of_row else None
        if depth and depth < _SHALLOWEST * diameter * unit:
            depth = None
        counterbore = countersink = None
        for numbers, is_thread, _, angle in [(rest_of_row, False, False, rows[0][3]), *rows[1:]]:
            if is_thread:
                diameter, thread_ = numbers[0] / unit, True
            elif numbers and numbers[0] > diameter and angle:
                countersink = numbers[0] * unit, as_float(angle[1])
            elif len(numbers) > 1 and diameter < numbers[0] < _WIDEST_COUNTERBORE * diameter:
                counterbore = numbers[0] * unit, numbers[1] * unit
        if depth or counterbore or countersink or thread_:
            yield leader.tip, Callout(diameter * unit, None, depth, thread_, counterbore, countersink)


def _note(leader: Leader, labels: Sequence[Label]) -> list[str]:
    """The lines of writing at a leader's tail, from the top down."""
    if not labels:
        return []
    apart = [
        min(label.distance(point) for point in leader.tail) / abs(label.baseline)
        if abs(label.centre - leader.tail).min() < label.half_length + 5 * abs(label.baseline)
        else np.inf
        for label in labels
    ]
    if min(apart) > 2.5:
        return []
    first = labels[int(np.argmin(apart))]
    alike = [each for each in labels if abs(each.baseline / first.baseline - 1) < 0.1]
    # In heights of a letter, along the writing and up from it.
    places = np.array([(each.centre - first.centre) / first.baseline for each in alike])
    halves = np.array([each.half_length for each in alike]) / abs(first.baseline)
    gaps = places[:, None] - places
    touch = (abs(gaps.real) < halves[:, None] + halves + np.where(abs(gaps.imag) < 0.5, 3.5, 0)) & (
        abs(gaps.imag) < 2.3
    )
    note = places == 0
    for _ in range(3):
        note = touch[note].any(0)
    rows = np.round(places.imag / 1.2)
    return [
        " ".join(
            alike[n].text
            for n in sorted(np.flatnonzero(note & (rows == row)).tolist(), key=lambda n: places[n].real)
        )
        for row in np.unique(rows[note])[::-1]
    ]
