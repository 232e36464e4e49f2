"""Bathroom and kitchen fittings."""

import numpy as np

from rendscope.training.plan import Pen


def _drain(pen: Pen, at: complex, radius: float = 0.025) -> None:
    pen.arc(at, radius * pen.between(0.7, 1.3))
    if pen.chance(0.25):
        pen.arc(at, radius * 0.45)


def _taps(pen: Pen, at: complex, way: complex = 1j) -> None:
    """At the rim, with the spout pointing `way`."""
    taps, style = Pen(pen.rng), pen.pick("none", "knobs", "spout", "both", "hole")
    if style in ("knobs", "both"):
        for side in (-1, 1):
            taps.arc(0.08j * side, 0.018)
    if style in ("spout", "both"):
        taps.box(-0.015, -0.014, pen.between(0.08, 0.15), 0.014, 0.014 * pen.chance(0.5))
    if style == "hole":
        taps.arc(0, 0.016)
    pen.stamp(taps.curves(), at, way)


def _horseshoe(
    pen: Pen, x: float, half: float, back: float, front: float, nose: float, taper: float = 1
) -> None:
    """Two sides from y = `back`, closed by half an ellipse `nose` long that ends at y = `front`."""
    for side in (-half, half):
        pen.line(complex(x + side * taper, back), complex(x + side, front - nose))
    pen.arc(complex(x, front - nose), half, 0, 180, nose)


def toilet(pen: Pen) -> None:
    wide, tank, long = pen.between(0.38, 0.52), pen.between(0.14, 0.22), pen.between(0.42, 0.54)
    x, half, rim = wide / 2, pen.between(0.16, 0.19), pen.between(0.025, 0.05)
    style = pen.pick("oval", "oval", "horseshoe", "egg", "round")
    if style == "horseshoe" and pen.chance(0.3):
        tank = 0  # hung on the wall
    else:
        pen.box(0, 0, wide, tank, 0.02 * pen.chance(0.4), pen.between(0.02, 0.08) * pen.chance(0.5))
        if pen.chance(0.25):
            pen.box(0.02, 0.02, wide - 0.02, tank - 0.02, 0.02 * pen.chance(0.5))
        if pen.chance(0.35):
            pen.arc(complex(x, tank / 2), 0.022)
    inner = pen.chance(0.65) or not tank
    if style in ("oval", "round"):
        tall, neck = half if style == "round" else long / 2, pen.between(0.01, 0.05) * pen.chance(0.6)
        centre = complex(x, tank + neck + tall)
        pen.arc(centre, half, tall=tall)
        if inner:
            pen.arc(centre, half - rim, tall=tall - rim)
        if neck or pen.chance(0.6):
            for side in (-0.6, 0.6):
                pen.line(complex(x + side * half, tank), centre + complex(side * half, -0.8 * tall))
    elif style == "horseshoe":
        nose = pen.between(half, 0.3)
        _horseshoe(pen, x, half, tank, tank + long, nose, 1 if pen.chance(0.6) else pen.between(0.6, 0.9))
        if not tank:
            pen.line(x - half, x + half)
        if inner:
            _horseshoe(pen, x, half - rim, tank + 0.1, tank + long - rim, nose - rim)
            pen.bow(
                complex(x - half + rim, tank + 0.1),
                complex(x + half - rim, tank + 0.1),
                -0.04 * pen.chance(0.5),
            )
    else:
        for inset in (0, rim)[: 1 + inner]:
            back, tip = tank + 2 * inset, tank + long - inset
            for side in (inset - half, half - inset):
                pen.bezier(
                    complex(x + 0.65 * side, back),
                    complex(x + 1.3 * side, back + 0.15),
                    complex(x + side, tip),
                    complex(x, tip),
                )
            if inset:
                pen.line(complex(x - 0.65 * (half - inset), back), complex(x + 0.65 * (half - inset), back))
    if pen.chance(0.2):
        pen.arc(complex(x, tank + 0.2), 0.04, tall=pen.between(0.04, 0.06))


def basin(pen: Pen) -> None:
    wide, deep, rim = pen.between(0.42, 0.7), pen.between(0.36, 0.48), pen.between(0.025, 0.05)
    x, style = wide / 2, pen.pick("oval", "horseshoe", "box", "oval in box")
    if style == "oval":
        wide = deep if pen.chance(0.25) else wide
        x = wide / 2
        pen.arc(complex(x, deep / 2), x, tall=deep / 2)
    elif style == "horseshoe":
        pen.line(0, wide)
        _horseshoe(pen, x, x, 0, deep, deep * pen.between(0.45, 0.9))
    else:
        pen.box(0, 0, wide, deep, 0.02 * pen.chance(0.4), pen.between(0.02, 0.1) * pen.chance(0.6))
    ledge = pen.between(0.07, 0.11)
    if style == "box":
        pen.box(rim, ledge, wide - rim, deep - rim, pen.between(0.03, 0.1) * pen.chance(0.85))
    elif style == "horseshoe" and pen.chance(0.6):
        pen.line(complex(rim, ledge), complex(wide - rim, ledge))
        _horseshoe(pen, x, x - rim, ledge, deep - rim, (deep - rim - ledge) * pen.between(0.8, 1))
    else:
        ledge = rim if pen.chance(0.3) else ledge
        pen.arc(complex(x, (ledge + deep - rim) / 2), x - 1.4 * rim, tall=(deep - rim - ledge) / 2)
    _drain(pen, complex(x, deep * pen.between(0.42, 0.58)), 0.02)
    _taps(pen, complex(x, ledge / 2))


