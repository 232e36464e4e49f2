"""What all kinds of document share: the registry, tabs, layouts, themes and help; and files of several pages."""

import json
import shutil
from pathlib import Path

import ezdxf
import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, QRegularExpression, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QMessageBox, QTabBar, QToolButton
from trimesh import creation

import rendscope
from rendscope.recognition.cuts import CLASSES, name_of
from rendscope.workspace.part_review import added_feature
from rendscope_app.cli.main import main
from rendscope_app.kinds.registry import KINDS
from rendscope_app.model.selection import Pick
from rendscope_app.shell.help import Manual
from rendscope_app.shell.launch import scratch_window, wait_for_jobs
from rendscope_app.ui import opengl
from rendscope_app.ui.theme import DARK
from tests.app.toy_kind import Numbers

CASES, LEFT = Path(__file__).parents[1] / "cases", Qt.MouseButton.LeftButton
ROOM = "BT /F 9 Tf 30 30 Td (kitchen bedroom bathroom living room) Tj ET 20 20 200 100 re S"


@pytest.fixture
def toy():
    KINDS.append(Numbers)
    yield
    KINDS.remove(Numbers)


def test_a_new_kind_is_one_module_and_one_line_of_the_registry(toy, window, settle, sample, tmp_path):
    (tmp_path / "a.numbers").write_text("1 2 3.5")
    window.state.open([tmp_path / "a.numbers", sample["cottage"]])
    settle()
    assert window.page.total.isVisible() and window.page.total.text() == "Sum: 6.5"
    for action in window.commands.menus["View"].actions():
        if action.text().replace("&", "").startswith(("Fit", "Zoom", "Clear", "Next stage", "Restore")):
            action.trigger()
    assert window.session.save(tmp_path / "job.rendscope")
    window.state.open([tmp_path / "job.rendscope"])
    settle()
    assert [window.tabs.tabText(number) for number in range(2)] == ["a.numbers", "cottage.svg"]
    assert window.page.total.text() == "Sum: 6.5"


def test_a_layout_of_the_first_release_comes_back(window, settle, sample, tmp_path):
    window.state.open([sample["cottage"]])
    settle()
    window.session.save(job := tmp_path / "job.rendscope")
    saved = json.loads(job.read_text())
    saved["window"] = {
        "current": 0, "stage": "block2", "layers": ["DRAWING", "GRAPH"], "colouring": "Layer", "unit": "ft", "tab": 3,
        "hidden_classes": ["door"],
        "splits": {"Welcome": [], "QWidget": [], "drawings": [[220, 998, 300], [998, 0], [540, 250]]},
    }  # fmt: skip
    job.write_text(json.dumps(saved))
    window.state.open([job])
    settle()
    state, page = window.state, window.page
    assert (state.stage, state.colouring, state.unit, state.hidden_classes) == (
        "block2",
        "Layer",
        "ft",
        {"door"},
    )
    assert [layer.name for layer in page.LAYERS if layer.title and state.shows(layer)] == ["DRAWING", "GRAPH"]
    assert page.tabs.currentWidget() is page.measures
    assert not page.panels["second view"].isVisible()


def test_the_names_that_layouts_hold_stay_the_same(window):
    pages = [window.page_of(kind.PAGE) for kind in KINDS]
    assert [page.NAME for page in pages] == ["drawings", "PartsPage", "SolidsPage"]
    first = {"DRAWING", "ANNOTATION", "GRAPH", "REGIONS", "FRAGMENTS", "FEATURES", "DETECTIONS"}
    assert {layer.name for page in pages for layer in page.LAYERS if layer.title} >= first


def test_the_document_comes_first_and_panels_hide_and_come_back(qtbot, window, settle, sample):
    window.resize(1280, 720)
    window.state.open([sample["house"]])
    settle()
    assert window.size().toTuple() == (1280, 720)
    usual = window.page.sheet.width()
    assert usual > 640
    for action in window.commands.panels.values():
        action.trigger()
    qtbot.waitUntil(lambda: window.page.sheet.width() == 1280)
    window.commands.restore.trigger()
    qtbot.waitUntil(lambda: abs(window.page.sheet.width() - usual) < 25)


def test_a_tab_closes_its_own_file(window, settle, sample):
    window.state.open([sample["house"], sample["cottage"]])
    settle()
    window.tabs.moveTab(0, 1)
    window.tabs.tabButton(0, QTabBar.ButtonPosition.RightSide).click()
    assert [document.name for document in window.state.documents] == [window.tabs.tabText(0)] == ["house.svg"]


