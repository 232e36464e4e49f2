"""Messages about files that could not be used. They stay until dismissed, and never block the window."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from rendscope.omissions import Omission
from rendscope_app.ui.widgets import button, label, row

_MOST_SHOWN = 5


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self._messages: list[str] = []
        self.text = label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        row(self, self.text, button("Dismiss", self.dismiss), margins=(12, 6, 8, 6)).setStretch(0, 1)
        self.hide()

    def report(self, path: Path, cause: str) -> None:
        self._messages.append(f"{path.name}: {cause}")
        lines, earlier = self._messages[-_MOST_SHOWN:], len(self._messages) - _MOST_SHOWN
        self.text.setText("\n".join([*lines, f"and {earlier} more"] if earlier > 0 else lines))
        self.show()

    def report_left_out(self, omissions: Sequence[Omission]) -> None:
        for each in omissions:
            if f"{Path(each.file).name}: left out {each}" not in self._messages:
                self.report(Path(each.file), f"left out {each}")

    def dismiss(self) -> None:
        self._messages.clear()
        self.hide()
