import csv
import json
import shutil
from pathlib import Path

import pytest

import rendscope
from rendscope import limits
from rendscope.retrieval import store
from rendscope_app.cli.main import main
from tests.multiview.sets import BLOCKS, saved, sheet, views_of


def index(folder):
    return rendscope.index(folder, folder.with_name("a.library"), device="cpu", jobs=0)


def documents(folder):
    library = rendscope.Library(folder.with_name("a.library"))
    return sorted((Path(library.file(row)).name, library.pages(row)) for row in range(len(library)))


@pytest.fixture
def archive(tmp_path):
    return saved(tmp_path / "here" / "archive" / "set.pdf", map(sheet, BLOCKS)).parent


def test_each_sheet_of_a_pdf_is_found_with_its_page(archive, tmp_path):
    assert index(archive).added == 3
    library = rendscope.Library(archive.with_name("a.library"))
    for page, name in enumerate(BLOCKS, 1):
        best = library.search(saved(tmp_path / "query.png", [sheet(name, framed=True)]))[0]
        assert (best.file, best.pages) == (str(archive / "set.pdf"), (page,))
        assert library.search(library.document(best.row))[0].score == pytest.approx(1, abs=1e-3)


def test_a_set_as_a_query_gets_a_line_for_each_object(archive, tmp_path, capsys):
    index(archive)
    call = ["search", str(archive.with_name("a.library")), str(archive / "set.pdf"), "--top", "1", "--json"]
    for out in ("like.png", "like.csv"):
        assert main([*call, "-o", str(tmp_path / out)]) == 0
        lines = map(json.loads, capsys.readouterr().out.splitlines())
        assert [(line["page"], line["results"][0]["page"]) for line in lines] == [(1, 1), (2, 2), (3, 3)]
    rows = csv.DictReader((tmp_path / "like.csv").read_text("utf-8-sig").splitlines())
    assert [row["pages"] for row in rows] == ["1", "2", "3"]


def test_a_set_is_kept_up_to_date_wherever_it_is_moved(archive, tmp_path):
    index(archive)
    moved = shutil.move(archive.parent, tmp_path / "there") / "archive"
    assert index(moved).counts == {"added": 0, "updated": 0, "unchanged": 3, "removed": 0, "failed": 0}
    saved(moved / "set.pdf", [sheet("bracket"), sheet("post")])
    assert index(moved).counts == {"added": 0, "updated": 1, "unchanged": 1, "removed": 1, "failed": 0}
    assert documents(moved) == [("set.pdf", (1,)), ("set.pdf", (2,))]


@pytest.mark.parametrize("most_pages", [200, 2])
def test_each_scan_in_a_folder_is_a_document(tmp_path, monkeypatch, most_pages):
    monkeypatch.setattr(limits, "PAGES", most_pages)
    folder = tmp_path / "scans"
    for name in ("bracket", "post"):
        saved(folder / f"{name}.png", [sheet(name, framed=True)])
    saved(folder / "one view.png", [sheet("step", ["front"], framed=True)])
    assert index(folder).added == 3
    assert documents(folder) == [("bracket.png", ()), ("one view.png", ()), ("post.png", ())]
    (folder / "post.png").rename(folder / "pillar.png")
    assert index(folder).counts == {"added": 1, "updated": 0, "unchanged": 2, "removed": 1, "failed": 0}


def test_a_folder_of_one_objects_views_is_one_document(tmp_path):
    for number, page in enumerate(views_of("step").values()):
        saved(tmp_path / "step" / f"{number}.png", [page])
    index(tmp_path / "step")
    assert documents(tmp_path / "step") == [("step", ())]


def test_a_set_that_an_older_version_took_for_one_sheet_is_read_again(archive):
    saved(archive / "one.pdf", [sheet("post")])
    index(archive)
    with store.opened(archive.with_name("a.library")) as database:
        database.execute("DROP TABLE origins")
        database.execute("DELETE FROM documents WHERE id > 2")
        database.execute("UPDATE documents SET name = ? WHERE id = 2", [b"set.pdf"])
    assert documents(archive) == [("one.pdf", ()), ("set.pdf", ())]
    assert index(archive).counts == {"added": 3, "updated": 0, "unchanged": 1, "removed": 1, "failed": 0}
