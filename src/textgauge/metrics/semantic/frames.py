"""Predicate-argument frames, and how they are read off an English dependency parse."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Final, Literal

from textgauge.metrics.semantic.clauses import resolved, subjects
from textgauge.models.syntax.trees import ROOT, Parse

#: MEANT's eight classes; "did" is the predicate's.
Role = Literal["did", "who", "what", "whom", "when", "where", "why", "how"]


@dataclass(frozen=True)
class Frame:
    predicate: str
    arguments: tuple[tuple[Role, str], ...]


_TIMES: Final = frozenset(
    {"second", "minute", "hour", "day", "week", "weekend", "month", "year", "decade", "century"}
    | {"morning", "noon", "afternoon", "evening", "night", "midnight", "dawn", "time", "moment"}
    | {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday", "season"}
    | {"january", "february", "march", "april", "may", "june", "july", "august", "september"}
    | {"october", "november", "december", "spring", "summer", "autumn", "winter", "today"}
    | {"yesterday", "tomorrow", "now", "then", "soon", "later", "ago", "already", "still", "again"}
    | {"always", "often", "recently", "currently", "when", "while", "during", "before", "after"}
    | {"until", "since"}
)
_PLACES: Final = frozenset(
    {"in", "at", "on", "near", "under", "over", "above", "below", "behind", "beside", "between"}
    | {"inside", "outside", "into", "onto", "from", "through", "across", "along", "around"}
    | {"toward", "towards", "here", "there", "where", "abroad", "away"}
)
_REASONS: Final = frozenset({"because", "due", "despite", "why", "therefore"})
_MODALS: Final = frozenset(
    {"can", "could", "may", "might", "must", "shall", "should", "will", "would"}
)
# The predicate of a copula also heads its clause, whose dependents are no part of its phrase.
_OF_CLAUSE: Final = ("nsubj", "csubj", "cop", "aux", "mark", "advcl", "ccomp", "parataxis", "cc")


def frames_of(parse: Parse, text: str) -> list[Frame]:
    """One for each verb or copula that has an argument."""
    frames = []
    for index, word in enumerate(parse.words):
        if copula := parse.children(index, "cop"):
            predicate = copula[:1]
        elif word.tag in ("VERB", "AUX") and not word.relation.startswith(("aux", "cop")):
            predicate = [index, *parse.children(index, "compound:prt")]
        else:
            continue
        arguments = tuple(
            (role, filler)
            for role, words in _arguments(parse, index, copular=bool(copula))
            if (filler := _spelled(parse, words, text))
        )
        if arguments:
            frames.append(Frame(_spelled(parse, predicate, text) or word.form, arguments))
    return frames


def _arguments(parse: Parse, head: int, *, copular: bool) -> Iterator[tuple[Role, list[int]]]:
    subject: Role = "what" if _is_passive(parse, head) else "who"
    for word in subjects(parse, head):
        yield subject, _phrase(parse, word, head)
    if copular:
        yield "what", _phrase(parse, head, head)
    for child in parse.children(head, *(_OF_CLAUSE if copular else ())):
        own = parse.words[child]
        kind = own.relation.partition(":")[0]
        role: Role
        if kind == "csubj":
            role = subject
        elif own.relation == "obl:agent":
            role = "who"
        elif kind == "iobj" or (kind == "xcomp" and parse.children(head, "obj")):
            role = "whom"
        elif kind in ("obj", "ccomp", "xcomp"):
            role = "what"
        elif kind in ("obl", "advmod", "advcl"):
            role = _circumstance(parse, child)
        elif kind == "aux" and own.lemma.lower() in _MODALS:
            role = "how"
        else:
            continue
        word = resolved(parse, child)
        yield role, parse.subtree(child) if word == child else _phrase(parse, word, head)


def _is_passive(parse: Parse, verb: int) -> bool:
    if parse.children(verb, "aux:pass", "nsubj:pass", "obl:agent"):
        return True
    word = parse.words[verb]  # "a house built in 1900"
    bare = word.relation == "acl" and not parse.children(verb, "aux", "mark", "nsubj", "cop")
    return bare and not word.form.lower().endswith("ing")


def _circumstance(parse: Parse, index: int) -> Role:
    word = parse.words[index]
    marks = parse.children(index, "case", "mark", "aux")
    if word.relation == "advcl":
        marks += parse.children(index, "advmod")[:1]  # "when" and "where"
    cues = {parse.words[i].lemma.lower() for i in (index, *marks)}
    if cues & _REASONS or (word.relation == "advcl" and "to" in cues):
        return "why"
    if cues & _TIMES or (len(word.form) == 4 and word.form.isdecimal()):
        return "when"
    if cues & _PLACES:
        return "where"
    return "whom" if cues & {"to", "for"} else "how"


def _phrase(parse: Parse, head: int, predicate: int) -> list[int]:
    """A word's phrase, without the clause of the predicate whose argument it is."""
    dropped = set(parse.children(head, *_OF_CLAUSE) if parse.children(head, "cop") else ())
    above = predicate
    while above not in (ROOT, head):
        dropped.add(above)
        above = parse.words[above].head
    if above == head != predicate:  # "in the house that Jack built": the preposition is not ours
        dropped.update(parse.children(head, "case"))
    kept = (child for child in parse.children(head) if child not in dropped)
    return sorted([head, *(word for child in kept for word in parse.breadth_first(child))])


def _spelled(parse: Parse, indices: Sequence[int], text: str) -> str:
    """As in the text, but without punctuation at either end."""
    real = [i for i in indices if parse.words[i].tag != "PUNCT"]
    pieces: list[str] = []
    end = None
    for word in (parse.words[i] for i in indices if real and real[0] <= i <= real[-1]):
        if end is None or word.start >= end:  # else it shares a token with the last
            pieces += " " * (end not in (None, word.start)), text[word.start : word.end]
            end = word.end
    return "".join(pieces)
