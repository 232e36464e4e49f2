"""The recipe `plans`: generated drawings with some real symbols in them, and crops of the real training plans."""

from functools import cache, partial
from pathlib import Path

from numpy.random import Generator

from rendscope.runtime.models import load_model
from rendscope.training.data import data_folder
from rendscope.training.drawings.buildings import CLASSES
from rendscope.training.drawings.feeding import fit_fed
from rendscope.training.drawings.kit import Library
from rendscope.training.drawings.libraries import training_library
from rendscope.training.drawings.mixture import generated_plan, varied
from rendscope.training.drawings.plan import Plan
from rendscope.training.drawings.plan_scores import plan_scores
from rendscope.training.drawings.real_plans import TRAINING, RealPlan, read_real_plan
from rendscope.training.drawings.spotting import Recipe
from rendscope.training.example_pool import VALIDATION, held_out_seeds
from rendscope.training.loop import Schedule
from rendscope.training.runs import Run, Scores, Trial


def train(run: Run) -> None:
    data = data_folder(run.data, "dxf-floorplans", "symbol-libraries").absolute()
    run.progress("Reading real plans", 0)
    _real_material(data)  # so that a missing file is told at once
    schedule = Schedule(20_000, 2.5e-3, warm_up=100).lasting(run.steps)
    validation = [generated_plan(rng) for rng in held_out_seeds(VALIDATION, 12)]
    fit_fed(Recipe(CLASSES, partial(_plans_mixture, data), schedule, pool=150, leeway=0.17), validation, run)


def evaluate(trial: Trial) -> Scores:
    return plan_scores(load_model(trial.model, trial.device), trial.data, trial.progress)


@cache
def _real_material(data: Path) -> tuple[list[RealPlan], Library]:
    return [read_real_plan(name, data) for name in TRAINING], training_library(data)


def _plans_mixture(data: Path, rng: Generator) -> Plan:
    plans, library = _real_material(data)
    if rng.random() < 0.09:
        return varied(plans[rng.choice(len(plans), p=[0.5, 0.3, 0.2])].crop(rng), rng)
    return generated_plan(rng, library)
