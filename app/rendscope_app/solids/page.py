"""Puts an object's views, panels and timeline together."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QSplitter, QWidget

from rendscope_app.panels.widgets import button, label, make, workspace
from rendscope_app.solids.board_view import BoardView
from rendscope_app.solids.drawn import CARVED_COLOUR, RAY_COLOUR
from rendscope_app.solids.panels import ToolsPanel, ViewsPanel
from rendscope_app.solids.step_bar import StepBar
from rendscope_app.solids.stepper import Stepper
from rendscope_app.state import State
from rendscope_app.theme import LIGHT, Theme
from rendscope_app.views.panes import has_opengl, pane, pane_without_opengl

if TYPE_CHECKING:
    from rendscope_app.solids.cloud_view import CloudView

_KEY = (
    f'<span style="color:{RAY_COLOUR}">━</span> ray &nbsp; ○ candidate &nbsp; '
    f'<span style="color:{CARVED_COLOUR}">━</span> hollow &nbsp; '
    f'<span style="color:{LIGHT.selected}">●</span> chosen point'
)


class SolidsPage(QWidget):
    hovered = Signal(str)

    def __init__(self, state: State, stepper: Stepper, theme: Theme) -> None:
        super().__init__()
        self._stepper, self._solid = stepper, stepper.solid
        self.board, self.tools, self.panel = (
            BoardView(stepper, theme),
            ToolsPanel(state, stepper),
            ViewsPanel(stepper),
        )
        self.bar = StepBar(state, stepper)
        self.cloud: CloudView | None = None
        key = label(_KEY, "muted")
        key.setTextFormat(Qt.TextFormat.RichText)
        panes = QSplitter(handleWidth=1)
        panes.addWidget(
            pane(
                self.board,
                label("2D", "heading"),
                key,
                None,
                button("Fit", self.board.fit),
            )
        )
        panes.addWidget(self._cloud_pane(theme) if has_opengl() else pane_without_opengl())
        panes.setSizes([5000, 5000])
        workspace(self, self.tools, panes, self.panel, self.bar)
        self.board.hovered.connect(self.hovered)

    @property
    def views(self) -> list[BoardView | CloudView]:
        return [self.board, self.cloud] if self.cloud else [self.board]

    def _cloud_pane(self, theme: Theme) -> QWidget:
        from rendscope_app.solids.cloud_view import COLOURINGS, ERROR_COLOURS, LARGEST_ERROR, CloudView

        self.cloud = cloud = CloudView(self._stepper, theme)
        self.colouring = make(QComboBox, accessibleName="Colour the cloud by", toolTip="Colour the cloud by")
        self.planes, self.mesh = make(QCheckBox, "Cameras", checked=True), QCheckBox("Mesh")
        self.legend = legend = label(name="muted")
        legend.setTextFormat(Qt.TextFormat.RichText)

        def show_legend() -> None:
            ramp = "".join(f'<span style="color:{colour}">■</span>' for colour in ERROR_COLOURS)
            carved = (result := self._stepper.result) and result.confidence is not None
            texts = {
                "Error": f"{ramp} 0–{LARGEST_ERROR:.0%}",
                "Confidence": f"{ramp} 100–0%" if carved else "Not carved",
            }
            legend.setText(texts.get(self.colouring.currentText(), ""))

        def follow_object() -> None:
            solid = self._stepper.solid
            has_mesh = bool(solid and solid.mesh)
            if solid is not self._solid or not self.colouring.count():
                self._solid = solid
                self.colouring.clear()
                self.colouring.addItems(COLOURINGS[::-1] if has_mesh else COLOURINGS[:-1])
                self.mesh.setVisible(has_mesh)
                self.mesh.setChecked(has_mesh)
                cloud.fit()
            show_legend()

        self.colouring.currentTextChanged.connect(cloud.set_colouring)
        self.colouring.currentTextChanged.connect(show_legend)
        self.planes.toggled.connect(cloud.show_planes)
        self.mesh.toggled.connect(cloud.show_mesh)
        self._stepper.result_changed.connect(follow_object)
        whole = pane(
            cloud,
            label("3D", "heading"),
            self.colouring,
            legend,
            self.planes,
            self.mesh,
            None,
            button("Fit", cloud.fit),
        )
        follow_object()
        return whole
