"""Reading one object's views, and sampling its cloud. Nothing here knows of Qt."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy import ndarray
from scipy.spatial import KDTree

from rendscope import DEFAULT_POINTS
from rendscope.errors import SeveralObjectsError, ViewsError
from rendscope.multiview import DEFAULT_METHOD
from rendscope.multiview.carving.field import Field, confidence
from rendscope.multiview.carving.inference import carve
from rendscope.multiview.corrections import Corrections
from rendscope.multiview.documents import Drawings
from rendscope.multiview.excerpts import Excerpt
from rendscope.multiview.fitting import Solution
from rendscope.multiview.objects import read_contents
from rendscope.multiview.reconstruction import drawings_of, is_model
from rendscope.multiview.rendering import face_normals
from rendscope.multiview.sampler import Cloud, Sampler
from rendscope.multiview.scoring import f_score
from rendscope.multiview.sheets.solving import with_solid
from rendscope.multiview.solid_sampler import SolidSampler
from rendscope.progress import Progress
from rendscope.readers.meshes import Mesh, read_mesh
from rendscope.workspace.corrections import corrections_of, needs_pixels
from rendscope.workspace.digests import digest_of
from rendscope_app.kinds.multiview.tiles import Tile, lay_out
from rendscope_app.model.workers import run_in_worker
from rendscope_app.ui.marks import light_on, z_up
from rendscope_app.ui.simplifying import shown_triangles

_TRUTH_POINTS = 200_000


@dataclass(frozen=True)
class Settings:
    corrections: Corrections
    points: int = DEFAULT_POINTS
    method: str = DEFAULT_METHOD


@dataclass(frozen=True)
class Result:
    settings: Settings
    solution: Solution
    tiles: list[Tile]
    sampler: Sampler | None = None
    cloud: Cloud = field(default_factory=lambda: Cloud(np.zeros((0, 3)), np.zeros(0, int)))
    sources: ndarray = field(default_factory=lambda: np.zeros(0, int))  # each point's view
    distances: ndarray | None = None  # from each point to the true mesh
    score: float | None = None
    carving: Field | None = None  # kept while the hull is shown, so that the switch is quick
    confidence: ndarray | None = None  # of each point, if the cloud is carved


def compute(
    drawings: Drawings,
    truth: Truth | None,
    settings: Settings,
    earlier: Result | None,
    device: str,
    progress: Progress,
) -> Result:
    progress("Matching views", 0)
    if earlier and earlier.settings.corrections == settings.corrections:
        solution, tiles, carving = earlier.solution, earlier.tiles, earlier.carving
    else:
        solution, carving = drawings.solve(settings.corrections), None
        tiles = lay_out(solution)
    if solution.rig is None:
        return Result(settings, solution, tiles)
    # Views that disagree show best in the hull itself.
    method = "hull" if settings.method == "carved" and solution.problem else settings.method
    if method == "carved" and drawings.sheet and carving is None and solution.solid is None:
        search = partial(run_in_worker, "solid", progress=progress)
        solution = with_solid(drawings.sheet, solution, settings.corrections, None, search)
        tiles = lay_out(solution)
    assert solution.rig is not None
    if method == "carved" and carving is None and solution.solid is None:
        progress("Carving", 0)
        carving = carve(solution.rig, device=device, run=partial(run_in_worker, "carve", progress=progress))
    solid = solution.solid if method == "carved" else None
    sampler = SolidSampler(solution.rig, solid) if solid else Sampler(solution.rig, method, field=carving)
    try:
        cloud = sampler.cloud(settings.points, device, progress)
    except ViewsError as error:
        return Result(settings, replace(solution, problem=solution.problem or str(error)), tiles)
    result = Result(settings, solution, tiles, sampler, cloud, sampler.sources(cloud), carving=carving)
    if sampler.field:
        result = replace(result, confidence=confidence(sampler.field, cloud.points))
    if truth is None:
        return result
    score = f_score(cloud.points[:DEFAULT_POINTS], truth.points.data[:DEFAULT_POINTS])
    distances = truth.points.query(cloud.points, eps=0.5, distance_upper_bound=0.1)[0]
    return replace(result, distances=distances, score=score)


@dataclass(frozen=True)
class Truth:
    """The mesh that the views were drawn from."""

    mesh: Mesh
    points: KDTree
    triangles: ndarray  # (F, 3, 3) as it is shown, with Z up
    greys: ndarray  # (F, 1, 1)

    @staticmethod
    def read(path: Path, progress: Progress) -> Truth:
        progress("Reading", 0)
        shown = z_up(shown_triangles(mesh := read_mesh(path)))
        greys = 0.87 * light_on(face_normals(shown))[:, None, None]
        points = KDTree(mesh.sample(_TRUTH_POINTS))
        return Truth(mesh, points, shown.astype(np.float32), greys.astype(np.float32))


@dataclass(frozen=True)
class Views:
    drawings: Drawings
    truth: Truth | None
    hull: Result  # which is on the screen before the network has run
    digest: str
    unplaced: Sequence[dict[str, Any]]  # corrections from a workspace that fit none of the views now


def read_views(
    paths: Sequence[Path], numbers: tuple[int, ...], stored: dict[str, Any], device: str, progress: Progress
) -> Views | list[tuple[int, ...]]:
    """The views, with the `stored` corrections of a workspace.

    A set of sheets gives the page numbers of each object instead, and last those of all pages.
    """
    truth = run_in_worker("read", partial(Truth.read, paths[0]), progress) if is_model(paths) else None
    if truth:
        drawings = drawings_of(truth.mesh, progress)
    else:
        contents = read_contents(
            Excerpt(paths, numbers) if numbers else paths, progress, not needs_pixels(stored)
        )
        try:
            # A workspace's corrections refer to the figures of all pages, and say which of them to use.
            drawings = contents.whole if stored and len(contents.objects) > 1 else contents.only()
        except SeveralObjectsError:
            every_page = tuple(range(1, len(contents.whole.pages) + 1))
            return [*(each.numbers for each in contents.objects), every_page]
    corrections, unplaced = corrections_of(stored, drawings.figures) if stored else (drawings.saved, [])
    hull = compute(drawings, truth, Settings(corrections, method="hull"), None, device, progress)
    if not hull.tiles:
        raise ViewsError(hull.solution.problem)
    return Views(drawings, truth, hull, digest_of(paths), unplaced)
