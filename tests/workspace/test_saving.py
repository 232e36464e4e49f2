import json
import os
import re

import ezdxf
import numpy as np
import pytest

import rendscope
from rendscope import Measure, Workspace
from rendscope.runtime import trust


@pytest.fixture
def saved(takeoff, tmp_path):
    """The valve at (0, 0) is a tap, and the one at (40, 0) is rejected."""
    items = sorted(takeoff.items(), key=lambda item: item.box)
    takeoff.accept(items[:1], "tap")
    takeoff.reject(items[-1:])
    takeoff.change(measures=(Measure(((0, 0), (3, 4))),), mm_per_unit=2.0)
    Workspace.of(takeoff, threshold=0.7).save(tmp_path / "job.rendscope")
    return tmp_path / "job.rendscope"


def reopened(path):
    takeoff, notice = Workspace.load(path).drawings[0].open()
    takeoff.copies = takeoff.search(0.9, None)
    return takeoff, sorted((item.label, round(item.box[0])) for item in takeoff.counted()), notice


def test_a_workspace_comes_back_whole_when_its_folder_is_moved(saved, tmp_path_factory):
    moved = saved.parent.rename(tmp_path_factory.mktemp("elsewhere") / "Büro 2") / saved.name
    takeoff, counted, notice = reopened(moved)
    assert counted == [("tap", 0), ("valve", 0), ("valve", 20), ("valve", 20)]
    assert takeoff.size_of(takeoff.review.measures[0], "mm") == "10.00 mm"
    assert (Workspace.load(moved).threshold, notice, takeoff.unsaved) == (0.7, "", False)


def test_a_changed_file_is_reported_and_keeps_the_choices_that_fit(saved, plan):
    plan([(60, 30), (45, 0), (0, 0)])  # the handles change too
    _, counted, notice = reopened(saved)
    assert counted == [("tap", 0), ("valve", 45), ("valve", 60)]
    assert "has changed" in notice and "1 of 2 choices" in notice


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_workspace_that_an_editor_has_saved_opens(saved, encoding):
    before = reopened(saved)[1]
    saved.write_text(json.dumps(json.loads(saved.read_text()), indent=2), encoding, newline="\r\n")
    assert reopened(saved)[1] == before


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text.replace('"format": 1', '"format": 2'), "newer Rendscope"),
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: text.replace('"accepted"', '"maybe"'), "damaged"),
        (
            lambda text: text.replace("[[0.0, 0.0], [3.0, 4.0]]", "[]").replace("[[0, 0], [3, 4]]", "[]"),
            "damaged",
        ),
        (lambda text: text.replace("0.7", "1" + "0" * 400), "damaged"),
        (lambda text: re.sub(r'"mm_per_unit": [^,]+', '"mm_per_unit": 1e300', text), "damaged"),
        (lambda text: text.replace('"sources"', '"other"'), "damaged"),
        (lambda text: "[]", "not a Rendscope workspace"),
    ],
)
def test_a_newer_or_damaged_workspace_is_refused(saved, spoil, cause):
    saved.write_text(spoil(saved.read_text()))
    with pytest.raises(rendscope.FormatError, match=cause):
        Workspace.load(saved)


