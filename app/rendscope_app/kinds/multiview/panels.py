"""The panel beside an object's views: their fit, their corrections, and the sampling."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QComboBox, QSlider, QTableWidget, QTableWidgetItem, QWidget

from rendscope.multiview import METHODS
from rendscope.multiview.poses import VIEWS, Pose
from rendscope_app.kinds.multiview.drawn import view_colour
from rendscope_app.kinds.multiview.stepper import Stepper
from rendscope_app.ui.widgets import action_button, as_tip, column, enable, label, make, plain_table, row

POINT_COUNTS = (64, 128, 256, 512, 1024, 2048, 4096, 8192, 20_000, 50_000, 100_000, 300_000, 1_000_000)


class SamplingControls(QWidget):
    def __init__(self, stepper: Stepper) -> None:
        super().__init__()
        self._stepper, self._count = stepper, label()
        self._count.setFixedWidth(116)
        self.points = make(
            QSlider,
            Qt.Orientation.Horizontal,
            maximum=len(POINT_COUNTS) - 1,
            pageStep=1,
            accessibleName="Points",
        )
        tip = "hull checks each ray against every view, and paper against two. carved hollows out the hull."
        self.method = make(QComboBox, accessibleName="Method", toolTip=tip)
        self.method.addItems(METHODS)
        self.carved = make(QCheckBox, "Carve the hull", toolTip="Switch between the hull and its carving.")
        methods = row(None, label("Method"), self.method, None, self.carved)
        column(self, label("Sampling", "heading"), row(None, self._count, self.points), methods)
        self.points.valueChanged.connect(lambda number: stepper.change(points=POINT_COUNTS[number]))
        self.method.textActivated.connect(lambda method: stepper.change(method=method))
        self.carved.clicked.connect(lambda wanted: stepper.change(method="carved" if wanted else "hull"))
        stepper.editing_changed.connect(self._refresh)

    def _refresh(self) -> None:
        if document := self._stepper.document:
            with QSignalBlocker(self.points):
                self.points.setValue(POINT_COUNTS.index(document.points))
            self._count.setText(f"{document.points:,} points")
            can_carve, method = not document.content.drawings.calibrated, document.method
            self.method.setCurrentText(method if can_carve or method != "carved" else "hull")
            self.carved.setEnabled(can_carve)
            self.carved.setChecked(can_carve and method == "carved")


class ViewsPanel(QWidget):
    def __init__(self, stepper: Stepper) -> None:
        super().__init__()
        self._stepper = stepper
        self.heading, self.problem, self.notes = (
            label(name="heading"),
            label(name="banner", wrap=True),
            label(name="muted", wrap=True),
        )
        self.problem.setMargin(8)
        self.table = QTableWidget(0, 3)
        self.table.setHorizontalHeaderLabels(["View", "From", "Error"])
        self.table.setToolTip("Error: the mean distance from a view's outline to the hull's projection.")
        self.table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        plain_table(self.table, "Views", 22, [150, 56])
        self.view = make(
            QComboBox, accessibleName="The chosen figure's view", placeholderText="Choose a figure"
        )
        self.view.addItems([*VIEWS, "unused"])
        self.turn = action_button("Turn", partial(self._turn, 1, False), "By a quarter")
        self.flip = action_button("Mirror", partial(self._turn, 0, True))
        self.reset = action_button("Reset all", partial(stepper.correct, {}), "Drop every correction")
        self.save = action_button(
            "Save corrections", self._save, "Beside the pages, where every command finds them"
        )
        self.sampling = SamplingControls(stepper)
        column(
            self,
            *(
                self.heading,
                self.problem,
                self.notes,
                self.table,
                label("Correct the chosen figure", "heading"),
            ),
            *(
                row(None, self.view, self.turn, self.flip),
                row(None, self.reset, None, self.save),
                self.sampling,
            ),
            margins=(10, 10, 10, 10),
        )
        self.table.currentCellChanged.connect(self._row_chosen)
        self.view.activated.connect(self._assign)
        stepper.result_changed.connect(self._show_result)
        stepper.editing_changed.connect(self._show_editing)

    def _save(self) -> None:
        if self._stepper.document:
            self._stepper.document.save_beside()

    def _row_chosen(self, number: int) -> None:
        if (result := self._stepper.result) and number >= 0:
            self._stepper.choose_figure(result.tiles[number].figure)

    def _assign(self, number: int) -> None:
        document = self._stepper.document
        if document and self._stepper.figure is not None:
            pose = self._stepper.pose or Pose(
                "front", document.content.drawings.figures[self._stepper.figure].upright
            )
            self._stepper.set_pose(pose._replace(view=VIEWS[number]) if number < len(VIEWS) else None)

    def _turn(self, quarters: int, flip: bool) -> None:
        if pose := self._stepper.pose:
            # A pose turns first and mirrors after, so on a mirrored figure it must turn the other way.
            self._stepper.set_pose(
                Pose(pose.view, (pose.turn + (-quarters if pose.flip else quarters)) % 4, pose.flip != flip)
            )

    def _show_result(self) -> None:
        result = self._stepper.result
        solution, tiles = (result.solution, result.tiles) if result else (None, [])
        problem = solution.problem if solution else None
        self.problem.setText(f"{problem[0].upper()}{problem[1:]}." if problem else "")
        self.problem.setVisible(bool(problem))
        self.heading.setText(f"Confidence {solution.confidence:.0%}" if solution and not problem else "Views")
        notes = [f"Views from {solution.source}.", *solution.notes] if solution and solution.rig else []
        if result and result.score is not None:
            notes.append(f"F-score against the mesh: {result.score:.3f}")
        self.notes.setText("\n".join(notes))
        self.table.blockSignals(True)
        self.table.setRowCount(len(tiles))
        for number, tile in enumerate(tiles if solution else ()):
            assert solution is not None
            page = solution.figures[tile.figure].page.name if tile.figure is not None else ""
            error = (
                f"{solution.errors[tile.view]:.1f} px"
                if tile.view is not None and tile.view < len(solution.errors)
                else ""
            )
            cells = [QTableWidgetItem(text) for text in (tile.title, page, error)]
            cells[0].setForeground(QColor("gray" if tile.view is None else view_colour(tile.view)))
            for place, cell in enumerate(cells):
                cell.setToolTip(as_tip(cell.text()))
                self.table.setItem(number, place, cell)
        self.table.blockSignals(False)

    def _show_editing(self) -> None:
        document, figure, pose = self._stepper.document, self._stepper.figure, self._stepper.pose
        self.view.setCurrentIndex(VIEWS.index(pose.view) if pose else -1 if figure is None else len(VIEWS))
        enable(
            (self.view, figure is not None),
            (self.turn, pose),
            (self.flip, pose),
            (self.reset, document and document.edits.value),
            (self.save, document and document.differs_from_beside),
        )
        tiles = document.results.tiles if document and figure is not None else []
        rows = [n for n, tile in enumerate(tiles) if tile.figure == figure]
        with QSignalBlocker(self.table):
            self.table.selectRow(rows[0]) if rows else self.table.setCurrentCell(-1, -1)
