"""Finds the slot values that a text states, and holds them against its table."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple

from textgauge.corpus import Table
from textgauge.io.synonyms import Synonyms
from textgauge.metrics.grounded import wordings
from textgauge.metrics.grounded.statements import (
    MONTHS,
    attribute_words,
    bare_value,
    truth,
    value_words,
)
from textgauge.metrics.grounded.terms import keys, table_keys, terms
from textgauge.text.english import FUNCTION_WORDS

_UNSET: Final = ("", "none", "dontcare")
_BREAK: Final = re.compile(r"[.,;:!?\n]")
_DATE: Final = re.compile(rf"(\d+) ({'|'.join(MONTHS)}) (\d+)")
_GRADED: Final = (wordings.PRICE, wordings.RATING)


class Slot(NamedTuple):
    name: str
    value: str

    @classmethod
    def of(cls, attribute: str, value: str) -> "Slot":
        name, holds = wordings.slot_name(attribute), truth(value)
        if holds is not None:
            return cls(name, "yes" if holds else "no")
        return cls(name, wordings.graded(name, value) or _joined(keys(value_words(value))))

    def states(self, other: "Slot") -> bool:
        if self.name == other.name and self.name in _GRADED:
            return wordings.agree(self.value, other.value)
        return self == other


class Mention(NamedTuple):
    """Words of a text, and the slots that they could state."""

    start: int
    end: int
    slots: tuple[Slot, ...]


@dataclass(frozen=True)
class Audit:
    """Records are given by their places in the table. One that has no value is in none of these."""

    stated: dict[int, list[Mention]]
    missing: list[int]
    wrong: dict[int, Mention]
    added: list[Mention]

    @property
    def records(self) -> list[int]:
        return sorted([*self.stated, *self.missing, *self.wrong])


class SlotFinder:
    """Knows the values of some tables, the built-in wordings and the user's."""

    def __init__(self, tables: Iterable[Table], synonyms: Synonyms) -> None:
        self._synonyms = synonyms
        self._phrases: defaultdict[str, set[Slot]] = defaultdict(set)
        records = {record for table in tables for record in table}
        self._slots = {record: Slot.of(*record[-2:]) for record in records}
        # The tails of triples are too open a class for another table's to count as added.
        self._addable = {slot.name for record, slot in self._slots.items() if len(record) == 2}
        for record, slot in self._slots.items():
            self._learn(slot, *record[-2:])
        if self._addable & wordings.VENUE_SLOTS:
            self._addable |= {*wordings.VENUE_VALUES, *_GRADED, wordings.FAMILY}
            self._learn_synonyms(wordings.VENUE_VALUES)
        self._learn_synonyms(synonyms)
        self._addable |= set(map(wordings.slot_name, synonyms))
        self._in_order = sorted(self._phrases)
        self._names = self._addable | {slot.name for slot in self._slots.values()}

    def knowing(self, table: Table) -> "SlotFinder":
        """A finder that can audit this table too. This one stays as it is."""
        if all(record in self._slots for record in table):
            return self
        return SlotFinder([tuple(self._slots), table], self._synonyms)

    def _learn_synonyms(self, synonyms: Synonyms) -> None:
        for attribute, values in synonyms.items():
            for value, phrases in values.items():
                slot = Slot.of(attribute, value)
                self._learn(slot, attribute, value)
                for phrase in phrases:
                    self._add(keys(phrase), slot)

    def _learn(self, slot: Slot, attribute: str, value: str) -> None:
        if truth(value) is not None:
            words = re.sub(
                r"^is |^has(?: |(?!h))| ?(allowed|available)$", "", attribute_words(attribute)
            )
            self._add(keys(words), Slot(slot.name, "yes"))
        elif slot.value not in _UNSET and not wordings.graded(slot.name, value):
            plain = bare_value(value)
            dates = (_DATE.sub(order, plain) for order in (r"\2 \1 \3", r"\1 of \2 \3"))
            for form in {value, plain, *dates, re.sub("(?i)^the ", "", plain)}:
                self._add(keys(form), slot)

    def _add(self, words: Sequence[str], slot: Slot) -> None:
        if phrase := _joined(words):
            self._phrases[phrase].add(slot)

    def audit(self, text: str, table: Table) -> Audit:
        """The table must be one of those that it knows."""
        slots = {i: self._slots[r] for i, r in enumerate(table)}
        slots = {i: slot for i, slot in slots.items() if slot.value not in _UNSET}
        stated: dict[int, list[Mention]] = {}
        strays: dict[tuple[Slot, ...], Mention] = {}
        for mention in self._mentions(text, set(slots.values())):
            meant = [i for i, own in slots.items() if any(s.states(own) for s in mention.slots)]
            for i in meant:
                stated.setdefault(i, []).append(mention)
            if not meant:
                strays.setdefault(mention.slots, mention)
        missing = [i for i in slots if i not in stated]
        wrong: dict[int, Mention] = {}
        added = []
        for mention in strays.values():
            names = {slot.name for slot in mention.slots}
            replaced = next((i for i in missing if slots[i].name in names), None)
            if replaced is not None:
                missing.remove(replaced)
                wrong[replaced] = mention
            elif names & self._addable and _is_telling(text, mention, table):
                added.append(mention)
        return Audit(stated, missing, wrong, added)

    def _mentions(self, text: str, own: set[Slot]) -> list[Mention]:
        """In order, and never overlapping: longer ones win, and then the table's own values."""
        words = terms(text)
        pieces, starts, size = [], [], 0
        for i, word in enumerate(words):
            mark = "| " if i and _BREAK.search(text, words[i - 1].end, word.start) else ""
            starts.append(size + len(mark))
            pieces.append(f"{mark}{word.key} ")
            size += len(pieces[-1])
        clauses = "".join(pieces)
        first = {start: i for i, start in enumerate(starts)}
        after = {start + len(words[i].key) + 1: i + 1 for i, start in enumerate(starts)}
        found: defaultdict[tuple[int, int], set[Slot]] = defaultdict(set)
        for name, value, start, end in wordings.worded(clauses):
            if name in self._names:
                found[first[start], after[end]].add(Slot(name, value))
        for i, j, slots in self._spelled([word.key for word in words]):
            found[i, j] |= slots

        def rank(span: tuple[int, int]) -> tuple[int, bool, int]:
            return span[0] - span[1], own.isdisjoint(found[span]), span[0]

        taken: set[int] = set()
        chosen = []
        for i, j in sorted(found, key=rank):
            if taken.isdisjoint(range(i, j)):
                taken.update(range(i, j))
                chosen.append((i, j))
        mentions = []
        for i, j in sorted(chosen):
            meant = sorted(found[i, j])
            span = starts[i], starts[j - 1] + len(words[j - 1].key) + 1
            if wider := wordings.negation(clauses, *span, meant[0].value):
                meant = [Slot(name, wordings.opposite(value)) for name, value in meant]
                # The mark takes in the negation, as far as no other mark is in the way.
                while i > first[wider[0]] and i - 1 not in taken:
                    taken.add(i := i - 1)
                while j < after[wider[1]] and j not in taken:
                    taken.add(j)
                    j += 1
            mentions.append(Mention(words[i].start, words[j - 1].end, tuple(meant)))
        return mentions

    def _spelled(self, words: Sequence[str]) -> Iterator[tuple[int, int, set[Slot]]]:
        for i in range(len(words)):
            phrase = ""
            for j in range(i, len(words)):
                phrase += _joined([words[j]])
                at = bisect_left(self._in_order, phrase)
                if at == len(self._in_order) or not self._in_order[at].startswith(phrase):
                    break
                if phrase in self._phrases:
                    yield i, j + 1, self._phrases[phrase]


def _joined(words: Iterable[str]) -> str:
    """Spaces between words make no difference (citycentre); those around numbers do."""
    return "".join(f"<{word}>" if word[0].isdigit() else word for word in words)


def _is_telling(text: str, mention: Mention, table: Table) -> bool:
    """Whether words that spell some other table's value say anything that this table does not."""
    if any(slot.name in _GRADED or slot.value in ("yes", "no") for slot in mention.slots):
        return True
    words = set(keys(text[mention.start : mention.end])) - FUNCTION_WORDS - wordings.GENERIC
    return any(not word[0].isdigit() for word in words - table_keys(table))
