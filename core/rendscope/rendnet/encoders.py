"""The two networks of section 4.4, which describe a part without labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor

from rendscope.geometry.part import Part
from rendscope.hypergraph.solid.prepared import Prepared
from rendscope.rendnet.face_segmenter import PartConfig
from rendscope.rendnet.model import Model
from rendscope.rendnet.network import RendNet
from rendscope.rendnet.operations import mlp
from rendscope.rendnet.part_inputs import PartInputs
from rendscope.rendnet.pointnet import PointNet


@dataclass(frozen=True)
class PointConfig:
    width: int = 64
    blocks: int = 4
    global_width: int = 128


def in_unit_ball(part: Part, points: ndarray) -> Tensor:
    """Points as PointNet takes them: about the centre of the part's surface, whose farthest point is 1 away."""
    centre = np.average(part.vertices[part.triangles].mean(1), 0, part.triangle_areas)
    return torch.from_numpy((points - centre) / np.linalg.norm(part.vertices - centre, axis=1).max()).float()


def surface_cloud(prepared: Prepared) -> Tensor:
    """(Q, 3) the fragments that RendNet's Eq. 7 reads, for PointNet."""
    fragments = prepared.fragments
    return in_unit_ball(prepared.graph.surfaces.part, fragments.points[: len(fragments.surface)])


class PartEncoder(Model):
    KIND, CONFIG = "embedding parts", PartConfig

    def __init__(self, config: PartConfig, classes: Sequence[str] = ()) -> None:
        super().__init__(config, classes)
        self.rendnet = RendNet(config)

    def forward(self, inputs: PartInputs) -> Tensor:
        """(S, global_width): Eq. 7 over each surface. Their max is Eq. 7 over the part."""
        h = self.rendnet(inputs.graph)
        return self.rendnet.global_block(h, inputs.graph, inputs.on_surfaces, len(inputs.surfaces))

    @torch.inference_mode()
    def embed(self, prepared: Prepared) -> ndarray:
        """(global_width,) for the whole part."""
        return self(PartInputs.of(prepared).to(self.device)).amax(0).cpu().numpy()


class PointEncoder(Model):
    """With `classes` it also has a head, and is the PointNet of table 2."""

    KIND, CONFIG = "point clouds", PointConfig

    def __init__(self, config: PointConfig, classes: Sequence[str] = ()) -> None:
        super().__init__(config, classes)
        self.pointnet = PointNet(3, config.width, config.blocks, config.global_width)
        if classes:
            width = config.global_width
            self.head = torch.nn.Sequential(torch.nn.BatchNorm1d(width), mlp(width, width, len(classes)))

    def forward(self, clouds: Tensor) -> Tensor:
        """(B, P, 3) -> class logits."""
        return self.head(self.pointnet(clouds.flatten(0, 1)).unflatten(0, clouds.shape[:2]).max(1).values)

    @torch.inference_mode()
    def embed(self, prepared: Prepared) -> ndarray:
        """(global_width,) for the whole part."""
        return self.pointnet(surface_cloud(prepared).to(self.device)).amax(0).cpu().numpy()
