"""Ends a process that hangs in the kernel, where neither a signal handler nor another thread can run."""

import faulthandler
import time
from collections.abc import Iterator
from contextlib import contextmanager

_ends: list[float] = []


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    _ends.append(time.monotonic() + seconds)
    try:
        _arm()
        yield
    finally:
        _ends.pop()
        _arm()


def _arm() -> None:
    if _ends:
        faulthandler.dump_traceback_later(max(0.1, min(_ends) - time.monotonic()), file=2, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()
