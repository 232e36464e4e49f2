"""Pieces of plans that fill the grid stream's window, and real ones with their symbols exchanged for others."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import shapely
from numpy import ndarray
from numpy.random import Generator

from rendscope.geometry.curves import Curves, enclosing
from rendscope.geometry.plane import as_complex, as_points, similarity, unit
from rendscope.ragged import rows_by
from rendscope.rendnet.grid_tiles import PIXEL, WINDOW
from rendscope.training.drawings.kit import FAMILIES, Kit, Library
from rendscope.training.drawings.plan import OTHER, UNSURE, Plan, extent, footprint, placed
from rendscope.training.drawings.real_plans import RealPlan

# In metres, from the centre. A little more than the window, which is moved and scaled at each use.
_REACH = 0.55 * WINDOW * PIXEL
_MOST_CURVES, _MOST_BORROWED = 1800, 300
# A symbol with fewer curves is told only by its place, and one with more is slow to learn from.
_LIBRARY_CURVES = 7, 400
_FAMILIES_OF = defaultdict(list)
for _family, (_label, _) in FAMILIES.items():
    if _label not in ("stairs", "lift") and _family not in ("plain seat", "odd seat"):
        _FAMILIES_OF[_label].append(_family)


def window_of(plan: Plan, boxes: ndarray, centre: ndarray, zoom: float) -> Plan:
    """The curves around a point, in metres from it, with every symbol among them whole. `boxes` are the curves'."""
    away = np.maximum(boxes[:, :2] - centre, centre - boxes[:, 2:]).max(1)
    near = np.flatnonzero(away <= max(_REACH / zoom / plan.metres, away.min()))
    piece = plan.piece(near[np.argsort(away[near])[: int(_MOST_CURVES / min(zoom, 1))]])
    move = similarity(plan.metres, -plan.metres * complex(*centre))
    return replace(piece, curves=piece.curves.transformed(move), metres=1, zoom=zoom)


def any_window(plan: Plan, zoom: float, rng: Generator) -> Plan:
    """One that is as full as the plan allows."""
    boxes = plan.curves.boxes()
    low, high = enclosing(boxes).reshape(2, 2)
    slack = ((high - low) / 2 - 0.7 * _REACH / zoom / plan.metres).clip(0)
    return window_of(plan, boxes, (low + high) / 2 + rng.uniform(-slack, slack), zoom)


def _facing(curves: Curves, label: str) -> tuple[complex, complex, complex]:
    """The middle of a symbol's back, the turn that it has from facing +y, and its size before that turn.

    It is taken to be symmetrical from side to side, and fuller at the back. A bathtub has its long side there.
    """
    hull = footprint(curves).buffer(1e-6)
    corners = as_complex(shapely.get_coordinates(shapely.oriented_envelope(hull)))[:4]
    centre, points = corners.mean(), as_complex(curves.at(*_quarters(curves)))
    poses = []
    for start, end, far in zip(corners, np.roll(corners, -1), np.roll(corners, -2)):
        way = unit(far - end) / 1j
        own, size = (points - centre) / way, complex(abs(end - start), abs(far - end))
        cells = np.histogram2d(own.real / size.real, own.imag / size.imag, 5, [[-0.51, 0.51]] * 2)[0] / len(
            own
        )
        fullness = ((complex(*hull.centroid.coords[0]) - centre) / way).imag / size.imag
        endways = label == "bathtub" and size.imag > size.real
        poses.append(
            (abs(cells - cells[::-1]).sum() + 3 * fullness + 9 * endways, (start + end) / 2, way, size)
        )
    return min(poses, key=lambda pose: pose[0])[1:]


def _quarters(curves: Curves) -> tuple[ndarray, ndarray]:
    return np.arange(len(curves)).repeat(4), np.tile([0.125, 0.375, 0.625, 0.875], len(curves))


def _symbols(plan: Plan) -> Iterator[tuple[int, ndarray]]:
    """The number and the curves of each symbol that can be exchanged."""
    for rows in rows_by(plan.symbol):
        if len(rows) and plan.labels[plan.symbol[rows[0]]] in _FAMILIES_OF:
            yield int(plan.symbol[rows[0]]), rows


def _other_blocks(plan: Plan) -> Iterator[ndarray]:
    """The curves of each block that the labels say is no symbol."""
    blocks = plan.hints.blocks.tocsc() if plan.hints else None
    for rows in np.split(blocks.indices, blocks.indptr[1:-1]) if blocks is not None else ():
        if len(rows) and (plan.symbol[rows] == OTHER).all():
            yield rows


