"""Whole floors: rooms, walls with their doors and windows, and furniture. In metres."""

from dataclasses import dataclass, field

import numpy as np
import shapely
from numpy.random import Generator

from rendscope.geometry.clipping import clip
from rendscope.geometry.plane import as_points, similarity
from rendscope.training.drawings.furnishing import furnish
from rendscope.training.drawings.kit import Kit
from rendscope.training.drawings.plan import Pen, Scene, drawn, footprint, rectangle
from rendscope.training.drawings.restyling import restyle
from rendscope.training.drawings.symbols import openings

CLASSES = (
    "door", "window", "toilet", "urinal", "bidet", "sink", "bathtub", "shower", "stove", "fridge", "washer", "bed",
    "sofa", "chair", "table", "stairs", "lift", "plant", "car",
)  # fmt: skip
# The kinds of room that are small, middling and large.
HOME = (
    ("Bath", "Shower"),
    ("Bedroom", "Kitchen", "Hall", "Bath"),
    ("Living", "Living", "Kitchen", "Bedroom", "Bedroom", "Bedroom", "Hall", "Garage"),
)
WORK = (
    ("Office", "Store", "Shower"),
    ("Office", "Office", "Meeting", "Toilets", "Hall"),
    ("Studio", "Studio", "Office", "Meeting", "Class", "Lobby", "Cafe", "Toilets", "Hall", "Workshop"),
)
Cell = tuple[float, float, float, float]


@dataclass(frozen=True)
class Style:
    """How a floor is laid out and drawn."""

    rooms: tuple[tuple[str, ...], ...] = HOME
    largest_room: float = 32  # square metres
    # Or single, pieces, open (no ends at openings), uncut (drawn through openings), none (only filled in).
    walls: str = "outlined"
    doors: float = 0.92  # the share of openings between rooms that have one
    windows: float = 1
    furnished: float = 1  # the share of rooms
    crowded: bool = False  # doors swing over furniture and each other


@dataclass
class Floor:
    scene: Scene = field(default_factory=Scene)
    rooms: list[tuple[str, shapely.Geometry]] = field(default_factory=list)
    walls: shapely.Geometry = field(default_factory=shapely.Polygon)
    holes: list[shapely.Geometry] = field(default_factory=list)


