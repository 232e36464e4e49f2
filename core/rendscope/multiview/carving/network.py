"""The network that says which of a hull is material.

One U-Net works on the pictures along the three axes, and another on a coarse volume. The pictures' features are
spread along their rays into the volume, where lines that match across views meet, and the volume is summed back into
the pictures. A small last stage asks both about one place, so training pays only for the places that it asks about.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from rendscope.multiview.carving.evidence import MAP_PIXELS, MAPS, PIXELS, PLANE_AXES
from rendscope.rendnet.model import Model
from rendscope.rendnet.operations import in_chunks

_PATCH = PIXELS // MAP_PIXELS


@dataclass(frozen=True)
class CarverConfig:
    view_widths: tuple[int, int, int] = (32, 48, 64)  # at 64, 32 and 16 pixels
    volume_widths: tuple[int, int, int] = (16, 48, 64)  # at 32, 16 and 8 cells


class Logits(NamedTuple):
    """Positive where there is material."""

    places: Tensor  # (B, N)
    planes: Tensor  # (B, 3, 256, 256): anywhere along each axis, so negative in a through hole


class _Convolution(nn.Module):
    """With batch normalisation, on (B, ..., C). A stride of 2 halves the grid."""

    def __init__(self, dimensions: int, before: int, after: int, stride: int = 1) -> None:
        super().__init__()
        convolution, norm = (nn.Conv2d, nn.BatchNorm2d) if dimensions == 2 else (nn.Conv3d, nn.BatchNorm3d)
        size, padding = (3, 1) if stride == 1 else (2, 0)
        self.layers = nn.Sequential(
            convolution(before, after, size, stride, padding, bias=False), norm(after)
        )

    def forward(self, x: Tensor) -> Tensor:
        return self.layers(x.movedim(-1, 1)).movedim(1, -1)


class _Residual(nn.Module):
    def __init__(self, dimensions: int, width: int) -> None:
        super().__init__()
        self.convolution = _Convolution(dimensions, width, width)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.convolution(x.relu())


class _AlongRays(nn.Module):
    """Tells each cell what lies between it and each of the six viewers."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.asked, self.told = nn.Linear(width, width // 2), nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        passed = []
        for axis, found in enumerate(self.asked(x).relu().chunk(3, -1), 1):
            upto = found.cumsum(axis)
            passed += [upto - found, upto.narrow(axis, -1, 1) - upto]
        return x + self.told((0.25 * torch.cat(passed, -1)).tanh())


class _Doubled(nn.Linear):
    """Onto a grid that is twice as fine."""

    def __init__(self, dimensions: int, before: int, after: int) -> None:
        super().__init__(before, after * 2**dimensions)

    def forward(self, x: Tensor) -> Tensor:
        return _shuffled(super().forward(x), 2)


class _Spread(nn.Module):
    """(3 B, N, N, C) -> (B, N, N, N, D): at each cell, a sum over the three pixels in line with it."""

    def __init__(self, before: int, after: int) -> None:
        super().__init__()
        self.maps = nn.ModuleList(nn.Linear(before, after) for _ in range(3))

    def forward(self, planes: Tensor) -> Tensor:
        x, y, z = (linear(plane) for linear, plane in zip(self.maps, planes.chunk(3)))
        return x[:, None] + y[:, :, None] + z[:, :, :, None]


def _shuffled(x: Tensor, by: int) -> Tensor:
    """(B, ..., by^d C) -> (B, ..., C) on a finer grid."""
    batch, *grid, _ = x.shape
    d = len(grid)
    order = [place for axis in range(1, d + 1) for place in (axis, axis + d)]
    x = x.reshape(batch, *grid, *[by] * d, -1).permute(0, *order, -1)
    return x.reshape(batch, *[side * by for side in grid], -1)


def _sampled(grid: Tensor, places: Tensor) -> Tensor:
    """(B, ..., C) at (B, N, d), from -1 to 1 along its own axes -> (B, C, N)."""
    places = places.flip(-1).view(len(places), *[1] * (grid.ndim - 3), *places.shape[1:])
    # Flattening puts the gradient back in the grid's own layout, on which normalisation is far quicker.
    grid = grid.flatten().view_as(grid)
    return functional.grid_sample(grid.movedim(-1, 1), places, "bilinear", "border", False).flatten(2)


def _by_axis(sides: Tensor) -> Tensor:
    """(B, 6, ..., N, N) -> (3 B, 2 ..., N, N), with the two sides of an axis as channels."""
    return sides.unflatten(1, (3, 2)).transpose(0, 1).flatten(0, 1).flatten(1, -3)


def _steps(count: int, like: Tensor) -> Tensor:
    """The middles of cells, from -1 to 1."""
    return (torch.arange(count, device=like.device) + 0.5) * (2 / count) - 1


