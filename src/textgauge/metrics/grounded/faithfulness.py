"""Faithfulness: is a text supported by its table or source, and does it cover the table?"""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import islice
from typing import Final, Literal

import numpy as np

from textgauge.corpus import Corpus
from textgauge.errors import InputError
from textgauge.explanation import Explanation, Marked, RecordUse, Span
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
from textgauge.metrics.grounded.terms import keys, table_keys
from textgauge.metrics.neural import NeuralMetric, model_option
from textgauge.metrics.options import option
from textgauge.models.entailment import DEFAULT_MODEL, EntailmentModel, entailment_model
from textgauge.text.english import looks_english

# The columns of the statistics. Those from _LONG on are 0 or 1, for the warnings.
_SCORE, _SUPPORT, _COVERAGE, _TABLES, _SEGMENTS, _LONG, _CUT, _NO_BASIS = range(8)

# `explain` calls a claim false below the first score, and doubtful below the second.
_FALSE: Final = 0.5
_DOUBTFUL: Final = 0.75


@dataclass(frozen=True)
class _Reading:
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

    model: str = model_option(DEFAULT_MODEL)
    against: Literal["auto", "tables", "sources"] = option(
        "auto", "What the text is held against. auto is the tables, if there are any."
    )
    beta: float = option(
        2.0, "How many times as much coverage counts as support. 0 is support.", bounds=(0, 100)
    )
    overflow: Literal["search", "window", "cut"] = option(
        "search",
        "Of a long source, read the passages closest to each sentence, every window, or the start.",
    )

    def check_inputs(self, corpus: Corpus) -> None:
        super().check_inputs(corpus)
        if self.against != "auto" and getattr(corpus, self.against) is None:
            raise InputError(
                f"{self.name} needs {self.against}, since against={self.against}. Give them, or "
                "leave the option out."
            )

    def statistics(self, corpus: Corpus, threads: int) -> Array:
        rows = [reading.row for reading in self._read(corpus, threads)]
        return np.reshape(rows, (len(corpus.systems), len(corpus), -1))

    def from_totals(self, totals: Array) -> Array:
        return ratio(totals[..., _SCORE], totals[..., _SEGMENTS])

    def details(self, totals: Array) -> Details:
        means = ratio(totals, totals[_SEGMENTS]).tolist()
        coverage = {"coverage": means[_COVERAGE]} if totals[_TABLES] else {}
        return {"support": means[_SUPPORT], **coverage, "score": means[_SCORE]}

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        long, cut, bare = map(np.flatnonzero, statistics[..., _LONG:].max(axis=0).T)
        tabled = self._reads_tables(corpus)
        if tabled and self.against == "auto" and corpus.sources is not None:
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
        if cut.size:
            yield (
                f"In {corpus.cite(cut)}, one sentence or record takes over half of the model's "
                f"limit of {self._judge().limit} tokens, so {self.name} cut it. Split it."
            )

    def explain(self, corpus: Corpus, threads: int) -> list[Explanation]:
        normal, tabled, found = self.in_normal_form(corpus), self._reads_tables(corpus), []
        (texts,) = corpus.systems.values()
        for i, (text, reading) in enumerate(zip(texts, self._read(normal, threads), strict=True)):
            records: tuple[RecordUse, ...] = ()
            if tabled and corpus.tables and normal.tables:
                known = table_keys(normal.tables[i])
                records = tuple(map(RecordUse, corpus.tables[i], reading.coverage))
            else:
                known = frozenset(keys(normal.sources[i] if normal.sources else ""))
            sentences = read_sentences(text)
            if len(sentences) != len(reading.sentences):  # the normal form made or ended some
                sentences = []
            spans: list[Span] = []
            faults = []
            for sentence, score in zip(sentences, reading.support, strict=False):
                strays = _strays(text, sentence, known, "table" if tabled else "source")
                spans += _spans(sentence, score, strays)
                if score < _DOUBTFUL or strays:
                    names = ", ".join(text[span.start : span.end] for span in strays)
                    note = f"{score:.2f}; not found: {names}" if names else f"{score:.2f}"
                    kind = "unsupported" if score < _FALSE else "doubtful"
                    faults.append({"kind": kind, "text": f"{sentence.text} ({note})"})
            faults += [
                {
                    "kind": "missing" if use.coverage < _FALSE else "unclear",
                    "text": f"{' | '.join(use.record)} ({use.coverage:.2f})",
                }
                for use in records
                if use.coverage < _DOUBTFUL
            ]
            details = self.details(np.array(reading.row))
            details |= {"sentences": reading.support, "faults": faults}
            references = tuple(map(Marked, corpus.references[i] if corpus.references else ()))
            found.append(Explanation(Marked(text, tuple(spans)), references, records, details))
        return found

    def _judge(self) -> EntailmentModel:
        return entailment_model(self.checkpoint(), self.runtime())

    def _reads_tables(self, corpus: Corpus) -> bool:
        return corpus.tables is not None and self.against != "sources"

    def _claims(
        self, text: Sequence[Sentence], corpus: Corpus, i: int
    ) -> tuple[list[Claim], list[Claim], bool]:
        """Those of the sentences and of the records, and whether there is nothing to read."""
        if corpus.tables is not None and self._reads_tables(corpus):
            return *against_table(text, corpus.tables[i]), not corpus.tables[i]
        assert corpus.sources is not None
        source = corpus.sources[i]
        return against_source(text, source, self.overflow == "search"), [], not keys(source)

    def _read(self, corpus: Corpus, threads: int) -> Iterator[_Reading]:
        """System by system, and segment by segment."""
        texts = [read_sentences(text) for own in corpus.systems.values() for text in own]
        asked = [self._claims(text, corpus, k % len(corpus)) for k, text in enumerate(texts)]
        pairs = [(p, c.statement) for own, more, _ in asked for c in own + more for p in c.premises]
        judged = self._judge().judge(pairs, threads, "cut" if self.overflow == "cut" else "window")
        answers = zip(judged.entailment, judged.long_premise, judged.cut_hypothesis, strict=True)
        tabled = self._reads_tables(corpus)
        for text, (own, records, bare) in zip(texts, asked, strict=True):
            scores, long, cut = [], False, False
            for claim in own + records:
                rows = [(0.0, False, False), *islice(answers, len(claim.premises))]
                entailed, was_long, was_cut = map(max, zip(*rows, strict=True))
                matched = entailed if claim.matched is None else claim.matched
                scores.append(float(entailed + matched) / 2)
                long, cut = long or was_long, cut or was_cut
            parts = scores[: len(own)], scores[len(own) :]
            support, coverage = (sum(part) / max(1, len(part)) for part in parts)
            score = self._f_measure(support, coverage) if tabled else support
            yield _Reading(text, *parts, [score, support, coverage, tabled, 1, long, cut, bare])

    def _f_measure(self, support: float, coverage: float) -> float:
        if not (self.beta and support):
            return support
        weight = self.beta**2
        return (1 + weight) * support * coverage / (weight * support + coverage)


def _strays(text: str, sentence: Sentence, known: Set[str], basis: str) -> list[Span]:
    """Runs of names and numbers that the table or source lacks."""
    spans: list[Span] = []
    for key, start, end in sentence.values:
        if key not in known:
            if spans and not text[spans[-1].end : start].strip(" -"):
                start = spans.pop().start
            spans.append(Span(start, end, "unsupported", f"not in the {basis}"))
    return spans


def _spans(sentence: Sentence, score: float, strays: Sequence[Span]) -> Iterator[Span]:
    """The sentence by its score, around its stray values."""
    kind: Literal["unsupported", "partial", "match"] = (
        "unsupported" if score < _FALSE else "partial" if score < _DOUBTFUL else "match"
    )
    position, note = sentence.start, f"the sentence's support is {score:.2f}"
    for stray in strays:
        if position < stray.start:
            yield Span(position, stray.start, kind, note)
        yield stray
        position = stray.end
    if position < (end := sentence.start + len(sentence.text)):
        yield Span(position, end, kind, note)
