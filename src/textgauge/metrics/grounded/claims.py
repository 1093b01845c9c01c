"""What to ask an entailment model about a text, and how far values alone answer it.

A small model reads short premises best, and fastest. So each claim gets only the part of the other
side that can bear on it.
"""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import Final

from textgauge.corpus import Table
from textgauge.metrics.grounded.slots import SlotFinder
from textgauge.metrics.grounded.statements import (
    bare_value,
    is_name,
    listing,
    statements,
    truth,
)
from textgauge.metrics.grounded.terms import Term, keys, table_keys, terms
from textgauge.text.encodable import REPLACEMENT, encodable
from textgauge.text.english import FUNCTION_WORDS
from textgauge.text.segmenters import sentences

#: The most words in a source that a search also reads whole.
SHORT_SOURCE: Final = 100

_FUSED: Final = 3  # the most sentences of a source that one of a summary is taken to draw on
_FILLERS: Final = frozenset(keys(" ".join(FUNCTION_WORDS))) | {"s"}


@dataclass(frozen=True)
class Claim:
    """A sentence of the output, or a record of the table."""

    statement: str
    #: Passages of the other side, of which one must entail it. Without any, nothing does.
    premises: tuple[str, ...]
    #: The share of its values that the other side has; None if it has none to look for.
    matched: float | None


@dataclass(frozen=True)
class Sentence:
    start: int
    text: str
    keys: frozenset[str]
    #: Its names and numbers, with offsets into the whole text.
    values: tuple[Term, ...]


def read_sentences(text: str) -> list[Sentence]:
    """The sentences that have a word. Without capitals to tell names by, any word may be one."""
    found, position, uncased = [], 0, text == text.lower()
    searched = encodable(text).replace("\0", REPLACEMENT)
    for sentence in sentences(searched):
        start = max(searched.find(sentence, position), position)
        position = min(start + len(sentence), len(text))
        words = [Term(t.key, start + t.start, start + t.end) for t in terms(text[start:position])]
        values = tuple(
            word
            for i, word in enumerate(words)
            if word.key not in _FILLERS
            and (uncased or word.key[0].isdigit() or (i > 0 and not text[word.start].islower()))
        )
        if words:
            found.append(Sentence(start, sentence, frozenset(word.key for word in words), values))
    return found


def against_table(text: Sequence[Sentence], table: Table) -> tuple[list[Claim], list[Claim]]:
    """The claims of the sentences and of the records.

    A record belongs with the sentences that spell out its value. If none does, any may reword it.
    """
    said = frozenset[str]().union(*(sentence.keys for sentence in text))
    name = next((record[1] for record in table if len(record) == 2 and is_name(record[0])), "")
    records: list[Claim] = []
    evidence: list[list[str]] = [[] for _ in text]
    worded = _worded(text, table)
    for k, (record, statement) in enumerate(zip(table, statements(table), strict=True)):
        subject = _content(record[0] if len(record) == 3 else name)
        value = _content(record[-1]) if truth(record[-1]) is None else frozenset()
        places = [i for i, sentence in enumerate(text) if value and value <= sentence.keys]
        places = places or list(range(len(text)))
        for i in places:
            evidence[i].append(listing(record))
        # A pronoun needs the sentence that names the subject.
        named = [len(subject & sentence.keys) for sentence in text]
        places += [max([*places, *range(len(text))], key=named.__getitem__)] if text else []
        premise = (" ".join(text[i].text for i in sorted(set(places))),) if text else ()
        ends = [value, subject] if len(record) == 3 and subject else [value]
        matched = min(len(end & said) / len(end) for end in ends) if value else None
        records.append(Claim(statement, premise, worded.get(k, matched)))
    known, whole = table_keys(table), list(map(listing, table))
    claims = [
        Claim(sentence.text, (" ".join(own or whole),) if table else (), _matched(sentence, known))
        for sentence, own in zip(text, evidence, strict=True)
    ]
    return claims, records


def against_source(text: Sequence[Sentence], source: str, search: bool) -> list[Claim]:
    """The claims of the sentences. With `search`, a long source is read only where it is close."""
    parts = read_sentences(source)
    known = frozenset[str]().union(*(part.keys for part in parts))
    claims = []
    for sentence in text:
        premises = _closest(sentence.keys - _FILLERS, parts) if search and parts else []
        if parts and not (search and is_long(source)):
            premises.append(" ".join(part.text for part in parts))
        claims.append(Claim(sentence.text, tuple(premises), _matched(sentence, known)))
    return claims


def is_long(source: str) -> bool:
    return len(terms(source)) > SHORT_SOURCE


def _closest(words: Set[str], parts: Sequence[Sentence]) -> list[str]:
    """The closest sentence: alone, after the one before it, and with those that add most to it."""
    chosen: list[int] = []
    while len(chosen) < _FUSED:
        gains = [len(words & part.keys) for part in parts]
        if chosen and not any(gains):
            break
        chosen.append(gains.index(max(gains)))
        words -= parts[chosen[-1]].keys
    passages = [chosen[:1], range(max(0, chosen[0] - 1), chosen[0] + 1), sorted(chosen)]
    return [" ".join(parts[i].text for i in passage) for passage in passages]


def _worded(text: Sequence[Sentence], table: Table) -> dict[int, float]:
    """The attributes that the text states, or contradicts, in a wording that is known."""
    places = [k for k, record in enumerate(table) if len(record) == 2]
    if not places:
        return {}
    slots = tuple(table[k] for k in places)
    audit = SlotFinder([slots], {}).audit(" ".join(sentence.text for sentence in text), slots)
    return {places[k]: float(k in audit.stated) for k in (*audit.stated, *audit.wrong)}


def _content(value: str) -> frozenset[str]:
    found = frozenset(keys(bare_value(value)))
    return (found - _FILLERS) or found


def _matched(sentence: Sentence, known: Set[str]) -> float | None:
    values = sentence.values
    return sum(value.key in known for value in values) / len(values) if values else None
