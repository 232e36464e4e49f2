"""What the pointer does on a sheet: selecting strokes and figures, and boxing and splitting figures."""

import numpy as np
from numpy import ndarray

from rendscope.geometry.measuring import feet
from rendscope.multiview.edits import Edit
from rendscope.multiview.sheets.editing import to_shares
from rendscope.multiview.sheets.sheet import Sheet
from rendscope_app.kinds.multiview.stepper import Stepper
from rendscope_app.model.selection import Pick


def stroke_at(sheet: Sheet, point: ndarray, reach: float) -> int | None:
    """Of strokes that lie on each other, it is the one with the first role, which is drawn on top."""
    strokes = sheet.strokes
    place = complex(*(point * strokes.size + strokes.bounds[:2]))
    chords = strokes.near(np.array([place]), reach * strokes.size)[1]
    distances = abs(feet(strokes.start[chords] - place, strokes.end[chords] - place))
    nearest = strokes.owner[chords[distances <= distances.min(initial=np.inf) + strokes.tolerance / 10]]
    return int(nearest[sheet.roles[nearest].argmin()]) if len(nearest) else None


def click(stepper: Stepper, stroke: int | None, figure: int | None, adds: bool) -> None:
    """A stroke comes before the figure that it lies in, unless figures are being gathered."""
    state = stepper.state
    kind, row = (
        ("figure", figure) if stroke is None or (adds and state.rows("figure")) else ("stroke", stroke)
    )
    if not adds:
        state.select(None if row is None else Pick(kind, row))
    elif row is not None:
        state.toggle(kind, [row])


def drag(stepper: Stepper, sheet: Sheet, ends: ndarray) -> None:
    if stepper.tool != "select":
        stepper.edit_sheet(Edit.at(stepper.tool, ends))
        stepper.set_tool("select")
        return
    corners = sheet.strokes.boxes.reshape(-1, 2, 2) @ [1, 1j]
    boxes = to_shares(sheet.strokes, corners)
    inside = np.flatnonzero(((boxes >= ends.min(0)) & (boxes <= ends.max(0))).all((1, 2)))
    stepper.state.select(Pick.of("stroke", [*stepper.state.rows("stroke"), *inside.tolist()]))
