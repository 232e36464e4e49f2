"""Beds and tables, and the cupboards and appliances that are easily taken for furniture."""

import cmath
import math

import numpy as np

from rendscope.training.drawings.plan import Pen, drawn, rectangle


def bed(pen: Pen) -> None:
    double = pen.chance(0.6)
    wide, long = pen.between(1.3, 2) if double else pen.between(0.75, 1.1), pen.between(1.85, 2.15)
    head, fold = pen.between(0.03, 0.12) * pen.chance(0.45), pen.between(0.42, 0.72)
    corner = pen.between(0.03, 0.15) * pen.chance(0.45)
    pen.box(0, head, wide, long, corner * pen.chance(0.5), corner)
    over = pen.between(0.02, 0.06) * pen.chance(0.4)
    if head:
        pen.pad(-over, 0, wide + over, head, pen.between(0, 0.6))
        if pen.chance(0.3):
            pen.box(-over, long, wide + over, long + head)
    if pen.chance(0.15):
        pen.box(0.04, head + 0.04, wide - 0.04, long - 0.04, corner)
    pillows = (1 + (double and pen.chance(0.9))) * pen.chance(0.85)
    margin, soft, tilt = pen.between(0.03, 0.16), pen.between(0, 1.3), 0.15 * pen.chance(0.2)
    y0, y1 = head + pen.between(0.02, 0.1), fold - pen.between(0.02, 0.12)
    for k in range(pillows):
        half, pillow = complex(wide / pillows / 2 - margin, (y1 - y0) / 2), Pen(pen.rng)
        for inset in (0, 0.04)[: 1 + (soft * 41 % 1 < 0.15)]:
            box = -half.real + inset, -half.imag + inset, half.real - inset, half.imag - inset
            if soft < 1:
                pillow.pad(*box, soft)
            elif soft < 1.22:
                pillow.outline(rectangle(*box), bulges=[-0.04, -0.08])
            else:
                pillow.arc(0, box[2], tall=box[3])
        for lift in (0, 0.1)[: 1 + (soft * 53 % 1 < 0.15)]:
            shown = Pen(pen.rng)
            at = complex((k + 0.5) * wide / pillows, (y0 + y1) / 2 + lift)
            shown.stamp(pillow.curves(), at, cmath.rect(1, pen.between(-tilt, tilt)))
            (pen.lay if lift else pen.stamp)(shown.curves())
    cover = (
        pen.pick("turned", "turned", "band", "band", "line", "bare", "quilt", "slash")
        if pillows
        else "turned"
    )
    sag = pen.between(-0.08, 0.08) * pen.chance(0.35)
    if cover == "quilt":
        pen.lay(drawn(pen.rng, Pen.pad, -0.04, fold, wide + 0.04, long + 0.04, pen.between(0.3, 1)))
    elif cover != "bare":
        pen.bow(1j * fold, complex(wide, fold), sag)
    if cover in ("band", "quilt"):
        y = fold + pen.between(0.08, 0.35)
        pen.bow(1j * y, complex(wide, y + pen.between(-0.05, 0.3) * pen.chance(0.3)), sag)
    elif cover == "slash":
        pen.line(1j * fold, complex(wide, long))
    elif cover == "turned":
        top = complex(wide * pen.between(0, 0.65) * pen.chance(0.7), fold)
        side = complex(wide, fold + pen.between(0.25, 0.8))
        along = (side - top) / abs(side - top)
        tip = top + (complex(wide, fold) - top).conjugate() * along**2
        pen.outline([top, side, tip], [0, 0, 0.06 * bool(sag)], [sag / 2])
    for y in (long - 0.5, long - 0.2)[: pen.pick(0, 0, 0, 0, 0, 1, 2)]:
        pen.bow(1j * y, complex(wide, y), sag)
    for _ in range(pen.count(2, 8) * pen.chance(0.12)):  # creases
        at = complex(pen.between(0.2, wide - 0.2), pen.between(fold + 0.3, long - 0.3))
        pen.bow(at, at + cmath.rect(pen.between(0.1, 0.3), pen.between(0, math.tau)), 0.03)


def table(pen: Pen, long: float, wide: float, shape: str) -> None:
    """From the origin. `shape` is box, round, or boat."""
    soft = pen.between(0.3, 0.8) * pen.chance(0.2)
    for inset in (0, pen.between(0.02, 0.08))[: 1 + pen.chance(0.14)]:
        box = inset, inset, long - inset, wide - inset
        if shape == "round":
            pen.arc(complex(long, wide) / 2, long / 2 - inset, tall=wide / 2 - inset)
        elif shape == "box":
            pen.pad(*box, soft)
        elif long * 97 % 1 < 0.5:
            pen.box(*box, wide)
        else:
            pen.outline(rectangle(*box), [0.05 * bool(soft)], [0.08 * wide / long, 0.1 * bool(soft)])
    if pen.chance(0.05):
        pen.line(long / 2, complex(long / 2, wide))
    elif shape == "box" and pen.chance(0.04):
        pen.cross(0, 0, long, wide)
    elif shape == "box" and pen.chance(0.05):  # legs
        for corner in rectangle(0.07, 0.07, long - 0.07, wide - 0.07):
            x, y = corner.real, corner.imag
            pen.box(x - 0.03, y - 0.03, x + 0.03, y + 0.03) if long * 59 % 1 < 0.5 else pen.arc(corner, 0.03)
    elif pen.chance(0.05):  # glass, or the grain of wood
        way, at = pen.pick(1 + 1j, 1 + 1j, 2) * wide / 8, complex(long, wide) / 2
        for k in range(pen.count(2, 6)):
            at += 0.04j * way / abs(way)
            pen.line(at - way * (1 + k % 2) / 2, at + way * (1 + k % 2) / 2)


