"""The SESYD floor plans: symbol models to train on, and real plans to score."""

from pathlib import Path

import numpy as np
from lxml import etree
from numpy.random import Generator

from rendscope.errors import RendscopeError
from rendscope.geometry.boxes import box_iou
from rendscope.geometry.curves import Curves
from rendscope.readers import read
from rendscope.training.data import Data, data_folder
from rendscope.training.drawings.metrics import Boxes
from rendscope.training.drawings.plan import Plan
from rendscope.training.drawings.scatter import scatter

CLASSES = (
    "armchair", "bed", "door1", "door2", "sink1", "sink2", "sink3", "sink4",
    "sofa1", "sofa2", "table1", "table2", "table3", "tub", "window1", "window2",
)  # fmt: skip
PUBLISHED_TRAINING, PUBLISHED_TEST = range(1, 6), range(6, 11)


def find_folder(data: Data) -> Path:
    """The folder that holds `floorplans16-*`: `data` or `RENDSCOPE_DATA`, or `sesyd-floorplans` in either."""
    root = data_folder(data)
    for folder in (root / "sesyd-floorplans", root):
        if any(folder.glob("floorplans16-*")):
            return folder
    raise RendscopeError(f"the data folder {root} lacks sesyd-floorplans, or SESYD's floorplans16-* folders")


def symbol_models(folder: Path) -> dict[str, Curves]:
    return {name: read(folder / "floorplans16-models" / f"{name}.svg").curves for name in CLASSES}


def scattered(models: dict[str, Curves], rng: Generator) -> Plan:
    """A plan generated from the symbol models."""

    def any_model(rng: Generator) -> tuple[str, Curves]:
        name = CLASSES[rng.integers(len(CLASSES))]
        return name, models[name]

    return scatter(rng, any_model).plan(CLASSES)


def plan_files(folder: Path, layouts: range | None = None) -> list[Path]:
    """The plans of these layouts, all of which must be there; by default those of whatever layouts are."""
    files = {n: sorted(folder.glob(f"floorplans16-{n:02}/*.svg")) for n in layouts or range(1, 11)}
    missing = [f"floorplans16-{n:02}" for n, paths in files.items() if not paths]
    if missing and (layouts or len(missing) == len(files)):
        raise RendscopeError(f"{folder} lacks the plans of {', '.join(missing)}")
    return [path for paths in files.values() for path in paths]


def padded_boxes(path: Path) -> Boxes:
    """The ground truth in the plan's XML file, whose boxes have a margin around the centre lines."""
    symbols = [
        node for node in etree.fromstring(path.with_suffix(".xml").read_bytes()).iter() if node.get("label")
    ]
    boxes = [[float(node.attrib[name]) for name in ("x0", "y0", "x1", "y1")] for node in symbols]
    return Boxes([node.attrib["label"] for node in symbols], np.array(boxes).reshape(-1, 4))


def read_plan(path: Path, models: dict[str, Curves]) -> Plan:
    """A real plan with each curve's symbol. SESYD writes a symbol's curves in one run, as its model has them."""
    curves, truth = read(path).curves, padded_boxes(path)
    boxes, symbol = curves.boxes(), np.full(len(curves), -1)
    for number, (label, box) in enumerate(zip(truth.labels, truth.boxes)):
        count = len(models[label])
        runs = np.lib.stride_tricks.sliding_window_view(boxes, count, axis=0)
        around = np.hstack([runs[:, :2].min(2), runs[:, 2:].max(2)])
        first = box_iou(box[None], around).argmax()
        symbol[first : first + count] = number
    return Plan(curves, symbol, list(truth.labels))
