"""The chance that a sheet's result has the right shape: an F-score of at least 0.8."""

from collections.abc import Mapping

from scipy.special import expit

from rendscope.multiview.poses import Pose
from rendscope.multiview.sheets.sheet import Sheet

# Log odds for a carving and for a solid that fits every line, what a solid loses for the share that it does not fit,
# and what it gains from a third axis and from a look inside.
_CARVED, _SOLID, _MISFIT, _THIRD_AXIS, _INSIDE = 0.3, 2.2, -8, 1.0, 0.5


def chance(sheet: Sheet, poses: Mapping[int, Pose], fit: float | None) -> float:
    """`fit` is the exact solid's, or None for a carving. Figures that are not in use have no say."""
    shows_inside = any(sheet.figures[n].section or len(sheet.figures[n].hidden) for n in poses)
    odds = _CARVED if fit is None else _SOLID + _MISFIT * (1 - fit)
    return float(
        expit(
            odds + _THIRD_AXIS * (len({pose.axis for pose in poses.values()}) == 3) + _INSIDE * shows_inside
        )
    )
