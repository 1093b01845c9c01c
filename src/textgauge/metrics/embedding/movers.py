"""Word Mover's Distance (Kusner et al. 2015); Sentence Mover's Similarity (Clark et al. 2019)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final, Literal

import numpy as np
import regex

from textgauge.metrics.base import Details
from textgauge.metrics.embedding.bags import Bag, BagMetric, Table
from textgauge.metrics.embedding.phrases import unit
from textgauge.metrics.embedding.stop_words import stop_digest, stop_list, stopwords_option
from textgauge.metrics.embedding.transport import distances, transport
from textgauge.metrics.options import option
from textgauge.metrics.words import lowercase_option
from textgauge.text import segmenters

_MOVES_SHOWN: Final = 5
# str.isalpha would refuse every word with a vowel sign, as in Hindi.
_ALPHABETIC: Final = regex.compile(r"\p{L}[\p{L}\p{M}\u200c\u200d]*")


@dataclass(frozen=True, kw_only=True)
class _MoverMetric(BagMetric):
    fate = "is left out"

    stopwords: str | None = stopwords_option(None)

    def digests(self) -> list[str | None]:
        return [*super().digests(), stop_digest(self.stopwords)]

    def account(self, hypothesis: Bag, reference: Bag) -> Details:
        """The moves that add most to the distance, and what each adds."""
        if not (hypothesis.masses.size and reference.masses.size):
            return {"moves": []}
        costs = distances(hypothesis.points, reference.points)
        paid = costs * transport(hypothesis.masses, reference.masses, costs).plan
        dearest = sorted(np.argwhere(paid > 1e-12).tolist(), key=lambda move: -paid[*move])
        moves = [
            f"{hypothesis.names[i]} → {reference.names[j]} ({paid[i, j]:.3f})"
            for i, j in dearest[:_MOVES_SHOWN]
        ]
        return {"moves": moves}


def _distance(hypothesis: Bag, reference: Bag) -> float:
    costs = distances(hypothesis.points, reference.points)
    return transport(hypothesis.masses, reference.masses, costs).cost


@dataclass(frozen=True, kw_only=True)
class Wmd(_MoverMetric):
    """Word Mover's Distance: how far the output's word vectors must travel to become a reference's.

    As in gensim, the vectors have unit length and unknown words are dropped. An empty side scores
    2, the greatest distance that there can be, where gensim gives infinity.
    """

    higher_is_better = False
    scale = (0, 2)

    def bags(self, texts: Sequence[str]) -> list[Bag]:
        split, stop = self.tokenizer().split(texts), stop_list(self.stopwords)
        kept = [[token for token in tokens if token.lower() not in stop] for tokens in split]
        table = Table(self, kept)
        bags = []
        for tokens, read in zip(split, kept, strict=True):
            words, points, counts = table.counted(table.only_known(read))
            bags.append(Bag(tokens, read, table.known(read), words, unit(points), counts))
        return bags

    def compare(self, hypothesis: Bag, reference: Bag) -> float:
        return _distance(hypothesis, reference)


@dataclass(frozen=True, kw_only=True)
class Sms(_MoverMetric):
    """Sentence Mover's Similarity: exp(-distance) between two texts' sentences, words, or both."""

    scale = (0, 1)

    variant: Literal["sms", "wms", "s+wms"] = option(
        "sms", "What is moved: sentences, words, or both in one problem."
    )
    stopwords: str | None = stopwords_option("english")
    lowercase: bool = lowercase_option(True)

    def bags(self, texts: Sequence[str]) -> list[Bag]:
        tokenizer, stop = self.tokenizer(), stop_list(self.stopwords)

        def kept(tokens: list[str]) -> list[str]:
            return [t for t in tokens if _ALPHABETIC.fullmatch(t) and t.lower() not in stop]

        split = [tokenizer.split(segmenters.sentences(text)) for text in texts]
        read = [list(map(kept, sentences)) for sentences in split]
        table = Table(self, [sentence for sentences in read for sentence in sentences])
        return [self._bag(*text, table) for text in zip(split, read, strict=True)]

    def _bag(self, split: list[list[str]], read: list[list[str]], table: Table) -> Bag:
        tokens, looked_up = ([t for sentence in side for t in sentence] for side in (split, read))
        words = [] if self.variant == "sms" else table.only_known(looked_up)
        names, points, masses = table.counted(words)
        if self.variant != "wms":
            sentences = {
                f"sentence {number}": known
                for number, sentence in enumerate(read, 1)
                if (known := table.only_known(sentence))
            }
            means = [table.vectors(sentence).mean(axis=0) for sentence in sentences.values()]
            names, points = [*names, *sentences], np.vstack([points, *means])
            masses = np.append(masses, list(map(len, sentences.values())))
        return Bag(tokens, looked_up, table.known(looked_up), names, points, masses)

    def compare(self, hypothesis: Bag, reference: Bag) -> float:
        return math.exp(-_distance(hypothesis, reference))
