import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

import rendscope
from rendscope_app.shell.display import ensure_display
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
def pdf(tmp_path):
    """Writes a PDF of 400 by 300 points, with a page for each content stream.

    Each of `objects` is a dictionary, or one with its stream. They are numbered from 3.
    """

    def write(*contents, resources="", page="", catalog="", objects=(), name="plan.pdf"):
        first = 3 + len(objects)
        kids = " ".join(f"{first + 2 * number} 0 R" for number in range(len(contents)))
        bodies = [
            f"/Type/Catalog/Pages 2 0 R {catalog}",
            f"/Type/Pages/Kids[{kids}]/Count {len(contents)}",
            *objects,
        ]
        font = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>"
        for content in contents:
            own = f"/Resources<<{font}{resources}>>/Contents {len(bodies) + 2} 0 R {page}"
            bodies += [f"/Type/Page/Parent 2 0 R/MediaBox[0 0 400 300]{own}", ("", content)]
        text, table = "%PDF-1.7\n", "0000000000 65535 f \n"
        for number, body in enumerate(bodies, 1):
            table += f"{len(text):010} 00000 n \n"
            if isinstance(body, str):
                text += f"{number} 0 obj\n<<{body}>>\nendobj\n"
            else:
                text += f"{number} 0 obj\n<<{body[0]}/Length {len(body[1])}>>\nstream\n{body[1]}\nendstream\nendobj\n"
        size = len(bodies) + 1
        text += (
            f"xref\n0 {size}\n{table}trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{len(text)}\n%%EOF\n"
        )
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode("latin-1"))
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
