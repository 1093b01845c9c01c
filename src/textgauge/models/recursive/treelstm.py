"""The two Tree-LSTMs (Tai et al. 2015).

A node has a memory c and an output h. With sigmoid gates i, o and one f for each child:

    c = i * u + the sum over children of f * their c
    h = o * tanh(c)
"""

import torch
from torch import Tensor, nn

from textgauge.models.recursive.forest import Band, BinaryNetwork, Carried


class BinaryTreeLstm(BinaryNetwork):
    """For constituency trees. Every gate reads both children. A state is [h; c]."""

    def __init__(self, dimensions: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.from_word = nn.Linear(dimensions, 2 * size)
        self.from_children = nn.Linear(2 * size, 5 * size)

    def leaf(self, vectors: Tensor) -> Tensor:
        memory, output = self.from_word(vectors).chunk(2, dim=1)
        return torch.cat([output.sigmoid() * memory.tanh(), memory], dim=1)

    def compose(self, pairs: Tensor) -> Tensor:
        left, left_memory, right, right_memory = pairs.chunk(4, dim=1)
        both = self.from_children(torch.cat([left, right], dim=1))
        gates, update = both.split([4 * self.size, self.size], dim=1)
        write, output, keep_left, keep_right = gates.sigmoid().chunk(4, dim=1)
        memory = write * update.tanh() + keep_left * left_memory + keep_right * right_memory
        return torch.cat([output * memory.tanh(), memory], dim=1)


class ChildSumTreeLstm(nn.Module):
    """For dependency trees. i, o and u read the node's word and the sum of its children's h, and
    each child's f reads the word and that child's h."""

    def __init__(self, dimensions: int, size: int, output_gate: bool = True) -> None:
        super().__init__()
        self.size, gates = size, 3 if output_gate else 2
        self.from_word = nn.Linear(dimensions, gates * size)
        self.from_children = nn.Linear(size, gates * size, bias=False)
        self.keep_from_word = nn.Linear(dimensions, size)
        self.keep_from_child = nn.Linear(size, size, bias=False)

    def forward(self, band: Band, vectors: Tensor, below: Carried) -> tuple[list[Tensor], Carried]:
        """Each level's outputs, from a vector for each word."""
        words = self.from_word(vectors).split(band.sizes)
        keeps = self.keep_from_word(vectors).split(band.sizes)
        hidden, memory = below or (vectors.new_zeros(0, self.size),) * 2
        states = []
        for (_, parents), word, keep in zip(band.levels, words, keeps, strict=True):
            kept = (keep.index_select(0, parents) + self.keep_from_child(hidden)).sigmoid() * memory
            summed = torch.zeros_like(keep).index_add(0, parents, hidden)
            write, update, *output = (word + self.from_children(summed)).split(self.size, dim=1)
            memory = (write.sigmoid() * update.tanh()).index_add(0, parents, kept)
            hidden = output[0].sigmoid() * memory.tanh() if output else memory.tanh()
            states.append(hidden)
        return states, (hidden, memory)
