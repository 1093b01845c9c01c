"""Ways to spoil a text. Each gives None where it does not apply."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from random import Random
from typing import Final

import regex

from textgauge.text.categories import UNSPACED
from textgauge.text.english import FUNCTION_WORDS, NUMBER_WORDS, cased_like, spliced

_FEWEST_WORDS: Final = 4
_TRIES: Final = 20
# In a script without spaces each character stands for a word.
_UNIT = regex.compile(rf"{UNSPACED}\p{{M}}*|(?:(?!{UNSPACED})\S)+")
_WORD = re.compile(r"[^\W\d_]+")
_DIGITS = re.compile(r"(?<![A-Za-z0-9])(?<![0-9][.,])[0-9]++(?:[.,][0-9]++)*+(?![A-Za-z])")
_YEAR = re.compile(r"(?:1[0-9]|20)[0-9]{2}")
_NUMBER_WORD = re.compile(rf"\b(?:{'|'.join(NUMBER_WORDS)})\b", re.IGNORECASE)
_CAPITALISED = r"\p{Lu}[\p{L}\p{M}]*+(?:-[\p{L}\p{M}]++)*+"
_CAPITALS = regex.compile(
    rf"(?<![\w'’-]){_CAPITALISED}(?: (?:\p{{Lu}}\. )?{_CAPITALISED}){{0,9}}+(?!\w)"
)
_OPENING = re.compile(r"(?:^|[.!?:\n\"“„«])[\s(\[]*$")

_NEGATION = re.compile(
    r"\b(?:(?P<odd>ca|wo|sha) ?n['’]t|(?P<can>can)not|(?!ai)(?P<verb>[a-z]+?) ?n['’]t)\b"
    r"|(?<!\bor)(?<![,.]) (?:not|never)(?= )(?! (?:only|just|even|yet|until|least|at all)\b)",
    re.IGNORECASE,
)
_STEMS: Final = {"ca": "can", "wo": "will", "sha": "shall"}
_NOT_NEGATIVE = r"(?= \w)(?! (?:not?|never|non|neither|nothing|only|just|n['’]t)\b)"
_NEGATABLE: Final = [
    (re.compile(pattern + _NOT_NEGATIVE), replacement)
    for pattern, replacement in (
        (r"(?<=\w )(?:is|are|was|were|would|could|should|must)", r"\g<0> not"),
        (r"\b(?:I am|(?:I|[Yy]ou|[Ww]e|[Tt]hey|[Ii]t|[Ss]?[Hh]e) will|I['’]m)", r"\g<0> not"),
        (r"\b(?:I|[Yy]ou|[Ww]e|[Tt]hey|[Ii]t|[Ss]?[Hh]e) can", r"\g<0>not"),
        (r"\b(?:will|has|have|had)(?= be(?:en)?\b)", r"\g<0> not"),
        (r"\bhas(?= an? )", "does not have"),
        (
            r"\b(serve|offer|provide|sell|contain|include)s(?! (?:of|and|are|from)\b)",
            r"does not \1",
        ),
        (r"\bwith(?= an? )", "without"),
    )
]
_QUESTION = re.compile(r"[^.!?]{0,500}\?")


def negate(text: str) -> str | None:
    """Take out an English negation, or else put one in. Questions are left alone.

    >>> negate("It won't rain."), negate("The pub is cheap."), negate("Is it not cheap?")
    ('It will rain.', 'The pub is not cheap.', None)
    """
    for found in _NEGATION.finditer(text):
        if not _QUESTION.match(text, found.end()):
            odd = found["odd"] and cased_like(_STEMS[found["odd"].casefold()], found["odd"])
            return spliced(text, found.span(), odd or found["can"] or found["verb"] or "")
    for pattern, replacement in _NEGATABLE:
        for found in pattern.finditer(text):
            if not _QUESTION.match(text, found.end()):
                return spliced(text, found.span(), found.expand(replacement))
    return None


def swap_number(text: str, context: str, random: Random, *, english: bool) -> str | None:
    """Change a number to one that the context lacks, by its first digit or a year's last."""
    if numbers := list(_DIGITS.finditer(text)):
        found, taken = random.choice(numbers), set(_DIGITS.findall(context))
        place = 3 if _YEAR.fullmatch(found[0]) else 0
        others = [spliced(found[0], (place, place + 1), digit) for digit in "23456789"]
        others = [other for other in others if other not in taken and other != found[0]]
    elif english and (numbers := list(_NUMBER_WORD.finditer(text))):
        found, taken = random.choice(numbers), set(_WORD.findall(f"{context} {text}".lower()))
        others = [cased_like(word, found[0]) for word in NUMBER_WORDS if word not in taken]
    else:
        return None
    return spliced(text, found.span(), random.choice(others)) if others else None


