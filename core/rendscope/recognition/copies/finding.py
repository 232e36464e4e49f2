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
    """An open drawing, indexed once for any number of searches.

    Attributes:
        drawing: The drawing.
        index: Its strokes, arranged for searching. None if it has none.
    """

    def __init__(
        self, source: str | PathLike[str] | Drawing, progress: Progress = silent, page: int | None = None
    ) -> None:
        """Read the drawing if need be, and index its strokes.

        Args:
            source: A drawing's path, or a drawing that was read.
            progress: Is told each step's name and finished share, and may raise to cancel.
            page: The page of a PDF, from 1. None is the first.
        """
        self.drawing: Drawing = source if isinstance(source, Drawing) else read(source, progress, page)
        progress("Indexing strokes", 0)
        self.index: Index | None = Index.of(self.drawing.curves)

    def curves_in(self, box: Sequence[float], layers_off: Sequence[int] = ()) -> ndarray:
        """The rows of `Drawing.curves` that make the symbol that a box is drawn around.

        Args:
            box: [x0, y0, x1, y1], in the file's coordinates.
            layers_off: The layers to ignore, by their positions in `Drawing.layers`.
        """
        if self.index is None:
            return np.zeros(0, int)
        rows = curves_in_box(self.drawing, self.index, box)
        return without_strays(
            self.drawing, self.index, rows[~np.isin(self.drawing.ink.layer[rows], layers_off)]
        )

    def example(
        self, like: Sequence[str] = (), box: Sequence[float] | None = None, label: str = "example"
    ) -> Example:
        """Make an example of some of the drawing's strokes.

        Args:
            like: Their source ids. The id of a block reference stands for all that is in it.
            box: [x0, y0, x1, y1] around them, which is used if there is no `like`.
            label: The class of its copies.
        """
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
        """The copies of some examples, best first.

        Args:
            examples: What to look for, from this drawing or another.
            threshold: The minimum likeness, from 0.7 to 1.
            analysis: The drawing's analysis. With it, learned features propose look-alikes as well.
            progress: Is told each step's name and finished share, and may raise to cancel.
        """
        if not LEAST_LIKENESS <= threshold <= 1:
            raise RendscopeError(f"the least likeness must be from {LEAST_LIKENESS} to 1")
        return search(self.drawing, self.index, examples, threshold, analysis, progress) if self.index else []

    def analysis_for(
        self, threshold: float, model: str | PathLike[str] | None, device: str, progress: Progress
    ) -> Analysis | None:
        """The analysis that `Finder.find` needs, or None where strokes alone propose the copies.

        Args:
            threshold: The minimum likeness. The network runs if it is below `DEFAULT_LIKENESS`.
            model: A bundled model's name or a model file. The network runs if one is given.
            device: "auto", "cpu" or "cuda".
            progress: Is told each step's name and finished share, and may raise to cancel.
        """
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
    """Every copy of a symbol in a drawing, the example included, best first.

    Args:
        source: A drawing's path, or a drawing that was read.
        like: The source ids of an example's strokes. The id of a block reference stands for all that is in it.
        box: [x0, y0, x1, y1] around an example, which is used if there is no `like`.
        examples: Further examples, such as those of `load_examples`.
        threshold: The minimum likeness, from 0.7 to 1. Below 0.9 a network proposes look-alikes as well.
        model: That network, as a bundled model's name or a model file. If one is given, it runs at any threshold.
        device: "auto", "cpu" or "cuda".
        progress: Is told each step's name and finished share, and may raise to cancel.
        page: The page of a PDF, from 1. None is the first.
    """
    finder = Finder(source, progress, page)
    if len(like) or box is not None or not examples:
        examples = [finder.example(like, box), *examples]
    return finder.find(examples, threshold, finder.analysis_for(threshold, model, device, progress), progress)
