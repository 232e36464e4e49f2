"""Training a spotter on whole batches that other cores prepare, so that a GPU never waits for a proposal."""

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
from rendscope.rendnet.spotter import Spotter
from rendscope.runtime.models import load_model
from rendscope.training.examples import Example
from rendscope.training.lessons import Lesson, Quiz, lesson_losses, load_lesson, save_lesson
from rendscope.training.loop import optimise
from rendscope.training.scoring import score_plans
from rendscope.training.spotting import Recipe
from rendscope.training.supply import Supply

# The share of plans whose proposals come from the last model that was saved.
_PROPOSED = 0.4
_MOST_USES = 5
_CPU = torch.device("cpu")


def fit_fed(
    recipe: Recipe, out: Path, device: torch.device, seed: int = 0, progress: Progress = silent
) -> Spotter:
    torch.manual_seed(seed)
    model = Spotter(recipe.config, recipe.classes).to(device)
    rng, validation = np.random.default_rng([seed, 0]), recipe.validation()
    pool: deque[tuple[Lesson, Quiz]] = deque(maxlen=recipe.pool)
    workers = (os.cpu_count() or 1) - 1 if device.type == "cuda" else 0
    uses = 0

    def losses() -> dict[str, Tensor]:
        nonlocal uses
        for path in supply.take(int(uses <= 0)):
            pool.append(load_lesson(path, device))
            path.unlink()
            uses += _MOST_USES
        uses -= 1
        lesson, quiz = pool[rng.integers(len(pool))]
        return lesson_losses(model, lesson, lambda *logits: quiz)

    with TemporaryDirectory() as scratch:
        make = partial(_make_lesson, recipe, out, Path(scratch))
        with Supply(make, seed, workers).running() as supply:
            optimise(model, losses, lambda: score_plans(model, validation), recipe.schedule, out, progress)
    return model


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
    save_lesson(Lesson.of(batch, _CPU), Quiz.of(batch, proposed, rng, _CPU), path)
    return path
