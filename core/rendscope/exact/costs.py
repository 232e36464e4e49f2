"""What the search minimises. The unit is one step of drawn line that a solid does not account for."""

import numpy as np
from numpy import ndarray

STEPS = 50  # along the object's longest side

UNDRAWN = 0.8  # a step of visible edge that the view lacks
UNDRAWN_HIDDEN = 0.5  # times that, for a hidden edge in a view that draws hidden lines
PERHAPS_HIDDEN = 0.1  # and in a view that draws none, on a sheet where others do
LOOSE = 0.3  # a step of line that bounds no region, and so may be a remnant of a note
BLEND = 0.002  # a step along a chamfer or a fillet, which is then worth no sweep of its own
OUTSIDE = 0.5  # a ray that meets the solid outside a silhouette
HATCHING = 0.5  # a step round a region of a section that is wrongly solid or hollow
BOSS = 0.05  # a step round an island that stands out, since most islands are holes

SWEEP = 0.4  # each extrusion or revolution
FLOOR = 0.05  # each end of a cut that stops at a level
GUESS = 0.1  # an end that stops where no view has a level
# Any line can be accounted for by hollowing out enough behind it. So on a sheet with no hidden lines, a cut of
# anything but a hole or a window costs this, times the share of the object's box that it takes.
HOLLOWING = 80
SHALLOW = 0.22  # the least share of the box's depth that it counts as taking
THROUGH = 0.2  # and the share if it goes right through, so that a window is likelier than a pocket
BAND = 0.65  # and this for each step round a narrow band, which is more often a fillet than a groove
CALLED_OUT = 0.06  # in place of all those, for a cut that a callout describes
TURNED = 2  # taken off a solid that starts from a revolution


def steps(lengths: ndarray, size: float) -> ndarray:
    """What drawn edges weigh. Those of a small feature count for more than their length."""
    whole = lengths * STEPS / size
    return np.maximum(whole, np.sqrt(whole))
