"""RendNet: residual blocks of two streams (3.6), then the global block."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import reduce

from torch import Tensor, nn

from rendscope.hypergraph import descriptors, regions
from rendscope.rendnet.inputs import Inputs
from rendscope.rendnet.operations import mlp, pre_activation
from rendscope.rendnet.raster import GlobalBlock, RasterEncoder
from rendscope.rendnet.vector import GraphConv, HyperedgeConv, NNConv

STREAMS = ("curve", "surface", "raster")  # C, D and E of Eq. 6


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
    # Section 4.3. A stream that is off gives zeros.
    curve_stream: bool = True
    surface_stream: bool = True
    raster_stream: bool = True
    edge_aware: bool = True


class Block(nn.Module):
    """The three messages of Eq. 6."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        width = config.width
        self.activate = pre_activation(width)
        self.curves = (
            NNConv(width, config.edge_features, config.matrices) if config.edge_aware else GraphConv(width)
        )
        self.surfaces = HyperedgeConv(width, config.member_features)
        self.raster = RasterEncoder(width, config.offset_features, config.raster_hidden)

    def forward(self, h: Tensor, graph: Inputs, streams: Collection[str] = STREAMS) -> dict[str, Tensor]:
        active, layers = self.activate(h), zip(STREAMS, (self.curves, self.surfaces, self.raster))
        return {name: layer(active, graph) for name, layer in layers if name in streams}


class RendNet(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.streams = [name for name in STREAMS if getattr(config, f"{name}_stream")]
        self.embed = mlp(config.node_features, config.width, config.width)
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.blocks))
        self.activate = pre_activation(config.width)
        self.global_block = GlobalBlock(config.width, config.place_features, config.global_width)

    def steps(self, graph: Inputs) -> Iterator[tuple[Tensor, dict[str, Tensor]]]:
        """Each stage, with the messages that were added to make it. Eq. 6: h^{l+1} = h^l + C + D + E."""
        h = self.embed(graph.nodes)
        yield h, {}
        for block in self.blocks:
            messages = block(h, graph, self.streams)
            h = reduce(Tensor.add_, messages.values(), h.clone())
            yield h, messages

    def stages(self, graph: Inputs) -> Iterator[Tensor]:
        """The node features (N, W) that enter block 1, then those that leave each block."""
        for h, messages in self.steps(graph):
            messages.clear()  # or they would stay in memory through the next block
            yield h

    def forward(self, graph: Inputs) -> Tensor:
        """The last stage, activated: what the heads and the global block read."""
        *_, h = self.stages(graph)
        return self.activate(h)
