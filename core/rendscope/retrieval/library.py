"""Searching a library."""

from os import PathLike
from pathlib import Path

import numpy as np
from numpy import ndarray

from rendscope.errors import FormatError, RendscopeError
from rendscope.multiview.excerpts import Paths, files_of
from rendscope.omissions import Omission, report_omissions
from rendscope.progress import Progress, silent
from rendscope.ragged import offsets
from rendscope.retrieval import DEFAULT_TOP, RANKINGS, store
from rendscope.retrieval.catalogue import Catalogue, Match, as_vectors
from rendscope.retrieval.contents import kind_of
from rendscope.retrieval.documents import pictures_of
from rendscope.retrieval.signatures import VIEW, Signature, embed, scores_by_views
from rendscope.runtime.batches import run_batch
from rendscope.runtime.cache import model_digest
from rendscope.runtime.files import is_read_only

# A query with few figures is compared view by view with this many documents, the nearest by their vectors.
_SHORTLIST = 2000


class Library(Catalogue):
    """A library as it was when it was opened, with its vectors in memory. Its rows count from 0.

    Attributes:
        path: Its file.
        embedder: The model that made its vectors.
        ids: Each row's id, which outlasts changes to the library.
        names: Each row's file, within its indexed folder.
        kinds: Each row's kind, as in `Match.kind`.
        vectors: (documents, width).
    """

    def __init__(self, path: str | PathLike[str], device: str = "auto") -> None:
        """Open a library once, for any number of searches.

        Args:
            path: A file that `index` wrote.
            device: "auto", "cpu" or "cuda".
        """
        super().__init__(path, with_vectors=True)
        self.embedder: str = store.embedder_of(self.path)
        self._device = device

    def search(
        self, query: Paths, top: int = DEFAULT_TOP, by: str = "shape", progress: Progress = silent
    ) -> list[Match]:
        """The documents that are most like a query, best first.

        Args:
            query: A document, an `Excerpt` or a single figure.
            top: The most results to give.
            by: "shape", or "design" to rank parts against a part.
            progress: Is told each step's name and finished share, and may raise to cancel.

        Raises:
            SeveralObjectsError: The query is a set of sheets. Give one of `objects_in(query)`.
        """
        if by not in RANKINGS or top < 1:
            raise RendscopeError(f"results are ranked by {' or '.join(RANKINGS)}, and there is at least one")
        if by == "design":
            return self._same_design(files_of(query)[0], top, progress)
        return self.nearest(embed(self.embedder, self._device, pictures_of(query, progress)), top)

    def nearest(self, query: Signature, top: int = DEFAULT_TOP) -> list[Match]:
        """The documents that are most like a query that is already embedded, best first.

        Args:
            query: Its signature, from this library's embedder.
            top: The most results to give.
        """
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
        with np.errstate(all="ignore"):
            scores = scores_by_views(query, cosines[rows], views, offsets(counts)[:-1])
        if not np.isfinite(scores).all():
            raise FormatError(store.NOT_A_LIBRARY)
        return self._matches(rows, scores, top)

    def _same_design(self, query: Path, top: int, progress: Progress) -> list[Match]:
        """The parts' embeddings are made at the first such search, and kept in the library."""
        from rendscope.retrieval.pairs import PAIRS, likeness, part_vector

        if kind_of(query) != "part":
            raise RendscopeError("only a STEP, IGES or BREP part can be ranked by design")
        wanted, digest = part_vector(str(query), progress), model_digest(PAIRS)
        with store.opened(self.path) as database:
            command = "SELECT id, vector FROM parts WHERE digest = ? AND typeof(vector) = 'blob'"
            known = dict(database.execute(command, [digest]))
        parts = {self.ids[row]: row for row, kind in enumerate(self.kinds) if kind == "part"}
        missing = {str(self.readable(row)): key for key, row in parts.items() if key not in known}
        made = {}
        try:
            for file, vector, failure in run_batch(part_vector, list(missing), progress):
                if failure:
                    report_omissions([Omission(file, f"this part, which cannot be ranked ({failure})")])
                else:
                    made[missing[file]] = vector.tobytes()
        finally:
            if made and not is_read_only(self.path):
                with store.opened(self.path) as database:
                    command = "INSERT OR REPLACE INTO parts SELECT id, ?, ? FROM documents WHERE id = ?"
                    database.executemany(command, [(digest, vector, key) for key, vector in made.items()])
        vectors = {parts[key]: vector for key, vector in (known | made).items() if key in parts}
        if not vectors:
            raise RendscopeError("the library holds no part whose file can be read")
        if (stacked := as_vectors(list(vectors.values()))).shape[1:] != wanted.shape:
            raise FormatError(store.NOT_A_LIBRARY)
        return self._matches(np.array(list(vectors)), likeness(wanted, stacked), top)

    def _matches(self, rows: ndarray, scores: ndarray, top: int) -> list[Match]:
        order = np.lexsort((rows, -scores))[:top]
        ranked = zip(rows[order].tolist(), scores[order].clip(-1, 1).tolist())
        return [self.match(row, score) for row, score in ranked]


def search(
    library: str | PathLike[str],
    query: Paths,
    top: int = DEFAULT_TOP,
    by: str = "shape",
    device: str = "auto",
    progress: Progress = silent,
) -> list[Match]:
    """The documents of a library that are most like a query, best first. For many queries, open a `Library` once.

    Args:
        library: A file that `index` wrote.
        query: A document, an `Excerpt` or a single figure.
        top: The most results to give.
        by: "shape", or "design" to rank parts against a part.
        device: "auto", "cpu" or "cuda".
        progress: Is told each step's name and finished share, and may raise to cancel.

    Raises:
        SeveralObjectsError: The query is a set of sheets. Give one of `objects_in(query)`.
    """
    return Library(library, device).search(query, top, by, progress)


def _best(scores: ndarray, count: int) -> ndarray:
    """Their rows, in no order."""
    return np.argpartition(scores, -count)[-count:] if count < len(scores) else np.arange(len(scores))
