"""Input past a limit, or under the wrong name, is refused before any long work."""

import os

import ezdxf
import numpy as np
import pytest
from PIL import Image

import rendscope
from rendscope import FormatError, LimitError, limits
from rendscope.readers import dxf_shapes, read
from rendscope.readers.files import inside
from rendscope.readers.pages import read_pages


def by_tens(leaf, depth):
    levels = "".join(f'<g id="a{n + 1}">' + f'<use href="#a{n}"/>' * 10 + "</g>" for n in range(depth))
    return f'<defs><g id="a0">{leaf}</g>{levels}</defs><use href="#a{depth}"/>'


@pytest.mark.parametrize(
    ("body", "what"),
    [
        (by_tens(f'<path d="M0 0{"h1v1" * 300}"/>', 4), "curves"),
        (by_tens('<rect width="3" height="3" rx="1"/>', 6), "curves"),
        (by_tens(f"<text>{'word ' * 1000}</text>", 5), "curves"),
        (by_tens('<image href="a.png"/>', 5), "curves"),
        ("<g>" * 5000 + "</g>" * 5000, "nesting"),
        (f"<style>{':not(' * 3000}a{')' * 3000}{{fill:red}}</style>", "nesting"),
    ],
    ids=["dense path", "rounded rectangle", "text", "picture", "groups", "selector"],
)
def test_svg(svg, body, what):
    with pytest.raises(LimitError, match=what):
        read(svg(body))


def test_long_numbers_in_a_used_path_count_as_the_curves_that_they_are(svg, monkeypatch):
    monkeypatch.setattr(limits, "CURVES", 1000)
    assert len(read(svg(by_tens(f'<path d="M0 0h1.{"0" * 100}"/>', 2))).curves) == 100


@pytest.mark.parametrize(("depth", "width", "points"), [(12, 10, 2), (40, 2, 2), (6, 10, 8)])
def test_nested_blocks_are_counted_before_any_is_expanded(depth, width, points, tmp_path, monkeypatch):
    document = ezdxf.new()
    document.blocks.new("0").add_lwpolyline([(x, x % 2) for x in range(points)])
    for level in range(depth):
        block = document.blocks.new(str(level + 1))
        for _ in range(width):
            block.add_blockref(str(level), (0, 0))
    document.modelspace().add_blockref(str(depth), (0, 0))
    document.saveas(tmp_path / "a.dxf")
    monkeypatch.setattr("rendscope.readers.dxf.placed", pytest.fail)
    with pytest.raises(LimitError, match="every block is expanded"):
        read(tmp_path / "a.dxf")


