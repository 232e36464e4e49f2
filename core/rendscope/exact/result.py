"""Builds the model that the search ended with, and says how well it explains the views."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy import ndarray

from rendscope.errors import FormatError
from rendscope.exact import costs
from rendscope.exact.model import Choice, Model
from rendscope.exact.rays import BLANK, HIDDEN, OUTLINE
from rendscope.exact.snapping import to_profile
from rendscope.exact.views import Solid, View
from rendscope.geometry import sweeps
from rendscope.geometry.booleans import combined_mesh
from rendscope.geometry.curves import Curves
from rendscope.kernel.process import call
from rendscope.progress import Progress

_NUDGE = 5  # tolerances
_ROUNDING = 1.5  # the cost that rays which graze a face may leave an exact solid with


def solid_of(model: Model, views: Sequence[View], seconds: float, progress: Progress) -> Solid | None:
    parts, tolerance = [choice.sweep for choice in model.choices], model.evidence.tolerance
    mesh = combined_mesh(parts, tolerance)
    if mesh.is_empty():
        return None
    built = None
    with suppress(FormatError):
        function = "rendscope.kernel.building.build"
        built = call(function, parts, tolerance, seconds, step="Building the solid", progress=progress)
    if built is None:
        plain = mesh.to_mesh64()
        built = np.array(plain.vert_properties), np.array(plain.tri_verts, int), None, False
    vertices, triangles, step, whole = built

    kind, wrong = model.rays.links[:, 2], model.costs >= model.rays.weights[:, 0]
    drawn, lengths = (kind == OUTLINE) | (kind == HIDDEN), sweeps.lengths(model.probes.marks)
    faults = model.costs[(wrong & ~drawn) | (kind == BLANK)].sum()
    faults += np.maximum(model.costs, lengths * costs.STEPS / model.evidence.size)[wrong & drawn].sum()
    return Solid(
        vertices,
        triangles,
        step,
        exact=bool(whole and faults < _ROUNDING and not _guessed(model)),
        explained=float(1 - lengths[drawn & wrong].sum() / lengths[drawn].sum()),
        misfit=float(model.costs.sum() / model.rays.weights[drawn, 0].sum()),
        sweeps=len(parts),
        unexplained=tuple(_marks(model, view, wrong & drawn) for view in views),
        undrawn=tuple(_marks(model, view, wrong & (kind == BLANK)) for view in views),
    )


def _marks(model: Model, view: View, links: ndarray) -> Curves:
    shown = np.array([projection.view is view for projection in model.evidence.projections])
    marks = model.probes.marks[links & shown[model.probes.ray_view[model.rays.links[:, 0]]]]
    return sweeps.as_curves(marks).transformed(np.column_stack([to_profile(view)[:, :2].T, np.zeros(2)]))


def _guessed(model: Model) -> bool:
    """Whether a cut ends at a depth that neither a view nor a callout gives."""
    for choice in list(model.choices):
        candidate, before = choice.candidate, model.costs.sum()
        if not candidate.cut or choice.price <= costs.CALLED_OUT:
            continue
        span, (low, high) = candidate.spans[choice.span], model.evidence.box[:, candidate.axis]
        for end in np.flatnonzero((span[:2] > low) & (span[:2] < high)):
            shift = _NUDGE * model.evidence.tolerance * (1 - 2 * end)
            if candidate.centre is None:
                nudged = replace(candidate, spans=span[None] + shift * (np.arange(3) == end))
            else:
                nudged = replace(
                    candidate, loops=(candidate.loops[0] + shift * np.array([1, 0, 1, 0, 1, 0, 0]),)
                )
            kept = list(model.choices)
            model.become([Choice(nudged, 0) if other == choice else other for other in kept])
            free = model.costs.sum() < before + 1e-6
            model.become(kept)
            if free:
                return True
    return False
