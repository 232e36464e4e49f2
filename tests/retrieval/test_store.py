import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rendscope.retrieval import store
from rendscope.retrieval.catalogue import Catalogue
from tests.fuzzing import STORED

WRITE = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=0).execute('BEGIN IMMEDIATE')"


@pytest.fixture
def path(tmp_path):
    return Path(shutil.copy(STORED / "shapes.library", tmp_path))


def test_reading_a_library_keeps_the_lock_of_a_writer_in_the_same_process(path):
    with store.opened(path) as database:
        database.execute("BEGIN IMMEDIATE")
        Catalogue(path).thumbnails([0])
        other = subprocess.run([sys.executable, "-c", WRITE, path], capture_output=True, text=True)
    assert "database is locked" in other.stderr


def test_a_run_that_starts_a_library_second_leaves_the_first_ones_work(path):
    store.create(path, "shapes")
    assert len(Catalogue(path)) == 2


def test_the_journal_of_a_deleted_library_is_not_played_into_a_new_one(path):
    killed = f"""
import os, sqlite3
database = sqlite3.connect({str(path)!r})
database.executescript("PRAGMA cache_size = 1; BEGIN; UPDATE documents SET vector = zeroblob(1000000);")
os._exit(9)
"""
    subprocess.run([sys.executable, "-c", killed])
    assert Path(f"{path}-journal").exists()
    path.unlink()
    store.create(path, "shapes")
    with store.opened(path) as database:
        assert database.execute("SELECT count(*) FROM documents").fetchone() == (0,)
        assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)


def test_opening_a_missing_library_makes_no_file(tmp_path):
    with pytest.raises(FileNotFoundError):
        Catalogue(tmp_path / "a.library")
    assert not list(tmp_path.iterdir())
