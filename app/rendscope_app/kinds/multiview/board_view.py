"""The 2D view of an object: its sheet or its views side by side, the sample on them, and the correcting tools."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy import ndarray
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPixmap, QTransform, qRgb
from PySide6.QtWidgets import QGraphicsItem

from rendscope.multiview.corrections import Stroke, page_unit
from rendscope.multiview.sheets.sheet import Sheet
from rendscope_app.kinds.multiview import drawn, sheet_tools
from rendscope_app.kinds.multiview.sheet_items import ROLE_TITLES, fault_items, segments_of, stroke_items
from rendscope_app.kinds.multiview.stepper import Stepper
from rendscope_app.kinds.multiview.tiles import SHADES, Tile
from rendscope_app.ui.items import Pens, Picture, Strokes, Tags
from rendscope_app.ui.plane_view import PlaneView
from rendscope_app.ui.pointing import PICK_PIXELS, adds_to_selection
from rendscope_app.ui.segments import as_dots, box_segments, cut
from rendscope_app.ui.theme import Theme, blend, faded, rgb

_DRAGGED_TOOLS = ("crop", "paint", "erase", "box", "split")
_AROUND = 0.08  # as a share of the sheet's longer side


class _ToolBox(pg.ViewBox):
    """While a tool needs it, a left drag draws instead of panning."""

    dragged = Signal(object)
    tool, _draws = "", False

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if event.isStart():
            self._draws = self.tool in _DRAGGED_TOOLS or (self.tool == "select" and adds_to_selection(event))
        if self._draws and event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            self.dragged.emit(event)
        else:
            super().mouseDragEvent(event, axis)


class BoardView(PlaneView):
    hovered = Signal(str)

    def __init__(self, stepper: Stepper, theme: Theme) -> None:
        super().__init__(_ToolBox(enableMenu=False, defaultPadding=0.06), theme)
        self._stepper, self._tiles, self.marks = stepper, list[Tile](), Pens()
        self._sheet: Sheet | None = None
        self._document: object = None
        self._path: list[ndarray] = []  # of the drag
        self.set_group("marks", [self.marks], 6)
        stepper.result_changed.connect(self._show_result)
        stepper.editing_changed.connect(self._show_editing)
        stepper.step_changed.connect(self._show_step)
        self.scene().sigMouseClicked.connect(self._clicked)
        self.scene().sigMouseMoved.connect(self._moved)
        self.box.dragged.connect(self._dragged)
        stepper.state.zoom_requested.connect(self._zoom_to_selection)

    def rebuild(self) -> None:
        self._draw()
        self._show_editing()
        self._show_step()

    def fit(self) -> None:
        """On a sheet, the figures with their dimensions fill the view."""
        if sheet := self._sheet:
            page = np.array(
                [[0, 0], (sheet.strokes.bounds[2:] - sheet.strokes.bounds[:2]) / sheet.strokes.size]
            )
            around = [tile.box + _AROUND * np.array([[-1], [1]]) for tile in self._tiles] or [page]
            self.frame(np.vstack(around).clip(*page), padding=0.01)
        elif self._tiles:
            self.frame(np.vstack([tile.box for tile in self._tiles]))

    def _zoom_to_selection(self) -> None:
        if len(points := np.vstack(self._selected()).reshape(-1, 2)):
            self.frame(np.vstack([points - 0.03, points + 0.03]))

    def _colour(self, tile: Tile) -> str:
        return self.theme.muted if tile.view is None else drawn.view_colour(tile.view)

    def _show_result(self) -> None:
        stepper, result, sheet = self._stepper, self._stepper.result, self._stepper.sheet
        tiles = (result.tiles_on_sheet if sheet else result.tiles) if result else []
        if tiles is self._tiles:
            return
        # Painting and editing keep the zoom; a new layout does not.
        if sheet or self._sheet:
            is_same = bool(sheet and self._sheet) and self._document is stepper.document
        else:
            before, after = ([tile.box for tile in each] for each in (self._tiles, tiles))
            is_same = len(before) == len(after) and np.allclose(before, after, atol=0.05)
        self._tiles, self._sheet, self._document = tiles, sheet, stepper.document
        self._draw()
        self._show_editing()
        if not is_same:
            self.fit()

    def _draw(self) -> None:
        tiles, sheet, result = self._tiles, self._sheet, self._stepper.result
        boxes, colours = (
            np.array([tile.box for tile in tiles]).reshape(-1, 2, 2),
            list(map(self._colour, tiles)),
        )
        frames = Strokes(box_segments(boxes), [self.theme.border])
        if sheet:
            frames = Strokes(box_segments(boxes), colours, np.arange(len(tiles)).repeat(4))
        self.set_group("tiles", [*map(self._picture, tiles), frames])
        self.set_group("faults", fault_items(result.faults) if sheet and result else [], 1)
        self.set_group("strokes", stroke_items(sheet, self.theme) if sheet else [], 2)
        self.set_group("titles", [Tags(boxes, [tile.title for tile in tiles], colours)], 4)

    def _picture(self, tile: Tile) -> QGraphicsItem:
        """On a sheet it is only a tint, as the strokes are drawn over it."""
        paper, tint, ink = (
            255 * rgb(colour).astype(np.float32)
            for colour in (self.theme.paper, self._colour(tile), self.theme.ink)
        )
        cover, darkness = np.indices(SHADES).reshape(2, -1, 1) / np.subtract(SHADES, 1)[:, None, None]
        ground = paper + 0.2 * cover * (tint - paper)
        colours = (ground + np.minimum(1, 1.8 * darkness) * (ink - ground)).astype(int)
        table = [qRgb(*colour) for colour in colours.tolist()]
        if self._sheet:
            table = [faded(self._colour(tile), 0.12 * share).rgba() for share in cover.ravel()]
        height, width = tile.shades.shape
        image = QImage(tile.shades.data, width, height, width, QImage.Format.Format_Indexed8)
        image.setColorTable(table)
        steps = tile.steps * np.divide(tile.shape[::-1], (width, height))[:, None]
        return Picture(QPixmap.fromImage(image), QTransform(*steps.ravel(), *tile.corner))

    def _selected(self) -> tuple[ndarray, ndarray]:
        """Segments: the frames of the selected figures, and the selected strokes."""
        state, sheet = self._stepper.state, self._sheet
        boxes = [tile.box for tile in self._tiles if tile.figure in state.rows("figure")]
        strokes = segments_of(sheet, np.array(state.rows("stroke"), int)) if sheet else np.zeros((0, 2, 2))
        return box_segments(np.reshape(boxes, (-1, 2, 2))), strokes

    def _show_editing(self) -> None:
        (frames, strokes), theme, tool = self._selected(), self.theme, self._stepper.tool
        self.set_group("chosen", [Strokes(frames, [theme.accent], width=2.5)], 3)
        # The glow lies under the strokes, and so leaves their roles' colours in sight.
        glow = QColor.fromRgbF(*blend(theme.selected, theme.paper, 0.45))
        self.set_group("glow", [Strokes(strokes, [glow], width=8)], 1)
        self.box.tool = tool
        self.setCursor(
            Qt.CursorShape.ArrowCursor if tool in ("ray", "select") else Qt.CursorShape.CrossCursor
        )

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
        return min(under, key=lambda tile: np.ptp(tile.box, axis=0).prod(), default=None)

    def _stroke_at(self, point: ndarray) -> int | None:
        reach = PICK_PIXELS / 2 * self.box.viewPixelSize()[0]
        return sheet_tools.stroke_at(self._sheet, point, reach) if self._sheet else None

    def _moved(self, position: QPointF) -> None:
        point, facts = self.point_at(position), []
        if tile := self._tile_at(point):
            facts += [tile.title, "pixel {}, {}".format(*tile.to_pixels(point).astype(int))]
        if self._sheet and (stroke := self._stroke_at(point)) is not None:
            facts.append(f"role: {ROLE_TITLES[self._sheet.roles[stroke]]}")
        self.hovered.emit("   ·   ".join(facts))

    def _clicked(self, event: Any) -> None:
        point, stepper = self.point_at(event.scenePos()), self._stepper
        if event.button() != Qt.MouseButton.LeftButton:
            return
        tile = self._tile_at(point)
        if stepper.tool == "select":
            sheet_tools.click(
                stepper, self._stroke_at(point), tile.figure if tile else None, adds_to_selection(event)
            )
            if event.double():
                self._zoom_to_selection()
        elif tile:
            stepper.choose_figure(tile.figure)
            if stepper.tool == "ray" and tile.view is not None:
                stepper.cast_ray(tile.view, tile.to_pixels(point))
            elif stepper.tool in ("hole", "paint", "erase"):
                self._apply(tile, point[None])

    def _dragged(self, event: Any) -> None:
        if event.isStart():
            self._path = [self.point_at(event.buttonDownScenePos())]
        self._path.append(self.point_at(event.scenePos()))
        tool, path = self._stepper.tool, np.array(self._path)
        brushes, ends = tool in ("paint", "erase"), path[[0, -1]]
        tile, items = self._tile_at(path[0] if brushes else ends.mean(0)), []
        colour = faded(self.theme.selected, 0.6)
        if event.isFinish() and self._sheet:
            sheet_tools.drag(self._stepper, self._sheet, ends)
        elif event.isFinish() and tile:
            self._stepper.choose_figure(tile.figure)
            self._apply(tile, path if brushes else ends)
        elif brushes and tile:
            width = 2 * self._brush(tile) * abs(tile.steps).max() / self.box.viewPixelSize()[0]
            items = [Strokes(np.stack([path[:-1], path[1:]], 1), [colour], width=width)]
        elif not (brushes or event.isFinish()):
            items = [
                Strokes(ends[None] if tool == "split" else box_segments(ends[None]), [colour], width=1.5)
            ]
        self.set_group("tool", items, 5)

    def _brush(self, tile: Tile) -> float:
        """The brush's radius, in the tile's pixels."""
        return self._stepper.brush * max(tile.shape)

    def _apply(self, tile: Tile, points: ndarray) -> None:
        if tile.figure is not None and (document := self._stepper.document):
            figure = document.results.solution.figures[tile.figure]
            on_page = tile.pose.to_page(tile.to_pixels(points), tile.shape) + figure.box[:2]
            path = tuple((x, y) for x, y in (on_page / page_unit(figure)).round(5).tolist())
            stroke = Stroke(self._stepper.tool, path, self._brush(tile) / page_unit(figure))
            self._stepper.add_stroke(tile.figure, stroke)
