"""The compiled loops that cast the views' rays through sweeps, and price what neighbouring rays disagree on.

A row of `hits` is what one ray meets, in rising order along its axis: a count at 0, then from 2 on a depth and a
surface for each time that it enters or leaves. There are `LAYERS` blocks of rows, with a row for each ray in each.
Nothing here allocates, so the loops are compiled without reference counts, which would take most of their time.
"""

from typing import NamedTuple

import numba
import numpy as np
from numpy import ndarray

SOLID, CUTS, CAST, TRIAL, LAYERS = range(5)
SPARE_ROWS, WIDTH = 2, 64
FAR = 1e9
# A link joins two rays across an outline, across a hidden line or across nothing. The other kinds hold one ray:
# outside a silhouette, inside a section's hatching, or in a part of a section that has none.
OUTLINE, HIDDEN, BLANK, PAPER, HATCHED, UNHATCHED = range(6)
# A surface is a kind, an axis, a centre on the other two axes, and three numbers. Planes and cones have a line's
# normal and distance, and cylinders and tori a circle's centre and radius. A level is a plane across its axis, and
# has only the distance. The first surface is a section's face.
SECTION, LEVEL, PLANE, CYLINDER, CONE, TORUS = range(6)
_EDGE, _SMOOTH, _SAME = range(3)
# An outline with nothing on either side costs this much more, since no further cut can account for it.
_LOST = 3.0
_PARALLEL, _NEARLY_PARALLEL = np.cos(np.radians(0.5)), np.cos(np.radians(10))

compiled = numba.njit(cache=True, nogil=True, error_model="numpy", _nrt=False)  # type: ignore[call-overload]


class Rays(NamedTuple):
    origins: ndarray  # (R, 3); along its own axis, a ray holds the side of its viewer, 1 or -1
    axes: ndarray  # (R,)
    links: ndarray  # (L, 3) two rays and a kind
    weights: ndarray  # (L, 2) the cost of a wrong link, and of a hidden edge across a blank or a boss inside an outline
    tolerance: float


class Shape(NamedTuple):
    edges: ndarray  # (N, 8) the profile's edges, each with its surface
    axis: int
    revolved: bool
    box: ndarray  # (2, 3) around it; a revolution's line is in its middle
    cut: bool
    spans: ndarray  # (M, 5) the choices: start, end, the surface at each, and a price


@compiled
def _scan(edges: ndarray, column: int, value: float, hits: ndarray, row: int) -> int:
    """Where the profile crosses the line on which this coordinate has this value."""
    count, other = 0, 1 - column
    for e in range(len(edges)):
        a, b = edges[e, column], edges[e, column + 2]
        if (a <= value) == (b <= value) or 2 * count + 4 > WIDTH:
            continue
        p, q = edges[e, other], edges[e, other + 2]
        if edges[e, 6] == 0:
            at = p + (q - p) * (value - a) / (b - a)
        else:
            reach = np.sqrt(max(edges[e, 6] ** 2 - (value - edges[e, 4 + column]) ** 2, 0.0))
            at = edges[e, 4 + other] + (reach if p + q > 2 * edges[e, 4 + other] else -reach)
        count += 1
        k = 2 * count
        while k > 2 and hits[row, k - 2] > at:
            hits[row, k], hits[row, k + 1] = hits[row, k - 2], hits[row, k - 1]
            k -= 2
        hits[row, k], hits[row, k + 1] = at, edges[e, 7]
    return count


