"""The layers of a drawing: how each is drawn in the 2D view, and picked."""

from __future__ import annotations

from collections.abc import Hashable
from operator import attrgetter

import numpy as np
from numpy import ndarray
from PySide6.QtGui import QColor, QPixmap, QTransform
from PySide6.QtWidgets import QGraphicsItem

from rendscope.geometry.curves import Kind
from rendscope.geometry.drawing import Ink
from rendscope.geometry.plane import as_points
from rendscope_app.kinds.drawing import picking
from rendscope_app.kinds.drawing.document import DrawingDocument
from rendscope_app.kinds.drawing.outline import Results
from rendscope_app.kinds.drawing.shown import Shown
from rendscope_app.model.review import MARKS
from rendscope_app.model.selection import Pick
from rendscope_app.model.stages import (
    BLOCK,
    DETECTIONS,
    EVERY_STAGE,
    FRAGMENTS,
    HYPERGRAPH,
    SOURCE,
    LayerSpec,
)
from rendscope_app.ui.items import Dots, Lettering, Markers, Pens, Picture, Rings, Strokes, Tags, area
from rendscope_app.ui.segments import as_dots, box_segments
from rendscope_app.ui.theme import Theme, blend, category, faded, legible, rgb, swatches

COLOURINGS = ("One colour", "File colours", "Layer", "Curve type")
Items = list[QGraphicsItem]

# Filling is slow, and beyond this many the areas are specks at the zoom that shows them all.
_MOST_AREAS = 3000
_MOST_BORDER_SEGMENTS = 100_000
_REGION_SHADES, _MOST_RINGS = 8, 50
_NAMED_PIXELS = 30  # a smaller item gets no name


def _shades(ink: Ink, colouring: str, theme: Theme) -> tuple[list[QColor], ndarray]:
    """A palette, and each curve's place in it."""
    if colouring == "File colours":
        # Four bits a channel keep the number of pens small.
        values, group = np.unique((ink.colour & 0xF0F0F0) | (ink.colour & 0xF0F0F0) >> 4, return_inverse=True)
        return [legible(int(value), theme) for value in values], group
    if colouring not in ("Layer", "Curve type"):
        return [QColor(theme.ink)], np.zeros(len(ink), int)
    group = ink.layer if colouring == "Layer" else ink.curves.kind
    return [QColor(category(number)) for number in range(group.max(initial=0) + 1)], group


def _ink(document: DrawingDocument, theme: Theme, is_annotation: bool) -> Items:
    outline, hidden, colouring = document.outline, document.hidden_layers, document.state.colouring
    ink, segments, curve = outline.drawing.ink, outline.ink, outline.ink_curve
    extents: ndarray | None = outline.ink_extents
    if is_annotation:
        ink = outline.drawing.annotation
        segments = outline.annotation
        curve = outline.annotation_curve
        extents = None
    if hidden:
        visible = ~np.isin(ink.layer, list(hidden))[curve]
        segments, curve, extents = segments.compress(visible, 0), curve[visible], None
    colours, group = _shades(ink, colouring, theme)
    # An area's curves are in one run. Each area is an item, as overlapping ones must not cancel.
    firsts = np.flatnonzero(np.diff(ink.area, prepend=-2, append=-2))
    runs = np.searchsorted(curve, np.column_stack([firsts[:-1], firsts[1:]])[ink.area[firsts[:-1]] >= 0])
    runs = runs[runs[:, 0] < runs[:, 1]]
    runs = runs if len(runs) <= _MOST_AREAS else runs[:0]
    areas = [area(segments[a:b], faded(colours[group[curve[a]]], 0.13)) for a, b in runs]
    pens = [faded(colour, 0.45 if is_annotation else 1) for colour in colours]
    return [*areas, Strokes(segments, pens, group[curve] if len(colours) > 1 else None, extents=extents)]


def _results(document: DrawingDocument) -> Results:
    assert document.results
    return document.results


def _pens(document: DrawingDocument) -> Hashable:
    return document.hidden_layers, document.state.colouring


def _drawing(document: DrawingDocument, theme: Theme) -> Items:
    return _ink(document, theme, is_annotation=False)


def _drawing_legend(document: DrawingDocument) -> str:
    if document.state.colouring == "Curve type":
        return swatches({kind.name.lower(): category(kind) for kind in Kind})
    return f"{len(document.outline.drawing.ink):,} curves"


