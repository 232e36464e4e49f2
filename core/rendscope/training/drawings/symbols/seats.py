"""Chairs and sofas, put together from a seat, a back and arms. The back is at y = 0."""

import cmath
import math

import numpy as np

from rendscope.geometry.plane import similarity
from rendscope.training.drawings.plan import Pen, drawn, rectangle


def plain_seat(pen: Pen) -> None:
    """A bare outline, which only its place beside a table makes a chair."""
    wide, style = pen.between(0.36, 0.58), pen.pick(*["box"] * 6, "soft", "soft", "disc", "half", "wedge")
    deep = wide * (1 if pen.chance(0.45) else pen.between(0.5, 1.15))
    if style == "box":
        pen.box(0, 0, wide, deep)
    elif style == "soft":
        pen.pad(0, 0, wide, deep, pen.between(0.3, 1))
    elif style == "disc":
        pen.arc(0, wide * 0.45)
    elif style == "half":
        pen.box(0, 0, wide, deep, wide * pen.between(0.2, 0.5), 0)
    else:
        pen.polygon(0.15 * wide, 0.85 * wide, complex(wide, deep), 1j * deep)


def odd_seat(pen: Pen) -> None:
    """Mirrored shapes at random, so that a chair of no known make is still told by its place."""
    half, deep = pen.between(0.2, 0.3), pen.between(0.4, 0.6)
    for part in range(pen.count(2, 5)):
        low, high = sorted(pen.rng.uniform(-0.1, 1.05, 2) * deep) if part else (0, deep)
        outer = half * (pen.between(0.3, 1.2) if part else 1)
        inner = outer * pen.between(0.5, 0.9) * (part > 0 and pen.chance(0.4))
        ys = np.linspace(low, max(high, low + 0.03), pen.count(2, 4))
        right = list(outer - (outer - inner) * pen.rng.uniform(0, 0.35, len(ys)) + 1j * ys)
        left = [complex(inner, z.imag) if inner else -z.conjugate() for z in right[::-1]]
        shape = drawn(pen.rng, Pen.outline, right + left, [pen.pick(0, 0.02, 0.06, 1)])
        put = pen.lay if part and pen.chance(0.5) else pen.stamp
        put(shape)
        if inner:
            put(shape.transformed(similarity(-1, mirror=True)))


def _seat(pen: Pen, half: float, deep: float, shape: str, soft: float) -> None:
    """From y = 0 to `deep`, about x = 0."""
    taper = half * (0.65 + 0.3 * (soft * 31 % 1))
    if shape == "pad":
        pen.pad(-half, 0, half, deep, soft)
    elif shape == "disc":
        pen.arc(0.5j * deep, half, tall=deep / 2)
    elif shape == "round back":
        pen.box(-half, 0, half, deep, half * (0.5 + soft), 0.06 * (soft > 0.5))
    elif shape == "round front":
        pen.box(-half, 0, half, deep, 0.03 * (soft > 0.6), half * (0.25 + 0.8 * soft))
    else:
        back, front = (taper, half) if shape == "wedge" else (half, taper)
        corners = [-back + 0j, back + 0j, complex(front, deep), complex(-front, deep)]
        rear, fore = 0.08 * (soft * 7 % 1) * (soft > 0.6), 0.14 * (soft * 13 % 1) * (soft > 0.35)
        bulges = [
            0.12 * (soft * 17 % 1 > 0.5),
            0.05 * (soft > 0.8),
            0.1 * (soft * 23 % 1 > 0.4),
            0.05 * (soft > 0.8),
        ]
        pen.outline(corners, [rear, rear, fore, fore], bulges)


def _back(pen: Pen, half: float, deep: float, thick: float, soft: float) -> None:
    """With its front at about y = 0."""
    style = pen.pick("bar", "bar", "bar", "bent", "bent", "bent", "lens", "crescent", "wrap", "line", "slats")
    half *= pen.pick(1, 1, pen.between(0.7, 1.2))
    if style == "bar":
        pen.pad(-half, -thick, half, 0, soft if pen.chance(0.6) else pen.between(0, 1))
    elif style in ("bent", "wrap"):
        angle = pen.between(12, 55) if style == "bent" else pen.between(65, 115)
        radius = half / math.sin(math.radians(min(angle, 90)))
        pen.band(1j * (radius - pen.between(0, 0.03)), radius, thick, 270 - angle, 270 + angle)
        if pen.chance(0.15):
            pen.arc(1j * radius, radius + thick * pen.pick(0.5, 1.5), 275 - angle, 265 + angle)
    elif style == "lens":
        pen.arc(-0.5j * thick, half, tall=thick * 0.6)
    elif style == "crescent":
        sag = pen.between(0, 0.08)
        for height in (sag, sag + thick):
            pen.bow(complex(-half, sag), complex(half, sag), -height)
    elif style == "line":
        sag = pen.between(0.02, 0.1) * pen.chance(0.6)
        pen.bow(complex(-half, sag - thick / 2), complex(half, sag - thick / 2), -sag)
        for side in (-half, half) if pen.chance(0.6) else ():
            pen.line(complex(side, sag - thick / 2), complex(side, deep * 0.3))
    else:
        lean = pen.between(0.04, 0.12)
        pen.box(-half, -lean - 0.03, half, -lean, 0.015 * (soft > 0.5))
        for x in np.linspace(-half, half, pen.count(2, 9)) * 0.85:
            pen.line(complex(x, -lean), x)


