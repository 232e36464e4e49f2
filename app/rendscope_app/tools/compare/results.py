"""Everything that the page shows for one set of choices. The networks run in another process; see `tasks`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rendscope.features.choices import LETTERS, Colouring, Pane
from rendscope.progress import Progress
from rendscope_app.model.workers import run_in_worker
from rendscope_app.tools.compare import tasks
from rendscope_app.tools.compare.charts import Curves, Matrix
from rendscope_app.tools.compare.pictures import Picture
from rendscope_app.tools.compare.tasks import Plotted, Summary

if TYPE_CHECKING:
    from rendscope.features.agreement import Match
    from rendscope.features.subject import Subject
    from rendscope_app.tools.compare.shapes import Shape

LANE = "compare"


@dataclass(frozen=True)
class Results:
    panes: Sequence[Summary]
    subjects: Sequence[Subject | None]
    pictures: Sequence[Picture | None]
    bundled: Mapping[Path, Sequence[str]]  # the models for each pane's file
    # The rest is about the active pane.
    scatter: Picture | None = None
    matrix: Matrix | None = None
    pair: tuple[int, int] = (0, 0)  # the panes of the matrix's rows and columns
    matches: tuple[str, list[Match] | None] = ("", None)
    curves: Curves | None = None


class Maker:
    """Makes the results, off the interface thread. Each file comes from the worker once, and is kept here."""

    def __init__(self, device: str) -> None:
        self._device = device
        self._held: dict[str, tuple[Subject, Shape]] = {}

    def make(
        self, panes: Sequence[Pane], colouring: Colouring | None, active: int, progress: Progress
    ) -> Results:
        """With no colouring it only reads the files, so that they can be seen while the networks run."""
        asked = partial(tasks.report, self._device, set(self._held), panes, colouring, active)
        report = run_in_worker(LANE, asked, progress)
        from rendscope_app.tools.compare.shapes import shape_of

        held = self._held | {key: (subject, shape_of(subject)) for key, subject in report.subjects.items()}
        self._held = {each.key: held[each.key] for each in report.panes if each.key}
        subjects = [held[each.key][0] if each.key else None for each in report.panes]
        pictures = [
            Picture(held[each.key][1], [subject], each.painted.colours, each.painted.legend)
            if subject and each.painted
            else None
            for each, subject in zip(report.panes, subjects)
        ]
        results = Results(report.panes, subjects, pictures, report.bundled)
        return _with_plots(results, report.plotted, active) if report.plotted else results


def _with_plots(results: Results, plotted: Plotted, active: int) -> Results:
    from rendscope_app.tools.compare.shapes import Flat

    layers = [picture for number in plotted.layers if (picture := results.pictures[number])]
    title = f"Across: PC1, {plotted.explained[0]:.0%}. Up: PC2, {plotted.explained[1]:.0%}"
    scatter = Picture(
        Flat.of_points(plotted.points),
        [each.subjects[0] for each in layers],
        np.vstack([each.colours for each in layers]),
        replace(layers[-1].legend, title=title, explained=()),
    )
    rows, columns = (f"{LETTERS[number]}: {results.panes[number].model_title}" for number in plotted.pair)
    first, second = (results.panes[number].stage for number in plotted.pair)
    run, checkpoint = results.panes[active].run, results.panes[active].pane.checkpoint
    return replace(
        results,
        scatter=scatter,
        matrix=Matrix(plotted.cka, (rows, columns), (first, second)),
        pair=plotted.pair,
        matches=plotted.matches,
        curves=Curves(run.curves, run.step(checkpoint)) if run and run.curves else None,
    )
