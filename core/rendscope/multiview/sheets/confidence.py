"""The chance that a sheet's result has the right shape: an F-score of at least 0.8."""

from collections.abc import Mapping

import numpy as np
from scipy.special import expit

from rendscope.multiview.poses import Pose
from rendscope.multiview.sheets.sheet import Sheet

# Log odds, from a logistic regression on the sheets of the develop split and on their scans.
_CARVED, _SOLID, _THIRD_AXIS, _INSIDE = 0.0, -2.6, 1.0, 1.3
_UNEXPLAINED = -1.2  # times the logarithm of the share of the lines that a solid leaves unexplained
_NOISE = 0.01  # is added to that share, as a few stray lines say nothing


def chance(sheet: Sheet, poses: Mapping[int, Pose], explained: float | None) -> float:
    """`explained` is the solid's share of the lines, or None for a carving. Figures that are not in use have no say."""
    odds = _THIRD_AXIS * (len({pose.axis for pose in poses.values()}) == 3)
    if explained is None:
        # A carving has only the outlines to go by, so it is no surer than the least closed one.
        return float(expit(odds + _CARVED)) * min(sheet.figures[n].figure.closedness for n in poses)
    shows_inside = any(sheet.figures[n].section or len(sheet.figures[n].hidden) for n in poses)
    return float(
        expit(odds + _SOLID + _INSIDE * shows_inside + _UNEXPLAINED * np.log(1 - explained + _NOISE))
    )
