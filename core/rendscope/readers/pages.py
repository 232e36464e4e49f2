"""Images, PDFs and vector sheets as pages of ink."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path

import cv2
import numpy as np
from numpy import ndarray
from PIL import Image

from rendscope import limits
from rendscope.errors import FormatError
from rendscope.geometry.drawing import Drawing
from rendscope.readers import kinds, read
from rendscope.readers.files import first_bytes
from rendscope.readers.images import PIXEL_HEIGHT, frame_count, read_frame
from rendscope.readers.photos import as_scanned

# The longer side that a page is worked on. On A4 it keeps a 0.18 mm line two pixels wide.
WORKING_SIDE = 3400
_VECTOR_SIDE = 2400
_SCREEN_DPI = 96  # which programs write when they do not know
# Less contrast than this, of 255, is the grain of the paper.
_FAINTEST = 24
# Anything fainter than INK_LEVEL is shown, but is no outline.
INK_LEVEL, FAINT_LEVEL = 90, 60


@dataclass(frozen=True, eq=False)
class Page:
    path: Path
    number: int  # within the file, from 0
    ink: ndarray  # (H, W) uint8: 0 is paper and 255 is full ink, whatever their colours were
    as_strokes: bool = (
        True  # it may be read as a sheet's strokes, from its file's vectors or traced from its ink
    )
    mm_per_pixel: float | None = None  # on the paper, if the file says

    @property
    def name(self) -> str:
        return f"{self.path.name}, page {self.number + 1}" if self.number else self.path.name

    @property
    def key(self) -> tuple[Path, int]:
        """The same for a page and for its tidied copy."""
        return self.path, self.number


def listed(pages: Sequence[Page]) -> str:
    """Such as "set.pdf, pages 1, 2 and 4", or "a.png and b.png"."""
    files = []
    for path, group in groupby(pages, lambda page: page.path):
        numbers = [str(page.number + 1) for page in group]
        whole = numbers == ["1"] and path.suffix.lower() not in (".pdf", ".tif", ".tiff")
        files.append(path.name if whole else f"{path.name}, page{'s' if numbers[1:] else ''} {_and(numbers)}")
    return _and(files)


def _and(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def page_count(path: Path) -> int:
    """Counts a file's pages without drawing any."""
    if path.suffix.lower() in kinds.DRAWINGS:
        return 1
    if _is_pdf(path):
        from rendscope.readers.pdfium import opened_pdf

        with opened_pdf(path) as document:
            return len(document)
    return frame_count(path)


def read_pages(path: Path, numbers: Sequence[int] | None = None) -> Iterator[Page]:
    """All of them, or those with these numbers, which count from 0."""
    if path.suffix.lower() in kinds.DRAWINGS:
        yield _drawn(path, read(path))
        return
    numbers = range(page_count(path)) if numbers is None else numbers
    limits.check(len(numbers), limits.PAGES, "pages")
    for number in numbers:
        image = _pdf_page(path, number) if _is_pdf(path) else read_frame(path, number)
        grey = working_grey(image, image.info.get(PIXEL_HEIGHT, 1))
        flat, dpi = as_scanned(grey), float(image.info.get("dpi", (0,))[0])
        pitch = (
            25.4 / dpi * image.width / grey.shape[1]
            if flat.shape == grey.shape and dpi > _SCREEN_DPI
            else None
        )
        yield Page(path, number, as_ink(flat), mm_per_pixel=pitch)


def _is_pdf(path: Path) -> bool:
    head = first_bytes(path)
    if path.suffix.lower() not in kinds.PAGES:
        raise FormatError(f"not a type that holds views ({', '.join(kinds.PAGES + kinds.DRAWINGS)})")
    return b"%PDF-" in head


def _pdf_page(path: Path, number: int) -> Image.Image:
    from pypdfium2 import PdfImage

    from rendscope.readers.pdfium import opened_pdf

    with opened_pdf(path) as document:
        page = document[number]
        scale = WORKING_SIDE / max(page.get_size())
        # Enlarging a page that is only a scan would add nothing but blur.
        scans = list(islice(page.get_objects(), 2))
        if len(scans) == 1 and isinstance(scans[0], PdfImage):
            left, bottom, right, top = scans[0].get_bounds()
            scale = min(scale, max(scans[0].get_px_size()) / max(1, right - left, top - bottom))
        image = page.render(scale, grayscale=True, may_draw_forms=False).to_pil().copy()
        image.info["dpi"] = 72 * scale, 72 * scale
        return image


