"""Take-off in the real window, by mouse and by key."""

import csv
import json
import shutil
import subprocess
import sys
import threading
from collections import Counter

import ezdxf
import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QLabel, QLineEdit, QMessageBox

import rendscope
from rendscope_app.cli.main import main
from rendscope_app.kinds.drawing.document import DrawingDocument
from rendscope_app.model.selection import Pick
from rendscope_app.ui.export_dialog import ExportDialog

LEFT, KEY = Qt.MouseButton.LeftButton, Qt.Key
MARKUP = "<b>R&D</b>"


def pumps(places=(0, 20, 40, 60)):
    """A shape that no model knows at each place, over a wall 100 long. The last is on a layer of its own."""
    *others, last = (f'<path d="M{x} 0l6 3v-3l-6 3zm3 1.5v4l2 1"/>' for x in places)
    layer = 'xmlns:i="http://www.inkscape.org/namespaces/inkscape" i:groupmode="layer" i:label='
    wall = '<path d="M-10 -20H90V30"/>'
    return f'<g {layer}"old">{"".join(others)}{wall}</g><g {layer}"&lt;b>R&amp;D&lt;/b>">{last}</g>'


class Person:
    def __init__(self, qtbot, window, settle, monkeypatch):
        self.qtbot, self.window, self.settle, self.patch = qtbot, window, settle, monkeypatch.setattr
        self.state, self.view = window.state, window.page_of(DrawingDocument.PAGE).sheet

    def pixel(self, point):
        place = QPointF(*self.state.current.outline.to_sheet(np.array(point, float)))
        return self.view.mapFromScene(self.view.box.mapViewToScene(place))

    def click(self, *points):
        for point in points:
            self.qtbot.mouseClick(self.view.viewport(), LEFT, pos=self.pixel(point))

    def drag(self, start, end):
        self.qtbot.mousePress(self.view.viewport(), LEFT, pos=self.pixel(start))
        self.qtbot.wait(20)
        self.qtbot.mouseMove(self.view.viewport(), self.pixel(end))
        self.qtbot.mouseRelease(self.view.viewport(), LEFT, pos=self.pixel(end))
        self.settle()

    def press(self, *keys):
        for key in keys:
            focused = QApplication.focusWidget() or self.window
            (self.qtbot.keyClicks if isinstance(key, str) else self.qtbot.keyClick)(focused, key)
            self.settle()

    def choose(self, action, path):
        """Answers the file dialog that the action opens."""
        self.patch(QFileDialog, "exec", lambda _: 1)
        self.patch(QFileDialog, "selectedFiles", lambda _: [str(path)])
        self.patch(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
        action()
        self.settle()

    def answer(self, button):
        self.patch(QMessageBox, "exec", lambda _: getattr(QMessageBox.StandardButton, button))

    @property
    def counted(self):
        return sorted((item.label, round(item.box[0])) for item in self.state.current.counted)


@pytest.fixture
def person(qtbot, window, settle, monkeypatch, svg):
    """Who has boxed one pump, named it, and found the others."""
    person = Person(qtbot, window, settle, monkeypatch)
    window.state.set_threshold(1)
    window.state.open([svg(pumps())])
    settle()
    person.press("f")
    person.drag((-2, -2), (8, 9))
    person.press("r", "pump", KEY.Key_Return)
    return person


def obstacle(window):
    """Why the counts cannot be exported."""
    return window.page.exports()[0].obstacle


ALL = [("pump", x) for x in (0, 20, 40, 60)]


def test_a_boxed_symbol_is_counted_then_reviewed_by_key_and_undone(person, window):
    assert person.counted == ALL and window.page.items.likeness.isVisible()
    person.press("n", "a", "x", "r", "tap", KEY.Key_Return)
    reviewed = [("pump", 0), ("pump", 60), ("tap", 40)]
    assert person.counted == reviewed and window.page.items.heading.text() == "3 items, 2 accepted"
    window.page.items.likeness.slider.setValue(100)
    window.page.items.score.slider.setValue(99)
    window.page.items.score.slider.setValue(100)
    assert person.counted == reviewed
    for action, expected in ((window.commands.undo, ALL), (window.commands.redo, reviewed)):
        for _ in range(3):
            action.trigger()
        assert person.counted == expected


def test_of_two_items_in_one_box_the_selected_one_stays_selected(person, window):
    for label, diagonal in (("tap", 0), ("pipe", 2)):
        window.page.reviewer.add_items(label, [[diagonal]])
        assert [(item.label, item.box) for item in window.page.reviewer.items] == [(label, (0, 0, 6, 3))]


def test_clicked_strokes_become_an_item_and_a_box_or_layers_limit_the_count(person, window):
    person.press("f")
    person.click((30, -20))
    window.page.inspector.add.click()
    assert person.counted == [*ALL, ("symbol 1", -10)]
    person.press("x", "l")
    person.view.fit()
    person.drag((15, -10), (80, 20))
    assert person.counted == ALL[1:]
    window.page.layers.layers.findItems(MARKUP, Qt.MatchFlag.MatchExactly)[0].setCheckState(
        Qt.CheckState.Unchecked
    )
    person.settle()
    assert person.counted == ALL[1:3]


def test_measures_snap_and_one_known_length_sets_the_scale(person, window):
    person.press("d")
    person.click((-9.6, -20.3), (89.5, -19.7))
    person.press(KEY.Key_Return)
    window.page.inspector.length.setValue(5)
    window.page.inspector.scale.click()
    person.press("m")
    person.click((-10, -20), (90, -20), (70, 20))
    person.press(KEY.Key_Backspace)
    person.click((90, 30), (-10, -20))
    assert [row.texts for row in window.page.measures.measures.rows] == [
        ("Distance 1", "5.000 m"),
        ("Area 2", "6.250 m²"),
    ]
    window.page.inspector.unit.setFocus()
    person.press("ft")  # F is also a tool's key
    assert window.page.inspector.unit.currentText() == "ft"


def test_examples_are_used_on_the_next_drawing_and_all_counts_are_exported(
    person, window, svg, tmp_path, export
):
    person.choose(window.page.examples.save.click, tmp_path / "pumps.json")
    window.state.open([svg(pumps((5, 45)) + '<path d="M20 9l12 6v-6l-12 6zm6 3v8l4 2"/>', name="next.svg")])
    person.settle()
    person.choose(window.page.examples.load.click, tmp_path / "pumps.json")
    assert len(person.counted) == 3
    window.page.examples.same_size.click()
    person.settle()
    person.press("n", "x")
    export("Counts of all open drawings", tmp_path / "all.csv")
    assert [
        row["count"] for row in csv.DictReader((tmp_path / "all.csv").read_text("utf-8-sig").splitlines())
    ] == [
        "4",
        "1",
    ]
    export("Marked copy", tmp_path / "marked.dxf")
    assert "RENDSCOPE_pump" in rendscope.read(tmp_path / "marked.dxf").layers
    export("Marked copy", tmp_path / "drawing.svg")
    assert "would replace an input" in window.banner.text.text()


def test_a_count_that_was_cut_short_says_so_and_cannot_be_exported(person, window):
    window.page.reviewer.set_same_size(0, True)
    window.commands.cancel.trigger()
    assert "did not finish" in window.page.items.note.text() and "did not finish" in obstacle(window)
    window.page.analysis.detect.trigger()
    person.settle()
    assert person.counted == ALL and not obstacle(window)


def test_a_blocks_placements_can_be_counted_as_items(window, settle, svg):
    uses = "".join(f'<use href="#tree" x="{x}"/>' for x in (0, 9, 18))
    window.state.set_threshold(1)
    window.state.open([svg(f'<defs><path id="tree" d="M0 0l2 5l2 -5"/></defs>{uses}')])
    settle()
    assert [row.texts for row in window.page.blocks.blocks.rows] == [("tree", "3")]
    window.page.blocks.blocks.selectRow(0)
    window.page.blocks.count.click()
    assert window.state.current.shown.counts == {"tree": 3}


def test_closing_asks_and_the_workspace_brings_back_reviews_layout_and_cameras(person, window, svg, tmp_path):
    person.press("n", "x")
    window.page.space.camera.orbit(25, 10)
    page, views = window.page, window.page.panes[0].parentWidget()
    views.setSizes([300, 700])
    window.state.set_stage("block2")
    before = person.counted, views.sizes(), [view.viewpoint() for view in window.page.views]
    person.answer("Cancel")
    assert not window.close() and window.windowTitle().startswith("•")
    person.answer("Save")
    person.choose(window.commands.close_all.trigger, tmp_path / "job.rendscope")
    assert window.start.isVisible()
    window.state.set_stage("source")
    window.state.set_threshold(0.2)
    views.setSizes([700, 300])
    page.space.fit()
    window.state.open([tmp_path / "job.rendscope"])
    person.settle()
    assert (person.counted, views.sizes(), window.state.stage) == (*before[:2], "block2")
    assert [view.viewpoint() for view in window.page.views] == [pytest.approx(each) for each in before[2]]
    assert not window.session.unsaved and not window.banner.isVisible()


def test_a_file_that_changed_or_was_away_keeps_the_review_that_fits(person, window, svg, tmp_path):
    person.press("n", "x", "x")
    person.choose(window.commands.save.trigger, tmp_path / "job.rendscope")
    (tmp_path / "drawing.svg").unlink()
    window.state.open([tmp_path / "job.rendscope"])
    person.settle()
    assert "no such file" in window.banner.text.text() and window.session.save(tmp_path / "job.rendscope")
    window.state.open([svg(pumps((0, 25, 40)))])
    person.settle()
    assert "has changed since it was reviewed; 1 of 2 choices" in window.banner.text.text()
    assert person.counted == [("pump", 25), ("pump", 40)]


def test_a_strangers_workspace_opens_files_outside_its_folder_only_with_consent(person, window, tmp_path):
    person.press("n", "x")
    window.session.save(own := tmp_path / "own.rendscope")
    saved, path = json.loads(own.read_text()), tmp_path / "inbox" / "job.rendscope"
    saved["files"][0]["path"] = ["../drawing.svg", str(tmp_path / "drawing.svg")]
    path.parent.mkdir()
    path.write_text(json.dumps(saved))
    for answer, workspace, documents in (("Cancel", own, 1), ("No", path, 0), ("Yes", path, 1)):
        person.answer(answer)
        window.state.open([path])
        person.settle()
        assert (window.session.path, len(window.state.documents)) == (workspace, documents)
        assert window.session.save(workspace)  # which must not lose the work on what was left out
    assert person.counted == ALL[1:]


CRASH = """
import sys, time
from pathlib import Path
from rendscope_app.shell.launch import scratch_window, wait_for_jobs

with scratch_window(folder=(folder := Path(sys.argv[1]))) as window:
    window.state.kinds[0].analysis = lambda document: None
    window.state.open([folder / "drawing.svg"])
    wait_for_jobs(window)
    window.page.reviewer.add_items("pump", [range(6)])
    while not list(folder.glob("recovery/*.rendscope")):
        wait_for_jobs(window)
        time.sleep(0.02)
    print(flush=True)
    sys.stdin.read()
"""


def test_unsaved_work_comes_back_after_a_crash_but_not_from_a_running_window(window, settle, svg, tmp_path):
    svg(pumps())
    with subprocess.Popen(
        [sys.executable, "-c", CRASH, tmp_path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        assert other.stdout.readline()
        window.session.recover()
        assert not window.state.documents
        other.kill()
    (tmp_path / "drawing.svg").unlink()  # as on a drive that is not back yet
    window.session.recover()
    settle()
    assert window.session.unsaved
    window.state.open([svg(pumps())])
    settle()
    assert window.state.current.shown.counts["pump"] == 1 and window.session.unsaved
    window.session.end()
    assert not list(tmp_path.glob("recovery/*"))


def test_a_workspace_keeps_corrections_to_views(window, settle, sample, tmp_path):
    window.state.open([sample["aeroplane"] / "front.png", sample["aeroplane"] / "top.png"])
    settle()
    window.page.stepper.choose_figure(1)
    window.page.stepper.set_pose(window.page.stepper.pose._replace(flip=True))
    assert window.session.unsaved and window.session.save(tmp_path / "job.rendscope")
    window.state.open([tmp_path / "job.rendscope"])
    settle()
    assert window.page.stepper.result.solution.poses[1].flip and not window.session.unsaved


def test_nonsense_in_a_workspaces_layout_costs_only_the_layout(person, window, tmp_path):
    window.session.save(path := tmp_path / "job.rendscope")
    saved = json.loads(path.read_text())
    saved["window"] |= {"pages": {"drawings": {"views": ["wide"], "tab": "x"}}, "unit": "ell", "current": 9}
    saved["files"][0]["view"] = {"cameras": [[float("nan")] * 4, None]}
    path.write_text(json.dumps(saved))
    window.state.open([path])
    person.settle()
    assert person.counted == ALL


def test_names_stay_text(person, window):
    person.patch(QInputDialog, "getText", lambda *_, text: (MARKUP, True))
    person.press("n", KEY.Key_F2)
    assert (
        window.page.inspector.title.text() == MARKUP and window.page.items.counts.item(0, 0).text() == MARKUP
    )
    window.state.select(Pick("curve", len(window.state.current.outline.drawing.ink) - 1))
    assert MARKUP in window.page.inspector.facts.toPlainText()
    rich = [each for each in window.findChildren(QLabel) if each.textFormat() != Qt.TextFormat.PlainText]
    assert not any(MARKUP in each.text() for each in rich)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have file dialogs of their own")
def test_names_stay_text_in_questions_even_in_qts_own(person, window, tmp_path):
    (tmp_path / "<b>old.csv").touch()
    asked = []

    def answer():
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QMessageBox):
            asked.append(dialog.textFormat())
            dialog.reject()
        else:
            dialog.findChild(QLineEdit, "fileNameEdit").setText("<b>old.csv")
            QTimer.singleShot(0, answer)
            dialog.accept()
            dialog.reject()

    person.patch(ExportDialog, "exec", lambda _: 1)
    for action in (window.commands.export, window.commands.close):
        QTimer.singleShot(0, answer)
        action.trigger()
    assert asked == [Qt.TextFormat.PlainText] * 2 and window.state.documents


def test_teaching_makes_a_model_with_the_new_class_and_uses_it(person, window, tmp_path, in_process):
    from rendscope.training.drawings import teaching

    person.patch(teaching, "DEFAULT_TEACHING_STEPS", 2)
    person.patch(teaching, "_REMEMBERED_PLANS", 1)
    person.choose(window.page.teach.trigger, tmp_path / "own.safetensors")
    assert window.page.analysis.models.currentText() == "own.safetensors"
    assert {"pump", "door"} <= set(window.state.current.results.analysis.classes) and person.counted == ALL


def test_a_name_typed_while_strokes_are_still_picked_goes_to_them(person, window, qtbot):
    release, finder = threading.Event(), window.state.current.takeoff.finder
    curves_in = finder.curves_in
    person.patch(finder, "curves_in", lambda *arguments: release.wait(30) and curves_in(*arguments))
    person.press("n", "f")
    person.view.fit()
    person.settle, settle = lambda: None, person.settle
    person.drag((-12, -22), (92, 32))
    person.press("r", "bank")
    release.set()
    person.press(KEY.Key_Return)
    settle()
    review = window.state.current.takeoff.review
    assert not review.choices
    assert [example.label for example in review.examples] == ["pump", "bank"]


def test_an_analysis_that_was_cancelled_cannot_be_exported(person, window):
    window.page.analysis.detect.trigger()
    window.commands.cancel.trigger()
    assert "has not run" in obstacle(window)


def test_the_window_the_command_and_the_api_count_alike(window, settle, data, tmp_path, capsys):
    window.state.open([plan := data / "labelled-plans/three-bed-flat.dxf"])
    settle()
    window.state.set_threshold(0.3)
    assert len(window.state.current.counted) == len(rendscope.detect(plan, threshold=0.3))
    window.state.set_class(window.state.current.shown.items[0].label, False)
    window.page.reviewer.step(1)
    window.page.reviewer.reject()
    window.page.reviewer.relabel("own")
    window.session.save(job := tmp_path / "job.rendscope")
    shown = Counter(item.label for item in window.state.current.counted)
    assert main(["export", str(job), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["counts"] == shown
    workspace = rendscope.Workspace.load(job)
    takeoff = workspace.drawings[0].open()[0]
    takeoff.run(workspace.model, workspace.likeness)
    assert Counter(item.label for item in takeoff.counted(workspace.threshold)) == shown


def test_a_class_keeps_its_colour_whatever_came_before(person, window):
    window.page.reviewer.add_items("wall", [[len(window.state.current.takeoff.boxes) - 1]])
    assert window.state.current.shown.colours == {
        name: rendscope.class_colour(name) for name in ("pump", "wall")
    }


@pytest.mark.parametrize(("answer", "label"), [("Yes", "mine"), ("No", "other")])
def test_saving_takes_in_what_was_saved_elsewhere_and_asks_where_they_disagree(
    person, window, tmp_path, answer, label
):
    window.session.save(job := tmp_path / "job.rendscope")
    other = rendscope.Workspace.load(job).drawings[0].open()[0]
    other.copies = other.search(0.9, None)
    other.accept(other.items()[:1], "other")
    other.reject(other.items()[-1:])
    rendscope.Workspace.of(other, threshold=1.0).save(job)
    person.press("n", "r", "mine", KEY.Key_Return, "n", "x")
    before = job.read_bytes()
    person.answer("Cancel")
    window.commands.save.trigger()
    assert job.read_bytes() == before and window.session.unsaved
    person.answer(answer)
    window.commands.save.trigger()
    person.settle()
    assert person.counted == [(label, 0), ("pump", 40)] and not window.session.unsaved
    assert len(rendscope.Workspace.load(job).drawings[0].review["choices"]) == 3


def test_corrections_to_a_view_that_is_away_outlast_saving(window, settle, sample, tmp_path):
    folder, job = shutil.copytree(sample["aeroplane"], tmp_path / "views"), tmp_path / "job.rendscope"
    window.state.open([folder])
    settle()
    figure = [each.page.path.name for each in window.page.stepper.document.drawings.figures].index("top.png")
    window.page.stepper.choose_figure(figure)
    window.page.stepper.set_pose(flipped := window.page.stepper.pose._replace(flip=True))
    for old, new in (("top.png", "top.away"), ("top.away", "top.png")):
        assert window.session.save(job)
        (folder / old).rename(folder / new)
        window.state.open([job])
        settle()
    assert window.page.stepper.result.solution.poses[figure] == flipped


def test_a_missing_external_reference_is_named_in_the_window_and_in_its_json(
    window, settle, tmp_path, export
):
    document = ezdxf.new()
    document.add_xref_def("doors.dxf", "doors")
    document.modelspace().add_blockref("doors", (0, 0))
    document.modelspace().add_line((0, 0), (9, 0))
    document.saveas(tmp_path / "host.dxf")
    window.state.open([tmp_path / "host.dxf"])
    settle()
    assert "left out external reference doors.dxf" in window.banner.text.text()
    assert "doors.dxf" in window.page.items.note.text()
    export("Items", tmp_path / "items.json")
    assert "doors.dxf" in json.loads((tmp_path / "items.json").read_text())["left_out"][0]["what"]


def test_symbols_on_a_scan_are_marked_counted_saved_and_exported(
    qtbot, window, settle, monkeypatch, tmp_path, export, capsys
):
    Image.new("L", (400, 300), 200).save(scan := tmp_path / "scan.pdf", resolution=72)
    window.state.open([scan], "drawing")
    settle()
    person = Person(qtbot, window, settle, monkeypatch)
    person.press("f")
    person.drag((50, 50), (90, 80))
    person.press("r", "lamp", KEY.Key_Return)
    for x in (150, 250):
        person.drag((x, 50), (x + 40, 80))
        person.press(KEY.Key_Return)
    person.press("v", "n", "x")
    assert person.counted == [("lamp", pytest.approx(x, abs=1)) for x in (150, 250)]
    window.page.review.all.trigger()
    window.grab()
    window.session.save(job := tmp_path / "job.rendscope")
    export("Marked copy", tmp_path / "marked.svg")
    assert "2 × lamp" in (tmp_path / "marked.svg").read_text("utf-8")
    assert main(["export", str(job), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["counts"] == {"lamp": 2}
    with pytest.raises(rendscope.RendscopeError, match="nothing to teach"):
        rendscope.teach([window.state.current.takeoff], tmp_path / "own.safetensors")
