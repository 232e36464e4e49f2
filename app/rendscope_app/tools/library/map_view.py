"""The whole library as a map, with the gallery's documents marked on it."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal

from rendscope.retrieval import KINDS
from rendscope_app.tools.library.model import LibraryModel
from rendscope_app.ui.items import Dots
from rendscope_app.ui.plane_view import PlaneView
from rendscope_app.ui.pointing import PICK_PIXELS, nearest
from rendscope_app.ui.theme import Theme, category, rgb

COLOURS = dict(zip(KINDS, map(category, (5, 6, 4))))


class MapView(PlaneView):
    hovered = Signal(str)

    def __init__(self, model: LibraryModel, theme: Theme) -> None:
        super().__init__(pg.ViewBox(enableMenu=False), theme)
        self.setAccessibleName("Map of the library")
        self._model, self._fitted, self.marks = model, True, pg.ScatterPlotItem()
        self.set_group("marks", [self.marks], 1)
        self.box.setAspectLocked(False)  # only nearness means anything, so the map may fill its pane
        self.box.sigRangeChangedManually.connect(lambda: setattr(self, "_fitted", False))
        self.box.sigResized.connect(lambda: self.fit() if self._fitted else None)
        self.scene().sigMouseMoved.connect(lambda place: self.hovered.emit(self._document_at(place)[1]))
        self.scene().sigMouseClicked.connect(self._clicked)
        model.map_changed.connect(self._show_map)
        model.chosen_changed.connect(self.rebuild)

    def fit(self) -> None:
        self._fitted = True
        self.frame(np.array([[0.0, 0], [1, 1]]), padding=0.05)

    def _show_map(self) -> None:
        self.set_group("documents", [])
        if laid := self._model.map:
            colours = np.array([rgb(colour) for colour in COLOURS.values()])[laid.kinds]
            self.set_group("documents", [Dots(laid.places, colours, 0.2 / len(laid.ids) ** 0.5, (0.8, 3.5))])
        self.rebuild()
        self.fit()

    def rebuild(self) -> None:
        model, theme = self._model, self.theme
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

    def _document_at(self, place: QPointF) -> tuple[int | None, str]:
        """The id and the name of the document under the pointer."""
        laid, pixel = self._model.map, self.box.viewPixelSize()
        row = nearest(laid.places / pixel, self.point_at(place) / pixel, PICK_PIXELS) if laid else None
        return (int(laid.ids[row]), laid.names[row]) if laid and row is not None else (None, "")

    def _clicked(self, event: Any) -> None:
        model, key = self._model, self._document_at(event.scenePos())[0]
        if key is not None and event.button() == Qt.MouseButton.LeftButton:
            model.with_file(key, model.find) if event.double() else model.choose(key)
