"""Greedy parsing with a TreeRNN, and its max-margin loss (Socher et al. 2011)."""

import heapq
from collections.abc import Container, Iterator, Sequence
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from textgauge.errors import InputError
from textgauge.io.brackets import Node, Tree
from textgauge.models.folder import ModelFolder
from textgauge.models.recursive.forest import Encoded
from textgauge.models.recursive.model import TreeModel, TreeNetwork
from textgauge.models.recursive.shapes import Shape, merged, spaced

Span = tuple[int, int]


class Search:
    """Merges the best-scoring pair of neighbours until one phrase is left.

    Each merge makes at most two new pairs, so n words take 3n small products. Those are quicker
    in NumPy.
    """

    def __init__(self, network: TreeNetwork) -> None:
        self.network = network
        join: Any = network.cell.join
        weights = (join.weight, join.bias, network.merge_score.weight[0])
        self.join, self.bias, self.score = (own.detach().cpu().numpy() for own in weights)

    def best(self, tree: Encoded, gold: Container[Span] = (), margin: float = 0) -> Encoded:
        """A tree over the same words. A phrase that is not `gold` scores `margin` more."""
        gaps = (gap for _, gap, _ in self.merges(tree, gold, margin))
        return Encoded(merged(tree.shape.tokens, gaps), tree.numbers)

    def merges(
        self, tree: Encoded, gold: Container[Span], margin: float, *, guided: bool = False
    ) -> Iterator[tuple[int, int, int]]:
        """The start, gap and end of each choice. If `guided`, a wrong one is given but not made."""
        cell: Any = self.network.cell
        with torch.no_grad():
            words = torch.tensor(tree.numbers, device=self.network.words.weight.device)
            states = list(cell.leaf(self.network.vectors(words)).cpu().numpy())
        count = len(states)
        # The phrases so far: the state and the end of each by its start, and the start by its end.
        ends, starts = list(range(1, count + 1)), list(range(-1, count))
        offers: list[tuple[float, int, int, int, Any]] = []

        def offer(gap: int) -> None:
            if 0 < gap < count:
                start, end = starts[gap], ends[gap]
                state = np.tanh(
                    self.join @ np.concatenate([states[start], states[gap]]) + self.bias
                )
                score = float(self.score @ state) + margin * ((start, end) not in gold)
                heapq.heappush(offers, (-score, start, gap, end, state))

        for gap in range(1, count):
            offer(gap)
        while offers:
            _, start, gap, end, state = heapq.heappop(offers)
            if (starts[gap], ends[gap]) != (start, end):  # one side has since grown
                continue
            yield start, gap, end
            if not guided or (start, end) in gold:
                states[start], ends[start], starts[end] = state, end, start
                offer(start)
                offer(end)


def phrases(shape: Shape) -> set[Span]:
    return {(node.start, node.end) for node in shape.nodes if node.children}


def margin_loss(network: TreeNetwork, gold: Sequence[Encoded], margin: float) -> Tensor:
    """The sum over sentences of s(found) + margin * (its wrong phrases) - s(gold).

    A tree's score s is the sum of its merges' scores. Greedy search can find a tree below the gold
    one, so each term is floored at 0.
    """
    search, right = Search(network), [phrases(tree.shape) for tree in gold]
    found = [search.best(tree, own, margin) for tree, own in zip(gold, right, strict=True)]
    wrong = [len(phrases(tree.shape) - own) for tree, own in zip(found, right, strict=True)]
    trees = [*found, *gold]
    states, _ = network(trees)
    inner = [bool(node.children) for tree in trees for node in tree.shape.nodes]
    merges = network.merge_score(states)[:, 0] * states.new_tensor(inner)
    sizes = [len(tree.shape.nodes) for tree in trees]
    of_found, of_gold = torch.stack([own.sum() for own in merges.split(sizes)]).chunk(2)
    return (of_found + margin * states.new_tensor(wrong) - of_gold).clamp(min=0).sum()


def choice_loss(network: TreeNetwork, gold: Sequence[Encoded], margin: float) -> Tensor:
    """The same margin on single choices: by how much wrong merges beat the next right one.

    `margin_loss` alone soon falls to 0, with gold trees that score best but that greedy search
    cannot find. This is 0 only when it finds them.
    """
    search, slips, first = Search(network), [], 0
    for tree in gold:
        rows = {(node.start, node.end): first + i for i, node in enumerate(tree.shape.nodes)}
        wrong: list[tuple[int, int]] = []
        for start, gap, end in search.merges(tree, rows, margin, guided=True):
            if (start, end) in rows:
                slips += [(*pair, rows[start, end]) for pair in wrong]
                wrong = []
            else:
                wrong.append((rows[start, gap], rows[gap, end]))
        first += len(rows)
    states, _ = network(gold)
    left, right, wanted = states[torch.tensor(slips, dtype=torch.int64).view(-1, 3).T]
    tempting = network.cell.compose(torch.cat([left, right], dim=1))
    return (network.merge_score(tempting - wanted) + margin).sum()


def parsing_loss(network: TreeNetwork, gold: Sequence[Encoded], margin: float) -> Tensor:
    return margin_loss(network, gold, margin) + choice_loss(network, gold, margin)


class GreedyParser(TreeModel):
    """Its trees are binary, and it names no categories: every node is an X."""

    @classmethod
    def read(cls, folder: ModelFolder) -> Self:
        if not folder.config.get("brackets"):
            raise InputError(
                f"The model {folder.name} has learnt labels only, and cannot parse. Train it on "
                "bracketed trees with --learn brackets or --learn both."
            )
        return super().read(folder)

    def trees(self, sentences: Sequence[Sequence[str]]) -> list[Tree]:
        search, found = Search(self.network), []
        for words in sentences:
            shape = search.best(self.encode(merged(spaced(words), ()))).shape
            nodes = (Node("X", node.start, node.end, node.children) for node in shape.nodes)
            found.append(Tree(tuple(words), tuple(nodes)))
        return found
