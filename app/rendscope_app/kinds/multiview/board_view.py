"""The 2D view of an object: every view with its silhouette, the sample on them, and the correcting tools."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy import ndarray
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QImage, QPixmap, QTransform, qRgb
from PySide6.QtWidgets import QGraphicsItem

from rendscope.multiview.corrections import Stroke, page_unit
from rendscope_app.kinds.multiview import drawn
from rendscope_app.kinds.multiview.stepper import Stepper
from rendscope_app.kinds.multiview.tiles import SHADES, Tile
from rendscope_app.ui.items import Pens, Picture, Strokes, Tags
from rendscope_app.ui.plane_view import PlaneView
from rendscope_app.ui.segments import as_dots, box_segments, cut
from rendscope_app.ui.theme import Theme, faded, rgb

_DRAGGED_TOOLS = ("crop", "paint", "erase")


class _ToolBox(pg.ViewBox):
    """While a tool needs it, a left drag draws instead of panning."""

    dragged = Signal(object)
    draws = False

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if self.draws and event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            self.dragged.emit(event)
        else:
            super().mouseDragEvent(event, axis)


class BoardView(PlaneView):
    hovered = Signal(str)

    def __init__(self, stepper: Stepper, theme: Theme) -> None:
        super().__init__(_ToolBox(enableMenu=False, defaultPadding=0.06), theme)
        self._stepper, self._tiles, self.marks = stepper, list[Tile](), Pens()
        self._path: list[ndarray] = []  # of the drag
        self.set_group("marks", [self.marks], 3)
        stepper.result_changed.connect(self._show_result)
        stepper.editing_changed.connect(self._show_editing)
        stepper.step_changed.connect(self._show_step)
        self.scene().sigMouseClicked.connect(self._clicked)
        self.scene().sigMouseMoved.connect(self._moved)
        self.box.dragged.connect(self._dragged)

    def rebuild(self) -> None:
        self._tiles = []
        self._show_result()
        self._show_editing()
        self._show_step()

    def fit(self) -> None:
        if self._tiles:
            self.frame(np.vstack([tile.box for tile in self._tiles]))

    def _colour(self, tile: Tile) -> str:
        return self.theme.muted if tile.view is None else drawn.view_colour(tile.view)

    def _show_result(self) -> None:
        result, before = self._stepper.result, [tile.box for tile in self._tiles]
        if result and result.tiles is self._tiles:
            return
        self._tiles = tiles = result.tiles if result else []
        boxes = np.array([tile.box for tile in tiles]).reshape(-1, 2, 2)
        titles = Tags(boxes, [tile.title for tile in tiles], [self._colour(tile) for tile in tiles])
        frames = Strokes(box_segments(boxes), [self.theme.border])
        self.set_group("tiles", [*map(self._picture, tiles), frames, titles])
        # Painting keeps the zoom; a new layout does not.
        if len(before) != len(boxes) or not np.allclose(np.reshape(before, boxes.shape), boxes, atol=0.05):
            self.fit()

    def _picture(self, tile: Tile) -> QGraphicsItem:
        paper, tint, ink = (
            255 * rgb(colour).astype(np.float32)
            for colour in (self.theme.paper, self._colour(tile), self.theme.ink)
        )
        cover, darkness = np.indices(SHADES).reshape(2, -1, 1) / np.subtract(SHADES, 1)[:, None, None]
        ground = paper + 0.2 * cover * (tint - paper)
        colours = (ground + np.minimum(1, 1.8 * darkness) * (ink - ground)).astype(int)
        height, width = tile.shades.shape
        image = QImage(tile.shades.data, width, height, width, QImage.Format.Format_Indexed8)
        image.setColorTable([qRgb(*colour) for colour in colours.tolist()])
        across, down = tile.scale * np.divide(tile.shape[::-1], (width, height))
        return Picture(QPixmap.fromImage(image), QTransform(across, 0, 0, -down, *tile.corner))

    def _show_editing(self) -> None:
        figure, tool = self._stepper.figure, self._stepper.tool
        chosen = [tile.box for tile in self._tiles if figure is not None and tile.figure == figure]
        frames = box_segments(np.reshape(chosen, (-1, 2, 2)))
        self.set_group("chosen", [Strokes(frames, [self.theme.accent], width=2)], 1)
        self.box.draws = tool in _DRAGGED_TOOLS
        self.setCursor(Qt.CursorShape.ArrowCursor if tool == "ray" else Qt.CursorShape.CrossCursor)

    def _show_step(self) -> None:
        sample, result = self._stepper.sample, self._stepper.result
        lines: list[tuple[ndarray, str, float]] = []
        for tile in self._tiles:
            if tile.view is not None and sample and result and result.sampler:
                view = result.sampler.rig.views[tile.view]
                marked = drawn.on_view(sample, tile.view, self._stepper.step, self.theme)
                for ends, colour, width in marked.lines:  # cut, so that no line runs into the next view
                    pieces, kept = cut(tile.to_board(view.project(ends)), tile.box[None])
                    lines.append((pieces[kept], colour, width))
                lines += [
                    (as_dots(tile.to_board(view.project(points))), colour, 2 * radius)
                    for points, colour, radius in marked.dots
                ]
        self.marks.set_lines(lines)

    def _tile_at(self, point: ndarray) -> Tile | None:
        under = (tile for tile in self._tiles if ((tile.box[0] <= point) & (point < tile.box[1])).all())
        return next(under, None)

    def _moved(self, position: QPointF) -> None:
        point = self.point_at(position)
        tile = self._tile_at(point)
        self.hovered.emit(
            "{}   ·   pixel {}, {}".format(tile.title, *tile.to_pixels(point).astype(int)) if tile else ""
        )

    def _clicked(self, event: Any) -> None:
        point, stepper = self.point_at(event.scenePos()), self._stepper
        if event.button() != Qt.MouseButton.LeftButton or (tile := self._tile_at(point)) is None:
            return
        stepper.choose_figure(tile.figure)
        if stepper.tool == "ray" and tile.view is not None:
            stepper.cast_ray(tile.view, tile.to_pixels(point))
        elif stepper.tool in ("hole", "paint", "erase"):
            self._apply(tile, point[None])

    def _dragged(self, event: Any) -> None:
        if event.isStart():
            self._path = [self.point_at(event.buttonDownScenePos())]
        self._path.append(self.point_at(event.scenePos()))
        crops, path = self._stepper.tool == "crop", np.array(self._path)
        tile = self._tile_at(path[[0, -1]].mean(0) if crops else path[0])
        if event.isFinish():
            self.set_group("tool", [], 2)
            if tile:
                self._stepper.choose_figure(tile.figure)
                self._apply(tile, path[[0, -1]] if crops else path)
        elif tile:
            shape = box_segments(path[None, [0, -1]]) if crops else np.stack([path[:-1], path[1:]], 1)
            width = 1.5 if crops else 2 * self._brush(tile) * tile.scale / self.box.viewPixelSize()[0]
            self.set_group("tool", [Strokes(shape, [faded(self.theme.selected, 0.6)], width=width)], 2)

    def _brush(self, tile: Tile) -> float:
        """The brush's radius, in the tile's pixels."""
        return self._stepper.brush * max(tile.shape)

    def _apply(self, tile: Tile, points: ndarray) -> None:
        if tile.figure is not None and (document := self._stepper.document):
            figure = document.content.drawings.figures[tile.figure]
            on_page = tile.pose.to_page(tile.to_pixels(points), tile.shape) + figure.box[:2]
            path = tuple((x, y) for x, y in (on_page / page_unit(figure)).round(5).tolist())
            stroke = Stroke(self._stepper.tool, path, self._brush(tile) / page_unit(figure))
            self._stepper.add_stroke(tile.figure, stroke)
