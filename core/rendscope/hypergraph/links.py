"""Pairs of edges that might belong to one symbol."""

import numpy as np
from numpy import ndarray
from scipy.spatial import Delaunay

from rendscope.geometry.plane import as_complex
from rendscope.hypergraph.canonical import nudged
from rendscope.hypergraph.fragments import Fragments
from rendscope.hypergraph.graph import Hypergraph
from rendscope.hypergraph.spatial import nearest
from rendscope.ragged import offsets


def find_links(graph: Hypergraph, fragments: Fragments) -> ndarray:
    """(L, 2), each pair once: edges that share a node or lie near each other. They connect the whole sheet."""
    count = len(graph.edges)
    origin = graph.edges.nodes.ravel()
    order = np.lexsort((np.angle(as_complex(graph.edges.directions)).ravel(), origin))
    starts, own = offsets(np.bincount(origin)), origin[order]
    rank = np.arange(len(order)) - starts[own]
    pairs = [
        (order // 2, order[starts[own] + (rank + ahead) % np.diff(starts)[own]] // 2) for ahead in (1, 2, 3)
    ]

    middles, coarse = fragments.points[fragments.middles], fragments.coarse
    beside = nudged(middles, graph.edges.length)
    near = np.hstack([nearest(middles, beside, 5)[1], coarse[nearest(middles[coarse], beside, 2)[1]]])
    pairs += [(np.arange(count), column) for column in near.T]
    if len(coarse) > 3:
        # Nearest neighbours can stay within one dense part; a triangulation reaches across the gaps.
        # Each point is nudged its own way, as those of a drawing lie in rows and on circles.
        apart = nudged(
            middles[coarse], graph.edges.length[coarse] * np.exp(2.4j * np.arange(len(coarse)) ** 2)
        )
        corners = coarse[Delaunay(apart).simplices]
        pairs.append((corners.ravel(), np.roll(corners, 1, axis=1).ravel()))

    a, b = (np.concatenate(side) for side in zip(*pairs))
    keys = np.sort((np.minimum(a, b) * count + np.maximum(a, b))[a != b])
    return np.column_stack(np.divmod(keys[np.diff(keys, prepend=-1) != 0], count))
