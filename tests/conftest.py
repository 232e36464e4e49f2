import os
import shutil
from pathlib import Path

import pytest

import rendscope
from rendscope_app.display import ensure_display
from rendscope_resources import samples


def pytest_configure():
    # The window's tests get a screen of their own, away from the desktop's focus and pointer.
    if shutil.which("Xvfb"):
        for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
            os.environ.pop(name, None)
    ensure_display()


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
def svg(tmp_path):
    """Writes an SVG file whose shapes are stroked and not filled."""

    def write(body, root="", name="drawing.svg"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        start = f'<svg xmlns="http://www.w3.org/2000/svg" fill="none" stroke="black" {root}>'
        path.write_text(f"{start}{body}</svg>", encoding="utf-8")
        return path

    return write
