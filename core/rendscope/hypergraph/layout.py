"""A sheet laid out in metres, with its walls along the axes: what the grid stream sees, and sizes are read from."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from rendscope.geometry.curves import polyline_segments
from rendscope.geometry.plane import as_complex, as_points
from rendscope.hypergraph.hints import Hints
from rendscope.hypergraph.sheet import Sheet
from rendscope.ragged import offsets, sum_by

EDGE_POSE, LINK_HINTS, SET_FEATURES = 9, 7, 3
# A larger block is a room or a floor, and says nothing of where one symbol ends. In metres.
_LARGEST_BLOCK = 9.0
# A layer or a pen is summed up within squares of this side, so that far-off rooms have no say. In metres.
_NEIGHBOURHOOD = 9.6


@dataclass(frozen=True)
class Pose:
    """From the file's coordinates to the layout's."""

    origin: complex
    turn: complex
    mirrored: bool
    metres: float  # in one unit of the file

    def directions(self, vectors: ndarray) -> ndarray:
        z = as_complex(vectors) * self.turn
        return z.conj() if self.mirrored else z

    def points(self, points: ndarray) -> ndarray:
        return self.directions(points - [self.origin.real, self.origin.imag]) * self.metres


@dataclass(frozen=True)
class EdgeSets:
    """Sets of edges that the file holds together. A member is one edge's place in one set."""

    edge: ndarray  # (M,)
    set: ndarray  # (M,)
    features: ndarray  # (sets, SET_FEATURES)


def group_boxes(groups: csr_array, boxes: ndarray) -> ndarray:
    """(groups, 4) from the boxes (E, 4) of their edges. No group may be empty."""
    boxes, starts = boxes[groups.indices], groups.indptr[:-1]
    return np.hstack([np.minimum.reduceat(boxes[:, :2], starts), np.maximum.reduceat(boxes[:, 2:], starts)])


def squares_of(points: ndarray, side: float) -> ndarray:
    """(P,) a number from 0 for the square that each point (P, 2) lies in. One square is centred on the origin."""
    column, row = (np.unique(each, return_inverse=True)[1] for each in np.floor(points / side + 0.5).T)
    return np.unique(column * len(points) + row, return_inverse=True)[1]


def log_size(metres: ndarray) -> ndarray:
    """About 0 for a metre, and level below a few centimetres."""
    return np.log(metres.clip(0, 20) + 0.05)


