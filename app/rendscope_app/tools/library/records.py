"""What comes back from the Library's workers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from numpy import ndarray


class Card(NamedTuple):
    id: int
    file: str
    name: str
    kind: str
    score: float
    darkness: ndarray  # its thumbnail
    pages: tuple[int, ...]  # if it is only some of its file's


class Map(NamedTuple):
    ids: ndarray
    places: ndarray  # (N, 2)
    kinds: ndarray  # (N,) in `KINDS`
    names: Sequence[str]


@dataclass(frozen=True)
class Preview:
    name: str
    pictures: ndarray  # (N, SIDE, SIDE) what the embedder saw
    samples: ndarray  # (K, 3) of its surface; none if its figures make no solid
    triangles: ndarray  # (F, 3, 3), of a mesh or a part
    light: ndarray  # (F,)
    points: ndarray  # (P, 3), of drawings
