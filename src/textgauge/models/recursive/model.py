"""Word vectors, a cell and its heads as one network, and as it is kept in a model folder."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Final, Self

import torch
from torch import Tensor, nn

from textgauge.models.classifiers.symbols import Words
from textgauge.models.folder import Arrays, ModelFolder
from textgauge.models.recursive.forest import Carried, Encoded, Forest
from textgauge.models.recursive.relatedness import Relatedness
from textgauge.models.recursive.rntn import Rntn
from textgauge.models.recursive.shapes import Shape, spelling
from textgauge.models.recursive.treelstm import BinaryTreeLstm, ChildSumTreeLstm
from textgauge.models.recursive.treernn import TreeRnn

CELLS: Final[dict[str, Callable[[int, int], Any]]] = {
    "treernn": TreeRnn,
    "rntn": Rntn,
    "binary": BinaryTreeLstm,
    "childsum": ChildSumTreeLstm,
    "reval": partial(ChildSumTreeLstm, output_gate=False),
}
_NODES_AT_ONCE: Final = 8192


class TreeNetwork(nn.Module):
    """`config` has `cell` and `size`, and `labels`, `brackets` or `hidden` for each head."""

    def __init__(self, vectors: Tensor, config: Mapping[str, Any], dropout: float = 0.0) -> None:
        super().__init__()
        size = config["size"]
        self.words = nn.Embedding(*vectors.shape, padding_idx=0, _weight=vectors)
        self.cell = CELLS[config["cell"]](vectors.shape[1], size)
        self.dropped = dropout
        if config.get("labels"):
            self.label = nn.Linear(size, len(config["labels"]))
        if config.get("brackets"):
            self.merge_score = nn.Linear(size, 1, bias=False)
        if config.get("hidden"):
            self.relatedness = Relatedness(size, config["hidden"])

    def dropout(self, values: Tensor) -> Tensor:
        """PyTorch's own draws its mask so slowly on a CPU that it takes a quarter of a step."""
        if not (self.training and self.dropped):
            return values
        return values * torch.rand_like(values).ge_(self.dropped).div_(1 - self.dropped)

    def vectors(self, words: Tensor) -> Tensor:
        found: Tensor = self.words(words).to(next(self.cell.parameters()).dtype)
        return found

    def forward(self, trees: Sequence[Encoded]) -> tuple[Tensor, Tensor]:
        """The states of all the nodes, tree by tree, and which of those are the roots."""
        forest = Forest(trees, self.words.weight.device)
        states, _ = self.cell(forest.whole, self.dropout(self.vectors(forest.whole.words)), ())
        return forest.gather(states)[:, : self.cell.size], forest.roots

    def roots(self, trees: Sequence[Encoded]) -> Tensor:
        """The roots' states alone. Of a very long text, only two levels are held at a time."""
        if sum(len(tree.shape.nodes) for tree in trees) <= 2 * _NODES_AT_ONCE:
            states, roots = self.forward(trees)
            return states[roots]
        below: Carried = ()
        for level in Forest(trees, self.words.weight.device).pieces(_NODES_AT_ONCE):
            found = []
            for band, rows in level:
                children = tuple(own[rows] for own in below if rows.start < rows.stop)
                found.append(self.cell(band, self.dropout(self.vectors(band.words)), children)[1])
            below = tuple(map(torch.cat, zip(*found, strict=True)))
        return below[0][:, : self.cell.size]


class TreeModel:
    """`config` also has `vocabulary`, `lowercase`, and the `parser` for raw text."""

    network: TreeNetwork

    def __init__(self, name: str, config: Mapping[str, Any]) -> None:
        self.name, self.config = name, config
        self.symbols = Words(config["vocabulary"], config["lowercase"], 0)

    @classmethod
    def read(cls, folder: ModelFolder) -> Self:
        with folder.fitting():
            return cls(folder.name, folder.config).load(folder.arrays())

    def load(self, arrays: Arrays) -> Self:
        """It runs in double precision, so that the other trees of a batch move no digit of a
        result in single precision."""
        weights = {name: torch.tensor(own) for name, own in arrays.items()}
        with torch.random.fork_rng(devices=[]):
            self.network = TreeNetwork(weights["words.weight"], self.config)
        self.network.load_state_dict(weights)
        for part in self.network.eval().requires_grad_(False).children():
            if part is not self.network.words:
                part.double()
        return self

    def encode(self, shape: Shape) -> Encoded:
        known, forms = self.symbols.numbers, (token.form for token in shape.tokens)
        return Encoded(shape, [known.get(spelling(self.symbols, form), 0) for form in forms])


def mostly_unknown(tree: Encoded) -> bool:
    return bool(tree.shape.tokens[0].form) and 2 * tree.numbers.count(0) > len(tree.numbers)


def in_parts(trees: Sequence[Encoded]) -> Iterator[Sequence[Encoded]]:
    """Runs of trees that are small enough to take at once."""
    start = nodes = 0
    for end, tree in enumerate(trees, start=1):
        nodes += len(tree.shape.nodes)
        if nodes >= _NODES_AT_ONCE or end == len(trees):
            yield trees[start:end]
            start, nodes = end, 0
