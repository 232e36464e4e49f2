"""The page that shows an object's views and its solid."""

from functools import partial

from rendscope.export.clouds import STEP_SUFFIXES
from rendscope_app.kinds.multiview.board_view import BoardView
from rendscope_app.kinds.multiview.document import MultiviewDocument
from rendscope_app.kinds.multiview.drawn import (
    CARVED_COLOUR,
    COLOURINGS,
    ERROR_COLOURS,
    LARGEST_ERROR,
    RAY_COLOUR,
)
from rendscope_app.kinds.multiview.panels import ViewsPanel
from rendscope_app.kinds.multiview.sheet_items import ROLE_TITLES, legend_of
from rendscope_app.kinds.multiview.step_bar import StepBar
from rendscope_app.kinds.multiview.stepper import Stepper
from rendscope_app.model.state import State
from rendscope_app.ui.choosing import ask_output
from rendscope_app.ui.page import Pane, SplitPage
from rendscope_app.ui.theme import LIGHT, Theme, swatches
from rendscope_app.ui.widgets import add_action, choice, enable, label, menu_button, segments, slider

_LINES = swatches({"ray": RAY_COLOUR, "hollow": CARVED_COLOUR}, "━")
_KEY = f"{_LINES} &nbsp;○ candidate &nbsp;{swatches({'point': LIGHT.selected}, '●')}"
_TOOLS = {
    "select": ("Select", "mouse-pointer-2", "Click a stroke or a figure. Shift adds, and drags a box.", "V"),
    "box": ("Box a figure", "scan", "Drag a box: all in it becomes one figure.", "B"),
    "split": ("Split a figure", "columns-2", "Drag a line between the two parts of a figure.", "S"),
    "ray": ("Cast a ray", "crosshair", "Click a pixel of any view.", ""),
    "hole": ("Open a hole", "circle-dashed", "Click an enclosed region that one can see through.", ""),
    "paint": ("Paint", "paintbrush", "Drag to add to a silhouette.", ""),
    "erase": ("Erase", "eraser", "Drag to take from a silhouette.", ""),
    "crop": ("Crop", "crop", "Drag a box around the part of a figure to keep.", ""),
}
_SHADED = "Shaded solid"


