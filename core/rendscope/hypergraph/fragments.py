"""Fragment generation, and the weights of varying interpolation (3.4)."""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from rendscope.hypergraph.canonical import nudged
from rendscope.hypergraph.graph import Hypergraph
from rendscope.ragged import offsets, spread

# A node's scale is the distance to its 6th nearest node. Nothing far away, and no unit, has a say in it.
SCALE_RANK = 6
# Fragment spacing as a share of that scale. No round number, so that regular shapes never sit on a rounding step.
SPACING = 0.283
MOST_PER_EDGE = 31
# The nearest fragments mostly lie on a node's own stroke, so M(i) of Eq. 5 takes this many at each of
# three spacings: all fragments, the middles of edges, and the middles of the locally longest edges.
PER_LEVEL = 6
LEVELS = 3


@dataclass(frozen=True)
class LatentCloud:
    """The rasterized point cloud of a drawing or a part."""

    points: ndarray  # (P, D)
    nodes: ndarray  # (P, V) the corners of the simplex that each fragment lies in
    weights: ndarray  # (P, V) barycentric
    neighbours: ndarray  # (N, k) M(i) of Eq. 5

    def __len__(self) -> int:
        return len(self.points)

    def interpolate(self, values: ndarray, rows: ndarray | slice = slice(None)) -> ndarray:
        """Varying interpolation: node values (N, W) -> fragment values (P, W)."""
        return np.einsum("pv,pvw->pw", self.weights[rows], values[self.nodes[rows]])


@dataclass(frozen=True)
class Fragments(LatentCloud):
    """A drawing's, which all lie on its curves."""

    tangents: ndarray  # (P, D)
    edge: ndarray  # (P,) sorted
    starts: ndarray  # (E + 1,) each edge's first fragment
    coarse: ndarray  # the locally longest edges
    scale: ndarray  # (N,)

    @property
    def middles(self) -> ndarray:
        """(E,) the fragment at the middle of each edge."""
        return (self.starts[:-1] + self.starts[1:]) // 2


def rasterize(graph: Hypergraph) -> Fragments:
    """Sample each edge at equal arc lengths, as densely as the detail around it calls for."""
    from rendscope.hypergraph.spatial import (
        nearest,
    )  # it loads numba, which fragments from the cache do not need

    edges = graph.edges
    scale = nearest(graph.nodes, graph.nodes, SCALE_RANK + 1)[0][:, -1] + 1e-9 * np.median(edges.length)
    wanted = edges.length / (SPACING * scale[edges.nodes].min(1))
    counts = 2 * (wanted.clip(0, MOST_PER_EDGE) // 2).astype(int) + 1  # odd, so that one lies at the middle
    edge, place = spread(counts)
    t = (place + 0.5) / counts[edge]

    steps = (np.diff(edges.path_starts) - 1)[edge]

    def path_at(position: ndarray) -> ndarray:
        position = position.clip(0, steps)
        step = np.minimum(position.astype(int), steps - 1)
        row = edges.path_starts[edge] + step
        return edges.path[row] + (position - step)[:, None] * (edges.path[row + 1] - edges.path[row])

    points, tangents = path_at(t * steps), path_at(t * steps + 1) - path_at(t * steps - 1)
    tangents /= np.linalg.norm(tangents, axis=1, keepdims=True) + 1e-300

    starts = offsets(counts)
    middles = starts[:-1] + counts // 2
    around = nearest(points[middles], nudged(points[middles], edges.length), PER_LEVEL + 1)[1]
    coarse = np.flatnonzero(edges.length >= 0.87 * edges.length[around].max(1))
    levels = [np.arange(len(points)), middles, middles[coarse]]
    nodes = nudged(graph.nodes, scale)
    neighbours = np.hstack([level[nearest(points[level], nodes, PER_LEVEL)[1]] for level in levels])
    weights = np.column_stack([1 - t, t]).astype(np.float32)
    return Fragments(points, edges.nodes[edge], weights, neighbours, tangents, edge, starts, coarse, scale)