def test_no_key_of_a_page_is_taken_twice_and_every_button_says_what_it_does(window):
    shared = [
        key for menu in window.commands.menus.values() for each in menu.actions() for key in each.shortcuts()
    ]
    for mode in ("compare", "library"):
        window.set_mode(mode)
    for page in [window.page_of(kind.PAGE) for kind in KINDS] + list(window.pages.values()):
        keys = [
            key.toString()
            for key in shared + [k for each in page.findChildren(QAction) for k in each.shortcuts()]
        ]
        assert len(keys) == len(set(keys))
    bare = [each for each in window.findChildren(QToolButton) if not each.icon().isNull() and not each.text()]
    assert [each for each in bare if not (each.toolTip() or each.objectName() or each.accessibleName())] == []
    assert "Ctrl+E" in window.commands.export.toolTip()


def test_the_stack_follows_the_zoom_and_a_small_selection(window, settle, sample):
    window.state.open([sample["studio"]])
    settle()
    document, space = window.state.current, window.page.space
    assert space.stack.side == pytest.approx(1)
    window.page.sheet.box.setRange(xRange=(0, 0.1), yRange=(0, 0.1), padding=0)
    settle()
    assert space.stack.crop.mean(0) == pytest.approx([0.05, 0.05])
    assert abs(space.lines.positions[:, :2]).max() < 0.53
    window.page.sheet.fit()
    smallest = int(np.ptp(document.shown.boxes, axis=1).max(1).argmin())
    window.state.select(Pick("item", smallest))
    settle()
    assert space.stack.side < 0.25
    assert np.array_equal(
        document.shown.boxes[smallest].clip(*space.stack.crop), document.shown.boxes[smallest]
    )


def test_a_selection_that_is_a_speck_gets_a_ring(window, settle, sample):
    window.state.open([sample["cottage"]])
    settle()
    sheet = window.page.sheet
    sheet.zoom_by(0.03)
    window.state.select(Pick("item", 0))
    image = sheet.grab().toImage()
    centre = sheet.mapFromScene(
        sheet.box.mapViewToScene(QPointF(*window.state.current.shown.boxes[0].mean(0)))
    )
    across = [image.pixelColor(centre.x() + x, centre.y()).name() for x in range(11, 16)]
    assert window.theme.selected in across


def test_the_thumbnails_of_blocks_follow_the_theme(window, settle, tmp_path):
    def ink():
        image = window.page.blocks.blocks.item(0, 0).data(Qt.DecorationRole).pixmap(36).toImage()
        return max((image.pixelColor(x, y) for x in range(36) for y in range(36)), key=lambda c: c.alpha())

    plan = ezdxf.new()
    plan.blocks.new("tree").add_circle((0, 0), 1)
    plan.modelspace().add_blockref("tree", (0, 0))
    plan.saveas(tmp_path / "garden.dxf")
    window.state.open([tmp_path / "garden.dxf"])
    settle()
    window.choose_theme("light")
    assert ink().lightness() < 80
    window.choose_theme("dark")
    assert ink().lightness() > 180


def test_the_timeline_has_as_many_blocks_as_the_model(window, settle, tmp_path):
    kept = shutil.copytree(CASES / "stored", tmp_path / "kept")
    window.state.set_model("model", str(kept / "model.safetensors"))
    window.state.set_stage("block4")
    window.state.open([kept / "room.svg"])
    settle()
    titles = [each.toolTip() for each in window.page.timeline.buttons.buttons()]
    assert titles == ["Source", "Hypergraph", "Fragments", "Network block 1", "Detections"]
    assert (window.state.stage, window.state.current.classes) == ("block1", ["step", "stool"])


def test_the_chosen_theme_reaches_the_views_and_the_next_start(window, settle, sample, tmp_path):
    window.state.open([sample["cottage"]])
    settle()
    window.commands.themes["dark"].trigger()
    assert window.page.sheet.grab().toImage().pixelColor(2, 2).name() == DARK.paper
    with scratch_window(folder=tmp_path) as second:
        assert second.theme is DARK
        second.choose_theme("light")


