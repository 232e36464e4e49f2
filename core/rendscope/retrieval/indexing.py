"""Building a library, and bringing it up to date."""

import hashlib
import json
import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path

from rendscope.errors import RendscopeError
from rendscope.multiview.corrections import corrections_file
from rendscope.multiview.documents import documents_under
from rendscope.progress import Progress, silent
from rendscope.readers import kinds
from rendscope.retrieval import DEFAULT_EMBEDDER, store
from rendscope.retrieval.documents import kind_of, with_thumbnail
from rendscope.retrieval.embedder import Embedder
from rendscope.retrieval.pictures import Pictures
from rendscope.retrieval.signatures import Signature, signature_of
from rendscope.runtime.batches import run_batch
from rendscope.runtime.cache import stamp
from rendscope.runtime.devices import pick_device
from rendscope.runtime.models import load
from rendscope_resources import bundled_models

# A kill loses no more work than this.
_SAVE_SECONDS = 1
# What a document costs each network, in the nodes by which `pick_device` weighs a job.
_COSTS = {"mobilenet": 0, "dinov2": 20_000}

Record = tuple[Signature, bytes]  # with the thumbnail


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
    folder, library = Path(folder), Path(library)
    progress("Looking for documents", 0)
    folder.stat()
    root = folder.resolve()
    found = {str(path): os.fsencode(root / path.relative_to(folder)) for path in documents_under(folder)}
    if not found:
        raise RendscopeError(f"{folder} holds no mesh, part, image, PDF or vector sheet")
    report = Indexed(_embedder_for(library, model))
    with store.opened(library) as database:
        known = dict(database.execute("SELECT path, stamp FROM documents WHERE typeof(path) = 'blob'"))
    stamps = {given: _stamp_of(Path(given)) for given in found}
    changed = [given for given, path in found.items() if known.get(path) != stamps[given]]
    report.unchanged = len(found) - len(changed)

    cost = _COSTS[load(Embedder, report.embedder).config.backbone]
    on_gpu = pick_device(device, cost * len(changed)).type == "cuda"
    # One process feeds the GPU, and the others draw for it.
    work = with_thumbnail if on_gpu else partial(_record_on_cpu, report.embedder)
    waiting: dict[str, Record] = {}

    def save() -> None:
        with store.opened(library) as database:
            for given, (signature, png) in waiting.items():
                database.execute("DELETE FROM documents WHERE path = ?", [found[given]])
                facts = found[given], os.fsencode(given), kind_of(Path(given)), stamps[given]
                row = database.execute(
                    "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?)", [*facts, signature.vector.tobytes()]
                ).lastrowid
                database.execute("INSERT INTO views VALUES (?, ?)", [row, signature.views.tobytes()])
                database.execute("INSERT INTO thumbnails VALUES (?, ?)", [row, png])
        waiting.clear()

    saved = time.monotonic()
    try:
        for given, result, failure in run_batch(work, changed, progress, scheduler, jobs):
            if failure:
                report.failures[given] = failure
                continue
            waiting[given] = _record(load(Embedder, report.embedder, "cuda"), *result) if on_gpu else result
            report.updated += found[given] in known
            report.added += found[given] not in known
            if time.monotonic() > saved + _SAVE_SECONDS:
                save()
                saved = time.monotonic()
    finally:
        save()
    present = {path for given, path in found.items() if given not in report.failures}
    report.removed, report.documents = _prune(library, root, [path for path in known if path not in present])
    return report


def _embedder_for(library: Path, asked: str | PathLike[str] | None) -> str:
    """Starts the library if it is new."""
    model = os.fspath(asked or DEFAULT_EMBEDDER)
    if asked:
        load(Embedder, model)
    if store.is_new(library):
        load(Embedder, model).fetch(download=True)
        store.create(library, model if model in bundled_models() else os.path.abspath(model))
    own = store.embedder_of(library)
    if asked and store.digest_of(model) != store.digest_of(own):
        raise RendscopeError(
            f"the library was made with the embedder {own}; give {model} a library of its own"
        )
    load(Embedder, own).fetch(download=bool(asked))
    return own


def _stamp_of(document: Path) -> str:
    """Of all that is read for it, and of nothing else that lies beside it, such as the library."""
    files = [document]
    if document.is_dir():
        files = sorted(path for path in document.iterdir() if path.suffix.lower() in (*kinds.IMAGES, ".json"))
    elif document.suffix.lower() == ".gltf":
        files += sorted(document.parent.glob("*.bin"))
    if kind_of(document) == "drawings":
        files.append(corrections_file(document.resolve()))
    return hashlib.sha1(json.dumps([(path.name, stamp(path)) for path in files]).encode()).hexdigest()


def _record(model: Embedder, pictures: Pictures, png: bytes) -> Record:
    return signature_of(model, pictures), png


def _record_on_cpu(model: str, path: str, progress: Progress) -> Record:
    return _record(load(Embedder, model), *with_thumbnail(path, progress))


def _prune(library: Path, root: Path, absent: Sequence[bytes]) -> tuple[int, int]:
    """Returns how many were dropped and how many are left.

    A document from another folder may be on a drive that is not plugged in, so it goes only if it has moved here.
    """
    inside = {path for path in absent if Path(os.fsdecode(path)).is_relative_to(root)}
    missing = {path for path in absent if path not in inside and not os.path.exists(path)}
    with store.opened(library) as database:
        if missing:
            rows = database.execute("SELECT path, vector FROM documents").fetchall()
            kept = {(os.path.basename(path), vector) for path, vector in rows if path not in missing}
            inside |= {
                path for path, vector in rows if path in missing and (os.path.basename(path), vector) in kept
            }
        database.executemany("DELETE FROM documents WHERE path = ?", [[path] for path in inside])
        return len(inside), database.execute("SELECT count(*) FROM documents").fetchone()[0]
