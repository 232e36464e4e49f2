"""Scoring a carving model against the hull, from files, as a person would run it."""

from collections import defaultdict
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy import ndarray
from scipy.spatial import KDTree

from rendscope import DEFAULT_POINTS
from rendscope.errors import ViewsError
from rendscope.multiview.poses import axis_rotations
from rendscope.multiview.reconstruction import framed, reconstruct
from rendscope.multiview.rendering import draw
from rendscope.multiview.sampler import Sampler
from rendscope.multiview.scoring import TOLERANCE, f_score
from rendscope.progress import Progress, watched
from rendscope.readers.meshes import Mesh, read_mesh
from rendscope.training.carving.collection import benchmark_meshes
from rendscope.training.runs import Scores

_FEW, _TRIED = 2000, 3


def both_clouds(path: Path, model: str | PathLike[str] = "carved", device: str = "auto") -> list[ndarray]:
    """The hull's and the carved one. There are none if the views are refused."""
    try:
        result = reconstruct(path, method="carved", device=device, model=model)
    except ViewsError:
        return []
    rig = result.sampler.rig
    return [framed(Sampler(rig).cloud(DEFAULT_POINTS).points, rig), result.points]


def mesh_clouds(mesh: Mesh, model: str | PathLike[str] = "carved", device: str = "auto") -> list[ndarray]:
    """From `draw`'s six line drawings alone."""
    with TemporaryDirectory() as folder:
        draw(mesh, folder)
        return both_clouds(Path(folder), model, device)


def turned_f_score(points: ndarray, truth: ndarray, tolerance: float = TOLERANCE) -> float:
    """In the best of the 24 axis rotations, since a sheet need not show a part in its model's pose."""
    turned = [points @ rotation.T for rotation in axis_rotations()]
    fit = [abs(np.ptp(each, axis=0) - np.ptp(truth, axis=0)).max() for each in turned]
    turned = [each for each, misfit in zip(turned, fit) if misfit < min(fit) + 0.1]
    # A few points are enough to rule most rotations out.
    tree, few = KDTree(truth), slice(0, _FEW)
    near = [np.isfinite(tree.query(each[few], distance_upper_bound=tolerance)[0]).mean() for each in turned]
    return max(f_score(turned[n], truth, tolerance) for n in np.argsort(near)[-_TRIED:])


def _row(pairs: list[list[float]]) -> dict[str, float]:
    """A refusal scores zero."""
    hull, carved = 100 * np.mean([pair or [0, 0] for pair in pairs], 0)
    return {"hull F-score": hull, "carved F-score": carved, "gain": carved - hull}


def score_sheets(model: str | PathLike[str], data: Path, device: str, progress: Progress) -> Scores:
    folders, pairs = sorted(path.parent for path in data.glob("machining-sheets/*/sheet.pdf")), []
    for folder in watched(folders, "Machining sheets", progress):
        truth = read_mesh(folder / "model.ply").sample(DEFAULT_POINTS)
        pairs.append(
            [turned_f_score(cloud, truth) for cloud in both_clouds(folder / "sheet.pdf", model, device)]
        )
    return {"machining sheets": _row(pairs)}


def score_meshes(model: str | PathLike[str], data: Path, device: str, progress: Progress) -> Scores:
    """Of all the test meshes, and then of each class, from the least gain to the greatest."""
    shapes, classes = benchmark_meshes(data, "test"), defaultdict(list)
    for _, label, mesh in watched(shapes, "Test meshes", progress):
        truth = mesh.sample(DEFAULT_POINTS)
        classes[label].append([f_score(cloud, truth) for cloud in mesh_clouds(mesh, model, device)])
    rows = {label: _row(pairs) for label, pairs in classes.items()}
    whole = _row([pair for pairs in classes.values() for pair in pairs])
    return {"test meshes": whole} | dict(sorted(rows.items(), key=lambda item: item[1]["gain"]))
