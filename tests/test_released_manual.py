"""The examples in the manual of the last release still run, on the samples under the names that it uses."""

import re
import shlex
import shutil
from pathlib import Path

import ezdxf
import numpy as np
import pytest
from PIL import Image

import rendscope
from rendscope_app.cli.main import main

MANUAL = (Path(__file__).parent / "cases" / "manual-0.1.0.md").read_text("utf-8")
PAGES = dict(re.findall(r"(?ms)^## (\w+)\n(.*?)(?=^## |\Z)", MANUAL))


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", PAGES[page])


def calls(page):
    """Each command's arguments. With no arguments it would only open the window."""
    lines = [line for block in blocks(page, "sh") for line in re.split("\n|&&", block)]
    commands = [shlex.split(line, comments=True) for line in lines]
    return [words[1:] for words in commands if words[1:] and words[0] in ("rendscope", "scripts/run")]


def is_long(call):
    """It needs public data, a cluster or a person."""
    return (call[0] in ("train", "evaluate", "compare") and "teach" not in call) or "--scheduler" in call


@pytest.fixture
def files(sample, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plan = ezdxf.new()
    for number in range(3):
        corners = np.array([(0, 0), (6, 3), (6, 0), (0, 3)]) + 20 * number
        for start, end in zip(corners, corners[1:]):
            plan.modelspace().add_line(start, end)
    assert [line.dxf.handle for line in plan.modelspace()][:3] == ["2F", "30", "31"]
    for name in ("plan", "next", "floor1", "floor2"):
        plan.saveas(f"{name}.dxf")
    for name, source in (("block", "block"), ("cube", "block"), ("bolt", "bolt")):
        shutil.copy(sample[source], f"{name}.step")
    shutil.copytree(sample["aeroplane"], "patent-sheets")
    first, *rest = (Image.open(f"patent-sheets/{name}.png") for name in ("front", "right", "top"))
    for name in ("sheet.pdf", "bracket.pdf"):
        first.save(name, save_all=True, append_images=rest)
    first.save("sketch.png")
    Path("archive").mkdir()
    for name in ("sheet.pdf", "bolt.step"):
        shutil.copy(name, "archive")
    # Teaching is cut short, as its result is not in question here.
    monkeypatch.setattr("rendscope.training.drawings.teaching._REMEMBERED_PLANS", 1)


@pytest.mark.parametrize(
    "page", ["README", "compare", "library", "parts", "python", "symbols", "takeoff", "views"]
)
def test_a_pages_examples_run(page, files, sample):
    names = {"plan": sample["house"], "step": sample["block"], "views": sample["aeroplane"]}
    exec("\n".join(blocks(page, "python")), {"rendscope": rendscope, **names})
    for call in (call for call in calls(page) if not is_long(call)):
        words = [
            str(path) for word in call for path in (sorted(Path().glob(word)) if "*" in word else [word])
        ]
        assert main(words + ["--steps", "1"] * ("teach" in call)) == 0, call
        assert "-o" not in call or Path(call[call.index("-o") + 1]).exists()


@pytest.mark.parametrize(
    "call", [call for page in PAGES for call in calls(page) if is_long(call)], ids=" ".join
)
def test_a_long_example_is_still_a_valid_call(call, monkeypatch):
    for run in ("models.run_train", "models.run_evaluate", "features.run_compare", "drawings.run_detect"):
        monkeypatch.setattr(f"rendscope_app.cli.{run}", lambda options: options.command)
    assert main(call) == call[0]
