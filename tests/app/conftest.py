import pytest
from PySide6.QtCore import QSettings

from rendscope_app.window import Window


@pytest.fixture
def window(qtbot, tmp_path):
    """The real window. pytest-qt fails a test if any slot or paint raises."""
    window = Window(
        QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat), "plans", 0.5, "cpu"
    )
    qtbot.addWidget(window, before_close_func=lambda window: window.state.close_all())
    with qtbot.waitExposed(window):
        window.show()
    with qtbot.waitActive(window):
        window.activateWindow()  # keys reach the menus of the active window only
    return window


@pytest.fixture
def in_process(monkeypatch):
    """Work that has a process of its own runs here, where a test can reach it."""
    monkeypatch.setattr("rendscope_app.apart._Lane.run", lambda _, work, progress: work(progress=progress))


@pytest.fixture
def settle(qtbot, window):
    return lambda: qtbot.waitUntil(lambda: not window.state.jobs.active, timeout=120_000)
