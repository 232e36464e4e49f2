"""Everything that the window shows for one set of choices. The networks run in another process; see `errands`."""

from __future__ import annotations

import secrets
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from rendscope.errors import RendscopeError
from rendscope.features.choices import LETTERS, Colouring, Pane
from rendscope.progress import Progress, silent
from rendscope_app.apart import run_apart
from rendscope_app.compare import errands
from rendscope_app.compare.drawing import Curves, Matrix
from rendscope_app.compare.errands import Plotted, Summary
from rendscope_app.compare.pictures import Picture

if TYPE_CHECKING:
    from rendscope.features.agreement import Match
    from rendscope.features.subject import Subject
    from rendscope_app.compare.shapes import Shape

LANE = "compare"


@dataclass(frozen=True)
class Results:
    panes: Sequence[Summary]
    subjects: Sequence[Subject | None]
    pictures: Sequence[Picture | None]
    bundled: Mapping[bool, Sequence[str]]  # models, by whether they are for parts
    # The rest is about the active pane.
    scatter: Picture | None = None
    matrix: Matrix | None = None
    pair: tuple[int, int] = (0, 0)  # the panes of the matrix's rows and columns
    matches: tuple[str, list[Match] | None] = ("", None)
    curves: Curves | None = None


class Maker:
    """For one window, off its thread. A file crosses from the other process once, and its shape is kept here."""

    def __init__(self, device: str) -> None:
        self._window, self._device = secrets.token_hex(8), device
        self._held: dict[str, tuple[Subject, Shape]] = {}

    def make(
        self, panes: Sequence[Pane], colouring: Colouring | None, active: int, progress: Progress
    ) -> Results:
        """With no colouring, the files alone, to look at while the networks run."""
        asked = partial(errands.report, self._window, self._device, set(self._held), panes, colouring, active)
        report = run_apart(LANE, asked, progress)
        from rendscope_app.compare.shapes import shape_of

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

    def close(self) -> None:
        """Has the other process let go of this window's features, without waiting for it."""

        def forget() -> None:
            with suppress(RendscopeError):  # a process that has crashed holds nothing
                run_apart(LANE, partial(errands.forget, self._window), silent)

        threading.Thread(target=forget, daemon=True).start()


def _with_plots(results: Results, plotted: Plotted, active: int) -> Results:
    from rendscope_app.compare.shapes import Flat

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
