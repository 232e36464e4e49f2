"""A person's corrections to the views: data laid over what was found, and saved beside the pages."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import shapely
from numpy import ndarray

from rendscope import limits
from rendscope.dependencies import depend_on
from rendscope.errors import FormatError, ViewsError
from rendscope.multiview.edits import NO_EDITS, Edits
from rendscope.multiview.figures import Figure
from rendscope.multiview.morphology import as_bytes, grown
from rendscope.multiview.pieces import Pieces
from rendscope.multiview.poses import VIEWS, Pose
from rendscope.readers.pages import Page, page_count
from rendscope.runtime.files import write_whole

FORMAT_VERSION = 1
SUFFIX = ".rendscope.json"
TOOLS = ("crop", "hole", "paint", "erase")
# A saved figure is the found one whose box is within this share of the page.
_SAME_FIGURE = 0.03
_LEAST_SHARED = 0.1  # of the boxes of a figure before and after an edit


@dataclass(frozen=True)
class Stroke:
    """One use of a tool. Lengths are shares of the page's longer side, so any resolution will do."""

    tool: str
    points: tuple[tuple[float, float], ...]  # a crop's two corners, a hole's one point, or a brush's path
    radius: float = 0


@dataclass(frozen=True)
class Correction:
    pose: Pose | None  # None leaves the figure out
    strokes: tuple[Stroke, ...] = ()


# By figure. The first correction fixes the poses of all the figures there are then, so that they stay put.
Corrections = Mapping[int, Correction]


def page_unit(figure: Figure) -> int:
    return max(figure.page.ink.shape)


def corrected(figure: Figure, strokes: Iterable[Stroke]) -> Figure:
    if not strokes:
        return figure
    mask, painted = figure.silhouette.copy(), np.zeros(figure.silhouette.shape, bool)
    for stroke in strokes:
        points = np.round(np.array(stroke.points) * page_unit(figure) - figure.box[:2] - 0.5).astype(np.int32)
        if stroke.tool == "crop":
            kept = np.zeros(mask.shape, np.uint8)
            mask &= cv2.rectangle(kept, points[0].tolist(), points[-1].tolist(), 1, cv2.FILLED).view(bool)
        elif stroke.tool == "hole":
            mask &= ~_region_at(figure, *points[0])
        else:
            width = max(1, round(2 * stroke.radius * page_unit(figure)))
            for layer in (mask, painted):
                cv2.polylines(
                    as_bytes(layer), [points.repeat(2, 0)], False, int(stroke.tool == "paint"), width
                )
    return replace(figure, silhouette=mask, painted=painted & mask if painted.any() else None)


def _region_at(figure: Figure, x: int, y: int) -> ndarray:
    """The area that the lines enclose around a pixel, out to their middles."""
    # Paper is joined only across the sides of pixels, or it would slip through a thin slanting line.
    paper = figure.silhouette & ~grown(figure.lines, 1)
    if not (0 <= y < len(paper) and 0 <= x < paper.shape[1] and paper[y, x]):
        return np.zeros_like(paper)
    labels = Pieces(paper).labels
    return grown(labels == labels[y, x], figure.line_width / 2 + 1)


def reassigned(corrections: Corrections, figure: int, pose: Pose | None) -> Corrections:
    """Give a figure a pose. The figure that held that view takes this one's old view."""
    result, old = dict(corrections), corrections[figure].pose
    for other, correction in corrections.items():
        if pose and correction.pose and correction.pose.view == pose.view and other != figure:
            result[other] = replace(correction, pose=correction.pose._replace(view=old.view) if old else None)
    result[figure] = replace(corrections[figure], pose=pose)
    return result


def carried(corrections: Corrections, old: Sequence[Figure], new: Sequence[Figure]) -> Corrections:
    """For the figures of a page that was edited. Each goes to the figure that shares most of its box, if any does."""
    if not corrections or not old[0].traced:
        return {}
    result = {n: Correction(None) for n in range(len(new))}
    boxes = shapely.box(*np.transpose([each.box for each in new]))
    # Of figures that were merged, the largest that is in use comes last, and so stands.
    for n, correction in sorted(corrections.items(), key=lambda item: (bool(item[1].pose), -item[0])):
        own = shapely.box(*old[n].box)
        shares = shapely.area(shapely.intersection(boxes, own)) / shapely.area(shapely.union(boxes, own))
        if shares.max() > _LEAST_SHARED:
            result[int(shares.argmax())] = correction
    return result


def corrections_file(path: Path) -> Path:
    return path.with_name(path.name + SUFFIX)


def _box(figure: Figure) -> ndarray:
    return figure.extent / page_unit(figure)


