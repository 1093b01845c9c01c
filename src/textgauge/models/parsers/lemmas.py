"""Lemmas from a word and its tag: by the longest ending that was met with that tag."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Final

from textgauge.io.conllu import Row

_LONGEST: Final = 5

#: Whether to lower the case, how many letters to cut off, and what to add.
Rule = tuple[bool, int, str]


def learn_lemmas(rows: Iterable[Row]) -> dict[str, Rule]:
    """The commonest rule of each ending and whole word, unless a shorter ending has the same."""
    votes: defaultdict[str, Counter[Rule]] = defaultdict(Counter)
    kinds = Counter((_tag(row), row.form, row.lemma) for row in rows if row.lemma != "_")
    for (tag, form, lemma), count in kinds.items():
        lower = lemma == lemma.lower() and (form != form.lower() or not tag.startswith("PROPN"))
        stem = form.lower() if lower else form
        shared = next(n for n in range(len(lemma), -1, -1) if stem.startswith(lemma[:n]))
        rule = (lower, len(stem) - shared, lemma[shared:])
        whole, *endings = _keys(tag, form)
        votes[whole][rule] += count
        for key in endings:  # each word votes once, since new words are like the rare ones
            if rule[1] <= len(key) - len(tag) - 1:
                votes[key][rule] += 1
    rules: dict[str, Rule] = {}
    for key in sorted(votes, key=lambda key: (key.partition("\t")[2].startswith("\t"), len(key))):
        tag, _, ending = key.partition("\t")
        rule = votes[key].most_common(1)[0][0]
        if rule != _rule(rules, tag, ending.removeprefix("\t")):
            rules[key] = rule
    return rules


def lemma_of(rules: Mapping[str, Rule], row: Row) -> str:
    """_ if the treebank had no lemmas."""
    if not rules:
        return "_"
    lower, cut, added = _rule(rules, _tag(row), row.form)
    stem = row.form.lower() if lower else row.form
    return (stem[: len(stem) - cut] + added).strip() or row.form


def _rule(rules: Mapping[str, Rule], tag: str, form: str) -> Rule:
    return next((rules[key] for key in _keys(tag, form) if key in rules), (False, 0, ""))


def _tag(row: Row) -> str:
    return f"{row.upos} {row.feats if row.xpos == '_' else row.xpos}"


def _keys(tag: str, form: str) -> Iterator[str]:
    """The whole word, then its endings from the longest to the empty one."""
    yield f"{tag}\t\t{form}"
    lower = form.lower()
    for start in range(max(0, len(lower) - _LONGEST), len(lower) + 1):
        yield f"{tag}\t{lower[start:]}"
