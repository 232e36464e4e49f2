"""What stands in each kind of room, and where."""

import cmath
from collections.abc import Callable

import numpy as np
import shapely

from rendscope.geometry.curves import Curves, enclosing
from rendscope.geometry.plane import similarity
from rendscope.training.drawings import seating
from rendscope.training.drawings.backdrops.machine_parts import MECHANICAL
from rendscope.training.drawings.clutter import oddment
from rendscope.training.drawings.kit import FAMILIES, Kit, Thing
from rendscope.training.drawings.plan import Pen, Scene, drawn, extent, placed, rectangle
from rendscope.training.drawings.restyling import restyle
from rendscope.training.drawings.symbols import openings

Arrangement = Callable[[Kit], list[Thing]]


def _sleeping(kit: Kit) -> list[Thing]:
    pen, bed, stand = Pen(kit.rng), kit.take("bed")[1], kit.take("night stand")[1]
    apart = (extent(bed)[1] + extent(stand)[1]).real / 2 + 0.06 * pen.chance(0.6)
    things = [("bed", placed(bed, 0))]
    things += [("cupboard", placed(stand, side * apart)) for side in (1, -1)[: pen.count(0, 2)]]
    return things + [("bed", placed(bed, 2 * apart))] * (apart < 0.85 and pen.chance(0.3))


def _counter(pen: Pen, fittings: list[Thing]) -> list[Thing]:
    things, top, x, deep = [], Pen(pen.rng), pen.between(0.05, 0.5), pen.between(0.55, 0.68)
    units = pen.chance(0.3)
    for name, curves in fittings:
        size = extent(curves)[1]
        back = max(0, deep - size.imag) / 2 * pen.chance(0.85)
        things.append((name, placed(curves, complex(x + size.real / 2, back))))
        x += size.real + pen.between(0.1, 0.6)
        if units:
            top.line(x - 0.05, complex(x - 0.05, deep))
    wing = pen.between(0.6, 1.5) * pen.chance(0.25)
    if wing:
        top.polygon(
            0, x + deep, complex(x + deep, deep + wing), complex(x, deep + wing), complex(x, deep), 1j * deep
        )
    else:
        top.box(0, 0, x, deep)
    if pen.chance(0.2):  # the cupboards above
        top.line(0.33j, x + 0.33j)
    return [*things, ("cupboard", top.curves())]


def _kitchen(kit: Kit) -> list[Thing]:
    pen = Pen(kit.rng)
    fittings = pen.pick(["kitchen sink", "stove"], ["stove"], ["kitchen sink"])
    things = _counter(pen, [kit.take(name) for name in fittings])
    if pen.chance(0.45):
        name, curves = kit.take(pen.pick("fridge", "fridge", "fridge", "washer"))
        things.append((name, placed(curves, complex(-extent(curves)[1].real / 2 - 0.03, 0.03))))
    return things


def _washing(kit: Kit, most: int = 2) -> list[Thing]:
    pen, basin = Pen(kit.rng), kit.take("basin")
    if pen.chance(0.45):
        return _counter(pen, [basin] * pen.count(1, most))
    pitch = extent(basin[1])[1].real + pen.between(0.05, 0.4)
    return [("sink", placed(basin[1], k * pitch)) for k in range(pen.count(1, most - 1))]


def _stalls(kit: Kit) -> list[Thing]:
    pen, toilet = Pen(kit.rng), kit.take("toilet")[1]
    wide, deep, thick = (
        pen.between(0.8, 1.1),
        pen.between(1.25, 1.7),
        pen.between(0.02, 0.1) * pen.chance(0.7),
    )
    clear, inward, off = pen.between(0.55, 0.7), pen.chance(0.6), pen.between(0, 0.08) * pen.chance(0.5)
    door, screens, things = drawn(kit.rng, openings.door, clear, thick), Pen(kit.rng), []
    for x in np.arange(pen.count(2, 4)) * wide:
        things.append(("toilet", placed(toilet, complex(x + wide / 2, off))))
        things.append(
            ("door", door.transformed(similarity(1, complex(x + 0.1, deep + thick * (not inward)), inward)))
        )
        for box in ((x + wide - thick, 0, x + wide, deep), (x, deep, x + 0.1, deep + thick)):
            screens.polygon(*rectangle(*box))
        screens.polygon(*rectangle(x + 0.1 + clear, deep, x + wide, deep + thick))
    return [*things, ("wall", screens.curves())]


