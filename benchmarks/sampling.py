"""The sampler beside a point-by-point numpy loop and Open3D's voxel carving (the `bench` extra), from the same
six 1,024-pixel silhouettes in each side's own form; and the stepper's redraw in the real window.
"""

import timeit
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy import ndarray

from benchmarks.timing import Row, seconds
from rendscope.multiview.poses import AXES, Pose
from rendscope.multiview.rendering import draw_views
from rendscope.multiview.rig import Rig, View
from rendscope.multiview.sampler import Sampler
from rendscope_app.shell.display import ensure_display
from rendscope_resources import samples
from scripts.make_samples import toy_plane

SIZE, SPAN = 1024, 1.1


def numpy_loop(rig: Rig) -> Callable[[int], ndarray]:
    """The paper's method for the six-view rig, one point at a time."""
    planes = [np.ascontiguousarray(Pose(view.name).on_plane(view.silhouette)) for view in rig.views]
    axes = [AXES[view.name][2] for view in rig.views]
    pixels = np.vstack([np.insert(np.argwhere(plane), axis, -1, axis=1) for plane, axis in zip(planes, axes)])
    along = [[plane for plane, own in zip(planes, axes) if own == axis] for axis in range(3)]

    def sample(count: int) -> ndarray:
        rng, points = np.random.default_rng(0), set[tuple[int, ...]]()
        while len(points) < count:
            point = pixels[rng.integers(len(pixels))].tolist()
            axis = point.index(-1)
            first, second = (other for other in range(3) if other != axis)
            lines = []
            for seen_along, fixed in ((first, second), (second, first)):
                plane = along[seen_along][rng.integers(2)]
                lines.append(plane[point[fixed]] if fixed < axis else plane[:, point[fixed]])
            inside = lines[0] & lines[1]
            candidates = np.flatnonzero(inside[1:] != inside[:-1])
            if len(candidates):
                point[axis] = candidates[rng.integers(len(candidates))]
                points.add(tuple(point))
        return np.array(list(points)) / SIZE * SPAN - SPAN / 2

    return sample


def open3d_carving(rig: Rig) -> Callable[[], object]:
    """Open3D has only pinhole cameras, so each stands far enough away to be nearly orthographic."""
    open3d = import_module("open3d")  # only this benchmark needs it

    views, distance = [], 1000
    for view in rig.views:
        camera, focal = open3d.camera.PinholeCameraParameters(), distance * SIZE / SPAN
        camera.intrinsic = open3d.camera.PinholeCameraIntrinsic(SIZE, SIZE, focal, focal, SIZE / 2, SIZE / 2)
        rotation = np.vstack([view.camera[:2, :3] * SPAN / SIZE, view.forward])
        camera.extrinsic = np.vstack([np.column_stack([rotation, [0, 0, distance]]), [0, 0, 0, 1]])
        views.append((open3d.geometry.Image(view.silhouette.astype(np.float32)), camera))

    def carve() -> object:
        grid = open3d.geometry.VoxelGrid.create_dense(np.full(3, -0.5), np.zeros(3), 1 / 256, 1, 1, 1)
        for image, camera in views:
            grid.carve_silhouette(image, camera)
        assert grid.has_voxels()
        return grid

    return carve


def step_seconds() -> ndarray:
    """For each of many steps in the real window, the time until both views and the timeline are painted."""
    ensure_display()
    from rendscope_app.shell.launch import application, scratch_window, wait_for_jobs

    app = application()
    with scratch_window() as window:
        window.state.open([path for path in samples() if path.name == "aeroplane"])
        wait_for_jobs(window)
        page: Any = window.page
        page.stepper.go_to(2000, 1)
        cloud = page.cloud
        assert cloud is not None

        def step() -> None:
            page.stepper.move(1)
            app.processEvents()
            while cloud.behind:
                app.processEvents()
            app.processEvents()  # this paints the frame that has come

        times = timeit.repeat(step, number=1, repeat=220)[10:]
    return np.array(times)


def rows(scratch: Path) -> Iterator[Row]:
    pictures = draw_views(toy_plane(), style="silhouette", size=SIZE)
    views = tuple(View(name, camera, picture < 128) for name, (picture, camera) in pictures.items())
    rig = Rig(views, np.array([[-SPAN / 2] * 3, [SPAN / 2] * 3]))
    paper, hull, loop = Sampler(rig, "paper"), Sampler(rig), numpy_loop(rig)
    looped = "A numpy loop", seconds(lambda: loop(2048), 21), "2 or more"
    yield Row("2,048 points, `paper`", seconds(lambda: paper.cloud(2048), 301), *looped)
    yield Row("2,048 points, `hull`", seconds(lambda: hull.cloud(2048), 301), *looped)
    voxels = "Open3D, 256³", seconds(open3d_carving(rig), 1), "2 or more"
    yield Row("100,000 points, `hull`", seconds(lambda: hull.cloud(100_000), 21), *voxels)
    yield Row("The same, with set-up", seconds(lambda: Sampler(rig).cloud(100_000), 21), *voxels)
    slow = float(np.quantile(step_seconds(), 0.95))
    yield Row("A step's redraw, 95th percentile", slow, "A frame at 60 Hz", 1 / 60, "1 or more")
