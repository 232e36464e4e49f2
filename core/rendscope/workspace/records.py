"""A review as JSON, and back onto a drawing that may have changed since."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, get_args

import numpy as np
from numpy import ndarray

from rendscope.geometry.curves import enclosing
from rendscope.geometry.drawing import Drawing
from rendscope.geometry.measuring import Measure
from rendscope.recognition.copies.examples import Example
from rendscope.workspace.alignment import Places, landmarks_of, marks_of
from rendscope.workspace.review import Box, Item, Origin, Review

Record = dict[str, Any]

_LEAST_FOUND = 0.9  # of a choice's curves
_LARGEST = 1e70  # of a scale or a coordinate, so that an area is still a number


def record_of(review: Review, drawing: Drawing, lengths: ndarray) -> Record:
    rows = np.concatenate([np.zeros(0, int), *(item.curves for item in review.choices)])
    marks = np.split(marks_of(drawing.curves[rows]), np.cumsum([len(item.curves) for item in review.choices]))
    fields = "label", "status", "origin", "score", "box", "sources"
    has_places = review.choices or review.measures or review.area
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
        "landmarks": landmarks_of(drawing.curves, lengths).tolist() if has_places else [],
        "unplaced": list(review.unplaced),
    }


def _numbers(values: Any, *shape: int) -> ndarray:
    numbers = np.asarray_chkfinite(values, float).reshape(shape)
    if abs(numbers).max(initial=0) > _LARGEST:
        raise ValueError(values)
    return numbers


def _marks(rows: Any) -> ndarray:
    return _numbers(rows, len(rows), 6)


def _box(values: Any, shift: ndarray | float = 0) -> Box:
    x0, y0, x1, y1 = (_numbers(values, 2, 2) + shift).ravel().tolist()
    return x0, y0, x1, y1


def _measure(points: Any, closed: Any, shift: ndarray | float = 0) -> Measure:
    first, second, *rest = ((x, y) for x, y in (_numbers(points, len(points), 2) + shift).tolist())
    return Measure((first, second, *rest), bool(closed))


def _item(row: Record, shift: ndarray | float = 0) -> Item:
    """A stored item, whose curves are yet to be found."""
    known = row["status"] in ("accepted", "rejected") and row["origin"] in get_args(Origin)
    if not (known and (len(_marks(row["curves"])) or row["origin"] == "person")):
        raise ValueError(row)
    facts = str(row["label"]), float(row["score"]), _box(row["box"], shift)
    none, sources = np.zeros(0, int), tuple(map(str, row["sources"]))
    return Item(*facts, none, none, sources, origin=row["origin"], status=row["status"])


def unplaced_review(record: Record) -> Review:
    """A review whose choices are still to be placed. A damaged record raises what `records.reading` reports."""
    own = {"landmarks": record.get("landmarks", []), "choices": record.get("choices", [])}
    groups = (*record.get("unplaced", []), own)
    for group in groups:
        _marks(group["landmarks"])
        for row in group["choices"]:
            _item(row)
    scale = record.get("mm_per_unit")
    if scale is not None and not 0 < scale < _LARGEST:
        raise ValueError(scale)
    return Review(
        (),
        tuple(Example.of(example) for example in record.get("examples", [])),
        {str(old): str(new) for old, new in record.get("names", {}).items()},
        _box(record["area"]) if record.get("area") else None,
        scale and float(scale),
        tuple(_measure(each["points"], each["closed"]) for each in record.get("measures", [])),
        frozenset(map(str, record.get("hidden_layers", []))),
        groups,
    )


def review_of(record: Record, drawing: Drawing, same_file: bool = False) -> tuple[Review, ndarray]:
    """The review on the drawing as it is now, and the shift (2,) by which that has moved since.

    `same_file` says that the file is as it was saved with. Its ids then hold, even where it is now read otherwise.
    """
    review, shift = unplaced_review(record), np.zeros(2)
    groups = [group for group in review.unplaced if group["choices"]]
    if not (groups or record.get("landmarks")):
        return replace(review, unplaced=tuple(groups)), shift
    places, choices, unplaced = Places(drawing.curves), list[Item](), []
    # Each group was saved from its own issue of the drawing. The last is that of the measures and the area.
    for group in review.unplaced:
        if same_file and group is review.unplaced[-1]:
            shift = np.zeros(2)
            items = [
                _placed(row, shift, drawing, places) or _by_ids(row, drawing) for row in group["choices"]
            ]
        else:
            shift, items = _placed_group(group, drawing, places)
        choices += filter(None, items)
        if left := [row for row, item in zip(group["choices"], items) if not item]:
            unplaced.append(group | {"choices": left})
    return replace(
        review,
        choices=tuple(choices),
        area=review.area and _box(review.area, shift),
        measures=tuple(_measure(*measure, shift) for measure in review.measures),
        unplaced=tuple(unplaced),
    ), shift


def _placed_group(group: Record, drawing: Drawing, places: Places) -> tuple[ndarray, list[Item | None]]:
    rows, landmarks = group["choices"], _marks(group["landmarks"])

    def under(shift: ndarray) -> list[Item | None]:
        return [_placed(row, shift, drawing, places) for row in rows]

    shift = next(iter(places.shifts_for(landmarks) if len(landmarks) else ()), np.zeros(2))
    items = under(shift)
    lost = [row for row, item in zip(rows, items) if not item]
    if 2 * len(lost) <= len(rows):
        return shift, items
    # The plan may have moved within its frame, or been saved with no landmarks. Then only the choices can tell,
    # and as they may fit another floor too, most ids must agree, or nothing else may explain their loss.
    shifts = places.shifts_for(np.vstack([_marks(row["curves"]) for row in lost]))
    is_plain = len(shifts) == 1 < len(rows) and not len(landmarks) and all(drawing.externals.values())
    for other in shifts if len(rows) > 2 or not len(landmarks) else ():
        moved = under(other)
        same_ids = [
            item is not None and set(item.sources) == set(row["sources"]) for item, row in zip(moved, rows)
        ]
        if 2 * sum(same_ids) > len(rows) or (is_plain and all(moved)):
            return other, [new or old for new, old in zip(moved, items)]
    return shift, items


def _by_ids(row: Record, drawing: Drawing) -> Item | None:
    item = _item(row)
    rows = np.unique(
        [curve for source in item.sources for curve in drawing.curves_of.get(source, ())]
    ).astype(int)
    boxes = drawing.curves[rows].boxes()
    # A choice may be only a part of one long path.
    meets = ((boxes[:, :2] <= item.box[2:]) & (boxes[:, 2:] >= item.box[:2])).all(1)
    if meets.any() and len(rows) > 2 * len(row["curves"]):
        rows, boxes = rows[meets], boxes[meets]
    if not len(rows):
        return None
    return replace(item, box=_box(enclosing(boxes)), curves=rows, sources=tuple(drawing.sources_of(rows)))


def _placed(row: Record, shift: ndarray, drawing: Drawing, places: Places) -> Item | None:
    item, marks = _item(row, shift), _marks(row["curves"]) + np.tile(shift, 3)
    if not len(marks):  # a mark on a picture has only its place
        return item
    near = places.near(marks, max(item.box[2] - item.box[0], item.box[3] - item.box[1]))
    if np.mean([bool(rows) for rows in near]) < _LEAST_FOUND:
        return None
    rows = np.unique(np.concatenate(near)).astype(int)
    # Of curves that lie on each other, those that still have the saved ids are meant.
    own = np.isin([drawing.source_ids[source] for source in drawing.ink.source[rows]], item.sources)
    rows = rows[own] if own.sum() == len(marks) else rows
    return replace(item, curves=rows, sources=tuple(drawing.sources_of(rows)))
