"""What may make a comparison mislead."""

from collections.abc import Iterator, Mapping, Sequence

from textgauge.errors import counted, listed
from textgauge.run.compare.records import Findings, Pair
from textgauge.run.compare.trial import Trial
from textgauge.stats import resampling

# Below this the bootstrap is rough, whatever the correction.
_FEW_UNITS = 20


def about_whole(trial: Trial, pairs_of: Mapping[str, Sequence[Pair]]) -> Iterator[str]:
    if len(trial.covered) < 2:
        yield "There is only one system, so there are intervals but no tests."
    for key, reason in trial.declined.items():
        if reason:
            yield f"{key} has no intervals and no tests. {reason}"
    if trial.constant:
        yield (
            f"Every resample gives the same score ({listed(trial.constant, 3)}), so its spread "
            "is undefined: the interval has no width, and does not show certainty."
        )
    if trial.additive:
        yield from _about_pairs(trial, [pairs_of[key] for key in trial.additive])
        yield from _about_size(trial, pairs_of[next(iter(trial.additive))])


def _about_pairs(trial: Trial, columns: Sequence[Sequence[Pair]]) -> Iterator[str]:
    def names(pairs: Sequence[Pair]) -> str:
        return listed([f"{pair.first} and {pair.second}" for pair in pairs], 3)

    rows = list(zip(*columns, strict=True))
    if same := [row[0] for row in rows if all(pair.identical for pair in row)]:
        yield (
            f"The systems {names(same)} are identical in every segment, as far as these "
            "metrics see, so the p-value is 1. Check that one file was not given twice."
        )
    if undefined := [pair for pair in columns[0] if pair.undefined]:
        yield f"The test is undefined for {names(undefined)}: they share under two segments."
    sizes = {system: len(coverage) for system, coverage in trial.covered.items()}
    if any(0 < p.segments < max(sizes[p.first], sizes[p.second]) for p in columns[0]):
        yield (
            "The systems cover different segments. Each pair was tested on the segments that "
            "both have, so its difference need not equal that of the two overall scores."
        )


def _about_size(trial: Trial, pairs: Sequence[Pair]) -> Iterator[str]:
    settings, units = trial.settings, min(trial.units)
    has_documents = any(coverage.corpus.documents for coverage in trial.covered.values())
    if has_documents and (settings.unit, trial.unit) == ("document", "segment"):
        yield "All segments are from one document, so segments were resampled instead."
    remedy = " Use unit=segment if segments are independent." * (trial.unit == "document")
    if units < 2:
        yield "One segment cannot be resampled, so its intervals are undefined."
    elif units < _FEW_UNITS:
        yield f"With only {counted(units, trial.unit)}, the intervals are rough.{remedy}"

    tests = sum(pair.p_value is not None for pair in pairs)
    family = tests if settings.correction == "holm" else 1
    least = resampling.least_p_value(max(trial.units), settings.samples)
    by_rounds = least == 1 / (settings.samples + 1)
    advice = " Raise samples." if by_rounds else remedy or " It takes more segments."
    if tests and least * family > settings.alpha:
        yield (
            f"No difference can be significant: the least possible p-value is {least:.2g}"
            + f", before it is corrected for {tests} pairs" * (family > 1)
            + f".{advice}"
        )


def about_slices(findings: Findings) -> Iterator[str]:
    for name, own in findings.slices.items():
        if small := [label for label, part in own.items() if min(part.units) < _FEW_UNITS]:
            yield (
                f"Sliced by {name}, there are under {_FEW_UNITS} {findings.unit}s in "
                f"{listed(small)}, so intervals there are rough and tests weak."
            )
        if apart := [label for label, part in own.items() if part.unit != findings.unit]:
            yield (
                f"Sliced by {name}, there is only one document in {listed(apart)}, so segments "
                "were resampled there, and the tests speak of that document alone."
            )
