"""RendNet's blocks over a drawing or a part, in one pass with those of the other files of a batch."""

from collections.abc import Sequence

import torch
from numpy import ndarray
from torch import Tensor

from rendscope.progress import Progress
from rendscope.rendnet.inputs import Inputs
from rendscope.rendnet.network import RendNet
from rendscope.runtime.gpu_batching import together

_NODES_A_PASS = 200_000

# The last stage (N, width), activated, and the stages that were kept
Passed = tuple[Tensor, list[ndarray]]


def through_blocks(graph: Inputs, network: RendNet, keep_stages: bool, progress: Progress) -> Passed:
    return together(_joined, (graph, progress), network, keep_stages, share=len(graph.nodes) / _NODES_A_PASS)


@torch.inference_mode()
def _joined(files: Sequence[tuple[Inputs, Progress]], network: RendNet, keep_stages: bool) -> list[Passed]:
    graphs, progress = [graph for graph, _ in files], files[-1][1]
    sizes, blocks, kept = [len(graph.nodes) for graph in graphs], network.config.blocks, []
    for number, h in enumerate(network.stages(Inputs.join(graphs))):
        progress(f"Block {number + 1}" if number < blocks else "Grouping", 0.2 + 0.7 * number / blocks)
        if keep_stages:
            kept.append(h.cpu().split(sizes))
    return [
        (last, [stage[file].numpy() for stage in kept])
        for file, last in enumerate(network.activate(h).split(sizes))
    ]