def test_external_references_that_multiply(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EXTERNALS", 8)
    for level in range(4):
        document = ezdxf.new()
        for name in "abc":
            document.add_xref_def(f"{level + 1}.dxf", name)
            document.modelspace().add_blockref(name, (0, 0))
        document.saveas(tmp_path / f"{level}.dxf")
    with pytest.raises(LimitError, match="8 external references"):
        read(tmp_path / "0.dxf")


def test_crossings(svg, monkeypatch):
    path = svg(f'<path d="{"".join(f"M0 {n}H11M{n} 0V11" for n in range(1, 11))}"/>')
    monkeypatch.setattr(limits, "CROSSINGS", 100)
    assert len(rendscope.build_hypergraph(read(path).curves).nodes) == 140
    monkeypatch.setattr(limits, "CROSSINGS", 99)
    with pytest.raises(LimitError, match="99 crossings"):
        rendscope.build_hypergraph(read(path).curves)


def test_a_spline_through_very_many_points_is_the_one_that_ezdxf_gives(tmp_path, monkeypatch):
    document = ezdxf.new()
    document.modelspace().add_spline(np.random.default_rng(0).random((30, 3)).tolist())
    document.saveas(tmp_path / "a.dxf")
    dense = read(tmp_path / "a.dxf")
    monkeypatch.setattr(dxf_shapes, "_MOST_DENSE_FIT", 10)
    np.testing.assert_allclose(read(tmp_path / "a.dxf").curves.control, dense.curves.control, atol=1e-6)


def test_pages_and_pixels(tmp_path, monkeypatch):
    page = Image.new("1", (8, 8))
    page.save(tmp_path / "a.tif", save_all=True, append_images=[page] * limits.PAGES)
    with pytest.raises(LimitError, match="pages"):
        next(read_pages(tmp_path / "a.tif"))
    monkeypatch.setattr(limits, "PIXELS", 63)
    with pytest.raises(LimitError, match="pixels"):
        next(read_pages(tmp_path / "a.tif"))


def test_a_strip_one_pixel_wide_is_a_page(tmp_path):
    Image.new("1", (1, 20_000)).save(tmp_path / "a.png")
    assert next(read_pages(tmp_path / "a.png")).ink.shape == (3400, 1)


@pytest.mark.parametrize("suffix", [".dxf", ".svg", ".png", ".pdf", ".step"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"AC1032\0\0", "save it as DXF"),
        (b"\xef\xbb\xbf\n<!-- saved from a site -->\n<!doctype html>", "web page"),
        (b"\xef\xbb\xbf\r\n", "empty"),
    ],
)
def test_a_file_under_the_wrong_name_is_told_what_it_is(suffix, content, cause, tmp_path):
    (path := tmp_path / f"a{suffix}").write_bytes(content)
    with pytest.raises(FormatError, match=cause):
        rendscope.describe(path)


def test_a_dwg_that_cannot_be_converted_is_told_how_to_become_a_dxf(tmp_path):
    (path := tmp_path / "plan.DWG").write_bytes(b"AC1032\0\0")
    for use in (read, rendscope.reconstruct):
        with pytest.raises(FormatError, match="save it as DXF"):
            use(path)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "a.svg")
    with pytest.raises(FormatError, match="pipe"):
        rendscope.read(tmp_path / "a.svg")


def test_no_name_leads_out_of_the_folder(tmp_path):
    (folder := tmp_path / "plans").mkdir()
    (folder / "link").symlink_to(tmp_path)
    assert inside(folder, "sub/../a.png") == folder.resolve() / "a.png"
    for name in ("../a.png", "link/a.png", str(tmp_path / "a.png"), "../plans-old/a.png", "a\0.png"):
        assert inside(folder, name) is None


@pytest.mark.parametrize("link", ["../secret.dxf", "..\\secret.dwg", "{top}/secret.dxf", "link.dxf"])
def test_an_external_reference_outside_the_folder_is_missing(link, tmp_path):
    secret, host = ezdxf.new(), ezdxf.new()
    secret.modelspace().add_line((0, 0), (1, 0))
    secret.saveas(tmp_path / "secret.dxf")
    (folder := tmp_path / "plans").mkdir()
    (folder / "link.dxf").symlink_to(tmp_path / "secret.dxf")
    host.add_xref_def(link.format(top=tmp_path), "other")
    host.modelspace().add_blockref("other", (0, 0))
    host.saveas(folder / "host.dxf")
    drawing = read(folder / "host.dxf")
    assert drawing.length == 0 and list(drawing.externals.values()) == [None]


def test_impossible_coordinates_under_a_clip(svg):
    drawing = read(svg('<svg width="5" height="5"><line x2="1e300"/><line x2="9"/></svg>'))
    assert drawing.length == pytest.approx(5) and drawing.skipped == {"curve with impossible coordinates": 1}
    with pytest.raises(FormatError, match="impossible coordinates"):
        read(svg('<svg width="5" height="1e300"><line x2="9"/></svg>'))
    clip = '<clipPath id="a" clipPathUnits="objectBoundingBox"><rect width="1" height="1"/></clipPath>'
    with pytest.raises(FormatError, match="impossible coordinates"):
        read(svg(f'{clip}<path clip-path="url(#a)" d="M0 0H10V1e999"/>'))
