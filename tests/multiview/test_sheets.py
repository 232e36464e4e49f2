import json
import shutil
from pathlib import Path

import ezdxf
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

import rendscope
from benchmarks.views import patent_errors
from rendscope.multiview.clues import names_of
from rendscope.multiview.poses import axis_rotations
from rendscope.multiview.scoring import f_score

CASES = Path(__file__).parents[1] / "cases"
EXPECTED = {
    name: row["boxes"]
    for name, row in json.loads((CASES / "expected.json").read_bytes()).items()
    if "boxes" in row
}
# The object of the cases in third angle, as rectangles with y down: front, top and right.
OUTLINES = [
    [(0, 0, 17, 71), (0, 54, 107, 71)],
    [(0, -80, 107, -63), (0, -80, 17, -38)],
    [(175, 0, 192, 71), (150, 54, 192, 71)],
]


@pytest.fixture(scope="module")
def truth(boxes_surface):
    return boxes_surface(EXPECTED["views/plain"])


def plain(name):
    return Image.open(CASES / "views" / "plain" / f"{name}.png")


def score(paths, truth):
    return f_score(rendscope.reconstruct(paths, method="hull").points, truth)


def sheet():
    image = Image.new("L", (1900, 1500), 255)
    pen = ImageDraw.Draw(image)
    for x0, y0, x1, y1 in (box for view in OUTLINES for box in view):
        pen.rectangle(
            [300 + 6 * x0 - 2, 700 + 6 * y0 - 2, 300 + 6 * x1 + 2, 700 + 6 * y1 + 2], outline=0, width=4
        )
    return image, pen


def dimension(pen, x0, x1, y, base, width):
    """Extension lines that touch the outline, and so enclose a false region."""
    for x, way in ((x0, 1), (x1, -1)):
        pen.line([x, base, x, y + 15], 0, width)
        pen.polygon([x, y, x + 36 * way, y - 8, x + 36 * way, y + 8], 0)
    pen.line([x0, y, x1, y], 0, width)
    pen.text(((x0 + x1) / 2, y - 40), "107", 0, ImageFont.load_default(30))


@pytest.mark.parametrize("name", EXPECTED)
def test_case_is_reconstructed_in_the_right_frame_and_hand(name, boxes_surface):
    points = rendscope.reconstruct(CASES / name).points
    assert f_score(points, boxes_surface(EXPECTED[name])) >= 0.97
    assert points.max(0) == pytest.approx(-points.min(0)) and np.ptp(points, axis=0).max() == pytest.approx(1)


@pytest.mark.parametrize("width", [2, 4], ids=["light", "as heavy as the outline"])
@pytest.mark.parametrize("framed", [False, True])
def test_dimensions_and_a_frame_are_left_out(tmp_path, truth, width, framed):
    image, pen = sheet()
    dimension(pen, 300, 942, 1250, 1126, width)
    if framed:
        pen.rectangle([40, 40, 1860, 1460], outline=0, width=4)
        pen.rectangle([1300, 1300, 1860, 1460], outline=0, width=4)
    image.save(tmp_path / "sheet.png")
    assert score(tmp_path / "sheet.png", truth) >= 0.97


def test_centre_lines_and_specks_on_named_views_are_left_out(tmp_path, truth):
    rng = np.random.default_rng(0)
    for name in ("front", "right", "top"):
        image = plain(name).copy()
        pen, y = ImageDraw.Draw(image), image.height - 120 if name != "top" else 120
        for x in range(10, image.width - 50, 56):
            pen.line([x, y, x + 36, y], 0, 2)
            pen.line([x + 44, y, x + 48, y], 0, 2)
        pen.point([tuple(point) for point in rng.integers(0, image.size, (80, 2))], 0)
        image.save(tmp_path / f"{name}.png")
    assert score(tmp_path, truth) >= 0.97


