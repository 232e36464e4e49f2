"""Remaking and scoring `byol`, `pointnet` and `pointnet-featurenet`."""

from os import PathLike
from pathlib import Path

from rendscope.progress import Progress
from rendscope.runtime.devices import pick_device
from rendscope.training.comparison import byol, clouds, probe


def train(
    recipe: str, out: Path, data: Path | None, steps: int | None, seed: int, device: str, progress: Progress
) -> None:
    if recipe == clouds.NAME:
        clouds.train(out, data, steps, seed, pick_device(device), progress)
    else:
        byol.train(recipe, out, data, steps, seed, pick_device(device), progress)


def evaluate(
    recipe: str, model: str | PathLike[str] | None, data: Path | None, device: str, progress: Progress
) -> dict[str, dict[str, float]]:
    if recipe == clouds.NAME:
        return clouds.evaluate(model, data, device, progress)
    return probe.evaluate(recipe, model, data, device, progress)
