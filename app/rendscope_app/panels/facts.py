"""A title over a few named facts."""

from collections.abc import Sequence
from html import escape

from PySide6.QtWidgets import QFrame, QTextBrowser, QWidget

from rendscope_app.panels.widgets import column, label, make


class Facts(QWidget):
    def __init__(self, hint: str) -> None:
        """The `hint` stands in while nothing is selected."""
        super().__init__()
        self._hint, self.title = hint, label(name="heading")
        self.facts = make(QTextBrowser, accessibleName="Selection", frameShape=QFrame.Shape.NoFrame)
        self.facts.viewport().setAutoFillBackground(False)
        self.facts.document().setDocumentMargin(0)
        self.rows = column(self, self.title, self.facts, margins=(10, 8, 10, 8))
        self.show_facts(None)

    def show_facts(self, title: str | None, facts: Sequence[tuple[str, str]] = ()) -> None:
        self.title.setText("Nothing selected" if title is None else title)
        rows = "".join(
            f'<tr><td width="76" style="color:gray">{escape(name)}</td><td>{escape(value)}</td></tr>'
            for name, value in facts
        )
        hint = f'<p style="color:gray">{escape(self._hint)}</p>'
        self.facts.setHtml(hint if title is None else f'<table cellspacing="2">{rows}</table>')
