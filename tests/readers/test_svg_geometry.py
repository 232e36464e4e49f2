"""Where clips, numbers and CSS transforms put an SVG's strokes."""

import pytest

import rendscope

LINE = '<line y1="50" x2="100" y2="50" clip-path="url(#c)"/>'
NESTED = "M0 0H100V100H0Z M20 20H80V80H20Z"
HALF = '<clipPath id="a"><rect width="20" height="100"/></clipPath>'


@pytest.mark.parametrize(
    ("clip", "length"),
    [
        (f'<clipPath id="c"><path d="{NESTED}"/></clipPath>', 100),
        (f'<clipPath id="c"><path d="{NESTED}" fill-rule="evenodd"/></clipPath>', 100),
        (f'<clipPath id="c"><path d="{NESTED}" clip-rule="evenodd"/></clipPath>', 40),
        (f'<g clip-rule="evenodd"><clipPath id="c"><path d="{NESTED}"/></clipPath></g>', 40),
        ('<clipPath id="c"><path d="M0 0H100V100H0Z M20 20V80H80V20Z"/></clipPath>', 40),
        ('<clipPath id="c"><path d="M0 0H100V100H0V10H80V80H20V20H0Z"/></clipPath>', 100),
        (f'{HALF}<clipPath id="c"><rect width="50" height="99" clip-path="url(#a)"/></clipPath>', 20),
        (f'{HALF}<clipPath id="c" clip-path="url(#a)"><rect width="50" height="99"/></clipPath>', 20),
        (
            f'{HALF}<clipPath id="c"><rect width="50" height="99" clip-path="url(#a)"/>'
            '<rect x="70" width="5" height="99"/></clipPath>',
            25,
        ),
        (
            f'{HALF}<clipPath id="c"><rect width="50" height="99" transform="scale(2)" clip-path="url(#a)"/>'
            "</clipPath>",
            40,
        ),
        ('<clipPath id="c"><rect width="50" height="99" clip-path="url(#c)"/></clipPath>', 50),
        ('<clipPath id="c"><text>Plan</text></clipPath>', 100),
    ],
)
def test_a_clip_path_lets_through_what_it_fills(svg, clip, length):
    assert rendscope.read(svg(clip + LINE)).length == pytest.approx(length, abs=1e-4)


@pytest.mark.parametrize(("rule", "length"), [("nonzero", 100), ("evenodd", 40)])
def test_a_mask_follows_its_fill_rule(svg, rule, length):
    mask = f'<mask id="c"><path d="{NESTED}" fill="white" fill-rule="{rule}"/></mask>'
    assert rendscope.read(svg(mask + LINE.replace("clip-path", "mask"))).length == pytest.approx(
        length, abs=1e-4
    )


@pytest.mark.parametrize(
    "clip",
    [
        '<clipPath id="c"><rect width="10" height="20"/></clipPath>',
        '<clipPath id="c" clipPathUnits="objectBoundingBox"><rect width=".5" height="1"/></clipPath>',
    ],
)
def test_the_clip_of_a_use_moves_with_it(svg, clip):
    body = '<defs><circle id="s" cx="10" cy="10" r="5"/></defs><use href="#s" x="50" y="50" clip-path="url(#c)"/>'
    assert rendscope.read(svg(clip + body)).bounds == pytest.approx([55, 55, 60, 65], abs=0.01)


@pytest.mark.parametrize(
    ("shape", "bounds"),
    [
        ("inset(10% 20px)", [30, 30, 90, 90]),
        ("circle(25%)", [60 - 25 / 2**0.5] * 2 + [60 + 25 / 2**0.5] * 2),
        ("polygon(0 0, 50% 0, 50% 50%, 0 50%)", [10, 10, 60, 60]),
        ("path('M0 0H40V40H0Z') view-box", [10, 10, 40, 40]),
    ],
)
def test_css_shapes_clip(svg, shape, bounds):
    drawing = rendscope.read(svg(f'<path d="M10 10L110 110" style="clip-path:{shape}"/>'))
    assert drawing.bounds == pytest.approx(bounds, abs=0.1)


def test_text_that_its_clip_hides_is_not_shown(svg):
    body = '<g clip-path="url(#a)" fill="black"><text y="20">in</text><text x="500">out</text></g>'
    assert [text.text for text in rendscope.read(svg(HALF + body)).texts] == ["in"]


@pytest.mark.parametrize(
    ("data", "bounds"),
    [
        ("M010 020L030 040", [10, 20, 30, 40]),
        ("M10. 20. L1.e2 40.", [10, 20, 100, 40]),
        ("M-007.50-00.5L100.05 1e002", [-7.5, -0.5, 100.05, 100]),
        ("M1..5L3.-4.", [1, -4, 3, 0.5]),
        ("M0 0A05 5. 0 01010 0", [0, -5, 10, 0]),
        ("M0 0a5 5 0&#10;0&#10;1&#10;10 0 -5 5 0 0 0 10 0", [0, -5, 20, 5]),
        ("M0 0H7A5 5 0", [0, 0, 7, 0]),
    ],
)
def test_a_path_may_spell_its_numbers_in_any_way_that_svg_allows(svg, data, bounds):
    assert rendscope.read(svg(f'<path d="{data}"/>')).bounds == pytest.approx(bounds, abs=1e-9)


