import json
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation

import rendscope
from rendscope.multiview import epipolar
from rendscope.multiview.epipolar_batched import BatchedFollower
from rendscope.multiview.rays import cast, choose
from rendscope.multiview.reconstruction import drawings_of
from rendscope.multiview.rig import Rig, View, ring_cameras, six_cameras
from rendscope.multiview.sampler import Sampler
from rendscope.multiview.tables import tabulate
from rendscope.readers.meshes import as_mesh

SIZE, RADIUS = 400, 0.4
CUBE = np.array([[-0.55] * 3, [0.55] * 3])


def balls(cameras, centres=((0, 0, 0),), radius=RADIUS, bounds=CUBE):
    """The exact silhouettes of balls: the pixels whose rays pass within the radius of a centre."""
    pixels = np.stack([*np.indices((SIZE, SIZE))[::-1] + 0.5, np.ones((SIZE, SIZE))], -1)
    views = []
    for name, camera in cameras.items():
        origin, way = (pixels @ matrix.T for matrix in View(name, camera, None).rays)
        misses = [
            np.linalg.norm(np.cross(origin - centre, way), axis=2) / np.linalg.norm(way, axis=2)
            for centre in centres
        ]
        mask = np.min(misses, axis=0) < radius
        views.append(View(name, camera, mask, cut_off=bool(mask[[0, -1]].any() or mask[:, [0, -1]].any())))
    return Rig(tuple(views), np.array(bounds, float))


SCATTERED = [(-0.3, 0.1, 0.2), (0.25, -0.2, 0), (0.1, 0.3, -0.3)]
RIGS = {
    "six": lambda: balls(six_cameras(SIZE, 1.1), SCATTERED, 0.17),
    "ring": lambda: balls(ring_cameras(SIZE, 0.7), SCATTERED, 0.17),
    "cut off": lambda: balls(ring_cameras(SIZE, 0.42, 5), SCATTERED, 0.17),
}


@pytest.fixture(scope="module", params=RIGS)
def rig(request):
    return RIGS[request.param]()


@pytest.mark.parametrize("method", ["hull", "paper"])
def test_six_views_of_a_ball_give_the_tricylinder(method):
    points = Sampler(balls(six_cameras(SIZE, 1.1)), method).cloud(5000).points
    from_axes = np.sqrt((points**2).sum(1, keepdims=True) - points**2)
    assert from_axes.max(1) == pytest.approx(RADIUS, abs=0.003)
    assert np.linalg.norm(points, axis=1).max() == pytest.approx(RADIUS * 1.5**0.5, abs=0.015)


def test_ring_gives_the_cones_around_a_ball_cut_by_the_floor():
    rig = balls(ring_cameras(SIZE, 0.5), bounds=[[-1, -RADIUS, -1], [1, 1, 1]])
    points = Sampler(rig).cloud(5000).points
    eyes = np.array([view.rays[0, :, 2] for view in rig.views])
    assert eyes[:, 1] / np.linalg.norm(eyes, axis=1) == pytest.approx(0.5)  # 30 degrees up
    sight = points[:, None] - eyes
    farthest_miss = (np.linalg.norm(np.cross(eyes, sight), axis=2) / np.linalg.norm(sight, axis=2)).max(1)
    on_floor = points[:, 1] < -RADIUS + 1e-4
    assert farthest_miss[~on_floor] == pytest.approx(RADIUS, abs=0.003)
    assert on_floor.any() and points[:, 1].min() >= -RADIUS


def test_hull_points_are_distinct_and_inside_every_silhouette(rig):
    points = Sampler(rig).cloud(20_000).points
    assert len(np.unique(points, axis=0)) == 20_000
    assert all(view.contains(points).all() for view in rig.views)


def random_rig(rng):
    """Of a few balls, seen by two to six cameras from anywhere, each orthographic or in perspective."""
    cameras = {}
    for number in range(rng.integers(2, 7)):
        pose = np.column_stack([Rotation.random(rng=rng).as_matrix(), [0, 0, rng.uniform(2, 5)]])
        if rng.random() < 0.5:
            pose[2] = 0, 0, 0, 1
        focal = SIZE * pose[2, 3] * rng.uniform(0.6, 1.6)
        cameras[str(number)] = np.array([[focal, 0, SIZE / 2], [0, focal, SIZE / 2], [0, 0, 1]]) @ pose
    return balls(cameras, rng.uniform(-0.3, 0.3, (rng.integers(1, 4), 3)), rng.uniform(0.1, 0.25))


