"""The PointNet of table 2: FeatureNet's classes from points spread evenly over each model."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import trimesh
from torch import Tensor
from torch.nn import functional

from rendscope.errors import RendscopeError
from rendscope.progress import Progress, watched
from rendscope.recognition.cuts import CLASSES
from rendscope.rendnet.encoders import PointConfig, PointEncoder, in_unit_ball
from rendscope.runtime.models import load
from rendscope.training.loop import Schedule, optimise
from rendscope.training.muon import Muon
from rendscope.training.parts import datasets
from rendscope.training.runs import Run, Scores, Trial

CONFIG = PointConfig(width=48, blocks=2, global_width=256)
SCHEDULE = Schedule(4000, 6e-3)
_POINTS, _BATCH = 2048, 32

Clouds = tuple[Tensor, Tensor]  # (models, points, 3) and each one's class


def _clouds_of(profiles: Sequence[dict[str, Any]], progress: Progress) -> Clouds:
    clouds = []
    for number, profile in enumerate(watched(profiles, "Sampling points", progress)):
        part = datasets.rebuild(profile)
        mesh = trimesh.Trimesh(part.vertices, part.triangles, process=False)
        points = trimesh.sample.sample_surface(mesh, _POINTS, seed=number)[0]
        clouds.append(in_unit_ball(part, np.asarray(points)).half())
    return torch.stack(clouds), torch.tensor([profile["label"] for profile in profiles])


@torch.inference_mode()
def accuracy(model: PointEncoder, clouds: Clouds) -> float:
    said = [model(batch.to(model.device).float()).argmax(1) for batch in clouds[0].split(_BATCH // 4)]
    return 100 * (torch.cat(said).cpu() == clouds[1]).float().mean().item()


def train(run: Run) -> None:
    schedule = SCHEDULE.lasting(run.steps)
    training, validation = (
        _clouds_of(schedule.enough(datasets.featurenet(run.data, split), per_step), run.progress)
        for split, per_step in (("train", _BATCH), ("val", 1))
    )
    torch.manual_seed(run.seed)
    model = PointEncoder(CONFIG, CLASSES).to(run.device)
    points, labels = (each.to(run.device) for each in training)

    def losses() -> dict[str, Tensor]:
        rows = torch.randint(len(labels), (_BATCH,), device=model.device)
        # Half of the points, so that a model is never the same cloud twice.
        some = torch.randperm(_POINTS, device=model.device)[: _POINTS // 2]
        return {"loss": functional.cross_entropy(model(points[rows][:, some].float()).float(), labels[rows])}

    def validate() -> dict[str, float]:
        return {"featurenet": accuracy(model, validation)}

    optimise(model, losses, validate, schedule, run, Muon(model.parameters(), schedule.rate))


def evaluate(trial: Trial) -> Scores:
    network = load(PointEncoder, trial.model, trial.device)
    if not network.classes:
        raise RendscopeError(f"{trial.model} was trained without labels, and has no classes to score")
    clouds = _clouds_of(datasets.featurenet(trial.data, "test"), trial.progress)
    return {"FeatureNet test": {"parts": len(clouds[1]), "as given": accuracy(network, clouds)}}
