"""Many trees, cut into levels, so that a network takes each level of them all in one step.

A level is the nodes at one depth. Their children are then exactly the level below, in order, so
no step looks further back, and nothing recurses.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor, nn

from textgauge.models.recursive.shapes import Shape


class Encoded(NamedTuple):
    shape: Shape
    #: The number of each word in the vocabulary.
    numbers: Sequence[int]


class Level(NamedTuple):
    #: For each node, its place if those that have a word were put first.
    places: Tensor
    #: For each node of the level below, which of these is its parent.
    parents: Tensor


class Forest:
    """Every list here starts with the deepest level and ends with the roots."""

    def __init__(self, trees: Sequence[Encoded], device: torch.device | str = "cpu") -> None:
        def tensor(numbers: list[int]) -> Tensor:
            return torch.tensor(numbers, dtype=torch.int64, device=device)

        ends = list(accumulate(len(tree.shape.nodes) for tree in trees))
        level = [
            (tree, end - len(tree.shape.nodes), end - 1)
            for tree, end in zip(trees, ends, strict=True)
        ]
        levels, words, order = [], [], []
        while level:
            below, parents, own, worded, bare = [], [], [], [], []
            for i, (tree, first, number) in enumerate(level):
                word, _, _, children = tree.shape.nodes[number - first]
                if word is None:
                    bare.append(i)
                else:
                    worded.append(i)
                    own.append(tree.numbers[word])
                for child in children:
                    below.append((tree, first, first + child))
                    parents.append(i)
            levels.append(Level(tensor(worded + bare).argsort(), tensor(parents)))
            words.append(own)
            order.append([number for _, _, number in level])
            level = below
        self.levels = levels[::-1]
        #: The nodes' words, and how many of those each level has.
        self.words = tensor([word for own in reversed(words) for word in own])
        self.counts = [len(own) for own in reversed(words)]
        #: Where the roots are in what `gather` gives.
        self.roots = tensor(ends) - 1
        self._places = tensor([number for own in reversed(order) for number in own]).argsort()

    def gather(self, levels: list[Tensor]) -> Tensor:
        """From rows by level to rows by tree, each tree's in the order of its nodes."""
        return torch.cat(levels).index_select(0, self._places)


class BinaryNetwork(nn.Module):
    """A subclass gives the state of a word, and of two phrases joined."""

    size: int

    def leaf(self, vectors: Tensor) -> Tensor:
        raise NotImplementedError

    def compose(self, pairs: Tensor) -> Tensor:
        """A row of `pairs` is the left child's state and then the right child's."""
        raise NotImplementedError

    def forward(self, forest: Forest, vectors: Tensor) -> Tensor:
        """nodes x size, from a vector for each of `forest.words`."""
        deepest, *others = self.leaf(vectors).split(forest.counts)
        states = [deepest]
        for level, leaves in zip(forest.levels[1:], others, strict=True):
            joined = self.compose(states[-1].view(len(states[-1]) // 2, -1))
            states.append(torch.cat([leaves, joined]).index_select(0, level.places))
        return forest.gather(states)[:, : self.size]
