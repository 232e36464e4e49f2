"""The short cut for plain entities, against ezdxf reading all of the same file."""

from pathlib import Path

import ezdxf
import numpy as np
import pytest

from rendscope import RendscopeError
from rendscope.readers import dxf_document, dxf_plain, read
from rendscope.readers.dxf_text import readable


def rows_of(drawing):
    """Every curve with all that is known of it."""
    rows = []
    for ink in (drawing.ink, drawing.annotation):
        geometry = np.hstack([ink.curves.control.reshape(-1, 8), ink.curves.angles]).tolist()
        layers = [drawing.layers[layer] for layer in ink.layer]
        rows.append(list(zip(geometry, layers, ink.colour.tolist(), ink.weight.tolist(), ink.area >= 0)))
    return rows, drawing.layers, drawing.skipped, drawing.block_counts, len(drawing.texts)


def ids_of(drawing):
    return [drawing.source_ids[n] for n in drawing.ink.source]


def both_ways(path, monkeypatch):
    quick = read(path)
    with monkeypatch.context() as patch:
        patch.setattr(dxf_document, "is_dxf_file", lambda name: False)
        return quick, read(path)


@pytest.mark.parametrize(("version", "chunk"), [("R12", 1 << 18), ("R2018", 37)])
def test_random_entities(version, chunk, tmp_path, monkeypatch):
    monkeypatch.setattr(dxf_plain, "_CHUNK_LETTERS", chunk)
    rng, document = np.random.default_rng(0), ezdxf.new(version)
    document.layers.add("Aus").off()
    spaces = [document.modelspace(), document.blocks.new("B"), document.layout()]
    spaces[0].add_blockref("B", (5, 5), {"rotation": 30, "layer": "Türen", "color": 3})
    spaces[0].add_text("EOF")
    for number in range(150):
        space, points = spaces[number % 3], rng.normal(size=(4, 3)).tolist()
        look = {"layer": str(rng.choice(["0", "Türen", "Aus"])), "color": int(rng.choice([0, 1, 256]))}
        look["extrusion"] = [(0, 0, 1), (0, 0, -1), points[3]][rng.integers(3)]
        closed = {"close": bool(rng.integers(2)), "dxfattribs": look}
        space.add_line(*points[:2], look)
        space.add_circle(points[0], 2, look)
        space.add_arc(points[1], 1, *rng.uniform(-400, 400, 2), dxfattribs=look)
        space.add_polyline2d(points, "xyb", **closed).dxf.elevation = (0, 0, 3)
        space.add_polyline3d(points, **closed)
        if version != "R12":
            space.add_lwpolyline(points, "xyb", **closed).dxf.update(
                {"elevation": 2, "invisible": number % 2}
            )
    document.saveas(path := tmp_path / "a.dxf")
    path.write_bytes(b"999\nLINE\n" + path.read_bytes() + b"\n\n")
    assert len(dxf_document.open_quickly(path, {}, lambda *_: None)[0].modelspace()) < 100
    quick, whole = both_ways(path, monkeypatch)
    assert rows_of(quick) == rows_of(whole) and ids_of(quick) == ids_of(whole)


def test_a_dimension_whose_block_has_an_ordinary_name(tmp_path, monkeypatch):
    document = ezdxf.new()
    for y in range(3):
        document.blocks.get("D1").add_line((0, y), (1, y)) if y else document.blocks.new("D1")
    document.modelspace().new_entity(
        "DIMENSION", {"geometry": "D1", "insert": (10, 0), "text_midpoint": (0, 0)}
    )
    document.saveas(tmp_path / "a.dxf")
    assert read(tmp_path / "a.dxf").annotation.curves.boxes().tolist() == [[10, 1, 11, 1], [10, 2, 11, 2]]


def test_entities_without_handles_have_ids_of_their_own(tmp_path):
    lines = "".join(f"0\nLINE\n8\n0\n10\n0\n20\n{y}\n11\n1\n21\n{y}\n" for y in range(3))
    (tmp_path / "a.dxf").write_text(f"0\nSECTION\n2\nENTITIES\n{lines}0\nENDSEC\n0\nEOF\n")
    assert read(tmp_path / "a.dxf").source_ids == ["#1", "#2", "#3"]


def test_files_from_many_writers(data, monkeypatch):
    paths = [
        *(data / "dxf-conformance").rglob("*.dxf"),
        *(Path(__file__).parents[1] / "cases").rglob("*.dxf"),
    ]
    compared = 0
    for path in (path for path in paths if path.stat().st_size < 60_000):
        try:
            quick, whole = both_ways(path, monkeypatch)
        except RendscopeError:
            continue
        compared += 1
        assert rows_of(quick) == rows_of(whole), path
    assert compared > 50


def test_an_old_file_that_an_editor_saved_as_utf8_keeps_its_names(tmp_path):
    document = ezdxf.new("R2000")
    document.modelspace().add_line((0, 0), (1, 1), {"layer": "Türen"})
    document.saveas(path := tmp_path / "a.dxf")
    path.write_text(path.read_text("cp1252"), "utf-8-sig")
    assert read(path).layers == ["Türen"]


def test_only_whole_escapes_in_a_name_are_decoded():
    assert readable(r"\U+x T\U+00fcr") == r"\U+x Tür"