def test_the_start_page_lists_recent_work(qtbot, window, settle, svg):
    window.state.open([path := svg('<circle r="1"/>')])
    settle()
    window.commands.close.trigger()
    recent = window.start.recent
    qtbot.mouseClick(recent.viewport(), LEFT, pos=recent.visualItemRect(recent.item(0)).center())
    settle()
    assert window.state.current.path == path


def test_the_manual_opens_with_its_pictures(window):
    manual = Manual(window)
    manual.contents.setCurrentRow(2)
    assert "Find by example" in manual.reader.toPlainText()
    assert 0 < manual.reader.loadResource(2, "pictures/takeoff.png").width() < manual.reader.width()
    manual.close()


def test_a_link_in_the_manual_leads_to_its_section(qtbot, window):
    manual = Manual(window)
    manual.contents.setCurrentRow(1)
    link = manual.reader.textCursor()
    while link.charFormat().anchorHref() != "results.md#viewer":
        assert link.movePosition(link.MoveOperation.NextCharacter)
    manual.reader.setTextCursor(link)
    qtbot.mouseClick(
        manual.reader.viewport(), Qt.MouseButton.LeftButton, pos=manual.reader.cursorRect().center()
    )
    qtbot.wait(50)
    heading = manual.reader.document().find(QRegularExpression("^viewer$"))
    assert manual.reader.viewport().rect().contains(manual.reader.cursorRect(heading))
    assert manual.contents.currentItem().text() == "Results"
    manual.close()


def test_an_opengl_that_only_qt_can_reach_gets_the_usual_note(qtbot, sample, monkeypatch):
    def missing():
        raise RuntimeError("Function glGenFramebuffers not present in context")

    monkeypatch.setattr("vispy.gloo.gl.glCreateFramebuffer", missing)
    opengl.has_opengl.cache_clear()
    try:
        with scratch_window() as window:
            for name in ("cottage", "bolt"):
                window.state.open([sample[name]])
                wait_for_jobs(window)
                notes = [each.text() for each in window.page.findChildren(QLabel) if each.isVisible()]
                assert opengl.NO_OPENGL in notes
    finally:
        opengl.has_opengl.cache_clear()


def test_a_click_on_the_view_cube_turns_the_part(qtbot, window, settle, sample):
    window.state.open([sample["bolt"]])
    settle()
    space = window.page.space
    qtbot.mouseClick(space.cube, LEFT, pos=space.cube.faces()["Top"].map(QPointF()).toPoint())
    assert (space.camera.azimuth, space.camera.elevation) == (0, 90)
    qtbot.mouseClick(space.cube, LEFT, pos=QPoint(2, 2))
    assert space.camera.azimuth == 45


def test_each_page_of_a_pdf_plan_is_a_document_with_its_own_work(window, settle, pdf, tmp_path):
    window.state.open([path := pdf(ROOM, ROOM + " 50 50 m 90 50 l S")])
    settle()
    assert (window.state.current.name, window.page.siblings.count()) == ("plan.pdf, page 1", 2)
    window.page.siblings.setCurrentIndex(1)
    window.page.siblings.activated.emit(1)
    settle()
    assert [document.name for document in window.state.documents] == ["plan.pdf, page 2"]
    window.page.reviewer.add_items("rail", [[4]])
    window.page.siblings.setCurrentIndex(0)
    window.page.siblings.activated.emit(0)
    settle()
    window.session.save(job := tmp_path / "job.rendscope")
    window.state.open([job])
    settle()
    added = [[item.label for item in each.takeoff.review.choices] for each in window.state.documents]
    assert added == [["rail"], []]
    assert [entry.page for entry in rendscope.Workspace.load(job).drawings] == [2, 1]
    window.state.open([path])
    settle()
    assert len(window.state.documents) == 2


def test_a_sheet_is_taken_for_views_and_can_be_switched_to_a_scan_that_is_measured(window, settle):
    window.state.open([CASES / "views/sheet-scanned.pdf"])
    settle()
    assert len(window.state.current.results.cloud.points) > 0
    window.page.as_drawing.trigger()
    settle()
    assert "has no strokes" in window.page.items.note.text()
    window.page.reviewer.add_measure(rendscope.Measure(((0, 0), (30, 40))))
    window.page.reviewer.set_scale(2, "m")
    assert [row.texts for row in window.page.measures.measures.rows] == [("Distance 1", "2.000 m")]
    assert len(window.state.documents) == 1


