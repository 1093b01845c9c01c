"""Trains ReVal."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final, Literal

import numpy as np

from textgauge.io.content import read_content
from textgauge.metrics.options import option
from textgauge.models.parsers.trained import long_text_warning
from textgauge.models.recursive.texts import grouped_shapes, parser_revision
from textgauge.models.runtime import neural
from textgauge.models.seen import mark
from textgauge.models.syntax.parsing import long_texts
from textgauge.stats.correlation import Array, Indices
from textgauge.training.loop import fit
from textgauge.training.rated.files import RatedFiles
from textgauge.training.rated.rows import Rows, cite
from textgauge.training.recursive.common import TreeSettings, TreeTask, tree_vocabulary
from textgauge.training.result import Trained
from textgauge.training.session import Destination, session
from textgauge.training.settings import default
from textgauge.training.task import Step
from textgauge.training.vectors import StartingVectors
from textgauge.training.vocabulary import Vocabulary

if TYPE_CHECKING:
    from textgauge.models.recursive.reval import Group

_SICK_FIELDS: Final = (b"sentence_a", b"sentence_b", b"relatedness_score")


@dataclass(frozen=True, kw_only=True)
class RevalSettings(TreeSettings):
    hidden: int = option(50, "The units of the layer that compares.", bounds=(1, 10_000))
    variant: Literal["random", "static", "non-static"] = default("variant", "static", TreeSettings)
    dev_share: float = option(
        0.1, "Without --dev, the share that picks the epoch.", bounds=(0.01, 0.5)
    )


def train_reval(files: RatedFiles, settings: RevalSettings, destination: Destination) -> Trained:
    neural("torch")
    from textgauge.models.recursive.reval import RevalModel

    data = _as_sick(files).read()
    data.require("reval", "references")
    data = data.with_test(settings.test_share, settings.seed)
    data = data.with_dev(settings.dev_share, settings.seed)
    parts, vectors = data.parts(), StartingVectors(settings)
    described = data.describe() | vectors.origin | {"parser": parser_revision(settings.parser)}

    with session("reval", destination, settings, described, data.warnings) as job:
        shapes = {
            part: grouped_shapes([(r.hypothesis, *r.references) for r in rows], settings.parser)
            for part, rows in parts.items()
        }
        job.warn(*_turned_round(parts), *_length_warnings(parts, settings.parser))
        flat = {part: [one for group in own for one in group] for part, own in shapes.items()}
        known = tree_vocabulary(vectors, flat, settings, job)
        head = {"hidden": settings.hidden, "ratings": _ends_of_scale(data.train.ratings)}
        config = settings.config("reval", known, destination) | head
        model = RevalModel(os.fspath(destination.folder), config)
        trees = {part: [list(map(model.encode, own)) for own in shapes[part]] for part in parts}
        task = _Reval(config, known, settings, trees, parts)
        fit(task, settings, job)
        model.load(weights := task.weights())
        results = [
            {"split": part, "rows": len(rows), **_figures(model.scores(trees[part]), rows)}
            for part, rows in parts.items()
            if part != "train"
        ]
        job.warn(*data.doubts(results[-1]["pearson"]))
        notes = ["The dev rows chose the epoch.", *vectors.notes(known)]
        seen = [*data.seen(), *_turned(data.train), *_turned(data.dev)]
        return job.finish(config, weights, results, notes=notes, seen=seen)


def _turned(rows: Rows) -> set[int]:
    """The marks that the rows would have if the output and a reference changed places."""
    return {mark(reference, row.hypothesis) for row in rows for reference in row.references}


def _turned_round(parts: Mapping[str, Rows]) -> Iterator[str]:
    turned = _turned(parts["train"])
    for part in ("dev", "test"):
        if met := [row for row in parts.get(part, ()) if row.mark in turned]:
            yield (
                f"Training has the two texts of {cite(met)} of the {part} rows the other way "
                "round. The model reads both ways alike, so it is too good on those."
            )


def _length_warnings(parts: Mapping[str, Rows], parser: str) -> Iterator[str]:
    texts = {row: (row.hypothesis, *row.references) for rows in parts.values() for row in rows}
    if long := long_texts(parser, chain.from_iterable(texts.values())):
        yield long_text_warning(cite([row for row, own in texts.items() if long & set(own)]))


def _ends_of_scale(ratings: Array) -> list[float]:
    """Ratings within 1 to 5 are taken to be on that scale, even if they miss its ends."""
    low, high = ratings.min().item(), ratings.max().item()
    return [1.0, 5.0] if 1 <= low < high <= 5 else [low, high]


def _as_sick(files: RatedFiles) -> RatedFiles:
    """SICK's files need no flags. The head is symmetric, so either sentence may be the output."""
    inputs, first = files.inputs, files.inputs.hypotheses[0]
    if inputs.hypothesis_fields or inputs.reference_fields or not Path(first).is_file():
        return files
    header = read_content(first)[:200].lower().partition(b"\n")[0]
    if not all(name in header for name in _SICK_FIELDS):
        return files
    inputs = replace(
        inputs,
        hypothesis_fields=("sentence_A",),
        reference_fields=("sentence_B",),
        input_format=inputs.input_format or ("tsv" if b"\t" in header else None),
    )
    return replace(files, inputs=inputs, rating=files.rating or "relatedness_score")


def _figures(scores: Array, rows: Rows) -> dict[str, Any]:
    return rows.agreement(scores) | {"mse": float(np.mean((scores - rows.ratings) ** 2))}


class _Reval(TreeTask):
    """The loss is the KL divergence from the distribution that stands for the rating."""

    measure = "pearson"

    def __init__(
        self,
        config: Mapping[str, Any],
        known: Vocabulary,
        settings: TreeSettings,
        trees: Mapping[str, Sequence["Group"]],
        parts: Mapping[str, Rows],
    ) -> None:
        super().__init__(config, known, settings, len(trees["train"]))
        self.trees, self.dev = trees, parts["dev"]
        self.grades = np.interp(parts["train"].ratings, config["ratings"], (1, 5))

    def loss(self, batch: Indices, step: Step) -> Any:
        from textgauge.models.recursive.relatedness import target_distribution
        from textgauge.models.recursive.reval import grade_distributions

        found = grade_distributions(self.network, [self.trees["train"][i] for i in batch])
        wanted = target_distribution(found.new_tensor(self.grades[batch]))
        return self.torch.nn.functional.kl_div(found, wanted, reduction="batchmean")

    def evaluate(self) -> dict[str, float]:
        from textgauge.models.recursive.reval import ratings_of

        return _figures(
            ratings_of(self.network, self.trees["dev"], *self.config["ratings"]), self.dev
        )
