"""A short cut for the entities that make up most of a large DXF file: lines, arcs, circles and polylines.

They go straight from the text to curves, several times faster than through ezdxf and in far less memory. Of those
that share a block, a layer and an appearance, one is passed on to ezdxf to stand for the rest, so all that is not
geometry is still decided in one place. So is any entity that is at all unusual.
"""

import math
import secrets
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, TextIO

from ezdxf.lldxf.types import DXFTag
from ezdxf.math import OCS, Vec3

from rendscope import limits
from rendscope.geometry.curves import CurveBuilder
from rendscope.readers.dxf_shapes import SHAPES, WORLD, add_arc, add_bulged

Entity = tuple[list[int], list[str]]  # its tags' codes and values
Tags = dict[int, str]

UNSUITED = (ValueError, LookupError, ArithmeticError)
_CHUNK_LETTERS = 1 << 18
_APPEARANCE = (330, 8, 6, 62, 420, 370, 60)  # owner, layer, line type, colour, true colour, weight, invisible
_PARTS = ("VERTEX", "SEQEND")
_COMMENT = 999
_SPARE_HANDLES = 0xF0000000
# ezdxf copies and moves the entities of the blocks that draw dimensions, tables and arrowheads, so it needs them all.
# These blocks are small, or have such names.
_SMALL_BLOCK, _DRAWN_BY_EZDXF = 200, ("*D", "*T")


@dataclass
class Alike:
    """Entities that differ only in their geometry."""

    curves: CurveBuilder = field(default_factory=lambda: CurveBuilder(3))
    names: list[str] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)  # the number of curves after each entity
    positions: list[int] = field(default_factory=list)  # in the file


class ShortCut:
    def __init__(self) -> None:
        self._mark = f"R{secrets.token_hex(8)}"  # a name for extended data that no file has
        self._groups: list[Alike] = []
        self.positions: dict[str, int] = {}  # in the file, of the entities that go to ezdxf, by handle

    def behind(self, entity: Any) -> Alike | None:
        """The entities that this one stands for, itself included."""
        if entity.xdata is None or not entity.has_xdata(self._mark):
            return None
        return self._groups[entity.get_xdata(self._mark)[0].value]

    def count(self, entities: Iterable[Any]) -> int:
        """How many these are in the file."""
        return sum(len(alike.names) if (alike := self.behind(entity)) else 1 for entity in entities)

    def tags(self, text: TextIO, report: Callable[[], None]) -> Iterator[DXFTag]:
        """What is left of the file for ezdxf. Raises one of `UNSUITED` if ezdxf must have all of it."""
        groups: dict[tuple[str | None, ...], Alike] = {}
        first, total = math.inf, 0
        for position, entity in enumerate(_entities(text, report)):
            codes, values = entity
            kind = values[0]
            if position > first and (tags := _plain_tags(entity)):
                appearance = tuple(map(tags.get, _APPEARANCE))
                if (alike := groups.get(appearance)) is None:
                    alike = groups[appearance] = Alike()
                    yield from self._stand_in(tags, alike)
                before = len(alike.curves)
                _SHAPES[kind](alike.curves, entity, tags)
                alike.names.append(tags.get(5) or f"#{position}")
                alike.positions.append(position)
                alike.ends.append(len(alike.curves))
                total += alike.ends[-1] - before
                limits.check(total, limits.CURVES, "curves")
                continue
            if kind in ("SECTION", "BLOCK", "ENDBLK"):
                groups, name = {}, values[codes.index(2)].upper() if 2 in codes else ""
                if kind == "BLOCK" and not name.startswith(_DRAWN_BY_EZDXF):
                    first = position + _SMALL_BLOCK
                else:
                    first = position if name == "ENTITIES" else math.inf
            if 5 not in codes and kind in SHAPES:
                codes, values = [0, 5, *codes[1:]], [kind, f"{_SPARE_HANDLES + position:X}", *values[1:]]
            if 5 in codes:
                self.positions[values[codes.index(5)]] = position
            yield from map(DXFTag, codes, values)
            if kind == "EOF":
                return

    def _stand_in(self, tags: Tags, alike: Alike) -> Iterator[DXFTag]:
        self._groups.append(alike)
        yield DXFTag(0, "LINE")
        yield from (DXFTag(code, tags[code]) for code in (5, *_APPEARANCE) if code in tags)
        yield from (DXFTag(1001, self._mark), DXFTag(1071, len(self._groups) - 1))


