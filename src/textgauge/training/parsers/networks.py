"""Trains the shift-reduce, biaffine and span parsers."""

import os
from collections import Counter
from dataclasses import fields
from typing import Any, cast

import numpy as np

from textgauge.errors import counted
from textgauge.io.brackets import Tree
from textgauge.io.conllu import Sentence
from textgauge.io.treebanks import Parsed, tags_of
from textgauge.models.parsers.lemmas import learn_lemmas
from textgauge.models.parsers.lexicon import common_features
from textgauge.models.parsers.loading import NETWORKS, as_parser, build_network
from textgauge.models.parsers.scoring import MEASURES, score_parses
from textgauge.models.parsers.tokens import learn_tokens
from textgauge.models.parsers.trained import LONGEST, TrainedParser, length_warnings
from textgauge.models.parsers.transitions import is_projective
from textgauge.models.runtime import neural
from textgauge.stats.correlation import Indices
from textgauge.training.loop import fit
from textgauge.training.parsers.settings import (
    BiaffineSettings,
    ParserSettings,
    ShiftReduceSettings,
    SpanSettings,
    TreebankSettings,
)
from textgauge.training.parsers.treebank import Treebank, TreebankFiles
from textgauge.training.parsers.vectors import fixed_vectors
from textgauge.training.result import Trained
from textgauge.training.session import Destination, session
from textgauge.training.settings import LoopSettings
from textgauge.training.task import Step, Task, shuffled_batches, weights_of


def train_biaffine(
    files: TreebankFiles, settings: BiaffineSettings, destination: Destination
) -> Trained:
    return _train("biaffine", files, settings, destination, projective=settings.loss == "crf")


def train_shift_reduce(
    files: TreebankFiles, settings: ShiftReduceSettings, destination: Destination
) -> Trained:
    return _train("shift-reduce", files, settings, destination, projective=True)


def train_span_parser(
    files: TreebankFiles, settings: SpanSettings, destination: Destination
) -> Trained:
    return _train("span-parser", files, settings, destination, projective=True)


def _train(
    kind: str,
    files: TreebankFiles,
    settings: ParserSettings,
    destination: Destination,
    projective: bool,
) -> Trained:
    neural("torch")
    formalism = NETWORKS[kind][1]
    data = files.read(formalism, settings.dev_share, settings.seed)
    data.leave_out(lambda tree: len(tree.words) > LONGEST, f"longer than {LONGEST} words")
    card: dict[str, int] = {}
    config = _dependencies(data, projective, card) if formalism == "dependency" else _phrases(data)
    words = [word for tree in data.train for word in tree.words]
    vectors = fixed_vectors(words, settings)
    shared = {one.name for one in fields(TreebankSettings)} | {"vectors", "model", "extra_words"}
    config |= {name: value for name, value in settings.recipe().items() if name not in shared}
    config |= {
        "features": common_features([*words, *["<s>", "</s>"] * (len(data.train) + 1)]),
        "vector_words": vectors.words,
        "vector_size": vectors.table.shape[1],
        "tokens": learn_tokens(data.train),
    }
    described = data.describe() | vectors.origin
    with session(kind, destination, settings, described, data.warnings) as job:
        job.warn(*vectors.warnings)
        task = _Parsing(kind, config, vectors.table, data, settings)
        fit(task, settings, job)
        parser = as_parser(os.fspath(destination.folder), kind, config, task.network)
        job.warn(*length_warnings([*data.dev, *data.test]))
        results = [
            {"split": part, "sentences": len(gold), **_scores(parser, gold, settings.threads)}
            for part, gold in (("dev", data.dev), ("test", data.test))
            if gold
        ]
        weights, notes = weights_of(task.network), _notes(data, card)
        return job.finish(config, weights, results, notes=notes, seen=data.seen(), card=card)


def _scores(parser: TrainedParser, gold: list[Parsed], threads: int | None) -> dict[str, float]:
    return score_parses(gold, parser.parse([tree.words for tree in gold], threads))


