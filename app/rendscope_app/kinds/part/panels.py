"""The controls of the section plane, and the table of features."""

from PySide6.QtCore import QModelIndex, QSignalBlocker, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QTreeWidget, QTreeWidgetItem, QWidget

from rendscope.colours import feature_colour
from rendscope.recognition.cuts import like_features, millimetres, name_of
from rendscope_app.kinds.part.document import PartDocument
from rendscope_app.kinds.part.view_model import PartViewModel, Section
from rendscope_app.model.review import MARKS, Reviewer
from rendscope_app.model.selection import Pick, counted
from rendscope_app.ui.icons import swatch
from rendscope_app.ui.review import score_slider
from rendscope_app.ui.widgets import PANEL_MARGINS, as_tip, choice, column, label, make, row, slider

_ROWS = Qt.ItemDataRole.UserRole
_LONGEST_LINE = 34  # letters that fit across the side panel


class SectionControls(QWidget):
    def __init__(self, model: PartViewModel) -> None:
        super().__init__()
        self._model, self._where = model, label(name="muted")
        self.see_through, self.flip = QCheckBox("See through"), QCheckBox("Keep the other side")
        self.axis = choice("Section", ["No section", "Across X", "Across Y", "Across Z"])
        self.place = slider("Section's place", 0, 1000, 500)
        self.place.setFixedWidth(180)
        controls = self.see_through, self.axis, self.place, self.flip, self._where
        row(self, *controls, None, margins=(4, 0, 0, 0), spacing=10)
        self.see_through.toggled.connect(model.set_see_through)
        for signal in (self.axis.currentIndexChanged, self.place.valueChanged, self.flip.toggled):
            signal.connect(self._cut)
        model.changed.connect(self._refresh)

    def _cut(self) -> None:
        axis = self.axis.currentIndex() - 1
        # The side that faces the isometric view goes, unless the other is asked for.
        flipped = self.flip.isChecked() != (axis == 1)
        self._model.set_section(Section(axis, self.place.value() / 1000, flipped) if axis >= 0 else None)

    def _refresh(self) -> None:
        body, section, plane = self._model.body, self._model.section, self._model.plane()
        for widget in (self.place, self._where, self.flip):
            widget.setVisible(section is not None)
        if body and section:
            place = body.centre[section.axis] - body.side * plane[3] / plane[section.axis]
            self._where.setText(f"{'XYZ'[section.axis]} = {place:.2f} mm")


class FeatureTable(QWidget):
    """A row for each set of like features, which opens to list them."""

    def __init__(self, reviewer: Reviewer[PartDocument]) -> None:
        super().__init__()
        self._reviewer, self._rows, state = reviewer, dict[tuple[int, ...], QTreeWidgetItem](), reviewer.state
        self.heading, self.note = label(name="heading"), label(name="muted", wrap=True)
        self.tree = make(QTreeWidget, accessibleName="Features", indentation=14, headerHidden=True)
        column(self, self.heading, score_slider(state), self.note, self.tree, margins=PANEL_MARGINS)
        self.tree.currentItemChanged.connect(self._row_chosen)
        self.tree.itemDoubleClicked.connect(lambda: state.zoom_requested.emit())
        for signal in (state.content_changed, state.filter_changed):
            signal.connect(self._refresh)
        state.selection_changed.connect(self._follow)

    def _refresh(self) -> None:
        if not (document := self._reviewer.document):
            return
        features, part = list(document.items), document.body.part
        with QSignalBlocker(self.tree):
            self.tree.clear()
            self._rows.clear()
            for caption, rows in like_features(features).items():
                count = sum(features[n].status != "rejected" for n in rows)
                if len(caption) > _LONGEST_LINE:  # its sizes go on a second line
                    caption = caption.replace(
                        f"{(name := name_of(features[rows[0]].label))} ", f"{name}\n", 1
                    )
                group = self._add(self.tree, f"{count} × {caption}", document, rows)
                group.setIcon(0, swatch(feature_colour(features[rows[0]].label)))
                for n in rows if len(rows) > 1 else ():
                    place = ", ".join(f"{round(value, 2) + 0:g}" for value in features[n].position)
                    self._add(group, f"at {place}", document, [n])
        total = sum(each.status != "rejected" for each in features)
        self.heading.setText(counted(total, "feature") if document.results else "Features")
        sides = " × ".join(map(millimetres, 2 * document.body.side * document.body.vertices.max(0)))
        notes = [f"{sides} mm, {part.faces:,} faces.", document.note]
        notes += [f"Skipped: {count} × {what}." for what, count in part.skipped.items()]
        if document.results and not features:
            notes.append("Nothing reaches this score.")
        self.note.setText(" ".join(filter(None, notes)))

    def _add(
        self, parent: QTreeWidget | QTreeWidgetItem, text: str, document: PartDocument, rows: list[int]
    ) -> QTreeWidgetItem:
        features = [document.items[n] for n in rows]
        mark = MARKS[features[0].status] if len({each.status for each in features}) == 1 else ""
        item = self._rows[tuple(rows)] = QTreeWidgetItem(parent, [f"{mark} {text}".strip()])
        item.setData(0, _ROWS, rows)
        item.setToolTip(0, as_tip(text, f"Score {min(each.score for each in features):.2f}"))
        if mark == MARKS["rejected"]:
            item.setForeground(0, QColor("gray"))
        return item

    def _row_chosen(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self._reviewer.state.select(Pick.of("item", item.data(0, _ROWS)))

    def _follow(self) -> None:
        item = self._rows.get(tuple(self._reviewer.rows))
        with QSignalBlocker(self.tree):
            self.tree.setCurrentIndex(self.tree.indexFromItem(item) if item else QModelIndex())
