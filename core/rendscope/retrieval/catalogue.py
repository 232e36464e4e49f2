"""What a library holds. Nothing here needs torch."""

import io
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from PIL import Image

from rendscope.errors import FormatError, RendscopeError
from rendscope.multiview.excerpts import Excerpt
from rendscope.retrieval import KINDS, SIDE, store
from rendscope.retrieval.origins import kept_origins

_LARGEST = 1e6  # of a vector's values; a file with more, or with NaN, is damaged


class _Ranked(NamedTuple):
    file: str
    score: float
    kind: str
    row: int


class Match(_Ranked):
    """A document that a search found. It unpacks as `file, score, kind, row`.

    Attributes:
        file: Its path.
        score: Higher is more alike. It ranks the results of one query.
        kind: "mesh", "part" or "drawings".
        row: Its row in the library, which `Library.document` takes.
        pages: From 1, if the document is only some pages of its file or folder.
    """

    pages: tuple[int, ...] = ()


class Catalogue:
    """The documents as they were when the library was opened. Rows count from 0; a document's id outlasts them."""

    def __init__(self, path: str | PathLike[str], with_vectors: bool = False) -> None:
        self.path: Path = Path(path).absolute()
        columns = {"vector": bytes} if with_vectors else {}
        with store.opened(self.path) as database:
            table = store.documents(database, self.path, kind=str, **columns)
            self._excerpts = kept_origins(database, only_excerpts=True)
        ids, self._folders, names, kinds = table[:4]
        self.ids: Sequence[int] = ids
        self.kinds: Sequence[str] = kinds
        self.names: list[str] = [
            self._excerpts[key].file if key in self._excerpts else name for key, name in zip(self.ids, names)
        ]
        if not self.ids:
            raise RendscopeError("the library holds no document")
        if not set(self.kinds) <= set(KINDS):
            raise FormatError(store.NOT_A_LIBRARY)
        self.vectors: ndarray = as_vectors(table[-1]) if with_vectors else np.zeros((len(self), 0))

    def __len__(self) -> int:
        return len(self.ids)

    def file(self, row: int) -> str:
        """A document's path as it was given to `index`, if that leads to it from the working folder; else in full.

        Args:
            row: Its row, as in `Match.row`.
        """
        return self._folders[row].path(self.names[row])

    def pages(self, row: int) -> tuple[int, ...]:
        """A document's pages, from 1, if it is only some pages of its file or folder.

        Args:
            row: Its row, as in `Match.row`.
        """
        return origin.pages if (origin := self._excerpts.get(self.ids[row])) else ()

    def match(self, row: int, score: float) -> Match:
        """A document as a result.

        Args:
            row: Its row, as in `Match.row`.
            score: The score to give it.
        """
        found = Match(self.file(row), score, self.kinds[row], row)
        found.pages = self.pages(row)
        return found

    def document(self, row: int) -> Path | Excerpt:
        """What to open, or to search for, if it may be read.

        Args:
            row: Its row, as in `Match.row`.
        """
        return Excerpt(self.readable(row), pages) if (pages := self.pages(row)) else self.readable(row)

    def readable(self, row: int) -> Path:
        """A document's path. It is refused if it lies outside the folder of someone else's library.

        Args:
            row: Its row, as in `Match.row`.
        """
        if not (path := self._folders[row].readable(self.names[row])):
            raise RendscopeError(
                f"{self.file(row)} is outside the library's folder; index its folder to allow reading it"
            )
        return path

    def called(self, *names: str) -> list[Path]:
        """The readable documents with certain file names. No other is looked for.

        Args:
            *names: The names, in any letter case.
        """
        wanted = {".", *map(str.casefold, names)}
        rows = [row for row, name in enumerate(self.names) if name.rpartition("/")[2].casefold() in wanted]
        return [path for row in rows if (path := self._folders[row].readable(self.names[row]))]

    def thumbnails(self, rows: Sequence[int]) -> list[bytes]:
        """Some documents' pictures, as PNG.

        Args:
            rows: Their rows.
        """
        return self._column("thumbnails", "png", rows)

    def _column(self, table: str, column: str, rows: Sequence[int]) -> list[bytes]:
        keys = [self.ids[row] for row in rows]
        chosen = f"id IN (SELECT value FROM json_each(?)) AND typeof({column}) = 'blob'"
        command = f"SELECT id, {column} FROM {table} WHERE {chosen}"
        with store.opened(self.path) as database:
            values = dict(database.execute(command, [json.dumps(keys)]))
        if not all(map(values.get, keys)):
            raise RendscopeError("the library has changed since it was opened; open it again")
        return [values[key] for key in keys]


def as_vectors(stored: Sequence[bytes]) -> ndarray:
    if len(set(map(len, stored))) != 1 or len(stored[0]) % 4:
        raise FormatError(store.NOT_A_LIBRARY)
    vectors = np.frombuffer(b"".join(stored), "<f4").reshape(len(stored), -1)
    if not (vectors.size and -_LARGEST < vectors.min() <= vectors.max() < _LARGEST):
        raise FormatError(store.NOT_A_LIBRARY)
    return vectors


def darkness_of(thumbnail: bytes) -> ndarray:
    """(SIDE, SIDE) bytes. A stranger's library may hold anything in its place."""
    with suppress(OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        if (picture := Image.open(io.BytesIO(thumbnail), formats=["PNG"])).size == (SIDE, SIDE):
            return 255 - np.array(picture.convert("L"))
    raise FormatError(store.NOT_A_LIBRARY)


def short_name(file: str | Path) -> str:
    """A file's name with its folder, as many documents are called `model` or `sheet`."""
    return str(Path(*Path(os.path.abspath(file)).parts[-2:])).encode(errors="replace").decode()
