import numpy as np
import pytest
import torch

from rendscope.multiview.carving.inference import carve
from rendscope.multiview.carving.network import Carver, CarverConfig
from rendscope.multiview.rig import Rig, axis_view
from rendscope.runtime.models import save_model


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
def test_a_gpu_carves_as_a_cpu_does(tmp_path):
    save_model(Carver(CarverConfig()), path := tmp_path / "model.safetensors")
    disc, sides = np.hypot(*np.indices((200, 200)) - 99.5) < 90, np.ones(3)
    views = tuple(axis_view(name, disc, sides) for name in ("front", "right", "top"))
    here, there = (
        carve(Rig(views, np.array([-sides, sides]) / 2), path, device) for device in ("cpu", "cuda")
    )
    assert abs(here.cells - there.cells).max() < 0.02 * np.ptp(here.cells)
    assert abs(here.planes - there.planes).max() < 0.02 * np.ptp(here.planes)
