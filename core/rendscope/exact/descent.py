"""Local search over a model's sweeps."""

import heapq
from collections.abc import Callable, Sequence
from itertools import cycle

import numpy as np
from numpy import ndarray

from rendscope.exact import costs
from rendscope.exact.model import Candidate, Choice, Model

_NOTHING = 1e-6
_CAUTIONS = (25.0, 4.0)


class Descent:
    """Every method stops early, with a whole model, once `spent` says so."""

    def __init__(self, model: Model, spent: Callable[[], bool]) -> None:
        self.model, self.spent = model, spent
        self.pool: list[Candidate] = []
        self._boxes = np.zeros((0, 2, 3))

    def offer(self, candidates: Sequence[Candidate]) -> None:
        self.pool += candidates
        self._boxes = np.concatenate([self._boxes, *(self.model.shape(one).box[None] for one in candidates)])

    def begin(self) -> None:
        """Takes the cuts that do almost no harm first, or one large wrong cut would outbid many small right ones."""
        for caution in _CAUTIONS:
            self.grow([one for one in self.pool if one.cut], caution=caution)

    def settle(self, spared: Sequence[Choice] = ()) -> None:
        """Adds and drops sweeps until no single one lowers the cost. The spared stay unless they do harm."""
        for cut in cycle((True, False)):
            changed = self.grow([one for one in self.pool if one.cut == cut]) | self.prune(
                self.model.choices, spared
            )
            if self.spent() or not (changed or cut):
                return

    def grow(self, pool: Sequence[Candidate], settled: ndarray | None = None, caution: float = 1.0) -> bool:
        """Adds the sweep that gains most, again and again. A gain is worked out afresh only when its turn comes."""
        model, queue, grown = self.model, [], False
        for number, candidate in enumerate(pool):
            if self.spent():
                break
            if gain := model.best(candidate, settled, caution)[1]:
                queue.append((-gain, number))
        heapq.heapify(queue)
        while queue and not (grown and self.spent()):
            number = heapq.heappop(queue)[1]
            choice, gain = model.best(pool[number], settled, caution)
            if not gain or choice in model.choices:
                continue
            if not queue or gain >= -queue[0][0] - _NOTHING:
                if not self._add_whole(choice):
                    continue
                grown = True
            heapq.heappush(queue, (-gain, number))
        return grown

    def prune(self, choices: Sequence[Choice], spared: Sequence[Choice] = ()) -> bool:
        """Drops each of these sweeps that does not earn its price."""
        model, pruned = self.model, False
        for choice in list(choices):
            before = model.total - _NOTHING - (choice.price if choice in spared else 0)
            model.remove(choice)
            bodies = model.bodies(choice.candidate.axis) if model.total < before else np.inf
            if bodies > 1:
                model.add(choice)
                if bodies == np.inf or bodies > model.bodies(choice.candidate.axis):
                    continue
                model.remove(choice)
            pruned = True
        return pruned

    def shake(self, everything: bool = False) -> bool:
        """Takes out each sweep near a fault in turn, and keeps what grows in its place if that costs less."""
        model, better = self.model, False
        for choice in list(model.choices):
            if self.spent():
                break
            if choice in model.choices:
                faulty = model.costs[model.reached(choice.candidate)[1]].sum() > costs.SWEEP
                better |= (faulty or everything) and self._replace(choice)
        return better

    def _replace(self, choice: Choice) -> bool:
        model = self.model
        before, kept, settled = model.total, list(model.choices), model.costs.copy()
        bodies = model.bodies(choice.candidate.axis)
        model.remove(choice)
        low, high = model.shape(choice.candidate).box
        near = ((self._boxes[:, 0] < high) & (self._boxes[:, 1] > low)).all(1)
        self.grow(
            [self.pool[row] for row in np.flatnonzero(near) if self.pool[row] is not choice.candidate],
            settled,
        )
        self.grow([choice.candidate])
        if set(model.choices) != set(kept) and model.total < before + 3 * costs.SWEEP:
            self.prune([other for other in model.choices if _overlap(model, other, choice)])
        if model.total < before - _NOTHING and model.bodies(choice.candidate.axis) <= max(bodies, 1):
            return True
        model.become(kept)
        return False

    def _add_whole(self, choice: Choice) -> bool:
        """Adds a sweep unless it cuts the solid in two."""
        model, axis = self.model, choice.candidate.axis
        before = model.bodies(axis) if choice.candidate.cut else np.inf
        model.add(choice)
        if model.bodies(axis) > max(before, 1):
            model.remove(choice)
            return False
        return True


def _overlap(model: Model, a: Choice, b: Choice) -> bool:
    (low, high), (start, end) = model.shape(a.candidate).box, model.shape(b.candidate).box
    return bool((low < end).all() and (start < high).all())
