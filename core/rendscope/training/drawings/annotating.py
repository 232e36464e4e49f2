"""Floors with what real plans lay over them: wall layers, columns, room outlines, grids, text and services."""

import cmath
import math
from dataclasses import replace

import numpy as np
import shapely
from numpy.random import Generator

from rendscope.geometry.plane import similarity
from rendscope.training.drawings.backdrops import circuits, sheets, sites
from rendscope.training.drawings.buildings import CLASSES, HOME, WORK, Floor, Style, build_floor
from rendscope.training.drawings.clutter import dimension, hatching, lettering, oddment
from rendscope.training.drawings.exporters import dashed
from rendscope.training.drawings.kit import Kit, Library
from rendscope.training.drawings.plan import Pen, Scene, drawn, footprint, placed
from rendscope.training.drawings.symbols import decoys


def annotated_floor(rng: Generator, library: Library) -> Scene:
    pen = Pen(rng)
    work = pen.chance(0.45)
    schematic = pen.chance(0.4 if work else 0.06)
    style = Style(
        rooms=WORK if work else HOME,
        largest_room=pen.between(40, 130) if work else 32,
        walls=pen.pick(*["outlined"] * 6, "single", "pieces", "pieces", "open", "uncut", "none"),
        doors=0 if schematic and pen.chance(0.5) else 0.92,
        windows=pen.pick(1, 1, 0.6, 0) if work else pen.pick(1, 1, 1, 1, 1, 0),
        furnished=pen.pick(1, 1, 1, 1, 0.6, 0.2),
        crowded=pen.chance(0.35),
    )
    width, depth = (
        (pen.between(7, 14), pen.between(6, 10)) if work else (pen.between(6, 11), pen.between(5, 9))
    )
    if work and pen.chance(0.1):  # a hall, where things stand far from any wall
        width, depth, style = 2 * width, 2 * depth, replace(style, largest_room=pen.between(150, 600))
    kit = Kit(rng, library, boldness=1, schematic=schematic)
    floor = build_floor(rng, width, depth, style, kit)
    if not floor.scene.things:
        floor.scene.add("wall", drawn(rng, Pen.trace, floor.walls.boundary))
    elif style.walls == "none" and pen.chance(0.6):
        return floor.scene
    masonry = Pen(rng)
    if style.walls != "single":
        _wall_layers(masonry, floor)
    _structure(masonry, floor, width, depth)
    floor.scene.add("wall", masonry.curves())
    if pen.chance(0.2):
        _grounds(pen, floor, kit, depth)
    _rooms(pen, floor)
    if pen.chance(0.06):
        _clearances(pen, floor)
    _over_all(pen, floor, width, depth)
    floor.scene.add("annotation", pen.curves())
    return floor.scene


def _grounds(pen: Pen, floor: Floor, kit: Kit, depth: float) -> None:
    """A row of parked cars or of trees beside the building."""
    family, marked = pen.pick("car", "plant"), pen.chance(0.6)
    size, gap = pen.between(1, 3.5) if family == "plant" else 1, pen.between(0.6, 1.5)
    for y in np.arange(0, depth, 2.5):
        if family == "car" and marked:
            pen.box(-gap - 5.2, y - 1.25, -gap + 0.1, y + 1.25)
        if pen.chance(0.7):
            curves = kit.take(family)[1].transformed(similarity(size))
            floor.scene.add(family, placed(curves, complex(-gap, y), 1j))