def _notes(data: Treebank, card: dict[str, int]) -> list[str]:
    if data.dev or data.test:
        notes = ["The words are the treebank's own, and the tags are predicted."]
    else:
        notes = ["No sentence was held out, so the accuracy is not known."]
    if data.dev:
        notes.append("The dev sentences chose the epoch, so their figures are a little too good.")
    if card:
        notes.append(f"Non-projective training sentences: {card['non_projective']:,}.")
    return notes


def _dependencies(data: Treebank, projective: bool, card: dict[str, int]) -> dict[str, Any]:
    from textgauge.models.parsers.dependency import joint_tags

    data.leave_out(lambda one: one.heads.count(0) > 1, "a tree with several roots")
    crossing = [one for one in cast(list[Sentence], data.train) if not is_projective(one.heads)]
    card["non_projective"] = len(crossing)
    if projective:
        identities = set(map(id, crossing))
        data.leave_out(lambda one: id(one) in identities, "non-projective")
    sentences = cast(list[Sentence], data.train)
    rows = [row for one in sentences for row in one.nodes]
    if bare := sum(row.deprel == "_" for row in rows):
        data.warn(f"The training data has {counted(bare, 'word')} with _ for a relation.")
    root = Counter(row.deprel for row in rows if not int(row.head)).most_common(1)[0][0]
    return {
        "tags": sorted({tag for one in sentences for tag in joint_tags(one)}),
        "labels": [root, *sorted({row.deprel for row in rows if int(row.head)} or {"dep"})],
        "lemmas": learn_lemmas(rows),
    }


def _phrases(data: Treebank) -> dict[str, Any]:
    from textgauge.models.parsers.span_parser import chains

    data.leave_out(lambda tree: not tree.root.children, "a tagged word without a phrase")
    trees = cast(list[Tree], data.train)
    return {
        "tags": sorted({tag for tree in trees for tag in tags_of(tree)}),
        "labels": ["", *sorted({label for tree in trees for label in chains(tree).values()})],
    }


class _Parsing(Task[Indices]):
    higher_is_better = True

    def __init__(
        self,
        kind: str,
        config: dict[str, Any],
        vectors: Any,
        data: Treebank,
        settings: LoopSettings,
    ) -> None:
        self.kind, self.config, self.vectors = kind, config, vectors
        self.data, self.settings = data, settings
        self.measure = MEASURES[NETWORKS[kind][1]]
        self.lengths = [len(tree.words) for tree in data.train]
        #: Every word weighs the same, whether its batch has long sentences or short ones.
        self.words = float(np.mean(self.lengths)) * min(settings.batch_size, len(self.lengths))

    def build(self) -> Any:
        network = build_network(self.kind, self.config)
        network.vectors.copy_(network.tensor(self.vectors))
        return network

    def optimizer(self, settings: LoopSettings) -> Any:
        optimizer = super().optimizer(settings)
        if settings.optimizer in ("adam", "adamw"):
            for group in optimizer.param_groups:
                group.update(betas=(0.9, 0.95), fused=self.device == "cpu")
        return optimizer

    def batches(self, epoch: int, random: np.random.Generator) -> list[Indices]:
        return shuffled_batches(len(self.lengths), self.settings.batch_size, random, self.lengths)

    def loss(self, batch: Indices, step: Step) -> Any:
        """A few long sentences are run apart, so that the rest are not padded to their length."""
        trees = sorted((self.data.train[i] for i in batch), key=lambda tree: -len(tree.words))
        parts: list[list[Parsed]] = []
        for tree in trees:
            if not parts or len(parts[-1][0].words) > 1.3 * len(tree.words) + 10:
                parts.append([])
            parts[-1].append(tree)
        return sum(map(self.network.loss, parts)) / self.words

    def evaluate(self) -> dict[str, float]:
        if not (gold := self.data.dev):
            return {}
        parser = as_parser("", self.kind, self.config, self.network)
        return _scores(parser, gold, self.settings.threads)
