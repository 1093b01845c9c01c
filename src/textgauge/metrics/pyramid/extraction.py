"""Content units from a reference's dependency parse, after Lite3Pyramid's rule for role frames."""

from collections.abc import Iterable, Iterator
from typing import Final

from textgauge.models.syntax.trees import ROOT, Parse

_ARGUMENTS: Final = ("obj", "iobj", "obl", "nmod", "xcomp", "ccomp", "advcl", "advmod")
_SUBJECTS: Final = ("nsubj", "csubj", "expl")
_NEGATIONS: Final = ("not", "n't", "n’t", "never")
_RELATIVES: Final = ("who", "which", "that")


def extract_units(text: str, parse: Parse) -> list[str]:
    """For each predicate and each argument after it: what comes before, it, and that argument.

    A sentence that yields nothing is its own unit.
    """
    units: list[str] = []
    for root in parse.children(ROOT):
        sentence = parse.subtree(root)
        found = [unit for word in sentence for unit in _units_of(parse, word)]
        units += (_spelled(text, parse, unit) for unit in found or [set(sentence)])
    return [unit for unit in dict.fromkeys(units) if any(map(str.isalnum, unit))]


def _units_of(parse: Parse, head: int) -> Iterator[set[int]]:
    words, copulas = parse.words, parse.children(head, "cop")
    is_verb = words[head].tag == "VERB" and words[head].relation not in ("amod", "case")
    marks = [words[i].form.lower() for i in parse.children(head, "mark", "aux")]
    if not (is_verb or copulas) or "to" in marks or not (subject := _subject(parse, head)):
        return
    arguments = [i for i in parse.children(head, *_ARGUMENTS) if not _negates(parse, i)]
    if copulas:
        # What is said of the subject keeps its own modifiers: "is the mayor of Leeds".
        arguments = [i for i in arguments if i < copulas[0] or words[i].relation == "advcl"]
        apart = [*arguments, *parse.children(head, *_SUBJECTS, "mark", "cc", "punct", "parataxis")]
        apart += [i for i in parse.children(head, "conj") if _is_clause(parse, i)]
        verb = set(parse.subtree(head)) - _under(parse, apart)
    else:
        verb = {head, *_auxiliaries(parse, head), *parse.children(head, "compound")}
    before = subject | verb | _under(parse, (i for i in arguments if i < head))
    after = [i for i in arguments if i > head]
    if copulas or not after:
        yield before
    yield from (before | set(parse.subtree(i)) for i in after)


def _subject(parse: Parse, head: int) -> set[int]:
    """A predicate's own subject, that of the clause it is joined to, or the noun it describes."""
    word, own = parse.words[head], parse.children(head, *_SUBJECTS)
    while not own and word.relation == "conj" and word.head != ROOT:
        head = word.head
        word, own = parse.words[head], parse.children(head, *_SUBJECTS)
    relative = all(parse.words[i].form.lower() in _RELATIVES for i in own)
    if word.relation.startswith("acl") and word.head != ROOT and relative:
        return {word.head} | _under(
            parse, parse.children(word.head, "det", "amod", "compound", "flat", "nummod")
        )
    clauses = (clause for i in own for clause in parse.children(i, "acl", "punct"))
    return _under(parse, own) - _under(parse, clauses)


def _auxiliaries(parse: Parse, head: int) -> list[int]:
    """With its negation. In "has not sung or danced", the second verb shares those of the first."""
    word = parse.words[head]
    own = parse.children(head, "aux")
    shares = word.relation == "conj" and word.head != ROOT and not own
    own += [i for i in parse.children(head, "advmod") if _negates(parse, i)]
    if shares and not own and not parse.children(head, *_SUBJECTS):
        joined = {parse.words[i].form.lower() for i in parse.children(head, "cc")}
        if joined & {"or", "nor"}:
            first = parse.children(word.head, "aux", "advmod")
            return [i for i in first if _negates(parse, i) or parse.words[i].relation != "advmod"]
    return own


def _negates(parse: Parse, index: int) -> bool:
    return parse.words[index].form.lower() in _NEGATIONS


def _is_clause(parse: Parse, head: int) -> bool:
    return parse.words[head].tag == "VERB" or bool(parse.children(head, "cop", *_SUBJECTS))


def _under(parse: Parse, heads: Iterable[int]) -> set[int]:
    return {index for head in heads for index in parse.breadth_first(head)}


def _spelled(text: str, parse: Parse, indices: Iterable[int]) -> str:
    """The words in order, each run of neighbours as the text has it."""
    runs: list[list[int]] = []
    for index in sorted(indices):
        if runs and runs[-1][1] == index - 1:
            runs[-1][1] = index
        else:
            runs.append([index, index])
    pieces = (text[parse.words[first].start : parse.words[last].end] for first, last in runs)
    return " ".join(" ".join(pieces).split())
