"""RendNet on DGL, written as the equations stand: a matrix for each edge, and features interpolated first.

It reads its weights from a `SymbolDetector`, so that outputs and gradients can be compared one to one.
"""

import os
from typing import cast

os.environ.setdefault("DGLBACKEND", "pytorch")

import dgl
import torch
from dgl import function
from torch import Tensor

from benchmarks.network import edge_matrices, of_concat
from rendscope.rendnet.inputs import Inputs
from rendscope.rendnet.network import Block, RendNet
from rendscope.rendnet.operations import SplitMlp
from rendscope.rendnet.raster import Regions
from rendscope.rendnet.vector import NNConv


def as_dgl(inputs: Inputs, regions: Regions) -> dgl.DGLGraph:
    (nodes, k), (fragments, corners) = inputs.neighbours.shape, inputs.simplices.shape
    graph = dgl.heterograph(
        {
            ("node", "curve", "node"): (inputs.ends.flip(1).ravel(), inputs.ends.ravel()),
            ("node", "on", "surface"): (inputs.member_node, inputs.member_surface),
            ("surface", "holds", "node"): (inputs.member_surface, inputs.member_node),
            ("node", "varies", "fragment"): (
                inputs.simplices.ravel(),
                torch.arange(fragments).repeat_interleave(corners),
            ),
            ("fragment", "near", "node"): (
                inputs.neighbours.ravel(),
                torch.arange(nodes).repeat_interleave(k),
            ),
            ("fragment", "within", "region"): (regions.fragment, regions.region),
        },
        {
            "node": nodes,
            "surface": inputs.surfaces,
            "fragment": fragments,
            "region": int(regions.region[-1]) + 1,
        },
    )
    graph.nodes["node"].data["x"] = inputs.nodes
    graph.edges["curve"].data["x"] = inputs.half_edges.flatten(0, 1)
    graph.edges["on"].data["x"] = inputs.members
    graph.edges["varies"].data["x"] = inputs.weights.reshape(-1, 1)
    graph.edges["near"].data["x"] = inputs.offsets.flatten(0, 1)
    graph.edges["within"].data["x"] = regions.places
    return graph


def curve_message(graph: dgl.DGLGraph, conv: NNConv, h: Tensor) -> Tensor:
    """Eq. 1."""
    curves = graph["curve"].local_var()
    curves.ndata["h"], curves.edata["f"] = h, edge_matrices(conv, graph.edges["curve"].data["x"])
    curves.update_all(lambda e: {"m": (e.src["h"][:, None] @ e.data["f"])[:, 0]}, function.mean("m", "C"))
    return curves.ndata["C"]


def point_net(graph: dgl.DGLGraph, relation: str, mlp: SplitMlp, h: Tensor) -> Tensor:
    """The max of MLP(concat[h, x]) over a relation: the form of Eq. 2, 5 and 7."""
    part = graph[relation].local_var()
    part.srcdata["h"] = h
    part.update_all(lambda e: {"m": of_concat(mlp, e.src["h"], e.data["x"])}, function.max("m", "out"))
    return part.dstdata["out"]


def surface_message(graph: dgl.DGLGraph, mlp: SplitMlp, h: Tensor) -> Tensor:
    """Eq. 2, then Eq. 3."""
    if not graph.num_nodes("surface"):
        return torch.zeros_like(h)
    return dgl.ops.copy_u_mean(graph["holds"], point_net(graph, "on", mlp, h))


def rasterize(graph: dgl.DGLGraph, h: Tensor) -> Tensor:
    """Latent space rasterization (3.4)."""
    return dgl.ops.u_mul_e_sum(graph["varies"], h, graph.edges["varies"].data["x"])


def run(network: RendNet, graph: dgl.DGLGraph) -> tuple[list[Tensor], Tensor]:
    """The node features of every stage, and the global representation of each region."""
    stages = [network.embed(graph.nodes["node"].data["x"])]
    for block in cast(list[Block], network.blocks):
        h = block.activate(stages[-1])
        c = curve_message(graph, cast(NNConv, block.curves), h)
        d = surface_message(graph, block.surfaces.f, h)
        e = point_net(graph, "near", block.raster.g, rasterize(graph, h))  # Eq. 5
        stages.append(stages[-1] + c + d + e)  # Eq. 6
    cloud = rasterize(graph, network.activate(stages[-1]))
    return stages, point_net(graph, "within", network.global_block.g, cloud)  # Eq. 7
