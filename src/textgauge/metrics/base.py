"""The protocol that every metric follows."""

import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray

from textgauge.corpus import Corpus, References, Texts
from textgauge.errors import InputError
from textgauge.explanation import Explanation
from textgauge.metrics.options import internal, option, options_of, spell
from textgauge.metrics.pairs import POOLED, blocks_of_systems, distinct, each_pair_alone, one_each
from textgauge.metrics.specs import format_spec
from textgauge.spill import column_sums
from textgauge.threads import thread_count
from textgauge.validation import as_texts

Array = NDArray[np.float64]

#: The parts of a score, by name: numbers, or lists of numbers.
Details = dict[str, Any]

_HOW_TO_GIVE = {
    "references": "-r FILE, or references= in Python",
    "sources": "--source FILE, or sources= in Python",
    "tables": "--tables FILE, or tables= in Python",
    "contexts": "a 'context' field in the records, or contexts= in Python",
    "units": "a 'units' field in the records, or units= in Python",
}


@dataclass(frozen=True, kw_only=True)
class Metric(ABC):
    """A frozen set of options that turns segments into statistics, and their sums into a score.

    A subclass is a frozen dataclass whose fields are its options. It writes `statistics` and
    `from_totals`; intervals, tests and slices then work from the statistics alone.

    "Adding a metric", in docs/development.md, lists what else it may replace. Callers use `name`,
    `signature`, `pairwise`, `explain` and the options. The other members are internal: they serve
    the built-in metrics and the engine, and may change in any release.
    """

    #: Raised by any change that moves a score.
    version: ClassVar[int] = 1
    higher_is_better: ClassVar[bool] = True
    #: The lowest and highest possible scores; either may be infinite.
    scale: ClassVar[tuple[float, float]] = (0, 100)
    #: The columns of the corpus that it reads, besides the hypotheses.
    requires: ClassVar[tuple[str, ...]] = ("references",)
    #: Columns of which it needs one, whichever is there.
    requires_any: ClassVar[tuple[str, ...]] = ()
    #: Columns that it can do without, but that move its scores if they are there.
    also_reads: ClassVar[tuple[str, ...]] = ()
    #: Whether scores are shown as percentages, which need fewer decimal places.
    percent: ClassVar[bool] = True

    # Only the built-in metrics set the next four.
    #: None if the corpus score is a function of summed statistics; otherwise the reason it is not.
    not_additive: ClassVar[str | None] = None
    #: Whether its explanations list tuples, units or faults, which marks on words cannot show.
    itemizes: ClassVar[bool] = False
    #: Whether `aggregate_scores` may be called.
    aggregates: ClassVar[bool] = False
    #: About how many characters go to `statistics` at once: a fraction of a second's work.
    chunk_characters: ClassVar[int] = 8_000_000

    name: str = internal("")
    #: The version in the signature that it was built from, if any.
    signed_version: int | None = internal(None)
    normalize: Literal["NFC", "NFD", "NFKC", "NFKD"] | None = option(
        None, "Bring every text to this Unicode normal form first."
    )
    revision: str | None = option(
        None, "Digest of the files or model that the options name; others are refused."
    )

    def __post_init__(self) -> None:
        self._set(name=self.name or type(self).__name__.lower())
        for declared in options_of(type(self)).values():
            value = declared.read(getattr(self, declared.attribute), self.name)
            self._set(**{declared.attribute: value})

    def _set(self, **values: object) -> None:
        """For `__post_init__` alone: the metric is frozen once that has run."""
        for attribute, value in values.items():
            object.__setattr__(self, attribute, value)

    # What a subclass writes.

    @abstractmethod
    def statistics(self, corpus: Corpus, threads: int) -> Array:
        """A systems x segments x k array. A segment's row must not depend on the others."""

    @abstractmethod
    def from_totals(self, totals: Array) -> Array:
        """The score of summed rows: (..., k) to (...)."""

    # What a subclass may replace. docs/development.md promises these to other packages.

    def fit(self, corpus: Corpus, threads: int) -> Self:
        """A first pass over the whole corpus, for weights such as IDF. It may refuse it."""
        return self

    @property
    def learns(self) -> bool:
        """Whether `fit` takes anything from the corpus that moves a segment's score."""
        return type(self).fit is not Metric.fit

    def from_rows(self, rows: Array) -> Array:
        """Each segment's score, in the metric's usual sentence-level form."""
        return self.from_totals(rows)

    def details(self, totals: Array) -> Details:
        """The parts of one score, such as precision and recall."""
        return {}

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterable[str]:
        """Whatever about this corpus makes the score mislead, each with its remedy."""
        return ()

    def resource_digest(self) -> str | None:
        """A digest of the files or the model that the options name, if they name any."""
        return None

    def statistics_by_pair(self, corpus: Corpus, threads: int) -> Array:
        """systems x references x k: the row that each pair would have as a segment of its own."""
        rows = np.asarray(self.statistics(each_pair_alone(corpus), threads), dtype=np.float64)
        return rows.reshape(len(corpus.systems), -1, rows.shape[-1])

    # What only the built-in metrics replace.

    @classmethod
    def defaults(cls, name: str, language: str | None) -> Mapping[str, object]:
        """Options that follow from the name that was asked for, or from the outputs' language."""
        return {}

    def settled(self, corpora: Sequence[Corpus]) -> Self:
        """This metric with the options filled in that depend on which inputs there are."""
        return self

    def summarize(self, rows: Array, hypotheses: Texts) -> tuple[float, Details]:
        """One system's score and details. Only a metric that is not additive reads the texts."""
        totals = column_sums(rows)
        return float(self.from_totals(totals)), self.details(totals)

    def segment_warnings(self, corpus: Corpus, statistics: Array) -> Iterable[str]:
        """The warnings for a caller that fitted elsewhere, and uses only the segments' scores."""
        return self.warnings(corpus, statistics)

    def explain(self, corpus: Corpus, threads: int) -> list[Explanation] | None:
        """For a corpus of one system, what counted in each segment; None if it cannot say.

        The metric has been fitted. The texts are as the user gave them, not yet in normal form.
        """
        return None

    def fit_for_pairs(self, corpus: Corpus, hypotheses: Texts, threads: int) -> Self:
        """As `fit`, where the corpus holds only the longest of each segment's many hypotheses."""
        return self.fit(corpus, threads)

    def aggregate_scores(self, corpus: Corpus, weights: Array, threads: int) -> Array:
        """systems x segments: scores against the weighted mean of each segment's references."""
        raise NotImplementedError

    # What callers use.

    @property
    def signature(self) -> str:
        """Every option that is set, and the version. It rebuilds this metric."""
        values = [
            (declared, getattr(self, declared.attribute))
            for declared in options_of(type(self)).values()
            if declared.name != "revision"
        ]
        items = [(o.name, spell(v)) for o, v in values if v is not None or o.default is not None]
        if revision := self.revision or self.resource_digest():
            items.append(("revision", revision))
        return format_spec(self.name, [*items, ("v", str(self.signed_version or self.version))])

    def pairwise(
        self, hypotheses: Iterable[str], references: Iterable[str], *, threads: int | None = None
    ) -> Array:
        """The segment score of every pair, as a 2-D array indexed [hypothesis, reference]."""
        if self.requires != ("references",) or self.requires_any:
            raise InputError(
                f"{self.name} does not score a text against references alone, so it has no "
                "pairwise form. Use a metric such as chrf, or tg.rerank, which takes other inputs."
            )
        rows, columns = as_texts(hypotheses, "hypotheses"), as_texts(references, "references")
        if not rows or not columns:
            return np.zeros((len(rows), len(columns)))
        rows, columns = self.normal_texts(rows), self.normal_texts(columns)
        longest, threads = Texts([max(rows, key=len)] * len(columns)), thread_count(threads)
        apart = Corpus(systems={POOLED: longest}, references=one_each(columns))
        metric = self.settled([apart]).pinned().fit_for_pairs(apart, rows, threads)
        (ours, down), (theirs, across) = distinct(rows), distinct(columns)
        systems = {str(i): Texts((text,)) for i, text in enumerate(ours)}
        scores = metric.pair_scores(
            Corpus(systems=systems, references=References.of([theirs])), threads
        )
        return scores if scores.shape == (len(rows), len(columns)) else scores[down][:, across]

    def pair_scores(self, corpus: Corpus, threads: int) -> Array:
        """systems x references: once fitted, each hypothesis against each of its references."""
        blocks = (self.statistics_by_pair(block, threads) for block in blocks_of_systems(corpus))
        return np.concatenate([self.from_rows(rows) for rows in blocks])

    def pinned(self) -> Self:
        """This metric with the revision of its resources recorded, as it is about to be run."""
        digest = self.resource_digest()
        if self.revision not in (None, digest):
            raise InputError(
                f"{self.name} was asked for with revision={self.revision}, but its files or model "
                f"have revision {digest or 'none'}. Restore them, or leave the revision out."
            )
        if (self.revision, self.signed_version) == (digest, None):
            return self
        return replace(self, revision=digest, signed_version=None)

    def check_inputs(self, corpus: Corpus) -> None:
        """Refuse a corpus that lacks what this metric reads."""
        for column in self.requires:
            if getattr(corpus, column) is None:
                raise InputError(f"{self.name} needs {column}. Give {_HOW_TO_GIVE[column]}.")
        if self.requires_any and all(getattr(corpus, c) is None for c in self.requires_any):
            ways = "; or ".join(_HOW_TO_GIVE[column] for column in self.requires_any)
            raise InputError(f"{self.name} needs {' or '.join(self.requires_any)}. Give {ways}.")
        if "references" in self.requires and corpus.references is not None:
            lacking = np.flatnonzero(corpus.references.counts == 0)
            if lacking.size:
                raise InputError(
                    f"{self.name} needs a reference for every segment, and there is none for "
                    f"{corpus.cite(lacking)}. Add one, or take the segment out of every input."
                )

    def normal_texts(self, texts: Texts) -> Texts:
        """One column in the normal form of `in_normal_form`."""
        return self.in_normal_form(Corpus(systems={"": texts})).systems[""]

    def in_normal_form(self, corpus: Corpus) -> Corpus:
        """The corpus in the Unicode normal form that the option `normalize` names."""
        form = self.normalize
        if form is None:
            return corpus

        def mend(value: Any) -> Any:
            if isinstance(value, str):
                return unicodedata.normalize(form, value)
            return value and type(value)(map(mend, value))

        references = corpus.references
        return replace(
            corpus,
            systems={name: mend(texts) for name, texts in corpus.systems.items()},
            references=References(mend(references.texts), references.offsets)
            if references
            else None,
            sources=mend(corpus.sources),
            tables=mend(corpus.tables),
            contexts=mend(corpus.contexts),
            units=mend(corpus.units),
            pool=None if corpus.pool is None else self.in_normal_form(corpus.pool),
        )


def ratio(numerator: Array, denominator: Array, otherwise: float = 0.0) -> Array:
    """Element-wise division that gives `otherwise` where the denominator is zero."""
    shape = np.broadcast_shapes(np.shape(numerator), np.shape(denominator))
    result = np.full(shape, otherwise, dtype=np.float64)
    return np.divide(numerator, denominator, out=result, where=denominator != 0)
