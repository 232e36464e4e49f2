"""A sample's steps as geometry in the world, for both views to draw."""

from dataclasses import dataclass, field

import numpy as np
from numpy import ndarray

from rendscope.multiview.sampler import Sample
from rendscope_app.kinds.multiview import steps
from rendscope_app.ui.theme import Theme

# A view has one colour everywhere. Green, yellow and pink are kept for the ray, its hollows and the point.
_VIEW_COLOURS = ("#2f7de1", "#0f9fb0", "#a8761a", "#e8710a", "#8e5bd9", "#b5533c", "#5560d6", "#7a8794")
RAY_COLOUR, CARVED_COLOUR = "#16a34a", "#f2b705"
COLOURINGS = ("position", "source view", "confidence", "error")
ERROR_COLOURS, LARGEST_ERROR = ("#2f7de1", "#e6c229", "#d93a3a"), 0.05


def view_colour(view: int) -> str:
    return _VIEW_COLOURS[view % len(_VIEW_COLOURS)]


@dataclass
class Marked:
    lines: list[tuple[ndarray, str, float]] = field(default_factory=list)  # (K, 2, 3), colour, width
    dots: list[tuple[ndarray, str, float]] = field(default_factory=list)  # (K, 3), colour, radius


def _reach(sample: Sample) -> ndarray:
    """(1, 2) the parameters between which the ray is drawn: a little more than lies in the bounds."""
    near, far = sample.span if sample.span[0] < sample.span[1] else (0, 0)
    return np.array([[near - 0.06 * (far - near), far + 0.06 * (far - near)]])


def _outcome(sample: Sample, step: int, theme: Theme, rings: bool) -> Marked:
    """A candidate is a ring on a picture. In space its paper-coloured middle would hide it."""
    marked = Marked()
    if step >= steps.OVERLAP:
        marked.lines.append((sample.at(sample.overlap), theme.text, 2.5))
    if step >= steps.CANDIDATES:
        hollows = np.sort(np.append(sample.overlap, sample.left)).reshape(-1, 2)
        if len(hollows := hollows[hollows[:, 0] < hollows[:, 1]]):
            marked.lines.append((sample.at(hollows), CARVED_COLOUR, 2.5))
        candidates = sample.at(sample.overlap.ravel())
        marked.dots.append((candidates, theme.text, 4))
        if rings:
            marked.dots.append((candidates, theme.paper, 2.5))
    if step >= steps.POINT and sample.point is not None:
        if (move := sample.move) is not None and move[0] != move[1]:
            marked.lines.append((sample.at(move[None]), theme.selected, 2.5))
        marked.dots.append((sample.point[None], theme.selected, 5))
    return marked


def on_view(sample: Sample, view: int, step: int, theme: Theme, rings: bool = True) -> Marked:
    """What one view's picture shows, before it is projected there."""
    if view == sample.source:
        start = (sample.origin + sample.direction)[None]
        dots = [(start, theme.paper, 7.0), (start, RAY_COLOUR, 5.0)]
        return Marked(dots=dots if rings else dots[1:])
    if view not in sample.stretches or step < steps.LINES:
        return Marked()
    marked = _outcome(sample, step, theme, rings)
    marked.lines.insert(0, (sample.at(_reach(sample)), RAY_COLOUR, 1.5))
    if step >= steps.STRETCHES:
        marked.lines.insert(1, (sample.at(sample.stretches[view]), view_colour(view), 6))
    return marked


def in_space(sample: Sample, step: int, theme: Theme) -> Marked:
    marked = _outcome(sample, step, theme, rings=False)
    if step >= steps.RAY:
        marked.lines.insert(0, (sample.at(_reach(sample)), RAY_COLOUR, 1.5))
    return marked
