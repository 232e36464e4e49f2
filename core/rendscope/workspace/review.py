"""A person's edits to one drawing, as data that is laid over whatever the model and the examples find."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from rendscope.geometry.drawing import Drawing
from rendscope.geometry.measuring import Measure
from rendscope.ragged import offsets
from rendscope.recognition.copies.examples import Example
from rendscope.recognition.detection import Detection

Box = tuple[float, float, float, float]
Status = Literal["open", "accepted", "rejected"]
Origin = Literal["model", "example", "person"]
# Two items are one thing if they share more than this much of their curves, and of their boxes.
_SAME_CURVES, _SAME_BOX = 0.5, 0.25


@dataclass(frozen=True, eq=False)
class Item(Detection):
    origin: Origin = "model"
    status: Status = "open"

    @staticmethod
    def of(found: Detection, **changes: Any) -> Item:
        return Item(**vars(found) | changes)


@dataclass(frozen=True)
class Review:
    choices: tuple[Item, ...] = ()  # accepted or rejected
    examples: tuple[Example, ...] = ()
    names: Mapping[str, str] = field(default_factory=dict)  # for the model's classes
    area: Box | None = None  # only items whose centres lie here count
    mm_per_unit: float | None = None  # in place of what the file declares
    measures: tuple[Measure, ...] = ()
    # Items that lie mostly on these do not count. Looking at other layers is no work that could be lost.
    hidden_layers: frozenset[str] = field(default=frozenset(), compare=False)

    def decided(self, items: Sequence[Item], status: Status, label: str | None = None) -> Review:
        """The status `open` takes a choice back."""
        old = set(items)
        new = (replace(item, status=status, label=label or item.label) for item in items if status != "open")
        return replace(self, choices=(*(choice for choice in self.choices if choice not in old), *new))

    def renamed(self, old: str, new: str) -> Review:
        """Giving a class the name of another joins the two."""
        return replace(
            self,
            choices=tuple(replace(c, label=new) if c.label == old else c for c in self.choices),
            examples=tuple(replace(e, label=new) if e.label == old else e for e in self.examples),
            names={old: new} | {own: new if name == old else name for own, name in self.names.items()},
        )


def _stands_over(item: Item, other: Item) -> bool:
    """That a thing is no chair does not say that it is no stool, unless it is that very stool, relabelled."""
    same_finding = (item.origin, item.score, item.box) == (other.origin, other.score, other.box)
    return item.status != "rejected" or item.label == other.label or same_finding


class Listing:
    """Choices and findings together, ready to be filtered by any threshold."""

    def __init__(self, drawing: Drawing, lengths: ndarray, review: Review, found: Sequence[Item]) -> None:
        # A later choice stands over an earlier one, any choice over a copy, and a copy over a detection.
        self._items = items = [*reversed(review.choices), *found]
        self._score = np.array([item.score for item in items])
        self._origin = np.array([item.origin for item in items], str)
        self._chosen = np.arange(len(items)) < len(review.choices)
        boxes = np.array([item.box for item in items]).reshape(-1, 4)
        curves = np.concatenate([np.zeros(0, int), *(item.curves for item in items)])
        starts, layer = (
            offsets(np.array([len(item.curves) for item in items], int)),
            drawing.ink.layer[curves],
        )
        # No curve counts for more than its item is large, as a wall may draw one side of a symbol.
        weight = np.minimum(lengths[curves], 4 * (boxes[:, 2:] - boxes[:, :2]).max(1).repeat(np.diff(starts)))

        hidden = np.isin(layer, [n for n, name in enumerate(drawing.layers) if name in review.hidden_layers])
        owner = np.arange(len(items)).repeat(np.diff(starts))
        self._counts = np.bincount(owner, weight * (hidden - 0.5), len(items)) <= 0
        if review.area:
            centres = (boxes[:, :2] + boxes[:, 2:]) / 2
            self._counts &= ((centres >= review.area[:2]) & (centres <= review.area[2:])).all(1)

        roots = csr_array((np.sqrt(weight), curves, starts), shape=(len(items), len(lengths)))
        shared, total = (roots @ roots.T).tocoo(), np.bincount(owner, weight, len(items))
        a, b = shared.row, shared.col
        same = (a < b) & (shared.data > _SAME_CURVES * (total[a] + total[b] - shared.data))
        a, b = a[same], b[same]
        common = (np.minimum(boxes[a, 2:], boxes[b, 2:]) - np.maximum(boxes[a, :2], boxes[b, :2])).sum(1)
        sides = (boxes[:, 2:] - boxes[:, :2]).sum(1)
        stands = [_stands_over(items[i], items[j]) for i, j in zip(a.tolist(), b.tolist())]
        same = (common >= 2 * _SAME_BOX * np.maximum(sides[a], sides[b])) & np.array(stands, bool)
        self._over, self._under = a[same], b[same]

    def items(self, threshold: float, likeness: float, everywhere: bool = False) -> list[Item]:
        """Best first, in an order that no choice changes. `everywhere` ignores the area and the layers."""
        passes = self._chosen | (self._score >= np.where(self._origin == "example", likeness, threshold))
        passes[self._under[passes[self._over]]] = False
        shown = [self._items[row] for row in np.flatnonzero(passes & (self._counts | everywhere))]
        return sorted(shown, key=lambda item: (-item.score, item.box))
