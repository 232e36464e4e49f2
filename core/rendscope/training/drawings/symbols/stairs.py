"""Stairs, with their landings, rails, arrows and break lines."""

import numpy as np

from rendscope.training.drawings.exporters import dashed
from rendscope.training.drawings.plan import Pen


def _winding(pen: Pen, wide: float, steps: int) -> None:
    core = pen.between(0.05, 0.25) if pen.chance(0.7) else pen.between(0.5, 2)
    sweep = pen.between(200, 345) if core < 0.5 else pen.between(70, 190)
    pen.arc(0, core, 0, 360 if core < 0.5 else sweep)
    for radius in (core + wide, core + wide + 0.05)[: pen.count(1, 2)]:
        pen.arc(0, radius, 0, 360 if core < 0.5 and pen.chance(0.5) else sweep)
    for way in np.exp(1j * np.radians(np.linspace(0, sweep, steps + 6))):
        pen.line(core * way, (core + wide) * way)
    if pen.chance(0.4):
        pen.arc(0, core + wide / 2, 0, sweep - 10)


def _flight(pen: Pen, steps: int, going: float, wide: float, nosing: float, rails: list[float]) -> None:
    run = steps * going
    if rails or going * 911 % 1 < 0.8:
        pen.box(0, 0, run, wide)
    else:  # bare treads
        for x in (0, run):
            pen.line(x, complex(x, wide))
    low, high = (0.05 * (y in rails) for y in (0.05, wide - 0.05))
    for x in np.arange(1, steps) * going:
        for edge in {x, x + nosing}:
            pen.line(complex(edge, low), complex(edge, wide - high))
    for y in rails:
        pen.line(complex(0, y), complex(run, y))


def _perron(pen: Pen, going: float) -> None:
    """Steps that run round two or three sides of a landing before a door."""
    wide, deep, both = pen.between(1.2, 3), pen.between(0.4, 1.5), pen.chance(0.6)
    for out in np.arange(pen.count(3, 6)) * going:
        corners = [wide + out + 0j, complex(wide + out, deep + out), complex(-out * both, deep + out)]
        pen.line(*corners, -out * both)


def stairs(pen: Pen) -> None:
    style = pen.pick(*["straight"] * 4, "landing", *["return"] * 5, "corner", "corner", "winding", "perron")
    wide, going, steps = pen.between(0.8, 1.4), pen.between(0.22, 0.32), pen.count(4, 11)
    if style == "winding":
        _winding(pen, wide, steps)
        return
    if style == "perron":
        _perron(pen, going)
        return
    steps += pen.count(0, 7) * (style == "straight")
    wide *= pen.between(1.2, 2.5) if pen.chance(0.25) else 1
    run, nosing = steps * going, pen.between(0.02, 0.05) * pen.chance(0.18)
    rails = pen.pick(
        [], [], [], [wide - 0.05], [0.05, wide - 0.05], [0.1, 0.15, wide - 0.15, wide - 0.1], [wide / 2]
    )
    first, second, other = Pen(pen.rng), Pen(pen.rng), steps if pen.chance(0.6) else pen.count(3, steps)
    _flight(first, steps, going, wide, nosing, rails)
    _flight(second, other, going, wide, nosing, rails)
    if pen.chance(0.06):  # above the cut
        above, second = second.curves(), Pen(pen.rng)
        second.stamp(dashed(above, pen.between(0.2, 0.4), 0.7)[0])
    pen.stamp(first.curves())
    path, back = [0.5j * wide, run + 0.5j * wide - going / 2], other * going
    if style == "landing":
        rest = pen.between(0.8, 1.6)
        pen.box(run, 0, run + rest, wide)
        pen.stamp(second.curves(), run + rest)
        path[1] += rest + back
    elif style == "return":
        far = 2 * wide + pen.between(0.05, 0.5) * pen.chance(0.75)
        pen.stamp(second.curves(), complex(run - back, far), mirror=True)
        corners = [run + 0j, run + wide + 0j, complex(run + wide, far), complex(run, far)]
        pen.outline(corners, [wide * pen.chance(0.12)], closed=pen.chance(0.5) and far > 2 * wide)
        for point in pen.pick([], [], [], [corners[1], corners[2], complex(run + wide, far / 2)]):
            pen.line(complex(run, far / 2), point)
        turn = run + wide / 2
        path[1:] = [
            complex(turn, wide / 2),
            complex(turn, far - wide / 2),
            complex(run - back + going / 2, far - wide / 2),
        ]
    elif style == "corner":
        pen.stamp(second.curves(), complex(run + wide, wide), 1j)
        pen.line(run, run + wide, complex(run + wide, wide))
        for point in pen.pick(
            [], [run + wide + 0j], [run + 0.6 * wide + 0j, complex(run + wide, 0.4 * wide)]
        ):
            pen.line(complex(run, wide), point)
        path[1:] = [complex(run + wide / 2, wide / 2), complex(run + wide / 2, wide + back - going / 2)]
    if pen.chance(0.5):
        barb = pen.pick(0.12, 0.2, 0.3) * (path[-2] - path[-1]) / abs(path[-2] - path[-1])
        pen.outline(path, [0.3 * pen.chance(0.2)], closed=False)
        (pen.polygon if pen.chance(0.4) else pen.line)(
            path[-1] + barb * (1 + 0.4j), path[-1], path[-1] + barb * (1 - 0.4j)
        )
        if pen.chance(0.3):
            pen.arc(path[0], 0.05)
    x, zigzag = run * pen.between(0.3, 0.7), pen.chance(0.6)
    for shift in (0, 0.08)[: pen.pick(0, 0, 0, 0, 1, 2)]:
        kink = [complex(0.2, 0.45 * wide), complex(0.1, 0.55 * wide), complex(0.35, 0.5 * wide)] * zigzag
        pen.line(*(x + shift + z for z in (0, *kink, complex(0.5, wide))))
