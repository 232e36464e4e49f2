"""A 2D view that pans and zooms, by mouse and by key."""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QStyleOptionGraphicsItem

from rendscope_app.ui.items import ScreenItem

_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


PICK_PIXELS = 8


class PlaneView(pg.GraphicsView):
    behind = False  # its picture is never on its way

    def __init__(self, box: pg.ViewBox) -> None:
        super().__init__()
        self.setAccessibleName("2D view")
        self.setAcceptDrops(False)  # so that a dropped file reaches the window
        self.viewport().setAcceptDrops(False)
        self.box = box
        box.setAspectLocked()
        box.disableAutoRange()
        self.setCentralItem(box)

    def viewpoint(self) -> list[float]:
        return np.ravel(self.box.viewRange()).tolist()

    def set_viewpoint(self, viewpoint: list[float]) -> None:
        x0, x1, y0, y1 = np.asarray_chkfinite(viewpoint, float).clip(-1e9, 1e9).tolist()
        self.box.setRange(xRange=(x0, x1), yRange=(y0, y1), padding=0)

    def painting(self, scale: float) -> Callable[[QPainter], None]:
        """Paints the view as it is now, on any thread and at any scale."""
        screen, paper, viewing = QRectF(self.rect()), self.backgroundBrush(), self.viewportTransform()
        items = [item for item in self.box.childGroup.childItems() if item.isVisible()]
        placed = [(item, item.sceneTransform() * viewing, item.opacity()) for item in items]

        def paint(painter: QPainter) -> None:
            painter.fillRect(screen, paper)
            for item, matrix, opacity in placed:
                painter.save()
                painter.setOpacity(opacity)
                if isinstance(item, ScreenItem):
                    item.draw_through(painter, matrix, screen)
                else:
                    painter.setTransform(matrix, combine=True)
                    item.paint(painter, QStyleOptionGraphicsItem(), None)
                painter.restore()

        return paint

    def point_at(self, position: QPointF) -> np.ndarray:
        return np.array(self.box.mapSceneToView(position).toTuple())

    def zoom_by(self, factor: float) -> None:
        self.box.scaleBy((1 / factor, 1 / factor))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if way := _ARROWS.get(Qt.Key(event.key())):
            self.box.translateBy(np.multiply(way, self.box.viewRect().width() / 10))
        else:
            event.ignore()
