import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

import rendscope
from rendscope_app.display import ensure_display
from rendscope_resources import samples


def pytest_configure():
    os.environ["RENDSCOPE_CACHE"] = "off"
    os.environ["XDG_STATE_HOME"] = tempfile.mkdtemp()  # where the key that seals a workspace's links is kept
    # torch's CUDA build imports Triton with any optimiser, and its LLVM crashes a process that has loaded Mesa's.
    # The window trains in another process, but the tests do both in one.
    sys.modules["triton"] = None
    # The window's tests get a screen of their own, away from the desktop's focus and pointer.
    if shutil.which("Xvfb"):
        for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
            os.environ.pop(name, None)
    ensure_display()


def pytest_runtest_setup(item):
    if item.get_closest_marker("cuda") and not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("no CUDA device")


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("RENDSCOPE_DATA"):
        pytest.skip("RENDSCOPE_DATA does not name the folder of public data sets")
    return Path(os.environ["RENDSCOPE_DATA"])


@pytest.fixture(scope="session")
def sample():
    return {path.stem: path for path in samples()}


@pytest.fixture(scope="session")
def house(sample):
    return rendscope.analyse(sample["house"], device="cpu")


@pytest.fixture
def cache(tmp_path_factory, monkeypatch):
    """Turns the cache on, in a folder of the test's own."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("RENDSCOPE_CACHE", str(folder))
    return folder


@pytest.fixture
def svg(tmp_path):
    """Writes an SVG file whose shapes are stroked and not filled."""

    def write(body, root="", name="drawing.svg"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        start = f'<svg xmlns="http://www.w3.org/2000/svg" fill="none" stroke="black" {root}>'
        path.write_text(f"{start}{body}</svg>", encoding="utf-8")
        return path

    return write


@pytest.fixture
def cluster(tmp_path_factory):
    """A dask scheduler and two workers on loopback, each in a process of its own."""
    distributed = pytest.importorskip("distributed")
    folder = tmp_path_factory.mktemp("cluster")
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    common += ["--scheduler-file", str(folder / "scheduler.json")]
    worker = ["worker", "--no-nanny", "--nthreads", "1", "--local-directory", str(folder)]
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "dask", *words, *common],
            cwd=Path(__file__).parents[1],
            stderr=subprocess.DEVNULL,
        )
        for words in (["scheduler", "--port", "0"], worker, worker)
    ]
    try:
        with distributed.Client(scheduler_file=str(folder / "scheduler.json"), timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield SimpleNamespace(address=address, scheduler=processes[0], workers=processes[1:])
    finally:
        for process in processes:
            process.kill()
            process.wait()
