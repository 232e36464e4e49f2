"""What the mouse and the arrow keys mean in every view."""

from typing import Any

import numpy as np
from numpy import ndarray
from PySide6.QtCore import Qt

PICK_PIXELS = 8  # how far from a thing a click still picks it
CLICK_SLOP = 4  # pixels; a press that moves farther is a drag
# Steps to the right and down, by key.
ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1),
}  # fmt: skip


def adds_to_selection(event: Any) -> bool:
    return bool(event.modifiers() & (Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier))


def nearest(points: ndarray, point: ndarray, reach: float) -> int | None:
    """The row of `points` (N, D) that is nearest to `point`, if it is within `reach`."""
    squared = sum(np.square(column - value) for column, value in zip(points.T, point))
    return int(np.argmin(squared)) if len(points) and np.min(squared) <= reach**2 else None
