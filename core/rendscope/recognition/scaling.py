"""How many metres a unit of a drawing is, by the network's own evidence.

The unit that a file declares is wrong too often to be used, and a PDF has none. Scales are logarithms here.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from rendscope.recognition.detection import Detection
from rendscope.recognition.posing import densest
from rendscope.recognition.proposals import groups_of
from rendscope.rendnet.symbol_detector import SCALE_ERRORS, Encoded, SymbolDetector

_AGREED = 0.2  # Nodes whose votes are this close agree.
# A node's ground is this power of its spacing, up to this quantile. Its vote is tried where it is this much smaller.
_GROUND_POWER, _WIDEST, _OUTVOTED = 1.5, 0.98, 0.8
# It needs this many times the evidence, or an enlarged copy would take the sheet from the plans beside it.
_LEAD = 2
# A correction is undone if it keeps less than this share of the symbols, where there were enough to go by.
_LEAST_KEPT = 0.65
_SURE = 0.5  # A detection has a say from this score.
# What the grid stream makes of the scale as a whole counts as much as this many doors.
_GRID_SAY = 1.0
_DOOR_SPREAD = 0.2
# A first guess at which fewer symbols than this are found is tried again, so much larger and smaller.
_ENOUGH, _RETRIES = 5, (1.0, -1.0)
# The sheet is laid out again while its symbols put the scale further off than this, pass by pass.
_TOLERANCES, _TOLERANCE_OF_WHOLE = (0.15, 0.2, 0.25), 0.3
# A sheet is laid out this much too large, as too small loses more symbols.
_LEAN = 0.3
_TRIAL_PIXELS, _MOST_PIXELS_OF_NO_PLAN = 3e6, 3e7


class Pass(NamedTuple):
    encoded: Encoded
    found: list[Detection]

    @property
    def scale(self) -> float:
        assert self.encoded.metric
        return float(np.log(self.encoded.metric.layout.pose.metres))

    @property
    def metres(self) -> float:
        """In one unit of the file, as judged."""
        return float(np.exp(self.scale - _LEAN))

    @property
    def is_whole(self) -> bool:
        assert self.encoded.metric
        return bool(self.encoded.metric.seen.covered.all())

    @property
    def sure(self) -> list[Detection]:
        return [each for each in self.found if each.score > _SURE]

    @property
    def evidence(self) -> float:
        """It favours many classes and symbols that are large on the sheet, as a hatch can pass for tiny chairs."""
        return sum(
            (count / self.metres) ** 0.5 for count in Counter(each.label for each in self.sure).values()
        )

    def found_on(self, other: Pass) -> float:
        """The sum of the sure scores, on the part of the sheet that another pass covered too."""
        assert other.encoded.metric
        covered = other.encoded.metric.seen.covered
        return sum(each.score for each in self.sure if covered[each.edges].all())


def at_true_scale(
    at: Callable[[float, float], Pass], guesses: Sequence[float], model: SymbolDetector
) -> Pass:
    """The pass whose symbols have their usual sizes. `at` makes one at a scale, over at most so many pixels."""
    guess, *rivals = guesses
    best = at(guess, _TRIAL_PIXELS)
    for rival in rivals:
        other = at(rival, _TRIAL_PIXELS)
        if len(other.sure) >= _ENOUGH and other.evidence > _LEAD * best.evidence:
            best = other
    for step in _RETRIES:
        if len(best.sure) < _ENOUGH and len((other := at(guess + step, _TRIAL_PIXELS)).sure) >= _ENOUGH:
            best = other
    # Where the fullest parts of a sheet show no symbol at any scale, its scale means nothing, nor then does its area.
    if not best.sure:
        return best if best.is_whole else at(best.scale, _MOST_PIXELS_OF_NO_PLAN)

    def corrected(made: Pass, tolerance: float, most_pixels: float) -> Pass:
        error = _scale_error(made, model) - _LEAN
        if abs(error) < tolerance:
            return made
        # Symbols of an unusual size, such as doors that stand ajar, lead away from the scale that finds them.
        other = at(made.scale - error, most_pixels)
        lost = len(made.sure) >= _ENOUGH and other.found_on(made) < _LEAST_KEPT * made.found_on(other)
        return made if lost else other

    for tolerance in _TOLERANCES:
        last, best = best, corrected(best, tolerance, _TRIAL_PIXELS)
        if best is last:
            break
    # The fullest parts of a sheet can be details or elevations, so the whole has the last word.
    return best if best.is_whole else corrected(at(best.scale, np.inf), _TOLERANCE_OF_WHOLE, np.inf)


def first_guesses(votes: ndarray, doubts: ndarray, spacing: ndarray) -> list[float]:
    """The scales to try first, from each node's vote, the logarithm of its likely error, and its distance from others.

    A fine texture, such as a rug or a dense hatch, can have most of a sheet's nodes, and they take it for far larger
    than it is. It has little of the ground, though, so the votes are also weighed by that.
    """
    weights, ground = np.exp(-2 * doubts), np.minimum(spacing, np.quantile(spacing, _WIDEST)) ** _GROUND_POWER
    by_number, by_ground = (densest(votes, each, _AGREED) + _LEAN for each in (weights, weights * ground))
    return [by_number, by_ground] if by_number > by_ground + _OUTVOTED else [by_number]


def _scale_error(made: Pass, model: SymbolDetector) -> float:
    """How much too large a sheet was laid out, from the sizes of the symbols that were found on it."""
    assert made.encoded.metric
    layout, seen = made.encoded.metric.layout, made.encoded.metric.seen
    errors = np.linspace(SCALE_ERRORS[0], SCALE_ERRORS[-1], 141)
    weights = layout.weight * seen.covered
    logs = weights @ model.scale_error(seen.edges).log_softmax(1).cpu().numpy() / (weights.sum() + 1e-9)
    support = _GRID_SAY * np.interp(errors, SCALE_ERRORS, np.exp(logs - logs.max()))
    for label, (side, usual, spread) in zip(model.classes, model.config.sizes):
        if spread and (sure := [each for each in made.sure if each.label == label]):
            sizes = layout.sides_of(groups_of([each.edges for each in sure], len(layout.length)))[
                :, int(side)
            ]
            fits = np.exp(-(((np.log(sizes / usual + 1e-9)[:, None] - errors) / spread) ** 2) / 2)
            # By the root of their number, or a hall of one chair would outvote everything else.
            support += (
                np.array([each.score for each in sure]) @ fits / len(sure) ** 0.5 * _DOOR_SPREAD / spread
            )
    return float(errors[support.argmax()])
