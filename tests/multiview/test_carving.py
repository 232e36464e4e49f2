from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
import trimesh

import rendscope
from rendscope.multiview.carving.consistency import consistent
from rendscope.multiview.carving.evidence import Grid
from rendscope.multiview.carving.field import Field, confidence
from rendscope.multiview.carving.inference import carve
from rendscope.multiview.carving.network import Carver
from rendscope.multiview.corrections import Correction, Stroke, save_corrections
from rendscope.multiview.objects import read_contents
from rendscope.multiview.poses import Pose
from rendscope.multiview.rig import Rig, axis_view
from rendscope.multiview.sampler import Sampler
from rendscope.multiview.scoring import f_score
from rendscope.readers.meshes import as_mesh, read_mesh
from rendscope.runtime.gpu_batching import gather
from rendscope.runtime.models import load
from rendscope.training.carving.scoring import turned_f_score

SHAPES = {
    "ring": lambda: trimesh.creation.annulus(0.6, 1, 0.5),
    "hub": lambda: trimesh.creation.revolve(
        [(0, 0), (1, 0), (1, 0.2), (0.5, 0.2), (0.5, 1.2), (0, 1.2)], sections=64
    ),
    "ball": lambda: trimesh.creation.icosphere(4),
}


def drawn(name, folder):
    shape = SHAPES[name]()
    mesh = as_mesh(shape.vertices, shape.faces)
    rendscope.draw(mesh, folder, size=512)
    return mesh


@pytest.fixture(scope="module")
def ring(tmp_path_factory):
    drawn("ring", folder := tmp_path_factory.mktemp("ring"))
    return rendscope.reconstruct(folder)


@pytest.fixture(scope="module")
def halved_cube():
    """A unit cube, of which a made-up carving leaves what has z < 0.1."""
    sides, middles = np.ones(3), (np.arange(64, dtype="f4") + 0.5) / 64 - 0.5
    views = tuple(axis_view(name, np.ones((100, 100), bool), sides) for name in ("front", "right", "top"))
    cells = np.ascontiguousarray(np.broadcast_to(400 * (0.1 - middles), (64, 64, 64)))
    field = Field(cells, np.full((3, 8, 8), 20, "f4"), np.zeros((3, 8, 8), bool), sides)
    return Sampler(Rig(views, np.array([-sides, sides]) / 2), "carved", field=field)


@pytest.mark.parametrize(("name", "least"), [("ring", 0.97), ("hub", 0.97), ("ball", 0.8)])
def test_what_the_hull_fills_in_is_carved_away(name, least, tmp_path):
    truth = drawn(name, tmp_path).sample(20_000)
    carved = rendscope.reconstruct(tmp_path)
    assert f_score(Sampler(carved.sampler.rig).cloud(20_000).points, truth) < least - 0.1
    assert f_score(carved.points, truth) > least


def test_a_through_hole_is_open(ring):
    assert np.hypot(*ring.points[:, :2].T).min() == pytest.approx(0.3, abs=0.015)


def test_carving_only_removes(ring):
    for number in range(300):
        sample = ring.sampler.trace(number)
        for near, far in sample.left:
            assert ((sample.overlap[:, 0] <= near) & (far <= sample.overlap[:, 1] + 1e-12)).any()


def test_paint_stays_and_what_is_erased_stays_away(tmp_path):
    drawn("ring", tmp_path)
    drawings = read_contents(tmp_path).whole
    corrections = drawings.solve().as_corrections()
    front = next(number for number, each in corrections.items() if each.pose.view == "front")
    strokes = Stroke("paint", ((0.5, 0.5),), 0.1), Stroke("erase", ((0.5, 0.87),), 0.04)
    save_corrections(drawings.figures, corrections | {front: Correction(Pose("front"), strokes)})
    points = rendscope.reconstruct(tmp_path).points
    radii = np.hypot(*points[:, :2].T)
    # The page is 1.1 wide, so the plug's radius is 0.11, and it is as thick as the ring.
    assert abs(points[radii < 0.1, 2]) == pytest.approx(0.125, abs=0.005) and (radii < 0.1).sum() > 100
    assert not ((radii > 0.13) & (radii < 0.28)).any()
    assert np.hypot(*(points[:, :2] - [0, -0.407]).T).min() == pytest.approx(0.044, abs=0.006)


def test_a_point_moves_from_the_hulls_candidate_to_the_carved_surface(halved_cube):
    cloud = halved_cube.cloud(500)
    assert cloud.points[:, 2].max() == pytest.approx(0.1, abs=1e-4)
    for point, number in zip(cloud.points, cloud.samples):
        sample = halved_cube.trace(number)
        expected = [*point[:2], 0.5] if abs(point[2] - 0.1) < 1e-4 else point
        assert sample.at(sample.move) == pytest.approx(np.array([expected, point]), abs=1e-5)


