"""`find`, from a file to its copies."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np
from numpy import ndarray

from rendscope import DEFAULT_LIKENESS, LEAST_LIKENESS
from rendscope.errors import RendscopeError
from rendscope.geometry.drawing import Drawing
from rendscope.progress import Progress, silent
from rendscope.recognition.copies.examples import Example, curves_in_box, curves_named
from rendscope.recognition.copies.index import Index
from rendscope.recognition.copies.search import search
from rendscope.recognition.copies.strays import without_strays
from rendscope.recognition.detection import Detection
from rendscope.runtime.reading import read

if TYPE_CHECKING:
    from rendscope.recognition.analysis import Analysis


class Finder:
    """An open drawing, indexed once for any number of searches."""

    def __init__(
        self, source: str | PathLike[str] | Drawing, progress: Progress = silent, page: int | None = None
    ) -> None:
        self.drawing = source if isinstance(source, Drawing) else read(source, progress, page)
        progress("Indexing strokes", 0)
        self.index = Index.of(self.drawing.curves)

    def curves_in(self, box: Sequence[float], layers_off: Sequence[int] = ()) -> ndarray:
        """The curves of the symbol that a box is drawn around."""
        if self.index is None:
            return np.zeros(0, int)
        rows = curves_in_box(self.drawing, self.index, box)
        return without_strays(
            self.drawing, self.index, rows[~np.isin(self.drawing.ink.layer[rows], layers_off)]
        )

    def example(
        self, like: Sequence[str] = (), box: Sequence[float] | None = None, label: str = "example"
    ) -> Example:
        """The strokes with the source ids `like`, or else those in `box`."""
        rows = curves_named(self.drawing, [like] if isinstance(like, str) else like)
        if box is not None and not len(rows):
            rows = self.curves_in(box)
        if not len(rows):
            raise RendscopeError(
                "no example was given" if box is None else "no stroke lies wholly in the box"
            )
        return Example(label, self.drawing.curves[rows])

    def find(
        self,
        examples: Sequence[Example],
        threshold: float = DEFAULT_LIKENESS,
        analysis: Analysis | None = None,
        progress: Progress = silent,
    ) -> list[Detection]:
        """Best first. With the drawing's `analysis`, its learned features propose look-alikes as well."""
        if not LEAST_LIKENESS <= threshold <= 1:
            raise RendscopeError(f"the least likeness must be from {LEAST_LIKENESS} to 1")
        return search(self.drawing, self.index, examples, threshold, analysis, progress) if self.index else []

    def analysis_for(
        self, threshold: float, model: str | PathLike[str] | None, device: str, progress: Progress
    ) -> Analysis | None:
        """Strokes alone propose the true copies, so the network runs for look-alikes, or if one is named."""
        if threshold >= DEFAULT_LIKENESS and model is None:
            return None
        from rendscope.recognition.analysis import analyse

        return analyse(self.drawing, model, device, progress)


def find(
    source: str | PathLike[str] | Drawing,
    like: Sequence[str] = (),
    box: Sequence[float] | None = None,
    examples: Sequence[Example] = (),
    threshold: float = DEFAULT_LIKENESS,
    model: str | PathLike[str] | None = None,
    device: str = "auto",
    progress: Progress = silent,
    page: int | None = None,
) -> list[Detection]:
    """Every copy of the strokes with the ids `like` or in `box`, themselves included, and of the `examples`."""
    finder = Finder(source, progress, page)
    if len(like) or box is not None or not examples:
        examples = [finder.example(like, box), *examples]
    return finder.find(examples, threshold, finder.analysis_for(threshold, model, device, progress), progress)
