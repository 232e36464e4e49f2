"""Engineering sheets as people have them, of a plate whose shape is known."""

import cv2
import ezdxf
import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

import rendscope
from rendscope.multiview.scoring import f_score
from rendscope.readers.photos import as_scanned

# A plate of 100 by 60 by 10 with a corner cut out, a pocket 7 deep and a bolt hole. In millimetres on A4, y down.
PLATE = [[100, 48, 10], [80, 60, 10]]
FRONT = [(50, 80), (130, 80), (130, 92), (150, 92), (150, 140), (50, 140), (50, 80)]


def box(x0, y0, x1, y1):
    return [(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)]


def dashed(start, end, pattern=(2, 1)):
    length = np.linalg.norm(np.subtract(end, start))
    stops = np.cumsum([0, *pattern * 100]) / length
    return [
        [np.add(start, min(t, 1) * np.subtract(end, start)) for t in pair]
        for pair in stops[:-1].reshape(-1, 2)
        if pair[0] < 1
    ]


def pens(framed=True):
    """The lines of each weight, in third angle."""
    circle = [
        (135 + 2.5 * np.cos(angle), 125 + 2.5 * np.sin(angle)) for angle in np.linspace(0, 2 * np.pi, 40)
    ]
    outlines = [FRONT, box(65, 100, 95, 125), circle, box(50, 40, 150, 50), box(180, 80, 190, 140)]
    outlines += [[(130, 40), (130, 50)], [(180, 92), (190, 92)]]
    hidden = [((x, 50), (x, y)) for x, y in ((65, 43), (95, 43), (132.5, 40), (137.5, 40))]
    hidden += [((180, y), (x, y)) for x, y in ((187, 100), (187, 125), (190, 122.5), (190, 127.5))]
    hidden += [((65, 43), (95, 43)), ((187, 100), (187, 125))]
    frame = [box(10, 10, 287, 200), box(167, 172, 287, 200), box(167, 181, 287, 190), box(207, 172, 250, 200)]
    return {0.25: [dash for ends in hidden for dash in dashed(*ends)], 0.5: outlines, 0.7: frame * framed}


def printed(lines, scale=7):
    page = np.full((210 * scale, 297 * scale), 255, np.uint8)
    for pen, paths in lines.items():
        paths = [np.round(np.multiply(path, 16 * scale)).astype(np.int32) for path in paths]
        cv2.polylines(page, paths, False, 0, int(pen * scale), cv2.LINE_AA, 4)
    return page


def photographed(page, distance):
    """At a slant on a dark desk, with a shadow across it."""
    (height, width), size = page.shape, np.array([2200, 1650])
    corners = np.float32(box(0, 0, width, height)[:4])
    flat = np.column_stack([corners - [width / 2, height / 2], np.zeros(4)]) / width
    seen = Rotation.from_euler("xyz", [12, -7, 3], True).apply(flat) + np.array([0, 0, distance])
    pixels = seen[:, :2] / seen[:, 2:] * 0.85 * size[0] + size / 2
    slant = cv2.getPerspectiveTransform(corners, np.float32(pixels))
    photo = cv2.warpPerspective(np.float32(page) * 0.8 + 30, slant, size.tolist(), borderValue=70)
    light = np.interp(np.arange(size[0]), [0, 1200, 1500, 2200], [0.8, 0.9, 0.6, 0.5])
    return (photo * light + np.random.default_rng(0).normal(0, 3, photo.shape)).clip(0, 255).astype(np.uint8)


@pytest.fixture
def score(boxes_surface, tmp_path):
    def of(page):
        path = page
        if isinstance(page, np.ndarray):
            Image.fromarray(page).save(path := tmp_path / "sheet.jpg", quality=90)
        return f_score(rendscope.reconstruct(path, method="hull").points, boxes_surface(PLATE))

    return of


@pytest.mark.parametrize("framed", [True, False])
def test_a_photograph_on_a_desk(score, framed):
    assert score(photographed(printed(pens(framed)), 1.15)) >= 0.97


def test_a_photograph_of_a_solid_thing_is_not_taken_for_paper():
    photo = np.random.default_rng(0).normal(np.linspace(150, 220, 800), 3, (600, 800)).astype(np.uint8)
    photo[150:450, 200:600] //= 4
    assert as_scanned(photo) is photo


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_the_title_block_says_which_way_is_up(score, quarters):
    assert score(np.rot90(printed(pens()), quarters).copy()) >= 0.97


def test_a_plate_beside_its_thin_views_is_no_frame(score):
    assert score(printed(pens(framed=False))) >= 0.97


def test_a_view_whose_leader_reaches_the_frame_is_kept(score):
    lines = pens()
    lines[0.25].append([(50, 110), (10, 130)])
    assert score(printed(lines)) >= 0.97


def test_a_frame_in_a_heavier_pen_than_the_outlines(score, tmp_path):
    document = ezdxf.new()
    for pen, paths in pens().items():
        for path in paths:
            document.modelspace().add_lwpolyline(
                np.multiply(path, [1, -1]), dxfattribs={"lineweight": int(100 * pen)}
            )
    document.saveas(tmp_path / "sheet.dxf")
    assert score(tmp_path / "sheet.dxf") >= 0.97


def test_a_short_dimension_with_its_heads_outside_is_left_out(score):
    lines = pens()
    lines[0.5] += [[(180, 140), (180, 153)], [(190, 140), (190, 153)], [(172, 150), (198, 150)]]
    lines[0.5] += [
        [(x, 150), (x + 3 * way, 149.3), (x + 3 * way, 150.7), (x, 150)] for x, way in ((180, -1), (190, 1))
    ]
    assert score(printed({0.3: lines[0.5] + lines[0.7]})) >= 0.97


def test_of_two_views_the_thin_one_is_not_the_front(score):
    assert score(printed({0.5: [FRONT, box(15, 80, 25, 140), box(5, 5, 290, 205)]})) >= 0.97


@pytest.mark.parametrize("y", [77.5, 86], ids=["beside the outline", "across a slot"])
def test_a_centre_line_closes_nothing_off(tmp_path, y):
    front = [(50, 80), (70, 80), (70, 95), (130, 95), (130, 80), (150, 80), (150, 140), (50, 140), (50, 80)]
    chain = dashed((44, y), (158, y), (8, 1, 1, 1))
    for name, paths in {
        "front": [front, *chain],
        "top": [box(50, 50, 150, 80)],
        "right": [box(50, 80, 80, 140)],
    }.items():
        Image.fromarray(printed({0.3: paths})).save(tmp_path / f"{name}.png")
    points = 100 * rendscope.reconstruct(tmp_path, method="hull").points
    assert np.ptp(points, axis=0) == pytest.approx([100, 60, 30], abs=0.7)
    assert points[abs(points[:, 0]) < 28, 1].max() == pytest.approx(15, abs=0.7)


def test_hidden_lines_open_a_bolt_hole_and_a_pocket_to_its_depth(tmp_path):
    Image.fromarray(printed(pens())).save(tmp_path / "sheet.png")
    x, y, z = 100 * rendscope.reconstruct(tmp_path / "sheet.png", 50_000).points.T
    assert np.hypot(x - 35, y + 15).min() == pytest.approx(2.5, abs=0.5)
    over_pocket = (abs(x + 20) < 13) & (abs(y + 2.5) < 10) & (z > -4.5)
    assert np.quantile(z[over_pocket], [0.05, 0.95]) == pytest.approx(-2, abs=1)
