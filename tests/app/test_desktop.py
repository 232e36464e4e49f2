import shlex
import subprocess
import sys
from configparser import ConfigParser

import pytest

from rendscope_app.cli.main import main


@pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are for Linux")
def test_the_entry_starts_this_install_and_can_be_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert main(["desktop"]) == 0
    parser = ConfigParser(interpolation=None)
    parser.read(tmp_path / "applications/rendscope.desktop")
    entry = parser["Desktop Entry"]
    assert "image/vnd.dxf" in entry["MimeType"].split(";")
    assert (tmp_path / f"icons/hicolor/scalable/apps/{entry['Icon']}.svg").is_file()
    assert b"rendscope open" in subprocess.check_output(
        [*shlex.split(entry["Exec"])[:-2], "--help"], cwd=tmp_path
    )
    assert main(["desktop", "--remove"]) == 0 and not list(tmp_path.rglob("rendscope.*"))
