"""The PDF reader. Coordinates are points from the top left of the page as it is displayed, with y down."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely
from numpy import ndarray

from rendscope.geometry.clipping import uncovered
from rendscope.geometry.curves import Curves
from rendscope.geometry.drawing import Drawing, Ink, Text
from rendscope.geometry.ribbons import lines_along
from rendscope.progress import Progress
from rendscope.ragged import max_by, min_by, spread
from rendscope.readers.ink import clip_ink, finish
from rendscope.readers.pdf_content import NO_PAINT, WHITE, Content, page_content
from rendscope.readers.pdf_dashes import with_dashes_joined
from rendscope.readers.pdf_fills import Fill, Role, joined_fills, lines_of, path_regions, roles_of, thickness

# In points: the width given to the thinnest line that a device can draw, and how far a plotter's rounding reaches.
_HAIRLINE, _ROUNDING = 0.1, 0.15
# Pictures that take more of the page than a logo does may be a scanned plan, or a part's shaded views.
_LOGO_SHARE = 0.03


def read_pdf(path: Path, progress: Progress, page: int | None) -> Drawing:
    """Reads one page. With no `page` it reads the first, and the others count as skipped."""
    progress("Reading", 0)
    content = page_content(path, 1 if page is None else page, progress)
    paths, skipped = content.paths, content.skipped
    regions, triangles = path_regions(content, np.flatnonzero(paths.fill != NO_PAINT))
    has_area = shapely.area(regions) > 0
    # AutoCAD edges the triangles of a fill in their own colour, to close the cracks between them.
    edged = (paths.stroke == paths.fill) & (triangles | (has_area & (paths.width == 0)))
    stroked = (paths.stroke != NO_PAINT) & ~edged
    # A fill with no area shows as a hairline.
    stroked |= (shapely.length(regions) == 0) & (paths.stroke == NO_PAINT) & _is_flat(content)
    background = (
        has_area & ~stroked & shapely.covers(regions, content.regions[0].buffer(-0.005 * min(content.size)))
    )
    # Of the backgrounds that come before all else, the last that is opaque is the one that shows.
    paper = [WHITE, *paths.fill[np.logical_and.accumulate(background) & paths.opaque]][-1]
    filled = has_area & ~stroked & ~background
    skipped["page background"] += int(background.sum())
    skipped["fill in the page's own colour"] += int((filled & (paths.fill == paper)).sum())

    strokes = _strokes(content, stroked, has_area & (paths.fill != paper))
    tinted = np.flatnonzero(has_area & (paths.fill != paper) & ~background)
    unseen = _is_unseen(content, strokes, paper, regions[tinted])
    skipped["stroke in the page's own colour"] += len(np.unique(strokes.source[unseen]))
    strokes, erasers = strokes[~unseen], strokes[unseen]
    progress("Reading", 1)
    fills = list(joined_fills(content, np.flatnonzero(filled & (paths.fill != paper)), regions))
    roles = roles_of(fills, strokes.curves, max(content.size))
    drawn, shown = _fill_ink(content, fills, roles)

    ink = _in_order([strokes, drawn])
    spelled, texts = _spelled(content, ink)
    aside = spelled | paths.markup[ink.source]
    # Dark fills are poché, and a person still reads the strokes that they blot out.
    hides = has_area & paths.opaque & ~paths.markup & ((paths.fill == paper) | _is_light(paths.fill))
    hides[[fill.path for fill, role in zip(fills, roles) if role in (Role.LETTER, Role.LINE)]] = False
    masks = np.flatnonzero(hides)
    shown = _in_order([ink[aside], shown])
    ink = _unhidden(
        with_dashes_joined(ink[~aside]), masks, regions[masks], erasers[~paths.markup[erasers.source]]
    )

    covered = sum(abs(np.linalg.det(picture.matrix[:, :2])) for picture in content.pictures)
    if len(ink) and covered > _LOGO_SHARE * np.prod(content.size):
        skipped["picture (its pixels are not analysed)"] += len(content.pictures)
    if page is None:
        skipped["page after the first"] += content.pages - 1
    drawing = Drawing(
        ink, shown, content.sources, list(content.layers), True, None, texts, content.pictures, skipped
    )
    references = [reference for reference in content.references if reference.source in drawing.curves_of]
    return finish(replace(drawing, references=references, page=page or 1, pages=content.pages))


def _is_flat(content: Content) -> ndarray:
    """For each path, whether it is just a line there and back, or a rectangle of no width."""
    return np.diff(content.starts) == 2 * np.diff(np.searchsorted(content.opens, content.starts))


def _is_light(colours: ndarray) -> ndarray:
    return 0.3 * (colours >> 16 & 255) + 0.59 * (colours >> 8 & 255) + 0.11 * (colours & 255) >= 128


def _in_order(parts: Sequence[Ink]) -> Ink:
    ink = Ink.join(parts)
    return ink[np.argsort(ink.source, kind="stable")]


def _strokes(content: Content, stroked: ndarray, tinted: ndarray) -> Ink:
    paths, (path, place) = content.paths, spread(np.diff(content.starts))
    is_hairline = paths.stroke == NO_PAINT
    width = np.where(is_hairline | (paths.width == 0), _HAIRLINE, paths.width)
    weight = width * paths.solidity
    colour = np.where(is_hairline, paths.fill, paths.stroke)
    area, dashed = np.where(tinted[path], path, -1), paths.solidity[path] < 1
    ink = Ink(content.curves, path, paths.layer[path], colour[path], weight[path], area, dashed)
    ink = ink[stroked[path] & ~(is_hairline[path] & (place % 2 == 1) & (content.curves.kind == 0))]
    return clip_ink(ink, paths.clip[ink.source], content.regions)


def _is_unseen(content: Content, strokes: Ink, paper: int, tints: ndarray) -> ndarray:
    """A stroke in the paper's colour shows only on a fill or a picture."""
    unseen = strokes.colour == paper
    rows = np.flatnonzero(unseen)
    corners = np.array([[0, 0, 1], [1, 0, 1], [1, 1, 1], [0, 1, 1]])
    grounds = [*tints, *(shapely.Polygon(corners @ picture.matrix.T) for picture in content.pictures)]
    middles = shapely.points(strokes.curves.at(rows, np.full(len(rows), 0.5)))
    unseen[rows[shapely.STRtree(grounds).query(middles, "within")[0]]] = False
    return unseen


