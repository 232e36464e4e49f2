"""All that is known of a part once a model has run. It needs no torch, so a window can hold one cheaply."""

from dataclasses import dataclass

from numpy import ndarray

from rendscope.geometry.part import Part
from rendscope.hypergraph.solid.prepared import Prepared
from rendscope.recognition.cuts import STOCK, Feature


@dataclass(frozen=True)
class PartAnalysis:
    """What a model made of a part, with the stages on the way.

    Attributes:
        prepared: The hypergraph as `graph`, its fragments, and the links between surfaces.
        stages: Node features (N, width): the input to block 1, then each block's output.
        chances: (S, classes) what the network alone makes of each surface.
        classes: The labels that the model knows.
        features: The machining features, with like ones together.
        device: Where the network ran, "cpu" or "cuda".
    """

    prepared: Prepared
    stages: list[ndarray]
    chances: ndarray
    classes: tuple[str, ...]
    features: list[Feature]
    device: str

    @property
    def part(self) -> Part:
        """The part."""
        return self.prepared.graph.surfaces.part

    def network_labels(self) -> list[str]:
        """The network's label for each face, before any grouping or rule."""
        labels = [*(self.classes[best] for best in self.chances.argmax(1)), STOCK]
        return [labels[surface] for surface in self.prepared.graph.surfaces.of_face]
