import base64
import codecs
import io

import numpy as np
import pytest
from PIL import Image

import rendscope

LINE = '<line x2="10"/>'


def png():
    data = io.BytesIO()
    Image.new("L", (4, 2)).save(data, "PNG")
    return data.getvalue()


def test_curves_keep_their_types(svg):
    drawing = rendscope.read(svg('<path d="M0 0h5a5 5 0 0 1 5 5q1 1 2 0"/><ellipse rx="3" ry="1"/>'))
    assert drawing.curve_counts == {"line": 1, "arc": 1, "ellipse": 1, "bezier": 1}


def test_source_is_the_id_or_else_the_position(svg):
    body = '<line id="a" x2="1"/><line x2="2"/><line id="a" x2="3"/><use id="copy" href="#a" y="1"/>'
    assert rendscope.read(svg(body)).sources_of(np.arange(4)) == ["a", "#1", "#2", "copy/a"]


def test_layers_and_colours(svg):
    root = 'xmlns:i="http://www.inkscape.org/namespaces/inkscape"'
    body = f'<g i:groupmode="layer" i:label="Türen" stroke="#f00">{LINE}</g>'
    body += f'<g id="B" color="blue" stroke="currentColor">{LINE}</g>'
    drawing = rendscope.read(svg(body, root))
    assert drawing.layers == ["Türen", "B"]
    assert list(drawing.ink.colour) == [0xFF0000, 0x0000FF]


@pytest.mark.parametrize(
    "body",
    [
        '<rect width="100%" height="100%" fill="white" stroke="none"/>',
        '<path d="M0 0H100V100H0Z" fill="#eee" stroke="none"/>',
        '<rect width="50" height="50" fill="white" stroke="none"/>',
        '<defs><g id="glyph-0-1"><circle r="4"/></g></defs><use href="#glyph-0-1" x="50"/>',
        '<rect width="90" height="90" stroke="none"/>',
        '<g opacity="0"><circle r="50"/></g>',
        '<text x="80" y="80" fill="black">Kitchen</text>',
        '<marker><circle r="50"/></marker>',
    ],
)
def test_what_is_no_visible_stroke_is_not_measured(svg, body):
    assert rendscope.read(svg(body + LINE, 'viewBox="0 0 100 100"')).bounds == pytest.approx([0, 0, 10, 0])


def test_clip_path_cuts_strokes(svg):
    body = '<clipPath id="c"><rect x="2" y="-1" width="3" height="2"/></clipPath>'
    drawing = rendscope.read(
        svg(f'{body}<g transform="scale(2)" clip-path="url(#c)">{LINE}<circle r="30"/></g>')
    )
    assert drawing.bounds == pytest.approx([4, 0, 10, 0], abs=1e-6)


ROUND = "M0 5C0 2 2 0 5 0S10 2 10 5 8 10 5 10 0 8 0 5Z"
WINDOW = '<rect x="2" y="-1" width="3" height="2"'


@pytest.mark.parametrize(
    "body",
    [
        f'<mask id="m" style="mask-type:alpha">{WINDOW} fill="#D9D9D9"/></mask><g mask="url(#m)">{LINE}</g>',
        f'<mask id="m" fill="white">{WINDOW}/></mask><g mask="url(#m)">{LINE}</g>',
        '<clipPath id="a"><rect x="2" y="-1" width="9" height="2"/></clipPath><clipPath id="b" clip-path="url(#a)">'
        f'<rect x="-4" y="-1" width="9" height="2"/></clipPath><g clip-path="url(#b)">{LINE}</g>',
        '<clipPath id="c" clipPathUnits="objectBoundingBox"><rect x=".2" width=".3" height=".5"/></clipPath>'
        '<path d="M0 0H10V8" clip-path="url(#c)"/>',
        '<line x1="3.5" y1="-1.5" x2="3.5" y2="1.5" '
        'style="transform-box:fill-box;transform-origin:50% 50%;transform:rotate(90deg)"/>',
        '<clipPath id="p"><rect width="100" height="100"/></clipPath><g clip-path="url(#p)">'
        '<rect width="100" height="100" fill="#F5F5F5" stroke="none"/><line x1="2" x2="5"/></g>',
        *(
            f'<line x1="2" x2="5"/><rect width="9" height="9" stroke="none" style="fill:{white}"/>'
            for white in (
                "light-dark(rgb(255, 255, 255), #000)",
                "var(--a, #fff)",
                "#fff icc-color(a, 0)",
                "#0000",
            )
        ),
    ],
)
def test_what_editors_write_leaves_the_line_from_2_to_5(svg, body):
    drawing = rendscope.read(svg(body, 'viewBox="0 0 100 100"'))
    assert drawing.bounds == pytest.approx([2, 0, 5, 0], abs=1e-6)


