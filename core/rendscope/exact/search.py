"""The search for the solid that explains a set of views best."""

import time
from collections.abc import Sequence

import numpy as np

from rendscope.errors import FormatError
from rendscope.exact.depths import undrawn_depths
from rendscope.exact.descent import Descent
from rendscope.exact.evidence import Evidence, evidence_of
from rendscope.exact.extrusions import blanks, extrusions, notches
from rendscope.exact.model import Choice, Model
from rendscope.exact.probes import probes_of
from rendscope.exact.rays import BLANK, HIDDEN, OUTLINE
from rendscope.exact.revolutions import revolutions
from rendscope.exact.sections import planes_of
from rendscope.exact.snapping import to_profile
from rendscope.exact.views import Solid, View
from rendscope.geometry import sweeps
from rendscope.geometry.curves import Curves
from rendscope.kernel.process import call, warm_up
from rendscope.progress import Progress, silent

DEFAULT_SECONDS = 20
_STEP = "Searching for an exact solid"
# The search stops after this many readings of a link, so that its result does not depend on the machine.
_MOST_WORK = 1.5e8


def find_solid(
    views: Sequence[View], tolerance: float, seconds: float = DEFAULT_SECONDS, progress: Progress = silent
) -> Solid | None:
    """The solid of extrusions and revolutions that explains the views best, or None if they make none.

    Args:
        views: Along at least two axes.
        tolerance: How far a coordinate of their curves may be off.
        seconds: When to stop searching and build the best solid so far.
        progress: Is told the share of the search that is spent, and may raise to cancel.
    """
    warm_up()
    model = search(views, tolerance, seconds, progress)
    return None if model is None else solid_of(model, views, seconds, progress)


def search(
    views: Sequence[View], tolerance: float, seconds: float, progress: Progress = silent
) -> Model | None:
    started = time.monotonic()
    progress(_STEP, 0)
    evidence = evidence_of(views, tolerance)
    if len({projection.axis for projection in evidence.projections}) < 2:
        return None
    planes = [planes_of(evidence, one) if one.view.section else [] for one in evidence.projections]
    model = Model(evidence, probes_of(evidence), [some[0] if some else None for some in planes])

    def spent() -> bool:
        share = max((time.monotonic() - started) / seconds, model.work / _MOST_WORK)
        progress(_STEP, min(share, 1))
        return share >= 1

    descent = Descent(model, spent)
    hull = _start(evidence, model)
    for axis in range(3):
        descent.offer([*revolutions(evidence, axis), *extrusions(evidence, axis)])
    descent.settle(hull)
    descent.offer(list(undrawn_depths(model)))
    descent.settle(hull)
    descent.shake(everything=True)
    while descent.shake():
        descent.settle()
    descent.prune(model.choices)
    return model


def _start(evidence: Evidence, model: Model) -> list[Choice]:
    """Makes the model what all silhouettes allow, and returns the cuts that do so."""
    cuts = [
        Choice(notch, 0) for projection in evidence.projections for notch in notches(evidence, projection)
    ]
    model.become(cuts)
    gains = [model.best(blank) for blank in blanks(evidence)]
    most = max(gain for _, gain in gains)
    fitting = [choice.candidate for choice, gain in gains if gain > most - 1]
    model.add(
        Choice(
            max(fitting, key=lambda blank: sweeps.lengths(blank.loops[0]) @ (blank.loops[0][:, 6] != 0)), 0
        )
    )
    return cuts


def solid_of(
    model: Model, views: Sequence[View], seconds: float, progress: Progress = silent
) -> Solid | None:
    try:
        built = call(
            "rendscope.kernel.building.build",
            [choice.sweep for choice in model.choices],
            model.evidence.tolerance,
            seconds,
            step="Building the solid",
            progress=progress,
        )
    except FormatError:
        return None
    if built is None:
        return None
    vertices, triangles, step, whole = built
    kind, marks = model.rays.links[:, 2], model.probes.marks
    wrong, lengths = model.costs >= model.rays.weights[:, 0], sweeps.lengths(marks)
    drawn = (kind == OUTLINE) | (kind == HIDDEN)
    owner = model.probes.ray_view[model.rays.links[:, 0]]
    numbers = {id(projection.view): number for number, projection in enumerate(model.evidence.projections)}

    def curves(chosen: np.ndarray) -> tuple[Curves, ...]:
        return tuple(
            sweeps.as_curves(marks[chosen & (owner == numbers.get(id(view), -1))]).transformed(
                np.column_stack([to_profile(view)[:, :2].T, np.zeros(2)])
            )
            for view in views
        )

    explained = 1 - lengths[drawn & wrong].sum() / lengths[drawn].sum()
    exact = whole and not wrong.any()
    return Solid(
        vertices,
        triangles,
        step,
        exact,
        float(explained),
        curves(wrong & drawn),
        curves(wrong & (kind == BLANK)),
    )
