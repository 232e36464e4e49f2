import csv
import json
import os
import shutil
import subprocess
import sys

import pytest
from PIL import Image

from rendscope.recognition.detecting import detect_each
from rendscope_app.cli.main import main

BAD_FILES = [
    ("missing.svg", None, "no such file"),
    ("empty.dxf", b"", "empty"),
    ("cut.svg", b'<svg><path d="M0 0', "cut short"),
    ("cut.svgz", b"\x1f\x8b\x08\x00", "cut short"),
    ("plan.dxf", b"AC1032\0\0\0", "DWG"),
    ("page.svg", b"<!DOCTYPE html><html></html>", "web page"),
    ("other.svg", b"<gpx/>", "not SVG"),
    ("misnamed.dxf", b"<svg/>", "rename"),
    ("noise.dxf", bytes(range(256)), "not a DXF"),
    ("notes.txt", b"hello", "not a type"),
]


def process(*arguments, **environment):
    return subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, text=True, env=environment or None
    )


@pytest.mark.parametrize("command", ["info", "detect"])
@pytest.mark.parametrize(("name", "content", "cause"), BAD_FILES)
def test_bad_file_gets_one_line_and_the_others_go_on(command, name, content, cause, svg, tmp_path, capsys):
    bad, good = tmp_path / name, svg('<line x2="1"/>')
    if content is not None:
        bad.write_bytes(content)
    assert main([command, str(bad), str(good), "--json"]) == 1
    out, err = capsys.readouterr()
    assert json.loads(out)["file"] == str(good)
    assert (
        err.startswith(f"rendscope: {bad}: ")
        and cause in err.removeprefix(f"rendscope: {bad}: ")
        and err.count("\n") == 1
    )


def test_info(svg, capsys):
    path = str(svg('<g id="Walls"><path d="M1 2h3v4"/></g>', 'width="50mm" viewBox="0 0 100 100"'))
    assert main(["info", path, "--json"]) == 0
    expected = {
        "kind": "drawing",
        "bounds": [1, 2, 4, 6],
        "length": 7,
        "mm_per_unit": 0.5,
        "layers": ["Walls"],
        "skipped": {},
    }
    assert json.loads(capsys.readouterr().out).items() >= expected.items()
    main(["info", path])
    assert "2 × line" in capsys.readouterr().out


def test_detect_prints_and_writes_the_same(sample, tmp_path, capsys):
    path = str(sample["studio"])
    for name in ("out.json", "out.csv"):
        assert main(["detect", path, "--json", "-o", str(tmp_path / name)]) == 0
        printed = json.loads(capsys.readouterr().out)
    assert printed == json.loads((tmp_path / "out.json").read_text())
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) > 30
    assert [(r["label"], float(r["x1"]), r["sources"].split()) for r in rows] == [
        (d["label"], d["box"][2], d["sources"]) for d in printed["detections"]
    ]


@pytest.mark.parametrize(
    "arguments",
    [
        ["detect"],
        ["detcet", "a.svg"],
        ["detect", "a.svg", "-o", "a.doc"],
        ["detect", "a.svg", "--threshold", "50"],
        ["snapshot", "a.svg", "-o", "a.png", "--stage", "nothing"],
    ],
)
def test_wrong_call_exits_2(arguments):
    with pytest.raises(SystemExit, match="2"):
        main(arguments)


def test_output_never_replaces_an_input(svg, tmp_path, capsys):
    path = svg('<line x2="1"/>')
    (tmp_path / "link.csv").hardlink_to(path)
    with pytest.raises(SystemExit, match="2"):
        main(["detect", str(path), "-o", str(tmp_path / "link.csv")])
    assert "replace an input" in capsys.readouterr().err


def test_unknown_model_is_one_line(sample, capsys):
    assert main(["detect", str(sample["house"]), str(sample["studio"]), "--model", "nothing"]) == 1
    assert capsys.readouterr().err.count("\n") == 1


@pytest.mark.parametrize(
    ("command", "heavy"), [("info", {"torch", "numba", "PySide6"}), ("detect", {"PySide6", "dgl"})]
)
def test_commands_load_only_what_they_need(sample, command, heavy):
    code = "import sys; from rendscope_app.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    modules = set(process("-c", code, command, sample["studio"]).stdout.split())
    assert "ezdxf" in modules and not heavy & modules


def test_help_loads_no_large_library():
    modules = {
        line.split()[-1] for line in process("-X", "importtime", "main.py", "--help").stderr.splitlines()
    }
    assert "argparse" in modules and not {"torch", "numba", "PySide6", "scipy", "OCP", "ezdxf"} & modules


@pytest.mark.parametrize("platform", [{}, {"QT_QPA_PLATFORM": "offscreen"}], ids=["no display", "no OpenGL"])
def test_snapshot(sample, tmp_path, platform):
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"} | platform
    done = process(
        "main.py", "snapshot", sample["house"], "-o", tmp_path / "a.png", "--stage", "block2", **environment
    )
    assert done.returncode == 0 and "Traceback" not in done.stderr
    # The sheet's features fill its pane with colours that no widget has.
    assert (
        len(Image.open(tmp_path / "a.png").convert("RGB").crop((250, 150, 800, 750)).getcolors(1 << 20))
        > 2000
    )


def test_detect_takes_a_folder_and_goes_on_where_it_stopped(sample, cache, tmp_path, capsys, monkeypatch):
    (tmp_path / "plans" / "ground floor").mkdir(parents=True)
    files = [shutil.copy(sample["house"], tmp_path / "plans" / folder) for folder in ("", "ground floor")]
    call = ["detect", str(tmp_path / "plans"), "--json", "-o", str(tmp_path / "all.json")]
    assert main(call) == 0
    printed = capsys.readouterr().out
    records = [json.loads(line) for line in printed.splitlines()]
    assert [record["file"] for record in records] == list(map(str, files)) and records[0]["detections"]
    assert records == json.loads((tmp_path / "all.json").read_text())
    monkeypatch.setattr("rendscope.recognition.detecting.read", None)
    assert main(call) == 0 and capsys.readouterr().out == printed


def test_a_folder_with_nothing_to_detect_in_is_one_line(tmp_path, capsys):
    assert main(["detect", str(tmp_path)]) == 1
    assert capsys.readouterr().err == f"rendscope: {tmp_path}: there is no drawing or part in this folder\n"


def test_detect_on_a_cluster_that_loses_a_worker(sample, cluster, tmp_path):
    for number in range(8):
        shutil.copy(sample["house"], tmp_path / f"{number}.svg")
    (tmp_path / "3.svg").write_text("<svg")
    shutil.copy(next(path for path in sample.values() if path.suffix == ".step"), tmp_path / "7.step")

    def records(outcomes):
        for number, (path, found, failure) in enumerate(outcomes):
            yield path, failure, [(each.label, round(each.score, 2)) for each in found or []]
            if number == 0:
                yield "kill"

    local = list(records(detect_each([tmp_path], jobs=0)))
    remote = []
    for record in records(detect_each([tmp_path], scheduler=cluster.address)):
        remote.append(record)
        if record == "kill":
            cluster.workers[0].kill()
    assert remote == local and local[-1][2]


def test_cuda_without_a_card_is_one_line(sample, capsys, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    assert main(["detect", str(sample["house"]), str(sample["studio"]), "--device", "cuda"]) == 1
    assert capsys.readouterr() == (
        "",
        "rendscope: no CUDA device is available to PyTorch; use the device cpu\n",
    )
