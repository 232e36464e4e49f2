"""Geometry that CSS sets, computes or takes from the root."""

import pytest

import rendscope

ROOT = 'width="400" height="200" font-size="10"'


@pytest.mark.parametrize(
    ("width", "expected"),
    [
        *[("10vw", 40), ("10vh", 20), ("10vmin", 20), ("10VMAX", 40), ("10dvi", 40), ("1e1svb", 20)],
        *[("3rem", 30), ("2em", 60), ("calc(50% - 2 * (1em + 5px))", 130), ("calc(1in / 4 + 10vw)", 64)],
        *[
            ("min(50%, 70px)", 70),
            ("max(1px, 2px)", 2),
            ("clamp(10px, 50%, 90px)", 90),
            ("hypot(3px, 4px)", 5),
        ],
        *[("calc(10px * sin(30deg))", 5), ("calc(-8px * cos(pi))", 8), ("round(up, 11px, 5px)", 15)],
        *[("var(--a)", 7), ("var(--A, 9px)", 9), ("var(--no, var(--a))", 7), ("calc(var(--b) * 2)", 28)],
        ("var(--loop, 3px)", 3),
    ],
)
@pytest.mark.parametrize(
    "shape", ['<rect height="1" width="{}"/>', '<rect height="1" style="width: {}"/>', '<line x2="{}"/>']
)
def test_lengths_are_worked_out(svg, shape, width, expected):
    sheet = "<style>:root { --a: 7px; --b: calc(var(--a) + 7px); --loop: var(--loop) }</style>"
    drawing = rendscope.read(svg(f'{sheet}<g font-size="30">{shape.format(width)}</g>', ROOT))
    assert drawing.bounds[2] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("body", "bounds"),
    [
        ('<style>circle { r: 5px; cx: 10px; cy: 50% }</style><circle r="1"/>', [5, 95, 15, 105]),
        ('<ellipse style="rx: 4px; ry: auto" ry="9"/>', [-4, -4, 4, 4]),
        ('<rect style="x: 1px; y: 2px; width: 3px; height: 4px"/>', [1, 2, 4, 6]),
        ("""<path d="M0 0H1" style="d: path('M 1 2 L 3 4')"/>""", [1, 2, 3, 4]),
        ("""<style>path { --d: path("M1 2 3 4"); d: var(--d) }</style><path/>""", [1, 2, 3, 4]),
        ('<path d="M0 0H9" style="d: none"/><line x2="1" style="x2: 5px"/>', [0, 0, 1, 0]),
        (
            '<defs><circle id="c" style="r: var(--r)"/></defs><use href="#c" style="--r: 3px; x: 9px"/>',
            [6, -3, 12, 3],
        ),
        ('<line x2="1" style="transform: translate(calc(50% - 1px), 10vh)"/>', [199, 20, 200, 20]),
        ('<line x2="1" style="--a: 45deg; rotate: calc(2 * var(--a)); scale: calc(1 + 2)"/>', [0, 0, 0, 3]),
        ('<line x2="1" style="transform-origin: calc(1px + 1px) 0; transform: scale(-1)"/>', [3, 0, 4, 0]),
        ('<line x2="90" style="clip-path: circle(calc(5vw + 1px) at 0 0) view-box"/>', [0, 0, 21, 0]),
        ('<svg width="10" height="10" overflow="visible"><line x2="50vw" y2="50%"/></svg>', [0, 0, 200, 5]),
        (
            '<g style="--show: none"><line x2="9" style="display: var(--show)"/></g><line x2="1"/>',
            [0, 0, 1, 0],
        ),
        (
            '<clipPath id="c" style="--w: 4px"><rect y="-1" height="2" style="width: var(--w)"/></clipPath>'
            '<line x2="9" clip-path="url(#c)"/>',
            [0, 0, 4, 0],
        ),
    ],
)
def test_css_sets_geometry(svg, body, bounds):
    assert rendscope.read(svg(body, ROOT)).bounds == pytest.approx(bounds, abs=0.1)


def test_a_pen_comes_from_its_variables(svg):
    ink = rendscope.read(
        svg('<line x2="1" style="--c: red; stroke: var(--c, blue); stroke-width: calc(1px * 3)"/>')
    ).ink
    assert (ink.colour[0], ink.weight[0]) == (0xFF0000, 3)


@pytest.mark.parametrize(
    "size", ['width="calc(10cm + 100mm)"', 'style="width: 200mm"', 'width="200mm" style="width: 100%"']
)
def test_the_page_may_have_its_size_from_css(svg, size):
    assert rendscope.read(
        svg('<line x2="1"/>', f'viewBox="0 0 100 100" {size}')
    ).mm_per_unit == pytest.approx(2)


def test_a_page_as_large_as_the_window_is_as_large_as_its_view_box(svg):
    path = svg('<line x2="50vw"/>', 'viewBox="0 0 300 100" width="100vw" height="100vh"')
    assert rendscope.read(path).length == pytest.approx(150)


def test_variables_that_multiply_are_refused(svg):
    doubling = "".join(f"--v{n + 1}: var(--v{n}) var(--v{n});" for n in range(40))
    with pytest.raises(rendscope.LimitError, match="variables"):
        rendscope.read(svg(f'<line x2="1" style="--v0: 1px; {doubling}"/>'))
