"""The commands that choose a kind's model and run it."""

from pathlib import Path

from PySide6.QtCore import QObject

from rendscope_app.model.document import Document
from rendscope_app.ui.choosing import ask_input
from rendscope_app.ui.page import Page
from rendscope_app.ui.widgets import add_action, choice, label


class AnalysisActions(QObject):
    def __init__(self, page: Page, kind: type[Document], bundled: list[str]) -> None:
        """The first of the `bundled` models is the default."""
        super().__init__(page)
        self._page, self._state, self._kind, self._default = page, page.state, kind, bundled[0]
        self.menu = page.add_menu("&Analysis")
        self.detect = add_action(
            self.menu, "&Detect", self._detect, "Ctrl+R", icon="scan-search", tip="Run the model"
        )
        add_action(self.menu, "Load a &model…", self._load)
        self.models = choice("Model", tip="For a model of your own, choose Analysis › Load a model")
        for name in dict.fromkeys(bundled):
            self.models.addItem(name, name)
        self.models.activated.connect(
            lambda: page.state.set_model(kind.MODEL_SETTING, self.models.currentData())
        )
        if page.toolbar.actions():
            page.toolbar.addSeparator()
        page.toolbar.addWidget(label(" Model ", "muted"))
        page.toolbar.addWidget(self.models)
        page.toolbar.addAction(self.detect)
        for signal in (page.state.content_changed, page.state.jobs.changed):
            signal.connect(self._refresh)

    def _detect(self) -> None:
        if document := self._kind.in_sight(self._state):
            document.analyse()

    def _load(self) -> None:
        if path := ask_input(self._page, self._state, "Load a model", {"Models": [".safetensors"]}):
            self._state.set_model(self._kind.MODEL_SETTING, str(path))

    def _refresh(self) -> None:
        state = self._state
        self.detect.setEnabled(bool(self._kind.in_sight(state)) and not state.jobs.of(state.current))
        if self.models.findData(model := state.models.get(self._kind.MODEL_SETTING) or self._default) < 0:
            self.models.addItem(Path(model).name, model)
        self.models.setCurrentIndex(self.models.findData(model))
