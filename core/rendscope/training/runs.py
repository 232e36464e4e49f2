"""What a recipe is asked to do: a `Run` to train, or a `Trial` to score."""

from __future__ import annotations

import os
import re
import zlib
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import torch

from rendscope.errors import RendscopeError
from rendscope.progress import Progress, silent
from rendscope.runtime.files import write_whole
from rendscope.runtime.own_files import adopt, check_own, is_own, write_own
from rendscope.training.checkpoints import log_in, steps_taken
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
    made_up: bool = False  # whether the name `out` is Rendscope's choice, as those of the files beside it are

    @property
    def checkpoint(self) -> Path:
        return self.out.with_suffix(".checkpoint")

    @property
    def log(self) -> Path:
        return self.out.with_suffix(".jsonl")

    @property
    def kept(self) -> Path:
        """The folder for `keep`."""
        return self.out.with_suffix("")

    def kept_steps(self) -> list[Path]:
        return [path for path in self.kept.glob("step-*.safetensors") if re.fullmatch(r"step-\d+", path.stem)]

    def write(self, path: Path, content: bytes) -> None:
        """Writes one of the files of the run's `out`."""
        (write_own if self.made_up else write_whole)(path, content)

    def check_outputs(self) -> None:
        """Refuses a run that would replace another run's checkpoint, or a file that Rendscope did not write."""
        check_writable(self.out)
        logs, models = [self.log], [self.out] if self.made_up else []
        if self.keep:
            if self.kept.exists() and not self.kept.is_dir():
                raise RendscopeError(f"{self.kept} is a file, where the kept steps need a folder")
            logs.append(self.kept / self.log.name)
            models += self.kept_steps()
        if self.taken():
            self._adopt(logs, models)
        for path in (*logs, *models):
            check_own(path)

    def _adopt(self, logs: list[Path], models: list[Path]) -> None:
        """A checkpoint of these settings vouches for its run's files, should their folder's list be lost."""
        # The log is one report ahead if the run was killed just before its checkpoint.
        its_log = re.escape(log_in(self.checkpoint).encode()) + rb'(\{"step": .*\}\n)?'
        matching = [path for path in logs if path.is_file() and re.fullmatch(its_log, path.read_bytes())]
        unlisted = models if matching and not is_own(self.checkpoint) else []
        for path in (*matching, *unlisted, self.checkpoint):
            adopt(path)

    @property
    def settings(self) -> str:
        """All that a run must share with a stopped one to go on from it."""
        more = (f" --steps {self.steps}" if self.steps else "") + (" --published" if self.published else "")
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
