"""Remaking and scoring the two models for parts."""

from pathlib import Path

from rendscope.progress import Progress
from rendscope.recognition.machining import ModelName
from rendscope.runtime.devices import pick_device
from rendscope.training.parts import recipes, scoring


def train(
    recipe: str, out: Path, data: Path | None, steps: int | None, seed: int, device: str, progress: Progress
) -> None:
    fit = recipes.train_features if recipe == "machining" else recipes.train_classifier
    fit(out, data, steps, seed, pick_device(device), progress)


def evaluate(
    recipe: str, model: ModelName, data: Path | None, device: str, progress: Progress
) -> scoring.Scores:
    score = scoring.evaluate_features if recipe == "machining" else scoring.evaluate_classifier
    return score(model, data, device, progress)
