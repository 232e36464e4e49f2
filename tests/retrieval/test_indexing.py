import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from rendscope import FormatError, RendscopeError
from rendscope.retrieval import dinov2, store
from rendscope.retrieval.exporting import export_matches
from rendscope.retrieval.indexing import index
from rendscope.retrieval.library import Library
from rendscope.runtime import trust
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


@pytest.fixture
def as_another_user(monkeypatch, tmp_path):
    return lambda: monkeypatch.setattr(trust, "user_state_path", lambda *_, **__: tmp_path / "their state")


@pytest.mark.parametrize("name", ["a.library", "stock/a.library"])
def test_a_library_works_when_moved_alone_or_copied_with_its_folder(stock, tmp_path, as_another_user, name):
    here, there = tmp_path / "here", tmp_path / "there"
    shutil.copytree(stock, here / "stock")
    index(here / "stock", here / name, jobs=0)
    assert Library(shutil.copy(here / name, tmp_path)).readable(0) == here / "stock" / "bracket.stl"
    shutil.copytree(here, there)
    as_another_user()
    assert Library(there / name).readable(0) == there / "stock" / "bracket.stl"
    assert counts(index(there / "stock", there / name, jobs=0)) == (0, 0, 5, 0, 5)


def test_a_strangers_library_leads_to_nothing_outside_its_folder(
    sample, tmp_path, as_another_user, monkeypatch
):
    private, path = tmp_path / "private", tmp_path / "sent" / "a.library"
    private.mkdir()
    shutil.copy(sample["bolt"], private)
    own = shutil.copy(bundled_models()["shapes"], private / "own.safetensors")
    index(private, path, jobs=0)
    index(private, path.with_name("own.library"), own, jobs=0)
    as_another_user()
    asked = []
    with monkeypatch.context() as patch:
        for name, real in (("stat", os.stat), ("lstat", os.lstat)):
            patch.setattr(os, name, lambda *a, real=real, **k: asked.append(str(a[0])) or real(*a, **k))
        (match,) = Library(path).search(sample["bolt"])
        export_matches(tmp_path / "like.png", Library(path), {sample["bolt"]: [match]})
        with pytest.raises(RendscopeError, match="outside the library's folder"):
            Library(path).search(sample["bolt"], by="design")
        with pytest.raises(RendscopeError, match="outside its folder"):
            Library(path.with_name("own.library"))
    assert match.file == str(private / "bolt.step")
    assert asked and not [each for each in asked if each.startswith(str(private))]
    for library, model in ((path, None), (path.with_name("own.library"), own)):
        assert counts(index(private, library, model)) == (0, 0, 1, 0, 1)
        assert Library(library).readable(0) == private / "bolt.step"


def test_a_name_cannot_lead_out_of_a_folder_that_was_indexed(library, tmp_path):
    with closing(sqlite3.connect(path := shutil.copy(library, tmp_path), isolation_level=None)) as database:
        database.execute("UPDATE documents SET name = ? WHERE id = 1", [b"../../secret.stl"])
    with pytest.raises(RendscopeError, match="outside"):
        Library(path).readable(0)


def test_a_library_never_fetches_its_embedder(library, stock, tmp_path, monkeypatch):
    hub = SimpleNamespace(hf_hub_download=pytest.fail, try_to_load_from_cache=lambda *_: None)
    with store.opened(path := Path(shutil.copy(library, tmp_path))) as database:
        store.set_embedder(database, path, "shapes-dinov2")
        database.execute("DELETE FROM documents WHERE id = 1")
    dinov2._frozen.cache_clear()
    for module, cause in ((hub, "has not been downloaded"), (None, "pip install")):
        monkeypatch.setitem(sys.modules, "huggingface_hub", module)
        for use in (lambda: index(stock, path), lambda: Library(path).search(stock / "ring.stl")):
            with pytest.raises(RendscopeError, match=cause):
                use()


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
        ("UPDATE documents SET name = NULL WHERE id = 2", "damaged"),
        ("UPDATE documents SET name = x'610062' WHERE id = 2", "damaged"),
        ("""UPDATE folders SET place = '["a\\u0000", "b", "c", "d"]'""", "damaged"),
        ("""UPDATE embedder SET name = '["a\\u0000", "b", "c", "d"]'""", "damaged"),
        ("UPDATE documents SET vector = x'ffffffff'", "damaged"),
        ("DROP TABLE embedder", "damaged"),
        ("CREATE TRIGGER t AFTER INSERT ON parts BEGIN DELETE FROM documents; END", "damaged"),
    ],
)
def test_a_newer_or_damaged_library_is_refused(library, tmp_path, damage, cause):
    path = shutil.copy(library, tmp_path)
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute(damage)
    with pytest.raises(FormatError, match=cause):
        Library(path)
