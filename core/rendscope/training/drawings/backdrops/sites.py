"""Buildings from outside, and what stands around them."""

import math

import numpy as np
import shapely

from rendscope.training.drawings.clutter import hatching
from rendscope.training.drawings.plan import Pen


def elevation(pen: Pen) -> None:
    """A front or a section, whose windows and doors are not those of a plan."""
    bays, storeys, bay, high = pen.count(2, 4), pen.count(1, 3), pen.between(2, 3.5), pen.between(2.7, 3.3)
    wide, slab, panes = bays * bay, pen.between(0.1, 0.3), Pen(pen.rng)
    across, up, frame = pen.between(0.6, 1.8), pen.between(0.6, 2), pen.between(0.03, 0.08)
    panes.box(0, 0, across, up)
    xs, ys = np.linspace(frame, across, pen.count(2, 4)), np.linspace(frame, up, pen.count(2, 4))
    for x0, x1 in zip(xs, xs[1:]):
        for y0, y1 in zip(ys, ys[1:]):
            panes.box(x0, y0, x1 - frame, y1 - frame)
    if pen.chance(0.5):
        panes.box(-0.1, -0.08, across + 0.1, 0)
    if pen.chance(0.2):
        panes.bow(1j * up, complex(across, up), across * pen.between(0.1, 0.5))
    pen.box(0, 0, wide, storeys * high)
    for y in np.arange(storeys) * high:
        if pen.chance(0.6):
            pen.box(-0.2, y + high - slab, wide + 0.2, y + high)
        for x in np.arange(bays) * bay:
            kind = pen.pick("panes", "panes", "panes", "door", "railing", "steps", "none")
            if kind == "panes":
                pen.stamp(panes.curves(), complex(x + 0.2, y + 0.7))
            elif kind == "door":
                for inset in (0, 0.06, 0.2)[: pen.count(1, 3)]:
                    pen.box(x + 0.4 + inset, y + inset * (inset > 0.1), x + 1.4 - inset, y + 2.1 - inset)
                pen.arc(complex(x + 1.27, y + 1), 0.03)
            elif kind == "railing":
                pen.box(x, y + 0.95, x + bay, y + 1)
                for post in np.arange(x, x + bay, pen.between(0.09, 0.16)):
                    pen.line(complex(post, y), complex(post, y + 0.95))
            elif kind == "steps":
                pen.line(*(complex(x + 0.25 * (k // 2), y + 0.18 * ((k + 1) // 2)) for k in range(16)))
    if pen.chance(0.5):
        pen.polygon(
            complex(-0.4, storeys * high),
            complex(wide + 0.4, storeys * high),
            complex(wide / 2, storeys * high + 2),
        )


def _parking(pen: Pen) -> None:
    for x in np.arange(pen.count(3, 7)) * 2.5:
        pen.box(x, 0, x + 2.5, 5)


def _ground(pen: Pen) -> None:
    """Contours, paving or a fence."""
    kind, size = pen.pick("contours", "paving", "stones", "fence"), pen.between(2, 5)
    if kind == "contours":
        wave = pen.rng.normal(0, 0.4, 8)
        for y in np.arange(pen.count(2, 6)) * pen.between(0.3, 1):
            points = [complex(x, y + lift + pen.between(0, 0.15)) for x, lift in enumerate(wave)]
            pen.outline(points, [pen.pick(0, 1)], closed=False)
    elif kind == "paving":
        pen.box(0, 0, size, 2)
        pen.stamp(hatching(pen.rng, shapely.box(0, 0, size, 2), pen.between(0.3, 0.6), [0, math.pi / 2]))
    elif kind == "stones":
        soft = pen.between(0, 1)
        for x in np.arange(0, size, 0.6):
            for y in (0, 0.6, 1.2)[: pen.count(1, 3)]:
                pen.pad(x, y, x + pen.between(0.35, 0.55), y + pen.between(0.35, 0.55), soft)
    else:
        pen.box(0, -0.02, 2 * size, 0.02)
        for x in np.arange(0, 2 * size, 1.2):
            pen.box(x, -0.06, x + 0.12, 0.06)


OUTDOORS = (_parking, _ground, _ground)