def _arm(pen: Pen, x: float, deep: float, soft: float) -> None:
    wide, start, end = pen.between(0.03, 0.08), deep * pen.between(-0.05, 0.3), deep * pen.between(0.65, 1)
    style = pen.pick("pad", "pad", "pad", "pill", "pill", "bent", "hook", "line")
    if style == "pad":
        pen.pad(x, start, x + wide, end, soft)
    elif style == "pill":
        pen.outline(rectangle(x, start, x + wide, end), [wide * pen.chance(0.7), wide, wide, wide][::-1])
    elif style == "bent":
        pen.band(complex(x - deep + 0.01, (start + end) / 2), deep, wide, -20, 20)
    elif style == "hook":
        corners = [complex(0.6 * x, -0.05), complex(x + wide, -0.05), complex(x + wide, end), complex(x, end)]
        pen.outline([*corners, complex(x, wide - 0.05), complex(0.6 * x, wide - 0.05)], [0.08 * (soft > 0.4)])
    else:
        pen.line(0.8 * x, complex(x + wide, start), complex(x + wide, end), complex(x - 0.01, end))
    if pen.chance(0.2):
        for y in (0.45 * deep, 0.53 * deep):
            pen.line(complex(x - 0.03, y), complex(x, y))


def _castors(pen: Pen, deep: float) -> None:
    reach, first, wheel = pen.between(0.27, 0.36), pen.between(0, 1.3), pen.pick("none", "disc", "box")
    leg = Pen(pen.rng)
    leg.box(0.03, -0.018, reach, 0.018, 0.018 * pen.chance(0.5))
    if wheel != "none":
        leg.arc(reach, 0.028) if wheel == "disc" else leg.box(reach - 0.03, -0.03, reach + 0.03, 0.03)
    for k in range(5):
        pen.stamp(leg.curves(), 0.45j * deep, cmath.rect(1, first + math.tau * k / 5))


def chair(pen: Pen) -> None:
    half, deep, soft = pen.between(0.19, 0.26), pen.between(0.36, 0.5), pen.between(0, 1)
    shape = pen.pick(
        "pad", "pad", "pad", "pad", "disc", "round back", "round front", "wedge", "wedge", "shield"
    )
    deep = 2 * half if shape == "disc" and pen.chance(0.7) else deep
    thick, gap = pen.between(0.025, 0.11), pen.pick(0, 0, pen.between(0.01, 0.06), -pen.between(0.01, 0.06))
    put = pen.lay if pen.chance(0.55) else pen.stamp
    if pen.chance(0.08):  # the barest kind, a box with a line for its back
        pen.box(-half, 0, half, deep)
        pen.line(complex(-half, thick), complex(half, thick))
        return
    if pen.chance(0.09):
        _castors(pen, deep)
    seat = drawn(pen.rng, _seat, half, deep, shape, soft)
    put(seat) if len(pen.curves()) else pen.stamp(seat)
    if pen.chance(0.15):
        inset = pen.between(0.015, 0.06)
        pen.stamp(drawn(pen.rng, _seat, half - inset, deep - 2 * inset, shape, soft), 1j * inset)
    if pen.chance(0.88):
        back = Pen(pen.rng)
        back.stamp(drawn(pen.rng, _back, half, deep, thick, soft), -1j * gap)
        (put if gap < 0 and shape != "disc" else pen.stamp)(back.curves())
        for x in pen.pick([], [-0.03, 0.03], [-0.14, -0.11, 0.11, 0.14], [-0.15, 0.15]) if gap > 0 else ():
            pen.line(complex(x, -gap), x)
        if pen.chance(0.08):
            pen.pad(-0.55 * half, -gap - thick - 0.05, 0.55 * half, -gap - thick, soft)
    else:  # a back that is drawn on the seat
        y = pen.between(0.04, 0.13)
        reach = half * (1 if shape in ("pad", "round front") else 0.8)
        pen.bow(complex(-reach, y), complex(reach, y), -0.6 * y * pen.chance(0.5))
    if pen.chance(0.45):
        arm = drawn(pen.rng, _arm, half + pen.pick(0, 0, 0.025, 0.01, -0.02), deep, soft)
        pen.stamp(arm)
        pen.stamp(arm, 0, -1, mirror=True)


