"""Strokes that are no symbol: lettering, dimensions, hatching and machine parts."""

import cmath
import math

import numpy as np
import shapely
from numpy.random import Generator

from rendscope.geometry.curves import Curves
from rendscope.training.drawings.plan import Pen

# A stroke font. Each stroke is a run of xy digits on a grid 4 wide and 6 high.
_GLYPHS = (
    "002640 1232", "00063645443303 3342413000", "4536160501103041", "00063645413000", "46060040 0333",
    "460600 0333", "45361605011030414323", "0006 4046 0343", "2026 1030 1636", "0006 460340", "060040",
    "0006234640", "00064046", "100105163645413010", "00063645443303", "00063645443303 2340",
    "453616050413334241301001", "2026 0646", "060110304146", "062046", "0610243046", "0046 0640",
    "062346 2320", "06460040", "152620", "05163645440040", "30360242", "064610", "2021", "0343",
)  # fmt: skip


def lettering(rng: Generator, letters: int) -> Curves:
    """A word one unit high that starts at the origin, in strokes or, as fonts are exploded, in outlines."""
    pen = Pen(rng)
    wide = pen.between(0.1, 0.2)
    strokes = [
        [complex(wide * (int(x) + 5.5 * place), int(y) / 6) for x, y in zip(stroke[::2], stroke[1::2])]
        for place in range(letters)
        for stroke in pen.pick(*_GLYPHS).split()
    ]
    style = pen.pick("plain", "plain", "round", "outline")
    if style == "outline":
        lines = shapely.MultiLineString([[(z.real, z.imag) for z in stroke] for stroke in strokes])
        pen.trace(
            lines.buffer(
                0.06, cap_style="square", join_style=pen.pick("mitre", "round"), quad_segs=3
            ).boundary
        )
        return pen.curves()
    for points in strokes:
        if style == "round" and len(points) > 5:
            joints = [points[0], *((a + b) / 2 for a, b in zip(points[1:-2], points[2:-1])), points[-1]]
            for start, corner, end in zip(joints, points[1:], joints[1:]):
                pen.bezier(start, (start + 2 * corner) / 3, (end + 2 * corner) / 3, end)
        else:
            pen.line(*points)
    return pen.curves()


def dimension(rng: Generator, stops: list[float], size: float) -> Curves:
    """A chain of dimensions along the x axis."""
    pen = Pen(rng)
    style, written = pen.pick("tick", "arrow", "dot"), pen.chance(0.4)
    pen.line(stops[0], stops[-1])
    for x, following in zip(stops, [*stops[1:], None]):
        pen.line(complex(x, -2 * size), complex(x, size))
        if style == "tick":
            pen.line(x - size * (0.5 + 0.5j), x + size * (0.5 + 0.5j))
        elif style == "dot":
            pen.arc(x, size / 4)
        if following is not None and style == "arrow":
            for tip, way in ((x, size), (following, -size)):
                pen.polygon(tip, tip + way * (1 + 0.17j), tip + way * (1 - 0.17j))
        if following is not None and written:
            pen.stamp(lettering(rng, 3), complex((x + following) / 2 - size, size / 2), size)
    return pen.curves()


def hatching(rng: Generator, area: shapely.Geometry, spacing: float, angles: list[float]) -> Curves:
    pen = Pen(rng)
    x0, y0, x1, y1 = area.bounds
    centre, reach = complex(x0 + x1, y0 + y1) / 2, math.hypot(x1 - x0, y1 - y0) / 2
    for angle in angles:
        ends = centre + (1j * np.arange(-reach, reach, spacing)[:, None] + [-reach, reach]) * cmath.rect(
            1, angle
        )
        pen.trace(shapely.intersection(shapely.linestrings(np.stack([ends.real, ends.imag], -1)), area))
    return pen.curves()


def oddment(rng: Generator) -> Curves:
    """Something about one unit across, around the origin, that drawings hold but no model has a name for."""
    pen = Pen(rng)
    kind = pen.pick("flange", "scribble", "bubble", "polygon", "plate", "socket", "arrow", "blob", "word")
    spokes = [cmath.rect(1, math.tau * k / n) for n in [pen.count(3, 12)] for k in range(n)]
    if kind == "flange":
        for radius in rng.uniform(0.05, 0.28, pen.count(1, 3)):
            pen.arc(0, radius)
        pen.arc(0, 0.5)
        for way in spokes:
            pen.arc(0.39 * way, 0.04)
        pen.cross(-0.42, -0.42, 0.42, 0.42)
    elif kind == "scribble":
        points = [complex(*rng.integers(-2, 3, 2)) / 4 + 0.01j * k for k in range(pen.count(3, 9))]
        for a, b in zip(points, points[1:]):
            pen.bow(a, b, pen.between(-0.2, 0.2) * pen.chance(0.4))
    elif kind == "bubble":
        pen.arc(0, 0.3) if pen.chance(0.6) else pen.polygon(*(0.35 * way for way in spokes))
        pen.stamp(lettering(rng, pen.count(1, 2)), -0.15 - 0.1j, 0.2)
        pen.line(0.3, pen.between(0.4, 2))
    elif kind == "polygon":
        pen.polygon(*(way * pen.between(0.25, 0.5) for way in spokes))
    elif kind == "plate":
        steps = np.sort(rng.uniform(-0.5, 0.5, pen.count(4, 7)))
        for x0, x1 in zip(steps, steps[1:]):
            half = pen.between(0.05, 0.35)
            pen.box(x0, -half, x1, half, 0.03 * pen.chance(0.2))
        pen.line(-0.6, 0.6)
    elif kind == "socket":
        pen.arc(0, 0.25, 0, 180 if pen.chance(0.5) else 360)
        for way in spokes[: pen.count(1, 4)]:
            pen.line(0.25 * way * pen.chance(0.5), 0.5 * way)
    elif kind == "arrow":
        pen.polygon(0.5j, -0.2 - 0.4j, -0.2j, 0.2 - 0.4j)
        pen.arc(0, pen.between(0.3, 0.5))
    elif kind == "blob":
        rim = [way * pen.between(0.35, 0.5) for way in spokes]
        for a, b in zip(rim, rim[1:] + rim[:1]):
            pen.bow(a, b, -abs(b - a) * pen.between(0.1, 0.4))
    else:
        pen.stamp(lettering(rng, pen.count(1, 6)), -0.5, 0.25)
    return pen.curves()