def grey_levels(image: Image.Image) -> ndarray:
    """(H, W) uint8, with transparent paper made white, or black under ink that is all light."""
    if image.mode.startswith(("I", "F")):
        return cv2.normalize(np.asarray(image, np.float32), np.empty(0), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    if image.mode == "LAB":
        return np.asarray(image.getchannel("L"))
    if not image.has_transparency_data:
        return np.asarray(image.convert("L"))
    grey, alpha = np.asarray(image.convert("RGBA").convert("LA")).transpose(2, 0, 1)
    paper = 0 if grey[alpha > 127].min(initial=255) > 160 else 255
    return (paper + (grey.astype(np.float32) - paper) * alpha / 255).astype(np.uint8)


def working_grey(image: Image.Image, pixel_height: float = 1) -> ndarray:
    """The image in grey with square pixels, and reduced if it is much larger than a page is worked on."""
    grey = grey_levels(image)
    if pixel_height != 1:
        across, down = max(1, 1 / pixel_height), max(1, pixel_height)
        grey = cv2.resize(grey, None, fx=across, fy=down, interpolation=cv2.INTER_LINEAR)
    if max(grey.shape) > 1.25 * WORKING_SIDE:
        factor = WORKING_SIDE / max(grey.shape)
        across, down = (max(factor, 1 / side) for side in grey.shape[::-1])
        grey = cv2.resize(grey, None, fx=across, fy=down, interpolation=cv2.INTER_AREA)
    return grey


def as_ink(grey: ndarray) -> ndarray:
    # The paper is what the border shows, unless that is a scanner's black edge around a light page.
    rims = [
        grey[inset : len(grey) - inset, inset : grey.shape[1] - inset] for inset in (0, min(grey.shape) // 16)
    ]
    # A figure that is cropped tight covers part of the border, so the lighter part of that counts.
    outer, inner = (np.concatenate([rim[0], rim[-1], rim[:, 0], rim[:, -1]]) for rim in rims)
    paper = float(np.median(outer) if np.median(outer) >= 128 else np.quantile(outer, 0.93))
    if paper < 128 and np.quantile(inner, 0.25) > 160:
        paper = float(np.median(inner))
    level = np.full_like(grey, int(paper))
    on_dark = paper - grey.min() < grey.max() - paper
    darkness = cv2.subtract(grey, level) if on_dark else cv2.subtract(level, grey)
    marked = darkness[darkness > max(_FAINTEST, darkness.max() // 3)]
    if not len(marked):
        return np.zeros_like(grey)
    return cv2.convertScaleAbs(
        darkness, alpha=255 / float(np.quantile(marked[:: len(marked) // 50_000 + 1], 0.9))
    )


def _drawn(path: Path, drawing: Drawing) -> Page:
    """Centre lines, and strokes with a lighter pen than the outlines, come out faint."""
    if not len(drawing.ink):
        return Page(path, 0, np.zeros((1, 1), np.uint8))
    low, high = drawing.bounds.reshape(2, 2)
    margin = _VECTOR_SIDE // 20
    scale = (_VECTOR_SIDE - 2 * margin) / max(high - low)
    segments, curve = drawing.curves.segments(np.radians(3))
    pixels = (segments - low) * scale + margin
    ink = np.zeros(((high - low) * scale + 2 * margin).astype(int)[::-1], np.uint8)
    if not drawing.y_down:
        pixels[..., 1] = len(ink) - pixels[..., 1]
    weight, length = drawing.ink.weight[curve], np.linalg.norm(pixels[:, 1] - pixels[:, 0], axis=1)
    # The outlines have the heaviest pen that draws much, apart from any that only draws a frame.
    say = length * ~_in_frame(pixels, weight, ink.shape) + 1e-9
    heavy = (weight > 0) & (weight >= 0.72 * np.quantile(weight, 0.93, weights=say, method="inverted_cdf"))
    for rows, level in ((~heavy, FAINT_LEVEL), (heavy, 255)):
        cv2.polylines(
            ink, list(np.round(16 * pixels[rows]).astype(np.int32)), False, level, 2, cv2.LINE_AA, 4
        )
    return Page(path, 0, ink)


def _in_frame(segments: ndarray, weight: ndarray, shape: tuple[int, ...]) -> ndarray:
    """Finds the segments that span the page, and if they make a rectangle, a title block in the same pen."""
    spans = abs(segments[:, 1] - segments[:, 0]) > 0.8 * np.ptp(segments, axis=(0, 1))
    rules = spans.any(1)
    if spans.sum(0).min() < 2:
        return rules
    own, ends = weight == weight[rules].max(), segments.round().astype(np.int32)
    drawn = cv2.polylines(np.zeros(shape, np.uint8), list(ends[own]), False, 1, 3)
    piece = cv2.connectedComponents(drawn)[1][ends[:, 0, 1], ends[:, 0, 0]]
    return rules | (own & np.isin(piece, piece[own & rules]))
