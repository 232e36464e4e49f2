"""The seven embedders of the paper's table 1. Each is trained to classify, and its last layer but one is the vector."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from numpy import ndarray
from torch import Tensor, nn

from rendscope.multiview.morphology import box_of, window
from rendscope.multiview.poses import axis_rotations
from rendscope.multiview.rendering import draw_views
from rendscope.multiview.rig import Rig, axis_view
from rendscope.multiview.sampler import Sampler
from rendscope.progress import Progress, silent
from rendscope.readers.meshes import Mesh
from rendscope.rendnet.model import Model
from rendscope.retrieval.mobilenet import as_photographs
from rendscope.retrieval.pictures import FILL, SIDE, SPAN, of_mesh
from rendscope.training.loop import Schedule, optimise
from rendscope.training.retrieval.augmenting import moved
from rendscope.training.retrieval.pointcnn import PointCNN

RESNET = "microsoft/resnet-50"
VECTOR, POINTS = 256, 2048
_THREE = ("front", "right", "top")
# For each row of the table: what it is given, its network, its batch and its learning rate.
METHODS = {
    "PointCNN, true clouds": ("true", "pointcnn", 32, 1e-3),
    "PointCNN, sampled clouds": ("sampled", "pointcnn", 32, 1e-3),
    "ResNet-50, lines": ("lines", "planes", 48, 5e-4),
    "ResNet-50, shaded": ("shaded", "planes", 48, 5e-4),
    "ResNet-50, silhouettes": ("silhouettes", "planes", 48, 5e-4),
    "MVCNN, attention": ("six", "attention", 16, 4e-4),
    "MVCNN, max": ("six", "max", 16, 4e-4),
}


def inputs_of(mesh: Mesh) -> dict[str, ndarray]:
    """Clouds (POINTS, 3), and pictures (views, SIDE, SIDE) of uint8 darkness."""
    six = np.interp(range(256), [FILL, 255], [0, 255]).astype(np.uint8).take(of_mesh(mesh).darkness)
    shaded = {name: 255 - grey for name, (grey, _) in draw_views(mesh, style="shaded", size=SIDE).items()}
    sides = np.ptp(mesh.vertices, axis=0).clip(1 / SIDE)
    views = tuple(axis_view(name, darkness > 0, sides) for name, darkness in shaded.items())
    sampled = Sampler(Rig(views, np.array([-sides, sides]) / 2), "paper").cloud(POINTS, "cpu").points
    return {
        "true": mesh.sample(POINTS).astype(np.float32),
        "sampled": sampled.astype(np.float32),
        "six": six,
        "lines": six[[0, 3, 4]],
        "shaded": np.array([_fitted(shaded[name]) for name in _THREE]),
        "silhouettes": np.array([_fitted(np.uint8(255) * (shaded[name] > 0)) for name in _THREE]),
    }


def _fitted(darkness: ndarray) -> ndarray:
    figure = darkness[window(box_of(darkness > 0))]
    scale = SPAN / 2 / max(figure.shape)
    left, top = (SIDE - scale * np.array(figure.shape[::-1])) / 2
    return cv2.warpAffine(figure, np.array([[scale, 0, left], [0, scale, top]]), (SIDE, SIDE))


@dataclass(frozen=True)
class ClassifierConfig:
    network: str


class Classifier(Model):
    KIND, CONFIG = "the paper's table", ClassifierConfig

    def __init__(self, config: ClassifierConfig, classes: Sequence[str]) -> None:
        super().__init__(config, classes)
        self.backbone: nn.Module
        if config.network == "pointcnn":
            self.backbone, width = PointCNN(), PointCNN.WIDTH
        else:
            from transformers import ResNetModel

            self.backbone, width = ResNetModel.from_pretrained(RESNET, dtype=torch.float32), 2048
        if config.network == "attention":
            self.attention = nn.Linear(width, width)
        self.vector = nn.Sequential(nn.Linear(width, VECTOR), nn.BatchNorm1d(VECTOR))
        self.classify = nn.Sequential(nn.Dropout(0.3), nn.Linear(VECTOR, len(classes)))

    def forward(self, given: Tensor) -> Tensor:
        """The retrieval vector of 4.4.5."""
        if self.config.network == "pointcnn":
            return self.vector(self.backbone(given[:, : POINTS // 2]))
        if self.config.network == "planes":
            planes = (2.4 - 4.4 * given).contiguous(memory_format=torch.channels_last)
            return self.vector(self.backbone(planes).pooler_output.flatten(1))
        views = self.backbone(as_photographs(given.flatten(0, 1), SIDE)).pooler_output.view(len(given), 6, -1)
        if self.config.network == "max":
            return self.vector(views.amax(1))
        return self.vector((self.attention(views).softmax(1) * views).sum(1))


def _cloud_varier(device: torch.device) -> Callable[[Tensor], Tensor]:
    rotations = torch.tensor(np.array(axis_rotations()), dtype=torch.float32, device=device)

    def varied(clouds: Tensor) -> Tensor:
        """As with the pictures, a quarter are turned, and all are stretched and may be mirrored."""
        count = len(clouds)
        turned = clouds @ rotations[torch.randint(24, (count,), device=device)]
        clouds = torch.where(torch.rand(count, 1, 1, device=device) < 0.25, turned, clouds)
        scales = torch.empty(count, 1, 3, device=device).uniform_(0.8, 1.2)
        scales[..., ::2] *= torch.randn(count, 1, 2, device=device).sign()
        return (clouds * scales)[:, torch.randperm(POINTS, device=device)]

    return varied


def vectors_by(
    method: str,
    training: ndarray,
    labels: Sequence[str],
    scored: ndarray,
    out: Path,
    steps: int,
    device: torch.device,
    minutes: float = np.inf,
    progress: Progress = silent,
) -> ndarray:
    """Train one method on `training`, writing it to `out`, and give its vectors of `scored`."""
    _, network, batch, rate = METHODS[method]
    classes, numbers = np.unique(labels, return_inverse=True)
    model = Classifier(ClassifierConfig(network), classes.tolist())
    model.to(device)
    if device.type == "cpu" and network != "pointcnn":
        # A CPU has time to train only the last of ResNet's four stages.
        for name, parameter in model.backbone.named_parameters():
            parameter.requires_grad = name.startswith("encoder.stages.3.")
    given, truth = torch.from_numpy(training).to(device), torch.from_numpy(numbers).to(device)
    scale, vary = (1, _cloud_varier(device)) if network == "pointcnn" else (255, moved)

    def losses() -> dict[str, Tensor]:
        rows = torch.randint(len(given), (min(batch, len(given)),), device=device)
        with torch.autocast(device.type, enabled=False):
            varied = vary(given[rows] / scale)
        return {"classes": F.cross_entropy(model.classify(model(varied)), truth[rows], label_smoothing=0.1)}

    optimise(model, losses, dict, Schedule(steps, rate, steps, 30, minutes), out, progress)
    with torch.no_grad(), torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda"):
        chunks = [model(chunk.to(device) / scale) for chunk in torch.from_numpy(scored).split(batch)]
    return torch.cat(chunks).float().cpu().numpy()
