"""All that is known of a part once a model has run. It needs no torch, so a window can hold one cheaply."""

from dataclasses import dataclass

from numpy import ndarray

from rendscope.geometry.part import Part
from rendscope.hypergraph.solid.prepared import Prepared
from rendscope.recognition.cuts import STOCK, Feature


@dataclass(frozen=True)
class PartAnalysis:
    prepared: Prepared  # the hypergraph, its fragments, and the links between surfaces
    stages: list[ndarray]  # node features (N, width): the input to block 1, then each block's output
    chances: ndarray  # (S, classes) what the network alone makes of each surface
    classes: tuple[str, ...]
    features: list[Feature]  # like ones together
    device: str

    @property
    def part(self) -> Part:
        return self.prepared.graph.surfaces.part

    def network_labels(self) -> list[str]:
        """For each face, before any grouping or rule."""
        labels = [*(self.classes[best] for best in self.chances.argmax(1)), STOCK]
        return [labels[surface] for surface in self.prepared.graph.surfaces.of_face]
