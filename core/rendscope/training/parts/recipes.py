"""How the two bundled models for parts are made."""

import math
import os
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from rendscope.hypergraph.solid.prepared import prepare_part
from rendscope.progress import Progress, silent
from rendscope.recognition.cuts import CLASSES, FACE_CLASSES
from rendscope.rendnet.machinist import Classifier, Machinist, MachinistConfig, PartConfig
from rendscope.rendnet.model import Model
from rendscope.rendnet.part_inputs import PartInputs
from rendscope.training.loop import Schedule, optimise
from rendscope.training.muon import Muon
from rendscope.training.parts import datasets
from rendscope.training.parts.examples import IGNORED, Examples
from rendscope.training.parts.generator import generate
from rendscope.training.parts.labelled import LabelledPart
from rendscope.training.supply import Supply

# Training seeds have two numbers and these have three, so no generated part is in two sets.
VALIDATION, TEST = 1, 2
_MFCAD_SHARE = 0.07
_MOST_SURFACES = 260


@dataclass(frozen=True)
class Scale:
    """Parts are made, kept and drawn in packs, so that a large batch is a few large copies."""

    pack: int
    packs_per_step: int
    pool: int  # packs
    workers: int
    checked: int  # parts of each validation set
    minutes: float = math.inf

    @staticmethod
    def of(device: torch.device) -> "Scale":
        workers = max(1, (os.cpu_count() or 1) - 1)  # the kernel can crash, and must not take the run with it
        return (
            Scale(24, 8, 6000, workers, 200) if device.type == "cuda" else Scale(2, 8, 20_000, workers, 100)
        )


@dataclass(frozen=True)
class _Packs:
    make: Callable[[Generator], Examples | None]
    count: int

    def __call__(self, rng: Generator) -> Examples:
        torch.set_num_threads(1)
        made: list[Examples] = []
        while len(made) < self.count:
            if example := self.make(rng):
                made.append(example)
        return Examples.join(made)


@dataclass(frozen=True)
class _FaceExamples:
    public: datasets.Listing

    def __call__(self, rng: Generator) -> Examples | None:
        from_file = rng.random() < _MFCAD_SHARE
        labelled = (
            datasets.read_labelled(*self.public[rng.integers(len(self.public))])
            if from_file
            else generate(rng)
        )
        return _face_example(labelled, rng)


def _face_example(labelled: LabelledPart | None, rng: Generator) -> Examples | None:
    if labelled is None or labelled.part.faces > _MOST_SURFACES:
        return None
    return Examples.of(labelled.posed(rng) if rng.random() < 0.8 else labelled)


def _whole_example(profile: dict[str, Any], rng: Generator) -> Examples:
    part = LabelledPart(datasets.rebuild(profile), []).posed(rng).part
    # A few of the models are bare cubes under a feature's name.
    label = profile["label"] if profile["loops"] else IGNORED
    return Examples(PartInputs.of(prepare_part(part)), torch.tensor([label]), torch.zeros(0))


@dataclass(frozen=True)
class _WholeExamples:
    profiles: list[dict[str, Any]]

    def __call__(self, rng: Generator) -> Examples:
        profile = self.profiles[rng.integers(len(self.profiles))]
        # FeatureNet's list gives these pockets a depth of 1 to 9, but all of its models go right through.
        if CLASSES[profile["label"]] == "circular_end_pocket" and rng.random() < 0.4:
            profile = {**profile, "start": rng.uniform(1, 9)}
        return _whole_example(profile, rng)


