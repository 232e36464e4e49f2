"""Standard output and error that may close early, as they do under `| head`, without ending the work."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO


class _Forgiving:
    """A stream that drops all that follows its first error."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.error: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._forgiven():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._forgiven():
            self._stream.flush()

    @contextmanager
    def _forgiven(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.error = self.error or error
            discard(self._stream)


def discard(stream: TextIO) -> None:
    """Python flushes what is left at exit, and would complain once more."""
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


@contextmanager
def outlasting_readers(writes_files: bool) -> Iterator[None]:
    """A command that only prints has no more to do once its reader has gone, so it still gets `BrokenPipeError`."""
    with ExitStack() as stack:
        nowhere = stack.enter_context(open(os.devnull, "w", errors="replace"))  # for one that was never open
        out: Any = _Forgiving(sys.stdout or nowhere)
        errors: Any = _Forgiving(sys.stderr or nowhere)
        stack.enter_context(redirect_stderr(errors))
        if writes_files or not sys.stdout:
            stack.enter_context(redirect_stdout(out))
        try:
            yield
        finally:
            sys.stdout.flush()
    if out.error and not isinstance(out.error, BrokenPipeError):  # such as a full disk
        raise OSError(out.error.errno, out.error.strerror, "standard output")
