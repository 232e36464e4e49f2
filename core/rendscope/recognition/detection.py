"""A symbol that was found."""

from dataclasses import dataclass, field

from numpy import ndarray


@dataclass(frozen=True, eq=False)
class Detection:
    """A symbol in a drawing.

    Attributes:
        label: Its class.
        score: From 0 to 1. For a copy of an example, its likeness.
        box: (x0, y0, x1, y1) of the centre lines, in the file's coordinates.
        curves: Its rows of `Drawing.curves`.
        edges: Its rows of `Hypergraph.edges`.
        sources: The ids of its entities in the file.
    """

    label: str
    score: float
    box: tuple[float, float, float, float]
    curves: ndarray = field(repr=False)
    edges: ndarray = field(repr=False)
    sources: tuple[str, ...] = ()
