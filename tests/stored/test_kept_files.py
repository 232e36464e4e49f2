"""A file of each of Rendscope's own formats, as version 1 wrote it. These files must never be made again."""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import rendscope
from tests.fuzzing import STORED, nearest_to_first


@pytest.fixture
def kept(tmp_path):
    return shutil.copytree(STORED, tmp_path / "moved here")


def test_workspace(kept):
    workspace = rendscope.Workspace.load(kept / "room.rendscope")
    takeoff, notice = workspace.drawings[0].open()
    assert [(item.label, item.status, item.sources) for item in takeoff.items()] == [
        ("stool", "accepted", ("stool",))
    ]
    assert (workspace.threshold, takeoff.mm_per_unit, notice) == (0.6, 10, "")
    assert takeoff.review.measures[0].area == 400 * 300 / 2


def test_examples(kept):
    (found,) = rendscope.Finder(kept / "room.svg").find(rendscope.load_examples(kept / "examples.json"))
    assert (found.label, found.box) == ("step", (200, 100, 260, 130))


def test_corrections(kept):
    """The plate is 400 by 300 by 100, and is cropped to 200 high."""
    points = rendscope.reconstruct(kept / "plate", method="hull").points
    assert np.ptp(points, axis=0) == pytest.approx([1, 0.5, 0.25], abs=0.01)


def test_model(kept):
    """Its weights are random."""
    analysis = rendscope.analyse(kept / "room.svg", kept / "model.safetensors")
    assert analysis.classes == ("stool", "step")
    assert [stage.shape for stage in analysis.stages] == [(4 + 4 + 4, 4)] * 2


def test_library(kept, monkeypatch):
    """The kept model stands in for its embedder, which only a query from a file would load."""
    monkeypatch.chdir(kept)
    library = rendscope.Library("shapes.library")
    matches = nearest_to_first(library)
    assert [(Path(match.file).name, match.kind) for match in matches] == [
        ("cone.stl", "mesh"),
        ("plate.stl", "mesh"),
    ]
    assert matches[0].score == pytest.approx(1, abs=1e-5) and library.thumbnails([1])[0].startswith(
        b"\x89PNG"
    )
    with closing(sqlite3.connect("shapes.library")) as database:
        database.execute("PRAGMA user_version = 9")
    with pytest.raises(rendscope.FormatError, match="newer Rendscope"):
        rendscope.Library("shapes.library")


@pytest.mark.parametrize(
    ("name", "use"),
    [
        ("room.rendscope", rendscope.Workspace.load),
        ("examples.json", rendscope.load_examples),
        ("plate/front.png.rendscope.json", lambda path: rendscope.reconstruct(path.parent, method="hull")),
        ("model.safetensors", lambda path: rendscope.detect(path.with_name("room.svg"), path)),
    ],
)
def test_a_newer_version_is_refused(kept, name, use):
    (kept / name).write_bytes(re.sub(rb'(format": ?"?)1', rb"\g<1>9", (kept / name).read_bytes()))
    with pytest.raises(rendscope.FormatError, match="newer Rendscope"):
        use(kept / name)


def test_a_review_still_fits_a_file_whose_strokes_are_now_read_otherwise():
    """When this was saved, the closed spline was read as open, and the square 50 to the left of its place."""
    job = Path(__file__).parents[1] / "cases" / "stored" / "reread" / "job.rendscope"
    (pond, first), (square, second) = (entry.open() for entry in rendscope.Workspace.load(job).drawings)
    assert (first, second) == ("", "")
    assert [(item.sources, len(item.curves)) for item in pond.review.choices] == [(("2F",), 4)]
    assert square.review.choices[0].box == pytest.approx((100, 0, 110, 10))
