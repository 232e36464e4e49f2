"""What a DXF block draws, as arrays in 3D, and what a reference does to that."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import shapely
from ezdxf.xclip import XClip
from numpy import ndarray

from rendscope import limits
from rendscope.geometry.curves import Curves
from rendscope.geometry.drawing import Ink, Reference
from rendscope.ragged import spread
from rendscope.readers.dxf_pens import Appearance, inherited
from rendscope.readers.dxf_plain import Alike
from rendscope.readers.ink import clip_ink

# The columns that each curve carries through its blocks. The last four are an `Appearance`.
SOURCE, FILLED, SHOWN_ONLY, APPEARANCE = 0, 1, 2, slice(3, 7)


class Mark(NamedTuple):
    """A line of text or a picture, placed by an anchor and two vectors from it."""

    content: str | bytes
    frame: ndarray  # (3, 3)
    align: tuple[float, float]
    appearance: Appearance


@dataclass
class Block:
    curves: Curves
    columns: ndarray  # (N, 7)
    sources: list[str]
    marks: list[Mark] = field(default_factory=list)
    references: list[tuple[Reference, int]] = field(default_factory=list)  # each with its layer

    @property
    def size(self) -> int:
        return max(len(self.curves) + limits.TEXT_WEIGHT * len(self.marks), len(self.references))


def block_of(alike: Alike, appearance: Appearance) -> Block:
    columns = np.tile([0, 0, 0, *appearance], (len(alike.curves), 1))
    columns[:, SOURCE] = spread(np.diff(alike.ends, prepend=0))[0]
    return Block(alike.curves.build(), columns, alike.names)


def joined(blocks: list[Block]) -> Block:
    if len(blocks) == 1:
        return blocks[0]
    columns = np.concatenate([block.columns for block in blocks])
    first_sources = np.cumsum([0, *(len(block.sources) for block in blocks[:-1])])
    columns[:, SOURCE] += first_sources.repeat([len(block.columns) for block in blocks])
    sources = [source for block in blocks for source in block.sources]
    marks = [mark for block in blocks for mark in block.marks]
    references = [reference for block in blocks for reference in block.references]
    return Block(Curves.join([block.curves for block in blocks]), columns, sources, marks, references)


def in_order(block: Block, positions: list[int]) -> Block:
    """The block with its curves sorted by their sources' positions."""
    place = np.array(positions, int)[block.columns[:, SOURCE]]
    if (np.diff(place) >= 0).all():
        return block
    rows = np.argsort(place, kind="stable")
    return replace(block, curves=block.curves[rows], columns=block.columns[rows])


def placed(block: Block, matrix: ndarray, shifts: ndarray, handle: str) -> Block:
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
    return Block(curves, block.columns[rows], sources, marks, references)


def restyled(block: Block, change: Callable[[ndarray], ndarray]) -> Block:
    """Changes the appearances (N, 4) of all that is in the block, in place."""
    block.columns[:, APPEARANCE] = change(block.columns[:, APPEARANCE])
    if block.marks:
        appearances = change(np.array([mark.appearance for mark in block.marks])).tolist()
        block.marks = [
            mark._replace(appearance=Appearance(*appearance))
            for mark, appearance in zip(block.marks, appearances)
        ]
    if block.references:
        layers = change(np.array([(layer, 0, 0, 0) for _, layer in block.references]))[:, 0].tolist()
        block.references = [(reference, layer) for (reference, _), layer in zip(block.references, layers)]
    return block


def inheriting(block: Block, reference: Appearance) -> Block:
    return restyled(block, lambda appearances: inherited(appearances, reference))


def clipped(block: Block, clip: XClip) -> Block:
    path = clip.get_block_clipping_path()
    corners = [(point.x, point.y) for point in path.inner_polygon()]
    region = shapely.LineString(corners).envelope if len(corners) == 2 else shapely.Polygon(corners).buffer(0)
    rows = np.arange(len(block.curves))
    flat = block.curves.transformed(np.eye(2, 4))
    if path.is_inverted_clip:
        region = shapely.multipoints(flat.boxes().reshape(-1, 2)).envelope.buffer(region.length) - region
    area = np.where(block.columns[:, FILLED], block.columns[:, SOURCE], -1)
    ink = clip_ink(Ink(flat, rows, rows, rows, rows, area, rows < 0), np.zeros_like(rows), [region])
    columns = block.columns[ink.source]
    columns[:, FILLED] = ink.area >= 0
    marks = [mark for mark in block.marks if shapely.intersects_xy(region, *mark.frame[0, :2])]
    left = {block.sources[source] for source in np.unique(columns[:, SOURCE])}
    holders = {name[:end] for name in left for end, letter in enumerate(name) if letter == "/"}
    references = [entry for entry in block.references if entry[0].source in holders]
    return Block(ink.curves.transformed(np.eye(3) * [1, 1, 0]), columns, block.sources, marks, references)
