"""A labelled plan as the network sees it, with the targets of its three heads."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy import ndarray
from numpy.random import Generator
from scipy.sparse import csr_array

from rendscope.geometry.plane import as_complex
from rendscope.hypergraph.chains import components
from rendscope.hypergraph.descriptors import Descriptors
from rendscope.hypergraph.sheet import Sheet, prepare
from rendscope.recognition.proposals import as_groups, distinct, group_boxes, pairs_of
from rendscope.rendnet.inputs import Inputs
from rendscope.training.drawings.metrics import box_iou
from rendscope.training.drawings.plan import Plan

_TYPICAL_EDGES = 20


@dataclass(frozen=True)
class Example:
    sheet: Sheet
    described: Descriptors
    inputs: Inputs
    link_geometry: ndarray  # (L, F)
    symbols: csr_array  # (symbols, E)
    symbol_class: ndarray  # (symbols,)
    edge_target: ndarray  # (E, classes + 1)
    link_target: ndarray  # (L,)
    link_weight: ndarray  # (L,)
    leeway: float  # how much less of a symbol a group may have and still count for something

    @staticmethod
    def of(plan: Plan, classes: Sequence[str], leeway: float = 0) -> Example | None:
        sheet = prepare(plan.curves)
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
        described = Descriptors(sheet)
        return Example(
            sheet,
            described,
            Inputs.of(sheet, described),
            described.links(sheet.links),
            csr_array(member.T.astype(float)),
            symbol_class,
            target / target.sum(1, keepdims=True),
            together.astype(np.float32),
            (owners[a] + owners[b] > 0).astype(np.float32),
            leeway,
        )

    def balanced(self) -> Example:
        """Weighted so that a door of three edges is not drowned by a traced sofa of three hundred."""
        weights = (_TYPICAL_EDGES / np.diff(self.symbols.indptr)).clip(0.1, 6) ** 0.6
        owners = self.symbols.sum(0)
        edge = np.where(owners > 0, weights @ self.symbols / owners.clip(1), 1).astype(np.float32)
        return replace(
            self,
            edge_target=self.edge_target * edge[:, None],
            link_weight=self.link_weight * edge[self.sheet.links].max(1),
        )

    def region_targets(self, groups: csr_array) -> ndarray:
        """(groups, classes + 1): a group is its symbol's class to the degree that it is the whole and no more."""
        edges, target = (
            self.sheet.graph.edges,
            np.zeros((groups.shape[0], self.edge_target.shape[1]), np.float32),
        )
        if len(self.symbol_class):
            shared = (groups.multiply(edges.length).tocsr() @ self.symbols.T).toarray()
            strokes = shared / ((groups @ edges.length)[:, None] + self.symbols @ edges.length - shared)
            boxes = box_iou(group_boxes(groups, edges), group_boxes(self.symbols, edges))
            fit = np.interp(strokes, [0.6 - self.leeway, 0.9], [0, 1])
            fit *= np.interp(boxes, [0.7 - self.leeway, 0.98], [0, 1])
            target[np.arange(len(target)), self.symbol_class[fit.argmax(1)]] = fit.max(1)
        target[:, -1] = 1 - target.sum(1)
        return target

    def practice_groups(self, rng: Generator) -> csr_array:
        """The true symbols and near misses: cut short, grown into their neighbours, regions, bits of background."""
        edges, (a, b) = self.sheet.graph.edges, self.sheet.links.T
        count, symbols = len(edges), self.symbols
        symbol, edge = pairs_of(symbols)
        middle = as_complex(self.sheet.fragments.points[self.sheet.fragments.middles])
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
                self.sheet.rims[rng.permutation(self.sheet.rims.shape[0])[: 2 + symbols.shape[0] // 2]],
            ]
        )
        small = np.flatnonzero(np.diff(misses.indptr) < 200)
        return distinct([symbols, misses[rng.permutation(small)[: 4 + symbols.shape[0] // 2]]])
