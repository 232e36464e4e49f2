"""Remakes the manual's pictures from the bundled samples."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QSettings

from rendscope_app.display import ensure_display
from rendscope_app.launch import application, wait_for_jobs
from rendscope_app.theme import DARK, LIGHT
from rendscope_app.window import Window
from rendscope_resources import samples

FOLDER = Path(__file__).parents[1] / "docs" / "pictures"


def main() -> None:
    ensure_display()
    app, sample = application(), {path.stem: path for path in samples()}
    FOLDER.mkdir(exist_ok=True)
    for name, theme, opened in (
        ("detections", LIGHT, "house"),
        ("features", DARK, "studio"),
        ("stepper", LIGHT, "aeroplane"),
    ):
        with TemporaryDirectory() as scratch:
            window = Window(
                QSettings(os.path.join(scratch, "a.ini"), QSettings.Format.IniFormat),
                "plans",
                0.5,
                "cpu",
                theme,
            )
            window.show()
            window.state.open([sample[opened]])
            wait_for_jobs(window)
            if name == "features":
                window.state.set_stage("block5")
                window.panes.modes.button(1).click()
            if (result := window.stepper.result) and (sampler := result.sampler):
                # A ray through both wings and the body has the most to show.
                window.stepper.go_to(max(range(4000, 4400), key=lambda n: sampler.trace(n).overlap.size), 7)
            app.processEvents()
            window.grab().save(str(FOLDER / f"{name}.png"))
            window.close()


if __name__ == "__main__":
    main()
