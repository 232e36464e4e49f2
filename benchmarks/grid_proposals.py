"""Detection as the paper does it (4.1): YOLaT's grid proposals, and the network once for each."""

from itertools import combinations
from pathlib import Path

import numpy as np
import torch
from scipy.sparse import csr_array

import rendscope
from benchmarks import reference
from rendscope.hypergraph.chains import components
from rendscope.hypergraph.descriptors import Descriptors
from rendscope.hypergraph.graph import Hypergraph
from rendscope.hypergraph.layout import group_boxes
from rendscope.hypergraph.sheet import Sheet, prepare
from rendscope.recognition.proposals import as_groups, distinct, pairs_of
from rendscope.recognition.symbols import Detection, select
from rendscope.rendnet.inputs import Inputs
from rendscope.rendnet.raster import Regions
from rendscope.rendnet.symbol_detector import SymbolDetector

GRID = 10
# The batch size at which the reference runs fastest on a CPU.
BATCH_EDGES = 750


def grid_proposals(graph: Hypergraph) -> csr_array:
    """For each cluster of strokes, the edges within each rectangle of a grid over it."""
    edges = graph.edges
    piece = components(len(graph.nodes), *edges.nodes.T)[edges.nodes[:, 0]]
    boxes = (
        group_boxes(as_groups(piece, np.arange(len(edges)), len(edges)), edges.boxes)
        + np.array([-1, -1, 1, 1]) * 1e-6
    )
    shared = (
        np.minimum(boxes[:, None, 2:], boxes[:, 2:]) - np.maximum(boxes[:, None, :2], boxes[:, :2])
    ).clip(0)
    cluster = components(
        len(boxes), *np.nonzero(shared.prod(2) > 0.9 * (boxes[:, 2:] - boxes[:, :2]).prod(1))
    )[piece]
    first, last = np.array(list(combinations(range(GRID + 1), 2))).T[..., None]
    groups = []
    for number in range(cluster.max() + 1):
        members = np.flatnonzero(cluster == number)
        ends = graph.nodes[edges.nodes[members]]
        cells = GRID * (ends - ends.min((0, 1))) / (np.ptp(ends, axis=(0, 1)) + 1e-9)
        x, y = (
            np.unique((axis.min(1) >= first - 1e-6) & (axis.max(1) <= last + 1e-6), axis=0)
            for axis in cells.transpose(2, 0, 1)
        )
        group, edge = np.nonzero((x[:, None] & y).reshape(-1, len(members)))
        groups.append(as_groups(group, members[edge], len(edges)))
    proposals = distinct(groups)
    # As in YOLaT, a proposal needs a node with two neighbours.
    touches = as_groups(np.arange(len(edges)).repeat(2), edges.nodes.ravel(), len(graph.nodes))
    return proposals[np.flatnonzero((proposals @ touches).max(axis=1).toarray() >= 2)]


def cut_out(sheet: Sheet, whole: Inputs, groups: csr_array, regions: Regions) -> tuple[Inputs, Regions]:
    """Each proposal as a graph of its own. Reusing the sheet's geometry spares the baseline most of its set-up."""
    group, edge = pairs_of(groups)
    nodes, fragments = len(whole.nodes), len(whole.weights)
    node_keys, ends = np.unique(group[:, None] * nodes + sheet.graph.edges.nodes[edge], return_inverse=True)
    node_group, node = np.divmod(node_keys, nodes)
    region, fragment = regions.region.numpy(), regions.fragment.numpy()
    fragment_keys, wanted = (
        region * fragments + fragment,
        node_group[:, None] * fragments + sheet.fragments.neighbours[node],
    )
    surfaces = sheet.graph.hyperedges
    member_group, member = np.nonzero(groups.toarray()[:, surfaces.half_edge // 2])
    # A neighbour outside the proposal gives way to the fragment next to it in the proposal's own list.
    starts = np.searchsorted(region, np.arange(groups.shape[0] + 1))
    neighbours = np.minimum(np.searchsorted(fragment_keys, wanted), starts[node_group + 1, None] - 1)
    inputs = Inputs(
        whole.nodes[node],
        torch.from_numpy(ends.reshape(-1, 2)),
        whole.half_edges[edge],
        torch.from_numpy(np.searchsorted(node_keys, member_group * nodes + surfaces.node[member])),
        torch.from_numpy(
            np.unique(member_group * len(surfaces) + surfaces.surface[member], return_inverse=True)[1]
        ),
        whole.members[member],
        torch.from_numpy(
            np.searchsorted(node_keys, region[:, None] * nodes + sheet.fragments.nodes[fragment])
        ),
        whole.weights[fragment],
        torch.from_numpy(neighbours),
        whole.offsets[node],
    )
    return inputs, regions._replace(fragment=torch.arange(len(fragment)))


@torch.no_grad()
def detect_by_proposals(path: Path, model: SymbolDetector) -> tuple[list[Detection], int]:
    """The detections, and how many proposals there were."""
    curves = rendscope.read(path).curves
    sheet = prepare(curves)
    if sheet is None:
        return [], 0
    described = Descriptors(sheet)
    whole, groups = Inputs.of(sheet, described), grid_proposals(sheet.graph)
    chances = []
    for rows in np.array_split(
        np.arange(groups.shape[0]), min(groups.shape[0], groups.nnz // BATCH_EDGES + 1)
    ):
        batch = groups[rows]
        graph = reference.as_dgl(
            *cut_out(sheet, whole, batch, Regions.of(batch, described, torch.device("cpu")))
        )
        chances.append(model.region_class(reference.run(model.rendnet, graph)[1]).softmax(1).numpy())
    return select(
        groups, np.vstack(chances), np.ones(groups.shape[0]), model.classes, sheet, curves
    ), groups.shape[0]
