"""The DXF reader. Coordinates are the world's, seen from +Z.

Each block is read once, in 3D, and then placed as arrays.
"""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from ezdxf import colors, units
from ezdxf.document import Drawing as Document
from ezdxf.lldxf.const import DXFError
from ezdxf.math import Vec3
from ezdxf.path import from_hatch
from ezdxf.xclip import XClip

from rendscope import limits
from rendscope.errors import FormatError, cause_of
from rendscope.geometry.curves import CurveBuilder
from rendscope.geometry.drawing import Drawing, Ink, Picture, Reference, Text
from rendscope.progress import Progress, watched
from rendscope.readers.dxf_blocks import (
    BY_BLOCK,
    BY_LAYER,
    LAYER,
    SHOWN_ONLY,
    Block,
    Mark,
    block_of,
    clipped,
    in_order,
    inheriting,
    joined,
    placed,
)
from rendscope.readers.dxf_document import block_name, drawn_space, find_external, open_quickly
from rendscope.readers.dxf_shapes import SHAPES, add_path
from rendscope.readers.dxf_text import readable, text_lines
from rendscope.readers.files import linked_bytes, picture_size
from rendscope.readers.ink import finish

_TEXTS = ("TEXT", "MTEXT", "ATTRIB", "ATTDEF")
_ANNOTATIONS = (
    "DIMENSION",
    "ARC_DIMENSION",
    "LARGE_RADIAL_DIMENSION",
    "LEADER",
    "MULTILEADER",
    "MLEADER",
    "ACAD_TABLE",
)
_COMPOUNDS = ("MLINE", "ACAD_PROXY_ENTITY")
_LEAST_CURVES = {"TEXT": limits.TEXT_WEIGHT, "MTEXT": limits.TEXT_WEIGHT}
_EXPANDED = "curves once every block is expanded"
_HEADER_BYTES = 1 << 18
_DEFAULT_WEIGHT, _MOST_WEIGHT = 25, 211  # hundredths of a millimetre
# Of feet, inches, yards and miles, which ezdxf does not convert.
_SURVEY_MM = {21: 1200e3 / 3937, 22: 100e3 / 3937, 23: 3600e3 / 3937, 24: 6336e6 / 3937}


def read_dxf(path: Path, progress: Progress) -> Drawing:
    skipped: Counter[str] = Counter()
    progress("Reading", 0)
    reader = _Reader((path,), skipped, {}, itertools.count(1), progress)
    document = reader.document
    chosen = [entity for entity in drawn_space(document) if entity.dxftype() != "VIEWPORT"]
    every = [entity for space in document.layouts for entity in space if entity.dxftype() != "VIEWPORT"]
    skipped["entity in paper space"] += reader.short_cut.count(every) - reader.short_cut.count(chosen)
    reader.check_size(chosen, 0)
    block = reader.read_block(watched(chosen, "Reading", progress), 0)

    layer_colours, hidden = np.array(reader.layer_colours), np.array(reader.hidden)

    def resolve(layer: Any, colour: Any) -> Any:
        return np.where(colour == BY_LAYER, layer_colours[layer], np.maximum(colour, 0))

    source, layer, colour, weight, filled, shown_only = block.columns.T
    ink = Ink(
        block.curves.transformed(np.eye(2, 4)),
        source,
        layer,
        resolve(layer, colour),
        weight,
        np.where(filled, source, -1),
    )
    skipped["curve on a hidden layer"] += int(hidden[layer].sum())
    texts, pictures = [], []
    for mark in block.marks:
        if hidden[mark.layer]:
            continue
        anchor, u, v = mark.frame[:, :2]
        if isinstance(mark.content, bytes):
            pictures.append(Picture(mark.content, np.column_stack([u, v, anchor]), mark.layer))
        elif mark.content.strip():
            shade = int(resolve(mark.layer, mark.colour))
            texts.append(Text(mark.content, complex(*anchor), complex(*u), mark.align, mark.layer, shade))
    analysed, annotation = (ink[~hidden[layer] & (shown_only == flag)] for flag in (0, 1))
    scale = _mm_per_unit(document, path)
    drawing = Drawing(
        analysed, annotation, block.sources, reader.layers, False, scale, texts, pictures, skipped
    )
    # A reference on a layer that is off still shows what it holds on other layers.
    references = [
        reference
        for reference, layer in block.references
        if not hidden[layer] or reference.source in drawing.curves_of
    ]
    return finish(replace(drawing, references=references, externals=reader.externals))


