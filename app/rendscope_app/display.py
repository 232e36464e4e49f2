"""Finding a screen to draw on. Nothing here starts Qt, which aborts when it has none."""

import os
import shutil
import subprocess
import sys
from importlib import import_module

from rendscope.errors import RendscopeError


def has_display() -> bool:
    return sys.platform in ("win32", "darwin") or any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    )


def check_qt() -> None:
    try:
        import_module("PySide6.QtWidgets")
    except ImportError as error:
        raise RendscopeError(
            f"Qt cannot load ({error}); on Debian or Ubuntu install libegl1 libgl1 libxcb-cursor0 libxkbcommon-x11-0"
        ) from error


def ensure_display() -> None:
    """Use the real display, or else start Xvfb, or else use Qt's offscreen platform, which has no 3D."""
    check_qt()
    if has_display():
        return
    number = ""
    if shutil.which("Xvfb"):
        # -terminate ends the server once this process has gone. Ending it sooner would abort Qt.
        command = [
            "Xvfb",
            "-displayfd",
            "1",
            "-screen",
            "0",
            "1920x1200x24",
            "-nolisten",
            "tcp",
            "-terminate",
            "2",
        ]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        number = server.stdout.readline().strip() if server.stdout else ""
    os.environ.update({"DISPLAY": f":{number}"} if number else {"QT_QPA_PLATFORM": "offscreen"})
