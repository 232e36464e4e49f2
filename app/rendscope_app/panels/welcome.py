"""What the window shows while no file is open."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QPushButton, QToolButton, QWidget

from rendscope_app.panels.widgets import button, column, label, row
from rendscope_app.state import State
from rendscope_resources import preview_of, samples


class Welcome(QWidget):
    def __init__(self, state: State, choose_files: Callable[[], None]) -> None:
        super().__init__()
        self.cards: list[QToolButton] = []
        for path in samples():
            card = button(path.name, partial(state.open, [path]))
            card.setObjectName("card")
            card.setIcon(QIcon(str(preview_of(path))))
            card.setIconSize(QSize(220, 156))
            card.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            self.cards.append(card)
        choose = QPushButton("Open…")
        choose.setMinimumSize(170, 34)
        choose.clicked.connect(choose_files)
        lines: list[Sequence[QWidget]] = [
            [label("Rendscope", "title")],
            [
                label(
                    "Open or drop a plan to count its symbols, a part to see its features, or views to get a solid.",
                    "muted",
                )
            ],
            [choose],
            [label()],
            [label("Or try a sample", "heading")],
            *(self.cards[first : first + 3] for first in range(0, len(self.cards), 3)),
        ]
        column(self, None, *(row(None, None, *line, None, spacing=16) for line in lines), None, spacing=14)
