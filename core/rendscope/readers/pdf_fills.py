"""What a PDF's fills stand for. A plotter writes lettering, solid hatches, wide lines and masks all as fills."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

import numpy as np
import shapely
from numpy import ndarray

from rendscope.geometry.clipping import enclosed, rings_of
from rendscope.geometry.curves import Curves, Kind
from rendscope.geometry.ribbons import centre_lines
from rendscope.ragged import rows_by
from rendscope.readers.pdf_content import NO_PAINT, Content

# Lengths are in points. Plotters round to about 0.1, which leaves cracks between the triangles of one area.
_CRACK, _ON_OUTLINE = 0.03, 0.3
_WIDEST_LINE = 2.2
# The largest letter in a word, and on its own, as shares of the page's longer side.
_LARGEST_LETTER, _LONE_LETTER = 0.06, 0.015
# A shape's slimness is its diagonal over its mean thickness: 2.8 for a square or a disc, and 5 to 25 for a letter.
_BLOB, _SLIMMEST_LETTER, _LINE = 4, 30, 6
_OUTLINE_POINTS, _TRACED = 16, 0.7


class Role(Enum):
    SHAPE = auto()  # its outline is all that draws the thing
    LINE = auto()
    HATCH = auto()  # strokes draw its outline, or it is an arrowhead or a dot
    LETTER = auto()


class Fill(NamedTuple):
    path: int  # the first that paints it
    region: shapely.Geometry
    outline: Curves | None  # the path's own curves, if they are its outline
    pieces: ndarray  # the regions of the paths that make it up


def path_regions(content: Content, rows: ndarray) -> tuple[ndarray, ndarray]:
    """For each path, what it fills within its clip if it is among `rows`, and whether it is all triangles."""
    regions, triangles = (
        np.full(len(content.sources), shapely.Polygon()),
        np.zeros(len(content.sources), bool),
    )
    first = np.searchsorted(content.opens, content.starts)
    rings = rings_of(content.curves, content.opens) if len(rows) else []
    shapely.prepare(content.regions)
    for row in rows.tolist():
        own, clip = rings[first[row] : first[row + 1]], content.regions[content.paths.clip[row]]
        if not all((abs(ring) < 1e12).all() for ring in own):
            continue
        triangles[row] = all(len(ring) == 4 and (ring[0] == ring[3]).all() for ring in own)
        if triangles[row] and len(own) > 1:
            region = shapely.union_all(
                shapely.make_valid(shapely.polygons(own), method="structure", keep_collapsed=False)
            )
        else:
            region = enclosed(own, content.paths.even_odd[row])
        regions[row] = region if clip.covers(region) else (region & clip).buffer(0)
    return regions, triangles


def joined_fills(content: Content, rows: ndarray, regions: ndarray) -> Iterator[Fill]:
    """Straight-sided fills that follow each other in one colour are pieces of the same areas."""
    paths = content.paths
    curved = np.add.reduceat(content.curves.kind != Kind.LINE, content.starts[:-1]) if len(rows) else rows

    def run_of(place: int) -> tuple[object, ...]:
        row = rows[place]
        form = content.sources[row].rpartition("/")[0]
        return row - place, paths.fill[row], paths.layer[row], form, row if curved[row] else NO_PAINT

    for _, places in groupby(range(len(rows)), run_of):
        run = rows[list(places)]
        if curved[run[0]]:
            outline = content.curves[content.starts[run[0]] : content.starts[run[0] + 1]]
            yield Fill(run[0], regions[run[0]], outline, regions[run])
            continue
        parts = shapely.get_parts(_merged(regions[run]))
        part, member = shapely.STRtree(regions[run]).query(parts, "intersects")
        own = [(parts[part[hits[0]]], run[np.sort(member[hits])]) for hits in filter(len, rows_by(part))]
        for region, members in sorted(own, key=lambda each: each[1][0]):
            yield Fill(members[0], region, None, regions[members])


def _merged(regions: ndarray) -> shapely.Geometry:
    whole = shapely.union_all(shapely.buffer(regions, _CRACK, join_style="mitre"))
    return whole.buffer(-_CRACK, join_style="mitre").simplify(_CRACK)


def lines_of(fill: Fill) -> Curves:
    """The centre lines of a fill whose role is `LINE`.

    A piece that is a whole strip is taken alone, as the axis of several is bent where they meet.
    """
    pieces = shapely.simplify(fill.pieces, _CRACK)
    is_strip = (shapely.get_num_coordinates(pieces) == 5) & (
        shapely.length(pieces) > 2 * _LINE * thickness(pieces)
    )
    if not is_strip.any():
        return centre_lines(fill.region, float(thickness(fill.region)))
    rest = shapely.get_parts(_merged(fill.pieces[~is_strip]))
    regions = [*pieces[is_strip], *rest[shapely.area(rest) > 0]]
    return Curves.join([centre_lines(region, float(thickness(region))) for region in regions])


def thickness(regions: ndarray | shapely.Geometry) -> ndarray:
    """The width of the strip that has the same area and perimeter. A blob is as thick as a square of its area."""
    half, area = shapely.length(regions) / 2, shapely.area(regions)
    return np.minimum((half - np.sqrt(np.maximum(half**2 - 4 * area, 0))) / 2, np.sqrt(area))


def roles_of(fills: list[Fill], strokes: Curves, page_side: float) -> list[Role]:
    if not fills:
        return []
    # One path may spell a whole line of text, so it is judged by its largest part.
    parts = np.array([max(shapely.get_parts(fill.region), key=shapely.area) for fill in fills])
    boxes, corners = shapely.bounds(parts), shapely.get_num_coordinates(parts) - 1
    size = np.hypot(*(boxes[:, 2:] - boxes[:, :2]).T)
    slimness, small = (
        size * shapely.length(parts) / (2 * shapely.area(parts)),
        size < _LARGEST_LETTER * page_side,
    )
    letter = small & (corners > 4) & (slimness > _BLOB) & (slimness < _SLIMMEST_LETTER)
    # A large one alone is more likely a piece of wall.
    in_row = (
        letter[1:] & letter[:-1] & shapely.dwithin(parts[1:], parts[:-1], np.minimum(size[1:], size[:-1]) / 2)
    )
    in_row &= abs(np.log(size[1:] / size[:-1])) < np.log(1.6)
    in_word = (
        np.append(in_row, False)
        | np.append(False, in_row)
        | (shapely.get_num_geometries([fill.region for fill in fills]) > 1)
    )
    letter &= in_word | (size < _LONE_LETTER * page_side)
    # An I, a dash or a dot is lettering if it is painted in a row with a letter, beside it and no larger.
    reach = np.where(letter, size, 0)
    for order in (range(len(fills)), range(len(fills) - 1, -1, -1)):
        for last, here in zip(order, order[1:]):
            if (
                not letter[here]
                and size[here] < 1.5 * reach[last]
                and shapely.dwithin(parts[last], parts[here], reach[last])
            ):
                letter[here], reach[here] = True, reach[last]
    line = (thickness(parts) <= _WIDEST_LINE) & (slimness > _LINE) & (corners > 3)
    dot = (size < 2 * _WIDEST_LINE) | (small & (corners == 3))
    hatch = _is_traced(parts, strokes) | (dot & ~line)
    return [
        Role.LETTER if is_letter else Role.HATCH if is_hatch else Role.LINE if is_line else Role.SHAPE
        for is_letter, is_hatch, is_line in zip(letter, hatch, line)
    ]


def _is_traced(polygons: ndarray, strokes: Curves) -> ndarray:
    shares = (np.arange(_OUTLINE_POINTS) + 0.5) / _OUTLINE_POINTS
    points = shapely.line_interpolate_point(
        shapely.get_exterior_ring(polygons)[:, None], shares, normalized=True
    )
    segments = np.unique(strokes.segments()[0], axis=0)
    tree = shapely.STRtree(shapely.linestrings(segments[np.isfinite(segments).all((1, 2))]))
    near = tree.query_nearest(points.ravel(), _ON_OUTLINE, all_matches=False)[0]
    return np.bincount(near // _OUTLINE_POINTS, minlength=len(polygons)) >= _TRACED * _OUTLINE_POINTS
