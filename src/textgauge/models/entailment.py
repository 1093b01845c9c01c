"""A model of natural language inference: does a premise entail a hypothesis?"""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Final, Literal

import numpy as np
from numpy.typing import NDArray

from textgauge.errors import InputError, listed
from textgauge.models.checkpoints import Checkpoint
from textgauge.models.runtime import Runtime
from textgauge.models.sequence_classifier import Inputs, SequenceClassifier
from textgauge.text.encodable import encodable

DEFAULT_MODEL: Final = "cross-encoder/nli-deberta-v3-small"

#: The columns of `Judgements.logits`, whatever the model's own order.
ENTAILMENT, NEUTRAL, CONTRADICTION = range(3)

#: What becomes of a premise that does not fit beside its hypothesis.
Overflow = Literal["window", "cut"]

# A model with two classes does not tell contradiction from neutrality.
_COLUMNS: Final = {
    **dict.fromkeys(("entailment", "entailed", "entails", "supports", "supported"), ENTAILMENT),
    **dict.fromkeys(("neutral", "notentailment", "nonentailment", "notenoughinfo"), NEUTRAL),
    **dict.fromkeys(("contradiction", "contradicts", "refutes"), CONTRADICTION),
}
_PAIRS_AT_ONCE: Final = 2048  # bounds the memory that their tokens take
_PAIRS_KEPT: Final = 250_000  # about 60 MB


@dataclass(frozen=True)
class Judgements:
    """One row for each pair that was asked about."""

    #: pairs x 3; minus infinity for a class that the model lacks. Of a premise in windows, those
    #: of the window that entails the hypothesis most.
    logits: NDArray[np.float64]
    #: Whether the premise was windowed or cut.
    long_premise: NDArray[np.bool_]
    #: Whether the hypothesis was cut, which happens only to one that takes over half the limit.
    cut_hypothesis: NDArray[np.bool_]
    #: Whether most of the words of either side are unknown to the model.
    unknown: NDArray[np.bool_]

    @property
    def probabilities(self) -> NDArray[np.float64]:
        return _softmax(self.logits)

    @property
    def entailment(self) -> NDArray[np.float64]:
        return self.probabilities[:, ENTAILMENT]


class EntailmentModel:
    """Get one from `entailment_model`, which loads it once."""

    def __init__(self, checkpoint: Checkpoint, runtime: Runtime) -> None:
        self._network = SequenceClassifier(checkpoint, runtime)
        self._columns = label_columns(self._network.config.id2label, checkpoint.name)
        self._tokenizer = self._network.tokenizer
        if not self._tokenizer.is_fast:
            raise InputError(
                f"The model {checkpoint.name} lacks a tokenizer.json. Save its tokeniser beside "
                "it, or choose another model."
            )
        #: The most tokens in a pair, with the special ones.
        self.limit = self._network.limit
        # Explanations, reports and other metrics ask again about what was scored.
        self._kept: dict[bytes, tuple[float, ...]] = {}

    def judge(
        self, pairs: Sequence[tuple[str, str]], threads: int, overflow: Overflow = "window"
    ) -> Judgements:
        """Judges (premise, hypothesis) pairs, each distinct one once."""
        keys = [
            hashlib.sha256(ascii((pair, overflow, self.limit)).encode()).digest() for pair in pairs
        ]
        found = {key: row for key in keys if (row := self._kept.get(key))}
        new = list(
            {key: pair for key, pair in zip(keys, pairs, strict=True) if key not in found}.items()
        )
        for start in range(0, len(new), _PAIRS_AT_ONCE):
            block = dict(new[start : start + _PAIRS_AT_ONCE])
            rows = dict(zip(block, self._rows(block.values(), threads, overflow), strict=True))
            found |= rows
            if len(self._kept) < _PAIRS_KEPT:
                self._kept |= rows
        table = np.array([found[key] for key in keys], dtype=np.float64).reshape(-1, 6)
        return Judgements(table[:, :3], *(table[:, 3:].T > 0))

    def _rows(
        self, pairs: Iterable[tuple[str, str]], threads: int, overflow: Overflow
    ) -> Iterator[tuple[float, ...]]:
        """For each pair, its three logits and then its three faults."""
        windows, flags = zip(*(self._windows(*pair, overflow) for pair in pairs), strict=True)
        logits = self._logits([one for own in windows for one in own], threads)
        ends = np.cumsum(list(map(len, windows)))[:-1]
        for rows, own in zip(np.split(logits, ends), flags, strict=True):
            yield *rows[_softmax(rows)[:, ENTAILMENT].argmax()].tolist(), *own

    def _windows(
        self, premise: str, hypothesis: str, overflow: Overflow
    ) -> tuple[list[Inputs], tuple[bool, bool, bool]]:
        """The model's inputs for one pair, and its faults as `Judgements` has them."""
        texts = [[encodable(text)] for text in (premise, hypothesis)]
        whole = self._tokenizer(*texts, verbose=False)
        columns = {name: rows[0] for name, rows in whole.items()}
        ids, sides = columns["input_ids"], whole.sequence_ids(0)
        first, second, special = (
            [i for i, found in enumerate(sides) if found == side] for side in (0, 1, None)
        )
        # SentencePiece spells an unknown word in two tokens, of which one is the space.
        unknown = any(
            3 * sum(ids[i] == self._tokenizer.unk_token_id for i in side) > len(side)
            for side in (first, second)
        )
        if len(ids) <= self.limit:
            return [columns], (False, False, unknown)
        room = self.limit - len(special)
        kept = second[: max(room // 2, room - len(first))]
        width = room - len(kept)
        last = max(0, len(first) - width)
        starts = [*range(0, last, max(1, width * 3 // 4)), last] if overflow == "window" else [0]
        windows = [sorted(special + first[start : start + width] + kept) for start in starts]
        inputs = [{name: [row[i] for i in w] for name, row in columns.items()} for w in windows]
        return inputs, (last > 0, len(kept) < len(second), unknown)

    def _logits(self, inputs: list[Inputs], threads: int) -> NDArray[np.float64]:
        logits = np.full((len(inputs), 3), -np.inf)
        logits[:, self._columns] = self._network.logits(inputs, threads)
        return logits


@lru_cache(maxsize=1)
def entailment_model(checkpoint: Checkpoint, runtime: Runtime) -> EntailmentModel:
    return EntailmentModel(checkpoint, runtime)


def label_columns(labels: Mapping[int, str], model: str) -> list[int]:
    """For each of a model's classes, its column here. A guess could invert every score.

    >>> label_columns({0: "CONTRADICTION", 1: "NEUTRAL", 2: "ENTAILMENT"}, "")
    [2, 1, 0]
    """
    names = [str(labels[i]) for i in sorted(labels)]
    columns = [_COLUMNS.get(re.sub("[^a-z]", "", name.lower()), -1) for name in names]
    if ENTAILMENT not in columns or -1 in columns or not 1 < len(set(columns)) == len(columns):
        raise InputError(
            f"The classes of the model {model} are {listed(names)}, so it is not known which means "
            f"entailment. Use a model such as {DEFAULT_MODEL}, or a folder whose config.json names "
            "entailment, neutral and contradiction in id2label."
        )
    return columns


def _softmax(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    powers: NDArray[np.float64] = np.exp(logits - logits.max(axis=1, keepdims=True))
    powers /= powers.sum(axis=1, keepdims=True)
    return powers
