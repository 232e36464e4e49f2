"""The recipe `featurenet`: one class for a part, from FeatureNet's training split in random poses."""

from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.random import Generator

from rendscope.hypergraph.solid.prepared import prepare_part
from rendscope.progress import watched
from rendscope.recognition.cuts import CLASSES
from rendscope.recognition.machining import classify
from rendscope.rendnet.face_segmenter import Classifier, PartConfig
from rendscope.rendnet.part_inputs import PartInputs
from rendscope.training.loop import Schedule, spread
from rendscope.training.parts import datasets
from rendscope.training.parts.examples import Examples
from rendscope.training.parts.fitting import fit
from rendscope.training.parts.labelled import LabelledPart
from rendscope.training.runs import Run, Scores, Trial

_CHECKED = 200


def _posed(profile: dict[str, Any], rng: Generator) -> Examples:
    part = LabelledPart(datasets.rebuild(profile), []).posed(rng).part
    return Examples(PartInputs.of(prepare_part(part)), torch.tensor([profile["label"]]), torch.zeros(0))


def _example(profiles: list[dict[str, Any]], rng: Generator) -> Examples:
    profile = profiles[rng.integers(len(profiles))]
    # FeatureNet's list gives these pockets a depth of 1 to 9, but all of its models go right through.
    if CLASSES[profile["label"]] == "circular_end_pocket" and rng.random() < 0.4:
        profile = {**profile, "start": rng.uniform(1, 9)}
    return _posed(profile, rng)


def train(run: Run) -> None:
    torch.manual_seed(run.seed)
    model, schedule = (
        Classifier(PartConfig(), CLASSES).to(run.device),
        Schedule(6000, 3e-3).lasting(run.steps),
    )
    # A few of the models are bare cubes under a feature's name.
    training, validation = (
        [profile for profile in datasets.featurenet(run.data, split) if profile["loops"]]
        for split in ("train", "val")
    )

    def checks() -> dict[str, list[Examples]]:
        rng, profiles = np.random.default_rng(0), schedule.enough(spread(validation, _CHECKED))
        return {"featurenet": [_posed(each, rng) for each in watched(profiles, "Rebuilding", run.progress)]}

    fit(model, lambda batch: (model(batch.inputs), {}), partial(_example, training), checks, schedule, run)


def evaluate(trial: Trial) -> Scores:
    rng, hits = np.random.default_rng(0), []
    for profile in watched(datasets.featurenet(trial.data, "test"), "FeatureNet", trial.progress):
        given = LabelledPart(datasets.rebuild(profile), [])
        labels = (classify(each.part, trial.model, trial.device)[0] for each in (given, given.posed(rng)))
        hits.append([label == CLASSES[profile["label"]] for label in labels])
    plain, posed = 100 * np.mean(hits, axis=0)
    return {"FeatureNet test": {"parts": len(hits), "as given": plain, "turned and rescaled": posed}}
