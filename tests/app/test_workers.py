import gc
import os
import time
import weakref
from functools import partial

import psutil
import pytest

import rendscope
from rendscope.progress import silent
from rendscope_app.model import workers
from rendscope_app.model.workers import run_in_worker


def test_results_and_causes_come_back_and_paths_are_the_callers(tmp_path, sample, monkeypatch):
    monkeypatch.chdir(sample["house"].parent)
    assert len(run_in_worker("read", partial(rendscope.read, "house.svg"), silent).ink) > 100
    with pytest.raises(rendscope.RendscopeError, match=r"^no such file or directory$"):
        run_in_worker("read", partial(rendscope.read, tmp_path / "gone.svg"), silent)


def endless(progress):
    while True:
        progress("Counting", 0.5)
        time.sleep(0.01)


def crash(progress):
    os._exit(1)


def process(progress):
    return os.getpid()


def test_cancelling_keeps_the_process_and_a_crash_costs_only_one_job():
    def cancel(step, share):
        if (step, share) == ("Counting", 0.5):
            raise KeyboardInterrupt

    first = run_in_worker("test", process, silent)
    with pytest.raises(KeyboardInterrupt):
        run_in_worker("test", endless, cancel)
    assert run_in_worker("test", process, silent) == first != os.getpid()
    with pytest.raises(rendscope.RendscopeError, match="crashed"):
        run_in_worker("test", crash, silent)
    assert run_in_worker("test", process, silent) != first


def deaf(progress):
    progress("Parsing", 0.5)
    time.sleep(600)


def test_cancelled_work_that_never_reports_again_does_not_hold_up_the_next():
    def cancel(step, share):
        if step == "Parsing":
            raise KeyboardInterrupt

    first = run_in_worker("test", process, silent)
    with pytest.raises(KeyboardInterrupt):
        run_in_worker("test", deaf, cancel)
    assert run_in_worker("test", process, silent) != first


def test_lanes_share_an_idle_worker_which_ends_unless_it_is_held(monkeypatch):
    monkeypatch.setattr(workers, "_pool", workers._Pool())
    monkeypatch.setattr(workers, "IDLE_SECONDS", 1)
    workers.hold("kept", True)
    kept, first, second = (run_in_worker(lane, process, silent) for lane in ("kept", "one", "two"))
    assert kept != first == second
    assert not psutil.wait_procs([psutil.Process(first)], 30)[1]
    assert psutil.pid_exists(kept)
    workers.hold("kept", False)
    assert not psutil.wait_procs([psutil.Process(kept)], 30)[1]


def test_a_file_that_fails_is_let_go_with_no_sweep(qtbot, window, settle, tmp_path):
    """What is alive when a library loads is never swept, so a cycle would keep it for good."""
    (tmp_path / "empty.dxf").touch()
    gc.disable()
    try:
        window.state.open([tmp_path / "empty.dxf"])
        document = weakref.ref(window.state.current)
        settle()
        qtbot.waitUntil(lambda: document() is None)
    finally:
        gc.enable()
