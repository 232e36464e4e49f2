"""The carving network's pass, joined with those of the other files of a batch."""

from collections.abc import Sequence
from os import PathLike

import numpy as np
import torch
from numpy import ndarray

from rendscope.multiview.carving.evidence import Evidence
from rendscope.multiview.carving.network import Carver
from rendscope.multiview.carving.turning import Turn
from rendscope.runtime.devices import pick_device, within_memory
from rendscope.runtime.gpu_batching import together
from rendscope.runtime.models import load

# The network errs differently on a turned object, so its answers are averaged. Each turn undoes itself.
_TURNS = Turn(False, False, False), Turn(True, True, True)
_OBJECTS_A_PASS = 8


def predict(
    evidence: Evidence, places: ndarray, model: str | PathLike[str], device: str
) -> tuple[ndarray, ndarray]:
    """The log odds of material at places (N, 3), and anywhere along each axis."""
    return within_memory(
        lambda where: together(
            _joined, (evidence, places), load(Carver, model, where), share=1 / _OBJECTS_A_PASS
        ),
        pick_device(device, nodes=0),
    )[0]


@torch.inference_mode()
def _joined(objects: Sequence[tuple[Evidence, ndarray]], network: Carver) -> list[tuple[ndarray, ndarray]]:
    counts = [len(places) for _, places in objects]
    rows = [
        (*evidence, np.pad(places, ((0, max(counts) - len(places)), (0, 0)))) for evidence, places in objects
    ]
    inputs = [torch.from_numpy(np.stack(column)).to(network.device) for column in zip(*rows)]
    answers = [network(*turn.inputs(*inputs)) for turn in _TURNS]
    odds = torch.stack([answer.places for answer in answers]).mean(0)
    planes = torch.stack([turn.planes(answer.planes) for turn, answer in zip(_TURNS, answers)]).mean(0)
    return [
        (own[:count], plane) for own, count, plane in zip(odds.cpu().numpy(), counts, planes.cpu().numpy())
    ]
