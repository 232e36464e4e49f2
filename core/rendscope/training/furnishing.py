"""What stands in each kind of room, and where."""

import cmath
import math
from collections.abc import Callable

import numpy as np
import shapely
from numpy.random import Generator

from rendscope.geometry.clipping import clip
from rendscope.geometry.curves import Curves, enclosing
from rendscope.geometry.plane import similarity
from rendscope.training.clutter import oddment
from rendscope.training.plan import Pen, Scene
from rendscope.training.symbols import fixtures, furniture, openings

Things = list[tuple[str, Curves]]


def drawn(rng: Generator, family: Callable[..., None], *sizes: float) -> Curves:
    pen = Pen(rng)
    family(pen, *sizes)
    return pen.curves()


def _size(curves: Curves) -> complex:
    x0, y0, x1, y1 = enclosing(curves.boxes())
    return complex(x1 - x0, y1 - y0)


def _at(curves: Curves, place: complex, way: complex = 1) -> Curves:
    """With the middle of its back at `place`, facing `way` times +y."""
    x0, y0, x1, _ = enclosing(curves.boxes())
    return curves.transformed(similarity(way, place - way * complex((x0 + x1) / 2, y0)))


def _dining(pen: Pen) -> Things:
    seat, rounded = drawn(pen.rng, furniture.chair), pen.chance(0.35)
    deep, each = _size(seat).imag, pen.count(1, 3)
    wide = pen.between(0.9, 1.4) if rounded else pen.between(0.75, 1.05)
    long = wide if rounded else max(wide, each * pen.between(0.62, 0.75))
    out, centre = (
        deep + (pen.between(0.02, 0.12), 0, -pen.between(0.05, 0.2))[pen.count(0, 2)],
        complex(long, wide) / 2,
    )
    if rounded:
        ways = [
            cmath.rect(1, math.tau * k / n)
            for n in [pen.count(3, 4 + int(wide > 1.15) * 2)]
            for k in range(n)
        ]
        places = [(centre - 1j * way * (wide / 2 + out), way) for way in ways]
    else:
        places = [
            (complex((k + 0.5) * long / each, y), way)
            for k in range(each)
            for y, way in ((-out, 1), (wide + out, -1))
        ]
        places += [(complex(-out, wide / 2), -1j), (complex(long + out, wide / 2), 1j)] * pen.chance(0.5)
    top = drawn(pen.rng, furniture.table, long, wide, rounded)
    return [
        ("table", top),
        *(("chair", chair) for chair in _tucked(pen, [_at(seat, *place) for place in places], top)),
    ]


def _tucked(pen: Pen, chairs: list[Curves], top: Curves) -> list[Curves]:
    """Drafters often hide the part of a chair that is under the table."""
    if pen.chance(0.5):
        return chairs
    around = shapely.box(-20, -20, 20, 20) - shapely.linestrings(top.flatten()[0]).convex_hull
    return [clip(chair, around)[0] for chair in chairs]


def _desks(pen: Pen) -> Things:
    long, wide = pen.between(1.1, 1.7), pen.between(0.6, 0.8)
    top, seat = drawn(pen.rng, furniture.table, long, wide, False), drawn(pen.rng, furniture.chair)
    things, swivel = [], pen.chance(0.4) * 0.4
    for x in np.arange(pen.count(1, 3)) * (long + 0.05 * pen.chance(0.4)):
        place = complex(x, wide + _size(seat).imag + pen.between(-0.1, 0.15))
        things += [
            ("table", _at(top, x)),
            ("chair", _at(seat, place, -cmath.rect(1, pen.between(-swivel, swivel)))),
        ]
    return things


def _seat_rows(pen: Pen) -> Things:
    seat = drawn(pen.rng, furniture.chair)
    pitch, columns = _size(seat).real + pen.between(0, 0.2) * pen.chance(0.8), pen.count(2, 5)
    return [
        ("chair", _at(seat, complex(k * pitch, 0.9 * row)))
        for row in range(pen.count(1, 2))
        for k in range(columns)
    ]


def _lounge(pen: Pen) -> Things:
    sofa = drawn(pen.rng, furniture.sofa)
    size = _size(sofa)
    things = [("sofa", _at(sofa, 0))]
    if pen.chance(0.7):
        top = drawn(pen.rng, furniture.table, pen.between(0.8, 1.2), pen.between(0.5, 0.65), pen.chance(0.3))
        things.append(("table", _at(top, 1j * (size.imag + pen.between(0.25, 0.45)))))
    seat = drawn(pen.rng, furniture.armchair)
    for side in (1, -1)[: pen.count(0, 2)]:
        things.append(
            ("chair", _at(seat, complex(side * (size.real / 2 + 0.75), size.imag + 0.65), side * 1j))
        )
    return things


