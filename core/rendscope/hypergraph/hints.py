"""What a file says about its strokes besides their shape: blocks, layers, pens and names. All of it is optional."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from rendscope.geometry.drawing import Drawing
from rendscope.hypergraph.graph import Edges
from rendscope.hypergraph.vocabulary import TOPICS, topics_of
from rendscope.ragged import best_by

NAME_FEATURES = 2 * len(TOPICS)


@dataclass(frozen=True)
class Hints:
    """One row for each curve of a drawing, or for each edge of its hypergraph."""

    blocks: csr_array  # (N, placements) ones: the placements of blocks that it lies in, nested ones too
    layer: ndarray  # (N,)
    pen: ndarray  # (N,) shared by the strokes of one colour and weight
    names: ndarray  # (N, 2) the bits of `topics_of` for its block's name, and for its layer's

    def __getitem__(self, rows: ndarray) -> Hints:
        return Hints(self.blocks[rows], self.layer[rows], self.pen[rows], self.names[rows])

    @staticmethod
    def none(count: int) -> Hints:
        zeros = np.zeros(count, int)
        return Hints(csr_array((count, 0)), zeros, zeros, np.zeros((count, 2), int))

    @staticmethod
    def of(drawing: Drawing) -> Hints:
        ink = drawing.ink
        names, placements = np.zeros((len(ink), 2), int), [np.zeros(0, int)]
        # Inner blocks come last, so that the name nearest to a stroke is the one that it keeps.
        for reference in sorted(drawing.references, key=lambda each: each.source.count("/")):
            if rows := drawing.curves_of.get(reference.source):
                placements += np.array_split(np.array(rows), min(reference.copies, len(rows)))
                if topics := topics_of(reference.name):
                    names[rows, 0] = topics
        names[:, 1] = np.array([topics_of(name) for name in drawing.layers], int)[ink.layer]
        starts = np.cumsum([len(rows) for rows in placements])
        blocks = csr_array(
            (np.ones(starts[-1]), np.concatenate(placements), starts), shape=(len(starts) - 1, len(ink))
        )
        # Numbered by name and by value, so that the file's order has no say.
        layer = np.unique(drawing.layers, return_inverse=True)[1][ink.layer]
        pen = np.unique(ink.colour + 1j * ink.weight, return_inverse=True)[1]
        return Hints(blocks.T.tocsr(), layer, pen, names)

    def on_edges(self, edges: Edges, lengths: ndarray) -> Hints:
        """From the hints of curves of these `lengths`.

        Where curves lie on each other, the shortest gives the layer and pen: it is the symbol's, not the wall's.
        """
        cover = edges.cover.tocoo()
        mostly = cover.data > 0.49 * edges.length[cover.row]
        brevity = (edges.length[cover.row] / (lengths[cover.col] + 1e-300)).clip(0, 1).round(3)
        tie = (self.layer[cover.col] + self.pen[cover.col] / (self.pen.max() + 1)) / (self.layer.max() + 1)
        best = best_by(cover.row, 2 * mostly + brevity + 1e-4 * tie)
        curve = np.zeros(len(edges), int)
        curve[cover.row[best]] = cover.col[best]
        names = self.names[curve]
        np.bitwise_or.at(names, cover.row[mostly], self.names[cover.col[mostly]])
        within = (edges.cover @ self.blocks).tocoo()
        kept = within.data > 0.49 * edges.length[within.row]
        used, block = np.unique(within.col[kept], return_inverse=True)
        blocks = csr_array((np.ones(len(block)), (within.row[kept], block)), shape=(len(edges), len(used)))
        return Hints(blocks, self.layer[curve], self.pen[curve], names)

    def name_features(self) -> ndarray:
        """(N, NAME_FEATURES) of zeros and ones."""
        bits = self.names[:, :, None] >> np.arange(len(TOPICS)) & 1
        return bits.reshape(len(bits), -1).astype(np.float32)
