"""The panels beside an object's views: tools on the left, the views and their fit on the right."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QHeaderView,
    QPushButton,
    QRadioButton,
    QSlider,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from rendscope.multiview import METHODS
from rendscope.multiview.poses import VIEWS, Pose
from rendscope_app.panels.files import FileList
from rendscope_app.panels.widgets import column, label, make, row
from rendscope_app.solids.drawn import view_colour
from rendscope_app.solids.stepper import Stepper
from rendscope_app.state import State

_TOOLS = {
    "ray": ("Cast a ray", "Click a pixel of any view."),
    "hole": ("Open a hole", "Click an enclosed region that one can see through."),
    "paint": ("Paint", "Drag to add to a silhouette."),
    "erase": ("Erase", "Drag to take from a silhouette."),
    "crop": ("Crop", "Drag a box around the part of a figure to keep."),
}
POINT_COUNTS = (64, 128, 256, 512, 1024, 2048, 4096, 8192, 20_000, 50_000, 100_000, 300_000, 1_000_000)


class ToolsPanel(QWidget):
    def __init__(self, state: State, stepper: Stepper) -> None:
        super().__init__()
        self._stepper, self.files = stepper, FileList(state)
        self.tools = QButtonGroup(self)
        for number, (title, _) in enumerate(_TOOLS.values()):
            self.tools.addButton(QRadioButton(title), number)
        self._hint, self._count = label(name="muted", wrap=True), label()
        self._hint.setMinimumHeight(36)
        self._brush = make(
            QSlider, Qt.Orientation.Horizontal, minimum=2, maximum=80, value=20, accessibleName="Brush"
        )
        self.points = make(
            QSlider,
            Qt.Orientation.Horizontal,
            maximum=len(POINT_COUNTS) - 1,
            pageStep=1,
            accessibleName="Points",
        )
        self.method = make(
            QComboBox,
            accessibleName="Method",
            toolTip="hull checks each ray against every view, and paper against two. carved hollows out the hull.",
        )
        self.method.addItems(METHODS)
        self.carved = make(QCheckBox, "Carve the hull", toolTip="Switch between the hull and its carving.")
        column(
            self,
            *(label("Files", "heading"), self.files),
            label("Tool", "heading"),
            *self.tools.buttons(),
            *(
                self._hint,
                row(None, label("Brush"), self._brush),
            ),
            *(
                label(),
                label("Sampling", "heading"),
                self._count,
                self.points,
                row(None, label("Method"), self.method),
                self.carved,
            ),
            margins=(10, 10, 10, 10),
        )
        self.tools.idClicked.connect(lambda number: stepper.set_tool(list(_TOOLS)[number]))
        self._brush.valueChanged.connect(lambda value: setattr(stepper, "brush", value / 1000))
        self.points.valueChanged.connect(lambda number: stepper.change(points=POINT_COUNTS[number]))
        self.method.textActivated.connect(lambda method: stepper.change(method=method))
        self.carved.clicked.connect(lambda wanted: stepper.change(method="carved" if wanted else "hull"))
        stepper.editing_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        stepper, solid = self._stepper, self._stepper.solid
        self.tools.button(list(_TOOLS).index(stepper.tool)).setChecked(True)
        for tool in self.tools.buttons()[1:]:
            tool.setEnabled(bool(solid and solid.drawings.figures))
        self._hint.setText(_TOOLS[stepper.tool][1])
        self._brush.setEnabled(stepper.tool in ("paint", "erase"))
        if solid:
            self.points.blockSignals(True)
            self.points.setValue(POINT_COUNTS.index(solid.settings.points))
            self.points.blockSignals(False)
            self._count.setText(f"{solid.settings.points:,} points")
            can_carve, method = not solid.drawings.calibrated, solid.settings.method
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
        self.table = make(
            QTableWidget, 0, 3, accessibleName="Views", showGrid=False, tabKeyNavigation=False, wordWrap=False
        )
        self.table.setHorizontalHeaderLabels(["View", "From", "Error"])
        self.table.setToolTip("Error: the mean distance from a view's outline to the hull's projection.")
        self.table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.verticalHeader().hide()
        header = self.table.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        self.view = make(
            QComboBox, accessibleName="The chosen figure's view", placeholderText="Choose a figure"
        )
        self.view.addItems([*VIEWS, "left out"])
        self.turn, self.flip, self.undo, self.redo = map(QPushButton, ("Turn", "Flip", "Undo", "Redo"))
        self.reset, self.save = QPushButton("Reset"), QPushButton("Save corrections")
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
                self.view,
                row(None, self.turn, self.flip),
                row(None, self.undo, self.redo, self.reset),
                self.save,
            ),
            margins=(10, 10, 10, 10),
        )
        self.table.currentCellChanged.connect(self._row_chosen)
        self.view.activated.connect(self._assign)
        for widget, action in (
            (self.turn, partial(self._turn, 1, False)),
            (self.flip, partial(self._turn, 0, True)),
            (self.undo, stepper.undo),
            (self.redo, partial(stepper.undo, again=True)),
            (self.reset, partial(stepper.correct, {})),
            (self.save, stepper.save),
        ):
            widget.clicked.connect(lambda _, action=action: action())
        stepper.result_changed.connect(self._show_result)
        stepper.editing_changed.connect(self._show_editing)
        self._show_result()
        self._show_editing()

    def _row_chosen(self, number: int) -> None:
        if (result := self._stepper.result) and number >= 0:
            self._stepper.choose_figure(result.tiles[number].figure)

    def _assign(self, number: int) -> None:
        solid = self._stepper.solid
        if solid and solid.figure is not None:
            pose = self._stepper.pose or Pose("front", solid.drawings.figures[solid.figure].upright)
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
                self.table.setItem(number, place, cell)
        self.table.blockSignals(False)

    def _show_editing(self) -> None:
        solid, pose = self._stepper.solid, self._stepper.pose
        chosen = solid is not None and solid.figure is not None
        self.view.setEnabled(chosen)
        self.view.setCurrentIndex(VIEWS.index(pose.view) if pose else len(VIEWS) if chosen else -1)
        for widget, enabled in (
            (self.turn, pose),
            (self.flip, pose),
            (self.undo, solid and solid.done),
            (self.redo, solid and solid.undone),
            (self.reset, solid and solid.settings.corrections),
            (self.save, solid and solid.unsaved),
        ):
            widget.setEnabled(bool(enabled))
        rows = (
            [n for n, tile in enumerate(solid.result.tiles) if tile.figure == solid.figure]
            if solid and chosen
            else []
        )
        self.table.blockSignals(True)
        self.table.selectRow(rows[0]) if rows else self.table.clearSelection()
        self.table.blockSignals(False)
