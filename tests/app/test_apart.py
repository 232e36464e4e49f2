import os
import time
from functools import partial

import pytest

import rendscope
from rendscope.progress import silent
from rendscope_app.apart import run_apart


def test_results_and_causes_come_back_and_paths_are_the_callers(tmp_path, sample, monkeypatch):
    monkeypatch.chdir(sample["house"].parent)
    assert len(run_apart("read", partial(rendscope.read, "house.svg"), silent).ink) > 100
    with pytest.raises(rendscope.RendscopeError, match=r"^no such file or directory$"):
        run_apart("read", partial(rendscope.read, tmp_path / "gone.svg"), silent)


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

    first = run_apart("test", process, silent)
    with pytest.raises(KeyboardInterrupt):
        run_apart("test", endless, cancel)
    assert run_apart("test", process, silent) == first != os.getpid()
    with pytest.raises(rendscope.RendscopeError, match="crashed"):
        run_apart("test", crash, silent)
    assert run_apart("test", process, silent) != first


def deaf(progress):
    progress("Parsing", 0.5)
    time.sleep(600)


def test_cancelled_work_that_never_reports_again_does_not_hold_up_the_next():
    def cancel(step, share):
        if step == "Parsing":
            raise KeyboardInterrupt

    first = run_apart("test", process, silent)
    with pytest.raises(KeyboardInterrupt):
        run_apart("test", deaf, cancel)
    assert run_apart("test", process, silent) != first
