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
SHEETS = "sheets"  # scores the whole of `reconstruct`, and has nothing of its own to train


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
    """Make a model from its recipe, or go on with the same run if it was stopped.

    Args:
        recipe: A bundled model's name, or "shapes-psb" or "table1".
        out: The .safetensors file to write. None is `runs/RECIPE.safetensors`.
        data: The folder of the data sets. None is the one in `RENDSCOPE_DATA`.
        published: Whether "sesyd" trains on the real plans of its published split.
        steps: How long to train. None is the recipe's own number.
        seed: The seed of the weights and the examples.
        device: "auto", "cpu" or "cuda".
        progress: Is told each step's name and finished share, and may raise to cancel.
        keep: Whether the model of each report stays in a folder beside `out`.

    Returns:
        The model's file.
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
    """Score a model on the test sets of a recipe.

    Args:
        recipe: As for `train`, or "sheets" to score `reconstruct` on engineering sheets with their parts.
        model: A model file. None is the recipe's bundled model.
        data: The folder of the data sets. None is the one in `RENDSCOPE_DATA`.
        published: Whether "sesyd" is scored on its published split.
        device: "auto", "cpu" or "cuda".
        progress: Is told each step's name and finished share, and may raise to cancel.

    Returns:
        For each test set, its scores by name.
    """
    from rendscope.runtime.devices import pick_device
    from rendscope.training.runs import Trial

    if recipe == SHEETS and not published:
        module, model = import_module("rendscope.training.sheets.scoring"), model or "carved"
    else:
        module = _module(recipe, published)
    if not model and recipe not in bundled_models():
        raise RendscopeError(f"nothing of {recipe} is bundled; train it, and give that file as the model")
    return module.evaluate(
        Trial(recipe, model or recipe, data, published, pick_device(device).type, progress)
    )