def _annotation(document: DrawingDocument, theme: Theme) -> Items:
    outline, hidden, colouring = document.outline, document.hidden_layers, document.state.colouring
    source, items = outline.drawing, list[QGraphicsItem]()
    for picture in source.pictures:
        pixmap = QPixmap()
        if picture.layer not in hidden and pixmap.loadFromData(picture.data):
            if theme.dark:
                (image := pixmap.toImage()).invertPixels()
                pixmap = QPixmap.fromImage(image)
            u, v = picture.matrix[:, :2].T * outline.scale / [[pixmap.width()], [pixmap.height()]]
            item = Picture(pixmap, QTransform(*u, *v, *outline.to_sheet(picture.matrix[:, 2])))
            item.setOpacity(0.35 if len(source.ink) else 1)  # a scan is the drawing itself
            items.append(item)
    items += _ink(document, theme, is_annotation=True)
    if texts := [text for text in source.texts if text.layer not in hidden and not text.drawn]:
        anchors, baselines = as_points(np.array([(text.anchor, text.baseline) for text in texts]).T)
        colours = [
            legible(text.colour, theme) if colouring == "File colours" else QColor(theme.muted)
            for text in texts
        ]
        items.append(Lettering(texts, outline.to_sheet(anchors), baselines * outline.scale, colours))
    return items


def _regions(document: DrawingDocument, theme: Theme) -> Items:
    results = _results(document)
    graph = results.sheet.graph
    surface, edge = graph.hyperedges.surface, graph.hyperedges.half_edge // 2
    largest = np.argsort(-np.bincount(surface, graph.edges.length[edge]))[:_MOST_AREAS]
    segments = np.bincount(surface, np.bincount(results.edge_of_segment)[edge])[largest]
    largest = largest[segments.cumsum() <= _MOST_BORDER_SEGMENTS]
    shades = [(shade, largest[largest % _REGION_SHADES == shade]) for shade in range(_REGION_SHADES)]
    return [area(results.region_outlines(rows), faded(category(shade), 0.2)) for shade, rows in shades]


def _edges(results: Results, theme: Theme, opacity: float) -> Strokes:
    return Strokes(results.edges, [faded(theme.ink, opacity)], extents=results.edge_extents)


def _graph(document: DrawingDocument, theme: Theme) -> Items:
    results = _results(document)
    return [_edges(results, theme, 0.6), Dots(results.nodes, rgb(theme.accent), results.spacing, (1.4, 4))]


def _graph_legend(document: DrawingDocument) -> str:
    graph, fragments = _results(document).sheet.graph, _results(document).fragments
    counts = len(graph.nodes), len(graph.edges), len(graph.hyperedges), len(fragments)
    return "{:,} nodes · {:,} edges · {:,} regions · {:,} fragments".format(*counts)


def _fragments(document: DrawingDocument, theme: Theme) -> Items:
    results = _results(document)
    return [Dots(results.fragments, rgb(category(1)), 0.5 * results.spacing, (1, 2.5))]


def _features(document: DrawingDocument, theme: Theme) -> Items:
    results = _results(document)
    colours = results.projections[document.state.feature_stage].colours
    return [_edges(results, theme, 0.22), Dots(results.fragments, colours, 1.3 * results.spacing, (1.6, 5))]


def _detections(document: DrawingDocument, theme: Theme) -> Items:
    """An accepted item has a tick, and a rejected one is a grey box, struck through."""
    shown = document.shown
    colours, counted, (segments, shade) = list(shown.colours.values()), ~shown.rejected, shown.counted_strokes
    marks = counted & np.array([not len(item.curves) for item in shown.items], bool)  # on a picture
    struck = shown.boxes[shown.rejected]
    boxes = shown.boxes[counted]
    return [
        Strokes(np.vstack([box_segments(struck), struck]), [faded(theme.muted, 0.7)]),
        Strokes(box_segments(boxes), [faded(each, 0.45) for each in colours], shown.shade[counted].repeat(4)),
        Strokes(segments, colours, shade, 1.6),
        Strokes(box_segments(shown.boxes[marks]), colours, shown.shade[marks].repeat(4), 2),
        Markers(boxes, shown.palette[shown.shade[counted]]),
        _names(shown, np.flatnonzero(counted).tolist()),
    ]


def _names(shown: Shown, rows: list[int]) -> Tags:
    items = [shown.items[row] for row in rows]
    captions = [f"{MARKS[item.status]} {item.label}".strip() for item in items]
    return Tags(shown.boxes[rows], captions, [shown.colours[item.label] for item in items], _NAMED_PIXELS)


