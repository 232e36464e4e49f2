"""How well posed figures agree, on coarse grids that each span the object's box."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import cv2
import numpy as np
from numpy import ndarray

from rendscope.multiview.figures import Figure
from rendscope.multiview.morphology import as_bytes, filled, grown, resampled, shrunk, window
from rendscope.multiview.pieces import runs_of
from rendscope.multiview.poses import FRAMES, Pose

GRID, FINE_GRID = 80, 400
# How far a drafter's lengths stray, as a share.
_DRAFTING_ERROR = 0.012
_SAME_RULE = 0.012  # as a share of a side


class Shape:
    """A figure's silhouette and lines on the grid."""

    def __init__(self, figure: Figure) -> None:
        self.figure, self.size = figure, figure.size.astype(float)
        self._crop = window(figure.extent - figure.box[:2] * 2)

    @cached_property
    def error(self) -> ndarray:
        """Of the logarithm of each side. A thin view's thickness is hardly known."""
        return np.hypot(_DRAFTING_ERROR, (1.5 * self.figure.line_width + 2) / self.size)

    @cached_property
    def cover(self) -> ndarray:
        return resampled(self.figure.silhouette[self._crop], GRID, GRID)

    @cached_property
    def sure(self) -> ndarray:
        return self.cover > min(0.5, self.cover.max() / 2)

    @cached_property
    def possible(self) -> ndarray:
        return grown(self.cover > 0, 1)

    @cached_property
    def rough(self) -> ndarray:
        return self.cover > 0.1

    @cached_property
    def fine(self) -> ndarray:
        return resampled(self.figure.silhouette[self._crop], FINE_GRID, FINE_GRID) > 0

    @property
    def whole(self) -> Shape:
        """With its holes filled."""
        mask = filled(self.figure.silhouette)
        return (
            self
            if np.array_equal(mask, self.figure.silhouette)
            else Shape(replace(self.figure, silhouette=mask))
        )

    @cached_property
    def drawn(self) -> tuple[ndarray, ndarray]:
        """For lines along the page's width, then its height: how much of each cell's length is inked."""
        ink = self.figure.inked_lines[self._crop]
        tall, wide = (int(3 * side / GRID) + 1 for side in ink.shape)
        spread = (cv2.dilate(as_bytes(ink), np.ones(shape, np.uint8)) for shape in ((tall, 1), (1, wide)))
        along_width, along_height = (resampled(mask, GRID, GRID) for mask in spread)
        # Averaged along the line, the dashes of a hidden edge fall short of a solid one.
        return cv2.blur(along_width, (9, 1)), cv2.blur(along_height, (1, 9))

    @cached_property
    def rules(self) -> list[ndarray]:
        """Where its long inner lines cross the page's width, then its height, as shares of it."""
        ink, places = as_bytes(self.figure.inked_lines[self._crop]), []
        for picture in (ink.T, ink):
            rule = np.ones((1, picture.shape[1] // 8 + 3), np.uint8)
            ruled = cv2.erode(np.ascontiguousarray(picture), rule, borderValue=0).max(1) > 0
            shares = runs_of(ruled[None])[:, 1:].mean(1) / len(ruled)
            places.append(shares[abs(shares - 0.5) < 0.5 - _SAME_RULE])
        return places


Posed = Sequence[tuple[Shape, Pose]]


def proportions(posed: Posed) -> ndarray:
    """The object's sides (3,), longest 1, by least squares on the views' aspect ratios."""
    rows, values = [np.ones(3)], [0.0]
    for shape, pose in posed:
        weight = 1 / np.hypot(*shape.error)
        rows.append(weight * np.subtract(*np.eye(3)[list(pose.page_axes)]))
        values.append(weight * np.log(shape.size[0] / shape.size[1]))
    sides = np.linalg.lstsq(np.array(rows), np.array(values))[0]
    return np.exp(sides - sides.max())


def stretches(posed: Posed) -> list[float]:
    """By what share each view's aspect ratio differs from the fitted box's, beyond what its lines blur."""
    sides = proportions(posed)
    errors = [
        np.log(shape.size[0] / shape.size[1] / np.divide(*sides[list(pose.page_axes)]))
        for shape, pose in posed
    ]
    return [max(0.0, abs(error) - 2 * shape.error.max()) for error, (shape, _) in zip(errors, posed)]


def _share_outside(mask: ndarray, other: ndarray) -> float:
    return float(np.count_nonzero(mask > other) / np.count_nonzero(mask))


def mismatch(first: tuple[Shape, Pose], second: tuple[Shape, Pose]) -> float:
    """Opposite views have one silhouette. This is the larger share of either that lies outside the other."""
    return max(
        _share_outside(a_pose.on_plane(a.sure), b_pose.on_plane(b.possible))
        for (a, a_pose), (b, b_pose) in ((first, second), (second, first))
    )


def planes_of(posed: Posed, picture: Callable[[Shape], ndarray]) -> list[ndarray]:
    """Along each axis, what all its views allow."""
    planes = [np.ones_like(picture(posed[0][0])) for _ in range(3)]
    for shape, pose in posed:
        planes[pose.axis] &= pose.on_plane(picture(shape))
    return planes


def projections(planes: list[ndarray]) -> list[ndarray]:
    """The outlines, along each axis, of the hull of three silhouettes along those axes."""
    yz, xz, xy = (plane.astype(np.float32) for plane in planes)
    return [plane & (product > 0) for plane, product in zip(planes, (xy.T @ xz, xy @ yz, xz @ yz.T))]


def missed(posed: Posed) -> list[float]:
    """The share of each silhouette that the hull of them all does not project onto."""
    covered = projections(planes_of(posed, lambda shape: shape.possible))
    return [_share_outside(pose.on_plane(shape.sure), covered[pose.axis]) for shape, pose in posed]


def unmatched_rules(posed: Posed) -> float:
    """The share of the views' long lines that no other view has at the same place along the axis that they share."""
    places: list[list[ndarray]] = [[], [], []]
    for shape, pose in posed:
        for shares, way, sense in zip(shape.rules, pose.frame, (1, -1)):
            places[abs(way).argmax()].append((shares - 0.5) * way.sum() * sense)
    missing = [
        abs(np.concatenate([[np.inf], *along[:n], *along[n + 1 :]]) - place).min() > _SAME_RULE
        for along in places
        for n, own in enumerate(along if len(along) > 1 else [])
        for place in own
    ]
    return sum(missing) / (len(missing) + 1)


def voxels(posed: Posed) -> ndarray:
    yz, xz, xy = planes_of(posed, lambda shape: shape.rough)
    return yz[None] & xz[:, None] & xy[:, :, None]


def edge_evidence(posed: Posed) -> float:
    """Where the hull steps toward a viewer, that view should show a solid line. Positive if they do.

    This is what tells an object from its mirror image, and first angle from third. One unit is a line
    across a whole view.
    """
    hull, sides, total = voxels(posed), proportions(posed), 0.0
    outlines = projections(planes_of(posed, lambda shape: shape.rough))
    inners = [shrunk(outline, 2) for outline in outlines]
    for shape, pose in posed:
        facing = np.flip(hull, pose.axis) if FRAMES[pose.view][2].sum() > 0 else hull
        depth = facing.argmax(pose.axis).astype(np.int16)
        inner = inners[pose.axis]
        least = max(4, 0.01 * GRID / sides[pose.axis])
        for drawn, world_axis in zip(shape.drawn, pose.page_axes):
            # A line along one of the plane's axes is a step across the other.
            across = int(world_axis == min(pose.page_axes))
            step = abs(depth - np.roll(depth, 1, across))
            sharp = (
                inner
                & (step >= least)
                & (step >= 2 * np.maximum(np.roll(step, 2, across), np.roll(step, -2, across)))
            )
            if sharp.any():
                # A missing line counts for little, as a hull has steps that the object has not.
                support = ((pose.on_plane(drawn) - 0.8) / 0.2).clip(-0.1, 1)
                # A round step meets the hull's square one only at a tangent, so there nothing is missing.
                touched = (sharp & (support > 0)).any(1 - across, keepdims=True)
                support = np.where(touched, support.clip(0), support)
                # Where there is ink everywhere, finding some says little.
                chance = (support[inner] > 0).mean()
                total += float(np.where(support > 0, support * (1 - chance), support)[sharp].sum()) / GRID
    return total
