"""Fitting the carving network to examples that are drawn as it learns."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from rendscope.multiview.carving.network import Carver
from rendscope.multiview.carving.turning import Turn
from rendscope.training.carving.examples import Example, Maker
from rendscope.training.carving.occupancy import PROBES, SIDE
from rendscope.training.example_pool import ExamplePool, spare_cores
from rendscope.training.loop import Schedule, optimise
from rendscope.training.muon import Muon
from rendscope.training.runs import Run

_POOL = 8192
_MOST_USES = 3  # of one example, on average
_PROBES_A_STEP = 3072
_VALIDATION_BATCHES = 4


def stacked(examples: list[Example], device: torch.device) -> list[Tensor]:
    return [torch.from_numpy(np.stack(column)).to(device) for column in zip(*examples)]


class Batch(NamedTuple):
    """The first six are the network's inputs."""

    lines: Tensor
    outlines: Tensor
    maps: Tensor
    seen: Tensor
    extents: Tensor
    places: Tensor
    material: Tensor  # (B, N) from 0 to 1, at the places
    covers: Tensor  # the outlines with their holes

    @classmethod
    def of(cls, planes: Tensor, maps: Tensor, seen: Tensor, extents: Tensor, probes: Tensor) -> Batch:
        """From stacked `Example`s, with a run of their probes."""
        shifts = torch.arange(7, -1, -1, dtype=torch.uint8, device=planes.device)
        bits = torch.arange(256, device=planes.device).byte()[:, None] >> shifts & 1
        lines, outlines, covers = functional.embedding(planes.int(), bits).flatten(-2).split([6, 3, 3], 1)
        first = int(torch.randint(PROBES - _PROBES_A_STEP, ()))
        probes = probes[:, first : first + _PROBES_A_STEP]
        places = (probes[..., :3] + 0.5) * (2 / SIDE) - 1
        return cls(lines, outlines, maps, seen, extents, places, probes[..., 3] / 2, covers)

    def turned(self, turn: Turn) -> Batch:
        turned = [*turn.inputs(*self[:6]), self.material, turn.planes(self.covers)]
        return Batch(*turned)


def losses(model: Carver, batch: Batch) -> dict[str, Tensor]:
    logits, entropy = model(*batch[:6]), functional.binary_cross_entropy_with_logits
    # Every seventh pixel teaches as much as all of them.
    odds, covers, known = (
        each.flatten(2)[..., ::7].float() for each in (logits.planes, batch.covers, batch.outlines)
    )
    known = known * batch.seen[..., None]
    holes = entropy(odds, covers, known, reduction="none")
    return {
        "material": entropy(logits.places, batch.material),
        "holes": (holes.sum((1, 2)) / (known.sum((1, 2)) + 1)).mean(),
    }


def fit(
    model: Carver, training: Maker, validation: Maker, schedule: Schedule, run: Run, batch: int = 6
) -> None:
    device, made, seed = model.device, 0, run.batch_seed()
    rng, workers = np.random.default_rng(seed), spare_cores() if device.type == "cuda" else 0
    with ExamplePool(training, seed, workers).running() as example_pool:
        checks = ExamplePool(validation, 0, 0)
        examples = [stacked(checks.take(batch), device) for _ in range(_VALIDATION_BATCHES)]
        held_out = [Batch.of(*each) for each in examples]
        pool, steps = [each.new_empty(_POOL, *each.shape[1:]) for each in examples[0]], 0

        def next_losses() -> dict[str, Tensor]:
            nonlocal made, steps
            steps += 1
            fresh = example_pool.take(batch + steps * batch // _MOST_USES - made)[:_POOL]
            rows = torch.arange(made, made + len(fresh), device=device) % _POOL
            for column, values in zip(pool, stacked(fresh, device)):
                column[rows] = values
            made += len(fresh)
            # Newer examples are likelier, or the first few would be used over and over.
            ages = min(made, _POOL) * (1 - rng.random(batch) ** 0.4)
            chosen = torch.as_tensor((made - 1 - ages.astype(int)) % _POOL, device=device)
            taken = Batch.of(*(column[chosen] for column in pool))
            return losses(model, taken.turned(Turn(*(rng.random(3) < 0.5).tolist())))

        @torch.no_grad()
        def validate() -> dict[str, float]:
            loss = sum(float(losses(model, each)["material"]) for each in held_out)
            return {"examples": made, "validation material": loss / len(held_out)}

        optimizer = Muon(model.parameters(), schedule.rate)
        optimise(model, next_losses, validate, schedule, run, optimizer)
