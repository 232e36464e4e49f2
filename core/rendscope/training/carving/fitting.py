"""Fitting the carving network to examples that other cores draw."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from rendscope.multiview.carving.network import Carver
from rendscope.progress import Progress, silent
from rendscope.runtime.models import save_model
from rendscope.training.carving.examples import Example, Maker
from rendscope.training.carving.occupancy import SIDE
from rendscope.training.loop import Schedule, optimise
from rendscope.training.muon import Muon
from rendscope.training.supply import Supply

RATE = 3e-3
_POOL = 16_384
_MOST_USES = 12  # of one example, on average
_VALIDATION_BATCHES = 3


def _stacked(examples: list[Example], device: torch.device) -> list[Tensor]:
    return [torch.from_numpy(np.stack(column)).to(device) for column in zip(*examples)]


class Batch(NamedTuple):
    """The first four are those of `Evidence`."""

    lines: Tensor
    outlines: Tensor
    seen: Tensor
    extents: Tensor
    covers: Tensor  # the outlines with their holes
    places: Tensor  # (B, PROBES, 3) from -1 to 1
    material: Tensor  # (B, PROBES) from 0 to 1

    @classmethod
    def of(cls, planes: Tensor, seen: Tensor, extents: Tensor, probes: Tensor) -> Batch:
        """From stacked `Example`s."""
        shifts = torch.arange(7, -1, -1, dtype=torch.uint8, device=planes.device)
        lines, outlines, covers = (planes[..., None] >> shifts & 1).flatten(-2).split([6, 3, 3], 1)
        places = (probes[..., :3] + 0.5) * (2 / SIDE) - 1
        return cls(lines, outlines, seen, extents, covers, places, probes[..., 3] / 2)

    def turned(self, mirror: bool) -> Batch:
        """With X and Z exchanged, and then perhaps X reversed. What stood upright still does."""
        lines, seen, extents = self.lines.unflatten(1, (3, 2)), self.seen.flip(1), self.extents.flip(1)
        lines, outlines, covers = (each.flip(1).mT for each in (lines, self.outlines, self.covers))
        places = self.places.flip(2)
        if mirror:
            lines[:, 0] = lines[:, 0].flip(1)
            for planes in (lines, outlines, covers):
                planes[:, 1:] = planes[:, 1:].flip(-2)
            places[..., 0] *= -1
        return Batch(lines.flatten(1, 2), outlines, seen, extents, covers, places, self.material)


def losses(model: Carver, batch: Batch) -> dict[str, Tensor]:
    _, outlines, seen, _, covers, places, material = batch
    logits, places = model(*batch[:4]), places.flip(2)

    def at_probes(cells: Tensor) -> Tensor:
        odds = functional.grid_sample(cells[:, None], places[:, None, None], align_corners=False)
        return functional.binary_cross_entropy_with_logits(odds[:, 0, 0, 0], material)

    known = (outlines * seen[..., None, None]).float()
    holes = functional.binary_cross_entropy_with_logits(
        logits.planes, covers.float(), known, reduction="none"
    )
    return {
        "cells": at_probes(logits.cells),
        "guess": 0.3 * at_probes(logits.guess),
        "holes": (holes.sum((1, 2, 3)) / known.sum((1, 2, 3))).mean(),
    }


def fit(
    model: Carver,
    training: Maker,
    validation: Maker,
    out: Path,
    schedule: Schedule,
    seed: int = 0,
    batch: int = 24,
    progress: Progress = silent,
) -> None:
    device, made, rng = model.device, 0, np.random.default_rng(seed)
    workers = (os.cpu_count() or 1) - 1 if device.type == "cuda" else 0
    with (
        Supply(training, seed, workers).running() as supply,
        torch.backends.cudnn.flags(True, benchmark=True),
    ):
        checks = Supply(validation, 0, 0)
        held_out = [_stacked(checks.take(batch), device) for _ in range(_VALIDATION_BATCHES)]
        pool = [each.new_empty(_POOL, *each.shape[1:]) for each in held_out[0]]
        if device.type == "cuda":
            # Launching its many small kernels one by one would take longer than running them.
            inputs = tuple(each.clone() for each in Batch.of(*held_out[0])[:4])
            with torch.autocast("cuda", torch.bfloat16, cache_enabled=False):
                torch.cuda.make_graphed_callables(model.train(), inputs)

        def next_losses() -> dict[str, Tensor]:
            nonlocal made
            fresh = supply.take(-(-batch // _MOST_USES) if made else batch)[:_POOL]
            rows = torch.arange(made, made + len(fresh), device=device) % _POOL
            for column, values in zip(pool, _stacked(fresh, device)):
                column[rows] = values
            made += len(fresh)
            chosen = torch.randint(min(made, _POOL), (batch,), device=device)
            taken = Batch.of(*(column[chosen] for column in pool))
            for mirror in [True] * rng.integers(4) + [False] * rng.integers(2):
                taken = taken.turned(mirror)
            return losses(model, taken)

        @torch.no_grad()
        def validate() -> dict[str, float]:
            with torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda"):
                loss = sum(float(losses(model, Batch.of(*each))["cells"]) for each in held_out)
            return {"examples": made, "validation cells": loss / len(held_out)}

        optimise(
            model, next_losses, validate, schedule, out, progress, Muon(model.parameters(), schedule.rate)
        )
    # Half precision keeps the file under the limit for a bundled model.
    save_model(model.half(), out)
