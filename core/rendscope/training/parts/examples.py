"""Labelled parts as the network sees them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rendscope.hypergraph.solid.prepared import prepare_part
from rendscope.recognition.cuts import FACE_CLASSES, STOCK
from rendscope.rendnet.part_inputs import PartInputs
from rendscope.training.parts.labelled import LabelledPart

IGNORED = -100


class Examples(NamedTuple):
    inputs: PartInputs
    target: Tensor  # a class for each surface, or for each part
    together: (
        Tensor  # (L,) 1 for two surfaces of one feature, 0 for two of two, and -1 where it does not matter
    )

    def to(self, device: torch.device) -> Examples:
        return Examples(self.inputs.to(device), self.target.to(device), self.together.to(device))

    @staticmethod
    def of(labelled: LabelledPart) -> Examples:
        prepared = prepare_part(labelled.part)
        surfaces, (a, b) = prepared.graph.surfaces, prepared.links.pairs.T
        target, feature = np.zeros((2, len(surfaces)), int)
        labels = np.array([FACE_CLASSES.index(label) if label else IGNORED for label in labelled.labels])
        target[surfaces.of_face] = labels
        target[surfaces.of_face[target[surfaces.of_face] != labels]] = IGNORED
        together = np.where(target[a] != target[b], 0, -1)
        if labelled.features is not None:
            feature[surfaces.of_face] = labelled.features
            # Rounds and chamfers are made many at a time, and are told apart by their geometry.
            grouped = ~np.isin(target[a], [FACE_CLASSES.index("round"), FACE_CLASSES.index("chamfer")])
            together = np.where(grouped, feature[a] == feature[b], together)
        together[np.isin(target[prepared.links.pairs], [IGNORED, FACE_CLASSES.index(STOCK)]).any(1)] = -1
        return Examples(PartInputs.of(prepared), torch.from_numpy(target), torch.from_numpy(together))

    @staticmethod
    def join(batch: Sequence[Examples]) -> Examples:
        inputs, targets, together = zip(*batch)
        return Examples(PartInputs.join(inputs), torch.cat(targets), torch.cat(together))
