"""A symbol that was found."""

from dataclasses import dataclass, field

from numpy import ndarray


@dataclass(frozen=True, eq=False)
class Detection:
    label: str
    score: float
    box: tuple[float, float, float, float]  # of the centre lines, in the file's coordinates
    curves: ndarray = field(repr=False)  # rows of `Drawing.curves`
    edges: ndarray = field(repr=False)  # rows of `Hypergraph.edges`
    sources: tuple[str, ...] = ()  # ids in the file
