"""The PointNet of table 2: FeatureNet's classes from points spread evenly over each model."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
import torch
import trimesh
from torch import Tensor
from torch.nn import functional

from rendscope.errors import RendscopeError
from rendscope.progress import Progress, silent, watched
from rendscope.recognition.cuts import CLASSES
from rendscope.rendnet.encoders import PointConfig, PointEncoder, in_unit_ball
from rendscope.runtime.devices import pick_device
from rendscope.runtime.models import load
from rendscope.training.loop import Schedule, optimise
from rendscope.training.muon import Muon
from rendscope.training.parts import datasets

NAME = "pointnet-featurenet"
CONFIG = PointConfig(width=48, blocks=2, global_width=256)
SCHEDULE = Schedule(4000, 6e-3)
_POINTS, _BATCH = 2048, 32

Clouds = tuple[Tensor, Tensor]  # (models, points, 3) and each one's class


def featurenet_clouds(data: Path | None, split: str, progress: Progress = silent) -> Clouds:
    profiles, clouds = datasets.featurenet(data, split), []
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


def fit(
    model: PointEncoder,
    training: Clouds,
    validation: Clouds,
    schedule: Schedule,
    out: Path,
    progress: Progress = silent,
) -> None:
    points, labels = (each.to(model.device) for each in training)

    def losses() -> dict[str, Tensor]:
        rows = torch.randint(len(labels), (_BATCH,), device=model.device)
        # Half of the points, so that a model is never the same cloud twice.
        some = torch.randperm(_POINTS, device=model.device)[: _POINTS // 2]
        return {"loss": functional.cross_entropy(model(points[rows][:, some].float()).float(), labels[rows])}

    def validate() -> dict[str, float]:
        return {"featurenet": accuracy(model, validation)}

    optimise(model, losses, validate, schedule, out, progress, Muon(model.parameters(), schedule.rate))


def train(
    out: Path,
    data: Path | None,
    steps: int | None,
    seed: int,
    device: torch.device,
    progress: Progress = silent,
) -> None:
    torch.manual_seed(seed)
    training, validation = (featurenet_clouds(data, split, progress) for split in ("train", "val"))
    schedule = replace(SCHEDULE, steps=steps or SCHEDULE.steps)
    fit(PointEncoder(CONFIG, CLASSES).to(device), training, validation, schedule, out, progress)


def evaluate(
    model: str | PathLike[str] | None, data: Path | None, device: str, progress: Progress = silent
) -> dict[str, dict[str, float]]:
    network = load(PointEncoder, model or NAME, pick_device(device))
    if not network.classes:
        raise RendscopeError(f"{model} was trained without labels, and has no classes to score")
    clouds = featurenet_clouds(data, "test", progress)
    return {"FeatureNet test": {"parts": len(clouds[1]), "as given": accuracy(network, clouds)}}