def _wall_layers(pen: Pen, floor: Floor) -> None:
    if pen.chance(0.14):
        angles = pen.pick([math.pi / 4], [math.pi / 4], [math.pi / 4, -math.pi / 4])
        pen.stamp(hatching(pen.rng, floor.walls, pen.between(0.1, 0.3) * len(angles), angles))
    for offset in (pen.between(0.01, 0.03), pen.between(0.06, 0.11)):
        if pen.chance(0.12):
            pen.trace(floor.walls.buffer(-offset, join_style="mitre").boundary)
    for _ in range(pen.pick(0, 0, 0, 0, 1, 2, 3)):  # cladding, footings and eaves
        pen.trace(
            floor.walls.envelope.buffer(
                pen.pick(0.02, 0.1, 0.6, -0.5) * pen.between(0.5, 1.5), join_style="mitre"
            ).boundary
        )
    for _ in range(pen.count(2, 6) * pen.chance(0.2)):  # linings, bracing and piers
        corner = pen.pick(*shapely.get_coordinates(floor.walls))
        patch = shapely.Point(corner).buffer(pen.between(0.2, 1.5), cap_style="square")
        skin = floor.walls - floor.walls.buffer(-pen.between(0.015, 0.045), join_style="mitre")
        pen.trace((patch & (skin if pen.chance(0.5) else floor.walls)).boundary)


def _structure(pen: Pen, floor: Floor, width: float, depth: float) -> None:
    """Columns, and the mullions of a glazed front."""
    if pen.chance(0.3):
        column, half, kind = (
            Pen(pen.rng),
            pen.between(0.12, 0.4),
            pen.pick("box", "box", "disc", "crossed", "cased", "steel"),
        )
        long = half * pen.pick(1, 1, pen.between(1, 2))
        column.arc(0, half) if kind == "disc" else column.box(-long, -half, long, half)
        if kind == "crossed":
            column.cross(-long, -half, long, half)
        elif kind == "cased":
            column.box(0.05 - long, 0.05 - half, long - 0.05, half - 0.05)
        elif kind == "steel":
            column.line(-0.6j * half, 0.6j * half)
            for y in (-0.6j * half, 0.6j * half):
                column.line(y - half / 2, y + half / 2)
        inset = pen.pick(0, 0, pen.between(0.3, 1))
        for x in np.linspace(inset, width - inset, pen.count(2, 4)):
            for y in np.linspace(inset, depth - inset, pen.count(2, 3)):
                pen.stamp(column.curves(), complex(x, y))
    if pen.chance(0.08):
        y, deep, post = depth + pen.between(0.45, 1.5), pen.between(0.05, 0.5), pen.between(0.05, 0.6)
        for x in np.arange(0, width, post + pen.between(0.6, 1.8)):
            pen.box(x, y, x + post, y + deep)
        for level in pen.pick([], [0], [0, 1]):
            pen.line(complex(0, y + level * deep), complex(width, y + level * deep))


def _rooms(pen: Pen, floor: Floor) -> None:
    written, tiled, tagged, wired = pen.chance(0.2), pen.chance(0.2), pen.chance(0.15), pen.chance(0.1)
    outlined, offset = pen.chance(0.3), pen.pick(0, pen.between(-0.05, 0.12), pen.between(-0.01, 0.01))
    things = [(name, footprint(curves)) for name, curves in floor.scene.things if name in CLASSES]
    furniture = [hull for name, hull in things if name not in ("door", "window")]
    for _, room in floor.rooms:
        x0, y0, x1, y1 = room.bounds
        centre = complex(x0 + x1, y0 + y1) / 2
        if outlined:
            pen.trace(room.buffer(offset, join_style="mitre").boundary)
        if written and pen.chance(0.7):
            pen.stamp(lettering(pen.rng, pen.count(3, 8)), centre - 0.6, pen.between(0.1, 0.25))
        if tiled and room.area < 14 and pen.chance(0.5):
            bare = room - shapely.union_all([hull for _, hull in things])
            angles = pen.pick([0, math.pi / 2], [0, math.pi / 2], [math.pi / 4, -math.pi / 4], [0.0])
            spacing = pen.between(0.25, 0.6) if len(angles) == 2 else pen.between(0.09, 0.18)
            pen.stamp(hatching(pen.rng, bare if pen.chance(0.6) else room, spacing, angles))
        if pen.chance(0.12):
            pen.stamp(oddment(pen.rng), centre + complex(*pen.rng.normal(0, 0.8, 2)), pen.between(0.2, 0.8))
        if pen.chance(0.12):
            decoy = drawn(pen.rng, pen.pick(*[decoys.marker, decoys.overhead] * 4, decoys.grating))
            pen.stamp(decoy, complex(pen.between(x0, x1), pen.between(y0, y1)), 1j ** pen.count(0, 3))
        if room.area < 10 and not shapely.intersects(room.buffer(-0.1), furniture).any():
            _shelves(pen, room)
        if pen.chance(0.04):  # a void or a sloping ceiling
            pen.cross(x0, y0, x1, y1)
        if pen.chance(0.06):  # a hatch or a roof light
            x, y = pen.between(x0, x1), pen.between(y0, y1)
            pen.box(x, y, x + pen.between(0.4, 1.5), y + pen.between(0.4, 1.5))
        if wired:
            stops = [complex(pen.between(x0, x1), pen.between(y0, y1)) for _ in range(3)]
            for a, b in zip(stops, stops[1:]):
                pen.bow(a, b, abs(b - a) * pen.between(-0.25, 0.25))
                pen.stamp(drawn(pen.rng, circuits.device), b, pen.between(0.15, 0.3))
    tag = (
        drawn(pen.rng, Pen.arc, 0, 1)
        if pen.chance(0.6)
        else drawn(pen.rng, Pen.pad, -1.4, -0.7, 1.4, 0.7, pen.between(0, 0.8))
    )
    size = pen.between(0.15, 0.3)
    for hole in floor.holes if tagged else ():
        pen.stamp(
            tag,
            complex(*hole.centroid.coords[0]) + cmath.rect(pen.between(0.4, 0.8), pen.between(0, 7)),
            size,
        )


