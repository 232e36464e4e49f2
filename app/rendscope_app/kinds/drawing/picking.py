"""What lies under the pointer, on the sheet."""

import numpy as np
from numpy import ndarray

from rendscope.geometry.measuring import feet
from rendscope.geometry.plane import as_complex
from rendscope.ragged import take_rows
from rendscope_app.kinds.drawing.document import DrawingDocument
from rendscope_app.model.selection import Pick
from rendscope_app.ui.pointing import nearest


def _point_at(kind: str, points: ndarray, point: ndarray, radius: float) -> Pick | None:
    row = nearest(points, point, radius)
    return None if row is None else Pick(kind, row)


def node_at(document: DrawingDocument, point: ndarray, radius: float) -> Pick | None:
    """A node is picked from close by only, so that the fragments beside it can be picked too."""
    return _point_at("node", document.results.nodes, point, 0.6 * radius) if document.results else None


def fragment_at(document: DrawingDocument, point: ndarray, radius: float) -> Pick | None:
    return _point_at("fragment", document.results.fragments, point, radius) if document.results else None


def measure_at(document: DrawingDocument, point: ndarray, radius: float) -> Pick | None:
    for row, measure in enumerate(document.takeoff.review.measures):
        if _distances(document.outline.to_sheet(measure.segments), point).min(initial=np.inf) <= radius / 2:
            return Pick("measure", row)
    return None


def item_at(document: DrawingDocument, point: ndarray, radius: float) -> Pick | None:
    """The smallest item whose box holds the point."""
    low, high = document.shown.boxes.swapaxes(0, 1)
    inside = np.flatnonzero(((low - radius <= point) & (point <= high + radius)).all(1))
    return Pick("item", int(inside[(high - low)[inside].prod(1).argmin()])) if len(inside) else None


def curve_at(document: DrawingDocument, point: ndarray, radius: float) -> Pick | None:
    outline = document.outline
    rows = take_rows(outline.ink_starts, curves_near(document, point, radius))[1]
    distance = _distances(outline.ink[rows], point)
    found = len(rows) and distance.min() <= radius
    return Pick("curve", int(outline.ink_curve[rows[distance.argmin()]])) if found else None


def curves_near(document: DrawingDocument, point: ndarray, radius: float) -> ndarray:
    """The visible curves whose boxes come within `radius`."""
    (x, y), reach = document.outline.to_file(point), radius / document.outline.scale[0]
    boxes = document.takeoff.boxes
    rows = np.flatnonzero((boxes[:, 0] <= x + reach) & (boxes[:, 2] >= x - reach))
    rows = rows[(boxes[rows, 1] <= y + reach) & (boxes[rows, 3] >= y - reach)]
    return rows[~np.isin(document.outline.drawing.ink.layer[rows], list(document.hidden_layers))]


def _distances(segments: ndarray, point: ndarray) -> ndarray:
    return abs(feet(*(as_complex(segments) - complex(*point)).T))


def region_at(document: DrawingDocument, point: ndarray, radius: float) -> Pick | None:
    """A ray to the right first meets a border of the region, with the region on the left of its upward side."""
    if not (results := document.results):
        return None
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
