"""What the views of a part share: the section plane, and how the part looks."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy import ndarray
from PySide6.QtCore import QObject, Signal

from rendscope_app.kinds.part.body import Body, PartResults
from rendscope_app.kinds.part.document import PartDocument
from rendscope_app.model.state import State


@dataclass(frozen=True)
class Section:
    """What lies beyond `place` along the axis is cut away, or with `flipped` what lies before it."""

    axis: int
    place: float  # from 0 to 1 across the part
    flipped: bool = False


class PartViewModel(QObject):
    changed = Signal()  # how the part is drawn

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.state, self.see_through = state, False
        self.section: Section | None = None
        for signal in (state.content_changed, state.look_changed, state.filter_changed):
            signal.connect(self.changed)

    @property
    def document(self) -> PartDocument | None:
        return PartDocument.in_sight(self.state)

    @property
    def body(self) -> Body | None:
        return self.document.body if self.document else None

    @property
    def results(self) -> PartResults | None:
        return self.document.results if self.document else None

    @property
    def chosen_faces(self) -> list[int]:
        return self.document.faces_of(self.state.selection) if self.document else []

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
        plane = np.r_[np.eye(3)[axis], -1.002 * reach * (2 * self.section.place - 1)]
        return -plane if self.section.flipped else plane

    @property
    def capped(self) -> bool:
        return bool(self.section and self.body and self.body.closed and not self.see_through)
