from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image, ImageDraw

import rendscope
from rendscope import plan_or_views

CASES = Path(__file__).parent / "cases"
THREE_VIEWS = (
    "50 40 m 170 40 l 170 60 l 80 60 l 80 120 l 50 120 l h S 50 170 120 50 re S 80 170 m 80 220 l S"
    " 220 40 50 80 re S 220 60 m 270 60 l S"
)


def words(*lines):
    return " ".join(f"BT/F 8 Tf 300 {200 + 20 * row} Td({line})Tj ET" for row, line in enumerate(lines))


def test_three_views_of_a_bracket_are_views(pdf):
    assert rendscope.shows(pdf(THREE_VIEWS)) == "views"


def test_a_scanned_sheet_of_views_is_views():
    assert rendscope.shows(CASES / "views" / "sheet-scanned.pdf") == "views"


def test_a_parts_title_block_tells_views_that_do_not_fit(pdf):
    assert rendscope.shows(pdf("50 40 90 70 re S " + words("MATERIAL: 6061", "TOLERANCES"))) == "views"


def test_the_names_of_rooms_tell_a_plan_also_after_a_cover(pdf):
    assert (
        rendscope.shows(pdf(words("Contents"), f"{THREE_VIEWS} {words('Kitchen', 'Bedroom 1')}")) == "drawing"
    )


def test_doors_tell_a_plan_with_no_text(pdf):
    doors = " ".join(f"{x} 175 m {x} 195 l {x + 11} 195 {x + 20} 186 {x + 20} 175 c S" for x in (90, 130))
    assert rendscope.shows(pdf(f"{THREE_VIEWS} {doors}")) == "drawing"


@pytest.mark.parametrize("name", ["house", "cottage", "studio"])
def test_the_samples_are_plans_without_their_text(sample, name, monkeypatch):
    drawing = replace(rendscope.read(sample[name]), texts=[])
    monkeypatch.setattr(plan_or_views, "read", lambda *_: drawing)
    assert rendscope.shows(sample[name]) == "drawing"


def test_a_scanned_plan_is_a_drawing(tmp_path):
    scan = Image.new("L", (1200, 900), 255)
    for room in ((200, 150, 600, 750), (600, 150, 1000, 400), (600, 400, 1000, 750)):
        ImageDraw.Draw(scan).rectangle(room, outline=0, width=8)
    scan.save(tmp_path / "scan.pdf")
    assert rendscope.shows(tmp_path / "scan.pdf") == "drawing"


def test_a_row_of_one_symbol_is_a_drawing(svg):
    pumps = "".join(f'<path d="M{x} 0l6 3v-3l-6 3zm3 1.5v4l2 1"/>' for x in (0, 20, 40, 60))
    assert rendscope.shows(svg(pumps + '<path d="M-10 -20H90V30"/>')) == "drawing"
