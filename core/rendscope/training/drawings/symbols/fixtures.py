"""Bathroom and kitchen fittings. The wall is at y = 0."""

import cmath
import math

import numpy as np

from rendscope.geometry.plane import similarity
from rendscope.training.drawings.plan import Pen, drawn, rectangle


def _drain(pen: Pen, at: complex, radius: float = 0.025) -> None:
    radius *= pen.between(0.6, 1.5)
    if pen.chance(0.06):
        pen.box(at.real - radius, at.imag - radius, at.real + radius, at.imag + radius)
        return
    pen.arc(at, radius)
    if pen.chance(0.3):
        pen.arc(at, radius * pen.between(0.35, 0.75))
    if pen.chance(0.12):
        for way in (radius, 1j * radius):
            pen.line(at - way, at + way)


def _taps(pen: Pen, at: complex, way: complex = 1j) -> None:
    """At the rim, with the spout pointing `way`."""
    taps, style = (
        Pen(pen.rng),
        pen.pick("none", "none", "knobs", "spout", "spout", "both", "both", "hole", "holes"),
    )
    knob, size, apart = (
        pen.pick("disc", "disc", "cross", "box", "lever"),
        pen.between(0.012, 0.03),
        pen.between(0.05, 0.11),
    )
    for y in (-apart, apart) if style in ("knobs", "both", "holes") else ():
        if knob == "disc" or style == "holes":
            taps.arc(1j * y, size)
        elif knob == "cross":
            taps.cross(-size, y - size, size, y + size)
        else:
            taps.box(-size, y - size / 1.5, size * (1 if knob == "box" else 3), y + size / 1.5)
    if style in ("hole", "holes") or (style == "spout" and pen.chance(0.5)):
        taps.arc(0, size * 1.2)
    if style == "both" and pen.chance(0.3):
        taps.pad(-0.035, -apart - 0.04, 0.035, apart + 0.04, pen.between(0, 0.7))
    pen.stamp(taps.curves(), at, way)
    if style in ("spout", "both"):
        spout, long, half = Pen(pen.rng), pen.between(0.07, 0.2), pen.between(0.008, 0.022)
        tip = half * pen.pick(1, 1, 0.6)
        corners = [-0.015 - 1j * half, complex(long, -tip), complex(long, tip), -0.015 + 1j * half]
        spout.outline(corners, [half * pen.chance(0.6)])
        turned = way * cmath.rect(1, pen.between(-0.7, 0.7) * pen.chance(0.2))
        (pen.lay if pen.chance(0.35) else pen.stamp)(spout.curves().transformed(similarity(turned, at)))


def _bowl(pen: Pen, half: float, back: float, front: float, shape: str, grain: float) -> None:
    """A closed outline about x = 0. `grain`, from 0 to 1, sets its proportions."""
    long = front - back
    if shape == "oval":
        pen.arc(0.5j * (back + front), half, tall=long / 2)
    elif shape == "box":
        pen.box(-half, back, half, front, 0.12 * grain * (grain > 0.2), 0.15 * grain * (grain > 0.1))
    elif shape == "cut":
        cut = min(half, long / 2) * (0.3 + 0.4 * grain)
        pen.outline(rectangle(-half, back, half, front), [cut * (grain > 0.5)] * 2 + [cut] * 2, fullness=0)
    elif shape == "bowed":
        pen.outline(
            rectangle(-half, back, half, front - 0.3 * half * grain),
            [0.03 * (grain > 0.5)],
            [0, 0, 0.15 * grain, 0],
        )
    elif shape == "egg":
        waist, flat = back + long * (0.3 + 0.15 * grain), half * 0.6 * (grain * 7 % 1 > 0.5)
        pen.line(complex(-flat, back), complex(flat, back))
        for x, start in ((-half, -flat), (half, flat)):
            side, rise = complex(x, waist), 0.55j * (waist - back)
            pen.bezier(complex(start, back), complex(start + 0.55 * (x - start), back), side - rise, side)
            pen.bezier(side, side + 0.5j * (front - waist), complex(0.55 * x, front), 1j * front)
    else:  # a horseshoe
        nose, taper = min(long, half * (0.7 + 0.9 * grain)), 1 if grain * 11 % 1 < 0.6 else 0.55 + 0.4 * grain
        for x in (-half, half):
            pen.line(complex(x * taper, back), complex(x, front - nose))
        pen.arc(1j * (front - nose), half, 0, 180, nose)
        pen.bow(
            complex(-half * taper, back), complex(half * taper, back), -0.15 * half * (grain * 19 % 1 < 0.25)
        )


