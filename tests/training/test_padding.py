import pytest
import torch

from rendscope.rendnet.operations import SplitMlp
from rendscope.training.padding import PaddedLinears


@pytest.mark.parametrize("rows", [1, 64, 1000])
def test_padded_rows_change_neither_the_outputs_nor_the_gradients(rows):
    torch.manual_seed(0)
    layers, h, geometry = SplitMlp(8, 3, 16, 4), torch.rand(rows, 8, requires_grad=True), torch.rand(rows, 3)
    layers.features.bias.data += 3  # so that rounding flips no ReLU

    def results():
        out = layers(layers.features(h), geometry).float()
        return [out, *torch.autograd.grad(out.square().sum(), [h, *layers.parameters()])]

    expected = results()
    with torch.autocast("cpu", torch.bfloat16), PaddedLinears():
        padded = results()
    for ours, plain in zip(padded, expected, strict=True):
        assert (ours - plain).abs().max() < 0.03 * plain.abs().max()
