"""Whole sheets with no symbol, with their frames, text and schedules."""

import numpy as np
from numpy.random import Generator

from rendscope.training.drawings.backdrops.circuits import circuit
from rendscope.training.drawings.backdrops.machine_parts import MECHANICAL, loose_shapes
from rendscope.training.drawings.backdrops.sites import OUTDOORS, elevation
from rendscope.training.drawings.clutter import lettering
from rendscope.training.drawings.plan import Pen, Scene, drawn, extent
from rendscope.training.drawings.symbols.decoys import built_in


def no_plan(rng: Generator) -> Scene:
    pen, scene = Pen(rng), Scene()
    kinds = pen.pick(
        MECHANICAL,
        MECHANICAL,
        MECHANICAL,
        OUTDOORS,
        (elevation,),
        (circuit,),
        (loose_shapes, _text, built_in),
    )
    at, tallest, row = 0j, 0.0, pen.between(6, 20)
    for _ in range(pen.pick(1, 2, 3, 5, 8, 8)):
        curves = drawn(rng, pen.pick(*kinds))
        low, size = extent(curves)
        pen.stamp(curves, at - low)
        at, tallest = at + size.real + pen.between(0.3, 2), max(tallest, size.imag)
        if at.real > row:
            at, tallest = 1j * (at.imag + tallest + pen.between(0.3, 2)), 0
    if pen.chance(0.4):
        low, size = extent(pen.curves())
        block = drawn(rng, schedule)
        corner = extent(block)[1]
        pen.stamp(block, complex(size.real + 1 - corner.real, -1 - corner.imag))
        for margin in (0, 0.3)[: pen.count(0, 2)]:
            pen.box(-1 - margin, -1 - corner.imag - margin, size.real + 1 + margin, size.imag + 1 + margin)
    scene.add("annotation", pen.curves())
    return scene


def schedule(pen: Pen) -> None:
    """A title block or a table of text."""
    xs = np.cumsum([0, *pen.rng.uniform(0.4, 2, pen.count(1, 5))])
    ys = np.cumsum([0, *pen.rng.choice(pen.pick([0.3], [0.3, 0.3, 0.6]), pen.count(1, 9))])
    written, ragged = 0.4 * pen.chance(0.5), pen.chance(0.5)
    pen.box(0, 0, xs[-1], ys[-1])
    for x in xs[1:-1]:
        pen.line(complex(x, pen.pick(*ys[:-1]) * ragged), complex(x, ys[-1]))
    for y in ys[:-1]:
        pen.line(complex(pen.pick(*xs[:-1]) * ragged, y), complex(xs[-1], y))
        if pen.chance(written):
            pen.stamp(lettering(pen.rng, 4), complex(0.06, y + 0.08), 0.14)


def _text(pen: Pen) -> None:
    for line in range(pen.count(1, 3)):
        pen.stamp(lettering(pen.rng, pen.count(2, 9)), 0.5j * line, 0.3)