def save_corrections(figures: Sequence[Figure], corrections: Corrections) -> None:
    """One file beside each file of pages. With no corrections, those files are removed.

    What is saved for a file's other pages, which may show other objects, stays.
    """
    shown = {figure.page.key for figure in figures}
    for path in dict.fromkeys(figure.page.path for figure in figures):
        with _stored_rows(path) as stored:
            rows = [row for row in stored if (path, row["page"] - 1) not in shown]
        rows += [
            {
                "page": figures[n].page.number + 1,
                "box": _box(figures[n]).round(5).tolist(),
                **correction_row(correction, figures[n]),
            }
            for n, correction in corrections.items()
            if figures[n].page.path == path
        ]
        _store(path, "figures", rows)


def save_edits(pages: Sequence[Page], edits: Edits) -> None:
    """In the file of corrections of the first page."""
    with _stored_rows(pages[0].path, "edits") as stored:
        rows = [row for row in stored if row["pages"] != _span(pages)]
    _store(pages[0].path, "edits", [*rows, {"pages": _span(pages), **edits.record()}] if edits else rows)


def load_edits(pages: Sequence[Page]) -> Edits:
    with _stored_rows(pages[0].path, "edits") as rows:
        return next((Edits.of(row) for row in rows if row["pages"] == _span(pages)), NO_EDITS)


def _span(pages: Sequence[Page]) -> list[int]:
    """An object's first page and its number of pages, which tell it from the others of a set."""
    return [pages[0].number + 1, len(pages)]


def _store(path: Path, part: str, rows: list[dict]) -> None:
    with _stored_rows(path) as figures, _stored_rows(path, "edits") as edits:
        parts = {"figures": figures, "edits": edits} | {part: rows}
    if any(parts.values()):
        write_whole(corrections_file(path), json.dumps({"format": FORMAT_VERSION, **parts}).encode())
    else:
        corrections_file(path).unlink(missing_ok=True)


def changed_since(path: Path) -> ViewsError:
    return ViewsError(
        f"{path.name} has changed since it was corrected; delete {corrections_file(path).name} to start again"
    )


@contextmanager
def _stored_rows(path: Path, part: str = "figures") -> Iterator[list[dict]]:
    """The rows that are saved for a file of pages. Using a damaged one raises a `FormatError`."""
    stored, rows = corrections_file(path), []
    depend_on(stored)
    try:
        if stored.is_file():
            limits.check(stored.stat().st_size, limits.FILE_BYTES, "bytes in a file")
            saved = json.loads(stored.read_bytes())
            if saved["format"] > FORMAT_VERSION:
                raise FormatError(f"{stored.name} was made by a newer Rendscope; upgrade to use it")
            rows = ({"edits": []} | saved)[part]
        yield rows
    except (ValueError, KeyError, TypeError, ArithmeticError, IndexError, RecursionError) as error:
        raise FormatError(f"{stored.name} is damaged; delete it to start again") from error


def load_corrections(figures: Sequence[Figure], pages: Sequence[Page]) -> Corrections:
    """Those that were saved for these pages. A figure that they do not mention is not among them."""
    result, read = {}, {page.key for page in pages}
    for path in dict.fromkeys(figure.page.path for figure in figures):
        with _stored_rows(path) as rows:
            for row in rows:
                same = [
                    n
                    for n, figure in enumerate(figures)
                    if (figure.page.path, figure.page.number + 1) == (path, row["page"])
                    and abs(_box(figure) - row["box"]).max() < _SAME_FIGURE
                ]
                if same:
                    result[same[0]] = parse_correction(row)
                elif row["view"] and ((path, row["page"] - 1) in read or row["page"] > page_count(path)):
                    raise changed_since(path)
    return result


def on_pixels(rows: Iterable[dict]) -> bool:
    """Whether saved corrections were made on figures that were found in a page's pixels. They fit no others."""
    return any(not row.get("traced") for row in rows)


def corrected_on_pixels(page: Page) -> bool:
    with _stored_rows(page.path) as rows:
        return on_pixels(row for row in rows if row["page"] == page.number + 1)


def correction_row(correction: Correction, figure: Figure) -> dict:
    """As JSON can hold it."""
    pose = correction.pose._asdict() if correction.pose else {"view": None}
    return {**pose, "strokes": [vars(stroke) for stroke in correction.strokes]} | (
        {"traced": True} if figure.traced else {}
    )


def parse_correction(row: dict) -> Correction:
    """Raises `ValueError`, `KeyError` or `TypeError` if the row is damaged."""
    strokes = tuple(
        Stroke(s["tool"], tuple((float(x), float(y)) for x, y in s["points"]), float(s["radius"]))
        for s in row["strokes"]
    )
    sound = all(
        s.tool in TOOLS and s.points and 0 <= s.radius <= 1 and abs(np.array(s.points)).max() < 100
        for s in strokes
    )
    if not sound or row["view"] not in (*VIEWS, None):
        raise ValueError(row)
    return Correction(
        Pose(row["view"], int(row["turn"]) % 4, bool(row["flip"])) if row["view"] else None, strokes
    )
