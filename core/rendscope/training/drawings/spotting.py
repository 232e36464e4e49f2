"""Training a model that spots symbols."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from numpy.random import Generator
from torch import Tensor

from rendscope.recognition.proposals import propose
from rendscope.rendnet.network import Config
from rendscope.rendnet.spotter import Spotter
from rendscope.training.drawings.examples import Example
from rendscope.training.drawings.lessons import Lesson, Quiz, lesson_losses
from rendscope.training.drawings.plan import Plan
from rendscope.training.drawings.scoring import score_plans
from rendscope.training.example_pool import training_seed
from rendscope.training.loop import Schedule, optimise
from rendscope.training.runs import Run


@dataclass(frozen=True)
class Recipe:
    classes: Sequence[str]
    make_plan: Callable[[Generator], Plan]
    schedule: Schedule
    config: Config = Config()  # noqa: RUF009 (frozen)
    batch_nodes: int = 2500
    # Preparing a plan costs as much as learning from it, so each stays in a pool and is used a few times.
    pool: int = 400
    leeway: float = 0  # see `Example`


def fit(recipe: Recipe, validation: Sequence[Plan], run: Run) -> None:
    torch.manual_seed(run.seed)
    model, rng = Spotter(recipe.config, recipe.classes).to(run.device), training_seed(run.batch_seed(), 0)
    pool: deque[Example] = deque(maxlen=recipe.pool)

    def losses() -> dict[str, Tensor]:
        while len(pool) < 8 or rng.random() < 0.5:  # one new plan a step, on average
            if example := Example.of(recipe.make_plan(rng), recipe.classes, recipe.leeway):
                pool.append(example)
        batch: list[Example] = []
        while sum(len(example.inputs.nodes) for example in batch) < recipe.batch_nodes:
            batch.append(pool[rng.integers(len(pool))])
        return spotter_losses(model, batch, rng)

    optimise(model, losses, lambda: score_plans(model, validation), recipe.schedule, run)


def spotter_losses(model: Spotter, batch: list[Example], rng: Generator) -> dict[str, Tensor]:
    """Of the edge classes, the links and the proposals."""

    def set_quiz(edge_logits: Tensor, link_logits: Tensor) -> Quiz:
        """The last head learns on the proposals that the first two really make."""
        in_symbol = (1 - edge_logits.softmax(1)[:, -1]).cpu().split([len(e.edge_target) for e in batch])
        together = link_logits.sigmoid().cpu().split([len(e.link_target) for e in batch])
        proposed = [
            propose(chance.numpy(), e.sheet.links, holds.numpy(), e.sheet.graph.edges.nodes, e.sheet.rims)
            for e, chance, holds in zip(batch, in_symbol, together)
        ]
        return Quiz.of(batch, proposed, rng, model.device)

    return lesson_losses(model, Lesson.of(batch, model.device), set_quiz)
