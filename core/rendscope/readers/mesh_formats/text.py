"""Meshes that are written as text."""

import re
from collections.abc import Sequence

import numpy as np
from numpy import ndarray

from rendscope.readers.files import as_plain_text

_SPACES = bytes.maketrans(b"\r\t", b"\n ")


def tidied(data: bytes) -> bytes:
    """The text with lines that end in LF, no tabs and no comments."""
    text = as_plain_text(data).rstrip(b"\0\x1a").replace(b"\r\n", b"\n").translate(_SPACES)
    return re.sub(rb"#.*", b"", text)


def numbers(text: bytes) -> ndarray:
    """A program that follows its user's language writes decimal commas."""
    return np.fromstring(text.replace(b",", b"."), sep=" ") if text.strip() else np.zeros(0)


def rows_of(lines: Sequence[bytes]) -> tuple[ndarray, ndarray, ndarray]:
    """All the numbers on these lines, where each line's start among them, and how many each line has."""
    counts = np.array([len(line.split()) for line in lines], np.int64)
    if len(values := numbers(b" ".join(lines))) != counts.sum():
        raise ValueError("a word is no number")
    return values, np.cumsum(counts) - counts, counts


def points_on(lines: Sequence[bytes]) -> ndarray:
    """(N, 3): the first three numbers of each line. Weights, normals or colours may follow them."""
    values, starts, counts = rows_of(lines)
    if (counts < 3).any():
        raise ValueError("a vertex lacks a coordinate")
    return values[starts[:, None] + np.arange(3)]
