"""The 2D view of a drawing."""

from collections.abc import Hashable
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt

from rendscope_app.kinds.drawing.layers import LAYERS, Items
from rendscope_app.kinds.drawing.reviewer import DrawingReviewer, Tool
from rendscope_app.kinds.drawing.sheet_tools import SheetTools
from rendscope_app.ui.plane_view import PlaneView
from rendscope_app.ui.theme import Theme


class SheetView(PlaneView):
    def __init__(self, reviewer: DrawingReviewer, theme: Theme) -> None:
        super().__init__(tools := SheetTools(reviewer, theme))
        self._state, self._reviewer, self.tools, state = reviewer.state, reviewer, tools, reviewer.state
        # By each layer's name: what its items were made from, and the items.
        self.layers: dict[str, tuple[Hashable, Items]] = {}
        self._made_from: tuple[Any, Any] = None, None
        self.set_theme(theme)
        state.content_changed.connect(self._show_content)
        for signal in (state.look_changed, state.filter_changed, state.selection_changed):
            signal.connect(self._redraw)
        state.zoom_requested.connect(self.zoom_to_selection)
        reviewer.tool_changed.connect(self._show_cursor)
        self._hover = pg.SignalProxy(self.scene().sigMouseMoved, rateLimit=60, slot=self._moved)

    def set_theme(self, theme: Theme) -> None:
        self._theme = self.tools.theme = theme
        self.setBackground(theme.paper)
        self._redraw()

    def fit(self) -> None:
        if outline := self._reviewer.outline:
            self.box.setRange(QRectF(*(-outline.size / 2), *outline.size))

    def zoom_to_selection(self) -> None:
        if (document := self._reviewer.document) and document.highlight:
            self.box.setRange(QRectF(*(QPointF(*corner) for corner in document.highlight.surroundings)))

    def _show_content(self) -> None:
        document = self._reviewer.document
        outline, results = (document.outline, document.results) if document else (None, None)
        if outline is not self._made_from[0]:
            self._drop(*self.layers)
            self.fit()
        elif results is not self._made_from[1]:
            self._drop(*(layer.name for layer in LAYERS if layer.needs_results))
        self._made_from = outline, results
        self._redraw()

    def _drop(self, *names: str) -> None:
        for name in names:
            for item in self.layers.pop(name, (None, []))[1]:
                self.box.removeItem(item)

    def _redraw(self) -> None:
        if not (document := self._reviewer.document):
            return
        for depth, layer in enumerate(LAYERS):
            visible = self._state.shows(layer)
            if visible and self.layers.get(layer.name, (None,))[0] != (
                key := (layer.key(document), self._theme)
            ):
                self._drop(layer.name)
                self.layers[layer.name] = key, layer.draw(document, self._theme)
                for item in self.layers[layer.name][1]:
                    item.setZValue(depth)
                    self.box.addItem(item, ignoreBounds=True)
            for item in self.layers.get(layer.name, (None, []))[1]:
                item.setVisible(visible)

    def _show_cursor(self) -> None:
        aims = self._reviewer.tool != Tool.SELECT
        self.viewport().setCursor(Qt.CursorShape.CrossCursor if aims else Qt.CursorShape.ArrowCursor)

    def _moved(self, arguments: tuple[QPointF]) -> None:
        if not self.scene().dragButtons:
            self.tools.hover(arguments[0])
