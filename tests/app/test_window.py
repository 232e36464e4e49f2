import os
import subprocess
import sys
import threading

import numpy as np
import pytest
from PIL import Image, ImageQt
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFileDialog

import rendscope
from rendscope_app.kinds.drawing.layers import pick_at
from rendscope_app.model.selection import Pick
from rendscope_app.ui.theme import rgb

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def state(window, settle, sample):
    window.state.open([sample["house"]])
    settle()
    return window.state


def pixels_of(widget, colour):
    image = np.asarray(ImageQt.fromqpixmap(widget.grab()).convert("RGB")) / 255
    return (abs(image - rgb(colour)).max(2) < 0.03).sum()


def click_sheet(qtbot, window, point):
    view = window.page.sheet
    qtbot.mouseClick(view.viewport(), LEFT, pos=view.mapFromScene(view.box.mapViewToScene(QPointF(*point))))


def go_to(qtbot, window, title):
    qtbot.mouseClick(
        next(button for button in window.page.timeline.buttons.buttons() if button.text() == title), LEFT
    )


@pytest.fixture
def held(monkeypatch, in_process):
    """Holds the analysis at its start until released. `stopped` is set if it was then interrupted."""
    release, stopped, analyse = threading.Event(), threading.Event(), rendscope.analyse_without

    def slow(*arguments, **options):
        release.wait(60)
        try:
            return analyse(*arguments, **options)
        except Exception:
            stopped.set()
            raise

    monkeypatch.setattr(rendscope, "analyse_without", slow, raising=False)
    yield release, stopped
    release.set()


def test_one_click_on_a_sample_gives_its_detections(qtbot, window, settle, house):
    assert window.start.isVisible()
    qtbot.mouseClick(window.start.cards["house.svg"], LEFT)
    settle()
    assert not window.start.isVisible()
    assert window.page.items.model.rowCount() == sum(d.score >= 0.5 for d in house.detections) > 25


def test_clicking_a_row_selects_in_both_views_and_zooms(qtbot, window, state):
    views, table = window.page.views, window.page.items.table
    assert [pixels_of(view, window.theme.selected) for view in views] == [0, 0]
    qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(2, 0)).center())
    assert state.selection == Pick("item", 2)
    assert all(pixels_of(view, window.theme.selected) > 20 for view in views)
    seen = window.page.sheet.box.viewRect()
    assert seen.width() < 0.8 and all(seen.contains(*corner) for corner in state.current.shown.boxes[2])
    assert window.page.inspector.title.text() == state.current.results.analysis.detections[2].label


def test_clicking_in_either_view_selects_the_row(qtbot, window, state):
    first, second = np.argsort(np.ptp(state.current.shown.boxes, axis=1).prod(1))[-2:]
    click_sheet(qtbot, window, state.current.shown.boxes[first].mean(0))
    assert window.page.items.table.currentIndex().row() == first
    state.select(None)
    (space := window.page.space).rebuild()
    pixel = space.to_screen(space.stack.lifted(state.current.shown.boxes[second].mean(0)))
    qtbot.mouseClick(space.canvas.native, LEFT, pos=QPoint(*pixel.astype(int)))
    assert state.selection == Pick("item", second)
    assert window.page.items.table.currentIndex().row() == second


def test_a_fragment_shows_its_weights_and_a_node_its_neighbours(qtbot, window, state):
    go_to(qtbot, window, "Fragments")
    fragments = state.current.results.sheet.fragments
    row = fragments.starts[state.current.results.sheet.graph.edges.length.argmax()] + 2
    state.select(Pick("fragment", row), zoom=True)
    state.select(None)
    click_sheet(qtbot, window, state.current.results.fragments[row])
    assert state.selection == Pick("fragment", row)
    node, weight = fragments.nodes[row, 0], fragments.weights[row, 0]
    assert f"{weight:.2f} × node {node}" in window.page.inspector.facts.toPlainText()
    click_sheet(qtbot, window, state.current.results.nodes[node])
    assert state.selection == Pick("node", node)
    assert np.array_equal(
        state.described.reaches, state.current.results.fragments[fragments.neighbours[node]]
    )
    qtbot.mouseClick(window.page.modes.button(1), LEFT)
    assert len(window.page.space.selected_dots.positions) == 18


@pytest.mark.parametrize("y", [25, 35], ids=["as drawn", "mirrored"])
def test_a_region_is_tinted_and_a_click_inside_picks_it(window, settle, svg, y):
    window.state.open([svg(f'<rect width="100" height="60"/><circle cx="70" cy="{y}" r="20"/>')])
    settle()
    window.state.set_stage("hypergraph")
    inside = QPointF(*window.state.current.outline.to_sheet(np.array([20, 20])))
    assert sum(tint.path().contains(inside) for tint in window.page.sheet.groups["REGIONS"]) == 1
    document, nodes = window.state.current, []
    for point in ([20, 20], [70, 32], [-10, 20]):
        pick = pick_at(document, document.outline.to_sheet(np.array(point)), 0.001)
        nodes.append(pick and len(window.state.describe(pick).nodes))
    assert nodes == [8, 4, None]


def test_the_stack_shows_each_sheet_over_its_card(window, state):
    state.set_stage("source")
    assert pixels_of(window.page.space, window.theme.ink) > 300


