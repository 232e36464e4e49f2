"""A person's choices about a part's features, laid over whatever the model finds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy import ndarray

from rendscope.errors import RendscopeError
from rendscope.geometry.part import Part
from rendscope.ragged import max_by, min_by
from rendscope.recognition.cuts import STOCK, UNKNOWN, Feature, like_features
from rendscope.recognition.sizes import measure

if TYPE_CHECKING:
    from rendscope.recognition.part_analysis import PartAnalysis
    from rendscope.workspace.review import Origin, Status

_SAME_PLACE = 2e-3  # of the part's longest side, as another mesh of a round face has slightly other bounds


@dataclass(frozen=True)
class ReviewedFeature(Feature):
    origin: Origin = "model"
    status: Status = "open"

    def record(self) -> dict[str, Any]:
        return super().record() | {"status": self.status, "origin": self.origin}


class Choice(NamedTuple):
    label: str
    status: Status
    origin: Origin
    score: float
    faces: tuple[int, ...]


def _marks(part: Part) -> ndarray:
    """(F, 6): each face's bounds. Numbers will not do, as programs renumber faces when they save."""
    return np.column_stack(
        [by(part.vertex_face, x, part.faces) for by in (min_by, max_by) for x in part.vertices.T]
    )


def _measured(analysis: PartAnalysis, choice: Choice, network_label: str) -> ReviewedFeature:
    graph = analysis.prepared.graph
    members = np.unique(graph.surfaces.of_face[list(choice.faces)])
    try:
        size, position, direction = measure(graph, choice.label, members)
    except (ValueError, IndexError):  # these faces do not have that class's shape
        size, position, direction = measure(graph, UNKNOWN, members)
    sizes = {name: float(f"{value:.9g}") for name, value in size.items()}
    x, y, z, u, v, w = (np.r_[position, direction].round(9) + 0).tolist()
    facts = choice.label, choice.score, choice.faces, sizes, (x, y, z), (u, v, w), network_label
    return ReviewedFeature(*facts, choice.origin, choice.status)


def added_feature(analysis: PartAnalysis, label: str, faces: Sequence[int]) -> ReviewedFeature:
    """A feature of these faces, and of the other pieces of their surfaces."""
    of_face = analysis.prepared.graph.surfaces.of_face
    if not len(faces) or of_face[list(faces)].min() < 0:
        raise RendscopeError("a feature needs faces that have exact surfaces")
    whole = tuple(np.flatnonzero(np.isin(of_face, of_face[list(faces)])).tolist())
    return _measured(analysis, Choice(label, "accepted", "person", 1.0, whole), STOCK)


@dataclass(frozen=True)
class PartReview:
    choices: tuple[Choice, ...] = ()
    unplaced: tuple[dict[str, Any], ...] = ()  # saved choices whose faces the part lacks now

    def decided(
        self, features: Sequence[ReviewedFeature], status: Status, label: str | None = None
    ) -> PartReview:
        """The status `open` takes a choice back. A face keeps only the latest choice that is about it."""
        faces = {face for feature in features for face in feature.faces}
        kept = [choice for choice in self.choices if faces.isdisjoint(choice.faces)]
        new = [
            Choice(label or f.label, status, f.origin, f.score, f.faces) for f in features if status != "open"
        ]
        return replace(self, choices=(*kept, *new))

    def features(self, analysis: PartAnalysis, threshold: float) -> list[ReviewedFeature]:
        """The choices, rejected ones too, and the other features that reach `threshold`; like ones together."""
        found, of_face = (
            {each.faces: each for each in analysis.features},
            analysis.prepared.graph.surfaces.of_face,
        )
        taken = {face for choice in self.choices for face in choice.faces}
        features = [
            ReviewedFeature(**vars(each))
            for each in analysis.features
            if each.score >= threshold and 2 * len(taken.intersection(each.faces)) <= len(each.faces)
        ]
        for choice in self.choices:
            if (own := found.get(choice.faces)) and own.label == choice.label:
                features.append(ReviewedFeature(**vars(own), origin=choice.origin, status=choice.status))
            elif of_face[list(choice.faces)].min() >= 0:
                features.append(_measured(analysis, choice, own.network_label if own else STOCK))
        features.sort(key=lambda feature: feature.faces)
        return [features[row] for rows in like_features(features).values() for row in rows]

    def record(self, part: Part) -> dict[str, Any]:
        """In the form of a drawing's review, with faces for curves, so that one check and one merge serve both."""
        marks, rows = _marks(part), list(self.unplaced)
        for choice in self.choices:
            own, fields = marks[list(choice.faces)], choice._asdict()
            places = {
                "box": [*own[:, :2].min(0).tolist(), *own[:, 3:5].max(0).tolist()],
                "curves": own.tolist(),
            }
            rows.append({"sources": list(map(str, fields.pop("faces")))} | fields | places)
        return {"choices": rows} if rows else {}

    @staticmethod
    def of(record: dict[str, Any], part: Part) -> PartReview:
        marks, reach = _marks(part), _SAME_PLACE * np.ptp(part.vertices, axis=0).max()
        choices, unplaced = [], []
        for row in record.get("choices", []):
            gaps = abs(marks - np.array(row["curves"], float)[:, None]).max(2)
            # Of faces with the same bounds, the one that still has its number is meant.
            renumbered = ~np.isin(np.arange(part.faces).astype(str), row["sources"])
            faces = np.unique((gaps + renumbered * reach / 100).argmin(1))
            if gaps.min(1).max() > reach:
                unplaced.append(row)
                continue
            choices.append(
                Choice(
                    str(row["label"]),
                    row["status"],
                    row["origin"],
                    float(row["score"]),
                    tuple(faces.tolist()),
                )
            )
        return PartReview(tuple(choices), tuple(unplaced))
