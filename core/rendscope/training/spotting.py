"""Training a model that spots symbols."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from rendscope.progress import Progress, silent
from rendscope.recognition.proposals import distinct, propose
from rendscope.recognition.spotting import regions_of
from rendscope.rendnet.inputs import Inputs
from rendscope.rendnet.network import Config
from rendscope.rendnet.raster import Regions
from rendscope.rendnet.spotter import Spotter
from rendscope.training.examples import Example
from rendscope.training.loop import Schedule, optimise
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
    torch.manual_seed(seed)
    model = Spotter(recipe.config, recipe.classes).to(device)
    rng, validation = np.random.default_rng([seed, 0]), recipe.validation()
    pool: deque[Example] = deque(maxlen=recipe.pool)

    def losses() -> dict[str, Tensor]:
        while len(pool) < 8 or rng.random() < recipe.new_plans_per_step / (1 + recipe.new_plans_per_step):
            if example := Example.of(recipe.make_plan(rng), recipe.classes):
                pool.append(example)
        batch: list[Example] = []
        while sum(len(example.inputs.nodes) for example in batch) < recipe.batch_nodes:
            batch.append(pool[rng.integers(len(pool))])
        return spotter_losses(model, batch, rng)

    schedule = Schedule(recipe.steps, recipe.rate, recipe.report_every)
    optimise(model, losses, lambda: score_plans(model, validation), schedule, out, progress)
    return model


def spotter_losses(model: Spotter, batch: list[Example], rng: Generator) -> dict[str, Tensor]:
    """Of the edge classes, the links and the proposals."""
    device = model.device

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
    return {
        "edge_loss": edge_loss,
        "link_loss": 2 * link_loss / weight.sum().clamp(min=1),
        "region_loss": 0.5 * region_loss,
    }
