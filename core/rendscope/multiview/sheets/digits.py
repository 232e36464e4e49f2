"""Reading numbers that are drawn as strokes or outlines, where a sheet has no text.

A misread number does little harm, as it then fits no length that the others do.
"""

import re
from collections.abc import Iterator
from functools import cache

import numpy as np
import shapely
from numpy import ndarray

from rendscope.geometry.curves import enclosing
from rendscope.geometry.plane import unit
from rendscope.multiview.sheets.lettering import Label
from rendscope.multiview.sheets.strokes import Strokes, linked
from rendscope.ragged import spread

# Each shape is polylines on a grid 6 wide and 9 high, with a point written as its x and its y.
_SHAPES = {
    "0": ["20 01 08 29 49 68 61 40 20", "30 11 03 06 18 39 58 66 63 51 30"],
    "1": ["30 39", "17 39 30", "07 49 40", "17 39 30,00 60"],
    "2": ["07 18 29 49 58 67 66 55 00 60", "08 19 59 68 66 55 14 03 00 60"],
    "3": ["08 29 49 68 66 45 25,45 64 61 40 20 01", "09 69 35 45 64 61 40 20 01", "09 49 68 66 45 25,45 64 61 40 00"],
    "4": ["50 59 03 63", "40 49 02 62", "39 02 62,40 45"],
    "5": ["69 19 05 26 46 64 62 40 20 01", "69 09 05 45 64 61 40 00"],
    "6": ["68 49 29 07 02 20 40 62 64 45 25 04", "49 28 05 01 20 40 61 64 45 05", "49 04 02 20 40 62 64 45 25 04"],
    "7": ["09 69 20", "08 09 69 45 30"],
    "8": ["25 06 08 29 49 68 66 45 25 04 01 20 40 61 64 45", "35 16 18 39 58 56 35 03 01 20 40 61 63 35"],
    "9": ["01 20 40 62 67 49 29 07 05 24 44 65", "20 41 64 68 49 29 08 05 24 64", "20 65 67 49 29 07 05 24 44 65"],
    "R": ["00 09 49 68 66 45 05,35 60"],
    "M": ["00 09 32 69 60"],
    "X": ["00 69,09 60"],
    "Ø": ["31 12 04 05 17 38 57 65 64 52 31,00 69"],
}  # fmt: skip
_HEIGHTS = 0.002, 0.03  # of a digit, as shares of the sheet's longer side
_LEAST_LIKENESS = 0.8
_NUMBER = re.compile(r"(\d+X)?[RØ]?\d*\.?\d+")
_MOST_GLYPHS = 5000
_PLACES = (np.linspace(0, 1, 4)[:, None] + 1j * np.linspace(0, 1.5, 6)).ravel()
_WAYS = np.exp(0.5j * np.pi * np.arange(4))  # doubled angles, so that a stroke's sense does not matter


def _features(chords: ndarray) -> ndarray:
    """How much ink runs each way near each place. A letter's outline has much the same as its centre line."""
    low = complex(chords.real.min(), chords.imag.min())
    width, height = np.ptp(chords.real), np.ptp(chords.imag)
    span = max(width, 0.5 * height)
    chords = (chords - low + (span - width) / 2).real / span + 1.5j * (chords - low).imag / height
    step = chords[:, 1] - chords[:, 0]
    counts = np.ceil(abs(step) / 0.1).astype(int).clip(1)
    row, place = spread(counts)
    points = chords[row, 0] + step[row] * (place + 0.5) / counts[row]
    ways = (unit(step)[:, None] ** 2 * _WAYS).real.clip(0) ** 2 * (abs(step) / counts)[:, None]
    ink = np.sqrt(np.exp(-((abs(points - _PLACES[:, None]) / 0.27) ** 2)) @ ways[row]).ravel()
    return ink / (np.linalg.norm(ink) + 1e-30)


@cache
def _templates() -> tuple[list[str], ndarray]:
    names, rows = [], []
    for name, shapes in _SHAPES.items():
        for shape in shapes:
            lines = [
                np.array([complex(int(x), int(y)) for x, y in map(tuple, line.split())])
                for line in shape.split(",")
            ]
            chords = np.vstack([np.column_stack([line[:-1], line[1:]]) for line in lines])
            for slant in (0, 0.27):  # the standard's italic leans by 15 degrees
                names.append(name)
                rows.append(_features(chords + slant * chords.imag))
    return names, np.array(rows)


def drawn_numbers(strokes: Strokes, chosen: ndarray, near: ndarray) -> Iterator[Label]:
    """Among the chosen strokes, beside these lines (L, 2). Each is read along the page, up it and down it."""
    sides = strokes.boxes[:, 2:] - strokes.boxes[:, :2]
    rows = np.flatnonzero(chosen & (sides.max(1) < _HEIGHTS[1] * strokes.size))
    boxes = shapely.box(*(strokes.boxes[rows] + strokes.tolerance * np.array([-1, -1, 1, 1]) / 4).T)
    lines = shapely.linestrings(np.stack([near.real, near.imag], -1))
    beside = np.unique(shapely.STRtree(boxes).query(lines, "dwithin", 3 * _HEIGHTS[1] * strokes.size)[1])
    rows, boxes = rows[beside], boxes[beside]
    a, b = shapely.STRtree(boxes).query(boxes)
    same_pen = strokes.pen[rows[a]] == strokes.pen[rows[b]]
    glyphs = [rows[each] for each in linked(a[same_pen], b[same_pen], len(rows))][:_MOST_GLYPHS]
    corners = np.array([enclosing(strokes.boxes[each]) for each in glyphs]).reshape(-1, 2, 2) @ [1, 1j]
    chords = [strokes.chords(each) for each in glyphs]
    for way in (1, 1j, -1j):
        turned = corners / way
        yield from _words(
            [each / way for each in chords], np.sort(turned.real), np.sort(turned.imag), way, strokes.size
        )


def _words(chords: list[ndarray], xs: ndarray, ys: ndarray, way: complex, size: float) -> Iterator[Label]:
    names, templates = _templates()
    widths, heights = np.diff(xs)[:, 0], np.diff(ys)[:, 0]
    letters = {}
    for n in np.flatnonzero((heights > _HEIGHTS[0] * size) & (widths < 1.1 * heights)).tolist():
        likeness = templates @ _features(chords[n])
        if likeness.max() > _LEAST_LIKENESS:
            letters[n] = names[likeness.argmax()]
    taken = set[int]()
    for first in sorted(letters, key=lambda n: xs[n, 0]):
        if first in taken:
            continue
        height, (foot, head) = heights[first], ys[first]
        is_letter = (abs(ys - ys[first]) < 0.15 * height).all(1)
        is_point = (
            (ys[:, 1] < foot + 0.3 * height) & (ys[:, 0] > foot - 0.4 * height) & (widths < 0.35 * height)
        )
        row = np.flatnonzero((is_letter | is_point) & (xs[:, 0] > xs[first, 0] - 0.9 * height))
        text, left, right = "", xs[first, 0], xs[first, 0]
        for n in row[np.argsort(xs[row, 0])].tolist():
            if xs[n, 0] < left and not is_point[n]:
                continue
            if xs[n, 0] - right > (1.2 if is_point[n] or text.endswith(".") else 0.8) * height or not (
                is_point[n] or n in letters
            ):
                break
            text, right = text + ("." if is_point[n] else letters[n]), max(right, xs[n, 1])
            taken.add(n)
        # Words make such letters by chance, and any short line is a 1.
        if _NUMBER.fullmatch(text) and text.strip("1."):
            yield Label(text, way * complex(left + right, foot + head) / 2, way * height)
