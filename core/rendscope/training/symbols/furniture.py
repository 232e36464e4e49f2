"""Furniture, and the cupboards and appliances that are easily taken for it."""

import numpy as np

from rendscope.training.plan import Pen


def bed(pen: Pen) -> None:
    double = pen.chance(0.6)
    wide, long = pen.between(1.35, 1.9) if double else pen.between(0.8, 1.05), pen.between(1.9, 2.1)
    head, fold = pen.between(0.04, 0.08) * pen.chance(0.4), pen.between(0.52, 0.68)
    pen.box(0, head, wide, long, 0, pen.between(0.03, 0.1) * pen.chance(0.35))
    if head:
        over = 0.04 * pen.chance(0.4)
        pen.box(-over, 0, wide + over, head)
    pillows, margin = 1 + (double and pen.chance(0.9)), pen.between(0.05, 0.14)
    style = pen.pick("box", "round", "round", "plump", "none")
    y0, y1, corner = head + pen.between(0.04, 0.08), fold - pen.between(0.05, 0.12), pen.between(0.03, 0.12)
    for x in np.arange(pillows) * wide / pillows if style != "none" else ():
        x0, x1 = x + margin, x + wide / pillows - margin
        corners = [complex(x0, y0), complex(x1, y0), complex(x1, y1), complex(x0, y1)]
        if style == "plump":
            for a, b in zip(corners, corners[1:] + corners[:1]):
                pen.bow(a, b, (0.07 - corner) / 2)
        else:
            pen.box(x0, y0, x1, y1, corner * (style == "round"))
    cover = pen.pick("turned", "band", "line", "bare") if style != "none" else "turned"
    if cover != "bare":
        pen.bow(1j * fold, complex(wide, fold), 0.04 * (cover == "line" and pen.chance(0.3)))
    if cover == "band":
        y = fold + pen.between(0.1, 0.3)
        pen.line(1j * y, complex(wide, y))
    elif cover == "turned":
        top, side = complex(wide * pen.between(0, 0.65), fold), complex(wide, fold + pen.between(0.3, 0.6))
        along = (side - top) / abs(side - top)
        pen.polygon(top, side, top + (complex(wide, fold) - top).conjugate() * along**2)


def _seating(pen: Pen, seats: int, chaise: bool = False) -> None:
    seat, deep, arm, back = (
        pen.between(0.5, 0.7),
        pen.between(0.75, 0.92),
        pen.between(0.1, 0.22),
        pen.between(0.13, 0.24),
    )
    wide, corner = seats * seat + 2 * arm, pen.between(0.03, 0.09) * pen.chance(0.6)
    short, style = pen.between(0, 0.1) * pen.chance(0.6), pen.pick("blocks", "blocks", "frame", "shell")
    stops = arm + np.arange(seats + 1) * seat
    if style == "frame":
        pen.box(0, 0, wide, deep, corner)
        pen.line(complex(arm, deep), complex(arm, back), complex(wide - arm, back), complex(wide - arm, deep))
        for x in stops[1:-1]:
            pen.line(complex(x, back), complex(x, deep))
        return
    if style == "shell":
        front = deep - short
        pen.polygon(
            0,
            wide,
            *(
                complex(x, y)
                for x, y in (
                    (wide, front),
                    (wide - arm, front),
                    (wide - arm, back),
                    (arm, back),
                    (arm, front),
                    (0, front),
                )
            ),
        )
    else:
        full = pen.chance(0.5)
        pen.box(0 if full else arm, 0, wide if full else wide - arm, back, corner)
        for x in (0, wide - arm):
            pen.box(x, back * full, x + arm, deep - short, corner)
    cushion = pen.between(0.08, 0.14) * pen.chance(0.3)
    for x0, x1 in zip(stops, stops[1:]) if pen.chance(0.9) else [(arm, wide - arm)]:
        pen.box(x0, back + cushion, x1, deep + 0.65 * (chaise and x0 == arm), corner)
        if cushion:
            pen.box(x0, back, x1, back + cushion, corner)


def sofa(pen: Pen) -> None:
    _seating(pen, pen.count(2, 3) + pen.chance(0.1), pen.chance(0.15))


def armchair(pen: Pen) -> None:
    _seating(pen, 1)


