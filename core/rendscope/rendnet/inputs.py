"""A hypergraph and its fragments as tensors."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rendscope.hypergraph.descriptors import Descriptors
from rendscope.hypergraph.sheet import Sheet


class _Tensors(NamedTuple):
    nodes: Tensor  # (N, F)
    ends: Tensor  # (E, 2) nodes
    half_edges: Tensor  # (E, 2, F) e_ij, seen from each end
    member_node: Tensor  # (M,)
    member_surface: Tensor  # (M,) sorted
    members: Tensor  # (M, F) concat[T_S, t_{i,S}]
    simplices: Tensor  # (P, V) nodes
    weights: Tensor  # (P, V)
    neighbours: Tensor  # (N, k) fragments
    offsets: Tensor  # (N, k, F) x_p - x_i


class Inputs(_Tensors):
    @cached_property  # reading a number makes a GPU wait
    def surfaces(self) -> int:
        return int(self.member_surface[-1]) + 1 if len(self.member_surface) else 0

    def to(self, device: torch.device) -> Inputs:
        return Inputs(*(tensor.to(device) for tensor in self))

    @staticmethod
    def of(sheet: Sheet, described: Descriptors) -> Inputs:
        edges, surfaces, fragments = sheet.graph.edges, sheet.graph.hyperedges, sheet.fragments
        arrays = (
            described.nodes(),
            edges.nodes,
            described.half_edges().reshape(len(edges), 2, -1),
            surfaces.node,
            surfaces.surface,
            np.hstack([surfaces.kind[surfaces.surface], surfaces.coordinates]),
            fragments.nodes,
            fragments.weights,
            fragments.neighbours,
            described.offsets(),
        )
        return Inputs(*map(torch.from_numpy, arrays))

    @staticmethod
    def join(parts: Sequence[Inputs]) -> Inputs:
        """Several graphs as one, with nothing between them."""
        if len(parts) == 1:
            return parts[0]
        nodes = surfaces = fragments = 0
        shifted = []
        for part in parts:
            shifted.append(
                part._replace(
                    ends=part.ends + nodes,
                    member_node=part.member_node + nodes,
                    member_surface=part.member_surface + surfaces,
                    simplices=part.simplices + nodes,
                    neighbours=part.neighbours + fragments,
                )
            )
            nodes, surfaces, fragments = (
                nodes + len(part.nodes),
                surfaces + part.surfaces,
                fragments + len(part.weights),
            )
        return Inputs(*map(torch.cat, zip(*shifted)))
