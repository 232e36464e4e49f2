"""One training example: a shape, bent and turned, drawn in some hand from some of its sides."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from manifold3d import Manifold
from numpy import ndarray
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from rendscope.multiview.carving.evidence import PIXELS, PLANE_AXES, Grid
from rendscope.multiview.morphology import as_bytes
from rendscope.ragged import offsets
from rendscope.readers.meshes import Mesh
from rendscope.training.carving import occupancy, pens
from rendscope.training.carving.stock_parts import make_part

_HANDS = ("plain", "patent", "drafted", "solid")
# For each source: its share of the examples, and how often it is drawn in each hand.
_SOURCES = {
    "meshes": (0.62, (0.72, 0.23, 0.01, 0.04)),
    "parts": (0.05, (0.3, 0.25, 0.42, 0.03)),
    "generated": (0.33, (0.15, 0.12, 0.7, 0.03)),
}
# For each hand, how often it shows 2, 3, 4, 5 and 6 sides.
_SIDES_SHOWN = {
    "plain": (0.03, 0.09, 0.02, 0.02, 0.84),
    "patent": (0.03, 0.08, 0.08, 0.16, 0.65),
    "drafted": (0.42, 0.4, 0.14, 0.02, 0.02),
    "solid": (0.1, 0.3, 0, 0, 0.6),
}


class Example(NamedTuple):
    planes: ndarray  # (12, PIXELS, PIXELS / 8) bits: six of lines, three outlines, and those with their holes
    maps: ndarray
    seen: ndarray
    extents: ndarray
    probes: ndarray


def store(folder: Path, source: str, meshes: Sequence[Mesh]) -> None:
    """Stores the meshes as plain arrays, which every worker can map into its memory."""
    folder.mkdir(exist_ok=True)
    for name in ("vertices", "faces"):
        arrays = [getattr(mesh, name) for mesh in meshes]
        np.save(
            folder / f"{source}-{name}.npy", np.vstack(arrays).astype("f4" if name == "vertices" else "i4")
        )
        np.save(folder / f"{source}-{name}-starts.npy", offsets(np.array([len(array) for array in arrays])))


@dataclass
class Maker:
    folder: Path  # where `store` has put the meshes and the parts

    @cached_property
    def _arrays(self) -> dict[str, ndarray]:
        cv2.setNumThreads(1)
        return {path.stem: np.load(path, "r") for path in self.folder.glob("*.npy")}

    def _stored(self, rng: Generator, source: str) -> list[ndarray]:
        number, rows = rng.integers(len(self._arrays[f"{source}-faces-starts"]) - 1), []
        for name in (f"{source}-vertices", f"{source}-faces"):
            rows.append(
                np.array(self._arrays[name][slice(*self._arrays[f"{name}-starts"][number : number + 2])])
            )
        return rows

    def __call__(self, rng: Generator) -> Example | None:
        source = str(rng.choice(list(_SOURCES), p=[share for share, _ in _SOURCES.values()]))
        hand, part = str(rng.choice(_HANDS, p=_SOURCES[source][1])), None
        if source == "generated":
            part = make_part(rng).transform(np.column_stack([_turn(rng), np.zeros(3)]))
            if part.is_empty():
                return None
            low, high = np.reshape(part.bounding_box(), (2, 3))
            part = part.translate((-(low + high) / 2).tolist()).scale([1 / (high - low).max()] * 3)
            vertices, faces = _arrays_of(part)
        else:
            vertices, faces = self._stored(rng, source)
            vertices = _varied(rng, vertices.astype(float)) if source == "meshes" else vertices @ _turn(rng)
            low, high = vertices.min(0), vertices.max(0)
            vertices = (vertices - (low + high) / 2) / (high - low).max()
        return drawn(rng, vertices, faces, hand, source != "meshes", part)


def _arrays_of(part: Manifold) -> tuple[ndarray, ndarray]:
    mesh = part.to_mesh64()
    return np.array(mesh.vert_properties), np.array(mesh.tri_verts, int)


def _turn(rng: Generator) -> ndarray:
    """One of the cube's 48 symmetries."""
    return np.eye(3)[rng.permutation(3)] * rng.choice([-1, 1], 3)


