"""A solid as a set of sweeps, with what it costs against the views."""

from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from rendscope.exact import rays
from rendscope.exact.arrangement import Loops
from rendscope.exact.evidence import Evidence
from rendscope.exact.probes import Probes
from rendscope.exact.rays import CUTS, FAR, Shape
from rendscope.geometry import sweeps
from rendscope.geometry.sweeps import CENTRE, END, RADIUS, START, Sweep, other_axes
from rendscope.ragged import offsets


@dataclass(frozen=True, eq=False)
class Candidate:
    """A profile, and the choices of how far to sweep it."""

    axis: int
    loops: Loops
    cut: bool
    spans: ndarray  # (M, 3) start, end and price
    centre: tuple[float, float] | None = None


class Choice(NamedTuple):
    candidate: Candidate
    span: int

    @property
    def price(self) -> float:
        return float(self.candidate.spans[self.span, 2])

    @property
    def sweep(self) -> Sweep:
        candidate, (start, end, _) = self.candidate, self.candidate.spans[self.span].tolist()
        return Sweep(candidate.axis, candidate.loops, (start, end), candidate.centre, candidate.cut)


class Model:
    """All that its choices add, less all that they cut."""

    def __init__(self, evidence: Evidence, probes: Probes, planes: list[float | None]) -> None:
        self.evidence, self.probes, self.rays = evidence, probes, probes.rays
        self.choices: list[Choice] = []
        self.work = 0
        count, links = len(self.rays.axes), len(self.rays.links)
        self.hits = np.zeros((rays.LAYERS * count + rays.SPARE_ROWS, rays.WIDTH), np.float32)
        self.costs = np.zeros(links)
        self._scratch = np.zeros((3, max(count, links)), np.int32)
        self._shuffled = np.random.default_rng(0).permutation(links).astype(np.int32)
        self._order: tuple[ndarray, int, ndarray | None] | None = None
        self._surfaces = np.zeros((1024, 7))
        self._numbers: dict[tuple[float, ...], int] = {(0.0,) * 7: 0}
        self._shapes: dict[Candidate, Shape] = {}
        self._reached: dict[Candidate, tuple[ndarray, ndarray]] = {}
        self.cut_at(planes)

    @property
    def total(self) -> float:
        return float(self.costs.sum()) + sum(choice.price for choice in self.choices)

    def cut_at(self, planes: list[float | None]) -> None:
        """Sets each section's plane. A section sees the solid less a cut from its plane to its viewer."""
        self.planes = planes
        self._sections = np.zeros((len(planes), 6), np.float32)
        for row, plane, projection in zip(self._sections, planes, self.evidence.projections, strict=True):
            if plane is not None:
                row[0], row[[2, 4]] = 2, sorted([plane, projection.side * FAR])
        self._recast(np.arange(len(self.rays.axes)), np.arange(len(self.costs)), self.choices)

    def add(self, choice: Choice) -> None:
        self.choices.append(choice)
        chosen, links = self.reached(choice.candidate)
        rays.apply(self.rays, self.shape(choice.candidate), choice.span, self.hits, chosen)
        self._price(links)

    def remove(self, choice: Choice) -> None:
        self.choices.remove(choice)
        low, high = self.shape(choice.candidate).box
        boxes = np.array([self.shape(other.candidate).box for other in self.choices]).reshape(-1, 2, 3)
        # A ray meets two boxes only if they overlap along the two axes that it does not run along.
        in_line = ((boxes[:, 0] < high) & (boxes[:, 1] > low)).sum(1) >= 2
        self._recast(*self.reached(choice.candidate), list(compress(self.choices, in_line)))

    def become(self, choices: list[Choice]) -> None:
        for choice in [choice for choice in self.choices if choice not in choices]:
            self.remove(choice)
        for choice in [choice for choice in choices if choice not in self.choices]:
            self.add(choice)

    def best(
        self, candidate: Candidate, settled: ndarray | None = None, caution: float = 1.0
    ) -> tuple[Choice, float]:
        """A candidate's best choice and its gain, which is 0 if none gains.

        With `settled`, a choice is sought only among those that mend a link which now costs more than that.
        """
        if self._order is None or settled is not self._order[2]:
            wrong = (self.costs > (0 if settled is None else settled))[self._shuffled]
            self._order = np.append(self._shuffled[wrong], self._shuffled[~wrong]), int(wrong.sum()), settled
        shape = self.shape(candidate)
        span, gain, work = rays.best_span(
            self.rays, shape, self._surfaces, self.hits, self.costs, *self._order[:2], caution, self._scratch
        )
        self.work += work + 1000
        return Choice(candidate, span), gain

    def bodies(self, axis: int) -> int:
        """How many separate bodies a view along this axis finds, or 0 if there is no such view."""
        for projection, pairs in zip(self.evidence.projections, self.probes.neighbours, strict=True):
            if projection.axis == axis and not projection.view.section:
                low, high = pairs.min(), pairs.max() + 1
                firsts = offsets(self.hits[low:high, 0].astype(int) // 2)
                parent = np.arange(firsts[-1])
                rays.join(self.hits[low:high], pairs - low, firsts, parent)
                return int((np.bincount(parent) > 3).sum())
        return 0

    def reached(self, candidate: Candidate) -> tuple[ndarray, ndarray]:
        """The rays through a candidate's box, and their links."""
        if candidate not in self._reached:
            low, high = self.shape(candidate).box
            origins, links = self.rays.origins, self.rays.links
            inside = (((origins > low) & (origins < high)) | (self.rays.axes[:, None] == [0, 1, 2])).all(1)
            self._reached[candidate] = (
                np.flatnonzero(inside),
                np.flatnonzero(inside[links[:, 0]] | inside[links[:, 1]]),
            )
        return self._reached[candidate]

    def shape(self, candidate: Candidate) -> Shape:
        if candidate not in self._shapes:
            axis, edges, spans = candidate.axis, np.vstack(candidate.loops), candidate.spans
            box, extent = np.empty((2, 3)), sweeps.bounds(edges)
            if candidate.centre is None:
                box[:, axis], box[:, other_axes(axis)] = (spans[:, 0].min(), spans[:, 1].max()), extent
            else:
                box[:, axis] = extent[:, 0]
                box[:, other_axes(axis)] = np.add(candidate.centre, extent[1, 1] * np.array([[-1], [1]]))
            ends, which = np.unique(spans[:, :2], return_inverse=True)
            caps = self._numbered([(rays.LEVEL, axis, 0, 0, 0, 0, end) for end in ends.tolist()])[which]
            surfaces = self._numbered(list(map(tuple, _surfaces(edges, axis, candidate.centre).tolist())))
            self._shapes[candidate] = Shape(
                np.column_stack([edges, surfaces]),
                axis,
                candidate.centre is not None,
                box,
                candidate.cut,
                np.column_stack([spans[:, :2], caps, spans[:, 2]]),
            )
        return self._shapes[candidate]

    def _numbered(self, surfaces: list[tuple[float, ...]]) -> ndarray:
        for surface in surfaces:
            if surface not in self._numbers:
                if len(self._numbers) == len(self._surfaces):
                    self._surfaces = np.vstack([self._surfaces, self._surfaces])
                self._surfaces[len(self._numbers)] = surface
                self._numbers[surface] = len(self._numbers)
        return np.array([self._numbers[surface] for surface in surfaces])

    def _recast(self, chosen: ndarray, links: ndarray, choices: list[Choice]) -> None:
        self.hits[chosen, 0] = 0
        self.hits[CUTS * len(self.rays.axes) + chosen, :6] = self._sections[self.probes.ray_view[chosen]]
        for choice in choices:
            rays.apply(self.rays, self.shape(choice.candidate), choice.span, self.hits, chosen)
        self.work += len(chosen) * len(choices) // 4
        self._price(links)

    def _price(self, links: ndarray) -> None:
        rays.price(self.rays, self._surfaces, self.hits, links, self.costs)
        self.work += len(links)
        self._order = None


def _surfaces(edges: ndarray, axis: int, centre: tuple[float, float] | None) -> ndarray:
    """(N, 7) the surface that each edge of a profile sweeps."""
    surfaces, arc = np.zeros((len(edges), 7)), edges[:, RADIUS] != 0
    normal = sweeps.offsets_from(edges, edges[:, START])[1]
    line = np.column_stack([normal, (normal * edges[:, START]).sum(1)])
    surfaces[:, 4:] = np.where(arc[:, None], np.column_stack([edges[:, CENTRE], abs(edges[:, RADIUS])]), line)
    surfaces[:, 1] = axis
    if centre is None:
        surfaces[:, 0] = np.where(arc, rays.CYLINDER, rays.PLANE)
    else:
        surfaces[:, 0], surfaces[:, 2:4] = np.where(arc, rays.TORUS, rays.CONE), centre
    for column, other in enumerate(other_axes(axis)):
        square = ~arc & (edges[:, START][:, column] == edges[:, END][:, column])
        if centre is None or column == 0:
            surfaces[square, :6] = rays.LEVEL, other if centre is None else axis, 0, 0, 0, 0
        else:
            surfaces[square, :6] = rays.CYLINDER, axis, 0, 0, *centre
        surfaces[square, 6] = edges[square, column]
    return surfaces
