"""Part similarity (RendNet 4.2.2): two parts' embeddings go through a classifier of two layers."""

from collections.abc import Sequence
from pathlib import Path

import torch
from numpy import ndarray
from torch import Tensor, nn

from rendscope.hypergraph.solid.prepared import prepare_part
from rendscope.progress import Progress, silent
from rendscope.readers.parts import read_part
from rendscope.rendnet.encoders import PartEncoder
from rendscope.rendnet.face_segmenter import PartConfig
from rendscope.rendnet.model import Model
from rendscope.runtime.models import load

PAIRS = "pairs"


class PairClassifier(nn.Module):
    """The paper's MLP on the two embeddings side by side, with its first layer tied as (W, -W) and (-W, W).

    Two such ReLUs add up to |W(a - b)|. Order then cannot matter, and a few designs are enough to learn from.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(width, width, bias=False), nn.Linear(width, 1)

    def forward(self, one: Tensor, other: Tensor) -> Tensor:
        """The logit of their being alike. No difference can raise it, so nothing is more like a part than itself."""
        return self.second.bias - self.first(one - other).abs() @ self.second.weight[0].abs()


class Pairs(Model):
    KIND, CONFIG = "pairs of parts", PartConfig

    def __init__(self, config: PartConfig, classes: Sequence[str] = ()) -> None:
        super().__init__(config, classes)
        self.encoder, self.classifier = PartEncoder(config), PairClassifier(config.global_width)


def part_vector(path: str, progress: Progress = silent) -> ndarray:
    return load(Pairs, PAIRS).encoder.embed(prepare_part(read_part(Path(path)), progress))


@torch.inference_mode()
def likeness(query: ndarray, vectors: ndarray) -> ndarray:
    """(N,) the probability that each of N parts is of the query's design."""
    return (
        load(Pairs, PAIRS).classifier(torch.tensor(query), torch.tensor(vectors)).double().sigmoid().numpy()
    )
