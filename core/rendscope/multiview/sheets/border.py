"""The sheet's border, with the title block and the other tables that hang on it."""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy import ndarray

from rendscope.geometry.plane import as_points
from rendscope.multiview.frames import TITLE_TURNS
from rendscope.multiview.sheets.lettering import Label
from rendscope.multiview.sheets.strokes import Strokes

# A border's box takes at least this share of the box of all that is drawn.
_LEAST_AREA = 0.45
# As a share of the longer side: a shorter line is no rule, and a shorter gap does not open one.
_SHORTEST = 0.006
_SLANT = 0.01  # the most that a rule strays from level, on a scan


def find_border(strokes: Strokes, labels: Sequence[Label]) -> tuple[ndarray, shapely.Geometry]:
    """Which strokes rule the sheet, and the area that they leave for figures."""
    none, whole = np.zeros(len(strokes), bool), shapely.box(*strokes.bounds).buffer(strokes.size)
    sides = strokes.boxes[:, 2:] - strokes.boxes[:, :2]
    ruled = (sides.min(1) < strokes.tolerance + _SLANT * sides.max(1)) & ~strokes.dashed
    face = _largest_face(strokes, ruled & (strokes.length > _SHORTEST * strokes.size))
    if face is None or face.envelope.area < _LEAST_AREA * shapely.box(*strokes.bounds).area:
        return none, whole
    box, slack = np.array(face.bounds), 2 * strokes.tolerance
    if _is_a_view(strokes, box, labels):
        return none, whole
    is_within = ((strokes.boxes[:, 2:] > box[:2] + slack) & (strokes.boxes[:, :2] < box[2:] - slack)).all(1)
    border = ~is_within | (
        (strokes.boxes[:, :2] < box[:2] + slack) & (strokes.boxes[:, 2:] > box[2:] - slack)
    ).all(1)
    # A table's rules end on one another. A view that strays over them only crosses them.
    while (
        more := ruled & ~border & strokes.held_ends(border & ruled).any(1) & strokes.held_ends(ruled).all(1)
    ).any():
        border |= more
    # That face has the views' own lines for a border where they touch the sheet's.
    face = max(face, _largest_face(strokes, border & ruled) or face, key=lambda each: each.area)
    return border, shapely.Polygon(face.exterior)


def _largest_face(strokes: Strokes, chosen: ndarray) -> shapely.Polygon | None:
    reach = strokes.direction[chosen, None] * [-1, 1] * _SHORTEST * strokes.size
    lines = shapely.linestrings(as_points(strokes.ends[chosen] + reach))
    noded = shapely.get_parts(shapely.union_all(lines, grid_size=strokes.tolerance / 4))
    faces = shapely.get_parts(shapely.polygonize(noded))
    return faces[shapely.area(faces).argmax()] if len(faces) else None


def _is_a_view(strokes: Strokes, box: ndarray, labels: Sequence[Label]) -> bool:
    """A large plate has its other views beside it, and no writing on it. A border has only rules round it."""
    slack = 2 * strokes.tolerance
    outside = (strokes.boxes[:, :2] > box[2:] + slack) | (strokes.boxes[:, 2:] < box[:2] - slack)
    inside = (strokes.boxes[:, :2] > box[:2] + slack).all(1) & (strokes.boxes[:, 2:] < box[2:] - slack).all(1)
    margins = np.concatenate([box[:2] - strokes.bounds[:2], strokes.bounds[2:] - box[2:]])
    written = sum(
        shapely.contains_xy(shapely.box(*box), *as_points(np.array(each.centre))) for each in labels
    )
    return not inside.any() or bool(outside.any() and margins.min() < slack and written < 3)


def title_turn(area: shapely.Geometry) -> int:
    """The clockwise quarter turns that bring the largest table in a corner of the border to the bottom right."""
    tables = shapely.get_parts(
        (area.envelope - area).buffer(-_SHORTEST * area.length / 8, join_style="mitre")
    )
    if not shapely.area(tables).any():
        return 0
    block = np.array(tables[shapely.area(tables).argmax()].bounds)
    left, bottom, right, top = (abs(block - area.bounds) < _SHORTEST * area.length / 2).tolist()
    return TITLE_TURNS.get((left, top, right, bottom, block[2] - block[0] > block[3] - block[1]), 0)
