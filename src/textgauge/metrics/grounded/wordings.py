"""How English states prices, ratings, yes-or-no attributes, and the usual facts about a venue.

The patterns read a text's keys (see `terms`: lower case, singular, numbers in digits), with a space
after each and a | wherever punctuation ends a clause.
"""

import re
from collections.abc import Iterator
from typing import Final

from textgauge.metrics.grounded.statements import attribute_words
from textgauge.metrics.grounded.terms import keys

PRICE: Final = "price"
RATING: Final = "rating"
FAMILY: Final = "family friendly"

_SLOTS: Final = {
    PRICE: r"price|price ?range|price ?level|cost",
    RATING: r"((customer|user|star|guest) ?)?rating|stars",
    FAMILY: r"(family|kids?|child|children) ?(friendly|allowed)|good ?for ?kids",
    "eat type": r"eat ?type",
    "food": r"food|cuisine",
}
#: If a table has one of these slots, the data is about venues and `VENUE_VALUES` apply.
VENUE_SLOTS: Final = frozenset(("eat type", "food", FAMILY))
_CUISINES: Final = "Chinese French Indian Italian Japanese Mexican Thai Spanish Greek Korean"
VENUE_VALUES: Final[dict[str, dict[str, tuple[str, ...]]]] = {
    "eat type": {"pub": (), "restaurant": (), "coffee shop": ("cafe", "coffee house", "coffee")},
    "food": {**dict.fromkeys(_CUISINES.split(), ()), "English": ("British",), "fast food": ()},
    "area": {
        "riverside": ("river", "riverfront", "riverbank", "waterfront", "waterside"),
        "city centre": ("town centre", "centre of", "downtown", "centrally", "city's centre"),
    },
}
#: Said of any venue, so never an addition.
GENERIC: Final = frozenset(("restaurant",))

_LOW, _MIDDLE, _HIGH = "low", "average", "high"
_DEGREES: Final = {
    _LOW: "low|lower|lowly|lowest|below average|(?:less|lower) than average",
    _MIDDLE: "average|averagely|moderate|moderately|medium|mid|middle|decent|decently",
    _HIGH: "high|higher|highly|highest|above average|(?:more|higher) than average",
}
_WORDS: Final = {
    PRICE: {
        _LOW: "cheap|cheaply|cheaper|inexpensive|inexpensively|budget",
        _MIDDLE: "reasonable|reasonably|fair|fairly|affordable|affordably",
        _HIGH: "expensive|expensively|pricey|pricy|costly|upscale",
    },
    RATING: {
        _LOW: "poor|poorly|bad|badly",
        _MIDDLE: "mediocre|okay|ok",
        _HIGH: "excellent|great|good|well|top|perfect|outstanding",
    },
}
_NOUNS: Final = {
    PRICE: "(?:price|priced|pricing|cost|costing)(?: range)?",
    RATING: "(?:(?:customer|consumer|user|service|satisfaction|star) ){0,2}"
    "(?:rating|rated|rate|review|reviewed|ranked|satisfaction)",
}
_LINK: Final = (
    "(?:(?:is|are|of|a|an|as|it|them|that|which|in|at|on|the|be|being|very|quite|rather|fairly|"
    "pretty|only|by|its|customer|slightly|not) ){0,4}"
)
_ANY_NOUN: Final = f"(?:{'|'.join(_NOUNS.values())}) "
_NUMBER: Final = r"(\d+(?:\.\d+)?) "
_MONEY: Final = f"(?:gbp |usd )?{_NUMBER}(?:(?:pound|dollar|euro|gbp) )?"
_NOT_MONEY: Final = "(?!star |out |mile |minute |year |people |km |metre |meter )"
_FIGURES: Final = [
    (RATING, f"{_NUMBER}(?:star )?(?:out of|of|out|on) {_NUMBER}", "{} out of {}"),
    (RATING, f"(?:rating|rated) {_LINK}{_NUMBER}(5|10) ", "{} out of {}"),
    (RATING, f"{_NUMBER}star ", "{} out of 5"),
    (RATING, rf"(?:rating|rated) {_LINK}([1-5]) (?!\d|out |of |on |star )", "{} out of 5"),
    (PRICE, f"(?:(?:less|lower|cheaper) than|under|below|up to) {_MONEY}{_NOT_MONEY}", "under {}"),
    (PRICE, f"{_MONEY}(?:or|and) (?:less|under|below) ", "under {}"),
    (PRICE, f"(?:(?:more|higher|greater) than|over|above) {_MONEY}{_NOT_MONEY}", "over {}"),
    (PRICE, f"{_MONEY}(?:(?:or|and) (?:more|over|above|up)|plus) ", "over {}"),
    (PRICE, rf"(?=(?:gbp )?\d\d){_MONEY}(?:to |and )?(?=(?:gbp )?\d\d){_MONEY}", "{} to {}"),
]
_YOUNG: Final = "(?:family|kid|child|children)"
_WELCOME: Final = (
    f"{_YOUNG} (?:friendly|oriented|orientated)|(?:family|kid|child)friendly"
    f"|(?:for|to|toward|welcome|welcoming|allow|allowing|accept|permit|bring|take) "
    f"(?:(?:the|your|whole|entire|all|young) )*{_YOUNG}(?! friendly)"
    f"|{_YOUNG} (?:(?:are|is) )?(?:welcome|welcomed|allowed|permitted)"
    "|family(?= (?:restaurant|pub|place|venue|coffee) )|all age"
)
_UNWELCOME: Final = (
    f"non {_YOUNG}(?! friendly| orient)|adult only|adult (?:oriented|establishment|venue)"
    f"|for adult|(?:no|without) {_YOUNG}(?! friendly)"
    f"|{_YOUNG} (?:(?:are|is) )?(?:not (?:welcome|allowed|permitted)|unfriendly|free)"
)
_NEGATION: Final = r"(?:not(?! only)|no|non|never|without|lack|cannot|neither|nor|unsuitable)"
_NEGATED: Final = re.compile(
    rf"(?<!\S){_NEGATION} (?:(?!but |and |with |yet |is |has )\w+ ){{0,4}}$"
)
_JUST_NEGATED: Final = re.compile(
    rf"(?<!\S){_NEGATION} (?:(?:a|an|the|in|near|located|serve|very|too|so|that|have) ){{0,3}}$"
)
_DENIED: Final = re.compile(r"(?:(?:is|are) )?(?:not (?:allowed|available|permitted)|unavailable) ")
_REACH: Final = 80  # characters that the longest negation can span