@compiled
def _cast(rays: Rays, shape: Shape, hits: ndarray, ray: int) -> None:
    """What a ray meets of a shape, before an extrusion is given its ends."""
    row, spare = CAST * len(rays.axes) + ray, len(hits) - 1
    axis, along = shape.axis, rays.axes[ray]
    u, v = (axis + 1) % 3, (axis + 2) % 3
    x, y = rays.origins[ray, u], rays.origins[ray, v]
    if shape.revolved:
        x, y = x - (shape.box[0, u] + shape.box[1, u]) / 2, y - (shape.box[0, v] + shape.box[1, v]) / 2
    if along == axis and not shape.revolved:
        inside = False
        for e in range(len(shape.edges)):
            if (shape.edges[e, 0] <= x) != (shape.edges[e, 2] <= x):
                _scan(shape.edges[e : e + 1], 0, x, hits, spare)
                inside ^= hits[spare, 2] < y
        count = 2 if inside else 0
    elif along == axis or not shape.revolved:
        column = 1 if along != v else 0
        count = _scan(shape.edges, column, np.hypot(x, y) if along == axis else y if column else x, hits, row)
    else:
        aside, middle = abs(y if along == u else x), (shape.box[0, along] + shape.box[1, along]) / 2
        radii = _scan(shape.edges, 0, rays.origins[ray, axis], hits, spare)
        beyond = 0
        while beyond < min(radii, WIDTH // 4 - 1) and hits[spare, 2 * (radii - beyond)] > aside:
            beyond += 1
        count = 2 * beyond
        for k in range(beyond):
            reach = np.sqrt(hits[spare, 2 * (radii - k)] ** 2 - aside**2)
            hits[row, 2 + 2 * k], hits[row, 2 * (count - k)] = middle - reach, middle + reach
            hits[row, 3 + 2 * k] = hits[row, 2 * (count - k) + 1] = hits[spare, 2 * (radii - k) + 1]
    hits[row, 0] = count - count % 2


@compiled
def _combine(hits: ndarray, a: int, b: int, cut: bool, out: int, thin: float) -> None:
    """Row `a` less row `b`, or with it. Walls and gaps that are thinner than `thin` vanish."""
    i, j, k = 2, 2, 2
    last_a, last_b = 2 * int(hits[a, 0]), 2 * int(hits[b, 0])
    in_a = in_b = inside = False
    while i <= last_a or j <= last_b:
        if j > last_b or (i <= last_a and hits[a, i] <= hits[b, j]):
            at, surface, in_a = hits[a, i], hits[a, i + 1], not in_a
            i += 2
        else:
            at, surface, in_b = hits[b, j], hits[b, j + 1], not in_b
            j += 2
        if inside != ((in_a and not in_b) if cut else (in_a or in_b)):
            inside = not inside
            if k > 2 and (at - hits[out, k - 2] < thin or (inside and k + 4 > WIDTH)):
                k -= 2
            else:
                hits[out, k], hits[out, k + 1] = at, surface
                k += 2
    hits[out, 0] = k // 2 - 1


@compiled
def _within(rays: Rays, shape: Shape, ray: int) -> bool:
    u, v = (rays.axes[ray] + 1) % 3, (rays.axes[ray] + 2) % 3
    return bool(
        shape.box[0, u] < rays.origins[ray, u] < shape.box[1, u]
        and shape.box[0, v] < rays.origins[ray, v] < shape.box[1, v]
    )


@compiled
def _swept(rays: Rays, shape: Shape, span: int, hits: ndarray, ray: int) -> int:
    """The row that holds what a ray, once cast, meets of one choice of a shape. It is -1 if that is nothing."""
    row = CAST * len(rays.axes) + ray
    if hits[row, 0] == 0:
        return -1
    if shape.revolved:
        return row
    start, end = shape.spans[span, 0], shape.spans[span, 1]
    if rays.axes[ray] != shape.axis:
        return row if start < rays.origins[ray, shape.axis] < end else -1
    hits[row, 2], hits[row, 3], hits[row, 4], hits[row, 5] = (
        start,
        shape.spans[span, 2],
        end,
        shape.spans[span, 3],
    )
    return row


@compiled
def _tried(rays: Rays, shape: Shape, span: int, hits: ndarray, ray: int) -> int:
    """The row that holds what a ray would meet of the solid, if this choice were part of it."""
    count = len(rays.axes)
    row = _swept(rays, shape, span, hits, ray)
    if row < 0 or (shape.cut and hits[ray, 0] == 0):
        return ray
    if not shape.cut:
        _combine(hits, row, CUTS * count + ray, True, len(hits) - 1, rays.tolerance)
        row = len(hits) - 1
    _combine(hits, ray, row, shape.cut, TRIAL * count + ray, rays.tolerance)
    return TRIAL * count + ray


@compiled
def apply(rays: Rays, shape: Shape, span: int, hits: ndarray, chosen: ndarray) -> None:
    """Makes one choice of a shape part of the solid, along the chosen rays."""
    spare, count = len(hits) - 2, len(rays.axes)
    for ray in chosen:
        if not _within(rays, shape, ray):
            continue
        _cast(rays, shape, hits, ray)
        row = _tried(rays, shape, span, hits, ray)
        for k in range(2 * int(hits[row, 0]) + 2):
            hits[ray, k] = hits[row, k]
        row = _swept(rays, shape, span, hits, ray)
        if shape.cut and row >= 0:
            _combine(hits, CUTS * count + ray, row, False, spare, rays.tolerance)
            for k in range(2 * int(hits[spare, 0]) + 2):
                hits[CUTS * count + ray, k] = hits[spare, k]


@compiled
def _relation(surfaces: ndarray, i: int, j: int, gap: float) -> int:
    """Whether two surfaces are one, may meet along a tangent edge, or can only meet at a sharp one."""
    if i == j:
        return _SAME
    if surfaces[i, 0] > surfaces[j, 0]:
        i, j = j, i
    first, second = surfaces[i, 0], surfaces[j, 0]
    a, b, c = surfaces[i, 4], surfaces[i, 5], surfaces[i, 6]
    p, q, r = surfaces[j, 4], surfaces[j, 5], surfaces[j, 6]
    level = first == LEVEL
    turn = int(surfaces[i, 1] - surfaces[j, 1] + 3) % 3
    if first == SECTION or (turn != 0 and not level):
        return _EDGE
    if second == LEVEL:
        return _SAME if turn == 0 and abs(c - r) < gap else _EDGE
    if level:
        if (turn == 0) != (second >= CONE):
            return _EDGE
        a, b = (0.0, 1.0) if turn == 2 else (1.0, 0.0)
    elif second >= CONE:
        x, y = (a, b) if first == CYLINDER else (surfaces[i, 2], surfaces[i, 3])
        if first == PLANE or abs(x - surfaces[j, 2]) + abs(y - surfaces[j, 3]) > gap:
            return _EDGE
        if first == CYLINDER:
            first, a, b = CONE, 0.0, 1.0
    if first in (LEVEL, PLANE, CONE):
        if second in (CYLINDER, TORUS):
            return _SMOOTH if abs(abs(a * p + b * q - c) - r) < gap else _EDGE
        cosine = a * p + b * q
        if abs(cosine) > _PARALLEL and not level:
            return _SAME if abs(c - r * np.sign(cosine)) < 2 * gap else _EDGE
        return _SMOOTH if abs(cosine) > _NEARLY_PARALLEL else _EDGE
    apart = np.hypot(a - p, b - q)
    if apart + abs(c - r) < gap:
        return _SAME
    return _SMOOTH if min(abs(apart - c - r), abs(apart - abs(c - r))) < gap else _EDGE


@compiled
def _cost(rays: Rays, surfaces: ndarray, hits: ndarray, link: int, a: int, b: int) -> float:
    """What it costs that a link's rays meet rows `a` and `b`."""
    kind, weight, ray = rays.links[link, 2], rays.weights[link, 0], rays.links[link, 0]
    count_a, count_b = int(hits[a, 0]), int(hits[b, 0])
    side = rays.origins[ray, rays.axes[ray]]
    i, j = (2 * count_a, 2 * count_b) if side > 0 else (2, 2)
    if kind == PAPER:
        return weight if count_a else 0.0
    if kind >= HATCHED:
        return 0.0 if (count_a > 0 and hits[a, i + 1] == 0) == (kind == HATCHED) else weight
    if count_a == 0 and count_b == 0:
        return 0.0 if kind == BLANK else _LOST * weight
    seen = _EDGE
    if count_a and count_b:
        seen = _relation(surfaces, int(hits[a, i + 1]), int(hits[b, j + 1]), rays.tolerance)
    if kind == OUTLINE:
        if seen == _SAME:
            return weight
        boss = count_a > 0 and (count_b == 0 or (hits[a, i] - hits[b, j]) * side > 4 * rays.tolerance)
        return rays.weights[link, 1] if boss else 0.0
    if seen == _EDGE:
        return weight
    if kind == BLANK and rays.weights[link, 1] == 0:
        return 0.0
    behind = _SAME if count_a == count_b else _EDGE
    for k in range(3, 2 * count_a + 2, 2):
        if behind != _EDGE:
            behind = min(behind, _relation(surfaces, int(hits[a, k]), int(hits[b, k]), rays.tolerance))
    if kind == HIDDEN:
        return weight if behind == _SAME else 0.0
    return rays.weights[link, 1] if behind == _EDGE else 0.0


@compiled
def price(rays: Rays, surfaces: ndarray, hits: ndarray, chosen: ndarray, costs: ndarray) -> None:
    for link in chosen:
        costs[link] = _cost(rays, surfaces, hits, link, rays.links[link, 0], rays.links[link, 1])


@compiled
def _touched(
    rays: Rays, shape: Shape, hits: ndarray, links: ndarray, marks: ndarray, found: ndarray, count: int
) -> int:
    """Adds the links that have a ray through the shape to `found`, casting each ray the first time that it is met."""
    for link in links:
        met = False
        for ray in (rays.links[link, 0], rays.links[link, 1]):
            if marks[ray] == 0:
                marks[ray] = -1
                if _within(rays, shape, ray):
                    _cast(rays, shape, hits, ray)
                    marks[ray] = 1 if hits[CAST * len(marks) + ray, 0] else -1
            met |= marks[ray] > 0
        if met:
            found[count] = link
            count += 1
    return count


@compiled
def best_span(
    rays: Rays,
    shape: Shape,
    surfaces: ndarray,
    hits: ndarray,
    costs: ndarray,
    order: ndarray,
    wrong: int,
    caution: float,
    scratch: ndarray,
) -> tuple[int, float, int]:
    """The choice that lowers the cost most, by how much, and the work that it took. The choice is -1 if none does.

    `order` lists the links, of which the first `wrong` have a cost. Only those can gain, so the rest are read only
    for as long as a choice is still ahead. Each loss counts `caution` times. `scratch` is (3, L).
    """
    marks, rows, found = scratch[0, : len(rays.axes)], scratch[1], scratch[2]
    for ray in range(len(marks)):
        marks[ray] = 0
    gaining = total = _touched(rays, shape, hits, order[:wrong], marks, found, 0)
    read, most = wrong, 0.0
    for k in range(gaining):
        most += costs[found[k]]
    best, best_gain, work = -1, 0.0, wrong
    for span in range(len(shape.spans)):
        gain, left, k = -shape.spans[span, 4], most, 0
        while gain + left > best_gain + 1e-9:
            if k == total:
                if read == len(order):
                    best, best_gain = span, gain
                    break
                more = order[read : read + 2048]
                total = _touched(rays, shape, hits, more, marks, found, total)
                read, work = read + len(more), work + len(more) // 4
                continue
            link = found[k]
            a, b = rays.links[link, 0], rays.links[link, 1]
            for ray in (a, b):
                if marks[ray] < 0:
                    rows[ray] = ray
                elif marks[ray] != span + 2:
                    marks[ray], rows[ray] = span + 2, _tried(rays, shape, span, hits, ray)
            if rows[a] != a or rows[b] != b:
                change = costs[link] - _cost(rays, surfaces, hits, link, rows[a], rows[b])
                gain += change if change > 0 else caution * change
            k += 1
            left = left - costs[link] if k < gaining else 0.0
        work += k
    return best, best_gain, work


@compiled
def join(hits: ndarray, pairs: ndarray, firsts: ndarray, parent: ndarray) -> None:
    """Unites the stretches of material that overlap on neighbouring rays. A ray's are numbered from `firsts`."""
    for pair in range(len(pairs)):
        a, b = pairs[pair, 0], pairs[pair, 1]
        for i in range(int(hits[a, 0]) // 2):
            for j in range(int(hits[b, 0]) // 2):
                if hits[a, 4 * i + 2] < hits[b, 4 * j + 4] and hits[b, 4 * j + 2] < hits[a, 4 * i + 4]:
                    parent[_root(parent, firsts[a] + i)] = _root(parent, firsts[b] + j)
    for stretch in range(len(parent)):
        parent[stretch] = _root(parent, stretch)


@compiled
def _root(parent: ndarray, item: int) -> int:
    while parent[item] != item:
        parent[item] = item = parent[parent[item]]
    return item
