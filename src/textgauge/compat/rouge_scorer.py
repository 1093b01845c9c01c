"""rouge-score's `RougeScorer`, with its tokens and its scale of 0 to 1."""

import re
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from operator import attrgetter
from typing import NamedTuple, Protocol

from textgauge import _native
from textgauge._native import Scheme
from textgauge.compat.inputs import as_list, checked, one_segment, warn_once
from textgauge.errors import InputError, nearest, quoted
from textgauge.metrics.base import Array
from textgauge.text import segmenters
from textgauge.text.tokenizer import Tokenizer

__all__ = ["RougeScorer", "Score"]


def _ngram_overlap(order: int, batch: _native.Batch) -> Array:
    return _native.ngram_overlap(batch, order, order)


_OVERLAPS: dict[str, Callable[[_native.Batch], Array]] = {
    **{f"rouge{order}": partial(_ngram_overlap, order) for order in range(1, 10)},
    "rougeL": _native.lcs_overlap,
    "rougeLsum": _native.union_lcs_overlap,
}
_WORDS = {stem: Tokenizer(Scheme.ASCII_WORDS, True, stem) for stem in (False, True)}
_F = attrgetter("fmeasure")
_NUMBERS = Tokenizer(Scheme.WHITESPACE)
_DROPPED_LETTER = re.compile(r"[^\W\d\0-\x7f]")
_SENTENCE_END = re.compile(r"[.!?](?<=[a-z ][a-z ][a-z ].) [A-Za-z]")


class Score(NamedTuple):
    precision: float
    recall: float
    fmeasure: float


class _HasTokenize(Protocol):
    def tokenize(self, text: str, /) -> Iterable[Hashable]: ...


class RougeScorer:
    """Scores one prediction at a time. The target comes first.

    >>> RougeScorer(["rouge1"]).score("the cat sat down", "The cat!")
    {'rouge1': Score(precision=1.0, recall=0.5, fmeasure=0.6666666666666666)}
    """

    def __init__(
        self,
        rouge_types: Iterable[str],
        use_stemmer: bool = False,
        split_summaries: bool = False,
        tokenizer: _HasTokenize | None = None,
    ) -> None:
        self.rouge_types = as_list(
            sorted(rouge_types) if isinstance(rouge_types, set | frozenset) else rouge_types,
            "rouge_types",
            "Give one such as ['rouge1', 'rougeL'].",
        )
        for name in map(str, self.rouge_types):
            if name not in _OVERLAPS:
                raise InputError(
                    f"There is no rouge type {quoted(name)}.{nearest(name, _OVERLAPS)} "
                    "The types are rouge1 to rouge9, rougeL and rougeLsum."
                )
        if tokenizer is not None and not hasattr(tokenizer, "tokenize"):
            raise InputError(
                f"tokenizer is {quoted(tokenizer)}. Give an object with a method tokenize(text)."
            )
        if tokenizer is not None and use_stemmer:
            warn_once("RougeScorer: use_stemmer has no effect beside a tokenizer of your own.")
        if split_summaries and "rougeLsum" in self.rouge_types:
            warn_once(
                "RougeScorer: split_summaries finds sentences with sentencex, not Punkt, so "
                "rougeLsum can differ from rouge-score's. Put a newline after each sentence."
            )
        self._stem = bool(use_stemmer)
        self._split_summaries = split_summaries
        self._tokenizer = tokenizer

    def score(self, target: str, prediction: str) -> dict[str, Score]:
        """Precision, recall and F of each type."""
        return self._best([checked(prediction, "prediction"), checked(target, "target")])

    def score_multi(self, targets: Iterable[str], prediction: str) -> dict[str, Score]:
        """For each type, the scores against the first target with the best F."""
        given = as_list(targets, "targets", "For one target, use score.")
        if not given:
            raise InputError("targets is empty. Give at least one.")
        texts = [checked(text, f"targets[{k}]") for k, text in enumerate(given)]
        return self._best([checked(prediction, "prediction"), *texts])

    def _best(self, texts: list[str]) -> dict[str, Score]:
        """`texts` are the prediction, then the targets."""
        batches: dict[bool, _native.Batch] = {}
        scores = {}
        for name in self.rouge_types:
            by_line = name == "rougeLsum"
            if by_line not in batches:
                batches[by_line] = self._batch(texts, by_line)
            pairs = _OVERLAPS[name](batches[by_line]).tolist()[0]
            scores[name] = max(map(_score, pairs), key=_F)
        return scores

    def _batch(self, texts: list[str], by_line: bool) -> _native.Batch:
        if by_line and self._split_summaries:
            texts = ["\n".join(segmenters.sentences(text)) for text in texts]
        elif by_line and any("\n" not in t.strip() and _SENTENCE_END.search(t) for t in texts):
            warn_once(
                "RougeScorer: a text seems to have no newline between its sentences, so rougeLsum "
                "takes them for one. Put a newline after each, or set split_summaries=True."
            )
        if self._tokenizer is not None:
            words, texts = _NUMBERS, _numbered(self._tokenizer, texts, by_line)
        else:
            words = _WORDS[self._stem]
            if not all(map(str.isascii, texts)) and any(map(_DROPPED_LETTER.search, texts)):
                warn_once(
                    "RougeScorer drops every letter outside a to z, as rouge-score does, so text "
                    "in other scripts scores 0. To keep them, use tg.score or pass a tokenizer."
                )
        return words.batch(one_segment(texts[0], texts[1:]), 1, by_line=by_line)


def _score(pair: list[float]) -> Score:
    predicted, wanted, hits = pair
    if not hits:
        return Score(0.0, 0.0, 0.0)
    precision, recall = hits / predicted, hits / wanted
    return Score(precision, recall, 2 * precision * recall / (precision + recall))


def _numbered(tokenizer: _HasTokenize, texts: list[str], by_line: bool) -> list[str]:
    """The texts with a number in place of each token, since a token may be any value."""
    numbers: dict[Hashable, int] = {}

    def spell(line: str) -> str:
        return " ".join(
            [str(numbers.setdefault(t, len(numbers))) for t in tokenizer.tokenize(line)]
        )

    if not by_line:
        return list(map(spell, texts))
    return ["\n".join(map(spell, filter(None, text.split("\n")))) for text in texts]
