"""Which of a sheet's figures are views of one object, and from which side each is seen."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np
from numpy import ndarray

from rendscope.geometry.plane import as_points
from rendscope.multiview.morphology import box_of, window
from rendscope.multiview.poses import VIEWS, Pose
from rendscope.multiview.sheets.figures import SheetFigure

POSES = [Pose(view, turn) for turn in range(4) for view in VIEWS]
# What it costs to take a figure for a view that is not where projection puts it: a section that looks the other way,
# a view that was moved, and one that was also turned. A view that misses all that its neighbour shows costs 2.
_REVERSED, _MOVED, _TURNED = 0.25, 0.45, 0.6
_AGAINST_ARROWS = 0.8  # and to see a section against the arrows of its cutting line
_SHIFTED = 0.2  # and for one that was moved by less than half its width
_BEYOND = 0.4  # and to project it from a view that is not its neighbour
_WORTH, _IN_LINE = (
    1.25,
    0.5,
)  # a view is placed if it costs less than this, or than both if it is in line or the second
_OUT_OF_LINE = 0.7  # what is left of the merit of views that were all moved
_SHORTEST_MATCH = 30  # in slacks: views that were moved match by chance on a shorter side
_FRONTS, _SECONDS = 5, 3  # how many figures a search starts from, and goes on with
# The share of a figure's ink that is level lines and true arcs: the most in an isometric, and the least in a view.
_SQUARE_SHARES = 0.05, 0.3
# A side may be off by this share, as a polygon stands for a circle and a tangent edge may be left out.
_SAME_SIDE = 0.006
_GRID = 48


_FRAMES = {pose: pose.frame for pose in POSES}
_POSE_OF = {tuple(frame.ravel().astype(int)): pose for pose, frame in _FRAMES.items()}
_AXES = {pose: abs(frame).argmax(1).tolist() for pose, frame in _FRAMES.items()}


@dataclass(frozen=True, eq=False)
class Candidate:
    """A figure, with the lines that another view can confirm."""

    figure: SheetFigure
    visible: ndarray  # (S, 2) chords
    hidden: ndarray
    arcs: float  # the length of the visible lines that are arcs of circles
    section: bool
    slack: float
    zoom: float = 1  # how much larger than the other views it is drawn
    whole: bool = True  # its outline reaches each side of its box
    cuts: Sequence[
        tuple[int, float, int]
    ] = ()  # the cutting lines on it, as `sections.cutting_lines` gives them

    @cached_property
    def size(self) -> ndarray:
        return self.figure.size / self.zoom

    def _centred(self, chords: ndarray) -> ndarray:
        return as_points(chords - self.figure.centre) / self.zoom

    @cached_property
    def obliqueness(self) -> float:
        """From 0 to 1. An isometric has upright lines, but next to no level ones and no true circles."""
        step = abs(np.diff(self._centred(self.visible), axis=1)[:, 0])
        length = np.hypot(*step.T)
        level = [length[(step[:, axis] < 0.01 * length) & (length > 2 * self.slack)].sum() for axis in (0, 1)]
        share = (min(sum(level), 3 * min(level) * self.size.max() / self.size.min()) + self.arcs) / (
            length.sum() + self.slack
        )
        return float(np.interp(share, _SQUARE_SHARES, [1, 0]))

    @cached_property
    def marks(self) -> list[list[ndarray]]:
        """By a page's axis, and then by whether hidden lines count."""
        return [[self._marks(axis, hidden) for hidden in (False, True)] for axis in (0, 1)]

    @cached_property
    def walls(self) -> list[tuple[ndarray, ndarray]]:
        """By a page's axis."""
        return [self._walls(axis) for axis in (0, 1)]

    def _marks(self, axis: int, hidden: bool) -> ndarray:
        """Where along a page's axis its lines run square to it or turn back: there another view has a line too."""
        chords = self._centred(np.vstack([self.visible, self.hidden]) if hidden else self.visible)
        step = abs(chords[:, 1] - chords[:, 0])
        return np.unique(chords[step[:, axis] < 0.2 * step[:, 1 - axis], :, axis])

    def _walls(self, axis: int) -> tuple[ndarray, ndarray]:
        """Where it has lines square to an axis, and (2, W) whether each is open to the low and to the high side."""
        chords = self._centred(np.vstack([self.visible, self.hidden]))
        step = abs(chords[:, 1] - chords[:, 0])
        walls = chords[(step[:, axis] < self.slack / 4) & (step[:, 1 - axis] > 2 * self.slack)]
        places = walls[:, :, axis].mean(1)
        inner = abs(places) < self.size[axis] / 2 - 2 * self.slack
        walls, places = walls[inner][:400], places[inner][:400]
        outline = self._centred(self.visible)
        a, b = outline[:, 0], outline[:, 1]
        is_open = np.zeros((2, len(places)), bool)
        for beside in (places - self.slack, places + self.slack):
            with np.errstate(all="ignore"):
                share = (beside[:, None] - a[:, axis]) / (b[:, axis] - a[:, axis])
                depth = a[:, 1 - axis] + share * (b[:, 1 - axis] - a[:, 1 - axis])
            crosses, reach = (share >= 0) & (share <= 1), walls[:, :, 1 - axis]
            is_open[0] |= (
                np.where(crosses, depth, np.inf).min(1, initial=np.inf) > reach.min(1) - 2 * self.slack
            )
            is_open[1] |= (
                np.where(crosses, depth, -np.inf).max(1, initial=-np.inf) < reach.max(1) + 2 * self.slack
            )
        _, first, same = np.unique(np.round(places / self.slack), return_index=True, return_inverse=True)
        return places[first], np.array([np.bincount(same, side, len(first)) > 0 for side in is_open])

    @cached_property
    def thumbnail(self) -> ndarray:
        mask = self.figure.silhouette
        return cv2.resize(
            mask[window(box_of(mask))].astype(np.float32), (_GRID, _GRID), interpolation=cv2.INTER_AREA
        )


