"""Asking a person for files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from rendscope_app.model.state import State


def _filters(groups: Mapping[str, Sequence[str]]) -> str:
    filters = []
    for title, suffixes in groups.items():
        # Compressed STEP is usually spelt .stpZ.
        spellings = (spelt for each in suffixes for spelt in (each, each.upper(), each.replace("z", "Z")))
        filters.append(f"{title} (*{' *'.join(dict.fromkeys(spellings))})")
    return ";;".join([*filters, "All files (*)"])


def ask_inputs(parent: QWidget, state: State, title: str, groups: Mapping[str, Sequence[str]]) -> list[Path]:
    """`groups` are titles, each with its suffixes."""
    names = QFileDialog.getOpenFileNames(parent, title, str(state.folder()), _filters(groups))[0]
    return list(map(Path, names))


def ask_input(parent: QWidget, state: State, title: str, groups: Mapping[str, Sequence[str]]) -> Path | None:
    name = QFileDialog.getOpenFileName(parent, title, str(state.folder()), _filters(groups))[0]
    return Path(name) if name else None


def ask_folder(parent: QWidget, state: State, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, str(state.folder()))
    return Path(name) if name else None


def ask_output(
    parent: QWidget, state: State, title: str, stem: str, suffixes: Sequence[str], inputs: Sequence[Path] = ()
) -> Path | None:
    """A file that is no open document's, nor one of the `inputs`. The first suffix is suggested; any may be typed."""
    dialog = QFileDialog(parent, title, str(state.folder()), f"{suffixes[0][1:].upper()} (*{suffixes[0]})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffixes[0])
    dialog.selectFile(stem + suffixes[0])
    chosen = dialog.selectedFiles() if dialog.exec() else []
    dialog.deleteLater()
    return Path(chosen[0]) if chosen and state.may_write(Path(chosen[0]), suffixes, inputs) else None
