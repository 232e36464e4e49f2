"""PDF pages, DWG files and the choice of layers, through the commands and the API."""

import csv
import json
import os
from pathlib import Path

import ezdxf
import numpy as np
import pytest
from ezdxf.addons import odafc

import rendscope
from rendscope_app.cli.main import main


def valves(*places):
    return " ".join(
        f"{x} 50 m {x + 24} 62 l {x + 24} 50 l {x} 62 l h {x + 12} 56 m {x + 12} 70 l S" for x in places
    )


BOX = "9,229,35,251"


@pytest.fixture(autouse=True)
def job(pdf, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pdf(valves(10, 100), valves(10, 100, 200), name="job/set.pdf")


def run(capsys, *words, status=0):
    assert main([*map(str, words), "--json"]) == status
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_a_pdf_in_a_folder_has_a_line_for_each_page_also_from_the_journal(capsys, cache):
    for _ in range(2):
        lines = run(capsys, "detect", "job")
        assert [(line["file"], line["page"]) for line in lines] == [("job/set.pdf", 1), ("job/set.pdf", 2)]
        assert not any("left_out" in line for line in lines)


def test_pages_go_to_other_processes():
    outcomes = rendscope.detect_each(["job/set.pdf"], jobs=1, device="cpu")
    assert [(each.path, each.page, each.failure) for each in outcomes] == [
        ("job/set.pdf", n, None) for n in (1, 2)
    ]


def test_page_chooses_one(capsys):
    assert [line["page"] for line in run(capsys, "detect", "job/set.pdf", "--page", 2)] == [2]
    assert main(["detect", "job/set.pdf", "--page", "3"]) == 1
    assert "no page 3" in capsys.readouterr().err


def test_an_example_from_the_first_page_is_counted_on_each(capsys):
    run(capsys, "find", "job/set.pdf", "--box", BOX, "--counts", "-o", "counts.csv")
    with open("counts.csv", encoding="utf-8-sig") as table:
        assert [(row["page"], row["count"]) for row in csv.DictReader(table)] == [("1", "2"), ("2", "3")]
    assert len(rendscope.find("job/set.pdf", like=["2"], page=2)) == 3


def test_info_takes_a_pdf_for_views_unless_asked(capsys, svg):
    assert [line["kind"] for line in run(capsys, "info", "job/set.pdf")] == ["views"]
    lines = run(capsys, "info", "job/set.pdf", "--as", "drawing")
    assert [(line["kind"], line["page"], line["curves"]) for line in lines] == [
        ("drawing", 1, {"line": 10}),
        ("drawing", 2, {"line": 15}),
    ]
    assert run(capsys, "info", svg('<rect width="9" height="5"/>'), "--as", "views")[0]["kind"] == "views"


def test_features_are_those_of_the_page(capsys):
    first, second = (run(capsys, "features", "job/set.pdf", "--page", n, "-o", "f.npz")[0] for n in (1, 2))
    assert (first["page"], second["page"]) == (1, 2)
    assert second["points"] > first["points"]


@pytest.mark.parametrize("out", ["marked.svg", "marked.dxf"])
def test_a_marked_copy_of_a_page_is_upright(capsys, out):
    run(capsys, "find", "job/set.pdf", "--page", 2, "--box", BOX, "-o", out)
    marked = rendscope.read(out)
    own = marked.curves[~np.isin(marked.ink.layer, marked.layers.index("RENDSCOPE_example"))]
    stem, body = (own.boxes()[row, 1::2].mean() * (-1 if marked.y_down else 1) for row in (4, 0))
    assert len(own) == 15
    assert stem > body


def test_a_marked_copy_of_several_pages_asks_for_one(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["detect", "job/set.pdf", "-o", "marked.svg"])
    assert "--page" in capsys.readouterr().err


def test_each_page_has_its_own_review_in_a_workspace(capsys):
    first, second = (rendscope.Takeoff("job/set.pdf", page=page) for page in (1, 2))
    first.add("tap", range(5))
    second.add("valve", range(10, 15))
    rendscope.Workspace.of(first, second, threshold=1).save("job.rendscope")
    lines = run(capsys, "export", "job.rendscope")
    assert [(line["page"], line["counts"]) for line in lines] == [(1, {"tap": 1}), (2, {"valve": 1})]


def test_a_dwg_is_detected_and_marked_like_its_dxf(capsys, sample, monkeypatch):
    monkeypatch.setattr(odafc, "is_installed", lambda: True)
    monkeypatch.setattr(
        odafc, "convert", lambda _, result, version: result.write_bytes(sample["studio"].read_bytes())
    )
    Path("plan.dwg").write_bytes(b"AC1032" + bytes(99))
    (line,) = run(capsys, "detect", "plan.dwg", "-o", "marked.dxf")
    assert line["detections"] == run(capsys, "detect", sample["studio"])[0]["detections"]
    assert rendscope.read("marked.dxf").block_counts == rendscope.read(sample["studio"]).block_counts


@pytest.mark.parametrize(("beside", "cause"), [("a.dxf", "the DXF of the same name"), ("b.dxf", "install")])
def test_a_folder_says_why_it_passed_over_a_dwg(capsys, monkeypatch, beside, cause):
    monkeypatch.setattr(odafc, "is_installed", lambda: False)
    monkeypatch.setenv("PATH", os.getcwd())
    os.remove("job/set.pdf")
    Path("job/a.dwg").write_bytes(b"AC1032" + bytes(99))
    ezdxf.new().saveas(f"job/{beside}")
    (line,) = run(capsys, "detect", "job")
    assert cause in line["left_out"][0]["what"]


@pytest.fixture
def scribbled(sample):
    """The studio, under lines on two more layers that come first in the file."""
    document = ezdxf.readfile(sample["studio"])
    x0, y0, x1, y1 = rendscope.read(sample["studio"]).bounds
    for x in np.linspace(x0, x1, 40):
        for layer, top in (("Raster 1", x), ("Raster 2", x0)):
            document.modelspace().add_line((x, y0), (top, y1), {"layer": layer})
    document.saveas("scribbled.dxf")
    return "scribbled.dxf"


def test_layers_choose_what_is_analysed(capsys, sample, scribbled):
    (clean,) = run(capsys, "detect", sample["studio"])
    own = ",".join(rendscope.read(sample["studio"]).layers)
    for option in (["--skip-layers", "raster*"], ["--skip-layers", "Raster 1, Raster 2"], ["--layers", own]):
        assert run(capsys, "detect", scribbled, *option)[0]["detections"] == clean["detections"]


def test_results_name_the_curves_of_the_whole_drawing(scribbled):
    drawing = rendscope.read(scribbled)
    analysis = rendscope.analyse_without(drawing, {"Raster 1", "Raster 2"}, device="cpu")
    found = [*rendscope.detect(drawing, skip_layers=["Raster ?"], device="cpu"), *analysis.detections]
    assert found
    assert all(tuple(drawing.sources_of(each.curves)) == each.sources for each in found)
    covered = drawing.ink.layer[analysis.sheet.graph.edges.cover.indices]
    assert not any(drawing.layers[layer].startswith("Raster") for layer in covered)


def test_a_mistyped_layer_is_named(capsys, scribbled):
    assert main(["detect", scribbled, "--layers", "Rster"]) == 1
    assert "no layer Rster; its layers are" in capsys.readouterr().err
    assert main(["detect", scribbled, "--skip-layers", "Rster"]) == 0
    assert "layer Rster (not in this drawing)" in capsys.readouterr().err
