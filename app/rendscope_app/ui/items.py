"""pyqtgraph items that each paint a whole array, so that a large drawing is a handful of items."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy import ndarray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QImage,
    QPainter,
    QPainterPath,
    QPen,
    QPixmap,
    QTransform,
    qGray,
    qRgba,
)
from PySide6.QtWidgets import QGraphicsPathItem, QGraphicsPixmapItem, QWidget

from rendscope.geometry.plane import as_complex
from rendscope_app.ui.segments import extents_of
from rendscope_app.ui.theme import Theme

# Smoothing costs several times the paint itself, so it is left to views that have few segments in sight.
_SMOOTH_SEGMENTS = 25_000
_MOST_CAPTIONS = 600
_LEAST_TEXT_PIXELS, _MARKED_PIXELS = 3.5, 9
_AREA_AT_ONCE, _LENGTH_AT_ONCE = 100_000, 2000  # pixels


def as_path(segments: ndarray) -> QPainterPath:
    """Segments (S, 2, 2), joined where one starts at the end of the last."""
    joined = np.zeros(len(segments), bool)
    joined[:-1] = abs(segments[1:, 0] - segments[:-1, 1]).max(1) < 1e-7
    connect = np.column_stack([np.ones_like(joined), joined]).ravel()
    return pg.arrayToQPath(*segments.reshape(-1, 2).T, connect=connect, finiteCheck=False)


def area(segments: ndarray, colour: QColor) -> QGraphicsPathItem:
    item = QGraphicsPathItem(as_path(segments))
    item.setPen(Qt.PenStyle.NoPen)
    item.setBrush(colour)
    return item


def set_font_size(painter: QPainter, pixels: int) -> QFontMetricsF:
    (font := painter.font()).setPixelSize(pixels)
    painter.setFont(font)
    return QFontMetricsF(font)


def draw_image(painter: QPainter, corner: QPointF, image: QImage) -> None:
    """Draws in strips, as Qt holds the interpreter's lock meanwhile. Opaque ones overlap, so that no seam shows."""
    rows, ratio = max(1, _AREA_AT_ONCE // image.width()), image.devicePixelRatio()
    overlap = 0 if image.hasAlphaChannel() else 12
    for top in range(0, image.height(), rows):
        strip = image.copy(0, top, image.width(), min(rows + overlap, image.height() - top))
        painter.drawImage(QRectF(corner + QPointF(0, top / ratio), strip.deviceIndependentSize()), strip)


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


class ScreenItem(pg.GraphicsObject):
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
        self.draw_through(painter, matrix, screen)
        painter.restore()

    def draw_through(self, painter: QPainter, matrix: QTransform, screen: QRectF) -> None:
        zoom, shift = np.array([[matrix.m11(), matrix.m22()], [matrix.dx(), matrix.dy()]])
        self.draw(painter, zoom, shift, screen)

    def draw(self, painter: QPainter, zoom: ndarray, shift: ndarray, screen: QRectF) -> None:
        """A sheet point p is at the pixel p * zoom + shift."""
        raise NotImplementedError


def _ratio(painter: QPainter) -> float:
    """The device's pixels for each of the view's: more on a dense screen, or in a large figure."""
    return max(1, painter.deviceTransform().m11())


def _in_sight(low: ndarray, high: ndarray, zoom: ndarray, shift: ndarray, screen: QRectF) -> ndarray:
    """Whether each box, from `low` (N, 2) to `high`, meets the screen. Quickest in column order."""
    (x0, y0), (x1, y1) = np.sort((np.array(screen.getCoords()).reshape(2, 2) - shift) / zoom, axis=0)
    return (high[:, 0] >= x0) & (low[:, 0] <= x1) & (high[:, 1] >= y0) & (low[:, 1] <= y1)


def _premultiplied(colour: QColor) -> int:
    *channels, alpha = colour.red(), colour.green(), colour.blue(), colour.alpha()
    red, green, blue = (each * alpha // 255 for each in channels)
    return qRgba(red, green, blue, alpha)


class _Raster:
    """The screen as an array of pixels, with a margin. Setting them is far quicker than painting that many marks."""

    def __init__(self, screen: QRectF, ratio: float, margin: int, kind: QImage.Format) -> None:
        self.corner, self._ratio = screen.topLeft() - QPointF(margin, margin) / ratio, ratio
        self.width, height = (int(side * ratio) + 2 * margin + 2 for side in screen.size().toTuple())
        self.pixels = np.zeros(self.width * height, np.uint32)
        self.image = QImage(self.pixels.data, self.width, height, kind)
        self.image.setDevicePixelRatio(ratio)

    def places(self, points: ndarray, rows: ndarray, zoom: ndarray, shift: ndarray) -> ndarray:
        """The place in `pixels` of each of these rows of `points` (N, 2), which must be in sight."""
        zoom, shift = zoom * self._ratio, (shift - self.corner.toTuple()) * self._ratio
        x, y = ((points[:, n].take(rows) * zoom[n] + shift[n]).astype(np.int32) for n in (0, 1))
        return y * self.width + x


class Strokes(ScreenItem):
    """Segments in groups of one colour. Only those in sight are painted."""

    def __init__(
        self,
        segments: ndarray,
        colours: Sequence[QColor | str],
        group: ndarray | None = None,
        width: float = 1,
        extents: ndarray | None = None,
    ) -> None:
        """The `extents` of a whole drawing are slow to work out, so its job passes them in."""
        super().__init__()
        group = np.zeros(len(segments), np.int32) if group is None else group.astype(np.int32)
        if (group[1:] < group[:-1]).any():
            order = np.argsort(group, kind="stable")
            segments, group, extents = segments.take(order, 0), group[order], None
        self.segments, self._group = segments, group
        extents = extents_of(segments) if extents is None else extents
        self._low, self._high, self._size = extents[:2].T, extents[2:4].T, extents[4]
        self._colours, self._width = colours, width
        self._crowd: tuple[object, _Raster] | None = None  # kept for repaints of the same view

    def draw(self, painter: QPainter, zoom: ndarray, shift: ndarray, screen: QRectF) -> None:
        ratio, on_screen = _ratio(painter), isinstance(painter.device(), QWidget)
        view = *zoom, *shift, screen, ratio
        if not (on_screen and (crowd := self._crowd) and crowd[0] == view):
            seen = _in_sight(self._low, self._high, zoom, shift, screen)
            # A figure for print keeps its lines, however many.
            if (count := np.count_nonzero(seen)) < _SMOOTH_SEGMENTS or not on_screen:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                # Qt has a fast path for pens of one pixel.
                width = self._width * ratio if count < _SMOOTH_SEGMENTS / 5 else 1
                self._draw_lines(painter, np.flatnonzero(seen), zoom, shift, width, as_paths=not on_screen)
                return
            raster = _Raster(screen, ratio, 2, QImage.Format.Format_ARGB32_Premultiplied)
            speck = self._size < 1 / abs(zoom[0] * ratio)
            specks = np.flatnonzero(seen & speck)
            palette = np.array([_premultiplied(QColor(colour)) for colour in self._colours], np.uint32)
            places = raster.places(self._low, specks, zoom, shift)
            raster.pixels[places] = palette.take(self._group.take(specks))
            with QPainter(raster.image) as own:
                self._draw_lines(own, np.flatnonzero(seen & ~speck), zoom, shift - raster.corner.toTuple(), 1)
            crowd = self._crowd = view, raster
        painter.drawImage(crowd[1].corner, crowd[1].image)

    def _draw_lines(
        self,
        painter: QPainter,
        rows: ndarray,
        zoom: ndarray,
        shift: ndarray,
        width: float,
        as_paths: bool = False,
    ) -> None:
        """Lines are quicker. Paths make a small SVG file, and leave the interpreter's lock free between them."""
        lines = pg.Qt.internals.PrimitiveArray(pg.QtCore.QLineF, 4)
        starts = np.searchsorted(self._group.take(rows), np.arange(len(self._colours) + 1))
        for number in np.flatnonzero(np.diff(starts)).tolist():
            own = self.segments.reshape(-1, 4).take(rows[starts[number] : starts[number + 1]], 0)
            lines.resize(len(own))
            np.add(own * np.tile(zoom, 2), np.tile(shift, 2), out=lines.ndarray())
            pen = pg.mkPen(self._colours[number], width=width)
            pen.setCapStyle(Qt.PenCapStyle.FlatCap if self._width <= 1 else Qt.PenCapStyle.RoundCap)
            painter.setPen(pen)
            if as_paths:
                ends = lines.ndarray().reshape(-1, 2, 2)
                effort = (abs(ends[:, 1] - ends[:, 0]).sum(1) + 5).cumsum() // _LENGTH_AT_ONCE
                for some in np.split(ends, np.flatnonzero(np.diff(effort)) + 1):
                    painter.strokePath(as_path(some), pen)
            else:
                painter.drawLines(*lines.drawargs())


class Pens(ScreenItem):
    """A few segments that change often, each set with a round pen of its own. One of no length is a dot."""

    def __init__(self, *lines: tuple[ndarray, str, float]) -> None:
        super().__init__()
        self.lines = list(lines)

    def set_lines(self, lines: list[tuple[ndarray, str, float]]) -> None:
        self.lines = lines
        self.update()

    def draw(self, painter: QPainter, zoom: ndarray, shift: ndarray, screen: QRectF) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for segments, colour, width in self.lines:
            painter.setPen(QPen(QColor(colour), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
            for (x0, y0), (x1, y1) in (segments * zoom + shift).tolist():
                painter.drawLine(QPointF(x0, y0), QPointF(x1 + 0.01, y1))


class Dots(ScreenItem):
    """Points with a colour each, stamped into an image. They grow with the zoom, between two radii in pixels."""

    def __init__(self, points: ndarray, colours: ndarray, spacing: float, radii: tuple[float, float]) -> None:
        super().__init__()
        self.points, self._spacing, self._radii = np.asfortranarray(points), spacing, radii
        red, green, blue = (colours * 255).astype(np.uint32).T
        self._colours = np.broadcast_to(red << 16 | green << 8 | blue, len(points))

    def draw(self, painter: QPainter, zoom: ndarray, shift: ndarray, screen: QRectF) -> None:
        radius = np.clip(self._spacing * abs(zoom[0]) / 2, *self._radii) * _ratio(painter)
        rows, pad = np.flatnonzero(_in_sight(self.points, self.points, zoom, shift, screen)), int(radius) + 2
        if not len(rows):
            return
        raster = _Raster(screen, _ratio(painter), pad, QImage.Format.Format_ARGB32)
        # Of the points on one pixel, only the last is stamped.
        places = raster.places(self.points, rows, zoom, shift)
        raster.pixels[places] = self._colours.take(rows) | np.uint32(1 << 24)
        at = np.flatnonzero(raster.pixels != 0)
        colours = raster.pixels[at] & np.uint32(0xFFFFFF)
        dy, dx = np.indices((2 * pad - 1, 2 * pad - 1)).reshape(2, -1) - pad + 1
        cover = (radius + 0.5 - np.hypot(dx, dy)).clip(0, 1)
        # Rims go first, so that they never cut into a neighbour's middle.
        for n in np.argsort(cover)[(cover < 0.2).sum() :]:
            raster.pixels[at + dy[n] * raster.width + dx[n]] = colours | np.uint32(int(255 * cover[n]) << 24)
        if isinstance(painter.device(), QImage):  # only a PNG figure is large
            draw_image(painter, raster.corner, raster.image)
        else:
            painter.drawImage(raster.corner, raster.image)


class Markers(ScreenItem):
    """A dot on each of the boxes (B, 2, 2) that are too small to be seen at this zoom."""

    def __init__(self, boxes: ndarray, colours: ndarray) -> None:
        super().__init__()
        self._centres, self._sizes, self._colours = boxes.mean(1), np.ptp(boxes, axis=1).max(1), colours

    def draw(self, painter: QPainter, zoom: ndarray, shift: ndarray, screen: QRectF) -> None:
        small = self._sizes * abs(zoom[0]) < _MARKED_PIXELS
        Dots(self._centres[small], self._colours[small], 0, (3, 3)).draw(painter, zoom, shift, screen)


class Rings(ScreenItem):
    """A ring around each of the boxes (B, 2, 2) that are too small at this zoom for a frame to be noticed."""

    def __init__(self, boxes: ndarray, theme: Theme) -> None:
        super().__init__()
        self._centres, self._sizes, self._theme = boxes.mean(1), np.ptp(boxes, axis=1).max(1), theme

    def draw(self, painter: QPainter, zoom: ndarray, shift: ndarray, screen: QRectF) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for x, y in (self._centres[self._sizes * abs(zoom[0]) < 2 * _MARKED_PIXELS] * zoom + shift).tolist():
            draw_ring(painter, QPointF(x, y), self._theme.selected, self._theme.paper, 13)


def draw_ring(
    painter: QPainter, at: QPointF, colour: str, paper: str, radius: int = 7, dotted: bool = False
) -> None:
    for shade, width in ((paper, 4), (colour, 2)):
        painter.setPen(QPen(QColor(shade), width, Qt.PenStyle.DotLine if dotted else Qt.PenStyle.SolidLine))
        painter.drawEllipse(at, radius, radius)


class Tags(ScreenItem):
    """Captions on coloured tabs above boxes (B, 2, 2). One that would cover an earlier one is left out."""

    def __init__(
        self, boxes: ndarray, captions: Sequence[str], colours: Sequence[str], least_pixels: float = 0
    ) -> None:
        super().__init__()
        self._boxes, self.captions, self._colours, self._least = boxes, captions, colours, least_pixels

    def draw(self, painter: QPainter, zoom: ndarray, shift: ndarray, screen: QRectF) -> None:
        metrics = set_font_size(painter, 11)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        (low, high), captions, colours = self._boxes.swapaxes(0, 1), self.captions, self._colours
        rows = np.flatnonzero(_in_sight(low, high, zoom, shift, screen))
        rows = rows[(high - low)[rows].max(1) * abs(zoom[0]) >= self._least][:_MOST_CAPTIONS]
        width_of = {text: metrics.horizontalAdvance(text) + 8 for text in {captions[row] for row in rows}}
        widths = np.array([width_of[captions[row]] for row in rows])
        x, y = low[rows, 0] * zoom[0] + shift[0], high[rows, 1] * zoom[1] + shift[1]
        free = np.ones(len(rows), bool)
        for n, row in enumerate(rows.tolist()):
            if not free[n]:
                continue
            free &= (abs(y - y[n]) >= 15) | (x >= x[n] + widths[n]) | (x + widths <= x[n])
            tab = QRectF(x[n], y[n] - 16, widths[n], 15)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours[row]))
            painter.drawRoundedRect(tab, 3, 3)
            painter.setPen(QColor("white" if qGray(QColor(colours[row]).rgb()) < 145 else "black"))
            painter.drawText(tab, Qt.AlignmentFlag.AlignCenter, captions[row])


class Lettering(ScreenItem):
    """A drawing's own text, where it is large enough to read."""

    def __init__(
        self, texts: Sequence[Any], anchors: ndarray, baselines: ndarray, colours: Sequence[QColor]
    ) -> None:
        super().__init__()
        self._texts, self._anchors, self._baselines, self._colours = texts, anchors, baselines, colours
        self._height = abs(as_complex(baselines))
        self._reach = (self._height * [len(text.text) for text in texts])[:, None]

    def draw(self, painter: QPainter, zoom: ndarray, shift: ndarray, screen: QRectF) -> None:
        metrics, outer = set_font_size(painter, 40), painter.transform()
        rows = np.flatnonzero(
            _in_sight(self._anchors - self._reach, self._anchors + self._reach, zoom, shift, screen)
        )
        for row in rows[self._height[rows] * abs(zoom[0]) >= _LEAST_TEXT_PIXELS][:_MOST_CAPTIONS]:
            text, (x, y) = self._texts[row], self._baselines[row] * zoom / metrics.capHeight()
            painter.setTransform(QTransform(x, y, -y, x, *(self._anchors[row] * zoom + shift)) * outer)
            painter.setPen(self._colours[row])
            offset = QPointF(
                -text.align[0] * metrics.horizontalAdvance(text.text), text.align[1] * metrics.capHeight()
            )
            painter.drawText(offset, text.text)