def test_a_full_disk_leaves_the_old_workspace(saved, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        Workspace([]).save(saved)
    assert saved.read_bytes() == before and len(list(saved.parent.iterdir())) == 2


@pytest.fixture
def become(tmp_path_factory, monkeypatch):
    """Makes the test another user."""
    homes = tmp_path_factory.mktemp("homes")
    return lambda user: monkeypatch.setattr(trust, "user_state_path", lambda *_, **__: homes / user)


@pytest.fixture
def apart(saved, become):
    """Ann's workspace, in a folder beside the drawing."""
    become("ann")
    Workspace.load(saved).save(path := saved.parent / "jobs" / "job.rendscope")
    return path


def test_ones_own_workspace_opens_its_files_wherever_it_is_moved(apart, tmp_path_factory):
    assert len(reopened(apart)[1]) == 4
    assert len(reopened(apart.rename(tmp_path_factory.mktemp("desk") / "b.rendscope"))[1]) == 4


def test_anothers_workspace_opens_what_is_in_its_folder_and_asks_once_for_the_rest(saved, apart, become):
    become("bob")
    assert len(reopened(saved)[1]) == 4
    with pytest.raises(trust.OutsideError) as raised:
        Workspace.load(apart)
    assert raised.value.paths == [saved.resolve().with_name("plan.dxf")]
    Workspace.load(apart, outside=True)
    assert len(reopened(apart)[1]) == 4


def test_saving_keeps_the_work_on_what_was_left_out_and_does_not_allow_it(apart, become):
    become("bob")
    workspace = Workspace.load(apart, outside=False)
    assert not workspace.entries
    workspace.save(apart)
    with pytest.raises(trust.OutsideError):
        Workspace.load(apart)
    become("ann")
    assert reopened(apart)[1][0] == ("tap", 0)


@pytest.mark.parametrize("way", ["edited link", "symbolic link", "page", "model"])
def test_a_workspace_that_comes_back_changed_does_not_lead_outside(saved, way, tmp_path_factory, monkeypatch):
    (secret := tmp_path_factory.mktemp("private") / "secret.dxf").touch()
    back, record = tmp_path_factory.mktemp("inbox") / saved.name, json.loads(saved.read_text())
    file = record["files"][0]
    link = [str(secret), str(secret), file["path"][2]]
    if way == "symbolic link":
        saved.with_name("plan.dxf").unlink()
        back.with_name("plan.dxf").symlink_to(secret)
    elif way == "model":
        record["model"] = link
    else:
        file |= {"pages": [link]} if way == "page" else {"path": link}
    back.write_text(json.dumps(record))
    asked, lstat = [], os.lstat
    monkeypatch.setattr(os, "lstat", lambda path: asked.append(str(path)) or lstat(path))
    with pytest.raises(trust.OutsideError):
        Workspace.load(back)
    assert str(secret) not in asked or way == "symbolic link"


def test_choices_that_do_not_fit_outlast_saving_and_come_back(saved, plan):
    for places in ([(0, 0), (20, 0)], []):
        plan(places)
        Workspace.of(reopened(saved)[0]).save(saved)
    plan()
    takeoff, counted, _ = reopened(saved)
    assert counted == [("tap", 0), ("valve", 0), ("valve", 20), ("valve", 20)]
    assert not takeoff.review.unplaced


def host_of(folder, at=(0, 0)):
    """A drawing that shows plan.dxf as an external reference, inside a wall of its own."""
    document = ezdxf.new(units=4)
    document.add_xref_def("plan.dxf", "plan")
    document.modelspace().add_blockref("plan", at)
    document.modelspace().add_lwpolyline(
        np.add([(-30, -30), (130, -30), (130, 70), (-20, 90)], at), close=True
    )
    document.saveas(folder / "host.dxf")
    return folder / "host.dxf"


@pytest.mark.parametrize("at", [(0, 0), (20, 7)], ids=["in place", "moved meanwhile"])
def test_saving_while_an_external_reference_is_away_keeps_its_choices(plan, tmp_path, at):
    reference, job = plan(), tmp_path / "job.rendscope"
    takeoff = rendscope.Takeoff(host_of(tmp_path))
    takeoff.add("valve", *takeoff.drawing.placements("valve"))
    takeoff.change(measures=(Measure(((0, 0), (3, 4))),))
    Workspace.of(takeoff).save(job)
    reference.unlink()
    host_of(tmp_path, at)
    takeoff, counted, notice = reopened(job)
    assert not counted and "0 of 5 choices" in notice
    takeoff.rename("valve", "tap")
    Workspace.of(takeoff).save(job)
    plan()
    takeoff, counted, _ = reopened(job)
    assert counted == [("tap", x + at[0]) for x in (0, 0, 20, 20, 40)]
    assert takeoff.review.measures[0].points[0] == pytest.approx(at)


def move(path, x, y):
    document = ezdxf.readfile(path)
    for entity in document.modelspace():
        entity.translate(x, y, 0)
    document.saveas(path)


@pytest.mark.parametrize(
    "x", [10, 20, -3e6], ids=["a little", "by the valves' spacing", "to survey coordinates"]
)
def test_a_drawing_that_has_moved_keeps_its_choices_measures_and_limit(saved, x):
    takeoff = reopened(saved)[0]
    takeoff.change(area=(-5, -5, 60, 20))
    Workspace.of(takeoff).save(saved)
    move(takeoff.path, x, 0)
    takeoff, counted, notice = reopened(saved)
    assert counted == [("tap", x), ("valve", 20 + x)]
    assert np.ravel(takeoff.review.measures[0].points) == pytest.approx([x, 0, x + 3, 4])
    assert takeoff.review.area == pytest.approx((x - 5, -5, x + 60, 20))
    assert "has moved" in notice


def test_measures_move_with_a_drawing_that_has_no_choices(plan, tmp_path):
    takeoff = rendscope.Takeoff(plan())
    takeoff.change(measures=(Measure(((0, 0), (3, 4))),))
    Workspace.of(takeoff).save(tmp_path / "job.rendscope")
    move(takeoff.path, 0.5, -7)
    assert reopened(tmp_path / "job.rendscope")[0].review.measures[0].points[1] == pytest.approx((3.5, -3))


def test_a_workspace_with_no_landmarks_follows_a_move_by_its_choices(saved):
    record = json.loads(saved.read_text())
    del record["files"][0]["review"]["landmarks"], record["files"][0]["review"]["unplaced"], record["id"]
    saved.write_text(json.dumps(record))
    move(saved.with_name("plan.dxf"), 10, 0)
    assert reopened(saved)[1] == [("tap", 10), ("valve", 10), ("valve", 30), ("valve", 30)]


def test_a_choice_whose_symbol_is_gone_does_not_move_to_a_twin(takeoff, plan, tmp_path):
    takeoff.accept([min(takeoff.items(), key=lambda item: item.box)], "tap")
    Workspace.of(takeoff).save(tmp_path / "job.rendscope")
    plan([(20, 0), (40, 0), (0, 30), (20, 30)])
    assert {label for label, _ in reopened(tmp_path / "job.rendscope")[1]} == {"valve"}


def valve_at(takeoff, x, y):
    return [item for item in takeoff.items() if (round(item.box[0]), round(item.box[1])) == (x, y)]


def test_two_programs_that_save_one_workspace_keep_each_others_work(saved):
    ann, bob = reopened(saved)[0], reopened(saved)[0]
    ann.accept(valve_at(ann, 20, 0), "cock")
    ann.reopen(valve_at(ann, 40, 0))
    bob.reject(valve_at(bob, 0, 30))
    bob.change(measures=(*bob.review.measures, Measure(((0, 0), (6, 8)))))
    assert [Workspace.of(each).save(saved) for each in (ann, bob, ann)] == [False, True, True]
    takeoff, counted, _ = reopened(saved)
    assert counted == [("cock", 20), ("tap", 0), ("valve", 20), ("valve", 40)]
    assert [measure.length for measure in takeoff.review.measures] == [5, 10]


def test_a_file_and_a_setting_that_were_saved_elsewhere_are_kept(saved, plan):
    first, second = Workspace.load(saved), Workspace.load(saved)
    first.entries += Workspace.of(rendscope.Takeoff(plan(name="more.dxf"))).entries
    first.threshold, second.likeness = 0.3, 0.8
    first.save(saved)
    second.save(saved)
    merged = Workspace.load(saved)
    assert [entry.path.name for entry in merged.entries] == ["plan.dxf", "more.dxf"]
    assert (merged.threshold, merged.likeness) == (0.3, 0.8)


@pytest.mark.parametrize(("prefer", "label"), [("mine", "bob's"), ("theirs", "ann's")])
def test_two_choices_about_one_item_need_a_decision(saved, prefer, label):
    ann, bob = reopened(saved)[0], reopened(saved)[0]
    ann.accept(valve_at(ann, 20, 0), "ann's")
    bob.accept(valve_at(bob, 20, 0), "bob's")
    Workspace.of(ann).save(saved)
    before = saved.read_bytes()
    with pytest.raises(rendscope.ConflictError, match="an item of plan"):
        Workspace.of(bob).save(saved)
    assert saved.read_bytes() == before
    Workspace.of(bob).save(saved, prefer)
    assert reopened(saved)[1][0] == (label, 20)


def test_another_workspace_that_took_the_name_costs_this_one_no_work(saved):
    own = reopened(saved)[0]
    Workspace.of(rendscope.Takeoff(own.path)).save(saved)
    Workspace.of(own).save(saved)
    assert reopened(saved)[1][0] == ("tap", 0)


def test_classes_that_are_switched_off_do_not_count(saved):
    workspace = Workspace.load(saved)
    workspace.window["hidden_classes"] = ["valve"]
    workspace.save(saved)
    Workspace.of(reopened(saved)[0]).save(saved)
    assert reopened(saved)[1] == [("tap", 0)]


def test_one_choice_that_is_still_in_place_does_not_hold_back_those_that_moved(plan, tmp_path):
    job = tmp_path / "job.rendscope"
    plan()
    takeoff = rendscope.Takeoff(host_of(tmp_path))
    takeoff.add("valve", *takeoff.drawing.placements("valve"))
    takeoff.add("wall", np.argsort(takeoff.lengths)[-1:])
    Workspace.of(takeoff).save(job)
    record = json.loads(job.read_text())
    del record["files"][0]["review"]["landmarks"]  # as the first release saved it
    job.write_text(json.dumps(record))
    move(tmp_path / "plan.dxf", 7, 0)
    assert reopened(job)[1] == [*(("valve", x) for x in (7, 7, 27, 27, 47)), ("wall", -30)]


def test_a_drawing_that_has_become_empty_costs_no_choice(saved, plan):
    ezdxf.new().saveas(saved.with_name("plan.dxf"))
    Workspace.of(reopened(saved)[0]).save(saved)
    plan()
    assert reopened(saved)[1][0] == ("tap", 0)
