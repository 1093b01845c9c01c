"""Scores parses against gold trees over the same words, from 0 to 100."""

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate
from typing import Final

from textgauge.errors import counted
from textgauge.io.brackets import Tree
from textgauge.io.conllu import Sentence
from textgauge.io.treebanks import Parsed, phrases_of, tags_of

# The parameters of evalb's COLLINS.prm.
_PUNCTUATION: Final = frozenset({",", ":", "``", "''", "."})
_SAME: Final = {"PRT": "ADVP"}

#: The figure by which parsers of each formalism are compared.
MEASURES: Final = {"dependency": "las", "constituency": "f1"}


def score_parses(gold: Iterable[Parsed], found: Iterable[Parsed]) -> dict[str, float]:
    """UAS and LAS as in the CoNLL 2018 shared task, or labelled brackets as evalb counts them."""
    total = Counter[str]()
    for right, own in zip(gold, found, strict=True):
        total.update(_matches(right, own))

    def share(part: float, whole: float) -> float:
        return 100 * part / whole if whole else float("nan")

    if "las" in total:
        names = ["uas", "las", *(name for name in ("upos", "lemmas") if total[f"gold {name}"])]
        return {name: share(total[name], total["words"]) for name in names}
    return {
        "precision": share(total["shared"], total["found"]),
        "recall": share(total["shared"], total["gold"]),
        "f1": share(2 * total["shared"], total["found"] + total["gold"]),
        "tags": share(total["tags"], total["words"]),
    }


def unlabelled(gold: Iterable[Parsed]) -> list[str]:
    """A warning if LAS rests on gold arcs that have no relation."""
    rows = (row for tree in gold if isinstance(tree, Sentence) for row in tree.nodes)
    bare = sum(row.deprel == "_" for row in rows)
    said = f"The gold trees have {counted(bare, 'word')} with _ for a relation. Use UAS, not LAS."
    return [said] if bare else []


def errors(gold: Parsed, found: Parsed) -> int:
    """Wrong arcs, or brackets that are missing or spare."""
    own = _matches(gold, found)
    if "las" in own:
        return own["words"] - own["las"]
    return own["gold"] + own["found"] - 2 * own["shared"]


def closest(gold: Parsed, ranked: Iterable[tuple[float, Parsed]]) -> Parsed:
    """The tree that a perfect reranker would choose."""
    return min((tree for _, tree in ranked), key=lambda tree: errors(gold, tree))


def _matches(gold: Parsed, found: Parsed) -> dict[str, int]:
    if isinstance(gold, Sentence) and isinstance(found, Sentence):
        return _arcs(gold, found)
    assert isinstance(gold, Tree)
    assert isinstance(found, Tree)
    return _brackets(gold, found)


def _arcs(gold: Sentence, found: Sentence) -> dict[str, int]:
    """Punctuation counts, and the subtype of a relation does not."""
    pairs = list(zip(gold.nodes, found.nodes, strict=True))
    attached = [(a.deprel, b.deprel) for a, b in pairs if int(a.head) == int(b.head)]
    return {
        "words": len(pairs),
        "uas": len(attached),
        "las": sum(a.partition(":")[0] == b.partition(":")[0] for a, b in attached),
        "upos": sum(a.upos == b.upos for a, b in pairs),
        "lemmas": sum(a.lemma in ("_", b.lemma) for a, b in pairs),
        "gold upos": sum(a.upos != "_" for a, _ in pairs),
        "gold lemmas": sum(a.lemma != "_" for a, _ in pairs),
    }


def _brackets(gold: Tree, found: Tree) -> dict[str, int]:
    """The gold tags say what is punctuation, so that a wrong tag never voids a sentence."""
    kept = [tag not in _PUNCTUATION for tag in tags_of(gold)]
    place = [0, *accumulate(kept)]
    right, own = (
        Counter(
            (_SAME.get(label, label), place[start], place[end])
            for label, start, end in phrases_of(tree)
            if place[start] < place[end] and label != "TOP"
        )
        for tree in (gold, found)
    )
    tags = zip(kept, tags_of(gold), tags_of(found), strict=True)
    return {
        "words": place[-1],
        "gold": right.total(),
        "found": own.total(),
        "shared": (right & own).total(),
        "tags": sum(counts and a == b for counts, a, b in tags),
    }
