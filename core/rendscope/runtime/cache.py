"""The cache folder: where it is, what names its entries, and how it stays within its size.

Anything in it may be deleted at any time, and no failure to use it is ever an error.
"""

import hashlib
import json
import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

import rendscope
from rendscope import limits

_SUFFIX = ".rendscope-cache"


def entry(*key: Any) -> Path | None:
    """The file for whatever these JSON values and this program decide. None if the cache is off."""
    folder = os.environ.get("RENDSCOPE_CACHE") or user_cache_path("rendscope", appauthor=False)
    if folder == "off":
        return None
    name = hashlib.sha256(json.dumps([_program(), key], default=os.fspath).encode()).hexdigest()
    return Path(folder, name[:40] + _SUFFIX)


@cache
def _program() -> str:
    """Changes with any line of the library, and with any bundled model."""
    from rendscope_resources import bundled_models

    total = hashlib.sha256(json.dumps([stamp(path) for path in bundled_models().values()]).encode())
    for path in sorted(Path(rendscope.__file__).parent.rglob("*.py")):
        total.update(path.read_bytes())
    return total.hexdigest()


def stamp(path: str | Path) -> list[Any] | None:
    """Changes when a file does, or any file directly in a folder, without reading them. None if there is none."""
    try:
        if os.path.isdir(path):
            return [[each.name, stamp(each)] for each in sorted(Path(path).iterdir()) if each.is_file()]
        facts = os.stat(path)
    except OSError:
        return None
    return [facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns]


def trim(folder: Path) -> None:
    """Remove the entries that were used longest ago, down to the limit. Other files are never touched."""
    with suppress(OSError):
        entries = [(each.stat(), each.path) for each in os.scandir(folder) if _SUFFIX in each.name]
        total = 0
        for count, (facts, path) in enumerate(sorted(entries, key=lambda each: -each[0].st_mtime_ns)):
            total += facts.st_size
            if total > limits.CACHE_BYTES or count >= limits.CACHE_ENTRIES:
                os.unlink(path)
