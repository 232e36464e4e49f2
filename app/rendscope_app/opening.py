"""Reading a document with the work that was saved for it, and that work as a workspace holds it."""

from __future__ import annotations

import copy
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from inspect import getfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rendscope import DEFAULT_MODEL
from rendscope.geometry.drawing import Drawing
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
        # This process needs it for the answer, and can load it while the other reads.
        threading.Thread(target=import_module, args=["rendscope.workspace.takeoff"]).start()
        return run_apart("read", partial(_read_drawing, blank), _warming_up(progress))
    from rendscope.workspace.corrections import corrections_of
    from rendscope_app.solids.solid import Solid, compute

    solid, digest, notice = Solid.read(blank.pages, device, progress), digest_of(blank.pages), ""
    if not (entry and entry.corrections):
        return replace(blank, solid=solid, digest=digest), notice
    corrections, unplaced = corrections_of(entry.corrections, solid.drawings.figures)
    solid.settings = replace(solid.settings, corrections=corrections)
    solid.result = compute(
        solid.drawings, solid.truth, replace(solid.settings, method="hull"), None, device, progress
    )
    if unplaced or digest != entry.digest:
        total, kept = len(corrections) + len(unplaced), "; the others are kept" if unplaced else ""
        notice = f"the views have changed; {len(corrections)} of {total} corrections fit{kept}"
    return replace(blank, solid=solid, digest=digest, stored=corrections, unplaced=unplaced), notice


def _warming_up(progress: Progress) -> Progress:
    """Starts the network's process once there is real reading to do. What is in the cache may never need it."""
    start = cache(partial(warm_up, "analyse", "rendscope.recognition.analysis", "rendscope.features.pca"))

    def report(step: str, share: float) -> None:
        if step == "Reading":
            start()
        progress(step, share)

    return report


def _read_drawing(blank: Document, progress: Progress) -> tuple[Document, str]:
    from rendscope.workspace.takeoff import Takeoff

    takeoff = Takeoff(blank.path, progress)
    notice = blank.entry.lay_on(takeoff) if blank.entry else ""
    drawing = takeoff.drawing
    key = [takeoff.digest, *(picture.matrix.tolist() for picture in drawing.pictures)]
    arrays = _kept(drawing, key, lambda: vars(Outline.of(drawing, takeoff.boxes)) | {"drawing": None})
    outline = replace(Outline(**arrays), drawing=drawing)
    return replace(blank, takeoff=takeoff, outline=outline, digest=takeoff.digest), notice


def analyse_drawing(
    outline: Outline, digest: str, model: str | None, device: str, progress: Progress
) -> Results | None:
    """`digest` is that of the drawing's files. Results in the cache need no other process."""
    from rendscope.runtime.cache import model_digest

    key = [
        digest,
        outline.centre.tolist(),
        outline.scale.tolist(),
        model_digest(model or DEFAULT_MODEL),
        device,
    ]
    work = partial(_analyse, outline, model, device)
    fields = _kept(outline.drawing, key, partial(run_apart, "analyse", work, progress))
    return (
        Results(**fields | {"analysis": replace(fields["analysis"], drawing=outline.drawing)})
        if fields
        else None
    )


def _kept(drawing: Drawing, key: list[Any], make: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """The fields of an `Outline` or of `Results`, which also depend on the code that makes them."""
    from rendscope.runtime.cache import digest, file_digest, remembered

    # The file's own digest is not enough, as it may have been saved again while it was read.
    curves = [array for ink in (drawing.ink, drawing.annotation) for array in vars(ink.curves).values()]
    return remembered(cache(lambda: [file_digest(Path(getfile(Results))), digest(*curves), *key]), make)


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

    unplaced = document.unplaced

    def entry() -> Entry:
        from rendscope.workspace.saving import Entry

        if waiting:
            return replace(waiting, closed=False)
        if takeoff:
            return replace(Entry.of(takeoff), view=view)
        if not (solid and (corrections or unplaced)):
            return Entry(path, pages, view=view)
        from rendscope.workspace.corrections import record_of

        return Entry(
            path,
            pages,
            digest,
            corrections=record_of(corrections, solid.drawings.figures, unplaced),
            view=view,
        )

    return entry
