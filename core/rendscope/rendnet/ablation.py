"""The six variants of table 4, as settings of one network that classifies a region of a drawing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from rendscope.hypergraph.descriptors import Descriptors
from rendscope.hypergraph.sheet import Sheet
from rendscope.rendnet.inputs import Inputs
from rendscope.rendnet.model import Model
from rendscope.rendnet.network import Config, RendNet
from rendscope.rendnet.operations import max_of, mlp
from rendscope.rendnet.pointnet import PointNet
from rendscope.rendnet.raster import Regions


@dataclass(frozen=True)
class VariantConfig(Config):
    width: int = 48
    blocks: int = 4
    global_width: int = 64
    final_block: bool = True  # or else a max over the nodes
    with_pointnet: bool = False  # on the bare fragments, beside the network


VARIANTS = {
    "Raster stream only": VariantConfig(curve_stream=False, surface_stream=False),
    "Vector stream only": VariantConfig(raster_stream=False),
    "No graph edge features": VariantConfig(edge_aware=False, surface_stream=False),
    "No final block": VariantConfig(final_block=False),
    "Ensemble of VG and PointNet": VariantConfig(raster_stream=False, final_block=False, with_pointnet=True),
    "Full RendNet": VariantConfig(),
}


class Crops(NamedTuple):
    """Regions of drawings, each with a hypergraph of its own."""

    graph: Inputs
    node_crop: Tensor  # (N,)
    fragment_crop: Tensor  # (P,)
    places: Tensor  # (P, F) x_p of Eq. 7
    points: Tensor  # (P, 2) in the unit disc
    size: int = 1

    @property
    def regions(self) -> Regions:
        every = torch.arange(len(self.places), device=self.places.device)
        return Regions(self.fragment_crop, every, self.places)

    def to(self, device: torch.device) -> Crops:
        return Crops._make([*(each.to(device) for each in self[:-1]), self.size])

    @staticmethod
    def of(sheet: Sheet) -> Crops:
        described, edges = Descriptors(sheet), np.arange(len(sheet.graph.edges))
        crop, _, places = described.places(np.zeros_like(edges), edges)
        points = sheet.fragments.points - (sheet.graph.nodes.min(0) + sheet.graph.nodes.max(0)) / 2
        points = (points / (np.linalg.norm(points, axis=1).max() + 1e-300)).astype(np.float32)
        nodes = np.zeros(len(sheet.graph.nodes), int)
        return Crops._make(
            [Inputs.of(sheet, described), *map(torch.from_numpy, (nodes, crop, places, points)), 1]
        )

    @staticmethod
    def join(batch: Sequence[Crops]) -> Crops:
        *firsts, size = np.cumsum([0] + [each.size for each in batch]).tolist()
        return Crops(
            Inputs.join([each.graph for each in batch]),
            torch.cat([each.node_crop + first for each, first in zip(batch, firsts)]),
            torch.cat([each.fragment_crop + first for each, first in zip(batch, firsts)]),
            torch.cat([each.places for each in batch]),
            torch.cat([each.points for each in batch]),
            size,
        )


class Variant(Model):
    KIND, CONFIG = "classifying regions", VariantConfig

    def __init__(self, config: VariantConfig, classes: Sequence[str]) -> None:
        super().__init__(config, classes)
        self.rendnet = RendNet(config)
        width = config.global_width if config.final_block else config.width
        if config.with_pointnet:
            self.pointnet = PointNet(2, config.width, config.blocks, config.global_width)
            width += config.global_width
        self.head = nn.Sequential(nn.BatchNorm1d(width), mlp(width, 2 * config.global_width, len(classes)))

    def forward(self, crops: Crops) -> Tensor:
        """(crops, classes) logits."""
        h = self.rendnet(crops.graph)
        pooled = [
            self.rendnet.global_block(h, crops.graph, crops.regions, crops.size)
            if self.config.final_block
            else max_of(h, crops.node_crop, crops.size)
        ]
        if self.config.with_pointnet:
            pooled.append(max_of(self.pointnet(crops.points), crops.fragment_crop, crops.size))
        return self.head(torch.cat(pooled, 1))
