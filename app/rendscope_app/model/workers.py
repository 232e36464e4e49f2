"""One pool of worker processes for long work. Nothing here knows of Qt.

A thread will not do for it: loading torch, or sweeping a large file's objects, holds the interpreter's lock, and
so the window, for tenths of a second. A lane is a series of tasks, which run one at a time and go back to the same
worker where they can, so that it loads things once. A worker that is left idle ends, and gives its memory back.
"""

import os
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from typing import Any, TypeVar

from rendscope.errors import RendscopeError, cause_of
from rendscope.omissions import Omission, collect_omissions, report_omissions
from rendscope.progress import Progress
from rendscope.workers import Crash, WorkerProcess

_POLL_SECONDS = 0.1
_PATIENCE = 3  # seconds for cancelled work to notice, before its process is ended to make way
IDLE_SECONDS = 60.0
_Result = TypeVar("_Result")


@dataclass(eq=False)
class _Worker:
    lane: str
    process: WorkerProcess
    retirement: threading.Timer | None = None


class _Pool:
    def __init__(self) -> None:
        self._lock, self._idle = threading.Lock(), list[_Worker]()
        self._turns = defaultdict[str, threading.Lock](threading.Lock)
        self.held: set[str] = set()  # lanes whose worker keeps something that is slow to make again

    @contextmanager
    def borrow(self, lane: str) -> Iterator[WorkerProcess]:
        with self._lock:
            turn = self._turns[lane]
        with turn:
            worker = self._take(lane)
            try:
                yield worker.process
            finally:
                with self._lock:
                    self._idle.append(worker)
                    self._retire_later(worker)

    def _take(self, lane: str) -> _Worker:
        """The lane's own worker, or else the one that has been idle longest, or else a new one."""
        with self._lock:
            free = [each for each in self._idle if each.lane == lane or each.lane not in self.held]
            if worker := max(free, key=lambda each: each.lane == lane, default=None):
                self._idle.remove(worker)
                assert worker.retirement
                worker.retirement.cancel()
        if worker:
            with suppress(Crash):
                if worker.process.call(_comes_free):
                    return _Worker(lane, worker.process)
            worker.process.stop()
        (process := WorkerProcess()).call(_give_way)
        return _Worker(lane, process)

    def _retire_later(self, worker: _Worker) -> None:
        worker.retirement = threading.Timer(IDLE_SECONDS, self._retire, [worker])
        worker.retirement.daemon = True
        worker.retirement.start()

    def _retire(self, worker: _Worker) -> None:
        with self._lock:
            if worker in self._idle and worker.lane in self.held:
                self._retire_later(worker)
            elif worker in self._idle:
                self._idle.remove(worker)
                worker.process.stop()

    def run(self, lane: str, work: Callable[..., _Result], progress: Progress) -> _Result:
        with self.borrow(lane) as process:
            process.call(_begin, work, os.getcwd())
            while (news := process.call(_news))[0] == "working":
                try:
                    progress(*news[1:])
                except BaseException:
                    process.call(_abandon)
                    raise
        if news[0] == "failed":
            # The error's traceback holds this frame, and a cycle through it would hold the task's document.
            try:
                raise news[1]
            finally:
                del news
        result, left_out = news[1]
        report_omissions(left_out)
        return result


_pool = _Pool()


def run_in_worker(lane: str, work: Callable[..., _Result], progress: Progress) -> _Result:
    """Waits for `work(progress=...)`. It must pickle, as a `partial` of a module's function does."""
    return _pool.run(lane, work, progress)


def warm_up(lane: str, *modules: str) -> None:
    """Have a lane's worker load these, without waiting for it."""

    def load() -> None:
        with suppress(Crash), _pool.borrow(lane) as process:  # the first task will meet a crash again
            process.call(_load, modules)

    threading.Thread(target=load, daemon=True).start()


def warming_up(progress: Progress, when: Callable[[str], bool], lane: str, *modules: str) -> Progress:
    """Passes progress on, and warms up the lane's worker at the first step that `when` accepts."""
    start = cache(partial(warm_up, lane, *modules))

    def report(step: str, share: float) -> None:
        if when(step):
            start()
        progress(step, share)

    return report


def hold(lane: str, wanted: bool) -> None:
    """Keep a lane's worker for it alone, however long it is idle."""
    _pool.held.add(lane) if wanted else _pool.held.discard(lane)


class _Task:
    """A task inside a worker. It runs on a thread, so that the process can answer meanwhile."""

    def __init__(self, work: Callable[..., Any]) -> None:
        self.step, self.abandoned = ("Starting", 0.0), False
        self.future: Future[Any] = _thread.submit(self._run, work)

    def _run(self, work: Callable[..., Any]) -> tuple[Any, list[Omission]]:
        with collect_omissions() as left_out:
            return work(progress=self._report), left_out

    def _report(self, step: str, share: float) -> None:
        if self.abandoned or not threading.main_thread().is_alive():  # the window has gone
            raise InterruptedError
        self.step = step, share


_thread, _tasks = ThreadPoolExecutor(1), list[_Task]()


def _give_way() -> None:
    """The network takes every core, and the window should not have to queue for one. Windows sees to that itself."""
    if sys.platform != "win32":
        os.nice(10)


def _comes_free() -> bool:
    return not wait([_thread.submit(lambda: None)], _PATIENCE).not_done


def _load(modules: tuple[str, ...]) -> None:
    for module in modules:
        import_module(module)


def _begin(work: Callable[..., Any], folder: str) -> None:
    os.chdir(folder)
    _tasks.append(_Task(work))


def _abandon() -> None:
    _tasks.pop().abandoned = True


def _news() -> tuple[Any, ...]:
    if wait([_tasks[0].future], _POLL_SECONDS).not_done:
        return "working", *_tasks[0].step
    future = _tasks.pop().future
    if error := future.exception():
        return "failed", error if isinstance(error, RendscopeError) else RendscopeError(cause_of(error))
    return "done", future.result()
