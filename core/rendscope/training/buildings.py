"""Whole floors: rooms, walls with their doors and windows, furniture and annotation. In metres."""

import math
from dataclasses import dataclass, field

import numpy as np
import shapely
from numpy.random import Generator

from rendscope.geometry.curves import Curves
from rendscope.geometry.plane import similarity
from rendscope.training.clutter import dimension, hatching, lettering, oddment
from rendscope.training.furnishing import drawn, furnish
from rendscope.training.plan import Pen, Scene, footprint
from rendscope.training.symbols import openings

CLASSES = (
    "door", "window", "toilet", "sink", "bathtub", "shower", "stove", "bed", "sofa", "chair", "table", "stairs",
)  # fmt: skip


@dataclass
class Floor:
    scene: Scene = field(default_factory=Scene)
    rooms: list[tuple[str, shapely.Geometry]] = field(default_factory=list)
    walls: shapely.Geometry = field(default_factory=shapely.Polygon)


def build_floor(rng: Generator, width: float, depth: float) -> Floor:
    """A furnished floor with clean walls and no annotation."""
    pen, floor = Pen(rng), Floor()
    inner, outer = pen.between(0.08, 0.2), pen.between(0.18, 0.4)
    cells, partitions = _divide(pen, (0, 0, width, depth))
    spaces = [shapely.box(*cell).buffer(-inner / 2, join_style="mitre") for cell in cells]
    shell = shapely.box(0, 0, width, depth).buffer(outer - inner / 2, join_style="mitre")
    holes: list[shapely.Geometry] = []
    taken: list[shapely.Geometry] = []

    def cut(name: str, start: complex, end: complex, thick: float, size: float) -> bool:
        """An opening in the wall whose inner face is `inner / 2` to the left of the line."""
        way = (end - start) / abs(end - start)
        for _ in range(5 * (abs(end - start) > size + 0.5)):
            at = start + way * complex(pen.between(0.2, abs(end - start) - size - 0.2), inner / 2)
            low, high = at - way * 1j * (thick + 1e-6), at + way * complex(size, 1e-6)
            hole = shapely.box(low.real, low.imag, high.real, high.imag)
            # Within the wall, and with a room on each side rather than the end of another wall.
            beside = hole.buffer(0.05, join_style="mitre")
            if (
                sum(shapely.intersects(beside, spaces)) > 1 + (thick == inner)
                or shapely.dwithin(hole, holes + taken, 0.15).any()
            ):
                continue
            holes.append(hole)
            if name != "passage":
                family, flip = getattr(openings, name), pen.chance(0.5)
                curves = drawn(rng, family, size, thick).transformed(
                    similarity(-way if flip else way, at + way * size * flip, flip)
                )
                floor.scene.add(name, curves)
                if name == "door":
                    taken.extend([footprint(curves), hole.buffer(0.3)])
            return True
        return False

    for ends in partitions:
        for _ in range(1 + (abs(ends[1] - ends[0]) > 5.5)):
            start, end = ends if pen.chance(0.5) else ends[::-1]
            size = pen.between(1.3, 1.8) if pen.chance(0.15) else pen.between(0.7, 1)
            cut("passage" if pen.chance(0.08) else "door", start, end, inner, size)
    corners = [0j, complex(width, 0), complex(width, depth), complex(0, depth)]
    cut("door", corners[0], corners[1], outer, pen.between(0.9, 1.1))
    for start, end in zip(corners, corners[1:] + corners[:1]):
        for _ in range(pen.count(int(abs(end - start) / 5), int(abs(end - start) / 3))):
            cut("window", start, end, outer, pen.between(0.7, 2.2))

    floor.walls = shell - shapely.union_all(spaces + holes)
    pen.trace(floor.walls.simplify(1e-4).boundary)
    floor.scene.add("wall", pen.curves())
    for space in spaces:
        small, large = ("Bath", "Shower"), ("Living", "Office", "Kitchen", "Bedroom", "Living", "Hall")
        kind = pen.pick(
            *(
                small
                if space.area < 8
                else large
                if space.area > 14
                else ("Bedroom", "Kitchen", "Hall", "Bath")
            )
        )
        furnish(floor.scene, pen, kind, space, taken)
        floor.rooms.append((kind, space))
    return floor


