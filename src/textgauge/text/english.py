"""A little English: how to recognise it, and how to reword it without changing its meaning."""

import re
from collections.abc import Sequence
from random import Random
from typing import Final

FUNCTION_WORDS: Final = frozenset(
    re.findall(
        r"\w+",
        "a an the of and or but is are was were be been has have had with to that this it its for "
        "on in at by from as he she they we you i his her their there which who",
    )
)
_TELLING: Final = FUNCTION_WORDS - {"in", "an", "was"}  # as common in German
NUMBER_WORDS: Final = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")

_SHORT_FORMS: Final = {
    **{f"{verb} not": f"{verb}n't" for verb in ("is", "are", "was", "were", "do", "does", "did")},
    **{f"{verb} not": f"{verb}n't" for verb in ("could", "would", "should")},
    **{f"{subject} are": f"{subject}'re" for subject in ("we", "you", "they")},
    **{f"{subject} will": f"{subject}'ll" for subject in ("we", "they", "he", "she")},
    "cannot": "can't",
    "will not": "won't",
}
_SAME: Final = {
    **_SHORT_FORMS,
    **{short: full for full, short in _SHORT_FORMS.items()},
    **{f"{word} is": f"{word}'s" for word in ("it", "there", "he", "she")},
    "i am": "I'm",
    "i'm": "I am",
    "located": "situated",
    "situated": "located",
    "near the": "close to the",
    "close to the": "near the",
    "next to": "beside",
    "beside": "next to",
    "almost": "nearly",
    "nearly": "almost",
    "although": "even though",
    "perhaps": "maybe",
    "maybe": "perhaps",
    "often": "frequently",
    "usually": "normally",
    "quickly": "rapidly",
    "approximately": "roughly",
    "in order to": "so as to",
    "because of": "on account of",
    "someone": "somebody",
    "everyone": "everybody",
    "anyone": "anybody",
    "began": "started",
    "a large": "a big",
    "a big": "a large",
    "a lot of": "lots of",
    "percent": "per cent",
    "per cent": "percent",
}
_PHRASES = "|".join(_SAME).replace("'", "['’]")
_REWORDABLE = re.compile(rf"(?<![\w-])(?ai:{_PHRASES})(?= \w)")


def looks_english(texts: Sequence[str]) -> bool:
    """Judged by function words in an even sample; a very short one, by its letters."""
    sample = " ".join(text[:500] for text in texts[:: -(-len(texts) // 200) or 1]).lower()
    words = re.findall(r"\w+", sample)
    if len(words) < 30:
        return "".join(words).isascii()
    return sum(word in _TELLING for word in words) >= 0.12 * len(words)


def reword(text: str, random: Random) -> str | None:
    """The text with one contraction or close synonym exchanged, if it has any.

    >>> reword("It doesn't matter.", Random(0))
    'It does not matter.'
    """
    places = list(_REWORDABLE.finditer(text))
    if not places:
        return None
    found = random.choice(places)
    other = _SAME[found[0].lower().replace("’", "'")]
    return spliced(text, found.span(), cased_like(other, found[0]))


def cased_like(word: str, model: str) -> str:
    return word[0].upper() + word[1:] if model[0].isupper() else word


def spliced(text: str, span: tuple[int, int], replacement: str) -> str:
    return text[: span[0]] + replacement + text[span[1] :]
