"""pyqtgraph items that each paint a whole array, so that a large drawing is a handful of items."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy import ndarray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QImage,
    QPainter,
    QPainterPath,
    QPen,
    QPixmap,
    QTransform,
)
from PySide6.QtWidgets import QGraphicsPathItem, QGraphicsPixmapItem

from rendscope.geometry.plane import as_complex

# Smoothing costs several times the paint itself, so it is left to views that have few segments in sight.
_SMOOTH_SEGMENTS = 25_000
_MOST_CAPTIONS = 600
_LEAST_TEXT_PIXELS = 3.5


def as_path(segments: ndarray) -> QPainterPath:
    """Segments (S, 2, 2), joined where one starts at the end of the last."""
    joined = np.append(abs(segments[1:, 0] - segments[:-1, 1]).max(1, initial=0) < 1e-7, False)[
        : len(segments)
    ]
    connect = np.column_stack([np.ones_like(joined), joined]).ravel()
    return pg.arrayToQPath(*segments.reshape(-1, 2).T, connect=connect, finiteCheck=False)


def area(segments: ndarray, colour: QColor) -> QGraphicsPathItem:
    item = QGraphicsPathItem(as_path(segments))
    item.setPen(Qt.PenStyle.NoPen)
    item.setBrush(colour)
    return item


def box_segments(boxes: ndarray) -> ndarray:
    """(B, 2, 2) low and high corners -> (4 B, 2, 2)."""
    corners = np.stack([boxes[:, [0, 1, 1, 0], 0], boxes[:, [0, 0, 1, 1], 1]], -1)
    return np.stack([corners, np.roll(corners, -1, 1)], 2).reshape(-1, 2, 2)


class Picture(QGraphicsPixmapItem):
    """Averaged down when it is shown small. Qt's own scaling skips pixels, which breaks up thin lines."""

    def __init__(self, pixmap: QPixmap, matrix: QTransform) -> None:
        super().__init__(pixmap)
        self._reduced = pixmap
        self.setTransform(matrix)
        self.setShapeMode(QGraphicsPixmapItem.ShapeMode.BoundingRectShape)
        self.setCacheMode(QGraphicsPixmapItem.CacheMode.DeviceCoordinateCache)

    def paint(self, painter: QPainter, *_: Any, **__: Any) -> None:
        full, zoom = self.pixmap(), abs(painter.deviceTransform().determinant()) ** 0.5
        width = max(1, int(full.width() * min(1, 2 ** np.ceil(np.log2(zoom + 1e-9)))))
        if width != self._reduced.width():
            self._reduced = full.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawPixmap(QRectF(full.rect()), self._reduced, QRectF(self._reduced.rect()))


class _ScreenItem(pg.GraphicsObject):
    """Fills the view and paints in pixels."""

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: Any) -> None:
        matrix = painter.worldTransform()
        screen = matrix.mapRect(self.boundingRect())
        painter.save()
        painter.resetTransform()
        self.draw(
            painter, np.array([matrix.m11(), matrix.m22()]), np.array([matrix.dx(), matrix.dy()]), screen
        )
        painter.restore()

    def draw(self, painter: QPainter, zoom: ndarray, shift: ndarray, screen: QRectF) -> None:
        """A sheet point p is at the pixel p * zoom + shift."""
        raise NotImplementedError


def _in_sight(low: ndarray, high: ndarray, zoom: ndarray, shift: ndarray, screen: QRectF) -> ndarray:
    (x0, y0), (x1, y1) = np.sort((np.array(screen.getCoords()).reshape(2, 2) - shift) / zoom, axis=0)
    return np.flatnonzero((high[:, 0] >= x0) & (low[:, 0] <= x1) & (high[:, 1] >= y0) & (low[:, 1] <= y1))


class Strokes(_ScreenItem):
    """Segments in groups of one colour. Only those in sight are painted."""

    def __init__(
        self,
        segments: ndarray,
        colours: Sequence[QColor | str],
        group: ndarray | None = None,
        width: float = 1,
    ) -> None:
        super().__init__()
        self._group = np.zeros(len(segments), int) if group is None else np.sort(group)
        self.segments = segments if group is None else segments[np.argsort(group, kind="stable")]
        self._low, self._high = (
            np.minimum(*self.segments.swapaxes(0, 1)),
            np.maximum(*self.segments.swapaxes(0, 1)),
        )
        self._colours, self._width = colours, width
        self._lines = pg.Qt.internals.PrimitiveArray(pg.QtCore.QLineF, 4)

    def draw(self, painter: QPainter, zoom: ndarray, shift: ndarray, screen: QRectF) -> None:
        rows = _in_sight(self._low, self._high, zoom, shift, screen)
        smooth = len(rows) < _SMOOTH_SEGMENTS
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, smooth)
        # Qt has a fast path for pens of one pixel.
        width = self._width * painter.device().devicePixelRatioF() if len(rows) < _SMOOTH_SEGMENTS / 5 else 1
        pixels = self.segments.reshape(-1, 4)[rows] * np.tile(zoom, 2) + np.tile(shift, 2)
        starts = np.searchsorted(self._group[rows], np.arange(len(self._colours) + 1))
        for number in np.flatnonzero(np.diff(starts)).tolist():
            self._lines.resize(starts[number + 1] - starts[number])
            self._lines.ndarray()[:] = pixels[starts[number] : starts[number + 1]]
            pen = pg.mkPen(self._colours[number], width=width)
            pen.setCapStyle(Qt.PenCapStyle.FlatCap if self._width <= 1 else Qt.PenCapStyle.RoundCap)
            painter.setPen(pen)
            painter.drawLines(*self._lines.drawargs())