def test_every_stage_and_colouring_looks_different(qtbot, window, state):
    pictures = set()
    for button in window.page.timeline.buttons.buttons():
        qtbot.mouseClick(button, LEFT)
        pictures.add(bytes(window.page.sheet.grab().toImage().constBits()))
    for colouring in ("Layer", "Curve type"):
        window.page.layers.colouring.textActivated.emit(colouring)
        pictures.add(bytes(window.page.sheet.grab().toImage().constBits()))
    assert len(pictures) == 4 + state.blocks + 2


def test_threshold_and_class_ticks_filter_at_once(window, state):
    detections = state.current.results.analysis.detections
    window.page.items.score.slider.setValue(99)
    assert window.page.items.model.rowCount() == sum(d.score >= 0.99 for d in detections)
    window.page.items.score.slider.setValue(5)
    window.page.items.counts.findItems("door", Qt.MatchFlag.MatchEndsWith)[0].setCheckState(
        Qt.CheckState.Unchecked
    )
    assert window.page.items.model.rowCount() == sum(d.label != "door" for d in detections) < len(detections)
    assert "door" not in window.page.sheet.groups["DETECTIONS"][-1].captions


def test_file_shows_before_the_network_runs_and_the_job_can_be_cancelled(qtbot, window, settle, sample, held):
    release, stopped = held
    window.state.open([sample["studio"]])
    qtbot.waitUntil(lambda: window.state.current.loaded and window.progress.isVisible(), timeout=30_000)
    assert pixels_of(window.page.sheet, window.theme.ink) > 200 and window.progress.isVisible()
    qtbot.mouseClick(window.progress.cancel, LEFT)
    assert not window.progress.isVisible() and "Cancelled" in window.page.items.note.text()
    release.set()
    qtbot.waitUntil(stopped.is_set, timeout=30_000)
    assert window.state.current.results is None and not window.banner.isVisible()
    window.page.analysis.detect.trigger()
    settle()
    assert window.page.items.model.rowCount() > 30


def test_results_go_to_their_own_file(qtbot, window, settle, sample, svg, held):
    window.state.open([sample["house"], svg('<line x2="1"/>')])
    qtbot.waitUntil(lambda: all(document.loaded for document in window.state.documents), timeout=30_000)
    window.tabs.setCurrentIndex(1)
    held[0].set()
    settle()
    assert (len(window.state.current.results.nodes), window.page.items.model.rowCount()) == (2, 0)
    window.commands.close.trigger()
    assert window.page.items.model.rowCount() > 25
    window.commands.close.trigger()
    assert window.start.isVisible()


def test_dropped_bad_files_are_named_and_the_others_stay(window, settle, state, tmp_path, svg):
    (tmp_path / "<b>empty.dxf").touch()
    data = QMimeData()
    data.setUrls(
        [
            QUrl.fromLocalFile(path)
            for path in (tmp_path / "<b>empty.dxf", tmp_path / "gone.svg", svg("<text>a</text>"))
        ]
    )
    window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
    )
    settle()
    assert window.banner.isVisible() and window.banner.text.textFormat() == Qt.TextFormat.PlainText
    assert window.banner.text.text().splitlines() == [
        "<b>empty.dxf: the file is empty",
        "gone.svg: no such file or directory",
    ]
    assert [document.path.name for document in state.documents] == ["house.svg", "drawing.svg"]
    assert state.documents[0].results is not None


def test_dialog_then_recent_list(window, settle, svg, monkeypatch):
    path = svg('<circle r="1"/>')
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(path)], ""))
    window.commands.open.trigger()
    settle()
    window.commands.close.trigger()
    window.commands.recent.aboutToShow.emit()
    window.commands.recent.actions()[0].trigger()
    settle()
    assert window.state.current.path == path


def test_a_drawing_seen_before_needs_no_analysis_unless_it_changed(cache, window, settle, svg, monkeypatch):
    def nodes(body):
        window.state.close_all()
        window.state.open([svg(body)])
        settle()
        assert window.state.current.results.analysis.drawing is window.state.current.outline.drawing
        return len(window.state.current.results.nodes)

    assert (nodes('<path d="M0 0H9V9"/>'), nodes('<path d="M0 0H9V9H0"/>')) == (3, 4)
    monkeypatch.setattr("rendscope_app.kinds.drawing.tasks._analyse", print)
    assert nodes('<path d="M0 0H9V9"/>') == 3


def test_choosing_a_model_runs_it(qtbot, window, settle, state):
    qtbot.keyClick(window.page.analysis.models, Qt.Key.Key_Down)
    settle()
    assert "window2" in state.current.results.analysis.classes


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize(
    ("setting", "package"), [({}, "xvfb"), ({"QT_QPA_PLATFORM": "gone"}, "libxcb-cursor0")]
)
def test_a_missing_display_or_library_gets_one_sentence_that_says_what_to_install(setting, package):
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name} | setting
    done = subprocess.run(
        [sys.executable, "-m", "rendscope_app"], env=environment, capture_output=True, text=True, timeout=120
    )
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and "install" in line and package in line


def test_a_figure_is_the_view_enlarged(window, export, state, tmp_path):
    for view in window.page.views:
        export(f"Figure: {view.accessibleName()}", tmp_path / "figure.png", 1644)
        # The view lies 14 from the left and 37 from the top of a figure 548 wide.
        figure = Image.open(tmp_path / "figure.png").crop(
            (42, 111, 1602, 111 + 1560 * view.height() // view.width())
        )
        shown = ImageQt.fromqpixmap(view.grab())
        small = (
            np.ravel(each.convert("L").resize((40, 40), Image.Resampling.BOX)) for each in (figure, shown)
        )
        assert np.corrcoef(*small)[0, 1] > 0.9
