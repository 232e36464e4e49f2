"""RendNet with the heads that spot symbols in one pass over a sheet."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from rendscope.hypergraph import descriptors
from rendscope.rendnet.inputs import Inputs
from rendscope.rendnet.model import Model
from rendscope.rendnet.network import Config, RendNet
from rendscope.rendnet.operations import SplitMlp, in_chunks, mlp
from rendscope.rendnet.raster import Regions

_LINK_WIDTH = 32


class Spotter(Model):
    """Class scores have one column for each name in `classes`, and a last one for no symbol."""

    KIND, CONFIG = "drawings", Config

    def __init__(self, config: Config, classes: Sequence[str]) -> None:
        super().__init__(config, classes)
        width = config.width
        self.rendnet = RendNet(config)
        self.edge = SplitMlp(width, config.edge_features, width, width)
        self.far_end = nn.Linear(width, width, bias=False)
        self.edge_class = nn.Linear(width, len(classes) + 1)
        self.link_keys = nn.Linear(width, 2 * _LINK_WIDTH)
        self.link = mlp(2 * _LINK_WIDTH + descriptors.LINK, 48, 1)
        self.region_class = mlp(config.global_width, config.global_width, len(classes) + 1)

    def edges(self, h: Tensor, graph: Inputs) -> tuple[Tensor, Tensor]:
        """Each edge's class logits, and the key that `links` compares. Neither depends on its direction."""
        near, far = self.edge.features(h), self.far_end(h)

        def described(rows: slice) -> Tensor:
            ends = graph.ends[rows]
            projected = near.index_select(0, ends.ravel()) + far.index_select(0, ends.flip(1).ravel())
            halves = self.edge(projected, graph.half_edges[rows].flatten(0, 1))
            return (halves[0::2] + halves[1::2]).relu()

        features = in_chunks(described, len(graph.ends), 2 * h.shape[1], h.device)
        return self.edge_class(features), self.link_keys(features)

    def links(self, keys: Tensor, pairs: Tensor, geometry: Tensor) -> Tensor:
        """(L,) logits: do these two edges belong to one symbol?"""

        def logits(rows: slice) -> Tensor:
            (a, c), (b, d) = (keys.index_select(0, pairs[rows, side]).chunk(2, 1) for side in (0, 1))
            return self.link(torch.cat([a + b, (c - d).abs(), geometry[rows]], 1))[:, 0]

        return in_chunks(logits, len(pairs), 4 * _LINK_WIDTH, keys.device)

    def regions(self, h: Tensor, graph: Inputs, regions: Regions, count: int | None = None) -> Tensor:
        """Class logits: is this set of fragments one whole symbol, and which?"""
        return self.region_class(self.rendnet.global_block(h, graph, regions, count))
