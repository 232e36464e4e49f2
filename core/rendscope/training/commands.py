"""Remaking and scoring a model by the name of its recipe."""

from importlib import import_module
from os import PathLike
from pathlib import Path
from types import ModuleType

from rendscope.errors import RendscopeError
from rendscope.progress import Progress, silent
from rendscope.runtime.files import check_output
from rendscope.runtime.own_files import remove_own
from rendscope.training.data import Data
from rendscope_resources import bundled_models

# Each recipe's module has `train(run: Run)` and `evaluate(trial: Trial)`. It loads torch, so it waits until needed.
RECIPES = {
    "plans": "drawings.plans_recipe",
    "sesyd": "drawings.sesyd_recipe",
    "machining": "parts.machining_recipe",
    "featurenet": "parts.featurenet_recipe",
    "carved": "carving.recipe",
    "byol": "comparison.byol_recipe",
    "pointnet": "comparison.byol_recipe",
    "pointnet-featurenet": "comparison.clouds",
    "shapes": "retrieval.shapes_recipe",
    "shapes-dinov2": "retrieval.shapes_recipe",
    "shapes-psb": "retrieval.shapes_recipe",
    "table1": "retrieval.table_recipe",
    "pairs": "retrieval.pairs",
}


def _module(recipe: str, published: bool) -> ModuleType:
    if recipe not in RECIPES:
        raise RendscopeError(f"no recipe {recipe!r}; there are {', '.join(RECIPES)}")
    if published and recipe != "sesyd":
        raise RendscopeError("only the recipe sesyd has a published split")
    return import_module(f"rendscope.training.{RECIPES[recipe]}")


def train(
    recipe: str,
    out: str | PathLike[str] | None = None,
    data: Data = None,
    published: bool = False,
    steps: int | None = None,
    seed: int = 0,
    device: str = "auto",
    progress: Progress = silent,
    keep: bool = False,
) -> Path:
    """Write a model to `out`, by default `runs/RECIPE.safetensors`, or go on with the same run if it was stopped.

    With `published`, `sesyd` trains on the real plans of its published split. With `keep`, the model of each report
    stays in a folder beside `out`.
    """
    from rendscope.runtime.devices import pick_device
    from rendscope.training.runs import Run

    path = Path(out or f"runs/{recipe}.safetensors")
    check_output(path, [], [".safetensors"])
    if keep and recipe in ("pairs", "table1"):
        raise RendscopeError(f"the recipe {recipe} has no checkpoints to keep")
    module = _module(recipe, published)
    run = Run(
        recipe, path, data, published, steps, seed, pick_device(device), progress, keep, made_up=not out
    )
    run.check_outputs()
    module.train(run)
    remove_own(run.checkpoint)
    return path


def evaluate(
    recipe: str,
    model: str | PathLike[str] | None = None,
    data: Data = None,
    published: bool = False,
    device: str = "auto",
    progress: Progress = silent,
) -> dict[str, dict[str, float]]:
    """Scores for each test set of a recipe, by default of the bundled model."""
    from rendscope.runtime.devices import pick_device
    from rendscope.training.runs import Trial

    module = _module(recipe, published)
    if not model and recipe not in bundled_models():
        raise RendscopeError(f"nothing of {recipe} is bundled; train it, and give that file as the model")
    return module.evaluate(
        Trial(recipe, model or recipe, data, published, pick_device(device).type, progress)
    )
