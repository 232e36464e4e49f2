"""The reader of DXF, and of DWG once that is converted. Coordinates are the world's, seen from +Z.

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
from ezdxf.lldxf.const import DXFError
from ezdxf.math import Vec3
from ezdxf.path import from_hatch
from ezdxf.proxygraphic import ProxyGraphicError
from ezdxf.xclip import XClip

from rendscope import limits
from rendscope.errors import FormatError, cause_of
from rendscope.geometry.curves import CurveBuilder
from rendscope.geometry.drawing import Drawing, Ink, Picture, Reference, Text
from rendscope.progress import Progress, watched
from rendscope.readers.dwg import as_dxf
from rendscope.readers.dxf_blocks import (
    APPEARANCE,
    FILLED,
    SHOWN_ONLY,
    SOURCE,
    Block,
    Mark,
    block_of,
    clipped,
    in_order,
    inheriting,
    joined,
    placed,
    restyled,
)
from rendscope.readers.dxf_document import block_name, drawn_spaces, find_external, open_quickly
from rendscope.readers.dxf_header import mm_per_unit
from rendscope.readers.dxf_pens import Appearance, Layers, renumbered
from rendscope.readers.dxf_proxies import as_proxy, graphics_of, is_annotation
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
_PROXY = "ACAD_PROXY_ENTITY"
_DAMAGE = (DXFError, ProxyGraphicError, ValueError, ArithmeticError, IndexError, TypeError, AttributeError)
_LEAST_CURVES = {"TEXT": limits.TEXT_WEIGHT, "MTEXT": limits.TEXT_WEIGHT}
_EXPANDED = "curves once every block is expanded"


def read_dxf(path: Path, progress: Progress) -> Drawing:
    skipped: Counter[str] = Counter()
    progress("Reading", 0)
    reader = _Reader((path,), skipped, {}, itertools.count(1), progress)
    document = reader.document
    first, *others = drawn_spaces(document)
    skipped["sheet after the first, in a drawing whose model is empty"] += len(others)
    chosen = [entity for entity in first if entity.dxftype() != "VIEWPORT"]
    every = [entity for space in document.layouts for entity in space if entity.dxftype() != "VIEWPORT"]
    skipped["entity in paper space"] += reader.short_cut.count(every) - reader.short_cut.count(chosen)
    reader.check_size(chosen, 0)
    block = reader.read_block(watched(chosen, "Reading", progress), 0)

    layers, columns = reader.layers, block.columns
    source, layer, hidden = columns[:, SOURCE], columns[:, APPEARANCE][:, 0], np.array(layers.hidden)
    colour, weight, dashed = layers.resolved(columns[:, APPEARANCE])
    area = np.where(columns[:, FILLED], source, -1)
    ink = Ink(block.curves.transformed(np.eye(2, 4)), source, layer, colour, weight, area, dashed)
    skipped["curve on a hidden layer"] += int(hidden[layer].sum())
    texts, pictures = [], []
    colours = layers.resolved(np.array([mark.appearance for mark in block.marks], int).reshape(-1, 4))[0]
    for mark, colour in zip(block.marks, colours.tolist()):
        if hidden[own := mark.appearance.layer]:
            continue
        anchor, u, v = mark.frame[:, :2]
        if isinstance(mark.content, bytes):
            pictures.append(Picture(mark.content, np.column_stack([u, v, anchor]), own))
        elif mark.content.strip():
            texts.append(Text(mark.content, complex(*anchor), complex(*u), mark.align, own, colour))
    analysed, annotation = (ink[~hidden[layer] & (columns[:, SHOWN_ONLY] == flag)] for flag in (0, 1))
    scale = reader.mm_per_unit
    drawing = Drawing(
        analysed, annotation, block.sources, layers.names, False, scale, texts, pictures, skipped
    )
    # A reference on a layer that is off still shows what it holds on other layers.
    references = [
        reference
        for reference, layer in block.references
        if not hidden[layer] or reference.source in drawing.curves_of
    ]
    return finish(replace(drawing, references=references, externals=reader.externals))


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
        with as_dxf(paths[-1], skipped, progress) as file:
            self.document, self.short_cut = open_quickly(file, skipped, progress)
            self.mm_per_unit = mm_per_unit(self.document, file)
        self.layers = Layers(self.document)
        self._blocks: dict[str, Block | None] = {}
        self._sizes: dict[str, int] = {}

    @contextmanager
    def _forgiving(self, kind: str) -> Iterator[None]:
        """One malformed entity costs only itself."""
        try:
            yield
        except _DAMAGE:
            self.skipped[f"damaged {kind}"] += 1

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
            kind, before = entity.dxftype(), len(curves)
            if not entity.dxf.is_supported("invisible") and (entity := as_proxy(entity)) is None:
                self.skipped[kind] += 1
                continue
            dxf = entity.dxf
            if dxf.get("invisible"):
                continue
            appearance, name = self.layers.appearance(dxf), handle or dxf.handle or ""
            position = self.short_cut.positions.get(dxf.handle, position + 1)
            hatch = kind in ("HATCH", "MPOLYGON")
            with self._forgiving(kind):
                if alike := self.short_cut.behind(entity):
                    if handle is not None:
                        raise ValueError("moved by ezdxf, without those that it stands for")
                    plain.append(block_of(alike, appearance))
                    plain_positions += alike.positions
                    total, position = total + plain[-1].size, alike.positions[0]
                elif kind in SHAPES:
                    SHAPES[kind](curves, entity)
                elif hatch:
                    for path in from_hatch(entity):
                        add_path(curves, path)
                elif kind in _TEXTS:
                    # In a block, an attribute's definition is only a template.
                    for text, anchor, u, align in text_lines(entity) if kind != "ATTDEF" or not depth else ():
                        marks.append(Mark(text, np.array([anchor.xyz, u.xyz, (0, 0, 0)]), align, appearance))
                elif kind == "IMAGE":
                    marks += self._picture(entity, appearance)
                elif kind in ("INSERT", "MLINE", *_ANNOTATIONS) or entity.dxftype() == _PROXY:
                    inner.append(self._compound(entity, kind, name, appearance, depth))
                    total += inner[-1].size
                    limits.check(total, limits.CURVES, _EXPANDED)
                elif kind != "POINT" or handle is None:  # a dimension's own points are never drawn
                    self.skipped[kind] += 1
            if len(curves) > before:
                counts.append(len(curves) - before)
                rows.append((len(sources), hatch or kind in ("SOLID", "TRACE"), hatch, *appearance))
                sources.append(name)
                positions.append(position)
        limits.check(total + len(curves), limits.CURVES, "curves")
        columns = np.array(rows, int).reshape(-1, 7).repeat(np.array(counts, int), axis=0)
        own = joined([Block(curves.build(), columns, sources, marks), *plain])
        return joined([in_order(own, positions + plain_positions) if plain else own, *inner])

    def _compound(self, entity: Any, kind: str, name: str, appearance: Appearance, depth: int) -> Block:
        if self._is_frozen(entity):
            self.skipped["block on a frozen layer"] += 1
            return self.read_block([], depth)
        if kind == "DIMENSION" and entity.get_geometry_block() is None:
            entity.render()  # some writers store only the measured points
        if kind != "INSERT":
            is_proxy = entity.dxftype() == _PROXY
            block = self.read_block(
                graphics_of(entity) if is_proxy else entity.virtual_entities(), depth + 1, name
            )
            block.columns[:, SHOWN_ONLY] |= is_annotation(kind) if is_proxy else kind in _ANNOTATIONS
            block.references.clear()  # arrowheads are no blocks that a person placed
            if not len(block.curves) and not block.marks:
                self.skipped[kind] += 1
            return inheriting(block, appearance)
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
        return inheriting(joined(parts), appearance)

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
        return self.layers.frozen[layer := self.layers.number(entity.dxf.layer)] and layer > 0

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
        document = other.document
        other.check_size(document.modelspace(), depth + 1)
        block = other.read_block(document.modelspace(), depth + 1)
        number = self.layers.adopt(other.layers, layout.name)
        base = np.array(Vec3(document.header.get("$INSBASE", (0, 0, 0))).xyz)
        return replace(
            restyled(block, lambda appearances: renumbered(appearances, number)),
            curves=block.curves.transformed(np.column_stack([np.eye(3), -base])),
            marks=[mark._replace(frame=mark.frame - np.outer([1, 0, 0], base)) for mark in block.marks],
        )

    def _picture(self, entity: Any, appearance: Appearance) -> list[Mark]:
        data, dxf = (
            linked_bytes(self.paths[-1].parent, readable(entity.image_def.dxf.filename), self.skipped),
            entity.dxf,
        )
        if data is None or not picture_size(data, self.skipped):
            return []
        across, up = dxf.u_pixel * dxf.image_size.x, dxf.v_pixel * dxf.image_size.y
        return [Mark(data, np.array([(dxf.insert + up).xyz, across.xyz, (-up).xyz]), (0, 0), appearance)]
