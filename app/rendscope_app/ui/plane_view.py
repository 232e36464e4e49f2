"""A 2D view that pans and zooms, by mouse and by key."""

from collections.abc import Callable, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem

from rendscope_app.ui.items import ScreenItem
from rendscope_app.ui.pointing import ARROWS
from rendscope_app.ui.theme import Theme


class PlaneView(pg.GraphicsView):
    behind = False  # unlike a 3D view, it is painted at once

    def __init__(self, box: pg.ViewBox, theme: Theme) -> None:
        super().__init__()
        self.setAccessibleName("2D view")
        self.setAcceptDrops(False)  # so that a dropped file reaches the window
        self.viewport().setAcceptDrops(False)
        self.box, self.theme = box, theme
        self.groups: dict[str, Sequence[QGraphicsItem]] = {}
        self.setBackground(theme.paper)
        box.setAspectLocked()
        box.disableAutoRange()
        self.setCentralItem(box)

    def rebuild(self) -> None:
        raise NotImplementedError

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.setBackground(theme.paper)
        self.rebuild()

    def set_group(self, name: str, items: Sequence[QGraphicsItem], depth: int = 0) -> None:
        """The items take the place of those that had this name. Those of greater `depth` lie on top."""
        for item in self.groups.get(name, ()):
            self.box.removeItem(item)
        self.groups[name] = items
        for item in items:
            item.setZValue(depth)
            self.box.addItem(item, ignoreBounds=True)

    def frame(self, points: np.ndarray, padding: float | None = None) -> None:
        """Zoom to these points (N, 2)."""
        self.box.setRange(QRectF(QPointF(*points.min(0)), QPointF(*points.max(0))), padding=padding)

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
        if way := ARROWS.get(event.key()):
            self.box.translateBy(np.multiply(way, [1, -1]) * self.box.viewRect().width() / 10)
        else:
            event.ignore()