def test_a_stroke_that_is_clipped_to_its_own_outline_stays_whole(svg):
    """This is how editors draw a stroke inside a shape."""
    plain = rendscope.read(svg(f'<path d="{ROUND}"/>'))
    body = f'<clipPath id="c"><path d="{ROUND}"/></clipPath><path d="{ROUND}" clip-path="url(#c)"/>'
    assert rendscope.read(svg(body)).curves.control == pytest.approx(plain.curves.control)


def test_dashes_halve_a_pens_weight_and_a_chain_line_has_none(svg):
    body = "".join(
        f'<line x2="9" stroke-width="2" stroke-dasharray="{d}"/>' for d in ("none", "1,0", "3", "6 1 1 1")
    )
    assert rendscope.read(svg(body)).ink.weight.tolist() == [2, 2, 1, 0]


def test_layers_are_found_inside_illustrators_wrappers(svg):
    body = f'<switch><foreignObject requiredExtensions="a"/><g><g id="_x31_st">{LINE}</g></g></switch>'
    assert rendscope.read(svg(body)).layers == ["1st"]


def test_text_is_kept_with_its_place(svg):
    (text,) = rendscope.read(
        svg('<text fill="red" transform="translate(1 2)" x="3" y="4">A <tspan>&lt;b&gt;</tspan></text>')
    ).texts
    assert (text.text, text.anchor) == ("A <b>", 4 + 6j)


def test_damaged_path_keeps_its_start_and_says_so(svg):
    drawing = rendscope.read(svg('<path d="M0 0H7L9"/>'))
    assert (drawing.length, drawing.skipped) == (7, {"rest of a damaged path": 1})


@pytest.mark.parametrize(
    "start", [codecs.BOM_UTF8, b"\r\n  ", b'<?xml version="1.0" encoding="ISO-8859-1"?><!-- \xe4 -->']
)
def test_how_the_file_starts_does_not_matter(svg, start):
    path = svg(LINE)
    path.write_bytes(start + path.read_bytes())
    assert rendscope.read(path).length == 10


def test_pictures_come_only_from_the_file_or_its_folder(svg, tmp_path):
    (tmp_path / "plans").mkdir()
    (tmp_path / "plans" / "wall 1.png").write_bytes(png())
    (tmp_path / "secret.png").write_bytes(png())
    (tmp_path / "plans" / "link.png").symlink_to(tmp_path / "secret.png")
    allowed = [
        "wall%201.png",
        "C:\\scans\\wall 1.png",
        "data:image/png;base64," + base64.b64encode(png()).decode(),
    ]
    refused = [
        "../secret.png",
        str(tmp_path / "secret.png"),
        "link.png",
        "https://example.invalid/wall 1.png",
    ]
    drawing = rendscope.read(
        svg("".join(f'<image href="{link}"/>' for link in allowed + refused), name="plans/a.svg")
    )
    assert len(drawing.pictures) == 3
    assert drawing.skipped == {"picture that is not in the drawing's folder": 4}


def test_external_entity_is_not_read(tmp_path):
    (tmp_path / "secret.txt").write_text("secret")
    path = tmp_path / "a.svg"
    path.write_text(
        f'<!DOCTYPE svg [<!ENTITY x SYSTEM "{(tmp_path / "secret.txt").as_uri()}">]><svg><text>&x;</text></svg>'
    )
    with pytest.raises(rendscope.FormatError):
        rendscope.read(path)


def test_use_that_multiplies_is_refused(svg):
    levels = "".join(f'<g id="g{n + 1}">' + f'<use href="#g{n}"/>' * 10 + "</g>" for n in range(12))
    with pytest.raises(rendscope.LimitError, match="5,000,000"):
        rendscope.read(svg(f'<defs><line id="g0" x2="1"/>{levels}</defs><use href="#g12"/>'))


def test_use_of_itself_is_refused(svg):
    with pytest.raises(rendscope.FormatError, match="contains itself"):
        rendscope.read(svg('<g id="a"><use href="#a"/></g>'))


@pytest.mark.parametrize("declared", ["UTF-8", "UTF-16"])
@pytest.mark.parametrize("saved", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_read_whichever_form_is_declared(svg, declared, saved):
    path = svg('<g id="Türen"><line x2="1"/></g>')
    path.write_text(f'<?xml version="1.0" encoding="{declared}"?>{path.read_text("utf-8")}', saved)
    assert rendscope.read(path).layers == ["Türen"]


def test_an_undeclared_code_page_is_named_as_the_cause(svg):
    path = svg('<g id="Türen"/>')
    path.write_text(path.read_text("utf-8"), "cp1252")
    with pytest.raises(rendscope.FormatError, match=r"line 1 is not in .* save it as UTF-8"):
        rendscope.read(path)