def build_floor(
    rng: Generator, width: float, depth: float, style: Style | None = None, kit: Kit | None = None
) -> Floor:
    """A floor with no annotation; by default a tidy, furnished home."""
    pen, floor, style, kit = Pen(rng), Floor(), style or Style(), kit or Kit(rng)
    inner = 0.004 if style.walls == "single" else pen.between(0.07, 0.24)
    outer = inner if style.walls == "single" else pen.between(0.15, 0.45)
    # A window may be a thin frame in a thick wall, whose faces go on across the opening as sills.
    frame = pen.between(0.07, 0.16) * (bool(kit.boldness) and style.walls != "single" and pen.chance(0.3))
    outer, sunk, sills = outer + 0.3 * pen.chance(0.4) * bool(frame), pen.between(0, 1), pen.count(0, 2)
    # In masonry the frame is let into the jambs, which may be splayed towards the room.
    lap, splay = (pen.between(0.03, most) * bool(frame) * pen.chance(0.45) for most in (0.13, 0.25))
    cells, partitions = _divide(pen, (0, 0, width, depth), style.largest_room)
    spaces = [shapely.box(*cell).buffer(-inner / 2, join_style="mitre") for cell in cells]
    shell = shapely.box(0, 0, width, depth).buffer(outer - inner / 2, join_style="mitre")
    taken: list[shapely.Geometry] = []
    thresholds, seeds = Pen(rng), rng.integers(1 << 30, size=3)
    sill = pen.pick(*[()] * 3, (0,), (0, 1), (0, 0.25))  # lines across a doorway, as shares of its depth

    def cut(name: str, start: complex, end: complex, thick: float, size: float) -> None:
        """An opening in the wall whose inner face is `inner / 2` to the left of the line."""
        way, margin = (end - start) / abs(end - start), inner / 2 + pen.pick(0.002, 0.06, 0.12)
        slack = abs(end - start) - size - 2 * margin
        for _ in range(5 * (slack > 0)):
            at = start + way * complex(margin + slack * min(1, max(0, pen.between(-0.25, 1.25))), inner / 2)
            low, high = at - way * 1j * (thick + 1e-6), at + way * complex(size, 1e-6)
            hole = shapely.box(low.real, low.imag, high.real, high.imag)
            # Within the wall, and with a room on each side rather than the end of another wall.
            rooms = sum(shapely.intersects(hole.buffer(1e-3, join_style="mitre"), spaces))
            if rooms > 1 + (thick == inner) or shapely.dwithin(hole, floor.holes + taken, 0.08).any():
                continue
            floor.holes.append(hole)
            if name == "passage":
                return
            own, flip = np.random.default_rng(pen.pick(*seeds)), pen.chance(0.5)
            move = similarity(-way if flip else way, at + way * size * flip, flip)
            if name == "window":
                deep = min(frame, thick) or max(thick, 0.12)
                front = (deep - thick) * (sunk if frame else 0.5)
                for y, wider in ((thick, 0), (0, splay))[: sills * bool(frame)]:
                    thresholds.line(at - way * complex(wider, y), at + way * complex(size + wider, -y))
                curves = drawn(own, openings.window, size + 2 * lap, deep, style.walls in ("uncut", "open"))
                floor.scene.add(
                    name, curves.transformed(similarity(shift=1j * front - lap)).transformed(move)
                )
                if (lap or splay) and thick == outer:
                    reveals = at + way * openings.reveals(size, front, deep, lap, splay)
                    floor.holes[-1] |= shapely.Polygon(as_points(reveals)).buffer(0)
                return
            curves = restyle(drawn(own, openings.door, size, thick * (thick > 0.01)), own, kit.boldness / 8)
            floor.scene.add(name, curves.transformed(move))
            taken.append(hole.buffer(0.2))
            if not style.crowded:
                taken.append(footprint(curves.transformed(move)))
            for y in thick * np.array(sill):
                thresholds.line(at - 1j * way * y, at + way * complex(size, -y))
            return

    for ends in partitions:
        for _ in range(1 + int(abs(ends[1] - ends[0]) / pen.between(2.5, 7))):
            start, end = ends if pen.chance(0.5) else ends[::-1]
            size = pen.between(1.25, 1.9) if pen.chance(0.18) else pen.between(0.62, 1.05)
            cut("door" if pen.chance(style.doors) else "passage", start, end, inner, size)
        if kit.boldness and pen.chance(0.06 * style.windows):  # onto a light well or a corridor
            cut("window", *ends, inner, pen.between(0.6, 2))
    corners = rectangle(0, 0, width, depth)
    for start, end in zip(corners, corners[1:] + corners[:1]):
        if pen.chance(style.doors * (0.3 if start else 1)):
            cut("door", start, end, outer, pen.pick(0.9, 1, 1.1, 1.6))
        for _ in range(
            pen.count(int(abs(end - start) / 5), int(abs(end - start) / 2.5)) * pen.chance(style.windows)
        ):
            cut("window", start, end, outer, pen.between(0.5, 2.4))

    solid = shell - shapely.union_all(spaces)
    floor.walls = solid - shapely.union_all(floor.holes) if floor.holes else solid
    _draw_walls(pen, style.walls, floor, solid, partitions + list(zip(corners, corners[1:] + corners[:1])))
    floor.scene.add("wall", pen.curves())
    floor.scene.add("threshold", thresholds.curves())
    for space in spaces:
        kind = pen.pick(*style.rooms[(space.area > 8) + (space.area > style.largest_room / 2.3)])
        if pen.chance(style.furnished):
            furnish(floor.scene, kit, kind, space, taken)
        floor.rooms.append((kind, space))
    return floor


def _draw_walls(
    pen: Pen, style: str, floor: Floor, solid: shapely.Geometry, axes: list[tuple[complex, complex]]
) -> None:
    lines = Pen(pen.rng)
    if style == "none":
        return
    if style == "single":
        for axis in axes:
            lines.line(*axis)
    elif style == "pieces":
        for start, end in axes:
            strip = shapely.LineString([(start.real, start.imag), (end.real, end.imag)]).buffer(
                0.5, cap_style="flat"
            )
            parts = shapely.get_parts((floor.walls & strip).buffer(0))
            for part in parts[shapely.area(parts) > 1e-4]:
                lines.trace(part.simplify(1e-4).boundary)
    else:
        lines.trace((floor.walls if style == "outlined" else solid).simplify(1e-4).boundary)
    curves = lines.curves()
    if style in ("single", "open") and floor.holes:
        curves = clip(curves, solid.envelope.buffer(1) - shapely.union_all(floor.holes))[0]
    pen.stamp(curves)
    for hole in floor.holes if style == "uncut" else ():
        pen.trace(hole.boundary)


def _divide(pen: Pen, cell: Cell, largest: float) -> tuple[list[Cell], list[tuple[complex, complex]]]:
    """Rooms and the partitions between them, by cutting the longer side again and again."""
    x0, y0, x1, y1 = cell
    longer = max(x1 - x0, y1 - y0)
    if longer < 3.6 or (x1 - x0) * (y1 - y0) < pen.between(6, largest):
        return [cell], []
    at = pen.between(1.6, longer - 1.6)
    if x1 - x0 > y1 - y0:
        halves = (x0, y0, x0 + at, y1), (x0 + at, y0, x1, y1)
    else:
        halves = (x0, y0, x1, y0 + at), (x0, y0 + at, x1, y1)
    (first, first_walls), (second, second_walls) = (_divide(pen, half, largest) for half in halves)
    return first + second, [(complex(*halves[1][:2]), complex(*halves[0][2:])), *first_walls, *second_walls]
