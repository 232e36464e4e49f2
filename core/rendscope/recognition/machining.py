"""From a part to its machining features."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor

from rendscope import DEFAULT_THRESHOLD
from rendscope.geometry.part import PLANE, Part
from rendscope.hypergraph.solid.graph import SolidGraph
from rendscope.hypergraph.solid.prepared import prepare_part
from rendscope.omissions import Omission, report_omissions
from rendscope.progress import Progress, silent
from rendscope.readers.parts import read_part
from rendscope.recognition.cuts import STOCK, Feature
from rendscope.recognition.grouping import find_features, is_loose_sheet
from rendscope.recognition.part_analysis import PartAnalysis
from rendscope.recognition.passes import through_blocks
from rendscope.rendnet.face_segmenter import Classifier, FaceSegmenter
from rendscope.rendnet.part_inputs import PartInputs
from rendscope.runtime.devices import pick_device, within_memory
from rendscope.runtime.gpu_batching import together
from rendscope.runtime.models import load

Source = str | PathLike[str] | Part
ModelName = str | PathLike[str] | None
FEATURE_MODEL, CLASSIFIER = "machining", "featurenet"


def _as_part(source: Source, progress: Progress) -> Part:
    return source if isinstance(source, Part) else read_part(source, progress)


def analyse_part(
    source: Source, model: ModelName = None, device: str = "auto", progress: Progress = silent
) -> PartAnalysis:
    """Run a model on a part, and keep its stages.

    Args:
        source: A part's path, or a part that was read.
        model: A bundled model's name or a model file. None is "machining".
        device: "auto", "cpu" or "cuda".
        progress: Is told each step's name and finished share, and may raise to cancel.
    """
    prepared = prepare_part(_as_part(source, progress), progress)
    inputs, surfaces = PartInputs.of(prepared), prepared.graph.surfaces
    bordered = surfaces.part.body[surfaces.part.borders.face[surfaces.twin < 0]]
    if sheets := len(np.intersect1d(surfaces.body[is_loose_sheet(prepared)], bordered)):
        file = surfaces.part.path if isinstance(source, Part) else source
        what = "open surface that bounds no solid, where only holes are sought"
        report_omissions([Omission(str(file or "the part"), what, sheets)])

    def run(where: torch.device) -> PartAnalysis:
        network, there = load(FaceSegmenter, model or FEATURE_MODEL, where), inputs.to(where)
        h, stages = through_blocks(there.graph, network.rendnet, True, progress)
        chances, joined = together(_chances, (h, there), network)
        progress("Measuring features", 0.9)
        features = find_features(prepared, chances, joined, network.classes)
        return PartAnalysis(prepared, stages, chances, network.classes, features, where.type)

    return within_memory(run, pick_device(device, len(prepared.graph.nodes)))[0]


@torch.inference_mode()
def _chances(
    parts: Sequence[tuple[Tensor, PartInputs]], network: FaceSegmenter
) -> list[tuple[ndarray, ndarray]]:
    """For each part: of each surface's classes, and that each linked pair is of one feature."""
    stages, inputs = zip(*parts)
    of_surfaces, of_pairs = network(torch.cat(stages), PartInputs.join(inputs))
    chances = of_surfaces.softmax(1).cpu().split([len(each.surfaces) for each in inputs])
    joined = of_pairs.sigmoid().cpu().split([len(each.pairs) for each in inputs])
    return [(a.numpy(), b.numpy()) for a, b in zip(chances, joined)]


def detect_features(
    source: Source,
    model: ModelName = None,
    threshold: float = DEFAULT_THRESHOLD,
    device: str = "auto",
    progress: Progress = silent,
) -> list[Feature]:
    """The features that score at least `threshold`."""
    return [
        each for each in analyse_part(source, model, device, progress).features if each.score >= threshold
    ]


def load_classifier(model: ModelName, device: str, nodes: int = 0) -> Classifier:
    return load(Classifier, model or CLASSIFIER, pick_device(device, nodes))


@torch.inference_mode()
def classify(
    source: Source, model: ModelName = None, device: str = "auto", progress: Progress = silent
) -> tuple[str, float]:
    """The class of the one feature of a block.

    Args:
        source: A part's path, or a part that was read.
        model: A bundled model's name or a model file. None is "featurenet".
        device: "auto", "cpu" or "cuda".
        progress: Is told each step's name and finished share, and may raise to cancel.

    Returns:
        The label, and its score from 0 to 1. A bare block is "stock".
    """
    prepared = prepare_part(_as_part(source, progress), progress)
    network = load_classifier(model, device, len(prepared.graph.nodes))
    if _is_bare_block(prepared.graph):
        return STOCK, 1.0
    score, best = network(PartInputs.of(prepared).to(network.device))[0].softmax(0).max(0)
    return network.classes[int(best)], float(score)


def _is_bare_block(graph: SolidGraph) -> bool:
    shapes = graph.surfaces.shapes
    return len(shapes) == 6 and bool(
        (shapes.kind == PLANE).all() and (abs(shapes.axis @ shapes.axis.T) < 1e-6).sum() == 24
    )
