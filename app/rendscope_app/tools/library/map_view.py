"""The whole library as a map, with the gallery's documents marked on it."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from rendscope.retrieval import KINDS
from rendscope_app.tools.library.model import LibraryModel
from rendscope_app.ui.items import Dots
from rendscope_app.ui.plane_view import PICK_PIXELS, PlaneView
from rendscope_app.ui.theme import Theme, category, rgb

COLOURS = dict(zip(KINDS, map(category, (5, 6, 4))))


class MapView(PlaneView):
    hovered = Signal(str)

    def __init__(self, model: LibraryModel, theme: Theme) -> None:
        super().__init__(pg.ViewBox(enableMenu=False))
        self.setAccessibleName("Map of the library")
        self._model, self._pressed, self._fitted = model, QPointF(), True
        self.box.setAspectLocked(False)  # only nearness means anything, so the map may fill its pane
        self._dots: Dots | None = None
        self.marks = pg.ScatterPlotItem()
        self.marks.setZValue(1)
        self.box.addItem(self.marks)
        self.box.sigRangeChangedManually.connect(lambda: setattr(self, "_fitted", False))
        self.box.sigResized.connect(lambda: self.fit() if self._fitted else None)
        model.map_changed.connect(self._show_map)
        model.chosen_changed.connect(self._show_marks)
        self.set_theme(theme)

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self.setBackground(theme.paper)
        self._show_marks()

    def fit(self) -> None:
        self._fitted = True
        self.box.setRange(QRectF(-0.05, -0.05, 1.1, 1.1), padding=0)

    def _show_map(self) -> None:
        if self._dots:
            self.box.removeItem(self._dots)
        self._dots = None
        if laid := self._model.map:
            colours = np.array([rgb(colour) for colour in COLOURS.values()])[laid.kinds]
            self._dots = Dots(laid.places, colours, 0.2 / len(laid.ids) ** 0.5, (0.8, 3.5))
            self.box.addItem(self._dots)
        self._show_marks()
        self.fit()

    def _show_marks(self) -> None:
        model, theme = self._model, self._theme
        self.marks.clear()
        if laid := model.map:
            results = [card.id for card in model.cards] if model.ranked else []
            chosen = [] if model.chosen is None else [model.chosen]
            for keys, size, colour, width in (
                (results, 11, theme.accent, 1.5),
                (chosen, 18, theme.selected, 3),
            ):
                places = laid.places[np.isin(laid.ids, keys)]
                self.marks.addPoints(pos=places, size=size, pen=pg.mkPen(colour, width=width), brush=None)

    def _document_at(self, pixel: QPointF) -> tuple[int, str] | None:
        """Its id and its name."""
        if not (laid := self._model.map):
            return None
        point = self.box.mapSceneToView(self.mapToScene(pixel.toPoint()))
        distances = np.hypot(*((laid.places - [point.x(), point.y()]) / self.box.viewPixelSize()).T)
        row = distances.argmin()
        return (int(laid.ids[row]), laid.names[row]) if distances[row] <= PICK_PIXELS else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        under = self._document_at(event.position())
        self.hovered.emit(under[1] if under else "")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._pressed = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        still = (event.position() - self._pressed).manhattanLength() <= PICK_PIXELS
        if (
            still
            and event.button() == Qt.MouseButton.LeftButton
            and (under := self._document_at(event.position()))
        ):
            self._model.choose(under[0])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._pressed = QPointF(-1e6, -1e6)
        if under := self._document_at(event.position()):
            self._model.with_file(under[0], self._model.find)
