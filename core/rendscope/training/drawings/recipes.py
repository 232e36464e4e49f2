"""How each bundled model is made."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
from numpy.random import Generator

from rendscope.geometry.curves import Curves
from rendscope.training.drawings import sesyd
from rendscope.training.drawings.buildings import CLASSES
from rendscope.training.drawings.exporters import roughen
from rendscope.training.drawings.kit import Library
from rendscope.training.drawings.libraries import training_library
from rendscope.training.drawings.mixture import generated_plan, varied
from rendscope.training.drawings.plan import Plan
from rendscope.training.drawings.real_plans import TRAINING, RealPlan, read_real_plan
from rendscope.training.drawings.scatter import scatter
from rendscope.training.drawings.spotting import Recipe
from rendscope.training.loop import Schedule

# Training seeds have two numbers and these have three, so no generated plan is in two sets.
VALIDATION, TEST = 1, 2


def held_out(make_plan: Callable[[Generator], Plan], purpose: int, count: int) -> list[Plan]:
    return [make_plan(np.random.default_rng([purpose, number, 1])) for number in range(count)]


def _generated(classes: Sequence[str], make_plan: Callable[[Generator], Plan], steps: int) -> Recipe:
    return Recipe(classes, make_plan, lambda: held_out(make_plan, VALIDATION, 60), Schedule(steps))


def sesyd_recipe(data: Path | None, published: bool = False) -> Recipe:
    """Plans generated from the 16 symbol models, or with `published` the real plans of layouts 01 to 05."""
    folder = sesyd.find_folder(data)
    models = sesyd.symbol_models(folder)
    if published:
        plans = [sesyd.read_plan(path, models) for path in sesyd.plan_files(folder, sesyd.PUBLISHED_TRAINING)]
        # The published validation plans come from the test layouts, so they are left alone.
        training, validation = [plan for n, plan in enumerate(plans) if n % 20 != 1], plans[1::20]
        return Recipe(
            sesyd.CLASSES,
            lambda rng: roughen(training[rng.integers(len(training))], rng),
            lambda: validation,
            Schedule(4000),
        )

    def supply(rng: Generator) -> tuple[str, Curves]:
        name = sesyd.CLASSES[rng.integers(len(sesyd.CLASSES))]
        return name, models[name]

    return _generated(
        sesyd.CLASSES, lambda rng: roughen(scatter(rng, supply).plan(sesyd.CLASSES), rng), 10_000
    )


def plans_recipe(data: Path) -> Recipe:
    """Generated drawings with some real symbols in them, and crops of the real training plans."""
    _real_material(data)  # so that missing data is told at once
    return Recipe(
        CLASSES,
        partial(_plans_mixture, data),
        partial(held_out, generated_plan, VALIDATION, 12),
        Schedule(20_000, 2.5e-3, warm_up=100),
        pool=150,
        leeway=0.17,
    )


@cache
def _real_material(data: Path) -> tuple[list[RealPlan], Library]:
    return [read_real_plan(name, data) for name in TRAINING], training_library(data)


def _plans_mixture(data: Path, rng: Generator) -> Plan:
    plans, library = _real_material(data)
    if rng.random() < 0.09:
        return varied(plans[rng.choice(len(plans), p=[0.5, 0.3, 0.2])].crop(rng), rng)
    return generated_plan(rng, library)
