"""The steps that the drawing readers share: clipping, and the last tidying."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely
from numpy import ndarray

from rendscope.errors import FormatError
from rendscope.geometry.clipping import clip, enclosed
from rendscope.geometry.curves import FLAT_STEP, Curves, Kind
from rendscope.geometry.drawing import Drawing, Ink
from rendscope.ragged import rows_by

# Far beyond any real coordinate, and low enough that its fourth power is still a float.
_FARTHEST = 1e30


def _is_possible(curves: Curves) -> ndarray:
    return (abs(curves.control) < _FARTHEST).all((1, 2)) & np.isfinite(curves.angles).all(1)


def pen_weight(width: float, pattern: list[float]) -> float:
    """As in `Ink`, from the lengths of a pen's dashes and gaps. A chain line has dashes of more than one length."""
    dashes = len(set(pattern[::2])) if any((pattern * 2)[1::2]) else 0
    return 0 if dashes > 1 else width / (1 + dashes)


def filled_region(curves: Curves, even_odd: bool) -> shapely.Geometry:
    """The area that one path fills, by the even-odd rule or else by its winding number."""
    curves = curves[_is_possible(curves)]
    if not len(curves):
        return shapely.Polygon()
    segments, owner = curves.segments()
    gaps = np.linalg.norm(segments[1:, 0] - segments[:-1, 1], axis=1) > 1e-9 * np.ptp(segments)
    rings = [np.vstack([ring[:, 0], ring[-1:, 1]]) for ring in np.split(segments, np.flatnonzero(gaps) + 1)]
    # Curves bulge past their chords, and a stroke is often clipped to its own outline.
    chords = np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1)[curves.kind[owner] != Kind.LINE]
    return enclosed(rings, even_odd).buffer(chords.max(initial=0) * FLAT_STEP / 4, join_style="mitre")


def mapped_region(region: shapely.Geometry, matrix: ndarray) -> shapely.Geometry:
    """After an affine map (2, 3), which may flatten it."""
    region = shapely.transform(region, lambda points: _checked(points @ matrix[:, :2].T + matrix[:, 2]))
    return shapely.make_valid(region, method="structure", keep_collapsed=False)


def _checked(corners: ndarray) -> ndarray:
    if not (abs(corners) < _FARTHEST).all():
        raise FormatError("a clip or a viewport has impossible coordinates")
    return corners


def clip_ink(ink: Ink, region: ndarray, regions: Sequence[shapely.Geometry]) -> Ink:
    """Cut each curve to `regions[region]`. A curve whose region is -1 stays whole."""
    if not (region >= 0).any():
        return ink
    _checked(shapely.get_coordinates(regions))
    whole = (region < 0) | ~_is_possible(ink.curves)  # `finish` drops these
    boxes = shapely.box(*ink.curves[~whole].boxes().T)
    shapely.prepare(regions)
    whole[~whole] = shapely.covers(np.array(regions, object)[region[~whole]], boxes)
    rows, parts = [np.flatnonzero(whole)], [ink.curves[whole]]
    cut = []
    for members in filter(len, rows_by(np.where(whole, -1, region))):
        kept, origin = clip(ink.curves[members], regions[region[members[0]]])
        rows.append(members[origin])
        parts.append(kept)
        if ink.area[members].max() >= 0 and not np.isclose(
            kept.lengths().sum(), ink.curves[members].lengths().sum()
        ):
            cut.extend(ink.area[members])
    area = np.where(np.isin(ink.area, cut), -1, ink.area)  # a cut outline no longer encloses its area
    row = np.concatenate(rows)
    order = np.argsort(row, kind="stable")
    return replace(ink[row[order]], curves=Curves.join(parts)[order], area=area[row[order]])


def finish(drawing: Drawing) -> Drawing:
    """Drop curves that mark nothing, and layers that nothing is on."""
    skipped = Counter(drawing.skipped)

    def marks(ink: Ink) -> Ink:
        curves = ink.curves
        finite = _is_possible(curves)
        skipped["curve with impossible coordinates"] += int((~finite).sum())
        has_size = (curves.control != curves.control[:, :1]).any((1, 2))
        has_size &= ~(curves.conic & (curves.angles[:, 0] == curves.angles[:, 1]))
        skipped["shape of no size"] += len(np.setdiff1d(ink.source[~has_size], ink.source[has_size]))
        return ink[finite & has_size]

    ink, annotation = marks(drawing.ink), marks(drawing.annotation)
    others = [text.layer for text in drawing.texts] + [picture.layer for picture in drawing.pictures]
    used = np.unique(np.concatenate([ink.layer, annotation.layer, others]).astype(int))
    number = np.zeros(len(drawing.layers), int)
    number[used] = np.arange(len(used))
    return replace(
        drawing,
        ink=replace(ink, layer=number[ink.layer]),
        annotation=replace(annotation, layer=number[annotation.layer]),
        layers=[drawing.layers[layer] for layer in used],
        texts=[text._replace(layer=int(number[text.layer])) for text in drawing.texts],
        pictures=[picture._replace(layer=int(number[picture.layer])) for picture in drawing.pictures],
        skipped=dict(sorted((+skipped).items())),
    )
