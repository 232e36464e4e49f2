"""The files that a result depends on: those that were read for it, and those that were looked for in vain.

Readers note them here as they go, so whatever keeps a result can tell later whether it still holds.
"""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import Any

# By whole path: what `state_of` gave just before the file was read.
Dependencies = dict[str, list[object]]

_collected: ContextVar[Dependencies | None] = ContextVar("dependencies", default=None)


@contextmanager
def collect_dependencies() -> Iterator[Dependencies]:
    """Collects what this thread's calls depend on. A collection that is open around this one gets it too."""
    found: Dependencies = {}
    token = _collected.set(found)
    try:
        yield found
    finally:
        _collected.reset(token)
        pass_on(found)


def pass_on(found: Dependencies) -> None:
    """Adds the dependencies of work that was done elsewhere to the open collection."""
    if (collected := _collected.get()) is not None:
        collected |= {path: state for path, state in found.items() if path not in collected}


def depend_on(path: Path) -> None:
    """The file need not be there, as its coming is a change too."""
    collected, whole = _collected.get(), os.path.abspath(path)
    if collected is not None and whole not in collected and not os.path.isdir(whole):
        collected[whole] = state_of(Path(whole))


def forget(path: Path) -> None:
    """A scratch file that was read is no dependency."""
    (_collected.get() or {}).pop(os.path.abspath(path), None)


def are_unchanged(dependencies: Mapping[str, list[Any]]) -> bool:
    return all(state_of(Path(path)) == state for path, state in dependencies.items())


def state_of(path: Path) -> list[Any]:
    return [stamp(file) for file in namesakes(path)]


def namesakes(path: Path) -> list[Path]:
    """The file or, if it is missing, those with its name in another case of letters, which a link finds as well."""
    if os.path.exists(path):
        return [path]
    with suppress(OSError, ValueError):
        names = _names_in(path.parent, path.parent.stat().st_mtime_ns)
        return [path.parent / name for name in names.get(folded(path.name), ())]
    return []


@lru_cache(8)
def _names_in(folder: Path, changed: int) -> dict[str, list[str]]:
    """Kept, as each of a folder's thousands of documents may ask."""
    names = defaultdict(list)
    for name in sorted(os.listdir(folder)):
        names[folded(name)].append(name)
    return names


def folded(name: str) -> str:
    """A file's name as Windows and macOS compare it."""
    return unicodedata.normalize("NFC", name).casefold()


def stamp(path: str | os.PathLike[str]) -> list[Any] | None:
    """Changes when a file does, or any file directly in a folder, without reading them. None if there is none."""
    try:
        if os.path.isdir(path):
            return [[each.name, stamp(each)] for each in sorted(Path(path).iterdir()) if each.is_file()]
        facts = os.stat(path)
    except OSError:
        return None
    return [facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns]
