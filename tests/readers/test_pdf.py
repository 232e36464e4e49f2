import io
import math

import cv2
import numpy as np
import pypdfium2
import pytest
from PIL import Image
from scipy import ndimage

import rendscope
from rendscope.omissions import collect_omissions
from rendscope.readers import drawings_in
from rendscope.runtime.reading import read as cached_read

LINE = "0 100 m 400 100 l S "
FORM = "/Type/XObject/Subtype/Form/BBox[0 0 50 50]"


def polygon(*points):
    return " ".join(f"{x} {y} {'l' if place else 'm'}" for place, (x, y) in enumerate(points)) + " h "


@pytest.mark.parametrize(
    ("turn", "bounds"),
    [(0, [10, 220, 40, 230]), (90, [10, 10, 20, 40]), (180, [260, 10, 290, 20]), (270, [220, 260, 230, 290])],
)
def test_coordinates_are_points_from_the_top_left_as_displayed(pdf, turn, bounds):
    drawing = rendscope.read(pdf("60 30 30 10 re S", page=f"/CropBox[50 20 350 260]/Rotate {turn}"))
    assert drawing.bounds == pytest.approx(bounds)
    assert (drawing.y_down, drawing.mm_per_unit) == (True, None)


def test_what_is_outside_the_crop_box_is_cut_off(pdf):
    assert rendscope.read(pdf(LINE, page="/CropBox[50 20 350 260]")).length == pytest.approx(300, abs=0.01)


def test_curves_keep_their_types_and_pens(pdf):
    content = "2 0 0 2 0 0 cm 1 0 0 RG 1.5 w 9 9 m 9 20 20 30 30 30 c S [3 1] 0 d 9 5 m 90 5 l S"
    content += " [9 1 1 1] 0 d 9 2 m 90 2 l S"
    drawing = rendscope.read(pdf(content))
    assert drawing.curve_counts == {"line": 2, "bezier": 1}
    assert drawing.ink.weight.tolist() == [3, 1.5, 0]
    assert drawing.ink.colour.tolist() == [0xFF0000] * 3
    assert drawing.sources_of(np.arange(3)) == ["0", "1", "2"]


@pytest.mark.parametrize(("dashes", "weight"), [([6], 0.5), ([12, 2], 0)])
def test_a_line_that_was_plotted_a_dash_at_a_time_is_one_line(pdf, dashes, weight):
    ends = 10 + np.cumsum(np.add(dashes * 6, 3))
    content = " ".join(f"{end - dash} 50 m {end} 50 l S" for end, dash in zip(ends, dashes * 6))
    drawing = rendscope.read(pdf(content))
    assert drawing.curves.lengths() == pytest.approx([ends[-1] - 13])
    assert drawing.ink.weight.tolist() == [weight]


@pytest.mark.parametrize(("pattern", "gap"), [("", 0.01), ("[6 3] 0 d", 0.01), ("[6 3] 0 d", 1)])
def test_a_line_that_is_cut_at_its_crossings_keeps_its_pen(pdf, pattern, gap):
    cuts = [10, 26, 34, 140, 148, 164]
    pieces = " ".join(f"{a} 50 m {b - gap} 50 l S" for a, b in zip(cuts, cuts[1:]))
    ink, whole = (rendscope.read(pdf(f"{pattern} {each}")).ink for each in (pieces, "10 50 m 164 50 l S"))
    assert set(ink.dashed) == set(whole.dashed) and set(ink.weight) == set(whole.weight)


def test_a_wall_with_openings_is_no_dashed_line(pdf):
    assert len(rendscope.read(pdf(" ".join(f"{x} 50 m {x + 40} 50 l S" for x in range(0, 360, 60)))).ink) == 6


@pytest.mark.parametrize(
    ("clips", "length"),
    [
        ("20 0 80 300 re W n", 80),
        ("20 0 80 300 re W n 50 0 200 300 re W n", 50),
        ("20 0 100 300 re 40 50 30 100 re W* n", 70),
        ("20 0 100 300 re 100 50 100 100 re W n", 180),
        ("0 0 m 200 0 l 0 200 l W n", 100),
        ("0 200 50 50 re W n", 0),
    ],
)
def test_clips_cut_strokes(pdf, clips, length):
    drawing = rendscope.read(pdf(f"q {clips} {LINE} Q 0 9 m 5 9 l S"))
    assert drawing.length == pytest.approx(length + 5, abs=0.02)


