"""Ends a process that hangs in the kernel, where neither a signal handler nor another thread can run."""

import faulthandler
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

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


def parsing(data: bytes) -> AbstractContextManager[None]:
    """The parsers loop for ever on some damaged files. A process that is not the kernel's own is never ended."""
    return deadline(8 + 4e-6 * len(data)) if _ends else nullcontext()


def _arm() -> None:
    if _ends:
        faulthandler.dump_traceback_later(max(0.1, min(_ends) - time.monotonic()), file=2, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()
