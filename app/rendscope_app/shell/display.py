"""Finding a screen to draw on. Nothing here starts Qt, which aborts when it has none."""

import os
import shutil
import signal
import subprocess
import sys
from importlib import import_module

from rendscope.errors import RendscopeError
from rendscope.workers import start_tied

_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 "
    "libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0"
)
_NO_DISPLAY = (
    "there is no display for the window, so start it from a desktop or through `ssh -X`, "
    "or install xvfb and save its picture with `rendscope snapshot`"
)


def has_display() -> bool:
    return sys.platform in ("win32", "darwin") or any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    )


def check_display() -> None:
    if not has_display():
        raise RendscopeError(_NO_DISPLAY)


def check_qt() -> None:
    try:
        import_module("PySide6.QtWidgets")
    except ImportError as error:
        raise RendscopeError(f"Qt cannot load ({error}); on Debian or Ubuntu install {_PACKAGES}") from error


def why_qt_gave_up(its_messages: str) -> str:
    if "could not connect to display" in its_messages or "wl_display" in its_messages:
        return _NO_DISPLAY
    return f"Qt cannot open a window; on Debian or Ubuntu install {_PACKAGES}"


def ensure_display() -> None:
    """Use the real display, or else start Xvfb, or else use Qt's offscreen platform, which has no 3D."""
    check_qt()
    if has_display():
        return
    number = ""
    if shutil.which("Xvfb"):
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1200x24", "-nolisten", "tcp"]
        server, lifeline = start_tied(
            [*command, "-terminate", "2"],
            signal.SIGTERM,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        # Ending the server before this process would abort Qt, so a copy stays open that only the system closes.
        with lifeline:
            os.dup(lifeline.fileno())
        number = server.stdout.readline().strip() if server.stdout else ""
    os.environ.update({"DISPLAY": f":{number}"} if number else {"QT_QPA_PLATFORM": "offscreen"})
