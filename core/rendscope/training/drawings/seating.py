"""Tables and the chairs around them, as homes, offices and schools have them."""

import cmath
import math

import numpy as np
import shapely

from rendscope.geometry.curves import Curves
from rendscope.geometry.plane import similarity
from rendscope.training.drawings.clutter import oddment
from rendscope.training.drawings.kit import Kit, Thing
from rendscope.training.drawings.plan import Pen, drawn, extent, footprint, hidden_by, placed
from rendscope.training.drawings.symbols import furniture

Place = tuple[complex, complex]  # a point on a table's edge, and the way that a chair there faces


def _seated(kit: Kit, tops: list[Curves], places: list[Place], seat: Curves) -> list[Thing]:
    """Chairs stand off, touch the table or are tucked under it, where drafters often hide them."""
    pen, deep = Pen(kit.rng), extent(seat)[1].imag
    out = deep + pen.pick(pen.between(0.01, 0.2), pen.between(0.01, 0.08), 0, -deep * pen.between(0.1, 0.6))
    out = deep * pen.between(0.15, 0.5) if pen.chance(0.06) else out
    out = deep if kit.schematic and pen.chance(0.25) else out
    swivel, shuffle = pen.between(0.1, 0.6) * pen.chance(0.2), pen.between(0.02, 0.1) * pen.chance(0.25)
    centred, chairs = placed(seat, -0.5j * deep), []
    for at, way in places:
        if len(places) < 3 or pen.chance(0.96):
            middle = at + way * complex(
                pen.between(-shuffle, shuffle), deep / 2 - out + pen.between(-shuffle, shuffle)
            )
            chairs.append(
                centred.transformed(similarity(way * cmath.rect(1, pen.between(-swivel, swivel)), middle))
            )
    if deep / 2 < out < deep and pen.chance(0.6):
        cover = shapely.union_all([footprint(top) for top in tops])
        chairs = [hidden_by(chair, cover) for chair in chairs]
    return [*(("table", top) for top in tops), *(("chair", chair) for chair in chairs)]


def _repeated(pen: Pen, things: list[Thing], columns: int, rows: int, aisle: complex) -> list[Thing]:
    step = extent(Curves.join([curves for _, curves in things]))[1] + aisle
    return [
        (name, curves.transformed(similarity(shift=complex(column * step.real, row * step.imag))))
        for column in range(columns)
        for row in range(rows)
        for name, curves in things
    ]


def dining(kit: Kit, most: int = 3) -> list[Thing]:
    pen, seat = Pen(kit.rng), kit.seat()
    pitch = extent(seat)[1].real + pen.between(0.03, 0.35)
    if pen.chance(0.3):
        count = pen.count(2, 2 * most)
        radius = max(pen.between(0.3, 0.65), count * pitch / math.tau * 0.95)
        first, top = pen.between(0, 1.6), drawn(kit.rng, furniture.table, 2 * radius, 2 * radius, "round")
        ways = [cmath.rect(1, first + math.tau * k / count) for k in range(count)]
        return _seated(kit, [top], [(radius * (1 + 1j - 1j * way), way) for way in ways], seat)
    if pen.chance(0.07):  # at the corners of a square top
        side, ways = pen.between(0.7, 1.1), np.exp(1j * np.pi * (np.arange(4) / 2 + 0.25))
        reach = side * pen.between(0.3, 0.65)
        places: list[Place] = [(side * (0.5 + 0.5j) - 1j * reach * way, way) for way in ways]
        return _seated(kit, [drawn(kit.rng, furniture.table, side, side, "box")], places, seat)
    each, wide = pen.count(1, most), pen.between(0.65, 1.1) + 0.06 * most * pen.chance(0.5)
    shape = pen.pick("box", "box", "box", "box", "box", "boat", "round" if each < 3 else "boat")
    long = max(wide, each * pitch + pen.between(0, 0.4) + 0.6 * (shape != "box"))
    pieces = pen.count(2, 3) if shape == "box" and each > 2 and pen.chance(0.2) else 1
    top = drawn(kit.rng, furniture.table, long / pieces, wide, shape)
    places = [
        (complex(long / 2 + (k - (each - 1) / 2) * pitch, y), way)
        for k in range(each)
        for y, way in ((0, 1), (wide, -1))
    ]
    ends: list[Place] = [(0.5j * wide, -1j), (complex(long, wide / 2), 1j)]
    tops = [top.transformed(similarity(shift=k * long / pieces)) for k in range(pieces)]
    places += ends[: pen.pick(0, 0, 1, 2, 2)]
    for at, way in places if pen.chance(0.08) else ():  # plates
        for radius in (0.12, 0.08)[: 1 + (each % 2)]:
            pen.arc(at + 0.17j * way, radius)
    if pen.chance(0.1):
        pen.stamp(oddment(kit.rng), complex(long, wide) / 2, 0.3)
    return [*_seated(kit, tops, places, seat), ("ornament", pen.curves())]