@pytest.mark.parametrize("seed", range(8))
def test_every_point_reprojects_inside_every_silhouette_from_any_cameras(seed):
    rig = random_rig(np.random.default_rng(seed))
    points = Sampler(rig, seed=seed).cloud(5000).points
    assert all(view.contains(points).all() for view in rig.views)


@pytest.mark.parametrize("method", ["hull", "carved"])
@pytest.mark.parametrize("seed", range(3))
def test_every_point_reprojects_inside_every_silhouette_of_any_drawing(seed, method):
    rng = np.random.default_rng(seed)
    soup = as_mesh(rng.normal(size=(24, 3)) * rng.uniform(0.3, 1, 3), np.arange(24).reshape(8, 3))
    rig = drawings_of(soup).solve().rig
    points = Sampler(rig, method, seed).cloud(5000).points
    assert len(rig.views) == 6 and all(view.contains(points).all() for view in rig.views)


def test_a_gpu_that_runs_out_of_memory_yields_to_the_cpu(monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr(BatchedFollower, "__init__", full := Mock(side_effect=torch.OutOfMemoryError))
    sampler = Sampler(RIGS["six"]())
    assert np.array_equal(sampler.cloud(100, "cuda").points, sampler.cloud(100, "cpu").points) and full.called


def test_the_paper_checks_two_views_and_so_can_leave_the_hull():
    rig = RIGS["ring"]()
    sampler = Sampler(rig, "paper")
    assert {len(sampler.trace(number).stretches) for number in range(50)} == {2}
    inside = np.sum([view.contains(sampler.cloud(2000).points) for view in rig.views], axis=0)
    assert 3 <= inside.min() < len(rig.views)


def test_the_paper_never_checks_the_opposite_view():
    sampler = Sampler(RIGS["six"](), "paper")
    for sample in map(sampler.trace, range(100)):
        assert sorted(view // 2 for view in (sample.source, *sample.stretches)) == [0, 1, 2]


def test_seed_decides_the_cloud_and_a_larger_one_extends_it(rig):
    small, large, other = (
        Sampler(rig, seed=seed).cloud(count).points for seed, count in ((3, 100), (3, 900), (4, 100))
    )
    assert np.array_equal(small, large[:100]) and not np.allclose(small, other)


@pytest.mark.parametrize("method", ["hull", "paper"])
def test_a_trace_is_the_sample_that_made_the_cloud(rig, method):
    sampler = Sampler(rig, method)
    cloud = sampler.cloud(150)
    traces = [sampler.trace(number) for number in range(cloud.samples[-1] + 1)]
    assert [number for number, trace in enumerate(traces) if trace.point is not None] == list(cloud.samples)
    assert np.array([traces[number].point for number in cloud.samples]) == pytest.approx(
        cloud.points, abs=1e-9
    )
    for trace in traces[:20]:
        t = np.linspace(*trace.span, 303)[1:-1]
        for view, stretches in trace.stretches.items():
            within = ((stretches[:, :1] <= t) & (t < stretches[:, 1:])).any(0)
            assert np.array_equal(within, rig.views[view].contains(trace.at(t)))


@pytest.mark.parametrize("paper", [False, True])
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.cuda)])
def test_batched_path_gives_the_same_points(rig, paper, device):
    tables = tabulate(rig, True)
    views, draws = choose(tables, 1, 0, 600, paper)
    rays = cast(tables, views, draws)
    compiled = epipolar.follow(tables, views, draws, rays, np.zeros((0, 0)))
    assert BatchedFollower(rig, torch.device(device))(views, draws, rays) == pytest.approx(
        compiled, abs=1e-8, nan_ok=True
    )


def test_dino_lies_in_its_box_and_inside_all_its_masks(data):
    from PIL import Image

    folder = data / "middlebury" / "dino"
    given, points = json.loads((folder / "cameras.json").read_text()), rendscope.reconstruct(folder).points
    low, high = np.array(given["bounding_box"])
    assert (
        (points >= low).all()
        and (points <= high).all()
        and (np.ptp(points, axis=0) > 0.95 * (high - low)).all()
    )
    for camera in given["cameras"]:
        x, y, w = np.array(camera["P"]) @ np.column_stack([points, np.ones(len(points))]).T
        x, y = np.round(x / w).astype(int), np.round(y / w).astype(int)
        seen = (x >= 0) & (x < 640) & (y >= 0) & (y < 480)
        assert seen.mean() > 0.9 and np.asarray(Image.open(folder / camera["mask"]))[y[seen], x[seen]].all()
