"""Running any model on a drawing or a part, and keeping all that it made on the way."""

from collections.abc import Collection, Iterable
from os import PathLike

import numpy as np
import torch
from numpy import ndarray
from scipy.sparse import csr_array
from scipy.spatial import KDTree
from torch import Tensor

from rendscope import DEFAULT_THRESHOLD
from rendscope.errors import RendscopeError
from rendscope.features.maps import SUM, FeatureMap, Found, Space, Trace
from rendscope.features.networks import Network, fingerprint, load_network, without
from rendscope.features.subject import DrawingSubject, PartSubject, Subject
from rendscope.hypergraph.hints import Hints
from rendscope.progress import Progress, silent
from rendscope.recognition.detection import Detection
from rendscope.recognition.grouping import find_features
from rendscope.recognition.inference import read_symbols
from rendscope.recognition.proposals import groups_of
from rendscope.rendnet.encoders import PointEncoder, in_unit_ball, surface_cloud
from rendscope.rendnet.face_segmenter import FaceSegmenter
from rendscope.rendnet.operations import raise_to_max
from rendscope.rendnet.part_inputs import PartInputs
from rendscope.rendnet.raster import Regions
from rendscope.rendnet.symbol_detector import Encoded, SheetInputs, SymbolDetector
from rendscope.runtime.devices import pick_device, within_memory

Steps = Iterable[tuple[Tensor, dict[str, Tensor]]]
# What was found, the wins of each fragment in the global max, and what that max was taken over.
Reading = tuple[list[Found] | None, ndarray, str]
# On a part, a winner is drawn as a spot of this many of the shown fragments.
_SPOT = 5


def trace(
    subject: Subject,
    model: str | PathLike[str] | None = None,
    off: Collection[str] = (),
    device: str = "auto",
    progress: Progress = silent,
    stages_only: bool = False,
) -> Trace:
    """With `stages_only`, the messages, the detections and the winners of the global max are left out."""

    def run(where: torch.device) -> Trace:
        network = load_network(model, isinstance(subject, PartSubject), where)
        return _trace(subject, network, off, progress, stages_only)

    return within_memory(run, pick_device(device, len(subject.cloud.neighbours)))[0]


@torch.inference_mode()
def _trace(
    subject: Subject, network: Network, off: Collection[str], progress: Progress, stages_only: bool
) -> Trace:
    weights, network = fingerprint(network), without(network, off)
    on_nodes, stages = not isinstance(network, PointEncoder), list[dict[str, FeatureMap]]()

    def keep(steps: Steps) -> Tensor:
        for h, messages in steps:
            progress("Running the network", len(stages) / (network.config.blocks + 2))
            if not h.isfinite().all():
                raise RendscopeError("the model's features are not finite; its training may have diverged")
            # The messages are only ever looked at, so half the memory will do for them.
            kept = (
                {} if stages_only else {name: each.clamp(-6e4, 6e4).half() for name, each in messages.items()}
            )
            stages.append(
                {
                    stream: FeatureMap(
                        subject, Space(weights, len(stages), stream), values.cpu().numpy(), on_nodes
                    )
                    for stream, values in ({SUM: h} | kept).items()
                }
            )
        return h

    reading: Reading = None, np.zeros(0), ""
    if isinstance(subject, PartSubject):
        h = keep(_part_steps(subject, network))
        reading = reading if stages_only else _read_part(subject, network, h)
    else:
        assert not isinstance(network, PointEncoder)
        drawing = subject.drawing
        inputs = SheetInputs.of(subject.sheet, drawing.curves, Hints.of(drawing), network.device)
        h = network.rendnet.activate(keep(network.rendnet.steps(inputs.graph)))
        if not isinstance(network, SymbolDetector):
            reading = reading if stages_only else _read_whole(subject, network, inputs, h)
        else:
            encoded, found = read_symbols(drawing.curves, h, inputs, network, progress)
            if encoded.metric:  # The grid stream is the raster stream of the last block, which has no other.
                keep([(encoded.nodes, {} if "raster" in off else {"raster": encoded.metric.seen.nodes})])
            reading = reading if stages_only else _read_symbols(subject, network, encoded, found)
    return Trace(subject, weights, frozenset(off if on_nodes else ()), stages, *reading, network.device.type)