def toilet(pen: Pen) -> None:
    cistern, tank, long = pen.between(0.17, 0.28), pen.between(0.11, 0.24), pen.between(0.38, 0.56)
    half, rim, grain = pen.between(0.15, 0.2), pen.between(0.02, 0.06), pen.between(0, 1)
    shape = pen.pick(
        "oval", "oval", "oval", "horseshoe", "horseshoe", "horseshoe", "egg", "egg", "box", "cut"
    )
    long = 2 * half if shape == "oval" and pen.chance(0.25) else long
    hung = pen.chance(0.18)
    tank *= not hung
    neck = pen.pick(0, pen.between(0.01, 0.1), -pen.between(0, 0.07)) * (
        shape in ("oval", "egg") or pen.chance(0.2)
    )
    neck = pen.between(0.05, 0.12) if hung and shape in ("oval", "egg") else max(neck, -tank)
    back = tank + neck
    _bowl(pen, half, back, back + long, shape, grain)
    if hung or pen.chance(0.6):
        ledge, inner = rim + pen.between(0.02, 0.1) * pen.chance(0.5), shape if pen.chance(0.7) else "oval"
        _bowl(pen, half - rim, back + ledge, back + long - rim, inner, grain)
        if pen.chance(0.2):
            pen.line(complex(-half, back + 0.7 * ledge), complex(half, back + 0.7 * ledge))
    if pen.chance(0.25):
        pen.arc(
            1j * (back + long * pen.between(0.3, 0.55)),
            pen.between(0.025, 0.07),
            tall=pen.between(0.04, 0.09),
        )
    if (neck > 0 and (hung or pen.chance(0.8))) or (shape == "oval" and pen.chance(0.4)):
        share, flare, sag = (
            pen.between(0.5, 0.9),
            pen.between(0.8, 1.3),
            pen.between(-0.02, 0.02) * pen.chance(0.4),
        )
        meet = back + long / 2 * (1 - math.sqrt(1 - share**2)) * (shape in ("oval", "egg"))
        for side in (-1, 1):
            pen.bow(
                complex(side * share * flare * half, tank), complex(side * share * half, meet), side * sag
            )
        if hung:
            pen.line(-share * flare * half, share * flare * half)
    for x in (-0.09, 0.05) if pen.chance(0.15) else ():  # hinges
        pen.box(x, back + 0.005, x + 0.04, back + 0.03)
    if hung:
        if pen.chance(0.4):
            pen.pad(-0.08, -0.03, 0.08, 0, 0) if pen.chance(0.5) else pen.arc(0.04j, 0.025)
        return
    lid, style = Pen(pen.rng), pen.pick("box", "box", "box", "bowed", "cut", "pad")
    soft = pen.between(0, 1)
    for inset in (0, 0.02)[: 1 + pen.chance(0.25)]:
        if style == "pad":
            lid.pad(inset - cistern, inset, cistern - inset, tank - inset, soft)
        else:
            _bowl(lid, cistern - inset, inset, tank - inset, style, 0.5 * soft)
    (pen.lay if neck < 0 and pen.chance(0.8) else pen.stamp)(lid.curves())
    if pen.chance(0.35):
        pen.arc(0.5j * tank, pen.between(0.015, 0.04), tall=pen.between(0.015, 0.03))
    elif pen.chance(0.2):
        pen.box(0.03 - cistern, tank, 0.1 - cistern, tank + 0.02)


