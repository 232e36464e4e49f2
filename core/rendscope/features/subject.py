"""A drawing or a part, with the cloud of fragments on which its features are shown."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from rendscope.errors import RendscopeError
from rendscope.geometry.drawing import Drawing
from rendscope.geometry.part import SURFACE_NAMES, Part
from rendscope.hypergraph.fragments import Fragments, LatentCloud
from rendscope.hypergraph.sheet import Sheet, prepare
from rendscope.hypergraph.solid.fragments import SolidFragments, rasterize_solid
from rendscope.hypergraph.solid.prepared import Prepared, prepare_part
from rendscope.progress import Progress, silent
from rendscope.ragged import offsets, take_rows
from rendscope.readers.kinds import PARTS
from rendscope.readers.parts import read_part
from rendscope.runtime.reading import read

Source = str | PathLike[str] | Drawing | Part
# The network reads a few hundred fragments of a small part. The same features are shown on about this many.
PART_FRAGMENTS = 20_000


@dataclass(frozen=True, eq=False)
class _Subject:
    name: str
    cloud: LatentCloud

    @cached_property
    def interpolation(self) -> csr_array:
        """(P, N) from nodes to fragments."""
        cloud, corners = self.cloud, self.cloud.nodes.shape[1]
        starts = np.arange(0, cloud.nodes.size + 1, corners)
        shape = len(cloud), len(cloud.neighbours)
        return csr_array((cloud.weights.ravel(), cloud.nodes.ravel(), starts), shape, copy=True)


@dataclass(frozen=True, eq=False)
class DrawingSubject(_Subject):
    cloud: Fragments
    drawing: Drawing
    sheet: Sheet

    def fragments_of(self, edges: ndarray) -> ndarray:
        return take_rows(self.cloud.starts, edges)[1]

    def describe(self, fragment: int) -> str:
        cover, edge = self.sheet.graph.edges.cover, self.cloud.edge[fragment]
        sources = self.drawing.sources_of(cover.indices[cover.indptr[edge] : cover.indptr[edge + 1]])
        return f"on {', '.join(sources[:3])}" if sources else "on a closed gap"


@dataclass(frozen=True, eq=False)
class PartSubject(_Subject):
    cloud: SolidFragments
    part: Part
    prepared: Prepared

    @cached_property
    def _starts(self) -> ndarray:
        return offsets(np.bincount(self.cloud.surface, minlength=len(self.prepared.graph.surfaces)))

    def fragments_of(self, faces: Sequence[int] | ndarray) -> ndarray:
        surfaces = np.unique(self.prepared.graph.surfaces.of_face[np.asarray(faces, int)])
        return take_rows(self._starts, surfaces[surfaces >= 0])[1]

    def describe(self, fragment: int) -> str:
        if fragment >= len(self.cloud.surface):
            return "on an edge"
        face = np.argmax(self.prepared.graph.surfaces.of_face == self.cloud.surface[fragment])
        return f"on face {face} ({SURFACE_NAMES[self.part.shapes.kind[face]]})"


Subject = DrawingSubject | PartSubject


def is_part(source: Source) -> bool:
    return isinstance(source, Part) or (
        not isinstance(source, Drawing) and Path(source).suffix.lower() in PARTS
    )


def open_subject(source: Source, progress: Progress = silent) -> Subject:
    name = "" if isinstance(source, Drawing | Part) else Path(source).name
    if not isinstance(source, Drawing | Part):
        source = read_part(source, progress) if is_part(source) else read(source, progress)
    if isinstance(source, Part):
        prepared = prepare_part(source, progress)
        density = PART_FRAGMENTS / len(prepared.fragments)
        cloud = rasterize_solid(prepared.graph, density) if density > 1 else prepared.fragments
        return PartSubject(name or "part", cloud, source, prepared)
    if (sheet := prepare(source.curves, progress)) is None:
        raise RendscopeError("the drawing has no strokes, so it has no features")
    return DrawingSubject(name or "drawing", sheet.fragments, source, sheet)
