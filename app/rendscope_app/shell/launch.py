"""Starting the window: for a person, or to take its picture."""

import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PySide6.QtCore import QBuffer, QByteArray, QEventLoop, QSettings, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from rendscope import DEFAULT_THRESHOLD
from rendscope.errors import RendscopeError
from rendscope.omissions import report_omissions
from rendscope_app.model.stages import BLOCK, DETECTIONS, stage_names
from rendscope_app.shell.display import why_qt_gave_up
from rendscope_app.shell.responsiveness import stay_responsive
from rendscope_app.shell.window import Window
from rendscope_app.tools.registry import MODES


@dataclass(frozen=True)
class Request:
    """What a command asks the window to show."""

    paths: Sequence[str | Path] = ()
    model: str | None = None
    threshold: float = DEFAULT_THRESHOLD
    device: str = "cpu"
    kind: str = ""  # to take the files for
    page: int | None = None
    compared: Sequence[str] | None = None  # models, if the files are to be compared; empty for the usual ones
    stage: str = DETECTIONS
    theme: str = ""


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


def _window(settings: QSettings, request: Request) -> Window:
    """A model that is given with files of one kind is for that kind, and otherwise for the first kind."""
    window = Window(settings, request.threshold, request.device, request.theme)
    settings_named = {window.state.kind_of(Path(path)).MODEL_SETTING for path in request.paths}
    setting = settings_named.pop() if len(settings_named) == 1 else ""
    window.state.models[setting or window.state.kinds[0].MODEL_SETTING] = request.model
    return window


def _show(window: Window, request: Request) -> None:
    if request.compared is None:
        window.state.open(request.paths, request.kind, [request.page] if request.page else [])
        return
    block = request.stage.removeprefix(BLOCK)
    window.set_mode("compare", follow=False)
    stage = int(block) if block.isdigit() else -1 if request.stage == DETECTIONS else 0
    _comparison(window).compare(request.paths, request.compared, stage)


def _comparison(window: Window) -> Any:
    return window.page_of(MODES["compare"].page).comparison  # type: ignore[attr-defined]


def run_window(request: Request) -> int:
    # A file on every system, so that unsaved work has a folder beside it.
    settings = QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "Rendscope", "Rendscope")
    app = application()
    window = _window(settings, request)
    if isinstance(geometry := settings.value("geometry"), QByteArray):
        window.restoreGeometry(geometry)
    else:
        window.resize(window.size().boundedTo(window.screen().availableSize()))
    window.show()
    window.session.recover()
    _show(window, request)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would otherwise ignore Ctrl+C
    status = app.exec()
    settings.setValue("geometry", window.saveGeometry())
    return status


def wait_for_jobs(window: Window) -> None:
    QApplication.processEvents()
    while window.busy:
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        QApplication.processEvents()


@contextmanager
def scratch_window(request: Request | None = None, folder: Path | None = None) -> Iterator[Window]:
    """A window for a script or a test, with its settings in `folder` or a temporary one, and not in a person's.

    The request's files are not opened yet.
    """
    application()
    with TemporaryDirectory() as scratch:
        settings = QSettings(str(Path(folder or scratch, "settings.ini")), QSettings.Format.IniFormat)
        window = _window(settings, request or Request())
        window.show()
        try:
            yield window
        finally:
            window.state.close_all()
            window.close()
            settings.sync()


def take_picture(request: Request, position: tuple[int, int] | None) -> tuple[bytes, dict[str, str]]:
    """A PNG of the window once its work is done, or nothing if no file could be shown; and each failure's cause."""
    causes, picture = dict[Path, str](), QBuffer()
    given = {Path(path): str(path) for path in request.paths}
    with scratch_window(request) as window:
        state, window.dialogs.attended = window.state, False
        state.failed.connect(causes.__setitem__)
        state.jobs.omitted.connect(report_omissions)
        _show(window, request)
        wait_for_jobs(window)
        if request.compared is None:
            blocks, shown = state.blocks, state.current
            state.set_stage(request.stage)
            if position:
                window.page.go_to(*position)
            wait_for_jobs(window)
            causes |= {shown.path: shown.problem} if shown and shown.problem else {}
            is_worth_taking = bool(shown and (shown.results or len(causes) < len(given)))
        else:
            panes = results.panes if (results := _comparison(window).results) else []
            causes |= {Path(each.pane.file): each.problem for each in panes if each.problem}
            blocks = max((len(each.stages) - 1 for each in panes), default=0)
            is_worth_taking = len(causes) < len(given)
        if blocks > 0 and request.stage not in stage_names(blocks):
            raise RendscopeError(f"no stage {request.stage}: the model has {blocks} blocks")
        if is_worth_taking:
            window.grab().save(picture, "PNG")
    return bytes(picture.data().data()), {given.get(path, str(path)): cause for path, cause in causes.items()}