def _divide(
    pen: Pen, cell: tuple[float, float, float, float]
) -> tuple[list[tuple[float, ...]], list[tuple[complex, complex]]]:
    """Rooms and the partitions between them, by cutting the longer side again and again."""
    x0, y0, x1, y1 = cell
    longer = max(x1 - x0, y1 - y0)
    if longer < 4.2 or (x1 - x0) * (y1 - y0) < pen.between(7, 32):
        return [cell], []
    at = pen.between(1.9, longer - 1.9)
    if x1 - x0 > y1 - y0:
        halves, wall = (
            ((x0, y0, x0 + at, y1), (x0 + at, y0, x1, y1)),
            (complex(x0 + at, y0), complex(x0 + at, y1)),
        )
    else:
        halves, wall = (
            ((x0, y0, x1, y0 + at), (x0, y0 + at, x1, y1)),
            (complex(x0, y0 + at), complex(x1, y0 + at)),
        )
    (first, first_walls), (second, second_walls) = (_divide(pen, half) for half in halves)
    return first + second, [wall, *first_walls, *second_walls]


def annotated_floor(rng: Generator) -> Scene:
    """A floor with the strokes that real plans lay over it."""
    pen = Pen(rng)
    width, depth = pen.between(5, 12), pen.between(4, 8)
    floor = build_floor(rng, width, depth)
    if pen.chance(0.12):
        pen.stamp(hatching(rng, floor.walls, pen.between(0.15, 0.35), [math.pi / 4]))
    if pen.chance(0.15):
        pen.trace(floor.walls.buffer(-pen.between(0.015, 0.03), join_style="mitre").boundary)
    written, tiled = pen.chance(0.3), pen.chance(0.25)
    for _, room in floor.rooms:
        centre = complex(*room.centroid.coords[0])
        if written and pen.chance(0.7):
            pen.stamp(lettering(rng, pen.count(3, 8)), centre - 0.6, pen.between(0.12, 0.25))
        if tiled and room.area < 14 and pen.chance(0.5):
            bare = room - shapely.union_all(
                [footprint(curves) for name, curves in floor.scene.things if name in CLASSES]
            )
            angles = ([0, math.pi / 2], [math.pi / 4, -math.pi / 4], [0.0])[pen.count(0, 2)]
            pen.stamp(hatching(rng, bare if pen.chance(0.7) else room, pen.between(0.3, 0.6), angles))
        if pen.chance(0.15):
            pen.stamp(oddment(rng), centre + complex(*rng.normal(0, 0.8, 2)), pen.between(0.2, 0.8))
        if pen.chance(0.15):
            (x, y), side = room.bounds[:2], pen.between(0.2, 0.45)
            pen.arc(complex(x, y), side / 1.5) if pen.chance(0.3) else pen.box(
                x - side, y - side, x + side / 2, y + side / 2
            )
    xs = sorted({room.bounds[0] for _, room in floor.rooms} | {width})
    if pen.chance(0.35):
        pen.stamp(
            dimension(rng, xs, pen.between(0.08, 0.2)),
            1j * (depth + 1 if pen.chance(0.6) else pen.between(0, depth)),
        )
    if pen.chance(0.2):
        for x in xs:
            pen.line(complex(x - 0.05, -1.5), complex(x - 0.05, depth + 1))
            pen.arc(complex(x - 0.05, -1.8), 0.3)
    if pen.chance(0.15):
        pen.stamp(_table_of_text(rng), width + pen.between(1, 2))
    floor.scene.add("annotation", pen.curves())
    return floor.scene


def _table_of_text(rng: Generator) -> Curves:
    """A title block or a schedule."""
    pen = Pen(rng)
    xs = np.cumsum([0, *rng.uniform(0.6, 2, pen.count(1, 4))])
    ys = np.cumsum([0, *rng.choice([0.3, 0.3, 0.6], pen.count(1, 5))])
    for x in xs:
        pen.line(complex(x, 0), complex(x, ys[-1]))
    for y in ys:
        pen.line(complex(0, y), complex(xs[-1], y))
        if y < ys[-1] and pen.chance(0.3):
            pen.stamp(lettering(rng, 4), complex(0.06, y + 0.08), 0.14)
    return pen.curves()


def no_plan(rng: Generator) -> Scene:
    """A drawing with no symbol in it, so that the model learns to say nothing."""
    pen, scene = Pen(rng), Scene()
    for _ in range(pen.count(6, 18)):
        part, place, size = oddment(rng), complex(*rng.uniform(0, 7, 2)), math.exp(rng.normal(0.3, 0.6))
        pen.stamp(part, place, size * 1j ** pen.count(0, 3))
        if pen.chance(0.3):
            pen.stamp(dimension(rng, [-size / 2, size / 2], 0.1), place + 0.7j * size)
        if pen.chance(0.15):
            pen.stamp(hatching(rng, footprint(part).buffer(0.01), 0.1, [math.pi / 4]), place, size)
    pen.stamp(_table_of_text(rng), 8)
    scene.add("annotation", pen.curves())
    return scene
