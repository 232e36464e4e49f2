"""A box tree over segments, which answers at any scale. Points are complex numbers."""

from __future__ import annotations

from typing import NamedTuple

import numba
import numpy as np
from numpy import ndarray

from rendscope.geometry.plane import as_points

_LEAF = 6
_STACK = 256
# A segment runs the same way as a stroke within 24 degrees, which allows for a circle drawn as 12 chords.
_SAME_WAY = np.cos(np.radians(24)) ** 2


class Tree(NamedTuple):
    start: ndarray  # (S,)
    step: ndarray  # (S,) from the start to the end
    owner: ndarray  # (S,) what each segment is part of
    box: ndarray  # (nodes, 4)
    span: ndarray  # (nodes, 3) the first segment, the one after the last, and the first of two children or 0

    @staticmethod
    def of(start: ndarray, end: ndarray, owner: ndarray) -> Tree:
        """At least one segment must have some length."""
        real = start != end
        start, step, owner = start[real], (end - start)[real], owner[real]
        middle = as_points(start + step / 2)
        cell = ((middle - middle.min(0)) / (np.ptp(middle, axis=0).max() or 1) * (2**31 - 1)).astype(np.int64)
        # Morton order: the bits of x and y take turns.
        for shift in (16, 8, 4, 2, 1):
            cell = (cell | cell << shift) & (2**64 - 1) // (2**shift + 1)
        code = cell[:, 0] | cell[:, 1] << 1
        order = np.argsort(code)
        start, step = start[order], step[order]
        return Tree(start, step, owner[order].astype(np.int64), *_build(start, step, code[order]))


@numba.njit(cache=True, nogil=True)
def _build(start: ndarray, step: ndarray, code: ndarray) -> tuple[ndarray, ndarray]:
    span = np.zeros((2 * len(code), 3), np.int64)
    span[0, 1], nodes, node = len(code), 1, 0
    while node < nodes:
        first, last = span[node, 0], span[node, 1]
        if last - first > _LEAF:
            differ, bit, middle = code[first] ^ code[last - 1], 0, (first + last) // 2
            while differ >> (bit + 1):
                bit += 1
            if differ:
                middle = first + 1
                while not code[middle] >> bit & 1:
                    middle += 1
            span[node, 2] = nodes
            span[nodes, 0], span[nodes, 1] = first, middle
            span[nodes + 1, 0], span[nodes + 1, 1] = middle, last
            nodes += 2
        node += 1
    box = np.zeros((nodes, 4))
    for node in range(nodes - 1, -1, -1):
        x0, y0, x1, y1, child = np.inf, np.inf, -np.inf, -np.inf, span[node, 2]
        if child:
            for k in (child, child + 1):
                x0, y0, x1, y1 = (
                    min(x0, box[k, 0]),
                    min(y0, box[k, 1]),
                    max(x1, box[k, 2]),
                    max(y1, box[k, 3]),
                )
        else:
            for k in range(span[node, 0], span[node, 1]):
                for z in (start[k], start[k] + step[k]):
                    x0, y0, x1, y1 = min(x0, z.real), min(y0, z.imag), max(x1, z.real), max(y1, z.imag)
        box[node, 0], box[node, 1], box[node, 2], box[node, 3] = x0, y0, x1, y1
    return box, span[:nodes]


