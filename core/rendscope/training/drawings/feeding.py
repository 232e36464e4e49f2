"""Training a spotter on whole batches that other cores prepare, so that a GPU never waits for a proposal."""

from collections import deque
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import torch
from numpy.random import Generator
from torch import Tensor

from rendscope.recognition.spotting import proposals_of
from rendscope.rendnet.inputs import Inputs
from rendscope.rendnet.spotter import Spotter
from rendscope.runtime.models import load_model, save_model
from rendscope.training.drawings.examples import Example
from rendscope.training.drawings.lessons import Lesson, Quiz, lesson_losses, load_lesson, save_lesson
from rendscope.training.drawings.plan import Plan
from rendscope.training.drawings.scoring import score_plans
from rendscope.training.drawings.spotting import Recipe
from rendscope.training.example_pool import ExamplePool, spare_cores, training_seed
from rendscope.training.loop import optimise
from rendscope.training.muon import Muon
from rendscope.training.runs import Run

# The share of plans whose proposals come from the model of the last report.
_PROPOSED = 0.3
# How often a batch is learnt from, at most and on average, before the model waits for a new one.
_MOST_USES = {"cpu": 4, "cuda": 25}
# Noise on the descriptors, so that a batch never comes twice alike and no exact angle or ratio is relied on.
_NOISE = 0.04
_CPU = torch.device("cpu")


def fit_fed(recipe: Recipe, validation: Sequence[Plan], run: Run) -> None:
    torch.manual_seed(run.seed)
    device, seed = run.device, run.batch_seed()
    model, rng = Spotter(recipe.config, recipe.classes).to(device), training_seed(seed, 0)
    pool: deque[tuple[Lesson, Quiz]] = deque(maxlen=recipe.pool)
    uses = 0

    def losses() -> dict[str, Tensor]:
        nonlocal uses
        for path in example_pool.take(int(uses <= 0)):
            pool.append(load_lesson(path, device))
            path.unlink()
            uses += min(len(pool), _MOST_USES[device.type])
        uses -= 1
        # Newer batches are favoured, as the older ones have had more turns.
        lesson, quiz = pool[int(len(pool) * rng.power(2))]
        return lesson_losses(model, lesson._replace(graph=_noisy(lesson.graph)), lambda *logits: quiz)

    def validate() -> dict[str, float]:
        # Each under a new name, as a worker may be reading the last.
        save_model(model, folder / f"{len(_models_in(folder)):06}.safetensors")
        return score_plans(model, validation) | {"batches held": len(pool)}

    with TemporaryDirectory() as scratch:
        folder, workers = Path(scratch), spare_cores() if device.type == "cuda" else 0
        with ExamplePool(partial(_make_lesson, recipe, folder), seed, workers).running() as example_pool:
            optimizer = Muon(model.parameters(), recipe.schedule.rate)
            optimise(model, losses, validate, recipe.schedule, run, optimizer)


def _models_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.safetensors"))


def _noisy(graph: Inputs) -> Inputs:
    described = {name: getattr(graph, name) for name in ("nodes", "half_edges")}
    noisy = graph._replace(
        **{name: x.add(torch.randn_like(x), alpha=_NOISE) for name, x in described.items()}
    )
    noisy.surfaces = graph.surfaces
    return noisy


@torch.no_grad()
@torch.autocast("cpu", enabled=False)
def _make_lesson(recipe: Recipe, folder: Path, rng: Generator) -> Path:
    """A batch goes through a file, as a pipe is too slow for it."""
    batch: list[Example] = []
    while sum(len(example.inputs.nodes) for example in batch) < recipe.batch_nodes:
        if example := Example.of(recipe.make_plan(rng), recipe.classes, recipe.leeway):
            batch.append(example)
    model = load_model(saved[-1]) if (saved := _models_in(folder)) else None
    proposed = [
        proposals_of(e.sheet, e.described, e.inputs, model.rendnet(e.inputs), model)[0]
        if model and rng.random() < _PROPOSED
        else None
        for e in batch
    ]
    path = folder / uuid4().hex
    lesson = Lesson.of([example.balanced() for example in batch], _CPU)
    save_lesson(lesson, Quiz.of(batch, proposed, rng, _CPU), path)
    return path
