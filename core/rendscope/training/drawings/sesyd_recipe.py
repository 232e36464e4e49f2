"""The recipe `sesyd`."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.random import Generator

from rendscope.geometry.curves import Curves
from rendscope.progress import Progress, watched
from rendscope.rendnet.symbol_detector import SymbolDetector
from rendscope.runtime.models import load_model
from rendscope.training.drawings import sesyd
from rendscope.training.drawings.exporters import roughen
from rendscope.training.drawings.fitting import Recipe, fit
from rendscope.training.drawings.metrics import Boxes, summary
from rendscope.training.drawings.plan import Plan
from rendscope.training.drawings.scoring import found_boxes, score_plans
from rendscope.training.drawings.variants import VARIANTS, through_a_file
from rendscope.training.example_pool import TEST, VALIDATION, held_out_seeds
from rendscope.training.loop import Schedule
from rendscope.training.runs import Run, Scores, Trial


def _generated(models: dict[str, Curves], rng: Generator) -> Plan:
    return roughen(sesyd.scattered(models, rng), rng)


def train(run: Run) -> None:
    """On plans generated from the 16 symbol models, or with `published` on the real plans of layouts 01 to 05."""
    folder = sesyd.find_folder(run.data)
    models = sesyd.symbol_models(folder)
    if not run.published:
        schedule = Schedule(10_000).lasting(run.steps)
        validation = [_generated(models, rng) for rng in schedule.enough(held_out_seeds(VALIDATION, 60))]
        fit(
            Recipe(sesyd.CLASSES, partial(_generated, models), schedule),
            partial(score_plans, plans=validation),
            run,
        )
        return
    schedule, paths = Schedule(4000).lasting(run.steps), sesyd.plan_files(folder, sesyd.PUBLISHED_TRAINING)
    plans = [sesyd.read_plan(path, models) for path in schedule.enough(paths)]
    # The published validation plans come from the test layouts, so they are left alone.
    training, validation = [plan for n, plan in enumerate(plans) if n % 20 != 1], plans[1::20]
    recipe = Recipe(sesyd.CLASSES, lambda rng: roughen(training[rng.integers(len(training))], rng), schedule)
    fit(recipe, partial(score_plans, plans=validation), run)


def evaluate(trial: Trial) -> Scores:
    network, folder = load_model(trial.model, trial.device), sesyd.find_folder(trial.data)
    models = sesyd.symbol_models(folder)
    scores = _real_sesyd(network, folder, models, trial.published, trial.progress)
    if not trial.published:
        seeds = watched(held_out_seeds(TEST, 300), "Generated plans", trial.progress)
        scores["generated"] = score_plans(network, (_generated(models, rng) for rng in seeds))
    return scores


def _real_sesyd(
    network: SymbolDetector, folder: Path, models: dict[str, Curves], published: bool, progress: Progress
) -> Scores:
    paths = sesyd.plan_files(folder, sesyd.PUBLISHED_TEST if published else None)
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
