"""The training loop that every model goes through."""

import json
import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeVar

import torch
from torch import Tensor, nn

from rendscope.errors import RendscopeError
from rendscope.rendnet.model import Model
from rendscope.runtime.models import save_model
from rendscope.runtime.own_files import remove_own, write_own
from rendscope.training.checkpoints import restore, save_checkpoint
from rendscope.training.runs import Run

_CHECKPOINT_SECONDS = 60
_FEWEST_ROWS = 8

_Row = TypeVar("_Row")


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float = 4e-3
    report_every: int = 500
    warm_up: int = 150
    # With this, the rate holds for that share of the steps and then falls in a line. Without, it falls as a cosine.
    hold: float | None = None

    def rate_at(self, step: int) -> float:
        done = step / self.steps
        cool = (1 + math.cos(math.pi * done)) / 2 if self.hold is None else (1 - done) / (1 - self.hold)
        return self.rate * min((step + 1) / self.warm_up, cool, 1)

    def lasting(self, steps: int | None) -> Self:
        """With another number of steps, if one is given. At most a quarter of them warm up."""
        return replace(self, steps=steps, warm_up=min(self.warm_up, math.ceil(steps / 4))) if steps else self

    def enough(self, rows: Sequence[_Row], per_step: float = 1) -> list[_Row]:
        """All the rows, or if the run is too short to use them all, as many as it can, evenly spread."""
        return spread(rows, max(_FEWEST_ROWS, math.ceil(self.steps * per_step)))


def spread(rows: Sequence[_Row], most: int) -> list[_Row]:
    count = min(most, len(rows))
    return [rows[number * len(rows) // count] for number in range(count)]


def has_bfloat16(device: torch.device) -> bool:
    """It nearly doubles the speed where the hardware has it, and is far slower where it is emulated."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def adam(parameters: Iterable[Tensor], rate: float) -> torch.optim.Optimizer:
    return torch.optim.AdamW(parameters, rate, (0.9, 0.98), weight_decay=0.02, fused=True)


def optimise(
    model: Model,
    losses: Callable[[], Mapping[str, Tensor]],
    validate: Callable[[], Mapping[str, float]],
    schedule: Schedule,
    run: Run,
    optimizer: torch.optim.Optimizer | None = None,
    helpers: Sequence[nn.Module] = (),
) -> None:
    """Train and write the model, with a log beside it. A run that was stopped goes on where it was.

    `losses` takes the next batch through the model and names the terms whose sum is minimised. `helpers` are networks
    that only training needs. The last checkpoint stays, for the caller to delete when all its work is done.
    """
    learning = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer, networks = optimizer or adam(learning, schedule.rate), nn.ModuleList([model, *helpers])
    run.check_outputs()
    step, log = run.taken(), ""
    if step:
        log = restore(run.checkpoint, networks, optimizer)
        torch.manual_seed(run.batch_seed())
    write_own(run.log, log.encode())
    history, saved, half = [], time.monotonic(), has_bfloat16(model.device)
    while step < schedule.steps:
        run.progress("Training", step / schedule.steps)
        optimizer.param_groups[0]["lr"] = schedule.rate_at(step)
        model.train()
        with torch.autocast(model.device.type, torch.bfloat16, enabled=half):
            named = losses()
        terms = torch.stack(list(named.values()))
        optimizer.zero_grad()
        terms.sum().backward()
        if not torch.nn.utils.clip_grad_norm_(learning, 1.0).isfinite():
            raise RendscopeError(f"training diverged at step {step + 1:,}; try another seed")
        optimizer.step()
        history.append(terms.detach())

        step += 1
        if reporting := step % schedule.report_every == 0 or step == schedule.steps:
            model.eval()
            means = dict(zip(named, torch.stack(history).mean(0).tolist()))
            log += json.dumps({"step": step, **means, **validate()}) + "\n"
            history.clear()
            _report(model, log, step, run)
        if reporting or time.monotonic() - saved > _CHECKPOINT_SECONDS:
            save_checkpoint(run.checkpoint, run.settings, step, log, networks, optimizer)
            saved = time.monotonic()
    model.eval()


def _report(model: Model, log: str, step: int, run: Run) -> None:
    save_model(model, run.out, run.write)
    write_own(run.log, log.encode())
    if run.keep:
        if log.count("\n") == 1:
            for earlier in run.kept_steps():  # of the run that this one replaces
                remove_own(earlier)
        write_own(run.kept / f"step-{step}.safetensors", run.out.read_bytes())
        write_own(run.kept / run.log.name, log.encode())
