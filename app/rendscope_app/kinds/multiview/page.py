"""The page that shows an object's views and its cloud."""

from functools import partial

from rendscope_app.kinds.multiview.board_view import BoardView
from rendscope_app.kinds.multiview.drawn import (
    CARVED_COLOUR,
    COLOURINGS,
    ERROR_COLOURS,
    LARGEST_ERROR,
    RAY_COLOUR,
)
from rendscope_app.kinds.multiview.panels import ViewsPanel
from rendscope_app.kinds.multiview.step_bar import StepBar
from rendscope_app.kinds.multiview.stepper import Stepper
from rendscope_app.model.state import State
from rendscope_app.ui.page import Pane, SplitPage
from rendscope_app.ui.theme import LIGHT, Theme, swatches
from rendscope_app.ui.widgets import add_action, choice, enable, label, menu_button, segments, slider

_LINES = swatches({"ray": RAY_COLOUR, "hollow": CARVED_COLOUR}, "━")
_KEY = f"{_LINES} &nbsp;○ candidate &nbsp;{swatches({'point': LIGHT.selected}, '●')}"
_TOOLS = {
    "ray": ("Cast a ray", "crosshair", "Click a pixel of any view."),
    "hole": ("Open a hole", "circle-dashed", "Click an enclosed region that one can see through."),
    "paint": ("Paint", "paintbrush", "Drag to add to a silhouette."),
    "erase": ("Erase", "eraser", "Drag to take from a silhouette."),
    "crop": ("Crop", "crop", "Drag a box around the part of a figure to keep."),
}


class MultiviewPage(SplitPage):
    NAME = "SolidsPage"
    SPACE = "rendscope_app.kinds.multiview.cloud_view:CloudView"

    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__(state, theme)
        self.stepper = stepper = Stepper(state)
        self.board, self.cloud = BoardView(stepper, theme), self.make_space(stepper)
        self.panel, self.timeline, self._shown = ViewsPanel(stepper), StepBar(stepper), object()
        menu = self.add_menu("&Correct")
        self.tools = {
            name: add_action(menu, title, partial(stepper.set_tool, name), icon=icon, tip=hint)
            for name, (title, icon, hint) in _TOOLS.items()
        }
        brush = slider("Brush size", 2, 80, round(1000 * stepper.brush))
        brush.setFixedWidth(110)
        self.toolbar.addWidget(segments(self.tools.values()))
        self._brush = [self.toolbar.addWidget(each) for each in (label("  Brush size ", "muted"), brush)]
        menu = self.add_menu("&Analysis")
        self._play = add_action(menu, "Pla&y or pause", stepper.toggle_play, "Ctrl+P")
        self.as_drawing = self.add_switch(menu, "drawing", "Take as a &drawing")
        self.lay_out(Pane("2D", self.board), self._cloud_pane(), self.panel, self.timeline, 0.5)
        self.board.hovered.connect(state.said)
        brush.valueChanged.connect(lambda value: setattr(stepper, "brush", value / 1000))
        for signal in (stepper.editing_changed, stepper.step_changed):
            signal.connect(self._refresh)

    def _cloud_pane(self) -> Pane | None:
        if not self.cloud:
            return None
        self.colouring = choice("Colour the cloud by")
        menu = self.add_menu("&Show")
        self.planes, self.mesh = menu.addAction("&Cameras"), menu.addAction("The &mesh")
        for action, show in ((self.planes, self.cloud.show_planes), (self.mesh, self.cloud.show_mesh)):
            action.setCheckable(True)
            action.toggled.connect(show)
        self.colouring.currentTextChanged.connect(self.cloud.set_colouring)
        self.colouring.currentTextChanged.connect(self._refresh)
        return Pane("3D", self.cloud, label("Colour by", "muted"), self.colouring, menu_button("Show", menu))

    def _refresh(self) -> None:
        stepper, tool = self.stepper, self.stepper.tool
        if not (document := stepper.document):
            return
        self.tools[tool].setChecked(True)
        self.panes[0].legend.setText(_KEY if tool == "ray" and stepper.step else _TOOLS[tool][2])
        enable(
            *((self.tools[name], name == "ray" or document.content.drawings.figures) for name in _TOOLS),
            (self._play, document.results.sampler),
        )
        for part in self._brush:
            part.setVisible(tool in ("paint", "erase"))
        if not self.cloud:
            return
        if self._shown != document.key:
            self._shown, has_mesh = document.key, bool(document.content.truth)
            self.colouring.clear()
            self.colouring.addItems(COLOURINGS[::-1] if has_mesh else COLOURINGS[:-1])
            self.mesh.setEnabled(has_mesh)
            self.mesh.setChecked(has_mesh)
        ramp = "".join(f'<span style="color:{colour}">■</span>' for colour in ERROR_COLOURS)
        confidence = "Not carved" if document.results.confidence is None else f"{ramp} 100–0%"
        legends = {"Error": f"{ramp} 0–{LARGEST_ERROR:.0%}", "Confidence": confidence}
        self.panes[1].legend.setText(legends.get(self.colouring.currentText(), ""))

    def step(self, by: int) -> None:
        self.stepper.move(by)

    def go_to(self, sample: int, step: int) -> None:
        self.stepper.go_to(sample, step)

    def escape(self) -> None:
        self.stepper.set_step(0)
