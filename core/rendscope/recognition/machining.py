"""From a part to its machining features."""

from __future__ import annotations

from os import PathLike

import torch

from rendscope import DEFAULT_THRESHOLD
from rendscope.geometry.part import PLANE, Part
from rendscope.hypergraph.solid.graph import SolidGraph
from rendscope.hypergraph.solid.prepared import prepare_part
from rendscope.progress import Progress, silent
from rendscope.readers.parts import read_part
from rendscope.recognition.cuts import STOCK, Feature
from rendscope.recognition.grouping import find_features
from rendscope.recognition.part_analysis import PartAnalysis
from rendscope.rendnet.machinist import Classifier, Machinist
from rendscope.rendnet.part_inputs import PartInputs
from rendscope.runtime.devices import pick_device
from rendscope.runtime.models import load

Source = str | PathLike[str] | Part
ModelName = str | PathLike[str] | None
FEATURE_MODEL, CLASSIFIER = "machining", "featurenet"


def _as_part(source: Source, progress: Progress) -> Part:
    return source if isinstance(source, Part) else read_part(source, progress)


@torch.inference_mode()
def analyse_part(
    source: Source, model: ModelName = None, device: str = "auto", progress: Progress = silent
) -> PartAnalysis:
    """Run a model, bundled or from a file, on a part."""
    part = _as_part(source, progress)
    prepared = prepare_part(part, progress)
    where = pick_device(device, len(prepared.graph.nodes))
    network, inputs, stages = (
        load(Machinist, model or FEATURE_MODEL, where),
        PartInputs.of(prepared).to(where),
        [],
    )
    for number, h in enumerate(network.rendnet.stages(inputs.graph)):
        progress("Running the network", 0.3 + 0.1 * number)
        stages.append(h.cpu().numpy())
    logits, together = network(network.rendnet.activate(h), inputs)
    progress("Measuring features", 0.9)
    chances = logits.softmax(1).cpu().numpy()
    features = find_features(prepared, chances, together.sigmoid().cpu().numpy(), network.classes)
    return PartAnalysis(prepared, stages, chances, network.classes, features, where.type)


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
    """The label and the score of the one feature of a block. A bare block is `stock`."""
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
