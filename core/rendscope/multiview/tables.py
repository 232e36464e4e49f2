"""A rig as flat arrays, for the compiled sampler."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from rendscope.multiview.carving.field import NO_FIELD, Field
from rendscope.multiview.morphology import transposed
from rendscope.multiview.pieces import runs_of
from rendscope.multiview.rig import Rig
from rendscope.ragged import offsets

_PARALLEL = np.cos(np.radians(1))


class Tables(NamedTuple):
    """A silhouette is held as runs of pixels: each of its rows, then each of its columns."""

    cameras: ndarray  # (V, 3, 4)
    rays: ndarray  # (V, 2, 3, 3)
    layout: ndarray  # (V, 4): width, height, first line, whether it is cut off
    line_starts: ndarray  # into `runs`
    runs: ndarray  # (R, 2) start and end
    sources: ndarray  # (S, 4) the runs of all rows: view, row, start, pixels before it
    guide: ndarray  # the source run at equal steps through the pixels, so that finding one needs no search
    checks: ndarray  # (V, V + 1): for rays from each view, how many views can cut them, then those
    groups: ndarray  # (V,) shared by orthographic views along one axis
    bounds: ndarray  # (2, 3)
    perspective: ndarray  # (V,)
    field: Field  # what carving leaves of the hull; empty if the hull is left whole


def tabulate(rig: Rig, with_implied: bool, field: Field = NO_FIELD) -> Tables:
    views = rig.views
    runs, counts, sources, layout = [], list[ndarray](), [], []
    for number, view in enumerate(views):
        layout.append([*view.silhouette.shape[::-1], sum(map(len, counts)), view.cut_off])
        for axis, lines in enumerate(map(runs_of, (view.silhouette, transposed(view.silhouette)))):
            runs.append(lines[:, 1:])
            counts.append(np.bincount(lines[:, 0], minlength=view.silhouette.shape[axis]))
            if axis == 0 and (with_implied or not view.implied):
                sources.append(np.column_stack([np.full(len(lines), number), lines]))
    source = np.vstack(sources)
    before = offsets(source[:, 3] - source[:, 2])
    source = np.vstack([np.column_stack([source[:, :3], before[:-1]]), [0, 0, 0, before[-1]]])
    guide = np.searchsorted(before, np.arange(4 * len(source)) * before[-1] // (4 * len(source)), "right") - 1

    forward, flat = (
        np.array([view.forward for view in views]),
        np.array([view.orthographic for view in views]),
    )
    groups = (
        (abs(forward @ forward.T) > _PARALLEL) & flat & flat[:, None] | np.eye(len(views), dtype=bool)
    ).argmax(1)
    checks = np.zeros((len(views), len(views) + 1), np.int64)
    for number in range(len(views)):
        # Views that cross the ray come first. The opposite view can only reject a ray, never cut it.
        others = sorted(
            (n for n, view in enumerate(views) if n != number and not view.implied),
            key=lambda n: groups[n] == groups[number],
        )
        checks[number, : len(others) + 1] = len(others), *others
    cameras, rays = np.array([view.camera for view in views], float), np.array([view.rays for view in views])
    lines = offsets(np.concatenate(counts))
    return Tables(
        cameras,
        rays,
        np.array(layout),
        lines,
        np.vstack(runs).astype(float),
        source,
        guide,
        checks,
        groups,
        rig.bounds.astype(float),
        ~flat,
        field,
    )
