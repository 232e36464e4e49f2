"""A generated plan whose targets are a model's own answers, so that teaching costs little of what it knew."""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np
import torch
from numpy import ndarray
from numpy.random import Generator
from scipy.sparse import csr_array

from rendscope.hypergraph.layout import Layout
from rendscope.recognition.inference import edge_chances, likely_links
from rendscope.rendnet.symbol_detector import Encoded, Links, SymbolDetector
from rendscope.training.drawings.examples import Example


@dataclass(frozen=True)
class Replayed(Example):
    """The answers are chances, doubts included: as plain labels they would teach the model to drop weak symbols."""

    model: SymbolDetector
    encoded: Encoded
    links: tuple[csr_array, csr_array]
    to_classes: ndarray  # (the model's classes + 1, the pupil's + 1)

    @staticmethod
    @torch.no_grad()
    def by(model: SymbolDetector, truth: Example, to_classes: ndarray, rng: Generator) -> Replayed:
        inputs = truth.inputs._replace(graph=truth.inputs.graph.to(model.device))
        h, on_grid, pairs = model.rendnet(inputs.graph), None, inputs.sheet.links
        if model.config.grid:
            layout = truth.layout(rng)
            on_grid = layout, model.grid.in_windows([h], [layout])[0]
        encoded = model.encode(h, inputs, on_grid)
        chances = edge_chances(encoded) @ to_classes
        in_symbol = 1 - chances[:, -1]
        together = model.links(encoded, pairs, truth.link_geometry).sigmoid().cpu().numpy()
        likely = likely_links(in_symbol, pairs)
        answers = {
            "unlabelled": np.zeros(chances.shape[1], np.float32),
            "edge_target": chances,
            "link_target": together,
            "link_weight": in_symbol[pairs].max(1),
        }
        given = {field.name: getattr(truth, field.name) for field in fields(truth)}
        links = Links(pairs[likely], together[likely]).matrices(len(chances))
        return Replayed(**given | answers, model=model, encoded=encoded, links=links, to_classes=to_classes)

    def layout(self, rng: Generator) -> Layout:
        assert self.encoded.metric
        return self.encoded.metric.layout

    @torch.no_grad()
    def region_targets(self, groups: csr_array, layout: Layout | None) -> tuple[ndarray, ndarray]:
        with torch.autocast(self.model.device.type, enabled=False):
            logits, fit = self.model.groups(self.encoded, groups, self.links)
        exactness = np.zeros(len(logits)) if fit is None else fit.sigmoid().cpu().numpy()
        return logits.softmax(1).cpu().numpy() @ self.to_classes, exactness
