"""Running any model on a drawing or a part, and keeping all that it made on the way."""

from collections.abc import Collection, Iterable, Iterator
from os import PathLike

import numpy as np
import torch
from numpy import ndarray
from scipy.spatial import KDTree
from torch import Tensor

from rendscope import DEFAULT_THRESHOLD
from rendscope.errors import RendscopeError
from rendscope.features.maps import SUM, FeatureMap, Found, Space, Trace
from rendscope.features.networks import Network, fingerprint, load_network, without
from rendscope.features.subject import DrawingSubject, PartSubject, Subject
from rendscope.hypergraph.descriptors import Descriptors
from rendscope.progress import Progress, silent
from rendscope.ragged import spread
from rendscope.recognition.grouping import find_features
from rendscope.recognition.spotting import detections_of
from rendscope.rendnet.encoders import PointEncoder, in_unit_ball, surface_cloud
from rendscope.rendnet.face_segmenter import FaceSegmenter
from rendscope.rendnet.inputs import Inputs
from rendscope.rendnet.operations import raise_to_max
from rendscope.rendnet.part_inputs import PartInputs
from rendscope.rendnet.raster import Regions
from rendscope.rendnet.spotter import Spotter
from rendscope.runtime.devices import pick_device, within_memory

Steps = Iterator[tuple[Tensor, dict[str, Tensor]]]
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


def _inputs(subject: Subject, network: Network) -> Inputs:
    if isinstance(subject, PartSubject):
        return PartInputs.of(subject.prepared).graph.to(network.device)
    return Inputs.of(subject.sheet, Descriptors(subject.sheet)).to(network.device)


def _steps(subject: Subject, network: Network, graph: Inputs) -> Steps:
    if isinstance(network, PointEncoder):
        assert isinstance(subject, PartSubject)
        points = in_unit_ball(subject.part, subject.cloud.points).to(network.device)
        return ((h, {}) for h in network.pointnet.stages(points))
    return network.rendnet.steps(graph)


@torch.inference_mode()
def _trace(
    subject: Subject, network: Network, off: Collection[str], progress: Progress, stages_only: bool
) -> Trace:
    weights, network, graph = fingerprint(network), without(network, off), _inputs(subject, network)
    on_nodes, stages = not isinstance(network, PointEncoder), []
    for stage, (h, messages) in enumerate(_steps(subject, network, graph)):
        progress("Running the network", stage / (network.config.blocks + 2))
        if not h.isfinite().all():
            raise RendscopeError("the model's features are not finite; its training may have diverged")
        # The messages are only ever looked at, so half the memory will do for them.
        kept = {} if stages_only else {name: each.clamp(-6e4, 6e4).half() for name, each in messages.items()}
        stages.append(
            {
                stream: FeatureMap(subject, Space(weights, stage, stream), values.cpu().numpy(), on_nodes)
                for stream, values in ({SUM: h} | kept).items()
            }
        )
    if stages_only:
        found, wins, pooled_over = None, np.zeros(0), ""
    elif isinstance(subject, DrawingSubject):
        found, wins, pooled_over = _read_drawing(subject, network, graph, h, progress)
    else:
        found, wins, pooled_over = _read_part(subject, network, h)
    muted = frozenset(off if on_nodes else ())
    return Trace(subject, weights, muted, stages, found, wins, pooled_over, network.device.type)


def _wins(responses: Iterable[tuple[slice, Tensor]], regions: Regions, fragments: int) -> ndarray:
    """For each fragment, the most channels in which it gave some region's max. Ties all win."""
    pieces = list(responses)
    best = pieces[0][1].new_full((int(regions.region[-1]) + 1, pieces[0][1].shape[1]), -torch.inf)
    for rows, values in pieces:
        raise_to_max(best, regions.region[rows], values)
    won = torch.cat([(values == best[regions.region[rows]]).sum(1) for rows, values in pieces])
    return won.new_zeros(fragments).scatter_reduce_(0, regions.fragment, won, "amax").cpu().numpy()


def _read_drawing(
    subject: DrawingSubject, network: Network, graph: Inputs, h: Tensor, progress: Progress
) -> tuple[list[Found] | None, ndarray, str]:
    assert not isinstance(network, PointEncoder)
    described, h = Descriptors(subject.sheet), network.rendnet.activate(h)
    found, groups, pooled_over = None, [np.arange(len(subject.sheet.graph.edges))], "the drawing"
    if isinstance(network, Spotter):
        spotted = detections_of(subject.drawing.curves, subject.sheet, described, graph, h, network, progress)
        sure = [each for each in spotted if each.score >= DEFAULT_THRESHOLD]
        found = [Found(each.label, each.score, subject.fragments_of(each.edges), each.box) for each in sure]
        groups, pooled_over = [each.edges for each in sure], "each detection"
    if not groups or not getattr(network.config, "final_block", True):
        return found, np.zeros(len(subject.cloud), int), pooled_over
    group = spread(np.array([len(edges) for edges in groups]))[0]
    places = described.places(group, np.concatenate(groups))
    regions = Regions(*(torch.from_numpy(array).to(h.device) for array in places))
    responses = network.rendnet.global_block.responses(h, graph, regions)
    return found, _wins(responses, regions, len(subject.cloud)), pooled_over


def _read_part(subject: PartSubject, network: Network, h: Tensor) -> tuple[list[Found] | None, ndarray, str]:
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
