"""Features as colours (the paper's figure 7): their first three principal components."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy import ndarray
from scipy.linalg import orthogonal_procrustes

from rendscope.hypergraph.fragments import LatentCloud

_SAMPLE = 5000


def sample_rows(count: int) -> ndarray:
    """The fragments that statistics are taken over: all of a small cloud, and even steps through a large one."""
    return np.linspace(0, count - 1, min(count, _SAMPLE)).astype(int)


def as_colours(points: ndarray) -> ndarray:
    """(P, 3) from 0 to 1, short of black and white so that they show on any background."""
    return 0.52 + 0.42 * np.tanh(1.6 * points)


@dataclass(frozen=True)
class Basis:
    mean: ndarray  # (W,)
    axes: ndarray  # (W, 3) the components, scaled so that most fragments lie within -1 to 1
    explained: ndarray  # (3,) each one's share of the variance
    turn: ndarray  # (3, 3) from components to red, green and blue

    @staticmethod
    def fit(sample: ndarray) -> Basis:
        mean = sample.mean(0)
        centred = (sample - mean).astype(float)
        variances, vectors = np.linalg.eigh(centred.T @ centred)
        axes = vectors[:, :-4:-1]
        points = centred @ axes
        reach = np.quantile(abs(points), 0.95, axis=0)
        # A component that holds next to nothing is rounding noise, and must not be blown up to full colour.
        reach = np.maximum(reach, 0.02 * abs(points).max() + 1e-4 * abs(sample).max() + 1e-30)
        axes = axes * np.where((points**3).sum(0) < 0, -1, 1) / reach
        explained = variances[:-4:-1].clip(0) / (variances.sum() + 1e-30)
        return Basis(mean, axes.astype(np.float32), explained, np.eye(3, dtype=np.float32))

    def components(self, features: ndarray) -> ndarray:
        return features @ self.axes - self.mean @ self.axes

    def project(self, features: ndarray) -> ndarray:
        """(R, W) -> (R, 3). It is linear, so it can come before interpolation."""
        return self.components(features) @ self.turn

    def matching(self, sample: ndarray, points: ndarray) -> Basis:
        """The same three components, turned so that `sample` lands as near as it can to `points`."""
        return replace(self, turn=orthogonal_procrustes(self.components(sample), points)[0])


@dataclass(frozen=True)
class Projection:
    points: ndarray  # (P, 3), mostly within -1 to 1
    explained: float  # the share of the variance that the three components hold

    @property
    def colours(self) -> ndarray:
        return as_colours(self.points)


def chain(samples: Sequence[ndarray], last: Basis) -> list[Basis]:
    """A basis for each stage's sample, turned to match the next so that colours do not jump."""
    bases = [last]
    for sample, following in zip(samples[-2::-1], samples[::-1]):
        bases.append(Basis.fit(sample).matching(sample, bases[-1].project(following)))
    return bases[::-1]


def project_stages(fragments: LatentCloud, stages: Sequence[ndarray]) -> list[Projection]:
    """One model's node features on one file, as the points and colours of its fragments."""
    samples = [fragments.interpolate(features, sample_rows(len(fragments))) for features in stages]
    return [
        Projection(fragments.interpolate(basis.project(features)), float(basis.explained.sum()))
        for features, basis in zip(stages, chain(samples, Basis.fit(samples[-1])))
    ]
