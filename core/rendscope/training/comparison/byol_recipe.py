"""The recipes `byol` and `pointnet`: FreeCAD parts and generated ones to learn from, and a linear probe to score."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from rendscope.progress import watched
from rendscope.readers.parts import read_part
from rendscope.rendnet.encoders import PartEncoder, PointEncoder
from rendscope.runtime.models import load
from rendscope.training import freecad
from rendscope.training.comparison.byol import PACKS_PER_STEP, Pack, fit, untrained
from rendscope.training.comparison.probe import Faces, accuracy
from rendscope.training.data import Data
from rendscope.training.example_pool import TEST, VALIDATION, made_apart, training_seed
from rendscope.training.loop import Schedule
from rendscope.training.parts import datasets
from rendscope.training.parts.generator import generate, held_out
from rendscope.training.runs import Run, Scores, Trial

_SCHEDULE = Schedule(400, 2e-3, report_every=50, warm_up=40)
_MOST_PER_FOLDER, _MOST_FACES, _GENERATED = 40, 300, 600
_PACK, _PROBED = 8, 400


def _library_files(data: Data) -> list[Path]:
    root, folders = freecad.library_folder(data), defaultdict(list)
    for row in freecad.library_index(data):
        if not freecad.is_held_out(row["file"]) and int(row["advanced_faces"]) <= _MOST_FACES:
            folders[row["category"]].append(root / row["file"])
    return [path for paths in folders.values() for path in paths[:: 1 + len(paths) // _MOST_PER_FOLDER]]


def train(run: Run) -> None:
    schedule, each = _SCHEDULE.lasting(run.steps), _PACK * PACKS_PER_STEP / 2
    files = schedule.enough(_library_files(run.data), each)
    parts = [read_part(path) for path in watched(files, "Reading parts", run.progress)]
    seeds = [training_seed(run.seed, number) for number in schedule.enough(range(_GENERATED), each)]
    generated = made_apart(generate, seeds, "Generating parts", run.progress)
    parts += [made.part for made in generated if made.part.faces <= _MOST_FACES]
    groups = np.array_split(
        np.random.default_rng(run.seed).permutation(len(parts)), max(1, len(parts) // _PACK)
    )
    packs = [
        Pack.join([Pack.of(parts[row]) for row in rows])
        for rows in watched(groups, "Preparing parts", run.progress)
    ]
    fit(untrained(run.recipe, run.seed).to(run.device), packs, schedule, run)


def evaluate(trial: Trial) -> Scores:
    """Percent of test faces right."""
    device, progress = trial.device, trial.progress
    trained = (
        load(PartEncoder, trial.model, device)
        if trial.recipe == "byol"
        else load(PointEncoder, trial.model, device)
    )

    def mfcad(split: str, most: int | None = None) -> Faces:
        rows = datasets.mfcad(trial.data, split)
        rows = [rows[row] for row in np.random.default_rng(0).permutation(len(rows))[:most]]
        return Faces([datasets.read_labelled(*row) for row in watched(rows, "Reading", progress)], progress)

    def generated(purpose: int) -> Faces:
        return Faces(held_out(purpose, _PROBED // 2, progress), progress)

    def probed(fitted: Faces, scored: Faces) -> dict[str, float]:
        progress("Fitting the probe", 0)
        return {
            "faces": len(scored.labels),
            "trained": accuracy(trained, fitted, scored),
            "untrained": accuracy(untrained(trial.recipe).to(device).eval(), fitted, scored),
            "commonest class": 100
            * np.unique(scored.labels, return_counts=True)[1].max()
            / len(scored.labels),
        }

    return {
        "MFCAD": probed(mfcad("train", _PROBED), mfcad("test")),
        "generated": probed(generated(VALIDATION), generated(TEST)),
    }
