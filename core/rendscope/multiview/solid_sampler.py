"""Point clouds on an exact solid, whose samples can be replayed as those on a hull can."""

from dataclasses import replace

import numpy as np
from numpy import ndarray

from rendscope import limits
from rendscope.errors import RendscopeError
from rendscope.exact.views import Solid
from rendscope.multiview import UNKNOWN_SIDE
from rendscope.multiview.rig import Rig
from rendscope.multiview.sampler import Cloud, Sample, Sampler
from rendscope.progress import Progress, silent


class SolidSampler(Sampler):
    """A sample is a point of the surface, drawn evenly by area, with the ray from the view that faces it most."""

    def __init__(self, rig: Rig, solid: Solid, seed: int = 0) -> None:
        super().__init__(rig, "hull", seed)
        self.method, self.solid, self._vertices = (
            "carved",
            solid,
            solid.vertices / (rig.longest_mm or UNKNOWN_SIDE),
        )
        self._triangles, self._corners = solid.triangles, self._vertices[solid.triangles]
        self._normals = np.cross(*(self._corners[:, 1:] - self._corners[:, :1]).swapaxes(0, 1))
        self._areas = np.cumsum(np.linalg.norm(self._normals, axis=1))

    def surface(self) -> tuple[ndarray, ndarray]:
        return self._vertices, self._triangles

    def _drawn(self, count: int) -> tuple[ndarray, ndarray]:
        """The first points, and the view of each."""
        pick, u, v = np.random.default_rng(self.seed % 2**63).random((count, 3)).T
        rows = np.searchsorted(self._areas, pick * self._areas[-1])
        u, v = np.where(u + v > 1, [1 - u, 1 - v], [u, v])
        a, b, c = self._corners[rows].swapaxes(0, 1)
        facing = self._normals @ -np.array([view.forward for view in self.rig.views]).T
        return a + u[:, None] * (b - a) + v[:, None] * (c - a), (abs(facing) + 1e-3 * facing).argmax(1)[rows]

    def cloud(self, points: int, device: str = "auto", progress: Progress = silent) -> Cloud:
        if points < 1:
            raise RendscopeError("a cloud needs at least one point")
        limits.check(points, limits.POINTS, "points")
        return Cloud(self._drawn(points)[0], np.arange(points))

    def sources(self, cloud: Cloud) -> ndarray:
        return self._drawn(len(cloud.samples))[1]

    def trace(self, number: int) -> Sample:
        point, view = (each[-1] for each in self._drawn(number + 1))
        sample = self._record(
            np.array([[view, -1, -1]]), np.array([[*self.rig.views[view].project(point), 0]])
        )
        return replace(sample, point=point)

    def _record(self, views: ndarray, draws: ndarray) -> Sample:
        sample = super()._record(views, draws)
        a, b, c = (self._corners - sample.origin).swapaxes(0, 1)
        sides = np.array([np.cross(p, q) @ sample.direction for p, q in ((a, b), (b, c), (c, a))])
        hit = (sides > 0).all(0) | (sides < 0).all(0)
        ends = np.sort((self._normals[hit] * a[hit]).sum(1) / (self._normals[hit] @ sample.direction))
        left = ends[: len(ends) // 2 * 2].reshape(-1, 2)
        # The hull is only as fine as its pixels, so it may miss a ray that grazes the solid.
        overlap = sample.overlap if len(sample.overlap) else left
        point = sample.at(left.flat[int(draws[0, 2] * left.size)]) if len(left) else None
        return replace(sample, overlap=overlap, left=left, point=point)
