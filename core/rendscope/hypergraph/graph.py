"""The hypergraph of section 3.2, for drawings and parts alike."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from rendscope.errors import RendscopeError
from rendscope.geometry.curves import polyline_segments
from rendscope.ragged import max_by, min_by, spread, sum_by


@dataclass(frozen=True)
class Edges:
    """The stretches of curve between nodes. Edge e has the half-edges 2e and 2e + 1, one leaving each end."""

    nodes: ndarray  # (E, 2)
    curved: ndarray  # (E,)
    directions: ndarray  # (E, 2, D) unit tangents, pointing away from each end
    length: ndarray  # (E,)
    stroke: ndarray  # (E,) shared by edges that run smoothly into each other
    path: ndarray  # (points, D) a polyline for each edge, in equal steps
    path_starts: ndarray  # (E + 1,)
    cover: csr_array  # (E, source curves): how much of each curve's length an edge stands for

    def __len__(self) -> int:
        return len(self.nodes)

    @cached_property
    def stroke_length(self) -> ndarray:
        """(E,) the length of the whole stroke that each edge is part of."""
        return sum_by(self.stroke, self.length, len(self))[self.stroke]

    @cached_property
    def boxes(self) -> ndarray:
        """(E, 2 D)."""
        row = spread(np.diff(self.path_starts))[0]
        return np.column_stack([by(row, x, len(self)) for by in (min_by, max_by) for x in self.path.T])

    def segments(self) -> tuple[ndarray, ndarray]:
        """The paths as segments (S, 2, D), and the edge of each."""
        return polyline_segments(self.path, self.path_starts)


@dataclass(frozen=True)
class Hyperedges:
    """Surfaces. A member is one node's place on one surface; members are sorted by surface."""

    kind: ndarray  # (S, K) T_S of Eq. 2
    surface: ndarray  # (M,)
    node: ndarray  # (M,)
    coordinates: ndarray  # (M, C) t_{i,S} of Eq. 2
    half_edge: ndarray  # (M,) the border that leaves the node, with the surface on its left

    def __len__(self) -> int:
        return len(self.kind)


@dataclass(frozen=True)
class Hypergraph:
    """What RendNet reads of a drawing or a part.

    Attributes:
        nodes: (N, 2 or 3) in the file's coordinates.
        edges: The curves between nodes.
        hyperedges: The regions or surfaces, with the nodes on each.
    """

    nodes: ndarray
    edges: Edges
    hyperedges: Hyperedges

    def to_dgl(self) -> Any:
        """A DGL graph of `node`s and `surface`s, related by `curve` (both ways), `on` and `holds`.

        The `curve` edge number h is half-edge h, and points at the node that the half-edge leaves.
        """
        try:
            import dgl
        except ImportError as error:
            raise RendscopeError('DGL is not installed: pip install ".[dgl]", on Python 3.11') from error
        import torch

        edges, surfaces = self.edges, self.hyperedges
        node, surface = torch.tensor(surfaces.node), torch.tensor(surfaces.surface)
        ends = torch.tensor(edges.nodes)
        graph = dgl.heterograph(
            {
                ("node", "curve", "node"): (ends.flip(1).ravel(), ends.ravel()),
                ("node", "on", "surface"): (node, surface),
                ("surface", "holds", "node"): (surface, node),
            },
            {"node": len(self.nodes), "surface": len(surfaces)},
        )
        graph.nodes["node"].data["position"] = torch.tensor(self.nodes)
        graph.nodes["surface"].data["kind"] = torch.tensor(surfaces.kind)
        graph.edges["on"].data["coordinates"] = torch.tensor(surfaces.coordinates)
        directions = torch.tensor(edges.directions)
        graph.edges["curve"].data.update(
            {
                "start_direction": directions.flip(1).flatten(0, 1),
                "end_direction": -directions.flatten(0, 1),
                "curved": torch.tensor(edges.curved.repeat(2)),
                "length": torch.tensor(edges.length.repeat(2)),
            }
        )
        return graph
