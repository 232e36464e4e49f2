"""Runs the kernel in a process of its own, which is kept for the next file and replaced if it dies."""

import atexit
import time
from concurrent.futures import Future, wait
from importlib import import_module
from threading import Lock, Thread
from typing import Any

from rendscope import limits
from rendscope.dependencies import Dependencies, collect_dependencies, pass_on
from rendscope.errors import FormatError, RendscopeError
from rendscope.kernel.deadline import deadline
from rendscope.progress import Progress, silent
from rendscope.workers import Crash, WorkerProcess


class _Kernel(WorkerProcess):
    def __init__(self) -> None:
        super().__init__()
        self._turn = Lock()
        self.ask(f"{__name__}._load", ())

    def ask(self, function: str, arguments: tuple[Any, ...]) -> Future[Any]:
        answer: Future[Any] = Future()

        def relay() -> None:
            with self._turn:
                try:
                    answer.set_result(self.call(_answer, function, arguments))
                except Crash:
                    error = FormatError("OpenCASCADE crashed or hung on this file; it is probably damaged")
                    answer.set_result((error, {}))

        Thread(target=relay, daemon=True).start()
        return answer


_idle: list[_Kernel] = []


def warm_up() -> None:
    """Lets the kernel load while the caller does something else."""
    if not _idle:
        _idle.append(_Kernel())


@atexit.register
def _stop_all() -> None:
    while _idle:
        _idle.pop().stop()


def call(function: str, *arguments: Any, step: str = "Reading", progress: Progress = silent) -> Any:
    """The result of a function such as "rendscope.kernel.reading.read". `progress` may raise to cancel it."""
    try:
        kernel = _idle.pop()
    except IndexError:
        kernel = _Kernel()
    if not kernel.alive:
        kernel.stop()
        kernel = _Kernel()
    answer, started = kernel.ask(function, arguments), time.monotonic()
    try:
        while not wait([answer], 0.1).done:
            progress(step, 0)
            limits.check(time.monotonic() - started, limits.KERNEL_SECONDS, "seconds in OpenCASCADE")
    except BaseException:
        kernel.stop()
        raise
    _idle.append(kernel)
    result, dependencies = answer.result()
    pass_on(dependencies)
    if isinstance(result, Exception):
        raise result
    return result


def _load() -> None:
    import_module("rendscope.kernel.reading")


def _answer(function: str, arguments: tuple[Any, ...]) -> tuple[Any, Dependencies]:
    with collect_dependencies() as dependencies:
        return _result(function, arguments), dependencies


def _result(function: str, arguments: tuple[Any, ...]) -> Any:
    """Functions go by name, so that the caller never loads the kernel. Errors come back as values."""
    module, _, name = function.rpartition(".")
    try:
        with deadline(limits.KERNEL_SECONDS + 10):  # the caller, who would stop it sooner, may be killed
            return getattr(import_module(module), name)(*arguments)
    except (RendscopeError, OSError, MemoryError) as error:
        return error
    except Exception as error:
        return FormatError(f"OpenCASCADE failed on this file: {str(error) or type(error).__name__}")
