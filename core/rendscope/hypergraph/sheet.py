"""Everything that is worked out from a drawing's curves before a network sees it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from rendscope.geometry.curves import Curves
from rendscope.hypergraph.fragments import Fragments, rasterize
from rendscope.hypergraph.graph import Hypergraph
from rendscope.progress import Progress, silent


@dataclass(frozen=True)
class Sheet:
    graph: Hypergraph
    fragments: Fragments
    links: ndarray  # (L, 2)

    @cached_property
    def rims(self) -> csr_array:
        """(regions, E) of ones: the edges around each region, without its islands and loose ends."""
        regions, count = self.graph.hyperedges, len(self.graph.edges)
        rim = regions.coordinates[:, -1] == 0
        sides = csr_array(
            (np.ones(rim.sum()), (regions.surface[rim], regions.half_edge[rim] // 2)),
            shape=(len(regions), count),
        )
        return (sides == 1).astype(float)


def prepare(curves: Curves, progress: Progress = silent, hatching: bool = False) -> Sheet | None:
    """None if there is no stroke to work with. Slanted hatching is set aside, unless `hatching` asks for it."""
    # These load numba and more, which a sheet from the cache has no need of.
    from rendscope.hypergraph.build import build_canonical, placed
    from rendscope.hypergraph.links import find_links

    graph, frame = build_canonical(curves, progress, hatching)
    if not len(graph.edges):
        return None
    progress("Rasterizing", 0)
    fragments = rasterize(graph)
    in_file = replace(
        fragments,
        points=frame.points(fragments.points),
        tangents=frame.directions(fragments.tangents),
        scale=fragments.scale * frame.scale,
    )
    return Sheet(placed(graph, frame), in_file, find_links(graph, fragments))
