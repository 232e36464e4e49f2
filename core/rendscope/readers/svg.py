"""The SVG reader. Coordinates are the root's user units, with y down."""

from __future__ import annotations

import base64
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
import shapely
from lxml.etree import _Element
from numpy import ndarray

from rendscope import limits
from rendscope.geometry.curves import CurveBuilder, Curves
from rendscope.geometry.drawing import Drawing, Ink, Picture, Reference, Text
from rendscope.progress import REPORT_EVERY, Progress, silent
from rendscope.readers import svg_values as values
from rendscope.readers.files import linked_bytes, picture_size
from rendscope.readers.ink import clip_ink, filled_region, finish
from rendscope.readers.svg_document import SvgDocument, link_of, name_of
from rendscope.readers.svg_shapes import SHAPES, add_shape
from rendscope.readers.svg_style import INHERITED, Cascade, Style, is_hidden, is_zero, look_of, paint_of
from rendscope.readers.svg_values import Size, affine, length

_INKSCAPE = "{http://www.inkscape.org/namespaces/inkscape}"
# The ids that cairo, MuPDF and matplotlib give to text that they have turned into outlines.
_LETTERING = re.compile(r"glyph-?\d+-\d+|font_\d+_\d+|text_\d+")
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


class _Shape(NamedTuple):
    curves: int
    matrix: ndarray
    layer: int
    colour: int
    weight: float
    filled: bool
    clip: int


def read_svg(path: Path, progress: Progress) -> Drawing:
    progress("Reading", 0)
    document = SvgDocument(path)
    root = document.root
    box = values.view_box(root.get("viewBox"))
    page = box or [0, 0, *(length(root.get(side), 100, default=100) for side in ("width", "height"))]
    reader = _Reader(document, Cascade(root), path.parent, page, progress)
    reader.visit(root, _State(affine(), (page[2], page[3]), {}))
    ink = reader.ink()
    lettering = np.isin(ink.source, reader.lettering)
    return finish(
        Drawing(
            ink[~lettering],
            ink[lettering],
            reader.source_ids,
            list(reader.layers),
            y_down=True,
            mm_per_unit=_mm_per_unit(root, box),
            texts=reader.texts,
            pictures=reader.pictures,
            skipped=reader.skipped,
            references=reader.references,
        )
    )


def _mm_per_unit(root: _Element, box: list[float] | None) -> float | None:
    """Known only if the page's size is given in a physical unit."""
    scales = []
    for axis, side in enumerate(("width", "height")):
        size, unit = values.quantity(root.get(side)) or (0, "")
        if size > 0 and unit in values.PIXELS:
            scales.append((size * values.PIXELS[unit] / box[2 + axis] if box else 1) / values.PIXELS["mm"])
    pick = max if "slice" in root.get("preserveAspectRatio", "") else min
    return float(f"{pick(scales):.12g}") if scales else None


