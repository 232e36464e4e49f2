"""Doors, windows and stairs. An opening runs from x = 0 to `width`, in a wall from y = -`wall` to 0."""

import cmath
import math

import numpy as np

from rendscope.training.plan import Pen


def door(pen: Pen, width: float, wall: float) -> None:
    jamb = pen.between(0.025, 0.07) * pen.chance(0.45)
    if jamb:
        proud, rebate = pen.between(0.005, 0.02) * pen.chance(0.5), pen.chance(0.3)
        for edge, inward in ((0, jamb), (width, -jamb)):
            top, bottom, step = 1j * proud, -1j * (wall + proud), -0.4j * wall
            inner = [top + 0.6 * inward, step + 0.6 * inward, step + inward] if rebate else [top + inward]
            pen.polygon(*(edge + z for z in (top, *inner, bottom + inward, bottom)))
    thick = pen.between(0.025, 0.055) * pen.chance(0.7)
    opened = 90 if pen.chance(0.85) else pen.between(30, 80)
    clear = width - 2 * jamb
    leaves = [(jamb, clear, False)]
    if width > 1.15:
        first = clear / 2 if pen.chance(0.85) else clear * 0.67
        leaves = [(jamb, first, False), (width - jamb, clear - first, True)]
    leaf_style, sunk = pen.count(0, 9), -1j * wall * (0, 0, 0, 0.5, 1)[pen.count(0, 4)]
    for hinge, size, mirror in leaves:
        leaf, way = Pen(pen.rng), cmath.rect(1, math.radians(opened))
        if thick:
            leaf.polygon(0, size * way, (size - 1j * thick) * way, -1j * thick * way)
        else:
            leaf.line(0, size * way)
        if leaf_style < 2:
            leaf.bow(size, (size - 1j * thick) * way, -size * pen.between(0.16, 0.22) * (opened / 90) ** 2)
        else:
            leaf.arc(0, size, 0, opened - math.degrees(thick / size) * (leaf_style < 5))
        if leaf_style == 9:
            leaf.box(0, -thick - 0.01, size, 0)
        pen.stamp(leaf.curves(), hinge + sunk, -1 if mirror else 1, mirror)


def window(pen: Pen, width: float, wall: float) -> None:
    style = pen.pick("lines", "lines", "frame", "frame", "sliding")
    middle, half = (
        -wall * (0.5 if pen.chance(0.6) else pen.between(0.3, 0.7)),
        min(wall / 5, pen.between(0.015, 0.045)),
    )
    if style == "lines" or pen.chance(0.75):
        pen.box(0, -wall, width, 0)
    if style == "lines":
        for y in (
            [middle],
            [middle - half, middle + half],
            [-wall / 3, -2 * wall / 3],
            [middle - half, middle, middle + half],
        )[pen.count(0, 3)]:
            pen.line(complex(0, y), complex(width, y))
    elif style == "frame":
        post, glass = pen.between(0.04, 0.08), pen.count(0, 2)
        stops = np.linspace(0, width - post, pen.count(2, 2 + int(width / 0.7)))
        deep = min(wall / 2, half * pen.between(1, 2.5))
        for x in stops:
            pen.box(x, middle - deep, x + post, middle + deep)
        for x0, x1 in zip(stops + post, stops[1:]):
            for y in ([-half, half], [-deep, 0, deep], [-deep, -half / 3, half / 3, deep])[glass]:
                pen.line(complex(x0, middle + y), complex(x1, middle + y))
    else:
        lap = pen.between(0.02, 0.1)
        pen.box(0, middle, width / 2 + lap, middle + 1.5 * half)
        pen.box(width / 2 - lap, middle - 1.5 * half, width, middle)
    if pen.chance(0.3):
        over, out = pen.between(-0.05, 0.08), pen.between(0.03, 0.07)
        pen.line(
            *(
                complex(x, -wall - y)
                for x, y in ((-over, 0), (-over, out), (width + over, out), (width + over, 0))
            )
        )


def stairs(pen: Pen) -> None:
    style = pen.pick("straight", "straight", "return", "return", "corner", "spiral")
    wide, going, steps = pen.between(0.8, 1.3), pen.between(0.24, 0.3), pen.count(5, 9)
    if style == "spiral":
        sweep, core, centre = pen.between(240, 340), pen.between(0.06, 0.25), complex(wide, wide)
        pen.arc(centre, core)
        pen.arc(centre, wide, 0, 360 if pen.chance(0.5) else sweep)
        for way in np.exp(1j * np.radians(np.linspace(0, sweep, steps + 6))):
            pen.line(centre + core * way, centre + wide * way)
        return
    steps += pen.count(1, 5) * (style == "straight")
    run, nosing, rail = steps * going, 0.03 * pen.chance(0.2), 0.05 * pen.chance(0.4)
    flight = Pen(pen.rng)
    flight.box(0, 0, run, wide)
    for x in np.arange(1, steps) * going:
        for edge in sorted({x, x + nosing}):
            flight.line(complex(edge, 0), complex(edge, wide - rail))
    if rail:
        flight.line(complex(0, wide - rail), complex(run, wide - rail))
    pen.stamp(flight.curves())
    path = [0.5j * wide, run + 0.5j * wide - going / 2]
    if style == "return":
        far = 2 * wide + pen.between(0.05, 0.3) * pen.chance(0.8)
        pen.stamp(flight.curves(), 1j * far, mirror=True)
        pen.line(run, run + wide, complex(run + wide, far), complex(run, far))
        path[1:] = [
            complex(run + wide / 2, wide / 2),
            complex(run + wide / 2, far - wide / 2),
            complex(going / 2, far - wide / 2),
        ]
    elif style == "corner":
        pen.stamp(flight.curves(), complex(run + wide, wide), 1j)
        pen.line(run, run + wide, complex(run + wide, wide))
        for point in ([], [run + wide], [run + 0.6 * wide, complex(run + wide, 0.4 * wide)])[pen.count(0, 2)]:
            pen.line(complex(run, wide), point)
        path[1:] = [complex(run + wide / 2, wide / 2), complex(run + wide / 2, wide + run - going / 2)]
    if pen.chance(0.6):
        back = 0.18 * (path[-2] - path[-1]) / abs(path[-2] - path[-1])
        pen.line(*path)
        (pen.polygon if pen.chance(0.4) else pen.line)(
            path[-1] + back * (1 + 0.4j), path[-1], path[-1] + back * (1 - 0.4j)
        )
    if pen.chance(0.25):
        x = run * pen.between(0.4, 0.7)
        pen.line(
            x,
            complex(x + 0.2, 0.45 * wide),
            complex(x + 0.1, 0.55 * wide),
            complex(x + 0.35, 0.5 * wide),
            complex(x + 0.5, wide),
        )
