"""The vector encoder (3.3)."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from rendscope.rendnet.inputs import Inputs
from rendscope.rendnet.operations import SplitMlp, chunks, in_chunks, mlp, raise_to_max, tally, to_mean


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
        features = graph.half_edges.flatten(0, 1)
        values = 2 * self.matrices.in_features
        firsts = [rows.start for rows in chunks(len(h), values, h.device)]
        if len(firsts) == 1:
            return to_mean(self._sums(h, here, there, features, len(h)), here)
        order = here.argsort(stable=True)
        bounds = torch.searchsorted(here[order], here.new_tensor([*firsts, len(h)])).tolist()
        spans = dict(zip(firsts, pairwise(bounds)))

        def sums(rows: slice) -> Tensor:
            own = order[slice(*spans[rows.start])]
            return self._sums(h, here[own] - rows.start, there[own], features[own], len(h[rows]))

        return to_mean(in_chunks(sums, len(h), values, h.device), here)

    def _sums(self, h: Tensor, here: Tensor, there: Tensor, features: Tensor, nodes: int) -> Tensor:
        mixed = (self.mix(features)[:, :, None] * h.index_select(0, there)[:, None]).flatten(1)
        return self.matrices(mixed.new_zeros(nodes, mixed.shape[1]).index_add_(0, here, mixed)).to(h.dtype)


class GraphConv(nn.Module):
    """Kipf and Welling's convolution, which knows no edge features: the stand-in for Eq. 1 in section 4.3."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.matrix = nn.Linear(width, width)

    def forward(self, h: Tensor, graph: Inputs) -> Tensor:
        """(N, W) -> (N, W)."""
        here, there = graph.ends.ravel(), graph.ends.flip(1).ravel()
        scale = (tally(here, len(h)) + 1.0).rsqrt()
        scaled = h * scale
        return self.matrix(scaled.index_add(0, here, scaled.index_select(0, there)) * scale)


class HyperedgeConv(nn.Module):
    """Eq. 2: h_S = max over i of f(concat[h_i, T_S, t_iS]). Eq. 3: D_i = mean of h_S over the surfaces at i."""

    def __init__(self, width: int, member_features: int) -> None:
        super().__init__()
        self.f = SplitMlp(width, member_features, width, width)

    def forward(self, h: Tensor, graph: Inputs) -> Tensor:
        """(N, W) -> (N, W)."""
        node, surface = graph.member_node, graph.member_surface
        projected = self.f.features(h)
        # Asking a GPU for the count would stall it; spare rows are never read.
        surfaces = h.new_full((graph.surfaces if h.is_cpu else len(node), h.shape[1]), -torch.inf)
        for rows in chunks(len(node), h.shape[1], h.device):
            members = self.f(projected.index_select(0, node[rows]), graph.members[rows])
            raise_to_max(surfaces, surface[rows], members)
        sums = torch.zeros_like(h)
        for rows in chunks(len(node), h.shape[1], h.device):
            sums.index_add_(0, node[rows], surfaces.index_select(0, surface[rows]))
        return to_mean(sums, node)
