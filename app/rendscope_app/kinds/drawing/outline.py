"""A drawing and its analysis, as the arrays that the views draw. Nothing here knows of Qt.

The views work in sheet coordinates: centred on the drawing, one unit across, with y up. Survey coordinates
would not survive the single precision of a graphics card.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy import ndarray

import rendscope
from rendscope.geometry.curves import enclosing
from rendscope.geometry.drawing import Drawing
from rendscope.geometry.plane import as_points
from rendscope.progress import Progress
from rendscope.ragged import offsets, spread
from rendscope_app.ui.segments import extents_of

if TYPE_CHECKING:
    from rendscope.features.pca import Projection
    from rendscope.hypergraph.sheet import Sheet

# Finer than the analysis needs, so that arcs stay round when zoomed in.
_DRAWN_STEP = np.radians(4)


@dataclass(frozen=True)
class Outline:
    """A drawing as segments."""

    drawing: Drawing
    centre: ndarray  # (2,) in the file
    scale: ndarray  # (2,) sheet units for each of the file's
    size: ndarray  # (2,) on the sheet
    ink: ndarray  # (S, 2, 2)
    ink_extents: ndarray
    ink_curve: ndarray  # (S,)
    annotation: ndarray
    annotation_curve: ndarray
    by_length: ndarray  # rows of `ink`, the longest first

    @staticmethod
    def of(drawing: Drawing, curve_boxes: ndarray) -> Outline:
        corners = [
            picture.matrix @ [[0, 0, 1, 1], [0, 1, 0, 1], [1, 1, 1, 1]] for picture in drawing.pictures
        ]
        ends = [
            as_points(np.array([t.anchor, t.anchor + t.baseline * len(t.text) * (0.7 - t.align[0])])).T
            for t in drawing.texts
        ]
        boxes = [curve_boxes, drawing.annotation.curves.boxes(), *(np.tile(c.T, 2) for c in corners)]
        # Stray text far from the strokes should not shrink them to a speck.
        boxes += [] if len(drawing.ink) else [np.tile(pair.T, 2) for pair in ends]
        every = np.vstack(boxes)
        low, high = enclosing(every).reshape(2, 2) if len(every) else np.array([[0.0, 0], [1, 1]])
        side = (high - low).max() or 1
        centre, scale = (low + high) / 2, np.array([1, -1 if drawing.y_down else 1]) / side
        (ink, ink_curve), (notes, note_curve) = (
            i.curves.segments(_DRAWN_STEP) for i in (drawing.ink, drawing.annotation)
        )
        size = np.maximum((high - low) / side, 0.02)
        ink, notes = (ink - centre) * scale, (notes - centre) * scale
        extents = extents_of(ink)
        return Outline(
            drawing, centre, scale, size, ink, extents, ink_curve, notes, note_curve, np.argsort(-extents[4])
        )

    @cached_property
    def ink_starts(self) -> ndarray:
        """(curves + 1,): where each curve's segments start."""
        return offsets(np.bincount(self.ink_curve, minlength=len(self.drawing.ink)))

    def to_sheet(self, points: ndarray) -> ndarray:
        return (points - self.centre) * self.scale

    def to_file(self, points: ndarray) -> ndarray:
        return points / self.scale + self.centre


@dataclass(frozen=True)
class Results:
    """An analysis on the sheet."""

    analysis: rendscope.Analysis
    nodes: ndarray  # (N, 2)
    fragments: ndarray  # (P, 2)
    edges: ndarray  # (S, 2, 2)
    edge_extents: ndarray
    edge_of_segment: ndarray  # (S,)
    by_length: ndarray  # rows of `edges`, the longest first
    spacing: float  # the usual distance between fragments
    projections: list[Projection]

    @property
    def sheet(self) -> Sheet:
        assert self.analysis.sheet
        return self.analysis.sheet

    @staticmethod
    def of(
        outline: Outline, hidden: frozenset[str], model: str | None, device: str, progress: Progress
    ) -> Results | None:
        progress("Loading the network", 0)
        # The window keeps these results in the cache, and they hold all that it needs of the analysis.
        analysis = rendscope.analyse_without(outline.drawing, hidden, model, device, progress, cached=False)
        if analysis.sheet is None:
            return None
        progress("Colouring features", 1)
        from rendscope.features.pca import project_stages

        graph, fragments = analysis.sheet.graph, analysis.sheet.fragments
        segments, edge = graph.edges.segments()
        extents = extents_of(segments := outline.to_sheet(segments))
        steps = graph.edges.length / np.diff(fragments.starts)
        return Results(
            # Once they are colours, only the stage that proposes look-alikes is needed.
            replace(analysis, stages=[analysis.stages[len(analysis.stages) // 2]]),
            outline.to_sheet(graph.nodes),
            outline.to_sheet(fragments.points),
            segments,
            extents,
            edge,
            np.argsort(-extents[4]),
            float(np.median(steps[fragments.edge]) * outline.scale[0]),
            project_stages(fragments, analysis.stages),
        )

    def segments_of(self, edges: ndarray) -> ndarray:
        return self.edges[rows_among(self.edge_of_segment, edges)]

    def region_outlines(self, surfaces: ndarray) -> ndarray:
        """The borders of these hyperedges as segments (S, 2, 2) that follow each other around each ring."""
        hyperedges = self.sheet.graph.hyperedges
        half = hyperedges.half_edge[rows_among(hyperedges.surface, surfaces)]
        start, end = (self.sheet.graph.edges.nodes.ravel()[each] for each in (half, half ^ 1))
        if (start[:-1] == end[1:]).sum() > (end[:-1] == start[1:]).sum():
            half = half[::-1]  # a graph that was built mirrored lists its rings backwards
        first, last = (np.searchsorted(self.edge_of_segment, half // 2, side) for side in ("left", "right"))
        owner, place = spread(last - first)
        backward = (half & 1).astype(bool)[owner]
        segments = self.edges[np.where(backward, last[owner] - 1 - place, first[owner] + place)]
        return np.where(backward[:, None, None], segments[:, ::-1], segments)


def rows_among(owners: ndarray, chosen: ndarray) -> ndarray:
    """The rows of sorted `owners` that hold one of `chosen`."""
    first = np.searchsorted(owners, chosen)
    owner, place = spread(np.searchsorted(owners, chosen, "right") - first)
    return first[owner] + place
