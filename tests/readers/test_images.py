from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, TiffImagePlugin

from rendscope.omissions import collect_omissions
from rendscope.readers.pages import page_count, read_pages

FAULTS = Path(__file__).parents[1] / "cases" / "faults" / "views"


@pytest.fixture
def picture():
    image = Image.new("L", (600, 400), 255)
    ImageDraw.Draw(image).rectangle((100, 100, 499, 299), outline=0, width=4)
    return image


def inked_box(path):
    (page,) = read_pages(path)
    return Image.fromarray(page.ink > 128).getbbox()


def test_a_preview_is_no_page():
    assert [page.ink.shape for page in read_pages(FAULTS / "with-preview.tif")] == [(400, 600)]


@pytest.mark.parametrize("tags", [{254: 1}, {254: 3}, {254: 4}, {255: 2}])
def test_previews_and_masks_are_passed_over_wherever_they_stand(picture, tmp_path, tags):
    with TiffImagePlugin.AppendingTiffWriter(tmp_path / "a.tif", True) as file:
        for image, own in [(picture.reduce(4), tags), (picture, {254: 2})] * 2:
            image.save(file, "TIFF", tiffinfo=own)
            file.newFrame()
    assert page_count(tmp_path / "a.tif") == 2
    assert [(page.number, page.ink.shape) for page in read_pages(tmp_path / "a.tif")] == [
        (0, (400, 600)),
        (1, (400, 600)),
    ]


def test_a_turned_fax_is_stretched_along_its_own_lines():
    assert next(read_pages(FAULTS / "turned-fax.tif")).ink.shape == (600, 833)


@pytest.mark.parametrize("suffix", ["tif", "png", "jpg", "bmp"])
@pytest.mark.parametrize(
    ("dpi", "shape"), [((200, 100), (800, 600)), ((100, 200), (400, 1200)), ((204, 196), (416, 600))]
)
def test_oblong_pixels_are_made_square(picture, tmp_path, suffix, dpi, shape):
    picture.save(path := tmp_path / f"a.{suffix}", dpi=dpi)
    assert next(read_pages(path)).ink.shape == shape


@pytest.mark.parametrize("mode", ["LAB", "CMYK", "LA", "P", "PA", "RGBX", "1", "I", "F", "I;16"])
def test_a_tiff_of_any_colour_space_gives_its_rectangle(picture, tmp_path, mode):
    neutral = Image.fromarray(np.full((400, 600), 128, np.uint8))
    image = Image.merge(mode, [picture, neutral, neutral]) if mode == "LAB" else picture.convert(mode)
    image.save(tmp_path / "a.tif")
    assert inked_box(tmp_path / "a.tif") == (100, 100, 500, 300)


def test_the_later_frames_of_an_animation_are_counted(picture, tmp_path):
    picture.save(tmp_path / "a.gif", save_all=True, append_images=[picture.rotate(90)])
    with collect_omissions() as left_out:
        next(read_pages(tmp_path / "a.gif"))
    assert list(map(str, left_out)) == ["later frame of an animation"]