def urinal(pen: Pen) -> None:
    half, deep, rim = pen.between(0.14, 0.24), pen.between(0.24, 0.38), pen.between(0.02, 0.05)
    ledge, pointed = pen.between(0.03, 0.1) * pen.chance(0.7), pen.pick(0, pen.between(0.1, 0.6))
    if ledge:
        wing = half + pen.between(0, 0.06)
        pen.box(-wing, 0, wing, ledge, 0, 0.03 * pen.chance(0.4))
    for inset in (0, rim)[: 1 + pen.chance(0.8)]:
        x, back, front = half - inset, ledge + inset, deep - inset
        pen.line(complex(-x, back), complex(x, back))
        for side in (-x, x):
            shoulder = complex(side * (1 - pointed), (back + front) / 2 + 0.03)
            pen.bezier(complex(side, back), shoulder, complex(0.6 * side * (1 - pointed), front), 1j * front)
    if pen.chance(0.6):
        _drain(pen, 1j * (ledge + rim + 0.05), 0.02)


def bidet(pen: Pen) -> None:
    half, long, rim = pen.between(0.17, 0.2), pen.between(0.5, 0.62), pen.between(0.025, 0.05)
    ledge, grain = pen.between(0.1, 0.18), pen.between(0, 1)
    _bowl(pen, half, 0, long, pen.pick("horseshoe", "horseshoe", "egg", "box"), grain)
    _bowl(pen, half - rim, ledge, long - rim, pen.pick("horseshoe", "oval", "egg"), grain)
    _drain(pen, 1j * (ledge + pen.between(0.06, 0.15)), 0.02)
    pen.arc(0.5j * ledge, 0.02)
    _taps(pen, 0.5j * ledge)


def basin(pen: Pen) -> None:
    half, deep, rim = pen.between(0.19, 0.38), pen.between(0.32, 0.52), pen.between(0.015, 0.06)
    shape, grain = (
        pen.pick("oval", "oval", "horseshoe", "horseshoe", "box", "box", "bowed", "cut"),
        pen.between(0, 1),
    )
    half = deep / 2 if shape == "oval" and pen.chance(0.3) else half
    ledge = rim if pen.chance(0.25) else pen.between(0.06, 0.13)
    _bowl(pen, half, 0, deep, shape, grain)
    if shape not in ("oval", "horseshoe") or pen.chance(0.88):
        inner = shape if pen.chance(0.6) else pen.pick("oval", "oval", "box", "horseshoe")
        side = rim * (1 if inner == shape else 1.8) + 0.1 * (half > 0.3 and pen.chance(0.4))
        for inset in (0, 0.015)[: 1 + pen.chance(0.15)]:
            _bowl(pen, half - side - inset, ledge + inset, deep - rim - inset, inner, grain)
    if pen.chance(0.9):
        _drain(pen, 1j * deep * pen.between(0.38, 0.6), 0.02)
    _taps(pen, 1j * max(0.03, ledge / 2))


