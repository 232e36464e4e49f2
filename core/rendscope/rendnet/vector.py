"""The vector encoder (3.3)."""

import torch
from torch import Tensor, nn

from rendscope.rendnet.inputs import Inputs
from rendscope.rendnet.operations import SplitMlp, chunks, mlp, raise_to_max, to_mean


class NNConv(nn.Module):
    """Eq. 1: C_i = mean over j of h_j f(e_ij), where f is an MLP that gives a matrix.

    The last layer of f is linear, so f(e) is a mix of a few shared matrices and is never formed:
    the mixing weights are applied to the neighbours, and the matrices once to their sums.
    """

    def __init__(self, width: int, edge_features: int, matrices: int) -> None:
        super().__init__()
        self.mix = mlp(edge_features, 32, matrices)
        self.matrices = nn.Linear(matrices * width, width, bias=False)

    def forward(self, h: Tensor, graph: Inputs) -> Tensor:
        """(N, W) -> (N, W)."""
        here, there = graph.ends.ravel(), graph.ends.flip(1).ravel()
        order = here.argsort(stable=True)
        here, there, features = here[order], there[order], graph.half_edges.flatten(0, 1)[order]
        starts = torch.searchsorted(here, torch.arange(len(h) + 1, device=h.device))
        messages = []
        for rows in chunks(len(h), 2 * self.matrices.in_features, h.device):
            bounds = starts[rows.start : rows.stop + 1]
            span = slice(int(bounds[0]), int(bounds[-1]))
            mixed = (self.mix(features[span])[:, :, None] * h.index_select(0, there[span])[:, None]).flatten(
                1
            )
            sums = mixed.new_zeros(len(bounds) - 1, mixed.shape[1]).index_add_(
                0, here[span] - rows.start, mixed
            )
            messages.append(self.matrices(sums))
        return to_mean(torch.cat(messages).to(h.dtype), here)


class HyperedgeConv(nn.Module):
    """Eq. 2: h_S = max over i of f(concat[h_i, T_S, t_iS]). Eq. 3: D_i = mean of h_S over the surfaces at i."""

    def __init__(self, width: int, member_features: int) -> None:
        super().__init__()
        self.f = SplitMlp(width, member_features, width, width)

    def forward(self, h: Tensor, graph: Inputs) -> Tensor:
        """(N, W) -> (N, W)."""
        node, surface = graph.member_node, graph.member_surface
        projected = self.f.features(h)
        surfaces = h.new_full((graph.surfaces, h.shape[1]), -torch.inf)
        for rows in chunks(len(node), h.shape[1], h.device):
            members = self.f(projected.index_select(0, node[rows]), graph.members[rows])
            raise_to_max(surfaces, surface[rows], members)
        sums = torch.zeros_like(h).index_add_(0, node, surfaces.index_select(0, surface))
        return to_mean(sums, node)
