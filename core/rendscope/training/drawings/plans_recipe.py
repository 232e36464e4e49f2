"""The recipe `plans`: windows on the real training plans, and generated drawings with their symbols in them."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from numpy.random import Generator

from rendscope.progress import watched
from rendscope.rendnet.symbol_detector import NO_SIZE, SCALE_ERRORS, WITH_GRID
from rendscope.runtime.models import load_model
from rendscope.training.data import data_folder
from rendscope.training.drawings.buildings import CLASSES
from rendscope.training.drawings.crops import (
    Cropper,
    any_window,
    exchanged,
    library_of,
    with_layer_of,
    with_layers_off,
)
from rendscope.training.drawings.fitting import Recipe, fit
from rendscope.training.drawings.kit import Library
from rendscope.training.drawings.libraries import training_library
from rendscope.training.drawings.mixture import generated_plan, overlaid, varied
from rendscope.training.drawings.plan import Plan
from rendscope.training.drawings.plan_scores import plan_scores, validation_scores
from rendscope.training.drawings.real_plans import TRAINING, labelled_plans, read_labelled, read_real_plan
from rendscope.training.loop import Schedule
from rendscope.training.runs import Run, Scores, Trial

# The shares of plans that are real, of real ones with their symbols exchanged, and of all at a wrong scale.
_REAL, _EXCHANGED, _ZOOMED = 0.52, 0.55, 0.12
# The shares of real plans with some layers switched off, and of all with a layer of another real plan on top.
_LAYERS_OFF, _BORROWED = 0.25, 0.15
_SCHEDULE = Schedule(16_000, 2e-3, report_every=2000, warm_up=100, hold=0.5)
# See `DetectorConfig.sizes`. They are medians over the training plans, of the side that varies less.
_SIZES = {
    "door": (0, 0.8, 0.2),
    "window": (1, 1.2, 0.45),
    "toilet": (1, 0.65, 0.23),
    "urinal": (0, 0.36, 0.2),
    "sink": (0, 0.43, 0.25),
    "bathtub": (1, 1.68, 0.15),
    "stove": (1, 0.61, 0.25),
    "bed": (1, 2.0, 0.15),
    "sofa": (0, 0.75, 0.3),
    "chair": (1, 0.5, 0.26),
    "table": (0, 0.78, 0.4),
    "car": (1, 4.2, 0.15),
}
CONFIG = replace(WITH_GRID, sizes=[_SIZES.get(name, NO_SIZE) for name in CLASSES])


def train(run: Run) -> None:
    data = data_folder(run.data, "labelled-plans", "dxf-floorplans", "symbol-libraries").absolute()
    schedule = _SCHEDULE.lasting(run.steps)
    # A trial of a few steps reads only the smallest plans.
    training, validation = (
        tuple(sorted(labelled_plans(data, split), key=lambda path: path.stat().st_size)[: schedule.steps])
        for split in ("train", "validation")
    )
    plans = [read_labelled(path) for path in watched(validation, "Reading real plans", run.progress)]
    mixture = partial(_plans_mixture, data, training)
    recipe = Recipe(CLASSES, mixture, schedule, CONFIG, batch_plans=4, batch_nodes=0, pool=1500)
    fit(recipe, partial(validation_scores, plans), run)


def evaluate(trial: Trial) -> Scores:
    return plan_scores(load_model(trial.model, trial.device), trial.data, trial.progress)


@cache
def _real_material(data: Path, paths: tuple[Path, ...]) -> tuple[Cropper, Library]:
    plans = [
        *map(read_labelled, paths),
        *(read_real_plan(name, data) for name in TRAINING[: len(paths) // 3]),
    ]
    library = library_of(plans)
    for family, symbols in training_library(data).items():
        library.setdefault(family, []).extend(symbols)
    return Cropper(plans), library


def _plans_mixture(data: Path, paths: tuple[Path, ...], rng: Generator) -> Plan:
    cropper, library = _real_material(data, paths)
    zoom = float(np.exp(rng.uniform(*SCALE_ERRORS[[0, -1]]))) if rng.random() < _ZOOMED else 1
    if rng.random() < _REAL:
        plan = cropper.crop(rng, zoom)
        plan = with_layers_off(plan, rng) if rng.random() < _LAYERS_OFF else plan
        plan = exchanged(plan, library, rng) if rng.random() < _EXCHANGED else plan
    else:
        plan = any_window(generated_plan(rng, library), zoom, rng)
    if rng.random() < _BORROWED:
        plan = with_layer_of(plan, cropper.crop(rng), rng)
    return varied(overlaid(plan, rng), rng)
