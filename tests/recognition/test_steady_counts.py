"""What is counted in one room does not depend on what else the sheet holds."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import rendscope
from rendscope.geometry.boxes import box_iou
from rendscope.geometry.curves import Curves
from rendscope.geometry.drawing import Ink, Text
from rendscope.geometry.plane import similarity

CASES = Path(__file__).parents[1] / "cases" / "counts"


@pytest.fixture(scope="module")
def studio(sample):
    drawing = rendscope.read(sample["studio"])
    return drawing, rendscope.detect(drawing)


def changes(before, after, gone_only=False):
    """How many symbols are gone, or how many are new if that is more."""
    boxes, labels = (
        [np.array([getattr(d, name) for d in side]) for side in (before, after)] for name in ("box", "label")
    )
    same = (box_iou(*boxes) >= 0.5) & (labels[0][:, None] == labels[1])
    return max((~same.any(1)).sum(), 0 if gone_only else (~same.any(0)).sum())


def with_lines(drawing, *points):
    points = np.array(points, float)
    lines = Curves.lines(points[:-1], points[1:])
    return replace(
        drawing, ink=Ink.join([drawing.ink, replace(drawing.ink[np.zeros(len(lines), int)], curves=lines)])
    )


def test_a_hall_of_nothing_but_chairs():
    assert Counter(each.label for each in rendscope.detect(CASES / "hall.dxf")) == {"chair": 60}


def test_a_hall_beside_the_studio_adds_its_chairs(studio):
    found = rendscope.detect(CASES / "studio-with-hall.dxf")
    in_studio = [each for each in found if box_iou(np.array([each.box]), studio[0].bounds[None]) > 0]
    assert Counter(each.label for each in found if each not in in_studio) == {"chair": 60}
    # The hall turns the canonical frame, so circles get their nodes elsewhere, which can tip a doubtful symbol.
    assert changes([each for each in studio[1] if each.score > 0.8], in_studio, gone_only=True) == 0
    assert changes(studio[1], in_studio) <= 2


def test_floor_tiles_on_the_same_layer_change_at_most_three_symbols(studio):
    assert changes(studio[1], rendscope.detect(CASES / "studio-tiled.dxf")) <= 3


def test_an_endless_line_changes_nothing(studio):
    assert changes(studio[1], rendscope.detect(CASES / "studio-long-line.dxf")) == 0


@pytest.mark.parametrize(
    "points",
    [
        pytest.param([(-9e3, -4e3), (3e4, -4e3), (3e4, 2e4), (-9e3, 2e4), (-9e3, -4e3)], id="a frame"),
        pytest.param([(4e8, 1e8), (4e8, 1e8 + 500)], id="a distant stroke"),
        pytest.param([(-2500, 0), (-2500, 3000), (-300, 3000)], id="a wall outside"),
    ],
)
def test_strokes_elsewhere_change_nothing(studio, points):
    drawing, found = studio
    assert changes(found, rendscope.detect(with_lines(drawing, *points))) == 0


def test_a_symbol_that_is_pasted_twice_counts_once(studio):
    drawing, found = studio
    rows = np.concatenate([each.curves for each in found if each.label in ("table", "toilet")])
    again = replace(drawing.ink[rows], curves=drawing.curves[rows].transformed(similarity(shift=12 + 9j)))
    twice = rendscope.detect(replace(drawing, ink=Ink.join([drawing.ink, again])))
    assert changes([each for each in found if each.score > 0.8], twice, gone_only=True) == 0
    for label in ("table", "toilet"):
        assert sum(each.label == label for each in twice) <= sum(each.label == label for each in found)


@pytest.mark.parametrize(("label", "tipped"), [("toilet", 0), ("door", 0), ("stove", 1)])
def test_erasing_a_symbol_tips_at_most_a_doubtful_one_in_another_room(studio, label, tipped):
    drawing, found = studio
    erased = next(each for each in found if each.label == label)
    left = replace(drawing, ink=drawing.ink[np.delete(np.arange(len(drawing.ink)), erased.curves)])
    before, after = (
        [each for each in side if abs(np.subtract(each.box, erased.box)).max() > 3000]
        for side in (found, rendscope.detect(left))
    )
    assert len(before) > 30 and changes(before, after) <= tipped
    assert changes([each for each in before if each.score > 0.8], after, gone_only=True) == 0


@pytest.mark.parametrize("unit", [1e-3, 1, 40])
def test_the_scale_is_found_whatever_the_file_declares(studio, unit):
    drawing = studio[0]
    rescaled = replace(drawing, ink=replace(drawing.ink, curves=drawing.curves.transformed(similarity(unit))))
    assert rendscope.analyse(rescaled, keep_stages=False).metres * unit == pytest.approx(0.001, rel=0.25)


def test_a_fine_texture_with_most_of_the_nodes_does_not_set_the_scale(studio):
    drawing, found = studio
    weft = np.array([(x, y) for y in range(0, 400, 4) for x in (0, 400)[:: 1 if y % 8 else -1]]) - 2000
    with_rug = with_lines(with_lines(drawing, *weft), *weft[:, ::-1])
    assert (
        changes([each for each in found if each.score > 0.8], rendscope.detect(with_rug), gone_only=True) == 0
    )


def test_doors_that_are_drawn_ajar_do_not_lead_the_scale_astray(data):
    found = rendscope.detect(data / "vector-pdf-plans" / "self-storage-mezzanine.pdf")
    assert sum(each.label == "door" for each in found) > 100


def test_walls_are_told_from_the_other_strokes_with_no_layer_to_go_by(studio):
    drawing = studio[0]
    on_walls, lengths = drawing.ink.layer == drawing.layers.index("Walls"), drawing.curves.lengths()
    bare = replace(
        drawing,
        ink=replace(drawing.ink, layer=0 * drawing.ink.layer, colour=0 * drawing.ink.colour),
        layers=["0"],
    )
    told = rendscope.analyse(bare, keep_stages=False).walls > 0.5
    assert lengths[told & on_walls].sum() > 0.8 * lengths[told | on_walls].sum()


def test_geometry_overrules_names_that_lie(studio):
    drawing, found = studio
    lies = {"Doors": "Beds", "Windows": "Chairs", "Furniture": "Doors", "Fittings": "Windows"}
    lying = replace(drawing, layers=[lies.get(name, name) for name in drawing.layers])
    assert changes(found, rendscope.detect(lying)) <= 0.1 * len(found)


def with_legend(drawing, found, heading, at):
    """A column of one symbol of each of some classes, each with a caption."""
    inks, texts = [drawing.ink], [Text(heading, at, 250 + 0j, (0, 0), 0, 0)]
    for row, label in enumerate(("toilet", "door", "sink", "chair"), 1):
        symbol, place = next(each for each in found if each.label == label), at + 300 - 1900j * row
        moved = drawing.curves[symbol.curves].transformed(similarity(shift=place - complex(*symbol.box[:2])))
        inks.append(replace(drawing.ink[symbol.curves], curves=moved))
        texts.append(Text(label, place + 2000 + 200j, 180 + 0j, (0, 0), 0, 0))
    return replace(drawing, ink=Ink.join(inks), texts=[*drawing.texts, *texts], references=[])


@pytest.mark.parametrize("heading", ["LEGEND", "Furniture key:", "SIMBOLOGÍA", "图例"])
def test_a_legend_is_not_counted(studio, heading):
    drawing, found = studio
    sheet = with_legend(drawing, found, heading, complex(*drawing.bounds[2:]) + 3000)
    assert max(each.box[2] for each in rendscope.detect(sheet)) <= drawing.bounds[2]


def test_symbols_with_captions_under_another_heading_are_counted(studio):
    drawing, found = studio
    sheet = with_legend(drawing, found, "Annex", complex(*drawing.bounds[2:]) + 3000)
    assert sum(each.box[0] > drawing.bounds[2] for each in rendscope.detect(sheet)) >= 3


def test_a_plan_beside_the_captions_of_a_legend_is_counted(studio):
    drawing, found = studio
    x, top = drawing.bounds[2:]
    texts = [Text("LEGEND", complex(x, top + 500), 250 + 0j, (0, 0), 0, 0)]
    texts += [Text("note", complex(x + 400, y), 180 + 0j, (0, 0), 0, 0) for y in np.arange(0, top, 400)]
    assert len(rendscope.detect(replace(drawing, texts=texts))) == len(found)
