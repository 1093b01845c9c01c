"""Random splits that keep each group of rows whole."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from textgauge.stats.correlation import Indices


def linked(keys: Sequence[Iterable[Hashable]]) -> Indices:
    """Each row's group, where rows that share any key are in one. Numbered as they first appear.

    >>> linked([["a"], ["b"], ["c"], ["a", "c"]]).tolist()
    [0, 1, 0, 0]
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    nodes: dict[Hashable, int] = {}
    count = len(keys)
    links = [(i, count + nodes.setdefault(k, len(nodes))) for i in range(count) for k in keys[i]]
    ends, size = np.array(links, dtype=np.intp).reshape(-1, 2).T, count + len(nodes)
    graph = coo_array((np.ones(len(links)), (ends[0], ends[1])), shape=(size, size))
    return connected_components(graph, directed=False)[1][:count].astype(np.intp)


def folds(groups: Indices, count: int, seed: int) -> Indices:
    """Each row's fold. Every fold has rows if there are as many groups, and about equally many."""
    numbers, sizes = np.unique(groups, return_inverse=True, return_counts=True)[1:]
    fold_of, loads = np.zeros(len(sizes), dtype=np.intp), np.zeros(count)
    for group in np.random.default_rng([seed, 1]).permutation(len(sizes)):
        fold_of[group] = loads.argmin()
        loads[fold_of[group]] += sizes[group]
    return fold_of[numbers]


def held_out(groups: Indices, share: float, seed: int) -> tuple[Indices, Indices]:
    """The rows to keep, and about this share to hold out. Each side gets at least one group."""
    numbers, sizes = np.unique(groups, return_inverse=True, return_counts=True)[1:]
    order = np.random.default_rng([seed, 2]).permutation(len(sizes))
    taken = int(np.abs(sizes[order].cumsum() - share * len(groups)).argmin()) + 1
    held = np.isin(numbers, order[: min(taken, len(sizes) - 1)])
    return np.flatnonzero(~held), np.flatnonzero(held)
