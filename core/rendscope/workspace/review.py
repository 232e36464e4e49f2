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
from rendscope.ragged import best_by, offsets
from rendscope.recognition.copies.examples import Example
from rendscope.recognition.detection import Detection

Box = tuple[float, float, float, float]
Status = Literal["open", "accepted", "rejected"]
Origin = Literal["model", "example", "person"]
# Two items are one thing if they share more than this much of their curves, and of their boxes.
_SAME_CURVES, _SAME_BOX = 0.5, 0.25
# Boxes grow by this share of their size before they are compared, as a straight line's has no area.
_PADDING = 0.02
# A finding that is made again, in a drawing that has moved perhaps, has its box and its score within these.
_BOX_NOISE, _SCORE_NOISE = 0.01, 0.02
# A curve that runs on out of an item's box is its neighbours' too, so it says less about which item this is.
_PASSING_WEIGHT = 0.25


@dataclass(frozen=True, eq=False)
class Item(Detection):
    """A `Detection` in a take-off, with where it came from and what was decided about it.

    Attributes:
        origin: "model", "example" or "person".
        status: "open", "accepted" or "rejected".
    """

    origin: Origin = "model"
    status: Status = "open"

    @staticmethod
    def of(found: Detection, **changes: Any) -> Item:
        """The item for a detection.

        Args:
            found: The detection.
            **changes: New values for any of the item's fields.
        """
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
    # Saved choices whose strokes are not in the drawing now. They are saved again, and return when they fit.
    unplaced: tuple[dict[str, Any], ...] = ()

    @property
    def unplaced_count(self) -> int:
        return sum(len(group["choices"]) for group in self.unplaced)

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
            unplaced=tuple(
                group
                | {"choices": [c | {"label": new} if c["label"] == old else c for c in group["choices"]]}
                for group in self.unplaced
            ),
        )


def _box_overlap(first: ndarray, second: ndarray) -> ndarray:
    """The intersection over the union of each pair of boxes (N, 4)."""
    pad = _PADDING * np.maximum(first[:, 2:] - first[:, :2], second[:, 2:] - second[:, :2]).max(1)[:, None]
    sides = np.minimum(first[:, 2:], second[:, 2:]) - np.maximum(first[:, :2], second[:, :2])
    common = (sides + pad).clip(0).prod(1)
    both = sum((box[:, 2:] - box[:, :2] + pad).prod(1) for box in (first, second))
    return common / (both - common + 1e-300)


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
        starts = offsets(np.array([len(item.curves) for item in items], int))
        owner, size = np.arange(len(items)).repeat(np.diff(starts)), (boxes[:, 2:] - boxes[:, :2]).max(1)
        beyond = ((drawing.curves[curves].boxes() - boxes[owner]) * [-1, -1, 1, 1]).max(1)
        passing = np.minimum(lengths[curves], size[owner]) * _PASSING_WEIGHT
        weight = np.where(beyond > 5 * _PADDING * size[owner], passing, lengths[curves])

        hidden = [n for n, name in enumerate(drawing.layers) if name in review.hidden_layers]
        on_hidden = np.isin(drawing.ink.layer[curves], hidden)
        self._counts = np.bincount(owner, weight * (on_hidden - 0.5), len(items)) <= 0
        if review.area:
            centres = (boxes[:, :2] + boxes[:, 2:]) / 2
            self._counts &= ((centres >= review.area[:2]) & (centres <= review.area[2:])).all(1)

        roots = csr_array((np.sqrt(weight), curves, starts), shape=(len(items), len(lengths)))
        shared, total = (roots @ roots.T).tocoo(), np.bincount(owner, weight, len(items))
        a, b = shared.row, shared.col
        jaccard = shared.data / (total[a] + total[b] - shared.data + 1e-300)
        same = (a < b) & (jaccard > _SAME_CURVES)
        a, b = a[same], b[same]
        offset = abs(boxes[a] - boxes[b]).max(1) / (size[a] + 1e-300)
        may = self._may_stand_over(a, b, offset, jaccard[same])
        stands = may & (_box_overlap(boxes[a], boxes[b]) > _SAME_BOX)
        self._over, self._under = a[stands], b[stands]

    def _may_stand_over(self, a: ndarray, b: ndarray, offset: ndarray, jaccard: ndarray) -> ndarray:
        """For pairs of items that share their strokes, whether the first takes the place of the second."""
        labels = np.array([item.label for item in self._items], str)
        rejected = np.array([item.status == "rejected" for item in self._items], bool)
        one_source = (self._origin[a] == self._origin[b]) & (self._origin[a] != "person")
        itself, doubt = one_source & (offset <= _BOX_NOISE), abs(self._score[a] - self._score[b])
        # The finding that each item is, or that a choice was made about; -1 if there is none now.
        finding = np.where(self._chosen, -1, np.arange(len(labels)))
        pairs = np.flatnonzero(itself & self._chosen[a] & ~self._chosen[b])
        nearest = pairs[best_by(a[pairs], (jaccard - offset - doubt)[pairs])]
        finding[a[nearest]] = b[nearest]
        # The model and the search have each told their own findings apart, and a choice does not undo that.
        known = (finding[a] >= 0) & (finding[b] >= 0)
        apart = one_source & np.where(known, finding[a] != finding[b], self._chosen[b] & ~itself)
        # That a thing is no chair does not say that it is no stool, unless it is that very stool, relabelled.
        relabelled = itself & (doubt <= _SCORE_NOISE)
        return ~apart & (~rejected[a] | (labels[a] == labels[b]) | relabelled)

    def items(self, threshold: float, likeness: float, everywhere: bool = False) -> list[Item]:
        """Best first, in an order that no choice changes. `everywhere` ignores the area and the layers."""
        passes = self._chosen | (self._score >= np.where(self._origin == "example", likeness, threshold))
        passes[self._under[passes[self._over]]] = False
        shown = [self._items[row] for row in np.flatnonzero(passes & (self._counts | everywhere))]
        return sorted(shown, key=lambda item: (-item.score, item.box))
