"""Fits a blend of metrics to ratings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Final

import numpy as np

from textgauge.errors import InputError, listed
from textgauge.metrics.base import Metric
from textgauge.metrics.learned.blend_parts import SCORE, Part
from textgauge.metrics.options import option
from textgauge.metrics.registry import metric, resolve
from textgauge.models.blend import KIND, BlendModel
from textgauge.run.api import Metrics, run_metrics
from textgauge.run.run import contents
from textgauge.stats.correlation import Array
from textgauge.training import ridge
from textgauge.training.gains import gains
from textgauge.training.rated.files import RatedFiles
from textgauge.training.rated.rows import Rows, cite
from textgauge.training.result import Trained
from textgauge.training.session import Destination, Session, session
from textgauge.training.settings import MANY, Settings

#: They need no model and no extra.
DEFAULT_METRICS: Final = ("bleu", "chrf", "ter", "rouge1", "rouge2", "rougeL", "meteor")
_CROSS: Final = "cross-validation"
_LEVEL: Final = 0.05


@dataclass(frozen=True, kw_only=True)
class BlendSettings(Settings):
    lang: str | None = option(None, "The language of the outputs; it picks the tokeniser.")
    details: bool = option(True, "Blend the metrics' precision and recall as well.")
    penalty: float | None = option(
        None, "The ridge penalty. By default the best on held-out rows.", bounds=(1e-9, MANY)
    )
    folds: int = option(10, "Folds of cross-validation, by input.", bounds=(2, 100))


def train_blend(
    files: RatedFiles, settings: BlendSettings, destination: Destination, metrics: Metrics = None
) -> Trained:
    chosen = _storable(metrics, settings, destination)
    data = files.read()
    with session(KIND, destination, settings, data.describe(), data.warnings) as job:
        scorer = _Scorer(chosen, settings, job)
        x, y, groups = scorer.figures(data.train), data.train.ratings, data.train.groups
        penalty, count, seed = settings.penalty, settings.folds, settings.seed
        crossed = ridge.cross_validated(x, y, groups, count, seed, penalty, data.train.empty)
        held = {
            name: scorer.figures(rows) for name, rows in data.parts().items() if name != "train"
        }
        if penalty is None and data.dev:
            tried = [model.scores(held["dev"]) for model in ridge.ridge(x, y, ridge.PENALTIES)]
            penalty = ridge.least_error(np.array(tried), data.dev.ratings)
        penalty = penalty or ridge.best_penalty(x, y, groups, count, seed)
        (model,) = ridge.ridge(x, y, [penalty])
        job.warn(*scorer.constants(model))

        compared = {_CROSS: gains(data.train, {KIND: crossed} | scorer.singles(model, x), seed)}
        for name, own in held.items():
            rows = data.parts()[name]
            scores = {KIND: model.scores(own, rows.empty)} | scorer.singles(model, own)
            compared[name] = gains(rows, scores, seed)
        job.warn(*data.doubts(compared[_CROSS][0]["pearson"]))
        notes = [
            *(_verdict(name, rows) for name, rows in compared.items()),
            "gain is the blend's Pearson less the metric's, with a 95% interval and the p-value of "
            "a paired bootstrap over inputs, after Holm's correction. A metric that is better when "
            f"lower is negated. The penalty is {penalty:g}.",
        ]
        return job.finish(
            {"metrics": list(map(asdict, scorer.parts))},
            model.arrays(),
            [{"split": name, **row} for name, rows in compared.items() for row in rows],
            notes=notes,
            seen=data.seen(),
            card={"penalty": penalty, "weights": list(scorer.weights(model))},
        )


def _storable(specs: Metrics, settings: BlendSettings, to: Destination) -> dict[str, Metric]:
    """The metrics, each of which must be one that its signature can build again."""
    chosen = resolve(DEFAULT_METRICS if specs is None else specs, lang=settings.lang)
    for key, own in chosen.items():
        if metric(own.signature).pinned() != own.pinned():
            raise InputError(
                f"{key} holds a Python object, which a model folder cannot store. Give it only "
                "options that can be written as text."
            )
        model = getattr(own, "model", None)
        if model and Path(model).resolve() == Path(to.folder).resolve():
            raise InputError(f"{key} reads {model}, which the blend would replace. Change -o.")
    return {(f"{key} (part)" if key == KIND else key): own for key, own in chosen.items()}


class _Scorer:
    """Runs the metrics on one part of the data at a time, as `score` would on a file of it."""

    def __init__(
        self, metrics: Mapping[str, Metric], settings: BlendSettings, job: Session
    ) -> None:
        self.metrics, self.settings, self.job = metrics, settings, job
        self.parts: list[Part] = []

    def figures(self, rows: Rows) -> Array:
        """rows x figures"""
        corpora, places = rows.corpora()
        settings, job = self.settings, self.job
        run = run_metrics(corpora, self.metrics, settings.threads, settings.lang, job.warnings)
        scored, columns = contents(run), []
        job.warnings[:] = scored.warnings
        self.metrics = scored.metrics  # with the options that the first data settled
        statistics = {
            key: np.array(
                [
                    scored.scores[r.system][key].statistics[k]
                    for r, k in zip(rows, places, strict=True)
                ]
            )
            for key in self.metrics
        }
        self.parts = self.parts or [
            Part.of(key, own, statistics[key][0], details=settings.details)
            for key, own in self.metrics.items()
        ]
        for part in self.parts:
            columns.append(part.values(self.metrics[part.key], statistics[part.key]))
            if undefined := rows.select(np.flatnonzero(np.isnan(columns[-1]).any(axis=1))):
                job.warn(f"{part.key} is undefined in {cite(undefined)}; its mean took its place.")
        return np.hstack(columns)

    def _columns(self) -> list[tuple[str, str]]:
        return [(part.key, figure) for part in self.parts for figure in part.figures]

    def singles(self, model: BlendModel, figures: Array) -> dict[str, Array]:
        """Each metric's own scores, turned so that higher is better."""
        finite = np.where(np.isfinite(figures), figures, model.centres)
        return {
            key: finite[:, k] if self.metrics[key].higher_is_better else -finite[:, k]
            for k, (key, figure) in enumerate(self._columns())
            if figure == SCORE
        }

    def constants(self, model: BlendModel) -> Iterator[str]:
        spreads = zip(self._columns(), model.spreads, strict=True)
        constant = [key for (key, figure), spread in spreads if figure == SCORE and not spread]
        if not model.spreads.any():
            raise InputError(
                f"Every metric is constant on the training rows ({listed(constant)}), so there is "
                "nothing to blend. Check the texts, or choose other metrics."
            )
        if constant:
            yield f"These metrics are constant on the training rows: {listed(constant, 20)}."

    def weights(self, model: BlendModel) -> Iterator[dict[str, Any]]:
        """In points of rating for a standard deviation of the figure."""
        weights = dict(zip(self._columns(), model.weights.tolist(), strict=True))
        for part in self.parts:
            yield {"metric": part.key} | {own: weights[part.key, own] for own in part.figures}


def _verdict(split: str, compared: Sequence[Mapping[str, Any]]) -> str:
    best = compared[1]
    lead = f"{split}: the best single metric is {best['metric']}, and the blend"
    if "p_value" not in best:
        return f"{lead} could not be tested against it."
    if best["p_value"] >= _LEVEL:
        return f"{lead} does not differ from it significantly."
    return f"{lead} is significantly {'better' if best['gain'] > 0 else 'worse'}."
