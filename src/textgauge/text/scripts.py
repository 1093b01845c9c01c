"""Tells when a column's script does not suit a tokeniser."""

from functools import cache
from typing import TYPE_CHECKING

from textgauge.corpus import Texts, Trait
from textgauge.text.categories import UNSPACED

if TYPE_CHECKING:
    import regex

_SAMPLE = 32
# Spaced text in these scripts has words of a few characters; a longer run is a clause.
_CLAUSE = rf"(?:{UNSPACED}\p{{M}}*+){{8}}|^(?:{UNSPACED}[\p{{M}}\p{{P}}]*+){{3,}}+$"
_FOREIGN_LETTER = r"[^\P{L}A-Za-z]"


@cache
def _compiled(pattern: str) -> "regex.Pattern[str]":
    import regex

    return regex.compile(pattern)


def _share(texts: Texts, trait: int, pattern: str, least: float) -> bool:
    """Whether the pattern is in at least that share of the texts, judged from an even sample."""
    candidates = texts.having(trait)
    if len(candidates) <= least * len(texts):
        return False
    sample = candidates[:: -(-len(candidates) // _SAMPLE)]
    found = sum(_compiled(pattern).search(texts[i][:500]) is not None for i in sample)
    return found / len(sample) * len(candidates) > least * len(texts)


def is_unspaced(texts: Texts) -> bool:
    """Whether a fair part of the texts is written without spaces between words."""
    return _share(texts, Trait.BEYOND_LATIN, _CLAUSE, least=0.05)


def has_letters_beyond_ascii(texts: Texts) -> bool:
    """Whether a fair part of the texts has letters that an ASCII tokeniser would drop."""
    return _share(texts, Trait.NOT_ASCII, _FOREIGN_LETTER, least=0.2)
