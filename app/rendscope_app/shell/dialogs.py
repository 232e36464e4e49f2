"""Saving and closing, and the questions that go with them."""

from pathlib import Path

from PySide6.QtWidgets import QMessageBox, QWidget

from rendscope import WORKSPACE_SUFFIX
from rendscope.errors import cause_of
from rendscope.runtime.trust import OutsideError
from rendscope.workspace.merging import ConflictError
from rendscope_app.model.document import Document
from rendscope_app.model.selection import and_more, listed
from rendscope_app.model.session import Session
from rendscope_app.model.state import State
from rendscope_app.ui.choosing import ask_output

_MOST_LISTED = 12
_Button = QMessageBox.StandardButton


class Dialogs:
    def __init__(self, window: QWidget, state: State, session: Session) -> None:
        self._window, self._state, self._session = window, state, session
        self.attended = True  # whether there is a person to ask
        state.workspace_chosen.connect(lambda path: session.open(path, self.may_close_all, self._may_reach))

    def save(self) -> None:
        """Corrections of views are saved beside their pages. All other work needs a workspace."""
        saved = self._state.current and self._state.current.save_beside()
        if not saved or self._session.path or self._session.unsaved:
            self.save_workspace(self._session.path)

    def save_workspace(self, path: Path | None = None) -> bool:
        state = self._state
        stem = state.current.path.absolute().stem if state.current else "untitled"
        path = path or ask_output(self._window, state, "Save the workspace", stem, [WORKSPACE_SUFFIX])
        if not path:
            return False
        try:
            saved = self._session.save(path)
        except ConflictError as error:
            text = f"{path.name}: {error}.\n\nWhere the two disagree, which should stand? All else is kept from both."
            chosen = self._ask(text, {_Button.Yes: "Mine", _Button.No: "The other"})
            if chosen not in (_Button.Yes, _Button.No):
                return False
            saved = self._session.save(path, "mine" if chosen == _Button.Yes else "theirs")
        if saved:
            state.said.emit(f"Saved {path}")
        return saved

    def close(self, document: Document | None) -> None:
        if document and self.may_close(document) and document in self._state.documents:
            self._state.close(document)

    def close_all(self) -> None:
        if self.may_close_all():
            self._session.close()

    def _ask(self, text: str, answers: dict[QMessageBox.StandardButton, str]) -> int:
        """Returns Cancel or one of the `answers`, each of which may have a title of its own."""
        question = QMessageBox(QMessageBox.Icon.Question, "Rendscope", text, _Button.Cancel, self._window)
        for answer, title in answers.items():
            added = question.addButton(answer)
            added.setText(title or added.text())
        question.setDefaultButton(next(iter(answers)))
        chosen = question.exec()
        question.deleteLater()
        return chosen

    def _may_reach(self, workspace: Path, error: OutsideError) -> bool | None:
        """Whether to open the files outside a workspace's folder, or None not to open it at all."""
        if not self.attended:
            self._state.failed.emit(workspace, cause_of(error))
            return None
        names = listed(error.paths, _MOST_LISTED, "\n")
        text = (
            f"{workspace.name} names files outside its folder:\n\n{names}\n\nOpen them only if you trust it."
        )
        answer = self._ask(text, {_Button.No: "Leave them out", _Button.Yes: "Open them"})
        return answer == _Button.Yes if answer in (_Button.Yes, _Button.No) else None

    def may_close_all(self) -> bool:
        return self.may_close(*self._state.documents)

    def may_close(self, *documents: Document) -> bool:
        """Asks about work that is not saved."""
        if not (unsaved := [document for document in documents if document.unsaved]):
            return True
        question = f"Save your work on {and_more(unsaved[0].name, len(unsaved))}?"
        answer = self._ask(question, {_Button.Save: "", _Button.Discard: ""})
        if answer != _Button.Save:
            return answer == _Button.Discard
        for document in unsaved:
            document.save_beside()
        if self._session.path or any(document.unsaved for document in unsaved):
            return self.save_workspace(self._session.path)
        return True
