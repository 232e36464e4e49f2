"""A small cube with the axes, which shows how a 3D view is turned and turns it when a face is clicked."""

import math
from typing import Any

from numpy import ndarray
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QPolygonF, QTransform
from PySide6.QtWidgets import QWidget

from rendscope_app.ui.items import set_font_size
from rendscope_app.ui.marks import screen_axes

# Azimuth and elevation. Z is up, as in most CAD programs, and the front faces -Y.
STANDARD_VIEWS = {
    "Isometric": (45, 35.26),
    "Front": (0, 0),
    "Rear": (180, 0),
    "Left": (-90, 0),
    "Right": (90, 0),
    "Top": (0, 90),
    "Bottom": (0, -90),
}
_AXIS_COLOURS = "#d93a3a", "#1a9e5c", "#2f7de1"
_SIDE, _HALF = 116, 19  # pixels: of the widget, and from the cube's middle to a face
_FACE = QRectF(-_HALF, -_HALF, 2 * _HALF, 2 * _HALF)


class ViewCube(QWidget):
    face_clicked = Signal(str)

    def __init__(self, canvas: Any, axes: ndarray) -> None:
        super().__init__(canvas)
        self._canvas, self._axes = canvas, axes
        self.setFixedSize(_SIDE, _SIDE)
        self.setAccessibleName("View cube")
        self.setToolTip("Click a face to look at it, or beside the cube for the isometric view")

    def _on_screen(self, ways: ndarray) -> ndarray:
        """(N, 3) right, down, and toward the eye."""
        camera = self._canvas.camera
        return ways @ screen_axes(camera.azimuth, camera.elevation).T * [1, -1, 1]

    def faces(self) -> dict[str, QTransform]:
        """The faces in sight, each with the map from its own square to the widget."""
        faces = {}
        for name, angles in list(STANDARD_VIEWS.items())[1:]:
            right, up, out = self._on_screen(screen_axes(*angles))
            if out[2] > 0.01:
                faces[name] = QTransform(*right[:2], *-up[:2], *(_SIDE / 2 + _HALF * out[:2]))
        return faces

    def paintEvent(self, _: Any) -> None:
        theme = self._canvas.theme
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
            set_font_size(painter, 10)
            middle = QPointF(_SIDE, _SIDE) / 2
            for letter, colour, (x, y, _) in zip("XYZ", _AXIS_COLOURS, self._on_screen(self._axes).tolist()):
                length = math.hypot(x, y) or 1
                letter_at = middle + QPointF(x, y) * max(
                    52, 42 / length if length > 0.3 else 0
                )  # clear of the cube
                painter.setPen(QPen(QColor(colour), 1.5))
                painter.drawLine(middle, letter_at - QPointF(x, y) * 8 / length)
                painter.drawText(_FACE.translated(letter_at), Qt.AlignmentFlag.AlignCenter, letter)
            painter.setBrush(QColor(theme.window))
            for name, matrix in self.faces().items():
                painter.setTransform(matrix)
                painter.setPen(QPen(QColor(theme.muted), 0))
                painter.drawRect(_FACE)
                painter.setPen(QColor(theme.text))
                painter.drawText(_FACE, Qt.AlignmentFlag.AlignCenter, name)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        under = (
            name
            for name, matrix in self.faces().items()
            if matrix.map(QPolygonF(_FACE)).containsPoint(event.position(), Qt.FillRule.OddEvenFill)
        )
        self.face_clicked.emit(next(under, "Isometric"))
