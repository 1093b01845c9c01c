"""Faithfulness: is a text supported by its table or source, and does it cover the table?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, Self

import numpy as np

from textgauge.corpus import Corpus
from textgauge.errors import InputError, listed
from textgauge.explanation import Explanation
from textgauge.metrics.base import Array, Details, ratio
from textgauge.metrics.grounded.claims import (
    SHORT_SOURCE,
    Claim,
    Sentence,
    against_source,
    against_table,
    is_long,
    read_sentences,
)
from textgauge.metrics.grounded.terms import keys
from textgauge.metrics.neural import NeuralMetric, model_option, unknown_warning
from textgauge.metrics.options import internal, option
from textgauge.models.entailment import DEFAULT_MODEL, EntailmentModel, entailment_model
from textgauge.text.english import looks_english

# The columns of the statistics. Those from _LONG on are 0 or 1, for the warnings.
_SCORE, _SUPPORT, _COVERAGE, _TABLES, _SEGMENTS, _LONG, _CUT, _UNKNOWN, _NO_BASIS = range(9)


@dataclass(frozen=True)
class Reading:
    """One output, judged."""

    sentences: list[Sentence]
    support: list[float]
    coverage: list[float]
    row: list[float]


@dataclass(frozen=True, kw_only=True)
class Faithfulness(NeuralMetric):
    """Support by the table or source, and coverage of the table, with no reference.

    Each sentence and each record scores the mean of the probability that the other side entails
    it and the share of its values found there. Against a table the score is the F-measure of
    support and coverage; against a source it is support. Empty text scores 0.
    """

    scale = (0, 1)
    requires = ()
    requires_any = ("tables", "sources")
    chunk_characters = 10_000
    itemizes = True

    model: str = model_option(DEFAULT_MODEL)
    against: Literal["tables", "sources"] | None = option(
        None, "What the text is held against. By default the tables, if there are any."
    )
    beta: float = option(
        2.0, "How many times as much coverage counts as support. 0 is support.", bounds=(0, 100)
    )
    overflow: Literal["search", "window", "cut"] = option(
        "search",
        "Of a long source, read the passages closest to each sentence, every window, or the start.",
    )
    #: Whether `against` was left to follow from the inputs.
    guessed: bool = internal(False, compare=False)

    def settled(self, corpora: Sequence[Corpus]) -> Self:
        """One choice for all systems, so that their scores mean the same."""
        if self.against:
            return self
        tabled = any(corpus.tables is not None for corpus in corpora)
        return replace(self, against="tables" if tabled else "sources", guessed=True)

    @property
    def learns(self) -> bool:
        return False

    def fit(self, corpus: Corpus, threads: int) -> Self:
        return self.settled([corpus])

    def check_inputs(self, corpus: Corpus) -> None:
        super().check_inputs(corpus)
        if self.against and getattr(corpus, self.against) is None:
            raise InputError(
                f"{self.name} needs {self.against} for {listed(list(corpus.systems))}, since "
                f"against={self.against}. Give them, or set against to what every system has."
            )

    def statistics(self, corpus: Corpus, threads: int) -> Array:
        rows = [reading.row for reading in self.read(corpus, threads)]
        return np.reshape(rows, (len(corpus.systems), len(corpus), -1))

    def from_totals(self, totals: Array) -> Array:
        return ratio(totals[..., _SCORE], totals[..., _SEGMENTS])

    def details(self, totals: Array) -> Details:
        means = ratio(totals, totals[_SEGMENTS]).tolist()
        coverage = {"coverage": means[_COVERAGE]} if totals[_TABLES] else {}
        return {"support": means[_SUPPORT], **coverage, "score": means[_SCORE]}

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        long, cut, unknown, bare = map(np.flatnonzero, statistics[..., _LONG:].max(axis=0).T)
        tabled = self.against == "tables"
        if tabled and self.guessed and corpus.sources is not None:
            yield (
                f"{self.name} held the outputs against the tables and did not read the sources. "
                "Choose with against=tables or against=sources."
            )
        for name, texts in corpus.systems.items():
            if self.model == DEFAULT_MODEL and not looks_english(texts):
                yield (
                    f"The outputs of {name} do not look like English, which is all that the "
                    f"default model of {self.name} reads. Give model= a multilingual one."
                )
            if 2 * sum(map(str.islower, texts)) > len(texts):
                yield (
                    f"The outputs of {name} are in lower case, so {self.name} cannot tell names "
                    "from other words and looks for them all, which lowers support. Restore the "
                    "case."
                )
        if bare.size:
            yield (
                f"The {'table' if tabled else 'source'} is empty in {corpus.cite(bare)}, so "
                f"{self.name} is 0 there. Fill it in, or take the segment out."
            )
        searched = corpus.sources if self.overflow == "search" and not tabled else None
        if narrowed := [i for i, source in enumerate(searched or ()) if is_long(source)]:
            yield (
                f"The source has over {SHORT_SOURCE} words in {corpus.cite(narrowed)}, so "
                f"{self.name} read only the windows that share most words with each sentence. "
                "overflow=window reads all of it, more slowly."
            )
        if long.size:
            done = "cut. overflow=window reads it all" if self.overflow == "cut" else "windowed"
            yield (
                f"In {corpus.cite(long)}, what {self.name} had to read was over the model's limit "
                f"of {self._judge().limit} tokens, and was {done}."
            )
        if unknown.size:
            yield unknown_warning(self.name, self.model, corpus.cite(unknown))
        if cut.size:
            yield (
                f"In {corpus.cite(cut)}, one sentence or record takes over half of the model's "
                f"limit of {self._judge().limit} tokens, so {self.name} cut it. Split it."
            )

    def explain(self, corpus: Corpus, threads: int) -> list[Explanation]:
        from textgauge.metrics.explaining.faithfulness import explain_faithfulness

        return explain_faithfulness(self, corpus, threads)

    def _judge(self) -> EntailmentModel:
        return entailment_model(self.checkpoint(), self.runtime())

    def _claims(
        self, text: Sequence[Sentence], corpus: Corpus, i: int
    ) -> tuple[list[Claim], list[Claim], bool]:
        """Those of the sentences and of the records, and whether there is nothing to read."""
        if corpus.tables is not None and self.against == "tables":
            return *against_table(text, corpus.tables[i]), not corpus.tables[i]
        assert corpus.sources is not None
        source = corpus.sources[i]
        return against_source(text, source, self.overflow == "search"), [], not keys(source)

    def read(self, corpus: Corpus, threads: int) -> Iterator[Reading]:
        """System by system, and segment by segment. The metric must have been settled."""
        texts = [read_sentences(text) for own in corpus.systems.values() for text in own]
        asked = [self._claims(text, corpus, k % len(corpus)) for k, text in enumerate(texts)]
        pairs = [(p, c.statement) for own, more, _ in asked for c in own + more for p in c.premises]
        judged = self._judge().judge(pairs, threads, "cut" if self.overflow == "cut" else "window")
        answers = iter(
            np.stack(
                [judged.entailment, judged.long_premise, judged.cut_hypothesis, judged.unknown], 1
            )
        )
        tabled = self.against == "tables"
        for text, (own, records, bare) in zip(texts, asked, strict=True):
            scores, faults = [], np.zeros(3)
            for claim in own + records:
                best = np.max([np.zeros(4), *islice(answers, len(claim.premises))], axis=0)
                matched = best[0] if claim.matched is None else claim.matched
                scores.append(float(best[0] + matched) / 2)
                faults = np.maximum(faults, best[1:])
            parts = scores[: len(own)], scores[len(own) :]
            support, coverage = (sum(part) / max(1, len(part)) for part in parts)
            score = self._f_measure(support, coverage) if tabled else support
            yield Reading(text, *parts, [score, support, coverage, tabled, 1, *faults, bare])

    def _f_measure(self, support: float, coverage: float) -> float:
        if not (self.beta and support):
            return support
        weight = self.beta**2
        return (1 + weight) * support * coverage / (weight * support + coverage)