def library_of(plans: Sequence[RealPlan]) -> dict[str, list[Curves]]:
    """Each shape of symbol in these plans once, by family. Blocks of furniture size that are none are cupboards."""
    library, seen = defaultdict(list), set()
    for plan in (real.plan for real in plans):
        things = [(plan.labels[number], rows) for number, rows in _symbols(plan)]
        if plan.unlabelled <= {"wall"}:
            things += [("cupboard", rows) for rows in _other_blocks(plan)]
        lengths = plan.curves.lengths() * plan.metres
        for label, rows in things:
            shape = label, len(rows), round(float(lengths[rows].sum()), 1)
            if shape not in seen and _LIBRARY_CURVES[0] <= len(rows) <= _LIBRARY_CURVES[1]:
                seen.add(shape)
                curves = plan.curves[rows].transformed(similarity(plan.metres))
                back, way, size = _facing(curves, label)
                if label != "cupboard" or (min(size.real, size.imag) > 0.25 and abs(size) < 3):
                    family = _FAMILIES_OF[label][-1 if max(size.real, size.imag) > 0.72 else 0]
                    family = label if label == "cupboard" else family
                    library[family].append(curves.transformed(similarity(1 / way, -back / way)))
    return dict(library)


def exchanged(plan: Plan, library: Library, rng: Generator) -> Plan:
    """With the symbols of some classes drawn as another drafter has them, in the same places. `plan` is in metres."""
    kit, new = Kit(rng, library, boldness=1), dict[str, Curves]()
    for label in sorted(set(plan.labels) & set(_FAMILIES_OF)):
        if rng.random() < 0.6:
            new[label] = placed(kit.take(rng.choice(_FAMILIES_OF[label]))[1], 0)
    kept, parts, origins = np.ones(len(plan.curves), bool), [], []
    for number, rows in _symbols(plan):
        if shape := new.get(plan.labels[number]):
            (back, way, size), own = _facing(plan.curves[rows], plan.labels[number]), extent(shape)[1]
            # Most of the way to the old one's size, so that it fits its place and keeps its own look.
            x, y = (as_points(np.array(size)) / (as_points(np.array(own)) + 1e-9)).clip(0.6, 1.5) ** 0.7
            parts.append(shape.transformed(np.diag([x, y, 1])[:2]).transformed(similarity(way, back)))
            origins.append(np.full(len(shape), rows[0]))
            kept[rows] = False
    return plan.remade(
        Curves.join([plan.curves[kept], *parts]), np.concatenate([np.flatnonzero(kept), *origins])
    )


def with_layers_off(plan: Plan, rng: Generator) -> Plan:
    """Without some of the layers that hold neither walls nor symbols."""
    layers = _plain_layers(plan)
    assert plan.hints
    kept = ~np.isin(plan.hints.layer, layers[rng.random(len(layers)) < 0.6])
    return plan.piece(np.flatnonzero(kept)) if kept.any() else plan


def with_layer_of(plan: Plan, other: Plan, rng: Generator) -> Plan:
    """Under another plan's dimensions, wiring or the like. Both are in metres about 0."""
    layers = _plain_layers(other) if other.unlabelled == frozenset() else np.zeros(0, int)
    assert other.hints
    rows = np.flatnonzero(np.isin(other.hints.layer, rng.permutation(layers)[:1]))
    return plan.added(other.curves[rows[:_MOST_BORROWED]]) if len(rows) else plan


def _plain_layers(plan: Plan) -> ndarray:
    """Where the walls are not labelled, the layer with the most stroke is taken to be theirs."""
    assert plan.hints
    layer = plan.hints.layer
    longest = [np.bincount(layer, plan.curves.lengths()).argmax()] if "wall" in plan.unlabelled else []
    return np.setdiff1d(layer, [*layer[plan.symbol != OTHER], *longest])


class Cropper:
    """Windows on real plans. Counts are dominated by repeats, so large buildings and common classes come less often."""

    def __init__(self, plans: Sequence[RealPlan]) -> None:
        self._plans, self._boxes = plans, [real.plan.curves.boxes() for real in plans]
        sheets = Counter(real.building for real in plans)
        weights = np.array([(len(real.boxes) + 10) ** 0.5 / sheets[real.building] ** 0.5 for real in plans])
        self._chances = weights / weights.sum()

    def crop(self, rng: Generator, zoom: float = 1) -> Plan:
        number = rng.choice(len(self._plans), p=self._chances)
        real, boxes = self._plans[number], self._boxes[number]
        if real.plan.labels and rng.random() < 0.8:
            _, kind, counts = np.unique(real.plan.labels, return_inverse=True, return_counts=True)
            weights = counts[kind] ** -0.5
            box = real.boxes[rng.choice(len(weights), p=weights / weights.sum())]
        else:
            rows = np.flatnonzero(real.plan.symbol != UNSURE)
            weights = ((boxes[rows, 2:] - boxes[rows, :2]).max(1) * real.plan.metres).clip(1e-6, 0.5)
            box = boxes[rng.choice(rows, p=weights / weights.sum())]
        centre = (box[:2] + box[2:]) / 2 + rng.uniform(-2, 2, 2) / zoom / real.plan.metres
        return window_of(real.plan, boxes, centre, zoom)
