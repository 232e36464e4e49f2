"""The search for the solid that explains a set of views best."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from rendscope.exact import costs
from rendscope.exact.depths import undrawn_depths
from rendscope.exact.descent import Descent
from rendscope.exact.evidence import Evidence, evidence_of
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
# A search stops after this many readings of a link, so that its result does not depend on the machine.
_MOST_WORK = 1e8
# Where no solid fits well, costs differ by chance. So another reading must also cost this much less, as a share.
_CLEARLY = 0.2


class Reading(NamedTuple):
    """One way to pose a sheet's views."""

    views: Sequence[View]  # along at least two axes
    handicap: float = 0  # is added to its solid's cost


def find_solid(
    readings: Sequence[Reading],
    tolerance: float,
    seconds: float = DEFAULT_SECONDS,
    progress: Progress = silent,
) -> tuple[int, Solid | None]:
    """The number of the reading that a solid of extrusions and revolutions explains best, and that solid if any.

    Args:
        readings: The likeliest first.
        tolerance: How far a coordinate of their curves may be off.
        seconds: When to stop searching. Building the best solid so far may take half as long again.
        progress: Is told the share of the search that is spent, and may raise to cancel.
    """
    warm_up()
    started = time.monotonic()
    progress(_STEP, 0)
    shown = 0.0

    def spent(work: float) -> bool:
        nonlocal shown
        share = max((time.monotonic() - started) / seconds, work / _MOST_WORK)
        progress(_STEP, shown := min(max(shown, share), 1))
        return share >= 1

    chosen, best, to_beat = 0, None, np.inf
    for number, (views, handicap) in enumerate(readings):
        if best and (spent(0) or best.model.costs.sum() < handicap):
            break
        descent = _first_fit(evidence_of(views, tolerance), spent)
        if descent and descent.model.total + handicap < to_beat:
            chosen, best = number, descent
            to_beat = descent.model.total + handicap - _CLEARLY * descent.model.costs.sum()
    if best is None:
        return 0, None
    best.shake(everything=True)
    while best.shake():
        best.settle()
    best.prune(best.model.choices)
    return chosen, solid_of(best.model, readings[chosen].views, seconds / 2, progress)


def _first_fit(evidence: Evidence, spent: Callable[[float], bool]) -> Descent | None:
    """With a model that no single sweep improves."""
    if len({projection.axis for projection in evidence.projections}) < 2:
        return None
    planes = [planes_of(evidence, one) if one.view.section else [] for one in evidence.projections]
    model = Model(evidence, probes_of(evidence), [some[0] if some else None for some in planes])
    descent = Descent(model, lambda: spent(model.work))
    cuts = [Choice(notch, 0) for axis in range(3) for notch in notches(evidence, axis)]
    model.become(cuts)
    starts = [_best_of(model, list(turned_blanks(evidence))), _best_of(model, blanks(evidence))]
    for axis in range(3):
        if not descent.spent():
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
    return descent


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
