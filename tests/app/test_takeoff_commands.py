import csv
import json
from pathlib import Path

import ezdxf
import numpy as np
import pytest

import rendscope
from rendscope_app.cli.main import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, svg):
    """Three valves, saved as an example and as a workspace in which one is a tap and one is rejected."""
    monkeypatch.chdir(tmp_path)
    valves = (f'<path id="{name}" d="M{20 * n} 0l6 3v-3l-6 3zm3 1.5v4"/>' for n, name in enumerate("abc"))
    takeoff = rendscope.Takeoff(svg("".join(valves), name="valves.svg"))
    takeoff.add_examples(takeoff.finder.example(["a"], label="valve"))
    takeoff.copies = takeoff.search(0.9, None)
    first, second, _ = takeoff.items()
    takeoff.accept([first], "tap")
    takeoff.reject([second])
    rendscope.Workspace.of(takeoff, threshold=1).save("job.rendscope")
    rendscope.save_examples("examples.json", takeoff.review.examples)


@pytest.mark.parametrize(
    "example", [["--like", "a"], ["--box", "-1,-1,7,6"], ["--examples", "examples.json"]]
)
def test_find_gives_every_copy_with_its_sources(example, capsys):
    assert main(["find", "valves.svg", *example, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["file"] == "valves.svg"
    assert sorted((d["sources"], d["box"][0]) for d in found["detections"]) == [
        (["a"], 0),
        (["b"], 20),
        (["c"], 40),
    ]


def test_find_names_an_unknown_id_and_never_replaces_its_drawing(capsys):
    assert main(["find", "valves.svg", "--like", "z"]) == 1
    assert capsys.readouterr().err == "rendscope: valves.svg: no visible stroke has the id 'z'\n"
    with pytest.raises(SystemExit, match="2"):
        main(["find", "valves.svg", "--like", "a", "-o", "valves.svg"])


@pytest.mark.parametrize("command", [["export"], ["find", "valves.svg", "--examples"]])
@pytest.mark.parametrize(("content", "cause"), [("", "the file is empty"), ("{", "not a Rendscope")])
def test_a_bad_workspace_or_examples_file_is_named_with_the_cause(command, content, cause, capsys):
    Path("bad").write_text(content)
    assert main([*command, "bad"]) == 1
    assert capsys.readouterr().err.startswith(f"rendscope: bad: {cause}")


def test_export_gives_a_workspaces_reviewed_items():
    assert main(["export", "job.rendscope", "-o", "out.csv"]) == 0
    rows = csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert sorted((row["label"], row["status"]) for row in rows) == [("tap", "accepted"), ("valve", "open")]


def test_train_teaches_a_workspaces_classes(monkeypatch):
    monkeypatch.setattr("rendscope.training.drawings.teaching._REMEMBERED_PLANS", 1)
    assert main(["train", "teach", "job.rendscope", "-o", "own.safetensors", "--steps", "2"]) == 0
    assert {"door", "tap", "valve"} <= set(rendscope.analyse("valves.svg", "own.safetensors").classes)


def test_a_strangers_workspace_opens_files_outside_its_folder_only_if_allowed(capsys, tmp_path):
    record = json.loads(Path("job.rendscope").read_text())
    record["files"][0]["path"] = ["../valves.svg", "/home/ann/valves.svg"]
    Path("inbox").mkdir()
    Path("inbox/job.rendscope").write_text(json.dumps(record))
    assert main(["export", "inbox/job.rendscope"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert str(tmp_path / "valves.svg") in line and line.endswith("add --allow-outside")
    assert main(["export", "inbox/job.rendscope", "--allow-outside"]) == 0
    assert "1 × tap" in capsys.readouterr().out


def test_the_manuals_example_runs():
    page = (Path(__file__).parents[2] / "docs" / "takeoff.md").read_text("utf-8")
    plan = ezdxf.new()
    for number in range(3):
        plan.modelspace().add_lwpolyline(np.array([(0, 0), (6, 3), (6, 0), (0, 3), (3, 7)]) + 20 * number)
    plan.saveas("plan.dxf")
    exec(page.split("```python")[1].split("```")[0], {})
    assert "socket,3" in Path("counts.csv").read_text()
    assert rendscope.Workspace.load("job.rendscope").entries[0].has_work
