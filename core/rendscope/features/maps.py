"""What one run of a network over one file leaves to look at."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from rendscope.errors import RendscopeError
from rendscope.features.pca import sample_rows
from rendscope.features.subject import Subject

SUM = "sum"
_CHUNK = 4096  # fragments whose features fit a CPU's cache


class Space(NamedTuple):
    """Features of one space can be compared number for number, whichever file they are of."""

    weights: str
    stage: int
    stream: str


@dataclass(frozen=True, eq=False)
class FeatureMap:
    subject: Subject
    space: Space
    stored: ndarray  # (N, W) on the nodes, or (P, W) if the network has none
    on_nodes: bool

    @property
    def values(self) -> ndarray:
        return self.stored.astype(np.float32, copy=False)

    @property
    def width(self) -> int:
        return self.stored.shape[1]

    def spread(self, values: ndarray) -> ndarray:
        """Something linear in `self.values`, on the fragments."""
        return self.subject.interpolation @ values if self.on_nodes else values

    def at(self, rows: ndarray) -> ndarray:
        """(rows, W) the features of some fragments."""
        features = self.subject.cloud.interpolate(self.stored, rows) if self.on_nodes else self.stored[rows]
        return features.astype(np.float32, copy=False)

    def lengths(self, values: ndarray) -> ndarray:
        """(P,) the norms of `self.spread(values)`, which is never formed whole."""
        weights, squares = self.subject.interpolation, []
        for first in range(0, len(self.subject.cloud), _CHUNK):
            rows = slice(first, first + _CHUNK)
            features = weights[rows] @ values if self.on_nodes else values[rows]
            squares.append(np.einsum("pw,pw->p", features, features))
        return np.sqrt(np.concatenate(squares))

    @cached_property
    def sample(self) -> ndarray:
        return self.at(sample_rows(len(self.subject.cloud)))


@dataclass(frozen=True, eq=False)
class Found:
    """A symbol or a machining feature."""

    label: str
    score: float
    fragments: ndarray
    box: Sequence[float] = ()  # [x0, y0, x1, y1] of a symbol


@dataclass(frozen=True, eq=False)
class Trace:
    subject: Subject
    weights: str  # the network's fingerprint
    off: frozenset[str]  # the streams that were switched off
    stages: list[dict[str, FeatureMap]]  # by stream; stage 0 is the input to block 1, and has only the sum
    found: list[Found] | None  # None for a model that detects nothing
    wins: ndarray  # (P,) how many channels of Eq. 7's max each fragment won
    pooled_over: str  # what that max was taken over
    device: str

    def map(self, stage: int = -1, stream: str = SUM) -> FeatureMap:
        if not -len(self.stages) <= stage < len(self.stages):
            raise RendscopeError(f"no stage {stage}: the model has {len(self.stages) - 1} blocks")
        if stream not in self.stages[stage]:
            raise RendscopeError(
                f"no stream {stream!r} at this stage; it has {', '.join(self.stages[stage])}"
            )
        return self.stages[stage][stream]

    @property
    def size(self) -> int:
        """Its size in bytes."""
        return sum(each.stored.nbytes for stage in self.stages for each in stage.values())
