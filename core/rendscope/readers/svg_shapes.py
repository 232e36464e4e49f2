"""SVG's shapes as exact curves, in the shape's own user space."""

import cmath
import math
import re
from collections.abc import Mapping

from fontTools.svgLib.path import parse_path

from rendscope.geometry.curves import CurveBuilder, Point
from rendscope.readers.svg_values import NUMBER, Size, length, numbers

SHAPES = ("path", "line", "rect", "circle", "ellipse", "polyline", "polygon")
_ARC = re.compile(r"[\s,]*".join(["", *[f"({NUMBER})"] * 3, "([01])", "([01])", *[f"({NUMBER})"] * 2]))
_ARCS = re.compile(r"([Aa])([^MmZzLlHhVvCcSsQqTtAa]*)")
_LEADING_ZEROS, _BARE_POINT = re.compile(r"0(?<![\d.]0)0*(?=\d)"), re.compile(r"\.(?<=\d\.)(?!\d)")


def add_shape(
    curves: CurveBuilder, tag: str, geometry: Mapping[str, str], viewport: Size, font: float
) -> bool:
    """Add a shape's outline. False if its data is damaged; what comes before the damage is kept."""

    def x(name: str, default: float = 0) -> float:
        return length(geometry.get(name), viewport[0], font, default)

    def y(name: str, default: float = 0) -> float:
        return length(geometry.get(name), viewport[1], font, default)

    if tag == "line":
        curves.line((x("x1"), y("y1")), (x("x2"), y("y2")))
    elif tag == "path":
        try:
            parse_path(_respelled(geometry.get("d", "")), _Pen(curves))
        except (ValueError, IndexError):
            return False
    elif tag in ("polyline", "polygon"):
        values = numbers(geometry.get("points"))
        points = list(zip(values[::2], values[1::2]))
        for start, end in zip(
            points, points[1:] + (points[:1] if tag == "polygon" and len(points) > 2 else [])
        ):
            curves.line(start, end)
    else:
        rx, ry = x("rx", -1), y("ry", -1)
        rx, ry = (ry if rx < 0 else rx), (rx if ry < 0 else ry)
        if tag == "circle":
            rx = ry = length(geometry.get("r"), math.hypot(*viewport) / math.sqrt(2), font)
        if tag == "rect":
            _rectangle(curves, x("x"), y("y"), x("width"), y("height"), rx, ry)
        elif rx > 0 and ry > 0:
            curves.conic((x("cx"), y("cy")), (rx, 0), (0, ry), 0, math.tau)
    return True


def _respelled(data: str) -> str:
    """fontTools reads CSS's numbers. A path may also have `010`, `1.e2`, and line breaks within an arc."""

    def arcs(found: re.Match[str]) -> str:
        spelled, at = "", 0
        while arc := _ARC.match(found[2], at):
            spelled, at = f"{spelled}{found[1]}{' '.join(arc.groups())}", arc.end()
        # An arc that is cut short would lose the whole path. A line that is cut short ends it there.
        return spelled + ("L0" if found[2][at:].strip(", \t\r\n") else "")

    return _BARE_POINT.sub(".0", _LEADING_ZEROS.sub("", _ARCS.sub(arcs, data)))


def _rectangle(
    curves: CurveBuilder, x: float, y: float, width: float, height: float, rx: float, ry: float
) -> None:
    if width <= 0 or height <= 0:
        return
    rx, ry = (min(rx, width / 2), min(ry, height / 2)) if rx > 0 and ry > 0 else (0, 0)
    left, top, right, bottom = x + rx, y + ry, x + width - rx, y + height - ry
    sides = [
        ((x + width, top), (x + width, bottom), (right, bottom)),
        ((right, y + height), (left, y + height), (left, bottom)),
        ((x, bottom), (x, top), (left, top)),
        ((left, y), (right, y), (right, top)),
    ]
    for quarter, (start, end, centre) in enumerate(sides):
        curves.line(start, end)
        if rx:
            curves.conic(centre, (rx, 0), (0, ry), quarter * math.pi / 2, (quarter + 1) * math.pi / 2)


class _Pen:
    """Receives path commands from fontTools, whose pen protocol gives the methods their names."""

    def __init__(self, curves: CurveBuilder) -> None:
        self._curves = curves
        self._at: Point = (0, 0)

    def moveTo(self, point: Point) -> None:
        self._at = point

    def lineTo(self, point: Point) -> None:
        self._curves.line(self._at, point)
        self._at = point

    def curveTo(self, first: Point, second: Point, end: Point) -> None:
        self._curves.cubic(self._at, first, second, end)
        self._at = end

    def qCurveTo(self, control: Point, end: Point) -> None:
        first, second = ([(a + 2 * b) / 3 for a, b in zip(tip, control)] for tip in (self._at, end))
        self.curveTo(first, second, end)

    def arcTo(self, rx: float, ry: float, degrees: float, large: bool, sweep: bool, end: Point) -> None:
        """Finds the arc's centre from its end points, in the space where the ellipse is the unit circle."""
        rx, ry = abs(rx), abs(ry)
        start, stop = complex(*self._at), complex(*end)
        if not rx or not ry or start == stop:
            self.lineTo(end)
            return
        axis = cmath.rect(1, math.radians(degrees))
        half = (start - stop) / 2 / axis
        half = complex(half.real / rx, half.imag / ry)
        grow = max(1, abs(half))  # radii that are too small are scaled up
        half /= grow
        centre = (1j if large == sweep else -1j) * half * math.sqrt(max(0, 1 / abs(half) ** 2 - 1))
        first = cmath.phase(half - centre)
        span = (cmath.phase(-half - centre) - first) % math.tau - (0 if sweep else math.tau)
        u, v = axis * rx * grow, 1j * axis * ry * grow
        middle = (start + stop) / 2 + centre.real * u + centre.imag * v
        self._curves.conic(
            (middle.real, middle.imag), (u.real, u.imag), (v.real, v.imag), first, first + span
        )
        self._at = end

    def endPath(self) -> None:
        """The parser draws a closing line itself, so neither kind of ending adds anything."""

    closePath = endPath
