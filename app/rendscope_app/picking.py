"""What lies under the pointer, on the sheet."""

import numpy as np
from numpy import ndarray

from rendscope.geometry.plane import as_complex
from rendscope_app.document import Document, Results
from rendscope_app.selection import Pick
from rendscope_app.stages import Layer


def pick_at(
    document: Document, layers: set[Layer], shown: ndarray, point: ndarray, radius: float
) -> Pick | None:
    """The smallest visible thing within `radius`. `shown` lists the detections that pass the threshold."""
    results, outline = document.results, document.outline
    if results:
        node, to_node = nearest_point(results.nodes, point) if Layer.GRAPH in layers else (0, np.inf)
        dotted = layers & {Layer.FRAGMENTS, Layer.FEATURES}
        fragment, to_fragment = nearest_point(results.fragments, point) if dotted else (0, np.inf)
        if min(to_node, to_fragment) <= radius:
            return (
                Pick("node", node) if to_node <= max(to_fragment, radius / 2) else Pick("fragment", fragment)
            )
        if Layer.DETECTIONS in layers:
            low, high = results.boxes[shown].transpose(1, 0, 2)
            inside = ((low - radius <= point) & (point <= high + radius)).all(1)
            if inside.any():
                return Pick("detection", int(shown[inside][(high - low)[inside].prod(1).argmin()]))
    if outline and Layer.DRAWING in layers:
        rows = np.flatnonzero(
            ~np.isin(outline.drawing.ink.layer[outline.ink_curve], list(document.hidden_layers))
        )
        start, end = (as_complex(outline.ink)[rows] - complex(*point)).T
        step = end - start
        distance = abs(start + step * (-(start * step.conj()).real / (abs(step) ** 2 + 1e-300)).clip(0, 1))
        if len(rows) and distance.min() <= radius:
            return Pick("curve", int(outline.ink_curve[rows[distance.argmin()]]))
    return _region_at(results, point) if results and Layer.REGIONS in layers else None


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
