"""The graph-based parser of Dozat and Manning (2017): score every arc, then find the best tree."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from textgauge.io.conllu import Sentence
from textgauge.models.parsers import eisner
from textgauge.models.parsers.dependency import DependencyNetwork, joint_tags
from textgauge.models.parsers.network import BARRED, Encoded, Words, cross_entropy
from textgauge.models.parsers.spanning import spanning_tree


class Biaffine(DependencyNetwork):
    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__(config)
        self.crf, self.mst = config["loss"] == "crf", config["decoder"] == "mst"
        arc, label = config["arc_size"], config["label_size"]
        #: Four views of a word: as a dependent and as a head, for arcs and for labels.
        self.sizes = [arc, arc, label, label]
        self.views = nn.Linear(2 * config["hidden"], sum(self.sizes))
        self.arc = nn.Linear(arc, arc)
        self.label = nn.Linear(label + 1, len(self.relations) * (label + 1), bias=False)
        for weight in (*self.arc.parameters(), self.label.weight):
            nn.init.zeros_(weight)

    def score_arcs(self, encoded: Encoded) -> tuple[Tensor, Tensor, Tensor]:
        """sentences x words x heads, where head 0 is the root; and the two views for labels."""
        views = self.drop(functional.leaky_relu(self.views(encoded.states[:, :-1]), 0.1))
        dependent, head, label_dependent, label_head = views.split(self.sizes, dim=2)
        arcs = self.arc(dependent[:, 1:]) @ head.transpose(1, 2)  # head . (U dependent + u)
        places = torch.arange(arcs.shape[2], device=arcs.device)
        barred = (places > encoded.lengths[:, None, None]) | (places == places[1:, None])
        return arcs.masked_fill(barred, BARRED), label_dependent[:, 1:], label_head

    def score_labels(self, dependent: Tensor, head: Tensor, heads: Tensor) -> Tensor:
        """sentences x words x trees x relations, for heads that are sentences x words x trees."""
        dependent, head = (functional.pad(view, (0, 1), value=1.0) for view in (dependent, head))
        chosen = head[torch.arange(len(head), device=head.device)[:, None, None], heads]
        mapped = self.label(dependent).unflatten(2, (len(self.relations), -1))
        return chosen @ mapped.transpose(2, 3)

    def loss(self, gold: Sequence[Sentence]) -> Tensor:
        encoded = self.encode([one.words for one in gold])
        arcs, dependent, head = self.score_arcs(encoded)
        heads = self.padded([one.heads for one in gold])
        real, chosen = heads >= 0, heads.clamp(min=0)[..., None]
        if self.crf:  # whole trees compete
            loss = eisner.inside(arcs, encoded.lengths).sum() - arcs.gather(2, chosen)[real].sum()
        else:  # each word chooses its head alone
            loss = cross_entropy(arcs, heads)
        labels = self.score_labels(dependent, head, chosen)
        loss = loss + cross_entropy(labels, self.padded(list(map(self.gold_relations, gold))))
        return loss + self.tag_loss(encoded, list(map(joint_tags, gold)))

    def decode(
        self, sentences: Sequence[Words], k: int | None
    ) -> list[list[tuple[float, Sentence]]]:
        encoded, lengths = self.encode(sentences), list(map(len, sentences))
        arcs, dependent, head = self.score_arcs(encoded)
        scores = arcs.log_softmax(dim=2).cpu().numpy()
        if k is None and self.mst and not self.crf:
            found = [[spanning_tree(s[:n, : n + 1])] for s, n in zip(scores, lengths, strict=True)]
        else:
            found = eisner.best_trees(scores, lengths, k or 1)
        most = max(map(len, found))
        lists = [own[min(rank, len(own) - 1)][1] for own in found for rank in range(most)]
        heads = self.padded(lists, 0).view(len(found), most, -1).transpose(1, 2)
        labels = self.score_labels(dependent, head, heads)[..., 1:].argmax(dim=3) + 1
        labels = (labels * (heads > 0)).transpose(1, 2).tolist()
        return [
            [(s, self.sentence(rows, tree, names[i])) for i, (s, tree) in enumerate(own)]
            for rows, own, names in zip(self.tagged(sentences, encoded), found, labels, strict=True)
        ]
