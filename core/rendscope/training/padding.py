"""Linear layers in bfloat16 on a CPU, for batches whose number of rows is never the same twice.

oneDNN compiles a kernel for each shape of product, which takes several times as long as the product itself. With the
rows padded to one of a few sizes, the kernels are found again in its cache.
"""

import os
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

# oneDNN reads this when it is first used. Its default of 1,024 kernels is too few for all layers at all sizes.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "8192")


def _padded(rows: Tensor) -> Tensor:
    step = max(64, 1 << len(rows).bit_length() >> 3)
    padded = rows.new_empty((len(rows) // step + 1) * step, rows.shape[1], dtype=torch.bfloat16)
    padded[: len(rows)], padded[len(rows) :] = rows, 0
    return padded


class _PaddedLinear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rows: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        padded, weight = _padded(rows), weight.bfloat16()
        ctx.save_for_backward(padded, weight)
        result = functional.linear(padded, weight, bias if bias is None else bias.bfloat16())
        return result.resize_(len(rows), len(weight))

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (rows, weight), padded = ctx.saved_tensors, _padded(gradient)
        of_rows, _, of_bias = ctx.needs_input_grad
        return (
            (padded @ weight)[: len(gradient)] if of_rows else None,
            padded.T @ rows,
            (padded.new_ones(1, len(padded)) @ padded)[0] if of_bias else None,
        )


class PaddedLinears(TorchFunctionMode):
    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if not kwargs and torch.is_autocast_enabled("cpu"):
            if func is functional.linear and args[0].ndim == 2:
                return _PaddedLinear.apply(*args)
            if func is torch.addmm:
                return _PaddedLinear.apply(args[1], args[2].T, None).add_(args[0])
        return func(*args, **kwargs or {})
