"""How large an input may be. docs/formats.md lists these for users."""

from rendscope.errors import LimitError

FILE_BYTES = 1 << 30
UNPACKED_BYTES = 1 << 28
CURVES = 5_000_000
# Among the curves, a line of text or a picture counts as this many.
TEXT_WEIGHT, PICTURE_WEIGHT = 10, 50
NESTING = 200
STYLE_LETTERS = 1_000_000
EXTERNALS = 500
CROSSINGS = 5_000_000
CONTACTS = 40_000_000
PIXELS = 150_000_000
PAGES = 200
POINTS = 20_000_000
TRIANGLES = 20_000_000
FACES = 200_000
KERNEL_SECONDS = 900
CONVERTER_SECONDS = 600
EXAMPLE_CURVES = 20_000
CACHE_BYTES = 1 << 31
CACHE_ENTRIES = 1000


def check(count: float, limit: int, what: str) -> None:
    if count > limit:
        raise LimitError(f"more than the limit of {limit:,} {what}")
