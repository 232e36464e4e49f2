"""The panel beside an object's views: their fit, their corrections, and the sampling."""

from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from rendscope.multiview import METHODS
from rendscope.multiview.poses import VIEWS, Pose
from rendscope.multiview.sheets.strokes import StrokeRole
from rendscope_app.kinds.multiview.drawn import view_colour
from rendscope_app.kinds.multiview.sheet_items import ROLE_TITLES, legend_of, role_colours
from rendscope_app.kinds.multiview.size_fields import SizeFields
from rendscope_app.kinds.multiview.stepper import Stepper
from rendscope_app.model.selection import counted
from rendscope_app.ui.icons import swatch
from rendscope_app.ui.tables import Row, Table
from rendscope_app.ui.theme import Theme
from rendscope_app.ui.widgets import action_button, choice, column, enable, label, legend, row, slider

POINT_COUNTS = (64, 128, 256, 512, 1024, 2048, 4096, 8192, 20_000, 50_000, 100_000, 300_000, 1_000_000)
_METHODS = {
    "carved": "Solid: exact, or else carved",
    "hull": "Hull: inside every outline",
    "paper": "Paper: two views for each ray",
}


class SamplingControls(QWidget):
    def __init__(self, stepper: Stepper) -> None:
        super().__init__()
        self._stepper, self._count = stepper, label()
        self._count.setFixedWidth(116)
        self.points = slider("Points", 0, len(POINT_COUNTS) - 1)
        self.points.setPageStep(1)
        self.method = choice("Method", [_METHODS[name] for name in METHODS])
        methods = row(None, label("Method"), self.method, None)
        column(self, label("Sampling", "heading"), row(None, self._count, self.points), methods)
        self.points.valueChanged.connect(lambda number: stepper.change(points=POINT_COUNTS[number]))
        self.method.activated.connect(lambda number: stepper.change(method=METHODS[number]))
        stepper.editing_changed.connect(self._refresh)

    def _refresh(self) -> None:
        if document := self._stepper.document:
            with QSignalBlocker(self.points):
                self.points.setValue(POINT_COUNTS.index(document.points))
            self._count.setText(f"{document.points:,} points")
            is_uncarved = document.method == "carved" and document.drawings.calibrated
            self.method.setCurrentIndex(METHODS.index("hull" if is_uncarved else document.method))


