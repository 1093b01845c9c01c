"""Words and numbers in a form that ignores how they are written, with their places in the text."""

import re
import unicodedata
from functools import lru_cache
from typing import Final, NamedTuple

import regex

from textgauge.corpus import Table
from textgauge.metrics.grounded.statements import MONTHS, attribute_words, value_words
from textgauge.text.categories import UNSPACED
from textgauge.text.english import NUMBER_WORDS

_TERM: Final = regex.compile(
    rf"(?P<number>\d{{1,3}}(?:,\d{{3}})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?)(?:(?:st|nd|rd|th)\b)?"
    rf"|{UNSPACED}\p{{M}}*|n['’]t\b|(?:(?!n['’]t\b)[\p{{L}}\p{{M}}--{UNSPACED}])+|&",
    regex.V1 | regex.IGNORECASE,
)
_LATIN_MARK: Final = regex.compile(r"(?<=\p{Latin})\p{M}+")
_SPELLINGS: Final = {
    **{word: str(number) for number, word in enumerate(("zero", "one", *NUMBER_WORDS))},
    **{month[:3].lower(): month.lower() for month in MONTHS},
    **dict.fromkeys(("n't", "n’t"), "not"),
    "&": "and",
    "center": "centre",
}


class Term(NamedTuple):
    key: str
    start: int
    end: int


def terms(text: str) -> list[Term]:
    return [Term(_key(m["number"] or m[0]), *m.span()) for m in _TERM.finditer(text)]


def keys(text: str) -> tuple[str, ...]:
    """Case, Latin accents, plurals, and the ways to write a number make no difference.

    >>> keys("Five cafés aren't 1,200.50 on the 03rd")
    ('5', 'cafe', 'are', 'not', '1200.5', 'on', 'the', '3')
    """
    return tuple(term.key for term in terms(text))


def table_keys(table: Table) -> frozenset[str]:
    """Every word of a table, both as it stands and as a text would write it."""
    forms = (f"{m} {value_words(m)} {attribute_words(m)}" for record in table for m in record)
    return frozenset(keys(" ".join(forms)))


@lru_cache(maxsize=1 << 16)
def _key(word: str) -> str:
    if word[0].isdigit():
        whole, _, fraction = word.replace(",", "").partition(".")
        return f"{whole.lstrip('0') or 0}.{fraction.rstrip('0')}".removesuffix(".")
    word = _LATIN_MARK.sub("", unicodedata.normalize("NFKD", word.casefold())).replace(" ", "")
    if word in _SPELLINGS:
        return _SPELLINGS[word]
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    return re.sub(r"(?<=[a-z]{2}[^siu])s$", "", word)
