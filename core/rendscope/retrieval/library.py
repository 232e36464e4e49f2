"""Searching a library."""

import json
import os
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from rendscope.errors import FormatError, RendscopeError
from rendscope.multiview.reconstruction import Paths
from rendscope.progress import Progress, silent
from rendscope.ragged import offsets
from rendscope.retrieval import DEFAULT_TOP, RANKINGS, store
from rendscope.retrieval.documents import files_of, kind_of, pictures_of
from rendscope.retrieval.embedder import Embedder
from rendscope.retrieval.signatures import VIEW, Signature, scores_by_views, signature_of
from rendscope.runtime.batches import run_batch
from rendscope.runtime.devices import pick_device
from rendscope.runtime.models import load

# A query with few figures is compared view by view with this many documents, the nearest by their vectors.
_SHORTLIST = 2000


class Match(NamedTuple):
    file: str
    score: float
    kind: str  # mesh, part or drawings
    row: int  # in the library's `vectors`


class Library:
    """A library as it was when it was opened, with its vectors in memory."""

    def __init__(self, path: str | PathLike[str], device: str = "auto") -> None:
        self.path, self._device = Path(path).absolute(), device
        self.embedder = store.embedder_of(self.path)
        with store.opened(self.path) as database:
            rows = database.execute(
                "SELECT id, path, given, kind, vector FROM documents ORDER BY id"
            ).fetchall()
        if not rows:
            raise RendscopeError("the library holds no document")
        if {tuple(map(type, row)) for row in rows} != {(int, bytes, bytes, str, bytes)}:
            raise FormatError(store.NOT_A_LIBRARY)
        self._ids, self._paths, self._given, self.kinds, vectors = zip(*rows)
        if b"\0" in b"".join(self._paths + self._given):
            raise FormatError(store.NOT_A_LIBRARY)
        self.vectors = _stacked(vectors)

    def __len__(self) -> int:
        return len(self._ids)

    def file(self, row: int) -> str:
        """As it was given to `index`, if that leads to it from the working folder; else its whole path."""
        path, given = os.fsdecode(self._paths[row]), os.fsdecode(self._given[row])
        return given if given == path or os.path.realpath(given) == os.path.realpath(path) else path

    def thumbnails(self, rows: Sequence[int]) -> list[bytes]:
        """PNGs."""
        return self._column("thumbnails", "png", rows)

    def search(
        self, query: Paths, top: int = DEFAULT_TOP, by: str = "shape", progress: Progress = silent
    ) -> list[Match]:
        """The documents most like a document or a single figure. `by="design"` ranks parts against a part."""
        if by not in RANKINGS or top < 1:
            raise RendscopeError(f"results are ranked by {' or '.join(RANKINGS)}, and there is at least one")
        if by == "design":
            return self._same_design(files_of(query)[0], top, progress)
        model = load(Embedder, self.embedder, pick_device(self._device, 0))
        return self.nearest(signature_of(model, pictures_of(query, progress)), top)

    def nearest(self, query: Signature, top: int = DEFAULT_TOP) -> list[Match]:
        if query.vector.shape != self.vectors.shape[1:]:
            raise FormatError(store.NOT_A_LIBRARY)
        cosines = self.vectors @ query.vector
        rows = _best(cosines, max(top, _SHORTLIST) if query.is_partial else top)
        if not query.is_partial:
            return self._matches(rows, cosines[rows], top)
        stored = self._column("views", "views", rows.tolist())
        counts, spare = np.divmod([len(views) for views in stored], VIEW.itemsize)
        if spare.any() or not counts.all():
            raise FormatError(store.NOT_A_LIBRARY)
        views = np.frombuffer(b"".join(stored), VIEW)
        return self._matches(rows, scores_by_views(query, cosines[rows], views, offsets(counts)[:-1]), top)

    def _same_design(self, query: Path, top: int, progress: Progress) -> list[Match]:
        """The parts' embeddings are made at the first such search, and kept in the library."""
        from rendscope.retrieval.pairs import PAIRS, likeness, part_vector

        if kind_of(query) != "part":
            raise RendscopeError("only a STEP, IGES or BREP part can be ranked by design")
        wanted, digest = part_vector(str(query), progress), store.digest_of(PAIRS)
        with store.opened(self.path) as database:
            known = dict(database.execute("SELECT id, vector FROM parts WHERE digest = ?", [digest]))
        parts = {self._ids[row]: row for row, kind in enumerate(self.kinds) if kind == "part"}
        missing = {self.file(row): key for key, row in parts.items() if key not in known}
        made = {}
        try:
            for file, vector, failure in run_batch(part_vector, list(missing), progress):
                if not failure:
                    made[missing[file]] = vector.tobytes()
        finally:
            if made and os.access(self.path, os.W_OK):
                with store.opened(self.path) as database:
                    command = "INSERT OR REPLACE INTO parts SELECT id, ?, ? FROM documents WHERE id = ?"
                    database.executemany(command, [(digest, vector, key) for key, vector in made.items()])
        vectors = {parts[key]: vector for key, vector in (known | made).items() if key in parts}
        if not vectors:
            raise RendscopeError("the library holds no part whose file can be read")
        return self._matches(np.array(list(vectors)), likeness(wanted, _stacked(list(vectors.values()))), top)

    def _matches(self, rows: ndarray, scores: ndarray, top: int) -> list[Match]:
        order = np.lexsort((rows, -scores))[:top]
        ranked = zip(rows[order].tolist(), scores[order].clip(-1, 1).tolist())
        return [Match(self.file(row), score, self.kinds[row], row) for row, score in ranked]

    def _column(self, table: str, column: str, rows: Sequence[int]) -> list[bytes]:
        keys = [self._ids[row] for row in rows]
        command = (
            f"SELECT id, CAST({column} AS BLOB) FROM {table} WHERE id IN (SELECT value FROM json_each(?))"
        )
        with store.opened(self.path) as database:
            values = dict(database.execute(command, [json.dumps(keys)]))
        if not all(map(values.get, keys)):
            raise RendscopeError("the library has changed since it was opened; open it again")
        return [values[key] for key in keys]


def search(
    library: str | PathLike[str],
    query: Paths,
    top: int = DEFAULT_TOP,
    by: str = "shape",
    device: str = "auto",
    progress: Progress = silent,
) -> list[Match]:
    """For many queries, open a `Library` once."""
    return Library(library, device).search(query, top, by, progress)


def _stacked(vectors: Sequence[bytes]) -> ndarray:
    if len(set(map(len, vectors))) != 1 or len(vectors[0]) % 4:
        raise FormatError(store.NOT_A_LIBRARY)
    return np.frombuffer(b"".join(vectors), "<f4").reshape(len(vectors), -1)


def _best(scores: ndarray, count: int) -> ndarray:
    """Their rows, in no order."""
    return np.argpartition(scores, -count)[-count:] if count < len(scores) else np.arange(len(scores))
