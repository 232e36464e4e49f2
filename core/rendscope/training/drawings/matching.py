"""Which detections on a labelled plan are right, and the figures that follow."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from rendscope.geometry.boxes import box_iou
from rendscope.recognition.symbols import Detection
from rendscope.training.drawings.plan import UNSURE
from rendscope.training.drawings.real_plans import RealPlan

LEAST_IOU = 0.5


class Outcome(NamedTuple):
    """One row for each detection that is scored, and one for each true symbol."""

    labels: ndarray
    scores: ndarray
    right: ndarray
    truth: ndarray  # the labels
    boxed: ndarray  # some detection has the symbol's box, whatever its label and score
    named: ndarray  # some such detection has its label too

    def counts(self, threshold: float, label: str | None = None) -> tuple[int, int, int]:
        """How many symbols there are, how many were detected, and how many of those rightly."""
        kept = (self.scores >= threshold) & (label is None or self.labels == label)
        true = len(self.truth) if label is None else (self.truth == label).sum()
        return int(true), int(kept.sum()), int(self.right[kept].sum())


def judge(found: Sequence[Detection], real: RealPlan) -> Outcome:
    """Best first, each detection takes the free symbol of its label whose box it overlaps most."""
    plan, lengths = real.plan, real.plan.curves.lengths()
    found = [each for each in found if each.label not in plan.unlabelled]
    truth, free = np.array(plan.labels, str), np.ones(len(plan.labels), bool)
    boxes = np.array([each.box for each in found]).reshape(-1, 4)
    if real.areas is None:
        unsure = plan.symbol == UNSURE
        labelled = np.array([np.average(unsure[d.curves], weights=lengths[d.curves]) < 0.5 for d in found])
    else:
        labelled = real.labelled_at(boxes)
    scored, right, overlaps = [], [], box_iou(boxes, real.boxes)
    for detection, overlap, counts in zip(found, overlaps, labelled):
        overlap = overlap * (free & (truth == detection.label))
        hit = overlap.max(initial=0) >= LEAST_IOU
        if hit:
            free[overlap.argmax()] = False
        if hit or counts:
            scored.append(detection)
            right.append(hit)
    labels, scores = np.array([d.label for d in scored], str), np.array([d.score for d in scored])
    boxed, same = overlaps >= LEAST_IOU, np.array([d.label for d in found], str)[:, None] == truth
    return Outcome(labels, scores, np.array(right, bool), truth, boxed.sum(0) > 0, (boxed & same).sum(0) > 0)


def figures(outcomes: Sequence[Outcome], threshold: float, label: str | None = None) -> dict[str, float]:
    """In percent, over the symbols of all plans. A count is that of one class on one plan that has the class."""
    true, found, right = np.sum([outcome.counts(threshold, label) for outcome in outcomes], axis=0).tolist()
    counts = [o.counts(threshold, name) for o in outcomes for name in set(o.truth) if label in (None, name)]
    return {
        "symbols": true,
        "detections": found,
        "precision": 100 * right / max(found, 1),
        "recall": 100 * right / max(true, 1),
        "F1": 200 * right / max(true + found, 1),
        "counts": len(counts),
        "exact counts": sum(there == seen for there, seen, _ in counts),
    }


def misses(outcomes: Sequence[Outcome], threshold: float) -> dict[str, float]:
    """How many symbols each stage lost."""
    true, _, right = np.sum([outcome.counts(threshold) for outcome in outcomes], axis=0).tolist()
    boxed, named = (sum(int(getattr(o, stage).sum()) for o in outcomes) for stage in ("boxed", "named"))
    return {"no candidate": true - boxed, "another class": boxed - named, "too low a score": named - right}


def reliability(outcomes: Sequence[Outcome], borders: Sequence[float]) -> dict[str, dict[str, float]]:
    """For each band of scores, their mean beside the share of detections that are right, in percent."""
    scores, right = (np.concatenate([getattr(o, name) for o in outcomes]) for name in ("scores", "right"))
    band = np.digitize(scores, borders[1:-1])
    return {
        f"scores {borders[n]} to {borders[n + 1]}": {
            "detections": int((band == n).sum()),
            "mean score": 100 * float(scores[band == n].mean()),
            "right": 100 * float(right[band == n].mean()),
        }
        for n in np.unique(band)
    }
