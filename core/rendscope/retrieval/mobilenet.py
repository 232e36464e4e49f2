"""MobileNetV3-Large (Howard et al., 2019), with the tensor names of its pretrained file."""

from collections import OrderedDict

import torch.nn.functional as F
from torch import Tensor, nn

PRETRAINED = "timm/mobilenetv3_large_100.ra_in1k"
# For each stage's blocks: kernel, expanded width, width, and squeezed width or 0.
_STAGES = (
    [(3, 64, 24, 0), (3, 72, 24, 0)],
    [(5, 72, 40, 24), (5, 120, 40, 32), (5, 120, 40, 32)],
    [(3, 240, 80, 0), (3, 200, 80, 0), (3, 184, 80, 0), (3, 184, 80, 0)],
    [(3, 480, 112, 120), (3, 672, 112, 168)],
    [(5, 672, 160, 168), (5, 960, 160, 240), (5, 960, 160, 240)],
)


def _conv(inputs: int, outputs: int, kernel: int = 1, stride: int = 1, groups: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)


class _Residual(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        y = super().forward(x)
        return x + y if x.shape == y.shape else y


class _Excitation(nn.Module):
    def __init__(self, width: int, squeezed: int) -> None:
        super().__init__()
        self.conv_reduce, self.conv_expand = nn.Conv2d(width, squeezed, 1), nn.Conv2d(squeezed, width, 1)

    def forward(self, x: Tensor) -> Tensor:
        return x * F.hardsigmoid(self.conv_expand(self.conv_reduce(x.mean((2, 3), keepdim=True)).relu()))


class MobileNet(nn.Sequential):
    WIDTH = 960

    def __init__(self, side: int) -> None:
        norm, width = nn.BatchNorm2d, 16
        first = OrderedDict(
            conv_dw=_conv(16, 16, 3, groups=16),
            bn1=norm(16),
            act=nn.ReLU(),
            conv_pw=_conv(16, 16),
            bn2=norm(16),
        )
        stages = [nn.Sequential(_Residual(first))]
        for number, blocks in enumerate(_STAGES):
            act = nn.ReLU if number < 2 else nn.Hardswish
            stages.append(nn.Sequential())
            for place, (kernel, wide, narrow, squeezed) in enumerate(blocks):
                block = OrderedDict[str, nn.Module](
                    conv_pw=_conv(width, wide),
                    bn1=norm(wide),
                    act1=act(),
                    conv_dw=_conv(wide, wide, kernel, 1 if place or number == 3 else 2, wide),
                    bn2=norm(wide),
                    act2=act(),
                    se=_Excitation(wide, squeezed) if squeezed else nn.Identity(),
                    conv_pwl=_conv(wide, narrow),
                    bn3=norm(narrow),
                )
                stages[-1].append(_Residual(block))
                width = narrow
        last = OrderedDict(conv=_conv(width, self.WIDTH), bn1=norm(self.WIDTH), act=nn.Hardswish())
        stages.append(nn.Sequential(nn.Sequential(last)))
        layers = OrderedDict(
            conv_stem=_conv(3, 16, 3, 2), bn1=norm(16), act=nn.Hardswish(), blocks=nn.Sequential(*stages)
        )
        super().__init__(layers)
        self.side = side

    def forward(self, darkness: Tensor) -> Tensor:
        """(N, H, W) from 0 to 1 -> (N, WIDTH)."""
        return super().forward(as_photographs(darkness, self.side)).mean((2, 3))


def as_photographs(darkness: Tensor, side: int) -> Tensor:
    """(N, 3, side, side) on the scale of ImageNet's networks, with the channels last in memory."""
    grey = darkness[:, None]
    if grey.shape[-1] != side:
        grey = F.interpolate(grey, side, mode="bilinear", antialias=True)
    return (2.4 - 4.4 * grey).permute(0, 2, 3, 1).expand(-1, -1, -1, 3).contiguous().permute(0, 3, 1, 2)