class Carver(Model):
    KIND, CONFIG = "carving", CarverConfig

    def __init__(self, config: CarverConfig, classes: tuple[str, ...] = ()) -> None:
        super().__init__(config, classes)
        (fine, middle, coarse), (cell, block, room) = config.view_widths, config.volume_widths
        self.patches, self.facts = nn.Linear(3 * _PATCH**2 + 2 * MAPS + 2, fine), nn.Linear(9, fine)
        self.down_64 = _Residual(2, fine)
        self.down_32 = nn.Sequential(
            _Convolution(2, fine, middle, 2), _Residual(2, middle), _Residual(2, middle)
        )
        self.down_16 = nn.Sequential(
            _Convolution(2, middle, coarse, 2), *(_Residual(2, coarse) for _ in range(3))
        )

        self.hull = nn.Linear(8, cell)
        self.spread_32, self.spread_16 = _Spread(middle, cell), _Spread(coarse, block)
        self.to_blocks = _Convolution(3, cell, block, 2)
        self.blocks = nn.Sequential(_AlongRays(block), _Residual(3, block))
        self.rooms = nn.Sequential(
            _Convolution(3, block, room, 2), *(_Residual(3, room) for _ in range(3)), _Doubled(3, room, block)
        )
        self.blocks_again = nn.Sequential(_Residual(3, block), _AlongRays(block), _Residual(3, block))
        self.to_cells, self.cells = _Doubled(3, block, cell), _Residual(3, cell)

        self.summed = nn.Linear(block, coarse)
        self.up_16 = nn.Sequential(_Residual(2, coarse), _Residual(2, coarse), _Doubled(2, coarse, middle))
        self.up_32 = nn.Sequential(_Residual(2, middle), _Doubled(2, middle, fine))
        self.up_64, self.holes = _Residual(2, fine), nn.Linear(fine, _PATCH**2)
        self.answer = nn.Sequential(
            nn.Linear(3 * fine + cell + 12, 2 * fine),
            nn.ReLU(inplace=True),
            nn.Linear(2 * fine, 2 * fine),
            nn.ReLU(inplace=True),
            nn.Linear(2 * fine, 1),
        )

    def forward(
        self, lines: Tensor, outlines: Tensor, maps: Tensor, seen: Tensor, extents: Tensor, places: Tensor
    ) -> Logits:
        """A batch of `Evidence`, and places (B, N, 3) from -1 to 1 across its grid."""
        maps, outlines = _by_axis(maps) / 127.5 - 1, outlines.transpose(0, 1).flatten(0, 1)[:, None]
        # Where the hull starts and ends along each ray.
        ends = torch.stack([maps[:, 0], -maps[:, MAPS]], -1)
        fine = self.patches(self._pictures(_by_axis(lines), outlines, maps))
        fine = self.down_64(fine + self.facts(self._facts(lines, seen, extents))[:, None, None])
        middle = self.down_32(fine)
        coarse = self.down_16(middle)

        cells = self.spread_32(middle) + self.hull(self._hull(outlines, ends))
        blocks = self.blocks(self.to_blocks(cells.relu()) + self.spread_16(coarse))
        blocks = self.blocks_again(blocks + self.rooms(blocks))
        cells = self.cells(cells + self.to_cells(blocks))

        found = blocks.relu()
        coarse = coarse + self.summed(torch.cat([found.mean(axis) for axis in (1, 2, 3)]))
        fine = self.up_64(fine + self.up_32(middle + self.up_16(coarse)))
        planes = torch.stack(_shuffled(self.holes(fine.relu()), _PATCH)[..., 0].chunk(3), 1)

        def odds(rows: slice) -> Tensor:
            return self._answer(places[:, rows], ends, fine, cells).T

        return Logits(in_chunks(odds, places.shape[1], len(places) * fine.shape[-1], places.device).T, planes)

    def _answer(self, places: Tensor, ends: Tensor, fine: Tensor, cells: Tensor) -> Tensor:
        """(B, N) from the three pixels in line with each place, and from its cell."""
        pixels = torch.cat([torch.stack([places[..., u], places[..., v]], -1) for u, v in PLANE_AXES])
        depths = _sampled(ends, pixels) - torch.cat(places.unbind(-1))[:, None]
        rays = torch.cat([_sampled(fine, pixels), (12 * depths).tanh(), (3 * depths).tanh()], 1)
        asked = torch.cat([*rays.chunk(3), _sampled(cells, places)], 1)
        return self.answer(asked.to(fine.dtype).mT)[..., 0].float()

    @staticmethod
    def _pictures(lines: Tensor, outlines: Tensor, maps: Tensor) -> Tensor:
        """(3 B, 64, 64, 60): for each axis, both sides' lines, the outline, their maps, and the place."""
        patches = functional.pixel_unshuffle(torch.cat([lines, outlines], 1), _PATCH)
        steps = _steps(MAP_PIXELS, maps)
        places = torch.stack(torch.meshgrid(steps, steps, indexing="ij")).expand(len(maps), -1, -1, -1)
        return torch.cat([each.movedim(1, -1).to(maps.dtype) for each in (patches, maps, places)], -1)

    @staticmethod
    def _facts(lines: Tensor, seen: Tensor, extents: Tensor) -> Tensor:
        """(3 B, 9): for each axis, which sides are drawn, the grid's sides, and which axis it is."""
        drawn, facts = lines.amax((2, 3)).float(), []
        for axis in range(3):
            facts += [drawn[:, 2 * axis], drawn[:, 2 * axis + 1], seen[:, axis].float()]
            facts += [2 * extents[:, n] - 1.5 for n in (*PLANE_AXES[axis], axis)]
            facts += [torch.full_like(drawn[:, 0], n == axis) for n in range(3)]
        return torch.cat(torch.stack(facts, 1).chunk(3, 1))

    @staticmethod
    def _hull(outlines: Tensor, ends: Tensor) -> Tensor:
        """(B, 32, 32, 32, 8): how much of each cell is in the hull, and how deep it lies from each side."""
        x, y, z = functional.avg_pool2d(outlines.float(), 2 * _PATCH)[:, 0].chunk(3)
        hull = x[:, None] * y[:, :, None] * z[:, :, :, None]
        channels, steps = [hull, hull > 0.9], _steps(MAP_PIXELS // 2, hull)
        for axis, pair in enumerate(functional.avg_pool2d(ends.movedim(-1, 1), 2).chunk(3), 1):
            along = steps.view(-1, *[1] * (3 - axis))
            channels += [(5 * (end.unsqueeze(axis) - along)).clamp(-1, 1) for end in pair.unbind(1)]
        return torch.stack(channels, -1)
