"""Training a symbol detector."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import torch
from numpy.random import Generator
from torch import Tensor

from rendscope.rendnet.symbol_detector import DetectorConfig, SymbolDetector
from rendscope.training.drawings.examples import Example
from rendscope.training.drawings.losses import detector_losses
from rendscope.training.drawings.plan import Plan
from rendscope.training.example_pool import ExamplePool, spare_cores, training_seed
from rendscope.training.loop import Schedule, optimise
from rendscope.training.muon import Muon
from rendscope.training.runs import Run


@dataclass(frozen=True)
class Recipe:
    classes: Sequence[str]
    make_plan: Callable[[Generator], Plan]
    schedule: Schedule
    config: DetectorConfig = DetectorConfig()  # noqa: RUF009 (frozen)
    # A batch has at least this many plans, and this many nodes.
    batch_plans: int = 1
    batch_nodes: int = 2500
    # Preparing a plan costs nearly as much as learning from it, so each stays in a pool and is used a few times.
    pool: int = 400


def _example(recipe: Recipe, rng: Generator) -> Example | None:
    # The hatching stays in, so that the network learns to see through whatever is not set aside in use.
    return Example.of(recipe.make_plan(rng), recipe.classes, balanced=recipe.config.grid, hatching=True)


def fit(recipe: Recipe, validate: Callable[[SymbolDetector], Mapping[str, float]], run: Run) -> None:
    torch.manual_seed(run.seed)
    model, seed = SymbolDetector(recipe.config, recipe.classes).to(run.device), run.batch_seed()
    # The stream of examples has the seed's first numbers.
    rng, pool = training_seed(seed + 1, 0), deque[Example](maxlen=recipe.pool)

    def losses() -> dict[str, Tensor]:
        pool.extend(example_pool.take(1 if pool else min(recipe.pool // 10, recipe.schedule.steps)))
        batch: list[Example] = []
        while len(batch) < recipe.batch_plans or sum(map(len, batch)) < recipe.batch_nodes:
            batch.append(pool[rng.integers(len(pool))])
        return detector_losses(model, batch, rng)

    workers = spare_cores() if run.device.type == "cuda" else 0
    optimizer = Muon(model.parameters(), recipe.schedule.rate) if recipe.config.grid else None
    with ExamplePool(partial(_example, recipe), seed, workers).running() as example_pool:
        optimise(model, losses, partial(validate, model), recipe.schedule, run, optimizer)
