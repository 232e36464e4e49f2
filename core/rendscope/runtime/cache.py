"""Results kept from one run to the next, under a hash of all that decides them.

Anything in it may be deleted at any time, and no failure to use it is ever an error.
"""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from platformdirs import user_cache_path

import rendscope
from rendscope import limits
from rendscope.dependencies import stamp
from rendscope.runtime import packing
from rendscope.runtime.files import opened_whole
from rendscope_resources import bundled_models

DAMAGE = (OSError, ValueError, TypeError, AttributeError, ImportError, ArithmeticError, LookupError)
_SUFFIX = ".rendscope-cache"
_LIBRARIES = ("ezdxf", "lxml", "numpy", "OCP", "pypdfium2", "scipy", "shapely", "tinycss2", "torch")

_Result = TypeVar("_Result")


def cached(
    key: Callable[[], list[Any]],
    make: Callable[[], _Result],
    worth_keeping: Callable[[_Result], bool] = lambda _: True,
) -> _Result:
    """What `make` gave when it last ran with this key. A result is kept only if the key still holds after it."""
    path = _folder() and entry(*key())
    if not path:
        return make()
    with suppress(*DAMAGE):
        result = packing.load(path)
        os.utime(path)
        return result
    result = make()
    with suppress(OSError):
        if worth_keeping(result) and path == entry(*key()):
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with opened_whole(path, durable=False) as file:  # the checksum tells if a power cut spoiled it
                packing.dump(result, file)
                if file.tell() > limits.CACHE_BYTES // 2:
                    raise OSError("it would push out everything else")
            trim(path.parent)
    return result


def cached_for(
    file: Path,
    key: list[Any],
    make: Callable[[], _Result],
    worth_keeping: Callable[[_Result], bool] = lambda _: True,
) -> _Result:
    """`cached`, for a result that a file's type and content decide, with `key`."""
    if not os.path.isfile(file) or file.stat().st_size > limits.FILE_BYTES:
        return make()  # which says what is wrong
    return cached(lambda: [*key, file.suffix.lower(), file_digest(file)], make, worth_keeping)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(*arrays: np.ndarray) -> list[str]:
    return [hashlib.sha256(np.ascontiguousarray(array).data).hexdigest() for array in arrays]


def model_digest(name: str | os.PathLike[str]) -> str | None:
    """The digest of a bundled model or a model file, or None if there is no such model."""
    path = bundled_models().get(str(name), Path(name))
    return file_digest(path) if path.is_file() else None


def _folder() -> Path | None:
    folder = os.environ.get("RENDSCOPE_CACHE") or user_cache_path("rendscope", appauthor=False)
    return None if folder == "off" else Path(folder)


def entry(*key: Any) -> Path | None:
    """The file for whatever these JSON values and this program decide. None if the cache is off."""
    if not (folder := _folder()):
        return None
    name = hashlib.sha256(json.dumps([_program(), key], default=os.fspath).encode()).hexdigest()
    return folder / (name[:40] + _SUFFIX)


@cache
def _program() -> str:
    """Changes with any line of the library, with any bundled model, and with the libraries that results rest on."""
    libraries = [Path(spec.origin) for name in _LIBRARIES if (spec := find_spec(name)) and spec.origin]
    total = hashlib.sha256(json.dumps(list(map(stamp, [*bundled_models().values(), *libraries]))).encode())
    for path in sorted(Path(rendscope.__file__).parent.rglob("*.py")):
        total.update(path.read_bytes())
    return total.hexdigest()


def trim(folder: Path) -> None:
    """Remove the entries that were used longest ago, down to the limit. Other files are never touched."""
    with suppress(OSError):
        entries = [(each.stat(), each.path) for each in os.scandir(folder) if _SUFFIX in each.name]
        total = 0
        for count, (facts, path) in enumerate(sorted(entries, key=lambda each: -each[0].st_mtime_ns)):
            total += facts.st_size
            if total > limits.CACHE_BYTES or count >= limits.CACHE_ENTRIES:
                os.unlink(path)