def kitchen_sink(pen: Pen) -> None:
    bowl, deep, rim = pen.between(0.3, 0.55), pen.between(0.4, 0.56), pen.between(0.015, 0.05)
    bowls = pen.pick([bowl], [bowl], [bowl, bowl], [bowl, bowl], [bowl, 0.5 * bowl], [1.4 * bowl])
    boards, board = pen.pick(0, 0, 0, 1, 1, 2), pen.between(0.28, 0.5)
    ledge, corner = pen.between(0.02, 0.1), pen.between(0.02, 0.1) * pen.chance(0.75)
    parts = [0.0] * (boards == 2) + bowls + [0.0] * (boards > 0)
    if boards == 1 and len(bowls) == 2 and pen.chance(0.3):
        parts = [bowls[0], 0, bowls[1]]
    wide = sum((part or board) + rim for part in parts) + rim
    round_bowl, doubled, ribs, ribbed = pen.chance(0.1), pen.chance(0.15), pen.count(3, 8), pen.chance(0.3)
    framed, place = pen.chance(0.4), pen.pick(0, 0, 0, -0.1j, 0.08 + 0.1j)
    undermounted = parts == [bowl] and pen.chance(0.4)
    for inset in (0, -0.012)[: (1 + pen.chance(0.15)) * (not undermounted)]:
        pen.box(inset, inset, wide - inset, deep - inset, corner * framed / 2)
    x = rim
    for part in parts:
        centre = complex(x + part / 2, (ledge + deep - rim) / 2)
        for inset in (0, 0.02)[: bool(part) * (1 + doubled)]:
            if round_bowl:
                pen.arc(centre, min(part, deep - rim - ledge) / 2 - inset)
            else:
                pen.box(x + inset, ledge + inset, x + part - inset, deep - rim - inset, corner)
        if part:
            _drain(pen, centre + place * (part > 0.3), 0.03)
        else:
            if framed:
                pen.box(x, ledge, x + board, deep - rim, corner)
            for y in np.linspace(ledge + 0.05, deep - 0.09, ribs):
                if ribbed:
                    pen.box(x + 0.03, y, x + board - 0.03, y + 0.015, corner)
                else:
                    pen.line(complex(x + 0.03, y), complex(x + board - 0.03, y))
        x += (part or board) + rim
    _taps(pen, complex(wide / 2 - board / 2 * (boards == 1), ledge / 2))


def bathtub(pen: Pen) -> None:
    tub, long, half, rim = (
        Pen(pen.rng),
        pen.between(1.4, 1.9),
        pen.between(0.33, 0.48),
        pen.between(0.03, 0.1),
    )
    head, grain = rim + pen.between(0, 0.1) * pen.chance(0.7), pen.between(0, 1)
    style = pen.pick(
        "rounded", "rounded", "nose", "nose", "horseshoe", "horseshoe", "oval", "free", "cut", "corner"
    )
    if style == "corner":
        side = pen.between(1.2, 1.5)
        pen.outline(
            [0j, side + 0j, side * (1 + 0.3j), side * (0.3 + 1j), side * 1j],
            bulges=[0, 0, 0.2 * pen.chance(0.8), 0, 0],
        )
        for inset in (0, 0.05)[: pen.count(1, 2)]:
            tub.arc(0, 0.46 * side - inset, tall=0.3 * side - inset)
        _drain(tub, 0.3 * side)
        pen.stamp(tub.curves(), 0.47 * side * (1 + 1j), cmath.rect(1, -math.pi / 4))
        return
    if style == "free" and grain < 0.4:
        tub.arc(0.5j * long, half, tall=long / 2)
    else:
        tub.box(-half, 0, half, long, half if style == "free" else 0.04 * pen.chance(0.25))
    corner = pen.between(0.04, 0.3)
    for inset in (0, pen.between(0.02, 0.07))[: 1 + pen.chance(0.25)]:
        x, y0, y1 = half - rim - inset, head + inset, long - rim - inset
        if style in ("horseshoe", "oval", "cut") or (style == "free" and grain < 0.4):
            _bowl(tub, x, y0, y1, "oval" if style == "free" else style, grain)
        elif style == "nose":
            narrow = x * (1 if grain < 0.6 else 0.8)
            corners = [complex(-narrow, y0), complex(narrow, y0), complex(x, y1), complex(-x, y1)]
            tub.outline(corners, [corner / 2 * (grain > 0.2)] * 2 + [x, x])
        else:
            tub.box(-x, y0, x, y1, half if style == "free" else corner)
    if pen.chance(0.85):
        _drain(tub, 1j * (head + pen.between(0.08, 0.25) if pen.chance(0.85) else long / 2))
    _taps(tub, 0.5j * head)
    pen.stamp(tub.curves(), 0, 1j, mirror=True)


