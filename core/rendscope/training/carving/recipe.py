"""The recipe `carved`."""

from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from rendscope.multiview.carving.network import Carver, CarverConfig
from rendscope.runtime.models import load
from rendscope.training import freecad
from rendscope.training.carving.collection import benchmark_meshes, part_meshes
from rendscope.training.carving.examples import Maker, store
from rendscope.training.carving.fitting import fit
from rendscope.training.carving.scoring import score_meshes, score_sheets
from rendscope.training.data import data_folder
from rendscope.training.loop import Schedule
from rendscope.training.runs import Run, Scores, Trial

_SCHEDULE = Schedule(2000, 6e-3, warm_up=40)


def train(run: Run) -> None:
    data, schedule = data_folder(run.data, "meshes", "freecad-library"), _SCHEDULE.lasting(run.steps)
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:  # Windows keeps a file that is mapped
        training, validation = Path(scratch, "training"), Path(scratch, "validation")
        run.progress("Reading meshes", 0)
        store(training, "meshes", [shape.mesh for shape in benchmark_meshes(data, "train")])
        store(
            training, "parts", part_meshes(schedule.enough(freecad.a_few_of_each_folder(data)), run.progress)
        )
        held_out = [shape.mesh for shape in benchmark_meshes(data, "validation")]
        for source in ("meshes", "parts"):
            store(validation, source, held_out)
        torch.manual_seed(run.seed)
        fit(Carver(CarverConfig()).to(run.device), Maker(training), Maker(validation), schedule, run)


def evaluate(trial: Trial) -> Scores:
    load(Carver, trial.model, trial.device)  # so that a wrong model is told at once
    given = trial.model, data_folder(trial.data, "meshes", "machining-sheets"), trial.device, trial.progress
    return score_sheets(*given) | score_meshes(*given)
