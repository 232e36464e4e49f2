"""Latent space rasterization (3.4), the raster encoder (3.5) and global feature aggregation (3.7)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional

from rendscope.hypergraph.descriptors import Descriptors
from rendscope.ragged import spread
from rendscope.rendnet.inputs import Inputs
from rendscope.rendnet.operations import SplitMlp, chunks, in_chunks, raise_to_max


def interpolate(values: Tensor, graph: Inputs, fragments: Tensor | slice = slice(None)) -> Tensor:
    """Varying interpolation: node values (N, W) -> the values (P, W) of the chosen fragments."""
    simplices, weights = graph.simplices[fragments], graph.weights[fragments].to(values.dtype)
    if not values.requires_grad:
        return functional.embedding_bag(simplices, values, mode="sum", per_sample_weights=weights)
    # The same sum. The fused one has a slow backward pass, because it sorts its indexes.
    result = values.index_select(0, simplices[:, 0]) * weights[:, :1]
    for corner in range(1, simplices.shape[1]):
        result = result.addcmul(values.index_select(0, simplices[:, corner]), weights[:, corner, None])
    return result


class RasterEncoder(nn.Module):
    """Eq. 5: E_i = max over p in M(i) of g(concat[h_p, x_p - x_i]).

    The first layer of g is linear and the weights of a fragment sum to 1, so it commutes with interpolation.
    """

    def __init__(self, width: int, offset_features: int, hidden: int) -> None:
        super().__init__()
        self.g = SplitMlp(width, offset_features, hidden, width)

    def forward(self, h: Tensor, graph: Inputs) -> Tensor:
        """(N, W) -> (N, W)."""
        k, width = graph.neighbours.shape[1], h.shape[1]
        cloud = interpolate(self.g.features(h), graph)

        def messages(rows: slice) -> Tensor:
            near = cloud.index_select(0, graph.neighbours[rows].ravel())
            return _max_over_neighbours(self.g(near, graph.offsets[rows].flatten(0, 1)).view(-1, k, width))

        return in_chunks(messages, len(h), k * width, h.device)


def _max_over_neighbours(points: Tensor) -> Tensor:
    """(N, k, W) -> (N, W)."""
    if not points.requires_grad:
        return points.amax(1)
    # Pooling over a channels-last image is a vectorised max that remembers its winners for the backward pass.
    image = points[None].permute(0, 3, 1, 2)
    return functional.max_pool2d(image, (1, points.shape[1]))[0, :, :, 0].T


class Regions(NamedTuple):
    """Sets of fragments, one row for each fragment of each set."""

    region: Tensor  # (R,) sorted
    fragment: Tensor  # (R,)
    places: Tensor  # (R, F) x_p

    @staticmethod
    def of(
        groups: csr_array, described: Descriptors, device: torch.device, middles_only: bool = False
    ) -> Regions:
        """For groups (regions, E) of a drawing's edges."""
        places = described.places(
            spread(np.diff(groups.indptr))[0], groups.indices.astype(np.int64), middles_only
        )
        return Regions(*(torch.from_numpy(array).to(device) for array in places))


class GlobalBlock(nn.Module):
    """Eq. 7: h' = max over p of g'(concat[h_p, x_p]), for many regions of one graph at once."""

    def __init__(self, width: int, place_features: int, outputs: int) -> None:
        super().__init__()
        self.g = SplitMlp(width, place_features, width, outputs)

    def responses(self, h: Tensor, graph: Inputs, regions: Regions) -> Iterator[tuple[slice, Tensor]]:
        """What the max is taken of, a few rows of `regions` at a time."""
        projected = self.g.features(h)
        for rows in chunks(len(regions.region), self.g.output.out_features, h.device):
            yield rows, self.g(interpolate(projected, graph, regions.fragment[rows]), regions.places[rows])

    def forward(self, h: Tensor, graph: Inputs, regions: Regions, count: int | None = None) -> Tensor:
        """(N, W) -> (regions, outputs). Giving their `count` spares a wait for the GPU."""
        best = h.new_full((count or int(regions.region[-1]) + 1, self.g.output.out_features), -torch.inf)
        for rows, points in self.responses(h, graph, regions):
            raise_to_max(best, regions.region[rows], points)
        return best
