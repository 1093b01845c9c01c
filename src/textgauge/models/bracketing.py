"""Constituency trees from a folder that `textgauge train` wrote."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Final, Protocol, cast

from textgauge.io.brackets import Tree
from textgauge.models.folder import ModelFolder
from textgauge.models.runtime import neural

#: Each kind that gives such trees, as "module:Class" in this package. The class has `read`.
KINDS: Final = {
    "treernn": "recursive.greedy:GreedyParser",
    "span-parser": "parsers.loading:SpanBracketer",
    "reranker": "parsers.loading:SpanBracketer",
}


class Bracketer(Protocol):
    def trees(self, sentences: Sequence[Sequence[str]]) -> list[Tree]:
        """For each sentence, a tree over those same words. No sentence is empty."""


def load_bracketer(folder: ModelFolder) -> Bracketer:
    neural("torch")
    kind = resolve_name(f"{__package__}.{KINDS[folder.kind]}")
    return cast(Bracketer, kind.read(folder))
