"""The default model's scores on drawings that it was never trained on."""

from pathlib import Path

import numpy as np

from rendscope import DEFAULT_THRESHOLD
from rendscope.geometry.curves import Curves
from rendscope.progress import Progress, silent
from rendscope.readers import read
from rendscope.recognition.symbols import Detection
from rendscope.rendnet.spotter import Spotter
from rendscope.training.data import Data, data_folder
from rendscope.training.drawings import sesyd
from rendscope.training.drawings.libraries import unseen_symbols
from rendscope.training.drawings.matching import Outcome, figures, judge, reliability
from rendscope.training.drawings.plan import Plan
from rendscope.training.drawings.real_plans import TEST, RealPlan, read_real_plan
from rendscope.training.drawings.scoring import detections
from rendscope.training.runs import Scores

# SESYD's sink4 is drawn as a toilet, and its sofa1 has one seat. The other names only lose their number.
_RENAMED = {"armchair": "chair", "sofa1": "chair", "sink4": "toilet", "tub": "bathtub"}
_REAL, _MECHANICAL = (
    ("dxf-floorplans", "cubicasa-sample", "floorplancad-sample"),
    ("qrec-sheets", "dxf-conformance"),
)


def plan_scores(model: Spotter, data: Data, progress: Progress = silent) -> Scores:
    data = data_folder(data, *_REAL, "sesyd-floorplans", "symbol-libraries", *_MECHANICAL)
    scores: Scores = {}
    sets = (real_plan_scores, sesyd_scores, library_scores, mechanical_scores)
    for number, score in enumerate(sets):
        progress("Scoring", number / len(sets))
        scores |= score(model, data)
    return scores


def outcome_on(model: Spotter, real: RealPlan) -> Outcome:
    return judge(detections(model, real.plan.curves), real)


def real_plan_scores(model: Spotter, data: Path, names: tuple[str, ...] = TEST) -> Scores:
    outcomes = [outcome_on(model, read_real_plan(name, data)) for name in names]
    return {
        "real plans": figures(outcomes, DEFAULT_THRESHOLD),
        **{label: figures(outcomes, DEFAULT_THRESHOLD, label) for label in model.classes},
        **{name: figures([outcome], DEFAULT_THRESHOLD) for name, outcome in zip(names, outcomes)},
        **reliability(outcomes, (0.05, 0.2, 0.5, 0.8, 1)),
    }


def sesyd_scores(model: Spotter, data: Path) -> Scores:
    folder = sesyd.find_folder(data)
    models = sesyd.symbol_models(folder)
    outcomes = [
        outcome_on(model, _in_own_terms(sesyd.read_plan(p, models))) for p in sesyd.plan_files(folder)
    ]
    rows = {f"SESYD {label}": figures(outcomes, DEFAULT_THRESHOLD, label) for label in model.classes}
    return {"SESYD": figures(outcomes, DEFAULT_THRESHOLD), **{n: r for n, r in rows.items() if r["symbols"]}}


def _in_own_terms(plan: Plan) -> RealPlan:
    """SESYD counts a table with its chairs as one symbol. Here the table is its top, and the chairs are not scored."""
    lengths, unsure = plan.curves.lengths(), np.zeros(len(plan.curves), bool)
    for number, label in enumerate(plan.labels):
        if label in ("table2", "table3"):
            own = plan.symbol == number
            unsure |= own & (lengths < 0.35 * lengths[own].max())
    labels = [_RENAMED.get(label, label.rstrip("1234")) for label in plan.labels]
    return RealPlan(Plan(plan.curves, np.where(unsure, -1, plan.symbol), labels), unsure)


def _confident(model: Spotter, curves: Curves) -> list[Detection]:
    return [found for found in detections(model, curves) if found.score >= DEFAULT_THRESHOLD]


def library_scores(model: Spotter, data: Path) -> Scores:
    """A symbol alone in its file is named by the detection with the largest box."""
    answers = []
    for label, path in unseen_symbols(data):
        found = _confident(model, read(path).curves)
        largest = max(found, key=lambda d: (d.box[2] - d.box[0]) * (d.box[3] - d.box[1]), default=None)
        answers.append((label, largest.label if largest else ""))
    truth, named = np.array(answers).T
    groups = {"unseen styles": truth != ""} | {f"unseen {label}": truth == label for label in model.classes}
    return {
        name: {
            "symbols": int(rows.sum()),
            "accuracy": 100 * float((named == truth)[rows].mean()),
            "unnamed": 100 * float((named == "")[rows].mean()),
        }
        for name, rows in groups.items()
        if rows.any()
    }


def mechanical_scores(model: Spotter, data: Path) -> Scores:
    """Every detection in these drawings counts as false."""
    scores: Scores = {}
    for name in _MECHANICAL:
        drawings = [read(p).curves for p in sorted((data / name).rglob("*.[dD][xX][fF]"))]
        strokes, found = sum(map(len, drawings)), sum(len(_confident(model, curves)) for curves in drawings)
        scores[name] = {"strokes": strokes, "detections": found, "in 1,000 strokes": 1000 * found / strokes}
    return scores
