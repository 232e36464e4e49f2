"""Muon (Jordan et al., 2024) for weight matrices, with AdamW for the rest.

`torch.optim.Muon` takes no convolutions, and launches kernels for one matrix at a time.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from rendscope.training.loop import has_bfloat16

_MOMENTUM, _DECAY = 0.95, 0.1
_NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315


def _is_matrix(weights: Tensor) -> bool:
    return weights.ndim > 1 and len(weights) >= 16 and weights[0].numel() >= 16


def _wide(weights: Tensor) -> Tensor:
    matrix = weights.flatten(1)
    return matrix.T if len(matrix) > matrix.shape[1] else matrix


class Muon(torch.optim.AdamW):
    def __init__(self, parameters: Iterable[nn.Parameter], rate: float) -> None:
        parameters = list(parameters)
        super().__init__([p for p in parameters if not _is_matrix(p)], rate, (0.9, 0.98), fused=True)
        self._matrices = [p for p in parameters if _is_matrix(p)]
        shapes = torch.tensor([_wide(p).shape for p in self._matrices])
        # Padding with zeros changes no singular vector, so all the matrices go through as one batch.
        self._batch = self._matrices[0].new_zeros(len(shapes), *shapes.amax(0).tolist())
        self._precision = torch.bfloat16 if has_bfloat16(self._batch.device) else torch.float32
        self._momentum = torch.zeros_like(self._batch)
        self._slots = [slot[:rows, :columns] for slot, (rows, columns) in zip(self._batch, shapes.tolist())]
        # This makes a step as long as AdamW's at the same rate.
        self._scales = (0.2 * shapes[:, 1, None, None].sqrt()).to(self._batch.device)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        super().step()
        for slot, weights in zip(self._slots, self._matrices):
            assert weights.grad is not None
            slot.copy_(_wide(weights.grad))
            weights.grad = None
        self._momentum.lerp_(self._batch, 1 - _MOMENTUM)
        x = self._batch.lerp(self._momentum, _MOMENTUM)
        x = (x / (x.norm(dim=(1, 2), keepdim=True) + 1e-12)).to(self._precision)
        a, b, c = _NEWTON_SCHULZ
        for _ in range(5):
            gram = x @ x.mT
            x = x.baddbmm(gram.baddbmm(gram, gram, beta=b, alpha=c), x, beta=a)
        rate = self.param_groups[0]["lr"]
        torch.mul(x, self._scales, out=self._batch)
        torch._foreach_mul_(list(self._matrices), 1 - rate * _DECAY)
        torch._foreach_sub_([_wide(weights) for weights in self._matrices], self._slots, alpha=rate)
