"""Which figure is which view: a search for the poses of least cost.

A cost is roughly a negative log likelihood. It adds up the clues, how far the aspect ratios are from
making one box, changes of scale, what the hull fails to cover, and the figures that are left out.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np
from numpy import ndarray

from rendscope.multiview import agreement
from rendscope.multiview.agreement import Shape
from rendscope.multiview.clues import Clues
from rendscope.multiview.poses import AXES, VIEWS, Pose, axis_rotations, opposite

MOST_MISSED = 0.2
_MISSED_COST = 15
_MOST_MISMATCH = 0.08
_MOST_CLOSURE = 0.18
_RESCALE_COST = 0.5
_ORDER_COST = 0.25
_TWO_AXES_COST = 0.7
_PER_AXIS, _SHORTLIST, _FINALISTS = 130, 500, 16
_MISMATCH_COST = 28
_MARGIN, _TURNED_MARGIN = 0.8, 4
_UNMATCHED_COST = 7
_CLOSE_CALL = 0.1


@dataclass(frozen=True)
class Assignment:
    poses: dict[int, Pose]  # by figure
    source: str
    cost: float
    close_call: bool = False  # another reading, with another shape, is about as good


@dataclass(frozen=True)
class _Sides:
    """One or both of the views along one axis; neither, if the axis is left unseen."""

    poses: dict[int, Pose]
    cost: float


def assign(shapes: Sequence[Shape], readings: Sequence[Clues], free_scale: bool) -> Assignment | None:
    """None if no two figures can be views of one object. Two views must share a scale, unless it is `free`."""
    found = _ranked(shapes, readings, free_scale, _MARGIN)
    if (
        free_scale
        and found
        and any(pose.turn != shapes[n].figure.upright for n, pose in found[0].poses.items())
    ):
        # Aspect ratios that make a box also make its reciprocal, if each view is turned by a quarter. Named views
        # that had to be turned are as likely to be either, and only the lines within them tell which.
        found = _ranked(shapes, readings, free_scale, _TURNED_MARGIN)
        for place, each in enumerate(found):
            unmatched = agreement.unmatched_rules([(shapes[n], pose) for n, pose in each.poses.items()])
            found[place] = replace(each, cost=each.cost + _UNMATCHED_COST * unmatched)
        found.sort(key=lambda each: each.cost)
    finalists = [each for each in found[:_FINALISTS] if each.cost < found[0].cost + _MARGIN]
    if not finalists:
        return None
    posed = [[(shapes[n], pose) for n, pose in each.poses.items()] for each in finalists]
    costs = np.array([each.cost for each in finalists])
    if len(finalists) > 1:
        evidence = np.array([agreement.edge_evidence(views) for views in posed])
        costs += readings[0].edge_weight * np.tanh(3 * (evidence.max() - evidence))
    best, *rest = np.argsort(costs, kind="stable").tolist()
    close_call = False
    if rivals := [n for n in rest if costs[n] < costs[best] + _CLOSE_CALL]:
        solid = agreement.voxels(posed[best])
        close_call = any(not _same_solid(solid, agreement.voxels(posed[n])) for n in rivals)
    return Assignment(finalists[best].poses, finalists[best].source, float(costs[best]), close_call)


def _ranked(
    shapes: Sequence[Shape], readings: Sequence[Clues], free_scale: bool, margin: float
) -> list[Assignment]:
    found = (each for clues in readings for each in _search(shapes, clues, free_scale, margin))
    return sorted(found, key=lambda each: each.cost)


def _search(shapes: Sequence[Shape], clues: Clues, free_scale: bool, margin: float) -> list[Assignment]:
    options = [_options(shapes, clues, axis) for axis in range(3)]
    bound = _lower_bounds(shapes, options, free_scale) + clues.cost + clues.unused.sum()
    shortlist = np.argpartition(bound.ravel(), min(_SHORTLIST, bound.size - 1))[:_SHORTLIST]
    found, best = [], np.inf
    for flat in shortlist[np.argsort(bound.ravel()[shortlist], kind="stable")]:
        if not bound.flat[flat] < best + margin:
            break
        chosen = [sides[n] for sides, n in zip(options, np.unravel_index(flat, bound.shape))]
        poses = {figure: pose for sides in chosen for figure, pose in sides.poses.items()}
        missed = agreement.missed([(shapes[n], pose) for n, pose in poses.items()])
        if max(missed) <= MOST_MISSED:
            cost = float(bound.flat[flat] + 3 * _MISSED_COST * np.mean(missed))
            found.append(Assignment(dict(sorted(poses.items())), clues.source, cost))
            best = min(best, cost)
    return found


def _options(shapes: Sequence[Shape], clues: Clues, axis: int) -> list[_Sides]:
    """The unseen axis first, then the cheapest ways to see it."""
    near = next(view for view in VIEWS if AXES[view][2] == axis)

    def singles(view: str) -> list[tuple[int, Pose, float]]:
        costs = clues.pose[:, VIEWS.index(view)] - clues.unused[:, None]
        return [(n, Pose(view, turn), costs[n, turn]) for n, turn in np.argwhere(np.isfinite(costs)).tolist()]

    fronts, backs = singles(near), singles(opposite(near))
    options = [_Sides({n: pose}, cost) for n, pose, cost in fronts + backs]
    pairs: dict[tuple[int, int, int], _Sides] = {}
    for (a, a_pose, a_cost), (b, b_pose, b_cost) in product(fronts, backs):
        ratio = np.log(_sides(shapes[a], a_pose) / _sides(shapes[b], b_pose))
        allowed = 0.03 + 2 * max(*shapes[a].error, *shapes[b].error)
        if a == b or np.nanmax(ratio) - np.nanmin(ratio) > allowed:
            continue
        differ = agreement.mismatch((shapes[a], a_pose), (shapes[b], b_pose))
        cost = a_cost + b_cost + _MISMATCH_COST * differ + _RESCALE_COST * (np.nanmin(abs(ratio)) > 0.03)
        # Of two opposite views, a patent gives the front and the top first.
        cost += _ORDER_COST * (clues.in_order and near != "left" and a > b)
        key = a, a_pose.turn, b
        if (
            differ <= _MOST_MISMATCH
            and cost < min(a_cost, b_cost)
            and (key not in pairs or cost < pairs[key].cost)
        ):
            pairs[key] = _Sides({a: a_pose, b: b_pose}, cost)
    return [
        _Sides({}, _TWO_AXES_COST),
        *sorted([*options, *pairs.values()], key=lambda sides: sides.cost)[:_PER_AXIS],
    ]


def _sides(shape: Shape, pose: Pose, values: ndarray | None = None) -> ndarray:
    """A figure's width and height, or any other pair, by world axis. The third is not a number."""
    sides = np.full(3, np.nan)
    sides[list(pose.page_axes)] = shape.size if values is None else values
    return sides


