"""Everything that the window shows for one set of choices. It is worked out off the interface thread."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rendscope.features.agreement import Match
from rendscope.features.choices import LETTERS, Colouring, Pane
from rendscope.features.comparison import Comparer, Comparison, Shown
from rendscope.features.legends import Painted, blank
from rendscope.features.networks import bundled_for
from rendscope.features.subject import Subject
from rendscope.progress import Progress
from rendscope.training.comparison.truth import true_labels
from rendscope_app.compare.drawing import Curves, Matrix
from rendscope_app.compare.pictures import Picture
from rendscope_app.compare.shapes import Flat, Shape, shape_of


@dataclass(frozen=True)
class Results:
    panes: Sequence[Shown]
    pictures: Sequence[Picture | None]
    # The rest is about the active pane.
    scatter: Picture | None = None
    matrix: Matrix | None = None
    pair: tuple[int, int] = (0, 0)  # the panes of the matrix's rows and columns
    matches: tuple[str, list[Match] | None] = ("", None)
    curves: Curves | None = None


class Maker:
    def __init__(self, device: str) -> None:
        self._comparer, self._shapes = Comparer(device, true_labels), dict[Subject, Shape]()
        self.bundled = {part: bundled_for(part) for part in (False, True)}

    def _picture(self, shown: Shown) -> Picture | None:
        if not (shown.subject and shown.painted):
            return None
        if shown.subject not in self._shapes:
            self._shapes[shown.subject] = shape_of(shown.subject)
        return Picture(
            self._shapes[shown.subject], [shown.subject], shown.painted.colours, shown.painted.legend
        )

    def outline(self, panes: Sequence[Pane], progress: Progress) -> Results:
        """The files alone, to look at while the networks run."""
        shown = [self._comparer.open(pane, progress) for pane in panes]
        shown = [
            replace(each, painted=blank(len(each.subject.cloud), "Running the network…"))
            if each.subject
            else each
            for each in shown
        ]
        return Results(shown, [self._picture(each) for each in shown])

    def make(self, panes: Sequence[Pane], colouring: Colouring, active: int, progress: Progress) -> Results:
        comparison = self._comparer.compare(panes, colouring, progress)
        shown, results = (
            comparison.panes,
            Results(comparison.panes, list(map(self._picture, comparison.panes))),
        )
        self._shapes = {each.subject: self._shapes[each.subject] for each in shown if each.subject}
        if not shown[active].features:
            return results
        first, second = sorted((active, comparison.partner(active)))
        names = [f"{LETTERS[n]}: {shown[n].model_title}" for n in (first, second)]
        stages = [features.space.stage for n in (first, second) if (features := shown[n].features)]
        run = shown[active].run
        return replace(
            results,
            scatter=_scatter(comparison, active),
            matrix=Matrix(comparison.cka(first, second), (names[0], names[1]), (stages[0], stages[1])),
            pair=(first, second),
            matches=comparison.matches(active),
            curves=Curves(run.curves, run.step(shown[active].pane.checkpoint))
            if run and run.curves
            else None,
        )


def _scatter(comparison: Comparison, active: int) -> Picture:
    """The active pane's fragments, over those of other files in the same space."""
    own, layers = comparison.panes[active].features, dict[Subject, tuple[int, Painted]]()
    for number in [*range(len(comparison.panes)), active]:
        shown = comparison.panes[number]
        if own and shown.features and shown.painted and shown.features.space == own.space:
            layers.pop(shown.features.subject, None)
            layers[shown.features.subject] = number, shown.painted
    points, explained = zip(*(comparison.components(number) for number, _ in layers.values()))
    colours = np.vstack([painted.colours for _, painted in layers.values()])
    title = f"Across: PC1, {explained[0][0]:.0%}. Up: PC2, {explained[0][1]:.0%}"
    legend = replace(list(layers.values())[-1][1].legend, title=title, explained=())
    return Picture(Flat.of_points(np.vstack(points)[:, :2]), list(layers), colours, legend)
