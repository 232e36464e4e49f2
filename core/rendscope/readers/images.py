"""The pages of an image file, as they are meant to be seen."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps, ImageSequence
from PIL.ExifTags import Base as Tag

from rendscope import limits
from rendscope.errors import FormatError
from rendscope.omissions import Omission, report_omissions
from rendscope.readers.files import first_bytes, foreign_content, open_image

# The key, in a frame's `info`, of its pixels' height over their width. A fax's is about 2.
PIXEL_HEIGHT = "pixel_height"
# Pixels that are more oblong than this are a mistake in the file.
_MOST_OBLONG = 4
_REDUCED_OR_MASK, _OLD_REDUCED = 0b101, 2
_QUARTER_TURNS = (5, 6, 7, 8)


def frame_count(path: Path) -> int:
    with _opened(path) as image:
        return len(_page_frames(image))


def read_frame(path: Path, number: int) -> Image.Image:
    """A page, counted from 0, turned upright."""
    with _opened(path) as image:
        frame = _page_frames(image)[number]
        # A camera's JPEG has a preview for its second frame.
        if image.format in ("GIF", "PNG", "WEBP") and (later := getattr(image, "n_frames", 1) - 1):
            report_omissions([Omission(str(path), "later frame of an animation", later)])
        image.seek(frame)
        limits.check(image.width * image.height, limits.PIXELS, "pixels on a page")
        height = _pixel_height(image)  # first, as loading a TIFF drops its orientation
        upright = ImageOps.exif_transpose(image)
        upright.info[PIXEL_HEIGHT] = height
        return upright


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with open_image(path) as image:
            yield image
    except Image.UnidentifiedImageError as error:
        cause = foreign_content(first_bytes(path), "", "picture")
        raise FormatError(
            cause
            if cause and "pixels" not in cause
            else f"not really a {path.suffix[1:].upper()} file, or its start is damaged"
        ) from error
    except (OSError, SyntaxError, ValueError, TypeError, EOFError) as error:
        raise FormatError(f"the image is damaged or cut short: {error}") from error


def _page_frames(image: Image.Image) -> list[int]:
    """Only a TIFF has several pages, and may keep previews and masks among them."""
    if image.format != "TIFF":
        return [0]
    frames: list[int] = []
    for number, frame in enumerate(ImageSequence.Iterator(image)):
        limits.check(number, 10 * limits.PAGES, "frames in a TIFF")
        tags = frame.getexif()
        if (
            not tags.get(Tag.NewSubfileType, 0) & _REDUCED_OR_MASK
            and tags.get(Tag.SubfileType) != _OLD_REDUCED
        ):
            frames.append(number)
    return frames or [0]


def _pixel_height(image: Image.Image) -> float:
    """Once it is upright. A resolution is that of the pixels as they are stored."""
    tags = image.getexif()
    stated: Any = (
        (tags.get(Tag.XResolution, 1), tags.get(Tag.YResolution, 0))
        if image.format == "TIFF"
        else next((image.info[key] for key in ("dpi", "aspect", "jfif_density") if key in image.info), (1, 1))
    )
    across, down = map(float, stated[::-1] if tags.get(Tag.Orientation) in _QUARTER_TURNS else stated)
    return (
        across / down
        if down > 0 and 1.01 < max(across, down) / max(min(across, down), 1) <= _MOST_OBLONG
        else 1
    )
