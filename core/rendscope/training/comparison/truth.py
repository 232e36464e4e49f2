"""The true labels that lie beside a file."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from lxml import etree

from rendscope.errors import FormatError
from rendscope.features.maps import Found
from rendscope.features.subject import DrawingSubject, PartSubject, Subject
from rendscope.hypergraph.chains import components
from rendscope.recognition.cuts import STOCK
from rendscope.training.drawings.sesyd import padded_boxes


def true_labels(path: Path, subject: Subject) -> list[Found] | None:
    """From NAME.labels.json in the form that `detect` writes, SESYD's NAME.xml, or the labels of MFCAD or MFCAD++."""
    try:
        rows = _rows(path.absolute(), subject)
        if rows is None:
            return None
        return [
            Found(str(row["label"]), 1, _fragments(row, subject), [*map(float, row.get("box", ()))])
            for row in rows
        ]
    except (KeyError, IndexError, TypeError, ValueError, etree.XMLSyntaxError) as error:
        raise FormatError(
            f"the true labels beside {path.name} are damaged, or are of another file"
        ) from error


def _rows(path: Path, subject: Subject) -> list[dict[str, Any]] | None:
    if (own := path.with_suffix(".labels.json")).is_file():
        return json.loads(own.read_bytes())["detections"]
    if isinstance(subject, PartSubject):
        return _public_features(path, subject)
    if path.with_suffix(".xml").is_file() and (boxes := padded_boxes(path)).labels:
        return [{"label": label, "box": box} for label, box in zip(boxes.labels, boxes.boxes)]
    return None


def _public_features(path: Path, subject: PartSubject) -> list[dict[str, Any]] | None:
    """These sets label faces, so a feature is taken to be faces of one class that touch."""
    folder = path.parent.parent
    if folder.name not in ("mfcad", "mfcadpp") or not (folder / "labels.json").is_file():
        return None
    from rendscope.training.parts import datasets  # it loads the geometry kernel

    listing = (
        datasets.mfcad_plus(folder.parent)
        if folder.name == "mfcadpp"
        else [row for split in ("train", "val", "test") for row in datasets.mfcad(folder.parent, split)]
    )
    if not (names := dict(listing).get(path)):
        return None
    labels, borders = np.array(names), subject.part.borders
    twin = subject.prepared.graph.surfaces.twin
    a, b = borders.face[twin >= 0], borders.face[twin[twin >= 0]]
    feature = components(len(labels), a[labels[a] == labels[b]], b[labels[a] == labels[b]])
    faces = [np.flatnonzero(feature == each) for each in np.unique(feature[labels != STOCK])]
    return [{"label": labels[each[0]], "faces": each} for each in faces]


def _fragments(row: dict[str, Any], subject: Subject) -> np.ndarray:
    if not isinstance(subject, DrawingSubject):
        return subject.fragments_of(row["faces"])
    edges, box, drawing = (
        subject.sheet.graph.edges,
        np.array(row["box"], float).reshape(2, 2),
        subject.drawing,
    )
    margin = 0.02 * np.ptp(box, axis=0).max()
    inside = np.flatnonzero(
        ((edges.boxes[:, :2] >= box[0] - margin) & (edges.boxes[:, 2:] <= box[1] + margin)).all(1)
    )
    if sources := set(row.get("sources", ())):
        cover = edges.cover[inside].tocoo()
        named = np.array(
            [drawing.source_ids[source] in sources for source in drawing.ink.source[cover.col]], bool
        )
        inside = inside[np.unique(cover.row[named])] if named.any() else inside
    return subject.fragments_of(inside)
