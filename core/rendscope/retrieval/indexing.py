"""Building a library, and bringing it up to date. One that has not changed is checked without torch."""

import os
import sqlite3
import time
from collections import defaultdict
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
from rendscope.retrieval.contents import digest_of, stamp_of
from rendscope.retrieval.left_out import keep_omissions, kept_omissions
from rendscope.retrieval.origins import Origin, keep_origin, kept_origins
from rendscope.retrieval.places import Place, record_of
from rendscope.retrieval.records import Record, records_of
from rendscope.runtime.batches import Outcome, run_batch
from rendscope.runtime.folders import DOCUMENTS, passed_over
from rendscope.runtime.trust import Trust

# A kill loses no more work than this.
_SAVE_SECONDS = 1


@dataclass
class Indexed:
    """What one run of `index` did.

    Attributes:
        embedder: The library's embedder.
        documents: How many the whole library holds afterwards.
        added: How many documents are new.
        updated: How many had changed.
        unchanged: How many were left as they were.
        removed: How many were dropped.
        failures: The cause of each failure, by document.
        left_out: What was left out of the folder's documents, unchanged ones too.
        passed_over: The files and folders that gave no document.
    """

    embedder: str
    documents: int = 0
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    left_out: list[Omission] = field(default_factory=list)
    passed_over: list[Omission] = field(default_factory=list)

    @property
    def counts(self) -> dict[str, int]:
        """How many were `added`, `updated`, `unchanged` and `removed`, and how many `failed`."""
        done = {name: getattr(self, name) for name in ("added", "updated", "unchanged", "removed")}
        return done | {"failed": len(self.failures)}


class _Held(NamedTuple):
    """A document that the library has."""

    id: int
    folder: Place
    origin: Origin
    stamp: str
    digest: str
    is_current: bool  # false if an older version indexed it, which may have misread it


class _Found(NamedTuple):
    """A source that the folder has, and the documents that the library has of it."""

    name: str
    stamp: str
    held: list[_Held]


def index(
    folder: str | PathLike[str],
    library: str | PathLike[str],
    model: str | PathLike[str] | None = None,
    device: str = "auto",
    progress: Progress = silent,
    scheduler: str | None = None,
    jobs: int | None = None,
) -> Indexed:
    """Add every document under a folder that is new or has changed, and drop those that have gone from there.

    A document that fails is left out, and the rest go on.

    Args:
        folder: A folder of drawings, meshes and parts.
        library: The library's file, which is made if need be.
        model: The embedder, as a bundled model's name or a model file. None is the library's own, or "shapes".
        device: "auto", "cpu" or "cuda".
        progress: Is told each step's name and finished share, and may raise to cancel.
        scheduler: The address of a dask scheduler, whose cluster then does the work.
        jobs: How many processes to use. None is up to one for each core.
    """

    def looking(step: str, share: float) -> None:
        progress(step, 0)  # the bar is for the embedding

    folder, library = Path(folder), Path(library)
    progress("Looking for documents", 0)
    folder.stat()
    paths = [
        path
        for path in documents_under(folder)
        if path.name != library.name or path.resolve() != library.resolve()
    ]
    if not paths:
        raise RendscopeError(f"{folder} holds no mesh, part, image, PDF or vector sheet")
    report = Indexed(_embedder_for(library, os.fspath(model) if model else None))
    held = _held_in(library)
    root, place = folder.resolve(), record_of(folder, Trust(library))
    found = _paired(folder, paths, held, looking)
    changed = [
        path
        for path, each in watched(list(found.items()), "Looking for changes", looking)
        if _has_changed(Path(path), each)
    ]
    unchanged = {path: found[path] for path in found.keys() - set(changed)}
    rows = {old.id: path for path, each in unchanged.items() for old in each.held}
    report.unchanged = len(rows)
    _refresh(library, place, list(unchanged.values()))
    with store.opened(library) as database:
        report.left_out = kept_omissions(database, rows)
    if changed and not scheduler:
        _check(report.embedder, device)

    waiting: list[tuple[_Found, Outcome]] = []
    work, saved = partial(records_of, report.embedder, device), time.monotonic()
    try:
        for outcome in run_batch(work, changed, progress, scheduler, jobs, device=device):
            path, _, failure = outcome
            if failure:
                report.failures[path] = failure
                continue
            waiting.append((found[path], outcome))
            report.left_out += outcome.left_out
            if time.monotonic() > saved + _SAVE_SECONDS:
                _save(library, place, waiting, report)
                waiting, saved = [], time.monotonic()
    finally:
        _save(library, place, waiting, report)
    present = {old.id for path, each in found.items() if path not in report.failures for old in each.held}
    removed, report.documents = _prune(library, root, [each for each in held if each.id not in present])
    report.removed += removed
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


