"""Scoring `reconstruct` on engineering sheets whose parts are known."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pypdfium2
from trimesh import Trimesh

from rendscope import DEFAULT_POINTS
from rendscope.errors import ViewsError
from rendscope.multiview.reconstruction import Reconstruction, reconstruct
from rendscope.progress import watched
from rendscope.readers.meshes import Mesh, read_mesh
from rendscope.training.carving.scoring import turned_f_score
from rendscope.training.data import data_folder
from rendscope.training.runs import Scores, Trial
from rendscope.training.sheets.designs import designs, drafted

# A right solid has each side and its volume within these shares, and this F-score at this share of its longest side.
_SIDE, _VOLUME, _RIGHT, _CLOSE = 0.01, 0.03, 0.98, 0.01
# A result that is less good than this should not be as confident as this.
_GOOD, _CONFIDENT = 0.8, 0.8
_CLOSE_POINTS = 300_000  # enough that the gaps between them do not count as error
_SCAN_DPI = 300


class Marks(NamedTuple):
    """Of one sheet. A refusal has the defaults."""

    f_score: float = 0
    confidence: float = 0
    sized: bool = False
    right: bool = False
    exact: bool = False


def marks_of(result: Reconstruction, part: Mesh) -> Marks:
    sides = np.sort(np.ptp(part.bounds, axis=0))
    sized = result.size_mm is not None and bool(abs(np.sort(result.size_mm) / sides - 1).max() <= _SIDE)
    f_score, right = turned_f_score(result.points, part.sample(DEFAULT_POINTS)), False
    if sized and f_score >= _GOOD:
        solid = Trimesh(*result.sampler.surface(), process=False)
        volume = solid.volume * (max(result.size_mm or ()) / solid.extents.max()) ** 3
        true_volume = abs(Trimesh(part.vertices, part.faces, process=False).volume) * sides[-1] ** 3
        right = abs(volume / true_volume - 1) <= _VOLUME and (
            turned_f_score(result.sampler.cloud(_CLOSE_POINTS).points, part.sample(_CLOSE_POINTS), _CLOSE)
            >= _RIGHT
        )
    return Marks(f_score, result.solution.confidence, sized, bool(right), result.exact)


def summary(marks: Sequence[Marks]) -> dict[str, float]:
    """Counts of sheets, but for the two means."""
    f_score, confidence, sized, right, exact = np.array(marks, float).T
    return {
        "sheets": len(marks),
        "F-score": 100 * f_score.mean(),
        "confidence": 100 * confidence.mean(),
        "good": (f_score >= _GOOD).sum(),
        "confident, not good": ((f_score < _GOOD) & (confidence >= _CONFIDENT)).sum(),
        "refused or nil": (f_score == 0).sum(),
        "true size": sized.sum(),
        "right": right.sum(),
        "exact": exact.sum(),
        "exact and right": (exact * right).sum(),
    }


def mark_sheet(sheet: Path, part: Path, trial: Trial) -> Marks:
    try:
        result = reconstruct(sheet, device=trial.device, model=trial.model)
    except ViewsError:
        return Marks()
    return marks_of(result, read_mesh(part))


def scan_of(sheet: Path, picture: Path) -> Path:
    page = pypdfium2.PdfDocument(sheet)[0].render(scale=_SCAN_DPI / 72, grayscale=True)
    page.to_pil().save(picture, dpi=(_SCAN_DPI, _SCAN_DPI), compress_level=1)
    return picture


def evaluate(trial: Trial) -> Scores:
    """Each split of the real sheets, of their scans, and of the sheets that are generated from designs."""
    data = data_folder(trial.data, "sheets-with-parts", "freecad-library")
    rows = list(csv.DictReader((data / "sheets-with-parts" / "manifest.csv").read_text("utf-8").splitlines()))
    marks = defaultdict(list)
    with TemporaryDirectory() as scratch:
        for row in watched(rows, "Sheets", trial.progress):
            folder = data / "sheets-with-parts" / row["id"]
            sheet, part = folder / "sheet.pdf", next(folder.glob("part.*"))
            marks[row["split"]].append(mark_sheet(sheet, part, trial))
            scan = scan_of(sheet, Path(scratch, "sheet.png"))
            marks[f"{row['split']}, scanned"].append(mark_sheet(scan, part, trial))
        for split, part in watched(list(designs(data / "freecad-library")), "Designs", trial.progress):
            (sheet := Path(scratch, "sheet.pdf")).write_bytes(drafted(part))
            marks[f"{split}, generated"].append(mark_sheet(sheet, part, trial))
    return {name: summary(marks[name]) for name in sorted(marks)}
