"""The kinds of generated drawing that the default model learns from, and how often."""

import numpy as np
from numpy.random import Generator

from rendscope.geometry.curves import Curves
from rendscope.geometry.plane import similarity
from rendscope.training.drawings import seating
from rendscope.training.drawings.annotating import annotated_floor
from rendscope.training.drawings.backdrops.sheets import no_plan
from rendscope.training.drawings.buildings import CLASSES
from rendscope.training.drawings.exporters import dashed, roughen
from rendscope.training.drawings.furnishing import loose_symbol
from rendscope.training.drawings.kit import Kit, Library
from rendscope.training.drawings.plan import Pen, Plan, Scene, extent
from rendscope.training.drawings.scatter import scatter


def generated_plan(rng: Generator, library: Library | None = None) -> Plan:
    """A floor, a heap of symbols, a page of a block library, or a drawing with no symbol at all."""
    library, kind = library or {}, rng.random()
    kit = Kit(rng, library, boldness=1)
    if kind < 0.48:
        scene = annotated_floor(rng, library)
    elif kind < 0.55:
        scene = scatter(rng, lambda rng: loose_symbol(kit), 20)
    else:
        scene = _library_page(kit) if kind < 0.8 else no_plan(rng, library)
    return varied(scene.plan(CLASSES), rng)


def varied(plan: Plan, rng: Generator) -> Plan:
    """As another drafter or exporter might have left it."""
    if plan.labels and rng.random() < 0.12:
        plan = _slipped(plan, rng)
    if plan.labels and rng.random() < 0.05:
        plan = _dashed_class(plan, rng)
    if rng.random() < 0.1:  # walls that are not square to each other, and drawings scaled unevenly
        skew = np.eye(2, 3) + rng.normal(0, 0.04, (2, 3))
        plan = Plan(plan.curves.transformed(skew), plan.symbol, plan.labels)
    return roughen(plan, rng)


def _slipped(plan: Plan, rng: Generator) -> Plan:
    """Symbols placed by eye, or pasted twice a hair apart."""
    boxes = plan.boxes()
    sizes = np.linalg.norm(boxes[:, 2:] - boxes[:, :2], axis=1, keepdims=True)
    slip = np.minimum(sizes, np.median(sizes)) * rng.normal(
        0, rng.choice([0.002, 0.006, 0.015]), (len(sizes), 2)
    )
    twice = rng.random() < 0.5
    simple = np.bincount(plan.symbol + 1)[plan.symbol + 1] < 16
    moved = np.flatnonzero((plan.symbol >= 0) & (simple | (not twice)))
    stay = np.arange(len(plan.symbol)) if twice else np.flatnonzero(plan.symbol < 0)
    rows = np.r_[stay, moved]
    curves = plan.curves[rows]
    curves.control[len(stay) :] += slip[plan.symbol[moved], None]
    return Plan(curves, plan.symbol[rows], plan.labels)


def _dashed_class(plan: Plan, rng: Generator) -> Plan:
    """One kind of symbol as separate dashes, as a plot saves a dashed layer."""
    lengths = plan.curves.lengths()
    chosen = np.r_[np.array(plan.labels) == rng.choice(plan.labels), False][plan.symbol]
    period = lengths[chosen].max() / rng.uniform(4, 12)
    dashes, origin = dashed(plan.curves[chosen], period, rng.uniform(0.6, 0.85))
    symbol = np.r_[plan.symbol[~chosen], plan.symbol[chosen][origin]]
    return Plan(Curves.join([plan.curves[~chosen], dashes]), symbol, plan.labels)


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