def _shelves(pen: Pen, room: shapely.Geometry) -> None:
    """Along some walls of a closet."""
    against = np.array([pen.chance(0.6) for _ in range(4)]) * [1, 1, -1, -1]
    for deep in (pen.between(0.3, 0.55), 0.25)[: pen.count(1, 2)]:
        pen.trace(shapely.box(*(room.bounds + deep * against)).boundary)


def _clearances(pen: Pen, floor: Floor) -> None:
    """The boxes that some programs draw around each fitting."""
    margin = pen.between(0.02, 0.15) * pen.chance(0.5)
    for name, curves in floor.scene.things:
        if name in CLASSES and name not in ("table", "window", "door") and pen.chance(0.6):
            pen.trace(footprint(curves).envelope.buffer(margin, join_style="mitre").boundary)


def _over_all(pen: Pen, floor: Floor, width: float, depth: float) -> None:
    xs = sorted({room.bounds[0] for _, room in floor.rooms} | {width})
    if pen.chance(0.2):
        y = depth + 1 if pen.chance(0.6) else pen.between(0, depth)
        pen.stamp(dimension(pen.rng, xs, pen.between(0.08, 0.2)), 1j * y)
    lines = Pen(pen.rng)
    if pen.chance(0.2):
        for x in xs:
            lines.line(complex(x - 0.05, -1.5), complex(x - 0.05, depth + 1))
            pen.arc(complex(x - 0.05, -1.8), 0.3)
    for _ in range(pen.count(1, 5) * pen.chance(0.3)):  # beams, pipes, routes and cuts
        a, b = (complex(pen.between(-1, width + 1), pen.between(-1, depth + 1)) for _ in range(2))
        path = pen.pick(
            [a, b], [a, complex(b.real, a.imag), b], [complex(-1, a.imag), complex(width + 1, a.imag)]
        )
        bend = pen.between(0.2, 2.5) * pen.chance(0.5)
        for shift in (0, pen.between(0.05, 0.3) * (1 + 1j))[: pen.count(1, 2)]:
            lines.outline([z + shift for z in path], [bend], closed=False)
    curves = lines.curves()
    pen.stamp(dashed(curves, pen.between(0.3, 1), 0.7)[0] if len(curves) and pen.chance(0.2) else curves)
    if pen.chance(0.2):
        pen.stamp(
            drawn(pen.rng, pen.pick(sheets.schedule, decoys.grating, *sites.OUTDOORS)),
            width + pen.between(0.5, 2),
        )
