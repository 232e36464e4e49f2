"""The items in sight, with the arrays that the views draw. Nothing here knows of Qt."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy import ndarray

from rendscope.colours import channels
from rendscope.ragged import take_rows
from rendscope_app.kinds.drawing.outline import Outline, Results
from rendscope_app.ui.segments import cut

if TYPE_CHECKING:
    from rendscope.workspace.review import Item


@dataclass(frozen=True, eq=False)
class Shown:
    """The items in the table's order. Rejected items are among them, so that a choice can be taken back."""

    outline: Outline | None = None
    results: Results | None = None
    items: Sequence[Item] = ()
    counts: Counter[str] = field(default_factory=Counter)  # of the classes that are not ticked too
    colours: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def boxes(self) -> ndarray:
        """(items, 2, 2) on the sheet: the low and the high corner."""
        boxes = np.array([item.box for item in self.items]).reshape(-1, 2, 2)
        return np.sort(self.outline.to_sheet(boxes), axis=1) if self.outline else boxes

    @cached_property
    def rejected(self) -> ndarray:
        return np.array([item.status == "rejected" for item in self.items], bool)

    @cached_property
    def shade(self) -> ndarray:
        """Each item's place in `colours`."""
        places = {label: number for number, label in enumerate(self.colours)}
        return np.array([places[item.label] for item in self.items], int)

    @cached_property
    def palette(self) -> ndarray:
        """(classes, 3): `colours`, from 0 to 1."""
        return np.reshape([channels(colour) for colour in self.colours.values()], (-1, 3)) / 255

    @cached_property
    def counted_strokes(self) -> tuple[ndarray, ndarray]:
        """The segments of the items that count, and the place in `colours` of each, which rises."""
        rows = np.flatnonzero(~self.rejected)
        segments, row = self.strokes(rows[np.argsort(self.shade[rows], kind="stable")])
        return segments, self.shade[row]

    def strokes(self, rows: Sequence[int] | ndarray) -> tuple[ndarray, ndarray]:
        """The segments (S, 2, 2) of some items, and the item of each. A wall that draws a side is cut to the box."""
        if self.outline is None or not len(rows):
            return np.zeros((0, 2, 2)), np.zeros(0, int)
        groups = [self.items[row].curves for row in rows]
        curves, row = np.concatenate(groups), np.repeat(rows, [len(group) for group in groups])
        owner, place = take_rows(self.outline.ink_starts, curves)
        segments, row = self.outline.ink.take(place, 0), row[owner]
        margins = 0.01 * np.ptp(self.boxes, axis=1).sum(1)[:, None, None] * [[-1], [1]]
        boxes = (self.boxes + margins).take(row, 0)
        out = np.flatnonzero(segments != segments.clip(boxes[:, :1], boxes[:, 1:])) // 4
        segments[out] = cut(segments[out], boxes[out])[0]
        return segments, row
