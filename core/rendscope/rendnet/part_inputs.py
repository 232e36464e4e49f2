"""A part as tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rendscope.hypergraph.solid.descriptors import SolidDescriptors
from rendscope.hypergraph.solid.prepared import Prepared
from rendscope.rendnet.inputs import Inputs
from rendscope.rendnet.raster import Regions


class PartInputs(NamedTuple):
    graph: Inputs
    surfaces: Tensor  # (S, F) T_S
    on_surfaces: Regions  # each surface's own fragments
    pairs: Tensor  # (L, 2) surfaces
    relations: Tensor  # (L, 2, F) seen from each
    surface_part: Tensor  # (S,) which part of a batch
    parts: int = 1

    def to(self, device: torch.device) -> PartInputs:
        return PartInputs(
            self.graph.to(device),
            self.surfaces.to(device),
            Regions(*(tensor.to(device) for tensor in self.on_surfaces)),
            self.pairs.to(device),
            self.relations.to(device),
            self.surface_part.to(device),
            self.parts,
        )

    @staticmethod
    def of(prepared: Prepared) -> PartInputs:
        graph, fragments, members = prepared.graph, prepared.fragments, prepared.graph.hyperedges
        described = SolidDescriptors(graph, fragments)
        surfaces = described.surfaces()
        arrays = (
            described.nodes(),
            graph.edges.nodes,
            described.half_edges(),
            members.node,
            members.surface,
            np.hstack([surfaces[members.surface], described.members()]),
            fragments.nodes,
            fragments.weights,
            fragments.neighbours,
            described.offsets(),
        )
        regions = fragments.surface, np.arange(len(fragments.surface)), described.places()
        return PartInputs(
            Inputs(*map(torch.from_numpy, arrays)),
            torch.from_numpy(surfaces),
            Regions(*map(torch.from_numpy, regions)),
            torch.from_numpy(prepared.links.pairs),
            torch.from_numpy(described.links(prepared.links)),
            torch.zeros(len(surfaces), dtype=torch.int64),
        )

    @staticmethod
    def join(batch: Sequence[PartInputs]) -> PartInputs:
        surfaces = fragments = parts = 0
        rows = []
        for each in batch:
            region, fragment, places = each.on_surfaces
            shifted = (
                region + surfaces,
                fragment + fragments,
                each.pairs + surfaces,
                each.surface_part + parts,
            )
            rows.append((*shifted, places, each.surfaces, each.relations))
            surfaces, fragments, parts = (
                surfaces + len(each.surfaces),
                fragments + len(each.graph.weights),
                parts + each.parts,
            )
        region, fragment, pairs, surface_part, places, kinds, relations = map(torch.cat, zip(*rows))
        graph = Inputs.join([each.graph for each in batch])
        return PartInputs(
            graph, kinds, Regions(region, fragment, places), pairs, relations, surface_part, parts
        )
