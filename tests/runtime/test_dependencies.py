"""A kept result falls with any file that its document pulls in, or would if it were there."""

import json
import shutil
from pathlib import Path

import ezdxf
import pytest
import trimesh
from PIL import Image, ImageFilter

import rendscope
from rendscope_app.cli.main import main

CASES = Path(__file__).parents[1] / "cases"
pytestmark = pytest.mark.filterwarnings("ignore::rendscope.omissions.OmissionWarning")


def drawing(path, *boxes, link=None):
    document = ezdxf.new()
    for x0, y0, x1, y1 in boxes:
        document.modelspace().add_lwpolyline([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], close=True)
    if link:
        document.add_xref_def(link, "link")
        document.modelspace().add_blockref("link", (0, 0))
    path.parent.mkdir(exist_ok=True)
    document.saveas(path)


# Each makes a document, and returns the change. Links are in hidden files, which are no documents themselves.
def reference(job, sample):
    drawing(job / "sheet.dxf", (0, 0, 90, 40), link=".middle.dwg")
    drawing(job / ".middle.dxf", link=".refs/top.dwg")
    drawing(job / ".refs" / "top.dxf", (0, 60, 90, 80))
    return lambda: drawing(job / ".refs" / "top.dxf", (0, 60, 90, 90))


def missing_reference(job, sample):
    drawing(job / "sheet.dxf", (0, 0, 90, 40), (0, 60, 90, 80), link=r"C:\jobs\.side.dwg")
    return lambda: drawing(job / ".SIDE.DXF", (120, 0, 140, 40))


def member(job, sample):
    (job / "all.stp").write_text(
        (CASES / "parts" / "assembly.stp").read_text().replace("member.stp", ".a.stp")
    )
    shutil.copy(sample["block"], job / ".A.stp")
    return lambda: shutil.copy(CASES / "faults" / "parts" / "zipped.stpZ", job / ".A.stp")


def buffer(job, sample):
    def write(*extents):
        files = trimesh.creation.box(extents).export(file_type="gltf", merge_buffers=True)
        (job / ".data" / "shape.dat").write_bytes(files["gltf_buffer.bin"])
        return files["model.gltf"].replace(b"gltf_buffer.bin", b".data/shape.dat")

    (job / ".data").mkdir()
    (job / "box.gltf").write_bytes(write(1, 2, 3))
    return lambda: write(1, 2, 5)


def camera_image(job, sample):
    shutil.copytree(CASES / "stored" / "cameras", job / "images")
    cameras = json.loads((job / "images" / "cameras.json").read_text())
    for row in cameras["cameras"]:
        row.update({key: f"images/{row[key]}" for key in ("image", "mask") if key in row})
    (job / "cameras.json").write_text(json.dumps(cameras))
    first = job / cameras["cameras"][0].get("mask", cameras["cameras"][0]["image"])
    return lambda: Image.open(first).convert("L").filter(ImageFilter.MaxFilter(3)).save(first)


@pytest.fixture(
    params=[reference, missing_reference, member, buffer, camera_image], ids=lambda make: make.__name__
)
def change(request, tmp_path, sample):
    (job := tmp_path / "here" / "job").mkdir(parents=True)
    return request.param(job, sample)


def test_index_reads_a_document_again_only_when_a_linked_file_changes(change, tmp_path):
    def counts(place):
        report = rendscope.index(tmp_path / place / "job", tmp_path / place / "job" / "a.library", jobs=0)
        return {name: number for name, number in report.counts.items() if number}

    assert counts("here") == {"added": 1}
    assert counts("here") == {"unchanged": 1}
    shutil.copytree(tmp_path / "here", tmp_path / "there")
    assert counts("there") == {"unchanged": 1}
    change()
    assert counts("here") == {"updated": 1}
    assert counts("here") == {"unchanged": 1}


def test_each_makes_a_cloud_again_only_when_a_linked_file_changes(change, tmp_path, cache):
    def written():
        call = ["reconstruct", "--each", str(tmp_path / "here" / "job"), "-o", str(tmp_path / "out")]
        assert main([*call, "--method", "hull", "--points", "200"]) == 0
        (cloud,) = (tmp_path / "out").glob("*.ply")
        return cloud.stat().st_mtime_ns, cloud.read_bytes()

    first = written()
    assert written() == first
    change()
    assert written()[1] != first[1]


def test_calibrated_views_have_their_documented_fields(tmp_path, capsys):
    folder = CASES / "stored" / "cameras"
    assert main(["reconstruct", str(folder), "-o", str(tmp_path / "a.ply"), "--points", "200", "--json"]) == 0
    for view in json.loads(capsys.readouterr().out)["views"]:
        assert Path(view["file"]).with_suffix("") == folder / view["view"]
        assert (view["page"], view["turn"], view["flip"]) == (1, 0, False)
