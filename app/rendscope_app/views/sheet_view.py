"""The 2D view."""

from collections.abc import Callable, Hashable
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal

from rendscope_app.reviewer import Reviewer, Tool
from rendscope_app.stages import Layer
from rendscope_app.state import State
from rendscope_app.theme import Theme
from rendscope_app.views import sheet_layers
from rendscope_app.views.plane_view import PlaneView
from rendscope_app.views.sheet_layers import Items
from rendscope_app.views.sheet_tools import SheetTools

_DEPTHS = [
    Layer.ANNOTATION,
    Layer.REGIONS,
    Layer.DRAWING,
    Layer.FEATURES,
    Layer.FRAGMENTS,
    Layer.GRAPH,
    Layer.DETECTIONS,
    "marks",
    "selection",
]


class SheetView(PlaneView):
    hovered = Signal(object, object)  # the pick or None, and the sheet point or None

    def __init__(self, state: State, reviewer: Reviewer, theme: Theme) -> None:
        super().__init__(tools := SheetTools(state, reviewer, theme))
        self._state, self._reviewer, self.tools = state, reviewer, tools
        # For each layer: what its items were made from, and the items. They are kept while that stays the same.
        self.layers: dict[Layer | str, tuple[Hashable, Items]] = {}
        self._made_from: tuple[Any, Any] = None, None
        self.set_theme(theme)
        state.content_changed.connect(self._show_content)
        for signal in (state.look_changed, state.filter_changed, state.selection_changed):
            signal.connect(self._redraw)
        state.zoom_requested.connect(self.zoom_to_selection)
        reviewer.tool_changed.connect(self._show_cursor)
        tools.hovered.connect(self.hovered)
        self._hover = pg.SignalProxy(self.scene().sigMouseMoved, rateLimit=60, slot=self._moved)

    def set_theme(self, theme: Theme) -> None:
        self._theme = self.tools.theme = theme
        self.setBackground(theme.paper)
        self._redraw()

    def fit(self) -> None:
        if outline := self._state.outline:
            self.box.setRange(QRectF(*(-outline.size / 2), *outline.size))

    def zoom_to_selection(self) -> None:
        if self._state.highlight:
            low, high = self._state.highlight.extent
            # A small symbol is judged with some of its surroundings.
            side = max(1.2 * (high - low).max(), min(4 * (high - low).max(), 0.5), 1e-9)
            self.box.setRange(QRectF(QPointF(*(low + high - side) / 2), QSizeF(side, side)))

    def _show_content(self) -> None:
        state = self._state
        if state.outline is not self._made_from[0]:
            self._drop(*self.layers)
            self.fit()
        elif state.results is not self._made_from[1]:
            self._drop(*(set(self.layers) - {Layer.DRAWING, Layer.ANNOTATION}))
        self._made_from = state.outline, state.results
        self._redraw()

    def _drop(self, *layers: Layer | str) -> None:
        for layer in layers:
            for item in self.layers.pop(layer, (None, []))[1]:
                self.box.removeItem(item)

    def _redraw(self) -> None:
        state, theme = self._state, self._theme
        outline, results, chosen = state.outline, state.results, state.highlight
        if state.current is None or outline is None or (takeoff := state.takeoff) is None:
            return
        hidden, colouring, stage = state.current.hidden_layers, state.colouring, state.feature_stage
        makers: dict[Layer | str, tuple[Hashable, Callable[[], Items]]] = {
            Layer.DRAWING: (
                (hidden, colouring),
                lambda: sheet_layers.drawing(outline, hidden, colouring, theme),
            ),
            Layer.ANNOTATION: (
                (hidden, colouring),
                lambda: sheet_layers.annotation(outline, hidden, colouring, theme),
            ),
            "selection": (
                chosen,
                lambda: sheet_layers.selection(chosen, results, theme) if chosen else [],
            ),
            Layer.DETECTIONS: (state.shown, lambda: sheet_layers.detections(state.shown, theme)),
            "marks": (
                (takeoff.review.area, takeoff.review.measures, takeoff.mm_per_unit, state.unit),
                lambda: sheet_layers.marks(outline, takeoff, state.unit, theme),
            ),
        }
        if results:
            makers |= {
                Layer.REGIONS: (None, lambda: sheet_layers.regions(results)),
                Layer.GRAPH: (None, lambda: sheet_layers.graph(results, theme)),
                Layer.FRAGMENTS: (None, lambda: sheet_layers.fragments(results)),
                Layer.FEATURES: (stage, lambda: sheet_layers.features(results, stage, theme)),
            }
        for layer, (key, make) in makers.items():
            visible = isinstance(layer, str) or layer in state.drawn_layers
            if visible and self.layers.get(layer, (None,))[0] != (key, theme):
                self._drop(layer)
                self.layers[layer] = (key, theme), make()
                for item in self.layers[layer][1]:
                    item.setZValue(_DEPTHS.index(layer))
                    self.box.addItem(item, ignoreBounds=True)
            for item in self.layers.get(layer, (None, []))[1]:
                item.setVisible(visible)

    def _show_cursor(self) -> None:
        aims = self._reviewer.tool != Tool.SELECT
        self.viewport().setCursor(Qt.CursorShape.CrossCursor if aims else Qt.CursorShape.ArrowCursor)

    def _moved(self, arguments: tuple[QPointF]) -> None:
        if not self.scene().dragButtons:
            self.tools.hover(arguments[0])
