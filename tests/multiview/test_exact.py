"""From a dimensioned sheet to a solid at its true size."""

import json
from pathlib import Path

import numpy as np
import pytest
import trimesh

import rendscope
from rendscope.exact.views import Role, View
from rendscope.geometry.curves import Curves
from rendscope.multiview.fitting import UNIT_IN_DOUBT
from rendscope.multiview.poses import FRAMES
from rendscope.multiview.scoring import f_score
from rendscope.readers.meshes import read_mesh
from rendscope.training.carving.scoring import turned_f_score
from rendscope.training.sheets.drafting import Page
from rendscope.training.sheets.scoring import scan_of
from rendscope_app.cli.main import main

FAULTS = Path(__file__).parents[1] / "cases" / "faults" / "views"
# The foot with its rounded corners, and the upright, less the bore, the counterbored holes and the pocket.
BRACKET = (
    (100 * 50 - (4 - np.pi) * 8**2) * 12
    + (44 * 26 + np.pi * 22**2 / 2) * 16
    - np.pi * (10**2 * 9 + 14**2 * 7)
    - 2 * np.pi * (4.5**2 * 7 + 7.5**2 * 5)
    - (22 * 12 + np.pi * 6**2) * 4
)


def volume(result):
    return trimesh.Trimesh(*result.sampler.surface()).volume * max(result.size_mm) ** 3


def polyline(*points):
    return Curves.lines(np.array(points[:-1], float), np.array(points[1:], float))


def box(x0, y0, x1, y1):
    return polyline((x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0))


def circle(x, y, radius):
    angles = np.linspace(0, 2 * np.pi, 73)
    return polyline(*np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)]))


def view(outlines, hidden=()):
    roles = [Role.OUTLINE] * sum(map(len, outlines)) + [Role.HIDDEN] * sum(map(len, hidden))
    return View(FRAMES["front"], Curves.join([*outlines, *hidden]), np.array(roles))


@pytest.fixture
def plate(tmp_path):
    """A plate of 80 by 50 by 10 on the page, with a hole of 12."""

    def write(small_print="SCALE 1:1", scale=1, note="", hidden=()):
        page, front, top = Page("PLATE", small_print), np.array([60, 60]), np.array([60, 135])
        page.view(view([box(0, 0, 80, 50), circle(20, 30, 6)]), front)
        page.view(view([box(0, 0, 80, 10)], hidden), top)
        page.dimension(front, front + np.array([80, 0]), 0, 50, scale)
        page.dimension(front, front + np.array([0, 50]), 1, 50, scale)
        if note:
            page.note(note, front + np.array([20, 30]), 6, 30)
        (path := tmp_path / "plate.pdf").write_bytes(page.as_pdf())
        return path

    return write


@pytest.fixture(scope="module")
def bracket(sample):
    return rendscope.reconstruct(sample["bracket"])


def test_the_sample_sheet_gives_its_solid(bracket):
    assert bracket.exact
    assert bracket.size_mm == pytest.approx((100, 60, 50), rel=1e-3)
    assert volume(bracket) == pytest.approx(BRACKET, rel=2e-3)
    assert np.ptp(bracket.points, axis=0).max() == pytest.approx(1)


def test_the_solid_opens_as_a_part_with_its_holes_at_their_sizes(bracket, tmp_path):
    rendscope.export_surface(path := tmp_path / "bracket.step", bracket.sampler)
    sizes = [each.size for each in rendscope.detect(path, device="cpu")]
    assert sorted(round(size["diameter"], 1) for size in sizes if "diameter" in size) == [9, 9, 20]


def test_a_ray_keeps_of_the_hull_what_the_solid_does(bracket):
    front = bracket.sampler.rig.views[0]
    beside_the_bore = bracket.sampler.trace_pixel(0, front.project(np.array([0.12, 0.08, 0])))
    assert np.ptp(beside_the_bore.overlap) == pytest.approx(0.16, abs=0.005)
    assert np.ptp(beside_the_bore.left) == pytest.approx(0.09, abs=0.001)


def test_a_replayed_sample_is_the_clouds_own(bracket):
    assert bracket.sampler.trace(7).point == pytest.approx(bracket.sampler.cloud(10).points[7])