def meeting(kit: Kit) -> list[Thing]:
    """Around one long table, or outside a horseshoe of small ones."""
    pen = Pen(kit.rng)
    if pen.chance(0.8):
        return dining(kit, pen.pick(6, 6, 9))
    seat, long, wide, count = kit.seat(), pen.between(1.2, 1.8), pen.between(0.5, 0.8), pen.count(1, 2)
    top, side = drawn(kit.rng, furniture.table, long, wide, "box"), count * long + wide
    starts = [(corner * side, 1j**k) for k, corner in enumerate((0, 1, 1 + 1j, 1j))][: pen.count(3, 4)]
    spots = [(at + way * long * k, way) for at, way in starts for k in range(count)]
    places = [(at + way * long * share, way) for at, way in spots for share in (0.25, 0.75)]
    return _seated(kit, [top.transformed(similarity(way, at)) for at, way in spots], places, seat)


def cafe(kit: Kit) -> list[Thing]:
    pen = Pen(kit.rng)
    aisle = complex(pen.between(0.1, 0.9), pen.between(0.1, 0.9))
    return _repeated(pen, dining(kit, 2), pen.count(1, 3), pen.count(1, 2), aisle)


def desks(kit: Kit, most: int = 2) -> list[Thing]:
    """A row, or two rows face to face."""
    pen, seat = Pen(kit.rng), kit.seat()
    long, wide = pen.between(0.9, 2), pen.between(0.5, 0.9)
    top, gap = drawn(kit.rng, furniture.table, long, wide, "box"), pen.between(0.01, 0.1) * pen.chance(0.35)
    sitters = [0.25, 0.75] if long > 1.4 and pen.chance(0.2) else [pen.pick(0.5, 0.5, pen.between(0.3, 0.7))]
    extras = [placed(kit.take("desk things")[1], complex(long * sitters[0], 0.05))] * pen.chance(0.2)
    if pen.chance(0.15):  # a pedestal or a return
        side = pen.pick(0, wide)
        extras.append(drawn(kit.rng, Pen.box, long - 0.42, side, long, side + pen.between(0.4, 0.6)))
    tops, places, things = list[Curves](), [], []
    for row in (1, -1)[: 1 + (most > 2 and pen.chance(0.6))]:
        for x in np.arange(pen.count(1, most) if row == 1 else len(tops)) * (long + gap):
            move = similarity(1, complex(x, row * gap / 2), row < 0)
            tops.append(top.transformed(move))
            places += [
                (complex(x + share * long, row * (wide + gap / 2)), complex(-row)) for share in sitters
            ]
            things += [("ornament", extra.transformed(move)) for extra in extras]
    return _seated(kit, tops, places, seat) + things


def benches(kit: Kit) -> list[Thing]:
    return desks(kit, 5)


