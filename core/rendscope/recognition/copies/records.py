"""Rendscope's own JSON files: each says what it is, and carries a format version."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rendscope.errors import FormatError
from rendscope.readers.files import first_bytes
from rendscope.runtime.files import write_whole

FORMAT_VERSION = 1


def write_record(path: Path, kind: str, content: Mapping[str, Any]) -> None:
    write_whole(path, (json.dumps({"rendscope": kind, "format": FORMAT_VERSION, **content}) + "\n").encode())


@contextmanager
def reading(path: Path, kind: str) -> Iterator[dict[str, Any]]:
    """The file's content. A field that the caller finds missing or wrong is reported as damage."""
    first_bytes(path)
    try:
        saved = json.loads(path.read_bytes())
        if saved["rendscope"] != kind:
            raise ValueError(saved["rendscope"])
        if saved["format"] > FORMAT_VERSION:
            raise FormatError("it was made by a newer Rendscope; upgrade to use it")
        yield saved
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
        raise FormatError(f"not a Rendscope {kind} file, or it is damaged") from error
