import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from rendscope_app.shell.launch import Request, scratch_window
from rendscope_app.ui.export_dialog import ExportDialog


@pytest.fixture
def window(qtbot, tmp_path):
    """The real window. pytest-qt fails a test if any slot or paint raises."""
    with scratch_window(Request(model="plans"), tmp_path) as window:
        with qtbot.waitActive(window):
            window.activateWindow()  # keys reach the menus of the active window only
        yield window
    window.deleteLater()


@pytest.fixture
def in_process(monkeypatch):
    """Work that goes to a worker runs here, where a test can reach it."""
    monkeypatch.setattr(
        "rendscope_app.model.workers._pool.run", lambda _, work, progress: work(progress=progress)
    )


@pytest.fixture
def settle(qtbot, window):
    return lambda: qtbot.waitUntil(lambda: not window.busy, timeout=120_000)


@pytest.fixture
def export(window, settle, monkeypatch):
    """Chooses a line of the export dialog by its title, and then the file."""

    def run(title, path, width=1000):
        def choose(dialog):
            titles = [dialog.list.item(row).data(Qt.AccessibleTextRole) for row in range(dialog.list.count())]
            dialog.list.setCurrentRow(titles.index(title))
            dialog.pixels.setValue(width)
            return 1

        monkeypatch.setattr(ExportDialog, "exec", choose)
        monkeypatch.setattr(QFileDialog, "exec", lambda _: 1)
        monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(path)])
        window.commands.export.trigger()
        settle()

    return run
