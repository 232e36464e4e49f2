"""A view of fragments that turns, pans, zooms, hovers, picks and lassoes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPen, QWheelEvent
from PySide6.QtWidgets import QWidget

from rendscope_app.model.jobs import Job
from rendscope_app.tools.compare.camera import Camera
from rendscope_app.tools.compare.model import CompareModel, Viewpoint
from rendscope_app.tools.compare.pictures import Picture, Spot, shared_frame
from rendscope_app.ui.items import draw_ring
from rendscope_app.ui.legends import draw_note
from rendscope_app.ui.pointing import ARROWS, CLICK_SLOP, PICK_PIXELS
from rendscope_app.ui.theme import faded

if TYPE_CHECKING:
    from rendscope_app.tools.compare.shapes import Frame


class Canvas(QWidget):
    """With `lassoes` a plain drag draws a lasso; otherwise that takes Shift."""

    touched = Signal()

    def __init__(
        self, comparison: CompareModel, viewpoint: Viewpoint, name: str, lassoes: bool = False
    ) -> None:
        super().__init__()
        self._comparison, self.viewpoint, self._lassoes = comparison, viewpoint, lassoes
        self.picture: Picture | None = None
        self._note, self._stale = "", False
        self._drawn: tuple[QImage, Frame, Picture, Camera] | None = None
        self._path: list[QPointF] = []  # of the drag
        self._lassoing = False
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self.setMinimumSize(120, 100)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        viewpoint.changed.connect(self.redraw)
        comparison.selected.connect(self.redraw)
        comparison.pointed.connect(self.update)

    def show_picture(self, picture: Picture | None, note: str = "") -> None:
        self.picture, self._note = picture, note
        self.redraw()

    def redraw(self) -> None:
        comparison, picture, camera = self._comparison, self.picture, self.viewpoint.camera
        self._stale = comparison.drawing.of(self) is not None
        if picture is None:
            self._drawn = None
            self.update()
        elif not self._stale:
            ratio, selection, paper = self.devicePixelRatioF(), comparison.selection, comparison.theme.paper
            fineness = 1 if self.viewpoint.moving.isActive() else max(2, ratio)
            width, height = self._size()

            def work(_: object) -> tuple[QImage, Frame, Picture, Camera]:
                size = round(width * fineness), round(height * fineness)
                frame = shared_frame(picture.shape, camera, size, fineness)
                image = picture.image(frame, selection, paper, (round(width * ratio), round(height * ratio)))
                return image, frame, picture, camera

            comparison.drawing.start("draw", Job(self, self._show, self._fail), work)

    def _fail(self, cause: str) -> None:
        self.show_picture(None, cause)

    def _size(self) -> tuple[int, int]:
        """Panes differ by a pixel or so, which should not keep them from sharing a frame."""
        return self.width() // 4 * 4, self.height() // 4 * 4

    def _show(self, drawn: tuple[QImage, Frame, Picture, Camera]) -> None:
        self._drawn = drawn if self.picture else None
        self.update()
        if self._stale:
            self.redraw()

    def resizeEvent(self, _: Any) -> None:
        self.redraw()

    def paintEvent(self, _: Any) -> None:
        comparison = self._comparison
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(comparison.theme.paper))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._drawn:
                painter.drawImage(QRectF(0, 0, *self._size()), self._drawn[0])
                self._ring(painter, comparison.picked, comparison.theme.selected)
                self._ring(painter, comparison.hovered, comparison.theme.text)
            else:
                draw_note(painter, self.rect(), self._note, comparison.theme)
            if self._lassoing:
                painter.setPen(QPen(QColor(comparison.theme.selected), 1.5))
                painter.setBrush(faded(comparison.theme.selected, 0.1))
                painter.drawPolygon(self._path)

    def _ring(self, painter: QPainter, at: Spot | None, colour: str) -> None:
        """The ring is dotted where the fragment is on the far side of a part."""
        if self._drawn:
            _, _, picture, camera = self._drawn
            if place := picture.place_of(at, camera, QRectF(0, 0, *self._size())):
                hidden = picture.shape.hides(place[0], self._row_at(place[1]))
                draw_ring(painter, place[1], colour, self._comparison.theme.paper, dotted=hidden)

    def _row_at(self, point: QPointF) -> int:
        """The picture's nearest fragment in sight, or -1."""
        if not self._drawn or not QRectF(self.rect()).contains(point):
            return -1
        fragment = self._drawn[1].fragment
        scale = fragment.shape[1] / self._size()[0]
        x, y, reach = int(point.x() * scale), int(point.y() * scale), int(PICK_PIXELS * scale)
        top, left = max(0, y - reach), max(0, x - reach)
        around = fragment[top : y + reach + 1, left : x + reach + 1]
        rows, columns = np.nonzero(around >= 0)
        nearest = np.argsort(np.hypot(rows + top - y, columns + left - x))[:1]
        return int(around[rows[nearest], columns[nearest]][0]) if len(nearest) else -1

    def fragment_at(self, point: QPointF) -> Spot | None:
        under = self._drawn[2].selection_of(np.array([self._row_at(point)])) if self._drawn else {}
        return next(((subject, int(rows[0])) for subject, rows in under.items()), None)

    def zoom_to_selection(self) -> None:
        picture, camera, size = self.picture, self.viewpoint.camera, self._size()
        if picture and len(rows := picture.rows_of(self._comparison.selection)):
            pixels = picture.shape.placed(picture.shape.points[rows], camera, size)[:, :2]
            offset = (np.array(size) - pixels.min(0) - pixels.max(0)) / 2 / min(size)
            factor = 0.5 * min(size) / max(1, np.ptp(pixels, axis=0).max())
            self.viewpoint.move(camera.moved(complex(*offset)).zoomed(float(factor)))

    def _in_panes(self, pixels: QPointF) -> complex:
        return complex(pixels.x(), pixels.y()) / min(self._size())

    def _drag(self, by: complex, pans: bool) -> None:
        camera, turns = self.viewpoint.camera, self.picture and self.picture.shape.turns
        self.viewpoint.move(camera.turned(by) if turns and not pans else camera.moved(by))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        shift = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        self._path = [event.position()]
        self._lassoing = event.button() == Qt.MouseButton.LeftButton and (self._lassoes or shift)
        self.touched.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._path:
            self._comparison.point(self.fragment_at(event.position()))
            return
        self._path.append(event.position())
        if not self._lassoing:
            pans = event.buttons() != Qt.MouseButton.LeftButton
            self._drag(self._in_panes(self._path[-1] - self._path[-2]), pans)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        comparison = self._comparison
        picture = self.picture
        camera = self.viewpoint.camera
        size = self._size()
        path = np.array([point.toTuple() for point in [*self._path, event.position()]])
        if np.ptp(path, axis=0).max() <= CLICK_SLOP:
            if event.button() == Qt.MouseButton.LeftButton:
                comparison.pick(at := self.fragment_at(event.position()))
                comparison.select(comparison.selection if at else {})
        elif self._lassoing and picture:
            job = Job(picture, comparison.select, self._fail)
            comparison.drawing.start("draw", job, lambda _: picture.lassoed(path, camera, size))
        self._path, self._lassoing = [], False
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        about = self._in_panes(event.position() - QPointF(*self._size()) / 2)
        self.viewpoint.move(self.viewpoint.camera.zoomed(1.002 ** event.angleDelta().y(), about))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if way := ARROWS.get(event.key()):
            self._drag(-0.06 * complex(*way), bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        else:
            event.ignore()

    def leaveEvent(self, _: QEvent) -> None:
        self._comparison.point(None)
