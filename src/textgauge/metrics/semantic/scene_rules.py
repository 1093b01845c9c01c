"""From an English dependency parse to the facts of a scene, by SPICE's rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Final

from textgauge.metrics.semantic.clauses import conjuncts, resolved, subjects
from textgauge.metrics.semantic.scene_graphs import Fact
from textgauge.models.syntax.trees import ROOT, Parse

_NOUNS: Final = ("NOUN", "PROPN")
# In "a lot of X", X is the object and the quantity its attribute.
_QUANTITIES: Final = frozenset(
    {"lot", "bunch", "pair", "couple", "number", "group", "assortment", "plenty", "total"}
    | {"dozen", "hundred", "thousand", "million", "several", "many", "some", "all", "both", "each"}
)
# "In front of" and its like are one preposition, not a relation to an object "front".
_PLACES: Final = frozenset({("in", "front"), ("on", "top"), ("in", "back"), ("at", "top")})
_SINGULAR: Final = frozenset({"he", "him", "his", "she", "her", "it", "its"})
_PLURAL: Final = frozenset({"they", "them", "their"})


def scene_facts(parse: Parse) -> list[Fact]:
    return list(dict.fromkeys(_Scene(_mended(parse)).facts()))


def _mended(parse: Parse) -> Parse:
    """Undoes two errors that parsers of news make in captions, where an article shows them up."""
    words = list(parse.words)
    for index, word in enumerate(parse.words):
        articles = {parse.words[i].form.lower() for i in parse.children(index, "det")}
        if word.tag == "VERB" and articles and not parse.children(index, "nsubj"):
            words[index] = replace(word, tag="NOUN", lemma=word.form)  # "on the side walk"
        elif (
            (word.tag, word.plural, word.head) == ("NOUN", True, ROOT)
            and articles & {"a", "an"}
            and index - 1 in parse.children(index, "compound")
        ):  # "a dog runs" is no plural
            for child in parse.children(index):
                if child < index - 1:
                    words[child] = replace(words[child], head=index - 1)
            words[index - 1] = replace(words[index - 1], relation="nsubj")
            words[index] = replace(word, tag="VERB", plural=False)
    return Parse(tuple(words))


class _Scene:
    """Words are indices into the parse. A phrase is a list of them."""

    def __init__(self, parse: Parse) -> None:
        self._parse, self._words = parse, parse.words
        self._names = [word.lemma.lower() for word in parse.words]
        self._places = [(word.start, word.end) for word in parse.words]
        self._absorbed: set[int] = set()  # words that are part of another's name
        self._stands_for: dict[int, int] = {}
        self._join_hyphens()
        for root in parse.children(ROOT):
            self._resolve_pronouns(parse.breadth_first(root))

    def facts(self) -> Iterator[Fact]:
        for index, word in enumerate(self._words):
            if index in self._absorbed or self._is_place(index):
                continue
            if word.tag in _NOUNS or self._quantified(index) is not None:
                yield from self._of_noun(index)
            if word.tag in ("VERB", "AUX") and word.relation not in ("amod", "compound"):
                yield from self._of_verb(index)
            elif self._parse.children(index, "nsubj", "cop") or word.tag == "ADJ":
                yield from self._of_description(index)

    # The rules.

    def _of_noun(self, noun: int) -> Iterator[Fact]:
        counted = self._quantified(noun)
        if counted is None and self._is_modifier(noun):
            return
        owners = [noun] if counted is None else self._things(counted)
        for owner in owners:
            yield self._fact(owner)
            if counted is not None:
                yield self._fact(owner, [noun])
            for modifier in self._modifiers(noun):
                yield self._fact(owner, [modifier])
            for between, target in self._complements(noun):
                if between and (counted is None or target not in owners):
                    yield self._fact(owner, between, target)
            for possessor in self._parse.children(noun, "nmod:poss"):
                for thing in self._things(possessor):
                    parts = self._names[thing], "have", self._names[owner]
                    yield Fact(parts, (self._places[possessor],))

    def _of_verb(self, verb: int) -> Iterator[Fact]:
        if self._words[verb].relation.startswith(("aux", "cop")):
            return
        doers = self._subjects(verb)
        phrase = [verb, *self._parse.children(verb, "compound:prt")]
        if self._names[verb] == "be":
            phrase = phrase[1:]
        agents = [t for a in self._parse.children(verb, "obl:agent") for t in self._things(a)]
        complements = list(self._complements(verb))
        for doer in doers:
            for agent in agents:
                yield self._fact(agent, phrase or [verb], doer)
            for between, target in complements:
                if phrase or between:
                    yield self._fact(doer, phrase + between, target)
            if phrase and not (agents or complements):
                yield self._fact(doer, [verb])

    def _of_description(self, predicate: int) -> Iterator[Fact]:
        """The predicate of a copula, or an adjective that is said of a subject."""
        word = self._words[predicate]
        if word.relation in ("amod", "compound"):
            return
        for doer in self._subjects(predicate):
            if self._parse.children(predicate, "case"):
                for between, target in self._through(predicate, []):
                    yield self._fact(doer, between, target)
            elif word.tag == "ADV" or self._names[predicate] == "next":
                for between, target in self._complements(predicate):
                    yield self._fact(doer, [predicate, *between], target)
            elif word.tag != "PRON" and doer != predicate:
                yield self._fact(doer, [predicate])

    # What the rules ask of the tree.

    def _fact(self, subject: int, middle: Sequence[int] = (), target: int | None = None) -> Fact:
        parts = [self._names[subject]]
        if middle:
            parts.append(" ".join(self._names[word] for word in middle))
        if target is not None:
            parts.append(self._names[target])
        return Fact(tuple(parts), tuple(self._places[word] for word in middle or [subject]))

    def _subjects(self, predicate: int) -> list[int]:
        return [t for s in subjects(self._parse, predicate) for t in self._things(s)]

    def _things(self, word: int) -> list[int]:
        """The nouns that a dependent and its conjuncts name."""
        found, waiting = [], conjuncts(self._parse, resolved(self._parse, word))
        for index in waiting:
            index = self._stands_for.get(index, index)
            if (counted := self._quantified(index)) is not None:
                waiting += (i for i in conjuncts(self._parse, counted) if i not in waiting)
            elif self._words[index].tag in _NOUNS and index not in self._absorbed:
                found.append(index)
        return found

    def _complements(self, head: int) -> Iterator[tuple[list[int], int]]:
        """Objects and prepositional phrases, each as its preposition and its noun."""
        for child in self._parse.children(head, "obj", "iobj", "obl", "nmod", "advmod"):
            relation = self._words[child].relation
            if relation == "advmod":  # "next to", "close to"
                for below in self._parse.children(child, "obl", "nmod"):
                    yield from self._through(below, [child])
            elif relation not in ("nmod:poss", "obl:agent"):
                yield from self._through(child, [])

    def _through(self, noun: int, before: list[int]) -> Iterator[tuple[list[int], int]]:
        shared = self._preposition(noun)
        if self._is_place(noun):
            before = [*before, *shared, noun]
            noun = self._after_of(noun)[0]
            shared = self._preposition(noun)
        own = {other: self._preposition(other) for other in conjuncts(self._parse, noun)[1:]}
        for thing in self._things(noun):
            yield before + (own.get(thing) or shared), thing

    def _preposition(self, noun: int) -> list[int]:
        cases = self._parse.children(noun, "case")
        return [word for case in cases for word in (case, *self._parse.children(case, "fixed"))]

    def _after_of(self, word: int) -> list[int]:
        children = self._parse.children(word, "nmod", "obl")
        return [c for c in children if [self._names[i] for i in self._preposition(c)] == ["of"]]

    def _quantified(self, word: int) -> int | None:
        if self._names[word] in _QUANTITIES or self._words[word].tag == "NUM":
            return next(iter(self._after_of(word)), None)
        return None

    def _is_place(self, word: int) -> bool:
        before = self._names[word - 1] if word else ""
        return (before, self._names[word]) in _PLACES and bool(self._after_of(word))

    def _is_modifier(self, word: int) -> bool:
        own = self._words[word]
        while own.relation == "conj" and own.head != ROOT:
            own = self._words[own.head]
        modifies = own.relation in ("compound", "amod", "flat") and own.head != ROOT
        return modifies and self._words[own.head].tag in _NOUNS

    def _modifiers(self, noun: int) -> Iterator[int]:
        waiting = self._parse.children(noun, "amod", "compound", "flat", "nummod")
        for child in waiting:
            word = self._words[child]
            waiting += self._parse.children(child, "conj", "amod", "compound")
            singular_count = word.relation == "nummod" and not self._words[noun].plural
            if child not in self._absorbed and not singular_count:
                yield child

    # Rewrites that come first.

    def _join_hyphens(self) -> None:
        """Parsers cut "t-shirt" in three. The highest part in the tree takes the whole name."""
        words, runs = self._words, [[-1]]
        for i in range(1, len(words) - 1):
            before, after = words[i - 1], words[i + 1]
            if words[i].form == "-" and before.end + 1 == after.start:
                if runs[-1][-1] != i - 1:
                    runs.append([i - 1])
                runs[-1] += (i, i + 1)
        for run in runs[1:]:
            inside = set(run)
            head = [i for i in run if words[i].head not in inside][-1]
            self._names[head] = "".join(
                self._names[i] if i == run[-1] and words[i].plural else words[i].form.lower()
                for i in run
            )
            self._places[head] = (words[run[0]].start, words[run[-1]].end)
            self._absorbed |= inside - {head}

    def _resolve_pronouns(self, sentence: list[int]) -> None:
        """To the highest noun of the sentence that agrees in number, if that comes earlier."""
        nouns = [i for i in sentence if self._words[i].tag in _NOUNS]
        singular = [i for i in nouns if not self._words[i].plural]
        for index in sentence:
            form = self._words[index].form.lower()
            fitting = singular if form in _SINGULAR else nouns if form in _PLURAL else []
            if fitting and fitting[0] < index:
                self._stands_for[index] = fitting[0]
