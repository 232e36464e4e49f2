"""What is picked, what that lights up, and what there is to say about it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy import ndarray

from rendscope.geometry.curves import Kind
from rendscope_app.document import Outline, Results, rows_among

_LISTED_SOURCES = 12


class Pick(NamedTuple):
    kind: Literal["curve", "node", "fragment", "region", "detection"]
    row: int


def _no_rows() -> ndarray:
    return np.zeros(0, int)


@dataclass(frozen=True)
class Highlight:
    """One selection as every view shows it, in sheet coordinates."""

    title: str
    facts: list[tuple[str, str]]
    focus: ndarray  # (2,)
    strokes: ndarray  # (S, 2, 2)
    nodes: ndarray = field(default_factory=_no_rows)
    fragments: ndarray = field(default_factory=_no_rows)
    # Lines from the focus to the points (R, 2) that it draws on, with a caption for some.
    reaches: ndarray = field(default_factory=lambda: np.zeros((0, 2)))
    captions: tuple[str, ...] = ()

    @property
    def extent(self) -> ndarray:
        """(2, 2): the low and the high corner."""
        points = np.vstack([self.strokes.reshape(-1, 2), self.reaches, self.focus])
        return np.array([points.min(0), points.max(0)])


def highlight(pick: Pick, outline: Outline, results: Results | None) -> Highlight:
    if pick.kind == "curve" or results is None:
        return _curve(pick.row, outline)
    return {"node": _node, "fragment": _fragment, "region": _region, "detection": _detection}[pick.kind](
        pick.row, outline, results
    )


def _place(point: ndarray) -> str:
    return ", ".join(f"{value + 0:.8g}" for value in point)


def _listed(names: list[str]) -> str:
    more = len(names) - _LISTED_SOURCES
    return ", ".join(names[:_LISTED_SOURCES]) + (f" and {more} more" if more > 0 else "")


def _centre(segments: ndarray) -> ndarray:
    return (segments.min((0, 1)) + segments.max((0, 1))) / 2


def _curve(row: int, outline: Outline) -> Highlight:
    drawing, rows = outline.drawing, np.array([row])
    strokes = outline.ink[rows_among(outline.ink_curve, rows)]
    facts = [
        ("Source", drawing.sources_of(rows)[0]),
        ("Layer", drawing.layers[drawing.ink.layer[row]]),
        ("Length", f"{drawing.curves[rows].lengths()[0]:.6g}"),
    ]
    title = Kind(drawing.curves.kind[row]).name.capitalize().replace("Bezier", "Bézier curve")
    return Highlight(title, facts, strokes[len(strokes) // 2].mean(0), strokes)


def _node(row: int, outline: Outline, results: Results) -> Highlight:
    graph, near = results.sheet.graph, results.sheet.fragments.neighbours[row]
    edges = np.flatnonzero((graph.edges.nodes == row).any(1))
    facts = [
        ("At", _place(graph.nodes[row])),
        ("Edges", str(len(edges))),
        ("Regions", str(len(np.unique(graph.hyperedges.surface[graph.hyperedges.node == row])))),
        ("Reads", f"its {len(near)} nearest fragments, a third of them at each of three spacings"),
        ("Fragments", ", ".join(map(str, near))),
    ]
    strokes = results.segments_of(edges)
    return Highlight(
        f"Node {row}", facts, results.nodes[row], strokes, np.array([row]), near, results.fragments[near]
    )


def _fragment(row: int, outline: Outline, results: Results) -> Highlight:
    fragments = results.sheet.fragments
    nodes, weights, edge = fragments.nodes[row], fragments.weights[row], fragments.edge[row : row + 1]
    facts = [
        ("At", _place(fragments.points[row])),
        ("Features", " + ".join(f"{weight:.2f} × node {node}" for node, weight in zip(nodes, weights))),
        ("Edge", str(edge[0])),
        ("Sources", _listed(outline.drawing.sources_of(results.sheet.graph.edges.cover[edge].indices))),
    ]
    captions = tuple(f"{weight:.2f}" for weight in weights)
    strokes, rows = results.segments_of(edge), np.array([row])
    return Highlight(
        f"Fragment {row}", facts, results.fragments[row], strokes, nodes, rows, results.nodes[nodes], captions
    )


def _region(row: int, outline: Outline, results: Results) -> Highlight:
    hyperedges, rows = results.sheet.graph.hyperedges, np.array([row])
    nodes, strokes = (
        np.unique(hyperedges.node[rows_among(hyperedges.surface, rows)]),
        results.region_outlines(rows),
    )
    facts = [("Nodes", _listed([str(node) for node in nodes]))]
    return Highlight(f"Region {row}", facts, _centre(strokes), strokes, nodes)


def _detection(row: int, outline: Outline, results: Results) -> Highlight:
    detection, drawing = results.analysis.detections[row], outline.drawing
    low, high = np.reshape(detection.box, (2, 2))
    facts = [
        ("Score", f"{detection.score:.3f}"),
        ("Centre", _place((low + high) / 2)),
        ("Size", " × ".join(f"{side:.5g}" for side in high - low)),
        (
            "Layers",
            _listed([drawing.layers[layer] for layer in np.unique(drawing.ink.layer[detection.curves])]),
        ),
        ("Sources", _listed(list(detection.sources))),
    ]
    fragments = rows_among(results.sheet.fragments.edge, detection.edges)
    return Highlight(
        detection.label,
        facts,
        results.boxes[row].mean(0),
        results.segments_of(detection.edges),
        fragments=fragments,
    )