def _patterns() -> Iterator[tuple[str, str, str]]:
    yield from _FIGURES
    for slot, noun in _NOUNS.items():
        for degree, common in _DEGREES.items():
            words = f"(?:{common}|{_WORDS[slot][degree]})"
            yield slot, f"{words} (?:(?:range|ranged|level|end) )?{noun} ", degree
            # In "rated high price range", the word belongs to what follows it.
            yield slot, f"{noun} {_LINK}{words} (?!{_ANY_NOUN}|than )", degree
    yield PRICE, f"(?:{_WORDS[PRICE][_LOW]}) ", _LOW
    yield PRICE, f"(?:{_WORDS[PRICE][_HIGH]}|high end) ", _HIGH
    yield PRICE, "(?:mid range|affordable) ", _MIDDLE
    yield FAMILY, f"(?:{_WELCOME}) ", "yes"
    yield FAMILY, f"(?:{_UNWELCOME}) ", "no"


_PATTERNS: Final = [(slot, re.compile(rf"(?<!\S){p}"), value) for slot, p, value in _patterns()]


def slot_name(attribute: str) -> str:
    """One name for an attribute, however a data set spells it.

    >>> slot_name("priceRange"), slot_name("kidsallowed"), slot_name("birth_date")
    ('price', 'family friendly', 'birth date')
    """
    words = attribute_words(attribute)
    return next((slot for slot, names in _SLOTS.items() if re.fullmatch(names, words)), words)


def worded(clauses: str) -> Iterator[tuple[str, str, int, int]]:
    """Each slot and value that a pattern finds, and where."""
    for slot, pattern, value in _PATTERNS:
        for found in pattern.finditer(clauses):
            meant = value.format(*found.groups())
            # "The price is not high": the negation lies within.
            if meant in _DEGREES and " not " in found[0]:
                meant = opposite(meant)
            yield slot, meant, *found.span()


def graded(slot: str, value: str) -> str | None:
    """A table's price or rating as the patterns would give it, if they know its form.

    >>> graded(PRICE, "less than £20"), graded(PRICE, "cheap"), graded(RATING, "4")
    ('under 20', 'low', '4 out of 5')
    """
    if slot not in _NOUNS:
        return None
    clause = " ".join([slot, *keys(value), ""])
    found = worded(clause)
    whole = (
        v for s, v, start, end in found if s == slot and start <= len(slot) + 1 < end == len(clause)
    )
    return next(whole, None)


def agree(first: str, second: str) -> bool:
    """Whether two prices or ratings are the same. A degree stands for any figure of that degree.

    >>> agree("high", "5 out of 5"), agree("4 out of 5", "5 out of 5"), agree("under 20", "low")
    (True, False, True)
    """
    return first in (second, _degree(second)) or _degree(first) == second


def _degree(value: str) -> str | None:
    if stars := re.fullmatch(r"([\d.]+) out of ([\d.]+)", value):
        given, most = map(float, stars.groups())
        return _LOW if given < 0.5 * most else _MIDDLE if given < 0.75 * most else _HIGH
    bands = {r"under [\d.]+": _LOW, r"[\d.]+ to [\d.]+": _MIDDLE, r"over [\d.]+": _HIGH}
    return next((degree for form, degree in bands.items() if re.fullmatch(form, value)), None)


def opposite(value: str) -> str:
    return {"yes": "no", "no": "yes", _LOW: _HIGH, _HIGH: _LOW}.get(value, f"not {value}")


def negation(clauses: str, start: int, end: int, value: str) -> tuple[int, int] | None:
    """The span with the words that negate it, if any do. Yes and no are negated from further."""
    is_truth = value in ("yes", "no")
    before = _NEGATED if is_truth else _JUST_NEGATED
    if found := before.search(clauses, max(0, start - _REACH), start):
        return found.start(), end
    found = _DENIED.match(clauses, end) if is_truth else None
    return (start, found.end()) if found else None