class Pens(_ScreenItem):
    """A few segments that change often, each set with a round pen of its own. One of no length is a dot."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[tuple[ndarray, str, float]] = []

    def set_lines(self, lines: list[tuple[ndarray, str, float]]) -> None:
        self.lines = lines
        self.update()

    def draw(self, painter: QPainter, zoom: ndarray, shift: ndarray, screen: QRectF) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for segments, colour, width in self.lines:
            painter.setPen(QPen(QColor(colour), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
            for (x0, y0), (x1, y1) in (segments * zoom + shift).tolist():
                painter.drawLine(QPointF(x0, y0), QPointF(x1 + 0.01, y1))


class Dots(_ScreenItem):
    """Points with a colour each, stamped into an image. They grow with the zoom, between two radii in pixels."""

    def __init__(self, points: ndarray, colours: ndarray, spacing: float, radii: tuple[float, float]) -> None:
        super().__init__()
        self.points, self._spacing, self._radii = points, spacing, radii
        self._colours = np.broadcast_to(
            (colours * 255).astype(np.uint32) @ np.array([1 << 16, 1 << 8, 1], np.uint32), len(points)
        )

    def draw(self, painter: QPainter, zoom: ndarray, shift: ndarray, screen: QRectF) -> None:
        ratio = painter.device().devicePixelRatioF()
        radius = np.clip(self._spacing * abs(zoom[0]) / 2, *self._radii) * ratio
        rows, pad = _in_sight(self.points, self.points, zoom, shift, screen), int(radius) + 2
        x, y = ((self.points[rows] * zoom + shift - screen.topLeft().toTuple()) * ratio + pad).astype(int).T
        width, height = (int(side * ratio) + 2 * pad + 1 for side in screen.size().toTuple())
        pixels, at, colours = np.zeros(width * height, np.uint32), y * width + x, self._colours[rows]
        dy, dx = np.indices((2 * pad - 1, 2 * pad - 1)).reshape(2, -1) - pad + 1
        cover = (radius + 0.5 - np.hypot(dx, dy)).clip(0, 1)
        # Rims go first, so that they never cut into a neighbour's middle.
        for n in np.argsort(cover)[(cover < 0.2).sum() :]:
            pixels[at + dy[n] * width + dx[n]] = colours | np.uint32(int(255 * cover[n]) << 24)
        image = QImage(pixels.data, width, height, QImage.Format.Format_ARGB32)
        image.setDevicePixelRatio(ratio)
        painter.drawImage(screen.topLeft() - QPointF(pad, pad) / ratio, image)


class Tags(_ScreenItem):
    """Captions on coloured tabs above boxes (B, 2, 2). One that would cover an earlier one is left out."""

    def __init__(
        self, boxes: ndarray, captions: Sequence[str], colours: Sequence[str], least_pixels: float = 0
    ) -> None:
        super().__init__()
        self._least = least_pixels
        self.set_tags(boxes, captions, colours)

    def set_tags(self, boxes: ndarray, captions: Sequence[str], colours: Sequence[str]) -> None:
        self._boxes, self.captions, self._colours = boxes, captions, colours
        self.update()

    def draw(self, painter: QPainter, zoom: ndarray, shift: ndarray, screen: QRectF) -> None:
        font = QFont(painter.font())
        font.setPixelSize(11)
        painter.setFont(font)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        low, high = self._boxes.swapaxes(0, 1)
        rows = _in_sight(low, high, zoom, shift, screen)
        metrics, used = QFontMetricsF(font), np.zeros((0, 4))
        for row in rows[(high - low)[rows].max(1) * abs(zoom[0]) >= self._least][:_MOST_CAPTIONS]:
            x, y = np.array([low[row, 0], high[row, 1]]) * zoom + shift
            tab = QRectF(x, y - 16, metrics.horizontalAdvance(self.captions[row]) + 8, 15)
            if (
                ((used[:, :2] < tab.bottomRight().toTuple()) & (used[:, 2:] > tab.topLeft().toTuple()))
                .all(1)
                .any()
            ):
                continue
            used = np.vstack([used, np.array(tab.getCoords())])
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(self._colours[row]))
            painter.drawRoundedRect(tab, 3, 3)
            painter.setPen(QColor("white"))
            painter.drawText(tab, Qt.AlignmentFlag.AlignCenter, self.captions[row])


class Lettering(_ScreenItem):
    """A drawing's own text, where it is large enough to read."""

    def __init__(
        self, texts: Sequence[Any], anchors: ndarray, baselines: ndarray, colours: Sequence[QColor]
    ) -> None:
        super().__init__()
        self._texts, self._anchors, self._baselines, self._colours = texts, anchors, baselines, colours
        self._height = abs(as_complex(baselines))
        self._reach = (self._height * [len(text.text) for text in texts])[:, None]

    def draw(self, painter: QPainter, zoom: ndarray, shift: ndarray, screen: QRectF) -> None:
        font = QFont(painter.font())
        font.setPixelSize(40)
        painter.setFont(font)
        metrics = QFontMetricsF(font)
        rows = _in_sight(self._anchors - self._reach, self._anchors + self._reach, zoom, shift, screen)
        for row in rows[self._height[rows] * abs(zoom[0]) >= _LEAST_TEXT_PIXELS][:_MOST_CAPTIONS]:
            text, (x, y) = self._texts[row], self._baselines[row] * zoom / metrics.capHeight()
            painter.setTransform(QTransform(x, y, -y, x, *(self._anchors[row] * zoom + shift)))
            painter.setPen(self._colours[row])
            offset = QPointF(
                -text.align[0] * metrics.horizontalAdvance(text.text), text.align[1] * metrics.capHeight()
            )
            painter.drawText(offset, text.text)
