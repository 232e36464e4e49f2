"""A part and its analysis, as the arrays that its views draw. Nothing here knows of Qt.

The views work in a frame that is centred on the part and one unit across.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy import ndarray

import rendscope
from rendscope.geometry.part import Part
from rendscope.omissions import omissions_among, report_omissions
from rendscope.progress import Progress
from rendscope.ragged import max_by, min_by, offsets, spread
from rendscope.readers.parts import is_assembly, read_part
from rendscope.runtime.cache import cached, cached_for, digest, file_digest, model_digest

if TYPE_CHECKING:
    from rendscope.features.pca import Projection
    from rendscope.hypergraph.solid.fragments import SolidFragments
    from rendscope.recognition.part_analysis import PartAnalysis

_SHOWN_FRAGMENTS = 40_000


@dataclass(frozen=True)
class Body:
    """A part as triangles and lines."""

    part: Part
    centre: ndarray  # (3,) in the file
    side: float  # the longest, in millimetres
    vertices: ndarray  # (V, 3)
    rims: ndarray  # (R, 2) vertices: each face's borders, less its seams
    boxes: ndarray  # (F, 2, 3) each face's low and high corner
    triangle_starts: ndarray  # (F + 1,)
    closed: bool  # true also if a small face could not be meshed

    @staticmethod
    def of(part: Part) -> Body:
        low, high, borders = part.vertices.min(0), part.vertices.max(0), part.borders
        centre, side = (low + high) / 2, float((high - low).max()) or 1
        vertices, border = (part.vertices - centre) / side, spread(np.diff(borders.starts))[0]
        _, use, uses = np.unique(
            borders.edge * part.faces + borders.face, return_inverse=True, return_counts=True
        )
        steps = np.flatnonzero((border[1:] == border[:-1]) & (uses[use] == 1)[border[1:]])
        boxes = [[by(part.vertex_face, x, part.faces) for x in vertices.T] for by in (min_by, max_by)]
        rims = borders.vertices[np.column_stack([steps, steps + 1])]
        lengths = np.linalg.norm(np.diff(vertices[rims], axis=1)[:, 0], axis=1)
        free = (np.bincount(borders.edge) == 1)[borders.edge[border[steps]]]
        return Body(
            part,
            centre,
            side,
            vertices,
            rims,
            np.array(boxes).transpose(2, 0, 1).clip(-1, 1),
            offsets(np.bincount(part.triangle_face, minlength=part.faces)),
            bool(lengths[free].sum() <= 0.01 * lengths.sum()),
        )

    def to_view(self, points: ndarray) -> ndarray:
        return (points - self.centre) / self.side

    def rims_of(self, faces: ndarray) -> ndarray:
        return self.rims[np.isin(self.part.vertex_face[self.rims[:, 0]], faces)]


@dataclass(frozen=True)
class PartResults:
    analysis: PartAnalysis
    cloud: SolidFragments  # finer than the one that the network reads
    projections: list[Projection]

    @staticmethod
    def of(part: Part, model: str | None, device: str, progress: Progress) -> PartResults:
        def make() -> tuple[PartAnalysis, SolidFragments, list[Projection]]:
            progress("Loading the network", 0)
            from rendscope.features.pca import project_stages
            from rendscope.hypergraph.solid.fragments import rasterize_solid
            from rendscope.recognition.machining import analyse_part

            analysis = analyse_part(part, model, device, progress)
            progress("Colouring features", 1)
            prepared = analysis.prepared
            cloud = rasterize_solid(
                prepared.graph, max(1, _SHOWN_FRAGMENTS / len(prepared.fragments.surface))
            )
            return analysis, cloud, project_stages(cloud, analysis.stages)

        content = digest(part.vertices, part.triangles, part.vertex_face, part.body, part.shapes.kind)
        fields = cached(
            lambda: [file_digest(Path(__file__)), content, model and model_digest(model), device], make
        )
        return PartResults(*fields)


def read_body(path: Path, progress: Progress) -> Body:
    part = cached_for(path, ["part"], partial(read_part, path, progress), lambda _: not is_assembly(path))
    report_omissions(omissions_among(path, part.skipped))  # also if it came from the cache
    return Body.of(replace(part, path=path.absolute()))


def export_table(path: Path, results: Mapping[str, Any], left_out: Mapping[str, Any]) -> None:
    if path.suffix.lower() == ".json":
        rendscope.export_detections(path, results, left_out=left_out)
    else:
        rendscope.export_features(path, results)
