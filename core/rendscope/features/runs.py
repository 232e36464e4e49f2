"""A folder of checkpoints from one run of training, with its curves."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from rendscope.errors import RendscopeError
from rendscope.progress import Progress
from rendscope.runtime.files import write_whole


@dataclass(frozen=True)
class Run:
    checkpoints: list[Path]  # in the order of training
    curves: dict[str, list[tuple[float, float]]]  # steps and values, by the names in the log

    @staticmethod
    def read(folder: Path) -> Run:
        checkpoints = sorted(folder.glob("*.safetensors"), key=lambda path: (_step_of(path), path.name))
        if not checkpoints:
            raise RendscopeError(f"the folder {folder.name} holds no .safetensors checkpoint")
        logs, curves = list(folder.glob("*.jsonl")), defaultdict(list)
        for row in _rows(logs[0]) if len(logs) == 1 else ():
            for name in row.keys() - {"step"}:
                curves[name].append((row["step"], row[name]))
        return Run(checkpoints, dict(sorted(curves.items())))

    def step(self, checkpoint: int) -> float:
        return _step_of(self.checkpoints[checkpoint])


def _step_of(checkpoint: Path) -> float:
    """The last number in its name. One with none, such as `final`, comes after the rest."""
    return float(["inf", *re.findall(r"\d+", checkpoint.stem)][-1])


def _rows(log: Path) -> Iterator[dict[str, float]]:
    for line in log.read_text("utf-8-sig", "replace").splitlines():
        with suppress(ValueError, AttributeError):  # a run that is still going may have half a line
            row = {name: value for name, value in json.loads(line).items() if isinstance(value, int | float)}
            if "step" in row:
                yield row


@contextmanager
def keeping_checkpoints(out: Path, progress: Progress) -> Iterator[Progress]:
    """Training writes over `out` at each report. Give it this progress, and each version is kept in a folder."""
    folder, log = out.with_suffix(""), out.with_suffix(".jsonl")

    def version() -> int:
        return out.stat().st_mtime_ns if out.exists() else 0

    seen = version()

    def keep() -> None:
        nonlocal seen
        if seen == (seen := version()):
            return
        kept = [folder / f"step-{row['step']}.safetensors" for row in _rows(log)]
        for stale in set(folder.glob("step-*.safetensors")) - set(kept):  # of the run that this one replaced
            stale.unlink()
        write_whole(kept[-1], out.read_bytes())
        write_whole(folder / log.name, log.read_bytes())

    def report(step: str, share: float) -> None:
        keep()
        progress(step, share)

    yield report
    keep()
