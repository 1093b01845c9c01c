"""From a run to the files of its report."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from textgauge.engine.progress import progress_bar
from textgauge.explanation import Explanation
from textgauge.report.content import Content, People
from textgauge.report.writing import Targets, write
from textgauge.run.compare import views
from textgauge.run.compare.comparison import findings_of
from textgauge.run.compare.procedure import compare
from textgauge.run.compare.records import Settings
from textgauge.run.correlate.procedure import Source
from textgauge.run.correlate.records import Settings as CorrelationSettings
from textgauge.run.explain.segments import explain_segments
from textgauge.run.notices import announce
from textgauge.run.reporting.agreement import agreements_of
from textgauge.run.reporting.boards import board_of, natural_slices
from textgauge.run.reporting.faults import faults_of
from textgauge.run.reporting.listing import listing_of
from textgauge.run.reporting.outputs import all_names, draw, segments_of
from textgauge.run.sampling import whole_number
from textgauge.run.scored import Scored, metric_named


@dataclass(frozen=True)
class Choices:
    """What is up to the user, besides the settings of the comparison."""

    title: str
    #: None for length and the tags with few values.
    by: Sequence[str] | None
    highlight: str | None
    sample_size: int
    #: For the agreement with ratings.
    correlation: CorrelationSettings
    threads: int | None = None
    #: In place of the run's own.
    ratings: Source = None
    people: People | None = None


def make_report(
    scored: Scored, settings: Settings, choices: Choices, targets: Targets
) -> tuple[list[Path], list[str]]:
    """Gives the files of the plots, and every warning."""
    content = gather(scored, settings, choices)
    plots, warnings = write(content, targets)
    return plots, [*content.warnings, *announce(warnings)]


def gather(scored: Scored, settings: Settings, choices: Choices) -> Content:
    size = whole_number("sample_size", choices.sample_size, 1, 10**7)
    key = _highlighted(scored, choices.highlight)
    correlation = replace(choices.correlation, seed=settings.seed % 2**63)
    by = natural_slices(scored) if choices.by is None else choices.by
    comparison = compare(scored, settings, by)
    findings = findings_of(comparison)

    explanations: dict[str, list[Explanation]] = {}
    notices: list[str] = []
    with progress_bar("Marking words", len(scored.scores)) as advance:
        for system in scored.scores:
            explanations[system], own = explain_segments(scored, system, key, None, choices.threads)
            notices += own
            advance(1)
    sample = draw(len(all_names(scored)), size, settings.seed)
    listing = listing_of(scored, key, explanations, sample, choices.threads)
    segments = segments_of(scored, explanations, listing.items)
    faults = faults_of(scored, key, choices.threads)
    agreements, about_ratings = agreements_of(scored, correlation, choices.ratings)

    leaderboard = views.leaderboard(findings)
    marked = any(found.hypothesis.spans for own in explanations.values() for found in own)
    warnings = [*comparison.warnings, *announce(notices), *about_ratings]
    warnings += choices.people.warnings if choices.people else ()
    return Content(
        title=choices.title,
        extent=scored.extent,
        warnings=list(dict.fromkeys([*warnings, *announce(listing.warnings)])),
        leaderboard=leaderboard,
        method=views.method(findings),
        meaning_of_mark=" ".join(leaderboard.notes[:-1]).removeprefix("Bold: "),
        boards=[board_of(findings, name) for name in findings.metrics],
        agreements=agreements,
        faults=faults,
        segments=segments,
        listed_by=listing.partial,
        sample=sample,
        marked_by=("plain word matches" if notices else key) if marked else None,
        people=choices.people,
    )


def _highlighted(scored: Scored, name: str | None) -> str:
    """By default the first metric that reads tables, or else references."""
    if name is not None:
        return metric_named(name, scored.metrics)
    tabled = all(corpus.tables for corpus in scored.corpora)
    needs = {
        key: metric.requires + (metric.requires_any if tabled else ())
        for key, metric in scored.metrics.items()
    }
    return max(needs, key=lambda key: ("tables" in needs[key], "references" in needs[key]))
