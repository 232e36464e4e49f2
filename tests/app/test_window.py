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
from rendscope_app.picking import pick_at
from rendscope_app.selection import Pick
from rendscope_app.stages import Layer
from rendscope_app.theme import rgb
from rendscope_app.views.space_scenes import lifted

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
    view = window.panes.sheet
    qtbot.mouseClick(view.viewport(), LEFT, pos=view.mapFromScene(view.box.mapViewToScene(QPointF(*point))))


def go_to(qtbot, window, title):
    qtbot.mouseClick(
        next(button for button in window.timeline.buttons.buttons() if button.text() == title), LEFT
    )


@pytest.fixture
def held(monkeypatch, in_process):
    """Holds the analysis at its start until released. `stopped` is set if it was then interrupted."""
    release, stopped, analyse = threading.Event(), threading.Event(), rendscope.analyse

    def slow(*arguments, **options):
        release.wait(60)
        try:
            return analyse(*arguments, **options)
        except Exception:
            stopped.set()
            raise

    monkeypatch.setattr(rendscope, "analyse", slow, raising=False)
    yield release, stopped
    release.set()


def test_one_click_on_a_sample_gives_its_detections(qtbot, window, settle, house):
    assert window.welcome.isVisible()
    qtbot.mouseClick(next(card for card in window.welcome.cards if card.text() == "house.svg"), LEFT)
    settle()
    assert not window.welcome.isVisible()
    assert window.results.model.rowCount() == sum(d.score >= 0.5 for d in house.detections) > 25


def test_clicking_a_row_selects_in_both_views_and_zooms(qtbot, window, state):
    views, table = window.panes.views, window.results.table
    assert [pixels_of(view, window.theme.selected) for view in views] == [0, 0]
    qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(2, 0)).center())
    assert state.selection == Pick("detection", 2)
    assert all(pixels_of(view, window.theme.selected) > 50 for view in views)
    seen = window.panes.sheet.box.viewRect()
    assert seen.width() < 0.8 and all(seen.contains(*corner) for corner in state.shown.boxes[2])
    assert window.inspector.title.text() == state.results.analysis.detections[2].label


def test_clicking_in_either_view_selects_the_row(qtbot, window, state):
    first, second = np.argsort(np.ptp(state.shown.boxes, axis=1).prod(1))[-2:]
    click_sheet(qtbot, window, state.shown.boxes[first].mean(0))
    assert window.results.table.currentIndex().row() == first
    space = window.panes.space
    pixel = space.to_screen(lifted(state.shown.boxes[second].mean(0), space.cards.positions[:, 2].max()))
    qtbot.mouseClick(space.canvas.native, LEFT, pos=QPoint(*pixel.astype(int)))
    assert state.selection == Pick("detection", second)
    assert window.results.table.currentIndex().row() == second


def test_a_fragment_shows_its_weights_and_a_node_its_neighbours(qtbot, window, state):
    go_to(qtbot, window, "Fragments")
    fragments = state.results.sheet.fragments
    row = fragments.starts[state.results.sheet.graph.edges.length.argmax()] + 2
    state.select(Pick("fragment", row), zoom=True)
    state.select(None)
    click_sheet(qtbot, window, state.results.fragments[row])
    assert state.selection == Pick("fragment", row)
    node, weight = fragments.nodes[row, 0], fragments.weights[row, 0]
    assert f"{weight:.2f} × node {node}" in window.inspector.facts.toPlainText()
    click_sheet(qtbot, window, state.results.nodes[node])
    assert state.selection == Pick("node", node)
    assert np.array_equal(state.highlight.reaches, state.results.fragments[fragments.neighbours[node]])
    qtbot.mouseClick(window.panes.modes.button(1), LEFT)
    assert len(window.panes.space.selected_dots.positions) == 18


@pytest.mark.parametrize("y", [25, 35], ids=["as drawn", "mirrored"])
def test_a_region_is_tinted_and_a_click_inside_picks_it(window, settle, svg, y):
    window.state.open([svg(f'<rect width="100" height="60"/><circle cx="70" cy="{y}" r="20"/>')])
    settle()
    window.state.set_stage("hypergraph")
    inside = QPointF(*window.state.outline.to_sheet(np.array([20, 20])))
    assert sum(tint.path().contains(inside) for tint in window.panes.sheet.layers[Layer.REGIONS][1]) == 1
    document, nodes = window.state.current, []
    for point in ([20, 20], [70, 32], [-10, 20]):
        pick = pick_at(
            document, {Layer.REGIONS}, window.state.shown, document.outline.to_sheet(np.array(point)), 0.001
        )
        nodes.append(pick and len(window.state.describe(pick).nodes))
    assert nodes == [8, 4, None]