def _upholstered(pen: Pen, seats: int, chaise: bool = False) -> None:
    seat, deep, soft = pen.between(0.45, 0.78), pen.between(0.68, 0.95), pen.between(0, 1)
    arm, back, short = (
        pen.between(0.07, 0.24),
        pen.between(0.09, 0.26),
        pen.between(0, 0.18) * pen.chance(0.6),
    )
    style = pen.pick("blocks", "blocks", "blocks", "frame", "shell", "shell", "tub", "armless")
    arm *= style != "armless"
    wide, front = seats * seat + 2 * arm, deep - short
    stops = arm + np.arange(seats + 1) * seat
    if pen.chance(0.12):
        stops = stops[[0, -1]]
    cushion, inner = pen.between(0.07, 0.18) * pen.chance(0.4), 0.0
    if style == "frame":
        pen.pad(0, 0, wide, deep, 0.7 * soft)
        corners = rectangle(arm, back, wide - arm, deep)
        pen.outline([corners[3], *corners[:3]], [inner := 0.08 * pen.chance(0.3)], closed=False)
        for x, inward in ((0, arm), (wide, wide - arm)) if pen.chance(0.3) else ():
            pen.line(x, complex(inward, back))
    elif style in ("shell", "tub"):
        outer = 0.45 if style == "tub" else pen.between(0.03, 0.25) * (soft > 0.3)
        inner, tip, flare = (
            max(0, outer - arm),
            arm * pen.between(0.2, 0.5) * (soft > 0.3),
            0.05 * pen.chance(0.2),
        )
        left = [complex(arm, back), complex(arm, front), complex(-flare, front), 0j]
        ring = [*(wide - z.conjugate() for z in left[::-1]), *left]
        bulge = 0.06 * pen.chance(0.3) / seats
        pen.outline(ring, [outer, tip, tip, inner, inner, tip, tip, outer], [0, 0, 0, -bulge, 0, 0, 0, bulge])
    else:
        full, split = pen.chance(0.5), pen.chance(0.25)
        for x0, x1 in zip(stops, stops[1:]) if split else [(0, wide) if full else (arm, wide - arm)]:
            pen.pad(x0, 0, x1, back, soft)
        start = back * (full and not split) + pen.pick(0, 0, 0, 0.06, -0.06)
        for x in (0, wide - arm) if arm else ():
            pen.pad(x, start, x + arm, front, soft)
    open_backed = style in ("frame", "tub") or inner or pen.chance(0.25)
    gap, swell = 0.012 * pen.chance(0.2), 0.07 * pen.chance(0.35)
    for x0, x1 in zip(stops, stops[1:]):
        end = deep + 0.65 * (chaise and x0 == arm)
        if not open_backed and short and soft < 0.15:
            corners = rectangle(x0, back + cushion, x1, end)
            pen.outline(corners, [0, 0, short, short], fullness=0)
        elif not open_backed:
            pen.pad(x0 + gap, back + cushion + gap, x1 - gap, end, soft)
        elif style != "frame":
            corners = [complex(x1, back + inner * (x1 == stops[-1])), complex(x1, end), complex(x0, end)]
            corners.append(complex(x0, back + inner * (x0 == arm)))
            pen.outline(corners, [0.05 * (soft > 0.5)], [0, swell, 0], closed=False)
        elif x0 > arm:
            pen.line(complex(x0, back), complex(x0, deep))
        if cushion:
            pen.pad(x0 + gap, back, x1 - gap, back + cushion, soft if pen.chance(0.9) else 0.95)
    for x in (arm + 0.18, wide - arm - 0.18)[: pen.pick(0, 0, 0, 0, 0, 1, 2)]:
        pillow = Pen(pen.rng)
        way = cmath.rect(1, pen.between(-0.9, 0.9))
        pillow.stamp(
            drawn(pen.rng, Pen.pad, -0.17, -0.08, 0.17, pen.between(0.05, 0.2), 0.97),
            complex(x, back + 0.15),
            way,
        )
        pen.lay(pillow.curves())


def _corner_sofa(pen: Pen) -> None:
    seat, back, soft = pen.between(0.55, 0.75), pen.between(0.12, 0.25), pen.between(0, 0.9)
    arm = pen.between(0.1, 0.22) * pen.chance(0.7)
    pen.pad(back, back, back + seat, back + seat, soft)
    for mirror in (False, True):
        wing, count = Pen(pen.rng), pen.count(1, 3)
        for x in back + seat * np.arange(1, count + 1):
            wing.pad(x, back, x + seat, back + seat, soft)
        end = back + seat * (count + 1)
        wing.pad(back * mirror, 0, end, back, soft)
        if arm:
            wing.pad(end, 0, end + arm, back + seat, soft)
        pen.stamp(wing.curves(), 0, 1j if mirror else 1, mirror)


def sofa(pen: Pen) -> None:
    if pen.chance(0.12):
        _corner_sofa(pen)
    else:
        _upholstered(pen, pen.count(2, 3) + pen.chance(0.1), pen.chance(0.1))


def armchair(pen: Pen) -> None:
    _upholstered(pen, 1)
