"""A map of a library, on which like documents lie together."""

import numpy as np
from numpy import ndarray

from rendscope.progress import Progress, silent

# t-SNE lays out this many; each other document goes beside the nearest of them.
_MOST_LAID_OUT = 1500
_CHUNK = 4096


def lay_out(vectors: ndarray, progress: Progress = silent) -> ndarray:
    """(N, 2) within the unit square."""
    from sklearn.manifold import TSNE

    progress("Laying out the map", 0)
    rng = np.random.default_rng(0)
    anchors = np.unique(vectors[rng.permutation(len(vectors))[:_MOST_LAID_OUT]], axis=0)
    if len(anchors) < 4:
        return np.array([[0, 0.0], [1, 0], [0.5, 1]])[(vectors @ anchors.T).argmax(1)]
    laid = TSNE(perplexity=min(25, len(anchors) / 4), max_iter=500, random_state=0).fit_transform(anchors)
    laid, places = _in_unit_square(laid), []
    for start in range(0, len(vectors), _CHUNK):
        progress("Laying out the map", start / len(vectors))
        cosines = vectors[start : start + _CHUNK] @ anchors.T
        off = 0.02 * np.sqrt((1 - cosines.max(1, keepdims=True)).clip(0))
        places.append(laid[cosines.argmax(1)] + off * rng.normal(size=(len(cosines), 2)))
    return _in_unit_square(np.vstack(places))


def _in_unit_square(places: ndarray) -> ndarray:
    return (places - places.min(0)) / np.ptp(places, axis=0).clip(1e-9)
