import os
import subprocess
import sys

import pytest

from rendscope.runtime.files import write_whole

unix = pytest.mark.skipif(sys.platform == "win32", reason="needs resource limits and file modes")


@pytest.fixture
def old(tmp_path):
    (tmp_path / "a.csv").write_text("old")
    return tmp_path / "a.csv"


def test_a_kill_during_a_save_leaves_the_old_file(old):
    code = """import os, pathlib, sys
from rendscope.runtime.files import opened_whole
with opened_whole(pathlib.Path(sys.argv[1])) as file:
    file.write(bytes(1 << 20))
    os._exit(9)"""
    assert subprocess.run([sys.executable, "-c", code, old]).returncode == 9
    assert old.read_text() == "old"


@unix
def test_no_room_leaves_the_old_file_and_nothing_else_and_names_it(old):
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, before[1]))
    try:
        with pytest.raises(OSError) as raised:
            write_whole(old, bytes(2000))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert raised.value.filename == str(old)
    assert old.read_text() == "old" and list(old.parent.iterdir()) == [old]


@unix
def test_a_private_file_stays_private(old):
    old.chmod(0o600)
    write_whole(old, b"new")
    assert old.read_text() == "new" and old.stat().st_mode & 0o777 == 0o600


@unix
def test_a_read_only_file_is_never_replaced(old):
    old.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        write_whole(old, b"new")
    assert old.read_text() == "old"


@unix
@pytest.mark.parametrize("name", ["a.csv", "not yet/b.csv"])
def test_a_link_is_written_through(old, name):
    (link := old.with_name("link.csv")).symlink_to(name)
    write_whole(link, b"new")
    assert link.is_symlink()
    assert (old.parent / name).read_text() == "new"


@unix
def test_a_pipe_stays_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "a.csv")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_whole(pipe, b"new")
        assert reader.read() == b"new"
    assert pipe.is_fifo()


@pytest.mark.skipif(sys.platform == "win32" or os.getuid() != 0, reason="only the superuser gives files away")
def test_a_file_keeps_its_owner_and_group(old):
    os.chown(old, 1234, 5678)
    write_whole(old, b"new")
    assert (old.stat().st_uid, old.stat().st_gid) == (1234, 5678)


def test_a_replaced_file_has_a_new_date(old):
    os.utime(old, (0, 0))
    write_whole(old, b"")
    assert old.stat().st_mtime > 0
