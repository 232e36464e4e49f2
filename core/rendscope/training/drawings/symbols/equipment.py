"""Fridges, washers and lifts. The wall is at y = 0."""

import numpy as np

from rendscope.training.drawings.clutter import lettering
from rendscope.training.drawings.plan import Pen


def fridge(pen: Pen) -> None:
    wide, deep, soft = pen.between(0.55, 0.95), pen.between(0.55, 0.72), pen.between(0, 1)
    gap, door, coil = 0.01 * pen.chance(0.5), pen.between(0.03, 0.08), 0.04 * pen.chance(0.3)
    pen.box(0, coil, wide, deep, 0.02 * pen.chance(0.2))
    for x in np.linspace(0.05, wide - 0.05, pen.pick(2, 2, 12)) if coil else ():
        pen.line(x, complex(x, coil))
    if coil:
        pen.line(0.05, wide - 0.05)
    stops = pen.pick([0, wide], [0, wide], [0, 0.45 * wide, wide])
    for x0, x1 in zip(stops, stops[1:]):
        pen.pad(x0, deep + gap, x1, deep + gap + door, soft)
        if soft * 31 % 1 < 0.6:
            x = x0 + 0.04 if x0 else x1 - 0.08
            pen.box(x, deep + gap + door, x + 0.04, deep + gap + door + 0.04)
    if pen.chance(0.2):
        pen.stamp(lettering(pen.rng, 3), complex(0.2 * wide, 0.4 * deep), 0.2 * wide)
    elif pen.chance(0.15):  # a snowflake
        for way in np.exp(1j * np.pi * np.arange(3) / 3):
            pen.line(complex(wide, deep) / 2 - 0.12 * way, complex(wide, deep) / 2 + 0.12 * way)


def washer(pen: Pen) -> None:
    wide, deep, panel = pen.between(0.58, 0.72), pen.between(0.5, 0.7), pen.between(0.06, 0.14)
    pen.pad(0, 0, wide, deep, pen.between(0, 0.5))
    if pen.chance(0.8):
        pen.box(0.02, 0.02, wide - 0.02, panel) if pen.chance(0.5) else pen.line(
            1j * panel, complex(wide, panel)
        )
        for x in np.linspace(0.1, wide - 0.1, 5)[: pen.count(0, 4)]:
            pen.arc(complex(x, 0.55 * panel), 0.02)
    if pen.chance(0.55):
        for share in (0.42, pen.between(0.1, 0.37))[: pen.count(1, 2)]:
            pen.arc(complex(wide, deep + panel) / 2, share * (deep - panel))
    else:
        pen.pad(0.08, panel + 0.04, wide - 0.08, deep - 0.05, pen.between(0, 0.7))
    if pen.chance(0.2):
        pen.bow(complex(0.2 * wide, deep), complex(0.8 * wide, deep), pen.between(0.03, 0.08))


def lift(pen: Pen) -> None:
    """The car with its counterweight and doors, and without its shaft."""
    wide, deep, back = pen.between(1, 2), pen.between(1.1, 2.4), pen.between(0.2, 0.35) * pen.chance(0.5)
    rim, half = pen.between(0.03, 0.1) * pen.chance(0.6), pen.between(0.35, 0.45) * min(wide, 1.3)
    pen.box(0, back, wide, back + deep)
    if rim:
        pen.box(rim, back + rim, wide - rim, back + deep - rim)
    crossed = pen.chance(0.75)
    if crossed:
        pen.cross(rim, back + rim, wide - rim, back + deep - rim)
    if back:
        pen.box(0.2 * wide, 0, 0.8 * wide, back - 0.08)
    for x in (-0.1, wide) if pen.chance(0.3) else ():  # guide rails
        pen.box(x, back + deep / 2 - 0.04, x + 0.1, back + deep / 2 + 0.04)
    for y in back + deep + np.array([0.02, 0.1, 0.16])[: pen.count(not crossed, 3)]:
        for side in (-half, half):
            pen.box(wide / 2 + min(0, side), y, wide / 2 + max(0, side), y + 0.04)
