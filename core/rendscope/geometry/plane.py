"""Points of the plane as complex numbers, which makes turns and angles one operation."""

import numpy as np
from numpy import ndarray


def as_complex(points: ndarray) -> ndarray:
    """(..., 2) -> (...)."""
    return points[..., 0] + 1j * points[..., 1]


def as_points(z: ndarray) -> ndarray:
    """(...) -> (..., 2)."""
    return np.stack([z.real, z.imag], -1)


def unit(z: ndarray) -> ndarray:
    """Directions; zero stays zero."""
    return z / np.maximum(abs(z), 1e-300)


def turn(before: ndarray, after: ndarray) -> ndarray:
    """The signed angle from one direction to another."""
    return np.angle(after * before.conj())


def similarity(factor: complex = 1, shift: complex = 0, mirror: bool = False) -> ndarray:
    """The matrix (2, 3) of z -> factor z + shift, where z is first mirrored in the x axis if asked."""
    return as_points(np.array([factor, factor * (-1j if mirror else 1j), shift], complex)).T
