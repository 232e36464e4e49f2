import numpy as np
import pytest

import rendscope
from rendscope.hypergraph.chains import components
from rendscope.hypergraph.sheet import prepare


def test_interpolating_node_positions_gives_fragment_positions_on_lines(house):
    graph, fragments = house.sheet.graph, house.sheet.fragments
    straight = ~graph.edges.curved[fragments.edge]
    error = np.linalg.norm(fragments.interpolate(graph.nodes) - fragments.points, axis=1)
    assert error[straight].max() < 1e-3


def test_fragments_lie_on_a_circle_at_equal_steps(svg):
    points = prepare(rendscope.read(svg('<circle r="10"/>')).curves).fragments.points
    assert np.linalg.norm(points, axis=1) == pytest.approx(10, rel=0.005)
    assert np.diff(np.sort(np.arctan2(*points.T))) == pytest.approx(2 * np.pi / len(points), rel=0.01)


def test_first_neighbours_are_the_nearest_fragments(house):
    nodes, fragments = house.sheet.graph.nodes[:50], house.sheet.fragments
    distances = np.linalg.norm(nodes[:, None] - fragments.points, axis=2)
    found = np.take_along_axis(distances, fragments.neighbours[:50, :6], 1)
    # Ties are settled by searching from a hair beside the node.
    assert (abs(found - np.sort(distances)[:, :6]) <= 1e-3 * fragments.scale[:50, None]).all()


def test_links_connect_the_sheet(house):
    assert components(len(house.sheet.graph.edges), *house.sheet.links.T).max() == 0
