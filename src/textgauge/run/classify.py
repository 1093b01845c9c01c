"""Labels texts with a classifier."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Final

import numpy as np
from numpy.typing import NDArray

from textgauge.engine.progress import progress_bar
from textgauge.errors import InputError, listed, quoted
from textgauge.io.files import AnyPath
from textgauge.results import JSON_FORMAT, Column, Table
from textgauge.run.notices import announce
from textgauge.threads import thread_count
from textgauge.validation import as_texts

if TYPE_CHECKING:
    from textgauge.io.labelled import Example
    from textgauge.models.classifiers.base import Classifier
    from textgauge.models.classifiers.loading import Located

_AT_ONCE: Final = 512


@dataclass(frozen=True, eq=False)
class Classified:
    model: str
    revision: str
    #: The model's labels, in the order of the columns of `probabilities`.
    classes: list[str]
    #: Each text's likeliest label.
    labels: list[str]
    #: texts x classes
    probabilities: NDArray[np.float64]
    #: Over the texts that came with a label of their own, if any did.
    accuracy: float | None
    warnings: list[str]

    def to_dict(self) -> dict[str, Any]:
        predictions = [
            {"label": label, "probabilities": dict(zip(self.classes, row, strict=True))}
            for label, row in zip(self.labels, self.probabilities.tolist(), strict=True)
        ]
        names = ("model", "revision", "classes", "accuracy", "warnings")
        about = {name: getattr(self, name) for name in names}
        return {"format": JSON_FORMAT, **about, "predictions": predictions}


def tables_of(found: Classified) -> Sequence[Table]:
    columns = [Column("label"), *(Column(f"p({name})", 3) for name in found.classes)]
    pairs = zip(found.labels, found.probabilities.tolist(), strict=True)
    return [Table(columns, [[label, *row] for label, row in pairs])]


def classify(
    model: AnyPath,
    texts: Iterable[str],
    *,
    parser: AnyPath | None = None,
    threads: int | None = None,
) -> Classified:
    """Label texts with a classifier that `train` wrote, or with one on the Hugging Face hub.

    The result has `labels`, one for each text; `probabilities`, an array with a column for each of
    its `classes`; and `warnings`. A tree network parses raw text with `parser`, or else with that
    of its training.
    """
    from textgauge.io.labelled import Example
    from textgauge.models.classifiers.loading import find_classifier

    if not isinstance(model, str | os.PathLike):
        raise InputError(f"model is {quoted(model)}. Give a folder, or a name on the hub.")
    given = enumerate(as_texts(texts, "texts"))
    examples = [Example(text, None, f"texts[{i}]") for i, text in given]
    located = find_classifier(os.fspath(model), None if parser is None else os.fspath(parser))
    return classify_examples(located, examples, [], threads)


def classify_examples(
    located: "Located", examples: Sequence["Example"], warnings: list[str], threads: int | None
) -> Classified:
    from textgauge.io.labelled import cite_among

    model, threads, parts = located.load(), thread_count(threads), []
    with progress_bar("Classifying", len(examples)) as advance:
        for start in range(0, max(1, len(examples)), _AT_ONCE):
            some = examples[start : start + _AT_ONCE]
            parts.append(model.predict_examples(some, threads))
            advance(len(some))
    probabilities, cut, unknown = (
        np.concatenate([getattr(part, name) for part in parts])
        for name in ("probabilities", "cut", "unknown")
    )
    notes = [*warnings, *model.cautions(cut, unknown, partial(cite_among, examples))]
    notes += _cautions(model, examples, located.seen())
    answers = probabilities.argmax(axis=1).tolist()
    accuracy = _accuracy(model, examples, answers, notes)
    labels = [model.labels[answer] for answer in answers]
    return Classified(
        located.name,
        located.revision,
        list(model.labels),
        labels,
        probabilities,
        accuracy,
        announce(notes),
    )


def _cautions(model: "Classifier", examples: Sequence["Example"], seen: set[int]) -> Iterator[str]:
    from textgauge.io.labelled import cite, cite_among

    if empty := [one for one in examples if not one.text.strip()]:
        yield f"The label of {cite(empty, 'empty text')} is only the model's leaning."
    if model.independent:
        yield (
            "This model gives a text several labels or none. The likeliest is shown, however "
            "unlikely it is: go by the probabilities."
        )
    texts = [one.text for one in examples]
    yield from model.reading_cautions(texts, partial(cite_among, examples))
    if met := [examples[i] for i in model.met(texts, seen)]:
        yield (
            f"The model met {cite(met)} of these in training. On this overlap it is more accurate "
            "than it would be on new text."
        )


def _accuracy(
    model: "Classifier", examples: Sequence["Example"], answers: list[int], notes: list[str]
) -> float | None:
    from textgauge.io.labelled import cite

    given = [(one, answer) for one, answer in zip(examples, answers, strict=True) if one.label]
    columns = {label: model.find(label) for label in {str(one.label) for one, _ in given}}
    if strange := [one for one, _ in given if columns[str(one.label)] is None]:
        names = [quoted(label) for label in dict.fromkeys(one.label for one in strange)]
        notes.append(
            f"The model has no label {listed(names)}, found on {cite(strange)}, so no accuracy is "
            f"given. {model.choices()}"
        )
    if strange or not given:
        return None
    if bare := [one for one in examples if not one.label]:
        kind = "neutral sentence" if bare[0].tree else "unlabelled text"
        notes.append(f"The accuracy leaves out {cite(bare, kind)}.")
    return sum(columns[str(one.label)] == answer for one, answer in given) / len(given)
