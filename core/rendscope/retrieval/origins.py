"""Where each of a library's documents came from. A set of sheets is one source, and gives several documents."""

import json
import posixpath
import sqlite3
from typing import NamedTuple

from rendscope.errors import FormatError
from rendscope.retrieval.store import NOT_A_LIBRARY

# It is made on first use, so a library needs no new format for it.
_TABLE = """CREATE TABLE IF NOT EXISTS origins (
    id INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE, origin TEXT
)"""


class Origin(NamedTuple):
    source: str  # the file or the folder that was read, from the folder that was indexed
    member: str = ""  # in a folder of scans, the file that is this document
    pages: tuple[int, ...] = ()  # of the member, or else of the source; none if it is the whole
    linked: tuple[str, ...] = ()  # the other files that the source depends on, from its own folder

    @property
    def file(self) -> str:
        return posixpath.normpath(posixpath.join(self.source, self.member))

    @property
    def name(self) -> str:
        """No other document of the indexed folder has it."""
        return self.file + (f"#page={','.join(map(str, self.pages))}" if self.pages else "")


def keep_origin(database: sqlite3.Connection, row: int | None, origin: Origin) -> None:
    database.execute(_TABLE)
    database.execute("INSERT OR REPLACE INTO origins VALUES (?, ?)", [row, json.dumps(origin)])


def kept_origins(database: sqlite3.Connection, only_excerpts: bool = False) -> dict[int, Origin]:
    """Each document's origin, by its id. Those that version 0.1 indexed have none."""
    if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'origins'").fetchone():
        return {}
    chosen = " WHERE json_array_length(origin, '$[2]')" if only_excerpts else ""
    return {key: _parsed(text) for key, text in database.execute(f"SELECT id, origin FROM origins{chosen}")}


def _parsed(text: str) -> Origin:
    try:
        source, member, pages, linked = json.loads(text)
        if "\0" in "".join([source, member, *linked]):
            raise ValueError(text)
        return Origin(source, member, tuple(map(int, pages)), tuple(linked))
    except (TypeError, ValueError, ArithmeticError, RecursionError) as error:
        raise FormatError(NOT_A_LIBRARY) from error