def _mm_per_unit(document: Document, path: Path) -> float | None:
    with path.open("rb") as file:  # for a file with no header, ezdxf makes one up
        code = document.header.get("$INSUNITS", 0) if b"$INSUNITS" in file.read(_HEADER_BYTES) else 0
    factor = (
        units.METER_FACTOR[code] if isinstance(code, int) and 0 < code < len(units.METER_FACTOR) else None
    )
    return float(f"{1000 / factor:.7g}") if factor else _SURVEY_MM.get(code)


def _colour(dxf: Any) -> int:
    if (true_colour := dxf.get("true_color")) is not None:
        return true_colour & 0xFFFFFF
    index = abs(dxf.color)
    # Colour 7 is black on paper.
    return {0: BY_BLOCK, 7: 0}.get(index, colors.DXF_DEFAULT_COLORS[index] if index < 256 else BY_LAYER)


def _cells(dxf: Any) -> list[int]:
    """The columns and rows of a reference that is an array."""
    sides = (dxf.column_count, dxf.column_spacing), (dxf.row_count, dxf.row_spacing)
    return [max(1, count) if step else 1 for count, step in sides]


class _Reader:
    def __init__(
        self,
        paths: tuple[Path, ...],
        skipped: Counter[str],
        externals: dict[str, Path | None],
        opened: Iterator[int],
        progress: Progress,
    ) -> None:
        """`paths` lead from the drawing that was opened, through external references, to this one."""
        self.paths, self.skipped, self.externals, self.progress = paths, skipped, externals, progress
        self.opened = opened  # counts the external references of all the readers
        self.document, self.short_cut = open_quickly(paths[-1], skipped, progress)
        self.layers: list[str] = []
        self.layer_colours: list[int] = []
        self.hidden: list[bool] = []
        self.frozen: list[bool] = []
        self._layer_pens: list[tuple[int, str]] = []
        # How many lengths of dash each line type has. A chain line has more than one.
        self._dashes = {
            kind.dxf.name.lower(): len(set(kind.simplified_line_pattern()[::2]))
            for kind in self.document.linetypes
        }
        self._layer_numbers: dict[str, int] = {}
        self._blocks: dict[str, Block | None] = {}
        self._sizes: dict[str, int] = {}
        self.layer("0")

    def layer(self, name: str) -> int:
        key = name.lower()
        if key not in self._layer_numbers:
            self._layer_numbers[key] = len(self.layers)
            entry = self.document.layers.get(name) if self.document.layers.has_entry(name) else None
            self.layers.append(readable(entry.dxf.name if entry else name))
            self.layer_colours.append(max(0, _colour(entry.dxf)) if entry else 0)
            self._layer_pens.append((entry.dxf.lineweight, entry.dxf.linetype.lower()) if entry else (-1, ""))
            self.frozen.append(bool(entry and entry.is_frozen()))
            self.hidden.append(self.frozen[-1] or bool(entry and entry.is_off()))
        return self._layer_numbers[key]

    def _weight(self, dxf: Any, layer: int) -> int:
        own, kind = dxf.lineweight, dxf.linetype.lower()
        inherited, inherited_kind = self._layer_pens[layer]
        dashes = self._dashes.get(inherited_kind if kind == "bylayer" else kind, 0)
        weight = min(own if own >= 0 else inherited if inherited >= 0 else _DEFAULT_WEIGHT, _MOST_WEIGHT)
        return 0 if dashes > 1 else max(1, weight // (1 + dashes))

    @contextmanager
    def _forgiving(self, entity: Any) -> Iterator[None]:
        """One malformed entity costs only itself."""
        try:
            yield
        except (DXFError, ValueError, ArithmeticError, IndexError, TypeError, AttributeError):
            self.skipped[f"damaged {entity.dxftype()}"] += 1

    def read_block(self, entities: Iterable[Any], depth: int, handle: str | None = None) -> Block:
        """With a `handle`, the entities are the parts of the one entity that has it."""
        limits.check(depth, limits.NESTING, "levels of nesting")
        curves, counts, rows = CurveBuilder(3), [], []
        sources: list[str] = []
        marks: list[Mark] = []
        plain: list[Block] = []
        inner: list[Block] = []
        positions: list[int] = []
        plain_positions: list[int] = []
        total = position = 0
        for entity in entities:
            kind, dxf, before = entity.dxftype(), entity.dxf, len(curves)
            if not dxf.is_supported("layer"):
                self.skipped[kind] += 1
                continue
            if dxf.get("invisible"):
                continue
            layer, colour, name = self.layer(dxf.layer), _colour(dxf), handle or dxf.handle or ""
            position = self.short_cut.positions.get(dxf.handle, position + 1)
            hatch = kind in ("HATCH", "MPOLYGON")
            with self._forgiving(entity):
                if alike := self.short_cut.behind(entity):
                    if handle is not None:
                        raise ValueError("moved by ezdxf, without those that it stands for")
                    plain.append(block_of(alike, layer, colour, self._weight(dxf, layer)))
                    plain_positions += alike.positions
                    total, position = total + plain[-1].size, alike.positions[0]
                elif kind == "POLYLINE" and (entity.is_polygon_mesh or entity.is_poly_face_mesh):
                    self.skipped["POLYLINE mesh"] += 1
                elif kind in SHAPES:
                    SHAPES[kind](curves, entity)
                elif hatch:
                    for path in from_hatch(entity):
                        add_path(curves, path)
                elif kind in _TEXTS:
                    # In a block, an attribute's definition is only a template.
                    for text, anchor, u, align in text_lines(entity) if kind != "ATTDEF" or not depth else ():
                        marks.append(
                            Mark(text, np.array([anchor.xyz, u.xyz, (0, 0, 0)]), align, layer, colour)
                        )
                elif kind == "IMAGE":
                    marks += self._picture(entity, layer)
                elif kind == "INSERT" or kind in _ANNOTATIONS or kind in _COMPOUNDS:
                    inner.append(self._compound(entity, name, layer, colour, depth))
                    total += inner[-1].size
                    limits.check(total, limits.CURVES, _EXPANDED)
                elif kind != "POINT" or handle is None:  # a dimension's own points are never drawn
                    self.skipped[kind] += 1
            if len(curves) > before:
                counts.append(len(curves) - before)
                rows.append(
                    (
                        len(sources),
                        layer,
                        colour,
                        self._weight(dxf, layer),
                        hatch or kind in ("SOLID", "TRACE"),
                        hatch,
                    )
                )
                sources.append(name)
                positions.append(position)
        limits.check(total + len(curves), limits.CURVES, "curves")
        columns = np.array(rows, int).reshape(-1, 6).repeat(np.array(counts, int), axis=0)
        own = joined([Block(curves.build(), columns, sources, marks), *plain])
        return joined([in_order(own, positions + plain_positions) if plain else own, *inner])

    def _compound(self, entity: Any, name: str, layer: int, colour: int, depth: int) -> Block:
        if self._is_frozen(entity):
            self.skipped["block on a frozen layer"] += 1
            return self.read_block([], depth)
        if entity.dxftype() == "DIMENSION" and entity.get_geometry_block() is None:
            entity.render()  # some writers store only the measured points
        if entity.dxftype() != "INSERT":
            block = self.read_block(entity.virtual_entities(), depth + 1, name)
            block.columns[:, SHOWN_ONLY] |= entity.dxftype() in _ANNOTATIONS
            block.references.clear()  # arrowheads are no blocks that a person placed
            if not len(block.curves) and not block.marks:
                self.skipped[entity.dxftype()] += 1
            return inheriting(block, layer, colour)
        block = self._definition(entity.dxf.name, depth)
        clip = XClip(entity)
        if entity.has_extension_dict and clip.has_clipping_path and clip.is_clipping_enabled:
            block = clipped(block, clip)
        dxf, matrix = entity.dxf, np.array(list(entity.matrix44().rows())).T[:3]
        columns, rows = _cells(dxf)
        limits.check(columns * rows * max(1, block.size), limits.CURVES, _EXPANDED)
        # An array's spacing turns with the reference but is not scaled.
        way, ocs = Vec3.from_deg_angle(dxf.rotation), entity.ocs()
        steps = np.array(
            [ocs.to_wcs(way * dxf.column_spacing).xyz, ocs.to_wcs(way.orthogonal() * dxf.row_spacing).xyz]
        )
        shifts = np.indices((columns, rows)).reshape(2, -1).T @ steps
        parts = [placed(block, matrix, shifts, name)]
        if not entity.has_extension_dict or block.size:  # a clip can leave nothing
            parts[0].references.append((Reference(block_name(self.document, dxf.name), name, len(shifts)), 0))
        if entity.attribs:
            parts.append(self.read_block(entity.attribs, depth + 1))
        return inheriting(joined(parts), layer, colour)

    def check_size(self, entities: Iterable[Any], depth: int) -> int:
        """The curves that these expand to, as far as that is known without reading them. Expanding takes long."""
        limits.check(depth, limits.NESTING, "levels of nesting")
        total = 0
        for entity in entities:
            if alike := self.short_cut.behind(entity):
                total += len(alike.curves)
            elif (kind := entity.dxftype()) != "INSERT":
                total += len(entity) - 1 if kind == "LWPOLYLINE" else _LEAST_CURVES.get(kind, 1)
            elif entity.dxf.name and not entity.has_extension_dict and not self._is_frozen(entity):
                if (key := entity.dxf.name.lower()) not in self._sizes:
                    self._sizes[key] = 0  # `_definition` tells of a block that contains itself
                    self._sizes[key] = self.check_size(self.document.blocks.get(key) or [], depth + 1)
                total += math.prod(_cells(entity.dxf)) * max(1, self._sizes[key])
        limits.check(total, limits.CURVES, _EXPANDED)
        return total

    def _is_frozen(self, entity: Any) -> bool:
        return self.frozen[layer := self.layer(entity.dxf.layer)] and layer > 0

    def _definition(self, name: str, depth: int) -> Block:
        key = name.lower()
        if key not in self._blocks:
            self._blocks[key] = None
            layout: Any = self.document.blocks.get(name)
            if layout is None:
                self.skipped["block that is not in the file"] += 1
            external = self._external(layout, depth) if layout is not None and layout.block.is_xref else None
            self.check_size(layout or [], depth + 1)
            self._blocks[key] = external or self.read_block(layout or [], depth + 1)
        block = self._blocks[key]
        if block is None:
            raise FormatError(f"the block {readable(name)!r} contains itself")
        return block

    def _external(self, layout: Any, depth: int) -> Block | None:
        """Another drawing's model. Its layers are named `reference|layer`, and the host's table overrides them."""
        link = readable(layout.block.dxf.xref_path or layout.name)
        if layout.block.is_xref_overlay and len(self.paths) > 1:
            return None  # an overlay shows only in the drawing that holds it
        limits.check(next(self.opened), limits.EXTERNALS, "external references")
        try:
            path = find_external(link, self.paths)
            other = _Reader((*self.paths, path), self.skipped, self.externals, self.opened, self.progress)
        except (FormatError, OSError) as error:
            self.externals[link] = None
            self.skipped[f"external reference {link} ({cause_of(error)})"] += 1
            return None
        self.externals[link] = path
        document, number = other.document, [0]
        other.check_size(document.modelspace(), depth + 1)
        block = other.read_block(document.modelspace(), depth + 1)
        for own, name in list(enumerate(other.layers))[1:]:
            number.append(mine := self.layer(f"{layout.name}|{name}"))
            if not self.document.layers.has_entry(f"{layout.name}|{name}"):
                self.layer_colours[mine], self.hidden[mine] = other.layer_colours[own], other.hidden[own]
        block.columns[:, LAYER] = np.array(number)[block.columns[:, LAYER]]
        base = np.array(Vec3(document.header.get("$INSBASE", (0, 0, 0))).xyz)
        return Block(
            block.curves.transformed(np.column_stack([np.eye(3), -base])),
            block.columns,
            block.sources,
            [
                m._replace(layer=number[m.layer], frame=m.frame - np.outer([1, 0, 0], base))
                for m in block.marks
            ],
            [(reference, number[layer]) for reference, layer in block.references],
        )

    def _picture(self, entity: Any, layer: int) -> list[Mark]:
        data, dxf = (
            linked_bytes(self.paths[-1].parent, readable(entity.image_def.dxf.filename), self.skipped),
            entity.dxf,
        )
        if data is None or not picture_size(data, self.skipped):
            return []
        across, up = dxf.u_pixel * dxf.image_size.x, dxf.v_pixel * dxf.image_size.y
        return [Mark(data, np.array([(dxf.insert + up).xyz, across.xyz, (-up).xyz]), (0, 0), layer, 0)]
