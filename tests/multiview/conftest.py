import numpy as np
import pytest


@pytest.fixture(scope="session")
def boxes_surface():
    """Points on the surface of a union of boxes from the origin, centred and with a longest side of 1."""

    def sample(boxes, count=20_000):
        rng, boxes, parts = np.random.default_rng(0), np.array(boxes, float), []
        for box in boxes:
            for axis, side in np.ndindex(3, 2):
                points = rng.random((int(5 * box.prod() / box[axis]), 3)) * box
                points[:, axis] = side * box[axis]
                outside = points + np.eye(3)[axis] * (side - 0.5) * 1e-6
                covered = ((outside[:, None] > 0) & (outside[:, None] < boxes)).all(2).any(1)
                parts.append(points[~covered])
        points = rng.permutation(np.vstack(parts))[:count]
        return (points - boxes.max(0) / 2) / boxes.max()

    return sample
