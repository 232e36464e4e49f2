"""The 2D view."""

from collections.abc import Callable, Hashable
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal

from rendscope_app.document import Document
from rendscope_app.picking import pick_at
from rendscope_app.selection import Pick
from rendscope_app.stages import Layer
from rendscope_app.state import State
from rendscope_app.theme import Theme
from rendscope_app.views import sheet_layers
from rendscope_app.views.plane_view import PlaneView
from rendscope_app.views.sheet_layers import Items

PICK_PIXELS = 8
_DEPTHS = [
    Layer.ANNOTATION,
    Layer.REGIONS,
    Layer.DRAWING,
    Layer.FEATURES,
    Layer.FRAGMENTS,
    Layer.GRAPH,
    Layer.DETECTIONS,
    "selection",
]


class SheetView(PlaneView):
    hovered = Signal(object, object)  # the pick or None, and the sheet point or None

    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__(pg.ViewBox(enableMenu=False, defaultPadding=0.04))
        self._state = state
        # For each layer: what its items were made from, and the items. They are kept while that stays the same.
        self.layers: dict[Layer | str, tuple[Hashable, Items]] = {}
        self._document: Document | None = None
        self._ranges: WeakKeyDictionary[Document, QRectF] = WeakKeyDictionary()
        self._made_from: tuple[Any, Any] = None, None
        self.set_theme(theme)
        state.content_changed.connect(self._show_content)
        for signal in (state.look_changed, state.filter_changed, state.selection_changed):
            signal.connect(self._redraw)
        state.zoom_requested.connect(self.zoom_to_selection)
        self.scene().sigMouseClicked.connect(self._clicked)
        self._hover = pg.SignalProxy(self.scene().sigMouseMoved, rateLimit=30, slot=self._moved)

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self.setBackground(theme.paper)
        self._redraw()

    def fit(self) -> None:
        if outline := self._state.outline:
            self.box.setRange(QRectF(*(-outline.size / 2), *outline.size))

    def zoom_to_selection(self) -> None:
        if self._state.highlight:
            low, high = self._state.highlight.extent
            side = 2.2 * (high - low).max()
            self.box.setRange(QRectF(QPointF(*(low + high - side) / 2), QSizeF(side, side)))

    def _show_content(self) -> None:
        state = self._state
        if self._document:
            self._ranges[self._document] = self.box.targetRect()
        if state.outline is not self._made_from[0]:
            self._drop(*self.layers)
            if state.current and state.current is not self._document and state.current in self._ranges:
                self.box.setRange(self._ranges[state.current], padding=0)
            else:
                self.fit()
        elif state.results is not self._made_from[1]:
            self._drop(*(set(self.layers) - {Layer.DRAWING, Layer.ANNOTATION}))
        self._document, self._made_from = (
            state.current if state.outline else None,
            (state.outline, state.results),
        )
        self._redraw()

    def _drop(self, *layers: Layer | str) -> None:
        for layer in layers:
            for item in self.layers.pop(layer, (None, []))[1]:
                self.box.removeItem(item)

    def _redraw(self) -> None:
        state, theme = self._state, self._theme
        outline, results, chosen = state.outline, state.results, state.highlight
        if state.current is None or outline is None:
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
                state.selection,
                lambda: sheet_layers.selection(chosen, results, theme) if chosen else [],
            ),
        }
        if results:
            shown = state.shown_detections()
            makers |= {
                Layer.REGIONS: (None, lambda: sheet_layers.regions(results)),
                Layer.GRAPH: (None, lambda: sheet_layers.graph(outline, results, theme)),
                Layer.FRAGMENTS: (None, lambda: sheet_layers.fragments(outline, results)),
                Layer.FEATURES: (stage, lambda: sheet_layers.features(outline, results, stage, theme)),
                Layer.DETECTIONS: (shown.tobytes(), lambda: sheet_layers.detections(results, shown)),
            }
        for layer, (key, make) in makers.items():
            visible = layer == "selection" or layer in state.drawn_layers
            if visible and self.layers.get(layer, (None,))[0] != (key, theme):
                self._drop(layer)
                self.layers[layer] = (key, theme), make()
                for item in self.layers[layer][1]:
                    item.setZValue(_DEPTHS.index(layer))
                    self.box.addItem(item, ignoreBounds=True)
            for item in self.layers.get(layer, (None, []))[1]:
                item.setVisible(visible)

    def _pick(self, position: QPointF) -> tuple[Pick | None, np.ndarray]:
        state, point = self._state, np.array(self.box.mapSceneToView(position).toTuple())
        radius = PICK_PIXELS * self.box.viewPixelSize()[0]
        pick = (
            pick_at(state.current, state.drawn_layers, state.shown_detections(), point, radius)
            if state.current
            else None
        )
        return pick, point

    def _clicked(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._state.select(self._pick(event.scenePos())[0], zoom=event.double())

    def _moved(self, arguments: tuple[QPointF]) -> None:
        if not self.scene().dragButtons:
            self.hovered.emit(*self._pick(arguments[0]))
