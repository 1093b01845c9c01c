"""Many trees, cut into levels, so that a network takes each level of them all in one step.

A level is the nodes at one depth. Their children are then exactly the level below, in order, so
no step looks further back, and nothing recurses.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor, nn

from textgauge.models.recursive.shapes import Shape

#: What a cell needs of a level to go on above it, the states first. It is empty below the leaves.
Carried = tuple[Tensor, ...]


class Encoded(NamedTuple):
    shape: Shape
    #: The number of each word in the vocabulary.
    numbers: Sequence[int]


class Level(NamedTuple):
    #: For each node, its place if those that have a word were put first.
    places: Tensor
    #: For each node of the level below, which of these is its parent.
    parents: Tensor


class Band(NamedTuple):
    """Levels that follow each other, the deepest first."""

    levels: Sequence[Level]
    #: Their nodes' words, and how many of those each level has.
    words: Tensor
    sizes: list[int]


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
        numbers = tensor([word for own in reversed(words) for word in own])
        self.whole = Band(levels[::-1], numbers, [len(own) for own in reversed(words)])
        #: Where the roots are in what `gather` gives.
        self.roots = tensor(ends) - 1
        self._places = tensor([number for own in reversed(order) for number in own]).argsort()

    def pieces(self, most: int) -> Iterator[list[tuple[Band, slice]]]:
        """Each level in runs of up to `most` nodes, with the rows of their children below."""
        levels, words, sizes = self.whole
        for (places, parents), own in zip(levels, words.split(sizes), strict=True):
            runs = []
            for start in range(0, len(places), most):
                taken = places[start : start + most]
                rows = slice(int((parents < start).sum()), int((parents < start + most).sum()))
                level = Level(taken.argsort().argsort(), parents[rows] - start)
                worded = own[taken[taken < len(own)]]
                runs.append((Band([level], worded, [len(worded)]), rows))
            yield runs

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

    def forward(self, band: Band, vectors: Tensor, below: Carried) -> tuple[list[Tensor], Carried]:
        """Each level's states, from a vector for each word. A state starts with the output."""
        states = []
        for level, own in zip(band.levels, self.leaf(vectors).split(band.sizes), strict=True):
            state = own
            if below:
                joined = self.compose(below[0].view(len(below[0]) // 2, -1))
                state = torch.cat([own, joined]).index_select(0, level.places)
            states.append(state)
            below = (state,)
        return states, below
