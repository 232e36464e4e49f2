"""Where a section is cut, from the cutting line on another view, and what it shows to be material."""

from collections.abc import Mapping, Sequence

import numpy as np
import shapely
from numpy import ndarray

from rendscope.geometry.curves import Curves
from rendscope.multiview.poses import Pose
from rendscope.multiview.sheets.arrows import Arrows
from rendscope.multiview.sheets.layout import Candidate
from rendscope.multiview.sheets.strokes import Strokes
from rendscope.readers.ink import filled_region

_HATCH_LINES = 80


def cutting_lines(strokes: Strokes, arrows: Arrows, figure: Candidate) -> list[tuple[int, float, int]]:
    """Two arrows that point the same way from either side of a view stand on the ends of a cutting line.

    Gives the page's axis that they point along, the line's place on it from the view's middle, and their sense.
    """
    found = []
    for axis, along in enumerate((1, 1j)):
        tips, ways = (arrows.tip - figure.figure.centre) / along, arrows.way / along
        half, across = figure.figure.size[axis] / 2, figure.figure.size[1 - axis] / 2
        near = (
            (abs(ways.imag) < 0.01)
            & (abs(tips.imag) > 0.5 * across)
            & (abs(tips.imag) < across + 0.08 * strokes.size)
        )
        rows = np.flatnonzero(near & (abs(tips.real) < half + 3 * arrows.length))
        for a, b in ((a, b) for a in rows for b in rows if tips[a].imag < 0 < tips[b].imag):
            if abs(ways[a] - ways[b]) > 0.01 or abs((tips[a] - tips[b]).real) > strokes.tolerance:
                continue
            # Some standards put the tips on the line, and others the tails. Either way the line ends there.
            shafts = (strokes.ends[arrows.shaft[[a, b]]] - figure.figure.centre) / along
            for ends in (shafts[:, 0], shafts[:, 1], tips[[a, b]]):
                point, chord = strokes.near(ends * along + figure.figure.centre, strokes.tolerance)
                line = strokes.owner[chord]
                reach = (strokes.ends[line] - figure.figure.centre) / along
                runs = (abs(np.diff(reach.real)[:, 0]) < strokes.tolerance) & ~strokes.filled[line]
                runs &= (strokes.length[line] > 0.8 * arrows.length[a]) | ~arrows.drawn[line]
                runs &= (strokes.pen[line] != np.bincount(strokes.pen[arrows.shaft]).argmax()) | (
                    abs(ends[point] - tips[[a, b]][point]) > strokes.tolerance
                )
                if len(set(point[runs])) == 2 and abs(ends[0].real) < half:
                    found.append((axis, float(ends[0].real), int(np.sign(ways[a].real))))
                    break
    return found


def cutting_plane(figures: Sequence[Candidate], poses: Mapping[int, Pose], section: int) -> float | None:
    """Its place along the way to the section's viewer, if just one cutting line can be meant."""
    toward, places = poses[section].frame[2], set()
    for n, pose in poses.items():
        for axis, place, sense in figures[n].cuts:
            if sense * pose.frame[axis] @ toward == -1:
                places.add(-sense * place / figures[n].zoom)
    return places.pop() if len(places) == 1 else None


def hatch_lines(strokes: Strokes, borders: ndarray) -> Curves:
    """Slanting lines over the areas that these strokes go round."""
    ends = [np.zeros((0, 2, 2))]
    for area in np.unique(strokes.area[borders]):
        region = filled_region(strokes.curves[strokes.area[strokes.of_curve] == area], even_odd=True)
        if not region.is_empty:
            low, side = np.array(region.bounds[:2]), np.ptp(np.reshape(region.bounds, (2, 2)), axis=0).max()
            starts = low + np.linspace(-side, side, _HATCH_LINES)[:, None] * [1, 0]
            cut = shapely.get_parts(
                shapely.intersection(shapely.linestrings(np.stack([starts, starts + side], 1)), region)
            )
            ends += [shapely.get_coordinates(line)[None, [0, -1]] for line in cut if line.length]
    return Curves.lines(*np.concatenate(ends).swapaxes(0, 1))
