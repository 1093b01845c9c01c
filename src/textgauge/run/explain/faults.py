"""Likely hallucinations and omissions, told from paraphrase by what the references do.

PARENT's own marks make a poor ranking: most unsupported words are harmless wording, and a record
such as (familyFriendly, yes) is never stated in its own words. docs/explain.md gives the rules.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Set
from functools import cache, lru_cache
from typing import Final

import regex

from textgauge import _native
from textgauge.corpus import Corpus
from textgauge.metrics.overlap.parent_words import plain_value
from textgauge.run.explain.records import Faults

Record = tuple[str, ...]
#: A record, its own words, cues for it, and the share of the references that state it.
_Expected = tuple[Record, Set[str], Set[str], float]

_WORD: Final = regex.compile(
    r"\d+(?:,\d{3})*(?:\.\d+)?(?:st|nd|rd|th)?|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"
    r"|[[\p{L}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]+",
    regex.V1,
)
_HUMP: Final = re.compile(r"(?<=[a-z])(?=[A-Z])")
_JOINT: Final = re.compile(r"(?: \w\w?)?[ £$€-]{0,3}")  # what may stand inside one phrase
_FACTUAL: Final = 0.6  # the least weight of a word that counts as invented
_NAMING: Final = 0.9  # the same for a word of an attribute's name, which has more other uses
_REWORDED: Final = 0.01  # the least share of references that makes a word stand for a value
_LITERAL: Final = 0.85  # a value that fewer references spell out may be put in other words
_CUE_LIFT: Final = 5  # how many times rarer a cue is without its attribute than chance has it


class FaultFinder:
    """Learns from a corpus's tables and references, and then reads any output."""

    def __init__(self, corpus: Corpus) -> None:
        assert corpus.references is not None
        assert corpus.tables is not None
        self._tables = corpus.tables
        self._references = [list(map(_words, texts)) for texts in corpus.references]
        self._written = list(map(_union, self._references))
        self._of = cache(lambda member: _words(plain_value(member)))
        self._of_name = cache(lambda name: _words(_HUMP.sub(" ", name)))
        self._values = [_union(self._of(m) for r in t for m in _entities(r)) for t in self._tables]
        self._held = [
            values | _union(self._of_name(record[-2]) for record in table)
            for values, table in zip(self._values, self._tables, strict=True)
        ]
        self._in_any_table = _union(self._values)
        self._whole_values = {self._of(r[-1]) for table in self._tables for r in table}
        # Each of these counts references.
        self._uses: Counter[str] = Counter()
        self._uses_as_value: Counter[str] = Counter()
        self._uses_as_held: Counter[str] = Counter()
        # By attribute, and by attribute and value: the segments that have it.
        self._segments: defaultdict[Record, set[int]] = defaultdict(set)
        self._vocabulary: defaultdict[str, set[str]] = defaultdict(set)
        for i, table in enumerate(self._tables):
            for words in self._references[i]:
                self._uses.update(words)
                self._uses_as_value.update(words & self._values[i])
                self._uses_as_held.update(words & self._held[i])
            for *_, name, value in table:
                self._segments[(name,)].add(i)
                self._segments[name, value].add(i)
                self._vocabulary[name] |= self._of(value)
        self._cues = cache(self._find_cues)
        self._rewordings = cache(self._find_rewordings)
        self._expected = cache(self._find_expected)
        self._is_literal = cache(self._find_literal)

    def __call__(self, segment: int, output: str) -> Faults:
        said = _words(output)
        new = said - self._written[segment] - self._held[segment]
        new -= _union(self._rewordings(record[-2:]) for record in self._tables[segment])
        invented = dict(self._invented(output, new)) if new else {}
        omitted = {
            record: share
            for record, own, cues, share in self._expected(segment)
            if not (_states(said, own, cues) or self._of(record[-1]) <= said)
        }
        weights = float(sum(invented.values())), float(sum(omitted.values()))
        return Faults(tuple(invented), tuple(omitted), *weights)

    def _invented(self, output: str, new: Set[str]) -> Iterator[tuple[str, float]]:
        """Runs of new words that state a fact. A run weighs as much as its weightiest word."""
        words = [(w, self._weight(w) if _key(w[0]) in new else 0.0) for w in _WORD.finditer(output)]
        runs: list[tuple[int, int, float]] = []
        for word, weight in words:
            if weight < _FACTUAL:
                continue
            start, end = word.span()
            if runs and _JOINT.fullmatch(output, runs[-1][1], start):
                start, _, before = runs.pop()
                weight = max(weight, before)
            runs.append((start, end, weight))
        for start, end, weight in runs:
            phrase = output[start:end]
            # A short word alone is a function word, unless it is some record's whole value.
            is_short = len(phrase) <= 3 and phrase.isascii() and phrase.isalpha()
            if not is_short or _words(phrase) in self._whole_values:
                yield phrase, weight

    def _weight(self, found: regex.Match[str]) -> float:
        """How far people write this word only when their table holds it."""
        word = _key(found[0])
        before = found.string[max(0, found.start() - 4) : found.start()].rstrip(" \"'“(")
        is_name = found[0][0].isupper() and before[-1:] not in ".!?"
        prior = is_name or word[0].isdigit() or (word in self._in_any_table and len(word) > 3)
        as_held = self._uses_as_held[word] / (self._uses[word] + 1)
        as_value = (self._uses_as_value[word] + prior) / (self._uses[word] + 1)
        return max(as_value, as_held) if as_held >= _NAMING else as_value

    def _references_with(self, key: Record) -> list[frozenset[str]]:
        return [words for i in self._segments[key] for words in self._references[i]]

    def _find_rewordings(self, key: Record) -> Set[str]:
        """Words of the attribute's other values that people use for this one: £20 for cheap."""
        others = self._vocabulary[key[0]]
        counts = Counter(
            word
            for i in self._segments[key]
            for words in self._references[i]
            for word in (words & others) - self._values[i]
        )
        least = max(2, _REWORDED * len(self._references_with(key)))
        return {word for word, count in counts.items() if count >= least}

    def _find_literal(self, key: Record) -> bool:
        references = self._references_with(key)
        return sum(self._of(key[1]) <= words for words in references) >= _LITERAL * len(references)

    def _find_expected(self, segment: int) -> list[_Expected]:
        """The records that most references state."""
        table, references = self._tables[segment], self._references[segment]
        expected: list[_Expected] = []
        for record in table:
            value = self._of(record[-1])
            others = _union(self._of(m) for r in table for m in _entities(r) if m != record[-1])
            own = ((value - others) or value) & self._written[segment]
            own = own or (self._of_name(record[-2]) & self._written[segment]) - others
            cues: Set[str] = frozenset()
            if not self._is_literal(record[-2:]):
                reworded = {word for word in self._rewordings(record[-2:]) if len(word) > 4}
                cues = (self._cues(record[-2]) | reworded) - self._values[segment]
            share = sum(_states(words, own, cues) for words in references) / len(references)
            if share > 0.5:
                expected.append((record, own, cues, share))
        return expected

    def _find_cues(self, name: str) -> Set[str]:
        """Words that people all but never write unless the table has this attribute."""
        references = self._references_with((name,))
        without = 1 - len(references) / sum(map(len, self._references))
        counts = Counter(word for words in references for word in words)
        named = {word for word in self._of_name(name) if 2 * counts[word] > self._uses[word]}
        return named | {
            word
            for word, count in counts.items()
            if (by_chance := without * self._uses[word]) >= 3
            and _CUE_LIFT * (self._uses[word] - count) <= by_chance
            and 2 * self._uses_as_value[word] < self._uses[word]
        }


def _states(words: Set[str], own: Set[str], cues: Set[str]) -> bool:
    return 3 * len(own & words) >= max(len(own), 1) or not cues.isdisjoint(words)


def _entities(record: Record) -> Record:
    return (*record[:-2], record[-1])


def _union(sets: Iterable[Set[str]]) -> frozenset[str]:
    return frozenset().union(*sets)


def _words(text: str) -> frozenset[str]:
    return frozenset(map(_key, _WORD.findall(text)))


@lru_cache(maxsize=1 << 16)
def _key(word: str) -> str:
    """One spelling for a word's forms.

    >>> _key("Cafés"), _key("1,500.0"), _key("03"), _key("3rd")
    ('cafe', '1500', '3', '3')
    """
    if word[0].isdigit():
        number = word.rstrip("stndrh").replace(",", "")
        return (number.rstrip("0").rstrip(".") if "." in number else number).lstrip("0") or "0"
    letters = unicodedata.normalize("NFKD", word).casefold()
    return _native.porter_stem(re.sub("[\u0300-\u036f]", "", letters) or letters) or letters
