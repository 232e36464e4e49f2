"""No worker outlives the program, however the program ends and whatever the worker is doing."""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from threading import Thread

import psutil
import pytest

from rendscope.workers import WorkerProcess

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals")


def stuck(mark, progress=None):
    """In a call that holds the interpreter's lock, as OpenCASCADE's do."""
    Path(mark).touch()
    ctypes.PyDLL(None).sleep(600)


def stuck_in_a_child(mark, progress):
    WorkerProcess().call(stuck, mark)


PROGRAMS = {
    "child": "WorkerProcess().call(stuck, mark)",
    "child of a batch's worker": "from rendscope.runtime.batches import run_batch\n"
    "list(run_batch(stuck_in_a_child, [mark, mark + '2'], jobs=1))",
    "window's lane": "from functools import partial; from rendscope_app.model.workers import run_in_worker\n"
    "run_in_worker('lane', partial(stuck, mark), lambda *_: None)",
    "virtual screen": "from rendscope_app.shell import display; display.check_qt = display.has_display = bool\n"
    "display.ensure_display(); stuck(mark)",
}


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until(condition, seconds):
    end = time.monotonic() + seconds
    while not condition() and time.monotonic() < end:
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("program", "ending"),
    [("child", "SIGTERM"), ("child", "SIGHUP"), *((program, "SIGKILL") for program in PROGRAMS)],
)
def test_workers_end_with_the_program(program, ending, tmp_path):
    if program == "virtual screen" and not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb")
    start = "import signal, sys; signal.signal(signal.SIGHUP, signal.SIG_DFL); mark = sys.argv[1]\n"
    start += "sys.path.append(sys.argv[2]); from tests.runtime.test_worker_processes import *\n"
    mark, root = tmp_path / "begun", Path(__file__).parents[2]
    parent, workers = psutil.Popen([sys.executable, "-c", start + PROGRAMS[program], mark, root]), []
    try:
        wait_until(mark.exists, 120)
        workers = parent.children(recursive=True)
        assert mark.exists() and workers
        parent.send_signal(getattr(signal, ending))
        wait_until(lambda: not any(map(is_running, workers)), 20)
        assert list(filter(is_running, workers)) == []
    finally:
        for process in filter(is_running, [parent, *workers]):
            process.kill()
        parent.wait()


def test_a_child_outlasts_the_thread_that_started_it():
    children = []

    def start():
        children.append(WorkerProcess())
        children[0].call(os.getpid)

    thread = Thread(target=start)
    thread.start()
    thread.join()
    assert children[0].call(abs, -2) == 2
    children[0].stop()


def test_a_program_without_standard_streams_has_children_too():
    code = "import os; from rendscope.workers import WorkerProcess; os.closerange(0, 3)\n"
    code += "os._exit(WorkerProcess().call(abs, -7))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 7


def test_a_cluster_drops_the_work_of_a_program_that_was_killed(cluster, tmp_path):
    code = "import sys; sys.path.append(sys.argv[3]); from tests.runtime.test_worker_processes import stuck\n"
    code += "from rendscope.runtime.batches import run_batch\n"
    code += "list(run_batch(stuck, sys.argv[1:2], scheduler=sys.argv[2]))"
    mark = tmp_path / "begun"
    with subprocess.Popen(
        [sys.executable, "-c", code, mark, cluster.address, Path(__file__).parents[2]]
    ) as program:
        wait_until(mark.exists, 120)
        program.kill()
    children = [child for worker in cluster.workers for child in psutil.Process(worker.pid).children()]
    wait_until(lambda: not any(map(is_running, children)), 20)
    assert mark.exists()
    assert list(filter(is_running, children)) == []
