"""Writing a file so that it is whole or untouched, and never in place of an input."""

import os
import secrets
import shutil
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from rendscope.errors import RendscopeError


def check_output(path: Path, inputs: Iterable[str | Path], suffixes: Sequence[str]) -> None:
    if path.exists() and any(os.path.exists(source) and path.samefile(source) for source in inputs):
        raise RendscopeError("the output would replace an input")
    if path.suffix.lower() not in suffixes:
        raise RendscopeError(f"the output's name must end in {' or '.join(suffixes)}")


def version_of(path: Path) -> Hashable:
    """Changes when the file does."""
    facts = path.stat()
    return path.resolve(), facts.st_mtime_ns, facts.st_size


def write_whole(path: Path, data: bytes) -> None:
    with opened_whole(path) as file:
        file.write(data)


@contextmanager
def opened_whole(path: Path, durable: bool = True) -> Iterator[BinaryIO]:
    """A crash or a full disk part way leaves the old file as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(4)}.{path.name[:58]}.partial")
    try:
        with partial.open("xb") as file:
            with suppress(OSError):  # a private file stays private
                shutil.copymode(path, partial)
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)
