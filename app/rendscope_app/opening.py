"""Reading a document with the work that was saved for it, and that work as a workspace holds it."""

from __future__ import annotations

import copy
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from inspect import getfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rendscope import DEFAULT_MODEL
from rendscope.progress import Progress
from rendscope.readers import kinds
from rendscope.workspace.digests import digest_of
from rendscope_app.apart import run_apart, warm_up
from rendscope_app.document import Document, Outline, Results

if TYPE_CHECKING:
    from rendscope.workspace.saving import Entry


def documents_of(files: Sequence[Path], as_views: bool) -> list[Document]:
    """With nothing read yet."""
    joinable = kinds.IMAGES + (kinds.DRAWINGS if as_views else ())
    joined = tuple(path for path in files if path.suffix.lower() in joinable and not path.is_dir())
    documents = [Document(joined[0], joined)] if joined else []
    for path in files:
        if path not in joined:
            has_views = path.is_dir() or path.suffix.lower() in (".pdf", ".json", *kinds.MESHES)
            documents.append(Document(path, (path,) * has_views))
    return documents


def read_document(blank: Document, device: str, progress: Progress) -> tuple[Document, str]:
    """A new document with the files' content, and a notice if they have changed since `blank.entry` was saved."""
    entry = blank.entry
    if blank.is_part:
        from rendscope_app.parts.opened import OpenPart

        return replace(blank, part=OpenPart.read(blank.path, progress)), ""
    if not blank.pages:
        warm_up(
            "analyse", "rendscope_app.document", "rendscope.recognition.analysis", "rendscope.features.pca"
        )
        # This process needs it for the answer, and can load it while the other reads.
        threading.Thread(target=import_module, args=["rendscope.workspace.takeoff"]).start()
        return run_apart("read", partial(_read_drawing, blank), progress)
    from rendscope.workspace.corrections import corrections_of
    from rendscope_app.solids.solid import Solid, compute

    solid, digest, notice = Solid.read(blank.pages, device, progress), digest_of(blank.pages), ""
    if not (entry and entry.corrections):
        return replace(blank, solid=solid, digest=digest), notice
    corrections, lost = corrections_of(entry.corrections, solid.drawings.figures)
    solid.settings = replace(solid.settings, corrections=corrections)
    solid.result = compute(
        solid.drawings, solid.truth, replace(solid.settings, method="hull"), None, device, progress
    )
    if lost or digest != entry.digest:
        notice = (
            f"the views have changed; {len(corrections)} of {len(corrections) + lost} corrections still fit"
        )
    return replace(blank, solid=solid, digest=digest, stored=corrections), notice


def _read_drawing(blank: Document, progress: Progress) -> tuple[Document, str]:
    from rendscope.workspace.takeoff import Takeoff

    takeoff = Takeoff(blank.path, progress)
    notice = blank.entry.lay_on(takeoff) if blank.entry else ""
    outline = Outline.of(takeoff.drawing, takeoff.boxes)
    return replace(blank, takeoff=takeoff, outline=outline, digest=takeoff.digest), notice


def analyse_drawing(
    outline: Outline, digest: str, model: str | None, device: str, progress: Progress
) -> Results | None:
    """`digest` is that of the drawing's files. Results in the cache need no other process."""
    from rendscope.runtime.cache import file_digest, model_digest, remembered

    def key() -> list[Any]:
        frame = outline.centre.tolist(), outline.scale.tolist()
        return [
            file_digest(Path(getfile(Results))),
            digest,
            frame,
            model_digest(model or DEFAULT_MODEL),
            device,
        ]

    fields = remembered(
        key, partial(run_apart, "analyse", partial(_analyse, outline, model, device), progress)
    )
    return (
        Results(**fields | {"analysis": replace(fields["analysis"], drawing=outline.drawing)})
        if fields
        else None
    )


def _analyse(outline: Outline, model: str | None, device: str, progress: Progress) -> dict[str, Any]:
    """The fields of the results, less the drawing, which the window has."""
    if not (results := Results.of(outline, model, device, progress)):
        return {}
    return vars(results) | {"analysis": replace(results.analysis, drawing=None)}  # type: ignore[arg-type]


def snapshot(document: Document) -> Callable[[], Entry]:
    """The document's work as it is now. The slow part, making its entry, is left to any thread."""
    takeoff, solid, waiting = copy.copy(document.takeoff), document.solid, document.entry
    corrections = solid.settings.corrections if solid else {}
    path, pages, digest, view = document.path, document.pages, document.digest, document.view

    def entry() -> Entry:
        from rendscope.workspace.saving import Entry

        if waiting:
            return replace(waiting, closed=False)
        if takeoff:
            return replace(Entry.of(takeoff), view=view)
        if not (solid and corrections):
            return Entry(path, pages, view=view)
        from rendscope.workspace.corrections import record_of

        return Entry(
            path, pages, digest, corrections=record_of(corrections, solid.drawings.figures), view=view
        )

    return entry
