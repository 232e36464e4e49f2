"""SVG attribute values: lengths, transforms, viewports and colours."""

import math
import re
from functools import lru_cache

import numpy as np
from numpy import ndarray
from tinycss2 import parse_component_value_list
from tinycss2.color4 import Color, parse_color

NUMBER = r"[+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d+)?"
_QUANTITY = re.compile(rf"({NUMBER})([a-zA-Z%]*)")
_PLAIN = re.compile(NUMBER).fullmatch
PIXELS = {"in": 96.0, "cm": 96 / 2.54, "mm": 96 / 25.4, "q": 96 / 101.6, "pt": 96 / 72, "pc": 16.0}
_FONT_SHARES = {"em": 1.0, "ex": 0.5, "ch": 0.5}
# Angles to degrees, and percentages to shares.
_FACTORS = {"rad": 180 / math.pi, "turn": 360.0, "grad": 0.9, "%": 0.01}
_SIDES = {"left": "0", "top": "0", "center": "50%", "right": "100%", "bottom": "100%"}

Size = tuple[float, float]


def numbers(text: str | None) -> list[float]:
    return [float(number) for number in re.findall(NUMBER, text or "")]


def quantity(text: str | None) -> tuple[float, str] | None:
    """The first number in the text, and its unit."""
    found = _QUANTITY.search(text or "")
    return (float(found[1]), found[2].lower()) if found else None


def length(text: str | None, whole: float, font: float = 16.0, default: float = 0.0) -> float:
    """A length in user units. `whole` is what 100% stands for."""
    if text is None:
        return default
    if _PLAIN(text):
        return float(text)
    found = quantity(text)
    if found is None:
        return default
    value, unit = found
    if not unit:
        return value
    return value * {**PIXELS, "%": whole / 100, "rem": 16.0}.get(
        unit, font * _FONT_SHARES.get(unit, 1 / font)
    )


def affine(a: float = 1, b: float = 0, c: float = 0, d: float = 1, e: float = 0, f: float = 0) -> ndarray:
    return np.array([[a, c, e], [b, d, f], [0.0, 0.0, 1.0]])


def position(text: str, size: Size, font: float) -> Size:
    """A CSS position in a box, such as `right bottom`, `top` or `25% 4px`."""
    across, down = [*text.lower().split(), "center", "center"][:2]
    if across in ("top", "bottom") or down in ("left", "right"):
        across, down = down, across
    return length(_SIDES.get(across, across), size[0], font), length(_SIDES.get(down, down), size[1], font)


@lru_cache(4096)
def transform(text: str, box: Size = (0, 0), font: float = 16.0) -> ndarray:
    """The matrix (3, 3) of a transform list, whose percentages are of `box`.

    An invalid list is the identity, as in browsers.
    """
    matrix = affine()
    for name, arguments in re.findall(r"\b(\w++)\s*\(([^)]*)\)", text.lower()):
        given = _QUANTITY.findall(arguments)
        if name.startswith("translate"):
            wholes = box[1:] if name == "translatey" else (*box, 0)
            values = [length(value + unit, whole, font) for (value, unit), whole in zip(given, wholes)]
        else:
            values = [float(value) * _FACTORS.get(unit, 1) for value, unit in given]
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
    # Of a theme's two colours the light one, and of a variable its fallback. A print colour may follow the first.
    text = re.sub(r"light-dark\(|var\([^,()]*,", "", text)
    colour = parse_color(parse_component_value_list(text.strip())[0]) if text.strip() else None
    if not isinstance(colour, Color) or colour.space not in ("srgb", "hsl", "hwb"):
        return 0x808080
    red, green, blue = (round(255 * min(1, max(0, part or 0))) for part in colour.to("srgb").coordinates)
    return red << 16 | green << 8 | blue if colour.alpha > 0 else None
