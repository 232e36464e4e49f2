"""The timeline of an object: its samples, and the steps of one."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QComboBox, QFrame, QSizePolicy, QSlider, QSpinBox

from rendscope_app.panels.progress import JobProgress
from rendscope_app.panels.widgets import button, column, label, make, row
from rendscope_app.solids import steps
from rendscope_app.solids.stepper import SPEEDS, Stepper
from rendscope_app.state import State


class StepBar(QFrame):
    def __init__(self, state: State, stepper: Stepper) -> None:
        super().__init__()
        self.setObjectName("timeline")
        self._stepper = stepper
        self.steps = QButtonGroup(self)
        for number, title in enumerate(
            ["Whole cloud", *(f"{n} {title}" for n, title in enumerate(steps.TITLES, 1))]
        ):
            self.steps.addButton(button(title, checkable=True), number)
        self.back = button("‹", lambda: stepper.move(-1), "Previous step")
        self.forward = button("›", lambda: stepper.move(1), "Next step")
        self.play = button("Play", stepper.toggle_play)
        self.play.setFixedWidth(66)
        speed = make(QComboBox, accessibleName="Speed")
        speed.addItems(list(SPEEDS))
        self.number = make(QSpinBox, accessibleName="Sample", keyboardTracking=False)
        self.number.setFixedWidth(92)
        self.slider = make(QSlider, Qt.Orientation.Horizontal, accessibleName="Sample")
        self.sentence, self._count, self.progress = label(), label(name="muted"), JobProgress(state)
        # Fixed sizes spare the window a new layout at every step.
        self._count.setFixedSize(190, 20)
        self.sentence.setFixedHeight(22)
        self.sentence.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        samples = row(None, self.play, speed, label("  Sample"), self.number, self.slider, self._count)
        samples.setStretchFactor(self.slider, 1)
        within = row(None, self.back, *self.steps.buttons(), self.forward, None, self.progress, spacing=2)
        column(
            self,
            samples,
            within,
            row(None, self.sentence, margins=(10, 0, 0, 0)),
            margins=(8, 6, 8, 6),
            spacing=4,
        )
        self.steps.idClicked.connect(stepper.set_step)
        speed.currentTextChanged.connect(stepper.set_speed)
        for widget in (self.number, self.slider):
            widget.valueChanged.connect(lambda sample: stepper.go_to(sample, stepper.step or steps.POINT))
        stepper.step_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        stepper, solid = self._stepper, self._stepper.solid
        for widget in (self.number, self.slider):
            widget.blockSignals(True)
            widget.setMaximum(stepper.last_sample if widget is self.slider else 2_000_000_000)
            widget.setValue(min(solid.sample, widget.maximum()) if solid else 0)
            widget.blockSignals(False)
        self.steps.button(stepper.step).setChecked(True)
        self.play.setText("Pause" if stepper.playing else "Play")
        self.sentence.setText(stepper.sentence)
        total = len(solid.result.cloud.points) if solid else 0
        self._count.setText(f"{stepper.points_so_far:,} of {total:,} points")
