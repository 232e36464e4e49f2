"""From a rig of line drawings to its carving."""

from os import PathLike

import numpy as np
import torch
from numpy import ndarray

from rendscope.multiview.carving.evidence import PIXELS, Evidence, Grid, evidence_of
from rendscope.multiview.carving.field import LEAST_ODDS, SURE, Field
from rendscope.multiview.carving.network import Carver
from rendscope.multiview.morphology import grown
from rendscope.multiview.poses import Pose
from rendscope.multiview.rig import Rig
from rendscope.runtime.devices import pick_device
from rendscope.runtime.models import load


def predict(network: Carver, evidence: Evidence) -> tuple[ndarray, ndarray]:
    with torch.inference_mode():
        logits = network(*(torch.from_numpy(each[None]).to(network.device) for each in evidence))
    return logits.cells[0].cpu().numpy(), logits.planes[0].cpu().numpy()


def carve(rig: Rig, model: str | PathLike[str] = "carved", device: str = "auto") -> Field:
    grid = Grid(np.ptp(rig.bounds, axis=0))
    evidence = evidence_of(rig, grid)
    cells, planes = predict(load(Carver, model, pick_device(device, nodes=0)), evidence)
    planes = np.where(evidence.seen[:, None, None], planes - LEAST_ODDS, SURE).astype(np.float32)
    # The network says nothing of what lies outside the hull.
    planes[~np.array([grown(outline, 1.5) for outline in evidence.outlines])] = -SURE
    painted = np.zeros((3, PIXELS, PIXELS), bool)
    for view in rig.views:
        if view.painted is not None:
            painted[Pose(view.name).axis] |= grid.plane_of(view.painted, view)
    return Field(np.ascontiguousarray(cells - LEAST_ODDS), planes, painted, grid.extents)
