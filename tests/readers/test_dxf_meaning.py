"""What a DXF file means where ezdxf alone would read something else."""

import math
import struct
from pathlib import Path

import ezdxf
import numpy as np
import pytest

import rendscope

CASES = Path(__file__).parents[1] / "cases" / "faults" / "dxf"
SQUARE = [(0, 0, 0), (10, 0, 0), (10, 10, 0), (0, 10, 0)]


@pytest.fixture
def document():
    document = ezdxf.new()
    document.linetypes.add("CENTER", [9, 6, -1, 1, -1])
    document.layers.add("axes", lineweight=13, linetype="CENTER", color=1)
    document.layers.add("walls", lineweight=50, color=5)
    return document


@pytest.fixture
def read(document, tmp_path):
    def save_and_read(change=lambda text: text):
        document.saveas(path := tmp_path / "a.dxf")
        path.write_text(change(path.read_text()))
        return rendscope.read(path)

    return save_and_read


def graphics(kind, body):
    chunk = struct.pack("<2L", len(body) + 8, kind) + body
    return struct.pack("<2L", len(chunk) + 8, 1) + chunk


POLYLINE = graphics(6, struct.pack("<L6d", 2, 0, 0, 0, 3, 4, 0))


def custom(kind, data=POLYLINE, tags="8 walls"):
    """Puts an add-on's entity in the place of the file's POINT."""

    def change(text):
        start = text.index("  0\nPOINT\n")
        owner = text[start:].split("330\n")[1].split()[0]
        words = f"0 {kind} 5 FFF1 330 {owner} 100 AcDbEntity {tags} 160 {len(data)} 100 AecDbEntity".split()
        words[-2:-2] = [
            word for at in range(0, len(data), 100) for word in ("310", data[at : at + 100].hex())
        ]
        return text[:start] + "\n".join(words) + text[text.index("\n  0\n", start) :]

    return change


def test_an_add_ons_door_is_read_from_its_proxy_graphics():
    drawing = rendscope.read(CASES / "custom-door.dxf")
    assert drawing.length_by_layer == {"0": 1, "A-Door": 1800}
    assert drawing.sources_of(np.arange(3)) == ["2F", "FFF1"]
    assert not drawing.skipped


def test_an_add_ons_entity_in_a_block_moves_with_it_and_has_its_own_pen(document, read):
    document.blocks.new("b").add_point((0, 0))
    document.modelspace().add_blockref("b", (10, 0), {"xscale": 2, "yscale": 2})
    drawing = read(custom("TCH_OPENING", tags="8 walls 62 3 370 70"))
    assert drawing.bounds == pytest.approx([10, 0, 16, 8])
    assert (drawing.ink.colour[0], drawing.ink.weight[0]) == (0x00FF00, 70)


@pytest.mark.parametrize(
    ("change", "skipped"),
    [
        (custom("AEC_DOOR", tags="8 walls 60 1"), {}),
        (custom("AEC_DIMENSION_GROUP"), {}),
        (custom("AEC_DOOR", b""), {"AEC_DOOR": 1}),
        (custom("AEC_DOOR", POLYLINE[:-20]), {"damaged AEC_DOOR": 1}),
    ],
)
def test_an_add_ons_entity_that_is_hidden_annotation_or_unreadable_gives_no_strokes(
    document, read, change, skipped
):
    document.modelspace().add_point((0, 0))
    drawing = read(change)
    assert (drawing.length, drawing.skipped) == (0, skipped)


def test_a_flat_shell_in_proxy_graphics_is_its_outline(document, read):
    document.modelspace().add_point((0, 0))
    body = struct.pack("<L12d", 4, *np.ravel(SQUARE)) + struct.pack(
        "<12L", 8, 3, 0, 1, 2, 3, 0, 2, 3, 0, 0, 0
    )
    assert read(custom("AEC_WALL", graphics(9, body))).length == pytest.approx(40)


def test_a_polyface_mesh_gives_its_visible_edges():
    assert rendscope.read(CASES / "polyface-walls.dxf").length == pytest.approx(40_880)


def test_an_edge_between_two_faces_is_drawn_once(document, read):
    document.modelspace().add_polyface().append_faces([SQUARE, np.add(SQUARE, (10, 0, 0)).tolist()])
    assert read().length == pytest.approx(70)


def test_a_polygon_mesh_gives_its_grid(document, read):
    mesh = document.modelspace().add_polymesh((2, 3))
    for m, n in np.ndindex(2, 3):
        mesh.set_mesh_vertex((m, n), (m * 7, n * 5, 0))
    assert read().length == pytest.approx(3 * 7 + 2 * 10)


def test_a_mesh_gives_the_sides_of_its_faces(document, read):
    with document.modelspace().add_mesh().edit_data() as mesh:
        mesh.add_face(SQUARE)
    assert read().length == pytest.approx(40)


BY_BLOCK = {"color": 0, "linetype": "BYBLOCK", "lineweight": -2}


@pytest.mark.parametrize("inner", [{}, BY_BLOCK, BY_BLOCK | {"layer": "other"}])
def test_each_reference_has_the_pen_of_its_layer(document, read, inner):
    document.blocks.new("inner").add_line((0, 0), (1, 0), inner)
    document.blocks.new("outer").add_blockref("inner", (0, 0))
    for layer in ("axes", "walls"):
        document.modelspace().add_blockref("outer", (0, 0), {"layer": layer})
    ink = read().ink
    assert ink.weight.tolist() == [0, 50]
    assert ink.colour.tolist() == [0xFF0000, 0x0000FF]


