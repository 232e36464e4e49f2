"""Where rays lie inside the other views' silhouettes (4.4.3), compiled for a CPU."""

import numpy as np
from numpy import ndarray

from rendscope.multiview.carving.field import carve_ray
from rendscope.multiview.compiling import compiled
from rendscope.multiview.tables import Tables

# Candidates move this far into their stretch, as a share of the ray's length in the bounds, to be inside it.
INSET = 1e-6


@compiled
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


@compiled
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
