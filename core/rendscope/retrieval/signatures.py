"""What a library keeps of a document, and how two documents are compared."""

from typing import NamedTuple

import numpy as np
import torch
from numpy import ndarray

from rendscope.retrieval.embedder import LOOK, Embedder
from rendscope.retrieval.outlines import CELLS, coincidence, outline_of, sketch_of
from rendscope.retrieval.pictures import Pictures, settled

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


@torch.inference_mode()
def signature_of(model: Embedder, pictures: Pictures) -> Signature:
    darkness = np.array([settled(picture) for picture in pictures.darkness])
    shown, weights = (torch.from_numpy(each).to(model.device) for each in (darkness, pictures.weights))
    logits, looks = (each.float().cpu().numpy() for each in model(shown / 255, weights))
    rows = [
        (look, *sketch_of(picture), weight)
        for look, picture, weight in zip(looks, darkness, pictures.weights)
    ]
    views = np.array(rows, VIEW)
    outlines = np.array([outline_of(view["sketch"], view["proportion"]) for view in views])
    return Signature(joined(logits, pictures.weights @ looks, pictures.weights @ outlines), views)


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
