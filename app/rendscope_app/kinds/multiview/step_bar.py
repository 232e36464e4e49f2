"""The timeline of an object: its samples, and the steps of one."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QSpinBox

from rendscope_app.kinds.multiview import steps
from rendscope_app.kinds.multiview.stepper import SPEEDS, Stepper
from rendscope_app.ui.timeline import Timeline
from rendscope_app.ui.widgets import action_button, choice, label, make, row, slider


class StepBar(Timeline):
    def __init__(self, stepper: Stepper) -> None:
        super().__init__("step", stepper.move)
        self._stepper, self._count, speed = stepper, label(name="muted"), choice("Speed", SPEEDS)
        self.set_steps(
            [("Whole cloud", ""), *((f"{n} {title}", "") for n, title in enumerate(steps.TITLES, 1))]
        )
        self.play = action_button("Play", stepper.toggle_play, "Play or pause (Ctrl+P)")
        self.number = make(QSpinBox, accessibleName="Sample", keyboardTracking=False, maximum=2_000_000_000)
        self.slider = slider("Sample", 0, 0)
        # Fixed sizes spare the window a new layout at every step.
        self.play.setFixedWidth(66)
        self.number.setFixedWidth(92)
        self._count.setFixedSize(190, 20)
        samples = row(None, self.play, speed, label("  Sample"), self.number, self.slider, self._count)
        samples.setStretchFactor(self.slider, 1)
        self.rows.insertLayout(0, samples)
        self.buttons.idClicked.connect(stepper.set_step)
        speed.currentTextChanged.connect(stepper.set_speed)
        for widget in (self.number, self.slider):
            widget.valueChanged.connect(lambda sample: stepper.go_to(sample, stepper.step or steps.POINT))
        stepper.step_changed.connect(self._refresh)

    def _refresh(self) -> None:
        stepper, document = self._stepper, self._stepper.document
        with QSignalBlocker(self.number), QSignalBlocker(self.slider):
            self.slider.setMaximum(stepper.last_sample)
            for widget in (self.number, self.slider):
                widget.setValue(min(document.sample, widget.maximum()) if document else 0)
        self.buttons.button(stepper.step).setChecked(True)
        self.play.setText("Pause" if stepper.playing else "Play")
        self.sentence.setText(stepper.sentence)
        total = len(document.results.cloud.points) if document else 0
        self._count.setText(f"{stepper.points_so_far:,} of {total:,} points")