def _storage(kit: Kit) -> list[Thing]:
    """Lockers, shelves or cabinets side by side."""
    pen = Pen(kit.rng)
    unit = kit.take("cupboard")[1]
    if pen.chance(0.6):
        unit = drawn(kit.rng, Pen.box, 0, 0, pen.between(0.3, 1.1), pen.between(0.3, 0.6))
    pitch = extent(unit)[1].real + 0.03 * pen.chance(0.3)
    return [("cupboard", placed(unit, k * pitch)) for k in range(pen.count(1, 1 + int(3 / pitch)))]


def _shaft(kit: Kit) -> list[Thing]:
    """A duct, which is crossed like a lift but smaller."""
    pen = Pen(kit.rng)
    wide, deep, rim = pen.between(0.4, 1.6), pen.between(0.3, 0.8), pen.between(0.05, 0.12) * pen.chance(0.6)
    pen.box(0, 0, wide, deep)
    pen.box(rim, rim, wide - rim, deep - rim)
    if pen.chance(0.75):
        pen.cross(rim, rim, wide - rim, deep - rim)
    return [("shaft", pen.curves())]


def _lift(kit: Kit) -> list[Thing]:
    pen, car = Pen(kit.rng), kit.take("lift")[1]
    size, gap, thick = extent(car)[1], pen.between(0.03, 0.25), pen.between(0.12, 0.25)
    half, front = size.real / 2 + gap, size.imag + gap + 0.02
    for side in (-1, 1):
        corners = [
            (half, 0),
            (half, front),
            (0.45, front),
            (0.45, front + thick),
            (half + thick, front + thick),
        ]
        pen.line(*(complex(side * x, y) for x, y in [*corners, (half + thick, 0)]))
    return [("lift", placed(car, 1j * gap)), ("wall", pen.curves())]


def _urinals(kit: Kit) -> list[Thing]:
    pen, urinal = Pen(kit.rng), kit.take("urinal")[1]
    pitch, count, screen = pen.between(0.6, 0.9), pen.count(1, 4), pen.between(0.35, 0.6) * pen.chance(0.5)
    for x in (np.arange(count) + 0.5) * pitch if screen else ():
        pen.box(x - 0.015, 0, x + 0.015, screen)
    return [*(("urinal", placed(urinal, k * pitch)) for k in range(count)), ("cupboard", pen.curves())]


def _toilet(kit: Kit) -> list[Thing]:
    pen, things = Pen(kit.rng), [("toilet", placed(kit.take("toilet")[1], 0))]
    if pen.chance(0.12):
        things.append(("bidet", placed(kit.take("bidet")[1], pen.between(0.52, 0.75) * pen.pick(1, -1))))
    return things


def _side_table(kit: Kit) -> list[Thing]:
    """Crossed like a shaft, but standing free."""
    pen = Pen(kit.rng)
    side = pen.between(0.6, 1.1)
    pen.box(0, 0, side, side)
    pen.cross(0, 0, side, side)
    return [("table", pen.curves())]


def _ornament(kit: Kit) -> list[Thing]:
    pen, real = Pen(kit.rng), kit.library.get("ornament")
    if real and pen.chance(0.3):
        return [("ornament", pen.pick(*real))]
    return [("ornament", oddment(kit.rng).transformed(similarity(pen.between(0.3, 0.9))))]


def _walled(family: str) -> Arrangement:
    """Often between walls, as in a stairwell or an alcove."""

    def arrange(kit: Kit) -> list[Thing]:
        pen, (name, curves) = Pen(kit.rng), kit.take(family)
        curves, size = placed(curves, 0), extent(curves)[1]
        half, thick = (
            size.real / 2 + pen.between(0, 1.3) * (family == "stairs" and pen.chance(0.6)),
            pen.between(0.1, 0.25),
        )
        for x in (half, -half - thick)[: pen.pick(0, 0, 1, 2)]:
            pen.box(x, 0, x + thick, size.imag + thick)
        if family == "stairs" and pen.chance(0.4):
            pen.box(-half, size.imag, half, size.imag + thick)
        return [(name, curves), ("wall", pen.curves())]

    return arrange


def _machine(kit: Kit) -> list[Thing]:
    pen = Pen(kit.rng)
    curves = drawn(kit.rng, pen.pick(*MECHANICAL))
    return [("machine", curves.transformed(similarity(pen.between(1, 3) / abs(extent(curves)[1]))))]


def _one(family: str) -> Arrangement:
    return lambda kit: [kit.take(family)]


def _sometimes(arrangement: Arrangement, chance: float) -> Arrangement:
    return lambda kit: arrangement(kit) if kit.rng.random() < chance else _one("night stand")(kit)


