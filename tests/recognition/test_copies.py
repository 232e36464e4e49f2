from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import rendscope
from benchmarks import find as benchmark

VALVE = '<path d="M0 0L12 6V0L0 6Z"/><path d="M6 3V10"/><path d="M9 10A3 3 0 0 1 3 10"/><path d="M12 3H15"/>'
SPLIT = (
    '<path d="M0 0L4 2M12 6L4 2M12 0V6M12 0L6 3L0 6M0 0V2M0 2V6M6 3V7M6 10V7M12 3H15"/>'
    + '<polyline points="'
    + " ".join(f"{6 + 3 * np.cos(a):.3f},{10 + 3 * np.sin(a):.3f}" for a in np.linspace(0, np.pi, 13))
    + '"/>'
)


def placed(body, transform, name=""):
    return f'<g id="{name}" transform="{transform}">{body}</g>'


def columns(found):
    """The symbols stand 100 apart."""
    return sorted(round((each.box[0] + each.box[2]) / 200) for each in found)


@pytest.fixture
def sheet(svg):
    parts = [
        placed(VALVE, ""),
        placed(VALVE, "translate(100) rotate(37)"),
        placed(VALVE, "translate(200) scale(-1 1)"),
        placed(VALVE, "translate(300) scale(2.3)"),
        placed(SPLIT, "translate(400) rotate(200)"),
        placed(VALVE + '<path d="M-30 4L40 9M8 -30L2 40"/>', "translate(500)"),
        placed(VALVE.rpartition('<path d="M9')[0] + '<path d="M12 3H15"/>', "translate(600)"),
        placed('<rect width="12" height="6"/><circle cx="6" cy="10" r="3"/>', "translate(700)"),
    ]
    return svg("".join(parts))


def test_copies_are_found_turned_mirrored_rescaled_split_and_crossed(sheet):
    found = rendscope.find(sheet, box=(-1, -1, 16, 14))
    assert columns(found) == [0, 1, 2, 3, 4, 5]
    assert found[0].score == 1 and min(found, key=lambda each: each.box).box == pytest.approx((0, 0, 15, 13))


def test_an_example_can_ask_for_its_own_size(sheet):
    example = replace(rendscope.Finder(sheet).example(box=(-1, -1, 16, 14)), same_size=True)
    assert columns(rendscope.find(sheet, examples=[example])) == [0, 1, 2, 4, 5]


def test_a_lower_likeness_admits_a_copy_that_lacks_a_stroke(sheet):
    assert columns(rendscope.find(sheet, box=(-1, -1, 16, 14), threshold=0.7)) == [0, 1, 2, 3, 4, 5, 6]


def test_learned_features_propose_a_stretched_copy(svg):
    path = svg(placed(VALVE, "") + placed(VALVE, "translate(100) scale(1.25 1)"))
    assert columns(rendscope.find(path, box=(-1, -1, 16, 14))) == [0]
    assert columns(rendscope.find(path, box=(-1, -1, 16, 14), threshold=0.75, device="cpu")) == [0, 1]


def test_saved_examples_make_one_class_on_the_next_drawing(sheet, svg, tmp_path):
    finder = rendscope.Finder(sheet)
    boxes = (-1, -1, 16, 14), (699, -1, 713, 14)
    rendscope.save_examples(tmp_path / "e.json", [finder.example(box=box, label="tap") for box in boxes])
    other = '<rect width="6" height="12"/><circle cx="10" cy="6" r="3"/>' + placed(
        VALVE, "translate(100) scale(.5)"
    )
    found = rendscope.find(svg(other, name="next.svg"), examples=rendscope.load_examples(tmp_path / "e.json"))
    assert columns(found) == [0, 1] and {each.label for each in found} == {"tap"}


@pytest.mark.parametrize(
    ("example", "cause"),
    [({"like": ["nothing"]}, "no visible stroke"), ({"box": (30, 0, 60, 9)}, "no stroke lies")],
)
def test_an_empty_example_is_refused(sheet, example, cause):
    with pytest.raises(rendscope.RendscopeError, match=cause):
        rendscope.find(sheet, **example)


def test_the_andorra_plans_blocks_are_found_once_exploded(data, tmp_path):
    drawing = benchmark.with_every_layer(data / benchmark.ANDORRA, tmp_path)
    scores = benchmark.f1_by_block(drawing, benchmark.exploded, tmp_path, tries=1)
    assert len(scores) == 6 and min(f1 for _, f1 in scores.values()) >= 0.95


def test_a_box_keeps_all_of_a_block_that_lies_in_it():
    doors = Path(__file__).parents[1] / "cases" / "faults" / "dxf" / "dynamic-doors.dxf"
    found = rendscope.find(doors, box=(2700, 0, 4000, 1200))
    assert len(found) == 5
    assert found[0].box == pytest.approx((2900, 90, 3760, 950))


def test_a_box_keeps_an_exploded_doors_swing_that_runs_smoothly_into_a_wall(tmp_path):
    doors = rendscope.read(Path(__file__).parents[1] / "cases/faults/dxf/dynamic-doors.dxf")
    benchmark.write_dxf(doors.curves, tmp_path / "exploded.dxf")
    found = rendscope.find(tmp_path / "exploded.dxf", box=(2700, 0, 4000, 1200))
    assert len(found) == 5
    assert min(each.box for each in found) == pytest.approx((2900, 90, 3760, 950))


def test_a_box_keeps_a_line_that_a_wall_continues_both_ways(svg):
    symbol = '<path d="M{0} -3h10v6h-10z"/><path d="M{0} 0h10"/>'
    walls = '<path d="M-20 0H0M10 0H40M50 0H80"/>'
    finder = rendscope.Finder(svg(symbol.format(0) + symbol.format(40) + walls))
    assert finder.curves_in((-1, -4, 11, 4)).tolist() == [0, 1, 2, 3, 4]


def test_a_box_leaves_out_a_polyline_that_passes_through(svg):
    finder = rendscope.Finder(svg('<path d="M0 -3h10v6h-10z"/><path d="M-20 0H2H8H30"/>'))
    assert finder.curves_in((-1, -4, 11, 4)).tolist() == [0, 1, 2, 3]
