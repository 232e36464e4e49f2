"""From a file to its detections."""

from __future__ import annotations

from dataclasses import dataclass, replace
from os import PathLike

from numpy import ndarray

from rendscope import DEFAULT_MODEL
from rendscope.geometry.drawing import Drawing
from rendscope.hypergraph.sheet import Sheet, prepare
from rendscope.progress import Progress, silent
from rendscope.readers import read
from rendscope.recognition.spotting import spot
from rendscope.recognition.symbols import Detection
from rendscope.runtime.devices import pick_device
from rendscope.runtime.models import load_model

Source = str | PathLike[str] | Drawing


@dataclass(frozen=True)
class Analysis:
    drawing: Drawing
    sheet: Sheet | None  # the hypergraph and its fragments; None for a drawing with no strokes
    stages: list[ndarray]  # node features (N, width): the input to block 1, then each block's output
    detections: list[Detection]  # best first, down to a score of 0.05
    classes: tuple[str, ...]
    device: str

    def fragment_features(self, stage: int) -> ndarray:
        """The latent point cloud (P, width) at a stage."""
        if self.sheet is None:
            raise IndexError("a drawing with no strokes has no stages")
        return self.sheet.fragments.interpolate(self.stages[stage])


def analyse(
    source: Source,
    model: str | PathLike[str] | None = None,
    device: str = "auto",
    progress: Progress = silent,
    keep_stages: bool = True,
) -> Analysis:
    """Run a model, bundled or from a file, on a drawing."""
    drawing = source if isinstance(source, Drawing) else read(source, progress)
    sheet = prepare(drawing.curves, progress)
    where = pick_device(device, len(sheet.graph.nodes) if sheet else 0)
    network = load_model(model or DEFAULT_MODEL, where)
    if sheet is None:
        return Analysis(drawing, None, [], [], network.classes, where.type)
    spotted = spot(drawing.curves, sheet, network, keep_stages, progress)
    detections = [
        replace(found, sources=tuple(drawing.sources_of(found.curves))) for found in spotted.detections
    ]
    return Analysis(drawing, sheet, spotted.stages, detections, network.classes, where.type)
