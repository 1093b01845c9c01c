"""What `classify` and the metric `attribute` need of a classifier."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from textgauge.errors import InputError, listed, nearest, quoted
from textgauge.io.values import class_name
from textgauge.models.seen import mark

if TYPE_CHECKING:
    from textgauge.io.labelled import Example


@dataclass(frozen=True)
class Predictions:
    """One row for each text."""

    #: texts x labels
    probabilities: NDArray[np.float64]
    #: Whether only its start was read.
    cut: NDArray[np.bool_]
    #: Whether most of it is unknown to the model.
    unknown: NDArray[np.bool_]

    @classmethod
    def of(cls, logits: NDArray[np.float64], cut: Sequence[bool], unknown: Sequence[bool]) -> Self:
        powers = np.exp(logits - logits.max(axis=1, keepdims=True))
        shares = powers / powers.sum(axis=1, keepdims=True)
        return cls(shares, np.array(cut, dtype=bool), np.array(unknown, dtype=bool))


class Evidence(NamedTuple):
    """A stretch of a text, in half-open offsets, and how far it speaks for a label."""

    start: int
    end: int
    #: What it adds to the log-odds of the label against its strongest rival.
    weight: float


class Phrase(NamedTuple):
    """A node of a text's tree, and what the classifier makes of it."""

    #: Its own word if it has one, and otherwise its words, without the middle of a long run.
    text: str
    #: Indices of earlier phrases.
    children: tuple[int, ...]
    probabilities: list[float]


class Classifier(ABC):
    """A new kind writes `predict`, and adds a line to `loading.py`."""

    #: The folder or the hub's name, as the user gave it.
    name: str
    labels: tuple[str, ...]
    #: The most that it reads of a text, such as "512 tokens".
    limit: str
    #: What gives it the trees of raw text, if it reads trees.
    parser: str | None = None
    #: Whether a text may have several labels or none, so that probabilities do not sum to 1.
    independent: bool = False

    def wording(self, text: str) -> str:
        """The text, or just its words if it spells out a tree that this model reads."""
        return text

    def met(self, texts: Sequence[str], seen: set[int]) -> list[int]:
        """Which of the texts are among the marks of its training."""
        if not seen:
            return []
        forms = ({text, self.wording(text)} for text in texts)
        return [i for i, own in enumerate(forms) if not seen.isdisjoint(map(mark, own))]

    def reading_cautions(self, texts: Sequence[str], cite: Callable[[Any], str]) -> Iterable[str]:
        """Warnings about the trees that it makes of these texts, if it reads trees."""
        return ()

    @abstractmethod
    def predict(self, texts: Sequence[str], threads: int) -> Predictions:
        """Any text has a prediction, an empty one too, and it does not depend on the others."""

    def predict_examples(self, examples: Sequence["Example"], threads: int) -> Predictions:
        return self.predict([one.text for one in examples], threads)

    def phrases(self, text: str) -> list[Phrase] | None:
        """The nodes of a text's tree, with the root last; None if the model reads no tree."""
        return None

    def evidence(self, text: str, label: int) -> list[Evidence] | None:
        """The stretches behind a decision, which may overlap; None if the model cannot say."""
        return None

    def find(self, label: str) -> int | None:
        """A label's column. Letter case, or 1.0 for 1, matters only where nothing else differs."""
        if label in self.labels:
            return self.labels.index(label)
        wanted = class_name(label).casefold()
        alike = [i for i, own in enumerate(self.labels) if class_name(own).casefold() == wanted]
        return alike[0] if len(alike) == 1 else None

    def column(self, label: str, where: str = "") -> int:
        if (found := self.find(label)) is None:
            raise InputError(
                f"The model {self.name} has no label {quoted(label)}{where}."
                f"{nearest(label, self.labels)} {self.choices()}"
            )
        return found

    def choices(self) -> str:
        return f"Its labels are {listed([quoted(label) for label in self.labels], 20)}."

    def cautions(
        self,
        cut: NDArray[np.generic],
        unknown: NDArray[np.generic],
        cite: Callable[[NDArray[np.intp]], str],
    ) -> Iterator[str]:
        """Warnings for the flags of `Predictions`. `cite` names some of the texts."""
        if cut.any():
            yield f"The model reads only the first {self.limit} of {cite(np.flatnonzero(cut))}."
        if unknown.any():
            yield (
                f"The model does not know most of what is in {cite(np.flatnonzero(unknown))}, so "
                "its answer means little there. Use a model trained on texts like these."
            )