def test_confidence_falls_where_the_carving_is_vague(halved_cube):
    field, on_cut = halved_cube.field, np.array([[0, 0, 0.1]])
    assert confidence(field, on_cut) > 0.99
    assert confidence(field._replace(cells=field.cells / 40), on_cut) < 0.15


def evidence_with(lines):
    """Of a cube whose front shows these lines."""
    grid = Grid(np.ones(3))
    box = grid.plane(np.ones((1, 1), bool), 2)
    return grid.evidence({5: lines}, {1: box, 3: box, 5: box})


def test_a_region_is_a_hole_as_a_whole_and_a_mark_within_it_goes():
    radii = np.hypot(*np.indices((256, 256)) - 127.5)
    evidence = evidence_with((abs(radii - 60) < 2) | (radii < 3))
    odds = np.full((3, 256, 256), 3, "f4")
    odds[2, (radii > 3) & (radii < 50)] = -4
    _, planes = consistent(np.ones((64, 64, 64), "f4"), odds, evidence)
    assert (planes[2, radii < 57] < 0).all() and (planes[2, radii > 60] > 0).all()


def test_no_ray_of_a_silhouette_is_emptied_and_no_hidden_cavity_is_made():
    evidence, solid = evidence_with(np.zeros((256, 256), bool)), np.full((3, 256, 256), 3, "f4")
    cells = np.ones((64, 64, 64), "f4")
    cells[10:20, 10:20, 10:20] = -3
    cells[40:50, 40:50] = -3 - abs(np.arange(64) - 30)
    left = consistent(cells, solid, evidence)[0] > 0
    assert left[10:20, 10:20, 10:20].all()
    assert np.flatnonzero(left[45, 45]).tolist() == [30]


def closed_mesh(sampler, folder):
    rendscope.export_surface(folder / "solid.stl", sampler)
    mesh = trimesh.load_mesh(folder / "solid.stl")
    assert mesh.is_volume
    return mesh


def test_the_mesh_is_closed_and_holds_what_carving_leaves(halved_cube, tmp_path):
    assert closed_mesh(halved_cube, tmp_path).volume == pytest.approx(0.6, rel=0.01)


def test_the_mesh_of_a_ring_has_its_hole_and_lies_on_its_cloud(ring, tmp_path):
    mesh = closed_mesh(ring.sampler, tmp_path)
    assert mesh.euler_number == 0 and mesh.volume == pytest.approx(np.pi * (0.5**2 - 0.3**2) / 4, rel=0.06)
    assert f_score(ring.points, mesh.sample(20_000)) > 0.99


def test_calibrated_views_keep_their_hull(halved_cube):
    assert Sampler(replace(halved_cube.rig, calibrated=True), "carved").method == "hull"


@pytest.mark.parametrize("name", ["JXS-01-01", "JXS-04-03", "JXS-04-04", "JXS-04-07"])
def test_machining_sheets(data, name):
    folder = data / "machining-sheets" / name
    points = rendscope.reconstruct(folder / "sheet.pdf").points
    assert turned_f_score(points, read_mesh(folder / "model.ply").sample(len(points))) >= 0.98


def test_objects_carved_together_are_carved_as_alone(ring, halved_cube):
    rigs, batches = [ring.sampler.rig, halved_cube.rig], set()
    with load(Carver, "carved").register_forward_hook(lambda _, __, out: batches.add(len(out.places))):
        together = gather(partial(carve, device="cpu"), rigs)
    assert batches == {2}
    for joint, alone in zip(together, (carve(rig, device="cpu") for rig in rigs)):
        assert abs(joint.cells - alone.cells).max() < 1e-3 and abs(joint.planes - alone.planes).max() < 1e-3


def test_a_gpu_that_runs_out_of_memory_leaves_the_carving_to_the_cpu(ring, monkeypatch):
    def crowded(kind, model, device):
        asked.add(device.type)
        if device.type == "cuda":
            raise torch.OutOfMemoryError
        return load(kind, model, device)

    asked = set()
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr("rendscope.multiview.carving.passes.load", crowded)
    assert np.array_equal(carve(ring.sampler.rig, device="cuda").cells, ring.sampler.field.cells)
    assert asked == {"cuda", "cpu"}


@pytest.mark.cuda
def test_a_gpu_carves_as_a_cpu_does(ring):
    here, there = (carve(ring.sampler.rig, device=device) for device in ("cpu", "cuda"))
    assert abs(here.cells - there.cells).max() < 0.02 * np.ptp(here.cells)
    assert abs(here.planes - there.planes).max() < 0.02 * np.ptp(here.planes)
