"""A review as JSON, and back onto a drawing that may have changed since."""

from __future__ import annotations

from typing import Any, get_args

import numpy as np
from numpy import ndarray
from scipy.spatial import KDTree

from rendscope.geometry.curves import Curves
from rendscope.geometry.drawing import Drawing
from rendscope.geometry.measuring import Measure
from rendscope.recognition.copies.examples import Example
from rendscope.workspace.review import Box, Item, Origin, Review

# A curve is the saved one if its bounds and middle are within this share of its item's size.
_SAME_PLACE = 1e-3
_LEAST_FOUND = 0.9
_LARGEST = 1e70  # of a scale or a coordinate, so that an area is still a number


def _marks(curves: Curves) -> ndarray:
    """(N, 6): what a curve is known by. Ids will not do, as programs renumber them when they save."""
    return np.hstack([curves.boxes(), curves.at(np.arange(len(curves)), np.full(len(curves), 0.5))])


def record_of(review: Review, drawing: Drawing) -> dict[str, Any]:
    rows = np.concatenate([np.zeros(0, int), *(item.curves for item in review.choices)])
    marks = np.split(_marks(drawing.curves[rows]), np.cumsum([len(item.curves) for item in review.choices]))
    fields = "label", "status", "origin", "score", "box", "sources"
    return {
        "choices": [
            {name: getattr(item, name) for name in fields} | {"curves": own.tolist()}
            for item, own in zip(review.choices, marks)
        ],
        "examples": [example.record() for example in review.examples],
        "names": dict(review.names),
        "area": review.area,
        "mm_per_unit": review.mm_per_unit,
        "measures": [measure._asdict() for measure in review.measures],
        "hidden_layers": sorted(review.hidden_layers),
    }


def _box(values: Any) -> Box:
    x0, y0, x1, y1 = np.asarray_chkfinite(values, float).tolist()
    return x0, y0, x1, y1


def _measure(record: dict[str, Any]) -> Measure:
    first, second, *rest = ((x, y) for x, y in np.asarray_chkfinite(record["points"], float).tolist())
    if np.abs([first, second, *rest]).max() > _LARGEST:
        raise ValueError(record)
    return Measure((first, second, *rest), bool(record["closed"]))


def review_of(record: dict[str, Any], drawing: Drawing | None) -> tuple[Review, int]:
    """The review, and how many of its choices were left out because their strokes are gone.

    With no drawing, the record is only checked.
    """
    saved, choices = record.get("choices", []), []
    tree = KDTree(_marks(drawing.curves)) if saved and drawing and len(drawing.curves) else None
    for row in saved:
        box, label, score = _box(row["box"]), str(row["label"]), float(row["score"])
        marks = np.asarray_chkfinite(row["curves"], float).reshape(len(row["curves"]), 6)
        ids = [str(source) for source in row["sources"]]
        if (
            row["status"] not in ("accepted", "rejected")
            or row["origin"] not in get_args(Origin)
            or not len(marks)
        ):
            raise ValueError(row)
        if tree is None or drawing is None:
            continue
        near = tree.query_ball_point(marks, _SAME_PLACE * max(box[2] - box[0], box[3] - box[1]), p=np.inf)
        if np.mean([bool(rows) for rows in near]) >= _LEAST_FOUND:
            rows = np.unique(np.concatenate(near)).astype(int)
            # Of curves that lie on each other, those that still have the saved ids are meant.
            own = np.isin([drawing.source_ids[source] for source in drawing.ink.source[rows]], ids)
            rows = rows[own] if own.sum() == len(marks) else rows
            sources = tuple(drawing.sources_of(rows))
            choices.append(
                Item(label, score, box, rows, rows[:0], sources, origin=row["origin"], status=row["status"])
            )
    scale = record.get("mm_per_unit")
    if scale is not None and not 0 < scale < _LARGEST:
        raise ValueError(scale)
    review = Review(
        tuple(choices),
        tuple(Example.of(example) for example in record.get("examples", [])),
        {str(old): str(new) for old, new in record.get("names", {}).items()},
        _box(record["area"]) if record.get("area") else None,
        scale and float(scale),
        tuple(map(_measure, record.get("measures", []))),
        frozenset(map(str, record.get("hidden_layers", []))),
    )
    return review, len(saved) - len(choices)
