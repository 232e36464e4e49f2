"""The training loop that every model goes through."""

import json
import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor

from rendscope.errors import RendscopeError
from rendscope.progress import Progress, silent
from rendscope.rendnet.model import Model
from rendscope.runtime.files import write_whole
from rendscope.runtime.models import save_model


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float = 4e-3
    report_every: int = 500
    warm_up: int = 150
    minutes: float = math.inf  # the rate falls to zero at this time, if the steps would take longer


def optimise(
    model: Model,
    losses: Callable[[], Mapping[str, Tensor]],
    validate: Callable[[], Mapping[str, float]],
    schedule: Schedule,
    out: Path,
    progress: Progress = silent,
    optimizer: torch.optim.Optimizer | None = None,
) -> None:
    """Train and write the model to `out`, with a log beside it. A run that was stopped goes on where it was.

    `losses` takes the next batch through the model and names the terms whose sum is minimised.
    """
    learning = [parameter for parameter in model.parameters() if parameter.requires_grad]
    device = model.device
    optimizer = optimizer or torch.optim.AdamW(
        learning, schedule.rate, (0.9, 0.98), weight_decay=0.02, fused=True
    )
    checkpoint, log = out.with_suffix(".checkpoint"), out.with_suffix(".jsonl")
    step = _resume(checkpoint, model, optimizer) if checkpoint.exists() else 0
    if not step:
        write_whole(log, b"")
    # bfloat16 nearly doubles the speed where the hardware has it, and is far slower where it does not.
    half = torch.cuda.is_bf16_supported() if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    history, started, done = [], time.monotonic(), step / schedule.steps
    while done < 1:
        progress("Training", done)
        warm, cool = (step + 1) / schedule.warm_up, (1 + math.cos(math.pi * done)) / 2
        optimizer.param_groups[0]["lr"] = schedule.rate * min(warm, cool)
        model.train()
        with torch.autocast(device.type, torch.bfloat16, enabled=half):
            named = losses()
        terms = torch.stack(list(named.values()))
        optimizer.zero_grad()
        terms.sum().backward()
        torch.nn.utils.clip_grad_norm_(learning, 1.0, error_if_nonfinite=True)
        optimizer.step()
        history.append(terms.detach())

        step += 1
        done = max(step / schedule.steps, (time.monotonic() - started) / 60 / schedule.minutes)
        if step % schedule.report_every == 0 or done >= 1:
            model.eval()
            means = dict(zip(named, torch.stack(history).mean(0).tolist()))
            with log.open("a") as file:
                print(json.dumps({"step": step, **means, **validate()}), file=file)
            history.clear()
            save_model(model, out)
            _save_checkpoint(checkpoint, model, optimizer)
    checkpoint.unlink(missing_ok=True)
    model.eval()


def _save_checkpoint(path: Path, model: Model, optimizer: torch.optim.Optimizer) -> None:
    tensors = dict(model.state_dict())
    for number, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{number}/{name}": value for name, value in state.items()}
    write_whole(path, safetensors.torch.save({name: tensor.cpu() for name, tensor in tensors.items()}))


def _resume(path: Path, model: Model, optimizer: torch.optim.Optimizer) -> int:
    """Returns the number of steps already taken."""
    tensors, saved = safetensors.torch.load(path.read_bytes()), optimizer.state_dict()
    for key in [key for key in tensors if key.startswith("optimizer/")]:
        _, number, name = key.split("/")
        saved["state"].setdefault(int(number), {})[name] = tensors.pop(key)
    try:
        model.load_state_dict(tensors)
    except RuntimeError as error:
        raise RendscopeError(f"{path} is from another recipe; delete it or choose another output") from error
    optimizer.load_state_dict(saved)
    return int(saved["state"][0]["step"])
