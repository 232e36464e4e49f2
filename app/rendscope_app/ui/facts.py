"""What there is to say about the selection."""

from html import escape

from PySide6.QtWidgets import QFrame, QTextBrowser, QWidget

from rendscope_app.model.state import State
from rendscope_app.ui.widgets import column, label, make


class Facts(QWidget):
    def __init__(self, state: State, hint: str) -> None:
        """The `hint` stands in while nothing is selected."""
        super().__init__()
        self._state, self._hint, self.title = state, hint, label(name="heading")
        self.facts = make(QTextBrowser, accessibleName="Selection", frameShape=QFrame.Shape.NoFrame)
        self.facts.viewport().setAutoFillBackground(False)
        self.facts.document().setDocumentMargin(0)
        self.rows = column(self, self.title, self.facts, margins=(10, 8, 10, 8))
        state.selection_changed.connect(self._show_facts)

    def _show_facts(self) -> None:
        about = self._state.described
        self.facts.setMinimumHeight(self.fontMetrics().lineSpacing() * (4 if about else 2) + 8)
        self.title.setText(about.title if about else "Nothing selected")
        rows = "".join(
            f'<tr><td width="76" style="color:gray">{escape(name)}</td><td>{escape(value)}</td></tr>'
            for name, value in (about.facts if about else ())
        )
        hint = f'<p style="color:gray">{escape(self._hint)}</p>'
        self.facts.setHtml(f'<table cellspacing="2">{rows}</table>' if about else hint)
