"""Files whose names Rendscope makes up. It replaces or removes only those that it wrote and nobody has changed.

A hidden list in each such folder holds the name and the checksum of each file written, so it moves with them.
Lines are only ever appended, which lets the processes of a batch share it without a lock.
"""

import hashlib
import json
import mmap
import os
from contextlib import suppress
from pathlib import Path

from rendscope.errors import RendscopeError
from rendscope.runtime.cache import file_digest
from rendscope.runtime.files import check_replaceable, write_whole

LIST_NAME = ".rendscope-outputs"


class ForeignFileError(RendscopeError):
    """An output would replace a file that is somebody's own."""


def is_own(path: Path, content: bytes | None = None) -> bool:
    """A file that holds exactly `content` counts too, listed or not, as writing that again loses nothing."""
    with suppress(OSError):
        if path.is_file():
            digest = file_digest(path)
            return (content is not None and digest == _digest(content)) or _is_listed(path, digest)
    return False


def is_foreign(path: Path, content: bytes | None = None) -> bool:
    """Whether writing there would lose something of somebody else's."""
    is_empty = os.path.isfile(path) and not path.is_symlink() and not path.stat().st_size
    return os.path.lexists(path) and not is_empty and not is_own(path, content)


def check_own(path: Path, content: bytes | None = None) -> None:
    """Raises unless the place is free, or its file may be replaced."""
    if is_foreign(path, content):
        raise ForeignFileError(
            f"{path} would be replaced, but it is not an unchanged output of Rendscope; move or delete it first"
        )
    check_replaceable(path)


def write_own(path: Path, content: bytes) -> None:
    check_own(path, content)
    path.parent.mkdir(parents=True, exist_ok=True)
    _add_to_list(path, _digest(content))  # first, so that a kill cannot leave an output that is not listed
    write_whole(path, content)


def adopt(path: Path) -> None:
    """Records a file as written by Rendscope, when the caller knows that by other means."""
    if path.is_file() and not is_own(path):
        _add_to_list(path, file_digest(path))


def remove_own(path: Path, content: bytes | None = None) -> None:
    """A file that is somebody else's stays. The list goes with the last file that it names."""
    if not os.path.lexists(path) or is_foreign(path, content):
        return
    path.unlink()
    with suppress(OSError, ValueError, LookupError, TypeError):
        listed = path.with_name(LIST_NAME)
        names = (json.loads(line)["name"] for line in listed.read_bytes().splitlines() if line)
        if not any(map(os.path.lexists, map(path.with_name, names))):
            listed.unlink()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _line(path: Path, digest: str) -> bytes:
    return json.dumps({"name": path.name, "sha256": digest}).encode()


def _is_listed(path: Path, digest: str) -> bool:
    if not (listed := path.with_name(LIST_NAME)).is_file() or not listed.stat().st_size:
        return False
    with listed.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as lines:
        return lines.rfind(_line(path, digest), 0) >= 0


def _add_to_list(path: Path, digest: str) -> None:
    # In a folder that came from somebody else, the list could be a link to any file.
    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0)
    # If the list cannot be written, the only cost is that a later run refuses to replace the file.
    with suppress(OSError), open(os.open(path.with_name(LIST_NAME), flags, 0o666), "ab", 0) as file:
        file.write(_line(path, digest) + b"\n")
