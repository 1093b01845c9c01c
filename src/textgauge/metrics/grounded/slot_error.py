"""Slot error rate (Wen et al. 2015; Dušek, Novikova and Rieser 2020)."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Final, Self

import numpy as np

from textgauge.corpus import Corpus, Table
from textgauge.errors import InputError, listed, quoted
from textgauge.explanation import Explanation, Marked, RecordUse, Span
from textgauge.io.files import digest, read_bytes
from textgauge.io.synonyms import Synonyms, read_synonyms
from textgauge.io.tables import read_table
from textgauge.metrics.base import Array, Details, Metric
from textgauge.metrics.grounded.slots import Audit, SlotFinder
from textgauge.metrics.grounded.statements import truth
from textgauge.metrics.grounded.terms import keys
from textgauge.metrics.grounded.wordings import slot_name
from textgauge.metrics.options import internal, option
from textgauge.text.english import looks_english

# The columns of the statistics. Those from _DIALOGUES on are 0 without contexts.
_MISSING, _ADDED, _WRONG, _SLOTS, _DIALOGUES, _FILLED, _COMPLETED, _TURNS = range(8)

_ACT: Final = re.compile(r"\s*\??\w+\((.*)\)\s*", re.DOTALL)
_ARGUMENT: Final = re.compile(
    r"""\s*+([\w ]++)(?:=\s*+(?:'(.*?)'|"(.*?)"|([^,;()]*+)))?\s*+(?:[,;]|$)""", re.DOTALL
)


@dataclass(frozen=True, kw_only=True)
class SlotError(Metric):
    """Missing, added and wrong slot values for every 100 slots of the meaning representations.

    An empty output misses every slot, and scores 100. Added values can take the rate above that.
    """

    higher_is_better = False
    scale = (0, math.inf)
    requires = ()
    requires_any = ("tables", "sources")
    chunk_characters = 200_000
    itemizes = True

    synonyms: str | None = option(
        None, 'A JSON file of other ways to state values: {"area": {"riverside": ["on the quay"]}}.'
    )
    finder: SlotFinder | None = internal(None, compare=False)

    def resource_digest(self) -> str | None:
        return None if self.synonyms is None else digest(read_bytes(self.synonyms))

    def fit(self, corpus: Corpus, threads: int) -> Self:
        own, whole = _tables(corpus), corpus.test_set
        others = (
            () if whole is corpus or (whole.tables or whole.sources) is None else _tables(whole)
        )
        return replace(self, finder=SlotFinder((*own, *others), self._synonyms()))

    def statistics(self, corpus: Corpus, threads: int) -> Array:
        fitted, tables = self._finder(corpus), _tables(corpus)
        rows = np.zeros((len(corpus.systems), len(corpus), _TURNS + 1))
        for i, table in enumerate(tables):
            finder = fitted.knowing(table)
            turns = (
                [finder.audit(t, table) for t in corpus.contexts[i]] if corpus.contexts else None
            )
            for k, texts in enumerate(corpus.systems.values()):
                rows[k, i] = _row(finder.audit(texts[i], table), turns)
        return rows

    def from_totals(self, totals: Array) -> Array:
        rate: Array = 100 * totals[..., :_SLOTS].sum(axis=-1) / np.maximum(totals[..., _SLOTS], 1)
        return rate

    def details(self, totals: Array) -> Details:
        names = ("missing", "added", "wrong", "slots")
        details: Details = dict(zip(names, map(round, totals.tolist()), strict=False))
        if totals[_DIALOGUES]:
            details["filled"] = float(100 * totals[_FILLED] / totals[_SLOTS])
            details["completed"] = float(100 * totals[_COMPLETED] / totals[_DIALOGUES])
        if totals[_COMPLETED]:
            details["turns"] = float(totals[_TURNS] / totals[_COMPLETED])
        return details

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        records = {record for table in _tables(corpus) for record in table}
        if (bare := np.flatnonzero(statistics[0, :, _SLOTS] == 0)).size:
            yield (
                f"No slot has a value in {corpus.cite(bare)}, so {self.name} can find only added "
                "values there. Check the tables."
            )
        if any(len(record) == 3 for record in records):
            yield (
                f"Of a triple, {self.name} looks only for the tail, as it is spelled, and finds no "
                "added values. faithfulness also reads heads, relations and rewordings."
            )
        foreign = [name for name, texts in corpus.systems.items() if not looks_english(texts)]
        if foreign and any(truth(record[-1]) is not None for record in records):
            yield (
                f"The outputs of {listed(foreign)} do not look like English, the only language "
                f"whose negations {self.name} knows. List the wordings of yes and no in "
                "synonyms=FILE."
            )
        names = {slot_name(attribute) for attribute in {record[-2] for record in records}}
        if unused := [quoted(name) for name in self._synonyms() if slot_name(name) not in names]:
            yield (
                f"{self.synonyms} has synonyms for {listed(unused)}, which no table has, so they "
                "can only count as added. Check the spelling."
            )

    def explain(self, corpus: Corpus, threads: int) -> list[Explanation]:
        normal, found = self.in_normal_form(corpus), []
        finder, rows = self._finder(normal), self.statistics(normal, threads)[0]
        (texts,) = corpus.systems.values()
        for i, (text, table) in enumerate(zip(texts, _tables(normal), strict=True)):
            audit, shown = finder.audit(text, table), [" | ".join(record) for record in table]
            marks = {
                mention: Span(mention.start, mention.end, "match", shown[k])
                for k, mentions in audit.stated.items()
                for mention in mentions
            }
            faults = [{"kind": "missing", "text": shown[k]} for k in audit.missing]
            strays = [(m, "wrong", f"the table has {shown[k]}") for k, m in audit.wrong.items()]
            strays += [(m, "added", f"as {m.slots[0].name}") for m in audit.added]
            for mention, kind, note in strays:
                start, end, _ = mention
                marks[mention] = Span(start, end, "unsupported", f"{kind}: {note}")
                faults.append({"kind": kind, "text": f"{text[start:end]} ({note})"})
            found.append(
                Explanation(
                    Marked(text, tuple(marks[mention] for mention in sorted(marks))),
                    tuple(map(Marked, corpus.references[i] if corpus.references else ())),
                    tuple(RecordUse(table[k], float(k in audit.stated)) for k in audit.records),
                    self.details(rows[i]) | {"faults": faults},
                )
            )
        return found

    def _finder(self, corpus: Corpus) -> SlotFinder:
        return self.finder or SlotFinder(_tables(corpus), self._synonyms())

    def _synonyms(self) -> Synonyms:
        synonyms = {} if self.synonyms is None else read_synonyms(self.synonyms)
        phrases = (p for values in synonyms.values() for own in values.values() for p in own)
        if wordless := [phrase for phrase in phrases if not keys(phrase)]:
            raise InputError(
                f"In {self.synonyms}, {quoted(wordless[0])} has no word or number to look for. "
                "Take it out."
            )
        return synonyms


def _row(last: Audit, earlier: list[Audit] | None) -> list[float]:
    """The output is a dialogue's last turn, and a slot is filled by the first that states it."""
    slots = len(last.records)
    counts: list[float] = [len(last.missing), len(last.added), len(last.wrong), slots]
    if earlier is None or not slots:
        return [*counts, 0, 0, 0, 0]
    filled: dict[int, int] = {}
    for turn, audit in enumerate([*earlier, last], 1):
        filled = dict.fromkeys(audit.stated, turn) | filled
    completed = len(filled) == slots
    return [*counts, 1, len(filled), completed, max(filled.values()) if completed else 0]


def _tables(corpus: Corpus) -> tuple[Table, ...]:
    """The tables, or else the sources read as meaning representations."""
    if corpus.tables is not None:
        return corpus.tables
    assert corpus.sources is not None
    return tuple(
        read_table(source, f"The source of {corpus.cite([i])}")
        if (act := _dialogue_act(source)) is None
        else act
        for i, source in enumerate(corpus.sources)
    )


def _dialogue_act(text: str) -> Table | None:
    """The slots of a dialogue act; None for any other text.

    >>> _dialogue_act("inform(name='The Mill, Ely';area=north;food)")
    (('name', 'The Mill, Ely'), ('area', 'north'), ('food', ''))
    """
    if (act := _ACT.fullmatch(text)) is None:
        return None
    slots, position, arguments = [], 0, act[1].strip()
    while position < len(arguments):
        if (slot := _ARGUMENT.match(arguments, position)) is None:
            return None
        slots.append((slot[1].strip(), (slot[2] or slot[3] or slot[4] or "").strip()))
        position = slot.end()
    return tuple(slots)