def test_forms_are_references_and_their_ids_nest(pdf):
    inner = (FORM, "0 10 m 99 10 l S")
    outer = (FORM + "/Matrix[2 0 0 2 0 0]/Resources<</XObject<</I 3 0 R>>>>", "/I Do")
    content = "q 1 0 0 1 10 0 cm /O Do Q 1 0 0 1 200 100 cm /O Do"
    drawing = rendscope.read(pdf(content, resources="/XObject<</O 4 0 R>>", objects=[inner, outer]))
    assert drawing.curves.boxes() == pytest.approx(
        np.array([[10, 280, 110, 280], [200, 180, 300, 180]]), abs=0.01
    )
    assert drawing.sources_of(np.arange(2)) == ["0/0/0", "1/0/0"]
    assert {reference.source for reference in drawing.references} == {"0", "0/0", "1", "1/0"}
    assert len(drawing.block_counts) == 1


@pytest.mark.parametrize("state", ["/OFF[4 0 R]", "/BaseState/OFF/ON[3 0 R]"])
def test_layers_are_named_and_those_switched_off_are_left_out(pdf, state):
    objects = [
        "/Type/OCG/Name<FEFF00540171>",
        "/Type/OCG/Name(Old)",
        (FORM + "/OC 4 0 R", "0 10 m 50 10 l S"),
        (FORM, "0 20 m 50 20 l S"),
        "/Type/OCMD/OCGs[3 0 R 4 0 R]/P/AllOn",
    ]
    content = (
        f"/OC/A BDC {LINE} /Shown Do EMC /OC/B BDC 0 9 m 9 9 l S BT/F 9 Tf 9 50 Td(gone)Tj ET /Shown Do EMC"
        " /Hidden Do /OC/Both BDC 0 7 m 9 7 l S EMC 0 5 m 7 5 l S"
    )
    path = pdf(
        content,
        objects=objects,
        resources="/Properties<</A 3 0 R/B 4 0 R/Both 7 0 R>>/XObject<</Hidden 5 0 R/Shown 6 0 R>>",
        catalog=f"/OCProperties<</OCGs[3 0 R 4 0 R]/D<<{state}>>>>",
    )
    drawing = rendscope.read(path)
    assert drawing.length_by_layer == pytest.approx({"Tű": 450, "0": 7})
    assert not drawing.texts


def test_text_is_put_together_in_lines_and_is_no_stroke(pdf):
    content = "BT/F 10 Tf 20 50 Td(K\xfc)Tj 12.2 0 Td(che 2)Tj 0 1 -1 0 200 100 Tm(Bad)Tj ET"
    drawing = rendscope.read(pdf(content))
    assert {text.text: (text.anchor, text.baseline) for text in drawing.texts} == {
        "Küche 2": pytest.approx((20 + 250j, 7.2)),
        "Bad": pytest.approx((200 + 200j, -7.2j)),
    }
    assert not len(drawing.ink)


@pytest.mark.parametrize(
    ("note", "hidden_text"),
    [
        (
            "/Annots[<</Subtype/Square/Rect[19 49 41 61]/T(AutoCAD SHX Text)/Contents(LV)/F 64/Border[0 0 0]>>]",
            "",
        ),
        ("", "BT/F 16 Tf 3 Tr 20 50 Td(LV)Tj ET"),
    ],
)
def test_lettering_in_a_stroke_font_is_set_aside_and_keeps_its_words(pdf, note, hidden_text):
    letters = "20 60 m 20 50 l 27 50 l S 30 60 m 35 50 l 40 60 l S "
    drawing = rendscope.read(pdf(f"22 55 m 25 55 l S {LINE} {letters} {hidden_text}", page=note))
    assert drawing.length == pytest.approx(403)
    assert len(drawing.annotation) == 4
    assert [(text.text, text.drawn) for text in drawing.texts] == [("LV", True)]


def test_a_markup_is_shown_and_not_analysed(pdf):
    note = "/Annots[<</Subtype/Square/Rect[100 200 150 250]/F 4/AP<</N 3 0 R>>>>]"
    drawing = rendscope.read(pdf(LINE, page=note, objects=[(FORM, "10 10 30 30 re S")]))
    assert drawing.length == pytest.approx(400)
    assert drawing.annotation.curves.boxes().min(0)[:2] == pytest.approx([110, 60])


