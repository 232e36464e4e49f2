"""The six views of an object, and how a figure can stand in one of them.

The frame has +X to the right and +Y up in the front view, and +Z toward its viewer.
"""

from itertools import permutations, product
from typing import NamedTuple

import numpy as np
from numpy import ndarray

_X, _Y, _Z = np.eye(3)
# Each view's right, up and toward-the-viewer. Opposite views stand side by side, in a patent's usual order.
FRAMES = {
    "front": np.array([_X, _Y, _Z]),
    "rear": np.array([-_X, _Y, -_Z]),
    "left": np.array([_Z, _Y, -_X]),
    "right": np.array([-_Z, _Y, _X]),
    "top": np.array([_X, -_Z, _Y]),
    "bottom": np.array([_X, _Z, -_Y]),
}
VIEWS = tuple(FRAMES)
# For each view, the world axes of its width, its height and its depth.
AXES = {view: tuple(abs(frame).argmax(1).tolist()) for view, frame in FRAMES.items()}


def opposite(view: str) -> str:
    return VIEWS[VIEWS.index(view) ^ 1]


def axis_rotations() -> list[ndarray]:
    """The 24 rotations that take axes to axes. No mirror image is among them."""
    matrices = (
        np.eye(3)[list(order)] * signs
        for order, signs in product(permutations(range(3)), product((1, -1), repeat=3))
    )
    return [matrix for matrix in matrices if np.linalg.det(matrix) > 0]


class Pose(NamedTuple):
    view: str
    turn: int = 0  # clockwise quarter turns that stand the figure upright
    flip: bool = False  # then mirrored left to right

    @property
    def axis(self) -> int:
        return AXES[self.view][2]

    @property
    def page_axes(self) -> tuple[int, int]:
        """The world axes along the page's width and height."""
        across, up, _ = AXES[self.view]
        return (up, across) if self.turn % 2 else (across, up)

    @property
    def frame(self) -> ndarray:
        """(3, 3) the object's directions to the page's right, up the page, and toward the reader."""
        right, up, toward = FRAMES[self.view]
        right = -right if self.flip else right
        for _ in range(self.turn):
            right, up = -up, right
        return np.array([right, up, toward])

    def upright(self, picture: ndarray) -> ndarray:
        turned = np.rot90(picture, -self.turn)
        return turned[:, ::-1] if self.flip else turned

    def to_page(self, points: ndarray, shape: tuple[int, ...]) -> ndarray:
        """Points (N, 2) of the upright picture, whose shape this is, in the picture as it lies on the page."""
        (x, y), (height, width) = points.T, shape
        x = width - x if self.flip else x
        for _ in range(self.turn):
            x, y, height, width = y, width - x, width, height
        return np.column_stack([x, y])

    def on_plane(self, picture: ndarray) -> ndarray:
        """A picture from the page, indexed by its two world axes in order, each rising."""
        (right, up, _), (across, along, _) = FRAMES[self.view], AXES[self.view]
        rising = self.upright(picture)[:: -int(up.sum()), :: int(right.sum())]
        return rising.T if across < along else rising
