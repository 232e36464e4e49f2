"""Muon (Jordan et al., 2024) for weight matrices, with AdamW for the rest.

`torch.optim.Muon` takes no convolutions, and launches kernels for one matrix at a time.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from rendscope.training.loop import has_bfloat16

_MOMENTUM, _DECAY = 0.95, 0.1
_NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315


def _is_matrix(weights: Tensor) -> bool:
    return weights.ndim > 1 and len(weights) >= 16 and weights[0].numel() >= 16


def _orthogonalised(matrices: Tensor) -> Tensor:
    """(B, rows, columns) with singular values near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalised(matrices.mT).mT
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    x = x.to(torch.bfloat16 if has_bfloat16(x.device) else torch.float32)
    a, b, c = _NEWTON_SCHULZ
    for _ in range(5):
        gram = x @ x.mT
        x = x.baddbmm(gram.baddbmm(gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Muon(torch.optim.AdamW):
    def __init__(self, parameters: Iterable[nn.Parameter], rate: float) -> None:
        parameters = list(parameters)
        super().__init__(parameters, rate, (0.9, 0.98), fused=True)
        self._by_shape = defaultdict(list)
        for weights in filter(_is_matrix, parameters):
            self._by_shape[len(weights), weights[0].numel()].append(weights)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        rate = self.param_groups[0]["lr"]
        for shape, matrices in self._by_shape.items():
            if matrices := [weights for weights in matrices if weights.grad is not None]:
                steps = _orthogonalised(
                    torch.stack([self._pushed(weights).view(shape) for weights in matrices])
                )
                for weights, step in zip(matrices, steps):
                    # This makes a step as long as AdamW's at the same rate.
                    weights.mul_(1 - rate * _DECAY).sub_(
                        step.reshape_as(weights), alpha=rate * 0.2 * max(shape) ** 0.5
                    )
        super().step()

    def _pushed(self, weights: Tensor) -> Tensor:
        """The gradient with Nesterov's momentum. It is taken off the weights, so that AdamW leaves them alone."""
        gradient, state = weights.grad, self.state[weights]
        assert gradient is not None
        weights.grad = None
        if (
            not state
        ):  # The momentum is in the optimiser's state so that a checkpoint has it. AdamW needs the step.
            state.update(step=weights.new_zeros(()), momentum=torch.zeros_like(weights))
        return gradient.lerp(state["momentum"].lerp_(gradient, 1 - _MOMENTUM), _MOMENTUM).contiguous()
