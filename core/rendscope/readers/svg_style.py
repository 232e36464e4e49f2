"""The CSS cascade, for the properties that decide what is visible, and its shape and place."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import cssselect2
import tinycss2
from lxml.etree import _Element

from rendscope.readers.ink import pen_weight
from rendscope.readers.svg_document import name_of
from rendscope.readers.svg_math import FUNCTIONS
from rendscope.readers.svg_values import FONT_SHARES, NUMBER, length, paint, view_box, words
from rendscope.readers.svg_variables import is_variable, substituted

_INHERITED = frozenset(
    {"fill", "stroke", "color", "visibility", "stroke-width", "fill-opacity", "stroke-opacity"}
    | {"stroke-dasharray", "font-size", "text-anchor", "marker", "marker-start", "marker-mid", "marker-end"}
    | {"fill-rule", "clip-rule"}
)
_PROPERTIES = _INHERITED | {
    "display",
    "opacity",
    "overflow",
    "clip-path",
    "mask",
    "mask-type",
    "transform",
    "transform-origin",
    "transform-box",
}
_BOX = ("x", "y", "width", "height")
# The attributes that CSS can set too, by element.
_STYLED_GEOMETRY = {
    "path": ("d",),
    "circle": ("cx", "cy", "r"),
    "ellipse": ("cx", "cy", "rx", "ry"),
    "rect": (*_BOX, "rx", "ry"),
    "image": _BOX,
    "use": ("x", "y"),
}
_GEOMETRY = frozenset({*_BOX, "d", "cx", "cy", "r", "rx", "ry"})
_ATTRIBUTES = _PROPERTIES | _GEOMETRY | {"x1", "y1", "x2", "y2", "dy", "points"}
_NO_LENGTHS = frozenset({"d", "points", "fill", "stroke", "color", "mask", "marker"})
_PATH = re.compile(r"""path\(\s*(?:\w+\s*,\s*)?(["'])(.*)\1\s*\)""", re.DOTALL | re.IGNORECASE)
# Lengths that are shares of the root's size or font. With no container, a container's units are the viewport's.
_OF_THE_ROOT = re.compile(
    rf"(?<![\w#.])({NUMBER})(?:(?:[sld]?v|cq)(w|h|i|b|min|max)|r({'|'.join(FONT_SHARES)}))\b", re.IGNORECASE
)
_MAY_BE_OF_THE_ROOT = re.compile(r"\d[sldvcr]", re.IGNORECASE)
_CALLED = re.compile(r"(?<![\w-])([a-z-][\w-]*+)\(")
_KNOWN_CALLS = re.compile(r"translate|rotate|scale|skew|matrix|url|inset|circle|ellipse|polygon|path")
# These are no attributes: on text, `rotate` means something else. They apply in this order, before `transform`.
_CSS_TRANSFORMS = ("translate", "rotate", "scale")
_FOR_SCREEN = re.compile(
    r"\s*(only\s+)?(all|screen|not\s+print)?\s*(and)?\s*(\(prefers-color-scheme:\s*light\))?\s*"
)
_NOT_FOR_SCREEN = re.compile(
    r"\s*(only\s+)?(print|speech|not\s+(screen|all)\s*$)|.*\((prefers-(?!.*light)|forced)"
)
_LINKED_STYLES = "style sheet in another file"
_UNDEFINED = "style with a variable that the file does not define"
_UNKNOWN = "style with an unknown function (its shapes may be misplaced)"

Style = dict[str, str]


class Cascade:
    def __init__(self, root: _Element) -> None:
        self._root = root
        matcher, rules = cssselect2.Matcher(), 0
        linked = [each for each in root.itersiblings(preceding=True) if "<?xml-stylesheet" in str(each)]
        self.skipped = Counter({_LINKED_STYLES: len(linked)})
        for sheet in root.iter("{*}style"):
            for rule in self._rules("".join(sheet.itertext()), sheet.get("media", "")):
                try:
                    selectors = cssselect2.compile_selector_list(rule.prelude)
                except cssselect2.SelectorError:
                    continue  # browsers drop such a rule too
                for selector in selectors:
                    matcher.add_selector(selector, _split(tinycss2.parse_blocks_contents(rule.content)))
                    rules += 1
        self._matched: dict[_Element, list[tuple[Style, Style]]] = {}
        if rules:
            for wrapper in cssselect2.ElementWrapper.from_xml_root(root).iter_subtree():
                found = matcher.match(wrapper)
                self._matched[wrapper.etree_element] = [match[3] for match in found if match[2] is None]
        own = substituted(self._cascaded(root), {})
        self._font = length(own.get("font-size"), 16, default=16) or 16
        # A file that takes its size from the window is as large as its view box.
        whole = (view_box(root.get("viewBox")) or [0, 0, 100, 100])[2:]
        width, height = (
            length(_OF_THE_ROOT.sub(self._of_a_window, own.get(side, "")), size, self._font, size)
            for side, size in zip(("width", "height"), whole)
        )
        self.size = width, height

    def _of_a_window(self, found: re.Match[str]) -> str:
        return f"{found[1]}%" if found[2] else self._in_pixels(found)

    def _in_pixels(self, found: re.Match[str]) -> str:
        if found[3]:
            return f"{float(found[1]) * self._font * FONT_SHARES[found[3].lower()]}px"
        width, height = self.size
        sides = {
            "w": width,
            "i": width,
            "h": height,
            "b": height,
            "min": min(self.size),
            "max": max(self.size),
        }
        return f"{float(found[1]) * sides[found[2].lower()] / 100}px"

    def _rules(self, sheet: Any, media: str) -> Iterator[Any]:
        """The rules that apply on a screen with a light theme."""
        queries = [query for query in media.lower().split(",") if not _NOT_FOR_SCREEN.match(query)]
        if not any(map(_FOR_SCREEN.fullmatch, queries)):
            self.skipped["style that depends on the screen"] += bool(queries)
            return
        for rule in tinycss2.parse_stylesheet(sheet, True, True):
            if rule.type == "qualified-rule":
                yield rule
            elif rule.type == "at-rule":
                keyword, prelude = rule.lower_at_keyword, tinycss2.serialize(rule.prelude)
                if keyword in ("media", "layer") and rule.content:
                    yield from self._rules(rule.content, prelude if keyword == "media" else "")
                elif keyword == "import" and "font" not in prelude.lower():
                    self.skipped[_LINKED_STYLES] += 1

    def _cascaded(self, element: _Element) -> Style:
        """Attributes, rules, the element's style, and last anything important."""
        style = {name: value.strip() for name, value in element.items() if name in _ATTRIBUTES}
        blocks = self._matched.get(element, [])
        if inline := element.get("style"):
            blocks = [*blocks, _inline(inline)]
        if not blocks:
            return style
        styled: Style = {}
        for importance in (0, 1):
            for block in blocks:
                styled.update(block[importance])
        settable = (
            ("width", "height") if element is self._root else _STYLED_GEOMETRY.get(name_of(element), ())
        )
        for name in _GEOMETRY.intersection(styled).difference(settable):
            del styled[name]
        return style | styled

    def declared(self, element: _Element, above: Style | None = None) -> Style:
        """The element's own properties and geometry, with no variables or units of the root left in them.

        `above` is what it inherits, if not from where it stands in the file.
        """
        style = self._cascaded(element)
        if "inherit" in style.values():
            style = {name: value for name, value in style.items() if value != "inherit"}
        text = " ".join(style.values()).lower()
        if "var(" in text:
            given, style = (
                style,
                substituted(style, self.inherited(element.getparent()) if above is None else above),
            )
            self.skipped[_UNDEFINED] += not all(map(is_variable, given.keys() - style.keys()))
        if "(" in text or _MAY_BE_OF_THE_ROOT.search(text):
            for name in style.keys() - _NO_LENGTHS:
                if not is_variable(name):
                    style[name], is_known = self._absolute(style[name])
                    self.skipped[_UNKNOWN] += not is_known
            if found := _PATH.fullmatch(style.get("d", "")):
                style["d"] = found[2].replace("\\\n", "")
        if style.get("d") == "none":
            del style["d"]
        if steps := [
            f"{name}({style[name]})" for name in _CSS_TRANSFORMS if style.get(name, "none") != "none"
        ]:
            style["transform"] = " ".join([*steps, style.get("transform", "")])
        return style

    def _absolute(self, value: str) -> tuple[str, bool]:
        """The value with the root's units as pixels, and whether all its functions can be worked out."""
        if "url(" in value:
            return value, True
        calls = set(_CALLED.findall(value.lower())) - FUNCTIONS
        return _OF_THE_ROOT.sub(self._in_pixels, value), all(map(_KNOWN_CALLS.match, calls))

    def inherited(self, element: _Element | None) -> Style:
        """What the element passes on from where it stands in the file, as a clip path does to its shapes."""
        style: Style = {}
        for each in () if element is None else reversed([element, *element.iterancestors()]):
            style |= passed_on(self.declared(each, style))
        return style


def passed_on(own: Style) -> Style:
    return {name: value for name, value in own.items() if name in _INHERITED or is_variable(name)}


@lru_cache(4096)
def _inline(text: str) -> tuple[Style, Style]:
    return _split(tinycss2.parse_blocks_contents(text))


def _split(declarations: Iterable[Any]) -> tuple[Style, Style]:
    """The ordinary declarations, and the important ones."""
    blocks: tuple[Style, Style] = {}, {}
    for item in declarations:
        name = item.lower_name if item.type == "declaration" else ""
        if name in _PROPERTIES or name in _GEOMETRY or name in _CSS_TRANSFORMS or is_variable(name):
            value = tinycss2.serialize(token for token in item.value if token.type != "comment")
            blocks[item.important][item.name if is_variable(name) else name] = value.strip()
        elif name == "font" and (sizes := [each for each in item.value if each.type == "dimension"]):
            blocks[item.important]["font-size"] = sizes[0].serialize()
    return blocks


class Appearance(NamedTuple):
    stroke: int | None
    fill: int | None
    weight: float  # as in `Ink`
    dashed: bool
    hidden: bool
    markers: bool


@lru_cache(1024)
def appearance_of(properties: tuple[tuple[str, str], ...], width: float, font: float) -> Appearance:
    """How a style paints a shape. A drawing has many shapes and few styles."""
    style = dict(properties)
    pen = length(style.get("stroke-width"), width, font, 1)
    pattern = [length(each, width, font) for each in words(style.get("stroke-dasharray", ""))]
    markers = any(name.startswith("marker") and value != "none" for name, value in properties)
    stroke = paint_of(style, "stroke", "none") if pen > 0 else None
    weight = pen_weight(pen, pattern)
    return Appearance(
        stroke, paint_of(style, "fill", "black"), weight, weight < pen, is_hidden(style), markers
    )


def is_hidden(style: Style) -> bool:
    return style.get("visibility") in ("hidden", "collapse")


def is_zero(text: str | None) -> bool:
    return text is not None and length(text, 1, default=1) <= 0


def paint_of(style: Style, name: str, default: str) -> int | None:
    if is_zero(style.get(f"{name}-opacity")):
        return None
    text = style.get(name, default)
    return paint(style.get("color", "black") if text.lower() == "currentcolor" else text)
