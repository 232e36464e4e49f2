import shutil
import subprocess

import ezdxf
import pytest
from ezdxf.addons import odafc

import rendscope
from rendscope.readers.dwg import dwg_converter

needs_libredwg = pytest.mark.skipif(not shutil.which("dxf2dwg"), reason="LibreDWG is not installed")


def room():
    document = ezdxf.new("R2000", units=4)
    document.layers.add("Walls")
    document.modelspace().add_line((0, 0), (3000, 4000), {"layer": "Walls"})
    document.blocks.new("post").add_line((0, 0), (0, 100))
    document.modelspace().add_blockref("post", (10, 0))
    return document


def save_dwg(document, path):
    document.saveas(source := path.with_name("source.dxf"))
    subprocess.run(["dxf2dwg", "-y", "-o", path, source], check=True, capture_output=True)
    source.unlink()
    return path


def test_without_a_converter_the_message_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(odafc, "is_installed", lambda: False)
    (tmp_path / "a.dwg").write_bytes(b"AC1032" + bytes(200))
    assert dwg_converter() is None
    with pytest.raises(rendscope.FormatError, match=r"install the ODA File Converter, or LibreDWG"):
        rendscope.read(tmp_path / "a.dwg")


def test_the_oda_converter_goes_first(tmp_path, monkeypatch):
    monkeypatch.setattr(odafc, "is_installed", lambda: True)
    monkeypatch.setattr(odafc, "convert", lambda source, result, version: room().saveas(result))
    (tmp_path / "a.dwg").write_bytes(b"AC1032" + bytes(200))
    assert rendscope.read(tmp_path / "a.dwg").length == pytest.approx(5100)


@needs_libredwg
def test_a_dwg_gives_its_layers_blocks_and_units_and_leaves_nothing_beside_it(tmp_path):
    drawing = rendscope.read(path := save_dwg(room(), tmp_path / "-Küche 1.DWG"))
    assert drawing.length_by_layer == pytest.approx({"Walls": 5000, "0": 100})
    assert (drawing.block_counts, drawing.mm_per_unit) == ({"post": 1}, 1)
    assert list(tmp_path.iterdir()) == [path]


@needs_libredwg
def test_an_external_reference_may_be_a_dwg(tmp_path):
    save_dwg(room(), tmp_path / "room.dwg")
    host = ezdxf.new()
    host.add_xref_def("C:\\jobs\\room.dwg", "room")
    host.modelspace().add_blockref("room", (0, 0))
    host.saveas(tmp_path / "host.dxf")
    assert rendscope.read(tmp_path / "host.dxf").length == pytest.approx(5100)


@needs_libredwg
def test_a_dwg_that_is_cut_short_is_refused(tmp_path):
    path = save_dwg(room(), tmp_path / "a.dwg")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(rendscope.FormatError, match="cut short"):
        rendscope.read(path)


@needs_libredwg
def test_a_reference_that_announces_attributes_and_has_none_is_read(tmp_path):
    document = room()
    document.saveas(source := tmp_path / "a.dxf")
    source.write_text(source.read_text().replace("AcDbBlockReference\n", "AcDbBlockReference\n 66\n1\n"))
    subprocess.run(["dxf2dwg", "-y", "-o", tmp_path / "b.dwg", source], check=True, capture_output=True)
    assert rendscope.read(tmp_path / "b.dwg").length == pytest.approx(5100)


def test_a_bad_conversion_is_not_blamed_on_a_dxf_of_the_users(tmp_path, monkeypatch):
    monkeypatch.setattr(odafc, "is_installed", lambda: True)
    monkeypatch.setattr(
        odafc, "convert", lambda source, result, version: result.write_text("0\nSECTION\n2\n")
    )
    (tmp_path / "a.dwg").write_bytes(b"AC1032" + bytes(200))
    with pytest.raises(rendscope.FormatError, match="ODA File Converter did not convert this DWG well"):
        rendscope.read(tmp_path / "a.dwg")
