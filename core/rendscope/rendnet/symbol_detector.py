"""RendNet with the heads that detect symbols in one pass over a sheet."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from numpy import ndarray
from scipy.sparse import csr_array
from torch import Tensor, nn

from rendscope.geometry.curves import Curves
from rendscope.hypergraph import descriptors
from rendscope.hypergraph.descriptors import Descriptors
from rendscope.hypergraph.hints import Hints
from rendscope.hypergraph.layout import LINK_HINTS, Layout
from rendscope.hypergraph.sheet import Sheet
from rendscope.ragged import spread
from rendscope.rendnet import votes
from rendscope.rendnet.edge_encoder import EdgeEncoder
from rendscope.rendnet.grid import GridStream, Seen
from rendscope.rendnet.inputs import Inputs
from rendscope.rendnet.model import Model
from rendscope.rendnet.network import Config, RendNet
from rendscope.rendnet.operations import SplitMlp, in_chunks, mlp, tensor_of, weighted_means
from rendscope.rendnet.raster import Regions

_LINK_WIDTH, _EDGE_WIDTH = 32, 96
# What the head `scale_error` chooses among: the logarithm of a layout's scale over the true one.
SCALE_ERRORS = np.linspace(-1.4, 1.4, 15)


@dataclass(frozen=True)
class DetectorConfig(Config):
    # With the grid stream, a last block sees a room at a time in metres, and the heads read sizes and hints.
    grid: bool = False
    # What tells a sheet's scale. For each class: which side of its box (0 the shorter, 1 the longer), that side's usual
    # length in metres, and the spread of its logarithm, or 0 for a class that has no say.
    sizes: Sequence[Sequence[float]] = field(default_factory=list)


NO_SIZE = 0, 0, 0
WITH_GRID = DetectorConfig(
    blocks=2, global_width=128, place_features=descriptors.PLACE + votes.MEMBER_VOTES + _EDGE_WIDTH, grid=True
)


class SheetInputs(NamedTuple):
    sheet: Sheet
    described: Descriptors
    graph: Inputs
    hints: Hints  # of its edges

    @staticmethod
    def of(
        sheet: Sheet, curves: Curves, hints: Hints | None, device: torch.device | str = "cpu"
    ) -> SheetInputs:
        """The `hints` are those of the `curves` that the sheet was made from."""
        described, edges = Descriptors(sheet), sheet.graph.edges
        graph = Inputs.of(sheet, described).to(torch.device(device))
        of_edges = hints.on_edges(edges, curves.lengths()) if hints else Hints.none(len(edges))
        return SheetInputs(sheet, described, graph, of_edges)


class Metric(NamedTuple):
    """What only a network with the grid stream makes of the edges."""

    layout: Layout
    seen: Seen
    bare_logits: Tensor  # (E, classes + 1) without the hints
    votes: Tensor  # (E, VOTE)
    voted: ndarray  # (E, 4) the same as boxes
    wall: Tensor  # (E,) logits


class Encoded(NamedTuple):
    inputs: SheetInputs
    nodes: Tensor  # (N, width)
    edges: Tensor  # (E, F)
    logits: Tensor  # (E, classes + 1)
    metric: Metric | None


class Links(NamedTuple):
    pairs: ndarray  # (L, 2) edges
    chances: ndarray  # (L,) that the two belong to one symbol

    def matrices(self, edges: int) -> tuple[csr_array, csr_array]:
        """(E, E) the chances that the links hold, and that they do not."""
        both_ways = self.pairs.T.ravel(), self.pairs[:, ::-1].T.ravel()
        holds = np.tile(self.chances, 2)
        return csr_array((holds, both_ways), (edges, edges)), csr_array(
            (1 - holds, both_ways), (edges, edges)
        )


class SymbolDetector(Model):
    """Class scores have one column for each name in `classes`, and a last one for no symbol."""

    KIND, CONFIG = "drawings", DetectorConfig

    def __init__(self, config: DetectorConfig, classes: Sequence[str]) -> None:
        super().__init__(config, classes)
        width = edge_width = config.width
        link_inputs, link_hidden = 2 * _LINK_WIDTH + descriptors.LINK, 48
        region_inputs = region_hidden = config.global_width
        self.rendnet = RendNet(config)
        self.edge = SplitMlp(width, config.edge_features, width, width)
        self.far_end = nn.Linear(width, width, bias=False)
        if config.grid:
            edge_width, link_inputs, link_hidden = (
                _EDGE_WIDTH,
                link_inputs + LINK_HINTS + votes.LINK_VOTES,
                64,
            )
            region_inputs, region_hidden = region_inputs + edge_width + votes.GROUP_FEATURES, 256
            self.scale = mlp(width, width, 2)
            self.grid, self.edge_encoder = GridStream(width, edge_width), EdgeEncoder(width, edge_width)
            self.measures = nn.Linear(edge_width, votes.VOTE + 1)
            self.scale_error = mlp(edge_width, 64, len(SCALE_ERRORS))
            self.region_fit = mlp(region_inputs, 64, 1)
        self.edge_class = nn.Linear(edge_width, len(classes) + 1)
        self.link_keys = nn.Linear(edge_width, 2 * _LINK_WIDTH)
        self.link = mlp(link_inputs, link_hidden, 1)
        self.region_class = mlp(region_inputs, region_hidden, len(classes) + 1)

    def scale_votes(self, h: Tensor, sheet: Sheet) -> tuple[Tensor, Tensor]:
        """Each node's guess (N,) at the logarithm of the metres in a unit, and the logarithm of its likely error."""
        size, doubt = self.scale(h).float().T
        return size - 2 - tensor_of(np.log(sheet.fragments.scale).astype(np.float32), h), doubt.clamp(min=-3)

    def encode(self, h: Tensor, inputs: SheetInputs, on_grid: tuple[Layout, Seen] | None = None) -> Encoded:
        """From the blocks' activated features. What is made of an edge does not depend on its direction."""
        if on_grid is None:
            features = self._edges(h, inputs.graph)
            return Encoded(inputs, h, features, self.edge_class(features), None)
        layout, seen = on_grid
        h = h + seen.nodes
        bare, features = self.edge_encoder(self._edges(h, inputs.graph), seen.edges, layout)
        sides, wall = self.measures(features).float().split([votes.VOTE, 1], 1)
        sides = sides + 1
        voted = votes.as_boxes(sides.detach().cpu().numpy(), layout.middles)
        metric = Metric(layout, seen, self.edge_class(bare), sides, voted, wall[:, 0])
        return Encoded(inputs, h, features, self.edge_class(features), metric)

    def _edges(self, h: Tensor, graph: Inputs) -> Tensor:
        near, far = self.edge.features(h), self.far_end(h)

        def described(rows: slice) -> Tensor:
            ends = graph.ends[rows]
            projected = near.index_select(0, ends.ravel()) + far.index_select(0, ends.flip(1).ravel())
            halves = self.edge(projected, graph.half_edges[rows].flatten(0, 1))
            return (halves[0::2] + halves[1::2]).relu()

        return in_chunks(described, len(graph.ends), 2 * h.shape[1], h.device)

    def links(self, encoded: Encoded, pairs: ndarray, geometry: ndarray) -> Tensor:
        """(L,) logits: do these two edges belong to one symbol? `geometry` is their `Descriptors.links`."""
        keys = self.link_keys(encoded.edges)
        if metric := encoded.metric:
            hints = metric.layout.link_hints(pairs)
            geometry = np.hstack([geometry, hints, votes.link_votes(metric.voted, pairs, metric.layout)])
        ends, between = tensor_of(pairs, keys), tensor_of(geometry, keys).to(keys.dtype)

        def logits(rows: slice) -> Tensor:
            (a, c), (b, d) = (keys.index_select(0, ends[rows, side]).chunk(2, 1) for side in (0, 1))
            return self.link(torch.cat([a + b, (c - d).abs(), between[rows]], 1))[:, 0]

        return in_chunks(logits, len(pairs), 4 * _LINK_WIDTH, keys.device)

    def regions(self, encoded: Encoded, groups: csr_array) -> Regions:
        """What Eq. 7 reads of each group of edges. With the grid stream, it has one fragment of each edge."""
        metric, like = encoded.metric, encoded.edges
        regions = Regions.of(groups, encoded.inputs.described, like.device, middles_only=metric is not None)
        if metric is None:
            return regions
        voted = tensor_of(votes.member_votes(metric.voted, groups, metric.layout), like)
        edges = like.index_select(0, tensor_of(groups.indices.astype(np.int64), like))
        return regions._replace(places=torch.cat([regions.places, voted, edges], 1))

    def groups(
        self, encoded: Encoded, groups: csr_array, links: tuple[csr_array, csr_array]
    ) -> tuple[Tensor, Tensor | None]:
        """Class logits: is this group of edges a symbol, and which? Then logits of how exactly it fits that symbol."""
        h, graph, regions = encoded.nodes, encoded.inputs.graph, self.regions(encoded, groups)
        if not torch.is_grad_enabled():
            h, graph, regions = _own_nodes(h, graph, regions)
        pooled = self.rendnet.global_block(h, graph, regions, groups.shape[0])
        if encoded.metric is None:
            return self.region_class(pooled), None
        layout, group = encoded.metric.layout, spread(np.diff(groups.indptr))[0]
        means = weighted_means(
            regions.places[:, -_EDGE_WIDTH:], group, layout.weight[groups.indices], len(pooled)
        )
        pooled = torch.cat([pooled, means, tensor_of(votes.group_features(groups, layout, *links), h)], 1)
        return self.region_class(pooled), self.region_fit(pooled)[:, 0]


def _own_nodes(h: Tensor, graph: Inputs, regions: Regions) -> tuple[Tensor, Inputs, Regions]:
    """Only what these regions read, or each batch of them would cost as much as the whole sheet is large."""
    fragments, fragment = regions.fragment.unique(return_inverse=True)
    nodes, simplices = graph.simplices[fragments].unique(return_inverse=True)
    own = graph._replace(simplices=simplices, weights=graph.weights[fragments])
    return h[nodes], own, regions._replace(fragment=fragment)
