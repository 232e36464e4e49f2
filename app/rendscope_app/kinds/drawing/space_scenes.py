"""A drawing in 3D: the stages as stacked sheets, or the fragments in PCA space."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy import ndarray

from rendscope_app.kinds.drawing.document import DrawingDocument
from rendscope_app.kinds.drawing.highlights import Highlight
from rendscope_app.kinds.drawing.outline import Results
from rendscope_app.model import stages
from rendscope_app.ui.marks import SpaceScene
from rendscope_app.ui.segments import box_segments, cut, extents_of
from rendscope_app.ui.theme import Theme, blend, category, rgb

if TYPE_CHECKING:
    from rendscope.features.pca import Projection

# Software OpenGL stays fluid up to about this many primitives on the sheet in focus; the others get a share.
_BUDGET = 40_000
_BACKGROUND_SHARE = 0.1
# The gap above the current sheet is this many times wider, so that no other sheet hides it.
_OPENING = 3.5
_ABOVE = np.array([0, 0, 0.004])  # dots and the selection lie this far over the lines, and cards as far under
Coloured = list[tuple[ndarray, ndarray]]  # points or segments on the sheet, with their colours


def _thinned(rows: ndarray, share: float = 1) -> ndarray:
    most = int(_BUDGET * share)
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(int)]


def pca_colours(projection: Projection, rows: ndarray) -> ndarray:
    return replace(projection, points=projection.points[rows]).colours


class Stack:
    """One part of a drawing at each stage. That part is scaled to be one unit across."""

    def __init__(self, document: DrawingDocument, crop: ndarray, tall: float) -> None:
        """`crop` (2, 2) is the part's low and high corner on the sheet."""
        self._document, self.crop, self.side = document, crop, float(np.ptp(crop, axis=0).max())
        names = stages.stage_names(document.blocks) if document.results else [stages.SOURCE]
        self._current = document.state.stage if document.results else stages.SOURCE
        rises = np.cumsum([0, *(_OPENING if name == self._current else 1 for name in names[:-1])])
        self.heights = dict(zip(names, (rises - rises[-1] / 2) / max(1, rises[-1]) * tall))

    def lifted(self, points: ndarray, stage: str = "") -> ndarray:
        """Points of the sheet on a stage's card, or on the current one's."""
        height = np.full((*points.shape[:-1], 1), self.heights[stage or self._current])
        return np.concatenate([(points - self.crop.mean(0)) / self.side, height], -1)

    def _points_within(self, points: ndarray) -> ndarray:
        (x, y), ((x0, y0), (x1, y1)) = points.T, self.crop
        return np.flatnonzero((x >= x0) & (x <= x1) & (y >= y0) & (y <= y1))

    def _meets(self, extents: ndarray) -> ndarray:
        (x0, y0), (x1, y1) = self.crop
        return (extents[2] >= x0) & (extents[0] <= x1) & (extents[3] >= y0) & (extents[1] <= y1)

    def _longest(self, segments: ndarray, extents: ndarray, by_length: ndarray) -> ndarray:
        """The segments within the crop, longest first. Thinning by length keeps the walls."""
        rows = by_length[self._meets(extents)[by_length]][:_BUDGET]
        pieces, kept = cut(segments.take(rows, 0), self.crop[None])
        return pieces[kept]

    def scene(self, theme: Theme) -> SpaceScene:
        scene, paper = SpaceScene(), rgb(theme.paper)
        frame = box_segments((self.crop + np.array([[-0.02], [0.02]]) * self.side)[None])
        for name, (lines, dots) in self._sheets(theme).items():
            current, rim = name == self._current, self.lifted(frame, name)
            title = stages.title_of(name).replace("Network block", "Network")
            scene.labels.append((title, rim[:, 0], theme.accent if current else theme.muted))
            scene.lines.add(rim, rgb(theme.accent) if current else blend(theme.muted, theme.paper, 0.5))
            # Just under the marks, an opaque card keeps the sheets below from showing through.
            card = rim[[0, 1, 2, 2, 3, 0], 0] - _ABOVE
            scene.cards.add(card, paper if current else rgb(theme.window))
            for marks, parts, lift in ((scene.lines, lines, 0), (scene.dots, dots, _ABOVE)):
                for points, colours in parts:
                    marks.add(
                        self.lifted(points, name) + lift, paper + (1 if current else 0.7) * (colours - paper)
                    )
        return scene

    def _sheets(self, theme: Theme) -> dict[str, tuple[Coloured, Coloured]]:
        """The lines and the dots of each stage."""
        document, ink = self._document, rgb(theme.ink)
        outline, results, faint = document.outline, document.results, blend(theme.ink, theme.paper, 1 / 3)
        share = {name: 1 if name == self._current else _BACKGROUND_SHARE for name in self.heights}
        most = {name: int(_BUDGET * each) for name, each in share.items()}
        source = self._longest(outline.ink, outline.ink_extents, outline.by_length)
        sheets: dict[str, tuple[Coloured, Coloured]] = {}
        sheets[stages.SOURCE] = [(source[: most[stages.SOURCE]], ink)], []
        if not results:
            return sheets
        edges = self._longest(results.edges, results.edge_extents, results.by_length)
        nodes = results.nodes[_thinned(self._points_within(results.nodes), share[stages.HYPERGRAPH])]
        sheets[stages.HYPERGRAPH] = [(edges[: most[stages.HYPERGRAPH]], faint)], [(nodes, rgb(theme.accent))]
        fragments = self._points_within(results.fragments)
        for stage, name in enumerate(list(self.heights)[2:-1]):
            rows = _thinned(fragments, share[name])
            colours = pca_colours(results.projections[stage], rows) if stage else rgb(category(1))
            sheets[name] = [], [(results.fragments[rows], colours)]
        shown, (segments, shade) = document.shown, document.shown.counted_strokes
        rows = _thinned(np.flatnonzero(self._meets(extents_of(segments))), share[stages.DETECTIONS] / 2)
        found = cut(segments[rows], self.crop[None])[0], shown.palette[shade[rows], None]
        # A small item also gets a dot, as on a large plan its strokes are smaller than a pixel.
        rows = self._points_within(centres := shown.boxes.mean(1))
        rows = rows[~shown.rejected[rows] & (np.ptp(shown.boxes[rows], axis=1).max(1) < 0.03 * self.side)]
        dots = centres[rows], shown.palette[shown.shade[rows]]
        # Of lines at one depth, the first that is drawn shows.
        sheets[stages.DETECTIONS] = [found, (edges[: most[stages.DETECTIONS]], faint)], [dots]
        return sheets

    def selection(self, chosen: Highlight, theme: Theme) -> SpaceScene:
        """A frame around the selection on every sheet, which leaves its colours in sight, and a line through all."""
        scene, colour = SpaceScene(), rgb(theme.selected)
        around = chosen.extent + np.array([[-0.01], [0.01]]) * self.side
        sides, kept = cut(box_segments(around[None]), self.crop[None])
        scene.lines.add(np.array([self.lifted(sides[0, 0], name) for name in self.heights])[[0, -1]], colour)
        for name in self.heights:
            scene.lines.add(self.lifted(sides[kept], name) + _ABOVE, colour)
        if len(chosen.reaches):
            spokes = np.stack(np.broadcast_arrays(chosen.focus, chosen.reaches), 1)
            scene.lines.add(self.lifted(spokes) + _ABOVE, colour)
            scene.dots.add(self.lifted(np.vstack([chosen.focus, chosen.reaches])), colour)
        return scene


def in_pca_space(results: Results, stage: int, rows: ndarray | slice = slice(None)) -> ndarray:
    """(P, 3), squeezed so that outliers stay near the axes' ends."""
    return 0.7 * np.tanh(0.7 * results.projections[stage].points[rows])


def pca_space(results: Results, stage: int, theme: Theme) -> SpaceScene:
    scene, rows = SpaceScene(), _thinned(np.arange(len(results.fragments)), 2)
    scene.dots.add(in_pca_space(results, stage, rows), pca_colours(results.projections[stage], rows))
    for axis, name in zip(0.65 * np.eye(3), ("PC1 (red)", "PC2 (green)", "PC3 (blue)")):
        scene.lines.add(np.array([-axis, axis]), rgb(theme.muted))
        scene.labels.append((name, axis[None], theme.muted))
    return scene
