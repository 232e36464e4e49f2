"""Long work in a process of its own. Nothing here knows of Qt.

A thread will not do for it: loading torch, or sweeping a large file's objects, holds the interpreter's lock, and
so the window, for tenths of a second. Each lane's process lasts as long as the program, so it loads things once.
"""

import os
import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from importlib import import_module
from typing import Any, TypeVar

from rendscope.children import Child
from rendscope.errors import RendscopeError, cause_of
from rendscope.progress import Progress

_POLL_SECONDS = 0.1
_Result = TypeVar("_Result")

_children: dict[str, Child] = {}
_turns: dict[str, threading.Lock] = defaultdict(threading.Lock)


def _child(lane: str) -> Child:
    if lane not in _children or not _children[lane].alive:
        _children[lane] = Child()
    return _children[lane]


def run_apart(lane: str, work: Callable[..., _Result], progress: Progress) -> _Result:
    """Waits for `work(progress=...)`. It must pickle, as a `partial` of a module's function does."""
    with _turns[lane]:
        child = _child(lane)
        child.call(_begin, work, os.getcwd())
        while (news := child.call(_news))[0] == "working":
            try:
                progress(*news[1:])
            except BaseException:
                child.call(_abandon)
                raise
    if news[0] == "failed":
        raise RendscopeError(news[1])
    return news[1]


def warm_up(lane: str, *modules: str) -> None:
    """Start a lane's process and have it load these, without waiting for either."""

    def load() -> None:
        with _turns[lane]:
            _child(lane).call(_load, modules)

    threading.Thread(target=load, daemon=True).start()


class _Task:
    """In the child. It works on a thread, so that the process can answer meanwhile."""

    def __init__(self, work: Callable[..., Any]) -> None:
        self.step, self.abandoned = ("Starting", 0.0), False
        self.future: Future[Any] = _worker.submit(work, progress=self._report)

    def _report(self, step: str, share: float) -> None:
        if self.abandoned or not threading.main_thread().is_alive():  # the window has gone
            raise InterruptedError
        self.step = step, share


_worker, _tasks = ThreadPoolExecutor(1), list[_Task]()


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
    return ("failed", cause_of(error)) if (error := future.exception()) else ("done", future.result())
