"""RendNet: residual blocks of two streams (3.6), then the global block."""

from collections.abc import Iterator
from dataclasses import dataclass

from torch import Tensor, nn

from rendscope.hypergraph import descriptors, regions
from rendscope.rendnet.inputs import Inputs
from rendscope.rendnet.operations import mlp
from rendscope.rendnet.raster import GlobalBlock, RasterEncoder
from rendscope.rendnet.vector import HyperedgeConv, NNConv


@dataclass(frozen=True)
class Config:
    """The sizes of a network. The feature counts default to those of a drawing."""

    width: int = 64
    blocks: int = 5
    matrices: int = 4
    raster_hidden: int = 32
    global_width: int = 96
    node_features: int = descriptors.NODE
    edge_features: int = descriptors.HALF_EDGE
    member_features: int = regions.KIND_FEATURES + regions.COORDINATES
    offset_features: int = descriptors.OFFSET
    place_features: int = descriptors.PLACE


def pre_activation(width: int) -> nn.Sequential:
    return nn.Sequential(nn.BatchNorm1d(width), nn.ReLU(inplace=True))


class Block(nn.Module):
    """Eq. 6: h^{l+1} = h^l + C + D + E."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.activate = pre_activation(config.width)
        self.curves = NNConv(config.width, config.edge_features, config.matrices)
        self.surfaces = HyperedgeConv(config.width, config.member_features)
        self.raster = RasterEncoder(config.width, config.offset_features, config.raster_hidden)

    def forward(self, h: Tensor, graph: Inputs) -> Tensor:
        active = self.activate(h)
        return h + self.curves(active, graph) + self.surfaces(active, graph) + self.raster(active, graph)


class RendNet(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.embed = mlp(config.node_features, config.width, config.width)
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.blocks))
        self.activate = pre_activation(config.width)
        self.global_block = GlobalBlock(config.width, config.place_features, config.global_width)

    def stages(self, graph: Inputs) -> Iterator[Tensor]:
        """The node features (N, W) that enter block 1, then those that leave each block."""
        h = self.embed(graph.nodes)
        yield h
        for block in self.blocks:
            h = block(h, graph)
            yield h

    def forward(self, graph: Inputs) -> Tensor:
        """The last stage, activated: what the heads and the global block read."""
        *_, h = self.stages(graph)
        return self.activate(h)
