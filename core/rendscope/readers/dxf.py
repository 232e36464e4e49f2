"""The DXF reader. Coordinates are the world's, seen from +Z.

Each block is read once, in 3D, and then placed as arrays.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
from ezdxf import colors, units
from ezdxf.document import Drawing as Document
from ezdxf.lldxf.const import DXFError
from ezdxf.math import Vec3
from ezdxf.path import from_hatch
from ezdxf.xclip import XClip
from numpy import ndarray

from rendscope import limits
from rendscope.errors import FormatError, cause_of
from rendscope.geometry.curves import CurveBuilder, Curves
from rendscope.geometry.drawing import Drawing, Ink, Picture, Reference, Text
from rendscope.progress import Progress, watched
from rendscope.ragged import spread
from rendscope.readers.dxf_document import block_name, drawn_space, find_external, open_quickly
from rendscope.readers.dxf_plain import Alike
from rendscope.readers.dxf_shapes import SHAPES, add_path
from rendscope.readers.dxf_text import readable, text_lines
from rendscope.readers.files import linked_bytes, picture_size
from rendscope.readers.ink import clip_ink, finish

_BY_LAYER, _BY_BLOCK = -1, -2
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
# The columns that each curve carries through its blocks. Layer 0 is the layer "0".
_SOURCE, _LAYER, _COLOUR, _WEIGHT, _FILLED, _SHOWN_ONLY = range(6)
_DEFAULT_WEIGHT = 25  # hundredths of a millimetre
# Of feet, inches, yards and miles, which ezdxf does not convert.
_SURVEY_MM = {21: 1200e3 / 3937, 22: 100e3 / 3937, 23: 3600e3 / 3937, 24: 6336e6 / 3937}


class _Mark(NamedTuple):
    """A line of text or a picture, placed by an anchor and two vectors from it."""

    content: str | bytes
    frame: ndarray  # (3, 3)
    align: tuple[float, float]
    layer: int
    colour: int


@dataclass
class _Block:
    curves: Curves
    columns: ndarray  # (N, 6)
    sources: list[str]
    marks: list[_Mark] = field(default_factory=list)
    references: list[tuple[Reference, int]] = field(default_factory=list)  # each with its layer

    @property
    def size(self) -> int:
        return max(len(self.curves) + limits.TEXT_WEIGHT * len(self.marks), len(self.references))


def read_dxf(path: Path, progress: Progress) -> Drawing:
    skipped: Counter[str] = Counter()
    progress("Reading", 0)
    reader = _Reader((path,), skipped, {}, itertools.count(1), progress)
    document = reader.document
    chosen = [entity for entity in drawn_space(document) if entity.dxftype() != "VIEWPORT"]
    every = [entity for space in document.layouts for entity in space if entity.dxftype() != "VIEWPORT"]
    skipped["entity in paper space"] += reader.short_cut.count(every) - reader.short_cut.count(chosen)
    block = reader.read_block(watched(chosen, "Reading", progress), 0)

    layer_colours, hidden = np.array(reader.layer_colours), np.array(reader.hidden)

    def resolve(layer: Any, colour: Any) -> Any:
        return np.where(colour == _BY_LAYER, layer_colours[layer], np.maximum(colour, 0))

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
    scale = _mm_per_unit(document)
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


def _mm_per_unit(document: Document) -> float | None:
    # R12 has no units; ezdxf fills in a default of its own.
    code = document.header.get("$INSUNITS", 0) if (document.loaded_dxfversion or "") > "AC1009" else 0
    factor = (
        units.METER_FACTOR[code] if isinstance(code, int) and 0 < code < len(units.METER_FACTOR) else None
    )
    return float(f"{1000 / factor:.7g}") if factor else _SURVEY_MM.get(code)


def _colour(dxf: Any) -> int:
    if (true_colour := dxf.get("true_color")) is not None:
        return true_colour & 0xFFFFFF
    index = abs(dxf.color)
    # Colour 7 is black on paper.
    return {0: _BY_BLOCK, 7: 0}.get(index, colors.DXF_DEFAULT_COLORS[index] if index < 256 else _BY_LAYER)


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
        self._chain_lines = {
            kind.dxf.name.lower()
            for kind in self.document.linetypes
            if len(set(kind.simplified_line_pattern()[::2])) > 1
        }
        self._layer_numbers: dict[str, int] = {}
        self._blocks: dict[str, _Block | None] = {}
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
        if (inherited_kind if kind == "bylayer" else kind) in self._chain_lines:
            return 0
        return max(1, own if own >= 0 else inherited if inherited >= 0 else _DEFAULT_WEIGHT)

    @contextmanager
    def _forgiving(self, entity: Any) -> Iterator[None]:
        """One malformed entity costs only itself."""
        try:
            yield
        except (DXFError, ValueError, ArithmeticError, IndexError, TypeError, AttributeError):
            self.skipped[f"damaged {entity.dxftype()}"] += 1

    def read_block(self, entities: Iterable[Any], depth: int, handle: str | None = None) -> _Block:
        """With a `handle`, the entities are the parts of the one entity that has it."""
        limits.check(depth, limits.NESTING, "levels of nesting")
        curves, counts, rows = CurveBuilder(3), [], []
        sources: list[str] = []
        marks: list[_Mark] = []
        placed: list[_Block] = []
        total = 0
        for entity in entities:
            kind, dxf, before = entity.dxftype(), entity.dxf, len(curves)
            if not dxf.is_supported("layer"):
                self.skipped[kind] += 1
                continue
            if dxf.get("invisible"):
                continue
            layer, colour, name = self.layer(dxf.layer), _colour(dxf), handle or dxf.handle or ""
            hatch = kind in ("HATCH", "MPOLYGON")
            with self._forgiving(entity):
                if alike := self.short_cut.behind(entity):
                    if handle is not None:
                        raise ValueError("moved by ezdxf, without those that it stands for")
                    placed.append(_block_of(alike, layer, colour, self._weight(dxf, layer)))
                    total += placed[-1].size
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
                            _Mark(text, np.array([anchor.xyz, u.xyz, (0, 0, 0)]), align, layer, colour)
                        )
                elif kind == "IMAGE":
                    marks += self._picture(entity, layer)
                elif kind == "INSERT" or kind in _ANNOTATIONS or kind in _COMPOUNDS:
                    placed.append(self._compound(entity, name, layer, colour, depth))
                    total += placed[-1].size
                    limits.check(total, limits.CURVES, "curves once every block is expanded")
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
        limits.check(total + len(curves), limits.CURVES, "curves")
        columns = np.array(rows, int).reshape(-1, 6).repeat(np.array(counts, int), axis=0)
        return _joined([_Block(curves.build(), columns, sources, marks), *placed])

    def _compound(self, entity: Any, name: str, layer: int, colour: int, depth: int) -> _Block:
        if self._is_frozen(entity):
            self.skipped["block on a frozen layer"] += 1
            return self.read_block([], depth)
        if entity.dxftype() == "DIMENSION" and entity.get_geometry_block() is None:
            entity.render()  # some writers store only the measured points
        if entity.dxftype() != "INSERT":
            block = self.read_block(entity.virtual_entities(), depth + 1, name)
            block.columns[:, _SHOWN_ONLY] |= entity.dxftype() in _ANNOTATIONS
            block.references.clear()  # arrowheads are no blocks that a person placed
            if not len(block.curves) and not block.marks:
                self.skipped[entity.dxftype()] += 1
            return _inheriting(block, layer, colour)
        # Expanding the inner blocks of one that is too large would take long.
        limits.check(
            self._least_size(entity.dxf.name, depth), limits.CURVES, "curves once every block is expanded"
        )
        block = self._definition(entity.dxf.name, depth)
        clip = XClip(entity)
        if entity.has_extension_dict and clip.has_clipping_path and clip.is_clipping_enabled:
            block = _clipped(block, clip)
        dxf, matrix = entity.dxf, np.array(list(entity.matrix44().rows())).T[:3]
        columns, rows = (
            max(1, count) if step else 1
            for count, step in ((dxf.column_count, dxf.column_spacing), (dxf.row_count, dxf.row_spacing))
        )
        size = max(1, block.size)
        limits.check(columns * rows * size, limits.CURVES, "curves once every block is expanded")
        # An array's spacing turns with the reference but is not scaled.
        way, ocs = Vec3.from_deg_angle(dxf.rotation), entity.ocs()
        steps = np.array(
            [ocs.to_wcs(way * dxf.column_spacing).xyz, ocs.to_wcs(way.orthogonal() * dxf.row_spacing).xyz]
        )
        shifts = np.indices((columns, rows)).reshape(2, -1).T @ steps
        parts = [_placed(block, matrix, shifts, name)]
        if not entity.has_extension_dict or block.size:  # a clip can leave nothing
            parts[0].references.append((Reference(block_name(self.document, dxf.name), name, len(shifts)), 0))
        if entity.attribs:
            parts.append(self.read_block(entity.attribs, depth + 1))
        return _inheriting(_joined(parts), layer, colour)

    def _least_size(self, name: str, depth: int) -> int:
        """The entities in a block and in those that it places, as far as that is known without reading them."""
        if (key := name.lower()) not in self._sizes:
            limits.check(depth, limits.NESTING, "levels of nesting")
            self._sizes[key] = 0  # `_definition` tells of a block that contains itself
            entities = list(self.document.blocks.get(name) or [])
            self._sizes[key] = len(entities) + sum(
                self._least_size(each.dxf.name, depth + 1)
                for each in entities
                if each.dxftype() == "INSERT"
                and each.dxf.name
                and not each.has_extension_dict
                and not self._is_frozen(each)
            )
        return self._sizes[key]

    def _is_frozen(self, entity: Any) -> bool:
        return self.frozen[layer := self.layer(entity.dxf.layer)] and layer > 0

    def _definition(self, name: str, depth: int) -> _Block:
        key = name.lower()
        if key not in self._blocks:
            self._blocks[key] = None
            layout: Any = self.document.blocks.get(name)
            if layout is None:
                self.skipped["block that is not in the file"] += 1
            external = self._external(layout, depth) if layout is not None and layout.block.is_xref else None
            self._blocks[key] = external or self.read_block(layout or [], depth + 1)
        block = self._blocks[key]
        if block is None:
            raise FormatError(f"the block {readable(name)!r} contains itself")
        return block

    def _external(self, layout: Any, depth: int) -> _Block | None:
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
        block = other.read_block(document.modelspace(), depth + 1)
        for own, name in list(enumerate(other.layers))[1:]:
            number.append(mine := self.layer(f"{layout.name}|{name}"))
            if not self.document.layers.has_entry(f"{layout.name}|{name}"):
                self.layer_colours[mine], self.hidden[mine] = other.layer_colours[own], other.hidden[own]
        block.columns[:, _LAYER] = np.array(number)[block.columns[:, _LAYER]]
        base = np.array(Vec3(document.header.get("$INSBASE", (0, 0, 0))).xyz)
        return _Block(
            block.curves.transformed(np.column_stack([np.eye(3), -base])),
            block.columns,
            block.sources,
            [
                m._replace(layer=number[m.layer], frame=m.frame - np.outer([1, 0, 0], base))
                for m in block.marks
            ],
            [(reference, number[layer]) for reference, layer in block.references],
        )

    def _picture(self, entity: Any, layer: int) -> list[_Mark]:
        data, dxf = (
            linked_bytes(self.paths[-1].parent, readable(entity.image_def.dxf.filename), self.skipped),
            entity.dxf,
        )
        if data is None or not picture_size(data, self.skipped):
            return []
        across, up = dxf.u_pixel * dxf.image_size.x, dxf.v_pixel * dxf.image_size.y
        return [_Mark(data, np.array([(dxf.insert + up).xyz, across.xyz, (-up).xyz]), (0, 0), layer, 0)]


def _block_of(alike: Alike, layer: int, colour: int, weight: int) -> _Block:
    columns = np.tile([0, layer, colour, weight, 0, 0], (len(alike.curves), 1))
    columns[:, _SOURCE] = spread(np.diff(alike.ends, prepend=0))[0]
    return _Block(alike.curves.build(), columns, alike.names)


def _joined(blocks: list[_Block]) -> _Block:
    if len(blocks) == 1:
        return blocks[0]
    columns = np.concatenate([block.columns for block in blocks])
    first_sources = np.cumsum([0, *(len(block.sources) for block in blocks[:-1])])
    columns[:, _SOURCE] += first_sources.repeat([len(block.columns) for block in blocks])
    sources = [source for block in blocks for source in block.sources]
    marks = [mark for block in blocks for mark in block.marks]
    references = [reference for block in blocks for reference in block.references]
    return _Block(Curves.join([block.curves for block in blocks]), columns, sources, marks, references)


def _placed(block: _Block, matrix: ndarray, shifts: ndarray, handle: str) -> _Block:
    """A new copy of the block for each shift (C, 3), after the map `matrix` (3, 4)."""
    rows = np.tile(np.arange(len(block.curves)), len(shifts))
    curves = block.curves.transformed(matrix)[rows]
    curves.control[:] += shifts.repeat(len(block.curves), axis=0)[:, None]
    marks = [
        mark._replace(frame=mark.frame @ matrix[:, :3].T + np.outer([1, 0, 0], matrix[:, 3] + shift))
        for mark in block.marks
        for shift in shifts
    ]
    references = [
        (Reference(name, f"{handle}/{source}", copies * len(shifts)), layer)
        for (name, source, copies), layer in block.references
    ]
    sources = [f"{handle}/{source}" for source in block.sources]
    return _Block(curves, block.columns[rows], sources, marks, references)


def _inheriting(block: _Block, layer: int, colour: int) -> _Block:
    """What is on layer 0 takes its reference's layer, and what is coloured by block takes its colour."""
    block.columns[block.columns[:, _LAYER] == 0, _LAYER] = layer
    block.columns[block.columns[:, _COLOUR] == _BY_BLOCK, _COLOUR] = colour
    block.marks = [
        mark._replace(layer=mark.layer or layer, colour=colour if mark.colour == _BY_BLOCK else mark.colour)
        for mark in block.marks
    ]
    block.references = [(reference, own or layer) for reference, own in block.references]
    return block


