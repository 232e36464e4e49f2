"""A drawing's order, pose, scale and format change neither its graph nor what is found."""

import math

import numpy as np
import pytest

import rendscope
from rendscope.geometry.boxes import box_iou
from rendscope.geometry.curves import Curves
from rendscope.geometry.plane import similarity
from rendscope.hypergraph.sheet import prepare
from rendscope.recognition.inference import infer
from rendscope.runtime.models import load_model
from rendscope.training.drawings.variants import through_a_file


def moved(curves, rng, mirror):
    """The curves in another order, direction, pose and size, and the row that each came from."""
    size, scale = np.ptp(curves.control[:, 0], axis=0).max(), 10 ** rng.uniform(-3, 3)
    shift = complex(*rng.uniform(-2, 2, 2)) * size * scale
    order, start = rng.permutation(len(curves)), rng.integers(0, 2, len(curves)).astype(float)
    pose = similarity(scale * np.exp(1j * rng.uniform(0, math.tau)), shift, mirror)
    return curves.trimmed(order, start, 1 - start).transformed(pose), order


def symbols_of(curves, rows):
    sheet = prepare(curves)
    found = infer(curves, sheet, load_model("plans")).detections
    sizes = len(sheet.graph.nodes), len(sheet.graph.edges), len(sheet.graph.hyperedges)
    return sizes, {(each.label, frozenset(rows[each.curves])): each.score for each in found}


def assert_same_symbols(original, changed, order, within):
    (sizes, expected), (other_sizes, found) = (
        symbols_of(original, np.arange(len(original))),
        symbols_of(changed, order),
    )
    assert len(expected) > 10 and other_sizes == sizes and found == pytest.approx(expected, abs=within)


@pytest.mark.parametrize("seed", range(6))
def test_shuffled_moved_rescaled_and_saved_again(seed, sample, tmp_path):
    original = rendscope.read(sample[("house", "studio", "cottage")[seed % 3]]).curves
    changed, order = moved(original, np.random.default_rng(seed), mirror=seed > 2)
    assert_same_symbols(original, changed, order, 1e-4)

    # A file numbers the curves its own way, so the symbols are known by their boxes.
    saved = through_a_file(changed, tmp_path, dxf=seed % 2)
    assert saved.lengths().sum() == pytest.approx(changed.lengths().sum(), rel=1e-5)
    expected, found = (
        infer(each, prepare(each), load_model("plans")).detections for each in (changed, saved)
    )
    expected, found = ([each for each in side if each.score > 0.5] for side in (expected, found))
    assert len(found) == len(expected)
    for symbol in expected:
        boxes = np.array([each.box for each in found if each.label == symbol.label])
        assert box_iou(np.array([symbol.box]), boxes).max() > 0.98


@pytest.mark.parametrize("mirror", [False, True])
def test_a_real_plan_whose_lines_are_doubled_and_overlap(data, mirror):
    curves = rendscope.read(data / "dxf-floorplans/anandkothartrdl/plan.dxf").curves
    assert_same_symbols(curves, *moved(curves, np.random.default_rng(1), mirror), 1e-4)


@pytest.mark.parametrize("mirror", [False, True])
def test_a_region_is_on_the_left_of_its_border_in_either_hand(mirror):
    corners = np.array([[0, 0], [9, 0], [2, 5]], float)
    triangle = Curves.lines(corners, np.roll(corners, 1, 0)).transformed(similarity(mirror=mirror))
    graph = rendscope.build_hypergraph(triangle)
    ends, half = graph.edges.nodes.ravel(), graph.hyperedges.half_edge
    (x0, y0), (x1, y1) = graph.nodes[ends[half]].T, graph.nodes[ends[half ^ 1]].T
    assert (x0 * y1 - x1 * y0).sum() / 2 == pytest.approx(22.5) and (
        ends[half] == graph.hyperedges.node
    ).all()