class _Reader:
    def __init__(
        self,
        document: SvgDocument,
        cascade: Cascade,
        folder: Path,
        page: list[float] | None,
        progress: Progress = silent,
    ) -> None:
        """Without a `page`, this reads a clip path: there every shape counts, whatever its paint."""
        self.document, self.cascade, self.folder, self.page = document, cascade, folder, page
        self.progress, self.paper = progress, 0xFFFFFF
        self.lettering: list[int] = []  # the shapes that are text turned into outlines
        self.curves = CurveBuilder()
        self.shapes: list[_Shape] = []
        self.source_ids: list[str] = []
        self.layers: dict[str, int] = {}
        self.regions: list[shapely.Geometry] = []
        self.clips: dict[tuple[_Element, bytes, int], int] = {}
        self.texts: list[Text] = []
        self.pictures: list[Picture] = []
        self.images: dict[_Element, tuple[bytes, tuple[int, int] | None]] = {}
        self.references: list[Reference] = []
        self.skipped: Counter[str] = Counter()

    def ink(self) -> Ink:
        if not self.shapes:
            return Ink(self.curves.build(), *np.zeros((5, 0), int))
        counts, matrix, layer, colour, weight, filled, clip = map(np.array, zip(*self.shapes))
        shape = np.repeat(np.arange(len(counts)), counts)
        curves = self.curves.build().transformed(matrix[shape, :2])
        weight = weight * abs(np.linalg.det(matrix)) ** 0.5
        ink = Ink(
            curves, shape, layer[shape], colour[shape], weight[shape], np.where(filled[shape], shape, -1)
        )
        return clip_ink(ink, clip[shape], self.regions)

    def visit(self, element: _Element, state: _State, use: _Element | None = None) -> None:
        tag = name_of(element)
        if not (tag in _DRAWN or (tag == "symbol" and use is not None)) or not _applies(element):
            return
        own = self.cascade.declared(element)
        if (own.get("display") == "none" and tag != "symbol") or is_zero(own.get("opacity")):
            return
        state = self._enter(element, tag, own, state)
        if tag in SHAPES:
            self._shape(element, tag, state)
        elif tag == "use":
            self._use(element, state)
        elif tag == "text":
            self._text(element, state)
        elif tag == "image":
            self._picture(element, state)
        elif tag in ("foreignObject", "flowRoot"):
            self.skipped[tag] += 1
        else:
            if tag in ("svg", "symbol") and element is not self.document.root:
                state = self._viewport(element, use, own, state)
            children = list(element)
            if tag == "switch":
                children = [child for child in children if name_of(child) in _DRAWN and _applies(child)][:1]
            for child in children:
                self.visit(child, state)

    def _enter(self, element: _Element, tag: str, own: Style, state: _State) -> _State:
        limits.check(state.depth, limits.NESTING, "levels of nesting")
        matrix, layer = state.matrix, state.layer
        if "transform" in own and tag != "symbol" and state.depth:
            words = own.get("transform-origin", "0 0").replace("center", "50%").split()
            x, y = (length(word, whole) for word, whole in zip([*words, "50%", "50%"], state.viewport))
            matrix = matrix @ affine(e=x, f=y) @ values.transform(own["transform"]) @ affine(e=-x, f=-y)
        if tag == "g" and (state.depth == 1 or element.get(_INKSCAPE + "groupmode") == "layer"):
            layer = element.get(_INKSCAPE + "label") or element.get("data-name") or element.get("id") or layer
        style = state.style | {name: value for name, value in own.items() if name in INHERITED}
        lettering = state.lettering or bool(_LETTERING.fullmatch(element.get("id", "")))
        font = length(own.get("font-size"), state.font, state.font, state.font) or state.font
        state = _State(
            matrix, state.viewport, style, font, state.clip, layer, state.prefix, state.depth + 1, lettering
        )
        if own.get("transform-box") in ("fill-box", "stroke-box") and "transform" in own:
            self.skipped["transform-box (the transform is about the page's origin)"] += 1
        if own.get("mask", "none") != "none":
            self.skipped["mask (its content is kept whole)"] += 1
        if self.page and (link := re.search(r"#[^)'\"]+", own.get("clip-path", ""))):
            state = self._clip_path(self.document.target(link[0]), state)
        return state

    def _clip_path(self, path: _Element | None, state: _State) -> _State:
        if path is None:
            return state
        if path.get("clipPathUnits") == "objectBoundingBox":
            self.skipped["clip path in box units (its content is kept whole)"] += 1
            return state
        key = path, state.matrix.tobytes(), state.clip
        if key not in self.clips:
            inner = _Reader(self.document, self.cascade, self.folder, None)
            matrix = state.matrix @ values.transform(path.get("transform", ""))
            for child in path:
                inner.visit(child, _State(matrix, state.viewport, {}, depth=state.depth))
            self.clips[key] = self._clipped(filled_region(inner.ink()), state)
        return state._replace(clip=self.clips[key])

    def _clipped(self, region: shapely.Geometry, state: _State) -> int:
        self.regions.append(region if state.clip < 0 else region & self.regions[state.clip])
        return len(self.regions) - 1

    def _viewport(self, element: _Element, use: _Element | None, own: Style, state: _State) -> _State:
        def side(name: str, whole: float) -> float:
            given = use.get(name) if use is not None else None
            return length(given or element.get(name), whole, state.font, whole)

        width, height = side("width", state.viewport[0]), side("height", state.viewport[1])
        state = self._shifted(element, state)
        if own.get("overflow") not in ("visible", "auto"):
            corners = (
                np.array([[0, 0, 1], [width, 0, 1], [width, height, 1], [0, height, 1]]) @ state.matrix[:2].T
            )
            state = state._replace(clip=self._clipped(shapely.Polygon(corners).buffer(0), state))
        if box := values.view_box(element.get("viewBox")):
            matrix = state.matrix @ values.fit(box, (width, height), element.get("preserveAspectRatio"))
            return state._replace(matrix=matrix, viewport=(box[2], box[3]))
        return state._replace(viewport=(width, height))

    def _shifted(self, element: _Element, state: _State) -> _State:
        x, y = (length(element.get(axis), whole, state.font) for axis, whole in zip("xy", state.viewport))
        return state._replace(matrix=state.matrix @ affine(e=x, f=y))

    def _use(self, element: _Element, state: _State) -> None:
        target = self.document.target(link_of(element))
        if target is None:
            self.skipped["use of something that is not in the file"] += 1
            return
        prefix = f"{state.prefix}{self.document.source_id(element)}/"
        drawn = len(self.shapes) - len(self.lettering)
        self.visit(target, self._shifted(element, state)._replace(prefix=prefix), element)
        if len(self.shapes) - len(self.lettering) > drawn:
            self.references.append(Reference(target.get("id", ""), prefix[:-1], 1))

    def _layer(self, state: _State) -> int:
        return self.layers.setdefault(state.layer, len(self.layers))

    def _shape(self, element: _Element, tag: str, state: _State) -> None:
        look = look_of(tuple(state.style.items()), state.viewport[0], state.font)
        stroke, fill = look.stroke, None if tag == "line" else look.fill
        if look.hidden or (self.page and stroke is None and fill is None):
            return
        if self.page and stroke is None and fill is not None:
            is_background = not self.shapes and state.clip < 0 and self._covers_page(element, tag, state)
            self.paper = fill if is_background else self.paper
            if fill == self.paper:
                self.skipped["page background" if is_background else "fill in the page's own colour"] += 1
                return
        before = len(self.curves)
        if not add_shape(self.curves, tag, element, state.viewport, state.font):
            self.skipped["rest of a damaged path"] += 1
        limits.check(len(self.curves), limits.CURVES, "curves")
        if len(self.shapes) % REPORT_EVERY == 0:
            self.progress("Reading", min(1, len(self.shapes) / self.document.shapes))
        if look.markers:
            self.skipped["marker"] += 1
        colour = stroke if stroke is not None else fill or 0
        filled = fill is not None and (stroke is None or fill != 0xFFFFFF)
        count = len(self.curves) - before
        self.shapes.append(
            _Shape(count, state.matrix, self._layer(state), colour, look.weight, filled, state.clip)
        )
        self.lettering += [len(self.source_ids)] * state.lettering
        self.source_ids.append(state.prefix + self.document.source_id(element))

    def _covers_page(self, element: _Element, tag: str, state: _State) -> bool:
        outline = CurveBuilder()
        add_shape(outline, tag, element, state.viewport, state.font)
        if not self.page or not 3 <= len(outline) <= 8 or outline.build().kind.any():
            return False
        x, y, width, height = self.page
        page = shapely.box(x, y, x + width, y + height).buffer(-0.005 * min(width, height))
        return _hull(outline.build().transformed(state.matrix[:2])).covers(page)

    def _text(self, element: _Element, state: _State) -> None:
        """Each part with a position of its own becomes one line of text."""
        runs: list[tuple[float, float, _State, list[str]]] = []

        def collect(part: _Element, state: _State) -> None:
            if not runs or {"x", "y", "dy"} & set(part.keys()):
                x, y = runs[-1][:2] if runs else (0, 0)
                x = length(part.get("x"), state.viewport[0], state.font, x)
                y = length(part.get("y"), state.viewport[1], state.font, y) + length(
                    part.get("dy"), 0, state.font
                )
                runs.append((x, y, state, []))
            runs[-1][3].append(part.text or "")
            for child in part:
                if name_of(child) in ("tspan", "textPath", "a"):
                    own = self.cascade.declared(child)
                    if own.get("display") != "none":
                        collect(child, self._enter(child, "tspan", own, state))
                runs[-1][3].append(child.tail or "")

        collect(element, state)
        for x, y, run, parts in runs:
            colour = paint_of(run.style, "fill", "black")
            if (text := " ".join("".join(parts).split())) and colour is not None and not is_hidden(run.style):
                anchor, baseline = (
                    complex(*run.matrix[:2] @ v) for v in ([x, y, 1], [0.72 * run.font, 0, 0])
                )
                align = {"middle": 0.5, "end": 1.0}.get(run.style.get("text-anchor", ""), 0.0)
                self.texts.append(Text(text, anchor, baseline, (align, 0), self._layer(run), colour))

    def _picture(self, element: _Element, state: _State) -> None:
        if is_hidden(state.style):
            return
        if element not in self.images:  # each use of a picture shares its bytes
            data = self._linked(unquote(link_of(element)))
            self.images[element] = data or b"", None if data is None else picture_size(data, self.skipped)
        data, size = self.images[element]
        if not size:
            return
        width = length(element.get("width"), state.viewport[0], state.font, size[0])
        height = length(element.get("height"), state.viewport[1], state.font, width * size[1] / size[0])
        placed = values.fit([0, 0, *size], (width, height), element.get("preserveAspectRatio"))
        matrix = self._shifted(element, state).matrix @ placed @ affine(a=size[0], d=size[1])
        self.pictures.append(Picture(data, matrix[:2], self._layer(state)))

    def _linked(self, link: str) -> bytes | None:
        if not link.startswith("data:"):
            return linked_bytes(self.folder, link, self.skipped)
        try:
            return base64.b64decode(link.partition(",")[2])
        except ValueError:
            return b""


def _hull(curves: Curves) -> shapely.Geometry:
    return shapely.multipoints(curves.control.reshape(-1, 2)).convex_hull


def _applies(element: _Element) -> bool:
    """Conditional processing, for an English reader with no extensions."""
    languages = element.get("systemLanguage")
    spoken = languages is None or any(tag.strip().split("-")[0] == "en" for tag in languages.split(","))
    return spoken and element.get("requiredExtensions") is None
