"""What the training of every classifier shares: its settings, its task and its results."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from textgauge.errors import listed, quoted
from textgauge.io.labelled import cite, cite_among
from textgauge.metrics.options import option
from textgauge.models.classifiers.base import Classifier
from textgauge.models.classifiers.symbols import Words
from textgauge.models.runtime import neural
from textgauge.stats.correlation import Indices
from textgauge.threads import thread_count
from textgauge.training.labelled import Labelled
from textgauge.training.session import Session
from textgauge.training.settings import LoopSettings
from textgauge.training.task import Step, Task, shuffled_batches


@dataclass(frozen=True, kw_only=True)
class ClassifierSettings(LoopSettings):
    lowercase: bool = option(True, "Ignore letter case.")
    dev_share: float = option(
        0.1, "Without --dev, the share that picks the epoch.", bounds=(0, 0.5)
    )
    test_share: float = option(0.0, "Without --test, the share that judges it.", bounds=(0, 0.5))


class ClassifierTask(Task[Indices]):
    """Cross-entropy over encoded texts. The best epoch has the best development accuracy."""

    measure = "merit"
    higher_is_better = True

    def __init__(
        self, data: Labelled, train: Sequence[Any], dev: Sequence[Any], settings: LoopSettings
    ) -> None:
        self.torch, self.size = neural("torch"), settings.batch_size
        self.train, self.targets = train, np.array(data.targets(data.train))
        self.dev, self.dev_targets = dev, data.targets(data.dev)
        #: Set it to have batches of like length.
        self.lengths: Sequence[int] | None = None

    @abstractmethod
    def logits(self, texts: Sequence[Any]) -> Any:
        """texts x labels"""

    def batches(self, epoch: int, random: np.random.Generator) -> list[Indices]:
        return shuffled_batches(len(self.train), self.size, random, self.lengths)

    def loss(self, batch: Indices, step: Step) -> Any:
        targets = self.torch.tensor(self.targets[batch], device=self.device)
        logits = self.logits([self.train[i] for i in batch])
        return self.torch.nn.functional.cross_entropy(logits, targets)

    def evaluate(self) -> dict[str, float]:
        if not self.dev:
            return {}
        parts = (
            self.dev[start : start + self.size] for start in range(0, len(self.dev), self.size)
        )
        logits = self.torch.cat([self.logits(part) for part in parts]).cpu()
        return held_out_figures(logits, self.torch.tensor(self.dev_targets))


def held_out_figures(logits: Any, targets: Any) -> dict[str, float]:
    """`merit` is the accuracy, with ties broken by the loss: a small development set has many."""
    accuracy = (logits.argmax(dim=1) == targets).double().mean().item()
    loss = neural("torch").nn.functional.cross_entropy(logits, targets).item()
    merit = accuracy - loss / (1 + loss) / len(targets)
    return {"accuracy": accuracy, "loss": loss, "merit": merit}


def model_inputs(
    symbols: Words, data: Labelled, job: Session
) -> tuple[list[list[int]], list[list[int]]]:
    """The training and the development texts, as numbers."""
    train = [symbols.encode(one.text) for one in data.train]
    if cut := [one for one, own in zip(data.train, train, strict=True) if own.cut]:
        job.warn(
            f"Training reads only the first {symbols.length:,} {symbols.unit} of {cite(cut)}. "
            "--length changes that."
        )
    return [own.numbers for own in train], [symbols.encode(one.text).numbers for one in data.dev]


def judge(model: Classifier, data: Labelled, job: Session) -> dict[str, Any]:
    """The `results`, `notes`, `card` and `seen` of `Session.finish`, from the finished model."""
    commonest = Counter(data.targets(data.train)).most_common(1)[0][0]
    results, confusions, classes = list[dict[str, Any]](), {}, len(data.labels)
    for part, examples in (("dev", data.dev), ("test", data.test)):
        if not examples:
            continue
        found = model.predict_examples(examples, thread_count(job.settings.threads))
        job.warn(*model.cautions(found.cut, found.unknown, partial(cite_among, examples)))
        counts = np.zeros((classes, classes), dtype=np.int64)
        np.add.at(counts, (data.targets(examples), found.probabilities.argmax(axis=1)), 1)
        both = counts.sum(axis=0) + counts.sum(axis=1)
        confusions[part] = counts.tolist()
        results.append(
            {
                "split": part,
                "rows": len(examples),
                "accuracy": float(counts.trace() / len(examples)),
                "macro_f1": float(np.mean(2 * counts.diagonal()[both > 0] / both[both > 0])),
                "majority": float(counts[commonest].sum() / len(examples)),
            }
        )
    if results and results[-1]["accuracy"] <= results[-1]["majority"]:
        job.warn(
            f"On the {results[-1]['split']} texts the model is no better than always answering "
            f"{data.labels[commonest]!r}. Give more texts or more epochs before you rely on it."
        )
    notes = ["majority is the accuracy of always giving the commonest training label."]
    if data.dev:
        notes.append("The dev rows chose the epoch, so their figures are a little too good.")
    if not results:
        notes = ["No text was held out, so the accuracy is not known."]
    sizes = Counter(one.label for one in data.train)
    learned = listed([f"{quoted(label)} ({sizes[label]:,})" for label in data.labels], 12)
    return {
        "results": results,
        "notes": [*notes, f"The classes, with their training texts, are {learned}."],
        "card": {"confusions": {"labels": data.labels, **confusions}},
        "seen": data.seen(),
    }