def shower(pen: Pen) -> None:
    deep = pen.between(0.7, 1.1)
    wide, rim = deep if pen.chance(0.6) else deep * pen.between(1.1, 1.7), pen.between(0.02, 0.08)
    cut = pen.between(0.3, 0.6) * pen.chance(0.25)
    rim *= pen.chance(0.7) or bool(cut)
    soft, fullness = pen.between(0.03, 0.1) * pen.chance(0.4), 0.552 * pen.chance(0.65)
    for inset in sorted({0, rim, 1.6 * rim * pen.chance(0.15)}):
        x0, x1, y1, small = inset, wide - inset, deep - inset, soft * bool(inset)
        corners = [*rectangle(x0, x0, x1, y1)]
        if cut and not fullness:
            corners[2:3] = [complex(x1, deep - cut), complex(wide - cut, y1)]
        pen.outline(corners, [small, small, cut - inset, small] if cut and fullness else [small])
    drain = pen.pick(complex(wide, deep) / 2, complex(wide, deep) / 2, 0.2 + 0.2j, complex(0.2, deep / 2))
    radius, through = pen.between(0.025, 0.06), pen.chance(0.4)
    _drain(pen, drain, radius)
    if not cut and (not rim or pen.chance(0.5)):
        for corner in rectangle(rim, rim, wide - rim, deep - rim):
            pen.line(corner, drain + (not through) * radius * (corner - drain) / abs(corner - drain))
    if pen.chance(0.15):
        pen.box(wide / 2 - 0.012, 0, wide / 2 + 0.012, 0.2)
        pen.arc(complex(wide / 2, 0.27), 0.07)


def _burner(pen: Pen, rings: int, spokes: int, grate: bool) -> None:
    for ring in range(rings):
        pen.arc(0, 1 - ring / (rings + 0.5))
    for k in range(spokes):
        way = cmath.rect(1, math.tau * (k + 0.5 * grate) / spokes)
        pen.line(0.4 * way * (rings > 1), (1.55 if grate else 1.2) * way)
    if grate:
        pen.box(-1.15, -1.15, 1.15, 1.15, 0.3 * (rings % 2))


def stove(pen: Pen) -> None:
    columns, rows = pen.pick((2, 2), (2, 2), (2, 2), (2, 2), (2, 2), (3, 2), (2, 1))
    wide, deep = columns * pen.between(0.26, 0.38), pen.between(0.48, 0.66) * (1 if rows == 2 else 0.7)
    panel, hob = pen.between(0.06, 0.12) * pen.chance(0.6), Pen(pen.rng)
    burner = drawn(
        pen.rng, _burner, pen.pick(1, 1, 1, 2, 2, 3, 4), pen.pick(0, 0, 0, 0, 4, 4, 5, 8), pen.chance(0.12)
    )
    for inset in (0, 0.018)[: (1 + pen.chance(0.25)) * (panel > 0 or pen.chance(0.8))]:
        hob.box(inset, inset, wide - inset, deep - inset, 0.025 * pen.chance(0.3))
    if panel and pen.chance(0.6):
        hob.line(complex(0, deep - panel), complex(wide, deep - panel))
    knob = pen.pick("none", "disc", "disc", "box", "proud") if panel else "none"
    for x in np.linspace(0.2, 0.8, pen.count(4, 6) * (knob != "none")) * wide:
        if knob == "disc":
            hob.arc(complex(x, deep - panel / 2), 0.016)
        else:
            y = deep if knob == "proud" else deep - 0.7 * panel
            hob.box(x - 0.02, y, x + 0.02, y + 0.025)
    if pen.chance(0.2):  # the oven's door or handle
        hob.pad(0.08 * wide, deep, 0.92 * wide, deep + pen.between(0.02, 0.06), pen.between(0, 0.6))
    large = min(wide / columns, (deep - panel) / rows) * pen.between(0.27, 0.43)
    small, five = large * (1 if pen.chance(0.4) else pen.between(0.6, 0.85)), columns == 3 and pen.chance(0.5)
    for column in range(columns):
        for row in [0.5] if five and column == 1 else range(rows):
            centre = complex((column + 0.5) * wide / columns, (row + 0.5) * (deep - panel) / rows)
            hob.stamp(burner, centre, large if (column + row) % 2 else small)
    pen.stamp(hob.curves(), mirror=pen.chance(0.3))
