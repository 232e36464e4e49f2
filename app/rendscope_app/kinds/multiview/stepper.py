"""The open object's place in its sampling, and the changes that a person makes to it."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy import ndarray
from PySide6.QtCore import QObject, QTimer, Signal

from rendscope.multiview.edits import Edit
from rendscope.multiview.sheets.editing import places_of, to_shares
from rendscope_app.kinds.multiview import steps
from rendscope_app.kinds.multiview.document import MultiviewDocument
from rendscope_app.model.selection import Pick
from rendscope_app.model.state import State

if TYPE_CHECKING:
    from rendscope.multiview.corrections import Corrections, Stroke
    from rendscope.multiview.poses import Pose
    from rendscope.multiview.sampler import Sample
    from rendscope.multiview.sheets.sheet import Sheet
    from rendscope.multiview.sheets.strokes import StrokeRole
    from rendscope_app.kinds.multiview.sampling import Result

# The milliseconds between ticks at each speed.
SPEEDS = {"Step by step": 1100, "Sample by sample": 250, "Fill the cloud": 40}
# The tools for the sheet, and for the views side by side.
SHEET_TOOLS, VIEW_TOOLS = ("select", "box", "split", "ray"), ("ray", "hole", "paint", "erase", "crop")


class Stepper(QObject):
    result_changed = Signal()
    step_changed = Signal()
    editing_changed = Signal()  # the chosen figure, the tool, or what can be undone and saved

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.state = state
        self.sample: Sample | None = None
        self._tool, self.brush, self.speed = "", 0.02, next(iter(SPEEDS))
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._tick)
        state.content_changed.connect(self._timer.stop)
        state.content_changed.connect(self._announce)
        for signal in (state.selection_changed, state.edited):
            signal.connect(self.editing_changed)

    @property
    def document(self) -> MultiviewDocument | None:
        return MultiviewDocument.in_sight(self.state)

    @property
    def sheet(self) -> Sheet | None:
        """The sheet, if the 2D view shows that and not the views side by side."""
        return self.document.sheet if self.document and self.document.view["sheet"] else None

    @property
    def tools(self) -> tuple[str, ...]:
        return SHEET_TOOLS if self.sheet else VIEW_TOOLS

    @property
    def tool(self) -> str:
        return self._tool if self._tool in self.tools else self.tools[0]

    @property
    def figure(self) -> int | None:
        """The chosen figure, which corrections apply to."""
        return next(iter(self.state.rows("figure")), None)

    @property
    def result(self) -> Result | None:
        return self.document.results if self.document else None

    @property
    def step(self) -> int:
        return self.document.step if self.document and self.sample else 0

    @property
    def last_sample(self) -> int:
        return int(self.result.cloud.samples[-1]) if self.result and self.result.sampler else 0

    @property
    def points_so_far(self) -> int:
        """How much of the cloud there is at this step."""
        if not self.document:
            return 0
        samples = self.document.results.cloud.samples
        if not self.step or self.document.cast:
            return len(samples)
        return int(samples.searchsorted(self.document.sample + (self.step == steps.POINT)))

    @property
    def sentence(self) -> str:
        if not (document := self.document) or not (sampler := document.results.sampler):
            return ""
        by_hand = document.cast is not None
        return steps.sentence(self.sample, sampler, self.step, by_hand) if self.sample else steps.OVERVIEW

    def _announce(self) -> None:
        self._trace()
        self.result_changed.emit()
        self.step_changed.emit()

    def _trace(self) -> None:
        document = self.document
        sampler = document.results.sampler if document and document.step else None
        self.sample = document.cast or sampler.trace(document.sample) if document and sampler else None

    def go_to(self, sample: int, step: int, cast: Sample | None = None) -> None:
        if document := self.document:
            document.sample, document.step, document.cast = max(0, sample), step, cast
            self._trace()
            self.step_changed.emit()

    def set_step(self, step: int) -> None:
        if document := self.document:
            self.go_to(document.sample, step, document.cast if step else None)

    def move(self, by: int) -> None:
        """Go one step on or back, into the next or the last sample at either end."""
        if document := self.document:
            step = document.step + by
            if steps.PIXEL <= step <= steps.POINT:
                self.set_step(step)
            elif by > 0:
                self.go_to(document.sample + (document.cast is None), steps.PIXEL)
            else:
                self.go_to(document.sample - (document.step > 0), steps.POINT if document.sample else 0)

    def cast_ray(self, view: int, pixel: ndarray) -> None:
        if self.document and (sampler := self.document.results.sampler):
            self.pause()
            self.go_to(self.document.sample, steps.POINT, sampler.trace_pixel(view, pixel))

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def toggle_play(self) -> None:
        if self.playing:
            self.pause()
        elif self.result and self.result.sampler:
            self._timer.start(SPEEDS[self.speed])
            self._tick()

    def pause(self) -> None:
        if self.playing:
            self._timer.stop()
            self.step_changed.emit()

    def set_speed(self, speed: str) -> None:
        self.speed = speed
        self._timer.setInterval(SPEEDS[speed])

    def _tick(self) -> None:
        document, pace = self.document, list(SPEEDS).index(self.speed)
        if document is None or (document.sample >= self.last_sample and document.step == steps.POINT):
            self.pause()
            self.go_to(0, 0)
        elif pace == 0:
            self.move(1)
        else:
            stride = 1 if pace == 1 else 1 + document.sample // 20
            self.go_to(min(self.last_sample, document.sample + stride), steps.POINT)

    def change(
        self, points: int | None = None, method: str | None = None, shaded: bool | None = None
    ) -> None:
        """Ask for a new cloud, with another method or another number of points, or for the solid's surface."""
        if document := self.document:
            document.points, document.method = points or document.points, method or document.method
            document.shaded = document.shaded if shaded is None else shaded
            document.analyse()
            self.editing_changed.emit()

    def correct(self, corrections: Corrections) -> None:
        if self.document and self.document.is_in_step:
            self.document.change(corrections)

    def show_sheet(self, wanted: bool) -> None:
        if self.document:
            self.document.view["sheet"] = wanted
            self.state.select(None)
            self._announce()

    def edit_sheet(self, edit: Edit) -> None:
        if self.document:
            self.document.edit_sheet(edit)

    def merge(self) -> None:
        """Make one figure of the selected ones."""
        if self.result and (sheet := self.result.sheet) and len(rows := self.state.rows("figure")) > 1:
            centres = np.array([sheet.figures[n].figure.centre for n in rows])
            self.edit_sheet(Edit.at("merge", to_shares(sheet.strokes, centres)))

    def set_role(self, role: StrokeRole) -> None:
        """Of the selected strokes."""
        if (sheet := self.sheet) and (rows := list(self.state.rows("stroke"))):
            self.edit_sheet(Edit.at("role", places_of(sheet.strokes)[rows], role.name.lower()))

    def choose_figure(self, figure: int | None) -> None:
        self.state.select(None if figure is None else Pick("figure", figure))

    def set_tool(self, tool: str) -> None:
        self._tool = tool
        self.editing_changed.emit()

    @property
    def pose(self) -> Pose | None:
        document, figure = self.document, self.figure
        return document.corrections[figure].pose if document and figure is not None else None

    def set_pose(self, pose: Pose | None) -> None:
        from rendscope.multiview.corrections import reassigned

        if self.document and self.figure is not None:
            self.correct(reassigned(self.document.corrections, self.figure, pose))

    def add_stroke(self, figure: int, stroke: Stroke) -> None:
        if self.document:
            old = self.document.corrections[figure]
            self.correct({**self.document.corrections, figure: replace(old, strokes=(*old.strokes, stroke))})
