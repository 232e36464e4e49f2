"""Colours that can be compared: one PCA basis for each feature space, turned to match the others."""

from collections.abc import Sequence

import numpy as np
from numpy import ndarray

from rendscope.features.maps import SUM, FeatureMap, Space, Trace
from rendscope.features.pca import Basis, chain


class Bases:
    """A basis depends on which traces there are, and never on which stage or stream of them is in sight.

    A model's last stage follows that of an earlier model on the same file. Each other stage follows the next,
    and a message follows its stage.
    """

    def __init__(self, traces: Sequence[Trace]) -> None:
        self.traces = list(dict.fromkeys(traces))
        self._fitted: dict[Space, Basis] = {}

    def members(self, weights: str) -> list[Trace]:
        """One trace for each file that a model is shown on: the one with the fewest streams off."""
        own = [each for each in self.traces if each.weights == weights]
        return [
            min((each for each in own if each.subject is subject), key=lambda each: len(each.off))
            for subject in dict.fromkeys(each.subject for each in own)
        ]

    def _holders(self, space: Space) -> list[Trace]:
        everyone = self.members(space.weights), [t for t in self.traces if t.weights == space.weights]
        return next(
            held
            for traces in everyone
            if (held := [t for t in traces if space.stream in t.stages[space.stage]])
        )

    def sample(self, space: Space) -> ndarray:
        """Fragments of all the files that are shown in a space."""
        return np.vstack([each.map(space.stage, space.stream).sample for each in self._holders(space)])

    def lead(self, features: FeatureMap) -> FeatureMap:
        """The last stage of the first model that is shown on the same file."""
        first = next(each for each in self.traces if each.subject is features.subject)
        return next(each for each in self.members(first.weights) if each.subject is features.subject).map()

    def of(self, space: Space) -> Basis:
        if space not in self._fitted:
            if space.stream == SUM:
                self._fit_stages(space.weights)
            else:
                sample = self.sample(space)
                sums = np.vstack([each.map(space.stage).sample for each in self._holders(space)])
                points = self.of(space._replace(stream=SUM)).project(sums)
                self._fitted[space] = Basis.fit(sample).matching(sample, points)
        return self._fitted[space]

    def _fit_stages(self, weights: str) -> None:
        members = self.members(weights)
        spaces = [stage[SUM].space for stage in members[0].stages]
        samples, order = [self.sample(space) for space in spaces], [each.weights for each in self.traces]
        # With no earlier model to follow, the first file keeps the colours that it has alone.
        own = members[0].map()
        points = Basis.fit(own.sample).project(own.sample)
        for member in members:
            lead = self.lead(member.map())
            if order.index(lead.space.weights) < order.index(weights):
                own, points = member.map(), self.of(lead.space).project(lead.sample)
                break
        last = Basis.fit(samples[-1]).matching(own.sample, points)
        self._fitted |= zip(spaces, chain(samples, last))
