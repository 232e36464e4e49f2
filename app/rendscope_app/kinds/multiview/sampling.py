"""Reading one object's views, and sampling its cloud. Nothing here knows of Qt."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray
from scipy.spatial import KDTree

from rendscope import DEFAULT_POINTS
from rendscope.errors import SeveralObjectsError, ViewsError
from rendscope.exact.views import Solid
from rendscope.geometry.curves import Curves
from rendscope.geometry.plane import as_complex
from rendscope.multiview import DEFAULT_METHOD, UNKNOWN_SIDE
from rendscope.multiview.carving.field import Field, confidence
from rendscope.multiview.carving.inference import carve
from rendscope.multiview.corrections import Corrections
from rendscope.multiview.documents import Drawings
from rendscope.multiview.edits import Edits
from rendscope.multiview.excerpts import Excerpt
from rendscope.multiview.fitting import Solution
from rendscope.multiview.objects import read_contents
from rendscope.multiview.reconstruction import drawings_of, is_model
from rendscope.multiview.rendering import face_normals
from rendscope.multiview.sampler import Cloud, Sampler
from rendscope.multiview.scoring import f_score
from rendscope.multiview.sheets.editing import to_shares, unread_sheet
from rendscope.multiview.sheets.layout import Candidate
from rendscope.multiview.sheets.sheet import Sheet
from rendscope.multiview.sheets.solving import with_solid
from rendscope.multiview.solid_sampler import SolidSampler
from rendscope.progress import Progress
from rendscope.readers.meshes import Mesh, read_mesh
from rendscope.workspace.corrections import Row, as_edited, corrections_of, needs_pixels
from rendscope.workspace.digests import digest_of
from rendscope_app.kinds.multiview.tiles import Tile, lay_out, on_sheet
from rendscope_app.model.workers import run_in_worker
from rendscope_app.ui.marks import light_on, z_up
from rendscope_app.ui.simplifying import shown_triangles

_TRUTH_POINTS = 200_000
_CREASE = np.radians(25)


@dataclass(frozen=True)
class Changes:
    """All of a person's work on an object. Undoing replaces it whole."""

    corrections: Corrections
    edits: Edits
    drawings: Drawings = field(compare=False)  # with the edits; the corrections are by their figures

    @staticmethod
    def of(drawings: Drawings, corrections: Corrections) -> Changes:
        return Changes(corrections, drawings.edits, drawings)


@dataclass(frozen=True)
class Settings:
    changes: Changes
    points: int = DEFAULT_POINTS
    method: str = DEFAULT_METHOD
    shaded: bool = False  # whether the solid's surface is wanted too


class Shaded(NamedTuple):
    """A surface as it is shown."""

    triangles: ndarray  # (F, 3, 3)
    light: ndarray  # (F, 1, 1)
    creases: ndarray  # (E, 2, 3)

    @staticmethod
    def of(triangles: ndarray, creases: ndarray | None = None) -> Shaded:
        light = light_on(face_normals(z_up(triangles)))[:, None, None].astype(np.float32)
        return Shaded(
            triangles.astype(np.float32), light, np.zeros((0, 2, 3)) if creases is None else creases
        )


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
    surface: Shaded | None = None

    @property
    def sheet(self) -> Sheet | None:
        return self.settings.changes.drawings.sheet

    @property
    def solid(self) -> Solid | None:
        """Of planes, cylinders and cones, if the cloud lies on one."""
        return self.sampler.solid if self.sampler else None

    @property
    def sides(self) -> ndarray | None:
        """(3,) of the box that the views span, whose longest side is 1."""
        return np.ptp(self.sampler.rig.bounds, axis=0) if self.sampler else None

    @property
    def size_mm(self) -> ndarray | None:
        sides, longest = self.sides, self.sampler.rig.longest_mm if self.sampler else None
        return sides * longest if longest and sides is not None else None

    @cached_property
    def tiles_on_sheet(self) -> list[Tile]:
        return on_sheet(self.tiles, self.solution, self.sheet) if self.sheet else []

    @cached_property
    def faults(self) -> list[ndarray]:
        """Segments on the sheet: the lines that the solid does not explain, and its edges that are not drawn."""
        sheet, solid, rig, poses = self.sheet, self.solid, self.solution.rig, self.solution.poses
        if not (sheet and solid and rig):
            return []
        figures = [sheet.figures[n] for n in poses]
        unit = max(each.size.max() for each in figures) / (rig.longest_mm or UNKNOWN_SIDE)

        def placed(lines: Curves, view: Candidate) -> ndarray:
            points = as_complex(lines.segments()[0]) * unit * view.zoom + view.figure.centre
            return to_shares(sheet.strokes, points)

        return [np.vstack(list(map(placed, lines, figures))) for lines in (solid.unexplained, solid.undrawn)]


