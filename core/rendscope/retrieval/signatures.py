"""What a library keeps of a document, and how two documents are compared."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy import ndarray
from torch.nn.utils.rnn import pad_sequence

from rendscope.retrieval.embedder import LOOK, Embedder
from rendscope.retrieval.outlines import CELLS, coincidence, outline_of, sketch_of
from rendscope.retrieval.pictures import Pictures, settled
from rendscope.runtime.devices import pick_device, within_memory
from rendscope.runtime.gpu_batching import together
from rendscope.runtime.models import load

VIEW = np.dtype(
    [("look", "<f2", LOOK), ("sketch", "u1", (2, CELLS, CELLS)), ("proportion", "<f4"), ("weight", "<f4")]
)
# The shares of the cosine of two vectors that come from their classes, their looks and their outlines.
_SHARES = 0.6, 0.32, 0.08
_TEMPERATURE = 2  # softer probabilities keep something of what a shape of no known class resembles
# The shares of a score by views that come from that cosine, the views' looks and the views' coincidence.
_VIEW_SHARES = 0.4, 0.2, 0.4
# Views whose proportions differ by more than this, as a log, coincide next to nothing.
_OTHER_PROPORTIONS = 0.3


class Signature(NamedTuple):
    vector: ndarray  # float32, one unit long
    views: ndarray  # (N,) of VIEW

    @property
    def is_partial(self) -> bool:
        """Some sides of the object are not shown, so its vector is only near that of the whole."""
        return len(self.views) < 6


def embed(embedder: str, device: str, pictures: Pictures) -> Signature:
    """In a batch on a GPU, the documents share a pass. If its memory runs out, the CPU takes over."""
    # DINOv2 takes a CPU as long for one document as CUDA takes to start.
    size = float("inf") if load(Embedder, embedder).config.backbone == "dinov2" else 0
    return within_memory(
        lambda where: signature_of(load(Embedder, embedder, where), pictures), pick_device(device, size)
    )[0]


def signature_of(model: Embedder, pictures: Pictures) -> Signature:
    darkness = np.array([settled(picture) for picture in pictures.darkness])
    logits, looks = together(_passed, (darkness, pictures.weights), model)
    rows = [
        (look, *sketch_of(picture), weight)
        for look, picture, weight in zip(looks, darkness, pictures.weights)
    ]
    views = np.array(rows, VIEW)
    outlines = np.array([outline_of(view["sketch"], view["proportion"]) for view in views])
    return Signature(joined(logits, pictures.weights @ looks, pictures.weights @ outlines), views)


@torch.inference_mode()
def _passed(documents: Sequence[tuple[ndarray, ndarray]], model: Embedder) -> list[tuple[ndarray, ndarray]]:
    """Each document's pictures and their weights -> its logits and their looks."""
    darkness = torch.from_numpy(np.concatenate([pictures for pictures, _ in documents])).to(model.device)
    weights = [torch.from_numpy(each) for _, each in documents]
    logits, looks = model(darkness / 255, pad_sequence(weights, batch_first=True).to(model.device))
    own = looks.float().cpu().split([len(each) for each in weights])
    return list(zip(logits.float().cpu().numpy(), (each.numpy() for each in own)))


def joined(logits: ndarray, look: ndarray, outline: ndarray) -> ndarray:
    """One vector of the three. Each may be a batch."""
    classes = np.exp((logits - logits.max(-1, keepdims=True)) / _TEMPERATURE)
    parts = [share**0.5 * _unit(part) for share, part in zip(_SHARES, (classes, look, outline))]
    return np.concatenate(parts, -1, dtype=np.float32)


def _unit(vectors: ndarray) -> ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def scores_by_views(query: Signature, cosines: ndarray, views: ndarray, starts: ndarray) -> ndarray:
    """Each of the query's figures takes the best view of each document, whose `views` begin at `starts`."""
    whole, look, exact = _VIEW_SHARES
    # torch widens half precision many times faster than numpy.
    ours, theirs = (torch.from_numpy(each["look"].copy()).float().numpy() for each in (query.views, views))
    matches, proportions = look * ours @ theirs.T, views["proportion"]
    for row, figure in zip(matches, query.views):
        near = np.flatnonzero(abs(abs(proportions) - abs(figure["proportion"])) < _OTHER_PROPORTIONS)
        row[near] += exact * coincidence(
            figure["sketch"], figure["proportion"], views["sketch"][near], proportions[near]
        )
    return whole * cosines + np.average(np.maximum.reduceat(matches, starts, 1), 0, query.views["weight"])
