"""From a rig of line drawings to its carving."""

from os import PathLike

import numpy as np
import torch
from numpy import ndarray
from scipy.ndimage import gaussian_filter, generate_binary_structure, grey_erosion

from rendscope.multiview.carving.consistency import consistent
from rendscope.multiview.carving.evidence import PIXELS, Evidence, Grid, evidence_of, hull_of, reduced
from rendscope.multiview.carving.field import CELLS, LEAST_ODDS, SURE, Field
from rendscope.multiview.carving.network import Carver
from rendscope.multiview.carving.turning import Turn
from rendscope.multiview.morphology import grown
from rendscope.multiview.pieces import Pieces
from rendscope.multiview.poses import Pose
from rendscope.multiview.rig import Rig
from rendscope.runtime.devices import pick_device
from rendscope.runtime.models import load

# The network errs differently on a turned object, so its answers are averaged. Each turn undoes itself.
_TURNS = Turn(False, False, False), Turn(True, True, True)
# Training thickens sheets and wires, so surfaces move back by this much of a cell. An even doubt is not changed.
_THINNING = 0.7
# Separate pieces of ink in a view: the most in a clean one, and the least in one that is fully shaded.
_STROKES = 25, 75
_CAUTION = 0.3


@torch.inference_mode()
def _predict(network: Carver, evidence: Evidence, shading: float) -> tuple[ndarray, ndarray]:
    """The log odds of material in the cells in and around the hull, and anywhere along each axis."""
    asked = hull_of(reduced(np.array([grown(outline, 3) for outline in evidence.outlines]), CELLS))
    places = ((np.argwhere(asked) + 0.5) * (2 / CELLS) - 1).astype(np.float32)
    inputs = [torch.from_numpy(each[None]).to(network.device) for each in (*evidence, places)]
    answers = [network(*turn.inputs(*inputs)) for turn in _TURNS]
    cells = np.full(asked.shape, SURE, np.float32)
    cells[asked] = torch.cat([answer.places for answer in answers]).mean(0).cpu().numpy()
    planes = torch.cat([turn.planes(answer.planes) for turn, answer in zip(_TURNS, answers)])
    return np.where(asked, _tempered(cells, asked, shading), -SURE), planes.mean(0).cpu().numpy()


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


def carve(rig: Rig, model: str | PathLike[str] = "carved", device: str = "auto") -> Field:
    grid = Grid(np.ptp(rig.bounds, axis=0))
    evidence = evidence_of(rig, grid)
    cells, planes = _predict(load(Carver, model, pick_device(device, nodes=0)), evidence, _shading(rig))
    cells, planes = consistent(cells - LEAST_ODDS, planes - LEAST_ODDS, evidence)
    # A point's confidence looks a little way outside the hull too, where there is surely nothing.
    planes[~np.array([grown(outline, 1.5) for outline in evidence.outlines])] = -SURE
    painted = np.zeros((3, PIXELS, PIXELS), bool)
    for view in rig.views:
        if view.painted is not None:
            painted[Pose(view.name).axis] |= grid.plane_of(view.painted, view)
    return Field(cells, planes, painted, grid.extents)
