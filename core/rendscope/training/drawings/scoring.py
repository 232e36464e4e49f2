"""Running a model on labelled plans."""

from collections.abc import Iterable

import numpy as np

from rendscope.geometry.curves import Curves
from rendscope.hypergraph.hints import Hints
from rendscope.hypergraph.sheet import prepare
from rendscope.recognition.inference import infer
from rendscope.recognition.symbols import Detection
from rendscope.rendnet.symbol_detector import SymbolDetector
from rendscope.training.drawings.metrics import Boxes, summary
from rendscope.training.drawings.plan import Plan


def detections(model: SymbolDetector, curves: Curves, hints: Hints | None = None) -> list[Detection]:
    sheet = prepare(curves)
    return infer(curves, sheet, model, hints).detections if sheet else []


def found_boxes(model: SymbolDetector, curves: Curves) -> Boxes:
    found = detections(model, curves)
    return Boxes(
        [d.label for d in found], np.array([d.box for d in found]).reshape(-1, 4), [d.score for d in found]
    )


def score_plans(model: SymbolDetector, plans: Iterable[Plan]) -> dict[str, float]:
    found, truth = zip(
        *((found_boxes(model, plan.curves), Boxes(plan.labels, plan.boxes())) for plan in plans)
    )
    return summary(found, truth)
