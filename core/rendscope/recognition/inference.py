"""One pass of the network over a sheet: edges and links, then proposals, then their scores."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy import ndarray
from scipy.sparse import csr_array
from torch import Tensor

from rendscope.geometry.curves import Curves
from rendscope.hypergraph.hints import Hints
from rendscope.hypergraph.layout import Layout
from rendscope.hypergraph.sheet import Sheet
from rendscope.progress import Progress, silent, watched
from rendscope.recognition.passes import through_blocks
from rendscope.recognition.posing import poses_of
from rendscope.recognition.proposals import SYMBOL_CUTS, propose
from rendscope.recognition.scaling import Pass, at_true_scale, first_guesses
from rendscope.recognition.symbols import Detection, select
from rendscope.rendnet.grid_tiles import tiles_of
from rendscope.rendnet.symbol_detector import Encoded, Links, SheetInputs, SymbolDetector

# Proposals are scored in batches of about this many edges, which bounds the memory that they take.
_BATCH_EDGES = 50_000
_EDGES_SAY = 0.4  # the power of the edges' mean chance in a group's


@dataclass(frozen=True)
class Inference:
    detections: list[Detection]
    stages: list[ndarray]  # node features (N, width): the input to block 1, then each block's output
    metres: float | None  # in one unit of the file, as a model with the grid stream judges it
    walls: ndarray | None  # (curves,) the chance that each draws a wall, from such a model


@torch.inference_mode()
def infer(
    curves: Curves,
    sheet: Sheet,
    model: SymbolDetector,
    hints: Hints | None = None,
    keep_stages: bool = False,
    progress: Progress = silent,
) -> Inference:
    inputs = SheetInputs.of(sheet, curves, hints, model.device)
    h, stages = through_blocks(inputs.graph, model.rendnet, keep_stages, progress)
    encoded, found = made = read_symbols(curves, h, inputs, model, progress)
    if (metric := encoded.metric) is None:
        return Inference(found, stages, None, None)
    if keep_stages:
        stages.append(encoded.nodes.cpu().numpy())
    walls = (metric.wall.sigmoid().cpu().numpy() * metric.seen.covered) @ sheet.graph.edges.cover
    walls /= curves.lengths() + 1e-300
    return Inference(found, stages, made.metres, walls.clip(0, 1))


def read_symbols(
    curves: Curves, h: Tensor, inputs: SheetInputs, model: SymbolDetector, progress: Progress = silent
) -> Pass:
    """From the blocks' activated features `h`, through the grid stream if the model has one."""
    if not model.config.grid:
        encoded = model.encode(h, inputs)
        return Pass(encoded, _detections(curves, encoded, model, progress))
    votes, doubts = (each.cpu().numpy() for each in model.scale_votes(h, inputs.sheet))
    muted, pose_at = "raster" not in model.rendnet.streams, poses_of(inputs.sheet)

    def at(scale: float, most_pixels: float) -> Pass:
        layout = Layout(inputs.sheet, inputs.hints, pose_at(scale))
        tiles = [] if muted else tiles_of(layout, most_pixels)
        seen = model.grid.in_tiles(h, layout, watched(tiles, "Looking at rooms", progress))
        encoded = model.encode(h, inputs, (layout, seen._replace(covered=seen.covered | muted)))
        return Pass(encoded, _detections(curves, encoded, model, progress))

    guesses = first_guesses(votes, doubts, inputs.sheet.fragments.scale)
    return at(guesses[0], 0) if muted else at_true_scale(at, guesses, model)


def edge_chances(encoded: Encoded) -> ndarray:
    """(E, classes + 1). An edge that the grid did not cover is in no symbol."""
    chances = encoded.logits.detach().float().softmax(1).cpu().numpy()
    if encoded.metric:
        chances[~encoded.metric.seen.covered] = np.eye(chances.shape[1])[-1]
    return chances


def likely_links(in_symbol: ndarray, links: ndarray) -> ndarray:
    """(L,) whether both edges may be in a symbol."""
    return (in_symbol > min(SYMBOL_CUTS))[links].all(1)


def proposals_of(
    encoded: Encoded, in_symbol: ndarray, links: Links, cuts: Sequence[float] = SYMBOL_CUTS
) -> csr_array:
    sheet, metric = encoded.inputs.sheet, encoded.metric
    return propose(
        in_symbol, *links, sheet.graph.edges.nodes, sheet.rims, metric and metric.layout.blocks, cuts
    )


def links_of(encoded: Encoded, in_symbol: ndarray, model: SymbolDetector) -> Links:
    inputs = encoded.inputs
    pairs = inputs.sheet.links[likely_links(in_symbol, inputs.sheet.links)]
    return Links(pairs, model.links(encoded, pairs, inputs.described.links(pairs)).sigmoid().cpu().numpy())


def _detections(
    curves: Curves, encoded: Encoded, model: SymbolDetector, progress: Progress = silent
) -> list[Detection]:
    sheet, of_edges = encoded.inputs.sheet, edge_chances(encoded)
    in_symbol = 1 - of_edges[:, -1]
    links = links_of(encoded, in_symbol, model)
    groups, matrices = proposals_of(encoded, in_symbol, links), links.matrices(len(in_symbol))
    if not groups.shape[0]:
        return []

    chances, fits = [], []
    for rows in np.array_split(np.arange(groups.shape[0]), groups.nnz // _BATCH_EDGES + 1):
        progress("Scoring proposals", 0.9 + 0.1 * rows[0] / groups.shape[0])
        logits, fit = model.groups(encoded, groups[rows], matrices)
        chances.append(logits.softmax(1).cpu().numpy())
        fits.append(np.ones(len(rows)) if fit is None else fit.sigmoid().cpu().numpy())
    agreed = _seconded(np.vstack(chances), groups, of_edges, sheet.graph.edges.length)
    return select(groups, agreed, np.concatenate(fits), model.classes, sheet, curves)


def _seconded(chances: ndarray, groups: csr_array, of_edges: ndarray, lengths: ndarray) -> ndarray:
    """A group's chance of each class, lowered where its own edges do not think that they are of it."""
    weights = np.sqrt(lengths) + 1e-300
    mean = groups @ (weights[:, None] * of_edges[:, :-1]) / (groups @ weights)[:, None]
    named = chances[:, :-1] * mean**_EDGES_SAY
    return np.column_stack([named, (1 - named.sum(1)).clip(0)])
