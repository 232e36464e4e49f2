"""Sheets of stepped blocks, for the tests of sets."""

import numpy as np
from PIL import Image, ImageDraw

# Each block is the union of two boxes from the origin.
BLOCKS = {
    "bracket": [[98, 16, 30], [19, 66, 30]],
    "step": [[60, 50, 20], [60, 22, 48]],
    "post": [[20, 70, 44], [52, 70, 12]],
}
_SEEN = {"front": (0, 1), "top": (0, 2), "right": (2, 1)}


def proportions(name):
    sides = np.max(BLOCKS[name], 0)
    return np.sort(sides / sides.max())


def _draw(page, name, view, x, y, scale):
    """With the corner of the origin at (x, y)."""
    signs = {"front": (1, -1), "top": (1, 1), "right": (-1, -1)}[view]
    for box in BLOCKS[name]:
        across, down = np.take(box, _SEEN[view]) * signs * scale
        corners = [(x, y), (x + across, y), (x + across, y + down), (x, y + down), (x, y)]
        ImageDraw.Draw(page).line(corners, 0, 3)


def sheet(name, views=tuple(_SEEN), framed=False):
    page = Image.new("L", (1188, 840), 255)
    places = {"front": (150, 620), "top": (150, 90), "right": (900, 620)}
    for view in views:
        _draw(page, name, view, *places[view], 4)
    for box in [(30, 30, 1158, 810), (760, 700, 1158, 810), (760, 700, 950, 750)] if framed else []:
        ImageDraw.Draw(page).rectangle(box, outline=0, width=3)
    return page


def views_of(name):
    """A page for each view."""
    return {view: sheet(name, [view]) for view in _SEEN}


def saved(path, pages):
    first, *rest = pages
    path.parent.mkdir(parents=True, exist_ok=True)
    first.save(path, **{"save_all": True, "append_images": rest} if rest else {})
    return path
