import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from rendscope import FormatError, RendscopeError
from rendscope.retrieval.indexing import index
from rendscope.retrieval.library import Library
from rendscope_resources import bundled_models


def counts(report):
    return report.added, report.updated, report.unchanged, report.removed, report.documents


def held(path):
    library = Library(path)
    return sorted(Path(library.file(row)).name for row in range(len(library)))


def test_indexing_again_does_only_what_changed(folder, shapes):
    path = folder / "inside.library"
    assert counts(index(folder, path, jobs=0)) == (5, 0, 0, 0, 5)
    assert counts(index(folder, path, jobs=0)) == (0, 0, 5, 0, 5)
    shapes["ring"].export(folder / "cone.stl")
    (folder / "table.stl").rename(folder / "desk.stl")
    assert counts(index(folder, path, jobs=0)) == (1, 1, 3, 1, 5)
    assert [match.score for match in Library(path).search(folder / "ring.stl", 2)] == pytest.approx(
        [1, 1], abs=1e-4
    )


def test_a_bad_file_is_left_out_and_the_rest_go_on(folder, tmp_path):
    index(folder, tmp_path / "a.library", jobs=0)
    (folder / "cone.stl").write_text("no longer a mesh")
    (folder / "empty.pdf").touch()
    report = index(folder, tmp_path / "a.library", jobs=0)
    assert sorted(Path(path).name for path in report.failures) == ["cone.stl", "empty.pdf"]
    assert held(tmp_path / "a.library") == ["bracket.stl", "long table.stl", "ring.stl", "table.stl"]


def test_a_kill_keeps_what_was_done(folder, tmp_path):
    script = """
import os, sys
from rendscope.retrieval import indexing
indexing._SAVE_SECONDS = -1
indexing.index(*sys.argv[1:], jobs=0, progress=lambda step, share: share >= 0.6 and os._exit(9))
"""
    assert subprocess.run([sys.executable, "-c", script, folder, tmp_path / "a.library"]).returncode == 9
    assert counts(index(folder, tmp_path / "a.library", jobs=0)) == (2, 0, 3, 0, 5)


def test_other_folders_stay_unless_they_have_moved(folder, tmp_path, shapes):
    path, other = tmp_path / "a.library", tmp_path / "other"
    other.mkdir()
    shapes["ring"].export(other / "washer.stl")
    index(other, path, jobs=0)
    index(folder, path, jobs=0)
    shutil.rmtree(other)
    assert counts(index(folder.rename(tmp_path / "moved"), path, jobs=0)) == (5, 0, 0, 5, 6)
    other.mkdir()
    with pytest.raises(RendscopeError, match="holds no"):
        index(other, path)
    assert "washer.stl" in held(path)


def test_results_lead_to_their_files_from_any_folder(folder, tmp_path, monkeypatch):
    (folder / "cone.stl").rename(folder / "cône 円錐.stl")
    monkeypatch.chdir(tmp_path)
    index("stock", "a.library", jobs=0)
    library = Library("a.library")
    assert library.file(0) == os.path.join("stock", "bracket.stl")
    monkeypatch.chdir(folder)
    assert all(os.path.isfile(library.file(row)) for row in range(5))


def test_a_library_never_mixes_two_embedders(folder, tmp_path, library):
    with pytest.raises(RendscopeError, match="made with the embedder shapes;"):
        index(folder, shutil.copy(library, tmp_path), "shapes-dinov2")
    own = Path(shutil.copy(bundled_models()["shapes"], tmp_path / "own.safetensors"))
    index(folder / "ring.stl", tmp_path / "own.library", own)
    own.write_bytes(own.read_bytes()[:-1] + b"\x01")
    for use in (lambda: Library(tmp_path / "own.library"), lambda: index(folder, tmp_path / "own.library")):
        with pytest.raises(RendscopeError, match="has changed"):
            use()


def test_a_file_that_is_no_library_is_left_alone(folder, tmp_path):
    with closing(sqlite3.connect(tmp_path / "accounts.db")) as database:
        database.execute("CREATE TABLE documents (id)")
    for path in (tmp_path / "accounts.db", folder / "ring.stl"):
        before = path.read_bytes()
        with pytest.raises(FormatError, match="not a Rendscope library"):
            index(folder, path)
        assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("PRAGMA user_version = 2", "newer"),
        ("UPDATE documents SET vector = x'00' WHERE id = 2", "damaged"),
        ("UPDATE documents SET path = NULL WHERE id = 2", "damaged"),
        ("DROP TABLE embedder", "damaged"),
    ],
)
def test_a_newer_or_damaged_library_is_refused(library, tmp_path, damage, cause):
    path = shutil.copy(library, tmp_path)
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute(damage)
    with pytest.raises(FormatError, match=cause):
        Library(path)
