"""A kind of document that the product does not have: a list of numbers, shown as their sum."""

from rendscope_app.model.document import Document
from rendscope_app.ui.page import Page
from rendscope_app.ui.widgets import column, label


class Numbers(Document):
    NAME, TITLE, SUFFIXES, PAGE = "numbers", "Numbers", [".numbers"], f"{__name__}:NumbersPage"

    def read(self, progress):
        return [float(word) for word in self.path.read_text().split()]

    def analysis(self):
        return lambda progress: sum(self.content)


class NumbersPage(Page):
    def __init__(self, state, theme):
        super().__init__(state, theme)
        self.total = label()
        column(self, self.total)
        state.content_changed.connect(self.refresh)

    def refresh(self):
        if document := Numbers.in_sight(self.state):
            self.total.setText(f"Sum: {document.results}")
