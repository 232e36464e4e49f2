"""Everything that is worked out from a drawing's curves before a network sees it."""

from __future__ import annotations

from dataclasses import dataclass

from numpy import ndarray

from rendscope.geometry.curves import Curves
from rendscope.hypergraph.build import build_hypergraph
from rendscope.hypergraph.fragments import Fragments, rasterize
from rendscope.hypergraph.graph import Hypergraph
from rendscope.hypergraph.links import find_links
from rendscope.progress import Progress, silent


@dataclass(frozen=True)
class Sheet:
    graph: Hypergraph
    fragments: Fragments
    links: ndarray  # (L, 2)


def prepare(curves: Curves, progress: Progress = silent) -> Sheet | None:
    """None if there is no stroke to work with."""
    graph = build_hypergraph(curves, progress)
    if not len(graph.edges):
        return None
    progress("Rasterizing", 0)
    fragments = rasterize(graph)
    return Sheet(graph, fragments, find_links(graph, fragments))
