"""Building a library, and bringing it up to date. One that has not changed is checked without torch."""

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from rendscope.errors import RendscopeError
from rendscope.multiview.documents import documents_under
from rendscope.omissions import Omission, report_omissions
from rendscope.progress import Progress, silent, watched
from rendscope.retrieval import DEFAULT_EMBEDDER, store
from rendscope.retrieval.contents import digest_of, kind_of, stamp_of
from rendscope.retrieval.left_out import keep_omissions, kept_omissions
from rendscope.retrieval.places import Place, record_of
from rendscope.runtime.batches import Outcome, run_batch
from rendscope.runtime.folders import DOCUMENTS, as_one_of_many, passed_over
from rendscope.runtime.trust import Trust

# A kill loses no more work than this.
_SAVE_SECONDS = 1


@dataclass
class Indexed:
    """What one run did."""

    embedder: str
    documents: int = 0  # in the whole library afterwards
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0
    failures: dict[str, str] = field(default_factory=dict)  # each cause, by document
    left_out: list[Omission] = field(default_factory=list)  # of the folder's documents, unchanged ones too
    passed_over: list[Omission] = field(default_factory=list)  # files and folders that gave no document

    @property
    def counts(self) -> dict[str, int]:
        done = {name: getattr(self, name) for name in ("added", "updated", "unchanged", "removed")}
        return done | {"failed": len(self.failures)}


class _Held(NamedTuple):
    """A document that the library has."""

    id: int
    folder: Place
    name: str
    stamp: str
    digest: str


class _Found(NamedTuple):
    """A document that the folder has."""

    name: str
    stamp: str
    held: _Held | None


class _Record(NamedTuple):
    kind: str
    digest: str
    vector: bytes
    views: bytes
    png: bytes


def index(
    folder: str | PathLike[str],
    library: str | PathLike[str],
    model: str | PathLike[str] | None = None,
    device: str = "auto",
    progress: Progress = silent,
    scheduler: str | None = None,
    jobs: int | None = None,
) -> Indexed:
    """Add every document under `folder` that is new or has changed, and drop those that have gone from there.

    `model` is the embedder, by default the library's own. A document that fails is left out, and the rest go on.
    """

    def looking(step: str, share: float) -> None:
        progress(step, 0)  # the bar is for the embedding

    folder, library = Path(folder), Path(library)
    progress("Looking for documents", 0)
    folder.stat()
    if not (paths := list(documents_under(folder))):
        raise RendscopeError(f"{folder} holds no mesh, part, image, PDF or vector sheet")
    report = Indexed(_embedder_for(library, os.fspath(model) if model else None))
    with store.opened(library) as database:
        held = list(map(_Held, *store.documents(database, library, stamp=str, digest=str)))
    root, place = folder.resolve(), record_of(folder, Trust(library))
    found = _paired(folder, paths, held, looking)
    changed = [
        path
        for path, (_, stamp, old) in watched(list(found.items()), "Looking for changes", looking)
        if not old or (old.stamp != stamp and old.digest != digest_of(Path(path)))
    ]
    unchanged = {path: found[path] for path in found.keys() - set(changed)}
    report.unchanged = len(unchanged)
    _refresh(library, place, list(unchanged.values()))
    with store.opened(library) as database:
        rows = {each.held.id: path for path, each in unchanged.items() if each.held}
        report.left_out = kept_omissions(database, rows)
    if changed and not scheduler:
        _check(report.embedder, device)

    waiting: list[tuple[_Found, Outcome]] = []
    work, saved = partial(_record, report.embedder, device), time.monotonic()
    try:
        for outcome in run_batch(work, changed, progress, scheduler, jobs, device=device):
            path, _, failure = outcome
            if failure:
                report.failures[path] = failure
                continue
            waiting.append((found[path], outcome))
            report.left_out += outcome.left_out
            report.updated += bool(found[path].held)
            report.added += not found[path].held
            if time.monotonic() > saved + _SAVE_SECONDS:
                _save(library, place, waiting)
                waiting, saved = [], time.monotonic()
    finally:
        _save(library, place, waiting)
    present = {each.held.id for path, each in found.items() if each.held and path not in report.failures}
    report.removed, report.documents = _prune(
        library, root, [each for each in held if each.id not in present]
    )
    report.passed_over = passed_over([folder], DOCUMENTS)
    report_omissions([*report.passed_over, *report.left_out])
    return report