def chair(pen: Pen) -> None:
    wide, deep, back = pen.between(0.4, 0.5), pen.between(0.42, 0.52), pen.between(0.035, 0.08)
    style, corner = pen.pick("plain", "plain", "office", "office", "curved", "tub"), pen.between(0.03, 0.14)
    if style == "plain":
        gap = 0.025 * pen.chance(0.3)
        pen.box(0, back + gap, wide, deep, corner * pen.chance(0.2), corner * pen.chance(0.5))
        inset = pen.between(-0.02, 0.04) * pen.chance(0.5)
        pen.box(inset, 0, wide - inset, back, back * pen.chance(0.4))
        for x in (0.25 * wide, 0.75 * wide) if gap else ():
            pen.line(complex(x, back), complex(x, back + gap))
    elif style == "office":
        pen.box(0, back, wide, deep, corner, pen.between(0.05, 0.2))
        pen.box(0.02, -0.02 * pen.chance(0.5), wide - 0.02, back + 0.02 * pen.chance(0.3), back)
    elif style == "curved":
        taper, bulge = pen.between(0, 0.06), pen.between(0.03, 0.08)
        left, right = complex(taper, back + bulge), complex(wide - taper, back + bulge)
        for lift in (0, back):
            pen.bow(left - 1j * lift, right - 1j * lift, -bulge)
        pen.line(left - 1j * back, left, 1j * deep)
        pen.line(right - 1j * back, right, complex(wide, deep))
        pen.bow(1j * deep, complex(wide, deep), bulge * pen.chance(0.6) / 2)
    else:
        centre, radius, reach = complex(wide / 2, wide / 2 + back), wide / 2, pen.between(-30, 15)
        pen.arc(centre, radius)
        pen.arc(centre, radius + back, 180 - reach, 360 + reach)
        for way in np.exp(1j * np.radians([180 - reach, reach])):
            pen.line(centre + radius * way, centre + (radius + back) * way)
    if style in ("office", "plain") and pen.chance(0.7 if style == "office" else 0.15):
        gap, rounded = 0.012 * pen.chance(0.4), pen.chance(0.7)
        for x in (-0.05 - gap, wide + gap):
            pen.box(x, back + 0.06, x + 0.05, deep - 0.08, 0.025 * rounded)


def table(pen: Pen, long: float, wide: float, rounded: bool) -> None:
    for inset in (0, pen.between(0.03, 0.06))[: 1 + pen.chance(0.2)]:
        if rounded:
            pen.arc(complex(long, wide) / 2, long / 2 - inset, tall=wide / 2 - inset)
        else:
            pen.box(inset, inset, long - inset, wide - inset, pen.between(0.03, 0.12) * pen.chance(0.3))


def cupboard(pen: Pen) -> None:
    style = pen.pick("plain", "crossed", "slash", "hangers", "doors", "washer", "shelves")
    wide, deep = pen.between(0.5, 1.8), pen.between(0.35, 0.62)
    if style == "washer":
        wide = deep = 0.6
        pen.arc(0.3 + 0.33j, pen.between(0.15, 0.22))
        pen.line(0.08j, 0.6 + 0.08j)
    pen.box(0, 0, wide, deep)
    if style == "crossed":
        pen.cross(0, 0, wide, deep)
    elif style == "slash":
        pen.line(0, complex(wide, deep))
    elif style == "hangers":
        pen.line(0.5j * deep, complex(wide, deep / 2))
        for x in np.arange(0.1, wide - 0.08, pen.between(0.08, 0.16)):
            lean = complex(pen.between(-0.04, 0.04), 0.38 * deep)
            pen.line(complex(x, deep / 2) - lean, complex(x, deep / 2) + lean)
    elif style == "doors":
        pen.line(complex(0, deep - 0.04), complex(wide, deep - 0.04))
        pen.line(complex(wide / 2, deep - 0.04), complex(wide / 2, deep))
    elif style == "shelves":
        for x in np.linspace(0, wide, pen.count(3, 4))[1:-1]:
            pen.line(x, complex(x, deep))


def night_stand(pen: Pen) -> None:
    side = pen.between(0.38, 0.5)
    pen.box(0, 0, side, side)
    if pen.chance(0.6):
        pen.arc(complex(side, side) / 2, 0.11)
        pen.cross(side / 2 - 0.1, side / 2 - 0.1, side / 2 + 0.1, side / 2 + 0.1)
