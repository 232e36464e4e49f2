"""The layers of a part. Each adds to its appearance, which both views then draw."""

from dataclasses import dataclass
from operator import attrgetter

import numpy as np
from numpy import ndarray

from rendscope.colours import feature_colour
from rendscope.geometry.part import SURFACE_NAMES
from rendscope_app.kinds.part.body import PartResults
from rendscope_app.kinds.part.document import PartDocument
from rendscope_app.model.selection import Pick
from rendscope_app.model.stages import BLOCK, DETECTIONS, FRAGMENTS, HYPERGRAPH, SOURCE, LayerSpec
from rendscope_app.ui.pointing import nearest
from rendscope_app.ui.theme import Theme, category, rgb, swatches


@dataclass
class Appearance:
    theme: Theme
    faces: ndarray  # (F, 3)
    edges: bool = False
    graph: bool = False
    fragments: ndarray | None = None  # (P, 3)
    dot_size: float = 0  # of a fragment, in spacings


def stock_colour(theme: Theme) -> ndarray:
    return rgb("#8b93a1" if theme.dark else "#d5d9e0")


def _results(document: PartDocument) -> PartResults:
    assert document.results
    return document.results


def _surfaces(document: PartDocument, look: Appearance) -> None:
    kinds = document.body.part.shapes.kind
    look.faces = (look.faces + np.array([rgb(category(kind)) for kind in range(kinds.max() + 1)])[kinds]) / 2


def _surfaces_legend(document: PartDocument) -> str:
    return swatches(
        {SURFACE_NAMES[kind]: category(kind) for kind in np.unique(document.body.part.shapes.kind)}
    )


def _features(document: PartDocument, look: Appearance) -> None:
    for row, item in enumerate(document.items):
        if item.status != "rejected":
            look.faces[[f for f in item.faces if document.item_of_face[f] == row]] = rgb(
                feature_colour(item.label)
            )


def _fragments(document: PartDocument, look: Appearance) -> None:
    look.fragments = np.broadcast_to(rgb(look.theme.accent), _results(document).cloud.points.shape)
    look.dot_size = 0.4


def _fragments_legend(document: PartDocument) -> str:
    results = _results(document)
    return f"{len(results.cloud):,} fragments; the network reads {len(results.analysis.prepared.fragments):,}"


def _pca(document: PartDocument, look: Appearance) -> None:
    look.fragments, look.dot_size = _results(document).projections[document.state.feature_stage].colours, 1.5


def pick_among(
    kind: str, face: int, rows: ndarray, places: ndarray, point: ndarray, radius: float
) -> Pick | None:
    """The nearest of a face's nodes or fragments, whose `rows` lie at `places`."""
    found = nearest(places, point, radius)
    return None if found is None else Pick(kind, int(rows[found]), on=face)


def _node_at(document: PartDocument, face: int, point: ndarray, radius: float) -> Pick | None:
    graph, surface = _results(document).analysis.prepared.graph, document.surface_of(face)
    rows = graph.hyperedges.node[slice(*graph.member_starts[surface : surface + 2])]
    return pick_among("node", face, rows, document.body.to_view(graph.nodes[rows]), point, radius)


def _fragment_at(document: PartDocument, face: int, point: ndarray, radius: float) -> Pick | None:
    cloud, surface = _results(document).cloud, document.surface_of(face)
    rows = np.arange(*np.searchsorted(cloud.surface, [surface, surface + 1]))
    return pick_among("fragment", face, rows, document.body.to_view(cloud.points[rows]), point, np.inf)


def _edges(_: PartDocument, look: Appearance) -> None:
    look.edges = True


def _graph(_: PartDocument, look: Appearance) -> None:
    look.graph = True


# From the bottom up.
LAYERS = (
    LayerSpec("ANNOTATION", "Edges", [SOURCE, DETECTIONS], _edges),
    LayerSpec("REGIONS", "Surfaces (hyperedges)", [HYPERGRAPH], _surfaces, legend=_surfaces_legend),
    LayerSpec("DETECTIONS", "Machining features", [DETECTIONS], _features),
    LayerSpec("FRAGMENTS", "Fragments", [FRAGMENTS], _fragments, _fragment_at, _fragments_legend),
    LayerSpec("FEATURES", "PCA colours", [BLOCK], _pca, _fragment_at, attrgetter("variance_legend")),
    LayerSpec("GRAPH", "Nodes and edges", [HYPERGRAPH, FRAGMENTS], _graph, _node_at),
)


def appearance_of(document: PartDocument, theme: Theme) -> Appearance:
    look = Appearance(theme, np.tile(stock_colour(theme), (document.body.part.faces, 1)))
    for layer in filter(document.state.shows, LAYERS):
        layer.draw(document, look)
    return look


def pick_on(document: PartDocument, face: int, point: ndarray, radius: float) -> Pick:
    """What the topmost layer in sight has at a point of a face, or else that face."""
    layers = document.state.from_top(LAYERS) if document.surface_of(face) >= 0 else []
    picks = (layer.pick(document, face, point, radius) for layer in layers if layer.pick)
    return next(filter(None, picks), Pick("face", face))