def _marks(document: DrawingDocument, theme: Theme) -> Items:
    """The measures, and a veil over what lies outside the counting box."""
    outline, takeoff, unit = document.outline, document.takeoff, document.state.unit
    review, items = takeoff.review, list[QGraphicsItem]()
    if review.area:
        inner = np.sort(outline.to_sheet(np.reshape(review.area, (1, 2, 2))), axis=1)
        frames = box_segments(np.vstack([inner, [[[-9, -9], [9, 9]]]]))
        items += [area(frames, faded(theme.muted, 0.16)), Strokes(frames[:4], [theme.accent])]
    for measure in review.measures:
        path = outline.to_sheet(measure.segments)
        place = path.mean((0, 1)) if measure.closed else path[len(path) // 2].mean(0)
        if measure.closed:
            items.append(area(path, faded(theme.accent, 0.12)))
        items.append(Pens((path, theme.accent, 2), (as_dots(path.reshape(-1, 2)), theme.accent, 6)))
        items.append(Tags(as_dots(place[None]), [takeoff.size_of(measure, unit)], [theme.accent]))
    return items


def _marks_key(document: DrawingDocument) -> Hashable:
    review = document.takeoff.review
    return review.area, review.measures, document.takeoff.mm_per_unit, document.state.unit


def _selection_key(document: DrawingDocument) -> Hashable:
    return document.highlight, document.state.shows(_FEATURES)


def _halo(document: DrawingDocument, theme: Theme) -> Items:
    """A glow that marks the selection from under the PCA colours, and so leaves them in sight."""
    glow = QColor.fromRgbF(*blend(theme.selected, theme.paper, 0.45))
    chosen = document.highlight if document.state.shows(_FEATURES) else None
    return [Strokes(chosen.strokes, [glow], width=16)] if chosen else []


def _selection(document: DrawingDocument, theme: Theme) -> Items:
    if not (chosen := document.highlight):
        return []
    rows, results, items = list(document.state.rows("item")), document.results, list[QGraphicsItem]()
    boxes = document.shown.boxes[rows]
    frames = boxes + 0.04 * np.ptp(boxes, axis=1).max(1)[:, None, None] * [[-1], [1]]
    items.append(Strokes(box_segments(frames), [theme.selected], width=2))
    if len(rows) == 1 and not document.shown.rejected[rows[0]]:  # the frame would strike its name through
        items.append(_names(document.shown, rows))
    if not len(chosen.reaches):
        items.append(Rings(boxes if 0 < len(rows) <= _MOST_RINGS else chosen.extent[None], theme))
    if not (rows or document.state.shows(_FEATURES)):
        items.append(Strokes(chosen.strokes, [theme.selected], width=2))
    if len(chosen.reaches):
        spokes = np.stack(np.broadcast_arrays(chosen.focus, chosen.reaches), 1)
        items.append(Strokes(spokes, [faded(theme.selected, 0.6)]))
    if results:
        marked = results.fragments[chosen.fragments] if len(chosen.reaches) else np.zeros((0, 2))
        nodes = results.nodes[chosen.nodes]
        for points, fill, radius in ((marked, theme.paper, 3), (nodes, theme.accent, 4)):
            items.append(Dots(points, rgb(theme.selected), 0, (radius + 2, radius + 2)))
            items.append(Dots(points, rgb(fill), 0, (radius, radius)))
    if chosen.captions:
        items.append(Tags(as_dots(chosen.reaches), chosen.captions, [theme.selected] * len(chosen.captions)))
    return items


_WITH_SOURCE = SOURCE, DETECTIONS
_FEATURES = LayerSpec(
    "FEATURES", "PCA colours", [BLOCK], _features, picking.fragment_at, attrgetter("variance_legend"),
    key=attrgetter("state.feature_stage"),
)  # fmt: skip
# From the bottom up.
LAYERS = (
    LayerSpec("ANNOTATION", "Text, hatches and pictures", _WITH_SOURCE, _annotation, key=_pens),
    LayerSpec("REGIONS", "Regions (hyperedges)", [HYPERGRAPH], _regions, picking.region_at),
    LayerSpec("HALO", "", EVERY_STAGE, _halo, key=_selection_key),
    LayerSpec("DRAWING", "Drawing", _WITH_SOURCE, _drawing, picking.curve_at, _drawing_legend, _pens),
    LayerSpec(
        "DETECTIONS",
        "Items",
        [DETECTIONS],
        _detections,
        picking.item_at,
        key=attrgetter("shown"),
        without_results=True,
    ),
    LayerSpec("MARKS", "", EVERY_STAGE, _marks, picking.measure_at, key=_marks_key),
    _FEATURES,
    LayerSpec("FRAGMENTS", "Fragments", [FRAGMENTS], _fragments, picking.fragment_at),
    LayerSpec("GRAPH", "Nodes and edges", [HYPERGRAPH, FRAGMENTS], _graph, picking.node_at, _graph_legend),
    LayerSpec("SELECTION", "", EVERY_STAGE, _selection, key=_selection_key),
)


def pick_at(document: DrawingDocument, point: ndarray, radius: float) -> Pick | None:
    """What the topmost layer in sight has within `radius` of a point on the sheet."""
    picks = (layer.pick(document, point, radius) for layer in document.state.from_top(LAYERS) if layer.pick)
    return next(filter(None, picks), None)
