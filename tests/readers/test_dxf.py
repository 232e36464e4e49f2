import codecs
import math
import re
from pathlib import Path

import ezdxf
import numpy as np
import pytest
from ezdxf.xclip import XClip

import rendscope


@pytest.fixture
def document():
    return ezdxf.new()


@pytest.fixture
def read(document, tmp_path):
    def save_and_read(change=lambda data: data):
        path = tmp_path / "a.dxf"
        document.saveas(path)
        path.write_bytes(change(path.read_bytes()))
        return rendscope.read(path)

    return save_and_read


def test_source_leads_through_every_reference(document, read):
    arc = document.blocks.new("inner").add_circle((0, 0), 1)
    inner = document.blocks.new("outer").add_blockref("inner", (0, 0), {"xscale": 2})
    outer = document.modelspace().add_blockref("outer", (5, 5))
    drawing = read()
    assert drawing.sources_of(np.arange(1)) == ["/".join(entity.dxf.handle for entity in (outer, inner, arc))]
    assert drawing.curve_counts == {"ellipse": 1}


def test_block_content_inherits_layer_and_colour(document, read):
    document.layers.add("Doors", color=1)
    block = document.blocks.new("b")
    for attributes in ({}, {"color": 0}, {"color": 3, "layer": "Own"}):
        block.add_line((0, 0), (1, 0), attributes)
    document.modelspace().add_blockref("b", (0, 0), {"layer": "DOORS", "color": 5})
    drawing = read()
    assert [drawing.layers[layer] for layer in drawing.ink.layer] == ["Doors", "Doors", "Own"]
    assert list(drawing.ink.colour) == [0xFF0000, 0x0000FF, 0x00FF00]


def test_dashes_halve_a_pens_weight_and_a_chain_line_has_none(document, read):
    document.linetypes.add("HIDDEN", [3, 2, -1])
    document.linetypes.add("CENTER", [9, 6, -1, 1, -1])
    for kind in ("CONTINUOUS", "HIDDEN", "CENTER"):
        document.modelspace().add_line((0, 0), (9, 0), {"linetype": kind, "lineweight": 50})
    assert read().ink.weight.tolist() == [50, 25, 0]


def test_freezing_hides_a_whole_reference_and_switching_off_only_its_layer(document, read):
    document.layers.add("frozen").freeze()
    document.layers.add("off").off()
    block = document.blocks.new("b")
    block.add_line((0, 0), (1, 0))
    block.add_line((0, 0), (0, 7), {"layer": "shown"})
    for layer in ("frozen", "off"):
        document.modelspace().add_blockref("b", (0, 0), {"layer": layer})
    assert read().length == 7


def test_annotation_is_shown_but_not_measured(document, read):
    space = document.modelspace()
    space.add_line((0, 0), (10, 0))
    space.add_hatch().paths.add_polyline_path([(0, 0), (50, 0), (50, 50)])
    space.add_linear_dim((0, 30), (0, 0), (10, 0)).render()
    space.add_mtext("one\\Ptwo")
    space.add_xline((0, 0), (1, 1))
    drawing = read()
    assert (drawing.length, drawing.skipped["XLINE"]) == (10, 1)
    assert drawing.shown_only == {"text": 3, "annotation": len(set(drawing.annotation.source))}
    assert drawing.annotation.curves.boxes().max() == 50


def test_a_note_is_wrapped_to_its_box(document, read):
    document.modelspace().add_mtext("nail every panel", {"char_height": 1, "width": 8})
    assert [text.text for text in read().texts] == ["nail every", "panel"]


def test_array_spacing_turns_but_does_not_scale(document, read):
    document.blocks.new("b").add_line((0, 0), (1, 0))
    document.modelspace().add_blockref("b", (0, 0), {"rotation": 90, "xscale": 2}).grid((2, 3), (10, 20))
    assert read().bounds == pytest.approx([-10, 0, 0, 42], abs=1e-9)


def test_clipped_reference_shows_only_its_window(document, read):
    document.blocks.new("b").add_line((0, 0), (10, 0))
    XClip(document.modelspace().add_blockref("b", (100, 0))).set_block_clipping_path([(2, -1), (5, 1)])
    assert read().bounds == pytest.approx([102, 0, 105, 0], abs=1e-6)


def test_arc_through_zero_degrees_and_a_rounded_full_ellipse(document, read):
    document.modelspace().add_arc((0, 0), 1, 270, 90)
    document.modelspace().add_ellipse((0, 0), (1, 0), 1, 0, 6.2832)
    assert read().length == pytest.approx(3 * math.pi)


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"  \n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: codecs.BOM_UTF8 + data,
        lambda data: data.replace(b"\n", b"\r\r\n"),
        lambda data: b"\n" + data,
        lambda data: re.sub(rb"(\d)\.(\d)", rb"\1,\2", data),
        lambda data: re.sub(rb"(\nLINE\n  5\n)\w+", rb"\g<1>0", data),
        lambda data: data.replace(b"100\nAcDbLine\n", b"370\n%d\n100\nAcDbLine\n" % 10**19),
        lambda data: data.rstrip(),
        lambda data: data + b"\n\n\x1a",
        lambda data: data[: data.rindex(b"  0\nEOF")],
        lambda data: b"999\nwritten by hand\n" + data,
    ],
)
def test_file_as_people_save_it(document, read, change):
    document.modelspace().add_line((0, 0), (1.5, 2), {"layer": "Küche"})
    drawing = read(change)
    assert (drawing.length, drawing.layers) == (2.5, ["Küche"])


@pytest.mark.parametrize(
    ("header", "scale"), [("", None), ("0 SECTION 2 HEADER 9 $INSUNITS 70 1 0 ENDSEC", 25.4)]
)
def test_a_scripts_bare_file_has_the_units_that_it_declares(tmp_path, header, scale):
    text = f"{header} 0 SECTION 2 ENTITIES 0 LINE 10 0 20 0 11 3 21 4 0 ENDSEC 0 EOF"
    (tmp_path / "a.dxf").write_text("\n".join(text.split()))
    drawing = rendscope.read(tmp_path / "a.dxf")
    assert (drawing.length, drawing.mm_per_unit) == (5, scale)


def test_file_that_is_cut_short_is_refused(document, read):
    document.modelspace().add_line((0, 0), (3, 4))
    with pytest.raises(rendscope.FormatError, match="cut short"):
        read(lambda data: data[: data.index(b"AcDbLine\n")])


def test_block_that_contains_itself_is_refused(document, read):
    document.blocks.new("b").add_blockref("b", (1, 0))
    document.modelspace().add_blockref("b", (0, 0))
    with pytest.raises(rendscope.FormatError, match="contains itself"):
        read()


def test_huge_array_is_refused(document, read):
    document.blocks.new("b").add_line((0, 0), (1, 0))
    document.modelspace().add_blockref("b", (0, 0)).grid((30_000, 30_000), (1, 1))
    with pytest.raises(rendscope.LimitError, match="5,000,000"):
        read()


def test_a_sheet_that_recovery_loses_is_named_as_the_cause(tmp_path):
    text = (Path(__file__).parents[1] / "cases" / "dxf" / "arc-seen-from-below.dxf").read_text()
    head, _, tail = text.partition("\n 11\n420.0\n")
    (path := tmp_path / "sheet.dxf").write_text(f"{head}\n 1ayout\n420.0\n{tail}")
    with pytest.raises(rendscope.FormatError, match="list of sheets"):
        rendscope.read(path)
