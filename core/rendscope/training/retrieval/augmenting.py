"""Pictures as other hands might have drawn them, made where the network runs."""

import torch
import torch.nn.functional as F
from torch import Tensor

from rendscope.retrieval.pictures import FILL

_FILL = FILL / 255


def _uniform(like: Tensor, low: float = 0, high: float = 1) -> Tensor:
    """(N, 1, 1, 1), one for each picture."""
    return torch.empty(len(like), 1, 1, 1, device=like.device).uniform_(low, high)


def _places(like: Tensor) -> tuple[Tensor, Tensor]:
    steps = (torch.arange(like.shape[-1], device=like.device) + 0.5) * 2 / like.shape[-1] - 1
    return steps, steps[:, None]


def _patches(like: Tensor, across: int) -> Tensor:
    return F.interpolate(
        torch.rand(len(like), 1, across, across, device=like.device), like.shape[-1], mode="bilinear"
    )


def _spread(pictures: Tensor) -> Tensor:
    """The greatest of each 3 x 3 pixels. On a CPU this is several times faster than pooling."""
    padded = F.pad(pictures, (1, 1, 1, 1))
    rows = padded[..., :-2].maximum(padded[..., 1:-1]).maximum(padded[..., 2:])
    return rows[..., :-2, :].maximum(rows[..., 1:-1, :]).maximum(rows[..., 2:, :])


def moved(pictures: Tensor, turned: float = 0.25) -> Tensor:
    """(N, C, S, S), stretched, tilted, shifted and mirrored. A share is `turned` over or on its side."""
    x, y = _places(pictures)
    angle = _uniform(pictures, -0.3, 0.3) * (_uniform(pictures) < 0.3) + torch.pi / 2 * (
        _uniform(pictures) < turned
    )
    zoom, stretch = _uniform(pictures, 0.9, 1.12), _uniform(pictures, -0.22, 0.22).exp()
    across = zoom * _uniform(pictures, -1, 1).sign()
    down = zoom * stretch * (_uniform(pictures) - turned).sign()
    grid = [
        across * (angle.cos() * x - angle.sin() * y) + _uniform(pictures, -0.05, 0.05),
        down * (angle.sin() * x + angle.cos() * y) + _uniform(pictures, -0.05, 0.05),
    ]
    return F.grid_sample(pictures, torch.stack(grid, -1)[:, 0], align_corners=False)


def redrawn(darkness: Tensor) -> Tensor:
    """(N, S, S) from 0 to 1, with lines lost, hatching and centre lines added, and another pen."""
    picture = darkness[:, None]
    x, y = _places(picture)
    inside = _spread(-picture) < -_FILL / 2
    lost = _patches(picture, 6) < _uniform(picture, -1.5, 0.7)
    picture = torch.where(inside & lost, _FILL, picture)

    angle, period = (_uniform(picture, 0, 4).floor() * torch.pi / 4), _uniform(picture, 0.025, 0.12)
    hatched = _patches(picture, 5) < _uniform(picture, -1.5, 0.5)
    added = hatched & ((angle.cos() * x + angle.sin() * y) % period < 2 / len(x))
    for places in (x, y, x, y):
        at = _uniform(picture, -0.9, 0.9) * (_uniform(picture) < 0.6)
        added = added | (((places - at).abs() < 1.1 / len(x)) & (_uniform(picture) < 0.12))
    picture = torch.where(inside & added, 0.9, picture)

    picture = picture.lerp(_spread(picture), _uniform(picture, -2, 0.7).clamp(0))
    # Some pictures keep their sharp lines, which any resampling but a turn or a mirror image would blur.
    plain = torch.where(_uniform(picture) < 0.5, picture.flip(3), picture)
    plain = torch.where(_uniform(picture) < 0.3, plain.flip(2), plain)
    return torch.where(_uniform(picture) < 0.2, plain, moved(picture))[:, 0]