def corner_desk(pen: Pen, long: float, wing: float, deep: float) -> None:
    """Along both axes."""
    corners = [0j, long + 0j, complex(long, deep), complex(deep, deep), complex(deep, wing), 1j * wing]
    tip = 0.05 * pen.chance(0.2)
    pen.outline(
        corners,
        [0, 0, tip, pen.between(0.1, 0.4) * pen.chance(0.6), tip, 0],
        fullness=0.552 * pen.chance(0.7),
    )


def desk_things(pen: Pen) -> None:
    """A screen and what goes with it, about x = 0."""
    half = pen.between(0.17, 0.28)
    pen.pad(-half, 0.1, half, 0.1 + pen.pick(0.03, 0.05, 0.25), pen.between(0, 1))
    if pen.chance(0.6):
        pen.polygon(0.1j - 0.1, 0.1j + 0.1, 0.07 + 0.03j, -0.07 + 0.03j)
    if pen.chance(0.7):
        pen.pad(-0.21, 0.38, 0.21, 0.52, pen.between(0, 0.6))
        for x in np.linspace(-0.19, 0.14, pen.pick(0, 0, 1, 6)):
            pen.box(x, 0.4, x + 0.05, 0.5)
        if pen.chance(0.5):
            pen.arc(0.3 + 0.45j, 0.03, tall=0.05)


def _cupboard_doors(pen: Pen, wide: float, deep: float) -> None:
    """Ajar, with or without their swings. They are not counted as doors."""
    count, opened, swings = math.ceil(wide / 0.6), pen.pick(15, 20, 30, 30, 45), pen.chance(0.7)
    leaf = Pen(pen.rng)
    leaf.line(0, cmath.rect(wide / count, math.radians(opened)))
    if swings:
        leaf.arc(0, wide / count, 0, opened)
    for k in range(count):
        pen.stamp(leaf.curves(), complex((k + k % 2) * wide / count, deep), -1 if k % 2 else 1, bool(k % 2))


def cupboard(pen: Pen) -> None:
    style = pen.pick(
        "plain", "crossed", "slash", "hangers", "hangers", "doors", "doors", "washer", "shelves", "screen"
    )
    wide, deep = pen.between(0.5, 2), pen.between(0.3, 0.65)
    if style == "washer":
        wide = deep = 0.6
        for radius in (0.22, 0.17)[: pen.count(0, 2)]:
            pen.arc(0.3 + 0.33j, radius)
        pen.line(0.08j, 0.6 + 0.08j)
    pen.box(0, 0, wide, deep)
    if style in ("plain", "crossed", "hangers", "doors") and pen.chance(0.2):
        _cupboard_doors(pen, wide, deep)
    if style == "crossed":
        pen.cross(0, 0, wide, deep)
    elif style == "slash":
        pen.line(0, complex(wide, deep))
    elif style == "hangers":
        thick, swing = 0.02 * pen.chance(0.3), 0.06 * pen.chance(0.7)
        for y in {deep / 2, deep / 2 + 0.02 * pen.chance(0.5)}:
            pen.line(1j * y, complex(wide, y))
        for x in np.arange(0.1, wide - 0.08, pen.between(0.07, 0.2)):
            lean, at = complex(pen.between(-swing, swing), 0.38 * deep), complex(x, deep / 2)
            pen.polygon(at - lean, at + lean, at + lean + thick, at - lean + thick)
    elif style == "doors":
        pen.line(complex(0, deep - 0.03), complex(wide, deep - 0.03))
        pen.line(complex(wide / 2, deep - 0.03), complex(wide / 2, deep))
        for x in (wide / 2 - 0.12, wide / 2 + 0.04)[: pen.count(0, 2)]:
            pen.box(x, deep, x + 0.08, deep + 0.03)
    elif style == "shelves":
        for x in np.linspace(0, wide, pen.count(3, 6))[1:-1]:
            pen.line(x, complex(x, deep))
    elif style == "screen":
        pen.box(0.1 * wide, 0.5 * deep, 0.9 * wide, 0.65 * deep)
        pen.bow(complex(0.3 * wide, 0.5 * deep), complex(0.7 * wide, 0.5 * deep), -0.25 * deep)


def night_stand(pen: Pen) -> None:
    side = pen.between(0.35, 0.55)
    centre = complex(side, side) / 2
    pen.arc(centre, side / 2) if pen.chance(0.1) else pen.box(0, 0, side, side)
    for radius in (0.12, 0.06)[: pen.count(0, 2)]:
        pen.arc(centre, radius)
    if pen.chance(0.4):
        pen.cross(side / 2 - 0.1, side / 2 - 0.1, side / 2 + 0.1, side / 2 + 0.1)
