"""The open object's place in its sampling, and the changes that a person makes to it."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from numpy import ndarray
from PySide6.QtCore import QObject, QTimer, Signal

from rendscope_app.jobs import Job
from rendscope_app.solids import steps
from rendscope_app.state import State

if TYPE_CHECKING:
    from rendscope.multiview.corrections import Corrections, Stroke
    from rendscope.multiview.poses import Pose
    from rendscope.multiview.sampler import Sample
    from rendscope_app.solids.solid import Result, Solid

# Milliseconds a tick, and what a tick does.
SPEEDS = {"Step by step": 1100, "Sample by sample": 250, "Fill the cloud": 40}


class Stepper(QObject):
    result_changed = Signal()
    step_changed = Signal()
    editing_changed = Signal()  # the chosen figure, the tool, or what can be undone and saved

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._state = state
        self.sample: Sample | None = None
        self.tool, self.brush, self.speed = "ray", 0.02, next(iter(SPEEDS))
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._tick)
        state.content_changed.connect(self._timer.stop)
        state.content_changed.connect(self._announce)
        state.content_changed.connect(self._catch_up)

    @property
    def solid(self) -> Solid | None:
        return self._state.current.solid if self._state.current else None

    @property
    def result(self) -> Result | None:
        return self.solid.result if self.solid else None

    @property
    def step(self) -> int:
        return self.solid.step if self.solid and self.sample else 0

    @property
    def last_sample(self) -> int:
        return int(self.result.cloud.samples[-1]) if self.result and self.result.sampler else 0

    @property
    def points_so_far(self) -> int:
        """How much of the cloud there is at this step."""
        if not self.solid:
            return 0
        samples = self.solid.result.cloud.samples
        if not self.step or self.solid.cast:
            return len(samples)
        return int(samples.searchsorted(self.solid.sample + (self.step == steps.POINT)))

    @property
    def sentence(self) -> str:
        if not self.solid or not self.solid.result.sampler:
            return ""
        if not self.sample:
            return steps.OVERVIEW
        return steps.sentence(self.sample, self.solid.result.sampler, self.step, self.solid.cast is not None)

    def _catch_up(self) -> None:
        if (solid := self.solid) and solid.settings != solid.result.settings:
            self.change()

    def _announce(self) -> None:
        self._trace()
        self.result_changed.emit()
        self.editing_changed.emit()
        self.step_changed.emit()

    def _trace(self) -> None:
        solid = self.solid
        sampler = solid.result.sampler if solid and solid.step else None
        self.sample = solid.cast or sampler.trace(solid.sample) if solid and sampler else None

    def go_to(self, sample: int, step: int, cast: Sample | None = None) -> None:
        if solid := self.solid:
            solid.sample, solid.step, solid.cast = max(0, sample), step, cast
            self._trace()
            self.step_changed.emit()

    def set_step(self, step: int) -> None:
        if solid := self.solid:
            self.go_to(solid.sample, step, solid.cast if step else None)

    def move(self, by: int) -> None:
        """One step on or back, into the next or the last sample at either end."""
        if solid := self.solid:
            step = solid.step + by
            if steps.PIXEL <= step <= steps.POINT:
                self.set_step(step)
            elif by > 0:
                self.go_to(solid.sample + (solid.cast is None), steps.PIXEL)
            else:
                self.go_to(solid.sample - (solid.step > 0), steps.POINT if solid.sample else 0)

    def cast_ray(self, view: int, pixel: ndarray) -> None:
        if self.solid and (sampler := self.solid.result.sampler):
            self.pause()
            self.go_to(self.solid.sample, steps.POINT, sampler.trace_pixel(view, pixel))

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
        solid, pace = self.solid, list(SPEEDS).index(self.speed)
        if solid is None or (solid.sample >= self.last_sample and solid.step == steps.POINT):
            self.pause()
            self.go_to(0, 0)
        elif pace == 0:
            self.move(1)
        else:
            self.go_to(
                min(self.last_sample, solid.sample + 1 + (pace == 2) * (solid.sample // 20)), steps.POINT
            )

    def change(self, **settings: Any) -> None:
        """Ask for a new cloud, with other corrections, another method or another number of points."""
        from rendscope_app.solids.solid import compute

        state, document = self._state, self._state.current
        if document is None or (solid := document.solid) is None:
            return
        solid.settings = wanted = replace(solid.settings, **settings)
        earlier = solid.result

        def done(result: Result) -> None:
            solid.result, solid.cast = result, None
            if solid is self.solid:
                self._announce()

        state.jobs.cancel(document)
        job = Job(document, done, lambda cause: state.failed.emit(document.path, cause))
        state.jobs.start(
            "sample",
            job,
            lambda progress: compute(solid.drawings, solid.truth, wanted, earlier, state.device, progress),
        )
        self.editing_changed.emit()

    def correct(self, corrections: Corrections) -> None:
        if (solid := self.solid) and corrections != solid.settings.corrections:
            solid.done.append(solid.settings.corrections)
            solid.undone.clear()
            self.change(corrections=corrections)

    def undo(self, again: bool = False) -> None:
        """With `again`, redo."""
        if solid := self.solid:
            source, target = (solid.undone, solid.done) if again else (solid.done, solid.undone)
            if source:
                target.append(solid.settings.corrections)
                self.change(corrections=source.pop())

    def choose_figure(self, figure: int | None) -> None:
        if self.solid:
            self.solid.figure = figure
            self.editing_changed.emit()

    def set_tool(self, tool: str) -> None:
        self.tool = tool
        self.editing_changed.emit()

    @property
    def pose(self) -> Pose | None:
        """Of the chosen figure."""
        return (
            self.solid.corrections[self.solid.figure].pose
            if self.solid and self.solid.figure is not None
            else None
        )

    def set_pose(self, pose: Pose | None) -> None:
        from rendscope.multiview.corrections import reassigned

        if self.solid and self.solid.figure is not None:
            self.correct(reassigned(self.solid.corrections, self.solid.figure, pose))

    def add_stroke(self, figure: int, stroke: Stroke) -> None:
        if self.solid:
            old = self.solid.corrections[figure]
            self.correct({**self.solid.corrections, figure: replace(old, strokes=(*old.strokes, stroke))})

    def save(self) -> None:
        if self._state.current:
            self._state.save_corrections(self._state.current)
            self.editing_changed.emit()
