import numpy as np
import pytest
from PIL import Image, ImageDraw

import rendscope
from rendscope.multiview.corrections import Correction, Stroke, reassigned, save_corrections
from rendscope.multiview.objects import read_contents
from rendscope.multiview.poses import Pose


@pytest.fixture
def washer(tmp_path):
    """A plate 400 by 300 by 100 pixels, with a circle of radius 100 in its middle."""
    for name, height in (("front", 300), ("top", 100)):
        image = Image.new("L", (500, 400), 255)
        pen = ImageDraw.Draw(image)
        pen.rectangle([49, 49, 451, 51 + height], outline=0, width=3)
        if name == "front":
            pen.ellipse([149, 99, 351, 301], outline=0, width=3)
        image.save(tmp_path / f"{name}.png")
    return tmp_path


def save_stroke(folder, stroke):
    drawings = read_contents(folder).whole
    save_corrections(
        drawings.figures, {**drawings.solve().as_corrections(), 0: Correction(Pose("front"), (stroke,))}
    )


def test_a_saved_hole_is_open(washer):
    assert np.hypot(*rendscope.reconstruct(washer, method="hull").points[:, :2].T).min() < 0.02
    save_stroke(washer, Stroke("hole", ((0.5, 0.4),)))
    assert np.hypot(*rendscope.reconstruct(washer, method="hull").points[:, :2].T).min() == pytest.approx(
        0.25, abs=0.006
    )


def test_a_crop_changes_the_proportions(washer):
    save_stroke(washer, Stroke("crop", ((0, 0), (1, 0.5))))
    assert np.ptp(rendscope.reconstruct(washer, method="hull").points, axis=0) == pytest.approx(
        [1, 0.5, 0.25], abs=0.01
    )


def test_an_erased_groove_is_as_wide_as_the_brush(washer):
    save_stroke(washer, Stroke("erase", ((0.5, 0), (0.5, 0.3)), 0.04))
    points = rendscope.reconstruct(washer, method="hull").points
    assert abs(points[points[:, 1] > 0.2, 0]).min() == pytest.approx(0.05, abs=0.004)


def test_taking_a_view_swaps_it():
    corrections = {0: Correction(Pose("front")), 1: Correction(Pose("top", 1))}
    assert [each.pose for each in reassigned(corrections, 0, Pose("top")).values()] == [
        Pose("top"),
        Pose("front", 1),
    ]


@pytest.mark.parametrize("pose", [Pose("front", turn, flip) for turn in range(4) for flip in (False, True)])
def test_a_point_of_the_upright_picture_leads_back_to_the_page(pose):
    page = np.arange(12).reshape(3, 4)
    upright = pose.upright(page)
    ((x, y),) = pose.to_page(np.array([[0.5, 1.5]]), upright.shape).astype(int)
    assert page[y, x] == upright[1, 0]


@pytest.mark.parametrize(("text", "cause"), [('{"format": 2}', "newer"), ("{", "damaged")])
def test_unusable_corrections_are_not_ignored(washer, text, cause):
    (washer / "front.png.rendscope.json").write_text(text)
    with pytest.raises(rendscope.FormatError, match=cause):
        rendscope.reconstruct(washer, method="hull")


def test_corrections_to_a_page_that_has_changed_are_not_ignored(washer):
    save_stroke(washer, Stroke("hole", ((0.5, 0.4),)))
    Image.open(washer / "top.png").save(washer / "front.png")
    with pytest.raises(rendscope.ViewsError, match="has changed"):
        rendscope.reconstruct(washer, method="hull")


def test_a_view_that_came_after_the_corrections_is_used(washer):
    save_stroke(washer, Stroke("hole", ((0.5, 0.4),)))
    image = Image.new("L", (500, 400), 255)
    ImageDraw.Draw(image).rectangle([49, 49, 151, 351], outline=0, width=3)
    image.save(washer / "right.png")
    assert [pose.view for pose in rendscope.reconstruct(washer, method="hull").solution.poses.values()] == [
        "front",
        "right",
        "top",
    ]
