"""A shape with its colours: what a pane or the scatter plot shows, on the screen or in a figure."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy import ndarray
from PIL import Image, ImageDraw
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from rendscope.features.legends import Legend, as_bytes
from rendscope_app.tools.compare.camera import Camera
from rendscope_app.ui.items import as_path, draw_image, draw_ring
from rendscope_app.ui.theme import LIGHT

if TYPE_CHECKING:
    from rendscope.features.subject import Subject
    from rendscope_app.tools.compare.shapes import Frame, Shape

Selection = Mapping["Subject", ndarray]  # rows of each file's fragments
Spot = tuple["Subject", int]  # one fragment
_PATH = 5000  # segments at most, as Qt holds the interpreter's lock while it writes a path
_FADED = 0.3  # what is left of the colour of a fragment that is not selected


@lru_cache(6)
def shared_frame(shape: Shape, camera: Camera, size: tuple[int, int], fineness: float) -> Frame:
    return shape.frame(camera, size, fineness)


@dataclass(frozen=True, eq=False)
class Picture:
    shape: Shape
    subjects: Sequence[Subject]  # whose fragments the shape has, one file after another
    colours: ndarray  # (P, 3) bytes
    legend: Legend

    def _firsts(self) -> dict[Subject, int]:
        return dict(zip(self.subjects, np.cumsum([0] + [len(each.cloud) for each in self.subjects]).tolist()))

    def rows_of(self, selection: Selection) -> ndarray:
        rows = [
            selection[subject] + first for subject, first in self._firsts().items() if subject in selection
        ]
        return np.concatenate([np.zeros(0, int), *rows])

    def selection_of(self, rows: ndarray) -> Selection:
        own = {
            subject: rows[(rows >= first) & (rows < first + len(subject.cloud))] - first
            for subject, first in self._firsts().items()
        }
        return {subject: each for subject, each in own.items() if len(each)}

    def lassoed(self, path: ndarray, camera: Camera, size: tuple[int, int]) -> Selection:
        """The fragments within a path (points, 2) of pixels. Of a part, only those in sight."""
        mask = Image.new("1", size)
        ImageDraw.Draw(mask).polygon(path.ravel().tolist(), fill=1)
        if self.shape.turns:
            rows = np.unique(shared_frame(self.shape, camera, size, 1).fragment[np.array(mask)])
            return self.selection_of(rows[rows >= 0])
        pixels = self.shape.placed(self.shape.points, camera, size)
        rows = np.flatnonzero(((pixels >= 0) & (pixels < size)).all(1))
        x, y = pixels[rows].astype(int).T
        return self.selection_of(rows[np.array(mask)[y, x]])

    def shown_colours(self, selection: Selection, paper: str) -> ndarray:
        if not any(subject in selection for subject in self.subjects):
            return self.colours
        colours = (_FADED * self.colours + (1 - _FADED) * (as_bytes([paper]) * 0.8 + 26)).astype(np.uint8)
        rows = self.rows_of(selection)
        colours[rows] = self.colours[rows]
        return colours

    def image(self, frame: Frame, selection: Selection, paper: str, size: tuple[int, int]) -> QImage:
        import cv2

        pixels = frame.coloured(self.shown_colours(selection, paper), as_bytes([paper]))
        if pixels.shape != size[::-1]:
            channels = pixels.view(np.uint8).reshape(*pixels.shape, 4)
            pixels = cv2.resize(channels, size, interpolation=cv2.INTER_AREA)
        return QImage(pixels.data, *size, QImage.Format.Format_RGB32)

    def place_of(self, at: Spot | None, camera: Camera, box: QRectF) -> tuple[int, QPointF] | None:
        """A fragment's row and pixel, if it is one of this picture's and within the box."""
        for row in self.rows_of({at[0]: np.array([at[1]])} if at else {}):
            x, y = self.shape.placed(self.shape.points[row], camera, (box.width(), box.height()))[:2]
            if box.contains(point := box.topLeft() + QPointF(x, y)):
                return row, point
        return None

    def draw(
        self, painter: QPainter, box: QRectF, camera: Camera, selection: Selection, picked: Spot | None
    ) -> None:
        """Draws a figure, which is always on white paper."""
        painter.save()
        painter.setClipRect(box)
        self._draw_fragments(painter, box, camera, selection, LIGHT.paper)
        painter.restore()
        if place := self.place_of(picked, camera, box):
            draw_ring(painter, place[1], LIGHT.selected, LIGHT.paper)

    def _draw_fragments(
        self, painter: QPainter, box: QRectF, camera: Camera, selection: Selection, paper: str
    ) -> None:
        """A drawing goes into an SVG as strokes. All else is drawn as an image at the painter's resolution."""
        from rendscope_app.tools.compare.shapes import Flat

        if isinstance(painter.device(), QImage) or not isinstance(self.shape, Flat):
            scale = painter.deviceTransform().m11() if isinstance(painter.device(), QImage) else 3
            width, height = (max(1, round(side * scale)) for side in (box.width(), box.height()))
            finer = 2 if width <= 2000 else 1
            frame = self.shape.frame(camera, (width * finer, height * finer), scale * finer)
            image = self.image(frame, selection, paper, (width, height))
            if isinstance(painter.device(), QImage):
                image.setDevicePixelRatio(scale)
                draw_image(painter, box.topLeft(), image)
            else:
                painter.drawImage(box, image)  # a viewer of SVG would show seams between strips
            return
        size = box.width(), box.height()
        segments = self.shape.placed(self.shape.segments, camera, size)
        inside = ((segments.max(1) >= 0) & (segments.min(1) <= size)).all(1)
        segments = segments[inside] + (box.left(), box.top())
        segments[(segments[:, 0] == segments[:, 1]).all(1), 1] += 1e-3  # a dot needs some length
        colours = self.shown_colours(selection, paper)[self.shape.fragment[inside]]
        # Colours that no eye tells apart share a path, which keeps the file small.
        key = (colours // 8).astype(int) @ [1 << 10, 1 << 5, 1]
        order, thickness = np.argsort(key, kind="stable"), self.shape.pen(camera, size)
        cuts = np.union1d(np.flatnonzero(np.diff(key[order])) + 1, np.arange(_PATH, len(order), _PATH))
        for rows in np.split(order, cuts) if len(order) else ():
            pen = QPen(QColor(*colours[rows[0]].tolist()), thickness)
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
            painter.strokePath(as_path(segments[rows]), pen)
