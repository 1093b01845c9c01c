"""What Meteor's `-norm` does to English: split off punctuation, unify it, and lower-case."""

import re
from typing import Final

# Latin and Cyrillic letters. To Meteor, a letter of any other script is punctuation.
_LETTERS: Final = (
    "A-Za-z\xc0-\xd6\xd8-\xf6\xf8-\u017e\u0400-\u0527\u1d00-\u1d7f\ua640-\ua66e\ua67e-\ua697"
)
_LETTER: Final = re.compile(f"[{_LETTERS}]")
_SYMBOL: Final = re.compile(f"([^0-9{_LETTERS} \t-\r.'`,‘’-]|\\.\\.+)")

# In order: a string without which the rule cannot apply, the pattern, and its replacement. A match
# uses up the characters on both sides, so "a-b-c" becomes "a b-c", as it does in Meteor.
_RULES: Final = [
    (needed, re.compile(pattern), replacement)
    for needed, pattern, replacement in (
        (",", "([^0-9]),([^0-9])", r"\1 , \2"),
        (",", "([0-9]),([^0-9])", r"\1 , \2"),
        (",", "([^0-9]),([0-9])", r"\1 , \2"),
        ("", "[`‘’]", "'"),
        ("", "[“”]|''", ' " '),
        ("–", "–", "-"),
        ("--", "--", "-"),
        ("-", f"([0-9{_LETTERS}.])-([0-9{_LETTERS}])", r"\1 \2"),
        ("'", f"([^{_LETTERS}])'([^{_LETTERS}])", r"\1 ' \2"),
        ("'", f"([^0-9{_LETTERS}])'([{_LETTERS}])", r"\1 ' \2"),
        ("'", f"([{_LETTERS}])'([^{_LETTERS}])", r"\1 ' \2"),
        ("'", f"([{_LETTERS}])'([{_LETTERS}])", r"\1 '\2"),
        ("'", "([0-9])'(s)", r"\1 '\2"),
    )
]
# Fewer characters end a word at first than in the end.
_WORD: Final = re.compile("[^ \t\n\r\f]+")
_TOKEN: Final = re.compile("[^ \xa0\u2000-\u200a\u202f\u205f\u3000]+")
_CONTROLS: Final = "".join(map(chr, range(ord(" ") + 1)))


class Normalizer:
    r"""Gives a text's tokens. `prefixes` is Meteor's list of abbreviations that keep their period.

    >>> Normalizer("Dr\nNo #NUMERIC_ONLY#")("Dr. Lee's well-known U.S. address is No. 5.")
    ['dr.', 'lee', "'s", 'well', 'known', 'us', 'address', 'is', 'no.', '5', '.']
    """

    def __init__(self, prefixes: str) -> None:
        rows = [row for row in map(str.split, prefixes.splitlines()) if row and row[0][0] != "#"]
        self._needs_number = {row[0]: row[1:2] == ["#NUMERIC_ONLY#"] for row in rows}

    def __call__(self, text: str) -> list[str]:
        text = " ".join(_SYMBOL.split(f" {text} "))
        for needed, pattern, replacement in _RULES:
            if needed in text:
                text = pattern.sub(replacement, text)
        words = _WORD.findall(text)
        for i, word in enumerate(words):
            if word[-1] == "." and word.strip("."):
                following = words[i + 1][0] if i + 1 < len(words) else ""
                words[i] = self._with_period(word[:-1], following)
        text = " ".join(_TOKEN.findall(" ".join(words))).strip(_CONTROLS)
        return text.lower().split(" ") if text else []

    def _with_period(self, word: str, next_character: str) -> str:
        if "." in word and _LETTER.search(word):
            return word.replace(".", "")
        is_abbreviation = word in self._needs_number and (
            not self._needs_number[word] or "0" <= next_character <= "9"
        )
        return word + ("." if is_abbreviation or "a" <= next_character <= "z" else " .")
