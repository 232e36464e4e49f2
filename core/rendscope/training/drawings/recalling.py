"""A generated plan whose targets are a model's own answers, so that teaching costs little of what it knew."""

from __future__ import annotations

from dataclasses import dataclass

import torch
from numpy import ndarray
from numpy.random import Generator
from scipy.sparse import csr_array
from torch import Tensor

from rendscope.recognition.spotting import regions_of
from rendscope.rendnet.spotter import Spotter
from rendscope.training.drawings.examples import Example


@dataclass(frozen=True)
class Recalled(Example):
    """The answers are chances, doubts included: as plain labels they would teach the model to drop weak symbols."""

    truth: Example  # only tells which groups are worth asking about
    model: Spotter
    features: Tensor
    to_classes: Tensor  # (the model's classes + 1, the pupil's + 1)

    @staticmethod
    @torch.no_grad()
    def by(model: Spotter, truth: Example, to_classes: Tensor) -> Recalled:
        graph = truth.inputs.to(model.device)
        features = model.rendnet(graph)
        logits, keys = model.edges(features, graph)
        pairs, geometry = (
            torch.from_numpy(a).to(model.device) for a in (truth.sheet.links, truth.link_geometry)
        )
        chances = (logits.softmax(1).cpu() @ to_classes).numpy()
        answers = {
            "edge_target": chances,
            "link_target": model.links(keys, pairs, geometry).sigmoid().cpu().numpy(),
            "link_weight": (1 - chances[:, -1])[truth.sheet.links].max(1),
        }
        return Recalled(
            **vars(truth) | answers, truth=truth, model=model, features=features, to_classes=to_classes
        )

    def practice_groups(self, rng: Generator) -> csr_array:
        return self.truth.practice_groups(rng)

    @torch.no_grad()
    def region_targets(self, groups: csr_array) -> ndarray:
        device = self.model.device
        with torch.autocast(device.type, enabled=False):
            regions = regions_of(groups, self.described, device)
            logits = self.model.regions(self.features, self.inputs.to(device), regions)
            return (logits.softmax(1).cpu() @ self.to_classes).numpy()
