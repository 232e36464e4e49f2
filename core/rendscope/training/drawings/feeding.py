"""Training a spotter on whole batches that other cores prepare, so that a GPU never waits for a proposal."""

import copy
import os
from collections import deque
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from rendscope.progress import Progress, silent
from rendscope.recognition.spotting import proposals_of
from rendscope.rendnet.inputs import Inputs
from rendscope.rendnet.spotter import Spotter
from rendscope.runtime.models import load_model
from rendscope.training.drawings.examples import Example
from rendscope.training.drawings.lessons import Lesson, Quiz, lesson_losses, load_lesson, save_lesson
from rendscope.training.drawings.scoring import score_plans
from rendscope.training.drawings.spotting import Recipe
from rendscope.training.loop import optimise
from rendscope.training.muon import Muon
from rendscope.training.supply import Supply

# The share of plans whose proposals come from the last model that was saved.
_PROPOSED = 0.3
# How often a batch is learnt from, at most and on average, before the model waits for a new one.
_MOST_USES = {"cpu": 4, "cuda": 25}
# Noise on the descriptors, so that a batch never comes twice alike and no exact angle or ratio is relied on.
_NOISE = 0.04
_CPU = torch.device("cpu")


def fit_fed(
    recipe: Recipe,
    out: Path,
    device: torch.device,
    seed: int = 0,
    progress: Progress = silent,
    workers: int | None = None,
    start: Spotter | None = None,
) -> Spotter:
    """By default every spare core feeds a GPU. With `start`, a copy of that model learns on."""
    torch.manual_seed(seed)
    model = (copy.deepcopy(start) if start else Spotter(recipe.config, recipe.classes)).to(device)
    rng, validation = np.random.default_rng([seed, 0]), recipe.validation()
    pool: deque[tuple[Lesson, Quiz]] = deque(maxlen=recipe.pool)
    if workers is None:
        workers = (os.cpu_count() or 1) - 1 if device.type == "cuda" else 0
    uses = 0

    def losses() -> dict[str, Tensor]:
        nonlocal uses
        for path in supply.take(int(uses <= 0)):
            pool.append(load_lesson(path, device))
            path.unlink()
            uses += min(len(pool), _MOST_USES[device.type])
        uses -= 1
        # Newer batches are favoured, as the older ones have had more turns.
        lesson, quiz = pool[int(len(pool) * rng.power(2))]
        return lesson_losses(model, lesson._replace(graph=_noisy(lesson.graph)), lambda *logits: quiz)

    def validate() -> dict[str, float]:
        return score_plans(model, validation) | {"batches held": len(pool)}

    optimizer = Muon(model.parameters(), recipe.schedule.rate)
    with TemporaryDirectory() as scratch:
        make = partial(_make_lesson, recipe, out, Path(scratch))
        with Supply(make, seed, workers).running() as supply:
            optimise(model, losses, validate, recipe.schedule, out, progress, optimizer)
    return model


def _noisy(graph: Inputs) -> Inputs:
    described = {name: getattr(graph, name) for name in ("nodes", "half_edges")}
    noisy = graph._replace(
        **{name: x.add(torch.randn_like(x), alpha=_NOISE) for name, x in described.items()}
    )
    noisy.surfaces = graph.surfaces
    return noisy


@torch.no_grad()
@torch.autocast("cpu", enabled=False)
def _make_lesson(recipe: Recipe, model_file: Path, folder: Path, rng: Generator) -> Path:
    """A batch goes through a file, as a pipe is too slow for it."""
    batch: list[Example] = []
    while sum(len(example.inputs.nodes) for example in batch) < recipe.batch_nodes:
        if example := Example.of(recipe.make_plan(rng), recipe.classes, recipe.leeway):
            batch.append(example)
    model = load_model(model_file) if model_file.exists() else None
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
