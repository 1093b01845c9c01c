"""Tells when a column's script does not suit a tokeniser."""

from collections.abc import Callable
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


def _share(
    texts: Texts, trait: int, pattern: str, least: float, view: Callable[[str], str] = str
) -> bool:
    """Whether the pattern is in at least that share of the texts, judged from an even sample."""
    candidates = texts.having(trait)
    if len(candidates) <= least * len(texts):
        return False
    sample = candidates[:: -(-len(candidates) // _SAMPLE)]
    found = sum(_compiled(pattern).search(view(texts[i][:500])) is not None for i in sample)
    return found / len(sample) * len(candidates) > least * len(texts)


def leaves_clauses(split: Callable[[str], list[str]], texts: Texts) -> bool:
    """Whether a fair part of the texts has no spaces between words, even after it is split."""
    return _share(texts, Trait.BEYOND_LATIN, _CLAUSE, 0.05, lambda text: " ".join(split(text)))


def has_letters_beyond_ascii(texts: Texts) -> bool:
    """Whether a fair part of the texts has letters that an ASCII tokeniser would drop."""
    return _share(texts, Trait.NOT_ASCII, _FOREIGN_LETTER, least=0.2)
