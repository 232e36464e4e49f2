"""A part with the truth about its faces."""

from __future__ import annotations

from dataclasses import dataclass, replace

from numpy import ndarray
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from rendscope.geometry.part import Part


@dataclass(frozen=True)
class LabelledPart:
    part: Part
    labels: list[str]  # for each face; empty where there is no right answer
    features: ndarray | None = None  # (F,) shared by the faces of one feature, where that is known

    def posed(self, rng: Generator) -> LabelledPart:
        """Turned, rescaled by up to 100 times either way, and shifted."""
        turn, scale = Rotation.random(rng=rng).as_matrix(), 100 ** rng.uniform(-1, 1)
        return replace(self, part=self.part.moved(turn, scale, scale * rng.normal(0, 100, 3)))
