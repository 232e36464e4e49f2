"""The sample sheet in the window. Its bracket is 100 by 60 by 50 mm, with a pocket 34 by 12 and 4 deep."""

import shutil

import numpy as np
import pytest
import trimesh
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox

import rendscope
from rendscope.multiview.sheets.editing import places_of
from rendscope.multiview.sheets.strokes import StrokeRole
from rendscope_app.kinds.multiview import sheet_tools
from rendscope_app.kinds.multiview.document import MultiviewDocument
from rendscope_app.kinds.multiview.size_fields import millimetres_in

LEFT, SHIFT, PLAIN = (
    Qt.MouseButton.LeftButton,
    Qt.KeyboardModifier.ShiftModifier,
    Qt.KeyboardModifier.NoModifier,
)
MM = 1 / 277  # on the board, which is one unit across the sheet's frame


@pytest.fixture
def open_sheet(window, settle, sample, tmp_path, monkeypatch):
    def opened(method):
        monkeypatch.setattr(MultiviewDocument, "method", method)
        window.state.open([shutil.copy(sample["bracket"], tmp_path)], "views")
        window.state.jobs.finish("read")
        if method == "hull":
            window.page.stepper.change(shaded=False)
        settle()
        return window.page

    monkeypatch.setattr(QMessageBox, "exec", lambda _: QMessageBox.StandardButton.Discard)
    return opened


def pixel(page, point):
    return page.board.mapFromScene(page.board.box.mapViewToScene(QPointF(*point)))


def drag(qtbot, page, start, end, modifier=PLAIN):
    view = page.board.viewport()
    qtbot.mousePress(view, LEFT, modifier, pixel(page, start))
    for point in ((start + end) / 2, end):
        qtbot.wait(20)
        qtbot.mouseMove(view, pixel(page, point))
    qtbot.mouseRelease(view, LEFT, modifier, pixel(page, end))


def boxes(page):
    return {tile.title: tile.box for tile in page.stepper.result.tiles_on_sheet}


def volume(page):
    result = page.stepper.result
    return trimesh.Trimesh(result.solid.vertices, result.solid.triangles).volume


def test_the_solid_follows_a_role_and_a_size_and_opens_as_a_part(
    qtbot, window, settle, open_sheet, tmp_path, monkeypatch
):
    page = open_sheet("carved")
    assert page.panel.heading.text().startswith("An exact solid")
    assert [field.text() for field in page.panel.sides.fields] == ["100", "60", "50"]
    assert len(page.cloud.cards.positions) > 0 == len(page.cloud.dots.positions)
    whole = volume(page)

    # Without its outline in the top view, the pocket and its hidden lines cannot both be right.
    pocket = boxes(page)["top"].mean(0) + MM * np.array([[-20, -19], [20, -1]])
    page.stepper.state.select(None)
    sheet_tools.drag(page.stepper, page.stepper.sheet, pocket)
    page.roles[StrokeRole.OTHER].trigger()
    settle()
    assert not page.stepper.result.solid.exact
    faults = np.vstack(page.stepper.result.faults).reshape(-1, 2)
    assert len(faults) > 0
    for point in faults:
        assert any(((low <= point) & (point <= high)).all() for low, high in boxes(page).values())
    window.commands.undo.trigger()
    assert volume(page) == whole
    assert not window.state.jobs.active

    page.panel.sides.fields[1].selectAll()
    qtbot.keyClicks(page.panel.sides.fields[1], "12 cm\r")
    settle()
    assert volume(page) == pytest.approx(8 * whole, rel=0.01)

    monkeypatch.setattr(QFileDialog, "exec", lambda _: 1)
    monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(tmp_path / "bracket.step")])
    page.as_part.trigger()
    settle()
    holes = [item.size["diameter"] for item in window.state.current.items if item.label == "through_hole"]
    assert sorted(holes) == pytest.approx([18, 18, 40], abs=0.05)


def test_figures_are_merged_split_and_boxed_and_the_edits_are_saved(
    qtbot, window, settle, open_sheet, tmp_path
):
    page = open_sheet("hull")
    first, view = boxes(page), page.board.viewport()
    qtbot.mouseClick(view, LEFT, PLAIN, pixel(page, first["front"][1] - 12 * MM))
    qtbot.mouseClick(view, LEFT, SHIFT, pixel(page, first["right"].mean(0) - [12 * MM, 0]))
    page.panel.merge.click()
    settle()
    assert len(page.stepper.result.tiles_on_sheet) == 2
    assert window.state.selection is None

    between = (first["front"][1, 0] + first["right"][0, 0]) / 2
    page.tools["split"].trigger()
    drag(qtbot, page, np.array([between, first["front"][0, 1]]), np.array([between, first["front"][1, 1]]))
    settle()
    assert boxes(page).keys() == {"front", "right", "top"}

    window.commands.undo.trigger()
    page.tools["box"].trigger()
    drag(qtbot, page, *first["right"])
    settle()
    assert np.allclose(boxes(page)["right"], first["right"])

    edits = window.state.current.drawings.edits
    window.dialogs.save_workspace(tmp_path / "job.rendscope")
    window.session.close()
    window.state.open([tmp_path / "job.rendscope"])
    settle()
    assert [step.tool for step in edits.steps] == ["merge", "box"]
    assert window.state.current.drawings.edits == edits

    page.panel.sides.fields[0].selectAll()
    qtbot.keyClicks(page.panel.sides.fields[0], "2 in\r")
    page.panel.save.click()
    assert rendscope.reconstruct(tmp_path / "bracket.pdf", 100, method="hull").size_mm[0] == pytest.approx(
        50.8
    )


def test_a_click_selects_a_stroke_and_a_box_with_no_outline_is_refused(qtbot, window, settle, open_sheet):
    page = open_sheet("hull")
    sheet = page.stepper.sheet
    stroke = np.argmax(sheet.strokes.length * (sheet.roles == StrokeRole.OUTLINE))
    qtbot.mouseClick(page.board.viewport(), LEFT, PLAIN, pixel(page, places_of(sheet.strokes)[stroke, 1]))
    assert page.panel.role.currentText() == "outline"
    assert page.panel.role.isVisible()

    page.tools["box"].trigger()
    corner = boxes(page)["right"][1]
    drag(qtbot, page, *(corner + MM * np.array([[0, 40], [10, 50]])))
    settle()
    assert "holds no outline" in window.banner.text.text()
    assert not window.state.current.unsaved

    page.tools["ray"].trigger()
    qtbot.mouseClick(
        page.board.viewport(), LEFT, PLAIN, pixel(page, boxes(page)["top"].mean(0) + MM * np.array([25, 10]))
    )
    assert 100 * page.stepper.sample.point[[0, 2]] == pytest.approx([25, -10], abs=1)


@pytest.mark.parametrize(
    ("text", "length"),
    [
        ("40", 40),
        (" 12,5 mm", 12.5),
        ('.5"', 12.7),
        ("2 FT", 609.6),
        ("1,500", None),
        ("0", None),
        ("wide", None),
    ],
)
def test_a_typed_length(text, length):
    assert millimetres_in(text) == pytest.approx(length)
