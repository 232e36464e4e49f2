"""The training loop."""

import json
import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from rendscope.errors import RendscopeError
from rendscope.progress import Progress, silent
from rendscope.recognition.proposals import distinct, propose
from rendscope.recognition.spotting import regions_of
from rendscope.rendnet.inputs import Inputs
from rendscope.rendnet.network import Config
from rendscope.rendnet.raster import Regions
from rendscope.rendnet.spotter import Spotter
from rendscope.runtime.files import write_whole
from rendscope.runtime.models import save_model
from rendscope.training.examples import Example
from rendscope.training.plan import Plan
from rendscope.training.scoring import score_plans


@dataclass(frozen=True)
class Recipe:
    classes: Sequence[str]
    make_plan: Callable[[Generator], Plan]
    validation: Callable[[], list[Plan]]
    steps: int
    config: Config = Config()  # noqa: RUF009 (frozen)
    batch_nodes: int = 2500
    rate: float = 4e-3
    # Preparing a plan costs as much as learning from it, so each stays in a pool and is used a few times.
    pool: int = 400
    new_plans_per_step: float = 1.0
    report_every: int = 500


def fit(
    recipe: Recipe, out: Path, device: torch.device, seed: int = 0, progress: Progress = silent
) -> Spotter:
    """Train and write the model to `out`, with a log beside it. A run that was stopped goes on where it was."""
    torch.manual_seed(seed)
    model = Spotter(recipe.config, recipe.classes).to(device)
    optimizer = torch.optim.AdamW(model.parameters(), recipe.rate, (0.9, 0.98), weight_decay=0.02, fused=True)
    checkpoint, log = out.with_suffix(".checkpoint"), out.with_suffix(".jsonl")
    first = _resume(checkpoint, model, optimizer) if checkpoint.exists() else 0
    if not first:
        write_whole(log, b"")
    rng, validation = np.random.default_rng([seed, first]), recipe.validation()
    pool: deque[Example] = deque(maxlen=recipe.pool)
    # bfloat16 nearly doubles the speed where the hardware has it, and is far slower where it does not.
    half = torch.cuda.is_bf16_supported() if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    history = []
    for step in range(first, recipe.steps):
        progress("Training", step / recipe.steps)
        while len(pool) < 8 or rng.random() < recipe.new_plans_per_step / (1 + recipe.new_plans_per_step):
            if example := Example.of(recipe.make_plan(rng), recipe.classes):
                pool.append(example)
        batch: list[Example] = []
        while sum(len(example.inputs.nodes) for example in batch) < recipe.batch_nodes:
            batch.append(pool[rng.integers(len(pool))])

        warm, cool = (step + 1) / 150, (1 + math.cos(math.pi * step / recipe.steps)) / 2
        optimizer.param_groups[0]["lr"] = recipe.rate * min(warm, cool)
        with torch.autocast(device.type, torch.bfloat16, enabled=half):
            losses = _losses(model.train(), batch, rng, device)
        optimizer.zero_grad()
        losses.sum().backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0, error_if_nonfinite=True)
        optimizer.step()
        history.append(losses.tolist())

        if (step + 1) % recipe.report_every == 0 or step + 1 == recipe.steps:
            means = dict(zip(("edge_loss", "link_loss", "region_loss"), np.mean(history, axis=0)))
            with log.open("a") as file:
                print(
                    json.dumps({"step": step + 1, **means, **score_plans(model.eval(), validation)}),
                    file=file,
                )
            history.clear()
            save_model(model, out)
            _save_checkpoint(checkpoint, model, optimizer)
    checkpoint.unlink(missing_ok=True)
    return model.eval()


def _losses(model: Spotter, batch: list[Example], rng: Generator, device: torch.device) -> Tensor:
    """Of the edge classes, the links and the proposals."""

    def joined(arrays: list[np.ndarray]) -> Tensor:
        return torch.from_numpy(np.concatenate(arrays)).to(device)

    graph = Inputs.join([example.inputs for example in batch]).to(device)
    h = model.rendnet(graph)
    logits, keys = model.edges(h, graph)
    edge_loss = functional.cross_entropy(logits.float(), joined([example.edge_target for example in batch]))

    starts = np.cumsum([0, *(len(example.edge_target) for example in batch)])
    pairs = joined([example.sheet.links + start for example, start in zip(batch, starts)])
    together = model.links(keys, pairs, joined([example.link_geometry for example in batch])).float()
    target, weight = joined([e.link_target for e in batch]), joined([e.link_weight for e in batch])
    link_loss = functional.binary_cross_entropy_with_logits(together, target, weight, reduction="sum")

    # The last head learns on the proposals that the first two really make.
    in_symbol = 1 - logits.detach().float().softmax(1)[:, -1]
    proposed = propose(
        *(tensor.cpu().numpy() for tensor in (in_symbol, pairs, together.detach().sigmoid(), graph.ends))
    )
    plan_of = np.searchsorted(starts, proposed.indices[proposed.indptr[:-1]], "right") - 1
    regions, targets, fragments = [], list[np.ndarray](), 0
    for number, example in enumerate(batch):
        rows = rng.permutation(np.flatnonzero(plan_of == number))[: 6 + len(example.symbol_class)]
        own = proposed[rows][:, starts[number] : starts[number + 1]]
        groups = distinct([own, example.practice_groups(rng)])
        if groups.shape[0]:
            region, fragment, places = regions_of(groups, example.described, device)
            regions.append((region + sum(map(len, targets)), fragment + fragments, places))
            targets.append(example.region_targets(groups))
        fragments += len(example.inputs.weights)
    scores = model.regions(h, graph, Regions(*map(torch.cat, zip(*regions))))
    region_loss = functional.cross_entropy(scores.float(), joined(targets))
    return torch.stack([edge_loss, 2 * link_loss / weight.sum().clamp(min=1), 0.5 * region_loss])


def _save_checkpoint(path: Path, model: Spotter, optimizer: torch.optim.Optimizer) -> None:
    tensors = dict(model.state_dict())
    for number, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{number}/{name}": value for name, value in state.items()}
    write_whole(path, safetensors.torch.save({name: tensor.cpu() for name, tensor in tensors.items()}))


def _resume(path: Path, model: Spotter, optimizer: torch.optim.Optimizer) -> int:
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
