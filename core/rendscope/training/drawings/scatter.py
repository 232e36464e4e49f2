"""Plans made by strewing symbols about: apart, touching, overlapping, and crossed by walls."""

import cmath
import math
from collections.abc import Callable

import numpy as np
import shapely
from numpy.random import Generator

from rendscope.geometry.curves import Curves, enclosing
from rendscope.geometry.plane import similarity
from rendscope.training.drawings.clutter import dimension, hatching, oddment
from rendscope.training.drawings.plan import Pen, Scene, footprint

# Gives the name and curves of one thing, at its natural size beside the others.
Source = Callable[[Generator], tuple[str, Curves]]


def scatter(rng: Generator, source: Source, most: int = 26) -> Scene:
    pen, scene = Pen(rng), Scene()
    count = pen.count(1, 4) if pen.chance(0.1) else pen.count(most // 2, most)
    spread, snug = pen.pick(0.1, 0.25, 0.5), pen.between(0.1, 0.9)
    placed: list[tuple[complex, complex, complex]] = []  # centre, half size, direction
    hulls: list[shapely.Geometry] = []
    name, curves = source(rng)
    unit = float(np.ptp(enclosing(curves.boxes()).reshape(2, 2), axis=0).max())
    side = unit * math.sqrt(count) * pen.between(1.2, 3)
    for _ in range(count):
        if not pen.chance(0.15):
            name, curves = source(rng)
            curves = _resized(curves, pen, spread)
        shape = curves.transformed(similarity(1j ** pen.count(0, 3), mirror=pen.chance(0.5)))
        x0, y0, x1, y1 = enclosing(shape.boxes())
        shape, half = (
            shape.transformed(similarity(shift=-complex(x0 + x1, y0 + y1) / 2)),
            complex(x1 - x0, y1 - y0) / 2,
        )
        for _ in range(4):
            if placed and pen.chance(snug):
                centre, way = _beside(pen, half, *pen.pick(*placed))
            else:
                centre = complex(pen.between(0, side), pen.between(0, side))
                way = cmath.rect(1, pen.between(0, math.tau) * pen.chance(0.3))
            moved = shape.transformed(similarity(way, centre))
            hull = footprint(moved)
            shared = shapely.area(shapely.intersection(hull, hulls)) / np.minimum(
                hull.area, shapely.area(hulls)
            )
            if not hulls or shared.max() < (0.25 if pen.chance(0.3) else 0.02):
                scene.add(name, moved)
                placed.append((centre, half, way))
                hulls.append(hull)
                break
    if pen.chance(0.55):
        _walls_and_clutter(scene, rng, placed, side)
    return scene


def _resized(curves: Curves, pen: Pen, spread: float) -> Curves:
    scale = math.exp(pen.rng.normal(0, spread))
    stretch = math.exp(pen.rng.normal(0, 0.07)) if pen.chance(0.3) else 1
    return curves.transformed(np.array([[scale * stretch, 0, 0], [0, scale, 0]]))


def _beside(
    pen: Pen, half: complex, centre: complex, other: complex, way: complex
) -> tuple[complex, complex]:
    """A place next to another symbol's box: flush with it, a hair off, a gap away, or a little into it."""
    gap = pen.pick(
        0, pen.between(-0.02, 0.02), pen.between(0, 0.5), pen.between(0, 0.15), pen.between(-0.3, 0)
    )
    gap *= min(abs(half), abs(other))
    slide = pen.pick(0, 1, -1, pen.between(-1, 1), pen.between(-3, 3))
    if pen.chance(0.5):
        offset = complex(half.real + other.real + gap, slide * (other.imag - half.imag * (abs(slide) == 1)))
    else:
        offset = complex(slide * (other.real - half.real * (abs(slide) == 1)), half.imag + other.imag + gap)
    return centre + offset * way * (1 if pen.chance(0.5) else -1), way


def _walls_and_clutter(
    scene: Scene, rng: Generator, placed: list[tuple[complex, complex, complex]], side: float
) -> None:
    pen = Pen(rng)
    busy = pen.between(0.1, 0.6)
    for centre, half, way in placed:
        size = abs(half)
        if pen.chance(busy):
            if pen.chance(0.5):
                half, way = complex(half.imag, half.real), way * 1j
            if pen.chance(0.15):
                way *= cmath.rect(1, pen.between(0, math.pi))
            thick = size * pen.between(0.08, 0.4)
            y = half.imag * pen.pick(1, 1, pen.between(1, 1.2), pen.between(-1, 1))
            x0, x1 = -size * pen.between(1.2, 5), size * pen.between(1.2, 5)
            wall = Pen(rng)
            wall.box(x0, y, x1, y + thick) if pen.chance(0.7) else wall.line(complex(x0, y), complex(x1, y))
            if pen.chance(0.3):
                wall.box(x0 - thick, y - size * pen.between(1, 5), x0, y + thick)
            if pen.chance(0.06):
                wall.stamp(hatching(rng, shapely.box(x0, y, x1, y + thick), 1.5 * thick, [math.pi / 4]))
            pen.stamp(wall.curves(), centre, way)
        if pen.chance(busy / 2):
            near = centre + cmath.rect(size * pen.between(0.9, 3), pen.between(0, math.tau))
            pen.stamp(oddment(rng), near, way * size * pen.between(0.4, 1.6))
    if pen.chance(0.3):
        pen.box(-0.2 * side, -0.2 * side, 1.2 * side, 1.2 * side)
    if pen.chance(0.2):
        stops = sorted(rng.uniform(0, side, pen.count(2, 5)))
        pen.stamp(dimension(rng, stops, side / 60), 1j * pen.between(0, side))
    scene.add("wall", pen.curves())
