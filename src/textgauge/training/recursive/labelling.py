"""Trains a tree network to label every node that has a label."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final, Literal, NamedTuple

import numpy as np

from textgauge.errors import InputError
from textgauge.io.content import read_content
from textgauge.io.files import digest
from textgauge.io.labelled import Example, cite, sentiment
from textgauge.io.treebanks import formalism_of
from textgauge.metrics.options import option
from textgauge.models.parsers.trained import long_text_warning
from textgauge.models.recursive.shapes import Shape, tokens_of
from textgauge.models.recursive.texts import brackets_in, example_shapes, parsed_in_pieces
from textgauge.models.runtime import neural
from textgauge.stats.correlation import Indices
from textgauge.training.classifiers.common import held_out_figures, judge
from textgauge.training.labelled import Labelled, LabelledFiles
from textgauge.training.loop import fit
from textgauge.training.recursive.common import TreeSettings, TreeTask, tree_vocabulary
from textgauge.training.result import Trained
from textgauge.training.session import Destination, session
from textgauge.training.settings import default
from textgauge.training.task import Step
from textgauge.training.vectors import StartingVectors
from textgauge.training.vocabulary import Vocabulary

if TYPE_CHECKING:
    from textgauge.models.recursive.forest import Encoded

_UNLABELLED: Final = -100  # the target that PyTorch's cross-entropy skips


@dataclass(frozen=True, kw_only=True)
class RntnSettings(TreeSettings):
    size: int = option(25, "The numbers in a node's state.", bounds=(1, 200))
    dropout: float = default("dropout", 0.1, TreeSettings)
    batch_size: int = default("batch_size", 27)
    learning_rate: float = default("learning_rate", 0.02)
    weight_decay: float = default("weight_decay", 1e-3)
    vector_rate: float = default("vector_rate", 0.5, TreeSettings)


@dataclass(frozen=True, kw_only=True)
class TreeLstmSettings(TreeSettings):
    cell: Literal["binary", "childsum"] = option(
        "binary", "For constituency trees, or for dependency trees."
    )
    dropout: float = default("dropout", 0.5, TreeSettings)


def train_rntn(files: LabelledFiles, settings: RntnSettings, destination: Destination) -> Trained:
    data = read_sentences(files, settings)
    return train_labels("rntn", "rntn", data, files, settings, destination)


def train_treelstm(
    files: LabelledFiles, settings: TreeLstmSettings, destination: Destination
) -> Trained:
    data = read_sentences(files, settings)
    return train_labels("treelstm", settings.cell, data, files, settings, destination)


def is_treebank(path: str) -> bool:
    """Whether its trees have syntax, such as NP, rather than sentiments."""
    if not Path(path).is_file():
        return False
    start = read_content(path)[:10_000].decode("utf-8-sig", "replace")
    return formalism_of(start, path) is not None and not re.match(r"\s*\(\d", start)


def read_sentences(files: LabelledFiles, settings: TreeSettings) -> Labelled:
    """Phrases stay in their trees, rather than being examples of their own."""
    if files.input_format is None and is_treebank(files.data[0]):
        raise InputError(
            f"{files.data[0]} holds parses without classes. Give trees with a sentiment from 0 to "
            "4 at each node, or labelled texts. `train treernn` learns to parse from brackets."
        )
    return replace(files, phrases=False).read(
        settings.dev_share, settings.test_share, settings.seed
    )


def train_labels(
    kind: str,
    cell: str,
    data: Labelled,
    files: LabelledFiles,
    settings: TreeSettings,
    destination: Destination,
    margin: float | None = None,
) -> Trained:
    """With a `margin`, a TreeRNN also learns to find its training trees."""
    neural("torch")
    from textgauge.models.classifiers.recursive import TreeClassifier

    parts = {"train": data.train, "dev": data.dev, "test": data.test}
    binary = cell != "childsum"
    trees = {
        part: example_shapes(own, settings.parser, binary=binary) for part, own in parts.items()
    }
    wanted = {
        part: [
            node_labels(one, shape, files.fine, files.phrases or part != "train")
            for one, shape in zip(own, trees[part], strict=True)
        ]
        for part, own in parts.items()
    }
    taught = {label for own in wanted["train"] for label in own if label}
    data, vectors = replace(data, labels=tuple(sorted(taught))), StartingVectors(settings)
    described = data.describe() | vectors.origin
    described["trees"] = digest(json.dumps([[s.nodes for s in trees["train"]], wanted]).encode())

    with session(kind, destination, settings, described, data.warnings) as job:
        job.warn(*_length_warnings([*data.train, *data.dev, *data.test], settings.parser, binary))
        known = tree_vocabulary(vectors, trees, settings, job)
        heads = {"labels": data.labels, "brackets": margin is not None}
        config = settings.config(cell, known, destination) | heads
        model = TreeClassifier(os.fspath(destination.folder), config)
        numbers: dict[str | None, int] = {label: i for i, label in enumerate(data.labels)}
        examples = {
            part: [
                _Example(model.encode(shape), [numbers.get(label, _UNLABELLED) for label in labels])
                for shape, labels in zip(trees[part], wanted[part], strict=True)
            ]
            for part in parts
        }
        task = _Labelling(config, known, settings, examples["train"], examples["dev"], margin)
        fit(task, settings, job)
        judged = judge(model.load(weights := task.weights()), data, job)
        for row in judged["results"]:
            if any(one.tree for one in parts[row["split"]]):
                row["all_nodes"] = _figures(model.network, examples[row["split"]])["all_nodes"]
        judged["notes"] += vectors.notes(known)
        return job.finish(config, weights, **judged)


def _length_warnings(examples: Sequence[Example], parser: str, binary: bool) -> list[str]:
    parsed = [one for one in examples if not (binary and (one.tree or brackets_in(one.text)))]
    long = parsed_in_pieces((one.text for one in parsed), parser) if parsed else set()
    return [long_text_warning(cite([one for one in parsed if one.text in long]))] if long else []


def node_labels(example: Example, shape: Shape, fine: bool, phrases: bool) -> list[str | None]:
    """A node has the label of the example's phrase that covers the same text, if there is one."""
    labels = {}
    if phrases and (tree := example.tree):
        tokens = tokens_of(tree)
        for node in tree.nodes:
            labels[tokens[node.start].start, tokens[node.end - 1].end] = sentiment(node.label, fine)
    return [*map(labels.get, shape.offsets()[:-1]), example.label]


