"""Whether outputs have a wanted style, sentiment or topic, as a classifier judges it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Final, Literal, Self

import numpy as np

from textgauge.corpus import Corpus
from textgauge.errors import InputError, listed, nearest, quoted
from textgauge.explanation import Explanation
from textgauge.metrics.base import Array, Details, Metric
from textgauge.metrics.neural import device_option, precision_option
from textgauge.metrics.options import option
from textgauge.models.classifiers.base import Classifier
from textgauge.models.classifiers.loading import Located, find_classifier
from textgauge.models.folder import is_model
from textgauge.models.runtime import Device, Precision

_PROBABILITY, _CHOSEN, _SEGMENTS, _EMPTY, _CUT, _UNKNOWN = range(6)
_WAYS: Final = "Give label=LABEL, or tag=FIELD for a field that has each segment's own"


@dataclass(frozen=True, kw_only=True)
class Attribute(Metric):
    """A classifier's probability that the output has the wanted label, such as a sentiment.

    It is the mean over segments, from 0 to 1, and needs no reference. An empty output scores 0.
    """

    scale = (0, 1)
    requires = ()
    also_reads = ("tags",)
    percent = False
    chunk_characters = 40_000

    model: str | None = option(None, "A folder of `textgauge train`, or a classifier on the hub.")
    label: str | int | None = option(None, "The label that every output should have.")
    tag: str | None = option(None, "Instead, the field or tag with each segment's wanted label.")
    measure: Literal["probability", "accuracy"] = option(
        "probability", "The label's probability, or 1 where it is the likeliest and else 0."
    )
    parser: str | None = option(None, "For a tree network, a parser other than that of training.")
    device: Device | None = device_option()
    precision: Precision | None = precision_option()

    def __post_init__(self) -> None:
        given = self.label
        super().__post_init__()
        if given is not None:  # "none" is a class like any other
            self._set(label=given if isinstance(given, str) else str(self.label))
        self._set(itemizes=self.model is not None and is_model(self.model))
        if self.label is not None and self.tag is not None:
            raise InputError(f"{self.name} has both a label and a tag. {_WAYS}, not both.")

    def located(self) -> Located:
        if self.model is None:
            raise InputError(
                f"{self.name} needs a classifier. Give model=NAME for one on the Hugging Face hub, "
                "or make one with `textgauge train cnn TEXTS -o FOLDER` and give model=FOLDER."
            )
        return find_classifier(self.model, self.parser)

    def classifier(self) -> Classifier:
        return self.located().load(self.device, self.precision)

    def resource_digest(self) -> str | None:
        return None if self.model is None else self.located().digest()

    def pinned(self) -> Self:
        runtime, pinned = self.located().runtime(self.device, self.precision), super().pinned()
        if runtime is None:
            return pinned
        return replace(pinned, device=runtime.signed.device, precision=runtime.signed.precision)

    def check_inputs(self, corpus: Corpus) -> None:
        self.targets(model := self.classifier(), corpus)
        if model.parser is not None:
            from textgauge.models.recursive.texts import brackets_in

            for name, texts in corpus.systems.items():
                for i, text in enumerate(texts):
                    brackets_in(text, f"{name}, {corpus.cite([i])}" if "(" in text else "")

    def targets(self, model: Classifier, corpus: Corpus) -> list[int]:
        """For each segment, the column of its wanted label."""
        if self.label is not None:
            return [model.column(str(self.label))] * len(corpus)
        if self.tag is None:
            raise InputError(f"{self.name} needs the label to look for. {_WAYS}. {model.choices()}")
        wanted = corpus.tags.get(self.tag) or _among_references(self.tag, model, corpus)
        if wanted is None:
            known = (
                f"The tags are {listed(list(corpus.tags), 12)}" if corpus.tags else "There is none"
            )
            raise InputError(
                f"{self.name} finds no tag {quoted(self.tag)}.{nearest(self.tag, corpus.tags)} "
                f"{known}. Give --tag {self.tag}=FILE, a field of the records, or tags= in "
                "tg.evaluate."
            )
        for label in dict.fromkeys(wanted):
            if model.find(label) is None:
                segments = corpus.cite([i for i, own in enumerate(wanted) if own == label])
                model.column(label, f", which {quoted(self.tag)} asks for in {segments}")
        return list(map(model.column, wanted))

    def statistics(self, corpus: Corpus, threads: int) -> Array:
        model = self.classifier()
        texts = [text for own in corpus.systems.values() for text in own]
        targets = self.targets(model, corpus) * len(corpus.systems)
        found, filled = model.predict(texts, threads), np.array([bool(t.strip()) for t in texts])
        probability = found.probabilities[np.arange(len(texts)), targets] * filled
        likeliest = (found.probabilities.argmax(axis=1) == targets) & filled
        chosen = probability > 0.5 if model.independent else likeliest
        columns = [probability, chosen, np.ones(len(texts)), ~filled, found.cut, found.unknown]
        return np.column_stack(columns).reshape(len(corpus.systems), len(corpus), -1)

    def from_totals(self, totals: Array) -> Array:
        column = _PROBABILITY if self.measure == "probability" else _CHOSEN
        return totals[..., column] / totals[..., _SEGMENTS]

    def details(self, totals: Array) -> Details:
        probability, accuracy = (totals[:_SEGMENTS] / totals[_SEGMENTS]).tolist()
        return {"probability": probability, "accuracy": accuracy}

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        model, seen = self.classifier(), self.located().seen()
        for (name, texts), rows in zip(corpus.systems.items(), statistics, strict=True):
            lead = f"{self.name}, on {name}:"
            if (empty := np.flatnonzero(rows[:, _EMPTY])).size:
                yield f"{lead} An empty output scores 0, as in {corpus.cite(empty)}."
            for text in model.cautions(rows[:, _CUT], rows[:, _UNKNOWN], corpus.cite):
                yield f"{lead} {text}"
            yield from (f"{lead} {text}" for text in model.reading_cautions(texts, corpus.cite))
            if met := model.met(texts, seen):
                yield (
                    f"{lead} The model was trained on the very text of {corpus.cite(met)}. On this "
                    "overlap it is surer than it would be of new text, which favours a system "
                    "that copies its training data."
                )

    def explain(self, corpus: Corpus, threads: int) -> list[Explanation] | None:
        from textgauge.metrics.explaining.attribute import explain_attribute

        return explain_attribute(self, corpus, threads)


def _among_references(tag: str, model: Classifier, corpus: Corpus) -> Sequence[str] | None:
    """A field of these names is read as the references, though it may hold the wanted labels."""
    if tag.lower() not in ("label", "labels", "target"):
        return None
    found = [own[0] if len(own) == 1 else "" for own in corpus.references or ()]
    return found if any(model.find(label) is not None for label in found) else None