class ViewsPanel(QWidget):
    def __init__(self, stepper: Stepper) -> None:
        super().__init__()
        self._stepper = stepper
        self.heading = label(name="heading")
        self.problem = label(name="banner", wrap=True)
        self.notes = label(name="muted", wrap=True)
        self.problem.setMargin(8)
        self.table = Table("Views", ["View", "From", "Error"], 130, 56)
        self.table.setToolTip("Error: the mean distance from a view's outline to the hull's projection.")
        self.view = choice("The selected figure's view")
        self.view.setPlaceholderText("Select a figure")
        self.view.addItems([*VIEWS, "unused"])
        self.turn = action_button("Turn", partial(self._turn, 1, False), "By a quarter")
        self.flip = action_button("Mirror", partial(self._turn, 0, True))
        self.reset = action_button("Reset all", self._reset, "Drop every correction and edit")
        self.save = action_button(
            "Save corrections", self._save, "Beside the pages, where every command finds them"
        )
        self.sampling = SamplingControls(stepper)
        self.sides, self.key, self._chosen = SizeFields(stepper), legend(), label(name="heading")
        self.key.setWordWrap(True)
        self.merge = action_button("Merge", stepper.merge, "Make one figure of them (M)")
        self.role = choice("The selected strokes' role", ROLE_TITLES.values())
        self.role.setPlaceholderText("Several roles")
        fit = self.heading, self.problem, self.notes, self.sides, self.table, self.key
        choices = row(None, self.view, self.turn, self.flip, self.role, self.merge)
        saving = row(None, self.reset, None, self.save)
        column(self, *fit, self._chosen, choices, saving, self.sampling, margins=(10, 10, 10, 10))
        self.role.activated.connect(lambda number: stepper.set_role(StrokeRole(number)))
        stepper.state.jobs.changed.connect(self._show_heading)
        self.table.currentCellChanged.connect(self._row_chosen)
        self.view.activated.connect(self._assign)
        stepper.result_changed.connect(self._show_result)
        stepper.editing_changed.connect(self._show_editing)

    def _reset(self) -> None:
        if self._stepper.document:
            self._stepper.document.reset()

    def _save(self) -> None:
        if self._stepper.document:
            self._stepper.document.save_beside()

    def _row_chosen(self, number: int) -> None:
        if (result := self._stepper.result) and number >= 0:
            self._stepper.choose_figure(result.tiles[number].figure)

    def _assign(self, number: int) -> None:
        document = self._stepper.document
        if document and self._stepper.figure is not None:
            upright = document.results.solution.figures[self._stepper.figure].upright
            pose = self._stepper.pose or Pose("front", upright)
            self._stepper.set_pose(pose._replace(view=VIEWS[number]) if number < len(VIEWS) else None)

    def _turn(self, quarters: int, flip: bool) -> None:
        if pose := self._stepper.pose:
            # A pose turns first and mirrors after, so on a mirrored figure it must turn the other way.
            turn = (pose.turn + (-quarters if pose.flip else quarters)) % 4
            self._stepper.set_pose(Pose(pose.view, turn, pose.flip != flip))

    def _show_heading(self) -> None:
        if not (document := self._stepper.document):
            return
        result, verdict = document.results, "Confidence"
        if result.solid:
            verdict = "An exact solid. Confidence" if result.solid.exact else "A solid, not exact. Confidence"
        heading = "Views" if result.solution.problem else f"{verdict} {result.solution.confidence:.0%}"
        job = document.state.jobs.of(document, "sample")
        self.heading.setText(f"{job.step}…" if job and result.sheet else heading)

    def _show_result(self) -> None:
        if not (result := self._stepper.result):
            return
        solution, problem, rows = result.solution, result.solution.problem, []
        self.problem.setText(f"{problem[0].upper()}{problem[1:]}." if problem else "")
        self.problem.setVisible(bool(problem))
        self._show_heading()
        self.key.setVisible(bool(self._stepper.sheet))
        self.table.setColumnHidden(1, bool(result.sheet))
        notes = [f"The views are named from {solution.source}.", *solution.notes] if solution.rig else []
        if result.score is not None:
            notes.append(f"F-score against the mesh: {result.score:.3f}")
        self.notes.setText("\n".join(notes))
        errors: dict[int | None, str] = {
            view: f"{error:.1f} px" for view, error in enumerate(solution.errors)
        }
        for tile in result.tiles:
            page = "" if tile.figure is None else solution.figures[tile.figure].page.name
            colour = "gray" if tile.view is None else view_colour(tile.view)
            rows.append(Row((tile.title, page, errors.get(tile.view, "")), colour))
        self.table.set_rows(rows)

    def _show_editing(self) -> None:
        document, figure, pose = self._stepper.document, self._stepper.figure, self._stepper.pose
        self.view.setCurrentIndex(VIEWS.index(pose.view) if pose else -1 if figure is None else len(VIEWS))
        enable(
            (self.view, figure is not None),
            (self.turn, pose),
            (self.flip, pose),
            (self.reset, document and (document.changes.value.corrections or document.drawings.edits)),
            (self.save, document and document.differs_from_beside),
        )
        self._show_choices()
        tiles = document.results.tiles if document and figure is not None else []
        self.table.mark(next((n for n, tile in enumerate(tiles) if tile.figure == figure), -1))

    def _show_choices(self) -> None:
        """The row offers what fits the selection: a figure's pose, merging figures, or a role for strokes."""
        state, sheet = self._stepper.state, self._stepper.sheet
        figures, strokes = state.rows("figure"), state.rows("stroke") if sheet else ()
        title, shown = "Correct the selected figure", list[QWidget]([self.view, self.turn, self.flip])
        if sheet and strokes:
            title, shown = f"The role of {counted(len(strokes), 'stroke')}", [self.role]
            roles = set(sheet.roles[list(strokes)].tolist())
            self.role.setCurrentIndex(roles.pop() if len(roles) == 1 else -1)
        elif len(figures) > 1:
            title, shown = counted(len(figures), "figure"), [self.merge]
        self._chosen.setText(title)
        for widget in (self.view, self.turn, self.flip, self.role, self.merge):
            widget.setVisible(widget in shown)

    def set_theme(self, theme: Theme) -> None:
        self.key.setText(legend_of(theme))
        for number, colour in enumerate(role_colours(theme)):
            self.role.setItemIcon(number, swatch(colour))
