"""Choosing a pane's file, checkpoint or run."""

from PySide6.QtWidgets import QWidget

from rendscope_app.tools.compare.model import CompareModel
from rendscope_app.ui.choosing import ask_folder, ask_input


class Dialogs:
    def __init__(self, page: QWidget, comparison: CompareModel) -> None:
        self._page, self._comparison, self._state = page, comparison, comparison.state

    def open_file(self, pane: int) -> None:
        kinds = [kind for kind in self._state.kinds if kind.COMPARED_MODELS]
        suffixes = [suffix for kind in kinds for suffix in kind.SUFFIXES]
        if path := ask_input(self._page, self._state, "Open", {"Drawings and parts": suffixes}):
            self._comparison.change(pane, file=path)

    def load_checkpoint(self, pane: int) -> None:
        if path := ask_input(self._page, self._state, "Load a checkpoint", {"Models": [".safetensors"]}):
            self._comparison.change(pane, model=str(path))

    def load_run(self, pane: int) -> None:
        if folder := ask_folder(self._page, self._state, "Load a folder of checkpoints"):
            self._comparison.change(pane, model=str(folder), checkpoint=-1)
