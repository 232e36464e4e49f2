"""The panels beside a part: what is shown, and the table of features."""

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QComboBox, QSlider, QTreeWidget, QTreeWidgetItem, QWidget

from rendscope.recognition.cuts import colour_of, like_features, millimetres
from rendscope_app.panels.files import FileList
from rendscope_app.panels.widgets import Check, CheckList, as_tip, column, label, make, row
from rendscope_app.parts.look import Choice, Look, Section
from rendscope_app.stages import Layer

_LAYERS = {
    Layer.ANNOTATION: "Edges",
    Layer.GRAPH: "Nodes and edges",
    Layer.REGIONS: "Surfaces (hyperedges)",
    Layer.FRAGMENTS: "Fragments",
    Layer.FEATURES: "PCA colours",
    Layer.DETECTIONS: "Machining features",
}
_FEATURES = Qt.ItemDataRole.UserRole


class PartSidebar(QWidget):
    def __init__(self, look: Look) -> None:
        super().__init__()
        self._look, state = look, look.state
        self.files, self.layers = FileList(state), CheckList("Show")
        self.see_through, self.flip = QCheckBox("See through"), QCheckBox("Keep the other side")
        self.axis = make(QComboBox, accessibleName="Section")
        self.axis.addItems(["None", "Across X", "Across Y", "Across Z"])
        self.place = make(QSlider, Qt.Orientation.Horizontal, maximum=1000, accessibleName="Section's place")
        self.place.setValue(500)
        self._where, self._about = label(name="muted"), label(name="muted", wrap=True)
        column(
            self,
            *(label("Files", "heading"), self.files, label("Show", "heading"), self.layers, self.see_through),
            *(row(None, label("Section", "heading"), self.axis), self.place, self._where, self.flip),
            *(None, self._about),
            margins=(10, 10, 10, 10),
        ).setStretchFactor(self.files, 2)
        self.layers.toggled.connect(lambda number, on: state.set_layer(list(_LAYERS)[number], on))
        self.see_through.toggled.connect(look.set_see_through)
        for signal in (self.axis.currentIndexChanged, self.place.valueChanged, self.flip.toggled):
            signal.connect(self._cut)
        look.changed.connect(self._refresh)

    def _cut(self) -> None:
        axis = self.axis.currentIndex() - 1
        # The side that faces the isometric view goes, unless the other is asked for.
        flipped = self.flip.isChecked() != (axis == 1)
        self._look.set_section(Section(axis, self.place.value() / 1000, flipped) if axis >= 0 else None)

    def _refresh(self) -> None:
        look, body = self._look, self._look.body
        self.layers.set_rows([Check(text, layer in look.state.layers) for layer, text in _LAYERS.items()])
        self.layers.setFixedHeight(self.layers.sizeHintForRow(0) * len(_LAYERS) + 6)
        for widget in (self.place, self._where, self.flip):
            widget.setVisible(look.section is not None)
        if body and look.section:
            axis, plane = look.section.axis, look.plane()
            self._where.setText(
                f"{'XYZ'[axis]} = {body.centre[axis] - body.side * plane[3] / plane[axis]:.2f} mm"
            )
        lines = []
        if body:
            sides = 2 * body.side * body.vertices.max(0)
            skipped = ", ".join(f"{count} × {what}" for what, count in body.part.skipped.items())
            lines = [f"{body.part.faces:,} faces", " × ".join(map(millimetres, sides)) + " mm"]
            lines += [f"Skipped: {skipped}"] * bool(skipped)
        self._about.setText("\n".join(lines))


class FeatureTable(QWidget):
    """A row for each set of like features, which opens to list them."""

    def __init__(self, look: Look) -> None:
        super().__init__()
        self._look, self._items, state = look, dict[tuple[int | None, ...], QTreeWidgetItem](), look.state
        self.heading, self.note, self._value = label(name="heading"), label(name="muted", wrap=True), label()
        self.slider = make(
            QSlider, Qt.Orientation.Horizontal, minimum=5, maximum=100, accessibleName="Least score"
        )
        self.tree = make(QTreeWidget, accessibleName="Features", uniformRowHeights=True, indentation=14)
        self.tree.setHeaderHidden(True)
        threshold = row(None, label("Least score"), self.slider, self._value)
        column(self, self.heading, threshold, self.note, self.tree, margins=(10, 10, 10, 6))
        self.slider.valueChanged.connect(lambda value: state.set_threshold(value / 100))
        self.tree.currentItemChanged.connect(self._row_chosen)
        self.tree.itemDoubleClicked.connect(lambda: look.zoom_requested.emit())
        look.content_changed.connect(self._refresh)
        state.filter_changed.connect(self._refresh)
        look.chosen.connect(self._follow)

    def _refresh(self) -> None:
        look, state, shown = self._look, self._look.state, self._look.shown_features()
        features = [look.results.analysis.features[number] for number in shown] if look.results else []
        for widget in (self.tree, self.slider):
            widget.blockSignals(True)
        self.slider.setValue(round(100 * state.threshold))
        self.tree.clear()
        self._items.clear()
        for caption, rows in like_features(features).items():
            least, text = min(features[n].score for n in rows), f"{len(rows)} × {caption}"
            group = self._add(self.tree, text, least, tuple(shown[n] for n in rows))
            group.setData(0, Qt.ItemDataRole.DecorationRole, QColor(colour_of(features[rows[0]].label)))
            for n in rows if len(rows) > 1 else ():
                place = ", ".join(f"{round(value, 2) + 0:g}" for value in features[n].position)
                self._add(group, f"at {place}", features[n].score, (shown[n],))
        for widget in (self.tree, self.slider):
            widget.blockSignals(False)
        self._value.setText(f"{state.threshold:.2f}")
        self.heading.setText(
            f"{len(shown):,} feature{'s' * (len(shown) != 1)}" if look.results else "Features"
        )
        self.note.setText(
            "Nothing reaches this score." if look.results else state.current.note if state.current else ""
        )
        self.note.setVisible(not shown)
        self._follow()

    def _add(
        self, parent: QTreeWidget | QTreeWidgetItem, text: str, score: float, features: tuple[int, ...]
    ) -> QTreeWidgetItem:
        item = self._items[features] = QTreeWidgetItem(parent, [text])
        item.setData(0, _FEATURES, features)
        item.setToolTip(0, as_tip(text, f"Score {score:.2f}"))
        return item

    def _row_chosen(self, item: QTreeWidgetItem | None) -> None:
        if item and (results := self._look.results):
            features = tuple(item.data(0, _FEATURES))
            self._look.choose(Choice(results.analysis.features[features[0]].faces[0], features))

    def _follow(self) -> None:
        choice = self._look.choice
        item = self._items.get(choice.features or (self._look.feature_at(choice.face),)) if choice else None
        self.tree.blockSignals(True)
        self.tree.setCurrentIndex(self.tree.indexFromItem(item) if item else QModelIndex())
        self.tree.blockSignals(False)
