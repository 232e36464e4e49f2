"""An SVG file as an XML tree, checked against the limits before anything is expanded."""

import gzip
import zlib
from pathlib import Path

from lxml import etree
from lxml.etree import _Element

from rendscope import limits
from rendscope.errors import FormatError
from rendscope.readers.svg_shapes import SHAPES

_SVG = "{http://www.w3.org/2000/svg}"


def name_of(element: _Element) -> str:
    """An SVG element's name; a foreign element keeps its namespace."""
    return element.tag.removeprefix(_SVG) if isinstance(element.tag, str) else ""


def link_of(element: _Element) -> str:
    return (element.get("href") or element.get("{http://www.w3.org/1999/xlink}href") or "").strip()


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
        self._sizes: dict[_Element, int | None] = {}
        if next(self.root.iter("{*}use"), None) is not None:
            limits.check(
                self._expanded_size(self.root, 0), limits.CURVES, "curves once every <use> is expanded"
            )

    def target(self, link: str) -> _Element | None:
        return self._by_id.get(link[1:]) if link.startswith("#") else None

    def source_id(self, element: _Element) -> str:
        """The element's own id, or else `#` and its position among the shapes and uses, from 0."""
        name = element.get("id", "")
        return name if self._by_id.get(name) is element else f"#{self._position[element]}"

    def _expanded_size(self, element: _Element, depth: int) -> int:
        if element not in self._sizes:
            limits.check(depth, limits.NESTING, "levels of nesting")
            self._sizes[element] = None
            target = self.target(link_of(element)) if name_of(element) == "use" else None
            total = 1 + len(element.get("d") or element.get("points") or "") // 40
            for child in element if target is None else [target]:
                total += self._expanded_size(child, depth + 1)
            self._sizes[element] = total
        size = self._sizes[element]
        if size is None:
            raise FormatError(
                f"the element {element.get('id', name_of(element))!r} contains itself through <use>"
            )
        return size


def _parse(path: Path) -> _Element:
    data = path.read_bytes()
    try:
        if data.startswith(b"\x1f\x8b"):
            with gzip.open(path) as packed:
                data = packed.read(limits.UNPACKED_BYTES + 1)
            limits.check(len(data), limits.UNPACKED_BYTES, "bytes once unpacked")
        # huge_tree admits embedded pictures over 10 MB. libxml2 still refuses entities that multiply.
        parser = etree.XMLParser(
            resolve_entities="internal", no_network=True, huge_tree=True, remove_comments=True
        )
        root = etree.fromstring(data.lstrip(), parser)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise FormatError("the compressed file is damaged or cut short") from error
    except etree.XMLSyntaxError as error:
        raise FormatError(f"not valid XML, so damaged, cut short or no SVG: {error.msg}") from error
    if name_of(root) != "svg":
        raise FormatError(f"this is XML, but not SVG: its root is <{root.tag}>")
    return root
