"""The tree networks as classifiers of text."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray

from textgauge.errors import InputError
from textgauge.io.labelled import Example
from textgauge.models.classifiers.base import Classifier, Phrase, Predictions
from textgauge.models.folder import ModelFolder
from textgauge.models.parsers.trained import long_text_warning
from textgauge.models.recursive.forest import Encoded
from textgauge.models.recursive.model import TreeModel, in_parts, mostly_unknown
from textgauge.models.recursive.shapes import Branch
from textgauge.models.recursive.texts import (
    brackets_in,
    example_shapes,
    parsed_in_pieces,
    shapes_of,
)
from textgauge.models.runtime import inference


class TreeClassifier(TreeModel, Classifier):
    limit = "words"  # it reads them all
    parser: str

    def __init__(self, name: str, config: Mapping[str, Any]) -> None:
        super().__init__(name, config)
        self.labels, self.parser = tuple(config["labels"]), config["parser"]
        self._binary: bool = config["cell"] != "childsum"

    @classmethod
    def read(cls, folder: ModelFolder) -> Self:
        if not folder.config.get("labels"):
            raise InputError(
                f"The model {folder.name} has learnt to parse only, and has no labels. Use it with "
                "`textgauge parse`, or train it on labelled trees with --learn both."
            )
        return super().read(folder)

    def wording(self, text: str) -> str:
        return tree.text(tree.root) if (tree := brackets_in(text)) else text

    def reading_cautions(self, texts: Sequence[str], cite: Callable[[Any], str]) -> Iterator[str]:
        wordings = list(map(self.wording, texts))
        trees = [i for i, text in enumerate(texts) if wordings[i] != text]
        # Prose such as "(2 stars)" cannot be told from a tree, but by its company.
        if 0 < len(trees) < sum(bool(text.strip()) for text in texts):
            yield (
                f"The brackets of {cite(trees)} were read as a tree, and the word after each "
                "opening one as a label. If that is prose, write a space after its first bracket."
            )
        unparsed = set(trees if self._binary else ())
        parsed = {i: text for i, text in enumerate(wordings) if i not in unparsed}
        if parsed and (long := parsed_in_pieces(parsed.values(), self.parser)):
            yield long_text_warning(cite([i for i, text in parsed.items() if text in long]))

    def predict(self, texts: Sequence[str], threads: int) -> Predictions:
        return self._predict(self._trees(texts))

    def predict_examples(self, examples: Sequence[Example], threads: int) -> Predictions:
        found = example_shapes(examples, self.parser, binary=self._binary)
        return self._predict(list(map(self.encode, found)))

    def phrases(self, text: str) -> list[Phrase]:
        if not text.strip():
            return []
        (tree,) = self._trees([text])
        with inference(1):
            logits = self._logits(self.network([tree])[0])
        shares = Predictions.of(logits, (), ()).probabilities.tolist()
        words = [token.form for token in tree.shape.tokens]
        pairs = zip(tree.shape.nodes, shares, strict=True)
        return [Phrase(_shown(node, words), node.children, own) for node, own in pairs]

    def _trees(self, texts: Sequence[str]) -> list[Encoded]:
        found = shapes_of(texts, [None] * len(texts), self.parser, binary=self._binary)
        return list(map(self.encode, found))

    def _predict(self, trees: Sequence[Encoded]) -> Predictions:
        with inference(1):
            roots = [self._logits(self.network.roots(part)) for part in in_parts(trees)]
        logits = np.concatenate([np.zeros((0, len(self.labels))), *roots])
        return Predictions.of(logits, [False] * len(trees), list(map(mostly_unknown, trees)))

    def _logits(self, states: torch.Tensor) -> NDArray[np.float64]:
        return np.asarray(self.network.label(states).float(), dtype=np.float64)


def _shown(node: Branch, words: Sequence[str]) -> str:
    if node.word is not None:
        return words[node.word]
    if node.end - node.start <= 7:
        return " ".join(words[node.start : node.end])
    return " ".join([*words[node.start : node.start + 3], "…", *words[node.end - 3 : node.end]])
