"""Starting the window: for a person, or to take its picture."""

import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QBuffer, QByteArray, QEventLoop, QSettings, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from rendscope import DEFAULT_THRESHOLD
from rendscope.errors import RendscopeError
from rendscope.omissions import report_omissions
from rendscope.readers.kinds import PARTS
from rendscope_app.display import why_qt_gave_up
from rendscope_app.responsiveness import stay_responsive
from rendscope_app.stages import stage_names
from rendscope_app.theme import THEMES, Theme
from rendscope_app.window import Window


def _start_qt() -> QApplication:
    """With no screen or a library missing, Qt prints a page of guesses and aborts. Say one thing instead."""
    messages: list[str] = []

    def note(kind: QtMsgType, _: object, message: str) -> None:
        messages.append(message)
        if kind == QtMsgType.QtFatalMsg:
            print(f"rendscope: {why_qt_gave_up(' '.join(messages))}", file=sys.stderr, flush=True)
            os._exit(1)  # nothing can be raised through Qt

    qInstallMessageHandler(note)
    app = QApplication(["rendscope"])
    qInstallMessageHandler(None)
    sys.stderr.writelines(f"{message}\n" for message in messages)
    return app


def application() -> QApplication:
    if not isinstance(app := QApplication.instance(), QApplication):
        app = _start_qt()
    stay_responsive()
    app.setStyle("Fusion")
    app.setDesktopFileName("rendscope")
    return app


def _window(
    settings: QSettings,
    paths: Sequence[str | Path],
    model: str | None,
    threshold: float,
    device: str,
    theme: Theme | None = None,
) -> Window:
    """A model that is given with parts alone is one for parts."""
    for_parts = bool(paths) and all(Path(path).suffix.lower() in PARTS for path in paths)
    window = Window(settings, None if for_parts else model, threshold, device, theme)
    window.state.part_model = model if for_parts else None
    return window


def run_window(paths: Sequence[str], model: str | None, threshold: float, device: str) -> int:
    # A file on every system, so that unsaved work has a folder beside it.
    settings = QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "Rendscope", "Rendscope")
    app = application()
    window = _window(settings, paths, model, threshold, device)
    if isinstance(geometry := settings.value("geometry"), QByteArray):
        window.restoreGeometry(geometry)
    else:
        window.resize(window.size().boundedTo(window.screen().availableSize()))
    window.show()
    window.session.recover()
    window.state.open(paths)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would otherwise ignore Ctrl+C
    status = app.exec()
    settings.setValue("geometry", window.saveGeometry())
    return status


def wait_for_jobs(window: Window) -> None:
    while window.busy:
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    QApplication.processEvents()


@contextmanager
def scratch_window(
    paths: Sequence[str | Path] = (),
    model: str | None = None,
    threshold: float = DEFAULT_THRESHOLD,
    device: str = "cpu",
    theme: Theme | None = None,
    folder: Path | None = None,
) -> Iterator[Window]:
    """A window for a script or a test, with its settings in `folder` or a temporary one, and not in a person's.

    `paths` only tell what `model` is for.
    """
    application()
    with TemporaryDirectory() as scratch:
        settings = QSettings(str(Path(folder or scratch, "settings.ini")), QSettings.Format.IniFormat)
        window = _window(settings, paths, model, threshold, device, theme)
        window.show()
        try:
            yield window
        finally:
            window.state.close_all()
            window.close()
            settings.sync()


def take_picture(
    paths: Sequence[str],
    model: str | None,
    threshold: float,
    device: str,
    stage: str,
    position: tuple[int, int] | None,
    theme: str | None,
) -> tuple[bytes, dict[str, str]]:
    """A PNG of the window once its work is done, or nothing if no file opened; and each failure's cause."""
    failures: dict[str, str] = {}
    given, picture = {Path(path): path for path in paths}, QBuffer()
    with scratch_window(paths, model, threshold, device, THEMES.get(theme or "")) as window:
        window.dialogs.attended = False
        window.state.failed.connect(lambda path, cause: failures.update({given.get(path, str(path)): cause}))
        window.state.jobs.omitted.connect(report_omissions)
        window.state.open(paths, as_views=position is not None)
        wait_for_jobs(window)
        if stage not in stage_names(window.state.blocks):
            raise RendscopeError(f"no stage {stage}: the model has {window.state.blocks} blocks")
        window.state.set_stage(stage)
        if position:
            window.stepper.go_to(*position)
        wait_for_jobs(window)
        current = window.state.current
        if current and current.solid and (problem := current.solid.result.solution.problem):
            failures[given.get(current.path, str(current.path))] = problem
        if current and (current.analysed or current.solid or len(failures) < len(given)):
            window.grab().save(picture, "PNG")
    return bytes(picture.data().data()), failures
