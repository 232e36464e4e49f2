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
    bodies, lines = np.float32(poses / 255).reshape(8, 2, -1).swapaxes(0, 1)
    other_bodies, other_lines = (sketches.reshape(-1, 2, CELLS**2) / np.float32(255)).swapaxes(0, 1)

    def squares(rows: ndarray) -> ndarray:
        return np.einsum("ij,ij->i", rows, rows)

    apart = (squares(other_bodies)[:, None] + squares(bodies) - 2 * other_bodies @ bodies.T) / CELLS**2
    stretch = proportions[:, None] - proportion * np.repeat([1, -1, 1, -1], 2)
    # With a little added to both, two views without inner lines agree.
    shared = (other_lines @ lines.T + 0.3) / np.sqrt(
        (squares(other_lines)[:, None] + 0.3) * (squares(lines) + 0.3)
    )
    return ((0.5 + 0.5 * shared) / (1 + apart / 0.015 + (stretch / 0.07) ** 2)).max(1)
