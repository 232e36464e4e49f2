"""Closed outlines (n, 3), anticlockwise: a corner, and the bulge of the side that leaves it, as DXF has it."""

import numpy as np
from numpy import ndarray
from numpy.random import Generator
from numpy.typing import ArrayLike

QUARTER = np.tan(np.pi / 8)


def polygon(corners: ArrayLike) -> ndarray:
    points = np.asarray(corners, float)
    return np.column_stack([points, np.zeros(len(points))])


def rectangle(x0: float, y0: float, x1: float, y1: float) -> ndarray:
    return polygon([(x0, y0), (x1, y0), (x1, y1), (x0, y1)])


def centred(width: float, height: float) -> ndarray:
    return rectangle(-width / 2, -height / 2, width / 2, height / 2)


def circle(radius: float) -> ndarray:
    return np.array([[radius, 0, 1], [-radius, 0, 1]], float)


def star(radii: ArrayLike, angles: ArrayLike) -> ndarray:
    return polygon(np.column_stack([np.multiply(radii, np.cos(angles)), np.multiply(radii, np.sin(angles))]))


def regular(sides: int, radius: float, turn: float = 0) -> ndarray:
    return star(radius, turn + np.arange(sides) * 2 * np.pi / sides)


def obround(length: float, width: float) -> ndarray:
    outline = centred(length - width, width)
    outline[[1, 3], 2] = 1
    return outline


def irregular(rng: Generator, sides: int, radius: float) -> ndarray:
    angles = (np.arange(sides) + rng.uniform(-0.35, 0.35, sides)) * 2 * np.pi / sides
    return star(radius * rng.uniform(rng.uniform(0.4, 0.9), 1, sides), angles)


def rounded(outline: ndarray, radius: ArrayLike) -> ndarray:
    """A polygon with arcs in its corners, smaller ones where there is no room."""
    points, rows = outline[:, 0] + 1j * outline[:, 1], []
    for before, point, after, size in zip(
        np.roll(points, 1), points, np.roll(points, -1), np.resize(radius, len(points))
    ):
        turn = np.angle((after - point) / (point - before))
        reach = min(size * abs(np.tan(turn / 2)), 0.47 * abs(after - point), 0.47 * abs(point - before))
        if reach > 0 and abs(turn) > 0.05:
            rows.append((point + reach * (before - point) / abs(before - point), np.tan(turn / 4)))
            point = point + reach * (after - point) / abs(after - point)
        rows.append((point, 0))
    return np.array([(point.real, point.imag, bulge) for point, bulge in rows])


def belt(centres: ndarray, radii: ndarray) -> ndarray:
    """Round circles whose complex centres go anticlockwise, as the outline of a link or a flange does."""
    steps = np.roll(centres, -1) - centres
    normals = (
        steps
        / abs(steps)
        * np.exp(-1j * np.arccos(((radii - np.roll(radii, -1)) / abs(steps)).clip(-0.9, 0.9)))
    )
    rows = []
    for centre, radius, arriving, leaving in zip(centres, radii, np.roll(normals, 1), normals):
        rows += [
            (centre + radius * arriving, np.tan(np.angle(leaving / arriving) % (2 * np.pi) / 4)),
            (centre + radius * leaving, 0),
        ]
    return np.array([(point.real, point.imag, bulge) for point, bulge in rows])


def sides_of(outline: ndarray) -> tuple[ndarray, ndarray, ndarray]:
    """The complex start, middle and end of each side."""
    start = outline[:, 0] + 1j * outline[:, 1]
    end = np.roll(start, -1)
    return start, (start + end) / 2 - 0.5j * outline[:, 2] * (end - start), end


def points_of(outline: ndarray) -> ndarray:
    """Complex points round it, four to a side."""
    start, middle, end = sides_of(outline)
    half = np.tan(np.arctan(outline[:, 2]) / 2)
    first, second = ((a + b) / 2 - 0.5j * half * (b - a) for a, b in ((start, middle), (middle, end)))
    return np.column_stack([start, first, middle, second]).ravel()


def encloses(ring: ndarray, points: ndarray) -> ndarray:
    """Which complex points lie within a ring of them."""
    a, b = ring - points[:, None], np.roll(ring, -1) - points[:, None]
    crossing = ((a.imag > 0) != (b.imag > 0)) & (((a.conj() * b).imag > 0) == (b.imag > a.imag))
    return crossing.sum(1) % 2 == 1
