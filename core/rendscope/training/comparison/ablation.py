"""Table 4: the six variants, trained and scored on regions of SESYD plans as in section 4.3."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from rendscope.geometry.clipping import clip
from rendscope.geometry.curves import Curves
from rendscope.hypergraph.sheet import prepare
from rendscope.progress import Progress, silent, watched
from rendscope.rendnet.ablation import VARIANTS, Crops, Variant
from rendscope.runtime.devices import pick_device
from rendscope.runtime.own_files import remove_own
from rendscope.training.data import Data
from rendscope.training.drawings import sesyd
from rendscope.training.drawings.plan import Plan
from rendscope.training.loop import Schedule, optimise
from rendscope.training.muon import Muon
from rendscope.training.runs import Run

SCHEDULE = Schedule(400, 8e-3, report_every=100, warm_up=30)
# Each side of a symbol's box moves in or out by up to this share of the box, and each axis is stretched by as much.
_PERTURBATION = 0.15
_TRAINING_PLANS, _VALIDATION_PLANS, _TEST_CROPS_PER_SYMBOL = 500, 30, 2
_PACKS_PER_STEP = 6


class Labelled(NamedTuple):
    crops: Crops
    target: Tensor

    def to(self, device: torch.device) -> Labelled:
        return Labelled(self.crops.to(device), self.target.to(device))

    @staticmethod
    def join(batch: Iterable[Labelled]) -> Labelled:
        crops, targets = zip(*batch)
        return Labelled(Crops.join(crops), torch.cat(targets))


class Splits(NamedTuple):
    training: list[Labelled]  # a plan's crops in each
    validation: Labelled
    test: Labelled


def perturbed_regions(plan: Plan, rng: Generator) -> Iterator[tuple[str, Curves]]:
    """For each symbol, all that is drawn in a box near its own, stretched."""
    boxes = plan.curves.boxes()
    for label, box in zip(plan.labels, plan.boxes()):
        box = box + np.tile(box[2:] - box[:2], 2) * rng.uniform(-_PERTURBATION, _PERTURBATION, 4)
        near = np.flatnonzero((boxes[:, :2] <= box[2:]).all(1) & (boxes[:, 2:] >= box[:2]).all(1))
        stretch = np.eye(2, 3) * (1 + rng.uniform(-_PERTURBATION, _PERTURBATION, (2, 1)))
        yield label, clip(plan.curves[near], shapely.box(*box))[0].transformed(stretch)


def _crops(plans: Sequence[Plan], rng: Generator, step: str, progress: Progress) -> list[Labelled]:
    """A box that was moved clear of every stroke holds nothing to classify, and is left out."""
    packs = []
    for plan in watched(plans, step, progress):
        crops = [
            Labelled(Crops.of(sheet), torch.tensor([sesyd.CLASSES.index(label)]))
            for label, curves in perturbed_regions(plan, rng)
            if (sheet := prepare(curves))
        ]
        packs += [Labelled.join(crops)] if crops else []
    return packs


def make_splits(data: Data, schedule: Schedule, progress: Progress = silent) -> Splits:
    """Plans are generated from the 16 symbol models to train on. The real plans are only scored."""
    folder, rng = sesyd.find_folder(data), np.random.default_rng(0)
    models = sesyd.symbol_models(folder)
    count = len(schedule.enough(range(_TRAINING_PLANS), _PACKS_PER_STEP)) + _VALIDATION_PLANS
    generated = [sesyd.scattered(models, rng) for _ in range(count)]
    real = [sesyd.read_plan(path, models) for path in sesyd.plan_files(folder)]
    packs = _crops(generated, rng, "Cropping generated plans", progress)
    test = _crops(real * _TEST_CROPS_PER_SYMBOL, np.random.default_rng(1), "Cropping real plans", progress)
    return Splits(packs[_VALIDATION_PLANS:], Labelled.join(packs[:_VALIDATION_PLANS]), Labelled.join(test))


@torch.inference_mode()
def error(model: Variant, labelled: Labelled) -> float:
    crops, target = labelled.to(model.device)
    return 100 * (model(crops).argmax(1) != target).float().mean().item()


def fit(splits: Splits, schedule: Schedule, run: Run) -> Variant:
    """The run's recipe is the name of a variant."""
    torch.manual_seed(run.seed)
    model = Variant(VARIANTS[run.recipe], sesyd.CLASSES).to(run.device)
    packs, rng = [pack.to(run.device) for pack in splits.training], np.random.default_rng(run.batch_seed())

    def losses() -> dict[str, Tensor]:
        crops, target = Labelled.join(packs[row] for row in rng.integers(len(packs), size=_PACKS_PER_STEP))
        return {"loss": functional.cross_entropy(model(crops).float(), target)}

    losses()["loss"].backward()  # to learn which weights this variant uses
    used = [weights for weights in model.parameters() if weights.grad is not None]
    optimizer = Muon(used, schedule.rate)
    optimise(model, losses, lambda: {"error": error(model, splits.validation)}, schedule, run, optimizer)
    return model


def ablate(
    folder: str | PathLike[str],
    data: Data = None,
    steps: int | None = None,
    seeds: int = 3,
    device: str = "auto",
    progress: Progress = silent,
) -> dict[str, list[float]]:
    """Train and score the six variants of the paper's table 4, or go on where that was stopped.

    Args:
        folder: Where the models are written.
        data: The folder of the data sets. None is the one in `RENDSCOPE_DATA`.
        steps: How long to train each. None is the usual number.
        seeds: How many times to train each.
        device: "auto", "cpu" or "cuda".
        progress: Is told each step's name and finished share, and may raise to cancel.

    Returns:
        For each variant, each seed's test error in percent.
    """
    where, schedule = pick_device(device), SCHEDULE.lasting(steps)

    def run_of(name: str, seed: int) -> Run:
        def report(_: str, share: float) -> None:
            progress(f"{name}, seed {seed}", share)

        out = Path(folder) / f"{name.lower().replace(' ', '-')}-{seed}.safetensors"
        run = Run(name, out, steps=steps, seed=seed, device=where, progress=report, made_up=True)
        run.check_outputs()
        return run

    runs, errors = [run_of(name, seed) for name in VARIANTS for seed in range(seeds)], defaultdict(list)
    splits = make_splits(data, schedule, progress)
    for run in runs:
        errors[run.recipe].append(error(fit(splits, schedule, run), splits.test))
    for run in runs:
        remove_own(run.checkpoint)
    return dict(errors)
