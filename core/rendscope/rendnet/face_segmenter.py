"""RendNet with the heads that read parts: a class for the whole (4.2.1), or one for each surface."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from rendscope.hypergraph.solid import descriptors
from rendscope.rendnet.model import Model
from rendscope.rendnet.network import Config, RendNet
from rendscope.rendnet.operations import SplitMlp, mlp, raise_to_max, to_mean
from rendscope.rendnet.part_inputs import PartInputs

_RELATION_WIDTH, _MESSAGE_WIDTH, _GATES = 48, 96, 8


@dataclass(frozen=True)
class PartConfig(Config):
    blocks: int = 4
    node_features: int = descriptors.NODE
    edge_features: int = descriptors.HALF_EDGE
    member_features: int = descriptors.SURFACE + descriptors.MEMBER
    offset_features: int = descriptors.OFFSET
    place_features: int = descriptors.PLACE


@dataclass(frozen=True)
class FaceSegmenterConfig(PartConfig):
    width: int = 80
    surface_width: int = 160
    rounds: int = 6


class Classifier(Model):
    """The paper's: the blocks, Eq. 7 over the whole part, and an MLP."""

    KIND, CONFIG = "classifying parts", PartConfig

    def __init__(self, config: PartConfig, classes: Sequence[str]) -> None:
        super().__init__(config, classes)
        self.rendnet = RendNet(config)
        self.head = mlp(config.global_width, 2 * config.global_width, len(classes))

    def forward(self, inputs: PartInputs) -> Tensor:
        """(parts, classes) logits."""
        whole = inputs.on_surfaces._replace(region=inputs.surface_part[inputs.on_surfaces.region])
        return self.head(
            self.rendnet.global_block(self.rendnet(inputs.graph), inputs.graph, whole, inputs.parts)
        )


class Round(nn.Module):
    """Each surface hears from those it is linked to. A node lies on three surfaces and cannot speak for one."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.second_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.ends = nn.Linear(width, 2 * _MESSAGE_WIDTH)
        self.relation = nn.Linear(_RELATION_WIDTH, _MESSAGE_WIDTH, bias=False)
        self.gate = nn.Linear(_MESSAGE_WIDTH, _GATES)
        self.heard = nn.Linear(2 * _MESSAGE_WIDTH + _GATES, width)
        self.think = mlp(width, 2 * width, width)

    def forward(self, s: Tensor, here: Tensor, there: Tensor, relations: Tensor) -> Tensor:
        listener, speaker = self.ends(self.norm(s)).chunk(2, 1)
        messages = (
            listener.index_select(0, here) + speaker.index_select(0, there) + self.relation(relations)
        ).relu()
        gates = self.gate(messages).float().sub(1).sigmoid()
        gated = (messages.unflatten(1, (_GATES, -1)) * gates[:, :, None]).flatten(1)
        sums = s.new_zeros(len(s), _MESSAGE_WIDTH, dtype=gated.dtype).index_add_(0, here, gated)
        counts = gates.new_ones(len(s), _GATES).index_add_(0, here, gates)
        means = (sums.unflatten(1, (_GATES, -1)) / counts[:, :, None]).flatten(1)
        loudest = raise_to_max(messages.new_zeros(len(s), _MESSAGE_WIDTH), here, messages)
        s = s + self.heard(torch.cat([means, loudest, counts.log()], 1))
        return s + self.think(self.second_norm(s))


class FaceSegmenter(Model):
    KIND, CONFIG = "parts", FaceSegmenterConfig

    def __init__(self, config: FaceSegmenterConfig, classes: Sequence[str]) -> None:
        super().__init__(config, classes)
        width = config.surface_width
        self.rendnet = RendNet(config)
        self.corner = SplitMlp(config.width, config.member_features, config.width, config.width)
        self.surface = mlp(2 * config.width + config.global_width + descriptors.SURFACE, width, width)
        self.relation = mlp(descriptors.LINK, 2 * _RELATION_WIDTH, _RELATION_WIDTH)
        self.rounds = nn.ModuleList(Round(width) for _ in range(config.rounds))
        self.norm = nn.LayerNorm(width)
        self.surface_class = mlp(width, width, len(classes))
        self.link_keys = nn.Linear(width, 2 * _RELATION_WIDTH)
        self.link = mlp(3 * _RELATION_WIDTH, _MESSAGE_WIDTH, 1)

    def forward(self, h: Tensor, inputs: PartInputs) -> tuple[Tensor, Tensor]:
        """From RendNet's last stage: class logits (S, classes), and (L,) logits that a pair is of one feature."""
        graph, count = inputs.graph, len(inputs.surfaces)
        corners = self.corner(
            self.corner.features(h).index_select(0, graph.member_node), graph.members
        ).float()
        pooled = [
            raise_to_max(corners.new_full((count, h.shape[1]), -torch.inf), graph.member_surface, corners),
            to_mean(
                corners.new_zeros(count, h.shape[1]).index_add_(0, graph.member_surface, corners),
                graph.member_surface,
            ),
            self.rendnet.global_block(h, graph, inputs.on_surfaces, count),
        ]
        s = self.surface(torch.cat([*pooled, inputs.surfaces], 1)).float()
        here, there = inputs.pairs.ravel(), inputs.pairs.flip(1).ravel()
        relations = self.relation(inputs.relations.flatten(0, 1))
        for round_ in self.rounds:
            s = round_(s, here, there, relations)
        s = self.norm(s)
        keys = self.link_keys(s)
        (a, c), (b, d) = (keys.index_select(0, inputs.pairs[:, side]).chunk(2, 1) for side in (0, 1))
        together = self.link(torch.cat([a + b, (c - d).abs(), relations[0::2] + relations[1::2]], 1))
        return self.surface_class(s), together[:, 0]
