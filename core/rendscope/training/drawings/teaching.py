"""Fine-tuning a model on reviewed drawings, new classes too."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from rendscope import DEFAULT_LIKENESS, DEFAULT_MODEL, DEFAULT_TEACHING_STEPS, DEFAULT_THRESHOLD
from rendscope.errors import RendscopeError
from rendscope.progress import Progress, silent, watched
from rendscope.recognition.analysis import analyse
from rendscope.rendnet.symbol_detector import NO_SIZE, SymbolDetector
from rendscope.runtime.devices import pick_device
from rendscope.runtime.files import check_output
from rendscope.runtime.models import load_model, save_model
from rendscope.training.drawings.buildings import CLASSES
from rendscope.training.drawings.examples import Example
from rendscope.training.drawings.losses import detector_losses
from rendscope.training.drawings.plan import Plan
from rendscope.training.drawings.replay import Replayed
from rendscope.training.drawings.teaching_plans import Lessons
from rendscope.training.loop import Schedule, optimise
from rendscope.training.runs import Run, check_writable
from rendscope.workspace.takeoff import Takeoff

_RATE = 1e-3
# How many generated plans have the old model's answers replayed, and how many of them in each step.
_REMEMBERED_PLANS, _REPLAYED = 200, 2


def teach(
    takeoffs: Sequence[Takeoff],
    out: str | PathLike[str],
    model: str | PathLike[str] | None = None,
    threshold: float = DEFAULT_THRESHOLD,
    likeness: float = DEFAULT_LIKENESS,
    steps: int | None = None,
    seed: int = 0,
    device: str = "auto",
    progress: Progress = silent,
) -> tuple[str, ...]:
    """Fine-tune a model on reviewed drawings. What a review leaves open is taught as it stands.

    Args:
        takeoffs: The drawings, with their choices and examples.
        out: The .safetensors file to write.
        model: The model to start from, as a bundled model's name or a file. None is `DEFAULT_MODEL`.
        threshold: The minimum score at which an open detection is taught.
        likeness: The minimum likeness at which an open copy is taught.
        steps: How long to train. None is `DEFAULT_TEACHING_STEPS`.
        seed: The seed of the examples and of the new classes' weights.
        device: "auto", "cpu" or "cuda".
        progress: Is told each step's name and finished share, and may raise to cancel.

    Returns:
        The classes of the new model.
    """
    out, model = Path(out), model or DEFAULT_MODEL
    check_output(out, [Path(model), *(takeoff.path for takeoff in takeoffs)], [".safetensors"])
    takeoffs = [
        t for t in (each.without_marks() for each in takeoffs) if t.review.choices or t.review.examples
    ]
    if not takeoffs:
        raise RendscopeError("there is nothing to teach: accept, reject or add symbols, or give an example")
    steps = steps or DEFAULT_TEACHING_STEPS
    run = Run("teach", out, steps=steps, seed=seed, device=pick_device(device), progress=progress)
    check_writable(out)
    base, rng = load_model(model, run.device), np.random.default_rng(seed)
    names = {old: new for takeoff in takeoffs for old, new in takeoff.review.names.items()}
    lessons = Lessons(base, names, rng)
    for number, takeoff in enumerate(takeoffs):
        progress(f"Studying {takeoff.path.name}", number / len(takeoffs))
        analysis = analyse(takeoff.drawing, model, device, progress, keep_stages=False)
        lessons.study(takeoff, analysis, threshold, likeness, progress)
    if not lessons.occurrences:
        raise RendscopeError("there is nothing to teach: the examples have no copies in these drawings")
    torch.manual_seed(seed)
    network = _with_classes(base, names, lessons.labels)
    if base.config.grid:
        # The layers after the streams are enough to learn a class, and the model then forgets less in half the time.
        network.rendnet.requires_grad_(False)
        network.grid.requires_grad_(False)

    def prepared(make: Callable[[], Plan], classes: Sequence[str]) -> Example:
        while not (example := Example.of(make(), classes, balanced=base.config.grid)):
            pass
        return example

    places = [network.classes.index(names.get(label, label)) for label in base.classes]
    to_classes = np.eye(len(network.classes) + 1, dtype=np.float32)[[*places, -1]]
    remembered = [
        Replayed.by(base, prepared(lessons.generated, CLASSES), to_classes, rng)
        for _ in watched(range(min(steps * _REPLAYED, _REMEMBERED_PLANS)), "Recalling", progress)
    ]

    def losses() -> dict[str, Tensor]:
        # A few small crops say nothing of the statistics that the normalisation has learnt.
        network.eval()
        batch = [prepared(lessons.taught, network.classes)]
        batch += [remembered[number] for number in rng.integers(len(remembered), size=_REPLAYED)]
        return detector_losses(network, batch, rng)

    with TemporaryDirectory() as scratch:
        schedule = Schedule(steps, _RATE, report_every=steps, warm_up=math.ceil(steps / 20))
        optimise(network, losses, dict, schedule, replace(run, out=Path(scratch) / out.name))
    save_model(network, out)
    return network.classes


def _with_classes(base: SymbolDetector, names: Mapping[str, str], labels: Sequence[str]) -> SymbolDetector:
    """A copy whose heads have a row for each class. A new class starts as a less likely kind of no symbol."""
    known = [names.get(label, label) for label in base.classes]
    network = copy.deepcopy(base)
    network.classes = tuple(dict.fromkeys([*known, *labels]))
    rows = [known.index(label) if label in known else -1 for label in network.classes] + [-1]
    if sizes := base.config.sizes:
        network.config = replace(
            base.config, sizes=[sizes[row] if row >= 0 else NO_SIZE for row in rows[:-1]]
        )
    for head in (network.edge_class, cast(nn.Linear, network.region_class[-1])):
        weight, bias = head.weight.detach()[rows], head.bias.detach()[rows]
        bias[:-1] -= 3 * (torch.tensor(rows[:-1], device=bias.device) < 0)
        head.weight, head.bias, head.out_features = nn.Parameter(weight), nn.Parameter(bias), len(rows)
    return network