def _embedder_for(library: Path, asked: str | None) -> str:
    """Starts the library if it is new. Only a person may ask for a download, never a library's file."""
    is_new = store.is_new(library)
    if not (asked or is_new):
        return store.embedder_of(library)
    from rendscope.retrieval.embedder import Embedder
    from rendscope.runtime.models import load

    network = load(Embedder, model := asked or DEFAULT_EMBEDDER)
    if not is_new:
        store.embedder_of(library, model)
    network.fetch(download=True)
    if is_new:
        store.create(library, model)
    with store.opened(library) as database:
        store.set_embedder(database, library, model)
    return store.embedder_of(library)


def _check(embedder: str, device: str) -> None:
    """What would fail for every document is said once."""
    from rendscope.retrieval.embedder import Embedder
    from rendscope.runtime.devices import pick_device
    from rendscope.runtime.models import load

    pick_device(device, 0)
    load(Embedder, embedder).fetch(download=False)


def _paired(
    folder: Path, paths: Sequence[Path], held: Sequence[_Held], progress: Progress
) -> dict[str, _Found]:
    known = {path: each for each in held for path in each.folder.candidates(each.name)}
    root, depth, found, taken = folder.resolve(), len(folder.parts), {}, set[int]()
    for path in watched(paths, "Looking for changes", progress):
        name = "/".join(path.parts[depth:]) or "."
        old = known.get(os.path.normpath(os.path.join(root, name)))
        found[str(path)] = _Found(name, stamp_of(path), old if old and old.id not in taken else None)
        taken.add(old.id if old else 0)
    return found


def _record(embedder: str, device: str, path: str, progress: Progress) -> _Record:
    from rendscope.retrieval.documents import with_thumbnail
    from rendscope.retrieval.signatures import embed

    digest = digest_of(Path(path))
    with as_one_of_many(path):
        pictures, png = with_thumbnail(path, progress)
    vector, views = embed(embedder, device, pictures)
    return _Record(kind_of(Path(path)), digest, vector.tobytes(), views.tobytes(), png)


@contextmanager
def _writing(library: Path, place: str) -> Iterator[tuple[sqlite3.Connection, int]]:
    """A transaction, and the id of the folder's row."""
    with store.opened(library) as database:
        database.execute("INSERT OR IGNORE INTO folders VALUES (NULL, ?)", [place])
        yield database, database.execute("SELECT id FROM folders WHERE place = ?", [place]).fetchone()[0]


def _refresh(library: Path, place: str, unchanged: Sequence[_Found]) -> None:
    """They may have been copied or moved with the library, or have been indexed by somebody else."""
    stale = [
        (store.as_stored(name), stamp, old.id)
        for name, stamp, old in unchanged
        if old and (old.folder.record, old.name, old.stamp) != (place, name, stamp)
    ]
    if stale:
        with _writing(library, place) as (database, folder):
            command = f"UPDATE OR REPLACE documents SET folder = {folder}, name = ?, stamp = ? WHERE id = ?"
            database.executemany(command, stale)


def _save(library: Path, place: str, records: Sequence[tuple[_Found, Outcome]]) -> None:
    if not records:
        return
    with _writing(library, place) as (database, folder):
        for (name, stamp, old), outcome in records:
            kind, digest, vector, views, png = outcome.result
            database.execute("DELETE FROM documents WHERE id = ?", [old and old.id])
            facts = folder, store.as_stored(name), kind, stamp, digest, vector
            command = "INSERT OR REPLACE INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?)"
            row = database.execute(command, facts).lastrowid
            database.execute("INSERT INTO views VALUES (?, ?)", [row, views])
            database.execute("INSERT INTO thumbnails VALUES (?, ?)", [row, png])
            keep_omissions(database, row, outcome.path, outcome.left_out)


def _prune(library: Path, root: Path, absent: Sequence[_Held]) -> tuple[int, int]:
    """Returns how many were dropped and how many are left.

    A document from another folder may be on a drive that is not plugged in, so it goes only if it has moved here.
    """
    paths = {each.id: each.folder.whole(each.name) for each in absent}
    gone = {key for key, path in paths.items() if Path(path).is_relative_to(root)}
    missing = {each.id: each.digest for each in absent if not each.folder.holds(paths[each.id])}
    with store.opened(library) as database:
        if missing.keys() - gone:
            rows = database.execute("SELECT id, digest FROM documents")
            here = {digest for key, digest in rows if key not in paths}
            gone |= {key for key, digest in missing.items() if digest in here}
        if gone:
            database.executemany("DELETE FROM documents WHERE id = ?", [[key] for key in gone])
        unused = "FROM folders WHERE id NOT IN (SELECT folder FROM documents)"
        if database.execute(f"SELECT 1 {unused}").fetchone():
            database.execute(f"DELETE {unused}")
        return len(gone), database.execute("SELECT count(*) FROM documents").fetchone()[0]
