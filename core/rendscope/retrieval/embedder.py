"""From a document's pictures to its vector."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch.nn.functional as F
from torch import Tensor, nn

from rendscope.rendnet.model import Model
from rendscope.retrieval.dinov2 import PRETRAINED, Dinov2, pretrained_file
from rendscope.retrieval.mobilenet import MobileNet

LOOK = 120
_HIDDEN = 512


@dataclass(frozen=True)
class EmbedderConfig:
    backbone: str = "mobilenet"
    side: int = 128  # the pixels across a picture as the backbone takes it
    partner: int = 0  # the `side` of a MobileNet embedder that has an equal say in the classes, if any


class Embedder(Model):
    KIND, CONFIG = "shapes", EmbedderConfig

    def __init__(self, config: EmbedderConfig, classes: Sequence[str]) -> None:
        super().__init__(config, classes)
        if config.backbone not in ("mobilenet", "dinov2") or not 32 <= config.side <= 512:
            raise ValueError(config)
        self.backbone = Dinov2(config.side) if config.backbone == "dinov2" else MobileNet(config.side)
        width = self.backbone.WIDTH
        self.look = nn.Linear(width, LOOK)
        self.hidden = nn.Sequential(
            nn.LayerNorm(width), nn.Dropout(0.15), nn.Linear(width, _HIDDEN), nn.GELU()
        )
        self.attention = nn.Linear(_HIDDEN, _HIDDEN)
        self.classify = nn.Sequential(
            nn.LayerNorm(_HIDDEN), nn.Dropout(0.2), nn.Linear(_HIDDEN, len(classes))
        )
        self.partner = Embedder(EmbedderConfig(side=config.partner), classes) if config.partner else None

    def forward(self, darkness: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
        """Several documents' pictures (N, S, S) from 0 to 1 -> each one's class logits, and each picture's look.

        `weights` (documents, most pictures) has a row for each, filled up with zeros.
        """
        features = self.backbone(darkness)
        by_document = features.new_zeros(*weights.shape, features.shape[1])
        logits = self.logits(by_document.masked_scatter(weights[..., None] > 0, features), weights)
        if self.partner:
            logits = (logits + self.partner(darkness, weights)[0]) / 2
        return logits, self.looks(features)

    def fetch(self, download: bool) -> None:
        """Find what the model needs, or say what is missing."""
        if self.config.backbone == "dinov2":
            pretrained_file(PRETRAINED, download)

    def logits(self, features: Tensor, weights: Tensor) -> Tensor:
        """Logits of sets of views: (..., N, C) and (..., N) -> (..., classes). A weight of 0 leaves a view out."""
        hidden = self.hidden(features)
        shares = (self.attention(hidden).float() + weights.log()[..., None]).softmax(-2)
        return self.classify((shares * hidden).sum(-2))

    def looks(self, features: Tensor) -> Tensor:
        """(..., C) -> (..., LOOK), one unit long: how each view looks, whatever its class."""
        return F.normalize(self.look(features).float(), dim=-1)
