"""How alike two feature maps of one file are."""

from collections.abc import Sequence

import numpy as np
from numpy import ndarray

from rendscope.errors import RendscopeError
from rendscope.features.maps import FeatureMap


def _check(maps: Sequence[FeatureMap]) -> None:
    if len({each.subject for each in maps}) > 1:
        raise RendscopeError("only features of the same file can be compared fragment by fragment")


def cka(rows: Sequence[FeatureMap], columns: Sequence[FeatureMap]) -> ndarray:
    """Linear centred kernel alignment (Kornblith et al.) of each pair, over the sampled fragments.

    It is 1 for features that differ only by a turn and a scale, and 0 for unrelated ones.
    """
    _check([*rows, *columns])
    centred = {each: (each.sample - each.sample.mean(0)).astype(float) for each in (*rows, *columns)}
    own = {each: np.linalg.norm(x.T @ x) for each, x in centred.items()}

    def alignment(a: FeatureMap, b: FeatureMap) -> float:
        if not own[a] * own[b]:  # constant features are like only each other
            return float(own[a] == own[b])
        return float(np.square(centred[a].T @ centred[b]).sum() / (own[a] * own[b]))

    return np.array([[alignment(a, b) for b in columns] for a in rows])


def difference(a: FeatureMap, b: FeatureMap) -> ndarray:
    """(P,) the distance between each fragment's two features, in units of their spread over the file.

    Features of two spaces are first centred, scaled alike, and turned onto each other (Procrustes).
    """
    _check([a, b])
    x, y = (each.sample - each.sample.mean(0) for each in (a, b))
    spread_a, spread_b = (np.sqrt(np.square(each).sum(1).mean()) + np.float32(1e-12) for each in (x, y))
    if a.space == b.space:
        return a.lengths(a.values - b.values) / ((spread_a + spread_b) / 2)
    if a.width > b.width:
        return difference(b, a)
    left, _, right = np.linalg.svd(x.T @ y, full_matrices=False)
    turned = (a.values - a.sample.mean(0)) @ (left @ right / spread_a)
    other = (b.values - b.sample.mean(0)) / spread_b
    if a.on_nodes == b.on_nodes:
        return a.lengths(turned - other)
    return np.linalg.norm(a.spread(turned) - b.spread(other), axis=1)


def similarity(features: FeatureMap, vector: ndarray, centre: ndarray) -> ndarray:
    """(P,) the cosine between each fragment's features and `vector`, both seen from `centre`."""
    values, way = features.values - centre, vector - centre
    return features.spread(values @ way) / (features.lengths(values) * np.linalg.norm(way) + 1e-30)
