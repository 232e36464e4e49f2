"""Edge features from the hypergraph's streams, the grid stream and, where a file has them, its hints."""

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor, nn

from rendscope.hypergraph.hints import NAME_FEATURES
from rendscope.hypergraph.layout import EDGE_POSE, SET_FEATURES, EdgeSets, Layout
from rendscope.rendnet.operations import SplitMlp, mlp, tensor_of, to_mean, weighted_means


def _residual(width: int) -> nn.Sequential:
    return nn.Sequential(nn.LayerNorm(width), mlp(width, 2 * width, width))


class _SetConv(nn.Module):
    """Eq. 2 and 3 with a mean, for the hyperedges that a file's blocks, layers or pens make."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.f = SplitMlp(width, SET_FEATURES, width, width)

    def forward(self, features: Tensor, sets: EdgeSets, weight: ndarray) -> Tensor:
        edge, member = tensor_of(sets.edge, features), tensor_of(sets.set, features)
        means = weighted_means(
            features.index_select(0, edge), sets.set, weight[sets.edge], len(sets.features)
        )
        messages = self.f(self.f.features(means), tensor_of(sets.features.astype(np.float32), features))
        sums = messages.new_zeros(features.shape).index_add_(0, edge, messages.index_select(0, member))
        return to_mean(sums, edge)


class EdgeEncoder(nn.Module):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.widen = nn.Linear(inputs + EDGE_POSE, width)
        self.shape, self.mix = _residual(width), _residual(width)
        self.names = nn.Linear(NAME_FEATURES, width, bias=False)
        self.sets = nn.ModuleList(_SetConv(width) for _ in range(3))
        self.norm = nn.LayerNorm(width)

    def forward(self, features: Tensor, seen: Tensor, layout: Layout) -> tuple[Tensor, Tensor]:
        """(E, width) from the geometry alone, and with the hints."""
        poses = tensor_of(layout.edge_poses(), features).to(features.dtype)
        e = self.widen(torch.cat([features, poses], 1)) + seen
        e = e + self.shape(e)
        bare = self.norm(e)
        e = e + self.names(tensor_of(layout.hints.name_features(), e))
        for conv, sets in zip(self.sets, layout.edge_sets()):
            e = e + conv(bare, sets, layout.weight)
        return bare, self.norm(e + self.mix(e))
