"""What the metrics that read an encoder's token vectors share: options, and warnings."""

import re
from collections.abc import Iterator
from typing import Final

import numpy as np

from textgauge.corpus import Corpus
from textgauge.metrics.base import Array
from textgauge.metrics.neural import unknown_warning
from textgauge.metrics.options import option
from textgauge.models.encoders.encoder import Encoder, Overflow
from textgauge.models.encoders.tokens import Tokens
from textgauge.text.english import looks_english

#: How many numbers `token_faults` gives.
FAULTS: Final = 3
# These can spell most languages in pieces, so no unknown token betrays the wrong one.
_ENGLISH: Final = re.compile(
    r"FacebookAI/roberta-|distilbert/distilroberta-|microsoft/deberta-|sentence-transformers/all-"
    r"|(google-bert/bert|distilbert/distilbert)-(base|large)-(un)?cased"
)


def overflow_option(default: Overflow = "cut") -> Overflow:
    """The field `overflow`."""
    return option(default, "Cut a text that is over the model's limit, or read it in windows.")


def cache_option() -> bool | None:
    """The field `cache`."""
    return option(None, "Keep token vectors on disk for later runs.")


def token_faults(text: str, tokens: Tokens, encoder: Encoder) -> list[bool]:
    """Whether a text is too long, mostly unknown to the model, or dropped whole by it."""
    unknown = np.count_nonzero(tokens.ids[tokens.own] == encoder.vocabulary.unknown)
    return [
        tokens.too_long,
        bool(2 * unknown > tokens.count),
        bool(text.strip() and not tokens.count),
    ]


def fault_warnings(name: str, encoder: Encoder, corpus: Corpus, faults: Array) -> Iterator[str]:
    """`faults` is systems x segments x FAULTS: whether any of a segment's texts has each."""
    model, limit = encoder.checkpoint.name, encoder.vocabulary.limit
    long, unknown, unreadable = (np.flatnonzero(faults[..., k].any(axis=0)) for k in range(FAULTS))
    if long.size:
        done = (
            "cut it there and ignored the rest. Use overflow=window to score all of it"
            if encoder.overflow == "cut"
            else "read it in overlapping windows, so each token saw only part of its text"
        )
        yield (
            f"A text is over the {limit}-token limit of {model} in {corpus.cite(long)} "
            f"({long.size} of {len(corpus)}). {name} {done}."
        )
    if unknown.size:
        yield unknown_warning(name, model, corpus.cite(unknown))
    if unreadable.size:
        yield (
            f"{model} finds no token in a text in {corpus.cite(unreadable)}, so {name} takes it "
            "as empty. Check the text for control characters."
        )
    columns = [corpus.references.texts] if corpus.references else corpus.systems.values()
    if _ENGLISH.match(model) and not all(map(looks_english, columns)):
        yield (
            f"{name}: the texts do not look like English, which {model} was trained on. Use a "
            "model for their language, such as model=xlm-roberta-base."
        )
    yield from encoder.warnings()
