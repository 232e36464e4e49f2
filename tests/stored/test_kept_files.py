"""A file of each of Rendscope's own formats, as version 1 wrote it. These files must never be made again."""

import re
import shutil

import numpy as np
import pytest

import rendscope
from tests.fuzzing import STORED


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
