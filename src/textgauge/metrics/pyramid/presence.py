"""Whether an output holds a content unit, by people's votes or by an entailment model."""

from collections import Counter
from collections.abc import Sequence
from typing import Final, Literal

import numpy as np

from textgauge._native import Scheme
from textgauge.corpus import Votes
from textgauge.metrics.base import Array
from textgauge.text.english import FUNCTION_WORDS
from textgauge.text.tokenizer import Tokenizer

Presence = Literal["labels", "blend", "p2c", "l2c", "p3c", "l3c"]

WORDS: Final = Tokenizer(Scheme.UNICODE_WORDS, lowercase=True)
STEMS: Final = Tokenizer(Scheme.UNICODE_WORDS, lowercase=True, stem=True)

# A logistic regression, fitted on the development half of REALSumm with the default model.
_PER_LOG_ODDS: Final = 0.14
_PER_OVERLAP: Final = 3.07
_THRESHOLD: Final = 1.42
# A denial shares all of a unit's words, so they count for nothing against a sure contradiction.
_CONTRADICTED: Final = 0.9


def by_votes(votes: Votes, *, majority: bool) -> Array:
    """A tie is no majority.

    >>> by_votes(((1, 1, 0), (1, 0)), majority=True).tolist()
    [1.0, 0.0]
    """
    shares = np.array([sum(own) / len(own) for own in votes])
    return (shares > 0.5).astype(np.float64) if majority else shares


def by_logits(rule: Presence, logits: Array, text: str, units: Sequence[str]) -> Array:
    """`logits` has a row for each unit: entailment, neutral and contradiction."""
    entailment, neutral, contradiction = logits.T
    odds = entailment - np.logaddexp(neutral, contradiction)
    # A model with two classes has minus infinity for the third.
    margin = entailment - np.where(np.isfinite(logits[:, 1:]), logits[:, 1:], 0).sum(axis=1)
    if rule in ("p2c", "p3c"):
        return np.asarray(np.exp(-np.logaddexp(0, -(margin if rule == "p2c" else odds))))
    if rule == "l2c":
        present = margin >= 0
    elif rule == "l3c":
        present = entailment >= np.maximum(neutral, contradiction)
    else:
        denial = np.exp(contradiction - np.logaddexp.reduce(logits, axis=1))
        evidence = _PER_LOG_ODDS * odds + _PER_OVERLAP * overlaps(text, units)
        present = (evidence > _THRESHOLD) & (denial <= _CONTRADICTED)
    return np.asarray(present, dtype=np.float64)


def content_stems(unit: str) -> set[str]:
    pairs = list(zip(WORDS(unit), STEMS(unit), strict=True))
    return {stem for word, stem in pairs if word not in FUNCTION_WORDS} or {s for _, s in pairs}


def overlaps(text: str, units: Sequence[str]) -> Array:
    """The share of each unit's content words that the text has. One in n units weighs 1 / n.

    >>> overlaps("Ann was singing.", ["Ann sings.", "Ann is tall."]).round(2).tolist()
    [1.0, 0.33]
    """
    held, stems = set(STEMS(text)), [sorted(content_stems(unit)) for unit in units]
    counts = Counter(stem for own in stems for stem in own)
    return np.array(
        [
            sum(1 / counts[s] for s in own if s in held) / (sum(1 / counts[s] for s in own) or 1)
            for own in stems
        ]
    )
