"""The timeline of an object: its samples, and the steps of one."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QComboBox, QFrame, QSizePolicy, QSlider, QSpinBox

from rendscope_app.kinds.multiview import steps
from rendscope_app.kinds.multiview.stepper import SPEEDS, Stepper
from rendscope_app.ui.widgets import action_button, button, column, label, make, row


class StepBar(QFrame):
    def __init__(self, stepper: Stepper) -> None:
        super().__init__()
        self.setObjectName("timeline")
        self._stepper = stepper
        self.steps = QButtonGroup(self)
        for number, title in enumerate(
            ["Whole cloud", *(f"{n} {title}" for n, title in enumerate(steps.TITLES, 1))]
        ):
            self.steps.addButton(button(title, checkable=True), number)
        self.back = button("", lambda: stepper.move(-1), "Previous step ([)", icon="chevron-left")
        self.forward = button("", lambda: stepper.move(1), "Next step (])", icon="chevron-right")
        self.play = action_button("Play", stepper.toggle_play, "Play or pause (Ctrl+P)")
        self.play.setFixedWidth(66)
        speed = make(QComboBox, accessibleName="Speed")
        speed.addItems(list(SPEEDS))
        self.number = make(QSpinBox, accessibleName="Sample", keyboardTracking=False)
        self.number.setFixedWidth(92)
        self.slider = make(QSlider, Qt.Orientation.Horizontal, accessibleName="Sample")
        self.sentence, self._count = label(), label(name="muted")
        # Fixed sizes spare the window a new layout at every step.
        self._count.setFixedSize(190, 20)
        self.sentence.setFixedHeight(22)
        self.sentence.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        samples = row(None, self.play, speed, label("  Sample"), self.number, self.slider, self._count)
        samples.setStretchFactor(self.slider, 1)
        within = row(None, self.back, *self.steps.buttons(), self.forward, None, spacing=2)
        column(
            self,
            samples,
            within,
            row(None, self.sentence, margins=(10, 0, 0, 0)),
            margins=(8, 4, 8, 4),
            spacing=1,
        )
        self.steps.idClicked.connect(stepper.set_step)
        speed.currentTextChanged.connect(stepper.set_speed)
        for widget in (self.number, self.slider):
            widget.valueChanged.connect(lambda sample: stepper.go_to(sample, stepper.step or steps.POINT))
        stepper.step_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        stepper, document = self._stepper, self._stepper.document
        for widget in (self.number, self.slider):
            widget.blockSignals(True)
            widget.setMaximum(stepper.last_sample if widget is self.slider else 2_000_000_000)
            widget.setValue(min(document.sample, widget.maximum()) if document else 0)
            widget.blockSignals(False)
        self.steps.button(stepper.step).setChecked(True)
        self.play.setText("Pause" if stepper.playing else "Play")
        self.sentence.setText(stepper.sentence)
        total = len(document.results.cloud.points) if document else 0
        self._count.setText(f"{stepper.points_so_far:,} of {total:,} points")