def test_a_vector_sheet_of_views_is_told_from_a_plan_unless_it_is_asked_for(window, settle, tmp_path):
    sheet = CASES / "faults/views/exploded-sheet.dxf"
    for kind, shown in (("drawing", "drawings"), ("", "SolidsPage")):
        window.state.close_all()
        window.state.open([sheet], kind)
        settle()
        assert (window.page.NAME, len(window.state.documents)) == (shown, 1)


@pytest.fixture
def two_objects(tmp_path):
    """A PDF with three views of a box of 1 : 0.6 : 0.3, and then three of one of 1 : 0.45 : 0.8."""
    pages = []
    for number, sides in enumerate([(1, 0.6, 0.3), (1, 0.45, 0.8)]):
        creation.box(sides).export(mesh := tmp_path / f"{number}.stl")
        views = {path.stem: path for path in rendscope.draw(mesh, tmp_path / str(number))}
        sheet = Image.new("L", (2200, 2200), 255)
        for name, place in (("top", (60, 60)), ("front", (60, 1110)), ("right", (1110, 1110))):
            sheet.paste(Image.open(views[name]).convert("L").resize((1024, 1024)), place)
        pages.append(sheet)
    pages[0].save(tmp_path / "set.pdf", save_all=True, append_images=pages[1:], resolution=200)
    return tmp_path / "set.pdf"


def test_a_set_of_sheets_opens_one_object_at_a_time_and_says_so(window, settle, two_objects, tmp_path):
    def sides():
        return (
            np.sort(np.ptp(points := window.state.current.results.cloud.points, axis=0))
            / np.ptp(points, axis=0).max()
        )

    window.state.open([two_objects], "views")
    settle()
    assert "show 2 objects" in window.banner.text.text()
    assert sides() == pytest.approx([0.3, 0.6, 1], abs=0.03)
    window.page.siblings.setCurrentIndex(1)
    window.page.siblings.activated.emit(1)
    settle()
    window.session.save(tmp_path / "job.rendscope")
    window.state.open([tmp_path / "job.rendscope"])
    settle()
    assert sides() == pytest.approx([0.45, 0.8, 1], abs=0.03)
    assert window.page.siblings.currentText() == "Object 2 of 2, page 2"


def test_the_library_previews_and_opens_one_object_of_a_set(window, settle, two_objects, tmp_path):
    (folder := tmp_path / "stock").mkdir()
    shutil.move(two_objects, folder)
    window.set_mode("library")
    (library := window.page.model).find([tmp_path / "1.stl"])
    library.build(folder, tmp_path / "stock.library")
    settle()
    assert library.cards[0].name.endswith("set.pdf, page 2")
    assert library.chosen_preview.name.endswith("set.pdf, page 2")
    window.page.open_chosen.trigger()
    settle()
    assert (window.mode, window.state.current.name) == ("", "set.pdf, page 2")


def test_the_ticked_layers_are_what_is_analysed_here_and_by_export(window, settle, sample, tmp_path, capsys):
    window.state.open([sample["studio"]])
    settle()
    document = window.state.current
    nodes, drawing = len(document.results.nodes), document.outline.drawing
    longest = max(drawing.length_by_layer, key=drawing.length_by_layer.get)
    window.page.reviewer.show_layers([drawing.layers.index(longest)], False)
    settle()
    assert len(document.results.nodes) < nodes
    window.session.save(job := tmp_path / "job.rendscope")
    assert main(["export", str(job), "--json", "--device", "cpu"]) == 0
    exported = json.loads(capsys.readouterr().out)["detections"]
    assert [tuple(each["box"]) for each in exported] == [item.box for item in document.counted]
    window.commands.undo.trigger()
    settle()
    assert len(document.results.nodes) == nodes


