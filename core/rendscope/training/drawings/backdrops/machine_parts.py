"""Views of machine parts."""

import cmath
import math

import numpy as np
import shapely

from rendscope.geometry.plane import similarity
from rendscope.training.drawings.clutter import dimension, hatching, oddment
from rendscope.training.drawings.exporters import dashed
from rendscope.training.drawings.plan import Pen, drawn, rectangle


def _hole(pen: Pen) -> None:
    """Of radius 1."""
    kind = pen.pick("plain", "plain", "plain", "sunk", "sunk", "thread", "slot", "nut", "keyed")
    pen.box(-pen.between(1.5, 3), -1, 1, 1, 1) if kind == "slot" else pen.arc(0, 1)
    if kind in ("sunk", "thread"):
        pen.arc(0, pen.between(0.5, 0.85), 0, 360 if kind == "sunk" else 280)
    elif kind == "nut":
        pen.polygon(*(cmath.rect(1.3, k * math.pi / 3) for k in range(6)))
    elif kind == "keyed":
        pen.line(-0.3 + 0.95j, -0.3 + 1.3j, 0.3 + 1.3j, 0.3 + 0.95j)
    for way in (1.4, 1.4j)[: 2 * pen.chance(0.5)]:
        pen.line(-way, way)


def _measured(pen: Pen, wide: float, tall: float) -> None:
    """Centre lines and dimensions for a view from the origin."""
    lines = Pen(pen.rng)
    for a, b in (
        (complex(-0.2, tall / 2), complex(wide + 0.2, tall / 2)),
        (wide / 2 - 0.2j, complex(wide / 2, tall + 0.2)),
    ):
        if pen.chance(0.4):
            lines.line(a, b)
    curves = lines.curves()
    pen.stamp(dashed(curves, 0.4, 0.8)[0] if len(curves) and pen.chance(0.3) else curves)
    if pen.chance(0.3):
        pen.stamp(dimension(pen.rng, [0, wide], 0.14), 1j * (tall + 0.35))
    if pen.chance(0.2):
        pen.stamp(dimension(pen.rng, [0, tall], 0.14), -0.35, 1j)


def _plate(pen: Pen) -> None:
    """Blocks and bosses joined and cut, with holes."""
    wide, tall = pen.between(1.5, 5), pen.between(1, 3.5)
    body, inner = shapely.box(0, 0, wide, tall), Pen(pen.rng)
    for _ in range(pen.count(0, 4)):
        x, y, a, b = (
            wide * pen.pick(0, 0.5, 1, 0.25),
            tall * pen.pick(0, 0.5, 1),
            *pen.rng.uniform(0.1, 0.45, 2),
        )
        radius = tall * pen.pick(0.5, b)
        for across in {x, wide - x if pen.chance(0.6) else x}:
            box = shapely.box(across - a * wide, y - b * tall, across + a * wide, y + b * tall)
            part = shapely.Point(across, y).buffer(radius, quad_segs=8) if a * 53 % 1 < 0.45 else box
            changed = body | part if b * 53 % 1 < 0.5 else body - part
            body = changed if changed.area > 0.3 else body
            if a * 91 % 1 < 0.4:
                inner.trace(part.boundary.intersection(body.buffer(1e-6)).simplify(1e-5))
    radius = pen.between(0.05, 0.35) * pen.chance(0.5)
    rounded = body.buffer(-radius, join_style="mitre").buffer(radius, quad_segs=pen.pick(1, 6, 6, 6))
    body = rounded if radius and not rounded.is_empty else body
    pen.trace(body.boundary)
    if pen.chance(0.2):
        pen.trace(body.buffer(-pen.between(0.04, 0.3)).boundary)
    if pen.chance(0.12):
        pen.stamp(hatching(pen.rng, body, pen.between(0.1, 0.25), [math.pi / 4]))
    curves = inner.curves()
    pen.stamp(dashed(curves, 0.2, 0.7)[0] if len(curves) and pen.chance(0.15) else curves)
    for _ in range(pen.count(0, 3)):
        hole, size, inset = drawn(pen.rng, _hole), pen.between(0.05, 0.2), pen.between(0.2, 0.5)
        middle, corners = complex(wide, tall) / 2, rectangle(inset, inset, wide - inset, tall - inset)
        for at in pen.pick(
            [middle],
            corners,
            [complex(x, tall / 2) for x in np.linspace(inset, wide - inset, pen.count(2, 5))],
        ):
            pen.stamp(hole, at, size * (1.8 if at == middle else 1))
    _measured(pen, wide, tall)


