"""A library's file: SQLite, with a row for each document."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from rendscope.errors import FormatError, RendscopeError
from rendscope.runtime.files import write_whole
from rendscope_resources import bundled_models

FORMAT_VERSION = 1
_APPLICATION = int.from_bytes(b"RSlb")
_WAIT_SECONDS = 30
# Paths are bytes, as a file's name need not be text. The bulky columns stand apart, so vectors are read quickly.
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE embedder (name BLOB, digest TEXT);
CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB UNIQUE, given BLOB, kind TEXT, stamp TEXT, vector BLOB
);
CREATE TABLE views (id INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE, views BLOB);
CREATE TABLE thumbnails (id INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE, png BLOB);
CREATE TABLE parts (id INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE, digest TEXT, vector BLOB);
"""
NOT_A_LIBRARY = "not a Rendscope library, or it is damaged"


def digest_of(model: str) -> str:
    with bundled_models().get(model, Path(model)).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_new(path: Path) -> bool:
    """A run that was killed at its very start leaves an empty file."""
    return not path.exists() or (path.is_file() and not path.stat().st_size)


def create(path: Path, model: str) -> None:
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(_SCHEMA)
        database.execute("INSERT INTO embedder VALUES (?, ?)", (os.fsencode(model), digest_of(model)))
        database.commit()
        data = database.serialize()
    # The journal of a killed run outlives its library if that is deleted, and would be played into the new one.
    Path(f"{path}-journal").unlink(missing_ok=True)
    write_whole(path, data)


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    """What is done inside is one transaction. Each use has a connection of its own, so any thread may call."""
    with path.open("rb") as file:
        head = file.read(72)
    if head[68:] != _APPLICATION.to_bytes(4):
        raise FormatError(NOT_A_LIBRARY)
    if int.from_bytes(head[60:64]) > FORMAT_VERSION:
        raise FormatError("the library was made by a newer Rendscope; upgrade to use it")
    try:
        with closing(sqlite3.connect(path, _WAIT_SECONDS)) as database, database:
            database.executescript("PRAGMA trusted_schema = OFF; PRAGMA foreign_keys = ON;")
            yield database
    except UnicodeDecodeError as error:  # SQLite quotes a damaged schema in its own message
        raise FormatError(NOT_A_LIBRARY) from error
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "").startswith(
            ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")
        ):
            raise FormatError(NOT_A_LIBRARY) from error
        raise RendscopeError(f"the library cannot be used now: {error}") from error


def embedder_of(path: Path) -> str:
    """The name or the file of the model that made a library's vectors, if it is still that very model."""
    with opened(path) as database:
        row = database.execute(
            "SELECT CAST(name AS BLOB), digest FROM embedder WHERE name NOT NULL"
        ).fetchone()
    if not row:
        raise FormatError(NOT_A_LIBRARY)
    model = os.fsdecode(row[0])
    if model not in bundled_models() and not os.path.isfile(model):
        raise RendscopeError(f"the library was made with the embedder {model}, which is not here")
    if digest_of(model) != row[1]:
        raise RendscopeError(
            f"the embedder {model} has changed since the library was made; index into a new file"
        )
    return model
