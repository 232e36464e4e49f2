"""Hatching is set aside, and what only looks like it is not."""

import numpy as np
import pytest
import shapely

import rendscope
from rendscope.geometry.curves import Curves
from rendscope.geometry.plane import as_points, similarity
from rendscope.hypergraph.hatching import hatch_lines

ROOM = shapely.Polygon([(0, 0), (5, 0), (5, 3), (3, 3), (3, 4), (0, 4)])


def lines(*pairs):
    return Curves.lines(*as_points(np.array(pairs, complex)).swapaxes(0, 1))


def hatch(area, degrees, offsets):
    whole = (1j * np.asarray(offsets)[:, None] + [-20, 20]) * np.exp(1j * np.radians(degrees))
    parts = shapely.get_parts(shapely.intersection(shapely.linestrings(as_points(whole)), area))
    return Curves.lines(
        *shapely.get_coordinates(parts[shapely.length(parts) > 0]).reshape(-1, 2, 2).swapaxes(0, 1)
    )


EVEN = np.arange(-8.03, 8, 0.1)


@pytest.mark.parametrize("degrees", [30, 45, 60, 135])
@pytest.mark.parametrize("offsets", [EVEN, np.r_[EVEN[::2], EVEN[::2] + 0.05]], ids=["even", "paired"])
def test_a_hatched_room_at_any_turn_and_size(degrees, offsets):
    curves = hatch(ROOM, degrees, offsets).transformed(similarity(700 * np.exp(0.3j), 1e5))
    assert hatch_lines(curves).mean() > 0.9


def test_a_door_under_hatching_has_the_edges_that_it_has_without():
    door = lines((1 + 1j, 1 + 2j), (1 + 2j, 2 + 1j), (2 + 1j, 1 + 1j))
    graph = rendscope.build_hypergraph(Curves.join([door, hatch(ROOM, 45, EVEN)]))
    assert len(graph.edges.cover[:, :3].nonzero()[0]) == 3


TREADS = np.arange(20) * 0.25


@pytest.mark.parametrize(
    "curves",
    [
        pytest.param(lines(*((x, x + 6j) for x in TREADS)), id="wide stairs"),
        pytest.param(lines(*((x, x + (1 + x) * 1j) for x in TREADS)), id="stairs up to a break line"),
        pytest.param(
            lines(
                *(
                    side
                    for x in TREADS
                    for side in ((-x, -x + (3 + x) * 1j), (-x + (3 + x) * 1j, 4 + (3 + x) * 1j))
                )
            ),
            id="steps round a corner",
        ),
        pytest.param(hatch(shapely.box(0, 0, 0.6, 0.6), 45, EVEN), id="a hatched symbol"),
        pytest.param(lines(*((x * 10, x * 10 + 3.5 + 3.5j) for x in TREADS)), id="slanted parking bays"),
    ],
)
def test_these_are_no_hatching(curves):
    assert not hatch_lines(curves).any()
