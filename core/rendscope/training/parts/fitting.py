"""Fitting a model for parts to examples that other processes make as it learns."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from rendscope.rendnet.model import Model
from rendscope.training.example_pool import ExamplePool, spare_cores
from rendscope.training.loop import Schedule, optimise
from rendscope.training.muon import Muon
from rendscope.training.parts.examples import IGNORED, Examples
from rendscope.training.runs import Run

# Parts are made, kept and drawn in packs, so that a large batch is a few large copies.
_PACK, _PACKS_PER_STEP = {"cpu": 2, "cuda": 24}, 8
_BYTES_A_PART, _POOL_BYTES_ON_A_CPU = 250_000, 2_500_000_000


def _pack_of(make: Callable[[Generator], Examples | None], count: int, rng: Generator) -> Examples:
    made: list[Examples] = []
    while len(made) < count:
        if example := make(rng):
            made.append(example)
    return Examples.join(made)


def fit(
    model: Model,
    answer: Callable[[Examples], tuple[Tensor, Mapping[str, Tensor]]],
    make: Callable[[Generator], Examples | None],
    checks: Callable[[], dict[str, list[Examples]]],
    schedule: Schedule,
    run: Run,
) -> None:
    """`answer` gives a batch's class logits and any other losses. `checks` gives the validation sets."""
    device, seed, size = run.device, run.batch_seed(), _PACK[run.device.type]
    room = torch.cuda.mem_get_info(device)[0] // 4 if device.type == "cuda" else _POOL_BYTES_ON_A_CPU
    rng, pool = np.random.default_rng(seed), deque[Examples](maxlen=max(1, room // (size * _BYTES_A_PART)))
    # At least one worker, as the kernel can crash, and must not take the run with it.
    with ExamplePool(partial(_pack_of, make, size), seed, max(1, spare_cores())).running() as example_pool:
        validation = {name: Examples.join(parts).to(device) for name, parts in checks().items()}
        made = 0

        def losses() -> dict[str, Tensor]:
            nonlocal made
            for pack in example_pool.take(least=int(not pool)):
                pool.append(pack.to(device))
                made += pack.inputs.parts
            # Newer packs have been seen less, so they are drawn more.
            rows = (len(pool) * rng.random(_PACKS_PER_STEP) ** 0.6).astype(int)
            batch = Examples.join([pool[row] for row in rows])
            logits, others = answer(batch)
            return {
                "class_loss": functional.cross_entropy(logits.float(), batch.target, label_smoothing=0.005),
                **others,
            }

        @torch.inference_mode()
        def validate() -> dict[str, float]:
            right = {
                name: (answer(each)[0].argmax(1) == each.target)[each.target != IGNORED]
                for name, each in validation.items()
            }
            return {"parts": made, **{name: 100 * hits.float().mean().item() for name, hits in right.items()}}

        optimise(model, losses, validate, schedule, run, Muon(model.parameters(), schedule.rate))
