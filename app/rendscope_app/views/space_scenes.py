"""A drawing in 3D: the stages as stacked sheets, or the fragments in PCA space."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy import ndarray

from rendscope_app import stages
from rendscope_app.document import Outline, Results
from rendscope_app.selection import Highlight
from rendscope_app.state import State
from rendscope_app.theme import Theme, category, rgb
from rendscope_app.views.items import box_segments
from rendscope_app.views.marks import SpaceScene

if TYPE_CHECKING:
    from rendscope.features.pca import Projection

# Software OpenGL stays fluid up to about this many primitives on the sheet in focus; the others get a share.
_BUDGET = 40_000
_BACKGROUND_SHARE = 0.1
# The gap above the current sheet is this many times wider, so that no other sheet hides it.
_OPENING = 3.5


def _thinned(count: int, share: float = 1) -> ndarray | slice:
    most = int(_BUDGET * share)
    return slice(None) if count <= most else np.linspace(0, count - 1, most).astype(int)


def _longest(segments: ndarray, by_length: ndarray, share: float) -> ndarray:
    """Thinning by length keeps the walls, and so the look of a plan."""
    return segments.take(by_length[: int(_BUDGET * share)], 0)


def _colours(projection: Projection, rows: ndarray | slice) -> ndarray:
    return replace(projection, points=projection.points[rows]).colours


def lifted(points: ndarray, height: float) -> ndarray:
    return np.concatenate([points, np.full((*points.shape[:-1], 1), height)], -1)


def stack(state: State, outline: Outline, theme: Theme, tall: float) -> SpaceScene:
    scene, results, paper = SpaceScene(), state.results, rgb(theme.paper)
    names = stages.stage_names(state.blocks) if results else ["source"]
    current = names.index(state.stage) if results else 0
    gaps = np.array([_OPENING if n == current else 1 for n in range(len(names) - 1)], float)
    heights = (np.append(0, gaps.cumsum()) / gaps.sum() - 0.5) * tall if results else [0]
    frame = box_segments(np.array([[-outline.size / 2 - 0.02, outline.size / 2 + 0.02]]))
    for number, (name, height) in enumerate(zip(names, heights)):
        share, strength = (1, 1) if number == current else (_BACKGROUND_SHARE, 0.7)
        scene.heights[name] = height
        scene.labels.append(
            (
                stages.title_of(name),
                lifted(frame[:, 0], height),
                theme.accent if number == current else theme.muted,
            )
        )
        scene.lines.add(
            lifted(frame, height), rgb(theme.accent) if number == current else (paper + rgb(theme.muted)) / 2
        )
        # Just under the marks, an opaque card keeps the sheets below from showing through.
        card = rgb(theme.paper if number == current else theme.window)
        scene.cards.add(lifted(frame[[0, 1, 2, 2, 3, 0], 0], height - 0.004), card)
        lines, dots = _sheet(state, name, outline, results, theme, share)
        for marks, parts in ((scene.lines, lines), (scene.dots, dots)):
            for points, colours in parts:
                marks.add(lifted(points, height), paper + strength * (colours - paper))
    return scene


def _sheet(
    state: State, name: str, outline: Outline, results: Results | None, theme: Theme, share: float
) -> tuple[list[tuple[ndarray, ndarray]], list[tuple[ndarray, ndarray]]]:
    """The lines and the dots of one stage, each as plane points with colours."""
    ink = rgb(theme.ink)
    faint = (ink + 2 * rgb(theme.paper)) / 3
    if name == "source" or results is None:
        return [(_longest(outline.ink, outline.by_length, share), ink)], []
    if name == "hypergraph":
        return [(_longest(results.edges, results.by_length, share), faint)], [
            (results.nodes[_thinned(len(results.nodes), share)], rgb(theme.accent))
        ]
    if name == "detections":
        segments, shade = state.shown.counted_strokes
        colours = np.array([rgb(colour) for colour in state.shown.colours.values()]).reshape(-1, 3)
        some = _thinned(len(segments), share / 2)
        # Of lines at one depth, the first that is drawn shows.
        return [
            (segments[some], colours[shade[some], None]),
            (_longest(results.edges, results.by_length, share), faint),
        ], []
    rows = _thinned(len(results.fragments), share)
    projection = results.projections[stages.feature_stage(name, state.blocks)]
    return [], [
        (results.fragments[rows], rgb(category(1)) if name == "fragments" else _colours(projection, rows))
    ]


def stack_selection(chosen: Highlight, heights: dict[str, float], stage: str, theme: Theme) -> SpaceScene:
    """The selection on every sheet, with a line through them all."""
    scene, colour = SpaceScene(), rgb(theme.selected)
    levels = list(heights.values())
    scene.lines.add(np.array([[*chosen.focus, levels[0]], [*chosen.focus, levels[-1]]]), colour)
    for height in levels:
        scene.lines.add(
            lifted(chosen.strokes[_thinned(len(chosen.strokes), _BACKGROUND_SHARE)], height), colour
        )
    height = heights.get(stage, levels[0])
    scene.lines.add(lifted(np.stack(np.broadcast_arrays(chosen.focus, chosen.reaches), 1), height), colour)
    scene.dots.add(lifted(np.vstack([chosen.focus, chosen.reaches]), height), colour)
    return scene


def in_pca_space(results: Results, stage: int, rows: ndarray | slice = slice(None)) -> ndarray:
    """(P, 3), squeezed so that outliers stay near the axes' ends."""
    return 0.7 * np.tanh(0.7 * results.projections[stage].points[rows])


def pca_space(results: Results, stage: int, theme: Theme) -> SpaceScene:
    scene, rows = SpaceScene(), _thinned(len(results.fragments), 2)
    scene.dots.add(in_pca_space(results, stage, rows), _colours(results.projections[stage], rows))
    for axis, name in zip(0.65 * np.eye(3), ("red", "green", "blue")):
        scene.lines.add(np.array([-axis, axis]), rgb(theme.muted))
        scene.labels.append((name, axis[None], theme.muted))
    return scene


def pca_selection(chosen: Highlight, results: Results, stage: int, theme: Theme) -> SpaceScene:
    scene = SpaceScene()
    scene.dots.add(in_pca_space(results, stage, chosen.fragments), rgb(theme.selected))
    return scene
