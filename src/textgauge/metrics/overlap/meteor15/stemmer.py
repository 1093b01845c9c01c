"""The Snowball English stemmer (Porter2), as it was when Meteor 1.5 was released.

Snowball 3 stems common words differently ("added", "evening", "international", "university"), so a
library's stemmer would move scores away from Meteor's, and again with each new release.
"""

import re
from collections.abc import Container
from typing import Final

# fmt: off
_IRREGULAR: Final = {
    "skis": "ski", "skies": "sky", "dying": "die", "lying": "lie", "tying": "tie", "idly": "idl",
    "gently": "gentl", "ugly": "ugli", "early": "earli", "only": "onli", "singly": "singl",
    **{word: word for word in ("sky", "news", "howe", "atlas", "cosmos", "bias", "andes")},
}
_UNINFLECTED: Final = {
    "inning", "outing", "canning", "herring", "earring", "proceed", "exceed", "succeed",
}
_STEP_2: Final = {
    "tional": "tion", "enci": "ence", "anci": "ance", "abli": "able", "entli": "ent",
    "izer": "ize", "ization": "ize", "ational": "ate", "ation": "ate", "ator": "ate",
    "alism": "al", "aliti": "al", "alli": "al", "fulness": "ful", "ousli": "ous", "ousness": "ous",
    "iveness": "ive", "iviti": "ive", "biliti": "ble", "bli": "ble", "ogi": "og", "fulli": "ful",
    "lessli": "less", "li": "",
}
_STEP_3: Final = {
    "tional": "tion", "ational": "ate", "alize": "al", "icate": "ic", "iciti": "ic", "ical": "ic",
    "ful": "", "ness": "", "ative": "",
}
_STEP_4: Final = dict.fromkeys((
    "al", "ance", "ence", "er", "ic", "able", "ible", "ant", "ement", "ment", "ent", "ism", "ate",
    "iti", "ous", "ive", "ize", "ion",
), "")
# fmt: on
_ONLY_AFTER: Final = {"ogi": "l", "li": "cdeghkmnrt", "ion": "st"}

# A capital Y stands for a y that is a consonant.
_CONSONANT_Y: Final = re.compile("(^|[aeiouy])y")
_VOWEL: Final = re.compile("[aeiouy]")
_SYLLABLE: Final = re.compile("[aeiouy][^aeiouy]")
_FIRST_SYLLABLE: Final = re.compile("^(?:gener|commun|arsen)|[aeiouy][^aeiouy]")
_SHORT_ENDING: Final = re.compile("[^aeiouy][aeiouy][^aeiouywxY]$|^[aeiouy][^aeiouy]$")


def stem(word: str) -> str:
    """The stem of a lower-case word.

    >>> [stem(word) for word in ("ponies", "hoping", "generously", "added", "university")]
    ['poni', 'hope', 'generous', 'ad', 'univers']
    """
    if len(word) < 3 or word in _IRREGULAR:
        return _IRREGULAR.get(word, word)
    word = word.removeprefix("'")
    if "y" in word:
        word = _CONSONANT_Y.sub(r"\1Y", word)
    # Where the regions that the algorithm calls R1 and R2 begin.
    r1 = found.end() if (found := _FIRST_SYLLABLE.search(word)) else len(word)
    r2 = found.end() if (found := _SYLLABLE.search(word, r1)) else len(word)

    word = _without_plural(_split(word, ("'s'", "'s", "'"))[0])
    if word not in _UNINFLECTED:
        word = _without_tense(word, r1)
        if len(word) > 2 and word[-1] in "yY" and not _VOWEL.match(word[-2]):
            word = word[:-1] + "i"
        for rules, region in ((_STEP_2, r1), (_STEP_3, r1), (_STEP_4, r2)):
            root, suffix = _split(word, rules)
            in_region = suffix and len(root) >= (r2 if suffix == "ative" else region)
            if in_region and (suffix not in _ONLY_AFTER or root[-1] in _ONLY_AFTER[suffix]):
                word = root + rules[suffix]
        word = _without_last_letter(word, r1, r2)
    return word.replace("Y", "y")


def _split(word: str, suffixes: Container[str]) -> tuple[str, str]:
    """The word before the longest of these suffixes that it has, and that suffix."""
    for start in range(max(0, len(word) - len("ational")), len(word)):
        if word[start:] in suffixes:
            return word[:start], word[start:]
    return word, ""


def _without_plural(word: str) -> str:
    root, suffix = _split(word, ("sses", "ied", "ies", "us", "ss", "s"))
    if suffix == "sses":
        return root + "ss"
    if suffix in ("ied", "ies"):
        return root + ("i" if len(root) > 1 else "ie")
    return root if suffix == "s" and _VOWEL.search(root[:-1]) else word


def _without_tense(word: str, r1: int) -> str:
    root, suffix = _split(word, ("eed", "eedly", "ed", "edly", "ing", "ingly"))
    if suffix in ("eed", "eedly"):
        return root + "ee" if len(root) >= r1 else word
    if not suffix or not _VOWEL.search(root):
        return word
    if root.endswith(("bb", "dd", "ff", "gg", "mm", "nn", "pp", "rr", "tt")):
        return root[:-1]
    is_short = len(root) == r1 and _SHORT_ENDING.search(root)
    return root + "e" if is_short or root.endswith(("at", "bl", "iz")) else root


def _without_last_letter(word: str, r1: int, r2: int) -> str:
    root = word[:-1]
    if word.endswith("e") and len(root) >= r1 and not _SHORT_ENDING.search(root):
        return root
    return root if word.endswith(("e", "ll")) and len(root) >= r2 else word
