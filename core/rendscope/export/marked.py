"""A copy of a drawing with its detections marked on it, each class on a layer of its own."""

from __future__ import annotations

import base64
import io
import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rendscope.colours import channels, class_colour
from rendscope.export.curves import add_to_layout, svg_path
from rendscope.geometry.curves import enclosing
from rendscope.geometry.drawing import Drawing
from rendscope.geometry.plane import similarity
from rendscope.progress import silent

if TYPE_CHECKING:
    from rendscope.recognition.detection import Detection

_LAYER_PREFIX = "RENDSCOPE_"


def _classes(detections: Sequence[Detection]) -> list[tuple[str, str, list[Detection]]]:
    """Each label with its colour and its detections."""
    by_label = defaultdict(list)
    for detection in detections:
        by_label[detection.label].append(detection)
    return [(label, class_colour(label), by_label[label]) for label in sorted(by_label)]


def _letter_height(found: Sequence[Detection]) -> float:
    return 0.16 * float(np.median([max(d.box[2] - d.box[0], d.box[3] - d.box[1]) for d in found]))


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def marked_svg(source: Path, drawing: Drawing, detections: Sequence[Detection]) -> bytes:
    """An SVG keeps all that it had. Any other drawing is drawn afresh, over a table of counts."""
    from lxml import etree

    from rendscope.readers.svg_document import INKSCAPE, SVG, SvgDocument

    def add(parent: Any, tag: str, text: str | None = None, /, **attributes: object) -> Any:
        values = {
            k: f"{v:.10g}" if isinstance(v, float) else _printable(str(v)) for k, v in attributes.items()
        }
        element = etree.SubElement(parent, namespace + tag, values)
        element.text, element.tail = text and _printable(text), "\n"
        return element

    classes, namespace, matrix = _classes(detections), SVG, similarity()
    if drawing.y_down and not drawing.page:
        root = SvgDocument(source).root
        namespace = root.tag.removesuffix("svg")
    else:
        root = etree.Element(f"{SVG}svg", nsmap={None: SVG[1:-1]})
        # Viewers work in single precision, which survey coordinates would not survive.
        scans = drawing.pictures if drawing.page else []
        frames = [(each.matrix @ [[0, 0, 1, 1], [0, 1, 0, 1], [1, 1, 1, 1]]).T for each in scans]
        boxes = [
            drawing.bounds,
            drawing.annotation.curves.boxes(),
            *(np.hstack([each, each]) for each in frames),
        ]
        x0, y0, x1, y1 = enclosing(np.vstack(boxes)).tolist()
        scale = 1000 / (max(x1 - x0, y1 - y0) or 1)
        shift = complex(-x0, -y0 if drawing.y_down else y1)
        matrix, bottom = similarity(scale, shift * scale, mirror=not drawing.y_down), (y1 - y0) * scale
        page = -40.0, -40.0, max(300, (x1 - x0) * scale + 80), bottom + 100 + 16 * len(classes)
        root.set("viewBox", " ".join(f"{value:.6g}" for value in page))
        add(root, "rect", **dict(zip(("x", "y", "width", "height"), page)), fill="white")
        for scan in scans:
            place = " ".join(
                f"{value:.7g}" for value in (matrix @ np.vstack([scan.matrix, [0, 0, 1]])).T.flat
            )
            image = add(
                root, "image", width=1, height=1, preserveAspectRatio="none", transform=f"matrix({place})"
            )
            image.set("href", f"data:image/png;base64,{base64.b64encode(scan.data).decode()}")
        for ink, colour in ((drawing.annotation, "#aaa"), (drawing.ink, "#333")):
            for layer in np.unique(ink.layer):
                path = svg_path(ink.curves[ink.layer == layer].transformed(matrix), 7)
                style = f"fill:none;stroke:{colour};stroke-width:.6;vector-effect:non-scaling-stroke"
                add(add(root, "path", d=path, style=style), "title", drawing.layers[layer])
        for text in (text for text in drawing.texts if not text.drawn):
            (x, y), height = matrix @ [text.anchor.real, text.anchor.imag, 1], abs(text.baseline) * scale
            angle = np.degrees(np.angle(text.baseline)) * (1 if drawing.y_down else -1)
            place = f"translate({x:.7g} {y:.7g}) rotate({angle:.5g})"
            anchor = ("start", "middle", "end")[round(2 * text.align[0])]
            style = f"font:{1.4 * height:.5g}px sans-serif;fill:#888;text-anchor:{anchor}"
            add(root, "text", text.text, transform=place, y=text.align[1] * height, style=style)
        for row, (label, colour, found) in enumerate(classes):
            style = f"font:13px sans-serif;fill:{colour}"
            add(root, "text", f"{len(found)} × {label}", y=bottom + 45.0 + 16 * row, style=style)

    for label, colour, found in classes:
        height = _letter_height(found) * float(matrix[0, 0])
        group = add(root, "g", **{f"{INKSCAPE}groupmode": "layer", f"{INKSCAPE}label": _LAYER_PREFIX + label})
        add(group, "title", f"{len(found)} × {label}")
        for detection in found:
            corners = np.reshape(detection.box, (2, 2)) @ matrix[:, :2].T + matrix[:, 2]
            (x, y), (width, tall) = corners.min(0).tolist(), np.ptp(corners, axis=0).tolist()
            style = f"fill:{colour};fill-opacity:.12;stroke:{colour};stroke-width:{height / 8:.4g}"
            box = add(group, "rect", x=x, y=y, width=width, height=tall, style=style)
            add(box, "title", f"{label} {detection.score:.2f}")
            style = f"font:{1.4 * height:.5g}px sans-serif;fill:{colour};stroke:none;text-anchor:start"
            add(group, "text", label, x=x, y=y - height / 3, style=style)
    return etree.tostring(root, encoding="utf-8", xml_declaration=True)