_SHOWER, _CUPBOARD, _PLANT = _walled("shower"), _one("cupboard"), _sometimes(_one("plant"), 0.5)
ROOMS: dict[str, list[Arrangement]] = {
    "Bath": [_walled("bathtub"), _toilet, _washing, _SHOWER, _sometimes(_one("washer"), 0.3)],
    "Shower": [_SHOWER, _toilet, _washing, _CUPBOARD],
    "Kitchen": [_kitchen, _kitchen, seating.dining, seating.bar, _CUPBOARD],
    "Bedroom": [_sleeping, _CUPBOARD, seating.desks, _one("armchair")],
    "Living": [seating.lounge, seating.dining, _one("sofa"), _CUPBOARD, _ornament, _PLANT],
    "Garage": [_one("car"), _storage, _one("washer"), _one("appliance")],
    "Hall": [_walled("stairs"), _sometimes(_lift, 0.5), _shaft, _CUPBOARD, _ornament],
    "Office": [seating.desks, seating.cubicles, seating.desks, seating.dining, _storage, _ornament],
    "Studio": [seating.benches, seating.cubicles, seating.benches, seating.benches, _storage],
    "Meeting": [seating.meeting, seating.dining, _storage, _one("chair")],
    "Class": [seating.classroom, seating.classroom, seating.desks, _storage],
    "Lobby": [seating.seat_rows, _walled("stairs"), seating.lounge, _one("sofa"), _ornament, _lift, _PLANT],
    "Cafe": [seating.cafe, seating.cafe, seating.bar, _kitchen],
    "Toilets": [_stalls, lambda kit: _washing(kit, 4), _urinals, _toilet],
    "Store": [_shaft, _one("appliance"), _storage, _one("built-in"), _machine],
    "Workshop": [_machine, _walled("stairs"), _machine, _storage, seating.desks],
}
_FREE_STANDING = (
    seating.dining,
    seating.meeting,
    seating.cafe,
    seating.classroom,
    seating.seat_rows,
    seating.bar,
    _side_table,
)


def furnish(scene: Scene, kit: Kit, kind: str, room: shapely.Geometry, taken: list[shapely.Geometry]) -> None:
    """Add what fits in a rectangular room without touching `taken`, to which its footprints are added."""
    pen, corners = Pen(kit.rng), rectangle(*room.bounds)
    inside = room.buffer(0.03)
    standoff = pen.pick(0, 0, 0, pen.between(0.01, 0.08), pen.between(0.01, 0.08), -0.02 * bool(kit.boldness))
    extras = [_one("built-in"), _one("appliance"), *[_side_table] * (kind in ("Living", "Bedroom"))]
    for arrangement in ROOMS[kind] + [extra for extra in extras if pen.chance(0.2 * kit.boldness)]:
        things = [(name, curves) for name, curves in arrangement(kit) if len(curves)]
        left, back, right, front = enclosing(Curves.join([curves for _, curves in things]).boxes())
        free = arrangement in _FREE_STANDING or (arrangement is seating.benches and pen.chance(0.7))
        for _ in range(12):
            side = pen.count(0, 3)
            wall = corners[(side + 1) % 4] - corners[side]
            slack, way = abs(wall) - (right - left) - 2 * standoff, wall / abs(wall)
            along = standoff + slack * min(1, max(0, pen.between(-0.3, 1.3)))
            away = pen.between(0.1, 0.5 * abs(corners[side - 1] - corners[side])) if free else standoff
            origin = corners[side] + way * complex(along - left, away - back)
            low, high = (origin + way * corner for corner in (complex(left, back), complex(right, front)))
            space = shapely.box(low.real, low.imag, high.real, high.imag)
            if inside.covers(space) and not shapely.intersects(space, taken).any():
                taken.append(space)
                turn = cmath.rect(1, pen.between(-0.8, 0.8) * (free and pen.chance(0.1 * kit.boldness)))
                middle = (low + high) / 2
                move = similarity(way * turn, middle + (origin - middle) * turn)
                for name, curves in things:
                    scene.add(name, curves.transformed(move))
                break


def loose_symbol(kit: Kit) -> Thing:
    """Anything that can be told without a room around it, as in a legend or a block library."""
    pen = Pen(kit.rng)
    told = (name for name in FAMILIES if name not in ("plain seat", "odd seat"))
    family = pen.pick(*told, "chair", "sofa", "door", "door", "window", "window")
    if family in FAMILIES:
        return kit.take(family)
    while True:
        curves = drawn(kit.rng, getattr(openings, family), pen.between(0.65, 1.7), pen.between(0.1, 0.3))
        if len(curves) > 4 or (len(curves) < 3 and curves.conic.any()):  # a few bare lines need their wall
            break
    return family, restyle(curves, kit.rng, kit.boldness / 4)