def _varied(rng: Generator, vertices: ndarray) -> ndarray:
    """The same kind of thing, with other proportions and in another pose."""
    if rng.random() < 0.5:
        # Some slabs grow and others shrink, which keeps square things square.
        for axis in np.flatnonzero(rng.random(3) < 0.6):
            knots = np.linspace(vertices[:, axis].min(), vertices[:, axis].max() + 1e-9, 5)
            steps = np.exp(rng.normal(0, 0.25, 4)) * (knots[1] - knots[0])
            vertices[:, axis] = np.interp(vertices[:, axis], knots, np.append(0, steps.cumsum()) + knots[0])
    if rng.random() < 0.2:
        vertices *= 1 + rng.normal(0, 0.4) * np.outer(vertices[:, rng.integers(3)], rng.random(3) < 0.6)
    if rng.random() < 0.7:
        vertices *= np.exp(rng.normal(0, 0.15, 3))
    if rng.random() < 0.2:
        about = np.eye(3)[rng.integers(3)] if rng.random() < 0.7 else rng.normal(0, 0.6, 3)
        vertices = Rotation.from_rotvec(about * rng.normal(0, 0.4)).apply(vertices)
    if rng.random() < 0.55:
        return vertices @ _turn(rng)
    # Most things are modelled standing up.
    return vertices[:, :: rng.choice([-1, 1])] * [rng.choice([-1, 1]), 1, rng.choice([-1, 1])]


def _sides(rng: Generator, hand: str, lengths: ndarray) -> list[int]:
    """Along two axes at least. A drafter always shows a flat part's face."""
    count, axes = rng.choice(range(2, 7), p=_SIDES_SHOWN[hand]), rng.permutation(3)
    if hand == "drafted":
        lopsided = abs(np.log(lengths / np.median(lengths)))
        axes = np.argsort(-lopsided + rng.normal(0, 0.1, 3))
    first = 2 * axes + rng.integers(2, size=3)
    return [*first, *(first if hand == "drafted" else rng.permutation(first)) ^ 1][:count]


def drawn(
    rng: Generator, vertices: ndarray, faces: ndarray, hand: str, closed: bool, part: Manifold | None = None
) -> Example | None:
    lengths = np.maximum(np.ptp(vertices, axis=0), 0.003)
    grid, manner = Grid(lengths), rng.random(8)
    subject = pens.Subject(vertices, faces, grid.extents)
    pen = rng.uniform(0.003, 0.0055) if hand == "plain" else 0.0015 * 8 ** rng.random()
    # A solid picture keeps its holes, and a person can open them.
    with_holes = hand == "solid" or rng.random() < 0.04
    lines, outlines, covers = {}, {}, np.zeros((3, PIXELS, PIXELS), bool)
    sides = _sides(rng, hand, lengths)
    sectioned = rng.choice(sides[1:]) if hand == "drafted" and rng.random() < 0.3 else None
    for side in sides:
        sight, axis = subject.sight(side), side // 2
        outline = pens.silhouette(sight, with_holes)
        covers[axis] = occupancy.halved(sight.face >= 0)
        if part is not None and side == sectioned:
            toward = side % 2 * 2 - 1
            half = part.trim_by_plane((-toward * np.eye(3)[axis]).tolist(), 0)
            cut = pens.Subject(*_arrays_of(half), grid.extents).sight(side)
            ink = pens.section_lines(rng, cut, toward * pens.CANVAS / 2)
        elif hand == "drafted":
            ink = pens.drafted_lines(rng, subject, sight, manner)
        else:
            ink = pens.patent_lines(rng, sight, manner) if hand == "patent" else sight.edges()
        ink = pens.weighted(ink, pen * subject.scales[list(PLANE_AXES[axis])]) & outline
        if hand == "patent" and manner[7] < 0.6:
            ink, outline = _askew(rng, ink, outline)
        outlines[side] = occupancy.halved(outline)
        if hand != "solid":
            lines[side] = occupancy.halved(ink)
    evidence = grid.evidence(lines, outlines)
    probes = occupancy.probes(
        rng, subject.corners * (occupancy.SIDE / pens.CANVAS), closed, evidence.outlines
    )
    if probes is None:
        return None
    planes = np.packbits(np.concatenate([evidence.lines, evidence.outlines, covers]), -1)
    return Example(planes, evidence.maps, evidence.seen, evidence.extents, probes)


def _askew(rng: Generator, *pictures: ndarray) -> list[ndarray]:
    """Views that are drawn one by one do not quite line up."""
    ends, steps = [0, pens.CANVAS / 3, pens.CANVAS * 2 / 3, pens.CANVAS - 1], np.arange(pens.CANVAS)
    rows, columns = (
        np.interp(steps, ends, ends + rng.normal(0, 2, 4) * [0, 1, 1, 0]).round().astype(int)
        for _ in range(2)
    )
    return [as_bytes(picture)[rows].take(columns, 1).view(bool) for picture in pictures]
