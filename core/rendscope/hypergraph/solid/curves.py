"""The curves where two surfaces meet. Seams, and vertices that only split a curve, are gone."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from rendscope.geometry.part import CIRCLE, LINE
from rendscope.geometry.space import SKEW, across, cross, dot, frame, norm, unit
from rendscope.hypergraph.chains import walk
from rendscope.hypergraph.solid.surfaces import PARALLEL, Surfaces
from rendscope.ragged import offsets, spread, take_rows

# A mesh turns by up to 0.45 radians a step, so only a sharper turn between two polylines is a corner.
_CORNER = 0.6


@dataclass(frozen=True)
class Meetings:
    sides: ndarray  # (C, 2) the surfaces on the left and on the right; -1 beyond the edge of an open shell
    corners: ndarray  # (C, 2) numbered from 0; -1 for a closed curve with no corner on it
    kind: ndarray  # (C,)
    circle: ndarray  # (C, 7) centre, axis and radius; the curve runs anticlockwise about the axis
    turn: ndarray  # (C,) radians
    length: ndarray  # (C,)
    phase: ndarray  # (C,) where a closed curve begins, as a share of its polyline
    points: ndarray  # polylines of mesh vertices
    starts: ndarray  # (C + 1,)
    places: ndarray  # for each point, twice its curve's number plus its share of the length
    source_edge: ndarray  # the part's edges that make up the curves
    source_curve: ndarray

    def __len__(self) -> int:
        return len(self.kind)

    def at(self, curve: ndarray, share: ndarray) -> tuple[ndarray, ndarray]:
        """Points and unit tangents, exact on lines and circles."""
        share = np.where(self.corners[curve, 0] < 0, (share + self.phase[curve]) % 1, share)
        place = 2 * curve + share
        row = (np.searchsorted(self.places, place, "right") - 1).clip(
            self.starts[curve], self.starts[curve + 1] - 2
        )
        step = self.points[row + 1] - self.points[row]
        along = (place - self.places[row]) / (self.places[row + 1] - self.places[row] + 1e-300)
        centre, axis, radius = self.circle[curve, :3], self.circle[curve, 3:6], self.circle[curve, 6:]
        x, angle = (
            unit(across(self.points[self.starts[curve]] - centre, axis)),
            (share * self.turn[curve])[:, None],
        )
        radial, round_ = x * np.cos(angle) + cross(axis, x) * np.sin(angle), self.kind[curve, None] == CIRCLE
        return (
            np.where(round_, centre + radius * radial, self.points[row] + along[:, None] * step),
            np.where(round_, cross(axis, radial), unit(step)),
        )

    def extremes(self, curves: ndarray, direction: ndarray) -> ndarray:
        """Points of these curves, among them the two that lie farthest along a direction and against it."""
        rows, arcs = take_rows(self.starts, curves)[1], curves[self.kind[curves] == CIRCLE]
        if not len(arcs):
            return self.points[rows]
        centre, axis, radius = self.circle[arcs, :3], self.circle[arcs, 3:6], self.circle[arcs, 6:]
        x, points = self.points[self.starts[arcs]] - centre, [self.points[rows]]
        for toward in (unit(across(direction, axis)), -unit(across(direction, axis))):
            reached = np.arctan2(dot(cross(axis, x), toward), dot(x, toward)) % (2 * np.pi) <= self.turn[arcs]
            points.append((centre + radius * toward)[reached & (abs(axis @ direction) < 1 - 1e-9)])
        return np.vstack(points)


def find_meetings(surfaces: Surfaces) -> Meetings:
    part, twin, borders = surfaces.part, surfaces.twin, surfaces.part.borders
    left = surfaces.of_face[borders.face]
    right = np.where(twin < 0, -1, left[twin])
    rows = np.flatnonzero((left > right) & (np.diff(borders.starts) > 1))
    first, last = borders.starts[rows], borders.starts[rows + 1] - 1
    corner = (borders.corners[rows] * (part.body.max() + 1) + surfaces.body[left[rows], None]).ravel()
    ends, inner = (
        borders.vertices[np.column_stack([first, last])],
        borders.vertices[np.column_stack([first + 1, last - 1])],
    )
    leaving = unit(part.vertices[inner] - part.vertices[ends]).reshape(-1, 3)

    order = np.argsort(corner, kind="stable")
    _, begin, uses = np.unique(corner[order], return_index=True, return_counts=True)
    a, b = order[begin[uses == 2]], order[begin[uses == 2] + 1]
    i, j = rows[a // 2], rows[b // 2]
    kind, circle = borders.kind[i], borders.circle[i]
    same_circle = norm((circle - borders.circle[j])[:, [0, 1, 2, 6]]) <= PARALLEL * circle[:, 6]
    smooth = -dot(leaving[a], leaving[b]) > np.cos(np.where(kind == LINE, PARALLEL, _CORNER))
    joined = (kind == borders.kind[j]) & (left[i] == left[j]) & (right[i] == right[j]) & (a % 2 != b % 2)
    joined &= np.where(kind == CIRCLE, same_circle, smooth)
    partner = np.full(len(corner), -1)
    partner[a[joined]], partner[b[joined]] = b[joined], a[joined]
    entry, chain = walk(partner, np.zeros(len(partner)))

    count = chain.max(initial=-1) + 1
    pieces = offsets(np.bincount(chain, minlength=count))
    head, tail = entry[pieces[:-1]], entry[pieces[1:] - 1] ^ 1
    piece, place = spread((last - first + 1)[entry // 2])
    kept = (place > 0) | (piece == pieces[chain[piece]])  # a piece starts where the one before it ended
    piece, place = piece[kept], place[kept]
    index = np.where(entry[piece] % 2, last[entry[piece] // 2] - place, first[entry[piece] // 2] + place)
    points, curve = part.vertices[borders.vertices[index]], chain[piece]

    border, closed = rows[head // 2], partner[head] >= 0
    sides = np.column_stack([left[border], right[border]])
    corners = np.full((count, 2), -1)
    corners[~closed] = np.unique(corner[np.column_stack([head, tail])[~closed]], return_inverse=True)[
        1
    ].reshape(-1, 2)
    starts = offsets(np.bincount(curve, minlength=count))
    circle, turn, length, phase, places = _measure(
        points, curve, starts, borders.kind[border], borders.circle[border]
    )
    return Meetings(
        np.where(head[:, None] % 2, sides[:, ::-1], sides),
        corners,
        borders.kind[border],
        circle,
        turn,
        np.maximum(length, 1e-9 * surfaces.size[left[border]]),
        phase,
        points,
        starts,
        places,
        borders.edge[rows[entry // 2]],
        chain,
    )


def _measure(
    points: ndarray, curve: ndarray, starts: ndarray, kind: ndarray, circle: ndarray
) -> tuple[ndarray, ...]:
    count, within = len(kind), np.diff(curve, prepend=-1) == 0
    before = np.roll(points, 1, 0)
    steps = (points - before) * within[:, None]
    lengths, directions = norm(steps), unit(steps)
    length = np.bincount(curve, lengths, count).astype(float)
    run = np.cumsum(lengths / (length[curve] + 1e-300))
    share = (run - run[starts[curve]]).clip(0, 1)

    centre, axis = circle[curve, :3], circle[curve, 3:6]
    swept = np.arctan2(
        dot(cross(before - centre, points - centre), axis), dot(before - centre, points - centre)
    )
    sweep = np.bincount(curve, swept * within, count)
    bends = np.arccos(dot(directions, np.roll(directions, 1, 0)).clip(-1, 1)) * (within & np.roll(within, 1))
    turn = np.where(kind == CIRCLE, abs(sweep), np.bincount(curve, bends, count) * (kind != LINE))
    circle = circle.copy()
    circle[sweep < 0, 3:6] *= -1

    # A closed curve begins where it reaches farthest in one fixed direction, and never at the exporter's seam.
    middle = (share + np.roll(share, 1)) / 2
    wave = (steps @ SKEW) * np.exp(2j * np.pi * middle)
    phase = np.arctan2(np.bincount(curve, wave.imag, count), np.bincount(curve, wave.real, count)) + np.pi / 2
    x, toward = points[starts[:-1]] - circle[:, :3], frame(circle[:, 3:6])[0]
    exact = np.arctan2(dot(cross(circle[:, 3:6], x), toward), dot(x, toward))
    phase = np.where(kind == CIRCLE, exact, phase) / (2 * np.pi)
    return circle, turn, np.where(kind == CIRCLE, turn * circle[:, 6], length), phase, 2 * curve + share
