"""Remaking and scoring the bundled models for drawings."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from rendscope.errors import RendscopeError
from rendscope.progress import Progress, silent
from rendscope.rendnet.spotter import Spotter
from rendscope.runtime.devices import pick_device
from rendscope.runtime.files import check_output
from rendscope.runtime.models import load_model
from rendscope.training.data import data_folder
from rendscope.training.drawings import recipes, sesyd
from rendscope.training.drawings.feeding import fit_fed
from rendscope.training.drawings.metrics import Boxes, summary
from rendscope.training.drawings.plan_scores import plan_scores
from rendscope.training.drawings.scoring import Scores, found_boxes, score_plans
from rendscope.training.drawings.spotting import Recipe, fit
from rendscope.training.drawings.variants import VARIANTS, through_a_file


def _recipe(name: str, data: Path | None, published: bool) -> Recipe:
    if name == "sesyd":
        return recipes.sesyd_recipe(data, published)
    if name != "plans":
        raise RendscopeError(f"no recipe {name!r}; there are plans and sesyd")
    if published:
        raise RendscopeError("only the recipe sesyd has a published split")
    return recipes.plans_recipe(data_folder(data))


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
    chosen = _recipe(recipe, data, published)
    chosen = replace(chosen, schedule=replace(chosen.schedule, steps=steps or chosen.schedule.steps))
    (fit if recipe == "sesyd" else fit_fed)(chosen, Path(out), pick_device(device), seed, progress)


def evaluate(
    recipe: str,
    model: str | PathLike[str] | None = None,
    data: Path | None = None,
    published: bool = False,
    device: str = "auto",
    progress: Progress = silent,
) -> Scores:
    """Scores in percent for each test set of a recipe, by default of the bundled model."""
    network = load_model(model or recipe, pick_device(device))
    if recipe == "plans":
        return plan_scores(network, data_folder(data), progress)
    scores = _real_sesyd(network, sesyd.find_folder(data), published, progress)
    if not published:
        progress("Generated plans", 0)
        plans = recipes.held_out(recipes.sesyd_recipe(data).make_plan, recipes.TEST, 300)
        scores["generated"] = score_plans(network, plans)
    return scores


def _real_sesyd(network: Spotter, folder: Path, published: bool, progress: Progress) -> Scores:
    models, paths = (
        sesyd.symbol_models(folder),
        sesyd.plan_files(folder, sesyd.PUBLISHED_TEST if published else None),
    )
    plans = [sesyd.read_plan(path, models) for path in paths]
    found = [found_boxes(network, plan.curves) for plan in plans]
    # YOLaT's protocol grows every box by 5% to meet the padded boxes of the XML files.
    grown = [
        f._replace(boxes=f.boxes + 0.025 * np.tile(f.boxes[:, 2:] - f.boxes[:, :2], 2) * [-1, -1, 1, 1])
        for f in found
    ]
    scores = {
        "as published": summary(found, [Boxes(plan.labels, plan.boxes()) for plan in plans]),
        "against padded boxes": summary(grown, [sesyd.padded_boxes(path) for path in paths]),
    }
    with TemporaryDirectory() as scratch:
        for number, (name, change) in enumerate(VARIANTS.items()):
            progress(name.capitalize(), number / len(VARIANTS))
            rng = np.random.default_rng(number)
            changed = [change(plan, rng) for plan in plans]
            found = [
                found_boxes(network, through_a_file(p.curves, Path(scratch), name == "as DXF"))
                for p in changed
            ]
            scores[name] = summary(found, [Boxes(plan.labels, plan.boxes()) for plan in changed])
    return scores
