"""Sweeps as meshes, whose booleans never fail."""

from collections.abc import Sequence

import numpy as np
from manifold3d import CrossSection, Manifold, OpType

from rendscope.geometry import sweeps
from rendscope.geometry.sweeps import Sweep, other_axes


def as_mesh(sweep: Sweep, gap: float, grown: float = 0) -> Manifold:
    """Within `gap` of the sweep, once each face has moved out by `grown`."""
    profile = CrossSection([sweeps.flattened(loop, gap)[0] for loop in sweep.oriented_loops])
    profile = profile.offset(grown) if grown else profile
    place = np.zeros((3, 4))
    place[[*other_axes(sweep.axis), sweep.axis], [0, 1, 2]] = 1
    if sweep.centre is None:
        place[sweep.axis, 3] = sweep.span[0] - grown
        return profile.extrude(sweep.span[1] - sweep.span[0] + 2 * grown).transform(place)
    place[other_axes(sweep.axis), 3] = sweep.centre
    quarter = np.clip(np.ceil(np.sqrt(sweeps.bounds(sweep.loops[0])[1, 1] / gap)), 6, 48)
    return profile.transform(np.eye(2, 3)[::-1].copy()).revolve(4 * int(quarter)).transform(place)


def combined_mesh(parts: Sequence[Sweep], tolerance: float) -> Manifold:
    """Cuts are made a little larger, so that none leaves a skin where it meets a face."""
    added, cuts = (
        [as_mesh(part, tolerance / 4, tolerance / 2 * cut) for part in parts if part.cut == cut]
        for cut in (False, True)
    )
    return Manifold.batch_boolean([Manifold.batch_boolean(added, OpType.Add), *cuts], OpType.Subtract)