def test_a_parts_review_is_undone_saved_and_exported(
    qtbot, window, settle, sample, tmp_path, export, monkeypatch, capsys
):
    def labels():
        return sorted(
            (item.label, item.status) for item in window.state.current.items if item.status != "open"
        )

    window.state.open([sample["block"]])
    settle()
    page, document = window.page, window.state.current
    total, rows = len(document.items), {item.label: row for row, item in enumerate(document.items)}
    window.state.select(Pick("face", document.items[rows["rectangular_pocket"]].faces[0]))
    qtbot.keyClick(page.space, "r")
    qtbot.keyClicks(page.inspector.label.lineEdit(), "tray\r")
    window.state.select(Pick("item", 0))
    qtbot.keyClick(page.space, "x")
    window.state.toggle("face", [int(np.argmax(document.item_of_face < 0))])
    page.reviewer.add("datum")
    reviewed = [("datum", "accepted"), ("tray", "accepted")]
    assert [each for each in labels() if each[1] == "accepted"] == reviewed and len(labels()) == 3
    window.commands.undo.trigger()
    assert len(labels()) == 2
    window.commands.redo.trigger()
    before = labels()
    monkeypatch.setattr(QMessageBox, "exec", lambda _: pytest.fail("nothing is unsaved"))
    window.session.save(job := tmp_path / "job.rendscope")
    window.state.open([job])
    settle()
    assert labels() == before
    export("Features", tmp_path / "features.json")
    found = json.loads((tmp_path / "features.json").read_text())["detections"]
    assert len(found) == total
    size = next(each["size"] for each in found if each["label"] == "tray")
    assert [size[name] for name in ("width", "length", "depth")] == [26, 34, 14]
    assert main(["export", str(job), "--json", "--device", "cpu"]) == 0
    assert json.loads(capsys.readouterr().out)["detections"] == found


@pytest.mark.parametrize(("name", "pieces"), [("cottage", "curve"), ("bolt", "face")])
def test_compare_shares_the_selection_with_the_document(window, settle, sample, name, pieces):
    window.state.open([sample[name]])
    settle()
    document = window.state.current
    row = next((n for n, item in enumerate(document.items) if item.label == "toilet"), 0)
    item = document.items[row]
    window.state.select(Pick("item", row))
    window.set_mode("compare")
    settle()
    ((subject, rows),) = (selection := window.page.comparison.selection).items()
    assert 0 < len(rows) < len(subject.cloud) / 4
    window.page.comparison.select(selection)
    assert sorted(window.state.rows(pieces)) == sorted(item.curves if pieces == "curve" else item.faces)


def test_compare_zooms_to_the_selection(window, settle, sample):
    window.state.open([sample["cottage"]])
    settle()
    window.state.select(Pick("item", 0))
    window.set_mode("compare")
    settle()
    window.state.zoom_requested.emit()
    comparison, canvas = window.page.comparison, window.page.panes[0].canvas
    shape, size = canvas.picture.shape, canvas.size().toTuple()
    points = shape.points[canvas.picture.rows_of(comparison.selection)]
    pixels = shape.placed(points, comparison.viewpoint.camera, size)
    assert (pixels.min(0) + pixels.max(0)) / 2 == pytest.approx(np.divide(size, 2), abs=20)
    assert np.ptp(pixels, axis=0).max() == pytest.approx(min(size) / 2, rel=0.05)


def test_three_panes_fit_a_small_screen(window, settle, sample):
    window.resize(1280, 720)
    window.state.open([sample["cottage"]])
    window.set_mode("compare")
    window.page.comparison.add_pane()
    settle()
    assert window.size().toTuple() == (1280, 720)
    assert all(pane.stage.width() >= pane.stage.sizeHint().width() for pane in window.page.panes)


def test_compare_takes_the_page_that_is_in_sight(window, settle, pdf):
    window.state.open([pdf(ROOM, ROOM + " 50 50 m 90 50 l S")], numbers=[2])
    settle()
    window.set_mode("compare")
    settle()
    assert [len(subject.drawing.ink) for subject in window.page.comparison.results.subjects] == [5, 5]
    assert window.page.panes[0].file.currentText() == "plan.pdf, page 2"


def test_a_parts_classes_are_typed_in_plain_words(qtbot, window, settle, sample):
    window.state.open([sample["block"]])
    settle()
    page = window.page
    window.state.select(Pick("item", 0))
    assert page.inspector.label.currentText() == "blind hole"
    qtbot.keyClick(page.space, "r")
    qtbot.keyClicks(page.inspector.label.lineEdit(), "hexagonal pocket\r")
    assert [(item.label, item.status) for item in page.reviewer.items] == [("6sides_pocket", "accepted")]


def test_any_class_can_be_given_to_any_faces(sample):
    analysis = rendscope.analyse_part(sample["block"], device="cpu")
    groups = [[0], *(feature.faces for feature in analysis.features[::2])]
    for label in CLASSES:
        for faces in groups:
            feature = added_feature(analysis, label, faces)
            assert np.isfinite([*feature.size.values(), *feature.position, *feature.direction]).all()
            assert feature.caption.startswith(name_of(label))
