"""A study in words, for a paper's methods section. It states only what is on record."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median
from typing import Final

from textgauge._version import __version__
from textgauge.errors import counted
from textgauge.study.judgements import COMPARATIVE, Question
from textgauge.study.mqm import WEIGHTS
from textgauge.study.quality import FAILED, RULE
from textgauge.study.results.records import Findings, Outcome

CORRECTIONS: Final = {
    "holm": "with Holm's correction",
    "fdr": "with the Benjamini-Hochberg correction",
    "none": "without correction",
}
_HOW: Final = {
    "likert": "on a Likert scale",
    "direct": "by direct assessment",
    "typicality": "on a scale of typicality",
    "number": "on a numeric scale",
    "pairwise": "by choosing between two outputs",
    "best_worst": "by choosing the best and the worst of several outputs",
    "ranking": "by ranking several outputs",
    "mqm": "by marking error spans and their severities (MQM)",
    "esa": "by marking error spans and then giving a score (ESA)",
    "pyramid": "by marking which content units an output holds (Pyramid)",
}
_SHOWN: Final = {"context": "dialogue context"}


def describe(findings: Findings) -> str:
    parts = _sample, _task, _checks, _agreement, _analysis
    return " ".join(sentence for part in parts for sentence in part(findings))


def _joined(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _many(number: int, noun: str) -> str:
    return counted(number, noun).replace(str(number), f"{number:,}", 1)


def _sample(findings: Findings) -> Iterator[str]:
    ratings, conduct = findings.ratings, findings.ratings.conduct
    own = [j for name in findings.outcomes for j in ratings.counted(name)]
    items, systems = {j.item for j in own}, {system for j in own for system in j.systems}
    raters = {j.rater for j in own}
    text = (
        f"The outputs of {_many(len(systems), 'system')} on {_many(len(items), 'item')} were judged"
    )
    if None not in raters:
        text += f" by {_many(len(raters), 'rater')}"
    sizes = Counter((j.question, j.item, frozenset(j.systems)) for j in own).values()
    each = str(min(sizes)) if min(sizes) == max(sizes) else f"{min(sizes)} to {max(sizes)}"
    noun = "comparison" if all(len(j.systems) > 1 for j in own) else "output"
    each += " on record" * (None in raters)  # one number may be the mean of several people
    by_question = " and question" * (len(findings.outcomes) > 1)
    yield f"{text}, giving {_many(len(own), 'judgement')} ({each} for each {noun}{by_question})."
    if conduct.sampled_from and conduct.sampled_from > len(ratings.items):
        seed = "" if conduct.seed is None else f" (seed {conduct.seed})"
        yield f"The items were drawn at random from {conduct.sampled_from:,}{seed}."
    for label, stated in (("Recruitment", conduct.recruitment), ("Payment", conduct.payment)):
        if stated.strip():
            yield f"{label}: {' '.join(stated.split()).rstrip('.')}."


def _task(findings: Findings) -> Iterator[str]:
    conduct = findings.ratings.conduct
    ways: dict[str, list[str]] = {}
    for name, outcome in findings.outcomes.items():
        wording = " ".join(outcome.question.wording.split())
        name = {"mqm": "quality", "esa": "quality", "pyramid": "content"}.get(name, name)
        ways.setdefault(_way(outcome.question), []).append(
            f"{name} (“{wording}”)" if wording else name
        )
    for way, names in ways.items():
        yield f"Raters judged {_joined(names)} {way}."
    if conduct.shown is not None:
        beside = _joined([_SHOWN.get(part, part) for part in conduct.shown])
        yield f"They saw the {beside} beside the text." if beside else "They saw the text alone."
    if conduct.blinded:
        yield "System names were hidden, and the order was random."
    if times := [
        q.median_seconds for q in findings.raters if q.excluded is None and q.median_seconds
    ]:
        yield f"The median rater took {median(times):.0f} seconds a page."


def _way(question: Question) -> str:
    text = _HOW[question.protocol]
    if question.protocol == "mqm":
        weights = [
            f"{key} {weight:g}" for key, weight in (WEIGHTS | dict(question.weights)).items()
        ]
        return f"{text}; an output's score is minus the sum of its penalties ({', '.join(weights)})"
    if question.low is not None and question.high is not None and question.protocol != "pyramid":
        ends = [f"{question.low:g}", f"{question.high:g}"]
        if len(question.labels) > 1:
            ends = [f"{ends[0]} ({question.labels[0]})", f"{ends[1]} ({question.labels[-1]})"]
        text += f" from {ends[0]} to {ends[1]}"
    return text + ", where lower is better" * (not question.higher_is_better)


def _checks(findings: Findings) -> Iterator[str]:
    raters = findings.raters
    counts = {
        "attention check": sum(q.attention_checks for q in raters),
        "degraded control": sum(q.degraded_controls for q in raters),
        "repeat": sum(q.repeats for q in raters),
    }
    if any(j.kind != "ordinary" for j in findings.ratings.judgements) and any(counts.values()):
        mixed = _joined([_many(count, noun) for noun, count in counts.items() if count])
        yield f"Quality was checked with {mixed}, which do not count towards the scores."
    if reasons := [q.excluded for q in raters if q.excluded is not None]:
        own = Counter(RULE if reason == FAILED else reason for reason in reasons)
        why = "; ".join(f"{reason or 'no reason recorded'}: {n}" for reason, n in own.items())
        verb = "was" if len(reasons) == 1 else "were"
        yield f"Of {_many(len(raters), 'rater')} in all, {len(reasons)} {verb} excluded ({why})."
    elif raters and findings.ratings.conduct.blinded is not None:
        yield "No rater was excluded."


def _agreement(findings: Findings) -> Iterator[str]:
    def figure(name: str, outcome: Outcome) -> str:
        alpha = outcome.agreement["alpha"]
        reach = " (95% CI {:.2f} to {:.2f})".format(*alpha.interval) if alpha.interval else ""
        return f"{alpha.value:.2f}{reach}" + f" for {name}" * (len(findings.outcomes) > 1)

    defined = [
        figure(name, outcome)
        for name, outcome in findings.outcomes.items()
        if not math.isnan(outcome.agreement["alpha"].value)
    ]
    if defined:
        yield f"Krippendorff's alpha ({findings.settings.level}) was {_joined(defined)}."


def _analysis(findings: Findings) -> Iterator[str]:
    outcomes, settings = findings.outcomes.values(), findings.settings
    if any(o.question.protocol not in COMPARATIVE for o in outcomes):
        first = " standardised for each rater and" * any(o.basis == "z" for o in outcomes)
        yield f"Ratings were{first} averaged for each output, and then for each system."
    if any(o.basis == "strength" for o in outcomes):
        yield (
            "A Bradley-Terry model was fitted to the pairs compared, with a tie as half a win, and "
            "its test statistics were taken from the likelihood ratio."
        )
    yield f"The 95% intervals allow for the sampling of {sampled(findings)}."
    if any(o.pairs for o in outcomes):
        yield (
            f"Systems were compared by two-sided t-tests with the same standard errors at "
            f"{settings.alpha:g}, {CORRECTIONS[settings.correction]} for each question."
        )
    yield f"The analysis used textgauge {__version__}."


def sampled(findings: Findings) -> str:
    outcomes = findings.outcomes.values()
    units = " or ".join(dict.fromkeys(f"{outcome.unit}s" for outcome in outcomes))
    raters = not findings.settings.ignore_raters and any(o.raters > 1 for o in outcomes)
    return units + " and raters" * raters
