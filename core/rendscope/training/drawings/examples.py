"""A labelled plan as the network sees it, with the targets of its heads."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy import ndarray
from numpy.random import Generator
from scipy.sparse import csr_array

from rendscope.geometry.boxes import box_iou
from rendscope.geometry.plane import as_complex
from rendscope.hypergraph.chains import components
from rendscope.hypergraph.layout import Layout, Pose, group_boxes
from rendscope.hypergraph.sheet import prepare
from rendscope.recognition.posing import main_direction
from rendscope.recognition.proposals import as_groups, distinct, pairs_of
from rendscope.rendnet.symbol_detector import SheetInputs
from rendscope.rendnet.votes import as_votes
from rendscope.training.drawings.hinting import withheld
from rendscope.training.drawings.plan import UNSURE, WALL, Plan

_TYPICAL_EDGES = 20


@dataclass(frozen=True)
class Example:
    inputs: SheetInputs
    link_geometry: ndarray  # (L, F)
    symbols: csr_array  # (symbols, E)
    symbol_class: ndarray  # (symbols,)
    known: ndarray  # (E,) the labels say what the edge is
    unlabelled: ndarray  # (classes + 1,) 1 for a class that the labels leave out
    edge_target: ndarray  # (E, classes + 1)
    edge_weight: ndarray  # (E,)
    link_target: ndarray  # (L,)
    link_weight: ndarray  # (L,)
    walls: ndarray | None  # (E,)
    metres: float
    to_scale: bool  # `metres` is true, and not just a scale to lay the plan out at
    zoom: float  # see `Plan`

    def __len__(self) -> int:
        return len(self.inputs.graph.nodes)

    @staticmethod
    def of(
        plan: Plan, classes: Sequence[str], balanced: bool = False, hatching: bool = False
    ) -> Example | None:
        """If `balanced`, a door of three edges is not drowned by a traced sofa of three hundred."""
        sheet = prepare(plan.curves, hatching=hatching)
        if sheet is None:
            return None
        edges, drawn = sheet.graph.edges, np.flatnonzero(plan.symbol >= 0)
        owner = csr_array(
            (np.ones(len(drawn)), (drawn, plan.symbol[drawn])), shape=(len(plan.curves), len(plan.labels))
        )
        # Where a wall runs along a symbol, or two symbols share a side, the edge stands for both.
        member = (edges.cover @ owner).toarray() > 0.5 * edges.length[:, None]
        present = member.any(0)
        member = member[:, present]
        symbol_class = np.array([classes.index(label) for label in plan.labels], int)[present]
        owners = member.sum(1)
        target = member @ np.eye(len(classes) + 1, dtype=np.float32)[symbol_class]
        target[owners == 0, -1] = 1
        a, b = sheet.links.T
        # A shared side holds to each of its symbols by half, so that it never ties them into one.
        together = (member[a] & member[b]).sum(1) / np.maximum(1, np.maximum(owners[a], owners[b]))
        weight = np.ones(len(edges))
        if balanced:
            of_symbols = (_TYPICAL_EDGES / member.sum(0)).clip(0.05, 6) ** 0.7
            detail = np.sqrt(edges.length * plan.metres / 0.15).clip(0.15, 1)
            weight = np.where(owners > 0, member @ of_symbols / owners.clip(1), detail)
        walls, unsure = (edges.cover @ (plan.symbol == kind) > 0.5 * edges.length for kind in (WALL, UNSURE))
        inputs = SheetInputs.of(sheet, plan.curves, plan.hints)
        return Example(
            inputs,
            inputs.described.links(sheet.links),
            csr_array(member.T.astype(float)),
            symbol_class,
            ~unsure | (owners > 0),
            np.array([*(name in plan.unlabelled for name in classes), False], np.float32),
            target / target.sum(1, keepdims=True),
            weight,
            together.astype(np.float32),
            (weight * (owners > 0))[sheet.links].max(1),
            None if "wall" in plan.unlabelled else walls,
            plan.metres,
            plan.to_scale,
            plan.zoom,
        )

    def layout(self, rng: Generator) -> Layout:
        """About the plan's origin: mostly square to its walls and near its true scale, as `poses_of` would lay it."""
        turn = 1j ** rng.integers(4) / self._direction if rng.random() < 0.78 else np.exp(7j * rng.random())
        metres = self.metres * self.zoom * np.exp(rng.normal(0, 0.1 if rng.random() < 0.75 else 0.25))
        pose = Pose(complex(*rng.uniform(-0.6, 0.6, 2)) / metres, complex(turn), rng.random() < 0.5, metres)
        return Layout(self.inputs.sheet, withheld(self.inputs.hints, rng), pose)

    @cached_property
    def _direction(self) -> complex:
        return main_direction(self.inputs.sheet)

    def vote_targets(self, layout: Layout) -> tuple[ndarray, ndarray]:
        """The edges of the symbols, and the votes that they should cast."""
        symbol, edge = pairs_of(self.symbols)
        return edge, as_votes(group_boxes(self.symbols, layout.boxes)[symbol], layout.middles[edge]).astype(
            np.float32
        )

    def region_targets(self, groups: csr_array, layout: Layout | None) -> tuple[ndarray, ndarray]:
        """The class (groups, classes + 1) of the symbol that each group stands for, and how exactly (groups,).

        With a `layout` the model has a head for the second, and a group has its class as soon as it would be counted
        as right. Without, it has its class only to the degree that it is the whole symbol and no more.
        """
        edges, count = self.inputs.sheet.graph.edges, groups.shape[0]
        target, exactness = np.zeros((count, self.edge_target.shape[1]), np.float32), np.zeros(count)
        if len(self.symbol_class):
            shared = (groups.multiply(edges.length).tocsr() @ self.symbols.T).toarray()
            strokes = shared / ((groups @ edges.length)[:, None] + self.symbols @ edges.length - shared)
            of_edges = layout.boxes + np.array([-1, -1, 1, 1]) * 0.002 if layout else edges.boxes
            boxes = box_iou(group_boxes(groups, of_edges), group_boxes(self.symbols, of_edges))
            ramps = ([0.2, 0.45], [0.45, 0.7]) if layout else ([0.6, 0.9], [0.7, 0.98])
            fit = np.interp(strokes, ramps[0], [0, 1]) * np.interp(boxes, ramps[1], [0, 1])
            target[np.arange(count), self.symbol_class[fit.argmax(1)]] = fit.max(1)
            exactness = (strokes * boxes).max(1).clip(0, 1)
        target[:, -1] = 1 - target.sum(1)
        return target, exactness

    @cached_property
    def practice(self) -> csr_array:
        """The true symbols and near misses: cut short, grown into their neighbours, regions, bits of background."""
        sheet, rng = self.inputs.sheet, np.random.default_rng(len(self))
        edges, (a, b) = sheet.graph.edges, sheet.links.T
        count, symbols = len(edges), self.symbols
        symbol, edge = pairs_of(symbols)
        middle = as_complex(sheet.fragments.points[sheet.fragments.middles])
        depth = (middle[edge] * np.exp(2j * np.pi * rng.random(symbols.shape[0]))[symbol]).real
        limit = depth[symbols.indptr[:-1] + rng.integers(np.diff(symbols.indptr))]
        kept = depth <= limit[symbol]

        touching = csr_array((np.ones(2 * len(a)), (np.r_[a, b], np.r_[b, a])), shape=(count, count))
        fringe = symbols @ touching
        fringe.data *= rng.random(fringe.nnz) < 0.25
        neighbours = fringe @ symbols.T
        neighbours.data *= rng.random(neighbours.nnz) < 0.4
        background = np.flatnonzero(self.edge_target[:, -1] == 1)
        joined = (self.link_weight == 0) & (rng.random(len(a)) < rng.uniform(0.15, 0.5))
        misses = distinct(
            [
                as_groups(symbol[kept], edge[kept], count),
                (symbols + fringe > 0).astype(float),
                (symbols + neighbours @ symbols > 0).astype(float),
                as_groups(components(count, a[joined], b[joined])[background], background, count),
                sheet.rims[rng.permutation(sheet.rims.shape[0])[: 2 + symbols.shape[0] // 2]],
            ]
        )
        small = np.flatnonzero(np.diff(misses.indptr) < 200)
        return distinct([symbols, misses[rng.permutation(small)[: 4 + symbols.shape[0] // 2]]])
