"""Whatever is left out that could change an answer is said on stderr, in the JSON, and to Python."""

import json
import os
import re
import shutil
from pathlib import Path

import ezdxf
import pytest
from PIL import Image

import rendscope
from rendscope.workspace.saving import Entry
from rendscope_app.cli.main import main

MISSING = "external reference walls.dxf (not in the drawing's folder)"


@pytest.fixture(autouse=True)
def job(tmp_path, monkeypatch):
    """A plan that lacks its walls, and a whole one with things that are skipped to no harm."""
    monkeypatch.chdir(tmp_path)
    Path("job").mkdir()
    plan = ezdxf.new()
    space = plan.modelspace()
    space.add_lwpolyline([(0, 0), (6, 0), (6, 3), (0, 3)], close=True)
    space.add_text("Kitchen")
    space.add_point((1, 1))
    space.add_xline((0, 0), (1, 0))
    plan.layers.add("old").off()
    space.add_line((0, 0), (1, 1), {"layer": "old"})
    plan.paperspace().add_line((0, 0), (1, 1))
    plan.saveas("job/whole.dxf")
    plan.add_xref_def("walls.dxf", "walls")
    space.add_blockref("walls", (0, 0))
    plan.saveas("job/plan.dxf")


def run(capsys, *words):
    assert main([*words, "--json"]) == 0
    out, err = capsys.readouterr()
    return [json.loads(line) for line in out.splitlines()], err


@pytest.mark.parametrize(
    "call",
    [
        "info job/plan.dxf",
        "detect job/plan.dxf",
        "detect job/plan.dxf -o marked.svg",
        "find job/plan.dxf --box -1,-1,7,4 --threshold 1",
        "features job/plan.dxf -o features.npz",
    ],
)
def test_a_missing_reference_is_named(call, capsys):
    (record,), err = run(capsys, *call.split())
    assert record["left_out"] == [{"file": "job/plan.dxf", "what": MISSING, "count": 1}]
    assert err == f"rendscope: note: job/plan.dxf: left out {MISSING}\n"


def test_export_names_a_missing_reference(capsys):
    with rendscope.collect_omissions():
        rendscope.Workspace.of(rendscope.Takeoff("job/plan.dxf")).save("job.rendscope")
    _, err = run(capsys, "export", "job.rendscope", "-o", "out.json")
    assert MISSING in err
    assert json.loads(Path("out.json").read_text())["left_out"][0]["what"] == MISSING


def test_what_cannot_change_the_answer_is_not_mentioned(capsys):
    (record,), err = run(capsys, "info", "job/whole.dxf")
    assert len(record["skipped"]) == 4
    assert "left_out" not in record
    assert err == ""


def test_a_drawing_that_is_only_a_scan_says_so(svg, capsys):
    Image.new("L", (8, 8)).save("scan.png")
    (record,), _ = run(capsys, "info", str(svg('<image href="scan.png" width="8" height="8"/>')))
    assert (
        record["left_out"][0]["what"] == "picture (the drawing has no strokes, and pixels are not analysed)"
    )


@pytest.mark.parametrize("paths", [["job/purged.dxf"], ["job"]], ids=["cache", "journal"])
def test_a_kept_result_says_the_same(paths, cache, capsys, monkeypatch):
    plan = ezdxf.readfile("job/whole.dxf")
    plan.modelspace().add_blockref("purged", (0, 0))
    plan.saveas("job/purged.dxf")
    os.remove("job/plan.dxf")
    first = run(capsys, "detect", *paths)
    assert "block that is not in the file" in first[1]
    monkeypatch.setattr("rendscope.readers.read", None)
    assert run(capsys, "detect", *paths) == first


def test_a_folder_names_what_it_passed_over(capsys, monkeypatch):
    os.remove("job/plan.dxf")
    for name in ("job/ground.DGN", "job/notes.txt", "job/site.jpg", "job/.lock.dgn"):
        Path(name).touch()
    for name in ("elsewhere", "job/locked", "job/empty"):
        Path(name).mkdir()
    Path("job/linked").symlink_to("../elsewhere")
    Path("job/latest").symlink_to("empty")
    Path("job/unplugged").symlink_to("../nowhere")
    scandir = os.scandir

    def locked(path):
        """File modes would not stop the superuser."""
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", locked)
    (record,), err = run(capsys, "detect", "job")
    expected = ["job/ground.DGN", "job/linked", "job/locked", "job/unplugged"]
    assert sorted(each["file"] for each in record["left_out"]) == expected
    assert sorted(line.split(": ")[2] for line in err.splitlines()) == expected


