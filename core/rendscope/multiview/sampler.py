"""Point clouds on a rig's visual hull, and the record of any one sample."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy import ndarray

from rendscope import limits
from rendscope.errors import RendscopeError, ViewsError
from rendscope.multiview import epipolar
from rendscope.multiview.rig import Rig
from rendscope.progress import Progress, silent

METHODS = ("hull", "paper")
_BATCH = 1 << 17
# If fewer rays than this meet the hull, the views describe no one object.
_LEAST_YIELD = 0.02
# Axis-aligned views take a CPU well under a microsecond a point. Slanted ones are worth a GPU from here.
_SLANTED_POINTS_WORTH_A_GPU = 500_000
_NO_RECORD = np.zeros((0, 0))


@dataclass(frozen=True)
class Cloud:
    points: ndarray  # (N, 3)
    samples: ndarray  # (N,) the number of the sample that gave each point; the others were rejected


@dataclass(frozen=True)
class Sample:
    """Everything that one sample did. Parameters t stand for the points origin + t direction."""

    source: int  # view
    pixel: ndarray  # (2,)
    origin: ndarray
    direction: ndarray
    span: ndarray  # (2,) where the ray enters and leaves the bounds
    stretches: dict[int, ndarray]  # for each view that was checked, (K, 2) inside its silhouette
    overlap: ndarray  # (K, 2), whose ends are the candidates
    point: ndarray | None

    def at(self, t: ndarray) -> ndarray:
        return self.origin + np.asarray(t)[..., None] * self.direction


class Sampler:
    """`paper` checks each ray against two other views, as the paper does; `hull` checks it against all."""

    def __init__(self, rig: Rig, method: str = "hull", seed: int = 0) -> None:
        if method not in METHODS:
            raise RendscopeError(f"no method {method!r}; there are {' and '.join(METHODS)}")
        self.rig, self.method, self.seed = rig, method, seed
        self._tables = epipolar.tabulate(rig, with_implied=method == "hull")

    def _choose(self, first: int, count: int) -> tuple[ndarray, ndarray]:
        return epipolar.choose(self._tables, self.seed % 2**63, first, count, self.method == "paper")

    def cloud(self, points: int, device: str = "auto", progress: Progress = silent) -> Cloud:
        """The first `points` samples that succeed, so a larger cloud begins with the smaller one."""
        if points < 1:
            raise RendscopeError("a cloud needs at least one point")
        limits.check(points, limits.POINTS, "points")
        follow, found, numbers = self._follower(points, device), [], []
        drawn = kept = 0
        while kept < points:
            progress("Sampling", kept / points)
            if drawn > 5000 and kept < _LEAST_YIELD * drawn:
                raise ViewsError(
                    "the views cannot agree: next to no ray from one of them meets the silhouettes of the rest"
                )
            count = min(_BATCH, int((points - kept) * (drawn + 1) / (kept + 1) * 1.02) + 8)
            views, draws = self._choose(drawn, count)
            batch = follow(views, draws, epipolar.cast(self._tables, views, draws))
            hit = np.flatnonzero(batch[:, 0] == batch[:, 0])[: points - kept]
            found.append(batch.take(hit, 0))
            numbers.append(hit + drawn)
            drawn, kept = drawn + count, kept + len(hit)
        return Cloud(np.concatenate(found), np.concatenate(numbers))

    def _follower(self, points: int, device: str) -> Callable[[ndarray, ndarray, ndarray], ndarray]:
        if device != "cpu" and (
            device != "auto" or (self.rig.calibrated and points >= _SLANTED_POINTS_WORTH_A_GPU)
        ):
            from rendscope.multiview.epipolar_batched import BatchedFollower
            from rendscope.runtime.devices import pick_device

            if (where := pick_device(device)).type == "cuda":
                return BatchedFollower(self.rig, self._tables, where)
        return lambda views, draws, rays: epipolar.follow(self._tables, views, draws, rays, _NO_RECORD)

    def sources(self, cloud: Cloud) -> ndarray:
        """The view that each point's ray came from."""
        return self._choose(0, int(cloud.samples[-1]) + 1)[0][cloud.samples, 0]

    def trace(self, number: int) -> Sample:
        """Sample `number` of the cloud, from 0, by the code that made the cloud."""
        return self._record(*self._choose(number, 1))

    def trace_pixel(self, view: int, pixel: ndarray) -> Sample:
        """The sample that a chosen pixel would give, with the other choices of the first sample from its view."""
        views, draws = self._choose(0, 2000)
        row = int((views[:, 0] == view).argmax())
        views = views[row : row + 1] if views[row, 0] == view else np.array([[view, -1, -1]])
        sample = self._record(views, np.array([[*pixel, draws[row, 2]]]))
        return (
            sample
            if self.rig.views[view].covers(pixel[None])[0]
            else replace(sample, overlap=sample.overlap[:0], point=None)
        )

    def _record(self, views: ndarray, draws: ndarray) -> Sample:
        rays = epipolar.cast(self._tables, views, draws)
        record = np.full((len(self.rig.views) + 1, 4 * self._tables.layout[:, :2].max() + 40), -1.0)
        (point,) = epipolar.follow(self._tables, views, draws, rays, record)
        ends = {
            view: row[1 : 1 + int(row[0])].reshape(-1, 2) for view, row in enumerate(record) if row[0] >= 0
        }
        overlap, span = ends.pop(len(record) - 1), rays[0, 6:]
        stretches = {
            view: rows.clip(*span)[(rows[:, 1] > span[0]) & (rows[:, 0] < span[1])]
            for view, rows in ends.items()
        }
        chosen = None if np.isnan(point[0]) else point
        return Sample(
            int(views[0, 0]), draws[0, :2], rays[0, :3], rays[0, 3:6], span, stretches, overlap, chosen
        )
