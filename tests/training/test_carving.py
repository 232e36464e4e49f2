import numpy as np
import pytest
import torch
import trimesh

from rendscope.multiview.carving.network import Carver, CarverConfig
from rendscope.multiview.carving.turning import Turn
from rendscope.readers.meshes import as_mesh
from rendscope.runtime.models import load
from rendscope.training.carving.examples import Maker, drawn, store
from rendscope.training.carving.fitting import Batch, fit, stacked
from rendscope.training.loop import Schedule
from rendscope.training.runs import Run


def batch_of(shape, turn=lambda vertices: vertices):
    mesh = as_mesh(shape.vertices, shape.faces)
    example = drawn(np.random.default_rng(2), turn(mesh.vertices), mesh.faces, "plain", True)
    return Batch.of(*stacked([example], "cpu"))


def test_the_bore_of_a_ring_is_taught_as_empty_and_its_wall_as_material():
    batch = batch_of(trimesh.creation.annulus(0.6, 1, 1))
    radii = (batch.places[0] * batch.extents / 2)[:, :2].norm(dim=1)
    assert batch.material[0, radii < 0.27].max() == 0
    assert batch.material[0, (radii > 0.33) & (radii < 0.47)].mean() > 0.95
    assert batch.outlines[0, 2, 128, 128] and not batch.covers[0, 2, 128, 128]


@pytest.mark.parametrize("turn", [(True, False, False), (True, True, False), (False, False, True)])
def test_turning_a_batch_is_like_drawing_the_turned_shape(turn):
    boxes = [[107, 17, 17], [17, 71, 17], [17, 17, 42]]
    shape = trimesh.util.concatenate([trimesh.creation.box(bounds=[[0, 0, 0], box]) for box in boxes])
    order, x, z = 1 - 2 * np.array(turn)
    turned = batch_of(shape).turned(Turn(*turn))
    redrawn = batch_of(shape, lambda vertices: vertices[:, ::order] * [x, 1, z])
    for ours, theirs in ((turned.lines, redrawn.lines), (turned.covers, redrawn.covers)):
        assert (ours & theirs).sum() > 0.75 * theirs.sum()
    assert (turned.maps.float() - redrawn.maps).abs().mean() < 1
    assert torch.equal(turned.extents, redrawn.extents)
    assert turned.places.mean(1) == pytest.approx(redrawn.places.mean(1), abs=0.04)


def test_training_writes_a_model_whose_every_weight_has_moved(tmp_path):
    shape = trimesh.creation.annulus(0.6, 1, 1)
    for source in ("meshes", "parts"):
        store(tmp_path, source, [as_mesh(shape.vertices, shape.faces)])
    model, out = Carver(CarverConfig((8, 16, 16), (8, 18, 16))), tmp_path / "carved.safetensors"
    before = {name: weights.detach().clone() for name, weights in model.named_parameters()}
    fit(model, Maker(tmp_path), Maker(tmp_path), Schedule(2, 0.01, warm_up=1), Run("carved", out), batch=2)
    assert not [
        name for name, after in load(Carver, out).named_parameters() if torch.equal(before[name], after)
    ]