def cubicles(kit: Kit) -> list[Thing]:
    """Corner desks, mirrored into clusters, with or without screens."""
    pen, seat = Pen(kit.rng), kit.seat()
    long, wing, deep = pen.between(1.4, 2.3), pen.between(1.3, 2.2), pen.between(0.5, 0.8)
    screen = pen.between(0.02, 0.05) * pen.chance(0.6)
    if pen.chance(0.6):
        tops = [drawn(kit.rng, furniture.corner_desk, long, wing, deep)]
    else:
        tops = [drawn(kit.rng, Pen.box, *box) for box in ((0, 0, long, deep), (0, deep, 0.8 * deep, wing))]
    facing = pen.pick(
        (complex(deep + 0.5, deep), -1 + 0j), (complex(deep + 0.2, deep + 0.2), cmath.rect(1, 0.75 * math.pi))
    )
    unit = _seated(kit, tops, [facing], seat)
    if screen:
        walls = Pen(kit.rng)
        walls.box(-2 * screen, -2 * screen, long, 0)
        walls.box(-2 * screen, 0, 0, wing + pen.between(0, 0.5) * pen.chance(0.5))
        unit.append(("screen", walls.curves()))
    flips = pen.pick([(1, False)], [(1, False), (-1, True)], [(1, False), (-1, True), (1, True), (-1, False)])
    shifted = [(name, curves.transformed(similarity(shift=screen * (1 + 1j)))) for name, curves in unit]
    cluster = [
        (name, curves.transformed(similarity(way, 0, flip)))
        for way, flip in flips
        for name, curves in shifted
    ]
    return _repeated(pen, cluster, pen.pick(1, 1, 2), 1, pen.pick(0, 0.1, 0.8))


def classroom(kit: Kit) -> list[Thing]:
    pen, seat = Pen(kit.rng), kit.seat()
    each, pitch = pen.pick(1, 1, 2, 2, 3, 5), extent(seat)[1].real + pen.between(0.08, 0.35)
    top = drawn(kit.rng, furniture.table, each * pitch, pen.between(0.35, 0.65), "box")
    unit = _seated(kit, [top], [(complex((k + 0.5) * pitch), 1) for k in range(each)], seat)
    aisle = complex(pen.between(0.05, 0.7) * pen.chance(0.75), pen.between(0.1, 0.6))
    return _repeated(pen, unit, pen.count(1, 6 // each), pen.count(2, 4), aisle)


def seat_rows(kit: Kit) -> list[Thing]:
    pen, seat = Pen(kit.rng), kit.seat()
    aisle = complex(pen.between(0.02, 0.25) * (kit.schematic or pen.chance(0.7)), pen.between(0.25, 0.6))
    return _repeated(pen, [("chair", seat)], pen.count(3, 7), pen.count(1 + kit.schematic, 4), aisle)


def bar(kit: Kit) -> list[Thing]:
    pen = Pen(kit.rng)
    seat, count = kit.take(pen.pick("plain seat", "chair"))[1], pen.count(2, 5)
    top = drawn(kit.rng, furniture.table, 0.65 * count + 0.2, pen.between(0.4, 0.9), "box")
    return _seated(kit, [top], [(complex(0.42 + 0.65 * k), 1) for k in range(count)], seat)


def lounge(kit: Kit) -> list[Thing]:
    pen, sofa = Pen(kit.rng), kit.take("sofa")[1]
    size = extent(sofa)[1]
    things = [("sofa", placed(sofa, 0))]
    if pen.chance(0.75):
        long, shape = pen.between(0.6, 1.3), pen.pick("box", "box", "box", "round")
        wide = long if long < 0.85 and pen.chance(0.6) else pen.between(0.45, 0.7)
        top = drawn(kit.rng, furniture.table, long, wide, shape)
        things.append(("table", placed(top, 1j * (size.imag + pen.between(0.2, 0.45)))))
    if pen.chance(0.15):
        things.append(("sofa", placed(sofa, 1j * (2 * size.imag + 1.4), -1)))
    seat, turn = kit.take("armchair")[1], pen.between(0, 0.7) * pen.chance(0.4)
    for side in (1, -1)[: pen.count(0, 2)]:
        at = complex(side * (size.real / 2 + 0.8), size.imag + 0.65 + turn)
        things.append(("chair", placed(seat, at, side * 1j * cmath.rect(1, side * turn))))
    if pen.chance(0.3):
        things.append(("cupboard", placed(kit.take("night stand")[1], size.real / 2 + 0.33)))
    if pen.chance(0.2):
        rug = drawn(kit.rng, Pen.box, -size.real * 0.55, size.imag * 0.7, size.real * 0.55, size.imag + 1.35)
        cover = shapely.union_all([footprint(curves) for _, curves in things])
        things.append(("rug", hidden_by(rug, cover) if pen.chance(0.6) else rug))
    return things
