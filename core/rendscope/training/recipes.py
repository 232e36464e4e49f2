"""How each bundled model is made."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.random import Generator

from rendscope.geometry.curves import Curves
from rendscope.training import buildings, sesyd
from rendscope.training.exporters import roughen
from rendscope.training.furnishing import loose_symbol
from rendscope.training.plan import Plan
from rendscope.training.scatter import scatter
from rendscope.training.spotting import Recipe

# Training seeds have two numbers and these have three, so no generated plan is in two sets.
VALIDATION, TEST = 1, 2


def held_out(make_plan: Callable[[Generator], Plan], purpose: int, count: int) -> list[Plan]:
    return [make_plan(np.random.default_rng([purpose, number, 1])) for number in range(count)]


def _generated(classes: Sequence[str], make_plan: Callable[[Generator], Plan], steps: int) -> Recipe:
    return Recipe(classes, make_plan, lambda: held_out(make_plan, VALIDATION, 60), steps)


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
            4000,
        )

    def supply(rng: Generator) -> tuple[str, Curves]:
        name = sesyd.CLASSES[rng.integers(len(sesyd.CLASSES))]
        return name, models[name]

    return _generated(
        sesyd.CLASSES, lambda rng: roughen(scatter(rng, supply).plan(sesyd.CLASSES), rng), 10_000
    )


def plans_recipe() -> Recipe:
    """Furnished floors, loose symbols, and drawings with no symbol at all."""

    def make_plan(rng: Generator) -> Plan:
        kind = rng.random()
        if kind < 0.65:
            scene = buildings.annotated_floor(rng)
        else:
            scene = scatter(rng, loose_symbol) if kind < 0.9 else buildings.no_plan(rng)
        return roughen(scene.plan(buildings.CLASSES), rng)

    return _generated(buildings.CLASSES, make_plan, 16_000)
