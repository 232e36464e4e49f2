"""Features as colours (the paper's figure 7): their first three principal components."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy import ndarray
from scipy.linalg import orthogonal_procrustes
from sklearn.decomposition import PCA

from rendscope.hypergraph.fragments import LatentCloud

_SAMPLE = 10_000


@dataclass(frozen=True)
class Projection:
    points: ndarray  # (P, 3), mostly within -1 to 1
    explained: float  # the share of the variance that the three components hold

    @property
    def colours(self) -> ndarray:
        """(P, 3) from 0 to 1, short of black and white so that they show on any background."""
        return 0.52 + 0.42 * np.tanh(1.6 * self.points)


def project_stages(fragments: LatentCloud, stages: Sequence[ndarray]) -> list[Projection]:
    """Each stage's fragments in its own PCA space, turned to match the next so that colours do not jump."""
    sample = np.linspace(0, len(fragments) - 1, min(max(4, len(fragments)), _SAMPLE)).astype(int)
    projections: list[Projection] = []
    for features in reversed(stages):
        cloud = fragments.interpolate(features, sample)
        with np.errstate(invalid="ignore"):  # a single stroke has no variance
            pca = PCA(3, svd_solver="covariance_eigh").fit(cloud)
        # Projection is linear, so it can come before interpolation.
        points = fragments.interpolate(pca.transform(features))
        points /= np.quantile(abs(points[sample]), 0.95, axis=0) + 1e-4
        if projections:
            points = points @ orthogonal_procrustes(points[sample], projections[-1].points[sample])[0]
        projections.append(Projection(points, float(np.nansum(pca.explained_variance_ratio_))))
    return projections[::-1]
