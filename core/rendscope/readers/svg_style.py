"""The CSS cascade, for the properties that decide what is visible and where."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import cssselect2
import tinycss2
from lxml.etree import _Element

from rendscope.readers.svg_values import length, numbers, paint

INHERITED = frozenset(
    {"fill", "stroke", "color", "visibility", "stroke-width", "fill-opacity", "stroke-opacity"}
    | {"stroke-dasharray", "font-size", "text-anchor", "marker", "marker-start", "marker-mid", "marker-end"}
    | {"fill-rule", "clip-rule"}
)
_PROPERTIES = INHERITED | {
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
# These are no attributes: on text, `rotate` means something else. They apply in this order, before `transform`.
_CSS_TRANSFORMS = ("translate", "rotate", "scale")
_FOR_SCREEN = re.compile(
    r"\s*(only\s+)?(all|screen|not\s+print)?\s*(and)?\s*(\(prefers-color-scheme:\s*light\))?\s*"
)
_NOT_FOR_SCREEN = re.compile(
    r"\s*(only\s+)?(print|speech|not\s+(screen|all)\s*$)|.*\((prefers-(?!.*light)|forced)"
)
_LINKED_STYLES = "style sheet in another file"

Style = dict[str, str]


class Cascade:
    def __init__(self, root: _Element) -> None:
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

    def _rules(self, sheet: Any, media: str) -> Iterator[Any]:
        """Those that hold on a light screen."""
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

    def declared(self, element: _Element) -> Style:
        """What is set on the element itself: attributes, rules, its style, and last anything important."""
        style = {name: value.strip() for name, value in element.items() if name in _PROPERTIES}
        blocks = self._matched.get(element, [])
        if inline := element.get("style"):
            blocks = [*blocks, _inline(inline)]
        for importance in (0, 1):
            for block in blocks:
                style.update(block[importance])
        if blocks and (
            steps := [
                f"{name}({style[name]})" for name in _CSS_TRANSFORMS if style.get(name, "none") != "none"
            ]
        ):
            style["transform"] = " ".join([*steps, style.get("transform", "")])
        if "inherit" in style.values():
            return {name: value for name, value in style.items() if value != "inherit"}
        return style

    def inherited(self, element: _Element) -> Style:
        """What the element passes on from where it stands in the file, as a clip path does to its shapes."""
        style: Style = {}
        for each in reversed([element, *element.iterancestors()]):
            style |= {name: value for name, value in self.declared(each).items() if name in INHERITED}
        return style


@lru_cache(4096)
def _inline(text: str) -> tuple[Style, Style]:
    return _split(tinycss2.parse_blocks_contents(text))


def _split(declarations: Iterable[Any]) -> tuple[Style, Style]:
    """The ordinary declarations, and the important ones."""
    blocks: tuple[Style, Style] = {}, {}
    for item in declarations:
        name = item.lower_name if item.type == "declaration" else ""
        if name in _PROPERTIES or name in _CSS_TRANSFORMS:
            value = tinycss2.serialize(token for token in item.value if token.type != "comment")
            blocks[item.important][name] = value.strip()
        elif name == "font" and (sizes := [each for each in item.value if each.type == "dimension"]):
            blocks[item.important]["font-size"] = sizes[0].serialize()
    return blocks


class Look(NamedTuple):
    stroke: int | None
    fill: int | None
    weight: float  # as in `Ink`
    hidden: bool
    markers: bool


@lru_cache(1024)
def look_of(properties: tuple[tuple[str, str], ...], width: float, font: float) -> Look:
    """How a style paints a shape. A drawing has many shapes and few styles."""
    style = dict(properties)
    pen = length(style.get("stroke-width"), width, font, 1)
    # A chain line has dashes of more than one length.
    pattern = numbers(style.get("stroke-dasharray"))
    dashes = len(set(pattern[::2])) if any((pattern * 2)[1::2]) else 0
    weight = 0 if dashes > 1 else pen / (1 + dashes)
    markers = any(name.startswith("marker") and value != "none" for name, value in properties)
    stroke = paint_of(style, "stroke", "none") if pen > 0 else None
    return Look(stroke, paint_of(style, "fill", "black"), weight, is_hidden(style), markers)


def is_hidden(style: Style) -> bool:
    return style.get("visibility") in ("hidden", "collapse")


def is_zero(text: str | None) -> bool:
    return text is not None and length(text, 1, default=1) <= 0


def paint_of(style: Style, name: str, default: str) -> int | None:
    if is_zero(style.get(f"{name}-opacity")):
        return None
    text = style.get(name, default)
    return paint(style.get("color", "black") if text.lower() == "currentcolor" else text)
