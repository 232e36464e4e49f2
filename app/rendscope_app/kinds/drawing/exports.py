"""What can be written from drawings. It is taken at once, as the results could change while it is written."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import rendscope
from rendscope_app.model.exports import Export, by_worker

if TYPE_CHECKING:
    from rendscope_app.kinds.drawing.document import DrawingDocument


def exports_of(document: DrawingDocument, every: Sequence[DrawingDocument]) -> list[Export]:
    from rendscope.export.detections import MARKED

    takeoff, results = copy.copy(document.takeoff), {document.takeoff.input: document.counted}
    marked = by_worker(partial(rendscope.export_detections, results=results, drawing=takeoff.drawing))
    quantities = by_worker(partial(takeoff.export_quantities, unit=document.state.unit))
    about_marked = "The drawing with a box and a name on each item, and a layer for each class."
    about_quantities = "The CAD blocks' counts, each layer's length, and your measures."
    return [
        *_tables([document], "", ""),
        Export("Marked copy", about_marked, "marked", MARKED, marked, document.unfinished),
        Export("Blocks, lengths and measures", about_quantities, "quantities", [".csv"], quantities),
        *(_tables(every, " of all open drawings", "all-") if len(every) > 1 else ()),
    ]


def _tables(documents: Sequence[DrawingDocument], scope: str, prefix: str) -> list[Export]:
    from rendscope.export.detections import TABLES

    results = {each.takeoff.input: each.counted for each in documents if each.loaded}
    left_out = {each.takeoff.input: each.left_out for each in documents if each.loaded}
    obstacle = next(filter(None, (each.unfinished for each in documents)), "")
    counts = by_worker(partial(rendscope.export_counts, results=results))
    items = by_worker(partial(rendscope.export_detections, results=results, left_out=left_out))
    about = "A row for each, with its class, score, box and source ids."
    return [
        Export(f"Counts{scope}", "The number of each class.", f"{prefix}counts", [".csv"], counts, obstacle),
        Export(f"Items{scope}", about, f"{prefix}items", TABLES, items, obstacle),
    ]
