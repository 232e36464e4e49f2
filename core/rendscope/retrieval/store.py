"""A library's file: SQLite, with a row for each document."""

import errno
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from stat import S_ISREG
from typing import Any

from rendscope.errors import FormatError, RendscopeError
from rendscope.retrieval.places import Place, record_of
from rendscope.runtime.cache import model_digest
from rendscope.runtime.files import is_read_only
from rendscope.runtime.trust import Trust
from rendscope_resources import bundled_models

FORMAT_VERSION = 1
_APPLICATION = int.from_bytes(b"RSlb")
_WAIT_SECONDS = 30
# Names are bytes, as a file's need not be text. The bulky columns stand apart, so vectors are read quickly.
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE embedder (name TEXT, digest TEXT);
CREATE TABLE folders (id INTEGER PRIMARY KEY, place TEXT UNIQUE);
CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT, folder INTEGER REFERENCES folders, name BLOB, kind TEXT, stamp TEXT,
    digest TEXT, vector BLOB, UNIQUE (folder, name)
);
CREATE TABLE views (id INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE, views BLOB);
CREATE TABLE thumbnails (id INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE, png BLOB);
CREATE TABLE parts (id INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE, digest TEXT, vector BLOB);
"""
NOT_A_LIBRARY = "not a Rendscope library, or it is damaged"


def as_stored(name: str) -> bytes:
    """The same on every system."""
    return name.encode(errors="surrogateescape")


def as_name(stored: bytes) -> str:
    return stored.decode(errors="surrogateescape")


def is_new(path: Path) -> bool:
    """A run that was killed at its very start leaves an empty file."""
    return not path.exists() or (path.is_file() and not path.stat().st_size)


def create(path: Path, model: str) -> None:
    """Creates the library in place and under SQLite's lock, as another run may be starting the same library."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with _connected(path) as database:
        database.execute("BEGIN EXCLUSIVE")
        if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
            for command in _SCHEMA.split(";"):
                database.execute(command)
            set_embedder(database, path, model)


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    """What is done inside is one transaction. Each use has a connection of its own, so any thread may call."""
    if not S_ISREG(path.stat().st_mode):
        raise FormatError(NOT_A_LIBRARY)
    if not os.access(path, os.R_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    with _connected(path) as database:
        if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
            raise FormatError(NOT_A_LIBRARY)
        if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
            raise FormatError("the library was made by a newer Rendscope; upgrade to use it")
        # A view or a trigger is a program, and need never end.
        if database.execute("SELECT 1 FROM sqlite_master WHERE sql NOT LIKE 'CREATE TABLE %'").fetchone():
            raise FormatError(NOT_A_LIBRARY)
        if is_read_only(path):
            database.execute("PRAGMA query_only = ON")
        yield database


@contextmanager
def _connected(path: Path) -> Iterator[sqlite3.Connection]:
    """Only SQLite may open the file: closing any other descriptor of it cancels all this process's locks on it."""
    try:
        with closing(sqlite3.connect(path.absolute(), timeout=_WAIT_SECONDS)) as database, database:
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


def _place(record: str, trust: Trust) -> Place:
    try:
        return Place(record, trust)
    except (TypeError, ValueError, RecursionError) as error:
        raise FormatError(NOT_A_LIBRARY) from error


def documents(database: sqlite3.Connection, path: Path, **columns: type) -> list[Sequence[Any]]:
    """Columns: each document's id, its folder as a `Place`, its name, and these others of these types."""
    trust, types = Trust(path), {"id": int, "folder": int, "name": bytes, **columns}
    rows = database.execute(f"SELECT {', '.join(types)} FROM documents ORDER BY id").fetchall()
    folders = {
        key: _place(record, trust) for key, record in database.execute("SELECT id, place FROM folders")
    }
    ids, owners, names, *rest = table = list(zip(*rows)) or [()] * len(types)
    if any(set(map(type, column)) - {kind} for column, kind in zip(table, types.values())):
        raise FormatError(NOT_A_LIBRARY)
    if set(owners) - folders.keys() or b"\0" in b"".join(names):
        raise FormatError(NOT_A_LIBRARY)
    return [ids, [folders[key] for key in owners], list(map(as_name, names)), *rest]


def embedder_of(path: Path, offered: str | None = None) -> str:
    """The name or the file of the model that made a library's vectors, if it is still that very model.

    A person may offer it, as they must for a file that has moved, or that a stranger's library names.
    """
    with opened(path) as database:
        name, digest = database.execute("SELECT name, digest FROM embedder").fetchone() or (None, None)
    model, shown = name, name
    if name not in bundled_models():
        if not isinstance(name, str) or not name.startswith("["):
            raise FormatError(f"the library was made with the embedder {name}, which is not here")
        place = _place(name, Trust(path))
        model, shown = place.readable("."), place.path(".")
    if offered:
        if model_digest(offered) != digest:
            raise RendscopeError(
                f"the library was made with the embedder {shown}; give {offered} a library of its own"
            )
        return offered
    if not model or not (found := model_digest(model)):
        where = "not here" if model else "outside its folder"
        raise RendscopeError(
            f"the library was made with the embedder {shown}, which is {where}; name it with `index --model`"
        )
    if found != digest:
        raise RendscopeError(
            f"the embedder {shown} has changed since the library was made; index into a new file"
        )
    return str(model)


def set_embedder(database: sqlite3.Connection, path: Path, model: str) -> None:
    name = model if model in bundled_models() else record_of(Path(model), Trust(path))
    if database.execute("SELECT name FROM embedder").fetchall() != [(name,)]:
        database.execute("DELETE FROM embedder")
        database.execute("INSERT INTO embedder VALUES (?, ?)", (name, model_digest(model)))