@pytest.mark.parametrize("paint", ["f ", "b ", ""])
def test_a_fill_that_was_cut_into_triangles_loses_its_inner_edges(pdf, paint):
    triangles = polygon((50, 50), (150, 50), (150, 90)), polygon((50, 50), (50, 90), (150, 90))
    drawing = rendscope.read(pdf("0 w " + paint.join(triangles) + (paint or "f")))
    assert drawing.curves.lengths().sum() == pytest.approx(280)
    assert len(drawing.ink) == 4


def test_a_fill_whose_outline_is_also_stroked_is_a_hatch(pdf):
    drawing = rendscope.read(pdf("50 50 100 40 re f 50 50 100 40 re S"))
    assert (drawing.length, len(drawing.annotation)) == (280, 4)


def test_filled_letters_and_arrowheads_are_annotation(pdf):
    ell = polygon((20, 50), (27, 50), (27, 51), (21, 51), (21, 60), (20, 60))
    tee = polygon((31, 50), (32, 50), (32, 59), (35, 59), (35, 60), (28, 60), (28, 59), (31, 59))
    drawing = rendscope.read(
        pdf(f"{ell} f {tee} f 37 50 1 10 re f {LINE} {polygon((0, 9), (9, 8), (9, 10))} f")
    )
    assert drawing.length == pytest.approx(400)
    assert len(drawing.annotation) == 6 + 8 + 4 + 3


@pytest.mark.parametrize(
    ("shape", "length", "curves"),
    [
        ("50 49.5 100 1 re", 100, 1),
        (polygon((50, 49.5), (150.5, 49.5), (150.5, 100), (149.5, 100), (149.5, 50.5), (50, 50.5)), 150, 2),
        ("49.5 49.5 101 51 re 50.5 50.5 99 49 re", 300, 4),
    ],
)
def test_a_wide_line_that_was_plotted_as_a_fill_is_its_centre_line(pdf, shape, length, curves):
    drawing = rendscope.read(pdf(shape + " f*"))
    assert (drawing.length, len(drawing.ink)) == (pytest.approx(length, abs=0.1), curves)
    assert drawing.ink.weight == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(
    ("content", "length"),
    [
        (LINE + "1 g 100 50 60 100 re f", 340),
        ("1 g 100 50 60 100 re f " + LINE, 400),
        (LINE + "1 g 100 50 60 100 re B", 340 + 320),
        (LINE + "1 g 100 100 60 100 re f", 400),
        (LINE + "/Half gs 1 g 100 50 60 100 re f", 400),
        (LINE + "/Multiply gs 1 g 100 50 60 100 re f", 400),
        (LINE + "1 G 4 w 100 100 m 160 100 l S", 340),
        ("0.9 g 0 0 400 300 re f " + LINE, 400),
        ("0 0 400 300 re f 1 G " + LINE, 400),
    ],
)
def test_paint_in_the_papers_colour_hides_what_is_under_it_and_is_no_stroke(pdf, content, length):
    path = pdf(content, resources="/ExtGState<</Half<</ca 0.5>>/Multiply<</BM/Multiply>>>>")
    assert rendscope.read(path).length == pytest.approx(length, abs=0.01)


def test_a_scan_is_a_picture_with_no_strokes_and_says_so(tmp_path):
    scan = Image.new("L", (200, 100), 255)
    scan.paste(0, (0, 0, 50, 50))
    scan.save(tmp_path / "scan.pdf", resolution=144)
    with collect_omissions() as left_out:
        drawing = rendscope.read(tmp_path / "scan.pdf")
    (picture,) = drawing.pictures
    assert picture.matrix == pytest.approx(np.array([[100, 0, 0], [0, 50, 0]]))
    assert np.asarray(Image.open(io.BytesIO(picture.data)).convert("L")) == pytest.approx(
        np.asarray(scan), abs=40
    )
    assert not len(drawing.ink)
    assert "no strokes" in left_out[0].what


def test_pages_count_from_one_and_are_cached_apart(pdf, cache):
    path = pdf(LINE, "0 9 m 7 9 l S")
    assert [rendscope.read(page).length for page in drawings_in(str(path))] == pytest.approx([400, 7])
    assert [cached_read(path, page=page).length for page in (1, 2, 1, 2)] == pytest.approx([400, 7, 400, 7])
    with pytest.warns(UserWarning, match="page after the first"):
        assert rendscope.read(path).page == 1
    with pytest.raises(rendscope.RendscopeError, match="no page 3: the PDF has 2"):
        rendscope.read(path, page=3)