class Layout:
    """Points are complex numbers."""

    def __init__(self, sheet: Sheet, hints: Hints, pose: Pose) -> None:
        edges, fragments = sheet.graph.edges, sheet.fragments
        self.sheet, self.hints, self.pose = sheet, hints, pose
        self.nodes = pose.points(sheet.graph.nodes)
        self.middles = pose.points(fragments.points[fragments.middles])
        self.length = edges.length * pose.metres
        # Long edges count for more than short ones, but a symbol's details are not drowned by its outline.
        self.weight = np.sqrt(self.length.clip(1e-4, 2))
        segments, self.segment_edge = polyline_segments(as_points(pose.points(edges.path)), edges.path_starts)
        self.segments = as_complex(segments)  # (S, 2)

    @cached_property
    def boxes(self) -> ndarray:
        """(E, 4)."""
        ends, firsts = as_points(self.segments), offsets(np.bincount(self.segment_edge))[:-1]
        return np.hstack([np.minimum.reduceat(ends.min(1), firsts), np.maximum.reduceat(ends.max(1), firsts)])

    @cached_property
    def blocks(self) -> csr_array:
        """(blocks, E) ones: those that are small enough to be a symbol or a few."""
        blocks = self.hints.blocks.T.tocsr()
        return blocks[self.sides_of(blocks)[:, 1] < _LARGEST_BLOCK]

    @cached_property
    def _blocks_of(self) -> csr_array:
        return self.blocks.T.tocsr()

    @cached_property
    def layers(self) -> EdgeSets:
        return self._sets_of(self.hints.layer)

    @cached_property
    def pens(self) -> EdgeSets:
        return self._sets_of(self.hints.pen)

    def sides_of(self, groups: csr_array) -> ndarray:
        """(groups, 2) the shorter and the longer side of each one's box."""
        boxes = group_boxes(groups, self.boxes)
        return np.sort(boxes[:, 2:] - boxes[:, :2], axis=1)

    def _sets_of(self, style: ndarray) -> EdgeSets:
        square = squares_of(as_points(self.middles), _NEIGHBOURHOOD)
        keys, member = np.unique(square * (style.max() + 1) + style, return_inverse=True)
        total = sum_by(member, self.weight, len(keys))
        share = total / sum_by(square, self.weight, square.max() + 1)[keys // (style.max() + 1)]
        features = np.column_stack([2 * share - 1, share > 0.999, np.log(total) / 3])
        return EdgeSets(np.arange(len(style)), member, features)

    def edge_sets(self) -> tuple[EdgeSets, EdgeSets, EdgeSets]:
        """Blocks, layers and pens."""
        members, sides = self.blocks.tocoo(), self.sides_of(self.blocks)
        features = np.column_stack([log_size(sides), log_size(self.blocks @ self.length / 4)])
        return (
            EdgeSets(members.col.astype(np.int64), members.row.astype(np.int64), features),
            self.layers,
            self.pens,
        )

    def edge_poses(self) -> ndarray:
        """(E, EDGE_POSE): which way an edge runs and bends on the grid, and how long it is."""
        edges, fragments = self.sheet.graph.edges, self.sheet.fragments
        along = self.pose.directions(fragments.tangents[fragments.middles]) ** 2
        bulge = 8 * (self.middles - self.nodes[edges.nodes].mean(1)) / (self.length + 1e-12)
        stroke = edges.stroke_length * self.pose.metres
        columns = [*as_points(along).T, *as_points(along * along).T, *as_points(bulge).T]
        columns += [log_size(self.length), np.log(self.length.clip(1e-3, 0.1)) / 2 + 1, log_size(stroke)]
        return np.stack(columns, 1, dtype=np.float32)

    def link_hints(self, links: ndarray) -> ndarray:
        """(L, LINK_HINTS): what the file says of two edges."""
        a, b = links.T
        shared = self._blocks_of[a].multiply(self._blocks_of[b]).tocsr()
        both, depth = np.diff(shared.indptr), np.diff(self._blocks_of.indptr)
        size = shared @ log_size(self.sides_of(self.blocks)[:, 1]) / both.clip(1)
        columns = [both > 0, depth[a] + depth[b] > 2 * both, size]
        for style, sets in ((self.hints.layer, self.layers), (self.hints.pen, self.pens)):
            # To share a layer says little where nearly everything is on it.
            rarity = (1 - sets.features[sets.set, 0]) / 2
            same = style[a] == style[b]
            columns += [~same, same * (rarity[a] + rarity[b]) / 2]
        return np.stack(columns, 1, dtype=np.float32)

    def group_hints(self, groups: csr_array) -> ndarray:
        """(groups, 5): how well each agrees with one block, and how much of it has one layer and one pen."""
        weighted = csr_array((self.weight[groups.indices], groups.indices, groups.indptr), shape=groups.shape)
        total, shared = groups @ self.weight, (weighted @ self._blocks_of).tocoo()
        of_block = (self.blocks @ self.weight)[shared.col]
        result = np.zeros((groups.shape[0], 5))
        own = total[shared.row]
        fits = shared.data / (own + of_block - shared.data)
        for column, values in enumerate((fits**2, fits > 0.999, shared.data / own)):
            np.maximum.at(result[:, column], shared.row, values)
        for column, style in enumerate((self.hints.layer, self.hints.pen), 3):
            each = csr_array((np.ones(len(style)), style, np.arange(len(style) + 1)))
            result[:, column] = 1 - (weighted @ each).power(2).sum(1) / total**2
        return result