@pytest.mark.parametrize(
    ("group", "analysed"),
    [
        ('<g id="text_2">{}</g>', 4),
        ('<g id="font_1_2">{}</g>', 4),
        ('<g id="glyph-0-1">{}</g>', 4),
        ('<g id="figure_1"><g id="text_2">{}</g></g>', 0),
    ],
)
def test_a_name_alone_does_not_make_lettering(svg, group, analysed):
    assert len(rendscope.read(svg(group.format('<rect width="10" height="10"/>'))).curves) == analysed


TURNED = "transform:rotate(180deg);transform-box:fill-box;transform-origin:"


@pytest.mark.parametrize(
    ("style", "corner"),
    [
        (TURNED + "right bottom", [20, 20]),
        (TURNED + "bottom left", [0, 20]),
        (TURNED + "top", [10, 0]),
        (TURNED + "center right", [20, 10]),
        ("transform:scale(-1);transform-origin:right", [380, 80]),
        ("transform:translate(50%,10%)", [110, 20]),
        ("transform:translateY(50%)", [10, 60]),
        ("transform:translate(-50%,-50%);transform-box:fill-box", [5, 5]),
        ("transform:translate3d(1em,2px,0);font-size:16px", [26, 12]),
        ("transform:scale(200%)", [20, 20]),
        ("transform:rotateZ(0.25turn)", [-20, 10]),
        ("transform:matrix3d(1,0,0,0,0,1,0,0,0,0,1,0,5,6,0,1)", [15, 16]),
        ("translate:5px 0;scale:2", [25, 20]),
    ],
)
def test_css_transforms(svg, style, corner):
    path = svg(f'<rect x="10" y="10" width="10" height="10" style="{style}"/>', 'viewBox="0 0 200 100"')
    assert rendscope.read(path).bounds[:2] == pytest.approx(corner, abs=1e-9)


def read_with_omissions(tmp_path, body, before=""):
    path = tmp_path / "a.svg"
    path.write_text(
        f'{before}<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100" stroke="black">{body}</svg>',
        "utf-8",
    )
    with rendscope.collect_omissions() as left_out:
        drawing = rendscope.read(path)
    return drawing, " ".join(each.what for each in left_out)


@pytest.mark.parametrize(
    ("name", "url"), [("c", "url( #c )"), ("Küche 1", "url(#K%C3%BCche%201)"), ("a(1)", "url('#a(1)')")]
)
def test_a_clip_is_found_however_its_link_is_spelt(tmp_path, name, url):
    body = HALF.replace('"a"', f'"{name}"') + LINE.replace("url(#c)", url)
    assert read_with_omissions(tmp_path, body)[0].length == pytest.approx(20)


@pytest.mark.parametrize(
    ("style", "length"),
    [
        ("<style>@media screen { #b { display: none } }</style>", 1),
        ("<style>@media print, all { #b { display: none } }</style>", 1),
        ("<style>@layer base { #b { display: none } }</style>", 1),
        ("<style>@media print { #b { display: none } }</style>", 11),
        ("<style>@media (prefers-color-scheme: dark) { #b { display: none } }</style>", 11),
        ('<style media="print">#b { display: none }</style>', 11),
        ('<style>@import url("fonts.css");</style>', 11),
    ],
)
def test_styles_are_those_of_a_light_screen(tmp_path, style, length):
    drawing, said = read_with_omissions(tmp_path, f'{style}<line x2="1"/><line id="b" y2="10"/>')
    assert drawing.length == length
    assert not said


@pytest.mark.parametrize(
    ("before", "body", "cause"),
    [
        ("", '<image href="walls.svg" width="9" height="9"/>', "SVG drawing"),
        ("", '<image href="data:image/svg+xml;base64,AAAA" width="9" height="9"/>', "SVG drawing"),
        ("", "<style>@import url(pens.css);</style>", "style sheet"),
        ('<?xml-stylesheet href="pens.css"?>', "", "style sheet"),
        ("", "<style>@media (max-width: 600px) { line { display: none } }</style>", "screen"),
        ("", '<line x2="1" style="transform: translate(env(safe-area-inset-left))"/>', "unknown function"),
        ("", '<circle style="r: var(--radius)"/>', "variable"),
    ],
)
def test_what_could_move_or_hide_strokes_and_is_not_read_is_reported(tmp_path, before, body, cause):
    assert cause in read_with_omissions(tmp_path, body + '<line x2="1"/>', before)[1]