def _clipped(block: _Block, clip: XClip) -> _Block:
    path = clip.get_block_clipping_path()
    corners = [(point.x, point.y) for point in path.inner_polygon()]
    region = shapely.LineString(corners).envelope if len(corners) == 2 else shapely.Polygon(corners).buffer(0)
    rows = np.arange(len(block.curves))
    flat = block.curves.transformed(np.eye(2, 4))
    if path.is_inverted_clip:
        region = shapely.multipoints(flat.boxes().reshape(-1, 2)).envelope.buffer(region.length) - region
    area = np.where(block.columns[:, _FILLED], block.columns[:, _SOURCE], -1)
    ink = clip_ink(Ink(flat, rows, rows, rows, rows, area), np.zeros_like(rows), [region])
    columns = block.columns[ink.source]
    columns[:, _FILLED] = ink.area >= 0
    marks = [mark for mark in block.marks if shapely.intersects_xy(region, *mark.frame[0, :2])]
    left = {block.sources[source] for source in np.unique(columns[:, _SOURCE])}
    holders = {name[:end] for name in left for end, letter in enumerate(name) if letter == "/"}
    references = [entry for entry in block.references if entry[0].source in holders]
    return _Block(ink.curves.transformed(np.eye(3) * [1, 1, 0]), columns, block.sources, marks, references)
