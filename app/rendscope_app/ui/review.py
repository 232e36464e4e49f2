"""The menu and the inspector with which the items of any document are reviewed."""

from functools import partial
from html import escape
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QComboBox, QFrame, QLineEdit, QMenu, QTextBrowser, QWidget

from rendscope_app.model.review import Reviewer
from rendscope_app.model.selection import Description
from rendscope_app.model.state import State
from rendscope_app.ui.widgets import ShareSlider, action_button, add_action, column, enable, label, make, row

_MINIMUM_SCORE = 0.05


def score_slider(state: State) -> ShareSlider:
    tip = "What the model scores lower is left out, unless you have accepted it."
    slider = ShareSlider("Minimum score", _MINIMUM_SCORE, state.set_threshold, tip)
    for signal in (state.content_changed, state.filter_changed):
        signal.connect(lambda: slider.show_value(state.threshold))
    return slider


class Inspector(QWidget):
    """The facts about the selection, and what can be done with it."""

    typed = Signal()  # typing has ended, so the view should take the focus back for the review's keys

    def __init__(self, reviewer: Reviewer[Any], hint: str) -> None:
        """The `hint` is shown while nothing is selected."""
        super().__init__()
        self._reviewer, self._hint, self._was_picking = reviewer, hint, False
        self.title = label(name="strong", wrap=True)
        self.facts = make(QTextBrowser, accessibleName="Selection", frameShape=QFrame.Shape.NoFrame)
        self.facts.viewport().setAutoFillBackground(False)
        self.facts.document().setDocumentMargin(0)
        self.label = make(QComboBox, editable=True, accessibleName="Class", minimumContentsLength=8)
        self.label.setLineEdit(typed := QLineEdit())
        self.label.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.label.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.add = action_button("Add as one item", lambda: reviewer.add(self.name), "Count what is selected")
        self.accept = action_button("Accept", reviewer.accept, "Count it whatever its score (A)")
        self.reject = action_button("Reject", reviewer.reject, "Never count it (X)")
        self.reopen = action_button("Reset", reviewer.reopen, "Mark it as not reviewed (U)")
        self._naming = QWidget()
        self.naming_row = row(self._naming, label("Class"), self.label)
        self.naming_row.setStretch(1, 1)
        choices = row(None, self.accept, self.reject, self.reopen, self.add, None)
        self.rows = column(
            self, self.title, self.facts, self._naming, choices, margins=(10, 6, 10, 6), spacing=4
        )
        typed.returnPressed.connect(self._named)
        self.label.textActivated.connect(self._listed)
        for signal in (reviewer.state.selection_changed, reviewer.tool_changed):
            signal.connect(self.refresh)

    @property
    def name(self) -> str:
        """The class that the field names."""
        text = self.label.currentText().strip()
        return self.label.itemData(self.label.findText(text)) or text

    def start_naming(self) -> None:
        self.label.setFocus()
        if typed := self.label.lineEdit():
            typed.selectAll()

    def _named(self) -> None:
        name = self.name
        self.typed.emit()
        self._reviewer.name(name)

    def _listed(self) -> None:
        name = self.name
        self.typed.emit()
        if any(item.label != name for item in self._reviewer.items):
            self._reviewer.relabel(name)

    def _show_facts(self, about: Description | None) -> None:
        self.facts.setMinimumHeight(self.fontMetrics().lineSpacing() * (4 if about else 2) + 10)
        self.title.setText(about.title if about else "Nothing selected")
        rows = "".join(
            f'<tr><td width="76" style="color:gray">{escape(name)}</td><td>{escape(value)}</td></tr>'
            for name, value in (about.facts if about else ())
        )
        hint = f'<p style="color:gray">{escape(self._hint)}</p>'
        self.facts.setHtml(f'<table cellspacing="2">{rows}</table>' if about else hint)

    def refresh(self) -> None:
        reviewer = self._reviewer
        self._show_facts(reviewer.state.described)
        items, can_add, picking = reviewer.items, reviewer.can_add, reviewer.is_picking
        self._naming.setVisible(bool(items or can_add or picking))
        self.add.setVisible(can_add)
        for widget in (self.accept, self.reject, self.reopen):
            widget.setVisible(bool(items))
        self.reopen.setEnabled(any(item.status != "open" for item in items))
        # A name stays while it is typed, whatever results arrive, and while its pieces are picked.
        stays = self.label.hasFocus() or (picking and self._was_picking and not items)
        if (document := reviewer.document) and (items or can_add or picking) and not stays:
            labels = {item.label for item in items} or {reviewer.unused_label()}
            self.label.clear()
            for each in document.classes:
                self.label.addItem(document.title_of(each), each)
            self.label.setCurrentText(document.title_of(labels.pop()) if len(labels) == 1 else "")
        self._was_picking = picking and not items


class ReviewActions(QObject):
    def __init__(self, reviewer: Reviewer[Any], menu: QMenu, inspector: Inspector, table: QWidget) -> None:
        """The choices also become the context menu of the `table` of items."""
        super().__init__(menu)
        self._reviewer = reviewer
        self.next = add_action(menu, "&Next item", partial(reviewer.step, 1), "N")
        self.previous = add_action(menu, "&Previous item", partial(reviewer.step, -1), "P")
        self.all = add_action(menu, "Select a&ll items", reviewer.select_all, "Ctrl+A")
        self.accept = add_action(menu, "&Accept", reviewer.accept, "A")
        self.reject = add_action(menu, "Re&ject or delete", reviewer.remove, "X", "Del")
        self.reopen = add_action(menu, "R&eset", reviewer.reopen, "U")
        self.relabel = add_action(menu, "&Relabel", inspector.start_naming, "R")
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        table.addActions([self.accept, self.reject, self.reopen, self.relabel])
        for signal in (reviewer.state.selection_changed, reviewer.tool_changed):
            signal.connect(self._enable)

    def _enable(self) -> None:
        reviewer, items = self._reviewer, self._reviewer.rows
        listed = reviewer.document and reviewer.document.items
        enable(
            *((action, listed) for action in (self.next, self.previous, self.all)),
            *((action, items) for action in (self.accept, self.reopen)),
            (self.reject, reviewer.state.selection),
            (self.relabel, items or reviewer.can_add or reviewer.is_picking),
        )
