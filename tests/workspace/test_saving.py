import json
import os

import pytest

import rendscope
from rendscope import Measure, Workspace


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
