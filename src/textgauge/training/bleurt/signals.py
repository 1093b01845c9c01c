"""Step 2: what pre-training predicts for each pair."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Final, NamedTuple

import numpy as np

from textgauge.corpus import Corpus, References, Texts
from textgauge.engine.compute import signatures
from textgauge.engine.spread import Work
from textgauge.errors import InputError, counted
from textgauge.metrics.base import Metric
from textgauge.metrics.embedding.bertscore import BertScore
from textgauge.metrics.registry import metric
from textgauge.models import entailment
from textgauge.models.checkpoints import Checkpoint, locate
from textgauge.models.runtime import Runtime
from textgauge.training.bleurt.blocks import in_blocks
from textgauge.training.bleurt.pair_files import PairSet
from textgauge.training.bleurt.pairs import LONGEST
from textgauge.training.bleurt.pivots import DEFAULT_PIVOTS, Pivot, RoundTrip

#: The signals that need a model, and can be switched off.
COSTLY: Final = ("bertscore", "likelihood", "entailment")

_PARTS: Final = ("precision", "recall", "f")

#: (reference, hypothesis)
_Block = Sequence[tuple[str, str]]


@dataclass(frozen=True, kw_only=True)
class SignalSettings:
    skip: tuple[str, ...] = ()
    #: A spec of the metric, with any of its options.
    bertscore: str = "bertscore"
    entailment: str = entailment.DEFAULT_MODEL
    pivots: tuple[Pivot, ...] = DEFAULT_PIVOTS
    language: str = "English"
    beams: int = 4


class _Signal(NamedTuple):
    name: str
    recipe: str
    work: Work[_Block, Sequence[list[float]]]


def add_signals(
    given: PairSet, settings: SignalSettings, runtime: Runtime, threads: int
) -> PairSet:
    """A signal that the pairs already have is kept if it is skipped, and otherwise replaced."""
    texts = [(pair.reference, pair.hypothesis) for pair in given.pairs]
    recipe, warnings = dict(given.recipe), list(given.warnings)
    rows = [dict(pair.signals) for pair in given.pairs]
    if long := sum(max(map(len, pair)) > LONGEST for pair in texts):
        warnings.append(
            f"A text has over {LONGEST} characters in {counted(long, 'pair')}. The models behind "
            "the signals may not read to its end. Use single sentences."
        )
    for name, made_by, work in list(_chosen(settings, runtime)):
        found = in_blocks(name, made_by, texts, work, threads, warnings)
        if not np.isfinite(found).all():
            raise InputError(f"The signal {name} is not finite. Use --precision float32.")
        recipe[name] = made_by
        for row, numbers in zip(rows, found, strict=True):
            row[name] = numbers
    for row, pair in zip(rows, given.pairs, strict=True):
        if pair.method:
            translated = pair.method == "backtranslation"
            row["backtranslation"] = [float(not translated), float(translated)]
    pairs = [replace(pair, signals=row) for pair, row in zip(given.pairs, rows, strict=True)]
    return PairSet(pairs, recipe, warnings)


def _chosen(settings: SignalSettings, runtime: Runtime) -> Iterator[_Signal]:
    where = f"{runtime.signed.device}, {runtime.signed.precision}"
    metrics = {"bleu": metric("bleu"), "rouge": metric("rouge1")}
    if "bertscore" not in settings.skip:
        metrics["bertscore"] = _bertscore(settings.bertscore, runtime)
    for name, own in metrics.items():
        yield _Signal(
            name, own.signature, Work(partial(_measured, own), partial(signatures, [own]))
        )
    if "entailment" not in settings.skip:
        checkpoint = locate(settings.entailment)
        recipe = f"{checkpoint.name}@{checkpoint.revision}; {where}"
        identify = partial(_revisions, [settings.entailment])
        yield _Signal("entailment", recipe, Work(partial(_judged, checkpoint, runtime), identify))
    for pivot in () if "likelihood" in settings.skip else dict.fromkeys(settings.pivots):
        trip = RoundTrip(pivot, settings.language, runtime)
        recipe = f"{trip.recipe}; {counted(settings.beams, 'beam')}, {where}"
        identify = partial(_revisions, pivot[1:], archives=True)
        for side, role in enumerate(("reference", "hypothesis")):
            name = f"likelihood_{pivot.language.lower()}_{role}"
            run = partial(_likelihoods, trip, settings.beams, side)
            yield _Signal(name, recipe, Work(run, identify))


def _revisions(models: Sequence[str], *, archives: bool = False) -> list[str]:
    return [locate(name, archives=archives).revision for name in models]


def _bertscore(spec: str, runtime: Runtime) -> Metric:
    chosen = metric(spec)
    # Whatever is fitted to a corpus would be fitted to each block.
    if not isinstance(chosen, BertScore) or chosen.idf or chosen.baseline:
        raise InputError(
            f"The signal bertscore cannot be {spec}. Give that metric without idf or a baseline, "
            "as in bertscore:model=roberta-base."
        )
    signed = runtime.signed
    return replace(chosen, device=signed.device, precision=signed.precision).pinned()


def _measured(chosen: Metric, block: _Block, threads: int) -> list[list[float]]:
    references, hypotheses = zip(*block, strict=True)
    corpus = Corpus(systems={"": Texts(hypotheses)}, references=References.of(zip(references)))
    corpus = chosen.in_normal_form(corpus)
    (rows,) = chosen.fit(corpus, threads).statistics(corpus, threads).astype(np.float64)
    if chosen.name == "bleu":
        return list(chosen.from_rows(rows)[:, None].tolist())
    return [[details[part] for part in _PARTS] for details in map(chosen.details, rows)]


def _judged(
    checkpoint: Checkpoint, runtime: Runtime, block: _Block, threads: int
) -> list[list[float]]:
    model = entailment.entailment_model(checkpoint, runtime)
    return list(model.judge(block, threads, "cut").probabilities.tolist())


def _likelihoods(
    trip: RoundTrip, beams: int, side: int, block: _Block, threads: int
) -> list[list[float]]:
    """Of one side of each pair, given the best translation of the other."""
    foreign = trip.forward.translate([pair[1 - side] for pair in block], beams, threads)
    found = trip.back.likelihoods(foreign, [pair[side] for pair in block], threads)
    return [[value] for value in found]