def compute(
    settings: Settings, truth: Truth | None, earlier: Result | None, device: str, progress: Progress
) -> Result:
    progress("Matching views", 0)
    changes = settings.changes
    sheet, corrections, longest = changes.drawings.sheet, changes.corrections, changes.edits.longest
    if earlier and earlier.settings.changes == changes:
        solution, tiles, carving = earlier.solution, earlier.tiles, earlier.carving
    else:
        solution, carving = changes.drawings.solve(corrections).with_longest(longest), None
        tiles = lay_out(solution, sheet)
    if solution.rig is None:
        return Result(settings, solution, tiles)
    # Views that disagree show best in the hull itself.
    method = "hull" if settings.method == "carved" and solution.problem else settings.method
    if method == "carved" and sheet and carving is None and solution.solid is None:
        search = partial(run_in_worker, "solid", progress=progress)
        solution = with_solid(sheet, solution, corrections, longest, search)
        tiles = lay_out(solution, sheet)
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
    if settings.shaded and not solution.problem:
        surface = run_in_worker("solid", partial(_surface, sampler), progress)
        result = replace(result, surface=surface)
    if truth is None:
        return result
    score = f_score(cloud.points[:DEFAULT_POINTS], truth.points.data[:DEFAULT_POINTS])
    distances = truth.points.query(cloud.points, eps=0.5, distance_upper_bound=0.1)[0]
    return replace(result, distances=distances, score=score)


def _surface(sampler: Sampler, progress: Progress) -> Shaded:
    from trimesh import Trimesh

    progress("Shading the solid", 0)
    mesh = Trimesh(*sampler.surface())
    if not sampler.solid:  # a carved surface is too rough for its creases to mean anything
        return Shaded.of(mesh.triangles)
    return Shaded.of(
        mesh.triangles, mesh.vertices[mesh.face_adjacency_edges[mesh.face_adjacency_angles > _CREASE]]
    )


@dataclass(frozen=True)
class Truth:
    """The mesh that the views were drawn from."""

    mesh: Mesh
    points: KDTree
    surface: Shaded

    @staticmethod
    def read(path: Path, progress: Progress) -> Truth:
        progress("Reading", 0)
        mesh = read_mesh(path)
        return Truth(mesh, KDTree(mesh.sample(_TRUTH_POINTS)), Shaded.of(shown_triangles(mesh)))


@dataclass(frozen=True)
class Views:
    beside: Changes  # as they are saved beside the pages
    truth: Truth | None
    hull: Result  # which is on the screen before the network has run
    digest: str
    # Corrections and edits from a workspace that do not fit the views now.
    unplaced: Sequence[Row]
    unfit: Sequence[Row]
    unread: Sheet | None  # the strokes of a vector page on which no views were found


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
    changes = beside = Changes.of(drawings, drawings.saved)
    unplaced, unfit = list[Row](), list[Row]()
    if stored:
        edited, unfit = as_edited(stored, drawings)
        corrections, unplaced = corrections_of(stored, edited.figures)
        changes = Changes.of(edited, corrections)
    hull = compute(Settings(changes, method="hull"), truth, None, device, progress)
    if not hull.tiles:
        raise ViewsError(hull.solution.problem)
    first = drawings.unedited or drawings
    unread = unread_sheet(first.pages[0]) if len(first.pages) == 1 and not first.sheet else None
    return Views(beside, truth, hull, digest_of(paths), unplaced, unfit, unread)
