"""What the views and panels of a part share: the selection, the section plane, and the colours."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy import ndarray
from PySide6.QtCore import QObject, Signal

from rendscope.recognition.cuts import colour_of
from rendscope_app.parts.opened import Body, PartResults
from rendscope_app.stages import Layer
from rendscope_app.state import State
from rendscope_app.theme import Theme, category, rgb


@dataclass(frozen=True)
class Choice:
    """A face, perhaps with a point on it, or else some features."""

    face: int  # the one that the 2D view lays flat
    features: tuple[int, ...] = ()
    node: int | None = None
    fragment: int | None = None


@dataclass(frozen=True)
class Section:
    """What lies beyond `place` along the axis is cut away, or with `flipped` what lies before it."""

    axis: int
    place: float  # from 0 to 1 across the part
    flipped: bool = False


class Look(QObject):
    content_changed = Signal()
    changed = Signal()  # how the part is drawn
    chosen = Signal()
    zoom_requested = Signal()

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.state = state
        self.body: Body | None = None
        self.results: PartResults | None = None
        self.choice: Choice | None = None
        self.section: Section | None = None
        self.see_through = False
        state.content_changed.connect(self.follow)
        state.look_changed.connect(self.changed)
        state.filter_changed.connect(self._refilter)

    def follow(self) -> None:
        opened = self.state.current.part if self.state.current else None
        self.body, self.results = (opened.body, opened.results) if opened else (None, None)
        self.choice = None
        self.content_changed.emit()
        self.changed.emit()
        self.chosen.emit()

    @property
    def layers(self) -> set[Layer]:
        return self.state.layers if self.results else {Layer.ANNOTATION}

    def shown_features(self) -> list[int]:
        features = self.results.analysis.features if self.results else []
        return [number for number, each in enumerate(features) if each.score >= self.state.threshold]

    def feature_at(self, face: int) -> int | None:
        if self.results is None or (number := int(self.results.feature_of_face[face])) < 0:
            return None
        return number if self.results.analysis.features[number].score >= self.state.threshold else None

    def _refilter(self) -> None:
        self.changed.emit()
        if self.choice and not set(self.choice.features) <= set(self.shown_features()):
            self.choose(None)

    def choose(self, choice: Choice | None, zoom: bool = False) -> None:
        self.choice = choice
        self.chosen.emit()
        if zoom:
            self.zoom_requested.emit()

    def set_section(self, section: Section | None) -> None:
        self.section = section
        self.changed.emit()

    def set_see_through(self, on: bool) -> None:
        self.see_through = on
        self.changed.emit()

    def plane(self) -> ndarray:
        """(4,) a point p of the view's frame is cut away where plane · (p, 1) > 0."""
        if self.section is None or self.body is None:
            return np.array([0.0, 0, 0, -1])
        axis, reach = self.section.axis, self.body.boxes[:, 1, self.section.axis].clip(max=0.5).max()
        return np.r_[np.eye(3)[axis], -1.002 * reach * (2 * self.section.place - 1)] * (
            -1 if self.section.flipped else 1
        )

    @property
    def capped(self) -> bool:
        return bool(self.section and self.body and self.body.closed and not self.see_through)

    def surface_of(self, face: int) -> int:
        """-1 until there are results, and for a face with no mesh."""
        return int(self.results.analysis.prepared.graph.surfaces.of_face[face]) if self.results else -1

    def faces_with(self, face: int) -> ndarray:
        """The pieces that an exporter made of one surface are picked together."""
        if self.results is None or self.surface_of(face) < 0:
            return np.array([face])
        return np.flatnonzero(self.results.analysis.prepared.graph.surfaces.of_face == self.surface_of(face))

    def chosen_faces(self) -> ndarray:
        if self.choice is None:
            return np.zeros(0, int)
        if self.results and self.choice.features:
            return np.flatnonzero(np.isin(self.results.feature_of_face, self.choice.features))
        return self.faces_with(self.choice.face)

    def face_colours(self, theme: Theme) -> ndarray:
        """(F, 3)."""
        assert self.body
        part, results = self.body.part, self.results
        colours = np.tile(rgb("#8b93a1" if theme.dark else "#d5d9e0"), (part.faces, 1))
        if Layer.REGIONS in self.layers:
            kinds = np.array([rgb(category(kind)) for kind in range(part.shapes.kind.max() + 1)])
            colours = 0.5 * colours + 0.5 * kinds[part.shapes.kind]
        if results and Layer.DETECTIONS in self.layers:
            for number in self.shown_features():
                feature = results.analysis.features[number]
                colours[list(feature.faces)] = rgb(colour_of(feature.label))
        return colours

    def fragment_colours(self, theme: Theme) -> ndarray | None:
        """(P, 3), or None if no fragments are shown."""
        if self.results and Layer.FEATURES in self.layers:
            return self.results.projections[self.state.feature_stage].colours
        if self.results and Layer.FRAGMENTS in self.layers:
            return np.broadcast_to(rgb(theme.accent), self.results.cloud.points.shape)
        return None
