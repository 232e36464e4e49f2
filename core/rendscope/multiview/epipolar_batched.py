"""Epipolar sampling as whole-batch tensor operations, for a GPU. It gives the points of `epipolar.follow`."""

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor

from rendscope.multiview.epipolar import INSET
from rendscope.multiview.rig import Rig
from rendscope.rendnet.tiles import tile_values


class BatchedFollower:
    def __init__(self, rig: Rig, device: torch.device) -> None:
        self._rig, self._device = rig, device
        # A rim of one pixel stands for everything outside the picture.
        rimmed = (np.pad(view.silhouette, 1, constant_values=view.cut_off) for view in rig.views)
        self._masks = [torch.from_numpy(mask).to(device) for mask in rimmed]
        self._cameras = torch.from_numpy(np.array([view.camera for view in rig.views], float)).to(device)

    def __call__(self, views: ndarray, draws: ndarray, rays: ndarray) -> ndarray:
        implied = np.array([view.implied for view in self._rig.views])
        number = np.arange(len(implied))
        checked = np.where(
            views[:, 1:2] >= 0, (views[:, 1:, None] == number).any(1), (views[:, :1] != number) & ~implied
        )
        checked &= (rays[:, 6] < rays[:, 7])[:, None]
        arrays = [torch.from_numpy(array).to(self._device) for array in (checked, draws[:, 2].copy(), rays)]
        # A ray has a value for each pixel border, in several tensors of double precision at once.
        size = 1 + tile_values(self._device) // (4 * max(sum(mask.shape) for mask in self._masks))
        return (
            torch.cat([self._follow(*batch) for batch in zip(*(array.split(size) for array in arrays))])
            .cpu()
            .numpy()
        )

    def _follow(self, checked: Tensor, draws: Tensor, rays: Tensor) -> Tensor:
        events = [
            self._crossings(view, checked[:, view].nonzero()[:, 0], rays) for view in range(checked.shape[1])
        ]
        ray, t, change = map(torch.cat, zip(*events))
        order = t.argsort(stable=True)
        order = order[ray[order].argsort(stable=True)]
        ray, t = ray[order], t[order]
        # Each ray leaves every silhouette that it enters, so one running sum serves all the rays.
        inset = INSET * (rays[:, 7] - rays[:, 6])
        inside_all = change[order].cumsum(0) == checked.sum(1)[ray]
        opening = (inside_all & (t.roll(-1) - t > 2 * inset[ray])).nonzero()[:, 0]
        stretches = torch.bincount(ray[opening], minlength=len(rays))
        hit = stretches.nonzero()[:, 0]
        pick = (draws[hit] * 2 * stretches[hit]).long()
        chosen = (
            t[opening[(stretches.cumsum(0) - stretches)[hit] + pick // 2] + pick % 2]
            + (1 - 2 * (pick % 2)) * inset[hit]
        )
        points = rays.new_full((len(rays), 3), torch.nan)
        points[hit] = rays[hit, :3] + chosen[:, None] * rays[hit, 3:6]
        return points

    def _crossings(self, view: int, rows: Tensor, rays: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Where rays enter (+1) and leave (-1) one silhouette: the ray, the parameter and that change."""
        camera, mask, rays = self._cameras[view], self._masks[view], rays[rows]
        (x, y, w), (dx, dy, dw) = (
            (rays[:, :3] @ camera[:, :3].T + camera[:, 3]).T[..., None],
            (rays[:, 3:6] @ camera[:, :3].T).T[..., None],
        )
        near, far = rays[:, 6:7], rays[:, 7:8]
        rows_at, columns_at = (torch.arange(side - 1, device=self._device) for side in mask.shape)
        borders = [
            (at * w - place) / (rate - at * dw) for at, place, rate in ((columns_at, x, dx), (rows_at, y, dy))
        ]
        t = torch.cat([near, *borders, far], 1).nan_to_num(torch.inf).clamp(near, far).sort(1).values
        middle = (t[:, 1:] + t[:, :-1]) / 2
        depth = w + middle * dw
        row, column = (
            torch.where(depth > 0, (place + middle * rate) / depth, -1).floor().clamp(-1, side - 2).long() + 1
            for place, rate, side in ((y, dy, mask.shape[0]), (x, dx, mask.shape[1]))
        )
        # An interval of no length takes the state of the one before it.
        steps = torch.arange(middle.shape[1], device=self._device)
        latest = torch.where(t[:, 1:] > t[:, :-1], steps, 0).cummax(1).values
        inside = (mask[row, column] & (t[:, 1:] > t[:, :-1])).gather(1, latest)
        change = torch.nn.functional.pad(inside.to(torch.int8), (1, 1)).diff(dim=1)
        ray, at = change.nonzero(as_tuple=True)
        return rows[ray], t[ray, at], change[ray, at].long()
