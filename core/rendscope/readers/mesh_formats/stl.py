"""STL, binary or text."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
from numpy import ndarray

from rendscope import limits
from rendscope.errors import FormatError
from rendscope.readers.files import as_plain_text
from rendscope.readers.mesh_formats.polygons import triangulated
from rendscope.readers.mesh_formats.text import numbers

_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
_HEADER_BYTES = 84


def read_stl(path: Path, skipped: Counter[str]) -> tuple[ndarray, ndarray]:
    data = path.read_bytes()
    stated = int.from_bytes(data[80:_HEADER_BYTES], "little")
    held, spare = divmod(len(data) - _HEADER_BYTES, _FACET.itemsize)
    # A binary file's header may begin with "solid" too.
    if (held, spare) != (stated, 0) and re.search(rb"(?i)outer\s+loop", as_plain_text(data[:2048])):
        return _from_text(as_plain_text(data).lower())
    # Some programs pad the file, and some that write it as a stream never go back to set the count.
    count = (
        held
        if stated < held and not spare and data[_HEADER_BYTES + stated * _FACET.itemsize :].strip(b"\0")
        else stated
    )
    if count > held:
        raise ValueError("fewer facets than it states")
    limits.check(count, limits.TRIANGLES, "triangles")
    corners = np.frombuffer(data, _FACET, count, _HEADER_BYTES)["corners"]
    return corners.reshape(-1, 3), np.arange(3 * count).reshape(-1, 3)


def _from_text(text: bytes) -> tuple[ndarray, ndarray]:
    if not re.search(rb"end *solid", text[max(0, text.rfind(b"outer loop"), text.rfind(b"endloop")) :]):
        raise FormatError("the file is cut short")
    loops = re.findall(rb"(?s)outer\s+loop(.*?)(?:end *loop|\Z)", text)
    vertices = numbers(b" ".join(loops).replace(b"vertex", b" ")).reshape(-1, 3)
    counts = np.array([loop.count(b"vertex") for loop in loops])
    if counts.sum() != len(vertices):
        raise ValueError("a vertex lacks a coordinate")
    return vertices, triangulated(vertices, np.arange(len(vertices)), counts)
