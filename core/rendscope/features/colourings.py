"""The ways to colour panes so that they can be read against each other."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy.cluster.vq import kmeans2
from scipy.optimize import linear_sum_assignment

from rendscope.features import legends, measures
from rendscope.features.agreement import VERDICTS, Match, match
from rendscope.features.bases import Bases
from rendscope.features.choices import LETTERS, TRUTH, Colouring
from rendscope.features.legends import Legend, Painted, blank, graded, sorted_into
from rendscope.features.maps import FeatureMap, Found, Space, Trace
from rendscope.features.pca import as_colours
from rendscope.features.subject import Subject

VERDICT_COLOURS = dict(zip(VERDICTS, ("#1a9e5c", "#e8a00a", "#2f7de1", "#d93a3a")))
_CLUSTERED = 1500  # fragments that the centres are fitted to


class View(NamedTuple):
    trace: Trace
    features: FeatureMap


@dataclass(frozen=True)
class Painter:
    views: Mapping[int, View]  # by pane
    bases: Bases
    colouring: Colouring
    picked: tuple[Subject, int] | None
    truths: Mapping[Subject, Sequence[Found]]

    def paint(self, pane: int) -> Painted:
        ways: dict[str, Callable[[int, FeatureMap], Painted | str]] = {
            "pca": self._pca,
            "channel": self._channel,
            "norm": self._norm,
            "clusters": self._clusters,
            "difference": self._difference,
            "similarity": self._similarity,
            "winners": self._winners,
            "detections": self._detections,
        }
        features = self.views[pane].features
        painted = ways[self.colouring.kind](pane, features)
        return blank(len(features.subject.cloud), painted) if isinstance(painted, str) else painted

    def partner(self, pane: int, detecting: bool = False) -> int | None:
        """The pane that one is set against: the chosen one, or failing that the first other on the same file."""
        subject = self.views[pane].trace.subject
        others = [
            other
            for other, (trace, _) in self.views.items()
            if other != pane and trace.subject is subject and not (detecting and trace.found is None)
        ]
        return self.colouring.against if self.colouring.against in others else next(iter(others), None)

    def matches(self, pane: int) -> tuple[str, list[Match] | None]:
        """A title and a pane's detections against its partner's; or why there are none."""
        trace, partner = self.views[pane].trace, self.partner(pane, detecting=True)
        if trace.found is None:
            return "This model detects nothing", None
        if self.colouring.against == TRUTH:
            name, theirs = "the true labels", self.truths.get(trace.subject)
            if theirs is None:
                return "This file has no true labels", None
        elif partner is None or (theirs := self.views[partner].trace.found) is None:
            return "No other pane has detections on this file", None
        else:
            name = LETTERS[partner]
        return f"Detections against {name}", match(trace.found, theirs, len(trace.subject.cloud))

    def _pca(self, pane: int, features: FeatureMap) -> Painted:
        basis = self.bases.of(features.space)
        colours = as_colours(features.spread(basis.project(features.values)))
        others = {LETTERS[other]: view.features for other, view in self.views.items() if other != pane}
        shared = [letter for letter, other in others.items() if other.space == features.space]
        aligned = [letter for letter, other in others.items() if other.subject is features.subject]
        note = f", basis shared with {', '.join(shared)}" if shared else ""
        note = note or (f", aligned with {', '.join(aligned)}" if aligned else "")
        legend = Legend(
            f"PCA: {basis.explained.sum():.0%} of the variance{note}", explained=tuple(basis.explained)
        )
        return Painted((255 * colours).astype(np.uint8), legend)

    def _sample(self, space: Space) -> ndarray:
        """A sample of the features of all panes in a space, so that they have one scale."""
        return np.vstack(
            [view.features.sample for view in self.views.values() if view.features.space == space]
        )

    def _channel(self, _: int, features: FeatureMap) -> Painted | str:
        channel = self.colouring.channel
        if channel >= features.width:
            return f"This model has channels 0 to {features.width - 1}"
        reach = float(np.quantile(abs(self._sample(features.space)[:, channel]), 0.99)) or 1
        values = features.spread(features.stored[:, channel].astype(np.float32))
        return graded(values, f"Channel {channel}", -reach, reach, legends.PARTING)

    def _norm(self, _: int, features: FeatureMap) -> Painted:
        ends = np.quantile(np.linalg.norm(self._sample(features.space), axis=1), [0.01, 0.99])
        return graded(features.lengths(features.values), "Norm", *ends.tolist())

    def _nearest_centre(self, space: Space) -> tuple[ndarray, ndarray]:
        """k-means as a linear score, which can come before interpolation: the nearest centre has the highest."""
        sample = self.bases.sample(space)
        sample = sample[:: 1 + len(sample) // _CLUSTERED]
        with warnings.catch_warnings(
            action="ignore"
        ):  # of empty clusters, when a file has few distinct features
            centres = kmeans2(sample, min(self.colouring.clusters, len(sample)), minit="++", rng=0)[0]
        return centres.T.astype(np.float32), -np.square(centres).sum(1).astype(np.float32) / 2

    def _clusters(self, _: int, features: FeatureMap) -> Painted:
        # Clusters take the colours of those that they most overlap. Panes of one space are numbered on one file.
        own = next(view.features for view in self.views.values() if view.features.space == features.space)
        count, lead = self.colouring.clusters, self.bases.lead(own)
        (weights, bias), (lead_weights, lead_bias) = map(self._nearest_centre, (own.space, lead.space))
        ours, theirs = (
            (own.sample @ weights + bias).argmax(1),
            (lead.sample @ lead_weights + lead_bias).argmax(1),
        )
        shared = np.bincount(ours * count + theirs, minlength=count * count).reshape(count, count)
        numbers = linear_sum_assignment(shared, maximize=True)[1]
        groups = numbers[features.spread(features.values @ weights + bias).argmax(1)]
        shares = np.bincount(groups, minlength=count) / len(groups)
        swatches = [(colour, f"{share:.0%}") for colour, share in zip(legends.CATEGORIES, shares)]
        return sorted_into(
            groups, f"{count} clusters (k-means), with their shares of the fragments", swatches
        )

    def _difference(self, pane: int, features: FeatureMap) -> Painted | str:
        if (partner := self.partner(pane)) is None:
            return "No other pane shows this file"
        other = self.views[partner].features
        how = "" if other.space == features.space else " after alignment"
        title = f"Difference from {LETTERS[partner]}{how}, in units of the features' spread"
        distances = measures.difference(features, other)
        return graded(distances, title, 0, max(1, np.ceil(np.quantile(distances, 0.95))))

    def _similarity(self, _: int, features: FeatureMap) -> Painted | str:
        if self.picked is None:
            return "Click a point to see what is like it"
        (subject, fragment), space = self.picked, features.space
        holders = [
            trace.map(space.stage, space.stream)
            for trace in self.bases.traces
            if (trace.subject, trace.weights) == (subject, space.weights)
            and space.stream in trace.stages[space.stage]
        ]
        if not holders:
            return f"No pane shows {subject.name} with this model"
        vector = (features if features.subject is subject else holders[0]).at(np.array([fragment]))[0]
        cosines = measures.similarity(features, vector, self.bases.of(space).mean)
        title = "Cosine similarity to the picked point"
        if subject is not features.subject:
            title += f" of {subject.name}"
        return graded(cosines, title, -1, 1, legends.PARTING)

    def _winners(self, pane: int, _: FeatureMap) -> Painted | str:
        trace = self.views[pane].trace
        if not trace.wins.any():
            return "The global block had nothing to pool"
        alike = [
            each.wins[each.wins > 0]
            for each, _ in self.views.values()
            if each.pooled_over == trace.pooled_over
        ]
        most = np.ceil(np.quantile(np.concatenate(alike), 0.95))
        painted = graded(trace.wins, f"Channels won in the global max over {trace.pooled_over}", 1, most)
        lost = legends.as_bytes([legends.BLANK])
        legend = replace(painted.legend, swatches=[(legends.BLANK, "none")])
        return Painted(np.where(trace.wins[:, None] > 0, painted.colours, lost), legend, trace.wins)

    def _detections(self, pane: int, features: FeatureMap) -> Painted | str:
        title, matches = self.matches(pane)
        if matches is None:
            return title
        groups, counts = np.full(len(features.subject.cloud), -1), Counter(each.verdict for each in matches)
        for each in reversed(matches):
            groups[each.found.fragments] = VERDICTS.index(each.verdict)
        swatches = [(colour, f"{counts[verdict]} {verdict}") for verdict, colour in VERDICT_COLOURS.items()]
        return sorted_into(groups, title, swatches)