def _part_steps(subject: PartSubject, network: Network) -> Steps:
    if isinstance(network, PointEncoder):
        points = in_unit_ball(subject.part, subject.cloud.points).to(network.device)
        return ((h, {}) for h in network.pointnet.stages(points))
    return network.rendnet.steps(PartInputs.of(subject.prepared).graph.to(network.device))


def _wins(responses: Iterable[tuple[slice, Tensor]], regions: Regions, fragments: int) -> ndarray:
    """For each fragment, the most channels in which it gave some region's max. Ties all win."""
    pieces = list(responses)
    best = pieces[0][1].new_full((int(regions.region[-1]) + 1, pieces[0][1].shape[1]), -torch.inf)
    for rows, values in pieces:
        raise_to_max(best, regions.region[rows], values)
    won = torch.cat([(values == best[regions.region[rows]]).sum(1) for rows, values in pieces])
    return won.new_zeros(fragments).scatter_reduce_(0, regions.fragment, won, "amax").cpu().numpy()


def _read_whole(subject: DrawingSubject, network: Network, inputs: SheetInputs, h: Tensor) -> Reading:
    assert not isinstance(network, PointEncoder)
    wins = np.zeros(len(subject.cloud), int)
    if getattr(network.config, "final_block", True):
        regions = Regions.of(csr_array(np.ones((1, len(inputs.graph.ends)))), inputs.described, h.device)
        wins = _wins(network.rendnet.global_block.responses(h, inputs.graph, regions), regions, len(wins))
    return None, wins, "the drawing"


def _read_symbols(
    subject: DrawingSubject, network: SymbolDetector, encoded: Encoded, inferred: list[Detection]
) -> Reading:
    sure, wins = (
        [each for each in inferred if each.score >= DEFAULT_THRESHOLD],
        np.zeros(len(subject.cloud), int),
    )
    if sure:
        regions = network.regions(encoded, groups_of([each.edges for each in sure], len(encoded.edges)))
        responses = network.rendnet.global_block.responses(encoded.nodes, encoded.inputs.graph, regions)
        wins = _wins(responses, regions, len(wins))
    found = [Found(each.label, each.score, subject.fragments_of(each.edges), each.box) for each in sure]
    return found, wins, "each detection"


def _read_part(subject: PartSubject, network: Network, h: Tensor) -> Reading:
    prepared, inputs = subject.prepared, PartInputs.of(subject.prepared).to(h.device)
    found, regions, pooled_over = None, inputs.on_surfaces, "each surface"
    responses: Iterable[tuple[slice, Tensor]]
    if isinstance(network, PointEncoder):
        responses = [(slice(None), network.pointnet(surface_cloud(prepared).to(h.device)))]
    else:
        h = network.rendnet.activate(h)
        responses = network.rendnet.global_block.responses(h, inputs.graph, regions)
    if isinstance(network, FaceSegmenter):
        logits, together = network(h, inputs)
        chances = logits.softmax(1).cpu().numpy(), together.sigmoid().cpu().numpy()
        found = [
            Found(each.label, each.score, subject.fragments_of(each.faces))
            for each in find_features(prepared, *chances, network.classes)
            if each.score >= DEFAULT_THRESHOLD
        ]
    else:
        regions, pooled_over = regions._replace(region=torch.zeros_like(regions.region)), "the part"
    wins = _wins(responses, regions, len(prepared.fragments))
    if subject.cloud is prepared.fragments:
        return found, wins, pooled_over
    winners, shown = np.flatnonzero(wins), np.zeros(len(subject.cloud), int)
    spots = KDTree(subject.cloud.points).query(prepared.fragments.points[winners], _SPOT)[1]
    np.maximum.at(shown, spots, wins[winners, None])
    return found, shown, pooled_over
