"""From files to one object's point cloud."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
from numpy import ndarray

from rendscope import DEFAULT_POINTS
from rendscope.errors import ViewsError
from rendscope.multiview import DEFAULT_METHOD
from rendscope.multiview.carving.inference import carve
from rendscope.multiview.documents import Drawings, drawings_on
from rendscope.multiview.excerpts import Paths, files_of, pages_of
from rendscope.multiview.fitting import Solution
from rendscope.multiview.objects import read_contents
from rendscope.multiview.rig import Rig
from rendscope.multiview.sampler import Sampler
from rendscope.progress import Progress, silent
from rendscope.readers import kinds
from rendscope.readers.meshes import Mesh, read_mesh
from rendscope.readers.pages import Page


@dataclass(frozen=True)
class Reconstruction:
    points: ndarray  # (N, 3)
    solution: Solution
    sampler: Sampler


def is_model(files: Sequence[Path]) -> bool:
    """A mesh or a part, whose views are drawn rather than read."""
    return len(files) == 1 and files[0].suffix.lower() in kinds.MESHES + kinds.PARTS and not files[0].is_dir()


def drawings_of(mesh: Mesh, progress: Progress = silent) -> Drawings:
    """A mesh's six line drawings, read as if they had come from files."""
    from rendscope.multiview.rendering import draw_views

    pages = [
        Page(Path(name), 0, 255 - picture)
        for name, (picture, _) in draw_views(mesh, progress=progress).items()
    ]
    return drawings_on(pages, {page.path: page.path.name for page in pages}, progress)


def framed(points: ndarray, rig: Rig) -> ndarray:
    """With their box centred and its longest side 1, unless the cameras gave them a world of their own."""
    low, high = points.min(0), points.max(0)
    return points if rig.calibrated else (points - (low + high) / 2) / (np.max(high - low) or 1)


def reconstruct(
    paths: Paths,
    points: int = DEFAULT_POINTS,
    seed: int = 0,
    method: str = DEFAULT_METHOD,
    device: str = "auto",
    progress: Progress = silent,
    model: str | PathLike[str] = "carved",
) -> Reconstruction:
    """Join images, sheets, PDFs or folders of them into one object, honouring corrections saved beside them.

    Raises `SeveralObjectsError` for a set of sheets; give one of `objects_in(paths)`.
    `model` is the network that the method `carved` uses.
    """
    files = files_of(paths)
    drawings = (
        drawings_of(read_mesh(files[0]), progress)
        if is_model(files) and not pages_of(paths)
        else read_contents(paths, progress).only()
    )
    progress("Matching views", 0)
    solution = drawings.solve()
    if solution.problem or solution.rig is None:
        raise ViewsError(solution.problem)
    progress("Carving" if method == "carved" else "Sampling", 0)
    field = carve(solution.rig, model, device) if method == "carved" else None
    sampler = Sampler(solution.rig, method, seed, field)
    return Reconstruction(
        framed(sampler.cloud(points, device, progress).points, solution.rig), solution, sampler
    )
