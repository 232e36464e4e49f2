"""The SVG reader. Coordinates are the root's user units, with y down."""

from __future__ import annotations

import base64
import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
import shapely
from lxml.etree import _Element
from numpy import ndarray

from rendscope import limits
from rendscope.geometry.curves import CurveBuilder, Curves, enclosing
from rendscope.geometry.drawing import Drawing, Ink, Picture, Reference, Text
from rendscope.progress import REPORT_EVERY, Progress, silent
from rendscope.ragged import rows_by
from rendscope.readers import svg_values as values
from rendscope.readers.files import linked_bytes, picture_size
from rendscope.readers.ink import clip_ink, filled_region, finish, mapped_region
from rendscope.readers.svg_clips import basic_shape
from rendscope.readers.svg_document import (
    INKSCAPE,
    SvgDocument,
    applies,
    layer_name,
    link_of,
    mm_per_unit,
    name_of,
)
from rendscope.readers.svg_shapes import SHAPES, add_shape
from rendscope.readers.svg_style import Cascade, Style, appearance_of, is_hidden, is_zero, paint_of, passed_on
from rendscope.readers.svg_values import Size, affine, length
from rendscope.readers.svg_variables import is_variable

# The ids that cairo and MuPDF give to glyphs, and that matplotlib gives to its figures and to the text in them.
_GLYPH, _FIGURE, _TEXT = map(re.compile, (r"glyph-?\d+-\d+|font_\d+_\d+", r"figure_\d+", r"text_\d+"))
_URL = re.compile(r"""['"][^#]*(#[^'"]+)|(#[^)]+)""")  # in quotes, an id may hold brackets
_DRAWN = frozenset({*SHAPES, "g", "a", "svg", "switch", "use", "text", "image", "foreignObject", "flowRoot"})


class _State(NamedTuple):
    """What an element gets from its ancestors."""

    matrix: ndarray
    viewport: Size
    style: Style
    font: float = 16.0
    clip: int = -1  # into the reader's regions
    layer: str = "0"
    prefix: str = ""  # the ids of the uses that lead here
    depth: int = 0
    lettering: bool = False
    top: bool = True  # no group above, but for wrappers


class _Shape(NamedTuple):
    curves: int
    matrix: ndarray
    layer: int
    colour: int
    weight: float
    dashed: bool
    filled: bool
    clip: int
    even_odd: bool


def read_svg(path: Path, progress: Progress) -> Drawing:
    progress("Reading", 0)
    document = SvgDocument(path)
    root = document.root
    box = values.view_box(root.get("viewBox"))
    cascade = Cascade(root)
    page = box or [0, 0, *cascade.size]
    reader = _Reader(document, cascade, path.parent, page, progress)
    reader.visit(root, _State(affine(), (page[2], page[3]), {}))
    reader.skipped += cascade.skipped
    ink = reader.ink()
    lettering = np.isin(ink.source, reader.lettering)
    return finish(
        Drawing(
            ink[~lettering],
            ink[lettering],
            reader.source_ids,
            list(reader.layers),
            y_down=True,
            mm_per_unit=mm_per_unit(root, cascade.declared(root), box),
            texts=reader.texts,
            pictures=reader.pictures,
            skipped=reader.skipped,
            references=reader.references,
        )
    )


