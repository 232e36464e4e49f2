"""An open file, with the arrays that the views draw. Nothing here knows of Qt.

The views work in sheet coordinates: centred on the drawing, one unit across, with y up. Survey coordinates
would not survive the single precision of a graphics card.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy import ndarray

import rendscope
from rendscope.geometry.curves import enclosing
from rendscope.geometry.drawing import Drawing
from rendscope.geometry.plane import as_points
from rendscope.omissions import Omission
from rendscope.progress import Progress
from rendscope.ragged import offsets, spread
from rendscope.readers.kinds import PAGES, PARTS

if TYPE_CHECKING:
    from rendscope.features.pca import Projection
    from rendscope.hypergraph.sheet import Sheet
    from rendscope.multiview.corrections import Corrections
    from rendscope.workspace.saving import Entry
    from rendscope.workspace.takeoff import Takeoff
    from rendscope_app.parts.opened import OpenPart
    from rendscope_app.solids.solid import Solid

# Finer than the analysis needs, so that arcs stay round when zoomed in.
_DRAWN_STEP = np.radians(4)


def extents_of(segments: ndarray) -> ndarray:
    """(5, S): each one's least x and y, its greatest, and the longer side of that box."""
    start, end = np.ascontiguousarray(segments.transpose(1, 2, 0))
    return np.vstack([np.minimum(start, end), np.maximum(start, end), np.maximum(*abs(end - start))])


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
        boxes = [
            curve_boxes,
            drawing.annotation.curves.boxes(),
            *(np.tile(c.T, 2) for c in corners),
        ]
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
            drawing, centre, scale, size, ink, extents, ink_curve, notes, note_curve, _longest_first(extents)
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
    def of(outline: Outline, model: str | None, device: str, progress: Progress) -> Results | None:
        progress("Loading the network", 0)
        # The window keeps these results in the cache, and they hold all that it needs of the analysis.
        analysis = rendscope.analyse(outline.drawing, model, device, progress, cached=False)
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
            _longest_first(extents),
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


def _longest_first(extents: ndarray) -> ndarray:
    return np.argsort(-extents[4])


def rows_among(owners: ndarray, chosen: ndarray) -> ndarray:
    """The rows of sorted `owners` that hold one of `chosen`."""
    first = np.searchsorted(owners, chosen)
    owner, place = spread(np.searchsorted(owners, chosen, "right") - first)
    return first[owner] + place


def key_of(path: Path, pages: tuple[Path, ...]) -> tuple[Path, ...]:
    """What a document is known by, however its files were named."""
    return tuple(each.resolve() for each in (path, *pages))


@dataclass(eq=False)
class Document:
    path: Path
    pages: tuple[Path, ...] = ()  # if it is one object's views: the files or the folder that hold them
    solid: Solid | None = None
    part: OpenPart | None = None
    outline: Outline | None = None
    results: Results | None = None
    takeoff: Takeoff | None = None
    note: str = ""  # why there are no results
    finished: bool = False  # the analysis ran to its end
    digest: str = ""  # of the files as they were read
    view: dict[str, Any] = field(default_factory=dict)  # its cameras
    entry: Entry | None = None  # work from a workspace, until the files are read
    stored: Corrections | None = None  # the views' corrections as the workspace has them
    unplaced: Sequence[dict[str, Any]] = ()  # saved corrections that fit none of the views now
    left_out: Sequence[Omission] = ()  # of its files, when they were read
    recovered: bool = False  # its work outlived a crash, and is in no workspace yet

    @cached_property
    def key(self) -> tuple[Path, ...]:
        return key_of(self.path, self.pages)

    @property
    def files(self) -> list[Path]:
        """All that it was read from."""
        externals = self.takeoff.drawing.externals.values() if self.takeoff else ()
        within = [file for page in self.pages for file in page.glob("*") if file.suffix.lower() in PAGES]
        return [self.path, *self.pages, *within, *filter(None, externals)]

    @property
    def hidden_layers(self) -> frozenset[int]:
        if not self.takeoff:
            return frozenset()
        hidden = self.takeoff.review.hidden_layers
        return frozenset(n for n, name in enumerate(self.takeoff.drawing.layers) if name in hidden)

    @property
    def unsaved(self) -> bool:
        solid, takeoff = self.solid, self.takeoff
        corrected = solid and solid.settings.corrections != (
            solid.saved if self.stored is None else self.stored
        )
        return bool(self.recovered or corrected or (takeoff and takeoff.unsaved))

    def mark_saved(self) -> None:
        self.recovered = False
        if self.takeoff:
            self.takeoff.history.saved = self.takeoff.review
        if self.solid:
            self.stored = self.solid.settings.corrections

    @property
    def name(self) -> str:
        return self.path.absolute().name + f" and {len(self.pages) - 1} more" * (len(self.pages) > 1)

    @property
    def loaded(self) -> bool:
        return any(content is not None for content in (self.outline, self.solid, self.part))

    @property
    def is_part(self) -> bool:
        return not self.pages and self.path.suffix.lower() in PARTS

    @property
    def analysed(self) -> Any:
        """The results of a drawing or of a part, if there are any."""
        return self.part.results if self.part else self.results
