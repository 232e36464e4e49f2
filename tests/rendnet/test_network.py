import copy

import numpy as np
import pytest
import torch

import rendscope
from rendscope.geometry.plane import similarity
from rendscope.hypergraph.descriptors import Descriptors
from rendscope.hypergraph.sheet import prepare
from rendscope.recognition.proposals import as_groups
from rendscope.rendnet import tiles
from rendscope.rendnet.inputs import Inputs
from rendscope.rendnet.raster import Regions
from rendscope.runtime.models import load_model


def tensors(sheet, groups=7):
    described, edges = Descriptors(sheet), np.arange(len(sheet.graph.edges))
    return Inputs.of(sheet, described), Regions.of(
        as_groups(edges % groups, edges, len(edges)), described, torch.device("cpu")
    )


def run(network, inputs, regions):
    stages = list(network.stages(inputs))
    return stages, network.global_block(network.activate(stages[-1]), inputs, regions)


def as_type(bundle, dtype):
    return type(bundle)(*(tensor.to(dtype) if tensor.is_floating_point() else tensor for tensor in bundle))


def relative_error(ours, theirs):
    return ((ours - theirs).abs().max() / theirs.abs().max()).item()


@pytest.fixture
def network():
    return copy.deepcopy(load_model("sesyd").rendnet)


@pytest.fixture
def reference():
    pytest.importorskip("dgl")
    from benchmarks import reference

    return reference


def test_inference_agrees_with_the_dgl_reference(house, network, reference, monkeypatch):
    monkeypatch.setitem(tiles._VALUES, "cpu", 30_000)  # many chunks, with ragged ends
    inputs, regions = tensors(house.sheet)
    with torch.no_grad():
        (stages, pooled), (true_stages, true_pooled) = (
            run(network, inputs, regions),
            reference.run(network, reference.as_dgl(inputs, regions)),
        )
    assert len(stages) == len(true_stages) == 6
    assert max(map(relative_error, [*stages, pooled], [*true_stages, true_pooled])) < 1e-4


@pytest.mark.parametrize("training", [True, False])
def test_gradients_agree_with_the_dgl_reference(house, network, reference, training):
    # In single precision, rounding flips a few near ties of max and ReLU, and each flip moves a whole gradient.
    network = network.double().train(training)
    inputs, regions = (as_type(bundle, torch.float64) for bundle in tensors(house.sheet))
    inputs = inputs._replace(weights=inputs.weights / inputs.weights.sum(1, keepdim=True))
    gradients = []
    for _, pooled in (
        run(network, inputs, regions),
        reference.run(network, reference.as_dgl(inputs, regions)),
    ):
        gradients.append(torch.autograd.grad(pooled.square().mean(), list(network.parameters())))
    for ours, theirs in zip(*gradients, strict=True):
        assert (ours - theirs).abs().max() <= 1e-4 * theirs.abs().max() + 1e-12


def test_joined_graphs_do_not_affect_each_other(house, network, svg):
    parts = [
        tensors(sheet)[0]
        for sheet in (prepare(rendscope.read(svg('<line x2="1"/>')).curves), house.sheet, house.sheet)
    ]
    with torch.no_grad():
        assert (
            relative_error(network(Inputs.join(parts)), torch.cat([network(part) for part in parts])) < 1e-5
        )


def test_pose_scale_and_order_do_not_change_the_features(network, svg):
    curves = rendscope.read(svg('<path d="M0 0H71L83 47L9 58ZM20 -9L41 75M83 47A33 33 0 0 0 71 0"/>')).curves
    moved = curves[np.arange(len(curves))[::-1]].transformed(similarity(137 * np.exp(2j), 1e6, mirror=True))
    with torch.no_grad():
        first, second = (run(network, *tensors(prepare(each), groups=1))[1] for each in (curves, moved))
    assert relative_error(first, second) < 1e-3


@pytest.mark.cuda
def test_cuda_gives_the_detections_of_the_cpu(house):
    on_gpu = rendscope.analyse(house.drawing, device="cuda")
    assert on_gpu.device == "cuda"
    assert on_gpu.stages[-1] == pytest.approx(house.stages[-1], abs=1e-3 * abs(house.stages[-1]).max())
    confident = [
        {(d.label, d.box) for d in analysis.detections if d.score > 0.5} for analysis in (on_gpu, house)
    ]
    assert confident[0] == confident[1]
