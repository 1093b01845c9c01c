"""What a basic dependency tree leaves implicit: shared subjects and what conjuncts inherit."""

from typing import Final

from textgauge.models.syntax.trees import ROOT, Parse

_RELATIVES: Final = frozenset({"who", "whom", "which", "that"})


def conjuncts(parse: Parse, word: int) -> list[int]:
    """A word and those that are joined to it by "and", "or" or a comma."""
    found = [word]
    for index in found:
        found += parse.children(index, "conj")
    return found


def resolved(parse: Parse, word: int) -> int:
    """The noun that a relative pronoun stands for; any other word is itself."""
    own = parse.words[word]
    if own.head != ROOT and own.form.lower() in _RELATIVES:
        clause = parse.words[own.head]
        if clause.relation == "acl:relcl" and clause.head != ROOT:
            return clause.head
    return word


def subjects(parse: Parse, predicate: int) -> list[int]:
    """A predicate's own subjects, or else those that it shares with the clause or noun above it."""
    while True:
        word = parse.words[predicate]
        if own := parse.children(predicate, "nsubj"):
            return [resolved(parse, subject) for subject in own]
        if word.head == ROOT:
            return []
        kind = word.relation.partition(":")[0]
        if kind == "acl":
            return [word.head]
        if kind == "xcomp" and (objects := parse.children(word.head, "obj")):
            return objects  # "She asked him to leave"
        if kind not in ("conj", "xcomp", "advcl"):
            return []
        predicate = word.head
