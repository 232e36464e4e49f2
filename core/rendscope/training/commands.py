"""Remaking and scoring a model by the name of its recipe."""

import os
from collections.abc import Callable
from functools import partial
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from rendscope.errors import RendscopeError
from rendscope.progress import Progress, silent
from rendscope.runtime.files import check_output

# Each recipe's module, which has a `train` and an `evaluate`. Those of a shared module take the name first.
RECIPES = {
    "plans": "drawings.commands",
    "sesyd": "drawings.commands",
    "machining": "parts.commands",
    "featurenet": "parts.commands",
    "carved": "carving",
    "byol": "comparison.commands",
    "pointnet": "comparison.commands",
    "pointnet-featurenet": "comparison.commands",
    "shapes": "retrieval.recipes",
    "shapes-dinov2": "retrieval.recipes",
    "shapes-psb": "retrieval.recipes",
    "table1": "retrieval.recipes",
    "pairs": "retrieval.pairs",
}


def _step(recipe: str, name: str, published: bool) -> Callable[..., Any]:
    if recipe not in RECIPES:
        raise RendscopeError(f"no recipe {recipe!r}; there are {', '.join(RECIPES)}")
    if published and recipe != "sesyd":
        raise RendscopeError("only the recipe sesyd has a published split")
    step = getattr(import_module(f"rendscope.training.{RECIPES[recipe]}"), name)
    shared = list(RECIPES.values()).count(RECIPES[recipe]) > 1
    return partial(step, *[recipe] * shared, **({"published": True} if published else {}))


def train(
    recipe: str,
    out: str | PathLike[str],
    data: Path | None = None,
    published: bool = False,
    steps: int | None = None,
    seed: int = 0,
    device: str = "auto",
    progress: Progress = silent,
) -> None:
    """Write a model to `out`. With `published`, `sesyd` trains on the real plans of its published split."""
    check_output(Path(out), [], [".safetensors"])
    step = _step(recipe, "train", published)
    step(Path(out), _folder(data), steps=steps, seed=seed, device=device, progress=progress)


def evaluate(
    recipe: str,
    model: str | PathLike[str] | None = None,
    data: Path | None = None,
    published: bool = False,
    device: str = "auto",
    progress: Progress = silent,
) -> dict[str, dict[str, float]]:
    """Scores for each test set of a recipe, by default of the bundled model."""
    return _step(recipe, "evaluate", published)(model, _folder(data), device=device, progress=progress)


def _folder(data: Path | None) -> Path | None:
    named = data or os.environ.get("RENDSCOPE_DATA")
    return Path(named) if named else None