def _sleeping(pen: Pen) -> Things:
    bed, stand = drawn(pen.rng, furniture.bed), drawn(pen.rng, furniture.night_stand)
    apart = (_size(bed) + _size(stand)).real / 2 + 0.06 * pen.chance(0.6)
    return [
        ("bed", _at(bed, 0)),
        *(("cupboard", _at(stand, side * apart)) for side in (1, -1)[: pen.count(0, 2)]),
    ]


def _counter(pen: Pen, fittings: list[tuple[str, Curves]]) -> Things:
    things, x, deep = [], pen.between(0.1, 0.5), pen.between(0.6, 0.66)
    for name, curves in fittings:
        size = _size(curves)
        things.append(
            (name, _at(curves, complex(x + size.real / 2, (deep - size.imag) / 2 * pen.chance(0.85))))
        )
        x += size.real + pen.between(0.15, 0.6)
    top = Pen(pen.rng)
    top.box(0, 0, x, deep)
    return [*things, ("cupboard", top.curves())]


def _kitchen(pen: Pen) -> Things:
    return _counter(
        pen, [("sink", drawn(pen.rng, fixtures.kitchen_sink)), ("stove", drawn(pen.rng, fixtures.stove))]
    )


def _washing(pen: Pen) -> Things:
    basin = "sink", drawn(pen.rng, fixtures.basin)
    return _counter(pen, [basin] * pen.count(1, 2)) if pen.chance(0.35) else [basin]


def _single(name: str, family: Callable[[Pen], None]) -> Callable[[Pen], Things]:
    return lambda pen: [(name, drawn(pen.rng, family))]


def _ornament(pen: Pen) -> Things:
    return [("ornament", oddment(pen.rng).transformed(similarity(pen.between(0.3, 0.9))))]


_TOILET, _BATHTUB = _single("toilet", fixtures.toilet), _single("bathtub", fixtures.bathtub)
_SHOWER, _CUPBOARD = _single("shower", fixtures.shower), _single("cupboard", furniture.cupboard)
ROOMS: dict[str, list[Callable[[Pen], Things]]] = {
    "Bath": [_BATHTUB, _TOILET, _washing, _SHOWER],
    "Shower": [_SHOWER, _TOILET, _washing, _CUPBOARD],
    "Kitchen": [_kitchen, _dining, _CUPBOARD],
    "Bedroom": [_sleeping, _CUPBOARD, _desks],
    "Living": [_lounge, _dining, _CUPBOARD, _ornament],
    "Office": [_desks, _desks, _seat_rows, _CUPBOARD, _ornament],
    "Hall": [_single("stairs", openings.stairs), _CUPBOARD, _ornament],
}


def furnish(scene: Scene, pen: Pen, kind: str, room: shapely.Geometry, taken: list[shapely.Geometry]) -> None:
    """Add what fits in a rectangular room without touching `taken`, to which its footprints are added."""
    x0, y0, x1, y1 = room.bounds
    corners = [complex(x0, y0), complex(x1, y0), complex(x1, y1), complex(x0, y1)]
    inside, standoff = room.buffer(1e-3), pen.between(0.01, 0.06) * pen.chance(0.55)
    for arrangement in ROOMS[kind]:
        things = [(name, curves) for name, curves in arrangement(pen) if len(curves)]
        left, back, right, front = enclosing(Curves.join([curves for _, curves in things]).boxes())
        for _ in range(12):
            side = pen.count(0, 3)
            wall = corners[(side + 1) % 4] - corners[side]
            slack, way = abs(wall) - (right - left) - 2 * standoff, wall / abs(wall)
            along = standoff + slack * min(1, max(0, pen.between(-0.3, 1.3)))
            away = pen.between(0.3, 1.5) if arrangement in (_dining, _seat_rows) else standoff
            origin = corners[side] + way * complex(along - left, away - back)
            low, high = (origin + way * corner for corner in (complex(left, back), complex(right, front)))
            space = shapely.box(low.real, low.imag, high.real, high.imag)
            if inside.covers(space) and not shapely.intersects(space, taken).any():
                taken.append(space)
                for name, curves in things:
                    scene.add(name, curves.transformed(similarity(way, origin)))
                break


def loose_symbol(rng: Generator) -> tuple[str, Curves]:
    """Anything that can be told without a room around it, as in a legend or a block library."""
    pen = Pen(rng)
    wall = pen.between(0.1, 0.3)
    families: list[tuple[str, Callable[[Pen], None]]] = [
        ("door", lambda pen: openings.door(pen, pen.between(0.7, 1.5), wall)),
        ("window", lambda pen: openings.window(pen, pen.between(0.8, 2), wall)),
        ("stairs", openings.stairs),
        ("toilet", fixtures.toilet),
        ("sink", fixtures.sink),
        ("bathtub", fixtures.bathtub),
        ("shower", fixtures.shower),
        ("stove", fixtures.stove),
        ("bed", furniture.bed),
        ("sofa", furniture.sofa),
        ("chair", furniture.chair),
        ("chair", furniture.armchair),
        ("cupboard", furniture.cupboard),
    ]
    name, family = families[pen.count(0, len(families) - 1)]
    return name, drawn(rng, family)