@pytest.mark.parametrize(
    ("small_print", "scale", "longest"),
    [
        ("SCALE 2:1", 2, 40),
        ("SCALE 1:1", 25.4, 80),
        ("SCALE 1:1 DIMENSIONS ARE IN INCHES", 1, 80),
        ("SCALE 1:1 DIMENSIONS IN MM", 0.7, 80 / 0.7),
    ],
    ids=["enlarged", "in inches", "a template says inches", "shrunk to print"],
)
def test_the_size_comes_from_the_dimensions(plate, small_print, scale, longest):
    result = rendscope.reconstruct(plate(small_print, scale), method="hull")
    assert result.size_mm == pytest.approx(np.array([80, 50, 10]) * longest / 80, rel=2e-3)


def test_a_note_says_when_both_units_fit(plate):
    assert UNIT_IN_DOUBT in rendscope.reconstruct(plate("", 7), method="hull").solution.notes


def test_a_callout_gives_a_depth_that_no_view_draws(plate):
    result = rendscope.reconstruct(plate(note="Ø12 4 DEEP"))
    assert 40_000 - volume(result) == pytest.approx(np.pi * 36 * (4 + 2 / np.tan(np.radians(59))), rel=0.02)


def test_hidden_lines_give_a_depth(plate):
    result = rendscope.reconstruct(plate(hidden=[polyline((14, 0), (14, 7), (26, 7), (26, 0))]))
    assert result.exact
    assert 40_000 - volume(result) == pytest.approx(np.pi * 36 * 7, rel=0.02)


def test_a_line_that_no_solid_has_is_shown_as_unexplained(plate):
    result = rendscope.reconstruct(plate(hidden=[polyline((50, 0), (60, 10))]))
    unexplained = Curves.join(result.solution.solid.unexplained)
    assert not result.exact
    assert unexplained.lengths().sum() == pytest.approx(200**0.5, rel=0.15)


def test_the_command_writes_the_solid_at_the_size_that_is_given(plate, tmp_path, capsys):
    out = tmp_path / "plate.step"
    assert (
        main(["reconstruct", str(plate(note="Ø12 THRU")), "-o", str(out), "--longest", "160", "--json"]) == 0
    )
    report = json.loads(capsys.readouterr().out)
    assert report["size_mm"] == pytest.approx([160, 100, 20], rel=1e-3)
    assert report["exact"] is True
    assert out.read_text().count("CYLINDRICAL_SURFACE") == 1


def test_a_scan_is_carved_from_its_outlines_alone(sample, bracket, tmp_path):
    result = rendscope.reconstruct(scan_of(sample["bracket"], tmp_path / "scan.png"))
    assert not result.exact
    assert f_score(result.points, bracket.points) > 0.9


def test_lines_that_no_solid_explains_lower_the_confidence(plate):
    whole = rendscope.reconstruct(plate(hidden=[polyline((14, 0), (14, 7), (26, 7), (26, 0))]))
    stray = rendscope.reconstruct(plate(hidden=[polyline((x, 0), (x + 9, 10)) for x in range(30, 70, 5)]))
    assert stray.solution.confidence < 0.8 < whole.solution.confidence


@pytest.mark.parametrize(("name", "least"), [("jax-side-wall", 0.99), ("tigers-dribbler-side", 0.95)])
def test_a_scan_survives_an_open_outline_and_a_misread_section(data, tmp_path, name, least):
    folder = data / "sheets-with-parts" / name
    points = rendscope.reconstruct(scan_of(folder / "sheet.pdf", tmp_path / f"{name}.png")).points
    assert turned_f_score(points, read_mesh(next(folder.glob("part.*"))).sample(len(points))) > least


def test_a_layer_named_hidden_opens_the_bore():
    result = rendscope.reconstruct(FAULTS / "exploded-sheet.dxf")
    assert trimesh.Trimesh(*result.sampler.surface()).euler_number <= 0


@pytest.mark.parametrize("name", ["projected-svgs", "turned-and-fitted"])
def test_turned_views_do_not_give_the_reciprocal_box(name):
    sides = np.ptp(rendscope.reconstruct(FAULTS / name, method="hull").points, axis=0)
    assert np.sort(sides) == pytest.approx(np.array([54, 66, 98]) / 98, abs=0.02)


def test_a_flange_keeps_the_ears_that_one_view_draws(data):
    result = rendscope.reconstruct(data / "dxf-conformance" / "qcad" / "flange.dxf")
    for each in result.sampler.rig.views[:2]:
        drawn = np.ptp(np.argwhere(each.silhouette), axis=0)[::-1]
        assert np.ptp(each.project(result.points), axis=0) == pytest.approx(drawn, rel=0.02)
