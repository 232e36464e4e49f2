"""A folder of checkpoints from one run of training, with its curves."""

from __future__ import annotations

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rendscope.errors import RendscopeError


@dataclass(frozen=True)
class Run:
    checkpoints: list[Path]  # in the order of training
    curves: dict[str, list[tuple[float, float]]]  # steps and values, by the names in the log

    @staticmethod
    def read(folder: Path) -> Run:
        checkpoints = sorted(folder.glob("[!.]*.safetensors"), key=lambda path: (_step_of(path), path.name))
        if not checkpoints:
            raise RendscopeError(f"the folder {folder.name} holds no .safetensors checkpoint")
        logs, curves = list(folder.glob("[!.]*.jsonl")), defaultdict(list)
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
            if math.isfinite(row.get("step", math.nan)):
                yield row
