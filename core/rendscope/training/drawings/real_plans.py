"""Real plans, model-labelled by source id. The id of a block reference stands for all that is in it.

Those of `labelled-plans` come with their labels and their side of the split. `labels/` has those of earlier sets.
What could be called a symbol or not is unsure: it is left out of training, and a detection on it is not scored.
"""

import csv
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from numpy import ndarray

from rendscope.errors import RendscopeError
from rendscope.geometry.drawing import Drawing
from rendscope.hypergraph.hints import Hints
from rendscope.runtime.reading import read
from rendscope.training.drawings.buildings import CLASSES
from rendscope.training.drawings.plan import OTHER, UNSURE, WALL, Plan

# The split of the plans in `labels/`. CityScience shows the same floor as MediaLab, and is not used.
TRAINING = ("media-lab", "constructiq")
VALIDATION = ("bishop-overland", "andorra")
TEST = ("factory", "idb", "udg", "anand", "ceco", "cubicasa-1", "cubicasa-2", "cubicasa-3", "floorplancad")
_NOT_IN_LABELS = ("urinal", "bidet", "fridge", "washer", "lift", "plant", "car", "wall")


@dataclass(frozen=True)
class RealPlan:
    name: str
    building: str
    plan: Plan
    boxes: ndarray  # (symbols, 4)
    # The labels are complete within the areas, but for the unsure boxes. With no areas, `plan` marks unsure strokes.
    areas: ndarray | None = None
    unsure: ndarray = field(default_factory=lambda: np.zeros((0, 4)))

    def labelled_at(self, boxes: ndarray) -> ndarray:
        """Whether the labels say what is at the centre of each box."""
        assert self.areas is not None
        centres = ((boxes[:, :2] + boxes[:, 2:]) / 2)[:, None]
        in_area, in_unsure = (
            ((centres >= some[:, :2]) & (centres <= some[:, 2:])).all(2).any(1)
            for some in (self.areas, self.unsure)
        )
        return in_area & ~in_unsure


def labelled_plans(data: Path, split: str) -> list[Path]:
    """The drawings on one side of the split of `labelled-plans`."""
    return [
        data / "labelled-plans" / row["file"]
        for row in _manifest(data / "labelled-plans")
        if row["split"] == split
    ]


def _manifest(folder: Path) -> list[dict[str, str]]:
    return list(csv.DictReader((folder / "manifest.csv").read_text("utf-8").splitlines()))


def read_labelled(path: Path) -> RealPlan:
    """A drawing with its `NAME.labels.json`. Those of a PDF have boxes and no strokes, so they can only be scored."""
    marked: dict[str, Any] = json.loads(path.with_suffix(".labels.json").read_bytes())
    drawing = read(path, page=marked["page"]) if "page" in marked else read(path)
    symbols, walls = marked["detections"], marked.get("wall_layers")
    symbol = np.where(np.isin(drawing.layers, walls or [])[drawing.ink.layer], WALL, OTHER)
    unlabelled = set(CLASSES) - set(marked["classes"]) | (set() if walls else {"wall"})
    labels, metres = [each["label"] for each in symbols], marked.get("metres_per_unit") or 1
    real = RealPlan(
        path.stem,
        next(row["building"] for row in _manifest(path.parent) if row["file"] == path.name),
        Plan(drawing.curves, symbol, labels, Hints.of(drawing), metres, True, frozenset(unlabelled)),
        *(
            np.reshape(boxes, (-1, 4))
            for boxes in ([s["box"] for s in symbols], marked["areas"], marked["unsure"])
        ),
    )
    symbol[~real.labelled_at(drawing.curves.boxes())] = UNSURE
    for number, each in enumerate(symbols):
        symbol[_rows(drawing, each.get("sources", []), path)] = number
    return real


def read_real_plan(name: str, data: Path) -> RealPlan:
    """One of those in `labels/`."""
    marked = json.loads((files("rendscope.training.drawings") / "labels" / f"{name}.json").read_bytes())
    path = data / marked["file"]
    if not path.is_file():
        raise RendscopeError(f"{data} lacks {marked['file']}")
    drawing = read(path)
    symbol, labels = np.full(len(drawing.curves), OTHER), list[str]()
    symbol[_rows(drawing, marked["unsure"].split(), path)] = UNSURE
    for label, members in marked["symbols"].items():
        for ids in members:
            symbol[_rows(drawing, ids.split(), path)] = len(labels)
            labels.append(label)
    metres = marked.get("metres_per_unit", 1)
    plan = Plan(drawing.curves, symbol, labels, Hints.of(drawing), metres, True, frozenset(_NOT_IN_LABELS))
    return RealPlan(name, name, plan, plan.boxes())


def _rows(drawing: Drawing, ids: Iterable[str], path: Path) -> list[int]:
    try:
        return [row for key in ids for row in drawing.curves_of[key]]
    except KeyError as error:
        raise RendscopeError(
            f"{path} is not the file that was labelled: it has no {error.args[0]}"
        ) from error
