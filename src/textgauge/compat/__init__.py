"""The functions of sacreBLEU and rouge-score, with their arguments, layouts and results."""

from textgauge.compat import rouge_scorer, sacrebleu
from textgauge.compat.rouge_scorer import RougeScorer
from textgauge.compat.sacrebleu import (
    corpus_bleu,
    corpus_chrf,
    corpus_ter,
    raw_corpus_bleu,
    sentence_bleu,
    sentence_chrf,
    sentence_ter,
)

__all__ = [
    "RougeScorer",
    "corpus_bleu",
    "corpus_chrf",
    "corpus_ter",
    "raw_corpus_bleu",
    "rouge_scorer",
    "sacrebleu",
    "sentence_bleu",
    "sentence_chrf",
    "sentence_ter",
]


def __dir__() -> list[str]:
    return list(__all__)
