"""Selection of nodes, and curves as edges (3.2), for a planar arrangement."""

import numpy as np
from numpy import ndarray
from scipy.sparse import diags_array

from rendscope.geometry.plane import as_points, turn, unit
from rendscope.hypergraph import tolerances
from rendscope.hypergraph.arrangement import Arrangement
from rendscope.hypergraph.canonical import nudged
from rendscope.hypergraph.chains import components, match, overlaps, walk
from rendscope.hypergraph.graph import Edges
from rendscope.hypergraph.spatial import nearest
from rendscope.ragged import offsets, spread, sum_by

PATH_STEPS = 12


def select_edges(plan: Arrangement) -> tuple[ndarray, Edges, ndarray]:
    """Node positions (N,) as complex numbers, the edges, and the half-edges' order around their nodes.

    The order (2 E,) is an angle taken from the arrangement itself, so it is right even between tangent curves.
    """
    vertex = plan.segments.ravel()
    step = plan.points[plan.segments[:, ::-1].ravel()] - plan.points[vertex]
    onward = _continuations(plan, vertex, step)
    is_node = np.bincount(vertex, minlength=len(plan.points)) != 2
    is_node[vertex[onward < 0]] = True
    entry, chain = walk(np.where(is_node[vertex], -1, onward), _loop_priority(plan, vertex, step, is_node))

    segment, length = entry // 2, abs(step[entry])
    station = np.concatenate([[0], np.cumsum(length)])
    starts = offsets(np.bincount(chain))
    first, last = starts[:-1], starts[1:] - 1
    chain_length = station[last + 1] - station[first]
    # Lines that each bend too little to count can still add up to a curve.
    chord = abs(plan.points[vertex[entry[last] ^ 1]] - plan.points[vertex[entry[first]]])
    curved = plan.curved[segment[first]] | (chain_length > (1 + tolerances.REACH) * chord)
    joined = np.flatnonzero(onward >= 0)
    stroke = components(len(segment), joined // 2, onward[joined] // 2)[segment[first]]

    # A curved stroke gets at least three edges, and so at least four nodes.
    bend = abs(turn(step[np.roll(entry, 1)], step[entry]))
    bend[first] = 0
    share = chain_length / np.maximum(sum_by(stroke, chain_length, len(segment))[stroke], 1e-300)
    wanted = np.maximum(3 * share - 0.13, sum_by(chain, bend, len(first)) / tolerances.EDGE_TURN)
    pieces = np.where(curved, np.ceil(wanted).clip(1), 1).astype(int)
    owner, place = spread(pieces)
    edge_length = (chain_length / pieces)[owner]
    begins = station[first][owner] + place * edge_length

    def point_at(edge: ndarray, t: ndarray) -> ndarray:
        s = begins[edge] + t * edge_length[edge]
        row = (np.searchsorted(station, s) - 1).clip(first[owner[edge]], last[owner[edge]])
        return plan.points[vertex[entry[row]]] + unit(step[entry[row]]) * (s - station[row])

    edge = np.arange(len(owner))
    opens, closes = place == 0, place == pieces[owner] - 1
    start = np.where(opens, vertex[entry[first]][owner], len(plan.points) + edge)
    end = np.where(closes, vertex[entry[last] ^ 1][owner], len(plan.points) + edge + 1)
    used, nodes = np.unique(np.column_stack([start, end]), return_inverse=True)
    a, a1, middle, b1, b = (point_at(edge, np.full(len(edge), t)) for t in np.linspace(0, 1, 5))
    positions = np.concatenate([plan.points, a])[used]

    # On a circle, the chord to the quarter point turns half as far from the tangent as the chord to the middle.
    directions = np.column_stack(
        [unit(a1 - a) ** 2 * unit(middle - a).conj(), unit(b1 - b) ** 2 * unit(middle - b).conj()]
    )
    leaving = np.column_stack(
        [
            np.where(opens, step[entry[first]][owner], a1 - a),
            np.where(closes, step[entry[last] ^ 1][owner], b1 - b),
        ]
    )
    steps = np.where(curved[owner], PATH_STEPS, 1)
    row, point = spread(steps + 1)
    shares = diags_array(1 / (length + 1e-300)) @ overlaps(
        station[:-1], station[1:], np.append(begins, station[-1])
    )
    shares.data[shares.data < 1e-6] = 0  # rounding in the stations
    edges = Edges(
        nodes=nodes.reshape(-1, 2),
        curved=curved[owner],
        directions=as_points(directions),
        length=edge_length,
        stroke=np.unique(stroke, return_inverse=True)[1][owner],
        path=as_points(point_at(row, point / steps[row])),
        path_starts=offsets(steps + 1),
        cover=(shares.T @ plan.cover[segment]).tocsr(),
    )
    return positions, edges, np.angle(leaving).ravel()


def _continuations(plan: Arrangement, vertex: ndarray, step: ndarray) -> ndarray:
    """For each segment end, the end that carries the same stroke on through its vertex, or -1."""
    # Opposite directions sort side by side when their angles are taken modulo pi.
    order = np.lexsort((np.angle(step * step), vertex))
    starts = offsets(np.bincount(vertex))
    own = vertex[order]
    rank, degree = np.arange(len(order)) - starts[own], np.diff(starts)[own]
    a = np.tile(order, 2)
    b = order[np.concatenate([starts[own] + (rank + ahead) % degree for ahead in (1, 2)])]
    curved = plan.curved[a // 2]
    bend = abs(turn(-step[a], step[b]))
    # Snapping bends a stroke a little, but where no stroke ends and none branches off, it is still one stroke.
    through = ~plan.corner[vertex[a]] & (np.tile(degree, 2) == 2) & (a != b)
    limit = np.where(curved, tolerances.SMOOTH, tolerances.STRAIGHT)
    good = np.flatnonzero(through | ((curved == plan.curved[b // 2]) & (bend < limit)))
    good = good[np.argsort(bend[good].round(3), kind="stable")]
    return match(np.column_stack([a[good], b[good]]), len(vertex))


def _loop_priority(plan: Arrangement, vertex: ndarray, step: ndarray, is_node: ndarray) -> ndarray:
    """A closed curve starts where it is nearest to another node, which does not depend on the exporter."""
    priority = np.zeros(len(plan.points))
    used, end = np.unique(vertex, return_index=True)
    nodes, inner = used[is_node[used]], used[~is_node[used]]
    if len(nodes) and len(inner):
        along = nudged(as_points(plan.points[inner]), abs(step[end[~is_node[used]]]))
        priority[inner] = -nearest(as_points(plan.points[nodes]), along, 1)[0][:, 0]
    return priority[vertex]
