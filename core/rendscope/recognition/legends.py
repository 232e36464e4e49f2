"""Symbols that a legend shows. They explain the plan and are not in the building, so they are not counted."""

import re
from collections.abc import Sequence

import numpy as np
import shapely
from numpy import ndarray

from rendscope.geometry.drawing import Drawing, Text
from rendscope.geometry.plane import as_complex, as_points, unit
from rendscope.recognition.detection import Detection

_HEADING = re.compile(
    r"\W*(\w+\W+){0,2}(l[eé]gend[aes]?|leyenda|lejant|key|symbols|s[ií]mbolo(s|g[ií]a)|referencias|zeichenerkl.rung"
    r"|условные обозначения|图例|圖例|凡例|범례)(\W+\w+){0,3}\W*",
    re.IGNORECASE,
)
# A caption, and the row above, lie within so many heights of the heading's letters or diagonals of the symbol.
_LETTERS, _DIAGONALS = 12, 2.5
_LETTER_WIDTH = 0.8  # of its height
# A legend may have one rule between a symbol and its caption, whereas a wall has two faces.
_MOST_RULES = 1
_TOUCH = 0.002  # of the perimeter of a symbol's box


def without_legends(found: Sequence[Detection], drawing: Drawing) -> list[Detection]:
    """An entry stands free, has a caption to its right, and is in a run of captions down from a legend's heading."""
    headings = [text for text in drawing.texts if _HEADING.fullmatch(text.text) and text.baseline]
    if not headings:
        return list(found)
    starts = np.array([_start(text) for text in drawing.texts])
    captions = {
        each: caption
        for heading in headings
        for each in found
        if (caption := _caption(each, heading, starts, drawing.y_down)) is not None
    }
    if not captions:
        return list(found)
    strokes = shapely.STRtree(shapely.linestrings(drawing.curves.segments()[0]))
    return [each for each in found if each not in captions or not _stands_free(each, captions[each], strokes)]


def _start(text: Text) -> complex:
    return text.anchor - text.align[0] * _LETTER_WIDTH * len(text.text) * text.baseline


def _caption(symbol: Detection, heading: Text, starts: ndarray, y_down: bool) -> complex | None:
    """Where the symbol's caption starts, if it has one under this heading. `starts` are those of all texts."""

    def on_page(points: ndarray) -> ndarray:
        """From the heading's start, along its line and down from it."""
        turned = (points - _start(heading)) / unit(np.array(heading.baseline))
        return as_points(turned if y_down else turned.conj())

    corners = on_page(as_complex(np.reshape(symbol.box, (2, 2))))
    (left, top), (right, bottom), height = corners.min(0), corners.max(0), abs(heading.baseline)
    reach = max(_LETTERS * height, _DIAGONALS * np.hypot(right - left, bottom - top))
    if top < 0 or abs(left) > reach:
        return None
    x, y = on_page(starts).T
    in_column = (x > right) & (x < right + reach) & (y > 0) & (y < bottom + height)
    beside = np.flatnonzero(in_column & (y > top - height))
    if not len(beside) or np.diff(np.sort(y[in_column]), prepend=0).max() > reach:
        return None
    return complex(starts[beside[x[beside].argmin()]])


def _stands_free(symbol: Detection, caption: complex, strokes: shapely.STRtree) -> bool:
    """Whether no wall parts it from its caption, and what is joined to it stays near it, as stubs of wall do."""
    box = shapely.box(*symbol.box)
    touch, surroundings = _TOUCH * box.length, box.buffer(box.length / 4)
    way = shapely.shortest_line(box, shapely.Point(caption.real, caption.imag)) - box.buffer(touch)
    if len(strokes.query(way, "crosses")) > _MOST_RULES:
        return False
    joined = new = strokes.query(box, "dwithin", touch)
    while len(new):
        if not shapely.covers(surroundings, strokes.geometries[new]).all():
            return False
        new = np.setdiff1d(strokes.query(strokes.geometries[new], "dwithin", touch)[1], joined)
        joined = np.union1d(joined, new)
    return True
