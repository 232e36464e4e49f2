"""A sheet as the 2D view draws it: its strokes by role, its writing, and the lines on which it and the solid differ."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy import ndarray
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QGraphicsItem

from rendscope.geometry.plane import as_points
from rendscope.multiview.sheets.editing import to_shares
from rendscope.multiview.sheets.strokes import StrokeRole
from rendscope_app.ui.items import Lettering, Strokes
from rendscope_app.ui.theme import Theme, faded, swatches

if TYPE_CHECKING:
    from rendscope.multiview.sheets.sheet import Sheet

ROLE_TITLES = {role: role.name.lower() for role in StrokeRole} | {StrokeRole.THIN: "tangent or thread"}
# These are drawn as wide bands under the strokes, so that they do not rely on their hue.
_FAULTS = {"not explained": "#e5303a", "not drawn": "#f2b705"}


class _Text(NamedTuple):
    text: str
    align: tuple[float, float] = 0.5, 0.5


def role_colours(theme: Theme) -> list[str]:
    """In the order of `StrokeRole`."""
    return [theme.text, "#e8710a", "#1a9e5c", "#8e5bd9", "#c2509f", "#4c9be8", theme.grip, theme.muted]


def legend_of(theme: Theme) -> str:
    roles = dict(zip(ROLE_TITLES.values(), role_colours(theme)))
    return f"{swatches(roles, '━')}<br>{swatches(_FAULTS, '▇')}"


def segments_of(sheet: Sheet, chosen: ndarray) -> ndarray:
    """(S, 2, 2) of some strokes, given as rows or as a mask."""
    return to_shares(sheet.strokes, sheet.strokes.chords(chosen))


def stroke_items(sheet: Sheet, theme: Theme) -> list[QGraphicsItem]:
    """The object's own lines lie on top."""
    strokes, items = sheet.strokes, list[QGraphicsItem]()
    if labels := sheet.labels:
        centres, baselines = np.array([(each.centre, each.baseline) for each in labels]).T
        texts, colours = [_Text(each.text) for each in labels], [QColor(theme.muted)] * len(labels)
        items.append(
            Lettering(texts, to_shares(strokes, centres), as_points(baselines) / strokes.size, colours)
        )
    for role, colour in reversed(list(zip(StrokeRole, role_colours(theme)))):
        width = 1.4 if role == StrokeRole.OUTLINE else 1
        items.append(Strokes(segments_of(sheet, sheet.roles == role), [colour], width=width))
    return items


def fault_items(faults: list[ndarray]) -> list[QGraphicsItem]:
    return [Strokes(lines, [faded(colour, 0.8)], width=5) for lines, colour in zip(faults, _FAULTS.values())]
