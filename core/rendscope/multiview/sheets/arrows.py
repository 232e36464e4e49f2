"""Arrowheads, and the dimension lines, leaders and extension lines that go with them."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy.spatial import KDTree

from rendscope.geometry.plane import as_points, turn, unit
from rendscope.multiview.sheets.strokes import Strokes

# An arrowhead's length as a share of the sheet's longer side, and the angle at its tip.
_LENGTHS, _ANGLES = (0.002, 0.035), np.radians([9, 62])
_ALONG = 0.06  # the sine of the widest angle between an arrowhead and its line


class Arrows(NamedTuple):
    tip: ndarray  # (A,)
    way: ndarray  # (A,) the direction in which it points
    length: ndarray  # (A,)
    shaft: ndarray  # (A,) the stroke that it sits on
    drawn: ndarray  # (N,) bool for each stroke: it is part of an arrowhead, a shaft or an extension line


def find_arrows(strokes: Strokes) -> Arrows:
    """Two barbs of one length that meet sharply, with a line along the middle. They may be filled, closed or open."""
    slack, size = strokes.tolerance, strokes.size
    rows = np.flatnonzero(
        strokes.straight & (strokes.length > _LENGTHS[0] * size) & (strokes.length < _LENGTHS[1] * size)
    )
    tips, barbs = strokes.ends[rows].ravel(), (strokes.ends[rows, ::-1] - strokes.ends[rows]).ravel()
    a, b = KDTree(as_points(tips)).query_pairs(slack / 2, output_type="ndarray").T
    angle = abs(turn(barbs[a], barbs[b]))
    is_v = (angle > _ANGLES[0]) & (angle < _ANGLES[1]) & (abs(abs(barbs[a]) / abs(barbs[b]) - 1) < 0.04)
    is_v &= strokes.pen[rows[a // 2]] == strokes.pen[rows[b // 2]]
    a, b = a[is_v], b[is_v]
    tip, back, half = tips[a], (barbs[a] + barbs[b]) / 2, abs(barbs[a] - barbs[b]) / 2
    way, length = -unit(back), abs(back)

    # The line may stop at the head's base, or lie only ahead of its tip, where the heads stand outside.
    arrow, chord = strokes.near(tip + back / 2, length / 2 + slack)
    seen = (np.array([strokes.start[chord], strokes.end[chord]]) - tip[arrow]) * way[arrow].conj()
    owner, curved = strokes.owner[chord], ~strokes.straight[strokes.owner[chord]]
    is_along = abs(unit(seen[1] - seen[0]).imag) < np.where(curved, 4, 1) * _ALONG
    is_along &= abs(seen.imag).min(0) < 0.4 * half[arrow]
    is_along &= (strokes.length[owner] > 1.2 * length[arrow]) | (seen.real.min(0) < -1.2 * length[arrow])
    is_along &= ~strokes.filled[owner] & (~strokes.dashed[owner] | strokes.filled[rows[a[arrow] // 2]])
    # A drafter's arrow is filled, or in the pen of its line. A cone's tip on a centre line is neither.
    barb = rows[a[arrow] // 2]
    is_along &= strokes.filled[barb] | strokes.aside[barb] | (strokes.pen[barb] == strokes.pen[owner])
    shaft = np.full(len(tip), -1)
    order = np.flatnonzero(is_along)[np.argsort(-abs(seen.imag).max(0)[is_along], kind="stable")]
    shaft[arrow[order]] = owner[order]
    # An edge that an arrow happens to run along is not in the pen of the dimensions.
    pens = np.bincount(strokes.pen[shaft[shaft >= 0]], minlength=strokes.pen.max() + 1)
    order = order[np.argsort(pens[strokes.pen[owner[order]]], kind="stable")]
    shaft[arrow[order]] = owner[order]

    # Edges meet sharply here and there too, but a drafter's open arrowheads are many, and all of one size.
    is_sure = strokes.filled[rows[a // 2]] | strokes.aside[rows[a // 2]]
    found = np.flatnonzero(shaft >= 0)
    kinds = np.column_stack([np.log(length[found]) / 0.1, np.log(half[found]) / 0.15])
    alike = KDTree(kinds).query_ball_point(kinds, 1, return_length=True) if len(found) else found
    shaft[found[~is_sure[found] & (alike < max(2, alike.max(initial=0) / 4))]] = -1
    is_along &= shaft[arrow] >= 0

    drawn = np.zeros(len(strokes), bool)
    drawn[owner[is_along & (strokes.pen[owner] == strokes.pen[shaft[arrow]])]] = True
    ends = (strokes.ends[owner].T - tip[arrow]) * way[arrow].conj()
    in_head = (ends.real > -length[arrow] - slack) & (
        abs(ends.imag) < -ends.real * half[arrow] / length[arrow] + slack / 2
    )
    drawn[owner[in_head.all(0) & strokes.straight[owner] & (shaft[arrow] >= 0)]] = True

    # A head that is both filled and stroked is found twice.
    kept = np.flatnonzero(shaft >= 0)
    twins = KDTree(np.column_stack([as_points(tip[kept]), as_points(way[kept] * length[kept] / 4)]))
    kept = np.delete(kept, twins.query_pairs(3 * slack, output_type="ndarray")[:, 1])
    arrows = Arrows(tip[kept], way[kept], length[kept], shaft[kept], drawn)
    drawn[_extension_lines(strokes, arrows)] = True
    return arrows


def _extension_lines(strokes: Strokes, arrows: Arrows) -> ndarray:
    """They cross a dimension line at its arrow's tip, in its pen, and stop in clear paper just beyond."""
    arrow, chord = strokes.near(arrows.tip, 2 * strokes.tolerance)
    line = strokes.owner[chord]
    is_free = ~strokes.held_ends(~arrows.drawn & ~strokes.aside)[line]
    overshoots = is_free & (
        abs(strokes.ends[line] - arrows.tip[arrow, None]) < 2 * arrows.length[arrow, None]
    )
    is_square = abs((strokes.direction[line] * arrows.way[arrow].conj()).real) < _ALONG
    same_pen = strokes.pen[line] == strokes.pen[arrows.shaft[arrow]]
    return line[strokes.straight[line] & is_square & same_pen & overshoots.any(1)]
