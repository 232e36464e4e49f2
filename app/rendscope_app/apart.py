"""Long work in a process of its own. Nothing here knows of Qt.

A thread will not do for it: loading torch, or sweeping a large file's objects, holds the interpreter's lock, and
so the window, for tenths of a second. Each lane's process lasts as long as the program, so it loads things once.
"""

import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from importlib import import_module
from typing import Any, TypeVar

from rendscope.children import Child, Crash
from rendscope.errors import RendscopeError, cause_of
from rendscope.omissions import Omission, collect_omissions, report_omissions
from rendscope.progress import Progress

_POLL_SECONDS = 0.1
_PATIENCE = 3  # seconds for cancelled work to notice, before its process is ended to make way
_Result = TypeVar("_Result")


class _Lane:
    """One process, which does one thing at a time."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._child: Child | None = None

    def _ready(self) -> Child:
        if self._child and self._child.alive and not self._child.call(_comes_free):
            self._child.stop()
        if not (self._child and self._child.alive):
            self._child = Child()
            self._child.call(_give_way)
        return self._child

    def load(self, modules: tuple[str, ...]) -> None:
        with self._turn, suppress(Crash):  # the first work will meet it again, and report it
            self._ready().call(_load, modules)

    def run(self, work: Callable[..., _Result], progress: Progress) -> _Result:
        with self._turn:
            child = self._ready()
            child.call(_begin, work, os.getcwd())
            while (news := child.call(_news))[0] == "working":
                try:
                    progress(*news[1:])
                except BaseException:
                    child.call(_abandon)
                    raise
        if news[0] == "failed":
            raise news[1]
        result, left_out = news[1]
        report_omissions(left_out)
        return result


_lanes: dict[str, _Lane] = {}


def run_apart(lane: str, work: Callable[..., _Result], progress: Progress) -> _Result:
    """Waits for `work(progress=...)`. It must pickle, as a `partial` of a module's function does."""
    return _lanes.setdefault(lane, _Lane()).run(work, progress)


def warm_up(lane: str, *modules: str) -> None:
    """Start a lane's process and have it load these, without waiting for either."""
    threading.Thread(target=_lanes.setdefault(lane, _Lane()).load, args=[modules], daemon=True).start()


class _Task:
    """In the child. It works on a thread, so that the process can answer meanwhile."""

    def __init__(self, work: Callable[..., Any]) -> None:
        self.step, self.abandoned = ("Starting", 0.0), False
        self.future: Future[Any] = _worker.submit(self._run, work)

    def _run(self, work: Callable[..., Any]) -> tuple[Any, list[Omission]]:
        with collect_omissions() as left_out:
            return work(progress=self._report), left_out

    def _report(self, step: str, share: float) -> None:
        if self.abandoned or not threading.main_thread().is_alive():  # the window has gone
            raise InterruptedError
        self.step = step, share


_worker, _tasks = ThreadPoolExecutor(1), list[_Task]()


def _give_way() -> None:
    """The network takes every core, and the window should not have to queue for one. Windows sees to that itself."""
    if sys.platform != "win32":
        os.nice(10)


def _comes_free() -> bool:
    return not wait([_worker.submit(lambda: None)], _PATIENCE).not_done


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
