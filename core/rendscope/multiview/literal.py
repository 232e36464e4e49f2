"""A reading of named views, in which every line belongs to the object.

A mast can pass for a centre line, rigging for dimensions and a cabinet for a frame. Such a mistake
makes the views disagree, whereas a true caption or dimension makes them disagree if it is kept.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rendscope.multiview import agreement, clues
from rendscope.multiview.dashes import centre_line_stubs
from rendscope.multiview.figures import Figure, whole_figures
from rendscope.multiview.morphology import grown, opened
from rendscope.multiview.pieces import Pieces
from rendscope.multiview.poses import VIEWS, Pose
from rendscope.readers.pages import Page

_CLOSE = 0.004


def _misfit(figures: Sequence[Figure], names: dict[Path, str]) -> float:
    posed = [
        (agreement.Shape(figure), Pose(clues.MEANINGS[names[figure.page.path]][0], figure.upright))
        for figure in figures
    ]
    return sum(agreement.stretches(posed)) + max(agreement.missed(posed))


def _on_three_axes(pages: Sequence[Page], names: dict[Path, str]) -> bool:
    """Every page is named. Two axes agree too easily to show anything."""
    views = [clues.MEANINGS.get(names.get(page.path, "")) for page in pages]
    return None not in views and len({Pose(meanings[0]).axis for meanings in views if meanings}) == 3


def _is_plain(figure: Figure, mirrored: bool) -> bool:
    """One shape, from which no line sticks out. If the opposite view shows that line too, it is no dimension."""
    side = int(2 * figure.line_width + 2)
    loose = figure.silhouette & ~grown(opened(figure.silhouette, side), side)
    if mirrored and loose.any():
        marks = Pieces(figure.lines)
        dashes = marks.only((marks.sizes.min(1) <= side) & (marks.longest > side))
        loose = centre_line_stubs(loose, dashes | loose, figure.line_width)
    return not loose.any() and len(Pieces(figure.silhouette)) == 1


def plain_figures(pages: Sequence[Page], names: dict[Path, str]) -> list[Figure]:
    """A short cut: all the ink, if the views are closed shapes that agree closely. Otherwise nothing."""
    if len(pages) != len(names) or not _on_three_axes(pages, names):
        return []
    whole, mirrored = whole_figures(pages), set(names.values()) == set(VIEWS)
    return (
        whole
        if all(_is_plain(figure, mirrored) for figure in whole) and _misfit(whole, names) <= _CLOSE
        else []
    )


def reread(
    figures: list[Figure], pages: Sequence[Page], names: dict[Path, str], framed: bool
) -> list[Figure]:
    """The figures as they were found, unless they disagree and all the ink of the pages agrees closely."""
    if not _on_three_axes(pages, names):
        return figures
    found = _misfit(figures, names) if len(figures) == len(pages) else np.inf
    if found <= _CLOSE:
        return figures
    whole = whole_figures(pages)
    sizes = np.array([figure.size for figure in whole])
    # Equal square frames agree, as a cube.
    if framed and np.ptp(sizes) < 0.02 * sizes.max():
        return figures
    return whole if _misfit(whole, names) <= min(found / 2, 2 * _CLOSE) else figures
