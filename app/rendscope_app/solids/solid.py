"""One object that is open in the window: its views, its corrections and its cloud. Nothing here knows of Qt."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy import ndarray
from scipy.spatial import KDTree

from rendscope import DEFAULT_POINTS
from rendscope.errors import ViewsError
from rendscope.multiview import DEFAULT_METHOD
from rendscope.multiview.carving.field import Field, confidence
from rendscope.multiview.carving.inference import carve
from rendscope.multiview.corrections import Corrections, save_corrections
from rendscope.multiview.documents import Drawings, read_drawings
from rendscope.multiview.fitting import Solution
from rendscope.multiview.reconstruction import drawings_of, is_model
from rendscope.multiview.rendering import face_normals
from rendscope.multiview.sampler import Cloud, Sample, Sampler
from rendscope.multiview.scoring import f_score
from rendscope.progress import Progress
from rendscope.readers.meshes import Mesh, read_mesh
from rendscope_app.apart import run_apart
from rendscope_app.solids.simplifying import shown_triangles
from rendscope_app.solids.tiles import Tile, lay_out

_TRUTH_POINTS = 200_000
_LIGHT = 0.3, 0.78, 0.55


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
    truth: KDTree | None,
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
    if method == "carved" and carving is None:
        progress("Carving", 0)
        carving = carve(solution.rig, device=device, run=partial(run_apart, "carve", progress=progress))
    sampler = Sampler(solution.rig, method, field=carving)
    try:
        cloud = sampler.cloud(settings.points, device, progress)
    except ViewsError as error:
        return Result(settings, replace(solution, problem=solution.problem or str(error)), tiles)
    result = Result(settings, solution, tiles, sampler, cloud, sampler.sources(cloud), carving=carving)
    if sampler.field:
        result = replace(result, confidence=confidence(sampler.field, cloud.points))
    if truth is None:
        return result
    score = f_score(cloud.points[:DEFAULT_POINTS], truth.data[:DEFAULT_POINTS])
    return replace(
        result, distances=truth.query(cloud.points, eps=0.5, distance_upper_bound=0.1)[0], score=score
    )


def z_up(points: ndarray) -> ndarray:
    """The world's Y is up, and the canvas's Z is."""
    return points[..., [0, 2, 1]] * [1, -1, 1]


def _read_model(path: Path, progress: Progress) -> tuple[Mesh, KDTree, ndarray, ndarray]:
    progress("Reading", 0)
    mesh = read_mesh(path)
    shown = shown_triangles(mesh)
    greys = 0.45 + 0.4 * abs(face_normals(shown) @ _LIGHT)
    return (
        mesh,
        KDTree(mesh.sample(_TRUTH_POINTS)),
        z_up(shown).astype(np.float32),
        greys[:, None, None].astype(np.float32),
    )


@dataclass(eq=False)
class Solid:
    drawings: Drawings
    mesh: Mesh | None
    truth: KDTree | None
    result: Result
    settings: Settings  # as last asked for; the result catches up
    saved: Corrections
    triangles: ndarray | None  # (F, 3, 3) the mesh as it is shown, with Z up
    greys: ndarray | None  # (F, 1, 1)
    undone: list[Corrections] = field(default_factory=list)
    done: list[Corrections] = field(default_factory=list)
    sample: int = 0
    step: int = 0  # 0 shows the whole cloud
    cast: Sample | None = None  # a ray that a person chose, in place of the sample
    figure: int | None = None  # the one that the corrections apply to

    @staticmethod
    def read(paths: Sequence[Path], device: str, progress: Progress) -> Solid:
        mesh = truth = shown = greys = None
        if is_model(paths):
            mesh, truth, shown, greys = run_apart("read", partial(_read_model, paths[0]), progress)
        drawings = drawings_of(mesh, progress) if mesh else read_drawings(paths, progress)
        settings = Settings(drawings.saved)
        # The hull is on the screen before the network has run.
        result = compute(drawings, truth, replace(settings, method="hull"), None, device, progress)
        if not result.tiles:
            raise ViewsError(result.solution.problem)
        return Solid(drawings, mesh, truth, result, settings, drawings.saved, shown, greys)

    @property
    def corrections(self) -> Corrections:
        """For every figure, whether or not a person has touched it."""
        return {**self.result.solution.as_corrections(), **self.settings.corrections}

    @property
    def unsaved(self) -> bool:
        return self.mesh is None and self.settings.corrections != self.saved

    def abandon_change(self) -> None:
        """Go back to what the cloud shows. Corrections that it had not caught up with can be redone."""
        shown = self.result.settings
        while self.done and self.settings.corrections != shown.corrections and shown.corrections in self.done:
            self.undone.append(self.settings.corrections)
            self.settings = replace(self.settings, corrections=self.done.pop())
        self.settings = shown

    def save(self) -> None:
        save_corrections(self.drawings.figures, self.settings.corrections)
        self.saved = self.settings.corrections
