import json
import os
import re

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
