"""Finding a screen to draw on. Nothing here loads Qt, which aborts when it has none."""

import os
import shutil
import subprocess
import sys


def has_display() -> bool:
    return sys.platform in ("win32", "darwin") or any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    )


def ensure_display() -> None:
    """Use the real display, or else start Xvfb, or else use Qt's offscreen platform, which has no 3D."""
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
