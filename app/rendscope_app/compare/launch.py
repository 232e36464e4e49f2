"""Opening the comparison: from the main window, by itself, or to take its picture."""

from __future__ import annotations

import signal
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QEventLoop, Qt
from PySide6.QtWidgets import QApplication

from rendscope import DEFAULT_MODEL
from rendscope.errors import RendscopeError
from rendscope.features.choices import Pane
from rendscope.omissions import report_omissions
from rendscope.readers.kinds import DRAWINGS, PARTS
from rendscope_app.compare.desk import panes_for
from rendscope_app.compare.window import CompareWindow
from rendscope_app.launch import application
from rendscope_app.theme import DARK, LIGHT, Theme, system_theme

if TYPE_CHECKING:
    from rendscope_app.window import Window

_open: list[CompareWindow] = []  # a window with a parent would always cover it, so these have none


def open_window(panes: Sequence[Pane], device: str, theme: Theme | None = None) -> CompareWindow:
    """Without a `theme` it follows the system's."""
    window = CompareWindow(device, theme or system_theme())
    if theme is None:
        QApplication.styleHints().colorSchemeChanged.connect(window.follow_system)
    window.desk.set_panes(panes)
    window.show()
    return window


def compare_from(main: Window) -> CompareWindow | None:
    """The main window's file: a part as in the paper's figure 7, or a drawing with its model beside another."""
    state = main.state
    if not state.current:
        return None
    model = state.model or DEFAULT_MODEL
    models = () if main.shows_part or model in (DEFAULT_MODEL, "sesyd") else (model, DEFAULT_MODEL)
    theme = None if main.theme == system_theme() else main.theme
    window = open_window(panes_for([state.current.path], models), state.device, theme)
    window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    _open.append(window)
    window.destroyed.connect(lambda: _open.remove(window))
    window.resize(main.size())
    opened = [each.path for each in state.documents if each.path.suffix.lower() in (*DRAWINGS, *PARTS)]
    window.desk.files = list(dict.fromkeys([*opened, *window.desk.files]))
    window.desk.models += [state.part_model] if state.part_model else []
    return window


def run_comparison(paths: Sequence[str], models: Sequence[str], device: str) -> int:
    app = application()
    window = open_window(panes_for(paths, models), device)
    window.resize(window.size().boundedTo(window.screen().availableSize()))
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would otherwise ignore Ctrl+C
    return app.exec()


def wait_until_drawn(window: CompareWindow) -> None:
    QApplication.processEvents()
    while window.desk.busy:
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        QApplication.processEvents()


def take_comparison(
    paths: Sequence[str], models: Sequence[str], stage: str, device: str, theme: str | None
) -> tuple[bytes, dict[str, str]]:
    """A PNG of the window, or nothing if no file could be compared; and each failure's cause."""
    application()
    block = int(stage.removeprefix("block")) if stage.startswith("block") else -1
    number = 0 if stage in ("source", "hypergraph", "fragments") else block
    given, failures, picture = {Path(path): path for path in paths}, dict[str, str](), QBuffer()
    colours = {"light": LIGHT, "dark": DARK}.get(theme or "")
    window = open_window(panes_for(paths, models, number), device, colours)
    window.desk.failed.connect(lambda path, cause: failures.update({given[path]: cause}))
    window.desk.jobs.omitted.connect(report_omissions)
    try:
        wait_until_drawn(window)
        panes = window.desk.results.panes if window.desk.results else []
        failures |= {given[Path(each.pane.file)]: each.problem for each in panes if each.problem}
        depth = max((len(each.stages) - 1 for each in panes if each.stages), default=block)
        if block > depth:
            raise RendscopeError(f"no stage {stage}: the deeper model has {depth} blocks")
        if len(failures) < len(given):
            window.grab().save(picture, "PNG")
    finally:
        window.close()
    return bytes(picture.data().data()), failures