def test_the_stack_shows_each_sheet_over_its_card(window, state):
    state.set_stage("source")
    assert pixels_of(window.panes.space, window.theme.ink) > 300


def test_every_stage_and_colouring_looks_different(qtbot, window, state):
    pictures = set()
    for button in window.timeline.buttons.buttons():
        qtbot.mouseClick(button, LEFT)
        pictures.add(bytes(window.panes.sheet.grab().toImage().constBits()))
    for colouring in ("Layer", "Curve type"):
        window.sidebar.colouring.setCurrentText(colouring)
        pictures.add(bytes(window.panes.sheet.grab().toImage().constBits()))
    assert len(pictures) == 9 + 2


def test_threshold_and_class_ticks_filter_at_once(window, state):
    detections = state.results.analysis.detections
    window.results.slider.setValue(99)
    assert window.results.model.rowCount() == sum(d.score >= 0.99 for d in detections)
    window.results.slider.setValue(5)
    window.results.counts.findItems("door", Qt.MatchFlag.MatchEndsWith)[0].setCheckState(
        Qt.CheckState.Unchecked
    )
    assert window.results.model.rowCount() == sum(d.label != "door" for d in detections) < len(detections)
    assert "door" not in window.panes.sheet.layers[Layer.DETECTIONS][1][-1].captions


def test_file_shows_before_the_network_runs_and_the_job_can_be_cancelled(qtbot, window, settle, sample, held):
    release, stopped = held
    window.state.open([sample["studio"]])
    qtbot.waitUntil(lambda: window.state.outline is not None, timeout=30_000)
    assert pixels_of(window.panes.sheet, window.theme.ink) > 200 and window.timeline.progress.isVisible()
    qtbot.mouseClick(window.timeline.progress.cancel, LEFT)
    assert not window.timeline.progress.isVisible() and "Cancelled" in window.results.note.text()
    release.set()
    qtbot.waitUntil(stopped.is_set, timeout=30_000)
    assert window.state.results is None and not window.banner.isVisible()
    window.commands.detect.trigger()
    settle()
    assert window.results.model.rowCount() > 30


def test_results_go_to_their_own_file(qtbot, window, settle, sample, svg, held):
    window.state.open([sample["house"], svg('<line x2="1"/>')])
    qtbot.waitUntil(lambda: all(document.outline for document in window.state.documents), timeout=30_000)
    window.sidebar.files.setCurrentRow(1)
    held[0].set()
    settle()
    assert (len(window.state.results.nodes), window.results.model.rowCount()) == (2, 0)
    window.commands.close.trigger()
    assert window.results.model.rowCount() > 25
    window.commands.close.trigger()
    assert window.welcome.isVisible()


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
        assert window.state.results.analysis.drawing is window.state.outline.drawing
        return len(window.state.results.nodes)

    assert (nodes('<path d="M0 0H9V9"/>'), nodes('<path d="M0 0H9V9H0"/>')) == (3, 4)
    monkeypatch.setattr("rendscope_app.opening._analyse", print)
    assert nodes('<path d="M0 0H9V9"/>') == 3


def test_choosing_a_model_runs_it(qtbot, window, settle, state):
    qtbot.keyClick(window.commands.models, Qt.Key.Key_Down)
    settle()
    assert "window2" in state.results.analysis.classes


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


def test_a_figure_is_the_view_enlarged(window, settle, state, tmp_path):
    for view in window.views:
        window.dialogs.write_figure(view, tmp_path / "figure.png", 1644)
        settle()
        # The view lies 14 from the left and 37 from the top of a figure 548 wide.
        figure = Image.open(tmp_path / "figure.png").crop(
            (42, 111, 1602, 111 + 1560 * view.height() // view.width())
        )
        shown = ImageQt.fromqpixmap(view.grab())
        small = (
            np.ravel(each.convert("L").resize((40, 40), Image.Resampling.BOX)) for each in (figure, shown)
        )
        assert np.corrcoef(*small)[0, 1] > 0.9
