"""The facts about the selected thing."""

from html import escape

from PySide6.QtWidgets import QFrame, QTextBrowser, QWidget

from rendscope_app.panels.widgets import column, label, make
from rendscope_app.state import State

_HINT = "Click a symbol, a curve, a node or a fragment in either view."


class Inspector(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.title = label(name="heading")
        self.facts = make(QTextBrowser, accessibleName="Selection", frameShape=QFrame.Shape.NoFrame)
        self.facts.viewport().setAutoFillBackground(False)
        self.facts.document().setDocumentMargin(0)
        column(self, self.title, self.facts, margins=(10, 8, 10, 8))
        state.selection_changed.connect(self._refresh)

    def _refresh(self) -> None:
        chosen = self._state.highlight
        self.title.setText(chosen.title if chosen else "Nothing selected")
        if chosen is None:
            self.facts.setHtml(f'<p style="color:gray">{_HINT}</p>')
            return
        rows = (
            f'<tr><td width="76" style="color:gray">{name}</td><td>{escape(value)}</td></tr>'
            for name, value in chosen.facts
        )
        self.facts.setHtml(f'<table cellspacing="2">{"".join(rows)}</table>')
