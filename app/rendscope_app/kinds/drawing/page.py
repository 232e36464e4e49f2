"""The page that shows a drawing."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QTabWidget

from rendscope import DEFAULT_MODEL
from rendscope_app.kinds.drawing.blocks_panel import BlocksPanel
from rendscope_app.kinds.drawing.document import DrawingDocument
from rendscope_app.kinds.drawing.examples_panel import ExamplesPanel
from rendscope_app.kinds.drawing.inspector import DrawingInspector
from rendscope_app.kinds.drawing.items_panel import ItemsPanel
from rendscope_app.kinds.drawing.layers import LAYERS
from rendscope_app.kinds.drawing.layers_panel import LayersPanel
from rendscope_app.kinds.drawing.measures_panel import MeasuresPanel
from rendscope_app.kinds.drawing.reviewer import MEASURING, DrawingReviewer, Tool
from rendscope_app.kinds.drawing.sheet_view import SheetView
from rendscope_app.model.state import State
from rendscope_app.ui.analysis import AnalysisActions
from rendscope_app.ui.choosing import ask_output
from rendscope_app.ui.page import Pane, SplitPage
from rendscope_app.ui.review import ReviewActions
from rendscope_app.ui.theme import Theme
from rendscope_app.ui.timeline import StageTimeline
from rendscope_app.ui.widgets import add_action, button, enable, segments
from rendscope_resources import bundled_models

_CAPTIONS = {
    "source": "The file as it was read. Text, hatches, dimensions and pictures are shown but not analysed.",
    "hypergraph": "Ends and crossings are nodes, the curves between them edges, and enclosed regions hyperedges.",
    "fragments": "Each edge is sampled into fragments, which take their features from its two nodes.",
    "detections": "Edges that belong together are grouped, and each group is scored as a whole.",
}


class DrawingPage(SplitPage):
    NAME, LAYERS = "drawings", LAYERS
    SPACE = "rendscope_app.kinds.drawing.space_view:SpaceView"

    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__(state, theme)
        self.reviewer = reviewer = DrawingReviewer(state)
        self.sheet, self.space = SheetView(reviewer, theme), self.make_space(reviewer)
        self.items, self.examples = ItemsPanel(reviewer), ExamplesPanel(reviewer)
        self.blocks, self.measures = BlocksPanel(reviewer), MeasuresPanel(reviewer)
        self.layers, self.inspector = LayersPanel(reviewer), DrawingInspector(reviewer)
        self.tabs = QTabWidget(documentMode=True, usesScrollButtons=False)
        self.timeline = StageTimeline(state, _CAPTIONS)
        self.tabs.tabBar().setDrawBase(False)
        # Saved layouts hold a tab's place, so new ones go last.
        panels = self.items, self.examples, self.blocks, self.measures, self.layers
        for title, panel in zip(("Items", "Examples", "CAD blocks", "Measures", "Layers"), panels):
            self.tabs.addTab(panel, title)
        self._add_review_menu()
        self._add_analysis_menu()
        side = self.split("inspector", self.tabs, self.inspector, sizes=[8600, 1400], vertical=True)
        self.lay_out(
            Pane("2D", self.sheet, self.layers_button()), self._space_pane(), side, self.timeline, 0.72
        )
        self.sheet.tools.hovered.connect(self.hover)
        self.inspector.typed.connect(self.sheet.setFocus)
        for signal in (state.look_changed, state.selection_changed, state.edited, reviewer.tool_changed):
            signal.connect(self._refresh)

    def _space_pane(self) -> Pane | None:
        if not self.space:
            return None
        self.space.hovered.connect(self.hover)
        self.sheet.box.sigRangeChanged.connect(lambda _, ranges: self.space.follow(np.transpose(ranges)))
        self.modes = QButtonGroup(self)
        self.modes.addButton(
            button("Stages", tip="What the 2D view shows, at every stage", checkable=True), 0
        )
        self.modes.addButton(button("PCA space", tip="The fragments by their features", checkable=True), 1)
        self.modes.button(0).setChecked(True)
        self.modes.button(1).toggled.connect(self.space.show_pca_space)
        return Pane("3D", self.space, *self.modes.buttons())

    def _add_review_menu(self) -> None:
        menu = self.add_menu("&Review")
        self.tools = {
            tool: add_action(
                menu, tool.title, partial(self._take, tool), tool.key, icon=tool.icon, tip=tool.hint
            )
            for tool in Tool
        }
        self.toolbar.addWidget(segments(self.tools.values()))
        self.enter_key = add_action(menu, "Find copies, or end the measure", self._enter, "Return", "Enter")
        self._back = add_action(menu, "Take back a point", self.sheet.tools.take_back, "Backspace")
        # Elsewhere Enter belongs to the field that is being typed in.
        self.enter_key.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        for widget in filter(None, (self.sheet, self.space, self.tabs)):
            widget.addAction(self.enter_key)
        menu.addSeparator()
        self.review = ReviewActions(self.reviewer, menu, self.inspector, self.items.table)
        self.rename = add_action(
            menu, "Rename the &class…", lambda: self.items.rename(self.reviewer.items[0].label), "F2"
        )
        self.items.table.addAction(self.rename)
        menu.addSeparator()
        add_action(menu, "L&oad examples…", self.examples.load_examples)
        self._save_examples = add_action(menu, "&Save the examples…", self.examples.save_examples)

    def _add_analysis_menu(self) -> None:
        self.analysis = AnalysisActions(self, DrawingDocument, [DEFAULT_MODEL, *bundled_models("drawings")])
        tip = "Fine-tune the model on your reviews and examples, and save it as your own"
        self.teach = add_action(
            self.analysis.menu, "&Teach…", self._teach, "Ctrl+T", icon="graduation-cap", tip=tip
        )
        self.toolbar.addAction(self.teach)
        self.add_switch(self.analysis.menu, "views", "Take as &views")

    def _take(self, tool: Tool) -> None:
        self.reviewer.set_tool(tool)
        self.sheet.setFocus()
        if tool in MEASURING:
            self.tabs.setCurrentWidget(self.measures)

    def _enter(self) -> None:
        if self.reviewer.tool in MEASURING:
            self.sheet.tools.finish()
        else:
            self.inspector.use_as_example()
            self.tabs.setCurrentWidget(self.items)

    def _teach(self) -> None:
        stem = f"{Path(self.state.models.get(DrawingDocument.MODEL_SETTING) or DEFAULT_MODEL).stem}-taught"
        if path := ask_output(self, self.state, "Teach, and save the model as", stem, [".safetensors"]):
            self.reviewer.teach(path)

    def escape(self) -> None:
        """Drops the measure in hand, or else the selection, or else the tool."""
        if self.sheet.tools.points:
            self.sheet.tools.abandon()
        elif self.state.selection:
            self.state.select(None)
        else:
            self.reviewer.set_tool(Tool.SELECT)

    def record(self) -> dict[str, Any]:
        return super().record() | {"tab": self.tabs.currentIndex()}

    def restore(self, saved: Any) -> None:
        super().restore(saved)
        self.tabs.setCurrentIndex(saved.get("tab", 0))

    def _refresh(self) -> None:
        reviewer, tool = self.reviewer, self.reviewer.tool
        if not (document := reviewer.document):
            return
        self.tools[tool].setChecked(True)
        self.panes[0].legend.setText(self.legend_of(document) if tool == Tool.SELECT else tool.hint)
        has_example = reviewer.is_picking or reviewer.pieces or len(reviewer.rows) == 1
        enable(
            (self.enter_key, tool in MEASURING or has_example),
            (self._back, tool in MEASURING),
            (self.rename, reviewer.rows),
            (self._save_examples, document.takeoff.review.examples),
            (self.teach, reviewer.reviewed),
        )
