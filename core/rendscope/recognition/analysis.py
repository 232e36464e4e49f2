"""From a file to its detections. What is in the cache needs no network, so torch is loaded only for the rest."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Any

from numpy import ndarray

from rendscope import DEFAULT_MODEL
from rendscope.geometry.drawing import Drawing
from rendscope.progress import Progress, silent
from rendscope.runtime import cache
from rendscope.runtime.cache import digest, model_digest
from rendscope.runtime.reading import read

if TYPE_CHECKING:
    from rendscope.hypergraph.sheet import Sheet
    from rendscope.recognition.detection import Detection

Source = str | PathLike[str] | Drawing
ModelName = str | PathLike[str] | None


@dataclass(frozen=True)
class Analysis:
    """What a model made of a drawing, with the stages on the way.

    Attributes:
        drawing: The drawing.
        sheet: The hypergraph as `graph`, and its `fragments`. None for a drawing with no strokes.
        stages: Node features (N, width): the input to block 1, then each block's output.
        detections: Best first, down to a score of 0.05.
        classes: The labels that the model knows.
        device: Where the network ran, "cpu" or "cuda".
        metres: The metres in one unit of the file, as the model judges it. None from a model that knows no size.
        walls: For each of the drawing's curves, the chance that it draws a wall. None from such a model too.
    """

    drawing: Drawing
    sheet: Sheet | None
    stages: list[ndarray]
    detections: list[Detection]
    classes: tuple[str, ...]
    device: str
    metres: float | None = None
    walls: ndarray | None = None

    def fragment_features(self, stage: int) -> ndarray:
        """The latent point cloud (P, width) at a stage.

        Args:
            stage: 0 is the input to block 1, and -1 the last block's output.
        """
        if self.sheet is None:
            raise IndexError("a drawing with no strokes has no stages")
        return self.sheet.fragments.interpolate(self.stages[stage])


def analyse(
    source: Source,
    model: ModelName = None,
    device: str = "auto",
    progress: Progress = silent,
    keep_stages: bool = True,
    cached: bool = True,
) -> Analysis:
    """Run a model on a drawing.

    Args:
        source: A drawing's path, or a drawing that was read.
        model: A bundled model's name or a model file. None is `DEFAULT_MODEL`.
        device: "auto", "cpu" or "cuda".
        progress: Is told each step's name and finished share, and may raise to cancel.
        keep_stages: Whether to keep the features of every stage, which take memory.
        cached: Whether the result is looked up in the cache, and kept there.
    """
    drawing = source if isinstance(source, Drawing) else read(source, progress)
    run = partial(_run, drawing, model, device, progress, keep_stages)
    sheet, stages, found, classes, used, metres, walls = (
        cache.cached(lambda: ["analysis", keep_stages, *_key(drawing, model, device)], run)
        if cached
        else run()
    )
    return Analysis(drawing, sheet, stages, _with_sources(found, drawing), classes, used, metres, walls)


def detect_symbols(
    source: Source, model: ModelName, threshold: float, device: str, progress: Progress
) -> list[Detection]:
    """Only the detections, which are a hundredth of an analysis to keep."""
    drawing = source if isinstance(source, Drawing) else read(source, progress)
    found = cache.cached(
        lambda: ["detections", *_key(drawing, model, device)],
        lambda: _run(drawing, model, device, progress, False)[2],
    )
    return _with_sources([each for each in found if each.score >= threshold], drawing)


def _key(drawing: Drawing, model: ModelName, device: str) -> list[Any]:
    ink, curves = drawing.ink, drawing.curves
    arrays = curves.kind, curves.control, curves.angles, ink.source, ink.layer, ink.colour, ink.weight
    # The sources' ids matter only to tell which strokes are in which block.
    names = drawing.layers, drawing.references, drawing.source_ids if drawing.references else []
    lettering = repr(drawing.texts), drawing.y_down
    return [digest(*arrays), names, lettering, model_digest(model or DEFAULT_MODEL), device]


def _with_sources(found: list[Detection], drawing: Drawing) -> list[Detection]:
    return [replace(each, sources=tuple(drawing.sources_of(each.curves))) for each in found]


def _run(
    drawing: Drawing, model: ModelName, device: str, progress: Progress, keep_stages: bool
) -> tuple[Sheet | None, list[ndarray], list[Detection], tuple[str, ...], str, float | None, ndarray | None]:
    from rendscope.hypergraph.hints import Hints
    from rendscope.hypergraph.sheet import prepare
    from rendscope.recognition.inference import infer
    from rendscope.recognition.legends import without_legends
    from rendscope.runtime.devices import pick_device, within_memory
    from rendscope.runtime.models import load_model

    # A missing model or card is said before the long work, not after it.
    pick_device(device, 0)
    classes = load_model(model or DEFAULT_MODEL).classes
    sheet = prepare(drawing.curves, progress)
    if sheet is None:
        return None, [], [], classes, "cpu", None, None
    hints = Hints.of(drawing)
    inferred, used = within_memory(
        lambda where: infer(
            drawing.curves, sheet, load_model(model or DEFAULT_MODEL, where), hints, keep_stages, progress
        ),
        pick_device(device, len(sheet.graph.nodes)),
    )
    found = without_legends(inferred.detections, drawing)
    return sheet, inferred.stages, found, classes, used.type, inferred.metres, inferred.walls
