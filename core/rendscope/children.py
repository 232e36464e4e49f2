"""Python in a process of its own, so that a crash there ends one call and not the program.

`multiprocessing` will not do: it imports from the working folder, which may be a stranger's, it runs the caller's
script again, and it refuses to start inside a dask worker.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import is_dataclass
from typing import Any

from rendscope.errors import RendscopeError


class Crash(RendscopeError):
    """The process ended before it answered."""


class _Pickler(pickle.Pickler):
    def reducer_override(self, thing: Any) -> Any:
        """An object's fields are copied first, as another thread may fill a cached property meanwhile."""
        if not is_dataclass(type(thing)):
            return NotImplemented
        parts = thing.__reduce_ex__(pickle.HIGHEST_PROTOCOL)
        return tuple(dict(each) if type(each) is dict else each for each in parts)


class Child:
    def __init__(self, environment: Mapping[str, str] | None = None) -> None:
        places = {"PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path))}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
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
        with suppress(OSError), self._process:  # closes its pipes and waits
            pass


def _serve() -> None:
    # Libraries print to standard output, so answers leave by a copy of it.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while True:
        function, arguments = pickle.load(sys.stdin.buffer)
        pickle.dump(function(*arguments), answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()


if __name__ == "__main__":
    _serve()
