"""A table's records as short English sentences, which an entailment model can read."""

import re
from typing import Final

import regex

from textgauge.corpus import Table

MONTHS: Final = re.findall(
    r"\w+",
    "January February March April May June July August September October November December",
)
_TRUTHS: Final = {"yes": True, "true": True, "no": False, "false": False}
_NAMES: Final = ("name", "title", "article title")
_HUMP: Final = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})")
_DATE: Final = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)\b")
_ASIDE: Final = re.compile(r"(?<=\S)_\([^()]*\)")
_REMARK: Final = re.compile(r"(?<=\S) \([^()]*\)")
_PREPOSITIONS: Final = ("by", "in", "of", "to", "at", "for", "with", "from", "as", "on", "near")


def attribute_words(attribute: str) -> str:
    """An attribute or a relation in words.

    >>> attribute_words("familyFriendly"), attribute_words("birth_date")
    ('family friendly', 'birth date')
    """
    return " ".join(_HUMP.sub(" ", attribute).replace("_", " ").lower().split())


def value_words(value: str) -> str:
    """A value as a text would write it, without the part that only tells namesakes apart.

    >>> value_words("Mermaid_(Train_song)"), value_words('"1964-10-03"'), value_words("185.0 (cm)")
    ('Mermaid', '3 October 1964', '185 (cm)')
    """
    text = _ASIDE.sub("", value).replace("_", " ").replace('"', "").replace("''", "")
    text = _DATE.sub(lambda date: f"{int(date[3])} {MONTHS[int(date[2]) - 1]} {date[1]}", text)
    return " ".join(re.sub(r"(?<=\d)\.0\b(?!\.\d)", "", text).split())


def bare_value(value: str) -> str:
    """Its words without any remark in brackets, such as a unit, which a text may leave out."""
    return _REMARK.sub("", value_words(value))


def truth(value: str) -> bool | None:
    """What the value of a yes-or-no attribute says; None for any other value."""
    return _TRUTHS.get(value.strip().lower())


def is_name(attribute: str) -> bool:
    return attribute_words(attribute) in _NAMES


def statements(table: Table) -> list[str]:
    """One sentence for each record. Attributes are said of the table's name, if it has one.

    >>> statements((("name", "Aromi"), ("familyFriendly", "no"), ("priceRange", "high")))
    ['The name is Aromi.', 'Aromi is not family friendly.', 'The price range of Aromi is high.']
    >>> statements((("Dune", "followedBy", "Dune_Messiah"),))
    ['Dune is followed by Dune Messiah.']
    """
    name = next((record[1] for record in table if len(record) == 2 and is_name(record[0])), "")
    return [
        _statement(*record)
        if len(record) == 3
        else _statement("" if is_name(record[0]) else name, *record)
        for record in table
    ]


def _statement(head: str, relation: str, tail: str) -> str:
    subject, words, value = value_words(head), attribute_words(relation), value_words(tail)
    first, last = words.partition(" ")[0], words.rpartition(" ")[2]
    verb = "" if first in ("is", "was", "has") else "is "
    if (holds := truth(value)) is not None:
        said = verb + words
        if not holds:
            said = re.sub(r"^\w+", lambda m: "has no" if m[0] == "has" else f"{m[0]} not", said)
        sentence = f"{subject or 'It'} {said}"
    elif not verb or last in _PREPOSITIONS:
        sentence = f"{subject or 'It'} {verb}{words} {value}"
    else:
        sentence = f"The {words}{' of ' if subject else ''}{subject} is {value}"
    return sentence.removesuffix(".") + "."


def listing(record: tuple[str, ...]) -> str:
    """A record's bare words. As a premise they serve better than a sentence, and are shorter.

    >>> listing(("Dune", "literaryGenre", "Science_fiction")), listing(("familyFriendly", "no"))
    ('Dune literary genre Science fiction.', 'It is not family friendly.')
    """
    *head, relation, tail = record
    if truth(tail) is not None:
        return _statement("".join(head), relation, tail)
    words = [*map(value_words, head), attribute_words(relation), value_words(tail)]
    return " ".join(words).removesuffix(".") + "."
