"""METEOR (Banerjee and Lavie 2005), equal to NLTK's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Final, Literal, NamedTuple

import numpy as np

from textgauge import _native
from textgauge.corpus import Corpus, Texts
from textgauge.explanation import Explanation
from textgauge.metrics.base import Array, Details, ratio
from textgauge.metrics.options import option
from textgauge.metrics.paired import PairedMetric
from textgauge.metrics.words import WordMetric, lowercase_option
from textgauge.text.numbered import Indices, NumberedTexts, tokens_of
from textgauge.text.scripts import leaves_clauses
from textgauge.text.tokenizer import Tokenizer
from textgauge.text.wordnet import wordnet

Stage = Literal["exact", "stem", "synonym"]

_STAGES: Final[tuple[Stage, ...]] = ("exact", "stem", "synonym")
_PARTS: Final = ("precision", "recall", "penalty")


class Match(NamedTuple):
    """Two aligned tokens, by their indices, and the stage that aligned them."""

    hypothesis: int
    reference: int
    stage: Stage


@dataclass(frozen=True, kw_only=True)
class Meteor(WordMetric, PairedMetric):
    """F of words matched exactly, by stem or as WordNet synonyms, less a penalty for disorder.

    A row is (score, precision, recall, penalty, 1) against the best reference, so a corpus score
    is the plain mean of its segments'. A text without words scores 0.
    """

    lowercase: bool = lowercase_option(True)
    alpha: float = option(0.9, "The weight of recall in F.", bounds=(0, 1))
    beta: float = option(3.0, "The power of chunks per match in the penalty.", bounds=(0, 1e6))
    gamma: float = option(0.5, "The largest penalty.", bounds=(0, 1))

    def tokenizer(self, *, stem: bool = False) -> Tokenizer:
        # NLTK lower-cases finished tokens, and a tokeniser may depend on capitals.
        return replace(super().tokenizer(stem=stem), lowercase=False)

    def pair_statistics(self, corpus: Corpus, threads: int) -> Array:
        assert corpus.references is not None
        hypotheses = list(chain.from_iterable(corpus.systems.values()))
        references = corpus.references.texts
        segments = np.repeat(np.arange(len(corpus)), corpus.references.counts)
        left = np.add.outer(len(corpus) * np.arange(len(corpus.systems)), segments)
        right = np.tile(len(hypotheses) + np.arange(len(references)), len(corpus.systems))
        tables = self._tables(hypotheses, references)
        return _native.meteor_counts(*tables, left.ravel(), right, threads).reshape(*left.shape, 4)

    def pair_rows(self, pairs: Array) -> Array:
        length, reference_length, matches, chunks = np.moveaxis(pairs, -1, 0)
        precision, recall = ratio(matches, length), ratio(matches, reference_length)
        f = ratio(precision * recall, self.alpha * precision + (1 - self.alpha) * recall)
        penalty = self.gamma * ratio(chunks, matches) ** self.beta * (matches > 0)
        return np.stack([(1 - penalty) * f, precision, recall, penalty, np.ones_like(f)], axis=-1)

    def from_totals(self, totals: Array) -> Array:
        return 100 * ratio(totals[..., 0], totals[..., -1])

    def details(self, totals: Array) -> Details:
        return dict(zip(_PARTS, (100 * ratio(totals[1:-1], totals[-1])).tolist(), strict=True))

    def alignment(self, hypothesis: str, reference: str) -> list[Match]:
        """The matches of one pair, in the hypothesis's order. Indices are into `tokenizer()(text)`.

        >>> [tuple(match) for match in Meteor().alignment("The cars stop", "the auto stopped")]
        [(0, 0, 'exact'), (1, 1, 'synonym'), (2, 2, 'stem')]
        """
        pair = self.normal_texts(Texts([hypothesis, reference]))
        links = _native.meteor_links(*self._tables(pair[:1], pair[1:]))
        return [Match(i, j, _STAGES[stage]) for i, j, stage in links]

    def explain(self, corpus: Corpus, threads: int) -> list[Explanation]:
        from textgauge.metrics.explaining.meteor import explain_meteor

        return explain_meteor(self, corpus, threads)

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        yield from super().warnings(corpus, statistics)
        assert corpus.references is not None
        texts = corpus.references.texts
        if leaves_clauses(str.split, texts) or _is_foreign(texts):
            yield (
                f"{self.name}: the references do not look like English, the only language of its "
                "stems and synonyms, so it credits little but exact matches. Consider chrf."
            )

    def _tables(
        self, hypotheses: Sequence[str], references: Sequence[str]
    ) -> tuple[Indices, Indices, Indices, Indices, Indices]:
        """The texts, stems and synonyms as the compiled aligner takes them, hypotheses first."""
        texts = NumberedTexts.of(tokens_of([*hypotheses, *references], self.tokenizer()))
        words = NumberedTexts.of(
            [[*map(str.lower, texts.words)] if self.lowercase else texts.words]
        )
        stems = NumberedTexts.of([[*map(_stem, words.words)]])
        ids = words.ids[texts.ids]

        # NLTK hands its last stage the stems, not the words: so those are looked up and compared.
        in_hypotheses, in_references = (
            np.unique(stems.ids[np.flatnonzero(np.bincount(side))]).tolist()
            for side in np.split(ids, [texts.offsets[len(hypotheses)]])
        )
        targets = {stems.words[i]: i for i in in_references if "_" not in stems.words[i]}
        synonyms_of = wordnet().synonyms
        synonyms: list[int] = []
        ends = np.zeros(len(stems.words) + 1, np.int64)
        for i in in_hypotheses:
            if found := synonyms_of(stems.words[i]):
                synonyms += map(targets.__getitem__, targets.keys() & found)
                ends[i + 1] = len(synonyms)
        offsets = np.maximum.accumulate(ends)
        return ids, texts.offsets, stems.ids, np.array(synonyms, np.int64), offsets


def _stem(word: str) -> str:
    # The length is taken first: İ grows when it is lower-cased.
    return _native.porter_stem(word.lower()) if len(word) > 2 else word.lower()


def _is_foreign(texts: Texts) -> bool:
    """Whether WordNet lacks most words of an even sample. It has no function words, nor names."""
    sample = (text[:500].split() for text in texts[:: -(-len(texts) // 64)])
    words = [
        w for w in chain.from_iterable(sample) if len(w) > 3 and w == w.lower() and w.isalpha()
    ]
    return len(words) >= 30 and 2 * sum(bool(wordnet().synsets(w)) for w in words) < len(words)
