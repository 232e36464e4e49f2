"""The object's size along each axis. Typing one side scales the whole."""

import re
from functools import partial

from PySide6.QtWidgets import QLabel, QLineEdit, QWidget

from rendscope.geometry.measuring import UNITS
from rendscope_app.kinds.multiview.stepper import Stepper
from rendscope_app.ui.widgets import make, row

# A comma before three digits could as well part thousands.
_LENGTH = re.compile(rf"(\d*\.?\d+|\d+,(?!\d{{3}}(?!\d))\d+)\s*({'|'.join(UNITS)})?")
_SHORTEST, _LONGEST = 1e-3, 1e7  # millimetres
_TIP = "Type a side's true length, such as 40 or 1.5 in. Clear it to go back to what the sheet says."


def millimetres_in(text: str) -> float | None:
    match = _LENGTH.fullmatch(text.strip().lower().replace('"', "in"))
    length = float(match[1].replace(",", ".")) * UNITS[match[2] or "mm"] if match else 0
    return length if _SHORTEST <= length <= _LONGEST else None


class SizeFields(QWidget):
    def __init__(self, stepper: Stepper) -> None:
        super().__init__()
        self._stepper = stepper
        self.fields = [
            make(QLineEdit, accessibleName=f"Size along {axis}", placeholderText="?", toolTip=_TIP)
            for axis in "XYZ"
        ]
        named = (part for axis, field in zip("XYZ", self.fields) for part in (QLabel(axis), field))
        row(self, QLabel("Size in mm "), *named, spacing=4)
        for axis, field in enumerate(self.fields):
            field.editingFinished.connect(partial(self._typed, axis))
        stepper.result_changed.connect(self._refresh)

    def _typed(self, axis: int) -> None:
        field, document = self.fields[axis], self._stepper.document
        if not (field.isModified() and document and (sides := document.results.sides) is not None):
            return
        text = field.text()
        field.setModified(False)
        if length := millimetres_in(text):
            document.set_longest(length / float(sides[axis]))
            return
        if text.strip():
            self._stepper.state.said.emit(f"{text} is no length. Type one such as 40, 12.5 or 1.5 in.")
        else:
            document.set_longest(None)
        self._refresh()

    def _refresh(self) -> None:
        document = self._stepper.document
        size = document.results.size_mm if document else None
        self.setVisible(bool(document and document.takes_corrections and document.results.sampler))
        for axis, field in enumerate(self.fields):
            if not (field.hasFocus() and field.isModified()):  # a result may arrive while a person types
                field.setText("" if size is None else f"{float(f'{size[axis]:.5g}'):.10g}")
