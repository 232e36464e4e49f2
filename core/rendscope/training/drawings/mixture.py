"""The kinds of generated drawing that the default model learns from, and how often."""

from dataclasses import replace

import numpy as np
import shapely
from numpy.random import Generator

from rendscope.geometry.curves import Curves
from rendscope.geometry.plane import as_complex, similarity, unit
from rendscope.training.drawings import seating
from rendscope.training.drawings.annotating import annotated_floor
from rendscope.training.drawings.backdrops.sheets import no_plan
from rendscope.training.drawings.buildings import CLASSES
from rendscope.training.drawings.clutter import dimension, hatching, lettering
from rendscope.training.drawings.exporters import dashed, faulty, plotted
from rendscope.training.drawings.furnishing import loose_symbol
from rendscope.training.drawings.hinting import invented
from rendscope.training.drawings.kit import Kit, Library
from rendscope.training.drawings.plan import UNSURE, Pen, Plan, Scene, extent
from rendscope.training.drawings.scatter import scatter


def generated_plan(rng: Generator, library: Library | None = None) -> Plan:
    """A floor, a heap of symbols, a page of a block library, or a drawing with no symbol at all."""
    library, kind = library or {}, rng.random()
    kit, metres, unlabelled = Kit(rng, library, boldness=1), 1.0, frozenset[str]()
    if kind < 0.7:
        scene = annotated_floor(rng, library)
    elif kind < 0.74:
        scene, unlabelled = scatter(rng, lambda rng: loose_symbol(kit), 20), frozenset({"wall"})
    elif kind < 0.82:
        scene = _library_page(kit)
    else:  # No scale is right for it, so it is seen at any that the network might take it to have.
        scene, metres = no_plan(rng), float(np.exp(rng.normal(0, 0.6)))
    plan = scene.plan(CLASSES)
    return replace(plan, hints=invented(scene, rng), metres=metres, to_scale=True, unlabelled=unlabelled)


def overlaid(plan: Plan, rng: Generator) -> Plan:
    """With tiles, lettering and dimensions that arrive as strokes, across whatever is there. In metres about 0."""
    pen = Pen(rng)
    if pen.chance(0.12):
        area = shapely.box(*rng.uniform(-7, 0, 2), *rng.uniform(1, 7, 2))
        slant = np.angle(_main_way(plan)) + pen.pick(0, 0, 0, np.pi / 4)
        if pen.chance(0.75):
            pen.stamp(hatching(rng, area, pen.between(0.28, 0.9), [slant, slant + np.pi / 2]))
        else:
            pen.stamp(hatching(rng, area, pen.between(0.12, 0.3), [slant + pen.pick(0, np.pi / 2)]))
    for _ in range(pen.count(2, 9) * pen.chance(0.15)):
        size = pen.between(0.08, 0.25) * pen.pick(1, 1, 1j)
        pen.stamp(lettering(rng, pen.count(2, 8)), complex(*rng.uniform(-4.5, 4, 2)), size)
    for _ in range(pen.count(1, 3) * pen.chance(0.12)):
        chain = dimension(rng, sorted(rng.uniform(-4, 4, pen.count(2, 5))), pen.between(0.06, 0.18))
        pen.stamp(chain, complex(*rng.uniform(-3, 3, 2)), _main_way(plan) * pen.pick(1, 1j))
    extra = pen.curves()
    return plan.added(extra) if len(extra) else plan


def _main_way(plan: Plan) -> complex:
    steps = as_complex(plan.curves.control[:, 3] - plan.curves.control[:, 0])
    return complex(np.exp(1j * np.angle(abs(steps) @ unit(steps) ** 4) / 4))


def varied(plan: Plan, rng: Generator) -> Plan:
    """As another drafter or exporter might have left it."""
    if plan.labels and rng.random() < 0.08:
        plan = _slipped(plan, rng)
    if plan.labels and rng.random() < 0.04:
        plan = _dashed_class(plan, rng)
    if rng.random() < 0.3:  # rooms and symbols of other proportions
        square = similarity(1 / _main_way(plan))
        plan = replace(plan, curves=plan.curves.transformed(np.exp(rng.normal(0, 0.07, (2, 1))) * square))
    if rng.random() < 0.08:  # walls that are not square to each other, and drawings scaled unevenly
        plan = replace(plan, curves=plan.curves.transformed(np.eye(2, 3) + rng.normal(0, 0.04, (2, 3))))
    return plotted(plan, rng) if rng.random() < 0.12 else faulty(plan, rng) if rng.random() < 0.6 else plan


def _slipped(plan: Plan, rng: Generator) -> Plan:
    """Symbols placed by eye, or pasted twice a hair apart."""
    boxes = plan.boxes()
    sizes = np.linalg.norm(boxes[:, 2:] - boxes[:, :2], axis=1, keepdims=True)
    slip = np.minimum(sizes, np.median(sizes)) * rng.normal(
        0, rng.choice([0.002, 0.006, 0.015]), (len(sizes), 2)
    )
    twice = rng.random() < 0.5
    simple = np.bincount(plan.symbol - UNSURE)[plan.symbol - UNSURE] < 16
    moved = np.flatnonzero((plan.symbol >= 0) & (simple | (not twice)))
    stay = np.arange(len(plan.symbol)) if twice else np.flatnonzero(plan.symbol < 0)
    rows = np.r_[stay, moved]
    curves = plan.curves[rows]
    curves.control[len(stay) :] += slip[plan.symbol[moved], None]
    return plan.remade(curves, rows)


def _dashed_class(plan: Plan, rng: Generator) -> Plan:
    """One kind of symbol as separate dashes, as a plot saves a dashed layer."""
    lengths = plan.curves.lengths()
    chosen = np.isin(plan.symbol, np.flatnonzero(np.array(plan.labels) == rng.choice(plan.labels)))
    period = lengths[chosen].max() / rng.uniform(4, 12)
    dashes, origin = dashed(plan.curves[chosen], period, rng.uniform(0.6, 0.85))
    rows = np.r_[np.flatnonzero(~chosen), np.flatnonzero(chosen)[origin]]
    return plan.remade(Curves.join([plan.curves[~chosen], dashes]), rows)


def _library_page(kit: Kit) -> Scene:
    """One symbol, or several that stand apart with no room around them."""
    pen, scene = Pen(kit.rng), Scene()
    pitch = pen.between(2.5, 6)
    for number in range(pen.pick(1, 1, 1, 6, 12, 16)):
        group = pen.pick(seating.dining, seating.dining, seating.desks, seating.lounge)
        things = group(kit) if pen.chance(0.12) else [loose_symbol(kit)]
        at = pitch * complex(*divmod(number, 4)) - extent(things[0][1])[0]
        for name, curves in things:
            scene.add(name, curves.transformed(similarity(shift=at)))
    return scene
