"""A page fills the window under the tabs. Each kind of document has one, and so has each mode."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar

from PySide6.QtCore import QEvent, QObject, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QMenu, QSplitter, QToolBar, QWidget

from rendscope import WORKSPACE_SUFFIX
from rendscope_app.model.document import Redirect
from rendscope_app.model.exports import Export
from rendscope_app.model.selection import Pick
from rendscope_app.model.stages import LayerSpec
from rendscope_app.model.state import State
from rendscope_app.ui.choosing import ask_inputs
from rendscope_app.ui.figures import Plate, figure_export, plate_of
from rendscope_app.ui.opengl import NO_OPENGL, has_opengl
from rendscope_app.ui.theme import Theme
from rendscope_app.ui.widgets import (
    add_action,
    button,
    choice,
    column,
    label,
    legend,
    make,
    menu_button,
    row,
    splitter,
)

_PANEL_WIDTH = 350
_INSET_SHARES = 0.26, 0.37  # of the 3D view's width and height


def toolbar(name: str) -> QToolBar:
    return make(QToolBar, objectName=name, iconSize=QSize(16, 16))


class Pane(QFrame):
    """A view under a bar with its title, its legend and its controls."""

    def __init__(self, title: str, view: QWidget, *controls: QWidget) -> None:
        super().__init__()
        self.view, self.title, self.legend = view, label(title, "heading"), legend()
        bar = make(QFrame, objectName="paneBar")
        bar.setFixedHeight(32)
        self.title.setMinimumWidth(0)
        if fit := getattr(view, "fit", None):
            controls = *controls, button("Fit", fit, "Fit (Ctrl+0)", icon="maximize")
        row(bar, self.title, self.legend, None, *controls, margins=(10, 2, 4, 2), spacing=6)
        column(self, bar, view, spacing=0).setStretch(1, 1)
        self.setMinimumWidth(200)


class Page(QWidget):
    """The window's commands act on the page in sight, through these methods."""

    NAME: ClassVar[str] = ""  # in saved layouts, so it never changes
    # What the mouse and the keys do outside the menus.
    GESTURES: ClassVar[Mapping[str, str]] = {
        "Pan": "Drag, with any tool by the middle button, or the arrow keys",
        "Zoom": "Wheel",
        "Zoom to a thing": "Double click",
        "Select more": "Shift and click, or Shift and drag",
        "Turn the 3D view": "Drag, or the arrow keys",
    }
    left = Signal()  # a mode asks to go back to the documents

    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__()
        self.state, self.theme = state, theme
        self.menus: list[QMenu] = []  # the menu bar has them while the page is in sight
        self.views: list[Any] = []  # the 2D view first
        self.panels: dict[str, QWidget] = {}  # that can be hidden: "second view", "side panel", "timeline"
        self._splitters: dict[str, tuple[QSplitter, Sequence[int]]] = {}
        self.toolbar = toolbar("pageBar")
        self.toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

    @classmethod
    def preload(cls) -> None:
        """Import what is slow. This runs on another thread."""

    def add_menu(self, title: str) -> QMenu:
        self.menus.append(QMenu(title, self))
        return self.menus[-1]

    def split(self, name: str, *parts: QWidget, sizes: Sequence[int], vertical: bool = False) -> QSplitter:
        """A splitter whose sizes are saved under this name."""
        self._splitters[name] = splitter(*parts, sizes=sizes, vertical=vertical), sizes
        return self._splitters[name][0]

    def beside_panel(self, main: QWidget, panel: QWidget) -> None:
        """Fill the page under its toolbar. The side panel keeps its width when the window is resized."""
        self.panels["side panel"] = panel
        panel.setMinimumWidth(_PANEL_WIDTH - 50)
        (across := self.split("panel", main, panel, sizes=[900, _PANEL_WIDTH])).setStretchFactor(0, 1)
        column(self, self.toolbar, across, spacing=0).setStretch(1, 1)

    def record(self) -> dict[str, Any]:
        sizes = {name: widget.sizes() for name, (widget, _) in self._splitters.items()}
        return sizes | {"hidden": [name for name, panel in self.panels.items() if panel.isHidden()]}

    def restore(self, saved: Mapping[str, Any]) -> None:
        """Panels and splitters that `saved` does not name go back to their defaults."""
        for name, panel in self.panels.items():
            panel.setHidden(name in saved.get("hidden", ()))
        for name, (widget, usual) in self._splitters.items():
            sizes = [int(size) for size in saved.get(name, usual)]
            if self.isVisible() and sizes == list(usual) and name == "panel":
                sizes[0] = widget.width() - sizes[1]
            widget.setSizes(sizes if all(sizes) else usual)

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        for view in self.views:
            view.set_theme(theme)

    @property
    def busy(self) -> bool:
        """Whether a newer picture is on its way."""
        return any(view.behind for view in self.views)

    def enter(self, follow: bool) -> None:
        """A mode comes into sight, or another tab is chosen in it. With `follow` it takes up the current document."""

    def leave(self) -> None:
        """A mode goes out of sight."""

    def exports(self) -> list[Export]:
        return self.state.current.exports() if self.state.current and self.state.current.loaded else []

    @property
    def files(self) -> list[Path]:
        """The files that it shows besides the open documents. No export may replace them."""
        return []

    def choose_files(self) -> None:
        groups = {kind.TITLE: tuple(kind.SUFFIXES) for kind in self.state.kinds}
        groups["Workspaces"] = (WORKSPACE_SUFFIX,)
        everything = {"Everything that opens": sum(groups.values(), ())}
        self.state.open(ask_inputs(self, self.state, "Open", everything | groups))

    def dropped(self, paths: list[Path], at: QPoint) -> None:
        self.state.open(paths)

    def step_file(self, by: int) -> None:
        if current := self.state.current:
            documents = self.state.documents
            self.state.show(documents[(documents.index(current) + by) % len(documents)])

    def step(self, by: int) -> None:
        self.state.step_stage(by)

    def go_to(self, sample: int, step: int) -> None:
        """Show a step of a sample, if the page's timeline goes through samples."""

    def fit(self) -> None:
        for view in self.views:
            view.fit()

    def zoom_by(self, factor: float) -> None:
        if self.views:
            max(self.views, key=lambda view: (view.hasFocus(), view.width())).zoom_by(factor)

    def escape(self) -> None:
        self.state.select(None)

    def hover(self, pick: Pick | None, place: str = "") -> None:
        about = self.state.describe(pick)
        self.state.said.emit("   ·   ".join(filter(None, [place, about.line if about else ""])))


