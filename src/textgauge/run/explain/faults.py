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

_WORD: Final = regex.compile(
    r"\d+(?:,\d{3})*(?:\.\d+)?(?:st|nd|rd|th)?|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"
    r"|[[\p{L}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]+",
    regex.V1,
)
_HUMP: Final = re.compile(r"(?<=[a-z])(?=[A-Z])")
_FACTUAL: Final = 0.6  # the least weight of a word that counts as invented
_PARAPHRASED: Final = 0.85  # a value that fewer references spell out may be put in other words
_CUE_LIFT: Final = 5  # how many times rarer a cue is without its attribute than chance has it


class FaultFinder:
    """Learns from a corpus's tables and references, and then reads any output."""

    def __init__(self, corpus: Corpus) -> None:
        assert corpus.references is not None
        assert corpus.tables is not None
        self._tables = corpus.tables
        self._references = [list(map(_words, texts)) for texts in corpus.references]
        self._of = cache(lambda member: _words(plain_value(member)))
        self._of_name = cache(lambda name: _words(_HUMP.sub(" ", name)))
        self._values = [_union(self._of(m) for r in t for m in _entities(r)) for t in self._tables]
        self._in_any_table = _union(self._values)
        self._written = list(map(_union, self._references))
        self._uses: Counter[str] = Counter()
        self._uses_with_table: Counter[str] = Counter()
        self._segments_with: defaultdict[str, list[int]] = defaultdict(list)
        self._spelled_out: defaultdict[Record, list[bool]] = defaultdict(list)
        for i, table in enumerate(self._tables):
            for words in self._references[i]:
                self._uses.update(words)
                self._uses_with_table.update(words & self._values[i])
                for record in table:
                    self._spelled_out[record[-2:]].append(self._of(record[-1]) <= words)
            for name in {record[-2] for record in table}:
                self._segments_with[name].append(i)
        self._cues = cache(self._find_cues)
        self._expected = cache(self._find_expected)

    def __call__(self, segment: int, output: str) -> Faults:
        said = _words(output)
        names = _union(self._of_name(record[-2]) for record in self._tables[segment])
        new = said - self._written[segment] - self._values[segment] - names
        invented = dict(self._invented(output, new)) if new else {}
        omitted = {
            record: share
            for record, own, cues, share in self._expected(segment)
            if not _states(said, own, cues)
        }
        return Faults(
            tuple(invented), tuple(omitted), sum(invented.values()), sum(omitted.values())
        )

    def _invented(self, output: str, new: Set[str]) -> Iterator[tuple[str, float]]:
        """A word weighs as much as people write it only when their table holds it."""
        left = set(new)
        for found in _WORD.finditer(output):
            if (word := _key(found[0])) not in left:
                continue
            left.remove(word)
            before = output[max(0, found.start() - 4) : found.start()].rstrip(" \"'“(")
            is_name = found[0][0].isupper() and before[-1:] not in ".!?" and len(word) > 1
            prior = is_name or word[0].isdigit() or (word in self._in_any_table and len(word) > 3)
            weight = (self._uses_with_table[word] + prior) / (self._uses[word] + 1)
            if weight >= _FACTUAL and len(word) + word[0].isdigit() + (not word.isascii()) > 1:
                yield found[0], weight

    def _find_expected(self, segment: int) -> list[tuple[Record, Set[str], Set[str], float]]:
        """The records that most references state: with their own words, cues, and that share."""
        table, references = self._tables[segment], self._references[segment]
        expected = []
        for record in table:
            value = self._of(record[-1])
            others = _union(self._of(m) for r in table for m in _entities(r) if m != record[-1])
            own = ((value - others) or value) & self._written[segment]
            cues: Set[str] = frozenset()
            spelled = self._spelled_out[record[-2:]]
            if sum(spelled) < _PARAPHRASED * len(spelled):
                cues = self._cues(record[-2]) - self._values[segment]
            own = own or self._of_name(record[-2]) & self._written[segment] - others
            share = sum(_states(words, own, cues) for words in references) / len(references)
            if share > 0.5:
                expected.append((record, own, cues, share))
        return expected

    def _find_cues(self, name: str) -> Set[str]:
        """Words that people all but never write unless the table has this attribute."""
        references = [words for i in self._segments_with[name] for words in self._references[i]]
        without = 1 - len(references) / sum(map(len, self._references))
        counts = Counter(word for words in references for word in words)
        return {
            word
            for word, count in counts.items()
            if (by_chance := without * self._uses[word]) >= 3
            and _CUE_LIFT * (self._uses[word] - count) <= by_chance
            and (word in self._of_name(name) or 2 * self._uses_with_table[word] < self._uses[word])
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
