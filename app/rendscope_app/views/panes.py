"""The two views side by side, each under a bar that says what it shows."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication, QOpenGLContext
from PySide6.QtWidgets import QButtonGroup, QFrame, QSplitter, QWidget

from rendscope.geometry.curves import Kind
from rendscope_app.panels.widgets import button, column, label, make, row
from rendscope_app.reviewer import Reviewer, Tool
from rendscope_app.stages import Layer
from rendscope_app.state import State
from rendscope_app.theme import Theme, category
from rendscope_app.views.sheet_view import SheetView

if TYPE_CHECKING:
    from rendscope_app.views.space_view import SpaceView

_NO_OPENGL = (
    "The 3D view needs OpenGL: install the graphics card's driver, "
    "or on Debian or Ubuntu libgl1-mesa-dri and libglx-mesa0."
)


@cache
def has_opengl() -> bool:
    return QGuiApplication.platformName() not in ("offscreen", "minimal") and QOpenGLContext().create()


def pane(view: QWidget, *controls: QWidget | None) -> QWidget:
    bar, whole = make(QFrame, objectName="paneBar"), QWidget()
    bar.setFixedHeight(36)
    row(bar, *controls, margins=(10, 2, 6, 2))
    column(whole, bar, view, spacing=0).setStretch(1, 1)
    whole.setMinimumWidth(240)
    return whole


def pane_without_opengl() -> QWidget:
    note = label(_NO_OPENGL, "muted", wrap=True)
    note.setAlignment(Qt.AlignmentFlag.AlignCenter)
    note.setMargin(24)
    return pane(note, label("3D", "heading"))


class Panes(QSplitter):
    hovered = Signal(object, object)

    def __init__(self, state: State, reviewer: Reviewer, theme: Theme) -> None:
        super().__init__()
        self._state, self._reviewer = state, reviewer
        self.sheet = SheetView(state, reviewer, theme)
        self.space: SpaceView | None = None
        self._legend = label(name="muted")
        self._legend.setTextFormat(Qt.TextFormat.RichText)
        self.addWidget(
            pane(self.sheet, label("2D", "heading"), self._legend, None, button("Fit", self.sheet.fit))
        )
        self.sheet.hovered.connect(self.hovered)
        if has_opengl():
            from rendscope_app.views.space_view import SpaceView

            self.space = SpaceView(state, theme)
            self.space.hovered.connect(self.hovered)
            self.modes = QButtonGroup(self)
            for number, text in enumerate(("Stages", "PCA space")):
                self.modes.addButton(button(text, checkable=True), number)
            self.modes.button(0).setChecked(True)
            self.modes.button(1).toggled.connect(self.space.show_pca_space)
            self.addWidget(
                pane(
                    self.space,
                    label("3D", "heading"),
                    *self.modes.buttons(),
                    None,
                    button("Fit", self.space.fit),
                )
            )
        else:
            self.addWidget(pane_without_opengl())
        self.setHandleWidth(1)
        self.setSizes([6000, 4000])
        for signal in (state.look_changed, state.content_changed, reviewer.tool_changed):
            signal.connect(self._show_legend)

    @property
    def views(self) -> list[SheetView | SpaceView]:
        return [self.sheet, self.space] if self.space else [self.sheet]

    def _show_legend(self) -> None:
        state, text = self._state, ""
        if self._reviewer.tool != Tool.SELECT:
            text = self._reviewer.tool.value[2]
        elif state.results and Layer.FEATURES in state.layers:
            text = f"Three components, {state.results.projections[state.feature_stage].explained:.0%} of the variance"
        elif state.results and Layer.GRAPH in state.layers:
            graph = state.results.sheet.graph
            text = f"{len(graph.nodes):,} nodes · {len(graph.edges):,} edges · "
            dotted = Layer.FRAGMENTS in state.layers
            text += (
                f"{len(state.results.fragments):,} fragments"
                if dotted
                else f"{len(graph.hyperedges):,} regions"
            )
        elif state.colouring == "Curve type":
            text = " ".join(
                f'<span style="color:{category(kind)}">■</span> {kind.name.lower()}' for kind in Kind
            )
        elif state.outline:
            text = f"{len(state.outline.drawing.ink):,} curves"
        self._legend.setText(text)
