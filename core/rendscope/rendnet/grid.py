"""The grid stream: latent space rasterization on to pixels of a fixed real size, and a U-Net over them.

The raster encoder of Eq. 5 reaches only as far as the nearest fragments, and knows no size. On a grid in metres, reach
and cost do not depend on how finely a symbol is drawn, and a line that crosses it changes only the pixels on its way.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor, nn

from rendscope.geometry.plane import as_points, unit
from rendscope.hypergraph.layout import Layout
from rendscope.ragged import spread
from rendscope.rendnet import unet
from rendscope.rendnet.grid_tiles import PIXEL, WINDOW, Tile, places_of, window_of

_FIXED_CHANNELS, _LATENT_CHANNELS = 4, 4


class Seen(NamedTuple):
    """What the U-Net made of the place of each node, and of each edge's middle."""

    nodes: Tensor  # (N, width)
    edges: Tensor  # (E, edge width)
    covered: ndarray  # (E,) the edge lay in a window or a tile


class GridStream(nn.Module):
    def __init__(self, width: int, edge_width: int) -> None:
        super().__init__()
        self.latent = nn.Linear(width, _LATENT_CHANNELS)
        self.unet = unet.UNet(_FIXED_CHANNELS + _LATENT_CHANNELS)
        self.to_nodes, self.to_edges = nn.Linear(unet.FEATURES, width), nn.Linear(unet.FEATURES, edge_width)

    def in_windows(self, stages: Sequence[Tensor], layouts: Sequence[Layout]) -> list[Seen]:
        """For a batch of small sheets, from the node features (N, width) of each."""
        images = [_painted(self._inks(h, each), each, window_of(each)) for h, each in zip(stages, layouts)]
        seen = []
        for layout, *maps in zip(layouts, *(each.unbind() for each in self.unet(torch.stack(images)))):
            points, nodes = places_of(layout) + WINDOW // 2, len(layout.nodes)
            at_nodes, at_edges = _sampled(maps, points).split([nodes, len(points) - nodes])
            covered = ((points >= 0) & (points <= WINDOW)).all(1)[nodes:]
            seen.append(Seen(self.to_nodes(at_nodes), self.to_edges(at_edges), covered))
        return seen

    def in_tiles(self, h: Tensor, layout: Layout, tiles: Iterable[Tile]) -> Seen:
        """For one sheet of any size."""
        inks, points, count = self._inks(h, layout), places_of(layout), len(h)
        edges = len(points) - count
        seen = Seen(
            torch.zeros_like(h), h.new_zeros(edges, self.to_edges.out_features), np.zeros(edges, bool)
        )
        for tile in tiles:
            maps = [each[0] for each in self.unet(_painted(inks, layout, tile)[None])]
            places = tile.places
            values, nodes = _sampled(maps, points[places] - tile.corner), int((places < count).sum())
            seen.nodes[places[:nodes]] = self.to_nodes(values[:nodes])
            seen.edges[places[nodes:] - count] = self.to_edges(values[nodes:])
            seen.covered[places[nodes:] - count] = True
        return seen

    def _inks(self, h: Tensor, layout: Layout) -> Tensor:
        """(segments, channels): that there is a stroke, its direction, whether it curves, and its latent features."""
        edges, edge = layout.sheet.graph.edges, layout.segment_edge
        along = unit(layout.segments[:, 1] - layout.segments[:, 0]) ** 2
        fixed = np.stack(
            [np.ones(len(edge)), along.real, along.imag, edges.curved[edge]], 1, dtype=np.float32
        )
        ends = torch.from_numpy(edges.nodes[edge].ravel()).to(h.device)
        latent = self.latent(h).float().index_select(0, ends).view(-1, 2, _LATENT_CHANNELS).mean(1).tanh()
        return torch.cat([torch.from_numpy(fixed).to(h.device), latent], 1)


def _bilinear(points: ndarray, size: ndarray, device: torch.device) -> tuple[Tensor, Tensor]:
    """The four cells (P, 4) around each point of a map of this size, and their weights."""
    points = (points - 0.5).clip(0, size - 1.001)
    low = points.astype(np.int64)
    x, y = (points - low).astype(np.float32).T
    cells = (low[:, 1] * size[0] + low[:, 0])[:, None] + [0, 1, size[0], size[0] + 1]
    weights = np.column_stack([(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y])
    return torch.from_numpy(cells).to(device), torch.from_numpy(weights).to(device)


def _painted(inks: Tensor, layout: Layout, tile: Tile) -> Tensor:
    """(H, W, channels): each segment's ink, by its length in each pixel."""
    size, near = tile.size, tile.segments
    start, end = (as_points(layout.segments[near, side] / PIXEL) - tile.corner for side in (0, 1))
    step = end - start
    crossings = (np.stack([np.zeros(2), size])[:, None] - start) / np.where(step == 0, 1e-30, step)
    first, last = crossings.min(0).max(1).clip(0, 1), crossings.max(0).min(1).clip(0, 1)
    length = (last - first).clip(0) * np.hypot(*step.T)
    counts = np.ceil(length / 0.9).astype(int)
    row, place = spread(counts)
    t = first[row] + (last - first)[row] * (place + 0.5) / counts[row]
    cells, weights = _bilinear(start[row] + t[:, None] * step[row], size, inks.device)
    amount = torch.from_numpy((length[row] / counts[row]).astype(np.float32)).to(inks.device)
    dabs = inks.index_select(0, torch.from_numpy(near[row]).to(inks.device)) * amount[:, None]
    image = inks.new_zeros(int(size.prod()), inks.shape[1])
    for cell, weight in zip(cells.T.contiguous(), weights.T):
        image.index_add_(0, cell, dabs * weight[:, None])
    # Dense detail and doubled lines level off, so that they never blind the network to the outline.
    return (image * (2 * (1 + image[:, :1].detach().square()).rsqrt())).view(size[1], size[0], -1)


def _sampled(maps: Sequence[Tensor], points: ndarray) -> Tensor:
    """(P, unet.FEATURES) at points given in pixels."""
    values = []
    for each, stride in zip(maps, unet.STRIDES):
        cells, weights = _bilinear(points / stride, np.array(each.shape[1::-1]), each.device)
        corners = each.flatten(0, 1).index_select(0, cells.ravel()).view(len(points), 4, -1)
        values.append((corners * weights[:, :, None].to(each.dtype)).sum(1, dtype=each.dtype))
    return torch.cat(values, 1)
