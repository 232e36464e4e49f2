"""No command loses a file that is the user's, or the output that it was asked for."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import ezdxf
import pytest
import trimesh

import rendscope
from rendscope.runtime.own_files import LIST_NAME
from rendscope_app.cli.main import main

EACH = "reconstruct job --each --method hull --points 50 -o"
DRAW = "draw job/box.obj --size 64 -o"


@pytest.fixture(autouse=True)
def job(tmp_path, monkeypatch, svg):
    monkeypatch.chdir(tmp_path)
    Path("job/cad").mkdir(parents=True)
    trimesh.creation.box([3, 2, 1]).export("job/box.obj")
    svg('<path id="a" d="M0 0l6 3v-3l-6 3z"/><path id="b" d="M20 0h5v9h-2z"/>', name="plan.svg")


def status(call):
    try:
        return main(call.split())
    except SystemExit as stop:
        return stop.code


def test_each_never_replaces_the_users_mesh(capsys):
    trimesh.creation.icosphere().export("job/cad/box.stl")
    theirs = Path("job/cad/box.stl").read_bytes()
    assert status(f"{EACH} job/cad --format stl") == 2
    assert "job/cad/box.stl would be replaced" in capsys.readouterr().err
    assert Path("job/cad/box.stl").read_bytes() == theirs


@pytest.mark.parametrize("out", ["clouds", "job/cad", "job"])
def test_each_replaces_its_own_output_even_after_a_move(out, tmp_path_factory, monkeypatch, capsys):
    assert status(f"{EACH} {out}") == 0
    monkeypatch.chdir(shutil.copytree(".", tmp_path_factory.mktemp("moved") / "here"))
    assert status(f"{EACH} {out} --points 70") == 0
    assert [len(trimesh.load(path).vertices) for path in Path().rglob("*.ply")] == [70]
    assert capsys.readouterr().err == ""


def test_each_leaves_an_output_that_was_edited_and_does_the_rest(cache):
    assert status(f"{EACH} clouds") == 0
    edited = Path("clouds/box.ply").read_bytes()[:-8] + bytes(8)
    Path("clouds/box.ply").write_bytes(edited)
    shutil.copy("job/box.obj", "job/crate.obj")
    assert status(f"{EACH} clouds") == 2
    assert Path("clouds/box.ply").read_bytes() == edited
    assert Path("clouds/crate.ply").exists()


def test_each_names_the_users_documents_in_its_output_folder(capsys):
    shutil.copy("job/box.obj", "job/cad/crate.obj")
    assert status(f"{EACH} job/cad") == 0
    assert "job/cad/crate.obj: passed over" in capsys.readouterr().err


@pytest.mark.parametrize("call", [EACH, DRAW])
def test_the_same_call_works_on_outputs_that_have_lost_their_list(call):
    assert status(f"{call} out") == 0
    Path("out", LIST_NAME).unlink()
    assert status(f"{call} out") == 0


def test_draw_writes_nothing_beside_the_users_view():
    Path("job/cad/top.png").write_bytes(b"a scan")
    assert status(f"{DRAW} job/cad") == 2
    assert {path.name: path.read_bytes() for path in Path("job/cad").iterdir()} == {"top.png": b"a scan"}


def test_draw_replaces_its_own_views():
    assert status(f"{DRAW} views") == 0
    lines = Path("views/top.png").read_bytes()
    assert status(f"{DRAW} views --style silhouette") == 0
    assert Path("views/top.png").read_bytes() != lines


@pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are for Linux")
@pytest.mark.parametrize(("call", "expected"), [("desktop", 2), ("desktop --remove", 1)])
def test_a_desktop_entry_that_was_edited_stays(call, expected, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert status("desktop") == 0
    Path("applications/rendscope.desktop").write_text("[Desktop Entry]\nName=Mine\n")
    assert status(call) == expected
    assert "Mine" in Path("applications/rendscope.desktop").read_text()


def test_a_read_only_output_is_refused_before_any_work(capsys):
    Path("out.csv").write_text("signed off")
    Path("out.csv").chmod(0o444)
    assert status("detect plan.svg -o out.csv") == 2
    assert capsys.readouterr() == ("", "rendscope: out.csv: the file is read-only\n")


@pytest.mark.parametrize("more", ["", "--examples all.json"])
def test_saving_examples_again_keeps_the_earlier_classes(more):
    find = "find plan.svg --threshold 1 --save-examples all.json"
    assert status(f"{find} --like a --label valve") == 0
    for _ in range(2):
        assert status(f"{find} --like b --label tap {more}") == 0
    assert [each.label for each in rendscope.load_examples("all.json")] == ["valve", "tap"]


def test_examples_never_replace_another_json_file():
    Path("all.json").write_text('{"costs": 1}')
    assert status("find plan.svg --like a --save-examples all.json") == 1
    assert Path("all.json").read_text() == '{"costs": 1}'


@pytest.mark.parametrize(
    ("call", "written"),
    [
        ("detect plan.svg missing.svg plan.svg --json -o out.csv", "out.csv"),
        ("find plan.svg --like a --threshold 1 --json -o out.json", "out.json"),
        (f"{EACH} out --json", "out/crate.ply"),
    ],
)
def test_the_output_is_written_after_the_reader_has_gone(call, written, monkeypatch):
    shutil.copy("job/box.obj", "job/crate.obj")
    for name in ("stdout", "stderr"):
        reader, writer = os.pipe()
        os.close(reader)
        monkeypatch.setattr(sys, name, open(writer, "w", 1))  # noqa: SIM115
    assert status(call) == ("missing" in call)
    assert Path(written).stat().st_size


@pytest.mark.skipif(sys.platform != "linux", reason="needs a shell and /dev/full")
@pytest.mark.parametrize(("redirect", "expected"), [(">&- 2>&-", 0), (">/dev/full", 1)])
def test_the_output_is_written_with_no_usable_stdout(redirect, expected):
    call = f'"$0" -m rendscope_app find plan.svg --like a --threshold 1 --json -o out.csv {redirect}'
    assert subprocess.run(["sh", "-c", call, sys.executable]).returncode == expected
    assert Path("out.csv").exists()


def test_a_read_only_library_is_not_updated():
    assert status("index job -o job.library") == 0
    before = Path("job.library").read_bytes()
    Path("job.library").chmod(0o444)
    shutil.copy("job/box.obj", "job/crate.obj")
    assert status("index job -o job.library") == 1
    assert Path("job.library").read_bytes() == before


@pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are for Linux")
@pytest.mark.parametrize("call", ["desktop", "desktop --remove"])
def test_the_first_releases_desktop_entry_is_rendscopes_own(call, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    for folder, name in (("applications", "rendscope.desktop"), ("mime/packages", "rendscope.xml")):
        Path(folder).mkdir(parents=True)
        shutil.copy(Path(__file__).parents[1] / "cases" / "desktop-0.1.0" / name, folder)
    assert status(call) == 0
    assert not any("/opt/rendscope" in path.read_text() for path in Path("applications").glob("*.desktop"))


def test_an_external_reference_is_an_input_too(capsys):
    walls, plan = ezdxf.new(), ezdxf.new()
    walls.modelspace().add_circle((0, 0), 9)
    walls.saveas("walls.dxf")
    plan.add_xref_def("walls.dxf", "walls")
    plan.modelspace().add_blockref("walls", (0, 0))
    plan.saveas("plan.dxf")
    theirs = Path("walls.dxf").read_bytes()
    assert status("find plan.dxf --box -10,-10,10,10 -o walls.dxf") == 2
    assert "walls.dxf: the output would replace an input" in capsys.readouterr().err
    assert Path("walls.dxf").read_bytes() == theirs