def _side_view(pen: Pen) -> None:
    """Steps of a shaft or a bracket, with the lines of hidden holes."""
    stops, tall, centred = (
        np.cumsum([0, *pen.rng.uniform(0.15, 1.3, pen.count(1, 6))]),
        pen.between(0.4, 2.5),
        pen.chance(0.5),
    )
    hidden, joined, steps = Pen(pen.rng), pen.chance(0.5), []
    heights = tall * pen.rng.uniform(0.2, 1, len(stops) - 1)
    if pen.chance(0.4):
        stops, heights = np.r_[stops, 2 * stops[-1] - stops[-2::-1]], np.r_[heights, heights[::-1]]
    for x0, x1, height in zip(stops, stops[1:], heights):
        y0, width = (tall - height) / 2 * centred, x1 - x0
        steps.append(shapely.box(x0, y0, x1, y0 + height))
        if not joined:
            pen.outline(
                rectangle(x0, y0, x1, y0 + height),
                [0.06 * (height * 37 % 1 < 0.3)],
                fullness=pen.pick(0, 0.552),
            )
        for share in ([], [], [0.3, 0.7], [0.3, 0.5, 0.7], [0.15, 0.3, 0.7, 0.85])[int(height * 971) % 5]:
            hidden.line(complex(x0 + share * width, y0), complex(x0 + share * width, y0 + height))
    body = shapely.union_all(steps)
    if joined:
        pen.trace(body.boundary)
    for share in pen.pick([], [0.4, 0.6], [0.2], [0.35, 0.5, 0.65]):
        hidden.trace(body & shapely.LineString([(0, share * tall), (stops[-1], share * tall)]))
    curves = hidden.curves()
    pen.stamp(dashed(curves, 0.2, 0.7)[0] if len(curves) and pen.chance(0.25) else curves)
    if pen.chance(0.15):
        pen.stamp(
            hatching(pen.rng, body - shapely.box(0, 0.4 * tall, stops[-1], 0.6 * tall), 0.12, [math.pi / 4])
        )
    if pen.chance(0.3):
        pen.stamp(drawn(pen.rng, _hole), complex(*body.representative_point().coords[0]), 0.08 * tall)
    if pen.chance(0.15):
        pen.line(0, complex(stops[1], tall))
    _measured(pen, stops[-1], tall)


def _wheel(pen: Pen) -> None:
    centre, count, hole = 1.5 + 1.5j, pen.count(2, 8), drawn(pen.rng, _hole)
    for radius in pen.rng.uniform(0.15, 1.45, pen.count(1, 4)):
        pen.arc(centre, radius)
    if pen.chance(0.25):
        teeth = pen.count(8, 24)
        pen.polygon(
            *(
                centre + cmath.rect(1.5 + 0.2 * (k % 4 > 1), math.tau * k / 4 / teeth)
                for k in range(4 * teeth)
            )
        )
    else:
        pen.arc(centre, 1.5)
    size, orbit, spoked = pen.between(0.07, 0.25), pen.between(0.7, 1.2), pen.chance(0.15)
    for way in np.exp(1j * math.tau * np.arange(count) / count) if pen.chance(0.7) else ():
        pen.line(centre, centre + 1.5 * way) if spoked else pen.stamp(hole, centre + orbit * way, size * way)
    _measured(pen, 3, 3)


