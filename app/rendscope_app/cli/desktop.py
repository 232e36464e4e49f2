"""`desktop`: Rendscope in a Linux desktop's menu and under "Open with"."""

import hashlib
import re
import shutil
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

from platformdirs import user_data_path

from rendscope import WORKSPACE_SUFFIX
from rendscope.errors import RendscopeError
from rendscope.runtime.own_files import adopt, check_own, remove_own, write_own
from rendscope_app.cli.options import Commands
from rendscope_app.cli.terminal import report_failure
from rendscope_resources import ICON

# Older desktops know none of these.
_DECLARED = {
    "application/x-rendscope": ("Rendscope workspace", [WORKSPACE_SUFFIX]),
    "model/step": ("STEP part", [".step", ".stp", ".p21"]),
    "model/step+zip": ("Compressed STEP part", [".stpz", ".stepz"]),
    "model/x-brep": ("OpenCASCADE part", [".brep", ".brp"]),
}
# Not PDF or images, whose usual viewer should stay the one that a double click opens.
_OPENED = ["image/vnd.dxf", "image/svg+xml", "model/iges", "model/stl", *_DECLARED]
# Version 0.1.0 kept no list of its files. These are their checksums, without the path of the interpreter.
_UNLISTED = (
    "150ad2bab9ac7118002118c047623a423ed97a4c5a1d24b516f95fdefc584f0e",
    "55883cdc2e77de0fd9faef362dfd29328fccdc5d5648ae9e1896df84dbfe2c5e",
)


def add_commands(commands: Commands) -> None:
    desktop = commands.add_parser("desktop", help="add Rendscope to the menu of a Linux desktop")
    desktop.add_argument("--remove", action="store_true", help="take it out again")
    desktop.set_defaults(run=run_desktop)


def run_desktop(options: Namespace) -> int:
    if sys.platform in ("win32", "darwin"):
        raise RendscopeError(
            "only Linux desktops have such an entry; make a shortcut to the rendscope command"
        )
    home = user_data_path()
    files = {
        home / "applications/rendscope.desktop": _entry().encode(),
        home / "icons/hicolor/scalable/apps/rendscope.svg": ICON.read_bytes(),
        home / "mime/packages/rendscope.xml": _types().encode(),
    }
    for path in filter(_is_from_first_release, files):
        adopt(path)
    if options.remove:
        for path, content in files.items():
            remove_own(path, content)
    else:
        for path, content in files.items():
            check_own(path, content)
        for path, content in files.items():
            write_own(path, content)
    for tool, folder in (("update-mime-database", "mime"), ("update-desktop-database", "applications")):
        if shutil.which(tool):
            subprocess.run([tool, home / folder], capture_output=True)
    kept = [path for path in files if options.remove and path.exists()]
    for path in kept:
        report_failure(path, "it is not as Rendscope wrote it, so it was not removed")
    if not kept:
        print(f"{'Removed' if options.remove else 'Saved'} {next(iter(files))}")
    return int(bool(kept))


def _is_from_first_release(path: Path) -> bool:
    content = re.sub(rb'(?m)^Exec="[^"]*"', b"", path.read_bytes()) if path.is_file() else b""
    return hashlib.sha256(content).hexdigest() in _UNLISTED


def _entry() -> str:
    # The specification escapes twice: for the quoted argument, and for the string that holds it.
    python = re.sub(r'["`$\\]', r"\\\g<0>", sys.executable).replace("\\", "\\\\").replace("%", "%%")
    return f"""[Desktop Entry]
Type=Application
Name=Rendscope
Comment=Find symbols in plans and features in parts, and rebuild solids from their views
Exec="{python}" -P -m rendscope_app open -- %F
Icon=rendscope
Categories=Graphics;Engineering;
MimeType={";".join(_OPENED)};
StartupWMClass=rendscope
"""


def _types() -> str:
    types = "".join(
        f'<mime-type type="{name}"><comment>{about}</comment>'
        + "".join(f'<glob pattern="*{suffix}"/>' for suffix in suffixes)
        + "</mime-type>\n"
        for name, (about, suffixes) in _DECLARED.items()
    )
    return f'<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">\n{types}</mime-info>\n'
