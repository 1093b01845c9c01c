"""Trains a TreeRNN to parse, to label, or both."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from textgauge.errors import InputError
from textgauge.io.brackets import Tree
from textgauge.io.labelled import cite
from textgauge.io.treebanks import phrases_of, tags_of, tree_of
from textgauge.metrics.options import option
from textgauge.models.parsers.scoring import score_parses
from textgauge.models.recursive.shapes import from_brackets
from textgauge.models.runtime import neural
from textgauge.stats.correlation import Indices
from textgauge.training.labelled import LabelledFiles
from textgauge.training.loop import fit
from textgauge.training.parsers.treebank import TreebankFiles
from textgauge.training.recursive.common import TreeSettings, TreeTask, tree_vocabulary
from textgauge.training.recursive.labelling import is_treebank, read_sentences, train_labels
from textgauge.training.result import Trained
from textgauge.training.session import Destination, session
from textgauge.training.settings import MANY, default
from textgauge.training.task import Step
from textgauge.training.vectors import StartingVectors
from textgauge.training.vocabulary import Vocabulary

if TYPE_CHECKING:
    from textgauge.models.recursive.forest import Encoded


@dataclass(frozen=True, kw_only=True)
class TreeRnnSettings(TreeSettings):
    learn: Literal["labels", "brackets", "both"] | None = option(
        None, "To classify, to parse, or both. By default, all that the data has."
    )
    margin: float = option(0.05, "What a wrong phrase must lose by.", bounds=(0, MANY))
    size: int = default("size", 100, TreeSettings)
    learning_rate: float = default("learning_rate", 0.01)
    vector_rate: float = default("vector_rate", 1.0, TreeSettings)


def train_treernn(
    files: LabelledFiles, settings: TreeRnnSettings, destination: Destination
) -> Trained:
    if settings.learn == "brackets" or (settings.learn is None and is_treebank(files.data[0])):
        return _train_parser(files, settings, destination)
    data = read_sentences(files, settings)
    bare = [one for one in data.train if one.tree is None]
    if bare and settings.learn == "both":
        raise InputError(
            f"--learn both needs trees, and {cite(bare)} came without. Give --learn labels."
        )
    margin = None if bare or settings.learn == "labels" else settings.margin
    return train_labels("treernn", "treernn", data, files, settings, destination, margin)


def _train_parser(
    files: LabelledFiles, settings: TreeRnnSettings, destination: Destination
) -> Trained:
    neural("torch")
    from textgauge.models.recursive.greedy import GreedyParser

    if settings.test_share:
        raise InputError("A parser takes no --test-share. Give the trees that judge it as --test.")
    treebank = TreebankFiles(files.data, files.dev, files.test)
    data = treebank.read("constituency", settings.dev_share, settings.seed)
    vectors = StartingVectors(settings)
    parts: dict[str, list[Any]] = {"train": data.train, "dev": data.dev, "test": data.test}
    described = data.describe() | vectors.origin

    with session("treernn", destination, settings, described, data.warnings) as job:
        shapes = {part: list(map(from_brackets, trees)) for part, trees in parts.items()}
        known = tree_vocabulary(vectors, shapes, settings, job)
        config = settings.config("treernn", known, destination) | {"labels": [], "brackets": True}
        model = GreedyParser(os.fspath(destination.folder), config)
        gold = {part: list(map(model.encode, own)) for part, own in shapes.items()}
        task = _Parsing(config, known, settings, gold, parts["dev"])
        fit(task, settings, job)
        network = model.load(weights := task.weights()).network
        results = [
            {"split": part, "rows": len(trees), **_figures(network, gold[part], trees)}
            for part, trees in parts.items()
            if trees and part != "train"
        ]
        notes = [
            "Brackets are unlabelled. Its trees are binary, so they have spare brackets wherever a "
            "treebank's node has over two children. binarised_f1 is against binarised trees.",
            *vectors.notes(known),
        ]
        return job.finish(config, weights, results, notes=notes, seen=data.seen())


def _figures(network: Any, gold: Sequence["Encoded"], trees: Sequence[Tree]) -> dict[str, float]:
    from textgauge.models.recursive.greedy import Search, phrases

    found = [phrases(tree.shape) for tree in map(Search(network).best, gold)]
    given = [{(start, end) for _, start, end in phrases_of(t) if end - start > 1} for t in trees]

    def unlabelled(spans: Sequence[set[tuple[int, int]]]) -> list[Tree]:
        pairs = zip(trees, spans, strict=True)
        return [tree_of(t.words, tags_of(t), [("X", *span) for span in own]) for t, own in pairs]

    scores = score_parses(unlabelled(given), unlabelled(found))
    binarised = score_parses(unlabelled([phrases(tree.shape) for tree in gold]), unlabelled(found))
    figures = {name: scores[name] for name in ("precision", "recall", "f1")}
    return figures | {"binarised_f1": binarised["f1"]}


class _Parsing(TreeTask):
    measure = "binarised_f1"

    def __init__(
        self,
        config: Mapping[str, Any],
        known: Vocabulary,
        settings: TreeRnnSettings,
        gold: Mapping[str, Sequence["Encoded"]],
        dev: Sequence[Tree],
    ) -> None:
        super().__init__(config, known, settings, len(gold["train"]))
        self.gold, self.dev, self.margin = gold, dev, settings.margin

    def loss(self, batch: Indices, step: Step) -> Any:
        from textgauge.models.recursive.greedy import parsing_loss

        trees = [self.gold["train"][i] for i in batch]
        return parsing_loss(self.network, trees, self.margin) / len(batch)

    def evaluate(self) -> dict[str, float]:
        return _figures(self.network, self.gold["dev"], self.dev) if self.dev else {}
