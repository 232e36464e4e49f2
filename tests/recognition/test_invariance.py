"""A drawing's order, pose, scale and format change neither its graph's size nor which symbols are found."""

import math

import numpy as np
import pytest

import rendscope
from rendscope.geometry.curves import enclosing
from rendscope.geometry.plane import similarity
from rendscope.training.drawings.metrics import box_iou
from rendscope.training.drawings.variants import through_a_file


def symbols_of(drawing, threshold, back=None):
    """Each symbol's label and the box of its strokes, mapped `back`."""
    found = []
    for detection in rendscope.detect(drawing, threshold=threshold, device="cpu"):
        curves = drawing.curves[detection.curves]
        curves = curves if back is None else curves.transformed(back)
        found.append((detection.label, enclosing(curves.boxes())))
    return found


@pytest.mark.parametrize("seed", range(6))
def test_shuffled_moved_rescaled_and_saved_again(seed, sample, tmp_path):
    rng = np.random.default_rng(seed)
    original = rendscope.read(sample[("house", "studio", "cottage")[seed % 3]])
    size, scale = np.ptp(original.bounds.reshape(2, 2), axis=0).max(), 10 ** rng.uniform(-3, 3)
    shift = complex(*rng.uniform(-2, 2, 2)) * size * scale
    pose = similarity(scale * np.exp(1j * rng.uniform(0, math.tau)), shift, mirror=seed > 2)
    through_a_file(
        original.curves[rng.permutation(len(original.ink))].transformed(pose), tmp_path, dxf=seed % 2
    )
    changed = rendscope.read(next(tmp_path.iterdir()))
    back = np.linalg.inv(np.vstack([pose, [0, 0, 1]]))[:2]

    assert changed.length == pytest.approx(original.length * scale, rel=1e-5)
    graphs = [rendscope.build_hypergraph(drawing.curves) for drawing in (original, changed)]
    assert len({(len(graph.nodes), len(graph.edges), len(graph.hyperedges)) for graph in graphs}) == 1
    # Ties among equally near neighbours move a score a little, so what is sure on one side must pass on the other.
    for sure, passing in [
        (symbols_of(original, 0.8), symbols_of(changed, 0.5, back)),
        (symbols_of(changed, 0.8, back), symbols_of(original, 0.5)),
    ]:
        assert len(sure) > 10
        overlaps = [
            box_iou(box[None], np.array([at for other, at in passing if other == label])).max()
            for label, box in sure
        ]
        # They can also tip the choice between two outlines of one symbol, such as a sofa with and without its end.
        assert min(overlaps) > 0.7 and np.mean(np.greater(overlaps, 0.98)) > 0.95


def test_a_real_plans_graph_has_one_size_in_any_order_and_pose(data):
    """Its lines are doubled and overlap, so cuts coincide."""
    curves = rendscope.read(data / "dxf-floorplans/anandkothartrdl/plan.dxf").curves
    shuffled = curves[np.random.default_rng(1).permutation(len(curves))]
    graphs = map(rendscope.build_hypergraph, (curves, shuffled, curves.transformed(similarity(30 + 20j))))
    assert len({(len(graph.nodes), len(graph.edges)) for graph in graphs}) == 1