@numba.njit(cache=True, nogil=True, inline="always", error_model="numpy")
def _nearest(
    tree: Tree, point: complex, way: complex, reach: float, enough: float, stack: ndarray
) -> tuple[int, float]:
    start, step, _, box, span = tree
    x, y, best, depth = point.real, point.imag, -1, 1
    least = _SAME_WAY * (way.real**2 + way.imag**2)
    stack[0] = 0
    while depth:
        depth -= 1
        node = stack[depth]
        child = span[node, 2]
        if child:
            for k in range(child, child + 2):
                stack[depth] = k
                across = (box[k, 0] <= x + reach) & (box[k, 2] >= x - reach)
                depth += across & (box[k, 1] <= y + reach) & (box[k, 3] >= y - reach)
            continue
        for k in range(span[node, 0], span[node, 1]):
            u, v = step[k].real, step[k].imag
            squared = u * u + v * v
            if (u * way.real + v * way.imag) ** 2 < least * squared:
                continue
            dx, dy = x - start[k].real, y - start[k].imag
            t = min(1.0, max(0.0, (dx * u + dy * v) / (squared + 1e-300)))
            away = (dx - t * u) ** 2 + (dy - t * v) ** 2
            if away <= reach * reach:
                best, reach = k, np.sqrt(away)
                if reach <= enough:
                    depth = 0
    return best, reach if best >= 0 else np.inf


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _each_nearest(tree: Tree, points: ndarray, ways: ndarray, reach: ndarray) -> tuple[ndarray, ndarray]:
    segment, distance, stack = (
        np.zeros(len(points), np.int64),
        np.zeros(len(points)),
        np.zeros(_STACK, np.int64),
    )
    for n in range(len(points)):
        segment[n], distance[n] = _nearest(tree, points[n], ways[n], reach[n], 1e-3 * reach[n], stack)
    return segment, distance


def nearest(tree: Tree, points: ndarray, ways: ndarray, reach: ndarray | float) -> tuple[ndarray, ndarray]:
    """For each point, the nearest segment within reach that runs its way, and the distance; or -1 and infinity."""
    flat = (np.array(np.broadcast_to(each, points.shape)).ravel() for each in (points, ways, reach))
    segment, distance = _each_nearest(tree, *flat)
    return segment.reshape(points.shape), distance.reshape(points.shape)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def sieve(
    tree: Tree, poses: ndarray, points: ndarray, ways: ndarray, reach: ndarray, least: float
) -> ndarray:
    """How well the points lie on segments under each pose, from 0 to 1.

    A pose gets 0 as soon as it has missed more often than one that reaches `least` is likely to.
    """
    shares, stack = np.zeros(len(poses)), np.zeros(_STACK, np.int64)
    for row in range(len(poses)):
        a, b, c = poses[row, 0], poses[row, 1], poses[row, 2]
        scale, misses, total = abs(a + b), 0, 0.0
        for n in range(len(points)):
            z, way, radius = points[n], ways[n], reach[n] * scale
            point, way = a * z + b * z.conjugate() + c, a * way + b * way.conjugate()
            segment, distance = _nearest(tree, point, way, radius, 0.1 * radius, stack)
            if segment >= 0:
                total += 1 - 0.2 * distance / radius
            else:
                misses += 1
                if misses > 2.5 - 2 * least + (1.1 - least) * (n + 1):
                    total = 0.0
                    break
        shares[row] = total / len(points)
    return shares


@numba.njit(cache=True, nogil=True)
def touching(tree: Tree, boxes: ndarray, most: int) -> tuple[ndarray, ndarray]:
    """Sorted pairs of a box (B, 4) and a segment whose bounds meet it. A box with more than `most` gets none."""
    start, step, _, box, span = tree
    pairs, count, stack = np.zeros(4096, np.int64), 0, np.zeros(_STACK, np.int64)
    for row in range(len(boxes)):
        x0, y0, x1, y1 = boxes[row, 0], boxes[row, 1], boxes[row, 2], boxes[row, 3]
        if len(pairs) < count + most + _LEAF + 1:
            pairs = np.concatenate((pairs, np.zeros(len(pairs) + most + _LEAF, np.int64)))
        stack[0], depth, before = 0, 1, count
        while depth and count - before <= most:
            depth -= 1
            node = stack[depth]
            if box[node, 0] > x1 or box[node, 1] > y1 or box[node, 2] < x0 or box[node, 3] < y0:
                continue
            if span[node, 2]:
                stack[depth], stack[depth + 1] = span[node, 2], span[node, 2] + 1
                depth += 2
                continue
            for k in range(span[node, 0], span[node, 1]):
                p, q = start[k], start[k] + step[k]
                across = min(p.real, q.real) <= x1 and max(p.real, q.real) >= x0
                if across and min(p.imag, q.imag) <= y1 and max(p.imag, q.imag) >= y0:
                    pairs[count] = row * len(start) + k
                    count += 1
        if count - before > most:
            count = before
    return pairs[:count] // len(start), pairs[:count] % len(start)