class Layout(NamedTuple):
    poses: dict[int, Pose]  # by candidate
    sides: ndarray  # (3,) of the object's box
    third_angle: bool
    cost: float  # lower is better
    in_line: bool  # the views stand where projection puts them
    gains: dict[int, float]  # how much more each view is worth than it costs


def _missed(places: ndarray, marks: ndarray, slack: float) -> ndarray:
    return abs(places[:, None] - marks).min(1, initial=np.inf) > slack


def _disagreement(a: Candidate, pose_a: Pose, b: Candidate, pose_b: Pose) -> float:
    """From 0 to about 2."""
    frame_a, frame_b = _FRAMES[pose_a], _FRAMES[pose_b]
    if pose_a.axis == pose_b.axis:
        relative = frame_a[:2] @ frame_b[:2].T
        picture = b.thumbnail if relative[0, 0] else b.thumbnail.T
        picture = picture[:: int(relative[1].sum()), :: int(relative[0].sum())]
        return min(2.0, 12 * float(abs(a.thumbnail - picture).mean()))
    total = 0.0
    for viewer, frame, other, other_frame in ((a, frame_a, b, frame_b), (b, frame_b, a, frame_a)):
        shared = frame[:2] @ other_frame[:2].T
        own, theirs = np.argwhere(shared)[0].tolist()
        places, is_open = other.walls[theirs]
        places, slack = places * shared[own, theirs], 2 * max(a.slack, b.slack)
        facing = is_open[int(other_frame[1 - theirs] @ frame[2] > 0)]
        # A wall that opens toward a viewer shows as an edge, unless it was cut away.
        if viewer.section and other.cuts:
            # A section is seen the way that the arrows on its cutting line point.
            looks = [sense * other_frame[axis] @ frame[2] for axis, _, sense in other.cuts]
            total += _AGAINST_ARROWS * (1 in looks and -1 not in looks)
        if not viewer.section:
            total += 0.7 * _missed(places[facing], viewer.marks[own][False], slack).sum() / (facing.sum() + 1)
        total += 0.3 * _missed(places, viewer.marks[own][True], slack).sum() / (len(places) + 1)
    return total


def widened(section: Candidate, others: Sequence[Candidate]) -> Candidate:
    """A section that has lost its widest part gets a box as wide as the view that it is cut from."""
    if not section.section or any(_in_line(other, section) is not None for other in others):
        return section
    box = section.figure.box
    for other, axis in product(others, (0, 1)):
        own, theirs = box[axis::2], other.figure.box[axis::2]
        if (
            other is not section
            and ((own - theirs) * [1, -1] > -section.slack).all()
            and np.ptp(own) > 0.6 * np.ptp(theirs)
        ):
            places = section.walls[axis][0] + own.mean() - theirs.mean()
            if len(places) > 1 and _missed(places, other.marks[axis][True], 2 * section.slack).mean() < 0.4:
                box = box.copy()
                box[axis::2] = theirs
                return replace(section, figure=replace(section.figure, box=box), whole=False)
    return section