def _spread(rows: list[Any], count: int) -> list[Any]:
    return rows[:: max(1, len(rows) // count)]


def held_out(purpose: int, count: int) -> list[LabelledPart]:
    parts = (generate(np.random.default_rng([purpose, number, 1])) for number in range(count))
    return [part for part in parts if part]


def train_features(
    out: Path,
    data: Path | None,
    steps: int | None,
    seed: int,
    device: torch.device,
    progress: Progress = silent,
    scale: Scale | None = None,
) -> None:
    """A class for each face, from generated parts and MFCAD's training split."""
    torch.manual_seed(seed)
    model, scale = Machinist(MachinistConfig(), FACE_CLASSES).to(device), scale or Scale.of(device)

    def checks() -> dict[str, list[Examples]]:
        public = [datasets.read_labelled(*row) for row in _spread(datasets.mfcad(data, "val"), scale.checked)]
        sets = {"mfcad": public, "generated": held_out(VALIDATION, scale.checked // 2)}
        return {name: [Examples.of(part) for part in parts] for name, parts in sets.items()}

    def run(batch: Examples) -> tuple[Tensor, dict[str, Tensor]]:
        logits, together = model(model.rendnet(batch.inputs.graph), batch.inputs)
        known = (batch.together >= 0).float()
        links = functional.binary_cross_entropy_with_logits(
            together.float(), batch.together * known, known, reduction="sum"
        )
        return logits, {"link_loss": 0.5 * links / known.sum().clamp(min=1)}

    make = _FaceExamples(datasets.mfcad(data, "train"))
    _fit(
        model,
        run,
        make,
        checks,
        Schedule(steps or 12_000, 2.5e-3, minutes=scale.minutes),
        scale,
        out,
        seed,
        progress,
    )


def train_classifier(
    out: Path,
    data: Path | None,
    steps: int | None,
    seed: int,
    device: torch.device,
    progress: Progress = silent,
    scale: Scale | None = None,
) -> None:
    """One class for a part, from FeatureNet's training split in random poses."""
    torch.manual_seed(seed)
    model, scale = Classifier(PartConfig(), CLASSES).to(device), scale or Scale.of(device)

    def checks() -> dict[str, list[Examples]]:
        rng, profiles = np.random.default_rng(0), datasets.featurenet(data, "val")
        return {"featurenet": [_whole_example(each, rng) for each in _spread(profiles, 2 * scale.checked)]}

    make = _WholeExamples(datasets.featurenet(data, "train"))
    schedule = Schedule(steps or 6000, 3e-3, minutes=scale.minutes)
    _fit(model, lambda batch: (model(batch.inputs), {}), make, checks, schedule, scale, out, seed, progress)


def _fit(
    model: Model,
    run: Callable[[Examples], tuple[Tensor, Mapping[str, Tensor]]],
    make: Callable[[Generator], Examples | None],
    checks: Callable[[], dict[str, list[Examples]]],
    schedule: Schedule,
    scale: Scale,
    out: Path,
    seed: int,
    progress: Progress,
) -> None:
    rng, device, pool = np.random.default_rng(seed), model.device, deque[Examples](maxlen=scale.pool)
    with Supply(_Packs(make, scale.pack), seed, scale.workers).running() as supply:
        validation = {name: Examples.join(parts).to(device) for name, parts in checks().items()}
        made = 0

        def losses() -> dict[str, Tensor]:
            nonlocal made
            for pack in supply.take(least=int(not pool or not scale.workers)):
                pool.append(pack.to(device))
                made += pack.inputs.parts
            # Newer packs have been seen less, so they are drawn more.
            rows = (len(pool) * rng.random(scale.packs_per_step) ** 0.6).astype(int)
            batch = Examples.join([pool[row] for row in rows])
            logits, others = run(batch)
            return {
                "class_loss": functional.cross_entropy(logits.float(), batch.target, label_smoothing=0.005),
                **others,
            }

        @torch.inference_mode()
        def validate() -> dict[str, float]:
            right = {
                name: (run(each)[0].argmax(1) == each.target)[each.target != IGNORED]
                for name, each in validation.items()
            }
            return {"parts": made, **{name: 100 * hits.float().mean().item() for name, hits in right.items()}}

        optimise(model, losses, validate, schedule, out, progress, Muon(model.parameters(), schedule.rate))
