"""The centre lines of ink, as paths from one junction or free end to the next."""

import cv2
import numpy as np
from numpy import ndarray
from skimage.morphology import skeletonize

from rendscope.multiview.compiling import compiled
from rendscope.multiview.morphology import as_bytes
from rendscope.multiview.pieces import Pieces


def paths_of(ink: ndarray, spur: float) -> list[ndarray]:
    """Each is complex pixel centres, and those that meet share an end. Branches shorter than `spur` are left out."""
    thin = np.pad(skeletonize(ink), 1)
    forks = thin & (cv2.boxFilter(as_bytes(thin), -1, (3, 3), normalize=False) > 3)
    junctions = Pieces(forks)
    places = (junctions.boxes[:, :2] + junctions.boxes[:, 2:]) @ [0.5, 0.5j]
    pixels, starts, nodes = _walked(thin & ~forks, junctions.labels, np.argwhere(thin & ~forks))
    points, paths = pixels @ [1j, 1] + (0.5 + 0.5j), []
    for first, last, ends in zip(starts, starts[1:], nodes):
        if last - first < spur and (ends > 0).sum() == 1:
            continue
        before, after = (
            places[end - 1 : end] if end > 0 else points[first : first + (end < 0)] for end in ends
        )
        paths.append(np.concatenate([before, points[first:last], after]) - (1 + 1j))
    return [
        path if len(path) > 1 else path + np.array([0, 0.5]) for path in paths
    ]  # a dot is a very short line


@compiled
def _walked(left: ndarray, junctions: ndarray, seeds: ndarray) -> tuple[ndarray, ndarray, ndarray]:
    """The paths' pixels in order, where each path starts, and the junction at each end: 0 if free, -1 in a loop."""
    pixels, starts, nodes = (
        np.empty_like(seeds),
        np.zeros(len(seeds) + 1, np.int64),
        np.zeros((len(seeds), 2), np.int64),
    )
    count = paths = 0
    for loops in (False, True):
        for n in range(len(seeds)):
            y, x = seeds[n, 0], seeds[n, 1]
            if not left[y, x] or (left[y - 1 : y + 2, x - 1 : x + 2].sum() > 2 and not loops):
                continue
            nodes[paths, 0] = junctions[y - 1 : y + 2, x - 1 : x + 2].max()
            while left[y, x]:
                left[y, x], pixels[count, 0], pixels[count, 1] = False, y, x
                count += 1
                for k in range(9):
                    if left[y + k // 3 - 1, x + k % 3 - 1]:
                        y, x = y + k // 3 - 1, x + k % 3 - 1
                        break
            for k in range(9):
                # A path of one pixel lies between two junctions.
                other = junctions[y + k // 3 - 1, x + k % 3 - 1]
                if other and (other != nodes[paths, 0] or count - starts[paths] > 1):
                    nodes[paths, 1] = other
            if loops:
                nodes[paths, 1] = -1
            paths += 1
            starts[paths] = count
    return pixels[:count], starts[: paths + 1], nodes[:paths]
