"""The network that says which of a hull is material.

Each view is encoded by itself. Its features are spread along its rays into a volume, where lines that match
across views meet. A first guess at the solid then says what each view can see, and the features are spread
again, onto that alone.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from rendscope.multiview.carving.evidence import PIXELS, PLANE_AXES
from rendscope.rendnet.model import Model

CELLS = PIXELS // 4
_COARSE = CELLS // 2
_FINE_WIDTH = 16


@dataclass(frozen=True)
class CarverConfig:
    view_widths: tuple[int, int, int] = (48, 96, 128)  # at 64, 32 and 16 pixels
    volume_widths: tuple[int, int, int] = (64, 96, 160)  # at 32, 16 and 8 cells
    blocks: int = 3  # of attention, over the coarsest cells


class Logits(NamedTuple):
    """Positive where there is material."""

    cells: Tensor  # (B, 64, 64, 64)
    planes: Tensor  # (B, 3, 256, 256): anywhere along each axis, so negative in a through hole
    guess: Tensor  # (B, 32, 32, 32)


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
        self.first, self.second = (_Convolution(dimensions, width, width) for _ in range(2))

    def forward(self, x: Tensor) -> Tensor:
        return x + self.second(self.first(x).relu())


def _shuffled(x: Tensor, by: int = 2) -> Tensor:
    """(B, ..., by^d C) -> (B, ..., C) on a finer grid."""
    batch, *grid, _ = x.shape
    d = len(grid)
    order = [place for axis in range(1, d + 1) for place in (axis, axis + d)]
    x = x.reshape(batch, *grid, *[by] * d, -1).permute(0, *order, -1)
    return x.reshape(batch, *[side * by for side in grid], -1)


def _spread(planes: Tensor) -> Tensor:
    """(B, 3, N, N, C) -> (B, N, N, N, C): at each cell, the sum of the three pixels in line with it."""
    x, y, z = planes.unbind(1)
    return x[:, None] + y[:, :, None] + z[:, :, :, None]


def _in_front(solid: Tensor) -> list[Tensor]:
    """For each side, how many cells of material lie between its viewer and each cell of (B, N, N, N)."""
    result = []
    for axis in (1, 2, 3):
        upto = solid.cumsum(axis)
        result += [upto - solid, solid.sum(axis, keepdim=True) - upto]
    return result


class _ViewEncoder(nn.Module):
    """A U-Net that all six sides share."""

    def __init__(self, inputs: int, fine: int, middle: int, coarse: int) -> None:
        super().__init__()
        self.fine = nn.Sequential(_Convolution(2, inputs, fine), nn.ReLU(), _Residual(2, fine))
        self.middle = nn.Sequential(_Convolution(2, fine, middle, 2), _Residual(2, middle))
        self.coarse = nn.Sequential(
            _Convolution(2, middle, coarse, 2), _Residual(2, coarse), nn.Linear(coarse, 4 * middle)
        )
        self.middle_again, self.to_fine = _Residual(2, middle), nn.Linear(middle, 4 * fine)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        fine = self.fine(x)
        middle = self.middle(fine)
        middle = self.middle_again(middle + _shuffled(self.coarse(middle)))
        return fine + _shuffled(self.to_fine(middle)), middle


class _BySide(nn.Module):
    """A linear map of (B, 6, N, N, C) with weights of its own for each side."""

    def __init__(self, before: int, after: int) -> None:
        super().__init__()
        self.maps = nn.ModuleList(nn.Linear(before, after) for _ in range(6))

    def forward(self, x: Tensor) -> Tensor:
        return torch.stack([linear(side) for linear, side in zip(self.maps, x.unbind(1))], 1)


def _projected(x: Tensor, linear: nn.Linear) -> Tensor:
    """A linear map to one number. As a matrix product its gradient has one row, which a GPU does badly."""
    return (x * linear.weight[0].to(x.dtype)).sum(-1).float() + linear.bias


def _by_axis(sides: Tensor) -> Tensor:
    return torch.add(*sides.unflatten(1, (3, 2)).unbind(2))


class Carver(Model):
    KIND, CONFIG = "carving", CarverConfig

    def __init__(self, config: CarverConfig, classes: tuple[str, ...] = ()) -> None:
        super().__init__(config, classes)
        (pixel, view, _), (fine, middle, coarse) = config.view_widths, config.volume_widths
        self.views = _ViewEncoder(56, *config.view_widths)
        self.along_rays, self.by_depth = _BySide(view, fine), nn.Linear(view, 2 * _COARSE)
        self.from_cells = nn.Linear(32, fine)
        self.fine = nn.Sequential(nn.ReLU(), _Convolution(3, fine, fine), nn.ReLU())
        self.middle = nn.Sequential(_Convolution(3, fine, middle, 2), _Residual(3, middle))
        self.to_coarse = _Convolution(3, middle, coarse, 2)
        self.places = nn.Parameter(0.3 * torch.randn(3, _COARSE // 4, _COARSE // 4, coarse))
        self.coarse = nn.Sequential(
            *(
                nn.TransformerEncoderLayer(
                    coarse, coarse // 32, 3 * coarse, 0, batch_first=True, norm_first=True
                )
                for _ in range(config.blocks)
            ),
            nn.LayerNorm(coarse),
            nn.Linear(coarse, 8 * middle),
        )
        self.middle_again = nn.Sequential(_Residual(3, middle), _Residual(3, middle))
        self.to_fine, self.guess = nn.Linear(middle, 8 * fine), nn.Linear(fine, 1)
        self.onto_visible = _BySide(view, fine)
        self.fine_again = nn.Sequential(_Residual(3, fine), nn.Linear(fine, 8 * _FINE_WIDTH))
        self.detail, self.cells = _BySide(pixel, _FINE_WIDTH), nn.Linear(_FINE_WIDTH, 1)
        self.thickness = nn.Linear(2, pixel)
        self.planes = nn.Sequential(_Convolution(2, pixel, pixel), nn.ReLU(), nn.Linear(pixel, 16))

    def forward(self, lines: Tensor, outlines: Tensor, seen: Tensor, extents: Tensor) -> Logits:
        """A batch of `Evidence`."""
        batch, outlines = len(lines), outlines.float()
        x, y, z = functional.avg_pool2d(outlines, 4).unbind(1)
        hull = x[:, None] * y[:, :, None] * z[:, :, :, None]
        shown = self._pictures(lines.float(), outlines, hull, seen.float(), extents)
        pixels, views = (each.unflatten(0, (batch, 6)) for each in self.views(shown))

        coarse_hull = functional.avg_pool3d(hull[:, None], 2)[:, 0]
        cells = self._cell_inputs(views, hull, coarse_hull, extents)
        fine = self.fine(_spread(_by_axis(self.along_rays(views))) + self.from_cells(cells))
        middle = self.middle(fine)
        coarse = self.to_coarse(middle) + _spread(self.places[None]).to(middle.dtype)
        coarse = self.coarse(coarse.flatten(1, 3)).unflatten(1, coarse.shape[1:4])
        fine = fine + _shuffled(self.to_fine(self.middle_again(middle + _shuffled(coarse))))

        guess = _projected(fine, self.guess)
        hidden = _in_front(guess.detach().sigmoid() * coarse_hull)
        for side, features in enumerate(self.onto_visible(views).unbind(1)):
            visible = (-0.7 * hidden[side]).exp()[..., None].to(fine.dtype)
            fine = fine + visible * features.unsqueeze(1 + side // 2)
        finest = _shuffled(self.fine_again(fine)) + _spread(_by_axis(self.detail(pixels)))
        logits = _projected(finest.relu(), self.cells)

        solid = logits.detach().sigmoid() * hull
        thickness = torch.stack([torch.stack([solid.amax(n), 4 * solid.mean(n)], -1) for n in (1, 2, 3)], 1)
        planes = self.planes((_by_axis(pixels) + self.thickness(thickness)).flatten(0, 1))
        return Logits(logits, _shuffled(planes, 4)[..., 0].unflatten(0, (batch, 3)).float(), guess)

    def _pictures(
        self, lines: Tensor, outlines: Tensor, hull: Tensor, seen: Tensor, extents: Tensor
    ) -> Tensor:
        """(6 B, 64, 64, 56): a side's lines, its opposite's, the outline, the hull's depths, and what is drawn."""
        drawn, depths = lines.amax((2, 3)), []
        for side, hidden in enumerate(_in_front(hull)):
            depths.append(4 * (1 - hidden).clamp(min=0).mean(1 + side // 2) - 2)
        sides = []
        for side in range(6):
            axis, opposite = side // 2, side ^ 1
            pictures = torch.stack([lines[:, side], lines[:, opposite], outlines[:, axis]], 1)
            facts = [drawn[:, side], drawn[:, opposite], seen[:, axis]]
            facts += [2 * extents[:, n] - 1.5 for n in (*PLANE_AXES[axis], axis)]
            channels = [
                functional.pixel_unshuffle(pictures, 4).movedim(1, -1),
                torch.stack([depths[side], depths[opposite]], -1),
                torch.stack(facts, -1)[:, None, None].expand(-1, CELLS, CELLS, -1),
            ]
            sides.append(torch.cat(channels, -1))
        return torch.stack(sides, 1).flatten(0, 1)

    def _cell_inputs(self, views: Tensor, hull: Tensor, coarse_hull: Tensor, extents: Tensor) -> Tensor:
        """(B, 32, 32, 32, 32): what each view expects at this depth, the hull, what it hides, and the place."""
        expected = self.by_depth(views).unflatten(-1, (_COARSE, 2)).unbind(1)
        channels = [
            (each.flip(3) if side % 2 else each).movedim(3, 1 + side // 2)
            for side, each in enumerate(expected)
        ]
        steps = torch.linspace(-1, 1, _COARSE, device=hull.device)
        known = [
            hull.view(-1, *[_COARSE, 2] * 3).permute(0, 1, 3, 5, 2, 4, 6).flatten(4),
            (-0.5 * torch.stack(_in_front(coarse_hull), -1)).exp(),
            torch.stack(torch.meshgrid(steps, steps, steps, indexing="ij"), -1),
            2 * extents[:, None, None, None] - 1.5,
        ]
        channels += [each.to(views.dtype).expand(*coarse_hull.shape, -1) for each in known]
        return torch.cat(channels, -1)