def kitchen_sink(pen: Pen) -> None:
    bowls, bowl, deep, rim = (
        pen.count(1, 2),
        pen.between(0.32, 0.45),
        pen.between(0.42, 0.52),
        pen.between(0.02, 0.04),
    )
    board, ledge = pen.between(0.3, 0.45) * pen.chance(0.5), pen.between(0.03, 0.09)
    wide, corner, round_bowl = (
        bowls * (bowl + rim) + rim + board,
        pen.between(0.03, 0.08) * pen.chance(0.75),
        pen.chance(0.1),
    )
    pen.box(0, 0, wide, deep, corner * pen.chance(0.6) / 2)
    for x in rim + np.arange(bowls) * (bowl + rim):
        centre = complex(x + bowl / 2, (ledge + deep - rim) / 2)
        if round_bowl:
            pen.arc(centre, min(bowl, deep - rim - ledge) / 2)
        else:
            pen.box(x, ledge, x + bowl, deep - rim, corner)
        _drain(pen, centre if pen.chance(0.8) else centre + 0.1 + 0.1j, 0.03)
    if board:
        for y in np.linspace(ledge + 0.04, deep - 0.07, pen.count(4, 7)):
            pen.line(complex(wide - board + 0.02, y), complex(wide - 0.05, y))
    _taps(pen, complex((wide - board) / 2, ledge / 2))


def sink(pen: Pen) -> None:
    (basin if pen.chance(0.55) else kitchen_sink)(pen)


def bathtub(pen: Pen) -> None:
    long, wide, rim = pen.between(1.45, 1.85), pen.between(0.68, 0.85), pen.between(0.04, 0.09)
    head, style = rim + pen.between(0, 0.08), pen.pick("rounded", "nose", "nose", "oval", "free")
    pen.box(0, 0, long, wide, wide if style == "free" else 0.03 * pen.chance(0.25))
    if style == "oval":
        pen.arc(complex(long, wide) / 2, long / 2 - rim, tall=wide / 2 - rim)
    elif style == "nose":
        well = Pen(pen.rng)
        if pen.chance(0.6):
            well.box(rim, head, wide - rim, long - rim, pen.between(0.04, 0.15), wide)
        else:
            taper = pen.between(0.8, 1.05)
            _horseshoe(well, wide / 2, wide / 2 - rim, head, long - rim, pen.between(0.2, 0.45), taper)
            well.line(*(complex(wide / 2 + side * taper * (wide / 2 - rim), head) for side in (-1, 1)))
        pen.stamp(well.curves(), 0, 1j, mirror=True)
    else:
        pen.box(head, rim, long - rim, wide - rim, wide if style == "free" else pen.between(0.08, 0.3))
    if pen.chance(0.85):
        _drain(pen, complex(head + pen.between(0.1, 0.22), wide / 2))
    _taps(pen, complex(head / 2, wide / 2), 1)


def shower(pen: Pen) -> None:
    deep = pen.between(0.75, 1.0)
    wide, rim = deep if pen.chance(0.65) else deep * pen.between(1.1, 1.5), pen.between(0.03, 0.06)
    if pen.chance(0.25):
        cut, bulge = pen.between(0.35, 0.55), 0.207 * pen.chance(0.7)
        for inset in (0, rim):
            a, b = complex(wide - inset, deep - cut), complex(wide - cut, deep - inset)
            pen.line(b, complex(inset, deep - inset), complex(inset, inset), complex(wide - inset, inset), a)
            pen.bow(a, b, -bulge * abs(b - a))
        _drain(pen, complex(1, 1) * pen.between(0.17, 0.4), 0.035)
        return
    rim *= pen.chance(0.65)
    sloped = not rim or pen.chance(0.5)
    pen.box(0, 0, wide, deep)
    if rim:
        pen.box(rim, rim, wide - rim, deep - rim, 0.06 * (not sloped and pen.chance(0.7)))
    drain = (
        complex(wide, deep) / 2 if pen.chance(0.65) else complex(0.2, 0.2 if pen.chance(0.5) else deep / 2)
    )
    radius, through = pen.between(0.03, 0.05), pen.chance(0.4)
    pen.arc(drain, radius)
    if sloped:
        for corner in (complex(x, y) for x in (rim, wide - rim) for y in (rim, deep - rim)):
            pen.line(corner, drain + (not through) * radius * (corner - drain) / abs(corner - drain))


def stove(pen: Pen) -> None:
    columns, rows = ((2, 2), (2, 2), (2, 2), (2, 2), (3, 2), (2, 1))[pen.count(0, 5)]
    wide, deep = columns * pen.between(0.27, 0.33), pen.between(0.5, 0.6) * (1 if rows == 2 else 0.7)
    panel, rings, spokes = 0.08 * pen.chance(0.5), pen.count(1, 3), pen.chance(0.25)
    pen.box(0, 0, wide, deep, 0.025 * pen.chance(0.3))
    if panel and pen.chance(0.5):
        pen.line(complex(0, deep - panel), complex(wide, deep - panel))
    if panel and pen.chance(0.7):
        for x in np.linspace(0.25, 0.75, pen.count(4, 5)) * wide:
            pen.arc(complex(x, deep - panel / 2), 0.015)
    large = min(wide / columns, (deep - panel) / rows) * pen.between(0.3, 0.42)
    small = large * (1 if pen.chance(0.45) else pen.between(0.65, 0.85))
    for column in range(columns):
        for row in range(rows):
            centre = complex((column + 0.5) * wide / columns, (row + 0.5) * (deep - panel) / rows)
            radius = large if (column + row) % 2 else small
            for ring in range(rings):
                pen.arc(centre, radius * (1 - ring / (rings + 0.5)))
            for way in (1, 1j, -1, -1j) if spokes else ():
                pen.line(centre + 0.4 * radius * way, centre + 1.15 * radius * way)
