"""The trees that a parser found."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any, Final

from textgauge.errors import counted
from textgauge.io.conllu import Sentence
from textgauge.io.treebanks import Parsed, write_parsed
from textgauge.models.parsers.trained import Ranked, TrainedParser
from textgauge.results import JSON_FORMAT, Column, Table

#: These start the comments that number the trees of a list in CoNLL-U.
RANK: Final = "# rank = "
SCORE: Final = "# score = "


@dataclass(frozen=True, eq=False, repr=False)
class Parses:
    _parser: TrainedParser
    #: For each sentence, its line in the input and its trees. An empty line has none.
    _sentences: list[tuple[int, Ranked]]
    #: Whether lists of trees were asked for.
    _ranked: bool
    _scores: list[dict[str, Any]] | None
    warnings: list[str]

    @cached_property
    def trees(self) -> list[str]:
        """For each text, its sentences as CoNLL-U, or as a bracketed tree on each line."""
        lines = groupby(self._sentences, key=itemgetter(0))
        return ["".join(self._written(own for _, own in line)) for _, line in lines]

    def __repr__(self) -> str:
        return f"Parses({counted(len(self.trees), 'text')}, by {self._parser.name})"

    def _written(self, sentences: Iterable[Ranked]) -> Iterator[str]:
        for own in sentences:
            for rank, (score, tree) in enumerate(own, start=1):
                if self._ranked and isinstance(tree, Sentence):
                    notes = (f"{RANK}{rank}", f"{SCORE}{score:.4f}")
                    yield write_parsed(replace(tree, comments=(*tree.comments, *notes)))
                else:
                    yield (f"{score:.4f}\t" if self._ranked else "") + write_parsed(tree)
            if self._parser.formalism == "constituency" and (self._ranked or not own):
                yield "\n"

    def to_dict(self) -> dict[str, Any]:
        parser = self._parser
        about = {"model": parser.name, "revision": parser.revision, "formalism": parser.formalism}
        sentences = [
            {"line": line, "parses": [{"score": score, **_plain(tree)} for score, tree in own]}
            for line, own in self._sentences
        ]
        found = {"scores": self._scores, "warnings": self.warnings, "sentences": sentences}
        return {"format": JSON_FORMAT, **about, **found}


def tables_of(found: Parses) -> Sequence[Table]:
    assert found._scores is not None
    columns = [Column(name, 2) for name in found._scores[0]]
    return [Table(columns, [list(row.values()) for row in found._scores])]


def _plain(tree: Parsed) -> dict[str, Any]:
    if not isinstance(tree, Sentence):
        spans = [{"label": n.label, "start": n.start, "end": n.end} for n in tree.nodes]
        return {"words": tree.words, "tree": write_parsed(tree).strip(), "nodes": spans}
    words = [row._asdict() | {"id": int(row.id), "head": int(row.head)} for row in tree.nodes]
    return {"words": words, "conllu": write_parsed(tree)}
