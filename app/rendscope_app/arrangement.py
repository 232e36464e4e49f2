"""The window's layout and each document's cameras, as plain data for a workspace."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QSplitter, QWidget

from rendscope_app import stages
from rendscope_app.document import Document
from rendscope_app.stages import Layer
from rendscope_app.state import COLOURINGS

if TYPE_CHECKING:
    from rendscope_app.window import Window

# A layout is not worth refusing a workspace for, so a part of it that makes no sense is passed over.
_NONSENSE = ValueError, TypeError, LookupError, AttributeError, OverflowError


def _name_of(page: QWidget) -> str:
    return page.objectName() or type(page).__name__


class Arrangement(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._state = window, window.state
        self._viewed: Document | None = None
        self._splits: dict[str, Any] = {}  # for pages that are not built yet
        window.state.leaving.connect(self._note_cameras)
        window.state.arrived.connect(self._arrive)

    def _note_cameras(self) -> None:
        if self._viewed and self._viewed is self._state.current:
            self._viewed.view = {"cameras": [view.viewpoint() for view in self._window.views]}

    def _arrive(self) -> None:
        document, before = self._state.current, self._viewed
        page = self._window.pages.currentWidget() or self._window
        self._viewed = document if document and document.loaded else None
        with suppress(*_NONSENSE):
            for splitter, sizes in zip(page.findChildren(QSplitter), self._splits.pop(_name_of(page), [])):
                splitter.setSizes([int(size) for size in sizes])
        if self._viewed and self._viewed is not before:
            with suppress(*_NONSENSE):
                for view, viewpoint in zip(self._window.views, self._viewed.view.get("cameras", [])):
                    view.set_viewpoint(viewpoint)

    def record(self) -> dict[str, Any]:
        state, pages = self._state, self._window.pages
        self._note_cameras()
        splits = {
            _name_of(page): [splitter.sizes() for splitter in page.findChildren(QSplitter)]
            for page in map(pages.widget, range(pages.count()))
            if page
        }
        return {
            "current": state.documents.index(state.current) if state.current else 0,
            "stage": state.stage,
            "layers": sorted(layer.name for layer in state.layers),
            "colouring": state.colouring,
            "hidden_classes": sorted(state.hidden_classes),
            "unit": state.unit,
            "tab": self._window.tabs.currentIndex(),
            "splits": splits | self._splits,
        }

    def restore(self, saved: dict[str, Any]) -> None:
        from rendscope.geometry.measuring import UNITS

        state = self._state
        with suppress(*_NONSENSE):
            self._splits = dict(saved["splits"])
            state.hidden_classes = set(map(str, saved["hidden_classes"]))
            state.unit = next(unit for unit in (saved["unit"], state.unit) if unit in UNITS)
            state.colouring = COLOURINGS[COLOURINGS.index(saved["colouring"])]
            if saved["stage"] in stages.stage_names(state.blocks):
                state.stage, state.layers = saved["stage"], {Layer[name] for name in saved["layers"]}
            self._window.tabs.setCurrentIndex(saved["tab"])
            state.show(state.documents[saved["current"]])
