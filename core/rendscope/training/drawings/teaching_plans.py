"""Small labelled plans, made from reviewed drawings and from what a model knows already."""

from __future__ import annotations

import copy
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray
from numpy.random import Generator

from rendscope import DEFAULT_THRESHOLD
from rendscope.geometry.curves import Curves, enclosing
from rendscope.geometry.plane import similarity
from rendscope.hypergraph.hints import Hints
from rendscope.hypergraph.sheet import prepare
from rendscope.progress import Progress
from rendscope.recognition.analysis import Analysis
from rendscope.recognition.copies.examples import Example
from rendscope.recognition.detection import Detection
from rendscope.recognition.inference import infer
from rendscope.rendnet.symbol_detector import SymbolDetector
from rendscope.training.drawings.mixture import generated_plan
from rendscope.training.drawings.plan import Plan
from rendscope.workspace.takeoff import Takeoff

_CROP_CURVES = 40, 240
_REMEMBERED_CURVES = 300
_BACKDROPS = 30
_MOST_SEARCHES = 12  # for each class
_STRETCH = 0.08


class Occurrence(NamedTuple):
    """A place in a drawing that a person has had a say about."""

    plan: Plan
    boxes: ndarray  # of the plan's curves
    item: Detection
    is_symbol: bool


def _labelled(curves: Curves, found: Sequence[Detection], names: Mapping[str, str]) -> Plan:
    """Where two claim the same strokes, the earlier has them."""
    symbol, labels = np.full(len(curves), -1), list[str]()
    for item in found:
        if len(item.curves) and (symbol[item.curves] >= 0).mean() < 0.4:
            # A wall that draws one side of a symbol is still a wall.
            boxes, slack = (
                curves[item.curves].boxes(),
                0.1 * np.ptp(np.reshape(item.box, (2, 2)), axis=0).max(),
            )
            inside = ((boxes - item.box) * [-1, -1, 1, 1] <= slack).all(1)
            symbol[item.curves[inside & (symbol[item.curves] < 0)]] = len(labels)
            labels.append(names.get(item.label, item.label))
    return Plan(curves, symbol, labels)


def _crop(plan: Plan, boxes: ndarray, centre: ndarray, count: int) -> Plan:
    """About `count` curves around a point, with no symbol cut."""
    away = np.maximum(boxes[:, :2] - centre, centre - boxes[:, 2:]).max(1)
    piece = plan.piece(np.argpartition(away, min(count, len(away) - 1))[: count + 1])
    return replace(piece, curves=piece.curves.transformed(similarity(shift=-complex(*centre))))


