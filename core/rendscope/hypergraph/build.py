"""A drawing's hypergraph."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from rendscope.geometry.curves import Curves
from rendscope.geometry.plane import as_points
from rendscope.hypergraph.arrangement import arrange
from rendscope.hypergraph.canonical import Frame, canonical
from rendscope.hypergraph.crowds import thinned
from rendscope.hypergraph.edges import select_edges
from rendscope.hypergraph.graph import Edges, Hyperedges, Hypergraph
from rendscope.hypergraph.hatching import hatch_lines
from rendscope.hypergraph.regions import COORDINATES, KIND_FEATURES, find_regions
from rendscope.hypergraph.strokes import trace
from rendscope.progress import Progress, silent


def build_hypergraph(curves: Curves, progress: Progress = silent) -> Hypergraph:
    """A drawing's hypergraph: ends, corners and crossings as nodes, curves as edges, and regions as hyperedges.

    Args:
        curves: The strokes, such as `Drawing.curves`.
        progress: Is told each step's name and finished share, and may raise to cancel.
    """
    return placed(*build_canonical(curves, progress))


def build_canonical(curves: Curves, progress: Progress, hatching: bool = False) -> tuple[Hypergraph, Frame]:
    """In the coordinates of the frame, where every copy of a drawing has the same numbers. `hatching` keeps it."""
    progress("Tracing strokes", 0)
    standard, rows, frame = canonical(curves)
    if not hatching:
        kept = ~hatch_lines(standard)
        standard, rows = standard[kept], rows[kept]
    if not len(rows):
        return _empty(len(curves)), frame
    few = thinned(standard)
    strokes = trace(few.curves)
    progress("Finding crossings", 0)
    plan = arrange(strokes)
    if not len(plan.segments):
        return _empty(len(curves)), frame
    progress("Finding regions", 0)
    nodes, edges, leaving = select_edges(plan)
    regions = find_regions(nodes, edges, leaving, frame.mirrored)
    cover = few.cover(edges.cover, nodes[edges.nodes])
    cover = csr_array((cover.data, rows[cover.indices], cover.indptr), shape=(len(edges), len(curves)))
    return Hypergraph(as_points(nodes), replace(edges, cover=cover), regions), frame


def placed(graph: Hypergraph, frame: Frame) -> Hypergraph:
    edges = replace(
        graph.edges,
        directions=frame.directions(graph.edges.directions),
        length=graph.edges.length * frame.scale,
        path=frame.points(graph.edges.path),
        cover=graph.edges.cover * frame.scale,
    )
    return Hypergraph(frame.points(graph.nodes), edges, graph.hyperedges)


def _empty(curves: int) -> Hypergraph:
    none, points = np.zeros(0, np.int64), np.zeros((0, 2))
    edges = Edges(
        nodes=none.reshape(0, 2),
        curved=none.astype(bool),
        directions=np.zeros((0, 2, 2)),
        length=np.zeros(0),
        stroke=none,
        path=points,
        path_starts=np.zeros(1, np.int64),
        cover=csr_array((0, curves)),
    )
    return Hypergraph(
        points, edges, Hyperedges(np.zeros((0, KIND_FEATURES)), none, none, np.zeros((0, COORDINATES)), none)
    )
