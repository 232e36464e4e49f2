"""The blocks and Eq. 7 of the `plans` model on a tiled plan, against the equations written plainly in torch.
The plain version forms a matrix for each edge, and interpolates features before it concatenates them. Both
run in single precision on the GPU if there is one, and on the CPU otherwise. They must agree, and a GPU
must give the detections of the CPU.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import cast

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import linear

import rendscope
from benchmarks.sheets import tiled
from benchmarks.timing import Row, seconds
from rendscope.hypergraph.descriptors import Descriptors
from rendscope.recognition.proposals import as_groups
from rendscope.rendnet.inputs import Inputs
from rendscope.rendnet.network import Block, RendNet
from rendscope.rendnet.operations import SplitMlp, max_of, to_mean
from rendscope.rendnet.raster import Regions
from rendscope.rendnet.vector import NNConv
from rendscope.runtime.devices import pick_device
from rendscope.runtime.models import load_model
from rendscope_resources import samples

_EDGES_PER_REGION = 20


def edge_matrices(conv: NNConv, features: Tensor) -> Tensor:
    """f(e_ij) of Eq. 1: (half-edges, W, W)."""
    width, (hidden, relu, mix) = conv.matrices.out_features, cast(list[torch.nn.Linear], conv.mix)
    shared = conv.matrices.weight.T.reshape(-1, width * width).T
    return linear(relu(hidden(features)), shared @ mix.weight, shared @ mix.bias).view(-1, width, width)


def of_concat(mlp: SplitMlp, h: Tensor, x: Tensor) -> Tensor:
    """MLP(concat[h, x]), as in Eq. 2, 5 and 7."""
    first = torch.cat([mlp.features.weight, mlp.geometry.weight], 1)
    return mlp.output(linear(torch.cat([h, x], -1), first, mlp.features.bias).relu())


def plainly(network: RendNet, graph: Inputs, regions: Regions) -> Tensor:
    here, there, surfaces = graph.ends.ravel(), graph.ends.flip(1).ravel(), graph.surfaces

    def mean(values: Tensor, node: Tensor) -> Tensor:
        return to_mean(values.new_zeros(len(graph.nodes), values.shape[1]).index_add_(0, node, values), node)

    def rasterize(h: Tensor) -> Tensor:
        return (h[graph.simplices] * graph.weights[..., None]).sum(1)

    h = network.embed(graph.nodes)
    for block in cast(list[Block], network.blocks):
        active, matrices = (
            block.activate(h),
            edge_matrices(cast(NNConv, block.curves), graph.half_edges.flatten(0, 1)),
        )
        c = mean((active[there, None] @ matrices)[:, 0], here)  # Eq. 1
        members = of_concat(block.surfaces.f, active[graph.member_node], graph.members)
        d = mean(
            max_of(members, graph.member_surface, surfaces)[graph.member_surface], graph.member_node
        )  # Eq. 2, 3
        e = of_concat(block.raster.g, rasterize(active)[graph.neighbours], graph.offsets).amax(1)  # Eq. 5
        h = h + c + d + e  # Eq. 6
    points = of_concat(
        network.global_block.g, rasterize(network.activate(h))[regions.fragment], regions.places
    )
    return max_of(points, regions.region, int(regions.region[-1]) + 1)  # Eq. 7


@torch.inference_mode()
def _row(curves: int, device: torch.device) -> Row:
    drawing = tiled(rendscope.read(next(path for path in samples() if path.stem == "house")), curves)
    analysis, network = rendscope.analyse(drawing, device="cpu"), load_model("sesyd", device).rendnet
    assert analysis.sheet
    described, edges = Descriptors(analysis.sheet), np.arange(len(analysis.sheet.graph.edges))
    graph = Inputs.of(analysis.sheet, described).to(device)
    regions = Regions.of(as_groups(edges // _EDGES_PER_REGION, edges, len(edges)), described, device)

    def ours() -> Tensor:
        return network.global_block(network(graph), graph, regions)

    def theirs() -> Tensor:
        return plainly(network, graph, regions)

    expected = theirs()
    torch.testing.assert_close(ours(), expected, rtol=0, atol=1e-3 * expected.abs().max().item())
    name, goal, repeats = "the CPU", "", 3
    if device.type == "cuda":
        name, goal, repeats = torch.cuda.get_device_name(device), "3 or more", 15
        on_gpu, on_cpu = (
            {(found.label, found.box) for found in each.detections if found.score >= 0.5}
            for each in (rendscope.analyse(drawing, device="cuda"), analysis)
        )
        assert on_gpu == on_cpu, f"{len(on_gpu ^ on_cpu)} of {len(on_cpu)} detections differ"

    def timed(run: Callable[[], Tensor]) -> float:
        return seconds(lambda: run()[0, 0].item(), repeats)  # reading a number back waits for a GPU to finish

    return Row(f"{len(graph.nodes):,} nodes on {name}", timed(ours), "plain torch", timed(theirs), goal)


def rows(scratch: Path) -> Iterator[Row]:
    device = pick_device("auto")
    for curves in (10_000, 50_000) if device.type == "cuda" else (5000,):
        yield _row(curves, device)