def test_an_empty_page_is_an_empty_drawing(pdf):
    assert rendscope.read(pdf("")).length == 0


def test_a_pdf_that_is_cut_short_is_refused(pdf):
    (path := pdf(LINE)).write_bytes(path.read_bytes()[:60])
    with pytest.raises(rendscope.FormatError, match="damaged"):
        rendscope.read(path)


@pytest.mark.parametrize(
    "name", ["tutorial-flat", "barcelona-pavilion", "five-marla-house", "oakfire-restaurant"]
)
def test_real_plans_have_their_strokes_where_pdfium_paints(data, name):
    drawing = rendscope.read(path := data / "vector-pdf-plans" / f"{name}.pdf")
    with pypdfium2.PdfDocument(path) as document:
        scale = 1500 / max(document[0].get_size())
        painted = document[0].render(scale).to_numpy().min(2) < 250
    drawn = np.zeros(painted.shape, np.uint8)
    cv2.polylines(drawn, list((drawing.curves.segments()[0] * scale).astype(np.int32)), False, 1)
    assert ndimage.binary_dilation(painted, iterations=math.ceil(2 * scale))[drawn > 0].mean() > 0.995


STATES = "/ExtGState<</Faint<</ca 0.05>>/Half<</ca 0.5>>/Multiply<</BM/Multiply>>>>"


@pytest.mark.parametrize(
    "paper", ["1 g 0 0 400 300 re f 0.1 g 0 0 400 300 re f 1 G ", "q /Faint gs 0 0 400 300 re f Q "]
)
def test_the_paper_has_the_colour_that_shows(pdf, paper):
    assert rendscope.read(pdf(paper + LINE, resources=STATES)).length == pytest.approx(400)


@pytest.mark.parametrize(("state", "length"), [("", 380), ("/Half gs", 400), ("/Multiply gs", 400)])
def test_a_mask_in_a_transparency_group_hides_unless_the_group_blends(pdf, state, length):
    group = FORM + "/Matrix[1 0 0 1 0 80]/Group<</S/Transparency/I true>>", "1 g 10 10 20 30 re f"
    path = pdf(f"{LINE} {state} /X Do", resources=STATES + "/XObject<</X 3 0 R>>", objects=[group])
    assert rendscope.read(path).length == pytest.approx(length, abs=0.01)


@pytest.mark.parametrize(
    ("content", "length"),
    [("/Pattern CS /P SCN " + LINE, 400), (LINE + "/Pattern cs /P scn 50 50 100 100 re f", 800)],
)
def test_a_gradient_is_not_taken_for_white(pdf, content, length):
    ramp = "/Function<</FunctionType 2/Domain[0 1]/C0[0]/C1[0.5]/N 1>>"
    pattern = f"/PatternType 2/Shading<</ShadingType 2/ColorSpace/DeviceGray/Coords[0 0 400 0]{ramp}>>"
    path = pdf(content + " 1 g 300 50 20 100 re f", resources=f"/Pattern<</P<<{pattern}>>>>")
    assert rendscope.read(path).length == pytest.approx(length - 20, abs=0.01)


@pytest.mark.parametrize(("size", "said"), [(300, True), (90, True), (20, False)])
def test_a_picture_among_strokes_is_reported_unless_it_is_as_small_as_a_logo(pdf, size, said):
    picture = f"q {size} 0 0 {size} 0 0 cm BI/W 2/H 2/BPC 8/CS/G/F/AHx ID 00ff80ff> EI Q "
    title_block = "".join(f"{x} 5 m {x} 20 l S " for x in range(10, 390, 3))
    with collect_omissions() as left_out:
        drawing = rendscope.read(pdf(picture + title_block + "1 g 350 200 9 9 re f"))
    assert [each.what for each in left_out] == ["picture (its pixels are not analysed)"] * said
    assert Image.open(io.BytesIO(drawing.pictures[0].data)).convert("L").getextrema() == (0, 255)


def test_lines_that_were_plotted_as_fills_stay_straight_where_they_meet(pdf):
    drawing = rendscope.read(pdf("50 49.5 300 1 re f 99.5 50 1 200 re f 50 149.5 300 1 re f"))
    assert sorted(drawing.curves.lengths()) == pytest.approx([200, 300, 300], abs=0.01)
