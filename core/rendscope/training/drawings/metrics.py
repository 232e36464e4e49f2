"""Mean average precision of boxes, as YOLaT and RendNet score it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from rendscope.geometry.boxes import box_iou

IOU_THRESHOLDS = np.linspace(0.5, 0.95, 10)


class Boxes(NamedTuple):
    """The labelled boxes of one drawing."""

    labels: Sequence[str]
    boxes: ndarray  # (N, 4)
    scores: Sequence[float] = ()


def average_precisions(found: Sequence[Boxes], truth: Sequence[Boxes]) -> dict[str, ndarray]:
    """For each class in the truth, the area under the precision envelope at each of `IOU_THRESHOLDS`."""
    result = {}
    for label in sorted({label for drawing in truth for label in drawing.labels}):
        rows, total = [], 0  # score, the best true box, its overlap
        for guess, true in zip(found, truth, strict=True):
            mine, theirs = (
                [n for n, name in enumerate(side.labels) if name == label] for side in (guess, true)
            )
            for n, overlaps in zip(mine, box_iou(guess.boxes[mine], true.boxes[theirs])):
                rows.append(
                    (guess.scores[n], total + overlaps.argmax(), overlaps.max())
                    if theirs
                    else (guess.scores[n], -1, 0)
                )
            total += len(theirs)
        _, target, overlap = np.array(sorted(rows, key=lambda row: -row[0])).reshape(-1, 3).T
        areas = []
        for threshold in IOU_THRESHOLDS:
            near, hit = np.flatnonzero(overlap >= threshold), np.zeros(len(rows))
            hit[near[np.unique(target[near], return_index=True)[1]]] = 1
            precision = np.cumsum(hit) / np.arange(1, len(hit) + 1)
            areas.append(hit @ np.maximum.accumulate(precision[::-1])[::-1] / total)
        result[label] = np.array(areas)
    return result


def summary(found: Sequence[Boxes], truth: Sequence[Boxes]) -> dict[str, float]:
    """The three figures of the paper's table 1, in percent."""
    mean = 100 * np.mean(list(average_precisions(found, truth).values()), axis=0)
    return {"mAP@.5": float(mean[0]), "mAP@.75": float(mean[5]), "mAP@[.5,.95]": float(mean.mean())}
