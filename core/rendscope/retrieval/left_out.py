"""What was left out of each document in a library, kept so that a run which finds it unchanged still says so."""

import os
import sqlite3
from collections.abc import Mapping, Sequence

from rendscope.omissions import Omission
from rendscope.retrieval.store import as_name, as_stored

# It is made on first use, so a library needs no new format for it. A file is named relative to its document.
_TABLE = """CREATE TABLE IF NOT EXISTS omissions (
    id INTEGER REFERENCES documents ON DELETE CASCADE, file BLOB, what BLOB, times INTEGER
)"""


def keep_omissions(
    database: sqlite3.Connection, row: int | None, document: str, left_out: Sequence[Omission]
) -> None:
    for file, what, times in left_out:
        database.execute(_TABLE)
        facts = row, as_stored(os.path.relpath(file, document)), as_stored(what), times
        database.execute("INSERT INTO omissions VALUES (?, ?, ?, ?)", facts)


def kept_omissions(database: sqlite3.Connection, documents: Mapping[int, str]) -> list[Omission]:
    """What was left out of these documents, whose paths are given by their ids."""
    if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'omissions'").fetchone():
        return []
    columns = "id, CAST(ifnull(file, '') AS BLOB), CAST(ifnull(what, '') AS BLOB), CAST(ifnull(times, 1) AS INTEGER)"
    return [
        Omission(os.path.normpath(os.path.join(documents[row], as_name(file))), as_name(what), times)
        for row, file, what, times in database.execute(f"SELECT {columns} FROM omissions")
        if row in documents
    ]
