"""Slow work on other threads, with progress and cancelling."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, Qt, QTimer, Signal

from rendscope.errors import cause_of
from rendscope.omissions import Omission, collect_omissions
from rendscope.progress import Progress


class _Cancelled(Exception):
    pass


@dataclass(eq=False)
class Chore:
    """The owner of a job that belongs to no document, and so goes on when they are closed."""

    name: str

    def cancelled(self) -> None:
        pass


@dataclass(eq=False)
class Job:
    owner: Any  # with a `name` and a `cancelled`, as a chore has
    on_done: Callable[[Any], object]
    on_failed: Callable[[str], None]
    step: str = "Waiting"
    share: float = 0
    cancelled: bool = False
    lane: str = ""
    left_out: Sequence[Omission] = ()  # by its work


class Jobs(QObject):
    """Each lane has a thread of its own, so that a file is on screen while an earlier one is still analysed."""

    changed = Signal()
    omitted = Signal(object)  # what a job left out
    _progressed = Signal()
    _ended = Signal(object, object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.active: list[Job] = []
        self._lanes: dict[str, ThreadPoolExecutor] = defaultdict(partial(ThreadPoolExecutor, 1))
        self._progressed.connect(self.changed, Qt.ConnectionType.QueuedConnection)
        # One result is shown for each turn of the event loop, as several together would hold it up.
        self._results: deque[tuple[Job, Any, str | None]] = deque()
        self._next_turn = QTimer(self, singleShot=True, interval=1)
        self._next_turn.timeout.connect(self._end)
        self._ended.connect(self._queue, Qt.ConnectionType.QueuedConnection)

    def start(self, lane: str, job: Job, work: Callable[[Progress], Any]) -> None:
        job.lane = lane
        self.active.append(job)
        self._lanes[lane].submit(self._run, job, work)
        self.changed.emit()

    def of(self, owner: Any, lane: str | None = None) -> Job | None:
        return next((job for job in self.active if job.owner is owner and lane in (None, job.lane)), None)

    def cancel(self, owner: Any, lane: str | None = None) -> None:
        """Takes effect at once: the work stops at its next report, and whatever it returns is dropped."""
        while job := self.of(owner, lane):
            job.cancelled = True
            self.active.remove(job)
        self.changed.emit()

    def finish(self, lane: str) -> None:
        while any(job.lane == lane for job in self.active):
            flags = QEventLoop.ProcessEventsFlag
            QCoreApplication.processEvents(flags.WaitForMoreEvents | flags.ExcludeUserInputEvents)

    def shut_down(self) -> None:
        for job in list(self.active):
            self.cancel(job.owner)
        for lane in self._lanes.values():
            lane.shutdown(wait=False, cancel_futures=True)

    def _run(self, job: Job, work: Callable[[Progress], Any]) -> None:
        def progress(step: str, share: float) -> None:
            if job.cancelled:
                raise _Cancelled
            job.step, job.share = step, share
            self._progressed.emit()

        result = cause = None
        try:
            progress("Starting" if job.step == "Waiting" else job.step, 0)
            with collect_omissions() as job.left_out:
                result = work(progress)
        except Exception as error:  # one file's failure must not cost the window
            cause = cause_of(error)
        if not job.cancelled:
            self._ended.emit(job, result, cause)

    def _queue(self, job: Job, result: Any, cause: str | None) -> None:
        self._results.append((job, result, cause))
        self._next_turn.start()

    def _end(self) -> None:
        job, result, cause = self._results.popleft()
        if self._results:
            self._next_turn.start()
        if job.cancelled:
            return
        self.active.remove(job)
        if cause is None:
            job.on_done(result)
            self.omitted.emit(job.left_out)
        else:
            job.on_failed(cause)
        self.changed.emit()
