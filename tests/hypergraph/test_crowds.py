import numpy as np
import pytest

from rendscope import limits
from rendscope.geometry.curves import CurveBuilder, Curves
from rendscope.hypergraph.build import build_hypergraph
from rendscope.hypergraph.crowds import thinned
from rendscope.recognition.copies.index import Index

COUNT = 4000
STEP = np.arange(COUNT) / COUNT
NOISE = np.random.default_rng(0).random((4, COUNT))


def lines(x0, y0, x1, y1):
    corners = np.column_stack(np.broadcast_arrays(x0, y0, x1, y1)).astype(float)
    return Curves.lines(corners[:, :2], corners[:, 2:])


def circles(radii):
    curves = CurveBuilder()
    for radius in radii:
        curves.conic((0, 0), (radius, 0), (0, radius), 0, 2 * np.pi)
    return curves.build()


@pytest.fixture(autouse=True)
def few_pairs(monkeypatch):
    """Trying every pair would take 8,000,000."""
    monkeypatch.setattr(limits, "CONTACTS", 100 * COUNT)


@pytest.mark.parametrize(
    "curves",
    [lines(0 * STEP, 0, 1000, 0), lines(0, STEP, 1000, STEP), lines(0, NOISE[0], 1000, NOISE[1])],
    ids=["copies", "a hair apart", "crossing"],
)
def test_a_crowd_of_lines_is_one_edge_that_stands_for_them_all(curves):
    graph = build_hypergraph(curves)
    assert graph.edges.length == pytest.approx([1000], rel=1e-3)
    assert graph.edges.cover.toarray() == pytest.approx(1000, rel=1e-3)


@pytest.mark.parametrize(
    "curves",
    [
        lines(0, 40 * STEP, 1000, 40 * STEP),
        lines(0, 0, 1000, 100 * STEP),
        lines(0, 20 * NOISE[0], 1000, 20 * NOISE[1]),
        lines(1000 * NOISE[0], 0, 1000 * NOISE[1], 0),
        lines(300 * STEP, 400 * STEP, 600 + 300 * STEP, 800 + 400 * STEP),
        circles(100 + STEP),
    ],
    ids=["band", "fan", "sheaf", "any lengths", "staggered", "circles"],
)
def test_crowds_are_not_tried_in_pairs(curves):
    covered = build_hypergraph(curves).edges.cover.sum(0)
    assert np.median(covered / curves.lengths()) == pytest.approx(1, abs=0.1)
    assert len(Index.of(curves).stroke_of) == COUNT


def test_a_line_in_a_crowd_lies_only_on_its_own_edges():
    crowd = lines(np.repeat([0, 300], 100), 0, np.repeat([800, 1100], 100), 0)
    graph = build_hypergraph(Curves.join([crowd, lines([200, 900], -500, [200, 900], 500)]))
    assert sorted(graph.edges.cover[:, [0]].data) == pytest.approx([200, 600])
    assert sorted(graph.edges.cover[:, [199]].data) == pytest.approx([200, 600])


def test_hatching_and_a_few_doubles_are_no_crowd():
    curves = lines(0, np.arange(500).repeat(8) * 5, 1000, np.arange(500).repeat(8) * 5)
    assert thinned(curves).curves is curves


def test_the_search_for_copies_looks_at_one_line_for_a_crowd():
    tree = Index.of(lines(0, STEP, 1000, 700 + STEP)).tree
    assert abs(tree.step).sum() == pytest.approx(np.hypot(1000, 700), rel=1e-3)


def arcs(first, sweep, u=(100, 0), v=(0, 100)):
    curves = CurveBuilder()
    for a, b in np.broadcast(first, sweep):
        curves.conic((0, 0), u, v, a, a + b)
    return curves.build()


def beziers(first, sweep):
    curves = CurveBuilder()
    for start, end, handle in zip(
        np.exp(1j * first), np.exp(1j * (first + sweep)), 4j / 3 * np.tan(sweep / 4)
    ):
        points = 100 * np.array([start, start * (1 + handle), end * (1 - handle), end])
        curves.cubic(*((z.real, z.imag) for z in points))
    return curves.build()


@pytest.mark.parametrize(
    ("curves", "length"),
    [
        (arcs(0, 0.5 + 2.5 * STEP), 300),
        (arcs(7 * NOISE[0], 0.1 + 6 * NOISE[1]), 200 * np.pi),
        (Curves.join([arcs(-1, 1 + STEP[::2]), arcs(-1, 1 + STEP[::2], v=(0, -100))]), 200),
        (arcs(7 * NOISE[0], -0.1 - 6 * NOISE[1], (120, 160), (-80, 60)), 968.8),
        (beziers(7 * NOISE[0], 0.1 + 1.4 * NOISE[1]), 200 * np.pi),
    ],
    ids=["one start", "any spans", "both ways past zero", "ellipse", "Béziers"],
)
def test_arcs_on_one_conic_are_one_stroke_and_each_lies_only_on_its_own_edges(curves, length):
    edges = build_hypergraph(curves).edges
    assert edges.length.sum() == pytest.approx(length, rel=0.01)
    assert np.median(edges.cover.sum(0) / curves.lengths()) == pytest.approx(1, abs=0.03)
    assert len(Index.of(curves).stroke_of) == COUNT


def test_the_dashes_of_a_circle_are_no_crowd():
    curves = arcs(np.arange(200) * np.pi / 100, 0.02)
    assert thinned(curves).curves is curves


@pytest.mark.parametrize(
    ("near", "far"),
    [(0, 1000), (0, 300 + 700 * NOISE[0]), (-1000, 1000), (-900 * NOISE[1], 300 + 700 * NOISE[0])],
    ids=["spokes", "any lengths", "diameters", "through"],
)
def test_lines_that_meet_in_one_point_are_not_tried_in_pairs(near, far):
    x, y = np.cos(2 * np.pi * STEP), np.sin(2 * np.pi * STEP)
    curves = lines(near * x, near * y, far * x, far * y)
    graph = build_hypergraph(curves)
    assert np.median(graph.edges.cover.sum(0) / curves.lengths()) == pytest.approx(1, abs=0.1)
    assert graph.nodes[np.bincount(graph.edges.nodes.ravel()).argmax()] == pytest.approx([0, 0], abs=10)
    assert len(Index.of(curves).stroke_of) == COUNT


def test_a_protractor_is_no_crowd():
    angles = np.radians(np.arange(360))
    curves = lines(0, 0, np.cos(angles), np.sin(angles))
    assert thinned(curves).curves is curves