def _entities(text: TextIO, report: Callable[[], None]) -> Iterator[Entity]:
    """The tags from each code 0 to the next. A POLYLINE takes in its vertices."""
    codes: list[int] = []
    values: list[str] = []
    while chunk := text.read(_CHUNK_LETTERS):
        report()
        chunk = chunk.rstrip() if len(chunk) < _CHUNK_LETTERS else chunk + text.readline()
        lines = chunk.removesuffix("\n").split("\n")
        if len(lines) % 2:
            lines.append(text.readline().removesuffix("\n"))
        known = len(codes)
        codes += map(int, lines[::2])
        values += lines[1::2]
        if _COMMENT in codes[known:]:
            values[known:] = [value for code, value in zip(codes[known:], values[known:]) if code != _COMMENT]
            codes[known:] = [code for code in codes[known:] if code != _COMMENT]
        starts = [0]
        starts += [
            at for at in range(max(1, known), len(codes)) if not codes[at] and values[at] not in _PARTS
        ]
        for start, end in pairwise(starts):
            yield codes[start:end], values[start:end]
        del codes[: starts[-1]], values[: starts[-1]]
    if codes:
        yield codes, values


def _parts(entity: Entity) -> list[Tags]:
    codes, values = entity
    starts = [at for at, code in enumerate(codes) if not code]
    return [dict(zip(codes[a:b], values[a:b])) for a, b in pairwise([*starts, len(codes)])]


def _point(tags: Tags, code: int) -> tuple[float, float, float]:
    return float(tags[code]), float(tags[code + 10]), float(tags.get(code + 20, 0))


def _ocs(tags: Tags) -> OCS:
    return OCS(Vec3(_point(tags, 210))) if 210 in tags else WORLD


def _line(curves: CurveBuilder, entity: Entity, tags: Tags) -> None:
    curves.line(_point(tags, 10), _point(tags, 11))


def _arc(curves: CurveBuilder, entity: Entity, tags: Tags) -> None:
    angles = (float(tags[50]), float(tags[51])) if tags[0] == "ARC" else (0, 360)
    add_arc(curves, _ocs(tags), Vec3(_point(tags, 10)), float(tags[40]), *angles)


def _lwpolyline(curves: CurveBuilder, entity: Entity, tags: Tags) -> None:
    points: list[list[float]] = []
    for code, value in zip(*entity):
        if code == 10:
            points.append([float(value), 0, 0])
        elif code == 20:
            points[-1][1] = float(value)
        elif code == 42:
            points[-1][2] = float(value)
    add_bulged(curves, _ocs(tags), points, float(tags.get(38, 0)), bool(int(tags.get(70, 0)) & 1))


def _polyline(curves: CurveBuilder, entity: Entity, tags: Tags) -> None:
    points = [(float(at[10]), float(at[20]), float(at.get(42, 0))) for at in _parts(entity)[1:-1]]
    add_bulged(curves, _ocs(tags), points, float(tags.get(30, 0)), bool(int(tags.get(70, 0)) & 1))


_SHAPES = {"LINE": _line, "ARC": _arc, "CIRCLE": _arc, "LWPOLYLINE": _lwpolyline, "POLYLINE": _polyline}


def _plain_tags(entity: Entity) -> Tags | None:
    """The entity's own tags, if the short cut can take it."""
    codes, values = entity
    if values[0] not in _SHAPES:
        return None
    if values[0] != "POLYLINE":
        tags = dict(zip(codes, values))
        usual = tags[0] == values[0] and (38 not in tags or tags[0] == "LWPOLYLINE")
    else:
        tags, *rest = _parts(entity)
        # Flags other than closed (1) and unbroken dashes (128) make it fitted, 3D or a mesh.
        usual = bool(rest) and rest[-1][0] == "SEQEND" and not int(tags.get(70, 0)) & ~129 and 38 not in tags
        usual = usual and not any(int(vertex.get(70, 0)) for vertex in rest)
    # Code 67 puts it in paper space, 101 embeds another object, and 38 is the elevation of the oldest files.
    return tags if usual and 101 not in tags and not int(tags.get(67, 0)) else None
