"""A DXF file's layers, and the pens that its entities take from them and from block references."""

from typing import Any, NamedTuple

import numpy as np
from ezdxf import colors
from ezdxf.document import Drawing as Document
from ezdxf.lldxf import const
from numpy import ndarray

from rendscope.readers.dxf_text import readable

# A pen's property is a value from 0 up, or `BY_BLOCK`, or `BY_LAYER - n` for that of layer n. It names its layer
# because what is drawn by block takes the pen of the reference's layer, and stays on its own.
BY_BLOCK, BY_LAYER = -1, -2
_DEFAULT_WEIGHT, _MOST_WEIGHT = 25, 211
_DEFAULT_PEN = (0, _DEFAULT_WEIGHT, 0)


class Appearance(NamedTuple):
    layer: int  # 0 is the layer "0"
    colour: int
    weight: int  # hundredths of a millimetre
    dashes: int  # how many lengths of dash the line type has; a chain line has more than one


def inherited(appearances: ndarray, reference: Appearance) -> ndarray:
    """Appearances (N, 4) inside a reference: layer 0 becomes its layer, and what is drawn by block takes its pen."""
    layers, pens = appearances[:, :1], appearances[:, 1:]
    pens = np.where(pens == BY_LAYER, BY_LAYER - reference.layer, pens)
    return np.hstack(
        [np.where(layers == 0, reference.layer, layers), np.where(pens == BY_BLOCK, reference[1:], pens)]
    )


def renumbered(appearances: ndarray, number: ndarray) -> ndarray:
    """Appearances (N, 4) in which each layer n has become `number[n]`."""
    pens = appearances[:, 1:]
    moved = BY_LAYER - number[np.maximum(BY_LAYER - pens, 0)]
    return np.hstack([number[appearances[:, :1]], np.where(pens <= BY_LAYER, moved, pens)])


class Layers:
    """Numbered as they are met."""

    def __init__(self, document: Document) -> None:
        self._table = document.layers
        # A pattern that ends on a gap may be given one more dash, which is only the rounding of its total length.
        self._dashes = {
            kind.dxf.name.lower(): len(set(kind.simplified_line_pattern()[:-1:2]))
            for kind in document.linetypes
        }
        self._numbers: dict[str, int] = {}
        self.names: list[str] = []
        self.pens: list[tuple[int, ...]] = []
        self.hidden: list[bool] = []
        self.frozen: list[bool] = []
        self.number("0")

    def number(self, name: str) -> int:
        key = name.lower()
        if key not in self._numbers:
            self._numbers[key] = len(self.names)
            entry = self._table.get(name) if self._table.has_entry(name) else None
            self.names.append(readable(entry.dxf.name if entry else name))
            pen = self._pen(entry.dxf, BY_LAYER) if entry else _DEFAULT_PEN
            self.pens.append(tuple(own if own >= 0 else usual for own, usual in zip(pen, _DEFAULT_PEN)))
            self.frozen.append(bool(entry and entry.is_frozen()))
            self.hidden.append(self.frozen[-1] or bool(entry and entry.is_off()))
        return self._numbers[key]

    def adopt(self, other: "Layers", prefix: str) -> ndarray:
        """The numbers here of an external reference's layers. This file's table overrides its own."""
        numbers = [0]
        for own, name in list(enumerate(other.names))[1:]:
            numbers.append(mine := self.number(f"{prefix}|{name}"))
            if not self._table.has_entry(f"{prefix}|{name}"):
                self.pens[mine], self.hidden[mine] = other.pens[own], other.hidden[own]
        return np.array(numbers)

    def appearance(self, dxf: Any) -> Appearance:
        layer = self.number(dxf.layer)
        return Appearance(layer, *self._pen(dxf, BY_LAYER - layer))

    def _pen(self, dxf: Any, by_layer: int) -> tuple[int, int, int]:
        index, weight, kind = abs(dxf.color), dxf.lineweight, dxf.linetype.lower()
        if (true_colour := dxf.get("true_color")) is not None:
            colour = true_colour & 0xFFFFFF
        else:  # colour 7 is black on paper
            colour = {0: BY_BLOCK, 7: 0}.get(
                index, colors.DXF_DEFAULT_COLORS[index] if index < 256 else by_layer
            )
        if weight < 0:
            named = {const.LINEWEIGHT_BYLAYER: by_layer, const.LINEWEIGHT_BYBLOCK: BY_BLOCK}
            weight = named.get(weight, _DEFAULT_WEIGHT)
        dashes = {"bylayer": by_layer, "byblock": BY_BLOCK}.get(kind, self._dashes.get(kind, 0))
        return colour, min(weight, _MOST_WEIGHT), dashes

    def resolved(self, appearances: ndarray) -> tuple[ndarray, ndarray, ndarray]:
        """The `colour`, `weight` and `dashed` of `Ink`, for appearances (N, 4) that no reference holds."""
        pens = np.where(appearances[:, 1:] == BY_BLOCK, _DEFAULT_PEN, appearances[:, 1:])
        of_layer = np.array(self.pens)[np.maximum(BY_LAYER - pens, 0), np.arange(3)]
        colour, weight, dashes = np.where(pens < 0, of_layer, pens).T
        return colour, np.where(dashes > 1, 0, np.maximum(1, weight // (1 + dashes))), dashes > 0
