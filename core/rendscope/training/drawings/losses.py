"""What each head of a symbol detector is taught."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy import ndarray
from numpy.random import Generator
from scipy.sparse import vstack
from torch import Tensor
from torch.nn import functional

from rendscope.hypergraph.layout import Layout
from rendscope.recognition.inference import edge_chances, likely_links, proposals_of
from rendscope.recognition.proposals import SYMBOL_CUTS
from rendscope.rendnet.grid import Seen
from rendscope.rendnet.inputs import Inputs
from rendscope.rendnet.operations import tensor_of
from rendscope.rendnet.symbol_detector import SCALE_ERRORS, Encoded, Links, SymbolDetector
from rendscope.training.drawings.examples import Example
from rendscope.training.padding import PaddedLinears

_SHARES = {
    "edge": 1,
    "bare_edge": 0.4,
    "link": 2,
    "region": 1,
    "fit": 1,
    "vote": 1,
    "wall": 0.3,
    "scale": 0.2,
    "scale_error": 1,
}
# Noise on the descriptors, so that no exact angle or ratio is relied on.
_NOISE = 0.04
# In one example, the most proposals and the most of their edges that are scored.
_PROPOSALS, _PROPOSED_EDGES = 60, 2500

# A loss's name, its value for each item, and the weight of each.
Term = tuple[str, Tensor, ndarray]


def detector_losses(model: SymbolDetector, batch: Sequence[Example], rng: Generator) -> dict[str, Tensor]:
    """Each loss as a weighted mean over the batch."""
    with PaddedLinears():
        return _losses(model, batch, rng)


def _losses(model: SymbolDetector, batch: Sequence[Example], rng: Generator) -> dict[str, Tensor]:
    graphs = [example.inputs.graph.to(model.device) for example in batch]
    joined = Inputs.join(graphs)
    stages = model.rendnet(_noisy(joined) if model.config.grid else joined).split(list(map(len, batch)))
    layouts = [example.layout(rng) for example in batch] if model.config.grid else []
    on_grid = list(zip(layouts, model.grid.in_windows(stages, layouts))) if layouts else [None] * len(batch)
    sums, totals = defaultdict(list), defaultdict[str, float](float)
    for example, graph, h, seen in zip(batch, graphs, stages, on_grid):
        terms = [*_scale_terms(model, example, h, *seen)] if seen and example.to_scale else []
        if example.zoom == 1:
            encoded = model.encode(h, example.inputs._replace(graph=graph), seen)
            known = example.known & seen[1].covered if seen else example.known
            terms += _symbol_terms(model, example, encoded, known, rng)
            terms += _metric_terms(example, encoded, known) if seen else []
        for name, values, weights in terms:
            sums[name].append((values * tensor_of(weights.astype(np.float32), values)).sum())
            totals[name] += float(weights.sum())
    nothing = [stages[0].new_zeros((), dtype=torch.float32)]
    return {
        f"{name}_loss": share * torch.stack(sums[name] or nothing).sum() / max(totals[name], 1)
        for name, share in _SHARES.items()
        if model.config.grid or name in ("edge", "link", "region")
    }


def _noisy(graph: Inputs) -> Inputs:
    described = {name: getattr(graph, name) for name in ("nodes", "half_edges")}
    return graph._replace(**{name: x.add(torch.randn_like(x), alpha=_NOISE) for name, x in described.items()})


def _class_loss(logits: Tensor, target: ndarray, example: Example) -> Tensor:
    """A class that the plan's labels leave out is neither asked for nor held against the model."""
    logits = logits.float() - 50 * tensor_of(example.unlabelled, logits)
    return functional.cross_entropy(logits, tensor_of(target, logits), reduction="none")


def _yes_or_no(logits: Tensor, target: ndarray) -> Tensor:
    answers = tensor_of(target.astype(np.float32), logits)
    return functional.binary_cross_entropy_with_logits(logits.float(), answers, reduction="none")


def _symbol_terms(
    model: SymbolDetector, example: Example, encoded: Encoded, known: ndarray, rng: Generator
) -> Iterator[Term]:
    yield "edge", _class_loss(encoded.logits, example.edge_target, example), example.edge_weight * known

    in_symbol, pairs = (1 - edge_chances(encoded)[:, -1]) * known, example.inputs.sheet.links
    likely, weights = likely_links(in_symbol, pairs), example.link_weight * known[pairs].all(1)
    rows = np.flatnonzero(likely | (weights > 0))
    together = model.links(encoded, pairs[rows], example.link_geometry[rows])
    yield "link", _yes_or_no(together, example.link_target[rows]), weights[rows]

    # The last head learns on the proposals that the first two really make, and on near misses.
    links = Links(pairs[likely], together.detach().float().sigmoid().cpu().numpy()[likely[rows]])
    # Clustering is slow, so it is done at one of the cuts, and for some examples at one that leaves only the blocks.
    own = proposals_of(encoded, in_symbol, links, [rng.choice([SYMBOL_CUTS[0], *SYMBOL_CUTS, 1])])
    own = own[rng.permutation(own.shape[0])[:_PROPOSALS]]
    practice = example.practice[rng.random(example.practice.shape[0]) < 0.4]
    groups = vstack([own[own.indptr[1:] <= _PROPOSED_EDGES], practice], format="csr")
    groups = groups[groups @ known.astype(float) > 0.8 * np.diff(groups.indptr)]
    if groups.shape[0]:
        logits, fit = model.groups(encoded, groups, links.matrices(len(known)))
        target, exactness = example.region_targets(groups, encoded.metric and encoded.metric.layout)
        yield "region", _class_loss(logits, target, example), np.ones(len(target))
        if fit is not None:
            yield "fit", _yes_or_no(fit, exactness), 1.1 - target[:, -1]


def _metric_terms(example: Example, encoded: Encoded, known: ndarray) -> Iterator[Term]:
    assert encoded.metric
    metric, weight = encoded.metric, example.edge_weight * known
    yield "bare_edge", _class_loss(metric.bare_logits, example.edge_target, example), weight
    edges, votes = example.vote_targets(metric.layout)
    errors = metric.votes.index_select(0, tensor_of(edges, metric.votes)) - tensor_of(votes, metric.votes)
    yield "vote", errors.abs().mean(1), weight[edges]
    if example.walls is not None:
        yield "wall", _yes_or_no(metric.wall, example.walls), metric.layout.weight * known


def _scale_terms(
    model: SymbolDetector, example: Example, h: Tensor, layout: Layout, seen: Seen
) -> Iterator[Term]:
    # The negative log-likelihood of a Laplace distribution. Dense detail counts for less.
    guesses, doubts = model.scale_votes(h, example.inputs.sheet)
    spacing = example.inputs.sheet.fragments.scale * example.metres
    unlikely = (guesses - float(np.log(example.metres))).abs() * (-doubts).exp() + doubts
    yield "scale", unlikely, np.sqrt(spacing.clip(0.005, 0.3))

    target = np.exp(-(((SCALE_ERRORS - np.log(layout.pose.metres / example.metres)) / 0.15) ** 2) / 2) + 1e-9
    logs = model.scale_error(seen.edges).float().log_softmax(1)
    errors = -(logs * tensor_of((target / target.sum()).astype(np.float32), h)).sum(1)
    # The many plans that are near their true scale count for little, or the head would expect every plan to be.
    weights = layout.weight * seen.covered
    yield "scale_error", errors, weights / (weights.sum() + 1) * (0.012 if example.zoom == 1 else 0.3)
