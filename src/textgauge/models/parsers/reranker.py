"""Rescores a parser's k best trees by features of the whole tree (Charniak and Johnson 2005).

A chart can only add up scores of single arcs or spans. These features see how they fit together.
Stored models rely on their spelling and their hash.
"""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Final, Self

import numpy as np
from numpy.typing import NDArray

from textgauge.io.brackets import Tree
from textgauge.io.conllu import Sentence
from textgauge.models.folder import Arrays
from textgauge.models.parsers.lexicon import plain
from textgauge.models.parsers.trained import Decode, Ranked

WEIGHTS: Final = 1 << 20


@dataclass(frozen=True, eq=False)
class Reranker:
    base: Decode
    weights: NDArray[np.float32]
    k_best: int

    @classmethod
    def of_arrays(cls, base: Decode, arrays: Arrays, k_best: int) -> Self:
        weights = np.zeros(WEIGHTS, dtype=np.float32)
        weights[arrays["places"]] = arrays["values"]
        return cls(base, weights, k_best)

    def arrays(self) -> dict[str, NDArray[np.generic]]:
        """Only the weights that are not 0."""
        places = np.flatnonzero(self.weights).astype(np.int32)
        return {"places": places, "values": self.weights[places]}

    def decode(self, sentences: Sequence[Sequence[str]], k: int | None) -> list[Ranked]:
        lists = self.base(sentences, max(self.k_best, k or 1))
        return [self.rescore(own)[: k or 1] for own in lists]

    def rescore(self, ranked: Ranked) -> Ranked:
        pairs = zip(ranked, hashed_features(ranked), strict=True)
        rescored = [(score + float(self.weights[own].sum()), tree) for (score, tree), own in pairs]
        return sorted(rescored, key=lambda pair: -pair[0])


def hashed_features(ranked: Ranked) -> list[NDArray[np.int32]]:
    """Each tree's features, as places among the weights. Those that all share decide nothing."""
    words = [plain(word).lower() for word in ranked[0][1].words]
    counts = [
        Counter(_of_arcs(tree, words) if isinstance(tree, Sentence) else _of_phrases(tree, words))
        for _, tree in ranked
    ]
    shared = set(counts[0].items()).intersection(*(own.items() for own in counts))
    return [
        np.array(
            sorted(_hash(name) for name, n in own.items() - shared for _ in range(n)),
            dtype=np.int32,
        )
        for own in counts
    ]


def _hash(feature: tuple[object, ...]) -> int:
    return zlib.crc32("\t".join(map(str, feature)).encode("utf-8", "surrogatepass")) % WEIGHTS


def _of_arcs(tree: Sentence, words: list[str]) -> Iterator[tuple[object, ...]]:
    words, heads = ["", *words], [0, *tree.heads]
    tags = ["", *(row.upos for row in tree.nodes)]
    labels = ["", *(row.deprel for row in tree.nodes)]
    below: list[list[int]] = [[] for _ in heads]
    for word, head in enumerate(tree.heads, start=1):
        below[head].append(word)
    for word, head in enumerate(tree.heads, start=1):
        label, children, after = labels[word], below[word], word > head
        yield "grandparent", tags[head], labels[head], label, tags[word], after
        yield "words", words[head], label, words[word]
        if children:
            yield "frame", label, tags[word], *(labels[child] for child in children)
            yield "marker", words[head], label, words[children[0]]
            yield "marked", tags[head], after, label, words[children[0]], tags[word]
        for a, b in pairwise(children):
            yield "siblings", tags[word], labels[a], labels[b], a > word, b > word


def _of_phrases(tree: Tree, words: list[str]) -> Iterator[tuple[object, ...]]:
    nodes = tree.nodes
    parents = {child: node.label for node in nodes for child in node.children}
    for index, (label, start, end, children) in enumerate(nodes):
        if not children:
            continue
        parent, rule = parents.get(index, ""), [nodes[child].label for child in children]
        yield "rule", label, *rule
        yield "grandparent", parent, label, *rule
        yield "first word", parent, label, words[start]
        yield "heavy", label, (end - start).bit_length(), len(words) - end < 2
        for a, b in pairwise(nodes[child] for child in children):
            yield "siblings", label, a.label, b.label
            yield "seam", label, a.label, b.label, words[b.start]
