"""A tab for each open document."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QTabBar

from rendscope_app.model.document import Document
from rendscope_app.model.state import State
from rendscope_app.ui.icons import icon
from rendscope_app.ui.widgets import as_tip, button


class DocumentTabs(QTabBar):
    def __init__(self, state: State, close: Callable[[Document], None]) -> None:
        super().__init__(expanding=False, drawBase=False, movable=True, elideMode=Qt.TextElideMode.ElideNone)
        self._state, self._close = state, close
        self.setObjectName("documents")
        self.setAccessibleName("Open files")
        self.currentChanged.connect(self._choose)
        self.tabMoved.connect(lambda old, new: state.documents.insert(new, state.documents.pop(old)))
        for signal in (state.documents_changed, state.content_changed, state.edited):
            signal.connect(self.refresh)

    def _choose(self, number: int) -> None:
        if (document := self._state.documents[number]) is not self._state.current:
            self._state.show(document)

    def _close_tab(self, closer: object) -> None:
        closers = [self.tabButton(number, QTabBar.ButtonPosition.RightSide) for number in range(self.count())]
        self._close(self._state.documents[closers.index(closer)])  # type: ignore[arg-type]

    def refresh(self) -> None:
        documents = self._state.documents
        with QSignalBlocker(self):
            while self.count() > len(documents):
                self.removeTab(self.count() - 1)
            while self.count() < len(documents):
                closer = button("", tip="Close (Ctrl+W)", icon="x")
                closer.setIconSize(QSize(12, 12))
                closer.clicked.connect(partial(self._close_tab, closer))
                self.setTabButton(self.addTab(""), QTabBar.ButtonPosition.RightSide, closer)
            for number, document in enumerate(documents):
                has_twin = sum(other.name == document.name for other in documents) > 1
                name = (
                    f"{document.path.absolute().parent.name}/{document.name}" if has_twin else document.name
                )
                self.setTabText(number, (f"• {name}" if document.unsaved else name).replace("&", "&&"))
                self.setTabIcon(number, icon(document.ICON))
                self.setTabToolTip(number, as_tip(str(document.path)))
                if document is self._state.current:
                    self.setCurrentIndex(number)