def _pictorial(pen: Pen) -> None:
    """Blocks and bores seen at a slant, with or without their hidden edges."""
    x, y = cmath.rect(1, pen.between(0, 0.6)), cmath.rect(pen.between(0.5, 1), pen.between(2.2, 2.8))
    at, put = 0j, pen.pick(pen.lay, pen.lay, pen.stamp)
    for _ in range(pen.count(1, 4)):
        block, (a, b, c) = Pen(pen.rng), pen.rng.uniform(0.3, 2.5, 3) * [x, y, 0.6j]
        block.polygon(0, a, a + c, a + b + c, b + c, b)
        for end in (0, a + c, b + c):
            block.line(c, end)
        if pen.chance(0.5):
            radius = 0.3 * min(abs(a), abs(b))
            block.arc(c + (a + b) / 2, radius, tall=0.58 * radius)
        put(block.curves().transformed(similarity(shift=at)))
        at += pen.pick(c, c + b / 2, a, -b / 2)


def _bracket(pen: Pen) -> None:
    """Straight and rounded sides, with fillets and bores that are easily taken for swings and bowls."""
    wide, tall, thick = pen.between(1.5, 4), pen.between(1, 3), pen.between(0.15, 0.7)
    kind, radius = pen.pick("angle", "lug", "lug", "fork", "tray"), pen.between(0.1, 1)
    if kind == "angle":
        corners = [
            0j,
            wide + 0j,
            complex(wide, thick),
            complex(thick, thick),
            complex(thick, tall),
            1j * tall,
        ]
        pen.outline(corners, [pen.pick(0, radius + thick), 0, pen.pick(0, thick), radius, 0, 0])
        if pen.chance(0.4):  # a rib
            pen.bow(complex(0.8 * wide, thick), complex(thick, 0.9 * tall), 0.3 * pen.pick(0, 1, -1))
    elif kind == "tray":
        pen.box(0, 0, wide, tall, radius / 3 * pen.chance(0.5))
        pen.box(0.3 * wide, 0.3 * tall, 0.7 * wide, pen.pick(0.7, 1) * tall, radius * pen.chance(0.6))
        for at in rectangle(0.12 * wide, 0.15 * tall, 0.88 * wide, 0.85 * tall)[: pen.pick(0, 2, 4, 4)]:
            pen.arc(at, 0.07 * tall)
    else:
        half = min(wide / 2, tall) * pen.between(0.4, 0.95)
        pen.box(0, -thick, wide, 0)
        pen.box(wide / 2 - half, 0, wide / 2 + half, tall + half, 0, half * pen.chance(0.8))
        if kind == "lug":
            pen.stamp(drawn(pen.rng, _hole), complex(wide / 2, tall), half * pen.between(0.3, 0.7))
        else:
            pen.box(
                wide / 2 - half / 2, tall / 2, wide / 2 + half / 2, tall + half, half * pen.chance(0.6), 0
            )
        for x in (0.08, 0.16, 0.84, 0.92) if pen.chance(0.5) else ():
            pen.line(x * wide, complex(x * wide, -thick))
    _measured(pen, wide, tall)


def loose_shapes(pen: Pen) -> None:
    """Loose shapes, as in a sketch or a test of a file format."""
    for _ in range(pen.count(1, 6)):
        at, size, first = complex(*pen.rng.uniform(0, 4, 2)), pen.between(0.3, 2), pen.between(0, 360)
        kind = pen.pick("arc", "ellipse", "pad", "spline", "lines", "oddment", "oddment", "nested")
        if kind in ("arc", "ellipse"):
            pen.arc(
                at,
                size,
                first,
                first + pen.pick(360, 90, pen.between(30, 300)),
                size / 2 if kind == "ellipse" else None,
            )
        elif kind in ("pad", "nested"):
            soft, tall = pen.between(0, 1), pen.between(0.5, 2)
            for grow in np.arange(1 if kind == "pad" else pen.count(2, 4)) * 0.2:
                pen.pad(at.real - grow, at.imag - grow, at.real + size + grow, at.imag + tall + grow, soft)
        elif kind == "oddment":
            pen.stamp(oddment(pen.rng), at, size)
        else:
            points = [at + complex(*pen.rng.normal(0, size, 2)) for _ in range(pen.count(3, 7))]
            pen.outline(points, [2 * (kind == "spline")], closed=pen.chance(0.5))


MECHANICAL = (
    _plate,
    _plate,
    _plate,
    _side_view,
    _side_view,
    _side_view,
    _bracket,
    _bracket,
    _pictorial,
    _wheel,
    loose_shapes,
)
