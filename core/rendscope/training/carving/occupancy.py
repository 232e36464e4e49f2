"""What the network should say: which cells of a hull are material, at a sample of them."""

import cv2
import numba
import numpy as np
from numpy import ndarray
from numpy.random import Generator

from rendscope.multiview.carving.evidence import PIXELS, hull_of
from rendscope.multiview.morphology import as_bytes

SIDE = PIXELS // 2
PROBES = 8192


@numba.njit(cache=True, nogil=True)
def _surface(corners: ndarray) -> ndarray:
    """The cells that triangles (F, 3, 3), measured in cells, pass through."""
    cells = np.zeros((SIDE, SIDE, SIDE), np.bool_)
    for n in range(len(corners)):
        lengths = [np.abs(corners[n, k - 1] - corners[n, k - 2]).max() for k in range(3)]
        # Lines fan out from the corner that faces the shortest side.
        k = lengths.index(min(lengths))
        apex, first, last = corners[n, k], corners[n, k - 1], corners[n, k - 2]
        fan, steps = int(2 * lengths[k]) + 1, int(2 * max(lengths)) + 1
        for line in range(fan + 1):
            share = line / fan
            dx = (first[0] + (last[0] - first[0]) * share - apex[0]) / steps
            dy = (first[1] + (last[1] - first[1]) * share - apex[1]) / steps
            dz = (first[2] + (last[2] - first[2]) * share - apex[2]) / steps
            for step in range(steps + 1):
                cells[int(apex[0] + dx * step), int(apex[1] + dy * step), int(apex[2] + dz * step)] = True
    return cells


@numba.njit(cache=True, nogil=True)
def _unseen(surface: ndarray) -> ndarray:
    """The cells that none of the six viewers can see into. An open mesh has no other inside."""
    first, last = np.full((3, SIDE, SIDE), SIDE, np.int16), np.full((3, SIDE, SIDE), -1, np.int16)
    for x, y, z in zip(*np.nonzero(surface)):
        for axis, u, v, depth in ((0, y, z, x), (1, x, z, y), (2, x, y, z)):
            first[axis, u, v], last[axis, u, v] = min(first[axis, u, v], depth), max(last[axis, u, v], depth)
    hidden = np.zeros_like(surface)
    for x, y in np.ndindex(SIDE, SIDE):
        for z in range(first[2, x, y], last[2, x, y] + 1):
            hidden[x, y, z] = first[0, y, z] <= x <= last[0, y, z] and first[1, x, z] <= y <= last[1, x, z]
    return hidden


def _enclosed(surface: ndarray) -> ndarray:
    """The cells within a closed mesh. The outside is spread from layer to layer until it stops growing."""
    outside = ~_unseen(surface)
    for _ in range(SIDE // 4):
        grown = _dilated(outside) & ~surface
        if np.array_equal(grown, outside):
            break
        outside = grown
    return ~outside


def _dilated(cells: ndarray) -> ndarray:
    """Grows the cells by one across each face. The grid's margin is empty, so rows may run into one another."""
    flat = cells.ravel()
    result = flat.copy()
    for shift in (1, SIDE, SIDE * SIDE):
        result[shift:] |= flat[:-shift]
        result[:-shift] |= flat[shift:]
    return result.reshape(cells.shape)


def halved(picture: ndarray) -> ndarray:
    """Each pixel is set if any of its four is."""
    return cv2.dilate(as_bytes(picture), np.ones((2, 2), np.uint8))[1::2, 1::2].astype(bool)


def probes(rng: Generator, corners: ndarray, closed: bool, outlines: ndarray) -> ndarray | None:
    """(PROBES, 4) uint8: a cell of the hull, and how many halves of it are material. Most are near a surface."""
    # The box's faces lie between cells, and belong to those within.
    corners = (corners - SIDE / 2) * 0.9999 + SIDE / 2
    surface, hull = _surface(corners), hull_of(np.array([halved(plane) for plane in outlines]))
    solid = _enclosed(surface) if closed else _unseen(surface)
    core, inner_hull = ~_dilated(~solid), ~_dilated(~hull)
    thick = _dilated(_dilated(core))
    # A sheet or a wire is thickened until the network's coarser cells can hold it.
    halves = 2 * as_bytes(solid | _dilated(solid & ~thick)) - as_bytes(solid & ~core & thick & inner_hull)
    skin, within = np.flatnonzero(solid & ~core & hull), np.flatnonzero(hull)
    if len(skin) < 100:
        return None
    moves = np.round(rng.normal(0, 1, (PROBES, 3)) * rng.choice([1.5, 4], (PROBES, 1))).astype(int)
    near = (rng.choice(skin, PROBES) + moves @ [SIDE * SIDE, SIDE, 1]) % SIDE**3
    chosen = [
        near[hull.ravel()[near]][: PROBES // 2],
        rng.choice(np.flatnonzero(hull & ~inner_hull), PROBES // 5),
        rng.choice(within, PROBES),
    ]
    cells = rng.permutation(np.concatenate(chosen)[:PROBES])
    return np.column_stack([*np.unravel_index(cells, hull.shape), halves.ravel()[cells]]).astype(np.uint8)
