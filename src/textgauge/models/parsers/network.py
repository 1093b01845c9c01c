"""What the three parsers share: word embeddings, a BiLSTM, and a tagger on top of it."""

from collections.abc import Mapping, Sequence
from typing import Any, Final, Generic, NamedTuple, TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from textgauge.models.parsers.lexicon import FEATURES, Lexicon

T = TypeVar("T")
Words = Sequence[str]

#: The target of padding, which cross-entropy ignores.
IGNORED: Final = -100
#: The score of what must not be chosen. Minus infinity would make gradients NaN.
BARRED: Final = -1e9


class Embedding(nn.Module):
    """The sum of the vectors of a word's features, and a map of its fixed vector, if any."""

    def __init__(self, config: Mapping[str, Any], size: int) -> None:
        super().__init__()
        self.table = nn.Embedding(len(config["features"]) + 1, size)
        nn.init.normal_(self.table.weight, std=0.05)
        width = config["vector_size"]
        self.map = nn.Linear(width, size, bias=False) if width else None

    def forward(self, numbers: Tensor, vectors: Tensor) -> Tensor:
        own = self.table(numbers[..., :FEATURES]).sum(dim=2)
        return own if self.map is None else own + self.map(vectors[numbers[..., FEATURES]])


class BiLstm(nn.Module):
    """Each sentence is turned round within its own length, so padding never reaches a word."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.ahead = nn.LSTM(inputs, size, batch_first=True)
        self.back = nn.LSTM(inputs, size, batch_first=True)

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        count, width = states.shape[:2]
        places = torch.arange(count * width, device=states.device).view(count, width)
        turned = (places[:, :1] + (lengths[:, None] - 1 - places[0]) % width).flatten()

        def turn(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, turned).view(count, width, -1)

        return torch.cat([self.ahead(states)[0], turn(self.back(turn(states))[0])], dim=2)


class Encoded(NamedTuple):
    #: sentences x places x features. Place 0 is a start mark, and a stop mark follows the words.
    numbers: Tensor
    #: sentences x places x (forward state, then backward state)
    states: Tensor
    #: sentences x words x tags
    tags: Tensor
    #: In words.
    lengths: Tensor


class Network(nn.Module, Generic[T]):
    """A parser whose trees are of the type T."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__()
        self.lexicon = Lexicon(config["features"], config["vector_words"])
        self.tags: list[str] = config["tags"]
        self.tag_numbers = {tag: i for i, tag in enumerate(self.tags)}
        self.dropout: float = config["dropout"]
        fixed = torch.zeros(len(config["vector_words"]) + 1, config["vector_size"])
        self.vectors = nn.Parameter(fixed, requires_grad=False)
        self.embedding = Embedding(config, config["dimensions"])
        sizes = [config["dimensions"]] + [2 * config["hidden"]] * (config["layers"] - 1)
        self.layers = nn.ModuleList(BiLstm(size, config["hidden"]) for size in sizes)
        self.tagger = nn.Linear(2 * config["hidden"], len(self.tags))

    def loss(self, gold: Sequence[T]) -> Tensor:
        """Summed over the sentences."""
        raise NotImplementedError

    def decode(self, sentences: Sequence[Words], k: int | None) -> list[list[tuple[float, T]]]:
        """The `k` best trees of each sentence with their scores, or for None just its parse."""
        raise NotImplementedError

    def encode(self, sentences: Sequence[Words]) -> Encoded:
        numbers = self.tensor(self.lexicon.encode([("<s>", *own, "</s>") for own in sentences]))
        lengths = self.tensor(list(map(len, sentences)))
        if self.training:  # the word itself and its fixed vector each turn unknown now and then
            for column in (0, FEATURES):
                luck = torch.rand(numbers.shape[:2], device=numbers.device)
                numbers[..., column] *= luck >= self.dropout / 2
        states = self.drop(self.embedding(numbers, self.vectors))
        below = []
        for layer in self.layers:
            states = self.drop(layer(states, lengths + 2))
            below.append(states)
        return Encoded(numbers, states, self.tagger(below[0][:, 1:-1]), lengths)

    def drop(self, values: Tensor) -> Tensor:
        """Dropout with one mask for all the words of a sentence."""
        mask = values.new_ones(len(values), 1, values.shape[2])
        return values * functional.dropout(mask, self.dropout) if self.training else values

    def tag_loss(self, encoded: Encoded, gold: Sequence[Words]) -> Tensor:
        targets = self.padded([[self.tag_numbers[tag] for tag in tags] for tags in gold])
        return cross_entropy(encoded.tags, targets)

    def best_tags(self, encoded: Encoded) -> list[list[str]]:
        best = zip(encoded.tags.argmax(dim=2).tolist(), encoded.lengths.tolist(), strict=True)
        return [[self.tags[i] for i in row[:length]] for row, length in best]

    def tensor(self, values: object) -> Tensor:
        return torch.as_tensor(values, device=self.vectors.device)

    def padded(self, rows: Sequence[Sequence[int]], fill: int = IGNORED) -> Tensor:
        width = max(map(len, rows))
        return self.tensor([[*row, *[fill] * (width - len(row))] for row in rows])


def cross_entropy(scores: Tensor, targets: Tensor) -> Tensor:
    return functional.cross_entropy(scores.flatten(0, -2), targets.flatten(), reduction="sum")