class _Example(NamedTuple):
    tree: "Encoded"
    targets: list[int]


class _Labelling(TreeTask):
    """A tree's loss is the sum of its nodes' cross-entropies."""

    #: The roots' accuracy, with ties broken by their loss.
    measure = "merit"

    def __init__(
        self,
        config: Mapping[str, Any],
        known: Vocabulary,
        settings: TreeSettings,
        train: Sequence[_Example],
        dev: Sequence[_Example],
        margin: float | None,
    ) -> None:
        super().__init__(config, known, settings, len(train))
        self.train, self.dev, self.margin = train, dev, margin

    def loss(self, batch: Indices, step: Step) -> Any:
        from textgauge.models.recursive.greedy import parsing_loss

        network, trees = self.network, [self.train[i].tree for i in batch]
        targets = [target for i in batch for target in self.train[i].targets]
        states, _ = network(trees)
        loss = self.torch.nn.functional.cross_entropy(
            network.label(network.dropout(states)),
            self.torch.tensor(targets, device=self.device),
            reduction="sum",
        )
        if self.margin is not None:
            loss = loss + parsing_loss(network, trees, self.margin)
        return loss / len(batch)

    def evaluate(self) -> dict[str, float]:
        return _figures(self.network, self.dev) if self.dev else {}


def _figures(network: Any, examples: Sequence[_Example]) -> dict[str, float]:
    from textgauge.models.recursive.model import in_parts

    torch = neural("torch")
    parts = in_parts([one.tree for one in examples])
    logits = torch.cat([network.label(network(part)[0]) for part in parts]).cpu()
    targets = torch.tensor([target for one in examples for target in one.targets])
    roots = np.cumsum([len(one.targets) for one in examples]) - 1
    right = (logits.argmax(dim=1) == targets)[targets != _UNLABELLED]
    at_roots = held_out_figures(logits[roots], targets[roots])
    return at_roots | {"all_nodes": right.double().mean().item()}