def test_many_files_of_one_type_take_one_line(capsys):
    os.remove("job/plan.dxf")
    for number in range(50):
        Path(f"job/{number}.dgn").touch()
    (record,), err = run(capsys, "detect", "job")
    assert len(record["left_out"]) == 50
    assert err.count("\n") == 1
    assert "and 40 more" in err


def test_python_gets_a_warning_or_the_list():
    with pytest.warns(rendscope.OmissionWarning, match="walls.dxf"):
        rendscope.detect("job/plan.dxf")
    Path("job/ground.dgn").touch()
    with rendscope.collect_omissions() as left_out:
        plan, whole = rendscope.detect_each(["job"], jobs=1)
    assert list(plan.left_out) == [("job/plan.dxf", MISSING, 1)]
    assert not whole.left_out
    assert [each.file for each in left_out] == ["job/ground.dgn", "job/plan.dxf"]


@pytest.fixture
def assembly():
    """Of two members, one of which is missing."""
    cases = Path(__file__).parents[1] / "cases" / "parts"
    shutil.copy(cases / "member.stp", "job")
    head, rest = (cases / "assembly.stp").read_text().split("DATA;")
    body, tail = rest.rsplit("ENDSEC;", 1)
    second = re.sub(r"#(\d+)", r"#9000\1", body).replace("member.stp", "lid.stp")
    Path("job/all.stp").write_text(f"{head}DATA;{body}{second}ENDSEC;{tail}")


@pytest.mark.parametrize(
    "call",
    [
        "info",
        "detect",
        "classify",
        "draw --size 64 -o views",
        "reconstruct --method hull --points 9 -o a.ply",
    ],
)
def test_a_missing_member_is_named(call, assembly, capsys):
    (record,), err = run(capsys, *call.split(), "job/all.stp")
    assert record["left_out"] == [
        {"file": "job/all.stp", "what": "lid.stp is not in the assembly's folder", "count": 1}
    ]
    assert "lid.stp" in err


def test_a_folder_of_views_names_the_view_that_it_did_not_use(sample, capsys):
    shutil.copytree(sample["aeroplane"], "views")
    for name in ("back.pdf", "front.pdf", "left.heic", "model.stl", "notes.txt"):
        Path("views", name).touch()
    (record,), _ = run(capsys, "info", "views")
    assert [each["file"] for each in record["left_out"]] == ["views/back.pdf", "views/left.heic"]


@pytest.mark.parametrize(
    "call", ["index job -o job.library", "reconstruct job --each --method hull -o clouds"]
)
def test_a_batch_of_documents_says_the_same_when_it_has_nothing_to_do(call, assembly, sample, cache, capsys):
    for name in ("plan.dxf", "whole.dxf"):
        Path("job", name).unlink()
    shutil.copytree(sample["aeroplane"], "job/views")
    Path("job/views/back.dgn").touch()
    for _ in range(2):
        records, err = run(capsys, *call.split())
        named = [each["file"] for record in records for each in record.get("left_out", [])]
        assert named == ["job/all.stp", "job/views/back.dgn"]
        assert err.count("\n") == 2


@pytest.mark.parametrize("more", [[], ["--compare", "plans", "sesyd"]], ids=["window", "comparison"])
def test_a_snapshot_names_a_missing_reference(more, capsys):
    (record,), err = run(capsys, "snapshot", "job/plan.dxf", "-o", "window.png", *more)
    assert [each["what"] for each in record["left_out"]] == [MISSING]
    assert err.count(MISSING) == 1


def test_export_names_a_part_that_it_does_not_count(sample, capsys):
    workspace = rendscope.Workspace.of(rendscope.Takeoff("job/whole.dxf"))
    workspace.entries.append(Entry(sample["block"]))
    workspace.save("job.rendscope")
    (record,), _ = run(capsys, "export", "job.rendscope")
    assert [Path(each["file"]).name for each in record["left_out"]] == ["block.step"]


def test_export_names_the_choices_that_do_not_fit(svg, capsys):
    takeoff = rendscope.Takeoff(svg('<path d="M0 0H9V5"/>'))
    takeoff.add("pipe", [0], [1])
    rendscope.Workspace.of(takeoff).save("job.rendscope")
    svg('<circle r="4"/>')
    (record,), _ = run(capsys, "export", "job.rendscope")
    assert [each["count"] for each in record["left_out"] if "choice" in each["what"]] == [2]