def _lower_bounds(shapes: Sequence[Shape], options: list[list[_Sides]], free_scale: bool) -> ndarray:
    """For every choice of one option an axis, the part of the cost that needs no picture."""
    costs, used, logs, errors = [], [], [], []
    for axis, choices in enumerate(options):
        along = [1, 1, 1]
        along[axis] = -1
        first = [next(iter(sides.poses.items()), None) for sides in choices[1:]]
        measured = [
            (_sides(shapes[n], pose), _sides(shapes[n], pose, shapes[n].error))
            for n, pose in filter(None, first)
        ]
        size, error = np.array([np.full((2, 3), np.nan), *measured], np.float32).transpose(1, 2, 0)
        logs.append(np.log(size).reshape(3, *along))
        errors.append(error.reshape(3, *along))
        costs.append(np.array([sides.cost for sides in choices], np.float32).reshape(along))
        used.append(np.array([sum(1 << n for n in sides.poses) for sides in choices]).reshape(along))

    # An engineering sheet draws all its main views at one scale.
    rescale_cost = (
        np.inf if all(shape.figure.drafted for shape in shapes) and not free_scale else _RESCALE_COST
    )
    total, closure, variance = sum(costs), np.float32(0), np.float32(0)
    for a, b in combinations(range(3), 2):
        shared = 3 - a - b
        change = logs[a][shared] - logs[b][shared]
        spread = errors[a][shared] ** 2 + errors[b][shared] ** 2
        rescaled = change**2 > 4 * spread
        pair = np.where(used[a] & used[b], np.inf, np.where(rescaled, rescale_cost, 0))
        # With a third view the aspect ratios check each other. With two, only the scale does.
        alone = np.where(
            used[shared] == 0,
            np.where((used[a] == 0) | (used[b] == 0) | (rescaled & (not free_scale)), np.inf, 0),
            0,
        )
        total = total + pair.astype(np.float32) + alone.astype(np.float32)
        closure, variance = closure + change * (-1) ** shared, variance + spread
    closure = np.nan_to_num(closure) ** 2
    variance = np.nan_to_num(variance, nan=1)
    return np.where(
        closure < _MOST_CLOSURE**2 + 9 * variance, total + 1.1 * np.log1p(closure / variance / 2), np.inf
    )


def _same_solid(first: ndarray, second: ndarray) -> bool:
    """Whether some rotation brings two grids of voxels together."""
    first, second = first[1::2, 1::2, 1::2], second[1::2, 1::2, 1::2]
    for rotation in axis_rotations():
        turned = np.flip(
            second.transpose(abs(rotation).argmax(1)), tuple(np.flatnonzero(rotation.sum(1) < 0).tolist())
        )
        if (first & turned).sum() > 0.85 * (first | turned).sum():
            return True
    return False
