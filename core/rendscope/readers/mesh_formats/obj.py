"""Wavefront OBJ."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
from numpy import ndarray

from rendscope.errors import FormatError
from rendscope.readers.files import as_plain_text
from rendscope.readers.mesh_formats.polygons import NOT_FACES, is_closed, triangulated
from rendscope.readers.mesh_formats.text import points_on, rows_of, tidied

# As MeshLab, Open3D and the Stanford tools note it at the top.
_FACES_NOTED = rb"(?im)^# *(?:faces:|number of triangles:|face count =) *(\d+)"
_HEADER_BYTES = 1024
# So few triangles, which use every vertex, are no remnant of a solid.
_TYPED_BY_HAND = 3


def read_obj(path: Path, skipped: Counter[str]) -> tuple[ndarray, ndarray]:
    data = path.read_bytes()
    text = re.sub(
        rb"(?m)^ *[vflp] (?:.*\\ *\n+)+", lambda found: re.sub(rb"[\\\n]", b" ", found[0]), tidied(data)
    )
    statements = re.findall(rb"(?m)^ *(v|f|l|p|surf) +(.*)", text)
    keys = np.array([key for key, _ in statements], "S4")
    vertices, so_far = points_on([line for key, line in statements if key == b"v"]), np.cumsum(keys == b"v")

    def corners_of(*wanted: bytes) -> tuple[ndarray, ndarray]:
        """A negative number counts back from the last vertex before its own line."""
        lines = re.sub(rb"/\S*", b"", b"".join(line + b"\n" for key, line in statements if key in wanted))
        values, _, counts = rows_of(lines.split(b"\n")[:-1])
        return values + np.where(values < 0, np.repeat(so_far[np.isin(keys, wanted)], counts), -1), counts

    corners, counts = corners_of(b"f")
    triangles = triangulated(vertices, corners, counts)
    skipped[NOT_FACES] += int(np.isin(keys, [b"l", b"p"]).sum() + (counts < 3).sum())
    skipped["free-form surface"] += int((keys == b"surf").sum())
    unused = int(
        (~np.isin(np.arange(len(vertices)), np.r_[corners, corners_of(b"l", b"p")[0]].astype(int))).sum()
    )

    # An OBJ states no length, but one that is cut short stops within a line and lacks part of its surface.
    noted = re.search(_FACES_NOTED, as_plain_text(data[:_HEADER_BYTES]))
    too_few, last = noted and int(noted[1]) > len(triangles), text.rpartition(b"\n")[2].split()
    if last and _is_unfinished(last, unused):
        raise FormatError("the file is cut short")
    if (too_few or last or unused) and len(triangles) and not is_closed(vertices, triangles):
        if too_few or (last and unused):
            raise FormatError("the file is cut short")
        if unused:
            skipped["vertex on no face of an open surface, as in a file that is cut short"] += unused
        elif len(triangles) > _TYPED_BY_HAND:
            skipped["rest of an open surface, if the unended last line means that the file is cut short"] += 1
    return vertices, triangles


def _is_unfinished(words: list[bytes], unused: int) -> bool:
    """Whether a last line with no line break is less than a face, or the start of another object."""
    if words[0] == b"f":
        return len(words) < 4 or words[-1].count(b"/") < words[1].count(b"/")
    return unused > 0 and words[0] in (b"v", b"vt", b"vn")
