"""What the networks are trained to overlook, and what tells one size of a design from the next: exact outlines."""

import cv2
import numpy as np
from numpy import ndarray

from rendscope.multiview.morphology import box_of, window
from rendscope.retrieval.pictures import FILL

OUTLINE, CELLS = 66, 16
# A difference of this much makes two views unlike: in the log of their proportions, in the share of their
# boxes that they fill, in how far their middles are off centre, and in their spread and slant.
_UNLIKE = np.array([0.3, 0.12, 0.06, 0.03, 0.03])
# Random Fourier features, whose dot product is a Gaussian of those differences. RandomState never changes.
_WAVES = np.random.RandomState(0).normal(size=(OUTLINE // 2, len(_UNLIKE))) / _UNLIKE
# So that a pixel more or less across a thin view does not count as other proportions.
_SLACK = 4
_CHUNK = 128  # sketches that fit a CPU's cache once they are floats


def sketch_of(picture: ndarray) -> tuple[ndarray, float]:
    """The silhouette and the inner lines, stretched to (2, CELLS, CELLS) uint8, and the log of width over height."""
    figure = picture[window(box_of(picture >= FILL // 2))]
    body = cv2.convertScaleAbs(np.minimum(figure, FILL), alpha=255 / FILL)
    inside = cv2.erode(body, np.ones((5, 5), np.uint8), borderValue=0) == 255
    lines = cv2.resize(np.float32(inside) * (figure > 2 * FILL), (CELLS, CELLS), interpolation=cv2.INTER_AREA)
    planes = [
        cv2.resize(body, (CELLS, CELLS), interpolation=cv2.INTER_AREA),
        cv2.convertScaleAbs(lines, alpha=1000),
    ]
    return np.array(planes), float(np.log((figure.shape[1] + _SLACK) / (len(figure) + _SLACK)))


def outline_of(sketch: ndarray, proportion: float) -> ndarray:
    """(OUTLINE,) one unit long, and the same however the view is turned or mirrored."""
    moments = cv2.moments(sketch[0])
    area = moments["m00"]
    off_centre = np.linalg.norm(np.array([moments["m10"], moments["m01"]]) / area - (CELLS - 1) / 2) / CELLS
    spread, slant = np.array([moments["mu20"] + moments["mu02"], abs(moments["mu11"])]) / area / CELLS**2
    angles = _WAVES @ [abs(proportion), area / 255 / CELLS**2, off_centre, spread, slant]
    return np.append(np.cos(angles), np.sin(angles)) / len(angles) ** 0.5


def coincidence(sketch: ndarray, proportion: float, sketches: ndarray, proportions: ndarray) -> ndarray:
    """(N,) from 0 to 1: how closely one view lies on each of N others, in the best of its eight poses."""
    poses = np.array(
        [np.rot90(side, turn, (1, 2)) for turn in range(4) for side in (sketch, sketch[..., ::-1])]
    )
    ours = np.float32(poses).reshape(8, 2, -1).transpose(1, 2, 0).copy()
    products, squares = np.empty((2, len(sketches), 8), np.float32), np.empty((2, len(sketches)), np.float32)
    for start in range(0, len(sketches), _CHUNK):
        rows = slice(start, start + _CHUNK)
        theirs = sketches[rows].reshape(-1, 2, CELLS**2).astype(np.float32).swapaxes(0, 1)
        products[:, rows], squares[:, rows] = theirs @ ours, np.vecdot(theirs, theirs)
    # Each is of the bodies, then of the lines.
    both, own, other = (each / 255**2 for each in (products, np.square(ours).sum(1), squares[..., None]))
    apart = (other[0] + own[0] - 2 * both[0]) / CELLS**2
    stretch = proportions[:, None] - proportion * np.repeat([1, -1, 1, -1], 2)
    # With a little added to both, two views without inner lines agree.
    shared = (both[1] + 0.3) / np.sqrt((other[1] + 0.3) * (own[1] + 0.3))
    return ((0.5 + 0.5 * shared) / (1 + apart / 0.015 + (stretch / 0.07) ** 2)).max(1)
