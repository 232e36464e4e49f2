"""Rows as CSV that a spreadsheet opens safely."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rendscope.runtime.files import write_whole


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    """A cell that a row lacks is empty. Numbers are written as they are, and strings stay text."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    # Without a byte order mark, Excel takes the file to be in the system's code page.
    write_whole(path, re.sub("[\udc80-\udcff]+", _as_utf8, text.getvalue()).encode("utf-8-sig", "replace"))


def _as_utf8(raw: re.Match[str]) -> str:
    """A file's name comes as bytes where the locale is not UTF-8."""
    return raw[0].encode(errors="surrogateescape").decode(errors="replace")


def _cell(value: Any) -> Any:
    """A spreadsheet would run a cell that starts like a formula."""
    if isinstance(value, str) and (
        value.lstrip().startswith(("=", "+", "-", "@")) or value.startswith(("\t", "\r"))
    ):
        return f"'{value}"
    return value
