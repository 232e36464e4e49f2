"""Epipolar sampling (4.4.2 and 4.4.3), compiled for a CPU.

Sample number n depends only on the seed and n, so any one can be made again by itself.
A ray is a row of origin (3), direction (3), and the parameters at which it enters and leaves the bounds.
"""

from __future__ import annotations

from typing import NamedTuple

import numba
import numpy as np
from numpy import ndarray

from rendscope.multiview.carving.field import NO_FIELD, Field, carve_ray
from rendscope.multiview.pieces import runs_of
from rendscope.multiview.rig import Rig
from rendscope.ragged import offsets

# Candidates move this far into their stretch, as a share of the ray's length in the bounds, to be inside it.
INSET = 1e-6
_PARALLEL = np.cos(np.radians(1))

_compiled = numba.njit(cache=True, nogil=True, error_model="numpy")
_inlined = numba.njit(cache=True, nogil=True, error_model="numpy", inline="always")


class Tables(NamedTuple):
    """A rig as flat arrays. A silhouette is held as runs of pixels: each of its rows, then each of its columns."""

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
        for axis, lines in enumerate(map(runs_of, (view.silhouette, view.silhouette.T))):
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


@_inlined
def _hash(value: np.uint64) -> np.uint64:
    """The output function of SplitMix64."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@_inlined
def _random(key: np.uint64, number: int, slot: int) -> float:
    return (
        float(
            np.int64(
                _hash(key + np.uint64(8 * number + slot) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(11)
            )
        )
        / 2.0**53
    )


@_compiled
def choose(tables: Tables, seed: int, first: int, count: int, paper: bool) -> tuple[ndarray, ndarray]:
    """The random choices of each sample: its views (source, and the paper's two others or -1), and its
    pixel's x and y with the number that will pick among its candidates."""
    sources, guide, checks, groups = tables.sources, tables.guide, tables.checks, tables.groups
    views, draws = np.full((count, 3), -1), np.empty((count, 3))
    key, total = _hash(np.uint64(seed) + np.uint64(1)), sources[-1, 3]
    for n in range(count):
        share = _random(key, first + n, 0)
        place, run = share * total, guide[int(share * len(guide))]
        while sources[run + 1, 3] <= place and run + 2 < len(sources):
            run += 1
        source = views[n, 0] = sources[run, 0]
        draws[n, 0] = sources[run, 2] + (place - sources[run, 3])
        draws[n, 1] = sources[run, 1] + _random(key, first + n, 1)
        draws[n, 2] = _random(key, first + n, 2)
        for slot in range(1, 3 if paper else 1):
            # One at random from the views that look along no axis that is already taken.
            seen, draw = 0, _random(key, first + n, 2 + slot)
            for sweep in range(2):
                wanted, seen = int(draw * seen), 0
                for k in range(1, checks[source, 0] + 1):
                    other = checks[source, k]
                    if groups[other] != groups[source] and (
                        slot == 1 or groups[other] != groups[views[n, 1]]
                    ):
                        if sweep and seen == wanted:
                            views[n, slot] = other
                        seen += 1
    return views, draws


@_compiled
def cast(tables: Tables, views: ndarray, draws: ndarray) -> ndarray:
    """(N, 8) the rays through the source pixels."""
    matrices, bounds, rays = tables.rays, tables.bounds, np.empty((len(views), 8))
    perspective = tables.perspective
    for n in range(len(views)):
        view, x, y = views[n, 0], draws[n, 0], draws[n, 1]
        near, far = (0.0 if perspective[view] else -np.inf), np.inf
        for axis in range(3):
            origin = (
                matrices[view, 0, axis, 0] * x + matrices[view, 0, axis, 1] * y + matrices[view, 0, axis, 2]
            )
            way = matrices[view, 1, axis, 0] * x + matrices[view, 1, axis, 1] * y + matrices[view, 1, axis, 2]
            rays[n, axis], rays[n, 3 + axis] = origin, way
            if way != 0:
                low, high = (bounds[0, axis] - origin) / way, (bounds[1, axis] - origin) / way
                near, far = max(near, min(low, high)), min(far, max(low, high))
            elif not bounds[0, axis] <= origin <= bounds[1, axis]:
                far = -np.inf
        rays[n, 6], rays[n, 7] = near, far
    return rays


@_compiled
def follow(tables: Tables, views: ndarray, draws: ndarray, rays: ndarray, record: ndarray) -> ndarray:
    """Each ray's chosen point (N, 3), or not a number if it has no candidate.

    Given a `record` (V + 2, room), this leaves the last ray's stretches in it: for each view, for their
    overlap, and for what carving leaves of that, the number of ends and then their parameters.
    """
    cameras, layout, starts, runs, checks = (
        tables.cameras,
        tables.layout,
        tables.line_starts,
        tables.runs,
        tables.checks,
    )
    recording, room = len(record) > 0, 2 * (layout[:, :2].max() + 8)
    field, carving = tables.field, len(tables.field.cells) > 0
    # Rows 0 and 1 take turns to hold the overlap so far. Row 2 holds one view's stretches.
    ends, points = np.empty((3, 2 * room)), np.full((len(rays), 3), np.nan)
    for n in range(len(rays)):
        source, near, far = views[n, 0], rays[n, 6], rays[n, 7]
        ends[0, 0], ends[0, 1], held, count = near, far, 0, 2 if near < far else 0
        paper = views[n, 1] >= 0
        for k in range(1, (2 if paper else checks[source, 0]) + 1):
            view = views[n, k] if paper else checks[source, k]
            if view < 0 or not near < far or not (count or recording):
                break
            # The epipolar line is (x + t dx, y + t dy) / (w + t dw).
            x, y, w = cameras[view, 0, 3], cameras[view, 1, 3], cameras[view, 2, 3]
            dx = dy = dw = 0.0
            for axis in range(3):
                origin, way = rays[n, axis], rays[n, 3 + axis]
                x, dx = x + cameras[view, 0, axis] * origin, dx + cameras[view, 0, axis] * way
                y, dy = y + cameras[view, 1, axis] * origin, dy + cameras[view, 1, axis] * way
                w, dw = w + cameras[view, 2, axis] * origin, dw + cameras[view, 2, axis] * way
            found, width, height, first = 0, layout[view, 0], layout[view, 1], layout[view, 2]
            if dw == 0 and w == 1 and (dx == 0 or dy == 0) and not layout[view, 3]:
                # Along a row or a column, the stretches are that line's runs.
                fixed, moving, rate, lines = (y, x, dx, height) if dy == 0 else (x, y, dy, width)
                if 0 <= fixed < lines:
                    line = first + int(fixed) + (0 if dy == 0 else height)
                    begin, end, inverse = starts[line], starts[line + 1], 1 / rate
                    for run in range(begin, end):
                        if rate != 0:
                            at = 2 * (run - begin if rate > 0 else end - 1 - run)
                            ends[2, at + (rate < 0)] = (runs[run, 0] - moving) * inverse
                            ends[2, at + (rate > 0)] = (runs[run, 1] - moving) * inverse
                            found += 2
                        elif runs[run, 0] <= moving < runs[run, 1]:
                            ends[2, 0], ends[2, 1], found = near, far, 2
            else:
                low, high = (near, far) if recording else (ends[held, 0], ends[held, count - 1])
                found = _slanted(starts, runs, layout[view], x, y, w, dx, dy, dw, low, high, ends[2])
            if recording:
                record[view, 0], record[view, 1 : found + 1] = found, ends[2, :found]

            a = b = kept = 0
            while a < count and b < found and kept < 2 * room:
                low, high = max(ends[held, a], ends[2, b]), min(ends[held, a + 1], ends[2, b + 1])
                if high - low > 2 * INSET * (far - near):
                    ends[1 - held, kept], ends[1 - held, kept + 1] = low, high
                    kept += 2
                if ends[held, a + 1] < ends[2, b + 1]:
                    a += 2
                else:
                    b += 2
            held, count = 1 - held, kept
        if recording:
            record[-2, 0], record[-2, 1 : count + 1] = count, ends[held, :count]
        if carving:
            held, count = 1 - held, carve_ray(field, rays[n], ends[held], count, ends[1 - held])
        if recording:
            record[-1, 0], record[-1, 1 : count + 1] = count, ends[held, :count]
        if count:
            pick = int(draws[n, 2] * count)
            t = ends[held, pick] + (1 - 2 * (pick % 2)) * INSET * (far - near)
            for axis in range(3):
                points[n, axis] = rays[n, axis] + t * rays[n, 3 + axis]
    return points


@_compiled
def _slanted(
    starts: ndarray, runs: ndarray, layout: ndarray,
    x: float, y: float, w: float, dx: float, dy: float, dw: float,
    near: float, far: float, ends: ndarray,
) -> int:  # fmt: skip
    """The stretches of any epipolar line, by the runs of the rows, or the columns, that it passes through."""
    width, height, first, cut_off = layout[0], layout[1], layout[2], layout[3]
    # Fewer lines are crossed if they run the way that the epipolar line mostly does.
    if abs(dy * w - y * dw) > abs(dx * w - x * dw):
        x, y, dx, dy, width, height, first = y, x, dy, dx, height, width, first + height
    # Cut the line to the picture, which also keeps it in front of the camera.
    low, high = near, far
    for offset, rate in (
        (x, dx),
        (y, dy),
        (width * w - x, width * dw - dx),
        (height * w - y, height * dw - dy),
    ):
        if rate > 0:
            low = max(low, -offset / rate)
        elif rate < 0:
            high = min(high, -offset / rate)
        elif offset < 0:
            high = -np.inf
    if not low < high:
        ends[0], ends[1] = near, far
        return 2 * cut_off

    found, join = 0, 1e-9 * (far - near)
    if cut_off and near < low:
        ends[0], ends[1], found = near, low, 2
    line, last = int((y + low * dy) / (w + low * dw)), int((y + high * dy) / (w + high * dw))
    line, last = min(line, height - 1), min(last, height - 1)
    step, t, here = 1 if last >= line else -1, low, (x + low * dx) / (w + low * dw)
    while True:
        border = line + (step > 0)
        leaves = high if line == last else min(high, (border * w - y) / (dy - border * dw))
        there = (x + leaves * dx) / (w + leaves * dw)
        begin, end, forward = starts[first + line], starts[first + line + 1], there >= here
        for k in range(end - begin):
            run = begin + k if forward else end - 1 - k
            if runs[run, 1] <= min(here, there) or runs[run, 0] > max(here, there):
                continue
            enter, leave = (runs[run, 0], runs[run, 1]) if forward else (runs[run, 1], runs[run, 0])
            a = (enter * w - x) / (dx - enter * dw) if (enter > here) == forward and enter != here else t
            b = (
                (leave * w - x) / (dx - leave * dw)
                if (leave < there) == forward and leave != there
                else leaves
            )
            if found and a - ends[found - 1] <= join:
                ends[found - 1] = b
            elif found + 4 <= len(ends):
                ends[found], ends[found + 1] = a, b
                found += 2
        if line == last:
            break
        line, t, here = line + step, leaves, there
    if cut_off and high < far:
        if not found or high - ends[found - 1] > join:
            ends[found] = high
            found += 2
        ends[found - 1] = far
    return found
