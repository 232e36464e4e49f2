"""A person's edits to how a sheet was read, and the size that they typed. They come before the corrections of poses."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from rendscope.multiview.sheets.strokes import StrokeRole

TOOLS = ("box", "split", "merge", "role")


@dataclass(frozen=True)
class Edit:
    """One use of a tool. It names places and not strokes, so it outlasts their renumbering.

    Attributes:
        tool: One of `TOOLS`.
        points: A box's two corners, two points of a splitting line, the middle of each figure to merge, or the start
            and the middle of each stroke. They are shares of the sheet's longer side, from its lower left corner.
        role: The name of the `StrokeRole` that the strokes get.
    """

    tool: str
    points: tuple[tuple[float, float], ...]
    role: str = ""

    @staticmethod
    def at(tool: str, points: np.ndarray, role: str = "") -> Edit:
        return Edit(tool, tuple((x, y) for x, y in np.reshape(points, (-1, 2)).round(6).tolist()), role)


@dataclass(frozen=True)
class Edits:
    steps: tuple[Edit, ...] = ()
    longest: float | None = None  # the object's longest side in millimetres

    def __bool__(self) -> bool:
        return bool(self.steps or self.longest)

    def record(self) -> dict[str, Any]:
        """As JSON can hold it."""
        steps = [asdict(step) | {"points": list(map(list, step.points))} for step in self.steps]
        return {"steps": steps, "longest": self.longest}

    @staticmethod
    def of(record: dict[str, Any]) -> Edits:
        """Raises `ValueError`, `KeyError` or `TypeError` if the record is damaged."""
        steps = tuple(
            Edit(step["tool"], tuple((float(x), float(y)) for x, y in step["points"]), step["role"])
            for step in record["steps"]
        )
        longest = None if record["longest"] is None else float(record["longest"])
        if not all(map(_is_sound, steps)) or not (longest is None or 0 < longest < np.inf):
            raise ValueError(record)
        return Edits(steps, longest)


NO_EDITS = Edits()


def _is_sound(step: Edit) -> bool:
    count = len(step.points)
    is_whole = count == 2 or step.tool == "merge" or (step.tool == "role" and count % 2 == 0)
    has_role = step.tool != "role" or step.role in [role.name.lower() for role in StrokeRole]
    return step.tool in TOOLS and count > 1 and is_whole and has_role and np.abs(step.points).max() < 100
