"""The random choices of each sample, and its ray (4.4.2).

Sample number n depends only on the seed and n, so any one can be made again by itself.
A ray is a row of origin (3), direction (3), and the parameters at which it enters and leaves the bounds.
"""

import numpy as np
from numpy import ndarray

from rendscope.multiview.compiling import compiled, inlined
from rendscope.multiview.tables import Tables


@inlined
def _hash(value: np.uint64) -> np.uint64:
    """The output function of SplitMix64."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@inlined
def _random(key: np.uint64, number: int, slot: int) -> float:
    return (
        float(
            np.int64(
                _hash(key + np.uint64(8 * number + slot) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(11)
            )
        )
        / 2.0**53
    )


@compiled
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


@compiled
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
