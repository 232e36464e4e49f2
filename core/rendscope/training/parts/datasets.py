"""The public data sets of labelled parts. Only geometry is read from their files, never a name."""

import hashlib
import json
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from numpy import ndarray

from rendscope.geometry.part import Part
from rendscope.kernel.meshing import to_part
from rendscope.kernel.reading import read
from rendscope.training.data import Data, data_folder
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


def featurenet(data: Data, split: str) -> list[dict[str, Any]]:
    """Profiles. The test split is 15 in 100 by a hash of the name; 2 in 100 more are kept for validation."""
    profiles = map(
        json.loads,
        (data_folder(data, "featurenet") / "featurenet" / "profiles.jsonl").read_bytes().splitlines(),
    )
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


def mfcad(data: Data, split: str) -> Listing:
    folder = data_folder(data, "mfcad") / "mfcad"
    truth, names = (
        json.loads((folder / "labels.json").read_bytes()),
        json.loads((folder / "split.json").read_bytes()),
    )
    return [
        (folder / "step" / f"{name}.step", [_MFCAD[n] for n in truth["models"][name]["in_file_order"]])
        for name in names[split]
    ]


def mfcad_plus(data: Data) -> Listing:
    folder = data_folder(data, "mfcadpp") / "mfcadpp"
    truth = json.loads((folder / "labels.json").read_bytes())
    return [
        (folder / name, [truth["classes"][n] for n in labels]) for name, labels in truth["models"].items()
    ]


def read_labelled(path: Path, labels: list[str]) -> LabelledPart:
    return LabelledPart(read(path, "STEP"), labels)
