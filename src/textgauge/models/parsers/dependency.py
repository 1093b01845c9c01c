"""What the dependency parsers share: a word's tag is its UPOS, XPOS and features together."""

from collections.abc import Mapping, Sequence
from typing import Any

from textgauge.io.conllu import Row, Sentence
from textgauge.models.parsers.lemmas import lemma_of
from textgauge.models.parsers.network import Encoded, Network, Words


def joint_tags(sentence: Sentence) -> list[str]:
    return [f"{row.upos}\t{row.xpos}\t{row.feats}" for row in sentence.nodes]


class DependencyNetwork(Network[Sentence]):
    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__(config)
        self.lemmas = config["lemmas"]
        #: The first is the root's, and no other word may have it.
        self.relations: list[str] = config["labels"]
        self.relation_numbers = {name: i for i, name in enumerate(self.relations) if i}

    def gold_relations(self, sentence: Sentence) -> list[int]:
        return [self.relation_numbers[r.deprel] if int(r.head) else 0 for r in sentence.nodes]

    def tagged(self, sentences: Sequence[Words], encoded: Encoded) -> list[list[Row]]:
        found = []
        for words, tags in zip(sentences, self.best_tags(encoded), strict=True):
            pairs = enumerate(zip(words, tags, strict=True), start=1)
            rows = (Row(str(i), word, "_", *tag.split("\t")) for i, (word, tag) in pairs)
            found.append([row._replace(lemma=lemma_of(self.lemmas, row)) for row in rows])
        return found

    def sentence(self, rows: list[Row], heads: Sequence[int], labels: Sequence[int]) -> Sentence:
        arcs = zip(rows, heads, labels, strict=False)  # the labels may be padded
        return Sentence(
            tuple(Row._make((*row[:6], str(h), self.relations[r], "_", "_")) for row, h, r in arcs)
        )
