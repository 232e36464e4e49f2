"""One pane: its choices, its picture and its legend."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QRectF, QSignalBlocker
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QComboBox, QFrame, QWidget

from rendscope.features.choices import LETTERS, STREAMS, stage_title
from rendscope.features.legends import Legend
from rendscope_app.tools.compare.canvas import Canvas
from rendscope_app.tools.compare.dialogs import Dialogs
from rendscope_app.tools.compare.model import CompareModel
from rendscope_app.ui.legends import LEGEND_HEIGHT, draw_legend
from rendscope_app.ui.widgets import as_tip, button, column, label, make, row, slider
from rendscope_resources import bundled_models


class Choice(QComboBox):
    """A list of titles with values. Choosing one whose value is a function calls that, and keeps the old choice."""

    def __init__(self, name: str, chosen: Callable[[Any], object], letters: int = 8) -> None:
        super().__init__()
        self._chosen, self._entries, self._current = chosen, list[tuple[str, Any]](), 0
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(letters)
        self.setMinimumWidth(64)
        self.activated.connect(self._choose)

    def offer(self, entries: Sequence[tuple[str, Any]], current: Any) -> None:
        titles, values = [title for title, _ in entries], [value for _, value in entries]
        if titles != [title for title, _ in self._entries]:
            self.clear()
            self.addItems(titles)
            self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        self._entries, self._current = list(entries), values.index(current) if current in values else 0
        self.setCurrentIndex(self._current)
        self.setToolTip(as_tip(self.accessibleName(), self.currentText()))
        self.setEnabled(len(entries) > 1)

    def _choose(self, number: int) -> None:
        if callable(value := self._entries[number][1]):
            self.setCurrentIndex(self._current)
            value()
        else:
            self._chosen(value)


class LegendStrip(QWidget):
    def __init__(self, comparison: CompareModel) -> None:
        super().__init__()
        self._comparison, self.legend = comparison, Legend("")
        self.setFixedHeight(LEGEND_HEIGHT)

    def show_legend(self, legend: Legend | None) -> None:
        self.legend = legend or Legend("")
        self.setAccessibleName(self.legend.title)
        self.update()

    def paintEvent(self, _: Any) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self._comparison.theme.paper))
            draw_legend(
                painter, QRectF(self.rect()).adjusted(12, 0, -8, 0), self.legend, self._comparison.theme
            )


class PaneView(QWidget):
    def __init__(self, comparison: CompareModel, dialogs: Dialogs, number: int) -> None:
        super().__init__()
        self._comparison, self._dialogs, self._number = comparison, dialogs, number
        name, change = f"Pane {LETTERS[number]}", partial(comparison.change, number)
        self.letter = button(LETTERS[number], self._activate, f"{name}: show in the plots", checkable=True)
        self.file = Choice(f"{name}: file", lambda file: change(file=file))
        self.model = Choice(f"{name}: model", lambda model: change(model=model, checkpoint=-1))
        self.stage = Choice(f"{name}: stage", lambda stage: change(stage=stage), 6)
        self.stream = Choice(f"{name}: stream", lambda stream: change(stream=stream), 6)
        self.switches = {
            stream: button(stream, partial(self._switch, stream), f"{name}: {stream} stream on or off", True)
            for stream in STREAMS
        }
        for switch in self.switches.values():
            switch.setObjectName("switch")
        self.remove = button("", partial(comparison.remove_pane, number), f"{name}: remove", icon="x")
        self.slider = slider(f"{name}: checkpoint", 0, 0)
        self.slider.setPageStep(1)
        self.slider.valueChanged.connect(lambda checkpoint: change(checkpoint=checkpoint))
        self._checkpoint, self._run = label(name="muted"), make(QFrame, objectName="paneBar")
        self._run.setFixedHeight(28)
        self._run.hide()
        self._checkpoint.setMinimumWidth(90)
        row(self._run, label("Checkpoint", "muted"), self.slider, self._checkpoint, margins=(10, 3, 8, 3))
        self.canvas, self.legend = Canvas(comparison, comparison.viewpoint, name), LegendStrip(comparison)
        self.canvas.touched.connect(self._activate)

        bar = make(QFrame, objectName="paneBar")
        first = row(None, self.letter, self.file, self.model, self.remove)
        first.setStretch(1, 3)
        first.setStretch(2, 2)
        self._streams = label("Streams ", "muted")
        second = row(None, self.stage, self.stream, None, self._streams, *self.switches.values(), spacing=4)
        column(bar, first, second, margins=(8, 6, 8, 6), spacing=4)
        column(self, bar, self.canvas, self.legend, self._run, spacing=0).setStretch(1, 1)
        comparison.chosen.connect(self._show_choices)
        comparison.shown.connect(self._show_results)
        self._show_results()

    def _activate(self) -> None:
        self._comparison.activate(self._number)
        self.letter.setChecked(True)

    def _switch(self, stream: str) -> None:
        self._comparison.change(self._number, off=self._comparison.panes[self._number].off ^ {stream})

    def _show_choices(self) -> None:
        comparison, number, dialogs = self._comparison, self._number, self._dialogs
        if number >= len(comparison.panes):
            return
        pane, bundled = comparison.panes[number], comparison.results.bundled if comparison.results else {}
        shown = comparison.shown_in(number)
        stages, off, run = (shown.stages, shown.off, shown.run) if shown else ((), (), None)
        self.letter.setChecked(number == comparison.active)
        self.remove.setEnabled(len(comparison.panes) > 2)
        self.file.offer([*_named(comparison.files), ("Open…", partial(dialogs.open_file, number))], pane.file)
        own = [model for model in comparison.models if model not in bundled_models()]
        models = dict.fromkeys([*bundled.get(Path(pane.file), ()), *own, pane.model])
        loaders = [
            ("Load a checkpoint…", partial(dialogs.load_checkpoint, number)),
            ("Load a run's folder…", partial(dialogs.load_run, number)),
        ]
        self.model.offer([*_named(list(models)), *loaders], pane.model)
        stage = min(pane.stage, len(stages) - 1) % max(1, len(stages))
        self.stage.offer([(stage_title(each), each) for each in range(len(stages))], stage)
        self.stream.offer(
            [(name.capitalize(), name) for name in (stages[stage] if stages else ())], pane.stream
        )
        for stream, switch in self.switches.items():
            switch.setVisible(any(stream in each or stream in off for each in stages))
            switch.setChecked(stream not in pane.off)
        self._streams.setVisible(not all(switch.isHidden() for switch in self.switches.values()))
        # Every pane gives up the room for a slider if one does, so that their pictures stay level.
        self._run.setVisible(
            any(each.run for each in (comparison.results.panes if comparison.results else ()))
        )
        for part in self._run.findChildren(QWidget):
            part.setVisible(run is not None)
        if run:
            checkpoint = min(pane.checkpoint, len(run.checkpoints) - 1) % len(run.checkpoints)
            with QSignalBlocker(self.slider):
                self.slider.setMaximum(len(run.checkpoints) - 1)
                self.slider.setValue(checkpoint)
            self._checkpoint.setText(run.checkpoints[checkpoint].stem)

    def _show_results(self) -> None:
        results, shown = self._comparison.results, self._comparison.shown_in(self._number)
        problem = shown.problem if shown else ""
        picture = results.pictures[self._number] if results and shown and not problem else None
        self.canvas.show_picture(picture, problem)
        self.legend.show_legend(picture.legend if picture else None)
        self._show_choices()


def _named(paths: Sequence[Any]) -> list[tuple[str, Any]]:
    """Each path with a title: its name, and its folder too where two share a name."""
    names = [Path(str(path)).name for path in paths]
    titles = [
        name if names.count(name) == 1 else f"{name} ({Path(path).parent})"
        for name, path in zip(names, paths)
    ]
    return [(title.replace(".safetensors", ""), path) for title, path in zip(titles, paths)]
