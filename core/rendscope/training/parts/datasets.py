"""The public data sets of labelled parts. Only geometry is read from their files, never a name."""

import hashlib
import json
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from numpy import ndarray

from rendscope.errors import RendscopeError
from rendscope.geometry.part import Part
from rendscope.kernel.meshing import to_part
from rendscope.kernel.reading import read
from rendscope.training.data import data_folder
from rendscope.training.parts import outlines
from rendscope.training.parts.job import Cut, Job
from rendscope.training.parts.labelled import LabelledPart
from rendscope.training.parts.machining import Workpiece
from rendscope.training.parts.volumes import WORLD, Frame, Volume

Listing = list[tuple[Path, list[str]]]
# The names that come with MFCAD are out of order: its class 0, called a slot there, is one bevel on an edge.
# These follow the geometry, and are MFCAD++'s classes in their order, less those with curved faces.
_MFCAD = (
    "chamfer",
    "triangular_passage",
    "rectangular_passage",
    "6sides_passage",
    "triangular_through_slot",
    "rectangular_through_slot",
    "rectangular_through_step",
    "2sides_through_step",
    "slanted_through_step",
    "triangular_pocket",
    "rectangular_pocket",
    "6sides_pocket",
    "rectangular_blind_slot",
    "triangular_blind_step",
    "rectangular_blind_step",
    "stock",
)


def folder_of(data: Path | None, name: str) -> Path:
    folder = data_folder(data) / name
    if not folder.is_dir():
        raise RendscopeError(f"the data set {name} was not found; name the folder that holds it with --data")
    return folder


def featurenet(data: Path | None, split: str) -> list[dict[str, Any]]:
    """Profiles. The test split is 15 in 100 by a hash of the name; 2 in 100 more are kept for validation."""
    profiles = map(json.loads, (folder_of(data, "featurenet") / "profiles.jsonl").read_text().splitlines())
    share = {"test": range(15), "val": range(15, 17), "train": range(17, 100)}[split]
    return [
        row for row in profiles if int(hashlib.sha256(row["file"].encode()).hexdigest(), 16) % 100 in share
    ]


def rebuild(profile: dict[str, Any]) -> Part:
    """A FeatureNet model: a cube of side 10, less a prism."""
    job = Job(np.random.default_rng(0), 10, [Volume(WORLD, outlines.rectangle(0, 0, 10, 10), 0, 10)])
    if loops := [_outline(loop) for loop in profile["loops"]]:
        axis = "xyz".index(profile["axis"])
        frame = Frame.of(np.zeros(3), np.eye(3)[(axis + 1) % 3], np.eye(3)[axis])
        job.cuts.append(Cut("", Volume(frame, loops[0], profile["start"], 10, tuple(loops[1:]))))
    piece = Workpiece(job)
    piece.cut()
    return to_part(piece.shape, Counter())


def _outline(loop: list[dict[str, Any]]) -> ndarray:
    if "circle" in loop[0]:
        return outlines.circle(loop[0]["r"]) + [*loop[0]["circle"], 0]  # noqa: RUF005 (an array)
    rows = []
    for side in loop:
        start, *middle, end = (complex(*point) for point in side.get("line") or side["arc"])
        bulge = np.tan(np.angle((end - middle[0]) / (middle[0] - start)) / 2) if middle else 0
        rows.append((start.real, start.imag, bulge))
    return np.array(rows)


def mfcad(data: Path | None, split: str) -> Listing:
    folder = folder_of(data, "mfcad")
    truth, names = (
        json.loads((folder / "labels.json").read_text()),
        json.loads((folder / "split.json").read_text()),
    )
    return [
        (folder / "step" / f"{name}.step", [_MFCAD[n] for n in truth["models"][name]["in_file_order"]])
        for name in names[split]
    ]


def mfcad_plus(data: Path | None) -> Listing:
    folder = folder_of(data, "mfcadpp")
    truth = json.loads((folder / "labels.json").read_text())
    return [
        (folder / name, [truth["classes"][n] for n in labels]) for name, labels in truth["models"].items()
    ]


def read_labelled(path: Path, labels: list[str]) -> LabelledPart:
    return LabelledPart(read(path, "STEP"), labels)
