"""Geomview's OFF, with or without colours, normals and texture coordinates."""

import re
from collections import Counter
from pathlib import Path

from numpy import ndarray

from rendscope.errors import FormatError
from rendscope.ragged import spread
from rendscope.readers.mesh_formats.polygons import NOT_FACES, triangulated
from rendscope.readers.mesh_formats.text import points_on, rows_of, tidied

# The keyword may be missing, or run into the counts as it does in ModelNet.
_HEADER = rb"\s*(?:(?:ST)?C?N?C?OFF)?\s*(\d+) +(\d+).*"


def read_off(path: Path, skipped: Counter[str]) -> tuple[ndarray, ndarray]:
    text = tidied(path.read_bytes())
    if re.match(rb"\s*\w*OFF +BINARY", text):
        raise FormatError("this is a binary OFF; save it as text, or as PLY")
    if not (header := re.match(_HEADER, text)):
        raise ValueError("no header")
    points, faces = int(header[1]), int(header[2])
    lines = [line for line in text[header.end() :].splitlines() if line.strip()]
    if len(lines) < points + faces:
        raise FormatError("the file is cut short")
    vertices = points_on(lines[:points])
    values, starts, given = rows_of(lines[points : points + faces])
    counts = values[starts].astype(int)
    if ((counts < 0) | (counts >= given)).any():
        raise ValueError("a face lacks a corner")
    skipped[NOT_FACES] += int((counts < 3).sum())
    face, place = spread(counts)
    return vertices, triangulated(vertices, values[starts[face] + 1 + place], counts)
