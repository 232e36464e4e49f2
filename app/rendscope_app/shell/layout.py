"""The window's layout and each document's cameras, as plain data for a workspace."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from PySide6.QtCore import QObject

from rendscope_app.model.document import Document
from rendscope_app.model.stages import EVERY_STAGE, family_of
from rendscope_app.model.state import State
from rendscope_app.ui.page import Page

# A layout is not worth refusing a workspace for, so a part of it that makes no sense is passed over.
_NONSENSE = ValueError, TypeError, LookupError, AttributeError, OverflowError
_FIRST_LAYERS = "DRAWING", "ANNOTATION", "GRAPH", "REGIONS", "FRAGMENTS", "FEATURES", "DETECTIONS"


def upgraded(saved: dict[str, Any]) -> dict[str, Any]:
    """Version 0.1 listed the layers that were on, and each page's splitters in order, with its views' second."""
    if "pages" in saved:
        return saved
    pages = {
        name: {"views": sizes[1], "hidden": [] if all(sizes[1]) else ["second view"], "tab": saved["tab"]}
        for name, sizes in saved["splits"].items()
        if len(sizes) > 1
    }
    return saved | {"pages": pages, "ticks": {name: name in saved["layers"] for name in _FIRST_LAYERS}}


class Layout(QObject):
    def __init__(self, state: State, pages: dict[str, Page], page_of: Callable[[Document], Page]) -> None:
        """`pages` are those that have been built so far."""
        super().__init__(state)
        self._state, self._pages, self._page_of = state, pages, page_of
        self._viewed: Document | None = None
        self._waiting: dict[str, Any] = {}  # for pages that have not been in sight since
        state.leaving.connect(self._note_cameras)
        state.arrived.connect(self._arrive)

    def _note_cameras(self) -> None:
        if self._viewed and self._viewed is self._state.current:
            self._viewed.view["cameras"] = [view.viewpoint() for view in self._page_of(self._viewed).views]

    def _arrive(self) -> None:
        document, before = self._state.current, self._viewed
        self._viewed = document if document and document.loaded else None
        if self._viewed and self._viewed is not before:
            self.apply(page := self._page_of(self._viewed))
            with suppress(*_NONSENSE):
                for view, viewpoint in zip(page.views, self._viewed.view.get("cameras", [])):
                    view.set_viewpoint(viewpoint)

    def apply(self, page: Page) -> None:
        with suppress(*_NONSENSE):
            page.restore(self._waiting.pop(page.NAME))

    def record(self) -> dict[str, Any]:
        state = self._state
        self._note_cameras()
        return {
            "current": state.documents.index(state.current) if state.current else 0,
            "stage": state.wanted_stage,
            "ticks": dict(state.ticks),
            "colouring": state.colouring,
            "hidden_classes": sorted(state.hidden_classes),
            "unit": state.unit,
            "pages": {page.NAME: page.record() for page in self._pages.values() if page.NAME} | self._waiting,
        }

    def restore(self, saved: dict[str, Any]) -> None:
        from rendscope.geometry.measuring import UNITS

        state = self._state
        with suppress(*_NONSENSE):
            state.unit = next(unit for unit in (saved["unit"], state.unit) if unit in UNITS)
            state.colouring = str(saved["colouring"])
            saved = upgraded(saved)
            self._waiting = dict(saved["pages"])
            if family_of(saved["stage"]) in EVERY_STAGE:
                state.wanted_stage, state.ticks = saved["stage"], dict(saved["ticks"])
            state.show(state.documents[saved["current"]])
