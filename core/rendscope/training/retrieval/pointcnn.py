"""PointCNN (Li et al., 2018), with the layers of 4.4.4."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

# Each layer's neighbours, the spacing between them, its hidden width, its width, and the points that it keeps.
PAPERS = ((5, 1, 32, 48, 1024), (12, 2, 64, 384, 384), (16, 2, 128, 1536, 96), (16, 2, 256, 3072, 32))
# What a CPU has time for.
NARROW = ((8, 2, 16, 32, 256), (8, 2, 16, 64, 64), (12, 1, 32, 128, 24), (12, 2, 32, 384, 8))


class _Dense(nn.Sequential):
    def __init__(self, inputs: int, outputs: int, activated: bool = True) -> None:
        super().__init__(
            nn.Linear(inputs, outputs), nn.ELU() if activated else nn.Identity(), nn.BatchNorm1d(outputs)
        )

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.flatten(0, -2)).unflatten(0, x.shape[:-1])


class XConv(nn.Module):
    """A K x K matrix, learnt from the neighbours' offsets, puts them in order for a separable convolution."""

    def __init__(self, inputs: int, k: int, spacing: int, hidden: int, outputs: int, kept: int) -> None:
        super().__init__()
        self.k, self.spacing, self.kept = k, spacing, kept
        self.lift = nn.Sequential(_Dense(3, hidden), _Dense(hidden, hidden))
        self.order = nn.Sequential(_Dense(3 * k, k * k), _Dense(k * k, k * k), _Dense(k * k, k * k, False))
        depth = -(-outputs // (inputs + hidden))
        self.depthwise = nn.Parameter(torch.randn(inputs + hidden, k, depth) / k)
        self.pointwise = _Dense((inputs + hidden) * depth, outputs)

    def forward(self, points: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
        """(B, P, 3) in random order, so that the first few are a fair sample, and (B, P, C)."""
        centres = points[:, : self.kept]
        with torch.autocast(points.device.type, enabled=False):
            near = torch.cdist(centres, points).topk(self.k * self.spacing, largest=False).indices
        rows = near[..., :: self.spacing] + torch.arange(len(points), device=points.device)[
            :, None, None
        ] * len(points[0])

        def gathered(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, rows.flatten()).unflatten(0, rows.shape)

        offsets = gathered(points) - centres[:, :, None]
        lifted = self.lift(offsets)
        joined = torch.cat([lifted, gathered(features).to(lifted.dtype)], -1)
        ordered = self.order(offsets.flatten(2)).unflatten(2, (self.k, self.k)) @ joined
        return centres, self.pointwise(torch.einsum("bpkc,ckd->bpcd", ordered, self.depthwise).flatten(2))


class PointCNN(nn.ModuleList):
    def __init__(self, layers: Sequence[tuple[int, int, int, int, int]]) -> None:
        inputs = [3, *(layer[3] for layer in layers)]
        super().__init__(XConv(width, *layer) for width, layer in zip(inputs, layers))
        self.first = layers[0][4]

    def forward(self, points: Tensor) -> Tensor:
        features = points = points[:, : max(512, self.first)]
        for layer in self:
            points, features = layer(points, features)
        return features.mean(1)
