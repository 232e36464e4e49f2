"""The recipe `machining`: a class for each face, from generated parts and MFCAD's training split."""

from functools import partial

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from rendscope.progress import watched
from rendscope.readers.parts import read_part
from rendscope.recognition.cuts import FACE_CLASSES
from rendscope.recognition.machining import analyse_part
from rendscope.rendnet.face_segmenter import FaceSegmenter, FaceSegmenterConfig
from rendscope.runtime.models import load
from rendscope.training.data import data_folder
from rendscope.training.example_pool import TEST, VALIDATION
from rendscope.training.loop import Schedule, spread
from rendscope.training.parts import datasets
from rendscope.training.parts.examples import Examples
from rendscope.training.parts.fitting import fit
from rendscope.training.parts.generator import generate, held_out
from rendscope.training.parts.scoring import score_faces, score_holes
from rendscope.training.runs import Run, Scores, Trial

_MFCAD_SHARE = 0.07
_MOST_SURFACES = 260
_CHECKED = 100


def _example(public: datasets.Listing, rng: Generator) -> Examples | None:
    from_file = rng.random() < _MFCAD_SHARE
    labelled = datasets.read_labelled(*public[rng.integers(len(public))]) if from_file else generate(rng)
    if labelled is None or labelled.part.faces > _MOST_SURFACES:
        return None
    return Examples.of(labelled.posed(rng) if rng.random() < 0.8 else labelled)


def train(run: Run) -> None:
    torch.manual_seed(run.seed)
    model = FaceSegmenter(FaceSegmenterConfig(), FACE_CLASSES).to(run.device)
    schedule = Schedule(12_000, 2.5e-3).lasting(run.steps)

    def checks() -> dict[str, list[Examples]]:
        rows = schedule.enough(spread(datasets.mfcad(run.data, "val"), _CHECKED))
        sets = {
            "mfcad": [datasets.read_labelled(*row) for row in watched(rows, "Reading", run.progress)],
            "generated": held_out(VALIDATION, len(schedule.enough(range(_CHECKED // 2))), run.progress),
        }
        return {name: [Examples.of(part) for part in parts] for name, parts in sets.items()}

    def answer(batch: Examples) -> tuple[Tensor, dict[str, Tensor]]:
        logits, together = model(model.rendnet(batch.inputs.graph), batch.inputs)
        known = (batch.together >= 0).float()
        links = functional.binary_cross_entropy_with_logits(
            together.float(), batch.together * known, known, reduction="sum"
        )
        return logits, {"link_loss": 0.5 * links / known.sum().clamp(min=1)}

    fit(model, answer, partial(_example, datasets.mfcad(run.data, "train")), checks, schedule, run)


def evaluate(trial: Trial) -> Scores:
    model, device, progress, rng = trial.model, trial.device, trial.progress, np.random.default_rng(0)
    load(FaceSegmenter, model, device)  # so that a wrong model is told at once
    data = data_folder(trial.data, "mfcad", "mfcadpp", "brep-conformance")
    mfcad = [
        datasets.read_labelled(*row) for row in watched(datasets.mfcad(data, "test"), "Reading", progress)
    ]
    sets = {
        "MFCAD test": mfcad,
        "MFCAD test, turned and rescaled": [each.posed(rng) for each in mfcad],
        "MFCAD++": [datasets.read_labelled(*row) for row in datasets.mfcad_plus(data)],
        "generated": held_out(TEST, 300, progress),
    }
    scores = {
        name: score_faces(watched(parts, name, progress), model, device) for name, parts in sets.items()
    }
    paths = watched(sorted(data.glob("brep-conformance/nist/*/*.stp")), "NIST parts", progress)
    return scores | score_holes(analyse_part(read_part(path), model, device) for path in paths)