class _Reader:
    def __init__(
        self,
        document: SvgDocument,
        cascade: Cascade,
        folder: Path,
        page: list[float] | None,
        progress: Progress = silent,
    ) -> None:
        """Without a `page`, this only measures: every shape counts, whatever its paint."""
        self.clipping, self.rule = page is not None, "fill-rule"
        self.document, self.cascade, self.folder, self.page = document, cascade, folder, page
        self.progress, self.paper = progress, 0xFFFFFF
        self.lettering: list[int] = []  # the shapes that are text turned into outlines
        self.curves = CurveBuilder()
        self.shapes: list[_Shape] = []
        self.source_ids: list[str] = []
        self.layers: dict[str, int] = {}
        self.regions: list[shapely.Geometry] = []
        self.clips: dict[tuple[_Element, bytes, int], int] = {}
        self.outlines: dict[tuple[_Element, Size], shapely.Geometry | None] = {}  # of clip paths and masks
        self.nested: set[_Element] = set()  # the clip paths whose own clips are being followed
        self.boxes: dict[tuple[object, ...], ndarray] = {}
        self.texts: list[Text] = []
        self.pictures: list[Picture] = []
        self.images: dict[_Element, tuple[bytes, tuple[int, int] | None]] = {}
        self.references: list[Reference] = []
        self.skipped: Counter[str] = Counter()

    def ink(self, clipped: bool = True) -> Ink:
        if not self.shapes:
            none = np.zeros(0, int)
            return Ink(self.curves.build(), none, none, none, none, none, none > 0)
        counts, matrix, layer, colour, weight, dashed, filled, clip, _ = map(np.array, zip(*self.shapes))
        shape = np.repeat(np.arange(len(counts)), counts)
        curves = self.curves.build().transformed(matrix[shape, :2])
        weight = weight * abs(np.linalg.det(matrix)) ** 0.5
        area = np.where(filled[shape], shape, -1)
        ink = Ink(curves, shape, layer[shape], colour[shape], weight[shape], area, dashed[shape])
        return clip_ink(ink, clip[shape], self.regions) if clipped else ink

    def filled(self) -> shapely.Geometry:
        """All that the shapes fill, each within its own clip."""
        ink, areas = self.ink(clipped=False), [shapely.Polygon()]
        for rows in rows_by(ink.source) if len(ink) else ():
            shape = self.shapes[ink.source[rows[0]]]
            area = filled_region(ink.curves[rows], shape.even_odd)
            areas.append(area if shape.clip < 0 else area & self.regions[shape.clip])
        return shapely.union_all(areas)

    def visit(self, element: _Element, state: _State, use: Style | None = None) -> None:
        """`use` is what is set on the `<use>` that leads straight here."""
        tag = name_of(element)
        if not (tag in _DRAWN or (tag == "symbol" and use is not None)) or not applies(element):
            return
        own = self.cascade.declared(element, state.style)
        if (own.get("display") == "none" and tag != "symbol") or is_zero(own.get("opacity")):
            return
        self._draw(element, tag, own, self._enter(element, tag, own, state), use)

    def _draw(self, element: _Element, tag: str, own: Style, state: _State, use: Style | None) -> None:
        if tag in SHAPES:
            self._shape(element, tag, own, state)
        elif tag == "use":
            self._use(element, own, state)
        elif tag == "text":
            self._text(element, own, state)
        elif tag == "image":
            self._picture(element, own, state)
        elif tag in ("foreignObject", "flowRoot"):
            self.skipped[tag] += 1
        else:
            if tag in ("svg", "symbol") and element is not self.document.root:
                state = self._viewport(element, use, own, state)
            children = list(element)
            if tag == "switch":
                children = [child for child in children if name_of(child) in _DRAWN and applies(child)][:1]
            for child in children:
                self.visit(child, state)

    def _enter(self, element: _Element, tag: str, own: Style, state: _State) -> _State:
        limits.check(state.depth, limits.NESTING, "levels of nesting")
        matrix, layer, top = state.matrix, state.layer, state.top and (tag == "switch" or not state.depth)
        if "transform" in own and tag != "symbol" and state.depth:
            matrix = matrix @ self._transform(element, tag, own, state)
        if tag == "use":  # its clip moves with it
            matrix = matrix @ self._shift(own, state)
        if tag == "g" and (state.top or element.get(INKSCAPE + "groupmode") == "layer"):
            layer = layer_name(element) or layer
            top = state.top and not layer_name(element) and _is_only_group(element)
        style = state.style | passed_on(own)
        lettering = state.lettering or _is_lettering(element, bool(state.prefix))
        font = length(own.get("font-size"), state.font, state.font, state.font) or state.font
        state = _State(
            matrix,
            state.viewport,
            style,
            font,
            state.clip,
            layer,
            state.prefix,
            state.depth + 1,
            lettering,
            top,
        )
        if self.clipping and ("clip-path" in own or "mask" in own):
            box = partial(self._box, element, tag, own, state)
            if (path := self._target(own.get("clip-path", ""))) is not None:
                state = self._clip_path(path, box, state)
            elif (region := basic_shape(own.get("clip-path", ""), box, state.viewport, font)) is not None:
                state = state._replace(clip=self._clipped(mapped_region(region, matrix[:2]), state))
            if (mask := self._target(own.get("mask", ""))) is not None:
                state = self._clip_path(mask, box, state)
        return state

    def _transform(self, element: _Element, tag: str, own: Style, state: _State) -> ndarray:
        (x, y), size = (0, 0), state.viewport
        if own.get("transform-box") in ("fill-box", "stroke-box", "content-box", "border-box"):
            box = self._box(element, tag, own, state)
            (width, _, x), (_, height, y), _ = self._shift(own, state) @ box if tag == "use" else box
            size = width, height
        elif "transform-origin" not in own:
            return values.transform(own["transform"], size, state.font)
        across, down = values.position(own.get("transform-origin", "0 0"), size, state.font)
        origin = affine(e=x + across, f=y + down)
        return (
            origin @ values.transform(own["transform"], size, state.font) @ affine(e=-x - across, f=-y - down)
        )

    def _target(self, url: str) -> _Element | None:
        link = _URL.search(url)
        return self.document.target((link[1] or link[2]).strip()) if link else None

    def _measurer(self) -> _Reader:
        inner = _Reader(self.document, self.cascade, self.folder, None)
        inner.boxes, inner.images, inner.outlines = self.boxes, self.images, self.outlines
        return inner

    def _box(self, element: _Element, tag: str, own: Style, state: _State) -> ndarray:
        """The map from the unit square to the bounds of an element's shapes."""
        variables = {name: value for name, value in state.style.items() if is_variable(name)}
        if (key := (element, state.viewport, *variables.items())) not in self.boxes:
            inner = self._measurer()
            start = _State(affine(), state.viewport, variables, state.font, depth=state.depth + 1)
            inner._draw(element, tag, own, start, None)
            boxes = inner.ink().curves.boxes()
            x0, y0, x1, y1 = enclosing(boxes) if len(boxes) else (0, 0, *state.viewport)
            self.boxes[key] = affine(x1 - x0, 0, 0, y1 - y0, x0, y0)
        return self.boxes[key]

    def _outline(self, path: _Element, state: _State) -> shapely.Geometry | None:
        """What a clip path or a mask lets through. None if it is more than plain shapes."""
        inner, is_mask = self._measurer(), name_of(path) == "mask"
        inner.clipping, inner.rule = True, "fill-rule" if is_mask else "clip-rule"
        style = self.cascade.inherited(path) | {"stroke": "none"}
        if not is_mask:  # paint plays no part, but text without any would go unnoticed
            style["fill"] = "black"
        for child in path:
            inner.visit(child, _State(affine(), state.viewport, style, depth=state.depth))
        if is_mask:
            by_alpha = self.cascade.declared(path).get("mask-type") == "alpha"
            opaque = all(shape.filled and (by_alpha or shape.colour == 0xFFFFFF) for shape in inner.shapes)
            if inner.pictures or not inner.shapes or not opaque:
                return None
        return None if inner.texts else inner.filled()

    def _clip_path(self, path: _Element, box: Callable[[], ndarray], state: _State) -> _State:
        """`box` gives the bounds of the element that is clipped, as `_box` does."""
        if (shape := (path, state.viewport)) not in self.outlines:
            self.outlines[shape] = None  # a shape in it that is clipped by this same path stays whole
            self.outlines[shape] = self._outline(path, state)
        if (outline := self.outlines[shape]) is None:
            self.skipped[f"{name_of(path)} (its content is kept whole)"] += 1
            return state
        own = self.cascade.declared(path)
        matrix = state.matrix @ values.transform(own.get("transform", ""), state.viewport)
        if "objectBoundingBox" in (path.get("clipPathUnits"), path.get("maskContentUnits")):
            matrix = matrix @ box()
        # A clip path can be clipped itself. If that leads back here, it ends.
        if (outer := self._target(own.get("clip-path", ""))) is not None and path not in self.nested:
            self.nested.add(path)
            state = self._clip_path(outer, box, state)
            self.nested.remove(path)
        if (key := (path, matrix.tobytes(), state.clip)) not in self.clips:
            self.clips[key] = self._clipped(mapped_region(outline, matrix[:2]), state)
        return state._replace(clip=self.clips[key])

    def _clipped(self, region: shapely.Geometry, state: _State) -> int:
        self.regions.append(region if state.clip < 0 else region & self.regions[state.clip])
        return len(self.regions) - 1

    def _viewport(self, element: _Element, use: Style | None, own: Style, state: _State) -> _State:
        def side(name: str, whole: float) -> float:
            given = use.get(name) if use is not None else None
            return length(given or own.get(name), whole, state.font, whole)

        width, height = side("width", state.viewport[0]), side("height", state.viewport[1])
        state = state._replace(matrix=state.matrix @ self._shift(own, state))
        if own.get("overflow") not in ("visible", "auto"):
            window = mapped_region(shapely.box(0, 0, width, height), state.matrix[:2])
            state = state._replace(clip=self._clipped(window, state))
        if box := values.view_box(element.get("viewBox")):
            matrix = state.matrix @ values.fit(box, (width, height), element.get("preserveAspectRatio"))
            return state._replace(matrix=matrix, viewport=(box[2], box[3]))
        return state._replace(viewport=(width, height))

    def _shift(self, own: Style, state: _State) -> ndarray:
        x, y = (length(own.get(axis), whole, state.font) for axis, whole in zip("xy", state.viewport))
        return affine(e=x, f=y)

    def _use(self, element: _Element, own: Style, state: _State) -> None:
        target = self.document.target(link_of(element))
        if target is None:
            self.skipped["use of something that is not in the file"] += 1
            return
        prefix = f"{state.prefix}{self.document.source_id(element)}/"
        drawn = len(self.shapes) - len(self.lettering)
        self.visit(target, state._replace(prefix=prefix), own)
        if len(self.shapes) - len(self.lettering) > drawn:
            self.references.append(Reference(target.get("id", ""), prefix[:-1], 1))

    def _layer(self, state: _State) -> int:
        return self.layers.setdefault(state.layer, len(self.layers))

    def _shape(self, element: _Element, tag: str, own: Style, state: _State) -> None:
        appearance = appearance_of(tuple(state.style.items()), state.viewport[0], state.font)
        stroke, fill = appearance.stroke, None if tag == "line" else appearance.fill
        if appearance.hidden or (self.page and stroke is None and fill is None):
            return
        if self.page and stroke is None and fill is not None:
            is_background = not self.shapes and self._covers_page(tag, own, state)
            self.paper = fill if is_background else self.paper
            if fill == self.paper:
                self.skipped["page background" if is_background else "fill in the page's own colour"] += 1
                return
        before = len(self.curves)
        if not add_shape(self.curves, tag, own, state.viewport, state.font):
            self.skipped["rest of a damaged path"] += 1
        limits.check(len(self.curves), limits.CURVES, "curves")
        if len(self.shapes) % REPORT_EVERY == 0:
            self.progress("Reading", min(1, len(self.shapes) / self.document.shapes))
        if appearance.markers:
            self.skipped["marker"] += 1
        colour = stroke if stroke is not None else fill or 0
        filled = fill is not None and (stroke is None or fill != 0xFFFFFF)
        count, even_odd = len(self.curves) - before, state.style.get(self.rule) == "evenodd"
        self.shapes.append(
            _Shape(
                count,
                state.matrix,
                self._layer(state),
                colour,
                appearance.weight,
                appearance.dashed,
                filled,
                state.clip,
                even_odd,
            )
        )
        self.lettering += [len(self.source_ids)] * state.lettering
        self.source_ids.append(state.prefix + self.document.source_id(element))

    def _covers_page(self, tag: str, own: Style, state: _State) -> bool:
        outline = CurveBuilder()
        add_shape(outline, tag, own, state.viewport, state.font)
        if not self.page or not 3 <= len(outline) <= 8 or outline.build().kind.any():
            return False
        x, y, width, height = self.page
        page = shapely.box(x, y, x + width, y + height).buffer(-0.005 * min(width, height))
        clips = [self.regions[state.clip]] if state.clip >= 0 else []
        return bool(
            shapely.covers([_hull(outline.build().transformed(state.matrix[:2])), *clips], page).all()
        )

    def _text(self, element: _Element, own: Style, state: _State) -> None:
        """Each part with a position of its own becomes one line of text."""
        runs: list[tuple[float, float, _State, list[str]]] = []

        def collect(part: _Element, own: Style, state: _State) -> None:
            if not runs or {"x", "y", "dy"} & own.keys():
                x, y = runs[-1][:2] if runs else (0, 0)
                x = length(own.get("x"), state.viewport[0], state.font, x)
                y = length(own.get("y"), state.viewport[1], state.font, y) + length(
                    own.get("dy"), 0, state.font
                )
                runs.append((x, y, state, []))
            runs[-1][3].append(part.text or "")
            for child in part:
                if name_of(child) in ("tspan", "textPath", "a"):
                    inner = self.cascade.declared(child, state.style)
                    if inner.get("display") != "none":
                        collect(child, inner, self._enter(child, "tspan", inner, state))
                runs[-1][3].append(child.tail or "")

        collect(element, own, state)
        for x, y, run, parts in runs:
            colour = paint_of(run.style, "fill", "black")
            if (text := " ".join("".join(parts).split())) and colour is not None and not is_hidden(run.style):
                anchor, baseline = (
                    complex(*run.matrix[:2] @ v) for v in ([x, y, 1], [0.72 * run.font, 0, 0])
                )
                align = {"middle": 0.5, "end": 1.0}.get(run.style.get("text-anchor", ""), 0.0)
                if self._shows(anchor, abs(baseline) * len(text), run):
                    self.texts.append(Text(text, anchor, baseline, (align, 0), self._layer(run), colour))

    def _shows(self, place: complex, reach: float, state: _State) -> bool:
        """False for text or a picture that its clip hides entirely."""
        return state.clip < 0 or shapely.dwithin(
            self.regions[state.clip], shapely.Point(place.real, place.imag), reach
        )

    def _picture(self, element: _Element, own: Style, state: _State) -> None:
        if is_hidden(state.style):
            return
        if element not in self.images:  # each use of a picture shares its bytes
            data = self._linked(unquote(link_of(element)))
            self.images[element] = data or b"", None if data is None else picture_size(data, self.skipped)
        data, size = self.images[element]
        if not size:
            return
        width = length(own.get("width"), state.viewport[0], state.font, size[0])
        height = length(own.get("height"), state.viewport[1], state.font, width * size[1] / size[0])
        placed = values.fit([0, 0, *size], (width, height), element.get("preserveAspectRatio"))
        matrix = state.matrix @ self._shift(own, state) @ placed @ affine(a=size[0], d=size[1])
        if self._shows(
            complex(*matrix[:2] @ [0.5, 0.5, 1]), float(np.linalg.norm(matrix[:2, :2])) / 2, state
        ):
            self.pictures.append(Picture(data, matrix[:2], self._layer(state)))

    def _linked(self, link: str) -> bytes | None:
        if link.startswith("data:image/svg") or link.partition("#")[0].lower().endswith((".svg", ".svgz")):
            self.skipped["SVG drawing that is placed as a picture"] += 1
            return None
        if not link.startswith("data:"):
            return linked_bytes(self.folder, link, self.skipped)
        try:
            return base64.b64decode(link.partition(",")[2])
        except ValueError:
            return b""


def _is_lettering(element: _Element, used: bool) -> bool:
    """Whether it is text that was turned into outlines. A person may give a group such a name too."""
    name = element.get("id", "")
    if not _TEXT.fullmatch(name):
        return used and bool(_GLYPH.fullmatch(name))
    return any(_FIGURE.fullmatch(above.get("id", "")) for above in element.iterancestors())


def _is_only_group(group: _Element) -> bool:
    beside = (next(group.itersiblings("{*}g", preceding=before), None) for before in (True, False))
    return all(other is None for other in beside)


def _hull(curves: Curves) -> shapely.Geometry:
    return shapely.multipoints(curves.control.reshape(-1, 2)).convex_hull
