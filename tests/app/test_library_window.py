import csv
import json
import shutil
from pathlib import Path

import pytest
from PySide6.QtCore import QPointF, Qt
from trimesh import creation

from rendscope_app.cli.main import main
from rendscope_app.tools.library.build_dialog import BuildDialog


@pytest.fixture
def folder(tmp_path, sample):
    folder = tmp_path / "stock"
    shutil.copytree(sample["aeroplane"], folder / "aeroplane")
    creation.annulus(3, 5, 1).export(folder / "ring.stl")
    creation.annulus(3, 5, 2).export(folder / "thick ring.obj")
    creation.cone(2, 7).export(folder / "cone.ply")
    return folder


def test_index_and_search_on_the_command_line(folder, tmp_path, capsys):
    library, query = str(tmp_path / "stock.db"), str(folder / "ring.stl")
    (folder / "bad.stl").write_text("not a mesh")
    assert main(["index", str(folder), "-o", library, "--json"]) == 1
    printed, errors = capsys.readouterr()
    assert (json.loads(printed)["documents"], json.loads(printed)["failed"]) == (4, 1)
    assert errors.startswith(f"rendscope: {folder / 'bad.stl'}: ") and errors.count("\n") == 1

    assert main(["search", library, "missing.stl", query, "--top", "2", "--json"]) == 1
    printed, errors = capsys.readouterr()
    assert json.loads(printed)["file"] == query
    assert [each["file"] for each in json.loads(printed)["results"]] == [
        query,
        str(folder / "thick ring.obj"),
    ]
    assert errors.startswith("rendscope: missing.stl: ")

    for call in (["index", str(folder), "-o", query], ["search", library, query, "-o", "like.doc"]):
        with pytest.raises(SystemExit, match="2"):
            main(call)
    assert main(["search", query, query]) == 1
    assert "not a Rendscope library" in capsys.readouterr().err


def test_building_a_library_and_finding_what_is_like_the_open_file(
    window, settle, qtbot, folder, tmp_path, export
):
    assert not window.commands.follows["library"].isEnabled()
    window.state.open([folder / "aeroplane"])
    settle()
    window.commands.follows["library"].trigger()
    shown = window.page
    model, dialog = shown.model, BuildDialog(shown, None)
    dialog.folder.setText(str(folder))
    dialog.library.setText(str(tmp_path / "stock.library"))
    model.build(*dialog.choices())
    settle()
    assert shown.gallery.count() == 4
    assert shown.gallery.item(0).text().endswith("aeroplane")

    model.find([folder / "ring.stl"])
    settle()
    assert shown.gallery.currentRow() == 1
    assert shown.comparison.chosen.name.text() == str(Path("stock", "thick ring.obj"))
    query, chosen = shown.comparison.query.space, shown.comparison.chosen.space
    if query:
        query.camera.orbit(40, 10)
        assert chosen.viewpoint() == query.viewpoint()

    last = model.cards[-1]
    spot = shown.map.mapFromScene(
        shown.map.box.mapViewToScene(QPointF(*model.map.places[model.map.ids == last.id][0]))
    )
    qtbot.mouseClick(shown.map.viewport(), Qt.MouseButton.LeftButton, pos=spot)
    assert shown.gallery.currentRow() == 3
    export("Results", tmp_path / "like.csv")
    assert (
        list(csv.DictReader((tmp_path / "like.csv").read_text("utf-8-sig").splitlines()))[3]["file"]
        == last.file
    )

    (folder / "thick ring.obj").unlink()
    model.choose(model.cards[1].id)
    settle()
    assert "no such file" in shown.comparison.chosen.figures.note.lower()

    (folder / "cone.ply").unlink()
    model.find([folder / "cone.ply"])
    settle()
    assert window.banner.text.text().startswith("cone.ply: ")
    assert shown.exports()[0].obstacle
