"""The seven embedders of the paper's table 1. Each is trained to classify, and its last layer but one is the vector."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from numpy import ndarray
from safetensors.torch import load_file
from torch import Tensor, nn

from rendscope.errors import RendscopeError
from rendscope.multiview.morphology import box_of, window
from rendscope.multiview.poses import axis_rotations
from rendscope.multiview.rendering import draw_views
from rendscope.multiview.rig import Rig, axis_view
from rendscope.multiview.sampler import Sampler
from rendscope.progress import watched
from rendscope.readers.meshes import Mesh
from rendscope.rendnet.model import Model
from rendscope.retrieval.dinov2 import pretrained_file
from rendscope.retrieval.mobilenet import as_photographs
from rendscope.retrieval.pictures import FILL, SIDE, SPAN, of_mesh
from rendscope.training.loop import Schedule, has_bfloat16, optimise
from rendscope.training.retrieval import pointcnn
from rendscope.training.retrieval.augmenting import moved
from rendscope.training.runs import Run

RESNET = "microsoft/resnet-50"
VECTOR, POINTS = 256, 2048
BATCH_ON_A_CPU = 32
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


def inputs_of(mesh: Mesh, size: int) -> dict[str, ndarray]:
    """Clouds (POINTS, 3), and pictures (views, SIDE, SIDE) of uint8 darkness. Shaded views are drawn at `size`."""
    six = np.interp(range(256), [FILL, 255], [0, 255]).astype(np.uint8).take(of_mesh(mesh).darkness)
    shaded = {name: 255 - grey for name, (grey, _) in draw_views(mesh, style="shaded", size=size).items()}
    sides = np.ptp(mesh.vertices, axis=0).clip(1 / size)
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


def fetch_resnet() -> None:
    if not find_spec("transformers"):
        raise RendscopeError(f"{RESNET} is run with Hugging Face's library: pip install transformers")
    pretrained_file(RESNET)


class _ResNet(nn.Module):
    def __init__(self, as_planes: bool, side: int) -> None:
        from transformers import ResNetConfig, ResNetModel

        super().__init__()
        self.as_planes, self.side = as_planes, side
        self.resnet = ResNetModel(ResNetConfig())  # ResNet-50 by default
        weights = load_file(pretrained_file(RESNET))
        self.resnet.load_state_dict({name: weights[f"resnet.{name}"] for name in self.resnet.state_dict()})

    def forward(self, darkness: Tensor) -> Tensor:
        """(B, views, SIDE, SIDE) -> (B, views, 2048), or (B, 1, 2048) if the views are the colour planes."""
        images = as_photographs(darkness.flatten(0, 1), self.side)
        if self.as_planes:
            images = images[:, 0].unflatten(0, (-1, 3)).contiguous(memory_format=torch.channels_last)
        return self.resnet(images).pooler_output.view(len(darkness), -1, 2048)


@dataclass(frozen=True)
class ClassifierConfig:
    network: str
    width: int


class Classifier(Model):
    KIND, CONFIG = "the paper's table", ClassifierConfig

    def __init__(self, config: ClassifierConfig, classes: Sequence[str]) -> None:
        super().__init__(config, classes)
        self.backbone: nn.Module = nn.Identity()
        if config.network == "attention":
            self.attention = nn.Sequential(nn.Linear(config.width, VECTOR), nn.Linear(VECTOR, config.width))
        self.vector = nn.Sequential(nn.Dropout(0.2), nn.Linear(config.width, VECTOR), nn.BatchNorm1d(VECTOR))
        self.classify = nn.Sequential(nn.Dropout(0.3), nn.Linear(VECTOR, len(classes)))

    def forward(self, given: Tensor) -> Tensor:
        """The retrieval vector of 4.4.5."""
        views = self.backbone(given).view(len(given), -1, self.config.width)
        if self.config.network == "attention":
            return self.vector((self.attention(views).softmax(1) * views).sum(1))
        return self.vector(views.amax(1))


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


@torch.no_grad()
def _through(network: nn.Module, given: Tensor, scale: float, run: Run) -> Tensor:
    with torch.autocast(run.device.type, torch.bfloat16, enabled=has_bfloat16(run.device)):
        chunks = watched(given.split(16), "Embedding", run.progress)
        return torch.cat([network.eval()(chunk / scale).float() for chunk in chunks])


def vectors_by(
    runs: Mapping[str, Run], shapes: ndarray, labels: Sequence[str], schedule: Schedule
) -> dict[str, ndarray]:
    """Train methods that take one input on the first `shapes`, which have `labels`, and give the others' vectors.

    On a CPU, ResNet is frozen and sees each picture once, at half its size, and PointCNN is narrow.
    """
    first = next(iter(runs))
    device, (classes, numbers) = runs[first].device, np.unique(labels, return_inverse=True)
    given, truth = torch.from_numpy(shapes).to(device), torch.from_numpy(numbers).to(device)
    kind, on_cpu = METHODS[first][1], device.type == "cpu"
    scale, vary = (1, _cloud_varier(device)) if kind == "pointcnn" else (255, moved)
    if frozen := on_cpu and kind != "pointcnn":
        given, scale = _through(_ResNet(kind == "planes", SIDE // 2), given, scale, runs[first]), 1
        given /= given[: len(truth)].std()

    def trained(method: str, run: Run) -> Classifier:
        torch.manual_seed(run.seed)
        _, network, batch, rate = METHODS[method]
        layers = pointcnn.NARROW if on_cpu else pointcnn.PAPERS
        width = layers[-1][3] if network == "pointcnn" else 2048
        model = Classifier(ClassifierConfig(network, width), classes.tolist())
        if not frozen:
            model.backbone = (
                pointcnn.PointCNN(layers) if network == "pointcnn" else _ResNet(kind == "planes", SIDE)
            )
        model.to(device)
        batch, rate = (BATCH_ON_A_CPU, 3e-3) if on_cpu else (batch, rate)

        def losses() -> dict[str, Tensor]:
            rows = torch.randint(len(truth), (batch,), device=device)
            with torch.autocast(device.type, enabled=False):
                varied = given[rows] if frozen else vary(given[rows] / scale)
            with torch.autocast(device.type, torch.bfloat16, enabled=not on_cpu and has_bfloat16(device)):
                logits = model.classify(model(varied))
            return {"classes": F.cross_entropy(logits.float(), truth[rows], label_smoothing=0.1)}

        optimise(model, losses, dict, replace(schedule, rate=rate), run)
        return model

    return {
        name: _through(trained(name, run), given[len(truth) :], scale, run).cpu().numpy()
        for name, run in runs.items()
    }
