"""Scene graphs: tuples of concepts, in which synonyms are merged, and how two graphs match."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Self

from textgauge.text.wordnet import wordnet

#: Half-open offsets into a text.
Place = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Fact:
    """(object), (object, attribute) or (subject, relation, object), in lower case."""

    parts: tuple[str, ...]
    #: Where the text says what this fact adds: the object, the attribute or the relation.
    places: tuple[Place, ...] = ()


@lru_cache(maxsize=1 << 16)
def synsets(lemma: str) -> frozenset[int]:
    return frozenset(wordnet().synsets(lemma.replace(" ", "_")))


@dataclass(eq=False, slots=True)
class Concept:
    #: In the order in which they were met.
    lemmas: dict[str, None] = field(default_factory=dict)
    synsets: set[int] = field(default_factory=set)

    def add(self, lemma: str) -> None:
        self.lemmas[lemma] = None
        self.synsets |= synsets(lemma)

    def similarity(self, lemma: str) -> float:
        if lemma in self.lemmas:
            return 1.0
        shared = len(self.synsets & synsets(lemma))
        return shared and shared / (len(self.synsets) + len(synsets(lemma)) - shared)

    def matches(self, other: Self) -> bool:
        return not (
            self.lemmas.keys().isdisjoint(other.lemmas) and self.synsets.isdisjoint(other.synsets)
        )


Tuple = tuple[Concept, ...]


class SceneGraph:
    """The facts of one or more texts. Merging unites synonyms, so their order can matter."""

    def __init__(self, facts: Iterable[Fact]) -> None:
        self._objects: list[Concept] = []
        self._by_key: dict[str | int, set[int]] = {}  # the objects with a lemma or a synset
        self._named: dict[str, int] = {}
        self._about: dict[tuple[int, ...], list[Tuple]] = {}  # by the objects that they concern
        self._of_subject: dict[int, list[Tuple]] = {}
        #: The tuple that each fact became.
        self.sources: dict[Fact, Tuple] = {fact: self._add(fact.parts) for fact in facts}
        self.tuples: list[Tuple] = [one for own in self._of_subject.values() for one in own]

    def matching(self, wanted: Tuple) -> Iterator[Tuple]:
        """This graph's tuples that match one from another graph, slot by slot."""
        for subject in self._sharing((*wanted[0].lemmas, *wanted[0].synsets)):
            for own in self._of_subject[subject]:
                if len(own) == len(wanted) and all(map(Concept.matches, own[1:], wanted[1:])):
                    yield own

    def _sharing(self, keys: Iterable[str | int]) -> list[int]:
        return sorted({index for key in keys for index in self._by_key.get(key, ())})

    def _object(self, lemma: str) -> int:
        if lemma not in self._named:
            keys: list[str | int] = [lemma, *synsets(lemma)]
            if near := self._sharing(keys):
                index = max(near, key=lambda i: self._objects[i].similarity(lemma))
            else:
                index = len(self._objects)
                self._objects.append(Concept())
                self._of_subject[index] = [(self._objects[index],)]
            self._objects[index].add(lemma)
            self._named[lemma] = index
            for key in keys:
                self._by_key.setdefault(key, set()).add(index)
        return self._named[lemma]

    def _add(self, parts: tuple[str, ...]) -> Tuple:
        subject, *rest = ends = tuple(map(self._object, parts[::2]))
        if len(parts) == 1:
            return (self._objects[subject],)
        known = self._about.setdefault(ends, [])
        found = next((one for one in known if one[1].similarity(parts[1])), None)
        if found is None:
            found = (self._objects[subject], Concept(), *(self._objects[i] for i in rest))
            known.append(found)
            self._of_subject[subject].append(found)
        found[1].add(parts[1])
        return found
