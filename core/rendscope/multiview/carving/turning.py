"""The eight ways to turn or mirror an object that leave it upright, applied to batches of what the network sees."""

from typing import NamedTuple

import torch
from torch import Tensor


class Turn(NamedTuple):
    """X and Z are exchanged first."""

    exchange: bool
    reverse_x: bool
    reverse_z: bool

    def planes(self, planes: Tensor) -> Tensor:
        """(B, 3 or 6, ..., N, N): one for each axis, or for each side."""
        planes = planes.unflatten(1, (3, -1))
        x, y, z = (planes.flip(1).mT if self.exchange else planes).unbind(1)
        if self.reverse_x:
            x, y, z = x.flip(1), y.flip(-2), z.flip(-2)
        if self.reverse_z:
            x, y, z = x.flip(-1), y.flip(-1), z.flip(1)
        return torch.cat([x, y, z], 1)

    def inputs(self, *inputs: Tensor) -> list[Tensor]:
        """The network's six."""
        seen, extents, places = (each.flip(-1) if self.exchange else each for each in inputs[3:])
        signs = places.new_tensor([1 - 2 * self.reverse_x, 1, 1 - 2 * self.reverse_z])
        return [*map(self.planes, inputs[:3]), seen, extents, places * signs]
