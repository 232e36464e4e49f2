"""The convolutional network of the grid stream (Ronneberger et al., 2015), which has the reach of a room."""

from torch import Tensor, nn
from torch.nn import functional

WIDTHS = 32, 64, 96, 128
# The pixels in one cell of each map that comes out, and of the coarsest one within.
STRIDES, COARSEST = (2, 4, 8), 16
FEATURES = sum(WIDTHS[: len(STRIDES)])


def _convolution(
    inputs: int, outputs: int, size: int = 3, stride: int = 1, dilation: int = 1
) -> nn.Sequential:
    padding = dilation * ((size - 1) // 2)
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, padding, dilation, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class _Residual(nn.Module):
    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            _convolution(width, width), _convolution(width, width, dilation=dilation)[:2]
        )

    def forward(self, x: Tensor) -> Tensor:
        return self.layers(x).add_(x).relu_()


class UNet(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        a, b, c, d = WIDTHS
        self.down = nn.ModuleList(
            [
                nn.Sequential(_convolution(channels, a, 4, 2), _convolution(a, a)),
                nn.Sequential(_convolution(a, b, stride=2), _Residual(b)),
                nn.Sequential(_convolution(b, c, stride=2), _Residual(c)),
                nn.Sequential(_convolution(c, d, stride=2), _Residual(d), _Residual(d, 2)),
            ]
        )
        self.narrow = nn.ModuleList([nn.Conv2d(c, b, 1, bias=False), nn.Conv2d(d, c, 1, bias=False)])
        self.up = nn.ModuleList([_convolution(b, b), _Residual(c)])

    def forward(self, images: Tensor) -> list[Tensor]:
        """(B, H, W, channels) -> a map (B, H / s, W / s, width) for each s of `STRIDES`."""
        x, maps = images.permute(0, 3, 1, 2), []
        for layers in self.down:
            maps.append(x := layers(x))
        for level in (1, 0):
            coarse = functional.interpolate(self.narrow[level](maps[level + 2]), scale_factor=2)
            maps[level + 1] = self.up[level](coarse + maps[level + 1])
        return [each.permute(0, 2, 3, 1) for each in maps[:-1]]
