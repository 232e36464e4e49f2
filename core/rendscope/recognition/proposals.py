"""Groups of edges that might be symbols, from the network's own links.

A set of groups is a sparse matrix (groups, edges) of ones.
"""

from collections.abc import Sequence

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array, vstack

from rendscope.hypergraph.chains import components
from rendscope.ragged import best_by, spread, sum_by

# Each cut of each hierarchy gives proposals, so one wrong edge or link rarely loses a symbol.
SYMBOL_CUTS = (0.5, 0.12, 0.85)
CERTAIN_LINK = 0.999
LINK_CUTS = (0.9995, 0.995, 0.97, 0.85, 0.6, 0.35, 0.12)
MOST_EDGES = 3000
# A side that two symbols share holds to each with a chance of a half.
_SHARED_LINK, _SHARED_BELOW = 0.25, 0.6
_MOST_RIM_EDGES = 16
_LIKELY_BLOCK = 0.05  # the mean chance of its edges


def as_groups(group: ndarray, edge: ndarray, edges: int) -> csr_array:
    """Groups from (group, edge) pairs. Numbers that no pair has are left out."""
    names, row = np.unique(group, return_inverse=True)
    return csr_array((np.ones(len(row)), (row, edge)), shape=(len(names), edges))


def groups_of(members: Sequence[ndarray], edges: int) -> csr_array:
    """Groups from the edges of each."""
    return as_groups(spread(np.array(list(map(len, members))))[0], np.concatenate(members), edges)


def pairs_of(groups: csr_array) -> tuple[ndarray, ndarray]:
    """The sorted (group, edge) pairs."""
    return np.repeat(np.arange(groups.shape[0]), np.diff(groups.indptr)), groups.indices.astype(np.int64)


def distinct(parts: list[csr_array]) -> csr_array:
    """All the groups of a usable size, each once."""
    groups = vstack(parts, format="csr")
    sizes = np.diff(groups.indptr)
    groups.sort_indices()
    fingerprint = groups @ np.random.default_rng(0).random(groups.shape[1])
    first = np.unique(fingerprint, return_index=True)[1]
    return groups[np.sort(first[(sizes[first] >= 2) & (sizes[first] <= MOST_EDGES)])]


def propose(
    in_symbol: ndarray,
    links: ndarray,
    together: ndarray,
    ends: ndarray,
    rims: csr_array | None = None,
    blocks: csr_array | None = None,
    cuts: Sequence[float] = SYMBOL_CUTS,
) -> csr_array:
    """Cluster by average linkage, given the chance that each edge (E,) is in a symbol and each link (L,) holds.

    Clusters leave out the sides that symbols share, so they are also proposed with these, as are single regions.
    So is each of the file's `blocks` (B, E) that may hold a symbol.
    """
    count = len(in_symbol)
    # Only edges that share a node are joined on one link's word; two like symbols can fool a link across a gap.
    touching = (ends[links[:, 0], :, None] == ends[links[:, 1], None]).any((1, 2))
    groups: list[csr_array] = []
    tried: list[ndarray] = []
    for cut in cuts:
        chosen = in_symbol > cut
        if any((chosen == earlier).all() for earlier in tried):
            continue
        tried.append(chosen)
        edge, usable = np.flatnonzero(chosen), chosen[links].all(1)
        pairs, chance = links[usable], together[usable]
        cluster = components(count, *pairs[(chance > CERTAIN_LINK) & touching[usable]].T)
        rounds = [cluster]
        for level in LINK_CUTS:
            if level == _SHARED_BELOW and cut == SYMBOL_CUTS[0]:
                groups += _with_shared_sides(cluster, chosen, pairs, chance, rims)
            apart = cluster[pairs[:, 0]] != cluster[pairs[:, 1]]
            pairs, chance = pairs[apart], chance[apart]
            if (chance > level).any():
                cluster = _merge(cluster, pairs, chance, level)
                rounds.append(cluster)
        names = np.concatenate([cluster[edge] + count * turn for turn, cluster in enumerate(rounds)])
        groups.append(as_groups(names, np.tile(edge, len(rounds)), count))
    if blocks is not None:
        groups.append(blocks[blocks @ in_symbol > _LIKELY_BLOCK * np.diff(blocks.indptr)])
    return distinct(groups)


def _with_shared_sides(
    cluster: ndarray, chosen: ndarray, pairs: ndarray, chance: ndarray, rims: csr_array | None
) -> list[csr_array]:
    count = len(cluster)
    between = cluster[pairs[:, 0]] != cluster[pairs[:, 1]]
    (a, b), chance = pairs[between].T, chance[between]
    keys, pair = np.unique(np.r_[cluster[a] * count + b, cluster[b] * count + a], return_inverse=True)
    mean = sum_by(pair, np.tile(chance, 2), len(keys)) / np.bincount(pair, minlength=len(keys))
    grown, side = np.divmod(keys[mean > _SHARED_LINK], count)
    own = np.flatnonzero(np.isin(cluster, grown))
    groups = [as_groups(np.r_[cluster[own], grown], np.r_[own, side], count)]
    if rims is not None:
        region, edge = pairs_of(rims)
        sizes, regions = np.diff(rims.indptr), rims.shape[0]
        divided = sum_by(region, cluster[edge] != cluster[rims.indices[rims.indptr[region]]], regions) > 0
        groups.append(rims[divided & (rims @ chosen > 0.6 * sizes) & (sizes <= _MOST_RIM_EDGES)])
    return groups


def _merge(cluster: ndarray, pairs: ndarray, chance: ndarray, level: float) -> ndarray:
    """Join clusters that are each other's best neighbour, until no mean link is above `level`."""
    count = len(cluster)
    while True:
        a, b = np.sort(cluster[pairs], axis=1).T
        pairs, chance, keys = pairs[a != b], chance[a != b], (a * count + b)[a != b]
        keys, between = np.unique(keys, return_inverse=True)
        mean = sum_by(between, chance, len(keys)) / np.bincount(between, minlength=len(keys))
        strong = np.flatnonzero(mean > level)
        if not len(strong):
            return cluster
        ends = np.column_stack(np.divmod(keys[strong], count))
        votes = np.bincount(best_by(ends.ravel(), mean[strong].repeat(2)) // 2, minlength=len(ends))
        # A mean of weak links is weak, so a cluster with no strong link is done with at this level.
        active = np.zeros(count, bool)
        active[ends] = True
        remaining = active[cluster[pairs]].all(1)
        pairs, chance = pairs[remaining], chance[remaining]
        renamed = np.arange(count)
        renamed[ends[votes == 2, 1]] = ends[votes == 2, 0]
        cluster = renamed[cluster]
