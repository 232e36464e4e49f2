"""How a person gives any of the windows a file: by a dialog, or by dropping it."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QPoint
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QMainWindow, QWidget


def file_filter(title: str, suffixes: Sequence[str]) -> str:
    # A dialog may heed the case of letters, and compressed STEP is usually named `.stpZ`.
    forms = (form for each in suffixes for form in (each, each.upper(), each.replace("pz", "pZ")))
    return f"{title} ({' '.join(f'*{form}' for form in dict.fromkeys(forms))})"


def ask_output(
    parent: QWidget, title: str, folder: str | Path, choices: Sequence[tuple[str, str, str]]
) -> tuple[Path, int] | None:
    """The file to write and which of the choices, each a title, a name and a suffix, it is for."""
    filters = [f"{kind} (*{suffix})" for kind, _, suffix in choices]
    dialog = QFileDialog(parent, title, str(folder), ";;".join(filters))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)

    def suggest(number: int) -> None:
        dialog.setDefaultSuffix(choices[number][2])
        dialog.selectFile("".join(choices[number][1:]))

    suggest(0)
    dialog.filterSelected.connect(lambda chosen: suggest(filters.index(chosen)))
    chosen, picked = dialog.selectedFiles() if dialog.exec() else [], dialog.selectedNameFilter()
    dialog.deleteLater()
    if not chosen:
        return None
    # A suffix that was typed stands over the filter.
    path = Path(chosen[0])
    return path, max(
        range(len(choices)), key=lambda n: (choices[n][2] == path.suffix.lower(), filters[n] == picked)
    )


class DropWindow(QMainWindow):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAcceptDrops(True)

    def dropped(self, paths: list[Path], at: QPoint) -> None:
        raise NotImplementedError

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        self.dropped(paths, event.position().toPoint())
