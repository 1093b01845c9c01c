"""The constituency parser of Stern et al. (2017): a tree scores the sum of its labelled spans."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from textgauge.io.brackets import Tree
from textgauge.io.treebanks import phrases_of, tags_of, tree_of
from textgauge.models.parsers import cky
from textgauge.models.parsers.network import BARRED, Encoded, Network, Words


def chains(tree: Tree) -> dict[tuple[int, int], str]:
    """The label of each span. A chain of phrases over one span is one label, the inner first."""
    found: dict[tuple[int, int], str] = {}
    for label, start, end in phrases_of(tree):
        found[start, end] = f"{found[start, end]} {label}" if (start, end) in found else label
    return found


class SpanParser(Network[Tree]):
    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__(config)
        self.crf = config["loss"] == "crf"
        #: The first is the empty label.
        self.labels: list[str] = config["labels"]
        self.label_numbers = {label: i for i, label in enumerate(self.labels)}
        self.hidden = nn.Linear(2 * config["hidden"], config["units"], bias=False)
        self.bias = nn.Parameter(torch.zeros(config["units"]))
        self.output = nn.Linear(config["units"], len(self.labels) - 1)
        nn.init.constant_(self.output.bias, -np.log(len(self.labels)))

    def score_spans(self, encoded: Encoded, barred: float) -> Tensor:
        """sentences x spans x labels. The empty label scores 0, and is barred at the root."""
        ahead, back = encoded.states.chunk(2, dim=2)
        # A span is the difference of its two boundaries, so the linear layer can come first.
        boundaries = self.hidden(torch.cat([ahead[:, :-1], -back[:, 1:]], dim=2))
        n = boundaries.shape[1] - 1
        starts, ends = map(self.tensor, cky.spans(n))
        spans = (boundaries + self.bias).index_select(1, ends) - boundaries.index_select(1, starts)
        root = (starts == 0) & (ends == encoded.lengths[:, None])
        empty = spans.new_zeros(root.shape).masked_fill(root, barred)
        return torch.cat([empty[..., None], self.output(spans.relu())], dim=2)

    def loss(self, gold: Sequence[Tree]) -> Tensor:
        encoded = self.encode([one.words for one in gold])
        scores, n = self.score_spans(encoded, BARRED), int(encoded.lengths.max())
        right = np.zeros((*scores.shape[:2], 1), dtype=np.int64)
        for row, tree in zip(right, gold, strict=True):
            for (start, end), label in chains(tree).items():
                row[cky.span_number(start, end, n)] = self.label_numbers[label]
        labels = self.tensor(right)
        own = scores.gather(2, labels).sum(dim=(1, 2))
        if self.crf:
            loss = cky.inside(scores, encoded.lengths, torch.logsumexp) - own
        else:  # the gold tree must beat each other by its number of wrong labels
            margins = torch.ones_like(scores).scatter(2, labels, 0.0)
            loss = functional.relu(cky.inside(scores + margins, encoded.lengths, torch.amax) - own)
        return loss.sum() + self.tag_loss(encoded, list(map(tags_of, gold)))

    def decode(self, sentences: Sequence[Words], k: int | None) -> list[list[tuple[float, Tree]]]:
        encoded = self.encode(sentences)
        scores = self.score_spans(encoded, -np.inf).cpu().numpy()
        found = cky.best_trees(scores, list(map(len, sentences)), k or 1)
        return [
            [(score, tree_of(words, tags, self._phrases(spans))) for score, spans in own]
            for words, tags, own in zip(sentences, self.best_tags(encoded), found, strict=True)
        ]

    def _phrases(self, spans: list[cky.Span]) -> list[tuple[str, int, int]]:
        return [(name, i, j) for label, i, j in spans for name in self.labels[label].split(" ")]
