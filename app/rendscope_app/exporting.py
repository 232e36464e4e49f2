"""What can be exported from a document. It is taken at once, as the results could change while it is written."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import rendscope
from rendscope.progress import Progress
from rendscope_app.document import Document
from rendscope_app.state import State

_TITLES = {
    ".svg": "Marked copy",
    ".dxf": "Marked copy, each class on a layer",
    **dict.fromkeys((".step", ".stp"), "Part with its features coloured"),
    ".stl": "Closed mesh",
}


class Export(NamedTuple):
    title: str
    stem: str  # for the file's name
    suffix: str
    write: Callable[[Path], object]


def write_file(write: Callable[[Path], object], path: Path, progress: Progress) -> None:
    progress("Writing", 0)
    write(path)


def teach(*arguments: Any, **options: Any) -> None:
    """Naming `rendscope.teach` itself would load torch into the window's process."""
    rendscope.teach(*arguments, **options)


def _each(title: str, stem: str, suffixes: Sequence[str], write: Callable[[Path], object]) -> list[Export]:
    return [Export(_TITLES.get(suffix, title), stem, suffix, write) for suffix in suffixes]


def exports_of(state: State, document: Document) -> list[Export]:
    left_out = {str(each.path): each.left_out for each in state.documents}
    detections = partial(rendscope.export_detections, left_out=left_out)
    if state.is_counted(document) and (takeoff := copy.copy(document.takeoff)):
        from rendscope.export.detections import SUFFIXES, TABLES

        own = {str(document.path): state.items_of(document)}
        every = {str(each.path): state.items_of(each) for each in state.documents if each.takeoff}
        exports = [
            *_each(
                "Items",
                "items",
                SUFFIXES,
                partial(detections, results=own, drawing=takeoff.drawing),
            ),
            Export("Counts", "counts", ".csv", partial(rendscope.export_counts, results=own)),
            Export(
                "Blocks, lengths and measures",
                "quantities",
                ".csv",
                partial(takeoff.export_quantities, unit=state.unit),
            ),
        ]
        # A drawing out of sight whose analysis was cut short would spoil a total unseen.
        drawings = [each for each in state.documents if not (each.pages or each.is_part)]
        if len(every) > 1 and all(map(state.is_counted, drawings)):
            exports += [
                *_each(
                    "Items of all open drawings",
                    "all-items",
                    TABLES,
                    partial(detections, results=every),
                ),
                Export(
                    "Counts of all open drawings",
                    "all-counts",
                    ".csv",
                    partial(rendscope.export_counts, results=every),
                ),
            ]
        return exports
    if document.part and document.part.results:
        from rendscope.export import features

        found = [
            feature for feature in document.part.results.analysis.features if feature.score >= state.threshold
        ]
        results = {str(document.path): found}
        others = [suffix for suffix in features.SUFFIXES if suffix != ".json"]
        return [
            *_each("Features", "features", others, partial(features.export_features, results=results)),
            Export("Features", "features", ".json", partial(detections, results=results)),
        ]
    if document.solid and (sampler := document.solid.result.sampler):
        from rendscope.export.clouds import SOLID_SUFFIXES, export_solid
        from rendscope.multiview.reconstruction import framed

        points = framed(document.solid.result.cloud.points, sampler.rig)
        return _each(
            "Point cloud", "object", SOLID_SUFFIXES, partial(export_solid, points=points, sampler=sampler)
        )
    return []