class SplitPage(Page):
    """A 2D and a 3D view beside a panel, under the page's tools and over its timeline."""

    SPACE: ClassVar[str]  # the 3D view as "module:Class", which is imported only where OpenGL works
    LAYERS: ClassVar[Sequence[LayerSpec]] = ()

    @classmethod
    def preload(cls) -> None:
        if has_opengl():
            resolve_name(cls.SPACE)

    def make_space(self, model: Any) -> Any:
        return resolve_name(self.SPACE)(model, self.theme) if has_opengl() else None

    def lay_out(
        self, flat: Pane, space: Pane | None, panel: QWidget, timeline: QWidget, flat_share: float
    ) -> None:
        """`flat_share` is the 2D view's share of the width. With 0, it is an inset in the 3D view."""
        self.panes = [flat, space] if space else [flat]
        self.views, self._inset = [pane.view for pane in self.panes], None
        self.panels = {"second view": space or _without_opengl(), "timeline": timeline}
        views: QWidget
        if space and not flat_share:
            self.panels["second view"], self._inset, views = flat, flat, space
            flat.setObjectName("inset")
            flat.setParent(space)
            space.installEventFilter(self)
        else:
            sizes = [round(10_000 * share) for share in (flat_share or 0.6, 1 - (flat_share or 0.6))]
            views = self.split("views", flat, self.panels["second view"], sizes=sizes)
        column(left := QWidget(), views, timeline, spacing=0).setStretch(0, 1)
        self.beside_panel(left, panel)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self._inset and isinstance(watched, QWidget):
            across, down = _INSET_SHARES
            width, height = max(240, round(across * watched.width())), round(down * watched.height())
            self._inset.setGeometry(8, watched.height() - height - 8, width, height)
        return False

    def add_switch(self, menu: QMenu, kind: str, title: str) -> QAction:
        """An action that takes the current file for another kind, and a choice among its other documents."""
        state, self.siblings = self.state, choice("Page")
        chooser = self.toolbar.insertWidget(self.toolbar.actions()[0], self.siblings)

        def switch() -> None:
            if document := state.current:
                is_first = document.address.numbers == (1,) and not document.pages
                state.redirect(document, Redirect(kind, () if is_first else document.address.numbers[:1]))

        def choose(number: int) -> None:
            if (document := state.current) and self.siblings.currentData() != list(document.address.numbers):
                view = {name: value for name, value in document.view.items() if name != "cameras"}
                state.redirect(document, Redirect(document.NAME, tuple(self.siblings.itemData(number)), view))

        def refresh() -> None:
            if (document := state.current) and document.loaded:
                self.siblings.clear()
                for text, numbers in document.siblings.items():
                    self.siblings.addItem(text, list(numbers))
                    if numbers == document.address.numbers:
                        self.siblings.setCurrentIndex(self.siblings.count() - 1)
                chooser.setVisible(self.siblings.count() > 1)
                action.setVisible(len(document.pages) < 2 and kind == state.kind_of(document.path, kind).NAME)

        self.toolbar.addAction(action := add_action(menu, title, switch, icon="repeat"))
        self.siblings.activated.connect(choose)
        state.content_changed.connect(refresh)
        return action

    def layers_button(self) -> QWidget:
        """A menu of the layers that can be switched."""
        self.show_menu, state = self.add_menu("&Show"), self.state
        titled = [layer for layer in self.LAYERS if layer.title]
        self._ticks = {
            each: add_action(self.show_menu, each.title, partial(self._tick, each)) for each in titled
        }
        for action in self._ticks.values():
            action.setCheckable(True)
        for signal in (state.look_changed, state.content_changed):
            signal.connect(self._show_ticks)
        return menu_button("Show", self.show_menu)

    def _tick(self, layer: LayerSpec) -> None:
        self.state.set_layer(layer.name, not self.state.shows(layer))

    def _show_ticks(self) -> None:
        has_results = bool(self.state.current and self.state.current.results)
        for layer, action in self._ticks.items():
            action.setChecked(self.state.shows(layer))
            action.setEnabled(has_results or not layer.needs_results)

    def legend_of(self, subject: Any) -> str:
        """The legend of the topmost layer in sight that has one."""
        return next((each.legend(subject) for each in self.state.from_top(self.LAYERS) if each.legend), "")

    def figure_legend(self, pane: Pane) -> str:
        return pane.legend.text()

    def exports(self) -> list[Export]:
        def plates(pane: Pane, width: int) -> list[Plate]:
            title = self.state.current.name if self.state.current else ""
            return [plate_of(pane.view, title, self.figure_legend(pane), width)]

        panes = [pane for pane in self.panes if pane.isVisible()]
        return super().exports() + [figure_export(p.view.accessibleName(), partial(plates, p)) for p in panes]


def _without_opengl() -> Pane:
    note = label(NO_OPENGL, "muted", wrap=True)
    note.setAlignment(Qt.AlignmentFlag.AlignCenter)
    note.setMargin(24)
    return Pane("3D", note)
