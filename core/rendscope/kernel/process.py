"""Runs the kernel in a process of its own, which is kept for the next file and replaced if it dies."""

import atexit
import os
import pickle
import subprocess
import sys
import time
from concurrent.futures import Future, wait
from contextlib import suppress
from importlib import import_module
from threading import Thread
from typing import Any

from rendscope import limits
from rendscope.errors import FormatError, RendscopeError
from rendscope.progress import Progress, silent

_idle: list[subprocess.Popen[bytes]] = []


def _start() -> subprocess.Popen[bytes]:
    # -P keeps the working folder, which may be a stranger's, off the import path.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )


def warm_up() -> None:
    """Lets the kernel load while the caller does something else."""
    if not _idle:
        _idle.append(_start())


def _stop(worker: subprocess.Popen[bytes]) -> None:
    worker.kill()
    with suppress(OSError), worker:  # closes its pipes and waits
        pass


@atexit.register
def _stop_all() -> None:
    while _idle:
        _stop(_idle.pop())


def call(function: str, *arguments: Any, step: str = "Reading", progress: Progress = silent) -> Any:
    """The result of a function such as "rendscope.kernel.loading.load". `progress` may raise to cancel it."""
    try:
        worker = _idle.pop()
    except IndexError:
        worker = _start()
    if worker.poll() is not None:
        _stop(worker)
        worker = _start()
    answer: Future[Any] = Future()

    def ask() -> None:
        assert worker.stdin and worker.stdout
        try:
            worker.stdin.write(pickle.dumps((function, arguments)))
            worker.stdin.flush()
            answer.set_result(pickle.load(worker.stdout))  # from our own process, never from a file
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            answer.set_exception(FormatError("OpenCASCADE crashed on this file; it is probably damaged"))

    Thread(target=ask, daemon=True).start()
    started = time.monotonic()
    try:
        while not wait([answer], 0.1).done:
            progress(step, 0)
            limits.check(time.monotonic() - started, limits.KERNEL_SECONDS, "seconds in OpenCASCADE")
        result = answer.result()
    except BaseException:
        _stop(worker)
        raise
    _idle.append(worker)
    if isinstance(result, Exception):
        raise result
    return result


def _serve() -> None:
    # The kernel prints to standard output, so answers leave by a copy of it.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    import_module("rendscope.kernel.reading")
    while True:
        function, arguments = pickle.load(sys.stdin.buffer)
        module, _, name = function.rpartition(".")
        try:
            result = getattr(import_module(module), name)(*arguments)
        except (RendscopeError, OSError, MemoryError) as error:
            result = error
        except Exception as error:
            result = FormatError(f"OpenCASCADE failed on this file: {error or type(error).__name__}")
        pickle.dump(result, answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()


if __name__ == "__main__":
    _serve()
