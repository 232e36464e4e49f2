"""The slow work on a drawing, most of it in a worker. Nothing here knows of Qt."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from inspect import getfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import rendscope
from rendscope import DEFAULT_MODEL
from rendscope.geometry.drawing import Drawing
from rendscope.progress import Progress
from rendscope_app.kinds.drawing.outline import Outline, Results
from rendscope_app.model.workers import run_in_worker, warming_up

if TYPE_CHECKING:
    from rendscope.workspace.saving import Entry
    from rendscope.workspace.takeoff import Takeoff


class Content(NamedTuple):
    takeoff: Takeoff
    outline: Outline
    notice: str  # if it has changed since its review was saved


def read_drawing(path: Path, page: int | None, entry: Entry | None, progress: Progress) -> Content:
    # The answer is unpickled with this module, which can load here while the worker reads.
    threading.Thread(target=import_module, args=["rendscope.workspace.takeoff"]).start()
    # A drawing that comes from the cache has no such step, and may never need the network's worker.
    modules = "rendscope.recognition.analysis", "rendscope.features.pca"
    progress = warming_up(progress, lambda step: step == "Reading", "analyse", *modules)
    return run_in_worker("read", partial(_read, path, page, entry), progress)


def _read(path: Path, page: int | None, entry: Entry | None, progress: Progress) -> Content:
    from rendscope.workspace.takeoff import Takeoff

    takeoff = Takeoff(path, progress, page)
    notice = entry.lay_on(takeoff) if entry else ""
    drawing = takeoff.drawing
    key = [takeoff.digest, page, *(picture.matrix.tolist() for picture in drawing.pictures)]
    arrays = _cached_fields(
        drawing, key, lambda: vars(Outline.of(drawing, takeoff.boxes)) | {"drawing": None}
    )
    outline = replace(Outline(**arrays), drawing=drawing)
    return Content(takeoff, outline, notice)


def analyse_drawing(
    outline: Outline, digest: str, hidden: frozenset[str], model: str | None, device: str, progress: Progress
) -> Results | None:
    """`digest` is that of the drawing's files. Results in the cache need no other process."""
    from rendscope.runtime.cache import model_digest

    frame = outline.centre.tolist(), outline.scale.tolist()
    key = [digest, sorted(hidden), *frame, model_digest(model or DEFAULT_MODEL), device]
    work = partial(_analyse, outline, hidden, model, device)
    if not (
        fields := _cached_fields(outline.drawing, key, partial(run_in_worker, "analyse", work, progress))
    ):
        return None
    return Results(**fields | {"analysis": replace(fields["analysis"], drawing=outline.drawing)})


def _cached_fields(drawing: Drawing, key: list[Any], make: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """The fields of an `Outline` or of `Results`, which also depend on the code that makes them."""
    from rendscope.runtime.cache import cached, digest, file_digest

    # The file's own digest is not enough, as it may have been saved again while it was read.
    curves = [array for ink in (drawing.ink, drawing.annotation) for array in vars(ink.curves).values()]
    return cached(cache(lambda: [file_digest(Path(getfile(Results))), digest(*curves), *key]), make)


def _analyse(
    outline: Outline, hidden: frozenset[str], model: str | None, device: str, progress: Progress
) -> dict[str, Any]:
    """The fields of the results, less the drawing, which the window has."""
    if not (results := Results.of(outline, hidden, model, device, progress)):
        return {}
    return vars(results) | {"analysis": replace(results.analysis, drawing=None)}  # type: ignore[arg-type]


def teach(*arguments: Any, **options: Any) -> None:
    """Naming `rendscope.teach` itself would load torch into the window's process."""
    rendscope.teach(*arguments, **options)


def kind_shown(path: Path, progress: Progress) -> str:
    progress("Telling a plan from views", 0)
    return rendscope.shows(path, progress)
