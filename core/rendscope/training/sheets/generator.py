"""Draws a part's views as a CAD system does."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import shapely
from numpy import ndarray

from rendscope.exact.views import Role, View
from rendscope.geometry.curves import Curves
from rendscope.kernel.process import call
from rendscope.multiview.poses import FRAMES
from rendscope.readers.parts import form_of

THREE_VIEWS = ("front", "top", "right")
_HATCH_LINES = 30  # across a section's face


def views_of(
    path: Path,
    names: Sequence[str] = THREE_VIEWS,
    hidden: bool = True,
    sections: Sequence[tuple[str, float]] = (),
) -> list[View]:
    """A part's views in its own frame.

    Args:
        path: A STEP, IGES or BREP file.
        names: The views to draw, from `FRAMES`.
        hidden: Whether those views have hidden lines.
        sections: Each a view's name, and its plane's place toward the viewer.
    """
    wanted = [*((FRAMES[name], None) for name in names), *((FRAMES[name], plane) for name, plane in sections)]
    projections = call("rendscope.kernel.projecting.project", path.absolute(), form_of(path), wanted)
    views = []
    for (frame, plane), projected in zip(wanted, projections, strict=True):
        drawn = {Role.OUTLINE: projected.visible, Role.THIN: projected.tangent}
        if plane is not None:
            drawn[Role.HATCH] = _hatching(projected.cut)
        elif hidden:
            drawn[Role.HIDDEN] = projected.hidden
        roles = np.repeat(list(drawn), [len(curves) for curves in drawn.values()])
        views.append(View(frame, Curves.join(list(drawn.values())), roles, plane is not None, plane))
    return views


def _hatching(triangles: ndarray) -> Curves:
    face = shapely.union_all(shapely.polygons(triangles), grid_size=1e-6)
    low, high = np.reshape(face.bounds, (2, 2))
    side = (high - low).max()
    starts = low + np.linspace(-side, side, 2 * _HATCH_LINES)[:, None] * [1, 0]
    strokes = shapely.get_parts(
        shapely.intersection(shapely.linestrings(np.stack([starts, starts + side], 1)), face)
    )
    strokes = strokes[shapely.length(strokes) > 0]
    return Curves.lines(*(shapely.get_coordinates(shapely.get_point(strokes, end)) for end in (0, -1)))
