"""Writing a file so that it is whole or untouched, and never in place of an input."""

import errno
import os
import secrets
import shutil
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from rendscope.errors import RendscopeError, cause_of


class InputReplacedError(RendscopeError):
    """An output is named after a file that the work reads."""


def check_output(path: Path, inputs: Iterable[str | os.PathLike[str]], suffixes: Sequence[str]) -> None:
    if path.exists() and any(os.path.exists(source) and path.samefile(source) for source in inputs):
        raise InputReplacedError("the output would replace an input")
    if path.suffix.lower() not in suffixes:
        raise RendscopeError(f"the output's name must end in {' or '.join(suffixes)}")
    try:
        check_replaceable(path)
    except OSError as error:
        raise RendscopeError(cause_of(error)) from error


def is_read_only(path: Path) -> bool:
    """The system alone would let a rename replace such a file, and the superuser write to it."""
    try:
        return not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK))
    except (FileNotFoundError, NotADirectoryError):
        return False


def check_replaceable(path: Path) -> None:
    if is_read_only(path):
        raise PermissionError(errno.EACCES, "The file is read-only", str(path))


def version_of(path: Path) -> Hashable:
    """Changes when the file does."""
    facts = path.stat()
    return path.resolve(), facts.st_mtime_ns, facts.st_size


def write_whole(path: Path, data: bytes) -> None:
    with opened_whole(path) as file:
        file.write(data)


@contextmanager
def opened_whole(path: Path, durable: bool = True) -> Iterator[BinaryIO]:
    """A crash or a full disk part way leaves the old file as it was. A symbolic link is written through."""
    check_replaceable(path)
    if path.exists() and not path.is_file():  # a pipe or a device must stay one
        with path.open("wb") as file:
            yield file
        return
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{secrets.token_hex(4)}.{target.name[:58]}.partial")
    try:
        with partial.open("xb") as file:
            if target.exists():
                _copy_access(target, partial)
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def _copy_access(old: Path, new: Path) -> None:
    """A private file stays private, and a shared one shared, as far as this user and this file system allow."""
    if hasattr(os, "chown"):
        facts = old.stat()
        for owner, group in ((-1, facts.st_gid), (facts.st_uid, -1)):
            with suppress(OSError):
                os.chown(new, owner, group)
    with suppress(OSError):
        shutil.copymode(old, new)
    with suppress(OSError):
        shutil.copystat(old, new)  # for access lists, which are extended attributes
        os.utime(new)
