"""Writing a file so that it is whole or untouched, and never in place of an input."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from rendscope.errors import RendscopeError


def check_output(path: Path, inputs: Iterable[str | Path], suffixes: Sequence[str]) -> None:
    if path.exists() and any(os.path.exists(source) and path.samefile(source) for source in inputs):
        raise RendscopeError("the output would replace an input")
    if path.suffix.lower() not in suffixes:
        raise RendscopeError(f"the output's name must end in {' or '.join(suffixes)}")


def write_whole(path: Path, data: bytes) -> None:
    """A crash or a full disk part way leaves the old file as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}.{path.name[:64]}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
