from dataclasses import replace
from pathlib import Path

import ezdxf
import numpy as np
import pytest
from lxml import etree

import rendscope
from rendscope.colours import PLAN_COLOURS
from rendscope.kernel.process import call

NAME = '=<b>&"%%d/\\U+0041'


@pytest.fixture(params=["studio", "house"])
def source(request, sample):
    """A DXF or an SVG, and two items in it, one with an awkward name."""
    takeoff = rendscope.Takeoff(sample[request.param])
    takeoff.add("door", range(10, 20))
    first = takeoff.counted()[0]
    return takeoff, [first, replace(first, label=NAME)]


def test_a_marked_dxf_has_the_drawing_and_a_layer_for_each_class(source, tmp_path):
    takeoff, items = source
    rendscope.export_detections(tmp_path / "out.dxf", {str(takeoff.path): items})
    document, copy = ezdxf.readfile(tmp_path / "out.dxf"), rendscope.read(tmp_path / "out.dxf")
    assert not document.audit().errors
    marks = {name: total for name, total in copy.length_by_layer.items() if name.startswith("RENDSCOPE_")}
    scale = (takeoff.mm_per_unit or 1) if takeoff.drawing.y_down else 1
    x0, y0, x1, y1 = items[0].box
    assert list(marks.values()) == pytest.approx([2 * (x1 - x0 + y1 - y0) * scale] * 2)
    assert copy.length - sum(marks.values()) >= takeoff.drawing.length * scale * 0.9999
    assert {"door", NAME} <= {text.text for text in copy.texts}


@pytest.mark.parametrize("saved", ["cp1251", "utf-8-sig"])
def test_a_marked_dxf_keeps_names_that_its_code_page_has_or_lacks(saved, tmp_path):
    text = (Path(__file__).parents[1] / "cases/dxf/code-page-1251.dxf").read_text("cp1251")
    (tmp_path / "a.dxf").write_text(text, saved)
    item = rendscope.Detection("Tür", 1, (0, 0, 1, 1), np.zeros(0), np.zeros(0), ())
    rendscope.export_detections(tmp_path / "out.dxf", {str(tmp_path / "a.dxf"): [item]})
    assert rendscope.read(tmp_path / "out.dxf").layers == ["Двери", "RENDSCOPE_Tür"]


def test_names_stay_text_in_step(sample):
    marks = {0: ("');#9=X('\\ü", "#ff0000")}
    text = call("rendscope.kernel.writing.marked_copy", sample["bolt"], "STEP", marks)
    assert rb"ADVANCED_FACE(''');#9=X(''\X2\005C00FC\X0\'," in text


def test_a_marked_svg_has_a_box_for_each_item_and_names_stay_text(source, tmp_path):
    takeoff, items = source
    rendscope.export_detections(tmp_path / "out.svg", {str(takeoff.path): items})
    root = etree.parse(tmp_path / "out.svg")
    assert sorted(title.text for title in root.iterfind(".//{*}rect/{*}title")) == [
        f"{NAME} 1.00",
        "door 1.00",
    ]
    assert not root.findall(".//{*}b") and len(rendscope.read(tmp_path / "out.svg").ink) > len(
        takeoff.drawing.ink
    )


def test_counts_are_no_formulas_and_a_marked_copy_never_replaces_its_drawing(source, tmp_path):
    takeoff, items = source
    rendscope.export_counts(tmp_path / "out.csv", {"plan": items})
    assert (tmp_path / "out.csv").read_text().splitlines()[1].startswith("plan,\"'=<b>")
    own = tmp_path / takeoff.path.name
    own.write_bytes(takeoff.path.read_bytes())
    with pytest.raises(rendscope.RendscopeError, match="replace an input"):
        rendscope.export_detections(own, {str(own): items})


def test_a_class_has_its_own_colour_in_both_copies_whatever_else_is_there(source, tmp_path):
    takeoff, (first, _) = source
    labels = [*PLAN_COLOURS, "socket", "Küche", *(f"symbol {n}" for n in range(1, 21))]
    colours = {label: rendscope.class_colour(label) for label in labels}
    assert len(set(colours.values())) == len(labels)
    for some in (labels, labels[5::3]):
        results = {str(takeoff.path): [replace(first, label=label) for label in some]}
        for name in ("out.svg", "out.dxf"):
            rendscope.export_detections(tmp_path / name, results)
        boxes = etree.parse(tmp_path / "out.svg").iterfind(".//{*}rect[{*}title]")
        assert {box[0].text[:-5]: box.get("style")[5:12] for box in boxes} == {k: colours[k] for k in some}
        layers = ezdxf.readfile(tmp_path / "out.dxf").layers
        assert [layers.get(f"RENDSCOPE_{k}").rgb.to_hex() for k in some] == [colours[k] for k in some]
        assert len({layers.get(f"RENDSCOPE_{k}").color for k in some}) == len(some)
