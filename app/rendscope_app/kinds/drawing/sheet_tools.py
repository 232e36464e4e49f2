"""What the pointer does in the 2D view of a drawing: selecting, dragging boxes and measuring."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy import ndarray
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtWidgets import QGraphicsItem

from rendscope.geometry.measuring import Measure, Snap, snap
from rendscope_app.kinds.drawing.layers import pick_at
from rendscope_app.kinds.drawing.picking import curve_at, curves_near
from rendscope_app.kinds.drawing.reviewer import MEASURING, DrawingReviewer, Tool
from rendscope_app.model.selection import Pick
from rendscope_app.ui.items import Pens, Tags
from rendscope_app.ui.plane_view import PlaneView
from rendscope_app.ui.pointing import PICK_PIXELS, adds_to_selection
from rendscope_app.ui.segments import as_dots, box_segments


class SheetTools(pg.ViewBox):
    """The middle button pans with every tool, and so does the left with those that drag no box."""

    hovered = Signal(object, str)  # the pick or None, and the place in words

    def __init__(self, reviewer: DrawingReviewer, view: PlaneView) -> None:
        super().__init__(enableMenu=False, defaultPadding=0.03)
        self._state, self._reviewer, self._view = reviewer.state, reviewer, view
        self.points: list[tuple[float, float]] = []  # of the measure in hand, in the file's coordinates
        self._boxing, self._outline = False, reviewer.outline
        reviewer.tool_changed.connect(self.abandon)
        reviewer.state.content_changed.connect(self._follow_drawing)

    def _follow_drawing(self) -> None:
        if self._outline is not self._reviewer.outline:
            self._outline = self._reviewer.outline
            self.abandon()

    def abandon(self) -> None:
        self.points = []
        self._draw(None)

    def take_back(self) -> None:
        del self.points[-1:]
        self._draw(None)

    def finish(self) -> None:
        closed = self._reviewer.tool == Tool.AREA
        if len(self.points) >= 2 + closed:
            self._reviewer.add_measure(Measure(tuple(self.points), closed))
            self.abandon()

    def _point(self, position: QPointF) -> tuple[ndarray, float]:
        """The point on the sheet, and how far the pointer reaches there."""
        return np.array(self.mapSceneToView(position).toTuple()), PICK_PIXELS * self.viewPixelSize()[0]

    def _pick(self, position: QPointF) -> Pick | None:
        picker = curve_at if self._reviewer.tool == Tool.STROKES else pick_at
        return picker(self._reviewer.document, *self._point(position)) if self._reviewer.document else None

    def _snap(self, position: QPointF) -> Snap | None:
        if (document := self._reviewer.document) is None:
            return None
        outline, (point, radius) = document.outline, self._point(position)
        near = outline.drawing.curves[curves_near(document, point, radius)]
        return snap(near, outline.to_file(point).tolist(), radius / outline.scale[0])

    def hover(self, position: QPointF) -> None:
        measuring = self._reviewer.tool in MEASURING
        if measuring:
            self._draw(self._snap(position))
        if outline := self._reviewer.outline:
            place = "x {:.8g}  y {:.8g}".format(*outline.to_file(self._point(position)[0]))
            self.hovered.emit(None if measuring else self._pick(position), place)

    def _draw(self, pointer: Snap | None) -> None:
        """Draw the unfinished measure, out to the pointer."""
        document, points = self._reviewer.document, self.points + ([pointer.point] if pointer else [])
        if not (points and document):
            return self._show()
        theme = self._view.theme
        measure = Measure(tuple(points), self._reviewer.tool == Tool.AREA and len(points) > 2)
        dots = as_dots(document.outline.to_sheet(np.array(points)))
        pens = Pens((document.outline.to_sheet(measure.segments), theme.accent, 2), (dots, theme.accent, 6))
        words = [document.takeoff.size_of(measure, self._state.unit)] if len(points) > 1 else []
        if pointer and pointer.kind:
            pens.lines.append((dots[-1:], theme.selected, 9))
            words.append(pointer.kind)
        tag = Tags(dots[-1:] + 6 * self.viewPixelSize()[0], [" · ".join(words)], [theme.accent])
        self._show(pens, tag) if words else self._show(pens)

    def _show(self, *items: QGraphicsItem) -> None:
        self._view.set_group("tool", items, depth=100)

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        event.accept()
        tool = self._reviewer.tool
        if tool == Tool.COUNTING_BOX:
            self._reviewer.set_counting_box(None)
        elif tool in MEASURING:
            self._add_point(event)
        elif tool == Tool.STROKES or adds_to_selection(event):
            self._toggle(self._pick(event.scenePos()))
        else:
            self._state.select(self._pick(event.scenePos()), zoom=event.double())

    def _toggle(self, pick: Pick | None) -> None:
        if pick and pick.kind == "item":
            self._state.toggle("item", [pick.row])
        elif pick and pick.kind == "curve" and (outline := self._reviewer.outline):
            # A click on a stroke means its entity, such as all of a polyline.
            source = outline.drawing.ink.source
            self._state.toggle("curve", [pick.row, *np.flatnonzero(source == source[pick.row]).tolist()])

    def _add_point(self, event: Any) -> None:
        pointer = self._snap(event.scenePos())
        can_close = self._reviewer.tool == Tool.AREA and len(self.points) > 2
        if event.double() or not pointer or (can_close and pointer.point == self.points[0]):
            self.finish()
        elif self.points[-1:] != [pointer.point]:
            self.points.append(pointer.point)
            self._draw(None)

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        tool, document = self._reviewer.tool, self._reviewer.document
        if event.isStart():
            wanted = tool in (Tool.STROKES, Tool.COUNTING_BOX) or (
                tool == Tool.SELECT and adds_to_selection(event)
            )
            self._boxing = wanted and event.button() == Qt.MouseButton.LeftButton
        if not self._boxing or document is None:
            super().mouseDragEvent(event, axis)
            return
        event.accept()
        corners = np.sort([self._point(p)[0] for p in (event.buttonDownScenePos(), event.scenePos())], axis=0)
        if not event.isFinish():
            return self._show(Pens((box_segments(corners[None]), self._view.theme.accent, 1.5)))
        self._show()
        box = np.sort(document.outline.to_file(corners), axis=0).ravel().tolist()
        if tool == Tool.STROKES:
            self._reviewer.pick_strokes(box, adds_to_selection(event))
        elif tool == Tool.COUNTING_BOX:
            self._reviewer.set_counting_box(box)
            self._reviewer.set_tool(Tool.SELECT)
        else:
            centres = document.shown.boxes.mean(1)
            inside = np.flatnonzero(((centres >= corners[0]) & (centres <= corners[1])).all(1)).tolist()
            self._state.select(Pick.of("item", [*self._state.rows("item"), *inside]))