def test_centre_lines_that_agree_in_every_view_are_no_rods(tmp_path, boxes_surface):
    for name, (width, height) in {"front": (400, 200), "top": (400, 300), "right": (300, 200)}.items():
        image = Image.new("L", (width + 200, height + 200), 255)
        pen = ImageDraw.Draw(image)
        pen.rectangle([99, 99, 101 + width, 101 + height], outline=0, width=3)
        for x in range(70, width + 130, 40) if width == 400 else ():
            pen.line([x, 100 + height // 2, x + 32, 100 + height // 2], 0, 1)
        image.save(tmp_path / f"{name}.png")
    assert score(tmp_path, boxes_surface([[40, 20, 30]])) >= 0.97


def test_svg_and_dxf_sheets(tmp_path, truth, svg):
    boxes = [box for view in OUTLINES for box in view]
    body = "".join(f'<path d="M{x0} {y0}H{x1}V{y1}H{x0}Z"/>' for x0, y0, x1, y1 in boxes)
    body += '<path stroke-width=".4" d="M0 71V90H107V71"/><path stroke-dasharray="6 1 1 1" d="M-9 9H116V80"/>'
    document = ezdxf.new()
    for x0, y0, x1, y1 in boxes:
        document.modelspace().add_lwpolyline([(x0, -y0), (x1, -y0), (x1, -y1), (x0, -y1)], close=True)
    document.modelspace().add_linear_dim((0, -90), (0, -71), (107, -71)).render()
    document.saveas(tmp_path / "sheet.dxf")
    assert min(score(path, truth) for path in (svg(body), tmp_path / "sheet.dxf")) >= 0.97


def test_unnamed_pages_of_a_tiff_with_a_turned_one_and_a_perspective(tmp_path, truth):
    perspective = Image.new("L", (800, 800), 255)
    ImageDraw.Draw(perspective).polygon(
        [400, 60, 700, 230, 700, 570, 400, 740, 100, 570, 100, 230], outline=0, width=3
    )
    perspective.save(
        tmp_path / "a.tif",
        save_all=True,
        append_images=[plain("front"), plain("right").rotate(90, expand=True), plain("top")],
    )
    result = rendscope.reconstruct(tmp_path / "a.tif")
    assert set(result.solution.poses) == {1, 2, 3} and "left out" in " ".join(result.solution.notes)
    assert max(f_score(result.points @ rotation, truth) for rotation in axis_rotations()) >= 0.97


def test_two_views_give_the_end_faces_too(tmp_path, boxes_surface):
    for name, height in (("front", 200), ("top", 300)):
        image = Image.new("L", (500, 400), 255)
        ImageDraw.Draw(image).rectangle([49, 49, 451, 51 + height], outline=0, width=3)
        image.save(tmp_path / f"{name}.png")
    assert score(tmp_path, boxes_surface([[40, 20, 30]])) >= 0.97


def test_words_that_every_name_has_say_nothing():
    names = [
        "top_cover-Front.png",
        "top_cover-topView.png",
        "top_cover left side.png",
        "top_cover_iso.png",
        "top_cover_laptop.png",
    ]
    assert list(names_of([Path(name) for name in names]).values()) == ["front", "top", "left", "pictorial"]


def test_names_as_people_type_them():
    names = ["Träger FRONTELEVATION (2).PNG", "träger_rightside.v3.jpg", "träger 07 - Back - Copy.tif"]
    assert list(names_of([Path(name) for name in names]).values()) == ["front", "right", "rear"]


def test_one_view_is_refused():
    with pytest.raises(rendscope.ViewsError, match=r"only one view.*add a view"):
        rendscope.reconstruct(CASES / "views" / "plain" / "front.png")


@pytest.mark.parametrize("names", [("front", "rear"), ("1", "2")])
def test_two_opposite_views_are_refused(tmp_path, names):
    plain("front").save(tmp_path / f"{names[0]}.png")
    plain("front").transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(tmp_path / f"{names[1]}.png")
    with pytest.raises(rendscope.ViewsError, match="one axis"):
        rendscope.reconstruct(tmp_path)


def test_blank_page_is_refused(tmp_path):
    Image.fromarray(np.random.default_rng(0).integers(240, 255, (600, 400), np.uint8)).save(
        tmp_path / "scan.png"
    )
    with pytest.raises(rendscope.ViewsError, match="blank"):
        rendscope.reconstruct(tmp_path)


def test_views_that_cannot_agree_are_refused(tmp_path):
    for name in ("front", "right"):
        shutil.copy(CASES / "views" / "plain" / f"{name}.png", tmp_path)
    circle = Image.new("L", (600, 600), 255)
    ImageDraw.Draw(circle).ellipse([50, 50, 550, 550], outline=0, width=3)
    circle.save(tmp_path / "top.png")
    with pytest.raises(rendscope.ViewsError, match=r"cannot agree.*one object"):
        rendscope.reconstruct(tmp_path)


def test_patents(data):
    errors = [patent_errors(folder) for folder in sorted((data / "design-patents").glob("D*"))[::4]]
    assert len(errors) == 7
    assert sum(proportions <= 0.1 and followed >= 0.9 for proportions, followed in errors) >= 6


def scanned_border(image):
    return ImageOps.expand(image, 25, 0)


def skewed(image):
    return image.rotate(2.5, Image.Resampling.BICUBIC, True, fillcolor=255)


def framed(image):
    return ImageOps.expand(ImageOps.expand(image, 3, 0), 12, 255)


def closely_captioned(image):
    image = image.copy()
    ImageDraw.Draw(image).text(
        (90, ImageOps.invert(image).getbbox()[3] + 2), "FIG. 2", 0, ImageFont.load_default(40)
    )
    return image


def tight_silhouette(image):
    image = ImageOps.expand(image, 2, 255)
    ImageDraw.floodfill(image, (0, 0), 128, thresh=100)
    solid = image.point(lambda level: 255 * (level != 128))
    return ImageOps.invert(solid.crop(solid.getbbox()))


@pytest.mark.parametrize("change", [scanned_border, skewed, framed, closely_captioned, tight_silhouette])
def test_pages_as_people_have_them(tmp_path, truth, change):
    for name in ("front", "right", "top"):
        change(plain(name)).save(tmp_path / f"{name}.png")
    assert score(tmp_path, truth) >= 0.97


def test_a_heavy_frame_and_a_blank_second_page(tmp_path, truth):
    image, pen = sheet()
    pen.rectangle([40, 40, 1860, 1460], outline=0, width=9)
    image.save(tmp_path / "a.pdf", save_all=True, append_images=[Image.new("L", image.size, 255)])
    assert score(tmp_path / "a.pdf", truth) >= 0.97


def test_a_file_named_side_can_be_the_left_view(tmp_path, truth):
    for name in ("front", "top"):
        plain(name).save(tmp_path / f"{name}.png")
    plain("right").transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(tmp_path / "side.png")
    assert score(tmp_path, truth) >= 0.97


def test_one_view_of_a_plate_with_two_holes_is_not_a_framed_sheet(tmp_path):
    image = Image.new("L", (900, 500), 255)
    pen = ImageDraw.Draw(image)
    pen.rectangle([30, 30, 870, 470], outline=0, width=3)
    for x in (150, 550):
        pen.ellipse([x, 150, x + 200, 350], outline=0, width=3)
    image.save(tmp_path / "plate.png")
    with pytest.raises(rendscope.ViewsError, match="add a view"):
        rendscope.reconstruct(tmp_path)
