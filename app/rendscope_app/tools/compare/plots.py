"""The plots beside the panes. They are about the active pane."""

from __future__ import annotations

from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, QStringListModel, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QListView, QSplitter, QWidget

from rendscope.features.choices import LETTERS
from rendscope_app.tools.compare.camera import Camera
from rendscope_app.tools.compare.canvas import Canvas
from rendscope_app.tools.compare.charts import Curves, Matrix
from rendscope_app.tools.compare.model import CompareModel, Viewpoint
from rendscope_app.tools.compare.pane import LegendStrip
from rendscope_app.ui.page import Pane
from rendscope_app.ui.pointing import ARROWS
from rendscope_app.ui.widgets import column, label, make


class Plot(QWidget):
    """A click on the matrix opens that pair of stages, and one on the curves that checkpoint."""

    def __init__(self, comparison: CompareModel, name: str) -> None:
        super().__init__()
        self._comparison = comparison
        self.plot: Matrix | Curves | None = None
        self.setAccessibleName(name)
        self.setMinimumHeight(130)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    @property
    def box(self) -> QRectF:
        return QRectF(self.rect()).adjusted(6, 4, -6, -6)

    def show_plot(self, plot: Matrix | Curves | None) -> None:
        self.plot = plot
        self.update()

    def paintEvent(self, _: Any) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self._comparison.theme.paper))
            if self.plot:
                self.plot.draw(painter, self.box, self._comparison.theme)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        comparison, plot = self._comparison, self.plot
        shown = comparison.shown_in(comparison.active)
        if isinstance(plot, Matrix) and (cell := plot.cell_at(self.box, event.position())):
            comparison.open_stages(cell)
        elif isinstance(plot, Curves) and shown and (run := shown.run):
            steps = np.array([run.step(number) for number in range(len(run.checkpoints))])
            nearest = abs(steps - plot.step_at(self.box, event.position())).argmin()
            comparison.change(comparison.active, checkpoint=int(nearest))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if isinstance(plot := self.plot, Matrix) and (way := ARROWS.get(event.key())):
            first, second = (
                np.add(plot.current, way[::-1]).clip(0, np.subtract(plot.values.shape, 1)).tolist()
            )
            self._comparison.open_stages((first, second))
        else:
            event.ignore()


class Plots(QSplitter):
    def __init__(self, comparison: CompareModel) -> None:
        super().__init__(Qt.Orientation.Vertical, handleWidth=1)
        self._comparison, self._space = comparison, object()
        self.scatter = Canvas(comparison, Viewpoint(self), "Fragments in PCA space", lassoes=True)
        self.matrix, self.curves = Plot(comparison, "CKA between stages"), Plot(comparison, "Training curves")
        self._axes, self._rows = LegendStrip(comparison), QStringListModel(self)
        self._axes.setFixedHeight(26)
        self.matches = make(QListView, accessibleName="Detections compared")
        self.matches.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.matches.setModel(self._rows)
        self.matches.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.matches.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.matches.selectionModel().selectionChanged.connect(self._select_matches)
        column(scatter := QWidget(), self.scatter, self._axes, spacing=0).setStretch(0, 1)
        self._sections = [
            Pane("", scatter, label("drag to lasso ", "muted")),
            Pane("", self.matrix, label("click to open a pair ", "muted")),
            Pane("", self.matches),
            Pane("", self.curves, label("click to go there ", "muted")),
        ]
        for section in self._sections:
            self.addWidget(section)
        self.setSizes([310, 300, 190, 220])
        comparison.shown.connect(self._show)
        self._show()

    def _show(self) -> None:
        comparison, results = self._comparison, self._comparison.results
        title, matches = results.matches if results else ("", None)
        letter, curves = LETTERS[comparison.active], results.curves if results else None
        headings = f"{letter} in PCA space", "Similarity (CKA)", f"{letter}: {title.lower()[:1]}{title[1:]}"
        for section, heading in zip(self._sections, [*headings, f"{letter}: training"]):
            section.title.setText(heading)
        self._sections[2].setVisible(matches is not None)
        self._sections[3].setVisible(curves is not None)
        if not results:
            return
        if (shown := comparison.shown_in(comparison.active)) and shown.space not in (None, self._space):
            self._space, self.scatter.viewpoint.camera = shown.space, Camera()
        self.scatter.show_picture(results.scatter)
        self._axes.show_legend(results.scatter.legend if results.scatter else None)
        self.matrix.show_plot(results.matrix)
        self.curves.show_plot(curves)
        if (rows := [each.caption for each in matches or ()]) != self._rows.stringList():
            self._rows.setStringList(rows)

    def _select_matches(self) -> None:
        comparison, results = self._comparison, self._comparison.results
        if results and (matches := results.matches[1]) and (scatter := results.scatter):
            chosen = [matches[index.row()].found.fragments for index in self.matches.selectedIndexes()]
            comparison.select({scatter.subjects[-1]: np.concatenate(chosen)} if chosen else {})
