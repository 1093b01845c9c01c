"""SPICE (Anderson et al. 2016), on scene graphs from any dependency parser or ready-made."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Final, Literal

import numpy as np

from textgauge.corpus import Corpus
from textgauge.errors import InputError, quoted
from textgauge.explanation import Explanation
from textgauge.metrics.base import Array, Details, Metric
from textgauge.metrics.measures import mean_measure, mean_measures
from textgauge.metrics.options import option
from textgauge.metrics.semantic.parsed import is_foreign, length_warnings, parser_option
from textgauge.metrics.semantic.scene_categories import CATEGORIES, categories_of
from textgauge.metrics.semantic.scene_graphs import Fact, SceneGraph
from textgauge.metrics.semantic.scene_notation import read_graph
from textgauge.metrics.semantic.scene_rules import scene_facts
from textgauge.models.syntax.parsing import find_parser, parse_texts
from textgauge.text.languages import require_english

Side = Literal["outputs", "references"]

# The columns after (precision, recall, F, 1). Each category has two: its F, and whether the
# references have it.
_OUTPUT_TUPLES, _REFERENCE_TUPLES, _CATEGORIES = range(4, 7)
_SIDES: Final[tuple[Side, ...]] = ("outputs", "references")


@dataclass(frozen=True, kw_only=True)
class Spice(Metric):
    """F1 of the objects, attributes and relations that an output shares with its references.

    The corpus score is the mean over segments. The parser is not the Java original's, so the
    scores are close to its scores but not equal.
    """

    chunk_characters = 200_000
    itemizes = True

    parser: str = parser_option()
    graphs: Literal["outputs", "references", "both"] | None = option(
        None, "The texts that are ready-made scene graphs, in FACTUAL's notation or JSON."
    )

    @classmethod
    def defaults(cls, name: str, language: str | None) -> Mapping[str, object]:
        require_english(name, language)
        return {}

    def resource_digest(self) -> str | None:
        return None if self.graphs == "both" else find_parser(self.parser).revision

    def check_inputs(self, corpus: Corpus) -> None:
        super().check_inputs(corpus)
        for side in filter(self._is_ready_made, _SIDES):
            for name, segment, text in _located(corpus, side):
                self._read(text, f"{name}, {corpus.cite([segment])}")

    def facts(self, corpus: Corpus, side: Side) -> dict[str, list[Fact]]:
        """The facts of each distinct output, or of each distinct reference."""
        texts = dict.fromkeys(text for _, _, text in _located(corpus, side))
        if self._is_ready_made(side):
            return {text: self._read(text, f"one of the {side}") for text in texts}
        return {text: scene_facts(parse) for text, parse in parse_texts(self.parser, texts).items()}

    def statistics(self, corpus: Corpus, threads: int) -> Array:
        assert corpus.references is not None
        said, wanted = self.facts(corpus, "outputs"), self.facts(corpus, "references")
        output_graph = cache(lambda text: SceneGraph(said[text]))
        merged = cache(lambda texts: SceneGraph(chain.from_iterable(wanted[t] for t in texts)))
        graphs = list(map(merged, corpus.references))
        return np.array(
            [
                [row_of(output_graph(text), graph) for text, graph in zip(own, graphs, strict=True)]
                for own in corpus.systems.values()
            ]
        )

    def from_totals(self, totals: Array) -> Array:
        return mean_measure(totals, "f")

    def details(self, totals: Array) -> Details:
        """A sub-score is a mean over the segments whose references have such a tuple, if any do."""
        found = mean_measures(totals)
        pairs = totals[_CATEGORIES:].reshape(-1, 2).tolist()
        for category, (total, segments) in zip(CATEGORIES, pairs, strict=True):
            if segments:
                found[category] = 100 * total / segments
        return found

    def explain(self, corpus: Corpus, threads: int) -> list[Explanation]:
        from textgauge.metrics.explaining.spice import explain_spice

        return explain_spice(self, corpus)

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        for side in _SIDES:
            texts = (text for _, _, text in _located(corpus, side))
            if not self._is_ready_made(side) and any(map(_looks_like_graph, texts)):
                yield (
                    f"{self.name}: some of the {side} look like scene graphs, but were parsed as "
                    "English. Say which are graphs: spice:graphs=outputs, references or both."
                )
        if parsed := [side for side in _SIDES if not self._is_ready_made(side)]:
            texts = (text for side in parsed for _, _, text in _located(corpus, side))
            yield from length_warnings(self.name, self.parser, corpus, texts)
        if not self._is_ready_made("references") and is_foreign(corpus):
            yield (
                f"{self.name}: the references do not look like English sentences, which are all "
                "that its rules and synonyms fit. Consider chrf."
            )
        if (bare := np.flatnonzero(statistics[0, :, _REFERENCE_TUPLES] == 0)).size:
            yield (
                f"{self.name}: no object was found in the references of {corpus.cite(bare)}, so "
                "any output has a SPICE of 0 there. Check that they describe a scene."
            )
        for (name, outputs), rows in zip(corpus.systems.items(), statistics, strict=True):
            bare = np.flatnonzero(rows[:, _OUTPUT_TUPLES] == 0)
            if written := [int(i) for i in bare if outputs[i].strip()]:
                yield (
                    f"{self.name}: no object was found in the output of {name} for "
                    f"{corpus.cite(written)}, so SPICE is 0 there. Check whether the text or its "
                    "parse is at fault."
                )

    def _is_ready_made(self, side: Side) -> bool:
        return self.graphs in (side, "both")

    def _read(self, text: str, place: str) -> list[Fact]:
        facts = read_graph(text)
        if facts is None:
            raise InputError(
                f"{self.name}: {place}: {quoted(text)} is not a scene graph, as graphs="
                f"{self.graphs} says. Write ( dog , is , wet ) , ( dog , on , rug ), or in JSON "
                '[["dog", "wet"], ["dog", "on", "rug"]].'
            )
        return facts


def row_of(output: SceneGraph, references: SceneGraph) -> list[float]:
    hits = [any(references.matching(one)) for one in output.tuples]
    ours, theirs = (list(map(categories_of, graph.tuples)) for graph in (output, references))
    row = [*_measures(hits, len(theirs)), 1, len(ours), len(theirs)]
    for category in CATEGORIES:
        count = sum(category in own for own in theirs)
        # Both sides are filtered: a colour that matches some other attribute earns nothing here.
        hits = [
            any(category in categories_of(other) for other in references.matching(one))
            for one, own in zip(output.tuples, ours, strict=True)
            if category in own
        ]
        row += _measures(hits, count)[2], count > 0
    return row


def _measures(hits: Sequence[bool], wanted: int) -> tuple[float, float, float]:
    if not any(hits):
        return 0, 0, 0
    # Two tuples may match the same one, which would otherwise take recall past 1.
    precision, recall = sum(hits) / len(hits), min(sum(hits) / wanted, 1)
    return precision, recall, 2 * precision * recall / (precision + recall)


def _located(corpus: Corpus, side: Side) -> Iterator[tuple[str, int, str]]:
    """Each text of one side, after the name of its column and its segment."""
    assert corpus.references is not None
    if side == "references":
        return ((side, i, text) for i, group in enumerate(corpus.references) for text in group)
    return ((n, i, text) for n, texts in corpus.systems.items() for i, text in enumerate(texts))


def _looks_like_graph(text: str) -> bool:
    return text.lstrip().startswith(("(", "[")) and "," in text and bool(read_graph(text))
