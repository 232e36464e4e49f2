"""The search for the solid that explains a set of views best."""

import time
from collections.abc import Sequence

import numpy as np

from rendscope.exact import costs
from rendscope.exact.depths import undrawn_depths
from rendscope.exact.descent import Descent
from rendscope.exact.evidence import evidence_of
from rendscope.exact.extrusions import blanks, extrusions, notches
from rendscope.exact.model import Candidate, Choice, Model
from rendscope.exact.probes import probes_of
from rendscope.exact.result import solid_of
from rendscope.exact.revolutions import revolutions, turned_blanks
from rendscope.exact.sections import planes_of
from rendscope.exact.views import Solid, View
from rendscope.geometry import sweeps
from rendscope.geometry.sweeps import RADIUS
from rendscope.kernel.process import warm_up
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
        seconds: When to stop searching. Building the best solid so far may take half as long again.
        progress: Is told the share of the search that is spent, and may raise to cancel.
    """
    warm_up()
    model = search(views, tolerance, seconds, progress)
    return None if model is None else solid_of(model, views, seconds / 2, progress)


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
    cuts = [Choice(notch, 0) for axis in range(3) for notch in notches(evidence, axis)]
    model.become(cuts)
    starts = [_best_of(model, list(turned_blanks(evidence))), _best_of(model, blanks(evidence))]
    for axis in range(3):
        if not spent():
            descent.offer([*revolutions(evidence, axis), *extrusions(evidence, axis)])
    results = []
    for start in filter(None, starts):
        model.become([*cuts, start])
        descent.begin()
        descent.settle(cuts)
        # A turned part that explains the views as well is the likelier one.
        results.append((model.total - costs.TURNED * (start is starts[0]), list(model.choices)))
        if model.costs.sum() < costs.SWEEP:
            break
    if not results:
        return None
    model.become(min(results, key=lambda result: result[0])[1])
    _move_planes(model, planes)
    descent.offer(list(undrawn_depths(model)))
    descent.settle(cuts)
    descent.shake(everything=True)
    while descent.shake():
        descent.settle()
    descent.prune(model.choices)
    return model


def _best_of(model: Model, candidates: list[Candidate]) -> Choice | None:
    """Of the blanks that gain about as much as any, the one with most arcs, which leaves the kernel least to cut."""
    gains = [model.best(blank)[1] for blank in candidates]
    fitting = [blank for blank, gain in zip(candidates, gains, strict=True) if gain > max(*gains, 1) - 1]
    arcs = [sweeps.lengths(blank.loops[0]) @ (blank.loops[0][:, RADIUS] != 0) for blank in fitting]
    return Choice(fitting[np.argmax(arcs)], 0) if fitting else None


def _move_planes(model: Model, planes: list[list[float]]) -> None:
    """Gives each section the plane at which it agrees best with the model."""
    for number, options in enumerate(planes):
        tried = []
        for rank, plane in enumerate(options):
            model.cut_at([*model.planes[:number], plane, *model.planes[number + 1 :]])
            tried.append((model.total + rank * costs.SWEEP, model.planes))
        if tried:
            model.cut_at(min(tried, key=lambda one: one[0])[1])
