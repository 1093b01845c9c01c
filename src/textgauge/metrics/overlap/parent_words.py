"""PARENT's words: a tokeniser that leaves tokenised text alone, and the text of a record."""

import re
from typing import Final

# Marks that stand alone wherever they are. A comma between digits is part of a number.
_APART: Final = re.compile(
    r"""(``|''|\.{2,}|[!?]+|[()\[\]{}"“”„«»‹›‘;¡¿…—。，、；：！？（）「」।،؛؟]|(?<!\d),|,(?!\d))"""
)
_OPENING: Final = re.compile(r"(?!['’](?:s|re|ve|ll|d|m|em|til|\d\ds?)[.:]?$)['’`$]")
_CLOSING: Final = re.compile(r"(?:n['’]t|['’](?:s|re|ve|ll|d|m)|[.:%'’])$")
_INITIALS: Final = re.compile(r"[^\W\d]\.|(?:[^\W\d]{1,2}\.){2,12}")
# fmt: off
_ABBREVIATIONS: Final = frozenset([
    "mr.", "mrs.", "ms.", "dr.", "prof.", "rev.", "hon.", "jr.", "sr.", "st.", "mt.", "ft.",
    "gen.", "gov.", "sen.", "rep.", "col.", "lt.", "sgt.", "capt.", "maj.", "adm.", "brig.",
    "inc.", "ltd.", "co.", "corp.", "bros.", "dept.", "univ.", "ave.", "blvd.",
    "no.", "nos.", "vol.", "vs.", "etc.", "ca.",
    "jan.", "feb.", "apr.", "aug.", "sep.", "sept.", "oct.", "nov.", "dec.",
])
# fmt: on
_LONGEST_ABBREVIATION: Final = 36

# An RDF literal: "text", "text"@en or "text"^^type.
_LITERAL: Final = re.compile(r'\s*"(.*)"(?:@[\w-]+|\^\^[^\s"]+)?\s*', re.DOTALL)


def split_words(text: str) -> list[str]:
    """The default tokeniser. A word's tokens never depend on the words around it.

    >>> split_words("J. Bean's band (U.S.) earned $1,500.")
    ['J.', 'Bean', "'s", 'band', '(', 'U.S.', ')', 'earned', '$', '1,500', '.']
    """
    if text.isalnum():
        return [text]
    if text[:-1].isalnum() and text[-1] in ".," and not _is_abbreviation(text):
        return [text[:-1], text[-1]]
    tokens: list[str] = []
    for word in text.split():
        for part in word.replace("_", " ").split() or [word]:
            for k, piece in enumerate(_APART.split(part)):
                tokens += [piece] if k % 2 else _without_edges(piece)
    return tokens


def _without_edges(word: str) -> list[str]:
    """Split off the marks and clitics at either end."""
    start, end, closing = 0, len(word), []
    while end > 0 and not _is_abbreviation(word[:end] if end <= _LONGEST_ABBREVIATION else ""):
        found = _CLOSING.search(word, max(0, end - 3), end)
        if found is None or found.start() == 0:
            break
        closing.append(found[0])
        end = found.start()
    while start + 1 < end and _OPENING.match(word, start, end):
        start += 1
    return [*word[:start], word[start:end], *reversed(closing)] if word else []


def _is_abbreviation(word: str) -> bool:
    word = word.lstrip("'’`$")
    return word.lower() in _ABBREVIATIONS or _INITIALS.fullmatch(word) is not None


def plain_value(value: str) -> str:
    """A table's value as a text would write it.

    >>> plain_value("Alan_Bean"), plain_value('"In God we trust"@en')
    ('Alan Bean', 'In God we trust')
    """
    if '"' in value and (literal := _LITERAL.fullmatch(value)) and '"' not in literal[1]:
        value = literal[1]
    return value.replace("_", " ")
