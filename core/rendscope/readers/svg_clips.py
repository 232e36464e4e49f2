"""The clips that CSS gives as a function, such as `inset(10%)`, with no clip path to refer to."""

import math
import re
from collections.abc import Callable

import numpy as np
import shapely
from numpy import ndarray

from rendscope.geometry.curves import CurveBuilder
from rendscope.readers import svg_values as values
from rendscope.readers.ink import filled_region
from rendscope.readers.svg_shapes import add_shape
from rendscope.readers.svg_values import Size, affine, length, position

_FUNCTION = re.compile(r"(inset|circle|ellipse|polygon|path)\((.*)\)", re.DOTALL)


def basic_shape(
    text: str, box: Callable[[], ndarray], viewport: Size, font: float
) -> shapely.Geometry | None:
    """The region in the element's user space. `box` gives the map from the unit square to its bounds."""
    if not (found := _FUNCTION.search(text)):
        return None
    (width, _, x), (_, height, y), _ = affine(a=viewport[0], d=viewport[1]) if "view-box" in text else box()
    name, arguments = found[1], re.sub(r"evenodd|nonzero|\sround\s.*|['\"]", "", found[2]).strip(", ")
    sizes, _, place = arguments.partition("at ")
    words, curves = values.words(sizes), CurveBuilder()
    if name == "path":
        add_shape(curves, "path", {"d": arguments}, viewport, font)
    elif name in ("circle", "ellipse"):
        cx, cy = position(place, (width, height), font)
        sides = [[abs(cx), abs(width - cx)], [abs(cy), abs(height - cy)]]
        wholes = [width, height]
        if name == "circle":
            sides, wholes, words = (
                [sides[0] + sides[1]] * 2,
                [math.hypot(width, height) / 2**0.5] * 2,
                words * 2,
            )
        rx, ry = (
            length(word, whole, font, max(side) if word == "farthest-side" else min(side))
            for word, whole, side in zip([*words, "", ""], wholes, sides)
        )
        curves.conic((cx, cy), (rx, 0), (0, ry), 0, math.tau)
    else:
        if name == "inset":
            words = [*words, *words[1:2]] if len(words) == 3 else (words * 4 or ["0"] * 4)
            top, right, bottom, left = map(length, words, [height, width] * 2, [font] * 4)
            right, bottom = max(left, width - right), max(top, height - bottom)
            corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
        else:
            corners = [
                (length(a, width, font), length(b, height, font)) for a, b in zip(words[::2], words[1::2])
            ]
        for start, end in zip(corners, corners[1:]):
            curves.line(start, end)
    return filled_region(curves.build().transformed(np.array([[1, 0, x], [0, 1, y]])), "evenodd" in text)
