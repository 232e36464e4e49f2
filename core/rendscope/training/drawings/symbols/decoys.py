"""What plans hold besides symbols, and a model would take for one if it had never seen it."""

import cmath
import math

import numpy as np

from rendscope.training.drawings.clutter import lettering, oddment
from rendscope.training.drawings.exporters import dashed
from rendscope.training.drawings.plan import Pen, drawn, rectangle


def built_in(pen: Pen) -> None:
    """Joinery or equipment: a box cut into smaller ones, each marked in some way."""
    _compartment(pen, 0, 0, pen.between(0.5, 2.8), pen.between(0.3, 1.2), pen.count(1, 3))


def _compartment(pen: Pen, x0: float, y0: float, x1: float, y1: float, cuts: int) -> None:
    wide, deep, centre = x1 - x0, y1 - y0, complex(x0 + x1, y0 + y1) / 2
    if cuts and max(wide, deep) > 0.3:
        share, step = pen.pick(0.5, pen.between(0.05, 0.95)), deep * pen.between(0, 0.4) * pen.chance(0.4)
        x, y = x0 + share * wide, y0 + share * deep
        along = pen.chance(wide / (wide + deep))
        for part in (
            ((x0, y0, x, y1), (x, y0, x1, y1 - step)) if along else ((x0, y0, x1, y), (x0, y, x1, y1))
        ):
            _compartment(pen, *part, cuts - pen.count(1, cuts))
        return
    pen.box(x0, y0, x1, y1)
    mark, short = pen.pick("none", "none", "cross", "slash", "inset", "slats", "word", "odd"), min(wide, deep)
    if mark == "cross":
        pen.cross(x0, y0, x1, y1)
    elif mark == "slash":
        pen.line(complex(x0, y0), complex(x1, y1))
    elif mark == "inset":
        rim = short * pen.between(0.04, 0.3)
        pen.box(x0 + rim, y0 + rim, x1 - rim, y1 - rim)
    elif mark == "slats":
        for x in np.linspace(x0, x1, pen.count(3, 5)):
            pen.line(complex(x, y0), complex(x, y1))
    elif mark == "word":
        pen.stamp(lettering(pen.rng, 2), centre - short / 4 * (1 + 0.5j), short / 3)
    elif mark == "odd":
        pen.stamp(oddment(pen.rng), centre, 0.7 * short)


def appliance(pen: Pen) -> None:
    """Boilers, fireplaces and radiators."""
    kind = pen.pick("boiler", "fireplace", "radiator")
    wide, deep = pen.between(0.55, 0.9), pen.between(0.55, 0.75)
    if kind == "boiler":
        pen.box(0, 0, wide, wide)
        for share in (0.48, pen.between(0.25, 0.44))[: pen.count(1, 2)]:
            pen.arc(wide * (0.5 + 0.5j), share * wide)
    elif kind == "fireplace":
        pen.box(0, 0, 2 * wide, deep)
        pen.polygon(0.6 * wide + 0.15j, 1.4 * wide + 0.15j, 1.6 * wide + 1j * deep, 0.4 * wide + 1j * deep)
        pen.box(-0.1, deep, 2 * wide + 0.1, deep + pen.between(0.05, 0.4))
    else:
        pen.box(0, 0.04, 1.5 * wide, 0.16)
        for x in np.linspace(0, 1.5 * wide, pen.count(2, 16)):
            pen.line(x + 0.04j, x + 0.16j)


def grating(pen: Pen) -> None:
    """Louvres, decking and pergolas, whose lines are closer or longer than treads."""
    pitch, count = pen.between(0.04, 0.2), pen.count(5, 18)
    long, thick = pitch * pen.between(16, 40), pitch * pen.between(0.2, 0.7) * pen.chance(0.5)
    pen.box(0, 0, long, pitch * count)
    for y in np.arange(count) * pitch:
        pen.polygon(*rectangle(0, y, long, y + thick))


def marker(pen: Pen) -> None:
    """A sign for a section, a level, the north or a fan, about the origin."""
    kind, radius = pen.pick("section", "level", "north", "fan", "cloud"), pen.between(0.15, 0.5)
    if kind == "cloud":
        rim = [cmath.rect(2 * radius, math.tau * k / 9) * pen.between(0.8, 1.2) for k in range(9)]
        pen.outline(rim, bulges=[pen.between(0.2, 0.45)])
        return
    pen.arc(0, radius if kind != "fan" else radius / 4)
    if kind == "section":
        pen.line(-1.41 * radius, 1.41j * radius, 1.41 * radius)
        pen.line(-1.41 * radius, pen.between(1.41, 8) * radius)
    elif kind == "level":
        pen.cross(-radius, -radius, radius, radius)
    elif kind == "north":
        pen.polygon(1.2j * radius, (-0.5 - 0.8j) * radius, -0.4j * radius, (0.5 - 0.8j) * radius)
    else:
        blade, count = drawn(pen.rng, Pen.pad, radius / 4, -0.06, 1.5 * radius, 0.06, radius), pen.count(3, 5)
        for k in range(count):
            pen.stamp(blade, 0, cmath.rect(1, math.tau * k / count))


def overhead(pen: Pen) -> None:
    """A dashed outline of something above the cut."""
    outline = drawn(pen.rng, Pen.box, 0, 0, pen.between(0.3, 2.5), pen.between(0.3, 1.5))
    pen.stamp(dashed(outline, pen.between(0.08, 0.25), 0.65)[0])
