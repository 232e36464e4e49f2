"""The page of the window that shows a part."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QSplitter, QToolButton, QWidget

from rendscope.geometry.part import SURFACE_NAMES
from rendscope_app.panels.facts import Facts
from rendscope_app.panels.timeline import Timeline
from rendscope_app.panels.widgets import button, label, workspace
from rendscope_app.parts.chart_view import ChartView
from rendscope_app.parts.facts import facts_of
from rendscope_app.parts.look import Choice, Look
from rendscope_app.parts.panels import FeatureTable, PartSidebar
from rendscope_app.stages import Layer
from rendscope_app.state import State
from rendscope_app.theme import Theme, category
from rendscope_app.views.panes import has_opengl, pane, pane_without_opengl

if TYPE_CHECKING:
    from rendscope_app.parts.part_view import PartView

_CAPTIONS = {
    "source": "The part as it was read, in millimetres.",
    "hypergraph": "Corners and samples of curves are nodes, the curves between them edges, and surfaces hyperedges.",
    "fragments": "Each surface is sampled into fragments, which take their features from the triangle that holds them.",
    "detections": "Each surface gets a class. Those that belong together make a feature, which is then measured.",
}


class PartsPage(QWidget):
    hovered = Signal(str)

    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__()
        self.look = look = Look(state)
        self.chart = ChartView(look, theme)
        self.space: PartView | None = None
        self.sidebar, self.table = PartSidebar(look), FeatureTable(look)
        self.inspector = Facts("Click a face, a row of the table, or a node or fragment in the 2D view.")
        self.timeline = Timeline(state, _CAPTIONS)
        self._legend, described = label(name="muted"), label(name="muted")
        self._legend.setTextFormat(Qt.TextFormat.RichText)

        panes, right = QSplitter(handleWidth=1), QSplitter(Qt.Orientation.Vertical, handleWidth=1)
        panes.addWidget(
            pane(self.chart, label("2D", "heading"), described, None, button("Fit", self.chart.fit))
        )
        panes.addWidget(self._space_pane(theme) if has_opengl() else pane_without_opengl())
        panes.setSizes([4000, 6000])
        right.addWidget(self.table)
        right.addWidget(self.inspector)
        right.setSizes([500, 290])
        right.setStretchFactor(0, 1)
        right.setFixedWidth(340)
        workspace(self, self.sidebar, panes, right, self.timeline)

        self.chart.described.connect(described.setText)
        for view in self.views:
            view.hovered.connect(self._hovered)
        look.changed.connect(self._show_legend)
        look.chosen.connect(self._show_facts)
        look.follow()

    def _space_pane(self, theme: Theme) -> QWidget:
        from rendscope_app.parts.part_view import STANDARD_VIEWS, PartView

        self.space = space = PartView(self.look, theme)
        views, menu = button("View from", tip="Standard views"), QMenu(self)
        for number, name in enumerate(STANDARD_VIEWS):
            action = menu.addAction(name, partial(space.turn_to, name))
            action.setShortcut(str(number))
            self.addAction(action)
        views.setMenu(menu)
        views.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        return pane(space, label("3D", "heading"), self._legend, None, views, button("Fit", space.fit))

    @property
    def views(self) -> list[ChartView | PartView]:
        return [self.chart, self.space] if self.space else [self.chart]

    def clear_selection(self) -> None:
        self.look.choose(None)

    def zoom_to_selection(self) -> None:
        self.look.zoom_requested.emit()

    def _hovered(self, choice: Choice | None) -> None:
        title, facts = facts_of(self.look, choice) if choice else ("", [])
        self.hovered.emit("   ·   ".join([title, *(f"{name}: {value}" for name, value in facts[:3])]))

    def _show_facts(self) -> None:
        self.inspector.show_facts(
            *(facts_of(self.look, self.look.choice) if self.look.choice else (None, []))
        )

    def _show_legend(self) -> None:
        results, layers, text = self.look.results, self.look.layers, ""
        if results and Layer.FEATURES in layers:
            explained = results.projections[self.look.state.feature_stage].explained
            text = f"Three components, {explained:.0%} of the variance"
        elif results and Layer.FRAGMENTS in layers:
            text = f"{len(results.cloud):,} fragments; the network reads {len(results.analysis.prepared.fragments):,}"
        elif results and Layer.REGIONS in layers:
            kinds = sorted(set(results.analysis.part.shapes.kind))
            text = " ".join(
                f'<span style="color:{category(kind)}">■</span> {SURFACE_NAMES[kind]}' for kind in kinds
            )
        self._legend.setText(text)
