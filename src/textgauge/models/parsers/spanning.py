"""The best dependency tree, with crossing arcs allowed: the algorithm of Chu, Liu and Edmonds."""

import numpy as np

from textgauge.models.parsers.ranking import Numbers, Scores


def spanning_tree(arcs: Scores) -> tuple[float, list[int]]:
    """The score and the heads of the best tree with one root, from scores of words x heads.

    Every node takes its best head. A cycle then shrinks to one node, whose arcs score what they
    gain by breaking it. The root's arcs are left aside until one node remains, which gives the
    best of the trees with a single root (Gabow and Tarjan 1984).
    """
    scores = np.vstack([np.zeros(arcs.shape[1]), arcs]).astype(np.float64)
    np.fill_diagonal(scores, -np.inf)
    heads = scores.argmax(axis=1)
    heads[0] = 0
    shrunk = []
    if np.count_nonzero(heads[1:] == 0) != 1 or _cycle(heads):
        while len(scores) > 2:
            best = np.append(0, scores[1:, 1:].argmax(axis=1) + 1)
            cycle = np.array(_cycle(best))
            rest = np.delete(np.arange(len(scores)), cycle)
            entering = scores[cycle][:, rest] - scores[cycle, best[cycle]][:, None]
            leaving = scores[rest][:, cycle]
            shrunk.append((best, rest, cycle[entering.argmax(0)], cycle[leaving.argmax(1)]))
            smaller = np.full((len(rest) + 1, len(rest) + 1), -np.inf)  # the cycle comes last
            smaller[:-1, :-1] = scores[rest][:, rest]
            smaller[-1, :-1], smaller[:-1, -1] = entering.max(axis=0), leaving.max(axis=1)
            scores = smaller
        heads = np.zeros(2, dtype=np.intp)
    for best, rest, entered, left_from in reversed(shrunk):
        outer = heads[:-1]
        best[rest] = np.where(outer == len(rest), left_from, rest[outer % len(rest)])
        best[entered[heads[-1]]] = rest[heads[-1]]
        heads = best
    return float(arcs[np.arange(len(arcs)), heads[1:]].sum()), heads[1:].tolist()


def _cycle(heads: Numbers) -> list[int]:
    """The nodes of one cycle, if there is any besides node 0."""
    above: list[int] = heads.tolist()
    reached_from = [0] * len(above)
    for start in range(1, len(above)):
        node, path = start, []
        while node and not reached_from[node]:
            reached_from[node] = start
            path.append(node)
            node = above[node]
        if reached_from[node] == start:
            return path[path.index(node) :]
    return []
