"""Analysing only some of a drawing's layers. Results still name the curves of the whole drawing."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np
from numpy import ndarray

from rendscope.errors import RendscopeError
from rendscope.geometry.drawing import Drawing
from rendscope.omissions import Omission, report_omissions
from rendscope.progress import Progress, silent
from rendscope.recognition.analysis import Analysis, ModelName, analyse, detect_symbols
from rendscope.recognition.detection import Detection

Names = Collection[str] | None
_MOST_LISTED = 20


def layers_left_out(drawing: Drawing, layers: Names, skip_layers: Names, file: str) -> frozenset[str]:
    """All but `layers`, and `skip_layers` too. A name may be in any case, or a pattern with `*` and `?`."""

    def named(name: str) -> list[str]:
        pattern = name.casefold().replace("[", "[[]")
        return (
            [name]
            if name in drawing.layers
            else [each for each in drawing.layers if fnmatchcase(each.casefold(), pattern)]
        )

    kept, skipped = (
        {name: named(name) for name in ([names] if isinstance(names, str) else names or ())}
        for names in (layers, skip_layers)
    )
    if kept and not any(kept.values()):
        listed = ", ".join(drawing.layers[:_MOST_LISTED]) + ", ..." * (len(drawing.layers) > _MOST_LISTED)
        raise RendscopeError(f"it has no layer {' or '.join(kept)}; its layers are {listed or 'none'}")
    unknown = [name for name, found in (kept | skipped).items() if not found]
    report_omissions(Omission(file, f"layer {name} (not in this drawing)") for name in unknown)
    others = set() if layers is None else set(drawing.layers).difference(*kept.values())
    return frozenset(others.union(*skipped.values()))


def analyse_without(
    drawing: Drawing,
    hidden: Collection[str],
    model: ModelName = None,
    device: str = "auto",
    progress: Progress = silent,
    keep_stages: bool = True,
    cached: bool = True,
) -> Analysis:
    """`analyse`, as if some layers were not there. Results still name the curves of the whole drawing.

    Args:
        drawing: A drawing that was read.
        hidden: The exact names of the layers to leave out.
        model: A bundled model's name or a model file. None is `DEFAULT_MODEL`.
        device: "auto", "cpu" or "cuda".
        progress: Is told each step's name and finished share, and may raise to cancel.
        keep_stages: Whether to keep the features of every stage, which take memory.
        cached: Whether the result is looked up in the cache, and kept there.
    """
    from scipy.sparse import csr_array  # slow to import, and of no use to a result from the cache

    part, rows = _without(drawing, hidden)
    analysis = analyse(part, model, device, progress, keep_stages, cached)
    if sheet := analysis.sheet:
        edges = sheet.graph.edges
        cover = csr_array(
            (edges.cover.data, rows[edges.cover.indices], edges.cover.indptr),
            shape=(len(edges), len(drawing.ink)),
        )
        sheet = replace(sheet, graph=replace(sheet.graph, edges=replace(edges, cover=cover)))
    walls = None if analysis.walls is None else np.bincount(rows, analysis.walls, len(drawing.ink))
    found = _renumbered(analysis.detections, rows)
    return replace(analysis, drawing=drawing, sheet=sheet, detections=found, walls=walls)


def detect_without(
    drawing: Drawing,
    hidden: Collection[str],
    model: ModelName,
    threshold: float,
    device: str,
    progress: Progress,
) -> list[Detection]:
    part, rows = _without(drawing, hidden)
    return _renumbered(detect_symbols(part, model, threshold, device, progress), rows)


def _without(drawing: Drawing, hidden: Collection[str]) -> tuple[Drawing, ndarray]:
    """What is on the other layers, and the rows of its curves in the whole."""
    shown = np.array([name not in hidden for name in drawing.layers], bool)
    rows = np.flatnonzero(shown[drawing.ink.layer])
    if shown.all():
        return drawing, rows
    part = replace(
        drawing,
        ink=drawing.ink[rows],
        annotation=drawing.annotation[shown[drawing.annotation.layer]],
        texts=[text for text in drawing.texts if shown[text.layer]],
    )
    return replace(part, references=[each for each in part.references if each.source in part.curves_of]), rows


def _renumbered(found: Sequence[Detection], rows: ndarray) -> list[Detection]:
    return [replace(each, curves=rows[each.curves]) for each in found]