class Lessons:
    def __init__(self, base: SymbolDetector, names: Mapping[str, str], rng: Generator) -> None:
        self._base, self._names, self._rng = base, names, rng
        self._drawings: list[tuple[Plan, ndarray]] = []
        self._generated: list[Plan] = []
        self.occurrences: dict[tuple[str, bool], list[Occurrence]] = defaultdict(list)
        self.labels: list[str] = []

    def study(
        self,
        reviewed: Takeoff,
        analysis: Analysis,
        threshold: float,
        likeness: float,
        progress: Progress,
    ) -> None:
        takeoff, review = copy.copy(reviewed), reviewed.review
        curves, by_class = takeoff.drawing.curves, defaultdict(list)
        takeoff.detections = analysis.detections
        # The copies of an accepted symbol that nobody marked must not be taught as background.
        for item in review.choices:
            if item.status == "accepted" and not any(
                np.array_equal(item.curves, d.curves) and self._names.get(d.label, d.label) == item.label
                for d in takeoff.detections
                if d.box == item.box
            ):
                by_class[item.label].append(Example(item.label, curves[item.curves]))
        marked = (example for examples in by_class.values() for example in examples[:_MOST_SEARCHES])
        takeoff.review = replace(review, examples=(*review.examples, *marked))
        takeoff.copies = takeoff.search(likeness, None, progress)
        items = takeoff.items(threshold, likeness, everywhere=True)
        items.sort(key=lambda item: (item.status == "open", item.origin == "model"))
        plan = _labelled(curves, [item for item in items if item.status != "rejected"], {})
        # The model goes on seeing the drawing at the scale that it took it to have.
        plan = replace(plan, hints=Hints.of(takeoff.drawing), metres=analysis.metres or 1, to_scale=True)
        self._drawings.append((plan, takeoff.boxes))
        self.labels += plan.labels
        for item in items:
            if item.status != "open" or item.origin != "model":
                is_symbol = item.status != "rejected"
                self.occurrences[item.label, is_symbol].append(
                    Occurrence(plan, takeoff.boxes, item, is_symbol)
                )

    def _any(self, choices: Sequence[Any] | ndarray) -> Any:
        return choices[int(self._rng.integers(len(choices)))]

    def _occurrence(self) -> Occurrence:
        """Each class is as likely as any other."""
        return self._any(self._any(list(self.occurrences.values())))

    def _anywhere(self, plan: Plan, boxes: ndarray, count: int) -> Plan:
        return _crop(plan, boxes, self._any(boxes).reshape(2, 2).mean(0), count)

    def generated(self) -> Plan:
        """A piece of a generated plan. A few are also kept, as the base model labels them, to drop symbols into."""
        plan = generated_plan(self._rng)
        plan = self._anywhere(plan, plan.curves.boxes(), _REMEMBERED_CURVES)
        if len(self._generated) < _BACKDROPS and (sheet := prepare(plan.curves)):
            found = [
                d for d in infer(plan.curves, sheet, self._base).detections if d.score >= DEFAULT_THRESHOLD
            ]
            self._generated.append(_labelled(plan.curves, found, self._names))
        return plan

    def taught(self) -> Plan:
        """A reviewed place or any other, with more of the taught symbols dropped into it."""
        rng, count, which = self._rng, int(self._rng.integers(*_CROP_CURVES)), self._rng.random()
        foreign = which < 0.25 and bool(self._generated)
        if foreign:
            plan = self._any(self._generated)
            plan = self._anywhere(plan, plan.curves.boxes(), count)
        elif which < 0.45:
            plan, boxes = self._any(self._drawings)
            plan = self._anywhere(plan, boxes, count)
        else:
            place = self._occurrence()
            plan = _crop(place.plan, place.boxes, np.reshape(place.item.box, (2, 2)).mean(0), count)
        boxes = plan.curves.boxes()
        for place in (self._occurrence() for _ in range(rng.integers(1, 5))):
            own = place.plan.symbol[place.item.curves]
            if not place.is_symbol or own.max() < 0:
                continue
            shape = place.plan.curves[place.item.curves[own >= 0]]
            low, high = enclosing(shape.boxes()).reshape(2, 2)
            usual = np.quantile(plan.curves.lengths(), 0.75) / np.hypot(*high - low)
            size = place.plan.metres / plan.metres * np.exp(rng.normal(0, 0.25))
            if foreign and not self._base.config.grid:  # which knows no scale
                size = usual * rng.uniform(0.3, 2)
            stretch = np.diag([*np.exp(rng.normal(0, _STRETCH, 2) * (rng.random() < 0.3)), 1])[:2]
            at = complex(
                *self._any(boxes).reshape(2, 2).mean(0) + rng.normal(0, 2 * size * (high - low).max(), 2)
            )
            shape = shape.transformed(similarity(shift=-complex(*(low + high) / 2))).transformed(stretch)
            shape = shape.transformed(similarity(size * self._turn(), at, rng.random() < 0.5))
            plan = plan.added(shape, place.item.label)
        return replace(plan, curves=plan.curves.transformed(similarity(self._turn(), 0, rng.random() < 0.5)))

    def _turn(self) -> complex:
        rng = self._rng
        return complex(1j ** rng.integers(4) if rng.random() < 0.5 else np.exp(2j * np.pi * rng.random()))
