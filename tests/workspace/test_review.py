import csv
import math
from collections import Counter
from dataclasses import replace
from pathlib import Path

import ezdxf
import pytest

import rendscope
from rendscope import Measure

CASES = Path(__file__).parents[1] / "cases"


def corners(items):
    return sorted((round(item.box[0]), round(item.box[1])) for item in items)


def as_detections(takeoff, scores, label="door"):
    """Makes the copies a model's detections, with these scores."""
    found = sorted(takeoff.copies.found, key=lambda copy: copy.box)
    takeoff.detections = [replace(copy, label=label, score=score) for copy, score in zip(found, scores)]


def test_no_threshold_undoes_a_choice(takeoff):
    as_detections(takeoff, [0.9, 0.8, 0.6, 0.3, 0.1])
    takeoff.change(examples=())
    best, *_, worst = takeoff.items(0.05)
    takeoff.reject([best])
    takeoff.accept([worst])
    for threshold, scores in ((0.05, [0.8, 0.6, 0.3, 0.1]), (0.7, [0.8, 0.1]), (1, [0.1])):
        assert [item.score for item in takeoff.counted(threshold)] == scores


def test_a_thing_that_both_the_model_and_an_example_find_counts_once(takeoff):
    as_detections(takeoff, [0.9] * 5)
    assert [item.label for item in takeoff.counted()] == ["valve"] * 5


def test_an_item_that_is_relabelled_and_then_rejected_does_not_come_back(takeoff):
    takeoff.accept(takeoff.items()[:1], "tap")
    takeoff.reject(takeoff.review.choices)
    assert [item.label for item in takeoff.counted()] == ["valve"] * 4


def test_choices_outlast_another_model(takeoff):
    takeoff.accept(takeoff.items()[:1], "tap")
    takeoff.change(examples=())
    as_detections(takeoff, [0.9] * 5)
    assert sorted(item.label for item in takeoff.counted()) == ["door"] * 4 + ["tap"]


def test_every_edit_can_be_undone_and_redone(takeoff):
    def seen():
        return [(item.label, item.box) for item in takeoff.counted()]

    history = [seen()]
    for edit in (
        lambda: takeoff.reject(takeoff.items()[:1]),
        lambda: takeoff.accept(takeoff.items()[1:2], "tap"),
        lambda: takeoff.add("wall", [len(takeoff.drawing.curves) - 1]),
        lambda: takeoff.rename("valve", "stopcock"),
        lambda: takeoff.change(area=(-5, -5, 60, 20)),
    ):
        edit()
        assert seen() != history[-1]
        history.append(seen())
    for step, expected in ((takeoff.undo, history[-2::-1]), (takeoff.redo, history[1:])):
        assert [step() or seen() for _ in expected] == expected


def test_renaming_reaches_the_models_classes_and_can_join_two(takeoff):
    as_detections(takeoff, [0.9] * 5)
    takeoff.accept(takeoff.items()[:1])
    takeoff.change(examples=())
    takeoff.rename("door", "gate")
    takeoff.rename("gate", "valve")
    assert [item.label for item in takeoff.counted()] == ["valve"] * 5


def test_an_area_and_hidden_layers_limit_the_count(takeoff):
    takeoff.change(area=(10, -5, 60, 20))
    assert corners(takeoff.counted()) == [(20, 0), (40, 0)]
    takeoff.change(hidden_layers=frozenset({"old"}))
    assert corners(takeoff.counted()) == [(40, 0)]


def test_one_known_length_scales_every_quantity(takeoff, tmp_path):
    wall, room = Measure(((-10, -10), (90, -10))), Measure(((0, 0), (40, 0), (40, 30), (0, 30)), closed=True)
    assert takeoff.size_of(wall, "mm") == "100.0 mm"
    takeoff.change(measures=(wall, room))
    takeoff.set_scale(wall, 5, "m")
    takeoff.export_quantities(tmp_path / "out.csv")
    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    values = {(row["kind"], row["name"], row["unit"]): float(row["value"]) for row in rows}
    assert values["block", "valve", ""] == 5
    assert values["layer", "wall", "m"] == pytest.approx(5)
    assert values["area", "Area 2", "m2"] == pytest.approx(2 * 1.5)
    with pytest.raises(rendscope.RendscopeError, match="above zero"):
        takeoff.set_scale(wall, 0, "m")


def test_blocks_are_counted_when_nested_arrayed_or_in_another_file(plan, tmp_path):
    plan(name="pipes.dxf")
    document = ezdxf.new()
    document.blocks.new("chair").add_circle((0, 0), 1)
    desk = document.blocks.new("desk")
    for x in (0, 3):
        desk.add_blockref("chair", (x, 0))
    document.modelspace().add_blockref("desk", (0, 0)).grid((2, 3), (10, 10))
    for name in ("pipes", "wires"):
        document.add_xref_def(f"C:\\old\\{name}.dxf", name)
        document.modelspace().add_blockref(name, (100, 0))
    document.saveas(tmp_path / "host.dxf")
    drawing = rendscope.read(tmp_path / "host.dxf")
    assert [drawing.block_counts[name] for name in ("desk", "chair", "valve")] == [6, 12, 5]
    assert [len(rows) for rows in drawing.placements("chair")] == [1] * 12
    assert [path and path.name for path in drawing.externals.values()] == ["pipes.dxf", None]


@pytest.mark.parametrize("turn", [0, 45])
def test_neighbours_that_share_long_lines_count_apart_whatever_is_chosen(tmp_path, turn):
    document = ezdxf.readfile(CASES / "counts/lockers.dxf")
    for entity in document.modelspace():
        entity.rotate_z(math.radians(turn))
    document.saveas(tmp_path / "lockers.dxf")
    takeoff = rendscope.Takeoff(tmp_path / "lockers.dxf")
    takeoff.add_examples(*rendscope.load_examples(CASES / "counts/locker.json"))
    takeoff.copies = takeoff.search(0.9, None)
    assert len(takeoff.counted()) == 8
    takeoff.accept(takeoff.items()[:3])
    takeoff.reject(takeoff.items()[4:5])
    assert len(takeoff.counted()) == 7
    takeoff.detections = [replace(copy, label="cabinet") for copy in takeoff.copies.found]
    assert Counter(item.label for item in takeoff.counted()) == {"locker": 7}


@pytest.mark.parametrize(
    "name", ["labelled-plans/three-bed-flat.dxf", "dxf-floorplans/proxymix/MediaLab/building.dxf"]
)
def test_a_take_off_of_a_real_plan_counts_what_detect_finds_also_once_it_is_accepted(data, name, tmp_path):
    takeoff = rendscope.Takeoff(data / name)
    takeoff.run(device="cpu")
    for threshold in (0.05, 0.5):
        found = sorted((d.label, d.box) for d in takeoff.detections if d.score >= threshold)
        assert sorted((item.label, item.box) for item in takeoff.counted(threshold)) == found
    takeoff.accept(takeoff.counted()[::2])
    rendscope.Workspace.of(takeoff).save(tmp_path / "job.rendscope")
    rendscope.Workspace.load(tmp_path / "job.rendscope").drawings[0].lay_on(takeoff)
    assert sorted((item.label, item.box) for item in takeoff.counted()) == found