def test_only_what_is_drawn_by_block_takes_a_references_own_pen(document, read):
    block = document.blocks.new("b")
    for own in (BY_BLOCK, {}, {"lineweight": -3}):
        block.add_line((0, 0), (1, 0), own)
    document.modelspace().add_blockref("b", (0, 0), {"layer": "walls", "lineweight": 100})
    assert read().ink.weight.tolist() == [100, 50, 25]


@pytest.mark.parametrize("form", ["text", "binary", "damaged"])
@pytest.mark.parametrize(
    ("page", "codec", "name"),
    [
        ("DOS850", "cp850", "Türen"),
        ("dos866", "cp866", "Двери"),
        ("BIG5", "big5", "門窗功"),
        ("GB2312", "gb2312", "门窗"),
        ("KSC5601", "euc-kr", "창문"),
        ("ANSI_1361", "johab", "창문"),
        ("ISO8859-2", "iso8859-2", "Ściany"),
        ("MACINTOSH", "mac-roman", "Fenêtres"),
        ("ANSI_1251", "cp1251", "Двери"),
        ("undefined", "cp1252", "Türen"),
    ],
)
def test_text_is_in_the_code_page_that_the_header_names(tmp_path, form, page, codec, name):
    header = f"0 SECTION 2 HEADER 9 $ACADVER 1 AC1009 9 $DWGCODEPAGE 3 {page} 0 ENDSEC"
    words = f"{header} 0 SECTION 2 ENTITIES 0 LINE 8 {name} 10 0 20 0 11 1.5 21 0 0 ENDSEC 0 EOF".split()
    if form == "binary":
        data = b"AutoCAD Binary DXF\r\n\x1a\0" + b"".join(
            bytes([code]) + (struct.pack("<d", float(value)) if code >= 10 else value.encode(codec) + b"\0")
            for code, value in zip(map(int, words[::2]), words[1::2])
        )
    else:
        data = "\n".join(words).encode(codec).replace(b"1.5", b"1,5" if form == "damaged" else b"1.5")
    (tmp_path / "a.dxf").write_bytes(data)
    assert rendscope.read(tmp_path / "a.dxf").length_by_layer == {name: 1.5}


def test_multibyte_escapes_are_letters(document, read):
    document.modelspace().add_text("\\M+5C3C5")
    assert read().texts[0].text == "门"


@pytest.mark.parametrize(
    ("code", "mm"), [(8, 25.4e-6), (9, 0.0254), (10, 914.4), (14, 100), (21, 304.8006096)]
)
def test_every_unit_has_its_length(document, read, code, mm):
    document.header["$INSUNITS"] = code
    assert read().mm_per_unit == pytest.approx(mm)


@pytest.mark.parametrize(
    ("points", "given"),
    [(SQUARE, "fit_points"), ([*SQUARE, SQUARE[0]], "fit_points"), (SQUARE, "control_points")],
)
def test_a_closed_spline_on_a_square_closes_smoothly_and_is_nearly_round(document, read, points, given):
    spline = document.modelspace().add_spline()
    setattr(spline, given, points)
    spline.closed = True
    curves = read().curves
    assert curves.control[0, 0] == pytest.approx(curves.control[-1, 3])
    radii = np.linalg.norm(curves.flatten()[0] - 5, axis=1)
    assert radii == pytest.approx(math.hypot(5, 5) * (1 if given == "fit_points" else 2 / 3), rel=0.03)


@pytest.mark.parametrize(
    "arc",
    [
        graphics(4, struct.pack("<11dL", 0, 0, 0, 9, 0, 0, 1, 1, 0, 0, np.pi / 2, 0)),
        graphics(4, struct.pack("<11dL", 0, 0, 0, 9, 0, 0, 1, 0, 1, 0, -np.pi / 2, 0)),
        graphics(4, struct.pack("<11dL", 0, 0, 0, 9, 0, 0, -1, 1, 0, 0, -np.pi / 2, 0)),
        graphics(5, struct.pack("<9dL", 9, 0, 0, 5.4, 7.2, 0, 0, 9, 0, 0)),
        graphics(5, struct.pack("<9dL", 0, 9, 0, 5.4, 7.2, 0, 9, 0, 0, 0)),
    ],
    ids=["sweep", "negative sweep", "seen from below", "three points", "three points clockwise"],
)
def test_a_doors_swing_in_proxy_graphics_is_a_quarter_circle_either_way_round(document, read, arc):
    document.modelspace().add_point((0, 0))
    assert read(custom("AEC_DOOR", arc)).bounds == pytest.approx([0, 0, 9, 9], abs=1e-9)


@pytest.mark.parametrize(("in_model", "said"), [(False, [2]), (True, [])])
def test_further_sheets_are_reported_where_the_drawing_is_made_on_sheets(document, read, in_model, said):
    for space in [*map(document.layouts.new, "ABC"), *[document.modelspace()] * in_model]:
        space.add_circle((0, 0), 1)
    with rendscope.collect_omissions() as left_out:
        read()
    assert [each.times for each in left_out if "sheet" in each.what] == said
