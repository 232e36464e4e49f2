"""Python in a process of its own, so that a crash there ends one call and not the program.

`multiprocessing` will not do: it imports from the working folder, which may be a stranger's, it runs the caller's
script again, and it refuses to start inside a dask worker.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import is_dataclass
from typing import Any, BinaryIO

from rendscope.errors import RendscopeError

_LIFELINE = "RENDSCOPE_LIFELINE"


class Crash(RendscopeError):
    """The process ended before it answered."""


class _Pickler(pickle.Pickler):
    def reducer_override(self, thing: Any) -> Any:
        """An object's fields are copied first, as another thread may fill a cached property meanwhile."""
        if not is_dataclass(type(thing)):
            return NotImplemented
        parts = thing.__reduce_ex__(pickle.HIGHEST_PROTOCOL)
        return tuple(dict(each) if type(each) is dict else each for each in parts)


def start_tied(command: Sequence[str], ending: int, **options: Any) -> tuple[subprocess.Popen[Any], BinaryIO]:
    """A process, and its lifeline: a pipe that closes when this one ends, however that happens.

    Linux then sends it the signal `ending`, which reaches code that never lets Python run, as OpenCASCADE's does.
    `PR_SET_PDEATHSIG` would fire as soon as the thread that started it had ended.
    """
    theirs, ours = map(_above_standard_streams, os.pipe())
    lifeline = open(ours, "wb")  # noqa: SIM115 (it lasts as long as the process)
    with open(theirs, "rb"):
        environment = {**options.pop("env", os.environ), _LIFELINE: str(theirs)}
        passed = () if sys.platform == "win32" else (theirs,)
        process = subprocess.Popen(command, env=environment, pass_fds=passed, **options)
        if sys.platform == "linux":
            import fcntl

            with suppress(OSError):  # some sandboxes lack this
                fcntl.fcntl(theirs, fcntl.F_SETOWN, process.pid)
                fcntl.fcntl(theirs, fcntl.F_SETSIG, ending)
                fcntl.fcntl(theirs, fcntl.F_SETFL, os.O_ASYNC)
    return process, lifeline


def _above_standard_streams(descriptor: int) -> int:
    """A program that was started with those closed gets their numbers for new files."""
    if descriptor > 2:
        return descriptor
    with open(descriptor, "rb"):
        return _above_standard_streams(os.dup(descriptor))


class WorkerProcess:
    """It never outlives this process."""

    def __init__(self, environment: Mapping[str, str] | None = None) -> None:
        places = {"PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path))}
        self._process, self._lifeline = start_tied(
            [sys.executable, "-P", "-m", __name__, str(os.getpid())],
            getattr(signal, "SIGKILL", signal.SIGTERM),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **places, **(environment or {})},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # or Windows opens a console for each
        )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """The result of an importable function, which must catch its own errors."""
        questions, answers = self._process.stdin, self._process.stdout
        assert questions and answers
        try:
            _Pickler(questions, pickle.HIGHEST_PROTOCOL).dump((function, arguments))
            questions.flush()
            return pickle.load(answers)  # from our own process, never from a file
        except (EOFError, OSError, ValueError, pickle.UnpicklingError) as error:
            self.stop()
            raise Crash("the process that worked on it crashed, or ran out of memory") from error
        except BaseException:  # half a message is left in the pipe
            self.stop()
            raise

    def stop(self) -> None:
        self._process.kill()
        self._lifeline.close()
        with suppress(OSError), self._process:  # closes its pipes and waits
            pass


def _end_with(parent: int) -> None:
    """Ends this process with its parent, on systems that send no signal when the lifeline closes."""
    if sys.platform == "win32":
        import _winapi

        _winapi.WaitForSingleObject(_winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent), _winapi.INFINITE)
    else:
        os.read(int(os.environ[_LIFELINE]), 1)
    os._exit(1)


def _serve() -> None:
    threading.Thread(target=_end_with, args=[int(sys.argv[1])], daemon=True).start()
    # Libraries print to standard output, so answers leave by a copy of it.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while True:
        function, arguments = pickle.load(sys.stdin.buffer)
        pickle.dump(function(*arguments), answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()


if __name__ == "__main__":
    _serve()