def _held_in(library: Path) -> list[_Held]:
    with store.opened(library) as database:
        table, origins = store.documents(database, library, stamp=str, digest=str), kept_origins(database)
    # An STL file names no other file, holds one object, and has always been read alike.
    return [
        _Held(
            key,
            folder,
            origins.get(key) or Origin(name),
            stamp,
            digest,
            key in origins or name.lower().endswith(".stl"),
        )
        for key, folder, name, stamp, digest in zip(*table)
    ]


def _paired(
    folder: Path, paths: Sequence[Path], held: Sequence[_Held], progress: Progress
) -> dict[str, _Found]:
    sources = defaultdict(list)
    for each in held:
        sources[each.folder, each.origin.source].append(each)
    known = {path: (place, name) for place, name in sources for path in place.candidates(name)}
    root, depth, found = folder.resolve(), len(folder.parts), {}
    for path in watched(paths, "Looking for changes", progress):
        name = "/".join(path.parts[depth:]) or "."
        key = known.get(os.path.normpath(os.path.join(root, name)))
        old = sources.pop(key, []) if key else []
        found[str(path)] = _Found(name, stamp_of(path, old[0].origin.linked if old else ()), old)
    return found


def _has_changed(path: Path, found: _Found) -> bool:
    if not found.held or not (old := found.held[0]).is_current:
        return True
    return old.stamp != found.stamp and old.digest != digest_of(path, old.origin.linked)


@contextmanager
def _writing(library: Path, place: str) -> Iterator[tuple[sqlite3.Connection, int]]:
    """A transaction, and the id of the folder's row."""
    with store.opened(library) as database:
        database.execute("INSERT OR IGNORE INTO folders VALUES (NULL, ?)", [place])
        yield database, database.execute("SELECT id FROM folders WHERE place = ?", [place]).fetchone()[0]


def _refresh(library: Path, place: str, unchanged: Sequence[_Found]) -> None:
    """They may have been copied or moved with the library, or have been indexed by somebody else."""
    stale = [
        (old.id, old.origin._replace(source=name), stamp)
        for name, stamp, held in unchanged
        for old in held
        if (old.folder.record, old.origin.source, old.stamp) != (place, name, stamp)
    ]
    if stale:
        with _writing(library, place) as (database, folder):
            command = "UPDATE OR REPLACE documents SET folder = ?, name = ?, stamp = ? WHERE id = ?"
            for key, origin, stamp in stale:
                if database.execute(command, [folder, store.as_stored(origin.name), stamp, key]).rowcount:
                    keep_origin(database, key, origin)


def _save(library: Path, place: str, sources: Sequence[tuple[_Found, Outcome]], report: Indexed) -> None:
    if not sources:
        return
    with _writing(library, place) as (database, folder):
        for found, outcome in sources:
            records = outcome.result or ()
            _count(database, found, records, report)
            database.executemany("DELETE FROM documents WHERE id = ?", [[old.id] for old in found.held])
            for record in records:
                origin = record.origin._replace(source=found.name)
                facts = (
                    folder,
                    store.as_stored(origin.name),
                    record.kind,
                    record.stamp,
                    record.digest,
                    record.vector,
                )
                command = "INSERT OR REPLACE INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?)"
                row = database.execute(command, facts).lastrowid
                database.execute("INSERT INTO views VALUES (?, ?)", [row, record.views])
                database.execute("INSERT INTO thumbnails VALUES (?, ?)", [row, record.png])
                keep_origin(database, row, origin)
            keep_omissions(database, row, outcome.path, outcome.left_out)


def _count(database: sqlite3.Connection, found: _Found, records: Sequence[Record], report: Indexed) -> None:
    """One changed sheet has its whole set read again, but the others are as they were."""
    before = {(old.origin.member, old.origin.pages): old for old in found.held}
    for record in records:
        if not (old := before.pop((record.origin.member, record.origin.pages), None)):
            report.added += 1
            continue
        command = "SELECT 1 FROM documents WHERE id = ? AND vector = ?"
        is_alike = len(records) > 1 and database.execute(command, [old.id, record.vector]).fetchone()
        if is_alike or old.digest == record.digest:
            report.unchanged += 1
        else:
            report.updated += 1
    report.removed += len(before)


def _prune(library: Path, root: Path, absent: Sequence[_Held]) -> tuple[int, int]:
    """Returns how many were dropped and how many are left.

    A document from another folder may be on a drive that is not plugged in, so it goes only if it has moved here.
    """
    paths = {each.id: each.folder.whole(each.origin.source) for each in absent}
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