def drop_words(text: str, random: Random) -> str | None:
    """Cut out a run of a quarter of the words, not all of them function words."""
    units = list(_UNIT.finditer(text))
    if len(units) < _FEWEST_WORDS:
        return None
    length = len(units) // 4
    for _ in range(_TRIES):
        start = random.randrange(len(units) - length + 1)
        stop = units[start + length].start() if start + length < len(units) else len(text)
        span = units[start].start(), stop
        if set(re.findall(r"\w+", text[slice(*span)].lower())) - FUNCTION_WORDS:
            return spliced(text, span, "").rstrip()
    return None


def repeat_words(text: str, random: Random) -> str | None:
    """Say a run of up to three words three times."""
    units = list(_UNIT.finditer(text))
    if not units:
        return None
    length = min(3, len(units))
    first = random.randrange(len(units) - length + 1)
    span = units[first].start(), units[first + length - 1].end()
    run = text[slice(*span)]
    gap = "" if regex.search(UNSPACED, run) else " "
    return spliced(text, span, gap.join([run] * 3))


def shuffle_words(text: str, random: Random) -> str | None:
    """Put all the words in another order."""
    words = _UNIT.findall(text)
    if len(set(words)) < _FEWEST_WORDS:
        return None
    order = list(words)
    while order == words:
        random.shuffle(order)
    shuffled = iter(order)
    return _UNIT.sub(lambda _: next(shuffled), text)


class Names:
    """The names in a corpus: runs of words that it mostly capitalises, even inside a sentence."""

    def __init__(self, texts: Sequence[str]) -> None:
        lower = Counter(word for text in texts for word in _WORD.findall(text) if word.islower())
        inside: Counter[str] = Counter()
        for text in texts:
            for found in _CAPITALS.finditer(text):
                inside.update(_WORD.findall(found[0])[_opens(text, found.start()) :])
        self._words = {
            word
            for word, count in inside.items()
            if count > lower[word.lower()]
            and not word.isupper()
            and word.lower() not in FUNCTION_WORDS
        }
        after: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for text in texts:
            for start, stop in self._spans(text):
                after[_word_before(text, start)][text[start:stop]] = None
        self._after = {word: list(names) for word, names in after.items()}
        self._all = sorted({name for names in after.values() for name in names})

    def swap(self, text: str, context: str, random: Random) -> str | None:
        """Replace a name by one that shares no word with the context.

        One that has followed the same word is preferred, since it is likelier to be of its kind.
        """
        spans = list(self._spans(text))
        if not spans:
            return None
        span, taken = random.choice(spans), set(_WORD.findall(f"{context} {text}".lower()))
        for pool in (self._after.get(_word_before(text, span[0]), []), self._all):
            for name in random.sample(pool, min(len(pool), _TRIES)):
                if name not in text and taken.isdisjoint(_WORD.findall(name.lower())):
                    return spliced(text, span, name)
        return None

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        for found in _CAPITALS.finditer(text):
            start, (first, *_) = found.start(), found[0].split(" ", 1)
            ordinary = _opens(text, start) and self._words.isdisjoint(_WORD.findall(first))
            if ordinary or first.lower() in FUNCTION_WORDS:
                start += len(first) + 1
            if not self._words.isdisjoint(_WORD.findall(text[start : found.end()])):
                yield start, found.end()


def _opens(text: str, start: int) -> bool:
    return _OPENING.search(text[max(0, start - 8) : start]) is not None


def _word_before(text: str, start: int) -> str:
    return "".join(text[max(0, start - 30) : start].lower().split()[-1:])
