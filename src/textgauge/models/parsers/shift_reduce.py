"""The greedy parser of Chen and Manning (2014): a small network chooses each next transition."""

from collections.abc import Mapping, Sequence
from typing import Any, Final

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from textgauge.io.conllu import Sentence
from textgauge.models.parsers.dependency import DependencyNetwork, joint_tags
from textgauge.models.parsers.network import (
    BARRED,
    Embedding,
    Encoded,
    Words,
    cross_entropy,
)
from textgauge.models.parsers.transitions import (
    DEPENDENTS,
    LEFT_ARC,
    PLACES,
    RIGHT_ARC,
    SHIFT,
    State,
    oracle,
)

_WORD, _TAG, _LABEL = 50, 24, 16  # sizes of embeddings
_ROOT_ARC: Final = (RIGHT_ARC, 0)


class ShiftReduce(DependencyNetwork):
    """The BiLSTM only tags. In training it errs under dropout, much as it will on new text."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__(config)
        arcs = [(move, i) for move in (LEFT_ARC, RIGHT_ARC) for i in range(1, len(self.relations))]
        self.actions = [(SHIFT, 0), *arcs, _ROOT_ARC]
        #: For each action, its entry in `State.allowed`.
        self.conditions = [0, *[1] * len(arcs), 2]
        self.word = Embedding(config, _WORD)
        self.tag = nn.Embedding(len(self.tags) + 2, _TAG)
        self.label = nn.Embedding(len(self.relations), _LABEL)
        for table in (self.tag, self.label):
            nn.init.normal_(table.weight, std=0.2)
        self.hidden = nn.Linear(PLACES * (_WORD + _TAG) + DEPENDENTS * _LABEL, config["units"])
        self.output = nn.Linear(config["units"], len(self.actions))
        self._examples: dict[Sentence, NDArray[np.int32]] = {}

    def embed(self, encoded: Encoded) -> Tensor:
        """A row for each place of each sentence: its word and its predicted tag."""
        tags = functional.pad(encoded.tags.argmax(dim=2) + 2, (1, 1))
        tags[torch.arange(len(tags), device=tags.device), encoded.lengths + 1] = 1
        words = self.drop(self.word(encoded.numbers, self.vectors))
        return torch.cat([words, self.tag(tags)], dim=2)

    def score(self, table: Tensor, sentences: Tensor, features: Tensor) -> Tensor:
        """states x actions, for states of these sentences with these features."""
        places = features[:, :PLACES] + sentences[:, None] * table.shape[1]
        words = functional.embedding(places, table.flatten(0, 1)).flatten(1)
        inputs = torch.cat([words, self.label(features[:, PLACES:]).flatten(1)], dim=1)
        cubed = self.hidden(inputs) ** 3
        return self.output(functional.dropout(cubed, self.dropout, self.training))

    def loss(self, gold: Sequence[Sentence]) -> Tensor:
        encoded = self.encode([one.words for one in gold])
        examples = self.tensor(np.concatenate(list(map(self._oracle_path, gold)))).long()
        sentences = torch.repeat_interleave(2 * encoded.lengths)
        scores = self.score(self.embed(encoded), sentences, examples[:, :-1])
        tags = self.tag_loss(encoded, list(map(joint_tags, gold)))
        return cross_entropy(scores, examples[:, -1]) + tags

    def decode(
        self, sentences: Sequence[Words], k: int | None
    ) -> list[list[tuple[float, Sentence]]]:
        """All sentences move together, and each takes twice as many steps as it has words."""
        encoded, states = self.encode(sentences), [State(len(words)) for words in sentences]
        table, totals = self.embed(encoded), [0.0] * len(states)
        for step in range(2 * max(map(len, sentences))):
            going = [i for i, words in enumerate(sentences) if step < 2 * len(words)]
            features = self.tensor([_features(states[i]) for i in going])
            allowed = self.tensor([states[i].allowed() for i in going])[:, self.conditions]
            scores = self.score(table, self.tensor(going), features).clamp(min=BARRED)
            values, best = scores.masked_fill(~allowed, -np.inf).log_softmax(dim=1).max(dim=1)
            for i, value, action in zip(going, values.tolist(), best.tolist(), strict=True):
                states[i].apply(*self.actions[action])
                totals[i] += value
        return [
            [(total, self.sentence(rows, state.heads[1:], state.labels[1:]))]
            for rows, state, total in zip(
                self.tagged(sentences, encoded), states, totals, strict=True
            )
        ]

    def _oracle_path(self, gold: Sentence) -> NDArray[np.int32]:
        """For each step towards this tree, the features and then the right action."""
        if gold not in self._examples:
            state, labels, rows = State(len(gold.words)), self.gold_relations(gold), []
            for move, word in oracle(gold.heads):
                action = (move, 0 if move == SHIFT else labels[word - 1])
                rows.append([*_features(state), self.actions.index(action)])
                state.apply(*action)
            self._examples[gold] = np.array(rows, dtype=np.int32)
        return self._examples[gold]


def _features(state: State) -> list[int]:
    places = state.places()
    return places + [state.labels[word] for word in places[-DEPENDENTS:]]