def _in_line(parent: Candidate, child: Candidate) -> int | None:
    """The page's axis along which one is projected from the other, if it is."""
    offset = as_points(np.array(child.figure.centre - parent.figure.centre))
    along = int(abs(offset[1]) > abs(offset[0]))
    misfit = max(abs(offset[1 - along]), abs(parent.size - child.size)[1 - along])
    is_projected = (
        child.zoom == parent.zoom and misfit < 3 * parent.slack + _SAME_SIDE * parent.size[1 - along]
    )
    return along if is_projected and offset[along] else None


def _is_shifted(parent: Candidate, child: Candidate) -> bool:
    offset = abs(as_points(np.array(child.figure.centre - parent.figure.centre)))
    return bool(0 < offset.min() < parent.size[offset.argmin()] / 2 and child.zoom == parent.zoom)


def _projected(parent: Candidate, pose: Pose, child: Candidate, third_angle: bool) -> tuple[Pose, Pose]:
    """The pose that a figure's place beside another gives it, and the opposite one."""
    offset, poses = as_points(np.array(child.figure.centre - parent.figure.centre)), []
    side = np.sign(offset[along := int(abs(offset).argmax())])
    for sign in (side, -side) if third_angle else (-side, side):
        frame = _FRAMES[pose].copy()
        frame[along], frame[2] = -sign * frame[2], sign * frame[along]
        poses.append(_pose_of(frame))
    return poses[0], poses[1]


def _pose_of(frame: ndarray) -> Pose:
    return _POSE_OF[tuple(frame.ravel().astype(int))]


class _Search:
    """Grows a layout from one figure, by adding the figure that fits best until none is worth its cost."""

    def __init__(self, candidates: Sequence[Candidate], turn: int) -> None:
        self._candidates, self._turn = candidates, turn
        self._misfits: dict[tuple[int, int, bytes], float] = {}
        self._beside = [
            [n != k and _in_line(parent, child) is not None for n, child in enumerate(candidates)]
            for k, parent in enumerate(candidates)
        ]

    def layouts(self, front: int, third_angle: bool) -> Iterator[Layout]:
        """One for each of the likeliest second views, as that one fixes the box for the rest."""
        sides, pose = np.zeros(3), Pose("front", self._turn)
        sides[_AXES[pose][:2]] = self._candidates[front].size
        start = Layout(
            {front: pose},
            sides,
            third_angle,
            self._candidates[front].obliqueness,
            True,
            {front: 1 - self._candidates[front].obliqueness},
        )
        seconds = [each for each in self._options(start) if each.sides.all()]
        for layout in list({tuple(each.poses): each for each in seconds[::-1]}.values())[::-1][:_SECONDS]:
            while options := self._options(layout):
                layout = options[0]
            yield layout

    def _options(self, layout: Layout) -> list[Layout]:
        """With one more view each, the best first."""
        options, largest = [], max(self._candidates[n].size.prod() for n in layout.poses)
        for n, each in enumerate(self._candidates):
            for pose, prior in self._priors(layout, n).items() if n not in layout.poses else ():
                misfits = [self._misfit(k, other, n, pose) for k, other in layout.poses.items()]
                cost = prior + (max(misfits) + sum(misfits) / len(misfits)) / 2 + each.obliqueness
                if cost < _WORTH + _IN_LINE * (prior < _MOVED or len(layout.poses) == 1):
                    sides, is_second = layout.sides.copy(), not layout.sides.all()
                    sides[_AXES[pose][:2]] = np.maximum(sides[_AXES[pose][:2]], each.size)
                    in_line = prior < _MOVED if is_second else layout.in_line
                    grown = Layout(
                        layout.poses | {n: pose},
                        sides,
                        layout.third_angle,
                        layout.cost + cost - _WORTH - _IN_LINE,
                        in_line,
                        layout.gains | {n: _WORTH + _IN_LINE - cost},
                    )
                    options.append(
                        (
                            cost + _IN_LINE * (prior >= _MOVED) - 0.3 * min(1, each.size.prod() / largest),
                            grown,
                        )
                    )
        return [grown for _, grown in sorted(options, key=lambda option: option[0])]

    def _priors(self, layout: Layout, n: int) -> dict[Pose, float]:
        """The poses in which a figure fits the box, with what its place on the sheet makes each cost."""
        each, candidates = self._candidates[n], self._candidates
        slack = 3 * each.slack + _SAME_SIDE * layout.sides
        fits = (abs(layout.sides - each.size[:, None]) < slack) | (layout.sides == 0)
        taken = {
            pose.view for k, pose in layout.poses.items() if not candidates[k].section and not each.section
        }
        priors = {
            pose: (_MOVED if pose.turn == self._turn else _TURNED) + 1e-3 * VIEWS.index(pose.view)
            for pose in POSES
            if fits[0, _AXES[pose][0]] and fits[1, _AXES[pose][1]] and pose.view not in taken
        }
        for pose in priors:
            priors[pose] += 1 * (layout.sides[_AXES[pose][:2]].max() < _SHORTEST_MATCH * each.slack)
        for k, pose in layout.poses.items():
            if priors and (self._beside[k][n] or _is_shifted(candidates[k], each)):
                usual, reversed_ = _projected(candidates[k], pose, each, layout.third_angle)
                # A figure beyond another is most likely projected from that one.
                far = _BEYOND * self._has_between(k, n) if self._beside[k][n] else _SHIFTED
                costs = {usual: far}
                if each.section or candidates[k].section:
                    costs[reversed_] = far + _REVERSED
                priors |= {pose: min(cost, priors[pose]) for pose, cost in costs.items() if pose in priors}
        return priors

    def _has_between(self, a: int, b: int) -> bool:
        centres = np.array([each.figure.centre for each in self._candidates])
        shares = ((centres - centres[a]) / (centres[b] - centres[a]))[
            np.logical_and(self._beside[a], self._beside[b])
        ]
        return bool(((shares.real > 0) & (shares.real < 1) & (abs(shares.imag) < 0.05)).any())

    def _misfit(self, a: int, pose_a: Pose, b: int, pose_b: Pose) -> float:
        key = a, b, (_FRAMES[pose_a] @ _FRAMES[pose_b].T).astype(int).tobytes()
        if key not in self._misfits:
            self._misfits[key] = _disagreement(self._candidates[a], pose_a, self._candidates[b], pose_b)
        return self._misfits[key]


