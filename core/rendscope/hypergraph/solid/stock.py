"""The block that each body could be cut from: its own axes, whatever its pose in the file."""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from rendscope.geometry.part import FREE_FORM, SPHERE
from rendscope.geometry.space import across, cross, frame, unit
from rendscope.hypergraph.solid.graph import SolidGraph
from rendscope.hypergraph.solid.surfaces import PARALLEL

_VOTERS, _MOST_POINTS = 14, 4000


@dataclass(frozen=True)
class Stock:
    axes: ndarray  # (bodies, 3, 3) rows
    low: ndarray  # (bodies, 3) along those axes
    high: ndarray
    above: ndarray  # (S,) how far the body reaches past each surface's centre, the way that it faces
    below: ndarray  # (S,) and the other way


def find_stock(graph: SolidGraph) -> Stock:
    surfaces, part = graph.surfaces, graph.surfaces.part
    bodies = surfaces.body.max() + 1
    axes, low, high = np.zeros((bodies, 3, 3)), np.zeros((bodies, 3)), np.zeros((bodies, 3))
    above, below = np.zeros((2, len(surfaces)))
    vertex_body = part.body[part.vertex_face]
    order = np.argsort(vertex_body, kind="stable")
    starts = np.searchsorted(vertex_body[order], np.arange(bodies + 1))
    votes = np.sqrt(surfaces.area) * ~np.isin(surfaces.shapes.kind, (SPHERE, FREE_FORM))
    for body in np.unique(surfaces.body):
        rows, points = (
            np.flatnonzero(surfaces.body == body),
            part.vertices[order[starts[body] : starts[body + 1]]],
        )
        axes[body] = _most_agreed(surfaces.shapes.axis[rows], votes[rows])
        placed = points @ axes[body].T
        low[body], high[body] = placed.min(0), placed.max(0)
        points = np.vstack(
            [points[:: 1 + len(points) // _MOST_POINTS], points[placed.argmin(0)], points[placed.argmax(0)]]
        )
        for some in np.array_split(rows, 1 + len(rows) // 128):
            facing = surfaces.facing[some]
            heights = facing @ points.T - (facing * surfaces.centre[some]).sum(1, keepdims=True)
            above[some], below[some] = heights.max(1), -heights.min(1)
    return Stock(axes, low, high, above, below)


def _most_agreed(directions: ndarray, votes: ndarray) -> ndarray:
    """The square set of axes that the most surface lines up with."""
    largest = directions[np.argsort(-votes, kind="stable")[:_VOTERS]]
    first, second = np.nonzero(np.triu(abs(largest @ largest.T) < PARALLEL))
    z = np.vstack([largest[first], largest])
    x = np.vstack([unit(across(largest[second], largest[first])), frame(largest)[0]])
    options = np.stack([x, cross(z, x), z], 1)
    return options[np.argmax((abs(options @ directions.T).max(1) > np.cos(PARALLEL)) @ votes)]
