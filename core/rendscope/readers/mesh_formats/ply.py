"""PLY, as text or in either byte order."""

import re
from collections import Counter
from pathlib import Path
from struct import Struct
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from numpy.lib.stride_tricks import sliding_window_view

from rendscope.errors import FormatError
from rendscope.ragged import spread
from rendscope.readers.files import as_plain_text
from rendscope.readers.mesh_formats.polygons import NOT_FACES, as_indices, strip, triangulated
from rendscope.readers.mesh_formats.text import numbers, tidied

_NAMES = "char uchar short ushort int uint float double int8 uint8 int16 uint16 int32 uint32 float32 float64"
_CODES = dict(zip(_NAMES.encode().split(), "bBhHiIfd" * 2)) | {b"int64": "q", b"uint64": "Q"}
_BYTE_ORDERS = {b"ascii": "=", b"binary_little_endian": "<", b"binary_big_endian": ">"}
_CUT_SHORT = "the file is cut short"


class _Property(NamedTuple):
    name: bytes
    value: Struct
    length: Struct | None  # only a list has one


class _Column(NamedTuple):
    """One property of all the rows of an element."""

    value: Struct
    starts: ndarray  # (rows,) in bytes
    counts: ndarray  # (rows,) of values


def read_ply(path: Path, skipped: Counter[str]) -> tuple[ndarray, ndarray]:
    body, elements = _elements(as_plain_text(path.read_bytes()))
    vertices = np.column_stack(
        [_values(body, elements[b"vertex"][axis]) for axis in (b"x", b"y", b"z")]
    ).astype(float)
    triangles = [np.zeros((0, 3), np.int64)]
    for name, columns in elements.items():
        if name in (b"face", b"tristrips") and columns:
            column = columns.get(b"vertex_indices") or columns[b"vertex_index"]
            corners = _values(body, column)
            if name == b"face":
                skipped[NOT_FACES] += int((column.counts < 3).sum())
                triangles.append(triangulated(vertices, corners, column.counts))
            else:
                runs = np.split(corners, np.union1d(np.flatnonzero(corners == -1), column.counts.cumsum()))
                triangles += [strip(as_indices(run[run != -1], len(vertices))) for run in runs]
    return vertices, np.vstack(triangles)


def _elements(data: bytes) -> tuple[bytes, dict[bytes, dict[bytes, _Column]]]:
    """The body, and where each element's properties are in it. A body of text becomes one of doubles."""
    if not data.lstrip().lower().startswith(b"ply") or not (
        end := re.search(rb"[\r\n]\s*end_header *", data)
    ):
        raise ValueError("no header")
    lines = [line.split() for line in data[: end.start()].splitlines()]
    (form,) = (words[1] for words in lines if words[:1] == [b"format"])
    # A binary body may itself begin with a line feed, so the header's first line tells how its lines end.
    body = data[end.end() + 1 + data.startswith(b"\r\n", end.end()) * data.startswith(b"\r\n", 3) :]
    if form == b"ascii":
        body = numbers(tidied(body)).tobytes()

    def packed(kind: bytes) -> Struct:
        return Struct(_BYTE_ORDERS[form] + ("d" if form == b"ascii" else _CODES[kind]))

    declared: list[tuple[bytes, int, list[_Property]]] = []
    for words in lines:
        match words:
            case [b"element", name, count]:
                declared.append((name, int(count), []))
            case [b"property", b"list", length, kind, name]:
                declared[-1][2].append(_Property(name, packed(kind), packed(length)))
            case [b"property", kind, name]:
                declared[-1][2].append(_Property(name, packed(kind), None))
    elements, at = {}, 0
    for name, rows, properties in declared:
        if rows and properties:
            elements[name], at = _columns(body, at, rows, properties)
    if body[at:].strip(b"\0\x1a \r\n"):
        raise ValueError("more than the header declares")
    return body, elements


def _columns(
    body: bytes, at: int, rows: int, properties: list[_Property]
) -> tuple[dict[bytes, _Column], int]:
    """The columns of the element that starts here, and where it ends."""
    if not 0 < rows <= len(body) - at:
        raise FormatError(_CUT_SHORT)
    # Most files have lists of one length, which places every row without a walk through them all.
    first, end = _walk(body, at, 1, properties)
    stride = end - at
    if at + rows * stride <= len(body):
        steps = stride * np.arange(rows)
        columns = {
            name: _Column(value, starts + steps, np.broadcast_to(counts, rows))
            for name, (value, starts, counts) in first.items()
        }
        lists = [(columns[name], length) for name, _, length in properties if length]
        if all(
            (_read(body, length, each.starts - length.size) == each.counts).all() for each, length in lists
        ):
            return columns, at + rows * stride
    return _walk(body, at, rows, properties)


def _walk(body: bytes, at: int, rows: int, properties: list[_Property]) -> tuple[dict[bytes, _Column], int]:
    places: list[int] = []
    for _ in range(rows):
        for _, value, length in properties:
            count = 1
            if length and at + length.size <= len(body):
                count, at = int(length.unpack_from(body, at)[0]), at + length.size
            elif length:
                raise FormatError(_CUT_SHORT)
            places += at, count
            at += count * value.size
            if count < 0 or at > len(body):
                raise FormatError("the file is damaged or cut short")
    table = np.array(places).reshape(rows, -1, 2).transpose(1, 2, 0)
    return {each.name: _Column(each.value, *column) for each, column in zip(properties, table)}, at


def _values(body: bytes, column: _Column) -> ndarray:
    row, place = spread(column.counts)
    return _read(body, column.value, column.starts[row] + place * column.value.size)


def _read(body: bytes, kind: Struct, starts: ndarray) -> ndarray:
    return sliding_window_view(np.frombuffer(body, np.uint8), kind.size)[starts].view(kind.format).ravel()
