"""The whole library as a map, with the gallery's documents marked on it."""

from pathlib import Path

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from rendscope_app.library.browser import Browser
from rendscope_app.picking import PICK_PIXELS
from rendscope_app.theme import Theme, category, faded
from rendscope_app.views.plane_view import PlaneView

KINDS = {"mesh": category(5), "part": category(6), "drawings": category(4)}


class MapView(PlaneView):
    hovered = Signal(str)

    def __init__(self, browser: Browser, theme: Theme) -> None:
        super().__init__(pg.ViewBox(enableMenu=False))
        self.setAccessibleName("Map of the library")
        self._browser, self._pressed, self._fitted = browser, QPointF(), True
        self.box.setAspectLocked(False)  # only nearness means anything, so the map may fill its pane
        self._dots = {kind: pg.ScatterPlotItem(pen=None) for kind in KINDS}
        self.marks = pg.ScatterPlotItem()
        for item in (*self._dots.values(), self.marks):
            self.box.addItem(item)
        self.box.sigRangeChangedManually.connect(lambda: setattr(self, "_fitted", False))
        self.box.sigResized.connect(lambda: self.fit() if self._fitted else None)
        browser.map_changed.connect(self._show_map)
        browser.chosen_changed.connect(self._show_marks)
        self.set_theme(theme)

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self.setBackground(theme.paper)
        self._show_marks()

    def fit(self) -> None:
        self._fitted = True
        if (places := self._browser.places) is not None:
            low, high = places.min(0) - 0.04, places.max(0) + 0.04
            self.box.setRange(QRectF(*low, *(high - low)), padding=0.02)

    def _show_map(self) -> None:
        library, places = self._browser.library, self._browser.places
        for kind, dots in self._dots.items():
            if library is None or places is None:
                dots.clear()
            else:
                size = 8 if len(places) < 300 else 5 if len(places) < 10_000 else 2
                dots.setData(
                    pos=places[np.array(library.kinds) == kind], size=size, brush=faded(KINDS[kind], 0.6)
                )
        self._show_marks()
        self.fit()

    def _show_marks(self) -> None:
        browser, theme, spots = self._browser, self._theme, []
        if browser.places is not None:
            rows = [card.match.row for card in browser.cards] if browser.ranked else []
            spots = [
                {"pos": browser.places[row], "size": 10, "pen": pg.mkPen(theme.accent, width=1.5)}
                for row in rows
            ]
            if browser.chosen is not None:
                spots.append(
                    {
                        "pos": browser.places[browser.chosen],
                        "size": 17,
                        "pen": pg.mkPen(theme.selected, width=3),
                    }
                )
        self.marks.setData(spots, brush=None)

    def row_at(self, pixel: QPointF) -> int | None:
        if (places := self._browser.places) is None:
            return None
        point = self.box.mapSceneToView(self.mapToScene(pixel.toPoint()))
        distances = np.hypot(*((places - [point.x(), point.y()]) / self.box.viewPixelSize()).T)
        return int(distances.argmin()) if distances.min() <= PICK_PIXELS else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        row, library = self.row_at(event.position()), self._browser.library
        self.hovered.emit(library.file(row) if library and row is not None else "")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._pressed = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        still = (event.position() - self._pressed).manhattanLength() <= PICK_PIXELS
        if (
            still
            and event.button() == Qt.MouseButton.LeftButton
            and (row := self.row_at(event.position())) is not None
        ):
            self._browser.choose(row)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._pressed = QPointF(-1e6, -1e6)
        if (library := self._browser.library) and (row := self.row_at(event.position())) is not None:
            self._browser.find([Path(library.file(row))])
