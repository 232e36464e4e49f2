"""What lies under the pointer, on the sheet."""

import numpy as np
from numpy import ndarray

from rendscope.geometry.measuring import feet
from rendscope.geometry.plane import as_complex
from rendscope.ragged import take_rows
from rendscope_app.document import Document, Results
from rendscope_app.selection import Pick
from rendscope_app.shown import Shown
from rendscope_app.stages import Layer

PICK_PIXELS = 8


def pick_at(
    document: Document, layers: set[Layer], shown: Shown, point: ndarray, radius: float
) -> Pick | None:
    """The smallest visible thing within `radius`."""
    results = document.results
    if results:
        node, to_node = nearest_point(results.nodes, point) if Layer.GRAPH in layers else (0, np.inf)
        dotted = layers & {Layer.FRAGMENTS, Layer.FEATURES}
        fragment, to_fragment = nearest_point(results.fragments, point) if dotted else (0, np.inf)
        if min(to_node, to_fragment) <= radius:
            return (
                Pick("node", node) if to_node <= max(to_fragment, radius / 2) else Pick("fragment", fragment)
            )
    if document.takeoff and document.outline:
        for row, measure in enumerate(document.takeoff.review.measures):
            if (
                _distances(document.outline.to_sheet(measure.segments), point).min(initial=np.inf)
                <= radius / 2
            ):
                return Pick("measure", row)
    if Layer.DETECTIONS in layers:
        low, high = shown.boxes.swapaxes(0, 1)
        inside = np.flatnonzero(((low - radius <= point) & (point <= high + radius)).all(1))
        if len(inside):
            return Pick("detection", int(inside[(high - low)[inside].prod(1).argmin()]))
    if Layer.DRAWING in layers and (pick := curve_at(document, point, radius)):
        return pick
    return _region_at(results, point) if results and Layer.REGIONS in layers else None


def curve_at(document: Document, point: ndarray, radius: float) -> Pick | None:
    if (outline := document.outline) is None:
        return None
    rows = take_rows(outline.ink_starts, curves_near(document, point, radius))[1]
    distance = _distances(outline.ink[rows], point)
    found = len(rows) and distance.min() <= radius
    return Pick("curve", int(outline.ink_curve[rows[distance.argmin()]])) if found else None


def curves_near(document: Document, point: ndarray, radius: float) -> ndarray:
    """The visible curves whose boxes come within `radius`."""
    if document.outline is None or document.takeoff is None:
        return np.zeros(0, int)
    (x, y), reach = document.outline.to_file(point), radius / document.outline.scale[0]
    boxes = document.takeoff.boxes
    rows = np.flatnonzero((boxes[:, 0] <= x + reach) & (boxes[:, 2] >= x - reach))
    rows = rows[(boxes[rows, 1] <= y + reach) & (boxes[rows, 3] >= y - reach)]
    return rows[~np.isin(document.outline.drawing.ink.layer[rows], list(document.hidden_layers))]


def _distances(segments: ndarray, point: ndarray) -> ndarray:
    return abs(feet(*(as_complex(segments) - complex(*point)).T))


def nearest_point(points: ndarray, point: ndarray) -> tuple[int, float]:
    squared = np.square(points[:, 0] - point[0]) + np.square(points[:, 1] - point[1])
    row = int(squared.argmin())
    return row, float(squared[row]) ** 0.5


def _region_at(results: Results, point: ndarray) -> Pick | None:
    """A ray to the right first meets a border of the region, with the region on the left of its upward side."""
    above = results.edges[:, :, 1] > point[1]
    rows = np.flatnonzero(above[:, 0] != above[:, 1])
    (x0, y0), (x1, y1) = (results.edges[rows] - point).transpose(1, 2, 0)
    distance = x0 - y0 * (x1 - x0) / (y1 - y0)
    if not (distance > 0).any():
        return None
    row = rows[np.where(distance > 0, distance, np.inf).argmin()]
    # A sheet with y down was mirrored for display, which swaps left and right.
    half = 2 * results.edge_of_segment[row] + (above[row, 0] != results.analysis.drawing.y_down)
    hyperedges = results.sheet.graph.hyperedges
    found = hyperedges.surface[hyperedges.half_edge == half]
    return Pick("region", int(found[0])) if len(found) else None
