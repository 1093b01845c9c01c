"""The two convolutional networks as classifiers of text, and as they are kept in a model folder."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor

from textgauge.models.classifiers.base import Classifier, Evidence, Predictions
from textgauge.models.classifiers.kim import KimCnn
from textgauge.models.classifiers.symbols import Characters, Words
from textgauge.models.classifiers.vdcnn import VdCnn
from textgauge.models.folder import Arrays, ModelFolder
from textgauge.models.runtime import inference


class Convolutional(Classifier):
    """`config` has `labels`, `vocabulary`, `lowercase`, `length`, and the options of `network`."""

    splitter: ClassVar[type[Words]]
    network: Any

    def __init__(self, name: str, config: Mapping[str, Any]) -> None:
        self.name, self.config, self.labels = name, config, tuple(config["labels"])
        self.symbols = self.splitter(config["vocabulary"], config["lowercase"], config["length"])
        self.limit = f"{config['length']:,} {self.splitter.unit}"

    @abstractmethod
    def build(self, arrays: Arrays) -> Any:
        """An untrained network. It takes any word vectors from `arrays`."""

    @abstractmethod
    def logits(self, network: Any, texts: Sequence[Sequence[int]]) -> Tensor:
        """texts x labels, for encoded texts."""

    @classmethod
    def read(cls, folder: ModelFolder) -> Self:
        with folder.fitting():
            return cls(folder.name, folder.config).load(folder.arrays())

    def load(self, arrays: Arrays) -> Self:
        with torch.random.fork_rng(devices=[]):
            self.network = self.build(arrays)
        self.network.load_state_dict({name: torch.tensor(own) for name, own in arrays.items()})
        self.network.eval().requires_grad_(False)
        return self

    def predict(self, texts: Sequence[str], threads: int) -> Predictions:
        # Batches and threads change the last digit of a sum. That is enough to break a tie in k-max
        # pooling the other way, which reorders the features, so each text runs alone.
        logits, cut, unknown = np.zeros((len(texts), len(self.labels))), [], []
        with inference(1):
            for row, encoded in zip(logits, map(self.symbols.encode, texts), strict=True):
                row[:] = self.logits(self.network, [encoded.numbers])[0].numpy()
                cut.append(encoded.cut)
                unknown.append(encoded.unknown)
        return Predictions.of(logits, cut, unknown)


class WordCnn(Convolutional):
    splitter = Words

    def build(self, arrays: Arrays) -> KimCnn:
        vectors = torch.tensor(arrays["words.weight"])
        return KimCnn(vectors, len(self.labels), **self.config["network"])

    def logits(self, network: Any, texts: Sequence[Sequence[int]]) -> Tensor:
        words = _padded(texts, max(map(len, texts)), network)
        return network(words, torch.tensor(list(map(len, texts)), device=words.device))

    def evidence(self, text: str, label: int) -> list[Evidence]:
        """Exact: after the convolution, the log-odds are a weighted sum of the responses that
        pooling kept, so each window's part is its responses times their gradients."""
        network, spans = self.network, self.symbols.spans(text)
        numbers = self.symbols.encode(text).numbers
        with torch.inference_mode(False), torch.enable_grad():
            convolved = [own.requires_grad_() for own in network.convolve(torch.tensor([numbers]))]
            (logits,) = network.decide(convolved, torch.tensor([len(numbers)]))
            rival = max(logits[i] for i in range(len(logits)) if i != label)
            gradients = torch.autograd.grad(logits[label] - rival, convolved)
        weights: dict[tuple[int, int], float] = defaultdict(float)
        for maps, gradient, layer in zip(convolved, gradients, network.filters, strict=True):
            for position, weight in enumerate((maps * gradient)[0].sum(dim=0).tolist()):
                first = position * layer.stride - network.margin
                window = range(first, first + layer.reach, layer.dilation)
                read = [i for i in window if 0 <= i < len(spans)]
                if read and weight:
                    weights[spans[read[0]][0], spans[read[-1]][1]] += weight
        return [Evidence(*span, weight) for span, weight in sorted(weights.items())]


class CharacterCnn(Convolutional):
    splitter = Characters

    def build(self, arrays: Arrays) -> VdCnn:
        characters = len(self.symbols.vocabulary) + 2
        return VdCnn(characters, len(self.labels), **self.config["network"])

    def logits(self, network: Any, texts: Sequence[Sequence[int]]) -> Tensor:
        return network(_padded(texts, self.symbols.length, network))


def _padded(texts: Sequence[Sequence[int]], length: int, network: Any) -> Tensor:
    rows = np.zeros((len(texts), length), dtype=np.int64)
    for row, numbers in zip(rows, texts, strict=True):
        row[: len(numbers)] = numbers
    return torch.from_numpy(rows).to(next(network.parameters()).device)
