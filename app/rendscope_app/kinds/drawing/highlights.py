"""What a selection lights up in a drawing, and what there is to say about it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
from numpy import ndarray

from rendscope.geometry.curves import Kind
from rendscope_app.kinds.drawing.outline import Outline, Results, rows_among
from rendscope_app.kinds.drawing.shown import Shown
from rendscope_app.model.review import ORIGINS, STATUSES
from rendscope_app.model.selection import Description, Pick, listed
from rendscope_app.ui.segments import box_segments

if TYPE_CHECKING:
    from rendscope import Takeoff


def _no_rows() -> ndarray:
    return np.zeros(0, int)


@dataclass(frozen=True, eq=False)
class Highlight(Description):
    """One selection as every view shows it, in sheet coordinates."""

    focus: ndarray  # (2,)
    strokes: ndarray  # (S, 2, 2)
    nodes: ndarray = field(default_factory=_no_rows)
    fragments: ndarray = field(default_factory=_no_rows)
    # Lines from the focus to the points (R, 2) that it draws on, with a caption for some.
    reaches: ndarray = field(default_factory=lambda: np.zeros((0, 2)))
    captions: tuple[str, ...] = ()

    @cached_property
    def extent(self) -> ndarray:
        """(2, 2): the low and the high corner."""
        return _bounds(np.vstack([self.strokes.reshape(-1, 2), self.reaches, self.focus]))

    @property
    def surroundings(self) -> ndarray:
        """(2, 2): a larger square around it, as a person needs to see what lies near a small symbol."""
        low, high = self.extent
        side = max(1.2 * (high - low).max(), min(4 * (high - low).max(), 0.5), 1e-9)
        return (low + high + np.array([[-side], [side]])) / 2


def highlight(pick: Pick, takeoff: Takeoff, shown: Shown, unit: str) -> Highlight | None:
    outline, results = shown.outline, shown.results
    assert outline
    if pick.kind == "curve":
        return _curves(np.array(pick.rows), outline, partial(takeoff.quantity, unit=unit))
    if pick.kind == "item":
        return _items(pick.rows, shown, outline, results, partial(takeoff.quantity, unit=unit))
    if pick.kind == "measure":
        measure = takeoff.review.measures[pick.row]
        facts = [("Area", takeoff.quantity(measure.area, unit, 2))] if measure.closed else []
        facts += [("Perimeter" if measure.closed else "Length", takeoff.quantity(measure.length, unit))]
        strokes = outline.to_sheet(measure.segments)
        return Highlight(measure.title(pick.row), facts, _centre(strokes), strokes)
    describe = {"node": _node, "fragment": _fragment, "region": _region}[pick.kind]
    return describe(pick.row, outline, results) if results else None


def _place(point: ndarray) -> str:
    return ", ".join(f"{value + 0:.8g}" for value in point)


def _bounds(points: ndarray) -> ndarray:
    """(2, 2) of points (..., 2). numpy is many times quicker over one column at a time."""
    return np.array([[limit(points[..., axis]) for axis in (0, 1)] for limit in (np.min, np.max)])


def _centre(segments: ndarray) -> ndarray:
    return _bounds(segments).mean(0)


def _layers(outline: Outline, curves: ndarray) -> str:
    return listed([outline.drawing.layers[layer] for layer in np.unique(outline.drawing.ink.layer[curves])])


def _curves(rows: ndarray, outline: Outline, quantity: Callable[[float], str]) -> Highlight:
    drawing, strokes = outline.drawing, outline.ink[rows_among(outline.ink_curve, rows)]
    facts = [
        ("Source", listed(drawing.sources_of(rows))),
        ("Layer", _layers(outline, rows)),
        ("Length", quantity(drawing.curves[rows].lengths().sum())),
    ]
    if len(rows) > 1:
        return Highlight(f"{len(rows):,} strokes", facts, _centre(strokes), strokes)
    title = Kind(drawing.curves.kind[rows[0]]).name.capitalize().replace("Bezier", "Bézier curve")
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
        ("Sources", listed(outline.drawing.sources_of(results.sheet.graph.edges.cover[edge].indices))),
    ]
    captions = tuple(f"{weight:.2f}" for weight in weights)
    strokes, rows = results.segments_of(edge), np.array([row])
    return Highlight(
        f"Fragment {row}", facts, results.fragments[row], strokes, nodes, rows, results.nodes[nodes], captions
    )


def _region(row: int, outline: Outline, results: Results) -> Highlight:
    hyperedges, rows = results.sheet.graph.hyperedges, np.array([row])
    nodes = np.unique(hyperedges.node[rows_among(hyperedges.surface, rows)])
    strokes = results.region_outlines(rows)
    facts = [("Nodes", listed([str(node) for node in nodes]))]
    return Highlight(f"Region {row}", facts, _centre(strokes), strokes, nodes)


def _items(
    rows: tuple[int, ...],
    shown: Shown,
    outline: Outline,
    results: Results | None,
    quantity: Callable[[float], str],
) -> Highlight:
    strokes, item = shown.strokes(rows)[0], shown.items[rows[0]]
    marks = [row for row in rows if not len(shown.items[row].curves)]
    strokes = np.vstack([strokes, box_segments(shown.boxes[marks])])
    if len(rows) > 1:
        counts = Counter(shown.items[row].label for row in rows).most_common()
        facts = [("Classes", listed([f"{count} {label}" for label, count in counts]))]
        return Highlight(f"{len(rows):,} items", facts, _centre(strokes), strokes)
    low, high = np.reshape(item.box, (2, 2))
    facts = [
        ("Score", f"{item.score:.3f}, found by {ORIGINS[item.origin]}"),
        ("Review", STATUSES[item.status]),
        ("Size", " × ".join(map(quantity, high - low))),
        ("Centre", _place((low + high) / 2)),
        ("Layers", _layers(outline, item.curves)),
        ("Sources", listed(list(item.sources))),
    ]
    fragments = rows_among(results.sheet.fragments.edge, item.edges) if results else _no_rows()
    return Highlight(item.label, facts, shown.boxes[rows[0]].mean(0), strokes, fragments=fragments)