class MultiviewPage(SplitPage):
    NAME = "SolidsPage"
    SPACE = "rendscope_app.kinds.multiview.cloud_view:CloudView"

    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__(state, theme)
        self.stepper = stepper = Stepper(state)
        self.board, self.cloud = BoardView(stepper, theme), self.make_space(stepper)
        self.panel, self.timeline, self._shown = ViewsPanel(stepper), StepBar(stepper), object()
        self._colouring = COLOURINGS[0]  # of the cloud
        self._add_correct_menu()
        self._add_analysis_menu()
        self.lay_out(Pane("2D", self.board), self._cloud_pane(), self.panel, self.timeline, 0.58)
        self.panel.set_theme(theme)
        self.board.hovered.connect(state.said)
        for signal in (stepper.editing_changed, stepper.step_changed):
            signal.connect(self._refresh)
        state.jobs.changed.connect(self._enable_part)

    def _add_correct_menu(self) -> None:
        menu, stepper = self.add_menu("&Correct"), self.stepper
        self.tools = {
            name: add_action(menu, title, partial(stepper.set_tool, name), key, icon=icon, tip=hint)
            for name, (title, icon, hint, key) in _TOOLS.items()
        }
        menu.addSeparator()
        self.merge = add_action(menu, "&Merge the figures", stepper.merge, "M")
        roles = menu.addMenu("&Role of the strokes")
        self.roles = {
            role: add_action(roles, title.capitalize(), partial(stepper.set_role, role), str(role + 1))
            for role, title in ROLE_TITLES.items()
        }
        brush = slider("Brush size", 2, 80, round(1000 * stepper.brush))
        brush.setFixedWidth(110)
        brush.valueChanged.connect(lambda value: setattr(stepper, "brush", value / 1000))
        self.toolbar.addWidget(segments(self.tools.values()))
        self._brush = [self.toolbar.addWidget(each) for each in (label("  Brush size ", "muted"), brush)]

    def _add_analysis_menu(self) -> None:
        menu, stepper = self.add_menu("&Analysis"), self.stepper
        self._play = add_action(menu, "Pla&y or pause", stepper.toggle_play, "Ctrl+P")
        tip = "The views upright and at one scale, with the tools for their silhouettes"
        self.side_by_side = add_action(
            menu, "&Side by side", lambda: stepper.show_sheet(not stepper.sheet), icon="layers", tip=tip
        )
        self.side_by_side.setCheckable(True)
        tip = "Save the solid as STEP, and list its machining features"
        self.as_part = add_action(menu, "Open as a &part…", self._open_as_part, icon="box", tip=tip)
        self.toolbar.addActions([self.side_by_side, self.as_part])
        self.as_drawing = self.add_switch(menu, "drawing", "Take as a &drawing")

    def _cloud_pane(self) -> Pane | None:
        if not self.cloud:
            return None
        self.colouring = choice("Show the object as")
        menu = self.add_menu("&Show")
        self.planes, self.mesh = menu.addAction("&Cameras"), menu.addAction("The &mesh")
        for action, show in ((self.planes, self.cloud.show_planes), (self.mesh, self.cloud.show_mesh)):
            action.setCheckable(True)
            action.toggled.connect(show)
        self.colouring.activated.connect(self._choose_colouring)
        return Pane("3D", self.cloud, self.colouring, menu_button("Show", menu))

    def _choose_colouring(self) -> None:
        colouring = self.colouring.currentData()
        self._colouring = colouring or self._colouring
        self.stepper.change(shaded=not colouring)
        self.cloud.set_colouring(self._colouring)

    def _open_as_part(self) -> None:
        state, document = self.state, self.stepper.document
        if not document:
            return
        write, stem = document.writer(), document.path.stem
        if path := ask_output(self, state, "Save the solid, to open it as a part", stem, STEP_SUFFIXES):
            state.start_chore("write", path, write(path, 0), lambda _: state.open([path]))

    def _enable_part(self) -> None:
        self.as_part.setEnabled(bool((document := self.stepper.document) and not document.part_obstacle))

    def _refresh(self) -> None:
        stepper, tool = self.stepper, self.stepper.tool
        if not (document := stepper.document):
            return
        for name, action in self.tools.items():
            action.setVisible(name in stepper.tools)
        self.tools[tool].setChecked(True)
        self.panes[0].legend.setText(_KEY if tool in ("ray", "select") and stepper.step else _TOOLS[tool][2])
        self.side_by_side.setChecked(not stepper.sheet)
        for action in (self.side_by_side, self.as_part):
            action.setVisible(bool(document.sheet))
        enable(
            *((self.tools[name], name == "ray" or document.drawings.figures) for name in _TOOLS),
            *((action, self.state.rows("stroke")) for action in self.roles.values()),
            (self.merge, len(self.state.rows("figure")) > 1),
            (self._play, document.results.sampler),
        )
        self._enable_part()
        for part in self._brush:
            part.setVisible(tool in ("paint", "erase"))
        if self.cloud:
            self._show_colouring(document)

    def _show_colouring(self, document: MultiviewDocument) -> None:
        if self._shown != document.key:
            self._shown, has_mesh = document.key, bool(document.content.truth)
            colourings = COLOURINGS[::-1] if has_mesh else COLOURINGS[:-1]
            self.colouring.clear()
            self.colouring.addItem(_SHADED, "")
            for name in colourings:
                self.colouring.addItem(f"Cloud by {name}", name)
            self._colouring = colourings[0]
            self.cloud.set_colouring(self._colouring)
            self.mesh.setEnabled(has_mesh)
            self.mesh.setChecked(has_mesh)
        self.colouring.setCurrentIndex(0 if document.shaded else self.colouring.findData(self._colouring))
        ramp = "".join(f'<span style="color:{colour}">■</span>' for colour in ERROR_COLOURS)
        confidence = "Not carved" if document.results.confidence is None else f"{ramp} 100–0%"
        legends = {"error": f"{ramp} 0–{LARGEST_ERROR:.0%}", "confidence": confidence}
        self.panes[1].legend.setText(legends.get(self.colouring.currentData(), ""))

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self.panel.set_theme(theme)

    def figure_legend(self, pane: Pane) -> str:
        shows_roles = pane.view is self.board and self.stepper.sheet
        return legend_of(self.theme) if shows_roles else super().figure_legend(pane)

    def step(self, by: int) -> None:
        self.stepper.move(by)

    def go_to(self, sample: int, step: int) -> None:
        self.stepper.go_to(sample, step)

    def escape(self) -> None:
        self.stepper.set_step(0)
        self.state.select(None)
        self.stepper.set_tool(self.stepper.tools[0])
