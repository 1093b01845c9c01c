"""Runs a grid of decoders, and scores each for quality, diversity and repetition."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final, Self

import numpy as np

from textgauge.corpus import Corpus, Texts
from textgauge.errors import InputError, counted, quoted
from textgauge.generation.base import Decoder
from textgauge.generation.cautions import cut_by_decoder, unknown_in_outputs
from textgauge.generation.settings import Settings
from textgauge.generation.sweep_result import Measured, Sweep, Trial
from textgauge.generation.writer import Writer
from textgauge.io.generations import Outputs, first_only
from textgauge.io.prompts import Prompts
from textgauge.metrics.base import Metric
from textgauge.metrics.registry import resolve
from textgauge.run.api import run_metrics
from textgauge.run.notices import announce
from textgauge.run.sampling import SEED
from textgauge.run.scores import Score, metric_column
from textgauge.stats.tradeoffs import jackknife_interval, pareto_front
from textgauge.validation import build_corpus, meaning_table

_FEW: Final = 30


@dataclass(frozen=True)
class Measures:
    """The metric for each of quality, diversity and repetition."""

    by_role: Mapping[str, Metric]

    @classmethod
    def choose(cls, specs: Mapping[str, object], lang: str | None, *, references: bool) -> Self:
        """A spec of None is its role's default."""
        usual = {
            "quality": "chrf" if references else "perplexity",
            "diversity": "distinct",
            "repetition": "repetition",
        }
        by_role = {}
        for role, default in usual.items():
            first, *others = resolve(specs[role] or default, lang=lang).values()
            if others:
                raise InputError(
                    f"A sweep takes one metric of {role}, not {quoted(specs[role])}. Run it again "
                    "for each: the outputs are kept."
                )
            by_role[role] = first
        return cls(by_role)

    @property
    def keys(self) -> dict[str, str]:
        """What each role's metric is called in results."""
        names = [metric.name for metric in self.by_role.values()]
        return {
            role: name if names.count(name) == 1 else f"{name} ({role})"
            for role, name in zip(self.by_role, names, strict=True)
        }


def run_sweep(
    model: str,
    prompts: Prompts,
    decoders: Mapping[str, Decoder],
    measures: Measures,
    settings: Settings,
    lang: str | None,
) -> Sweep:
    size, keys = len(prompts.sources), measures.keys
    unwritten = _corpus(prompts, {"": [""] * size})
    for metric in measures.by_role.values():  # before the long work
        metric.settled([unwritten]).pinned().check_inputs(unwritten)
    writer = Writer(model, prompts, settings)
    for decoder in decoders.values():
        writer.check(decoder)
    outputs = {spec: writer.outputs(decoder) for spec, decoder in decoders.items()}
    texts = {spec: [own[0].text for own in found] for spec, found in outputs.items()}

    warnings = [*writer.warnings, *announce(_cautions(prompts, outputs, writer.limit))]
    metrics = {keys[role]: metric for role, metric in measures.by_role.items()}
    run = run_metrics([_corpus(prompts, texts)], metrics, settings.threads, lang, warnings)
    scores = {spec: {role: run[spec][key] for role, key in keys.items()} for spec in decoders}
    fronts = _fronts(list(scores.values()))
    trials = [
        Trial(
            decode=spec,
            signature=decoder.signature,
            **{role: _measured(score, texts[spec]) for role, score in scores[spec].items()},
            pareto_front=front,
            tokens=float(np.mean([own[0].tokens for own in outputs[spec]])),
            texts=texts[spec],
        )
        for (spec, decoder), front in zip(decoders.items(), fronts, strict=True)
    ]
    used = next(iter(scores.values()))
    columns = {role: metric_column(key, used[role].metric) for role, key in keys.items()}
    return Sweep(trials, columns, writer.description(), list(run.warnings))


def _corpus(prompts: Prompts, systems: Mapping[str, Sequence[str]]) -> Corpus:
    """With the inputs as sources, and as tables if that is what they are or spell."""
    given: Sequence[Any] = prompts.sources
    are_texts = isinstance(given[0], str)
    tables = list(map(meaning_table, given)) if are_texts else given
    return build_corpus(
        systems,
        prompts.references,
        sources=given if are_texts else None,
        tables=tables if all(tables) else None,
    )


def _measured(score: Score, texts: Sequence[str]) -> Measured:
    metric = score.metric
    if len(texts) < 3:
        return Measured(score.score)
    if not metric.not_additive:
        return Measured(score.score, score.interval)
    normal = metric.normal_texts(Texts(texts))

    def of_some(kept: Any) -> float:
        return metric.summarize(score.statistics[kept], Texts([normal[i] for i in kept]))[0]

    low, high = jackknife_interval(of_some, len(texts), SEED)
    return Measured(score.score, (max(low, metric.scale[0]), min(high, metric.scale[1])))


def _fronts(scores: Sequence[Mapping[str, Score]]) -> list[tuple[str, ...]]:
    """For each decoder, the roles against which its quality is on the Pareto front."""

    def gains(role: str) -> list[float]:
        return [own[role].score * (2 * own[role].metric.higher_is_better - 1) for own in scores]

    fronts = {
        role: pareto_front(np.column_stack([gains("quality"), gains(role)]))
        for role in ("diversity", "repetition")
    }
    return [tuple(role for role in fronts if fronts[role][i]) for i in range(len(scores))]


def _cautions(prompts: Prompts, outputs: Mapping[str, Sequence[Outputs]], limit: int) -> list[str]:
    notes = [f"Of {spec}, {note}" for spec, found in outputs.items() for note in first_only(found)]
    size = len(prompts.sources)
    scored = [tuple(found[i][0] for found in outputs.values()) for i in range(size)]
    notes += [*cut_by_decoder(outputs, limit), *unknown_in_outputs(prompts, scored)]
    if size < _FEW:
        doubt = "there are no intervals" if size < 3 else "the intervals are rough"
        notes.append(f"With {counted(size, 'input')}, {doubt}, and the front owes much to chance.")
    return notes
