"""An SVG file as an XML tree, checked against the limits before anything is expanded."""

import gzip
import re
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from urllib.parse import unquote

from lxml import etree
from lxml.etree import _Element

from rendscope import limits
from rendscope.errors import FormatError
from rendscope.geometry.curves import CurveBuilder
from rendscope.readers import svg_values as values
from rendscope.readers.svg_shapes import SHAPES, add_shape

SVG = "{http://www.w3.org/2000/svg}"
INKSCAPE = "{http://www.inkscape.org/namespaces/inkscape}"
# .NET declares this in a text that is then saved as UTF-8. In true UTF-16 these bytes cannot occur.
_FALSE_UTF16 = re.compile(rb"(?i)\s*<\?xml[^>]*utf-16")
_WEIGHTS = {"text": limits.TEXT_WEIGHT, "image": limits.PICTURE_WEIGHT}
_LETTERS_A_CURVE = 20


def name_of(element: _Element) -> str:
    """An SVG element's name; a foreign element keeps its namespace."""
    return element.tag.removeprefix(SVG) if isinstance(element.tag, str) else ""


def link_of(element: _Element) -> str:
    return (element.get("href") or element.get("{http://www.w3.org/1999/xlink}href") or "").strip()


def applies(element: _Element) -> bool:
    """Conditional processing, for an English reader with no extensions."""
    languages = element.get("systemLanguage")
    spoken = languages is None or any(tag.strip().split("-")[0] == "en" for tag in languages.split(","))
    return spoken and element.get("requiredExtensions") is None


def layer_name(group: _Element) -> str:
    """Illustrator writes a letter that no id may hold as its code, such as `_x31_`."""
    own = re.sub(r"_x([0-9A-F]{2})_", lambda found: chr(int(found[1], 16)), group.get("id", ""))
    return group.get(INKSCAPE + "label") or group.get("data-name") or own


def mm_per_unit(root: _Element, style: Mapping[str, str], box: list[float] | None) -> float | None:
    """Known only if the page's size is given in a physical unit, by its style or else by its attributes."""
    scales = []
    for axis, side in enumerate(("width", "height")):
        for text in (style.get(side), root.get(side)):
            units, size = values.units_in(text) - {""}, values.length(text, 0)
            if size > 0 and units and units <= values.PIXELS.keys():
                scales.append((size / box[2 + axis] if box else 1) / values.PIXELS["mm"])
                break
    pick = max if "slice" in root.get("preserveAspectRatio", "") else min
    return float(f"{pick(scales):.12g}") if scales else None


class SvgDocument:
    def __init__(self, path: Path) -> None:
        self.root = _parse(path)
        self._by_id: dict[str, _Element] = {}
        self._position: dict[_Element, int] = {}
        for element in self.root.iter(etree.Element):
            if name := element.get("id"):
                self._by_id.setdefault(name, element)
            if name_of(element) in (*SHAPES, "use"):
                self._position[element] = len(self._position)
        self.shapes = len(self._position)
        # Counting a shape's curves means parsing it, which is spared while even the most that it could hold fits.
        if (
            next(self.root.iter("{*}use"), None) is not None
            and self._expanded_size(_most_curves) > limits.CURVES
        ):
            limits.check(self._expanded_size(_curves), limits.CURVES, "curves once every <use> is expanded")

    def target(self, link: str) -> _Element | None:
        if not link.startswith("#"):
            return None
        return self._by_id.get(link[1:], self._by_id.get(unquote(link[1:])))

    def source_id(self, element: _Element) -> str:
        """The element's own id, or else `#` and its position among the shapes and uses, from 0."""
        name = element.get("id", "")
        return name if self._by_id.get(name) is element else f"#{self._position[element]}"

    def _expanded_size(self, curves_in: Callable[[_Element], int]) -> int:
        sizes: dict[_Element, int | None] = {}

        def size_of(element: _Element, depth: int) -> int:
            name = name_of(element)
            if element not in sizes:
                limits.check(depth, limits.NESTING, "levels of nesting")
                sizes[element] = None
                target = self.target(link_of(element)) if name == "use" else None
                total = curves_in(element) if name in SHAPES else _WEIGHTS.get(name, 1)
                total += len(element.text or "") // _LETTERS_A_CURVE * (name in ("text", "tspan"))
                for child in element if target is None else [target]:
                    total += size_of(child, depth + 1)
                sizes[element] = total
            if (size := sizes[element]) is None:
                raise FormatError(f"the element {element.get('id', name)!r} contains itself through <use>")
            return size

        return size_of(self.root, 0)


def _most_curves(shape: _Element) -> int:
    return 8 + len(shape.get("d") or shape.get("points") or "")


def _curves(shape: _Element) -> int:
    add_shape(curves := CurveBuilder(), name_of(shape), dict(shape.items()), (100, 100), 16)
    return max(1, len(curves))


def _parse(path: Path) -> _Element:
    data = path.read_bytes()
    try:
        if data.startswith(b"\x1f\x8b"):
            with gzip.open(path) as packed:
                data = packed.read(limits.UNPACKED_BYTES + 1)
            limits.check(len(data), limits.UNPACKED_BYTES, "bytes once unpacked")
        limits.check(data.count(b"<") - data.count(b"</"), limits.CURVES, "elements")
        # huge_tree admits embedded pictures over 10 MB. libxml2 still refuses entities that multiply.
        parser = etree.XMLParser(
            resolve_entities="internal",
            no_network=True,
            huge_tree=True,
            remove_comments=True,
            encoding="utf-8" if _FALSE_UTF16.match(data) else None,
        )
        root = etree.fromstring(data.lstrip(), parser)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise FormatError("the compressed file is damaged or cut short") from error
    except etree.XMLSyntaxError as error:
        if "Excessive depth" in error.msg:
            raise RecursionError from error
        if error.code == etree.ErrorTypes.ERR_INVALID_ENCODING:
            raise FormatError(
                f"line {error.lineno} is not in the file's declared encoding; save it as UTF-8"
            ) from error
        raise FormatError(f"not valid XML, so damaged, cut short or no SVG: {error.msg}") from error
    if name_of(root) != "svg":
        raise FormatError(f"this is XML, but not SVG: its root is <{root.tag}>")
    return root