def _fill_ink(content: Content, fills: list[Fill], roles: list[Role]) -> tuple[Ink, Ink]:
    """The fills that are analysed, and those that are only shown."""
    parts, weights = [content.curves[:0]], []
    for fill, role in zip(fills, roles):
        weights.append(float(thickness(fill.region)) if role == Role.LINE else _HAIRLINE)
        if role == Role.LINE:
            parts.append(lines_of(fill))
        else:
            parts.append(lines_along(fill.region.boundary) if fill.outline is None else fill.outline)
    number = spread(np.array([len(part) for part in parts[1:]], int))[0]
    path = np.array([fill.path for fill in fills], int)[number]
    is_line, is_shape = (np.array([role == each for role in roles], bool) for each in (Role.LINE, Role.SHAPE))
    area = np.where(is_line[number], -1, len(content.sources) + number)
    paths, weight = content.paths, np.array(weights)[number]
    ink = Ink(
        Curves.join(parts), path, paths.layer[path], paths.fill[path], weight, area, np.zeros(len(path), bool)
    )
    drawn, shown = ink[(is_line | is_shape)[number]], ink[~(is_line | is_shape)[number]]
    return clip_ink(drawn, paths.clip[drawn.source], content.regions), clip_ink(
        shown, paths.clip[shown.source], content.regions
    )


def _spelled(content: Content, ink: Ink) -> tuple[ndarray, list[Text]]:
    """Which curves spell the text that is only noted, and all of the page's text.

    Other strokes may lie in a text's box too, but its own are painted one after another.
    """
    texts, count = list(content.texts), len(content.sources)
    if not content.noted:
        return np.zeros(len(ink), bool), texts
    boxes, rows, spelled = ink.curves.boxes(), np.unique(ink.source), np.zeros(count, bool)
    sides = [(min_by if side < 2 else max_by)(ink.source, boxes[:, side], count)[rows] for side in range(4)]
    tree = shapely.STRtree(shapely.box(*sides))
    for text, box in content.noted:
        frame = shapely.box(*box).buffer(0.25 * abs(text.baseline) + _ROUNDING, join_style="mitre")
        within = np.sort(tree.query(frame))
        within = within[shapely.covers(frame, shapely.envelope(tree.geometries[within]))]
        own = rows[max(np.split(within, np.flatnonzero(np.diff(within) > 1) + 1), key=len)]
        spelled[own] = True
        if len(own):
            texts.append(text._replace(layer=int(content.paths.layer[own[0]]), drawn=True))
        else:
            texts.append(text if text.drawn else text._replace(layer=content.layer("0")))
    return spelled[ink.source], texts


def _unhidden(ink: Ink, masks: ndarray, regions: ndarray, erasers: Ink) -> Ink:
    """Less what the paths `masks` paint over with their `regions`, and what wide strokes in the paper's colour do."""
    erasers = erasers[erasers.weight > 2 * _ROUNDING]
    segments, curve = erasers.curves.segments()
    bands = shapely.buffer(shapely.linestrings(segments), erasers.weight[curve] / 2, cap_style="flat")
    regions, masks = np.concatenate([regions, bands]), np.concatenate([masks, erasers.source[curve]])
    # A stroke along a mask's border still shows by half.
    curves, rows = uncovered(ink.curves, ink.source, regions, masks, np.maximum(ink.weight / 2, _ROUNDING))
    left = np.bincount(rows, curves.lengths(), len(ink))
    cut = np.isin(
        ink.area, ink.area[left < (1 - 1e-6) * ink.curves.lengths()]
    )  # it no longer encloses its area
    return replace(ink[rows], curves=curves, area=np.where(cut, -1, ink.area)[rows])
