"""An open part, with the review of its features."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy import ndarray

import rendscope
from rendscope.progress import Progress
from rendscope.readers.kinds import PARTS
from rendscope.recognition.cuts import CLASSES, UNKNOWN, name_of
from rendscope.workspace.history import History
from rendscope_app.model.document import Work
from rendscope_app.model.exports import Export, by_worker
from rendscope_app.model.review import ReviewedDocument
from rendscope_app.model.selection import Description, Pick
from rendscope_app.model.workers import run_in_worker, warming_up

if TYPE_CHECKING:
    from rendscope.workspace.part_review import PartReview, ReviewedFeature
    from rendscope_app.kinds.part.body import Body, PartResults


class PartDocument(ReviewedDocument):
    NAME, TITLE, SUFFIXES, ICON = "part", "Parts", PARTS, "box"
    PAGE = "rendscope_app.kinds.part.page:PartPage"
    PURPOSE = "List a part's features", "Holes, pockets, slots and chamfers of a STEP file, with their sizes."
    SAMPLES = "block.step", "bolt.step"
    MODEL_SETTING, COMPARED_MODELS, HAS_DESIGN, PIECES = "part_model", ("byol", "pointnet"), True, "face"
    ITEM = "feature"
    results: PartResults | None
    _reviews: History[PartReview]
    _items: Sequence[ReviewedFeature] = ()
    _listed: PartResults | None = None  # the results that the selection's rows are of

    @property
    def body(self) -> Body:
        return self.content

    @property
    def history(self) -> History[Any] | None:
        return self._reviews if self.loaded else None

    def read(self, progress: Progress) -> tuple[Body, PartReview]:
        from rendscope.workspace.part_review import PartReview
        from rendscope_app.kinds.part.body import read_body

        # Warming up before the first step might take the worker that is about to read.
        modules = read_body.__module__, "rendscope.recognition.part_analysis"
        progress = warming_up(progress, lambda _: True, "analyse", *modules)
        body = run_in_worker("read", partial(read_body, self.path), progress)
        return body, PartReview.of(self.entry.review if self.entry else {}, body.part)

    def fill(self, content: tuple[Body, PartReview]) -> str:
        self.content, self._reviews = content[0], History(content[1])
        fit, waiting = len(content[1].choices), len(content[1].unplaced)
        changed = f"the file has changed since it was reviewed; {fit} of {fit + waiting} choices fit"
        return f"{changed}; the others are kept, and come back when they fit" if waiting else ""

    def analysis(self) -> Work:
        from rendscope_app.kinds.part.body import PartResults

        work = partial(PartResults.of, self.body.part, self.model, self.state.device)
        return partial(run_in_worker, "analyse", work)

    def relist(self, pick: Pick | None) -> Pick | None:
        before, results, same = self._items, self.results, self._listed is self.results
        review, threshold = self._reviews.value, self.state.threshold
        self._items, self._listed = review.features(results.analysis, threshold) if results else (), results
        self.item_of_face = np.full(self.body.part.faces, -1)
        for row, item in sorted(enumerate(self._items), key=lambda pair: pair[1].status == "accepted"):
            self.item_of_face[list(item.faces)] = row
        if pick and pick.kind == "item":
            return self.pick_of([before[row] for row in pick.rows])
        return pick if pick and (same or pick.kind == "face") else None

    def surface_of(self, face: int) -> int:
        """The face's hyperedge, or -1 until there are results and for a face with no mesh."""
        return int(self.results.analysis.prepared.graph.surfaces.of_face[face]) if self.results else -1

    def faces_with(self, face: int) -> ndarray:
        """The faces on the same surface, as exporters split one surface into pieces."""
        if self.results is None or self.surface_of(face) < 0:
            return np.array([face])
        return np.flatnonzero(self.results.analysis.prepared.graph.surfaces.of_face == self.surface_of(face))

    def faces_of(self, pick: Pick | None) -> list[int]:
        """The faces of a selection. The 2D view lays the first of them flat."""
        if pick and pick.kind == "item":
            return [face for row in pick.rows for face in self._items[row].faces]
        faces = () if pick is None else pick.rows if pick.kind == "face" else [pick.on]
        return list(dict.fromkeys(int(each) for face in faces for each in (face, *self.faces_with(face))))

    def describe(self, pick: Pick) -> Description:
        from rendscope_app.kinds.part.facts import describe

        return describe(self, pick)

    def fragments_in(self, subject: Any, pick: Pick) -> ndarray:
        return subject.fragments_of(self.faces_of(pick))

    def pick_from(self, subject: Any, fragments: ndarray) -> Pick | None:
        """The faces that lie mostly under these fragments."""
        surface, of_face = subject.cloud.surface, subject.prepared.graph.surfaces.of_face
        totals = np.bincount(surface)
        chosen = 2 * np.bincount(surface[fragments[fragments < len(surface)]], minlength=len(totals)) > totals
        return Pick.of("face", np.flatnonzero(np.isin(of_face, np.flatnonzero(chosen))).tolist())

    @property
    def items(self) -> Sequence[ReviewedFeature]:
        return self._items

    @property
    def classes(self) -> list[str]:
        return sorted({*CLASSES, UNKNOWN, *(item.label for item in self._items)}, key=self.title_of)

    def title_of(self, label: str) -> str:
        return name_of(label) if label in (*CLASSES, UNKNOWN) else label

    def rows_under(self, pick: Pick) -> Sequence[int]:
        """A single selected face stands for the feature that it belongs to."""
        if pick.kind == "face" and not pick.more and self.item_of_face[pick.row] >= 0:
            return [int(self.item_of_face[pick.row])]
        return super().rows_under(pick)

    def pick_of(self, items: Sequence[ReviewedFeature]) -> Pick | None:
        rows = {item.faces: row for row, item in enumerate(self._items)}
        return Pick.of("item", [rows[item.faces] for item in items if item.faces in rows])

    def decide(self, items: Sequence[ReviewedFeature], status: Any, label: str | None = None) -> None:
        if (review := self._reviews.value.decided(items, status, label)) != self._reviews.value:
            self._reviews.push(review)

    def add(self, label: str, groups: Sequence[Any]) -> Sequence[ReviewedFeature]:
        from rendscope.workspace.part_review import added_feature

        if not self.results:
            raise rendscope.RendscopeError("features can be added once the model has run")
        added = [added_feature(self.results.analysis, label, faces) for faces in groups]
        self.decide(added, "accepted")
        return added

    def exports(self) -> list[Export]:
        from rendscope.export.detections import TABLES
        from rendscope.export.features import export_features
        from rendscope_app.kinds.part.body import export_table

        results = {str(self.path): [item for item in self._items if item.status != "rejected"]}
        obstacle = "" if self.results else "The model has not run on this part."
        table = by_worker(partial(export_table, results=results, left_out={str(self.path): self.left_out}))
        coloured = by_worker(partial(export_features, results=results))
        about_table = "A row for each, with its faces, place and sizes."
        about_copy = "The part with its features' faces coloured and named."
        return [
            Export("Features", about_table, "features", TABLES, table, obstacle),
            Export("Marked copy", about_copy, "marked", [".step", ".stp"], coloured, obstacle),
        ]

    def stored_work(self) -> Callable[[], dict[str, Any]]:
        review, part = self._reviews.value, self.body.part
        return lambda: {"review": review.record(part)}