def marked_dxf(source: Path, drawing: Drawing, detections: Sequence[Detection]) -> bytes:
    """A DXF or a DWG keeps all that it had. An SVG or a PDF is drawn afresh with y negated, to stay upright."""
    import ezdxf.colors
    import ezdxf.filemanagement

    from rendscope.readers.dwg import as_dxf
    from rendscope.readers.dxf_document import drawn_spaces, open_document

    space: Any
    if drawing.y_down:
        document = ezdxf.filemanagement.new(units=4 * bool(drawing.mm_per_unit))
        space, scale = document.modelspace(), drawing.mm_per_unit or 1
        matrix = similarity(scale, mirror=True)
        names = [_new_layer(document, name, 7) for name in drawing.layers]
        for ink in (drawing.ink, drawing.annotation):
            for layer in np.unique(ink.layer):
                add_to_layout(space, ink.curves[ink.layer == layer].transformed(matrix), names[layer])
        for text in (text for text in drawing.texts if not text.drawn):
            start = text.anchor - text.baseline * 0.7 * len(text.text) * text.align[0]
            at, way = scale * start.conjugate(), scale * text.baseline.conjugate()
            _add_text(
                space, text.text, (at.real, at.imag), abs(way), names[text.layer], np.degrees(np.angle(way))
            )
    else:
        with as_dxf(source, Counter(), silent) as file:
            document = open_document(file, Counter())
        space, matrix = drawn_spaces(document)[0], similarity()

    numbered = {number: ezdxf.colors.aci2rgb(number) for number in range(10, 250)}
    for label, colour, found in _classes(detections):
        # R12 has only numbered colours, so each class also takes the nearest of those that is still free.
        number = min(numbered, key=lambda n: math.dist(numbered[n], channels(colour)), default=7)
        numbered.pop(number, None)
        name = _new_layer(document, _LAYER_PREFIX + label, number)
        document.layers.get(name).rgb = channels(colour)
        height = _letter_height(found) * matrix[0, 0]
        for detection in found:
            (x0, y0), (x1, y1) = np.sort(np.reshape(detection.box, (2, 2)) @ matrix[:, :2].T, axis=0).tolist()
            outline = space.add_lwpolyline if document.dxfversion > "AC1009" else space.add_polyline2d
            outline([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], close=True, dxfattribs={"layer": name})
            _add_text(space, label, (x0, y1 + height / 3), height, name)
    stream = io.StringIO()
    document.write(stream)

    def spelt(letter: re.Match[str]) -> str:
        """ezdxf escapes a Latin letter that the code page lacks in a way that no program reads."""
        return (
            letter[0] if letter[0].encode(document.output_encoding, "ignore") else f"\\U+{ord(letter[0]):04X}"
        )

    return document.encode(re.sub(r"[\x80-\xff]", spelt, stream.getvalue()))


def _new_layer(document: Any, wanted: str, colour: int) -> str:
    """Never one that the file has already, which may be off or hold something else."""
    old = document.dxfversion <= "AC1009"
    stem = re.sub(r"[^\w$-]" if old else r'[<>/\\":;?*|=`,]', "_", _printable(wanted))[: 27 if old else 240]
    if stem == "0":
        return stem
    name, number = stem, 1
    while document.layers.has_entry(name):
        number += 1
        name = f"{stem}_{number}"
    document.layers.add(name, color=colour)
    return name


def _add_text(
    space: Any, text: str, at: tuple[float, float], height: float, layer: str, turn: float = 0
) -> None:
    # DXF would read %%d as a degree sign, \U+ as a code point, and ^J as a control character.
    plain = (
        re.sub(r"%(?=%)|(?<=%)%", "%%%", _printable(text)).replace("\\U+", "\\U+005CU+").replace("^", "^ ")
    )
    space.add_text(plain, height=height, rotation=turn, dxfattribs={"layer": layer, "insert": at})
