"""Small tensor operations that the layers share."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor, nn

from rendscope.rendnet.tiles import tile_values


def chunks(rows: int, values_per_row: int, device: torch.device) -> Iterator[slice]:
    """Row ranges that cover `rows`. With gradients on there is one, as each would cost a full backward pass."""
    step = rows if torch.is_grad_enabled() else tile_values(device) // values_per_row
    return (slice(start, start + max(1, step)) for start in range(0, max(1, rows), max(1, step)))


def in_chunks(
    make: Callable[[slice], Tensor], rows: int, values_per_row: int, device: torch.device
) -> Tensor:
    """What `make` gives for each of the `chunks`, joined. Each is put in place at once, as fresh memory is slow."""
    first, *others = chunks(rows, values_per_row, device)
    whole = part = make(first)
    if others:
        whole = part.new_empty(rows, *part.shape[1:])
        whole[first] = part
    for each in others:
        whole[each] = make(each)
    return whole


def tensor_of(array: ndarray, beside: Tensor) -> Tensor:
    return torch.from_numpy(array).to(beside.device)


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(inplace=True), nn.Linear(hidden, outputs))


def tally(index: Tensor, rows: int) -> Tensor:
    """(rows, 1) how often each is named. `bincount` would make the host wait for a GPU."""
    return index.new_zeros(rows).index_add_(0, index, torch.ones_like(index))[:, None]


def to_mean(sums: Tensor, index: Tensor) -> Tensor:
    """Sums (R, W) over `index` as means, in place. An empty mean is zero."""
    return sums.div_(tally(index, len(sums)).clamp(min=1).to(sums.dtype))


def weighted_means(values: Tensor, index: ndarray, weights: ndarray, rows: int) -> Tensor:
    """(rows, W) of the values (M, W) that `index` gives to each row."""
    shares = (weights / np.bincount(index, weights, rows)[index]).astype(np.float32)
    weighted = values * tensor_of(shares, values)[:, None]
    return weighted.new_zeros(rows, values.shape[1]).index_add_(0, tensor_of(index, values), weighted)


def raise_to_max(best: Tensor, index: Tensor, values: Tensor) -> Tensor:
    """`best` (R, W), with row `index[m]` raised to at least `values[m]`."""
    return best.scatter_reduce_(0, index[:, None].expand_as(values), values.to(best.dtype), "amax")


def max_of(values: Tensor, index: Tensor, rows: int) -> Tensor:
    """(rows, W) the max of the values (M, W) that `index` gives to each row."""
    return raise_to_max(values.new_full((rows, values.shape[1]), -torch.inf), index, values)


def pre_activation(width: int) -> nn.Sequential:
    return nn.Sequential(nn.BatchNorm1d(width), nn.ReLU(inplace=True))


class SplitMlp(nn.Module):
    """A two-layer MLP of concat[features, geometry].

    Its first layer is kept in two halves. The half that reads features can then run once for each node,
    before they are copied or interpolated to the many rows that the geometry has.
    """

    def __init__(self, features: int, geometry: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self.features = nn.Linear(features, hidden)
        self.geometry = nn.Linear(geometry, hidden, bias=False)
        self.output = nn.Linear(hidden, outputs)

    def forward(self, projected: Tensor, geometry: Tensor) -> Tensor:
        """`projected` is `self.features` of the features, one row for each row of `geometry`.

        Without gradients it is overwritten, which spares a copy of the largest tensor.
        """
        add = torch.addmm if torch.is_grad_enabled() else Tensor.addmm_
        return self.output(add(projected, geometry, self.geometry.weight.T).relu_())
