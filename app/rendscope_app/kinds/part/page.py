"""The page that shows a part."""

from functools import partial

from rendscope_app.kinds.part.chart_view import ChartView
from rendscope_app.kinds.part.document import PartDocument
from rendscope_app.kinds.part.layers import LAYERS
from rendscope_app.kinds.part.panels import FeatureTable, SectionControls
from rendscope_app.kinds.part.view_model import PartViewModel
from rendscope_app.model.review import Reviewer
from rendscope_app.model.state import State
from rendscope_app.ui.analysis import AnalysisActions
from rendscope_app.ui.page import Pane, SplitPage
from rendscope_app.ui.review import Inspector, ReviewActions
from rendscope_app.ui.theme import Theme
from rendscope_app.ui.timeline import StageTimeline
from rendscope_app.ui.view_cube import STANDARD_VIEWS
from rendscope_app.ui.widgets import add_action, menu_button

_CAPTIONS = {
    "source": "The part as it was read, in millimetres.",
    "hypergraph": "Corners and samples of curves are nodes, the curves between them edges, and surfaces hyperedges.",
    "fragments": "Each surface is sampled into fragments, which take their features from the triangle that holds them.",
    "detections": "Each surface gets a class. Those that belong together make a feature, which is then measured.",
}
_HINT = "Click a face or a row. To add a feature, Shift-click its faces and choose its class."


class PartPage(SplitPage):
    NAME, LAYERS = "PartsPage", LAYERS
    SPACE = "rendscope_app.kinds.part.part_view:PartView"

    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__(state, theme)
        self.model, self.reviewer = PartViewModel(state), Reviewer(state, PartDocument)
        self.chart, self.space = ChartView(self.model, theme), self.make_space(self.model)
        self.section, self.table = SectionControls(self.model), FeatureTable(self.reviewer)
        self.inspector, self.timeline = Inspector(self.reviewer, _HINT), StageTimeline(state, _CAPTIONS)
        self.review = ReviewActions(self.reviewer, self.add_menu("&Review"), self.inspector, self.table.tree)
        self.analysis = AnalysisActions(self, PartDocument, ["machining"])
        self.toolbar.addSeparator()
        self.toolbar.addWidget(self.section)
        flat = Pane("Face", self.chart)
        side = self.split("inspector", self.table, self.inspector, sizes=[6800, 3200], vertical=True)
        self.lay_out(flat, self._space_pane(), side, self.timeline, flat_share=0)
        self.chart.described.connect(flat.legend.setText)
        self.inspector.typed.connect(self.views[-1].setFocus)
        for view in self.views:
            view.hovered.connect(self.hover)
        self.model.changed.connect(self._show_legend)

    def _space_pane(self) -> Pane | None:
        if not self.space:
            return None
        layers = self.layers_button()
        views = self.show_menu.addMenu("&View from")
        for number, name in enumerate(STANDARD_VIEWS):
            add_action(views, name, partial(self.space.turn_to, name), str(number))
        return Pane("3D", self.space, layers, menu_button("View from", views))

    def _show_legend(self) -> None:
        if self.space and self.model.document:
            self.panes[1].legend.setText(self.legend_of(self.model.document))
