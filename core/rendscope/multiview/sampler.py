"""Point clouds on a rig's visual hull, or on what carving leaves of it, and the record of any one sample."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
from numpy import ndarray

from rendscope import limits
from rendscope.errors import RendscopeError, ViewsError
from rendscope.exact.views import Solid
from rendscope.multiview import METHODS, epipolar
from rendscope.multiview.carving.field import NO_FIELD, Field
from rendscope.multiview.carving.inference import carve
from rendscope.multiview.rays import cast, choose
from rendscope.multiview.rig import Rig
from rendscope.multiview.tables import tabulate
from rendscope.progress import Progress, silent

_BATCH = 1 << 17
# If fewer rays than this meet the hull, the views describe no one object.
_LEAST_YIELD = 0.02
# Most rays rightly pass through a carved frame or ring.
_LEAST_CARVED_YIELD = 0.001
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
    left: ndarray  # (K, 2) what carving leaves of the overlap, or else all of it. The point is at an end
    point: ndarray | None

    @property
    def move(self) -> ndarray | None:
        """(2,) the parameters of the hull's candidate that the point set out from, and of the point."""
        if self.point is None:
            return None
        t = (self.point - self.origin) @ self.direction / (self.direction @ self.direction)
        stretch, leaving = divmod(int(abs(self.left - t).argmin()), 2)
        within = max(0, (self.overlap[:, 0] <= self.left[stretch].mean()).sum() - 1)
        return np.array([self.overlap[within, leaving], self.left[stretch, leaving]])

    def at(self, t: ndarray) -> ndarray:
        return self.origin + np.asarray(t)[..., None] * self.direction


class Sampler:
    """`paper` checks each ray against two other views, as the paper does; `hull` checks it against all.

    `carved` goes on to drop what its `field` says is hollow. The bundled model makes one if none is given.
    Calibrated views cannot be carved, so there it is `hull`.
    """

    solid: Solid | None = None  # if that is what the clouds lie on

    def __init__(self, rig: Rig, method: str = "hull", seed: int = 0, field: Field | None = None) -> None:
        if method not in METHODS:
            raise RendscopeError(f"no method {method!r}; there are {', '.join(METHODS)}")
        self.rig, self.seed = rig, seed
        self.method = "hull" if method == "carved" and rig.calibrated else method
        self.field = (field or carve(rig)) if self.method == "carved" else None
        self._tables = tabulate(rig, method != "paper", self.field or NO_FIELD)

    def surface(self) -> tuple[ndarray, ndarray]:
        """The vertices (V, 3) and triangles (F, 3) of the closed mesh that the clouds lie on."""
        from rendscope.multiview.surface import closed_surface

        return closed_surface(self.rig, self.field)

    def _choose(self, first: int, count: int) -> tuple[ndarray, ndarray]:
        return choose(self._tables, self.seed % 2**63, first, count, self.method == "paper")

    def cloud(self, points: int, device: str = "auto", progress: Progress = silent) -> Cloud:
        """The first `points` samples that succeed, so a larger cloud begins with the smaller one."""
        if points < 1:
            raise RendscopeError("a cloud needs at least one point")
        limits.check(points, limits.POINTS, "points")
        follow, found, numbers = self._follower(points, device), [], []
        drawn = kept = 0
        while kept < points:
            progress("Sampling", kept / points)
            if drawn > 5000 and kept < (_LEAST_CARVED_YIELD if self.field else _LEAST_YIELD) * drawn:
                raise ViewsError(
                    "the views cannot agree: next to no ray from one of them meets the silhouettes of the rest"
                )
            count = min(_BATCH, int((points - kept) * (drawn + 1) / (kept + 1) * 1.02) + 8)
            views, draws = self._choose(drawn, count)
            batch = follow(views, draws, cast(self._tables, views, draws))
            hit = np.flatnonzero(batch[:, 0] == batch[:, 0])[: points - kept]
            found.append(batch.take(hit, 0))
            numbers.append(hit + drawn)
            drawn, kept = drawn + count, kept + len(hit)
        return Cloud(np.concatenate(found), np.concatenate(numbers))

    def _follower(self, points: int, device: str) -> Callable[..., ndarray]:
        """What takes views, draws and rays to points."""
        on_cpu = partial(epipolar.follow, self._tables, record=_NO_RECORD)
        worth_it = device != "auto" or (self.rig.calibrated and points >= _SLANTED_POINTS_WORTH_A_GPU)
        if device == "cpu" or not worth_it or self.field:
            return on_cpu
        from rendscope.multiview.epipolar_batched import BatchedFollower
        from rendscope.runtime.devices import pick_device, within_memory

        follower = cache(lambda place: on_cpu if place.type == "cpu" else BatchedFollower(self.rig, place))
        where = pick_device(device)
        return lambda *batch: within_memory(lambda place: follower(place)(*batch), where)[0]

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
            else replace(sample, overlap=sample.overlap[:0], left=sample.left[:0], point=None)
        )

    def _record(self, views: ndarray, draws: ndarray) -> Sample:
        rays = cast(self._tables, views, draws)
        record = np.full((len(self.rig.views) + 2, 4 * self._tables.layout[:, :2].max() + 40), -1.0)
        (point,) = epipolar.follow(self._tables, views, draws, rays, record)
        ends = {
            view: row[1 : 1 + int(row[0])].reshape(-1, 2) for view, row in enumerate(record) if row[0] >= 0
        }
        overlap, left, span = ends.pop(len(record) - 2), ends.pop(len(record) - 1), rays[0, 6:]
        stretches = {
            view: rows.clip(*span)[(rows[:, 1] > span[0]) & (rows[:, 0] < span[1])]
            for view, rows in ends.items()
        }
        chosen = None if np.isnan(point[0]) else point
        return Sample(
            int(views[0, 0]), draws[0, :2], rays[0, :3], rays[0, 3:6], span, stretches, overlap, left, chosen
        )