def find_layouts(candidates: Sequence[Candidate], turn: int, third_angle_odds: float) -> list[Layout]:
    """The best reading in each angle of projection, the better first. `candidates` come from the largest down."""
    search, layouts = _Search(candidates, turn), []
    fronts = [n for n, each in enumerate(candidates) if each.obliqueness < 1][:_FRONTS]
    for third_angle in (False, True):
        if found := [layout for front in fronts for layout in search.layouts(front, third_angle)]:
            best = _from_the_front(candidates, max(found, key=lambda each: merit(candidates, each)), turn)
            layouts.append(best._replace(cost=best.cost + third_angle_odds * (0.5 - third_angle)))
    if len(layouts) == 2 and layouts[0].poses.keys() == layouts[1].poses.keys():
        return sorted(layouts, key=lambda each: each.cost)
    return sorted(layouts, key=lambda each: -merit(candidates, each))


def sides_of(candidates: Sequence[Candidate], poses: Mapping[int, Pose]) -> ndarray | None:
    """(3,) of the box that figures in these poses span, or None if they do not agree on one."""
    spans = np.array([candidates[n].size @ abs(pose.frame[:2]) for n, pose in poses.items()])
    sides, slack = spans.max(0), 6 * candidates[0].slack
    return (
        sides if sides.all() and (sides - spans < slack + 2 * _SAME_SIDE * sides)[spans > 0].all() else None
    )


def merit(candidates: Sequence[Candidate], layout: Layout) -> float:
    """Large views that agree count for more than small ones, such as those of the projection symbol."""
    reach = np.array(
        [candidates[n].figure.size.sum() * (0.3 + candidates[n].figure.closedness) for n in layout.gains]
    )
    return float(reach @ list(layout.gains.values()) * (1 if layout.in_line else _OUT_OF_LINE))


def _from_the_front(candidates: Sequence[Candidate], layout: Layout, turn: int) -> Layout:
    """Turned so that the front is the view that the others are projected from."""

    def rank(n: int) -> tuple[float, ...]:
        ways = [_in_line(candidates[n], candidates[k]) for k in layout.poses if k != n]
        centre = candidates[n].figure.centre * (-1j) ** turn
        width = candidates[n].size[turn % 2]
        widest = max(candidates[k].size[turn % 2] for k in layout.poses)
        # Of two, it is the left one unless that is a thin edge, and the one that has the top for its neighbour.
        place = centre.real + centre.imag * (1 if layout.third_angle else -1)
        return len(set(ways) - {None}), not candidates[n].section, 2 * width >= widest, -place

    rotation = _FRAMES[layout.poses[max(layout.poses, key=rank)]].T @ _FRAMES[Pose("front", turn)]
    poses = {n: _pose_of(_FRAMES[pose] @ rotation) for n, pose in layout.poses.items()}
    return layout._replace(poses=poses, sides=layout.sides @ abs(rotation))
