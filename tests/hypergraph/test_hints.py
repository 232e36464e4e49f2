import ezdxf
import numpy as np
import pytest

import rendscope
from rendscope.hypergraph.hints import Hints
from rendscope.hypergraph.layout import Layout, Pose
from rendscope.hypergraph.sheet import prepare
from rendscope.hypergraph.vocabulary import TOPICS, topics_of


def topics(bits):
    return {topic for bit, topic in enumerate(TOPICS) if bits >> bit & 1}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("A-DOOR", {"door"}),
        ("door900", {"door"}),
        ("Innentüren", {"door"}),
        ("PORTA 80cm", {"door"}),
        ("двери", {"door"}),
        ("单扇门-1000", {"door"}),
        ("Doors & Windows", {"door", "window"}),
        ("OfficeChair", {"chair"}),
        ("FOGÃO", {"stove"}),
        ("MOBİLYA", {"furniture"}),
        ("Doors$0$A-WALL", {"wall"}),
        ("Bedroom", set()),
        ("PLANTA BAJA", set()),
        ("Structure", set()),
        ("Outdoor", set()),
        ("0", set()),
    ],
)
def test_a_name_says_what_its_strokes_are(name, expected):
    assert topics(topics_of(name)) == expected


@pytest.fixture
def window_in_a_wall(tmp_path):
    """A wall's face 10 long, and on it two placements of a window 1 by 0.2 inside a block with no telling name."""
    document = ezdxf.new()
    document.blocks.new("Fenster").add_lwpolyline([(0, 0), (1, 0), (1, 0.2), (0, 0.2)], close=True)
    pair = document.blocks.new("X17")
    for x in (2, 5):
        pair.add_blockref("Fenster", (x, 0))
    document.modelspace().add_line((0, 0), (10, 0), {"layer": "Walls"})
    document.modelspace().add_blockref("X17", (0, 0), {"layer": "Glazing"})
    document.saveas(tmp_path / "wall.dxf")
    drawing = rendscope.read(tmp_path / "wall.dxf")
    sheet = prepare(drawing.curves)
    return sheet, Hints.of(drawing).on_edges(sheet.graph.edges, drawing.curves.lengths())


def test_a_side_that_lies_on_a_wall_has_the_blocks_and_the_layer_of_its_symbol(window_in_a_wall):
    sheet, hints = window_in_a_wall
    in_window = sheet.graph.edges.length < 1.1
    assert in_window.sum() == 8
    assert hints.blocks.sum(1).tolist() == (2 * in_window).tolist()
    assert len(set(hints.layer[in_window])) == 1
    assert set(hints.layer[in_window]).isdisjoint(hints.layer[~in_window])
    assert [topics(bits) for bits in hints.names[in_window, 0]] == [{"window"}] * 8


@pytest.mark.parametrize(("metres", "sizes"), [(1, [4, 4, 8]), (5, [4, 4])])
def test_a_block_as_large_as_a_floor_is_no_hint(window_in_a_wall, metres, sizes):
    layout = Layout(*window_in_a_wall, Pose(0, 1, False, metres))
    assert sorted(np.diff(layout.blocks.indptr)) == sizes
