"""Real plans, model-labelled by source id, and the side of the split that each building is on.

A file in `labels/` lists the ids of each symbol; the id of a block reference stands for all that is in it.
`unsure` lists what could be called a symbol or not: it is left out of training, and a detection on it is not scored.
"""

import json
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from pathlib import Path

import numpy as np
from numpy import ndarray
from numpy.random import Generator

from rendscope.errors import RendscopeError
from rendscope.readers import read
from rendscope.training.drawings.plan import Plan

# Five of the ten DXF buildings shaped the model, two of them without a gradient. The rest are only scored.
# CityScience shows the same floor as MediaLab, and is not used.
TRAINING = ("media-lab", "constructiq", "hotel-dieu")
VALIDATION = ("bishop-overland", "andorra")
TEST = ("factory", "idb", "udg", "anand", "ceco", "cubicasa-1", "cubicasa-2", "cubicasa-3", "floorplancad")


@dataclass(frozen=True)
class RealPlan:
    """Bare curves: no layer, block or colour goes with them."""

    plan: Plan
    unsure: ndarray  # (curves,)

    @cached_property
    def _boxes(self) -> ndarray:
        return self.plan.curves.boxes()

    def crop(self, rng: Generator) -> Plan:
        """The curves nearest to some place, with every symbol among them whole."""
        plan, boxes = self.plan, self._boxes
        # Half of the crops centre on a symbol, however few curves it has.
        on_symbol = plan.labels and rng.random() < 0.5
        rows = np.flatnonzero(plan.symbol == rng.integers(len(plan.labels)) if on_symbol else ~self.unsure)
        centre = plan.curves.control[rng.choice(rows), 0]
        away = np.maximum(boxes[:, :2] - centre, centre - boxes[:, 2:]).max(1)
        near = np.argsort(away)[: rng.integers(250, 1200)]
        return plan.piece(near[~self.unsure[near]])


def read_real_plan(name: str, data: Path) -> RealPlan:
    marked = json.loads((files("rendscope.training.drawings") / "labels" / f"{name}.json").read_bytes())
    path = data / marked["file"]
    if not path.is_file():
        raise RendscopeError(f"{data} lacks {marked['file']}")
    drawing = read(path)

    def named(ids: str) -> list[int]:
        if missing := [key for key in ids.split() if key not in drawing.curves_of]:
            raise RendscopeError(f"{path} is not the file that was labelled: it has no {missing[0]}")
        return [row for key in ids.split() for row in drawing.curves_of[key]]

    symbol, labels = np.full(len(drawing.curves), -1), list[str]()
    for label, members in marked["symbols"].items():
        for ids in members:
            symbol[named(ids)] = len(labels)
            labels.append(label)
    unsure = np.isin(np.arange(len(symbol)), named(marked["unsure"]))
    return RealPlan(Plan(drawing.curves, symbol, labels), unsure)
