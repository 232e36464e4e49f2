"""PointNet (Qi et al.), the paper's baseline: one MLP for every point alone, then a max over the cloud."""

from collections.abc import Iterator

from torch import Tensor, nn

from rendscope.rendnet.operations import mlp, pre_activation


class PointNet(nn.Module):
    """Its layers are residual blocks of one width, so that it has stages like RendNet's. It has no T-Net."""

    def __init__(self, dimensions: int, width: int, blocks: int, outputs: int) -> None:
        super().__init__()
        self.embed = mlp(dimensions, width, width)
        self.blocks = nn.ModuleList(
            nn.Sequential(pre_activation(width), mlp(width, 2 * width, width)) for _ in range(blocks)
        )
        self.respond = nn.Sequential(pre_activation(width), mlp(width, 2 * width, outputs))

    def stages(self, points: Tensor) -> Iterator[Tensor]:
        """The features (P, W) that enter block 1, then those that leave each block."""
        h = self.embed(points)
        yield h
        for block in self.blocks:
            h = h + block(h)
            yield h

    def forward(self, points: Tensor) -> Tensor:
        """(P, D) -> (P, outputs), which the caller takes the max of."""
        *_, h = self.stages(points)
        return self.respond(h)
