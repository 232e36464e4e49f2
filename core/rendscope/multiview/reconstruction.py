"""From files to one object's point cloud."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
from numpy import ndarray

from rendscope import DEFAULT_POINTS
from rendscope.errors import RendscopeError, ViewsError
from rendscope.multiview import DEFAULT_METHOD
from rendscope.multiview.carving.inference import carve
from rendscope.multiview.documents import Drawings, drawings_on
from rendscope.multiview.excerpts import Paths, files_of, pages_of
from rendscope.multiview.fitting import Solution
from rendscope.multiview.objects import read_contents
from rendscope.multiview.rig import Rig
from rendscope.multiview.sampler import Sampler
from rendscope.multiview.sheets.solving import with_solid
from rendscope.multiview.solid_sampler import SolidSampler
from rendscope.progress import Progress, silent
from rendscope.readers import kinds
from rendscope.readers.meshes import Mesh, read_mesh
from rendscope.readers.pages import Page


@dataclass(frozen=True)
class Reconstruction:
    """One object, from its views.

    Attributes:
        points: (N, 3) the cloud. Its box is centred with a longest side of 1, unless a `cameras.json` gave the frame.
        solution: Which figure is which view, with the `confidence`, the `notes` and each view's `errors`.
        sampler: Makes further clouds and the closed mesh. Its `trace(n)` replays a sample.
    """

    points: ndarray
    solution: Solution
    sampler: Sampler

    @property
    def size_mm(self) -> tuple[float, ...] | None:
        """The sides of the object's box along X, Y and Z, or None if its size is not known."""
        rig = self.sampler.rig
        sides = np.ptp(self.sampler.surface()[0] if self.sampler.solid else rig.bounds, axis=0)
        return tuple((sides * rig.longest_mm).tolist()) if rig.longest_mm else None

    @property
    def exact(self) -> bool:
        """Whether the solid accounts for every outline and hidden line, and shows no edge that the views lack."""
        return bool(self.sampler.solid and self.sampler.solid.exact)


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
    longest: float | None = None,
) -> Reconstruction:
    """Join views into one object's point cloud, honouring the corrections that are saved beside them.

    Args:
        paths: Images, sheets, PDFs or folders of them, or an `Excerpt`. A mesh or a part is drawn first.
        points: How many points to sample.
        seed: The same seed gives the same cloud.
        method: "carved", "hull" or "paper".
        device: "auto", "cpu" or "cuda".
        progress: Is told each step's name and finished share, and may raise to cancel.
        model: The network that the method "carved" uses: a bundled model's name or a model file.
        longest: The true length of the longest side in millimetres, in place of what a sheet says.

    Raises:
        SeveralObjectsError: The pages are a set of sheets. Give one of `objects_in(paths)`.
        ViewsError: The views make no solid.
    """
    if longest is not None and not 0 < longest < np.inf:
        raise RendscopeError("the longest side must be a length above zero")
    files = files_of(paths)
    drawings = (
        drawings_of(read_mesh(files[0]), progress)
        if is_model(files) and not pages_of(paths)
        else read_contents(paths, progress).only()
    )
    progress("Matching views", 0)
    longest = longest or drawings.edits.longest
    solution = drawings.solve().with_longest(longest)
    if drawings.sheet and method == "carved" and not solution.problem:
        solution = with_solid(
            drawings.sheet, solution, drawings.saved, longest, lambda search: search(progress=progress)
        )
    if solution.problem or solution.rig is None:
        raise ViewsError(solution.problem)
    if solution.solid:
        sampler: Sampler = SolidSampler(solution.rig, solution.solid, seed)
    else:
        progress("Carving" if method == "carved" else "Sampling", 0)
        field = carve(solution.rig, model, device) if method == "carved" else None
        sampler = Sampler(solution.rig, method, seed, field)
    return Reconstruction(
        framed(sampler.cloud(points, device, progress).points, solution.rig), solution, sampler
    )
