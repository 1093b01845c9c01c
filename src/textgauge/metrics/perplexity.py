"""Perplexity under a causal language model."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Final, Literal

import numpy as np

from textgauge.corpus import Corpus
from textgauge.explanation import Explanation
from textgauge.metrics.base import Array, Details, ratio
from textgauge.metrics.neural import NeuralMetric, model_option
from textgauge.metrics.options import option
from textgauge.models.causal import CausalModel, Likelihood, causal_model
from textgauge.text.english import looks_english

#: The score of an empty output, and the most that any other can have.
WORST: Final = 1e9

_LOSS, _TOKENS, _WORDS, _BYTES, _SEGMENTS, _EMPTY, _LONG, _UNKNOWN = range(8)
_DEFAULT_MODEL: Final = "distilbert/distilgpt2"
_LARGEST_EXPONENT: Final = 700


@dataclass(frozen=True, kw_only=True)
class Perplexity(NeuralMetric):
    """How surprising the output is to a language model, per token: a measure of fluency.

    It is e to the mean loss over all tokens, from 1 up. An empty output counts as one of average
    length with the worst score, 1e9. Scores under different models do not compare.
    """

    higher_is_better = False
    scale = (1, WORST)
    requires = ()

    model: str = model_option(_DEFAULT_MODEL)
    given: Literal["source", "context"] | None = option(
        None, "What the model reads, without scoring it, before each output."
    )
    end: bool = option(False, "Also score the token that ends a text.")
    window: int = option(
        1024, "The most tokens read at once, if the model's own limit allows.", bounds=(4, 1 << 20)
    )
    overflow: Literal["window", "cut"] = option(
        "window", "Score a longer output in sliding windows, or only its start."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.given:
            self._set(requires=(f"{self.given}s",))

    def _model(self) -> CausalModel:
        return causal_model(self.checkpoint(), self.runtime())

    def _prompts(self, corpus: Corpus) -> list[str]:
        """The source, or each turn of the context, on a line of its own."""
        turns: Sequence[Sequence[str]] = [()] * len(corpus)
        if self.given:
            turns = (
                corpus.contexts if self.given == "context" else [*zip(corpus.sources or ())]
            ) or ()
        return ["".join(f"{turn.strip()}\n" for turn in own if turn.strip()) for own in turns]

    def likelihoods(self, corpus: Corpus, threads: int) -> list[tuple[str, Likelihood]]:
        """System by system, each output without the white space around it, and its likelihood."""
        texts = [text.strip() for own in corpus.systems.values() for text in own]
        found = self._model().likelihoods(
            texts,
            self._prompts(corpus) * len(corpus.systems),
            window=self.window,
            cut=self.overflow == "cut",
            end=self.end,
            threads=threads,
        )
        return list(zip(texts, found, strict=True))

    def row(self, text: str, found: Likelihood) -> Array:
        """One output's statistics."""
        row = np.zeros(_UNKNOWN + 1)
        row[_SEGMENTS] = 1
        if not text or len(found.logprobs) <= self.end:
            row[_EMPTY] = 1
            return row
        read = text[: found.characters]
        row[_LOSS], row[_TOKENS] = -found.total, len(found.logprobs)
        row[_WORDS], row[_BYTES] = len(read.split()), len(read.encode("utf-8", "surrogatepass"))
        row[_LONG], row[_UNKNOWN] = found.overflows, found.unknown
        return row

    def statistics(self, corpus: Corpus, threads: int) -> Array:
        rows = [self.row(*pair) for pair in self.likelihoods(corpus, threads)]
        return np.array(rows).reshape(len(corpus.systems), len(corpus), -1)

    def from_totals(self, totals: Array) -> Array:
        loss = np.minimum(ratio(totals[..., _LOSS], totals[..., _TOKENS]), math.log(WORST))
        empty = ratio(totals[..., _EMPTY], totals[..., _SEGMENTS])
        return np.asarray(np.minimum(np.exp(loss * (1 - empty)) * WORST**empty, WORST))

    def details(self, totals: Array) -> Details:
        """Empty outputs have no part in these. A figure is left out where it has no value."""
        loss = float(totals[_LOSS])
        details: Details = {"log_likelihood": 0 - loss, "empty": int(totals[_EMPTY])}
        for unit, column in (("token", _TOKENS), ("word", _WORDS), ("byte", _BYTES)):
            details[f"{unit}s"] = count = int(totals[column])
            if loss < _LARGEST_EXPONENT * count:
                details[f"{unit}_perplexity"] = math.exp(loss / count)
        if totals[_BYTES]:
            details["bits_per_byte"] = loss / float(totals[_BYTES]) / math.log(2)
        return details

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        empty = dict(zip(corpus.systems, map(np.flatnonzero, statistics[..., _EMPTY]), strict=True))
        for names, segments in corpus.cite_alike(empty):
            yield (
                f"{self.name}: the output of {names} is empty in {segments}, and counts as the "
                f"worst score, {WORST:.0e}. token_perplexity in the details leaves empty outputs "
                "out."
            )
        for (name, texts), rows in zip(corpus.systems.items(), statistics, strict=True):
            if (long := np.flatnonzero(rows[:, _LONG])).size:
                what = f"with its {self.given} " if self.given else ""
                done = "read in sliding windows" if self.overflow == "window" else "cut to fit"
                yield (
                    f"{self.name}: the output of {name} {what}exceeds "
                    f"{self._model().width(self.window)} tokens in {corpus.cite(long)}, and was "
                    f"{done}. The options window and overflow change that."
                )
            if (unknown := np.flatnonzero(5 * rows[:, _UNKNOWN] > rows[:, _TOKENS])).size:
                yield (
                    f"{self.name}: the model does not know over a fifth of the tokens of {name} in "
                    f"{corpus.cite(unknown)}, which can lower the score. Choose a model for this "
                    "language."
                )
            filled = tuple(filter(str.strip, texts))
            if self.model.endswith("distilgpt2") and filled and not looks_english(filled):
                yield (
                    f"{self.name}: the outputs of {name} do not look like English, which "
                    f"{self.model} is for. Name a model of their language with model=."
                )

    def explain(self, corpus: Corpus, threads: int) -> list[Explanation]:
        from textgauge.metrics.explaining.perplexity import explain_perplexity

        return explain_perplexity(self, corpus, threads)
