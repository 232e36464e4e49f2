"""The default model's scores on drawings that it was never trained on."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rendscope import DEFAULT_THRESHOLD
from rendscope.geometry.drawing import Drawing
from rendscope.hypergraph.hints import Hints
from rendscope.hypergraph.sheet import prepare
from rendscope.progress import Progress, silent, watched
from rendscope.readers import read
from rendscope.recognition.inference import infer
from rendscope.recognition.symbols import Detection
from rendscope.rendnet.symbol_detector import SymbolDetector
from rendscope.training.data import Data, data_folder
from rendscope.training.drawings import sesyd
from rendscope.training.drawings.libraries import unseen_symbols
from rendscope.training.drawings.matching import Outcome, figures, judge, misses, reliability
from rendscope.training.drawings.plan import UNSURE, WALL, Plan
from rendscope.training.drawings.real_plans import (
    TEST,
    RealPlan,
    labelled_plans,
    read_labelled,
    read_real_plan,
)
from rendscope.training.drawings.scoring import detections
from rendscope.training.runs import Scores

# SESYD's sink4 is drawn as a toilet, and its sofa1 has one seat. The other names only lose their number.
_RENAMED = {"armchair": "chair", "sofa1": "chair", "sink4": "toilet", "tub": "bathtub"}
_SETS = "labelled-plans", "vector-pdf-plans", "dxf-floorplans", "cubicasa-sample", "floorplancad-sample"
# Drawings that are no plan.
_MECHANICAL = {
    "qrec-sheets": "*.[dD][xX][fF]",
    "dxf-conformance": "*.[dD][xX][fF]",
    "sheets-with-parts": "*.pdf",
}


def plan_scores(model: SymbolDetector, data: Data, progress: Progress = silent) -> Scores:
    data = data_folder(data, *_SETS, "sesyd-floorplans", "symbol-libraries", *_MECHANICAL)
    scores: Scores = {}
    sets = (labelled_scores, pdf_scores, earlier_scores, sesyd_scores, library_scores, mechanical_scores)
    for score in watched(sets, "Scoring", progress):
        scores |= score(model, data)
    return scores


def validation_scores(plans: Sequence[RealPlan], model: SymbolDetector) -> dict[str, float]:
    return {"F1": figures([outcome_on(model, real) for real in plans], DEFAULT_THRESHOLD)["F1"]}


def outcome_on(model: SymbolDetector, real: RealPlan, hinted: bool = True) -> Outcome:
    return judge(detections(model, real.plan.curves, real.plan.hints if hinted else None), real)


def real_plan_scores(
    model: SymbolDetector, title: str, plans: Sequence[RealPlan], hinted: bool = True
) -> Scores:
    """Over all the plans, then for each class, each plan and each band of scores."""
    outcomes = [outcome_on(model, real, hinted) for real in plans]
    rows = {label: figures(outcomes, DEFAULT_THRESHOLD, label) for label in model.classes}
    rows = {label: row for label, row in rows.items() if row["symbols"] or row["detections"]}
    rows |= {
        real.name: figures([each], DEFAULT_THRESHOLD) for real, each in zip(plans, outcomes) if real.name
    }
    rows |= {"misses": misses(outcomes, DEFAULT_THRESHOLD)} | reliability(outcomes, (0.05, 0.2, 0.5, 0.8, 1))
    return {title: figures(outcomes, DEFAULT_THRESHOLD)} | {
        f"{title}: {name}": row for name, row in rows.items()
    }


def labelled_scores(model: SymbolDetector, data: Path) -> Scores:
    """As the files come, and as if exploded on to one layer with one pen and no names."""
    plans = [read_labelled(path) for path in labelled_plans(data, "score")]
    scores = real_plan_scores(model, "real plans", plans)
    scores |= real_plan_scores(model, "exploded", plans, hinted=False)
    return scores | wall_scores(model, [real for real in plans if "wall" not in real.plan.unlabelled])


def wall_scores(model: SymbolDetector, plans: Sequence[RealPlan]) -> Scores:
    """By length in metres, within the labelled areas. The model is given no layers, as the labels come from them."""
    if not model.config.grid:
        return {}
    true = found = right = 0.0
    for plan in (real.plan for real in plans):
        if sheet := prepare(plan.curves):
            chances = infer(plan.curves, sheet, model).walls
            assert chances is not None
            lengths = plan.curves.lengths() * plan.metres * (plan.symbol != UNSURE)
            told, walls = chances >= DEFAULT_THRESHOLD, plan.symbol == WALL
            true, found, right = (
                true + lengths @ walls,
                found + lengths @ told,
                right + lengths @ (told & walls),
            )
    return {
        "walls": {"plans": len(plans), "precision": 100 * right / (found or 1), "recall": 100 * right / true}
    }


def pdf_scores(model: SymbolDetector, data: Path) -> Scores:
    labels = sorted((data / "vector-pdf-plans").glob("*.labels.json"))
    paths = [path.with_name(path.name.replace(".labels.json", ".pdf")) for path in labels]
    return real_plan_scores(model, "PDF plans", [read_labelled(path) for path in paths])


def earlier_scores(model: SymbolDetector, data: Path) -> Scores:
    return real_plan_scores(model, "nine more plans", [read_real_plan(name, data) for name in TEST])


def sesyd_scores(model: SymbolDetector, data: Path) -> Scores:
    folder = sesyd.find_folder(data)
    models = sesyd.symbol_models(folder)
    plans = [_in_own_terms(sesyd.read_plan(path, models)) for path in sesyd.plan_files(folder)]
    return real_plan_scores(model, "SESYD", plans)


def _in_own_terms(plan: Plan) -> RealPlan:
    """SESYD counts a table with its chairs as one symbol. Here the table is its top, and the chairs are not scored."""
    lengths, unsure = plan.curves.lengths(), np.zeros(len(plan.curves), bool)
    for number, label in enumerate(plan.labels):
        if label in ("table2", "table3"):
            own = plan.symbol == number
            unsure |= own & (lengths < 0.35 * lengths[own].max())
    labels = [_RENAMED.get(label, label.rstrip("1234")) for label in plan.labels]
    plan = Plan(plan.curves, np.where(unsure, UNSURE, plan.symbol), labels)
    return RealPlan("", "", plan, plan.boxes())


def _confident(model: SymbolDetector, drawing: Drawing) -> list[Detection]:
    return [
        found
        for found in detections(model, drawing.curves, Hints.of(drawing))
        if found.score >= DEFAULT_THRESHOLD
    ]


def library_scores(model: SymbolDetector, data: Path) -> Scores:
    """A symbol alone in its file is named by the detection with the largest box."""
    answers = []
    for label, path in unseen_symbols(data):
        found = _confident(model, read(path))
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


def mechanical_scores(model: SymbolDetector, data: Path) -> Scores:
    """Every detection in these drawings counts as false."""
    scores: Scores = {}
    for name, pattern in _MECHANICAL.items():
        drawings = [read(path) for path in sorted((data / name).rglob(pattern))]
        strokes, found = (
            sum(len(each.ink) for each in drawings),
            sum(len(_confident(model, each)) for each in drawings),
        )
        scores[name] = {"strokes": strokes, "detections": found, "in 1,000 strokes": 1000 * found / strokes}
    return scores
