"""One pass of the network over a sheet: edges and links, then proposals, then their scores."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import torch
from numpy import ndarray
from scipy.sparse import csr_array
from torch import Tensor

from rendscope.geometry.curves import Curves
from rendscope.hypergraph.descriptors import Descriptors
from rendscope.hypergraph.sheet import Sheet
from rendscope.progress import Progress, silent
from rendscope.recognition.passes import through_blocks
from rendscope.recognition.proposals import SYMBOL_CUTS, pairs_of, propose
from rendscope.recognition.symbols import Detection, select
from rendscope.rendnet.inputs import Inputs
from rendscope.rendnet.raster import Regions
from rendscope.rendnet.spotter import Spotter

# Proposals are scored in batches of about this many edges, which bounds the memory that they take.
_BATCH_EDGES = 50_000
_EDGES_SAY = 0.4  # the power of the edges' mean chance in a group's


@dataclass(frozen=True)
class Spotted:
    detections: list[Detection]
    stages: list[ndarray]  # node features (N, width): the input to block 1, then each block's output


def regions_of(groups: csr_array, described: Descriptors, device: torch.device) -> Regions:
    return Regions(*(torch.from_numpy(array).to(device) for array in described.places(*pairs_of(groups))))


def proposals_of(
    sheet: Sheet, described: Descriptors, graph: Inputs, h: Tensor, model: Spotter
) -> tuple[csr_array, ndarray]:
    """Groups of edges from the activated features `h`, and each edge's chances (E, classes + 1)."""
    logits, keys = model.edges(h, graph)
    chances = logits.softmax(1).cpu().numpy()
    in_symbol = 1 - chances[:, -1]
    links = sheet.links[(in_symbol > min(SYMBOL_CUTS))[sheet.links].all(1)]
    pairs, geometry = (torch.from_numpy(array).to(h.device) for array in (links, described.links(links)))
    together = model.links(keys, pairs, geometry).sigmoid().cpu().numpy()
    return propose(in_symbol, links, together, sheet.graph.edges.nodes, sheet.rims), chances


@torch.inference_mode()
def spot(
    curves: Curves, sheet: Sheet, model: Spotter, keep_stages: bool = False, progress: Progress = silent
) -> Spotted:
    described = Descriptors(sheet)
    graph = Inputs.of(sheet, described).to(model.device)
    h, stages = through_blocks(graph, model.rendnet, keep_stages, progress)
    return Spotted(detections_of(curves, sheet, described, graph, h, model, progress), stages)


def detections_of(
    curves: Curves,
    sheet: Sheet,
    described: Descriptors,
    graph: Inputs,
    h: Tensor,
    model: Spotter,
    progress: Progress = silent,
) -> list[Detection]:
    """From the activated features `h`."""
    groups, of_edges = proposals_of(sheet, described, graph, h, model)
    if not groups.shape[0]:
        return []

    chances = []
    for rows in np.array_split(np.arange(groups.shape[0]), groups.nnz // _BATCH_EDGES + 1):
        progress("Scoring proposals", 0.9 + 0.1 * rows[0] / groups.shape[0])
        logits = model.regions(
            *_own_nodes(h, graph, regions_of(groups[rows], described, h.device)), len(rows)
        )
        chances.append(logits.softmax(1).cpu().numpy())
    agreed = _seconded(np.vstack(chances), groups, of_edges, sheet.graph.edges.length)
    return select(groups, agreed, model.classes, sheet, curves)


def _own_nodes(h: Tensor, graph: Inputs, regions: Regions) -> tuple[Tensor, Inputs, Regions]:
    """Only what these regions read, or each batch of them would cost as much as the whole sheet is large."""
    fragments, fragment = regions.fragment.unique(return_inverse=True)
    nodes, simplices = graph.simplices[fragments].unique(return_inverse=True)
    own = graph._replace(simplices=simplices, weights=graph.weights[fragments])
    return h[nodes], own, regions._replace(fragment=fragment)


def _seconded(chances: ndarray, groups: csr_array, of_edges: ndarray, lengths: ndarray) -> ndarray:
    """A group's chance of each class, lowered where its own edges do not think that they are of it."""
    weights = np.sqrt(lengths) + 1e-300
    mean = groups @ (weights[:, None] * of_edges[:, :-1]) / (groups @ weights)[:, None]
    named = chances[:, :-1] * mean**_EDGES_SAY
    return np.column_stack([named, (1 - named.sum(1)).clip(0)])
