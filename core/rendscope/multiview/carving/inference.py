"""From a rig of line drawings to its carving."""

from collections.abc import Callable
from functools import partial
from os import PathLike

import numpy as np
from numpy import ndarray
from scipy.ndimage import gaussian_filter, generate_binary_structure, grey_erosion

from rendscope.multiview.carving.consistency import consistent
from rendscope.multiview.carving.evidence import PIXELS, Evidence, Grid, evidence_of, hull_of, reduced
from rendscope.multiview.carving.field import CELLS, LEAST_ODDS, SURE, Field
from rendscope.multiview.carving.hidden_lines import open_hidden_holes
from rendscope.multiview.carving.round_parts import rounded
from rendscope.multiview.morphology import grown
from rendscope.multiview.pieces import Pieces
from rendscope.multiview.poses import Pose
from rendscope.multiview.rig import Rig, View
from rendscope.progress import Progress, silent

# Training thickens sheets and wires, so surfaces move back by this much of a cell. An even doubt is not changed.
_THINNING = 0.7
# Separate pieces of ink in a view: the most in a clean one, and the least in one that is fully shaded.
_STROKES = 25, 75
_CAUTION = 0.3


Odds = tuple[ndarray, ndarray]


def _predict(
    evidence: Evidence, places: ndarray, model: str | PathLike[str], device: str, progress: Progress
) -> Odds:
    """Only this brings in torch."""
    progress("Carving", 0)
    from rendscope.multiview.carving.passes import predict

    return predict(evidence, places, model, device)


def _shading(rig: Rig) -> float:
    """From 0 for clean line drawings to 1 for those that are full of loose strokes, dashes and stipple."""
    strokes = [len(Pieces(view.lines)) for view in rig.views if view.lines is not None]
    return float(np.interp(np.mean(strokes or 0), _STROKES, [0, 1]))


def _tempered(cells: ndarray, asked: ndarray, shading: float) -> ndarray:
    """The network is apt to take shading for shape, so there its odds are smoothed, and lean toward the hull."""
    clean = cells + _THINNING * (grey_erosion(cells, footprint=generate_binary_structure(3, 1)) - cells)
    if not shading:
        return clean
    total, weight = (gaussian_filter(each.astype(np.float32), 1.5) for each in (cells * asked, asked))
    return clean + shading * (total / (weight + 1e-6) + _CAUTION - clean)


def carve(
    rig: Rig,
    model: str | PathLike[str] = "carved",
    device: str = "auto",
    run: Callable[[Callable[..., Odds]], Odds] = lambda work: work(progress=silent),
) -> Field | None:
    """None for calibrated views. `run` calls the network's pass, and may do so in another process."""
    if rig.calibrated:
        return None
    grid = Grid(np.ptp(rig.bounds, axis=0))
    evidence = evidence_of(rig, grid)
    # The network is asked about the cells in and around the hull.
    asked = hull_of(reduced(np.array([grown(outline, 3) for outline in evidence.outlines]), CELLS))
    places = ((np.argwhere(asked) + 0.5) * (2 / CELLS) - 1).astype(np.float32)
    cells = np.full(asked.shape, SURE, np.float32)
    cells[asked], planes = run(partial(_predict, evidence, places, model, device))
    cells = np.where(asked, _tempered(cells, asked, _shading(rig)), -SURE)
    cells, planes = consistent(cells - LEAST_ODDS, planes - LEAST_ODDS, evidence)
    inks = _by_axis(rig, grid, lambda view: view.marks) | evidence.lines[::2] | evidence.lines[1::2]
    open_hidden_holes(cells, planes, rig, grid)
    cells = rounded(cells, evidence, inks)
    # A point's confidence looks a little way outside the hull too, where there is surely nothing.
    planes[~np.array([grown(outline, 1.5) for outline in evidence.outlines])] = -SURE
    return Field(cells, planes, _by_axis(rig, grid, lambda view: view.painted), grid.extents)


def _by_axis(rig: Rig, grid: Grid, picture_of: Callable[[View], ndarray | None]) -> ndarray:
    planes = np.zeros((3, PIXELS, PIXELS), bool)
    for view in rig.views:
        if (picture := picture_of(view)) is not None:
            planes[Pose(view.name).axis] |= grid.plane_of(picture, view)
    return planes
