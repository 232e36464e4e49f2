import pytest

from rendscope_app.launch import scratch_window


@pytest.fixture
def window(qtbot, tmp_path):
    """The real window. pytest-qt fails a test if any slot or paint raises."""
    with scratch_window(model="plans", folder=tmp_path) as window:
        with qtbot.waitActive(window):
            window.activateWindow()  # keys reach the menus of the active window only
        yield window
    window.deleteLater()


@pytest.fixture
def in_process(monkeypatch):
    """Work that has a process of its own runs here, where a test can reach it."""
    monkeypatch.setattr("rendscope_app.apart._Lane.run", lambda _, work, progress: work(progress=progress))


@pytest.fixture
def settle(qtbot, window):
    return lambda: qtbot.waitUntil(lambda: not window.state.jobs.active, timeout=120_000)
