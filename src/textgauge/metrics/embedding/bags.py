"""The base of metrics that compare two texts as bags of word vectors."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from textgauge.corpus import Corpus, References
from textgauge.explanation import Explanation, Kind, Marked
from textgauge.metrics.base import Array, Details, ratio
from textgauge.metrics.embedding import coverage
from textgauge.metrics.embedding.coverage import SCORE, SEGMENTS, UNKNOWN, WORDS
from textgauge.metrics.embedding.phrases import unit
from textgauge.metrics.embedding.static import VectorMetric
from textgauge.metrics.explaining.marking import Label, marked, outputs_of
from textgauge.metrics.explaining.nearest import nearest_labels
from textgauge.metrics.paired import PairedMetric, best_rows


@dataclass(frozen=True, eq=False)
class Bag:
    """One text as weighted points."""

    #: All its tokens in order, those that were left out too.
    tokens: list[str]
    #: The tokens that were looked up, and whether each has a vector.
    read: list[str]
    known: NDArray[np.bool_]
    #: What each point stands for: a word, or a sentence.
    names: list[str]
    points: Array
    masses: Array


class Table:
    """The vectors of the words of some texts, each looked up once."""

    def __init__(self, metric: VectorMetric, texts: Sequence[Sequence[str]]) -> None:
        vectors = metric.word_vectors()
        words = list(dict.fromkeys(word for tokens in texts for word in tokens))
        self._numbers = {word: number for number, word in enumerate(words)}
        self._vectors = vectors.look_up(words)
        self._known: NDArray[np.bool_] = np.any(self._vectors, axis=1)
        self.mean = vectors.mean

    def known(self, words: Sequence[str]) -> NDArray[np.bool_]:
        return self._known[[self._numbers[word] for word in words]]

    def only_known(self, words: Sequence[str]) -> list[str]:
        return [word for word in words if self._known[self._numbers[word]]]

    def vectors(self, words: Sequence[str]) -> Array:
        return self._vectors[[self._numbers[word] for word in words]]

    def counted(self, words: Sequence[str]) -> tuple[list[str], Array, Array]:
        """The distinct words, their vectors, and how often each occurs."""
        counts = Counter(words)
        distinct = list(counts)
        return distinct, self.vectors(distinct), np.array(list(counts.values()), dtype=np.float64)


@dataclass(frozen=True, kw_only=True)
class BagMetric(VectorMetric, PairedMetric):
    """A segment takes its best reference, and the corpus score is the mean."""

    #: Completes the sentence "Each such word ...", about words without a vector.
    fate: ClassVar[str]
    #: Whether it holds a number for every pair of points, and so has a limit on their number.
    quadratic: ClassVar[bool] = True

    @abstractmethod
    def bags(self, texts: Sequence[str]) -> list[Bag]: ...

    @abstractmethod
    def compare(self, hypothesis: Bag, reference: Bag) -> float:
        """The score of two bags, neither of them empty."""

    @property
    def worst(self) -> float:
        return self.scale[0 if self.higher_is_better else 1]

    @property
    def learns(self) -> bool:
        return False

    def fit(self, corpus: Corpus, threads: int) -> Self:
        for segment, *texts in coverage.long_pairs(corpus) if self.quadratic else ():
            first, second = (len(bag.points) for bag in self.bags(texts))
            coverage.check_pair(self.name, first, second, corpus.cite([segment]))
        return self

    def pair_statistics(self, corpus: Corpus, threads: int) -> Array:
        assert corpus.references is not None
        bags = self._bags_of(corpus)
        rows = [
            self._row(bags[text], bags[reference])
            for texts in corpus.systems.values()
            for text, references in zip(texts, corpus.references, strict=True)
            for reference in references
        ]
        return np.array(rows, dtype=np.float64).reshape(len(corpus.systems), -1, coverage.COLUMNS)

    def combine(self, pairs: Array, references: References) -> Array:
        return best_rows(pairs, self._merit(pairs), references)

    def from_totals(self, totals: Array) -> Array:
        return ratio(totals[..., SCORE], totals[..., SEGMENTS], self.worst)

    def details(self, totals: Array) -> Details:
        return {"unknown_share": float(ratio(totals[UNKNOWN], totals[WORDS]))}

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        yield from super().warnings(corpus, statistics)
        yield from coverage.coverage_warnings(
            self.name, corpus, statistics, fate=self.fate, worst=self.worst
        )

    def explain(self, corpus: Corpus, threads: int) -> list[Explanation]:
        normal = self.in_normal_form(corpus)
        assert corpus.references is not None
        assert normal.references is not None
        found = []
        columns = outputs_of(corpus), outputs_of(normal), corpus.references, normal.references
        for text, read, references, read_references in zip(*columns, strict=True):
            own, *others = self.bags([read, *read_references])
            rows = np.array([self._row(own, other) for other in others])
            best = int(np.argmax(self._merit(rows)))
            shown = [Marked(reference) for reference in references]
            shown[best] = self._marked(references[best], others[best], own, "missing")
            details = self.details(rows[best]) | self.account(own, others[best])
            output = self._marked(text, own, others[best], "unsupported")
            found.append(Explanation(output, tuple(shown), details=details | {"reference": best}))
        return found

    def account(self, hypothesis: Bag, reference: Bag) -> Details:
        """What else an explanation can say of a pair. Either bag may be empty."""
        return {}

    def _bags_of(self, corpus: Corpus) -> dict[str, Bag]:
        assert corpus.references is not None
        columns = corpus.references.texts, *corpus.systems.values()
        texts = list(dict.fromkeys(text for column in columns for text in column))
        return dict(zip(texts, self.bags(texts), strict=True))

    def _row(self, hypothesis: Bag, reference: Bag) -> list[float]:
        scored = bool(hypothesis.masses.size and reference.masses.size)
        score = self.compare(hypothesis, reference) if scored else self.worst
        low, high = self.scale  # which rounding could otherwise pass
        known = hypothesis.known, reference.known
        return coverage.row(min(max(score, low), high), known, scored=scored)

    def _merit(self, rows: Array) -> Array:
        return rows[..., SCORE] * (1 if self.higher_is_better else -1)

    def _marked(self, text: str, bag: Bag, other: Bag, lacking: Kind) -> Marked:
        table = Table(self, [bag.read, other.read])
        words, others = (list(dict.fromkeys(table.only_known(b.read))) for b in (bag, other))
        targets = unit(table.vectors(others)).T
        labels: dict[str, Label] = dict.fromkeys(bag.read, (lacking, "no vector"))
        for start in range(0, len(words), 256):  # bounds the memory that long texts take
            block = words[start : start + 256]
            found = nearest_labels(block, others, unit(table.vectors(block)) @ targets, lacking)
            labels.update(zip(block, found, strict=True))
        return marked(text, bag.tokens, [labels.get(token) for token in bag.tokens])
