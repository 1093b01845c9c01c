"""PARENT (Dhingra et al. 2019), equal to its authors' scorer."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import Final, Literal, Self

import numpy as np
from numpy.typing import NDArray

from textgauge import _native
from textgauge.corpus import Corpus, References, Table, Texts
from textgauge.errors import InputError
from textgauge.explanation import Explanation
from textgauge.metrics.base import Array, Details
from textgauge.metrics.fitted import FittedMetric, counts_option
from textgauge.metrics.fitted_counts import Counts, table_of
from textgauge.metrics.measures import Measure, mean_measure, mean_measures, measure_option
from textgauge.metrics.options import option
from textgauge.metrics.overlap.parent_words import plain_value, split_words
from textgauge.metrics.paired import PairedMetric, best_rows
from textgauge.text import named
from textgauge.text.tokenizer import Splitter, Tokenizer

_OWN_TOKENIZER: Final = "parent"
_SMOOTHING: Final = 1e-5


@dataclass(frozen=True)
class Evidence:
    """What a table supports in one output, and what the output covers of the table."""

    tokens: list[str]
    #: For each token, how far the table entails it: from 0 to 1.
    entailment: list[float]
    #: For each record, the share of its value that the output has in order; None if it is empty.
    coverage: list[float | None]


@dataclass(frozen=True, kw_only=True)
class Parent(FittedMetric, PairedMetric):
    """N-gram precision against the reference or the table, and recall against both.

    A row is (precision, recall, F, 1) for the reference with the best F. An empty output has
    precision and F of 0.
    """

    family = "parent"
    requires = ("references", "tables")

    lambda_: float | Literal["heuristic"] = option(
        0.5,
        "The table's weight in recall. The heuristic is the share of it that the reference omits.",
        bounds=(0, 1),
        aliases=["lambda_weight"],
    )
    entailment: Literal["overlap", "cooccurrence"] | None = option(
        None,
        "How the table supports a word: by holding it, or by co-occurrence if there are counts.",
        aliases=["entailment_fn"],
    )
    counts: str | None = counts_option(
        "A file of co-occurrence counts: from `fit`, or in the authors' layout.",
        "cooccurrence_counts",
    )
    measure: Measure = measure_option()
    tokenize: str | Splitter = option(
        _OWN_TOKENIZER,
        "How text and values are split into words. In Python it may also be a function.",
        choices=(_OWN_TOKENIZER, *named.NAMES),
        aliases=["tokenizer", "tok"],
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.entailment is None:
            self._set(entailment="cooccurrence" if self.counts else "overlap")
        elif self.counts and self.entailment == "overlap":
            raise InputError(
                f"counts has no effect on {self.name} with entailment=overlap. "
                "Set entailment=cooccurrence, or leave counts out."
            )

    def tokenizer(self, *, stem: bool = False) -> Tokenizer:
        if self.tokenize == _OWN_TOKENIZER:
            return Tokenizer(split_words, self.lowercase, stem)
        return super().tokenizer(stem=stem)

    def check_inputs(self, corpus: Corpus) -> None:
        super().check_inputs(corpus)
        assert corpus.tables is not None
        sizes = np.array([len(table) for table in corpus.tables])
        empty = np.flatnonzero(self._empty_values(self.in_normal_form(corpus)) == sizes)
        if empty.size:
            raise InputError(
                f"{self.name} needs a table with at least one value, and the table is empty in "
                f"{corpus.cite(empty)}. Fill it in, or take the segment out of every input."
            )

    def count(self, corpus: Corpus) -> Counts:
        assert corpus.references is not None
        table = _native.count_cooccurrences(self._with_tables(corpus, [], names=True))
        return Counts(self.family, self.settings(), len(corpus.references.texts), table)

    @property
    def learns(self) -> bool:
        return False  # its counts come from a file alone

    def fit(self, corpus: Corpus, threads: int) -> Self:
        if self.entailment == "overlap":
            return self
        if self.counts is None:
            raise InputError(
                f"{self.name}:entailment=cooccurrence needs counts from training data. Make them "
                "with `textgauge fit parent -o FILE` or tg.fit, and add counts=FILE."
            )
        return super().fit(corpus, threads)

    def pair_statistics(self, corpus: Corpus, threads: int) -> Array:
        pairs = _native.parent_overlap(self._layout(corpus), self._cooccurrences, threads)
        precision = _geometric_mean(pairs[..., 0:4], otherwise=0.0)
        of_reference = _geometric_mean(pairs[..., 4:8], otherwise=_SMOOTHING)
        of_table = np.where(pairs[..., 8] > 0, pairs[..., 8], _SMOOTHING)
        weight = 1 - pairs[..., 9] if isinstance(self.lambda_, str) else self.lambda_
        recall = np.exp((1 - weight) * np.log(of_reference) + weight * np.log(of_table))
        f = 2 * precision * recall / (precision + recall + 1e-8)
        return np.stack([precision, recall, f, np.ones_like(f)], axis=-1)

    def combine(self, pairs: Array, references: References) -> Array:
        return best_rows(pairs, pairs[..., 2], references)  # by F, whichever is the score

    def from_totals(self, totals: Array) -> Array:
        return mean_measure(totals, self.measure)

    def details(self, totals: Array) -> Details:
        return mean_measures(totals)

    def explain(self, corpus: Corpus, threads: int) -> list[Explanation]:
        from textgauge.metrics.explaining.parent import explain_parent

        return explain_parent(self, corpus, threads)

    def input_warnings(self, corpus: Corpus) -> Iterator[str]:
        yield from super().input_warnings(corpus)
        if (partial := np.flatnonzero(self._empty_values(corpus))).size:
            yield (
                f"{self.name}: the table has a record with an empty value in "
                f"{corpus.cite(partial)}. Such records were left out."
            )

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        yield from super().warnings(corpus, statistics)
        if self.fitted is None:
            return
        if self.fitted.settings is None:
            yield (
                f"{self.name}: {self.counts} does not say how its text was tokenised. It was taken "
                "to match; if it does not, set tokenize and lowercase."
            )
        if table_of(self.fitted).exceeds_a_prefix():
            yield (
                f"{self.name}: {self.counts} counts a pair more often than its table token. The "
                "counts were used as given, so entailment can exceed 1 and a score 100."
            )

    def evidence(self, hypothesis: str, table: Table) -> Evidence:
        """The parts of one segment's score that do not depend on a reference.

        >>> Parent().evidence("An engineer.", (("job", "bridge engineer"),))
        Evidence(tokens=['an', 'engineer', '.'], entailment=[0.0, 1.0, 0.0], coverage=[0.5])
        """
        corpus = self.in_normal_form(
            Corpus(
                systems={"": Texts((hypothesis,))}, references=References.of([()]), tables=(table,)
            )
        )
        metric = self if self.fitted else self.fit(corpus, 1)
        tokens = self.tokenizer()(corpus.systems[""][0])
        found = _native.parent_evidence(metric._layout(corpus), metric._cooccurrences)
        coverage = [None if math.isnan(share) else share for share in found[len(tokens) :]]
        return Evidence(tokens, found[: len(tokens)], coverage)

    @property
    def _cooccurrences(self) -> _native.CountTable | None:
        if self.entailment == "overlap":
            return None
        assert self.fitted is not None
        return table_of(self.fitted)

    def _layout(self, corpus: Corpus) -> _native.Layout:
        names = self.entailment == "cooccurrence"
        return self._with_tables(corpus, list(corpus.systems.values()), names=names)

    def _with_tables(self, corpus: Corpus, systems: list[Texts], *, names: bool) -> _native.Layout:
        references, tables = corpus.references, corpus.tables
        assert references is not None
        assert tables is not None
        records = list(chain.from_iterable(tables))
        words = self._number([references.texts, *systems, self.values(records)])
        if names:
            joined = ("_".join(record[-2].split()) for record in records)
            words.extend([name.lower() if self.lowercase else name] for name in joined)
        offsets = [0, *accumulate(map(len, tables))]
        return _native.Layout(words, len(systems), references.offsets.tolist(), offsets)

    def _number(self, columns: list[tuple[str, ...]]) -> _native.Words:
        if self.tokenize != _OWN_TOKENIZER:
            return self.tokenizer().number(columns)
        # The same tokens, but Python sees each distinct word only once.
        words = Tokenizer(_native.Scheme.WHITESPACE, self.lowercase).number(columns)
        words.replace(map(split_words, words.vocabulary()))
        return words

    def values(self, records: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
        """The value of each record, or its head and its tail."""
        plain = str if self.tokenize == "none" else plain_value
        return tuple(
            plain(record[1]) if len(record) == 2 else f"{plain(record[0])} {plain(record[2])}"
            for record in records
        )

    def _empty_values(self, corpus: Corpus) -> NDArray[np.intp]:
        """For each segment, how many of its records have no token in their value."""
        assert corpus.tables is not None
        records = list(chain.from_iterable(corpus.tables))
        keeps_letters = self.tokenize in (_OWN_TOKENIZER, "none")
        suspects = [k for k, r in enumerate(records) if not (keeps_letters and r[-1][:1].isalnum())]
        lengths = self._number([self.values(records[k] for k in suspects)]).lengths()
        empty = np.array(suspects, dtype=np.intp)[lengths == 0]
        ends = list(accumulate(map(len, corpus.tables)))
        return np.bincount(np.searchsorted(ends, empty, side="right"), minlength=len(ends))


def _geometric_mean(orders: Array, *, otherwise: float) -> Array:
    """Over the last axis, with zeros smoothed; `otherwise` where single words have nothing."""
    mean = np.exp(np.log(np.where(orders > 0, orders, _SMOOTHING)).mean(axis=-1))
    return np.where(orders[..., 0] > 0, mean, otherwise)
