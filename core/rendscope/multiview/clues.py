"""What file names, a sheet's layout and the order of the figures say about which figure is which view."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy import ndarray

from rendscope.multiview.figures import Figure
from rendscope.multiview.poses import VIEWS, opposite

# Earlier rows win, as in "right side" or "bottom plan".
_WORDS = [
    ("left", "left"), ("right", "right"), ("rear", "rear|back"), ("bottom", "bottom|underside"),
    ("top", "top"), ("front", "front"), ("top", "plan"), ("side", "side"),
]  # fmt: skip
# The views that a name can mean.
MEANINGS = {view: (view,) for view in VIEWS} | {"side": ("right", "left")}
AGREEMENT = "how the silhouettes agree"
CORRECTIONS = "the corrections"
PICTORIAL = "pictorial"
_PICTORIAL = re.compile(r"iso|isometric|perspective|persp|oblique|axonometric")


@dataclass(frozen=True)
class Clues:
    """Costs, in the units of `assignment`."""

    source: str
    pose: ndarray  # (figures, views, turns)
    unused: ndarray  # (figures,) of leaving a figure out
    cost: float = 0
    edge_weight: float = 0.15  # the most that the lines within the outlines can count for
    in_order: bool = False  # the figures come in a patent's usual order


def names_of(paths: Sequence[Path]) -> dict[Path, str]:
    """The view that each file's name gives, or `pictorial`. Words that all the names share say nothing."""
    words = {path: [word for word in _words(path) if word.isascii() and word.isalpha()] for path in paths}
    names = {}
    for path, own in words.items():
        own = [
            word.removesuffix("view")
            for word in own
            if len(paths) == 1 or own.count(word) > min(other.count(word) for other in words.values())
        ]
        found = [
            view
            for view, pattern in _WORDS
            if any(re.fullmatch(f"({pattern})(side|elevation)?", word) for word in own)
        ]
        if any(map(_PICTORIAL.fullmatch, own)):
            names[path] = PICTORIAL
        elif found:
            names[path] = found[0]
    return names


def without_view(path: Path) -> tuple[str, ...]:
    """What else a file's name says, such as the object's own name."""
    views = "|".join([*(pattern for _, pattern in _WORDS), _PICTORIAL.pattern])
    return tuple(
        word for word in _words(path) if not re.fullmatch(f"({views})?(side|elevation)?(view)?", word)
    )


def _words(path: Path) -> list[str]:
    return re.findall(r"[a-z]+|\d+|[^\W\da-z_]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", path.stem).lower())


def _turn_costs(figures: Sequence[Figure], quarter: float) -> ndarray:
    """(figures, 1, turns)."""
    return quarter * np.array([np.roll([0, 1, 1.3, 1], figure.upright) for figure in figures])[:, None]


def from_order(figures: Sequence[Figure]) -> Clues:
    """Silhouettes cannot tell an object from its mirror image, so the usual order of a patent breaks ties."""
    place = np.linspace(0, 1, len(figures))[:, None]
    order = 0.12 * (place - np.array([0, 0.2, 0.5, 0.5, 0.8, 1])) ** 2 + np.array([0, 0.1, 0.01, 0, 0, 0.1])
    sizes = np.array([figure.size.max() for figure in figures])
    unused = np.minimum(1, 4 * sizes / sizes.max()) * [0.3 if figure.drafted else 1.8 for figure in figures]
    return Clues(AGREEMENT, order[..., None] + _turn_costs(figures, 0.3), unused, in_order=True)


def from_names(figures: Sequence[Figure], names: dict[Path, str]) -> Clues:
    clues = from_order(figures)
    for number, figure in enumerate(figures):
        name, turns = names.get(figure.page.path, ""), _turn_costs([figure], 1.5)[0, 0]
        if name:
            clues.pose[number], clues.unused[number] = np.inf, 8 * (name in MEANINGS)
        if name in MEANINGS:
            view = MEANINGS[name][0]
            clues.pose[number, VIEWS.index(view)] = turns
            # Sides are sometimes named from the wearer or the driver.
            swap = {"side": 0.02, "left": 1.3, "right": 1.3}.get(name, 3)
            clues.pose[number, VIEWS.index(opposite(view))] = turns + swap
    return Clues(
        "the file names", clues.pose, clues.unused, edge_weight=0.6 if "side" in names.values() else 0.15
    )


def from_layout(figures: Sequence[Figure]) -> list[Clues]:
    """The first-angle and the third-angle reading of views that are projected from one another on a sheet."""
    boxes = np.array([figure.extent for figure in figures], float)
    sizes, centres = boxes[:, 2:] - boxes[:, :2], (boxes[:, 2:] + boxes[:, :2]) / 2
    slack = 0.03 * sizes + 2 * np.array([[figure.line_width] for figure in figures])
    pages = np.array([id(figure.page) for figure in figures])
    same = (abs(sizes[:, None] - sizes) <= slack[:, None]) & (
        abs(centres[:, None] - centres) <= 2 * slack[:, None]
    )
    # same[a, b, 0]: they have one width, and so stand in a column.
    same &= ((pages[:, None] == pages) & ~np.eye(len(figures), dtype=bool))[..., None]
    reach = sizes.max(1)
    # The front is the view that the others are projected from.
    strength = (
        (same * reach[:, None]).max(1).sum(1)
        + reach
        + 10 * same.any(1).sum(1) * np.minimum(reach, 0.3 * reach.max())
    )
    same &= (np.maximum(reach[:, None], reach) > 0.4 * reach.max())[..., None]
    if not same.any():
        return []
    strength = np.where(same.any((1, 2)), strength, 0)
    hubs = np.flatnonzero(strength > 0.97 * strength.max())
    readings = []
    for name, swapped in (("first", True), ("third", False)):
        # Either convention mostly shows the top: under the front in first angle, over it in third.
        front = int(hubs[-1] if not swapped and same[hubs[0], hubs[-1], 0] else hubs[0])
        # Either mostly has the front on the left, too. But a drafter does not take a thin edge for it.
        if same[front, hubs[-1], 1] and sizes[hubs[-1], 0] > 2 * sizes[front, 0]:
            front = int(hubs[-1])
        third_angle = _around(front, centres, same[front])
        general = from_order(figures)
        pose, unused = general.pose + 1.2, general.unused
        for number, view in third_angle.items():
            view = opposite(view) if swapped and view not in ("front", "rear") else view
            pose[number, VIEWS.index(view), 0], unused[number] = 0, 1.8
        usual = ("bottom" if swapped else "top") in third_angle.values()
        readings.append(
            Clues(
                f"the sheet's {name}-angle layout",
                pose,
                unused,
                0.08 * (not usual) + 0.02 * (not swapped),
                0.6,
            )
        )
    return readings


def _around(front: int, centres: ndarray, aligned: ndarray) -> dict[int, str]:
    """The views that stand in the front's row and column, as third angle names them."""
    views = {front: "front"}
    for axis, before, after in ((1, "top", "bottom"), (0, "left", "right")):
        offset = (centres[:, axis] - centres[front, axis]) * aligned[:, 1 - axis]
        for sign, view in ((-1, before), (1, after)):
            beyond = [n for n in np.argsort(sign * offset).tolist() if sign * offset[n] > 0]
            views |= dict(zip(beyond, [view, "rear"] if axis == 0 else [view]))
    return views
