"""SVG attribute values: lengths, transforms, viewports and colours."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from numpy import ndarray
from tinycss2 import parse_component_value_list
from tinycss2.color4 import Color, parse_color

from rendscope.readers.svg_math import DEGREES, evaluate

NUMBER = r"[+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d+)?"
_QUANTITY = re.compile(rf"({NUMBER})([a-zA-Z%]*)")
_PLAIN = re.compile(NUMBER).fullmatch
PIXELS = {"in": 96.0, "cm": 96 / 2.54, "mm": 96 / 25.4, "q": 96 / 101.6, "pt": 96 / 72, "pc": 16.0}
_FIXED = PIXELS | DEGREES
# No font is loaded, so these are a usual font's.
FONT_SHARES = {"em": 1.0, "ex": 0.5, "ch": 0.5, "cap": 0.72, "ic": 1.0, "lh": 1.2}
_SIDES = {"left": "0", "top": "0", "center": "50%", "right": "100%", "bottom": "100%"}

Size = tuple[float, float]


def numbers(text: str | None) -> list[float]:
    return [float(number) for number in re.findall(NUMBER, text or "")]


def units_in(text: str | None) -> set[str]:
    return {unit.lower() for _, unit in _QUANTITY.findall(text or "")}


def words(text: str) -> list[str]:
    """The parts between spaces and commas. A function with its arguments is one."""
    if "(" not in text:
        return text.replace(",", " ").split()
    return _words(parse_component_value_list(text, True))


def _words(tokens: list[Any]) -> list[str]:
    return [token.serialize() for token in tokens if token.type not in ("whitespace", "literal", "error")]


def length(text: str | None, whole: float, font: float = 16.0, default: float = 0.0) -> float:
    """The first length in user units, or angle in degrees. `whole` is what 100% stands for."""
    if text is None:
        return default
    if _PLAIN(text):
        return float(text)

    def worth(unit: str) -> float:
        if unit in FONT_SHARES:
            return font * FONT_SHARES[unit]
        return whole / 100 if unit == "%" else _FIXED.get(unit, 1.0)

    if "(" in text:
        value = evaluate("".join(words(text)[:1]), worth)
        return default if value is None else value
    found = _QUANTITY.search(text)
    return float(found[1]) * worth(found[2].lower()) if found else default


def affine(a: float = 1, b: float = 0, c: float = 0, d: float = 1, e: float = 0, f: float = 0) -> ndarray:
    return np.array([[a, c, e], [b, d, f], [0.0, 0.0, 1.0]])


def position(text: str, size: Size, font: float) -> Size:
    """A CSS position in a box, such as `right bottom`, `top` or `25% 4px`."""
    across, down = [*words(text.lower()), "center", "center"][:2]
    if across in ("top", "bottom") or down in ("left", "right"):
        across, down = down, across
    return length(_SIDES.get(across, across), size[0], font), length(_SIDES.get(down, down), size[1], font)


@lru_cache(4096)
def transform(text: str, box: Size = (0, 0), font: float = 16.0) -> ndarray:
    """The matrix (3, 3) of a transform list, whose percentages are of `box`.

    An invalid list is the identity, as in browsers.
    """
    matrix = affine()
    for name, given in _steps(text.lower()):
        sides = box[1:] if name == "translatey" else (*box, 0)
        wholes = sides if name.startswith("translate") else [1] * len(given)
        values = [length(each, whole, font) for each, whole in zip(given, wholes)]
        match name, values:
            case "matrix3d", [a, b, _, _, c, d, _, _, _, _, _, _, e, f, _, _]:
                step = affine(a, b, c, d, e, f)
            case "matrix", [_, _, _, _, _, _]:
                step = affine(*values)
            case (("translate" | "translatex"), [x]):
                step = affine(e=x)
            case "translatey", [y]:
                step = affine(f=y)
            case ("translate", [x, y]) | ("translate3d", [x, y, _]):
                step = affine(e=x, f=y)
            case "scale", ([_] | [_, _]):
                step = affine(a=values[0], d=values[-1])
            case "scale3d", [x, y, _]:
                step = affine(a=x, d=y)
            case (("translatez" | "scalez"), [_]):
                step = affine()
            case "rotatex", [angle]:
                step = affine(d=math.cos(math.radians(angle)))
            case "rotatey", [angle]:
                step = affine(a=math.cos(math.radians(angle)))
            case "scalex", [x]:
                step = affine(a=x)
            case "scaley", [y]:
                step = affine(d=y)
            case (("rotate" | "rotatez"), ([_] | [_, _, _])):
                cos, sin = math.cos(math.radians(values[0])), math.sin(math.radians(values[0]))
                x, y = values[1:] or (0, 0)
                step = affine(cos, sin, -sin, cos, x, y) @ affine(e=-x, f=-y)
            case "skew", [x, y]:
                step = affine(b=math.tan(math.radians(y)), c=math.tan(math.radians(x)))
            case (("skew" | "skewx"), [angle]):
                step = affine(c=math.tan(math.radians(angle)))
            case "skewy", [angle]:
                step = affine(b=math.tan(math.radians(angle)))
            case _:
                return affine()
        matrix = matrix @ step
    return matrix


def _steps(text: str) -> Iterator[tuple[str, list[str]]]:
    """A transform list's functions, with their arguments. An attribute's syntax is looser than that of CSS."""
    if re.search(r"\([^()]*+\(", text):
        for token in parse_component_value_list(text, True):
            if token.type == "function":
                yield token.name, _words(token.arguments)
    else:
        for name, arguments in re.findall(r"\b(\w++)\s*\(([^)]*)\)", text):
            yield name, [found[0] for found in _QUANTITY.finditer(arguments)]


def view_box(text: str | None) -> list[float] | None:
    box = numbers(text)
    return box if len(box) == 4 and box[2] > 0 and box[3] > 0 else None


def fit(box: list[float], size: Size, aspect: str | None) -> ndarray:
    """The matrix that puts a view box into a viewport, as `preserveAspectRatio` asks."""
    aspect = aspect or ""
    sx, sy = size[0] / box[2], size[1] / box[3]
    if "none" not in aspect:
        sx = sy = max(sx, sy) if "slice" in aspect else min(sx, sy)
    x, y = (0 if f"{axis}Min" in aspect else 1 if f"{axis}Max" in aspect else 0.5 for axis in "xY")
    return affine(
        sx, 0, 0, sy, x * (size[0] - box[2] * sx) - box[0] * sx, y * (size[1] - box[3] * sy) - box[1] * sy
    )


@lru_cache(1024)
def paint(text: str) -> int | None:
    """0xRRGGBB, or None for a paint that leaves no mark. Gradients and patterns are grey."""
    if text.lower() == "none":
        return None
    # Of a theme's two colours the light one. A print colour may follow the first.
    text = text.replace("light-dark(", "")
    colour = parse_color(parse_component_value_list(text.strip())[0]) if text.strip() else None
    if not isinstance(colour, Color) or colour.space not in ("srgb", "hsl", "hwb"):
        return 0x808080
    red, green, blue = (round(255 * min(1, max(0, part or 0))) for part in colour.to("srgb").coordinates)
    return red << 16 | green << 8 | blue if colour.alpha > 0 else None
