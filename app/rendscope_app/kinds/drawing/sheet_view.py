"""The 2D view of a drawing."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt

from rendscope_app.kinds.drawing.layers import LAYERS
from rendscope_app.kinds.drawing.reviewer import DrawingReviewer, Tool
from rendscope_app.kinds.drawing.sheet_tools import SheetTools
from rendscope_app.ui.plane_view import PlaneView
from rendscope_app.ui.theme import Theme


class SheetView(PlaneView):
    def __init__(self, reviewer: DrawingReviewer, theme: Theme) -> None:
        super().__init__(tools := SheetTools(reviewer, self), theme)
        self._reviewer, self.tools, state = reviewer, tools, reviewer.state
        self._keys: dict[str, Hashable] = {}  # by each layer's name: what its items were drawn from
        self._made_from: tuple[Any, Any] = None, None
        state.content_changed.connect(self._show_content)
        for signal in (state.look_changed, state.filter_changed, state.selection_changed):
            signal.connect(self.rebuild)
        state.zoom_requested.connect(self.zoom_to_selection)
        reviewer.tool_changed.connect(self._show_cursor)
        self._hover = pg.SignalProxy(self.scene().sigMouseMoved, rateLimit=60, slot=self._moved)

    def fit(self) -> None:
        if outline := self._reviewer.outline:
            self.frame(np.outer([-0.5, 0.5], outline.size))

    def zoom_to_selection(self) -> None:
        if (document := self._reviewer.document) and document.highlight:
            self.frame(document.highlight.surroundings)

    def _show_content(self) -> None:
        document = self._reviewer.document
        outline, results = (document.outline, document.results) if document else (None, None)
        for layer in LAYERS:
            if outline is not self._made_from[0] or (
                layer.needs_results and results is not self._made_from[1]
            ):
                self.set_group(layer.name, [])
                self._keys.pop(layer.name, None)
        if outline is not self._made_from[0]:
            self.fit()
        self._made_from = outline, results
        self.rebuild()

    def rebuild(self) -> None:
        if not (document := self._reviewer.document):
            return
        for depth, layer in enumerate(LAYERS):
            visible = document.state.shows(layer)
            if visible and self._keys.get(layer.name) != (key := (layer.key(document), self.theme)):
                self._keys[layer.name] = key
                self.set_group(layer.name, layer.draw(document, self.theme), depth)
            for item in self.groups.get(layer.name, ()):
                item.setVisible(visible)

    def _show_cursor(self) -> None:
        aims = self._reviewer.tool != Tool.SELECT
        self.viewport().setCursor(Qt.CursorShape.CrossCursor if aims else Qt.CursorShape.ArrowCursor)

    def _moved(self, arguments: tuple[QPointF]) -> None:
        if not self.scene().dragButtons:
            self.tools.hover(arguments[0])
