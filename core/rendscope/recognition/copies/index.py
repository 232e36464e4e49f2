"""A drawing's strokes, made ready to be searched."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from rendscope.geometry.curves import Curves, Kind
from rendscope.geometry.plane import as_complex, similarity
from rendscope.hypergraph.crowds import thinned
from rendscope.hypergraph.strokes import Strokes, trace
from rendscope.ragged import spread, sum_by
from rendscope.recognition.copies.tree import Tree

_STEP = np.radians(10)
# A stroke whose ends are nearer than this share of its length is a ring.
_CLOSED = 0.1


class Anchors(NamedTuple):
    """Strokes, each with a frame that moves with it. One of the example's laid on one of these is a pose."""

    origin: ndarray  # the middle between the ends, or a ring's centre
    axis: ndarray  # from there to an end, or a ring's mean radius
    bulge: ndarray  # the length, over that of a line or a circle with this frame
    ring: ndarray
    length: ndarray
    curve: ndarray  # one that it runs along

    def take(self, rows: ndarray) -> Anchors:
        return Anchors(*(column[rows] for column in self))

    @staticmethod
    def of(start: ndarray, end: ndarray, stroke: ndarray, curve: ndarray) -> Anchors:
        """From segments in order. `stroke` numbers them from 0, with no gaps."""
        first = np.flatnonzero(np.diff(stroke, prepend=-1))
        last, count = np.append(first[1:], len(stroke)) - 1, len(first)
        piece, middle = abs(end - start), (start + end) / 2
        length = sum_by(stroke, piece, count) + 1e-300
        centre = sum_by(stroke, piece * middle, count) / length
        radius = np.sqrt(sum_by(stroke, piece * abs(middle - centre[stroke]) ** 2, count) / length)
        half = (end[last] - start[first]) / 2
        ring = 2 * abs(half) < _CLOSED * length
        axis = np.where(ring, radius, half)
        bulge = length / (np.where(ring, 2 * np.pi, 2) * abs(axis) + 1e-300)
        origin = np.where(ring, centre, start[first] + half)
        return Anchors(origin, axis, bulge, ring, length, curve[(first + last) // 2])


def stroke_segments(strokes: Strokes) -> tuple[ndarray, ndarray]:
    """The first point of each segment, and the stroke that it is part of."""
    first = np.flatnonzero(~strokes.last)
    return first, np.cumsum(strokes.corner[first]) - 1


@dataclass(frozen=True)
class Index:
    """Coordinates are taken from `centre`, so that survey coordinates keep their digits."""

    centre: complex
    tree: Tree  # a segment's owner is its curve
    strokes: Anchors  # as a person sees them, however the file splits them
    anchors: Anchors  # those, and the single curves that were joined into longer strokes
    stroke_of: ndarray  # (curves,)
    lengths: ndarray  # (curves,)
    boxes: ndarray  # (curves, 4) in the file's coordinates

    @staticmethod
    def of(curves: Curves) -> Index | None:
        """None if no curve has any length."""
        if not len(curves):
            return None
        centre = complex(*np.median(curves.control[:, 0], axis=0))
        moved = curves.transformed(similarity(shift=-centre))
        segments, curve = moved.segments(_STEP)
        start, end = as_complex(segments).T
        whole = Anchors.of(start, end, curve, curve)
        rows = np.flatnonzero(whole.length > 1e-12 * (whole.length.sum() + abs(centre)) + 1e-200)
        if not len(rows):
            return None

        few = thinned(moved[rows])
        traced = trace(few.curves)
        first, stroke = stroke_segments(traced)
        leaders = rows[np.unique(few.stand_in, return_index=True)[1]]
        station, stations, order = traced.station, traced.curve_stations, leaders[traced.curve_order]
        along = np.searchsorted(stations[:-1], (station[first] + station[first + 1]) / 2, "right") - 1
        strokes = Anchors.of(traced.points[first], traced.points[first + 1], stroke, order[along])
        place = np.searchsorted(station[first], (stations[:-1] + stations[1:]) / 2, "right") - 1
        stroke_of, is_chord = np.zeros(len(curves), int), np.zeros(len(curves), bool)
        stroke_of[order] = stroke[place]
        is_chord[order] = traced.curved[first[place]] & (curves.kind[order] == Kind.LINE)
        stroke_of[rows], is_chord[rows] = stroke_of[leaders[few.stand_in]], is_chord[leaders[few.stand_in]]
        joined = abs(whole.length / strokes.length[stroke_of] - 1) > 0.01
        single = whole.take(leaders[(joined & ~is_chord)[leaders]])
        anchors = Anchors(*map(np.concatenate, zip(strokes, single)))

        if len(leaders) < len(rows):  # every query near a crowd would go through all of it
            segments, stand_in = few.curves.segments(_STEP)
            (start, end), curve = as_complex(segments).T, leaders[stand_in]
        # A long diagonal's box would cover everything, so it goes in as pieces.
        piece = abs(end - start)
        pieces = np.ceil(piece / (8 * piece.mean())).astype(int)
        row, part = spread(pieces)
        step = (end - start)[row] / pieces[row]
        tree = Tree.of(start[row] + part * step, start[row] + (part + 1) * step, curve[row])
        # In the tree's order, one pose after another asks about the same branches.
        rank = np.zeros(len(curves), int)
        rank[tree.owner] = np.arange(len(tree.owner))
        usable = np.flatnonzero(abs(anchors.axis) > 0)
        anchors = anchors.take(usable[np.argsort(rank[anchors.curve[usable]], kind="stable")])
        return Index(centre, tree, strokes, anchors, stroke_of, whole.length, curves.boxes())
