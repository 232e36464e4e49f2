"""What a recipe is asked to do: a `Run` to train, or a `Trial` to score."""

from __future__ import annotations

import os
import zlib
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import torch

from rendscope.errors import RendscopeError
from rendscope.progress import Progress, silent
from rendscope.training.checkpoints import steps_taken
from rendscope.training.data import Data

Scores = dict[str, dict[str, float]]  # by test set, then by measure


def check_writable(out: Path) -> None:
    """Says now what would otherwise end a run after minutes of work."""
    out.parent.mkdir(parents=True, exist_ok=True)
    if out.is_dir() or not os.access(out.parent, os.W_OK):
        raise RendscopeError(f"{out} cannot be written")


@dataclass(frozen=True)
class Run:
    recipe: str
    out: Path
    data: Data = None
    published: bool = False
    steps: int | None = None  # by default the recipe's own
    seed: int = 0
    device: torch.device = torch.device("cpu")  # noqa: RUF009 (immutable)
    progress: Progress = silent
    keep: bool = False  # the model at each report, in a folder beside `out`

    @property
    def checkpoint(self) -> Path:
        return self.out.with_suffix(".checkpoint")

    @property
    def log(self) -> Path:
        return self.out.with_suffix(".jsonl")

    @property
    def settings(self) -> str:
        """All that a run must share with a stopped one to go on from it."""
        more = f" --steps {self.steps}" * bool(self.steps) + " --published" * self.published
        return f"{self.recipe}{more} --seed {self.seed} --device {self.device.type}"

    def taken(self) -> int:
        """The steps of an earlier start."""
        return steps_taken(self.checkpoint, self.settings)

    def batch_seed(self) -> int:
        """A run that goes on must not draw the same batches again."""
        taken = self.taken()
        return zlib.crc32(f"{self.seed} {taken}".encode()) if taken else self.seed


@dataclass(frozen=True)
class Trial:
    recipe: str
    model: str | PathLike[str]
    data: Data = None
    published: bool = False
    device: str = "cpu"
    progress: Progress = silent
