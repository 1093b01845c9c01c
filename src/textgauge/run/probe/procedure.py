"""Scores the sound and the damaged texts, and counts which each metric prefers."""

import math
import numbers
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Final

import numpy as np
from numpy.typing import NDArray

from textgauge.corpus import Corpus, Texts
from textgauge.engine.measuring import measure
from textgauge.engine.progress import progress_bar
from textgauge.errors import InputError, quoted
from textgauge.metrics.base import Array, Metric
from textgauge.run.notices import announce
from textgauge.run.probe.result import Example, Finding, Probe
from textgauge.run.probe.trials import KINDS, Trials, make_trials
from textgauge.threads import thread_count

_EXAMPLES: Final = 2
_Z: Final = 1.959963984540054
# A metric's warnings name the column that they concern. Only those about real text are passed on.
_INTACT: Final = "an exact copy of the reference"
_MADE: Final = "probe/"


def probe_corpora(
    corpora: Sequence[Corpus],
    metrics: Mapping[str, Metric],
    seed: int,
    lang: str | None,
    threads: int | None,
    announced: Sequence[str] = (),
) -> Probe:
    if not isinstance(seed, numbers.Integral) or seed < 0:
        raise InputError(f"The seed cannot be {quoted(seed)}. Give a whole number from 0 up.")
    threads = thread_count(threads)
    notes = [warning for corpus in corpora for warning in corpus.warnings]
    usable = {key: m for key, m in metrics.items() if m.not_additive is None}
    reason = "judges a whole set of outputs, and cannot prefer one text to another"
    if not usable:
        raise InputError(f"{next(iter(metrics))} {reason}. Probe a metric such as chrf.")
    notes += (f"{key} was left out: it {reason}." for key in metrics if key not in usable)

    trials = make_trials(corpora, int(seed), lang, notes)
    made = {"sound": trials.sound, "unrelated": trials.unrelated, **trials.damaged}
    columns = {
        _MADE + name: Texts(text or own for text, own in zip(texts, trials.intact, strict=True))
        for name, texts in made.items()
    }
    # One corpus, so that a fitted metric weighs every text alike, and never sees a held-out one.
    corpus = replace(trials.corpus, systems={_INTACT: Texts(trials.intact), **columns})
    usable = {key: metric.settled([corpus]).pinned() for key, metric in usable.items()}
    for metric in usable.values():
        metric.check_inputs(corpus)
    with progress_bar("Probing", len(usable) * len(corpus) * len(corpus.systems)) as advance:
        measured = measure(usable, corpus, threads, advance)

    findings: list[Finding] = []
    for key, metric in usable.items():
        notes += (warning for warning in measured[key].warnings if _MADE not in warning)
        rows = zip(("intact", *made), measured[key].statistics, strict=True)
        scores = {name: metric.from_rows(own) for name, own in rows}
        if not all(np.isfinite(own).all() for own in scores.values()):
            notes.append(f"{key} has no score for some texts, which count as not applicable.")
        findings += (_finding(key, metric, kind, trials, scores) for kind in KINDS)
    warnings = [*announced, *announce(note for note in notes if note not in announced)]
    return Probe(findings, usable, trials.design, len(corpus), int(seed), warnings)


def _finding(
    key: str, metric: Metric, kind: str, trials: Trials, scores: Mapping[str, Array]
) -> Finding:
    sign = 1 if metric.higher_is_better else -1
    merit = np.array([sign * scores[name] for name in ("intact", "sound", "unrelated", kind)])
    applies = np.array([text is not None for text in trials.damaged[kind]])
    applies &= np.isfinite(merit).all(axis=0)
    intact, sound, unrelated, damaged = merit
    compared = applies & np.array([text is not None for text in trials.sound])
    tied = compared & _same(damaged, sound)
    preferred = compared & ~tied & (damaged > sound)
    count, wins = int(compared.sum()), int(preferred.sum())
    span = (intact[applies] - unrelated[applies]).sum()

    assert trials.corpus.ids is not None
    # Examples are picked for a length that reads well, never for their scores.
    cases = sorted(
        np.flatnonzero(preferred).tolist(), key=lambda i: abs(len(trials.intact[i]) - 50)
    )
    examples = tuple(
        Example(
            trials.corpus.ids[i],
            trials.intact[i],
            trials.sound[i] or "",
            trials.damaged[kind][i] or "",
            float(scores["sound"][i]),
            float(scores[kind][i]),
        )
        for i in cases[:_EXAMPLES]
    )
    return Finding(
        metric=key,
        damage=kind,
        compared=count,
        preferred=wins,
        tied=int(tied.sum()),
        not_applicable=len(compared) - count,
        rate=wins / count if count else None,
        interval=wilson(wins, count) if count else None,
        damaged=int(applies.sum()),
        unnoticed=int((applies & (_same(damaged, intact) | (damaged > intact))).sum()),
        cost=float((intact[applies] - damaged[applies]).sum() / span) if span > 0 else None,
        examples=examples,
    )


def _same(first: Array, second: Array) -> NDArray[np.bool_]:
    return np.isclose(first, second, rtol=1e-9, atol=0)


def wilson(successes: int, count: int) -> tuple[float, float]:
    """The 95% score interval of a proportion (Wilson 1927)."""
    middle = successes + _Z**2 / 2
    margin = _Z * math.sqrt(successes * (count - successes) / count + _Z**2 / 4)
    low, high = ((middle + side * margin) / (count + _Z**2) for side in (-1, 1))
    return low if successes else 0.0, high if successes < count else 1.0
